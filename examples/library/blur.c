/* Blurs a window of a packed RGB frame with libpixbench. docs/library.md shows how to build it. */
#include <cuda_runtime_api.h>
#include <pixbench.h>
#include <stdio.h>

enum { WIDTH = 1366, HEIGHT = 768, PITCH = 3 * WIDTH, SIDE = 101, LEFT = 33, TOP = 20 };

int main(void) {
    static unsigned char frame[HEIGHT][WIDTH][3], blurred[SIDE][SIDE][3];
    frame[TOP + 50][LEFT + 50][0] = 255;

    const pix_desc desc = {.size = sizeof desc,
                           .op = PIX_BLUR,
                           .width = SIDE,
                           .height = SIDE,
                           .channels = 3,
                           .radius = 1,
                           .border = PIX_BORDER_REFLECT101};
    pix_plan *plan = NULL;
    char *in = NULL, *out = NULL;
    cudaMalloc((void **)&in, sizeof frame);
    cudaMalloc((void **)&out, sizeof blurred);
    cudaMemcpy(in, frame, sizeof frame, cudaMemcpyHostToDevice);
    if (pix_plan_create(&plan, &desc) != PIX_OK ||
        pix_run(plan, in + TOP * PITCH + 3 * LEFT, PITCH, out, 0, NULL) != PIX_OK) {
        fprintf(stderr, "blur: %s\n", pix_last_message());
        return 1;
    }
    const cudaError_t status = cudaMemcpy(blurred, out, sizeof blurred, cudaMemcpyDeviceToHost);
    printf("%s: a pixel of 255 became nine of %d\n", cudaGetErrorString(status),
           blurred[49][51][0]);

    pix_plan_destroy(plan);
    cudaFree(in);
    cudaFree(out);
    return status != cudaSuccess;
}

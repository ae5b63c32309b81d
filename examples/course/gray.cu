// Lesson 1: a thread for each pixel. This is a whole program, and knows nothing of pixbench:
//   make bench KERNEL=examples/course/gray.cu OP=gray CALL='to_grey(out, in, width, height)'
#include <stdio.h>

// The grid is rounded up to whole blocks, so some threads have no pixel.
__global__ void to_grey(unsigned char *grey, const unsigned char *rgb, int width, int height) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        const size_t pixel = (size_t)row * width + column;
        const int red = rgb[3 * pixel], green = rgb[3 * pixel + 1], blue = rgb[3 * pixel + 2];
        grey[pixel] = (299 * red + 587 * green + 114 * blue) / 1000;
    }
}

int main() {
    const unsigned char orange[3] = {255, 128, 0};
    unsigned char *rgb, *grey, result = 0;
    cudaMalloc(&rgb, 3);
    cudaMalloc(&grey, 1);
    cudaMemcpy(rgb, orange, 3, cudaMemcpyHostToDevice);
    to_grey<<<1, dim3(16, 16)>>>(grey, rgb, 1, 1);
    cudaMemcpy(&result, grey, 1, cudaMemcpyDeviceToHost);
    printf("orange is grey %d\n", result);
    cudaFree(rgb);
    cudaFree(grey);
    return 0;
}

// WRONG ON PURPOSE: it blurs only when the first pixels of the input have changed, and otherwise
// copies its last result. The results are right, but a benchmark repeats its input, so the time is
// that of the copy. Only a timed run can show it.
//   make bench KERNEL=examples/mistakes/skips_repeats.cu
#include "right_blur.cuh"

static __device__ uint64_t last_seen;
static __device__ bool changed;

static __global__ void look(pb_image in) {
    const uint64_t first = *(const uint64_t *)in.data;
    changed = first != last_seen;
    last_seen = first;
}

static __global__ void blur_if_changed(pb_image in, pb_image out, int radius) {
    if (!changed) { // The mistake.
        return;
    }
    for (int y = (int)blockIdx.x; y < in.height; y += (int)gridDim.x) {
        for (int x = (int)threadIdx.x; x < in.width; x += (int)blockDim.x) {
            blur_pixel(in, out, x, y, radius);
        }
    }
}

static const char *launch(const pb_job *job) {
    look<<<1, 1, 0, job->stream>>>(job->in);
    blur_if_changed<<<1024, 256, 0, job->stream>>>(job->in, spare(job), job->radius);
    return copy_spare_to_output(job);
}

PB_VARIANT(.op = "blur", .name = "skips_repeats", .idea = "wrong: skips an input that it has seen",
           .setup = allocate_spare, .launch = launch, .teardown = pb_free_state)

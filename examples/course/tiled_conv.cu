// Lesson 3: a block copies its tile of RGB floats into shared memory, and the 5x5 mask lies in
// constant memory. The host functions choose the grid and load the mask:
//   make bench KERNEL=examples/course/tiled_conv.cu OP=conv SETUP='load_mask(host_mask)' \
//       CALL='convolve(out, in, width, height)'
#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define CHANNELS 3
#define IN_TILE 32
#define OUT_TILE (IN_TILE - 2 * RADIUS)

__constant__ float weights[SIDE][SIDE];

// A thread for each pixel that the block reads. Those in the halo load, and then have no more to
// do.
__global__ void tiled_conv(float *out, const float *in, int width, int height) {
    __shared__ float tile[IN_TILE][IN_TILE][CHANNELS];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int column = blockIdx.x * OUT_TILE + tx - RADIUS;
    const int row = blockIdx.y * OUT_TILE + ty - RADIUS;
    const bool in_image = column >= 0 && column < width && row >= 0 && row < height;
    const size_t pixel = ((size_t)row * width + column) * CHANNELS;
    for (int c = 0; c < CHANNELS; c++) {
        tile[ty][tx][c] = in_image ? in[pixel + c] : 0;
    }
    __syncthreads(); // No thread may leave before this.

    const bool in_halo = min(tx, ty) < RADIUS || max(tx, ty) >= IN_TILE - RADIUS;
    for (int c = 0; c < CHANNELS && in_image && !in_halo; c++) {
        float sum = 0;
        for (int j = 0; j < SIDE; j++) {
            for (int i = 0; i < SIDE; i++) {
                sum += weights[j][i] * tile[ty + j - RADIUS][tx + i - RADIUS][c];
            }
        }
        out[pixel + c] = fminf(fmaxf(sum, 0), 1);
    }
}

void load_mask(const float *mask) {
    cudaMemcpyToSymbol(weights, mask, sizeof weights);
}

void convolve(float *out, const float *in, int width, int height) {
    const dim3 grid((width + OUT_TILE - 1) / OUT_TILE, (height + OUT_TILE - 1) / OUT_TILE);
    tiled_conv<<<grid, dim3(IN_TILE, IN_TILE)>>>(out, in, width, height);
}

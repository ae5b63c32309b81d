// Two kernels for an operation that pixbench does not have. Neither knows of pixbench.
//
//   make bench KERNEL=examples/operations/sobel.cu REFERENCE=examples/operations/sobel.py
//       CALL='edges(in, out, width, height) | tiled_edges(in, out, width, height)'

template <typename Read> static __device__ unsigned char strength(Read at) {
    const int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    return min(abs(across) + abs(down), 255);
}

static __device__ unsigned char nearest(const unsigned char *in, int x, int y, int width,
                                        int height) {
    return in[(size_t)min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
}

__global__ void edges(const unsigned char *in, unsigned char *out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        out[(size_t)y * width + x] =
            strength([=](int i, int j) { return nearest(in, x + i, y + j, width, height); });
    }
}

// For blocks of up to 32x32.
__global__ void tiled_edges(const unsigned char *in, unsigned char *out, int width, int height) {
    __shared__ unsigned char tile[34][34];
    const int left = blockIdx.x * blockDim.x;
    const int top = blockIdx.y * blockDim.y;
    for (int j = threadIdx.y; j < (int)blockDim.y + 2; j += blockDim.y) {
        for (int i = threadIdx.x; i < (int)blockDim.x + 2; i += blockDim.x) {
            tile[j][i] = nearest(in, left + i - 1, top + j - 1, width, height);
        }
    }
    __syncthreads();
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    if (left + x < width && top + y < height) {
        out[(size_t)(top + y) * width + left + x] =
            strength([=](int i, int j) { return tile[y + 1 + j][x + 1 + i]; });
    }
}

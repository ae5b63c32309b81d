// Lesson 2: each thread reads a window of one channel, and must not look outside the image.
//   make bench KERNEL=examples/course/blur.cu OP=blur CALL='box_blur(out, in, width, height,
//   radius)'

__global__ void box_blur(unsigned char *out, const unsigned char *in, int width, int height,
                         int radius) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    int sum = 0, count = 0;
    for (int y = row - radius; y <= row + radius; y++) {
        for (int x = column - radius; x <= column + radius; x++) {
            if (y >= 0 && y < height && x >= 0 && x < width) {
                sum += in[(size_t)y * width + x];
                count++;
            }
        }
    }
    out[(size_t)row * width + column] = sum / count;
}

// RGB to three planes of HSV and back, four pixels a thread. The floats are four fifths of the
// traffic, so they move 16 bytes at a time where the rows allow it. Reciprocals replace divisions.
//
// Budget for a pixel: 15 bytes; about 65 instructions to HSV and 45 back, addressing included,
// where an H100 has time for 140.
#include "../algorithm.cuh"
#include "../core/bytes.cuh"
#include "colour.cuh"

namespace pix {

constexpr int QUAD = 4;
constexpr int HSV_WARPS = 8; // one below the other

// A thread's pixels: neighbours where VECTORS, and otherwise a warp apart.
template <bool VECTORS> struct Quad {
    int left, y, width;

    __device__ Quad(int first_block, Image image)
        : left((int)blockIdx.x * WARP * QUAD),
          y((first_block + (int)blockIdx.y) * HSV_WARPS + (int)threadIdx.y),
          width(y < image.height ? image.width : 0) {}

    __device__ int x(int i) const {
        return left + (VECTORS ? (int)threadIdx.x * QUAD + i : (int)threadIdx.x + i * WARP);
    }
    __device__ bool has(int i) const {
        return x(VECTORS ? 0 : i) < width;
    }

    __device__ float *plane(Image planes, int p) const {
        return (float *)planes[PIX_HSV_PLANES * blockIdx.z + p].row(y);
    }

    __device__ Words<QUAD> load_plane(Image planes, int p) const {
        Words<QUAD> four;
        if constexpr (VECTORS) {
            four.set(0, has(0) ? __ldcs((const uint4 *)(plane(planes, p) + x(0))) : uint4{});
        } else {
#pragma unroll
            for (int i = 0; i < QUAD; i++) {
                four.words[i] = has(i) ? __float_as_uint(__ldg(plane(planes, p) + x(i))) : 0;
            }
        }
        return four;
    }

    __device__ void store_plane(Image planes, int p, const Words<QUAD> &four) const {
#pragma unroll
        for (int i = 0; i < (VECTORS ? 1 : QUAD); i++) {
            if (VECTORS && has(0)) {
                *(uint4 *)(plane(planes, p) + x(0)) = four.vector(0);
            } else if (has(i)) {
                plane(planes, p)[x(i)] = __uint_as_float(four.words[i]);
            }
        }
    }

    __device__ Words<3> load_rgb(const uint8_t *row) const {
        if (!VECTORS) {
            return gather<3>([&](int i) -> uint32_t {
                return has(i / 3) ? __ldg(row + 3 * x(i / 3) + i % 3) : 0;
            });
        }
        const auto *words = (const uint32_t *)(row + 3 * x(0));
        return has(0) ? Words<3>{{__ldcs(words), __ldcs(words + 1), __ldcs(words + 2)}}
                      : Words<3>{};
    }

    // For the whole warp, which regroups its 12-byte results into vectors.
    __device__ void store_rgb(uint8_t *row, const Words<3> &rgb) const {
        if constexpr (VECTORS) {
            __shared__ uint4 stages[HSV_WARPS][WARP * 3 / 4];
#pragma unroll
            for (int w = 0; w < 3; w++) {
                ((uint32_t *)stages[threadIdx.y])[3 * threadIdx.x + w] = rgb.words[w];
            }
            __syncwarp();
            const int at = 3 * left + (int)threadIdx.x * VECTOR_BYTES;
            if (threadIdx.x < WARP * 3 / 4) {
                store_first(row + at, stages[threadIdx.y][threadIdx.x], 3 * width - at);
            }
        } else {
#pragma unroll
            for (int i = 0; i < 3 * QUAD; i++) {
                if (has(i / 3)) {
                    row[3 * x(i / 3) + i % 3] = (uint8_t)rgb.byte(i);
                }
            }
        }
    }
};

template <bool VECTORS>
static __global__ void __launch_bounds__(HSV_WARPS *WARP)
    rgb_to_hsv(int first, Image in, Image out) {
    const Quad<VECTORS> mine(first, in);
    const Words<3> rgb = mine.load_rgb(in[blockIdx.z].row(mine.y));
    Words<QUAD> planes[PIX_HSV_PLANES];
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        const Hsv pixel =
            to_hsv((float)rgb.byte(3 * i), (float)rgb.byte(3 * i + 1), (float)rgb.byte(3 * i + 2));
        planes[0].words[i] = __float_as_uint(pixel.hue);
        planes[1].words[i] = __float_as_uint(pixel.saturation);
        planes[2].words[i] = __float_as_uint(pixel.value);
    }
#pragma unroll
    for (int p = 0; p < PIX_HSV_PLANES; p++) {
        mine.store_plane(out, p, planes[p]);
    }
}

template <bool VECTORS>
static __global__ void __launch_bounds__(HSV_WARPS *WARP)
    hsv_to_rgb(int first, Image in, Image out) {
    const Quad<VECTORS> mine(first, in);
    const Words<QUAD> planes[] = {mine.load_plane(in, 0), mine.load_plane(in, 1),
                                  mine.load_plane(in, 2)};
    mine.store_rgb(out[blockIdx.z].row(mine.y), gather<3>([&](int i) {
                       const auto sample = [&](int p) {
                           return __uint_as_float(planes[p].words[i / 3]);
                       };
                       return to_channel({sample(0), sample(1), sample(2)}, i % 3);
                   }));
}

class HsvAlgorithm : public Algorithm {
  public:
    explicit HsvAlgorithm(const Task &task) {
        by_vectors = task.op == PIX_RGB2HSV ? rgb_to_hsv<true> : hsv_to_rgb<true>;
        by_samples = task.op == PIX_RGB2HSV ? rgb_to_hsv<false> : hsv_to_rgb<false>;
        grid =
            dim3(ceil_div(task.width, WARP * QUAD), ceil_div(task.height, HSV_WARPS), task.batch);
        name = "four pixels a thread";
        block = {HSV_WARPS * WARP, 0, 1024};
    }

    static Status load() {
        return load_kernels(rgb_to_hsv<true>, rgb_to_hsv<false>, hsv_to_rgb<true>,
                            hsv_to_rgb<false>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const bool vectors = in.is_aligned() && out.is_aligned() && in.width % QUAD == 0;
        return launch_tall(vectors ? by_vectors : by_samples,
                           {grid, dim3(WARP, HSV_WARPS), run.stream}, in, out);
    }

  private:
    using Kernel = void(int first, Image in, Image out);
    Kernel *by_vectors = nullptr, *by_samples = nullptr;
    dim3 grid;
};

void list_hsv(const Task &task, Algorithms &algorithms) {
    add_algorithm<HsvAlgorithm>(task, algorithms);
}

} // namespace pix

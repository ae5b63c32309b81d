// The toolkit's wmma, for 16 by 16 by 16 in FP16 with sums in FP32: two mma side by side.
#pragma once

#include <cuda_fp16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t : uint8_t { mem_row_major, mem_col_major };

template <typename Use, int M, int N, int K, typename T, typename Layout = void> struct fragment {
    static_assert(M == 16 && N == 16 && K == 16, "only this shape is emulated");
    static constexpr int num_elements = 8;
    T x[num_elements];
};

// Where the lane's element `i` lies. The rows of b are its columns here.
inline size_t place(int i, unsigned pitch, bool by_rows) {
    const size_t row = emulated::lane() / 4 + i / 2 % 2 * 8;
    const size_t column = emulated::lane() % 4 * 2 + i % 2 + i / 4 * 8;
    return by_rows ? row * pitch + column : column * pitch + row;
}

template <typename Fragment, typename T> void fill_fragment(Fragment &all, T value) {
    for (auto &element : all.x) {
        element = value;
    }
}

template <typename Use, typename T, typename Layout>
void load_matrix_sync(fragment<Use, 16, 16, 16, T, Layout> &all, const T *from, unsigned pitch,
                      layout_t layout = std::is_same_v<Layout, row_major> ? mem_row_major
                                                                          : mem_col_major) {
    for (int i = 0; i < all.num_elements; i++) {
        all.x[i] =
            from[place(i, pitch, (layout == mem_row_major) != std::is_same_v<Use, matrix_b>)];
    }
}

template <typename Fragment>
void store_matrix_sync(float *to, const Fragment &all, unsigned pitch, layout_t layout) {
    for (int i = 0; i < all.num_elements; i++) {
        to[place(i, pitch, layout == mem_row_major)] = all.x[i];
    }
}

template <typename Sums, typename A, typename B>
void mma_sync(Sums &d, const fragment<matrix_a, 16, 16, 16, __half, A> &a,
              const fragment<matrix_b, 16, 16, 16, __half, B> &b, const Sums &c) {
    const auto left = emulated::bits_as<uint4>(a);
    const auto right = emulated::bits_as<uint4>(b);
    for (int i = 0; i < d.num_elements; i += 4) {
        emulated::ptx::mma_m16n8k16_row_col_f32_f16_f16_f32(
            d.x[i], d.x[i + 1], d.x[i + 2], d.x[i + 3], left.x, left.y, left.z, left.w,
            i == 0 ? right.x : right.y, i == 0 ? right.z : right.w, c.x[i], c.x[i + 1], c.x[i + 2],
            c.x[i + 3]);
    }
}

} // namespace nvcuda::wmma

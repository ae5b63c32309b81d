/* The header, as nvcc's --default-stream per-thread sees it, on stand-ins for the library. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1
#include "kernels/lib/pixbench.h"
#include "tests/support/testing.h"

static uintptr_t seen;

static void stream_0_is_the_threads_own_and_others_stay(void **state) {
    (void)state;
    struct CUstream_st *const streams[] = {NULL, (struct CUstream_st *)&seen};
    for (int i = 0; i < 10; i++) {
        struct CUstream_st *stream = streams[i % 2];
        seen = 1;
        (void)(i / 2 == 0   ? pix_run(NULL, NULL, 0, NULL, 0, stream)
               : i / 2 == 1 ? pix_run_strided(NULL, NULL, 0, 0, NULL, 0, 0, stream)
               : i / 2 == 2 ? pix_run_with_scratch(NULL, NULL, 0, 0, NULL, 0, 0, NULL, 0, stream)
               : i / 2 == 3 ? pix_run_dlpack(NULL, NULL, NULL, stream)
                            : pix_run_dlpack_with_scratch(NULL, NULL, NULL, NULL, 0, stream));
        assert_int_equal(seen, stream ? (uintptr_t)stream : 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stream_0_is_the_threads_own_and_others_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#undef pix_run
#undef pix_run_strided
#undef pix_run_with_scratch
#undef pix_run_dlpack
#undef pix_run_dlpack_with_scratch
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
#define STAND_IN(name, ...)                                                                        \
    pix_status name(const pix_plan *plan, const void *in, __VA_ARGS__,                             \
                    struct CUstream_st *stream) {                                                  \
        seen = (uintptr_t)stream;                                                                  \
        return PIX_OK;                                                                             \
    }
STAND_IN(pix_run, size_t in_pitch, void *out, size_t out_pitch)
STAND_IN(pix_run_strided, size_t in_pitch, size_t in_stride, void *out, size_t out_pitch,
         size_t out_stride)
STAND_IN(pix_run_with_scratch, size_t in_pitch, size_t in_stride, void *out, size_t out_pitch,
         size_t out_stride, void *scratch, size_t scratch_bytes)
STAND_IN(pix_run_dlpack, const void *out)
STAND_IN(pix_run_dlpack_with_scratch, const void *out, void *scratch, size_t scratch_bytes)
/* NOLINTEND(misc-unused-parameters) */

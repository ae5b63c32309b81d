/* DLPack tensors as the arguments of a run. */
#include "kernels/lib/arguments.h"
#include "tests/support/testing.h"

/* DLTensor, as DLPack's header has it. */
typedef struct {
    void *data;
    int32_t device_type, device, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
} tensor;

#define LIST(...) ((const int64_t[]){__VA_ARGS__})

static char memory[64];

static tensor bytes(int ndim, const int64_t *shape, const int64_t *strides) {
    return (tensor){memory, 2, 0, ndim, 1, 8, 1, shape, strides, 5};
}

static pix_format buffer(int images, int height, int width, int channels) {
    return (pix_format){PIX_U8, width, height, channels, images};
}

static void expect(tensor t, pix_format shape, size_t pitch, size_t stride) {
    pix_view view;
    assert_null(pix_read_tensor(&t, &shape, &view));
    assert_ptr_equal(view.data, memory + 5);
    assert_int_equal(view.pitch, pitch);
    assert_int_equal(view.stride, stride);
}

static void refuse(tensor t, pix_format shape, const char *words) {
    const char *wrong = pix_read_tensor(&t, &shape, &(pix_view){0});
    assert_contains(wrong ? wrong : "", words);
}

static void crops_and_batches_give_their_pitch_and_stride(void **state) {
    (void)state;
    expect(bytes(2, LIST(4, 5), NULL), buffer(1, 4, 5, 1), 5, 0);
    expect(bytes(3, LIST(4, 5, 3), LIST(60, 3, 1)), buffer(1, 4, 5, 3), 60, 0);
    expect(bytes(4, LIST(2, 4, 5, 1), LIST(900, 30, 1, 77)), buffer(2, 4, 5, 1), 30, 900);
    expect(bytes(4, LIST(2, 4, 5, 4), NULL), buffer(2, 4, 5, 4), 20, 80);
    expect(bytes(3, LIST(4, 1, 3), LIST(60, 99, 1)), buffer(1, 4, 1, 3), 60, 0);
    expect(bytes(4, LIST(2, 3, 4, 5), LIST(120, 40, 8, 1)), buffer(6, 4, 5, 1), 8, 40);
    tensor floats = bytes(2, LIST(4, 5), LIST(8, 1));
    floats.code = 2, floats.bits = 32;
    expect(floats, (pix_format){PIX_F32, 5, 4, 1, 1}, 32, 0);
}

static void what_the_kernels_cannot_read_is_refused(void **state) {
    (void)state;
    const pix_format rgb = buffer(1, 4, 5, 3);
    refuse(bytes(3, LIST(4, 5, 3), LIST(5, 1, 20)), rgb, "not side by side");
    refuse(bytes(3, LIST(4, 5, 3), LIST(20, 4, 1)), rgb, "not side by side");
    refuse(bytes(3, LIST(4, 5, 3), LIST(-15, 3, 1)), rgb, "reversed or repeated");
    refuse(bytes(3, LIST(4, 5, 3), LIST(0, 3, 1)), rgb, "reversed or repeated");
    refuse(bytes(3, LIST(5, 4, 3), NULL), rgb, "shape");
    refuse(bytes(2, LIST(5, 3), NULL), rgb, "shape");
    refuse(bytes(4, LIST(2, 4, 5, 3), NULL), rgb, "shape");
    refuse(bytes(4, LIST(2, 3, 4, 5), LIST(80, 20, 5, 1)), buffer(6, 4, 5, 1), "unevenly");
    tensor other = bytes(3, LIST(4, 5, 3), NULL);
    other.code = 0;
    refuse(other, rgb, "type");
    other.device_type = 1;
    refuse(other, rgb, "not on a CUDA device");
    assert_non_null(pix_read_tensor(NULL, &rgb, &(pix_view){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crops_and_batches_give_their_pitch_and_stride),
        cmocka_unit_test(what_the_kernels_cannot_read_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Where the rows of a DLPack tensor lie in memory. */
#include "arguments.h"

/* The layout of DLPack's DLTensor, and those of its codes that matter here. */
typedef struct {
    void *data;
    int32_t device_type, device;
    int32_t dimensions;
    uint8_t type, bits;
    uint16_t lanes;
    const int64_t *extents, *strides; /* in samples; NULL: those of a C array */
    uint64_t byte_offset;
} tensor;

enum { CUDA = 2, CUDA_PINNED = 3, CUDA_MANAGED = 13 };
enum { IMAGES, ROWS, PIXELS, CHANNELS, AXES };

static const char *check_samples(const tensor *t, const pix_format *format) {
    if (t->device_type != CUDA && t->device_type != CUDA_PINNED && t->device_type != CUDA_MANAGED) {
        return "a tensor is not on a CUDA device";
    }
    const pix_sample sample = pix_sample_of(format->type);
    const bool fits =
        t->type == sample.code || (format->type == PIX_I32 && t->type == PIX_UNSIGNED);
    return fits && t->bits == 8 * sample.bytes && t->lanes == 1
               ? NULL
               : "a tensor's type is not that of the operation";
}

/* An axis of extent 1 may be left out, and has no stride. The images may have several axes, as with
 * planes. Their stride is 0 unless they are evenly spaced. */
static bool find_strides(const tensor *t, const int64_t extents[AXES], int64_t strides[AXES]) {
    int axis = AXES - 1;
    int64_t compact = 1;
    int64_t images = 1;
    for (int d = t->dimensions - 1; d >= 0; compact *= t->extents[d--]) {
        const int64_t stride = t->strides ? t->strides[d] : compact;
        while (axis > IMAGES && extents[axis] == 1) {
            axis--;
        }
        if (t->extents[d] == 1) {
            continue;
        }
        if (axis == IMAGES) {
            strides[IMAGES] = images == 1                          ? stride
                              : stride == images * strides[IMAGES] ? strides[IMAGES]
                                                                   : 0;
            images *= t->extents[d];
        } else if (t->extents[d] == extents[axis]) {
            strides[axis--] = stride;
        } else {
            return false;
        }
    }
    return images == extents[IMAGES] &&
           compact == images * extents[ROWS] * extents[PIXELS] * extents[CHANNELS];
}

const char *pix_read_tensor(const void *dltensor, const pix_format *format, pix_view *view) {
    const tensor *t = dltensor;
    const char *wrong = t ? check_samples(t, format) : "a tensor is NULL";
    if (wrong) {
        return wrong;
    }
    const int channels = format->channels;
    const size_t sample_bytes = (size_t)pix_sample_of(format->type).bytes;
    const int64_t extents[AXES] = {format->images, format->height, format->width, channels};
    int64_t strides[AXES] = {[PIXELS] = channels, [CHANNELS] = 1};
    if (!find_strides(t, extents, strides)) {
        return "a tensor's shape is not that of the operation";
    }
    if (strides[PIXELS] != channels || strides[CHANNELS] != 1) {
        return "the samples of a row are not side by side, as after a transpose, a step or a "
               "slice of the channels; make a contiguous copy";
    }
    if ((extents[ROWS] > 1 && strides[ROWS] <= 0) ||
        (extents[IMAGES] > 1 && strides[IMAGES] <= 0)) {
        return "a tensor's rows or images are reversed or repeated, or its planes unevenly spaced; "
               "make a contiguous copy";
    }
    *view =
        (pix_view){(char *)t->data + t->byte_offset, (size_t)strides[ROWS] * sample_bytes,
                   (size_t)strides[IMAGES] * sample_bytes, t->device_type == CUDA ? t->device : -1};
    return NULL;
}

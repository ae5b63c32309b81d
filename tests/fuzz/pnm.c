/* Any bytes are an image within the limits, or are refused with a cause. */
#include "bench/data/files/codec.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *stream = fmemopen((void *)data, size, "rb");
    if (!stream) {
        return 0;
    }
    pb_image image = {0};
    pb_error error = {""};
    if (pb_pnm_decode(&(pb_encoded){stream, size, NULL}, &image, &error)) {
        assert(image.width > 0 && image.height > 0);
        assert(pb_image_bytes(image) < size);
    } else {
        assert(error.text[0]);
    }
    pb_image_free(&image);
    fclose(stream);
    return 0;
}

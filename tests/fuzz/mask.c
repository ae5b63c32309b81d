/* Any text is a mask of finite weights, or is refused with a cause. */
#include "bench/data/files/files.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    pb_mask mask;
    memset(&mask, 0xff, sizeof mask); /* NaN in every weight that is not set */
    pb_error error = {""};
    if (text && pb_mask_parse(text, &mask, &error)) {
        assert(mask.radius >= 0 && mask.radius <= PB_MAX_MASK_RADIUS);
        for (int i = 0; i < (2 * mask.radius + 1) * (2 * mask.radius + 1); i++) {
            assert(isfinite(mask.weights[i]));
        }
    } else {
        assert(!text || error.text[0]);
    }
    free(text);
    return 0;
}

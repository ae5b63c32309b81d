/* Any words, one a line, are options within the limits, or are refused with a cause. */
#include "bench/cli/flags.h"
#include "bench/plan/axes.h"
#include "ref/image.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 32 };

static void check_extents(const pb_values *extents, int64_t largest_area) {
    assert(extents->count <= PB_MAX_ITEMS);
    for (int i = 0; i < extents->count; i++) {
        const pb_extent extent = extents->items[i];
        assert(extent.x > 0 && extent.x <= PB_MAX_SIDE && extent.y > 0 && extent.y <= PB_MAX_SIDE);
        assert((int64_t)extent.x * extent.y <= largest_area);
    }
}

static void check_options(const pb_request *request) {
    check_extents(&request->named[PB_SIZE], PB_MAX_PIXELS);
    check_extents(&request->named[PB_BLOCK], PB_MAX_BLOCK_THREADS);
    for (int i = 0; i < request->named[PB_RADIUS].count; i++) {
        assert(request->named[PB_RADIUS].items[i].x >= 0);
    }
    assert(request->device >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Each word has its own allocation, so that the sanitizer sees a read beyond it. */
    char *words[MAX_WORDS + 1] = {strdup("pixbench")};
    int count = 1;
    for (size_t at = 0; at < size && count < MAX_WORDS;) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        const size_t length = end ? (size_t)(end - data) - at : size - at;
        words[count++] = strndup((const char *)data + at, length);
        at += length + 1;
    }
    pb_request request;
    pb_error error = {""};
    if (pb_parse_flags(count, words, &request, &error)) {
        check_options(&request);
    } else {
        assert(error.text[0]);
    }
    while (count > 0) {
        free(words[--count]);
    }
    return 0;
}

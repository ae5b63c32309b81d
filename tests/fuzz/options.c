/* Any words, one a line, are options within the limits, or are refused with a cause. */
#include "bench/cli/cli.h"
#include "bench/plan/case.h"
#include "ref/image.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 32 };

static void check_item(const char *axis, const char *item) {
    const bool is_size = strcmp(axis, "size") == 0;
    const pb_extent extent = pb_extent_of(item);
    if (is_size || strcmp(axis, "block") == 0) {
        assert(extent.x > 0 && extent.x <= PB_MAX_SIDE && extent.y > 0 && extent.y <= PB_MAX_SIDE);
        assert(pb_area(extent) <= (is_size ? (int)PB_MAX_PIXELS : (int)PB_MAX_BLOCK_THREADS));
    }
    assert(strcmp(axis, "radius") != 0 || pb_whole_of(item) >= 0);
}

static void check_options(const pb_request *request) {
    for (int n = 0; n < request->axes.count; n++) {
        assert(request->named[n].count <= PB_MAX_ITEMS);
        for (int i = 0; i < request->named[n].count; i++) {
            check_item(request->axes.items[n], request->named[n].items[i]);
        }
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

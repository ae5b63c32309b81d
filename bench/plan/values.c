#include "bench/plan/values.h"

#include <ctype.h>
#include <math.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_text(const void *a, const void *b) {
    return strcmp(a, b);
}

const char *pb_item(const char *format, ...) {
    static void *kept;
    char text[PB_ITEM_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char **found = (const char **)tfind(text, &kept, by_text);
    char *copy = found ? NULL : strdup(text);
    found = copy ? (const char **)tsearch(copy, &kept, by_text) : found;
    if (!found) {
        abort();
    }
    return *found;
}

int pb_find_item(const pb_list *list, const char *item) {
    int at = list->count - 1;
    while (at >= 0 && strcmp(list->items[at], item) != 0) {
        at--;
    }
    return at;
}

bool pb_has_item(const pb_list *list, const char *item) {
    return pb_find_item(list, item) >= 0;
}

bool pb_add_item(pb_list *list, const char *item) {
    if (!pb_has_item(list, item) && list->count < PB_MAX_ITEMS) {
        list->items[list->count++] = item;
    }
    return pb_has_item(list, item);
}

bool pb_require_item(const pb_list *list, const char *item, pb_error *error) {
    if (pb_has_item(list, item)) {
        return true;
    }
    pb_fail(error, "'%s' is not one of", item);
    for (int i = 0; i < list->count; i++) {
        pb_fail(error, "%s%s %s", error->text, i ? "," : "", list->items[i]);
    }
    return list->count ? false : pb_fail(error, "this build has none");
}

int pb_whole_of(const char *item) {
    return (int)strtol(item, NULL, 10);
}

pb_extent pb_extent_of(const char *item) {
    return (pb_extent){(int)pb_nth_number(item, 0), (int)pb_nth_number(item, 1)};
}

const char *pb_flag_of(const char *name) {
    for (const char *mark; (mark = strchr(name, '_'));) {
        name = pb_item("%.*s-%s", (int)(mark - name), name, mark + 1);
    }
    return name;
}

const char *pb_block_item(pb_extent block) {
    return block.x ? pb_item("%dx%d", block.x, block.y) : "auto";
}

const char *pb_size_item(pb_extent size) {
    for (const char *const *name = pb_named_sizes; *name; name += 2) {
        if (pb_same_extent(pb_extent_of(name[1]), size)) {
            return *name;
        }
    }
    return pb_block_item(size);
}

/* Reads digits and the spaces after them; -1 where there are none. Large values stop at LONG_MAX.
 */
static long read_digits(const char **text) {
    if (!isdigit((unsigned char)**text)) {
        return -1;
    }
    char *end = NULL;
    const long value = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return value;
}

static bool read_whole(const char **item, pb_error *error) {
    const bool negative = **item == '-';
    const char *rest = *item + negative;
    const long value = read_digits(&rest);
    if (value < 0 || *rest || value > INT32_MAX) {
        return pb_fail(error, "'%s' is %s", *item,
                       value < 0 || *rest ? "not a whole number" : "too large");
    }
    *item = pb_item("%ld", negative ? -value : value);
    return true;
}

static bool read_reals(const char **item, int count, pb_error *error) {
    const char *spelt = "";
    const char *next = *item;
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        const double real = strtod(next, &end);
        const char *after = end + strspn(end, " ");
        if (end == next || !isfinite(real) || *after != (i + 1 < count ? ',' : '\0')) {
            return pb_fail(error, "'%s' is not %s; decimals take a point", *item,
                           count == 1 ? "a number" : "three numbers, such as 0.2,0.7,0.1");
        }
        spelt = pb_item("%s%s%.15g", spelt, i ? "," : "", real);
        next = after + 1;
    }
    *item = spelt;
    return true;
}

static bool read_range(const char **item, pb_error *error) {
    const char *dots = strstr(*item, "..");
    if (!dots) {
        return read_reals(item, 1, error);
    }
    const char *ends[] = {pb_item("%.*s", (int)(dots - *item), *item), dots + 2};
    if (dots[2] == '.' || !read_reals(&ends[0], 1, error) || !read_reals(&ends[1], 1, error)) {
        return pb_fail(error, "'%s' is not a range such as 0.5..2", *item);
    }
    *item = pb_item("%s..%s", ends[0], ends[1]);
    return true;
}

static bool read_extent(const char **item, bool is_block, pb_error *error) {
    static const char times[] = "\xc3\x97"; /* the multiplication sign, in UTF-8 */
    for (const char *const *name = pb_named_sizes; *name && !is_block; name += 2) {
        if (strcmp(*item, *name) == 0) {
            return true;
        }
    }
    const char *text = *item;
    const long x = read_digits(&text);
    const size_t sign = *text == 'x' ? 1 : strncmp(text, times, 2) == 0 ? 2 : 0;
    text += sign + strspn(text + sign, " ");
    const long y = read_digits(&text);
    if (!sign || x < 0 || y < 0 || *text) {
        return pb_fail(error, "'%s' is not a %s", *item,
                       is_block ? "block shape such as 16x16"
                                : "size: use 720p, 1080p, 4k, 8k or WIDTHxHEIGHT");
    }
    if (x == 0 || y == 0) {
        return pb_fail(error, "'%s' has a side of 0", *item);
    }
    if (x > PB_MAX_SIDE || y > PB_MAX_SIDE ||
        x * y > (is_block ? (int)PB_MAX_BLOCK_THREADS : (int)PB_MAX_PIXELS)) {
        return is_block
                   ? pb_fail(error, "'%s' has more than %d threads", *item, PB_MAX_BLOCK_THREADS)
                   : pb_fail(error, "'%s' is too large: the limits are %d a side and %d pixels",
                             *item, PB_MAX_SIDE, PB_MAX_PIXELS);
    }
    *item = (is_block ? pb_block_item : pb_size_item)((pb_extent){(int)x, (int)y});
    return true;
}

static bool read_item(pb_kind kind, const char *start, const char *end, const char **item,
                      pb_error *error) {
    char text[PB_ITEM_BYTES] = "";
    while (start < end && isspace((unsigned char)*start)) {
        start++;
    }
    while (start < end && isspace((unsigned char)end[-1])) {
        end--;
    }
    if (start == end) {
        return pb_fail(error, "the list has an empty item");
    }
    if (end - start >= PB_ITEM_BYTES) {
        return pb_fail(error, "'%.20s...' is longer than %d characters", start, PB_ITEM_BYTES - 1);
    }
    for (int i = 0; i < end - start; i++) {
        text[i] = (char)tolower((unsigned char)start[i]);
    }
    *item = pb_item("%s", text);
    switch (kind) {
    case PB_KIND_NAME:
        return true;
    case PB_KIND_WHOLE:
        return read_whole(item, error);
    case PB_KIND_RANGE:
        return read_range(item, error);
    case PB_KIND_REAL:
    case PB_KIND_TRIPLE:
        return read_reals(item, kind == PB_KIND_REAL ? 1 : 3, error);
    default:
        return read_extent(item, kind == PB_KIND_BLOCK, error);
    }
}

bool pb_parse_list(pb_kind kind, const char *text, bool repeats, pb_list *list, pb_error *error) {
    for (list->count = 0; text;) {
        const char *end = text + strcspn(text, kind == PB_KIND_TRIPLE ? ";" : ",");
        const char *item = NULL;
        if (!read_item(kind, text, end, &item, error)) {
            return false;
        }
        if (repeats && list->count < PB_MAX_ITEMS) {
            list->items[list->count++] = item;
        } else if (!pb_add_item(list, item)) {
            return pb_fail(error, "the list has more than %d items", PB_MAX_ITEMS);
        }
        text = *end ? end + 1 : NULL;
    }
    return true;
}

pb_list pb_list_of(pb_kind kind, const char *text) {
    pb_list list;
    pb_error error;
    if (!pb_parse_list(kind, text, false, &list, &error)) {
        fprintf(stderr, "the built-in list '%s' is wrong: %s\n", text, error.text);
        abort();
    }
    return list;
}

pb_list pb_names_of(const char *text) {
    return pb_list_of(PB_KIND_NAME, text);
}

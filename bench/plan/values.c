#include "bench/plan/values.h"

#include "ref/image.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    pb_extent size;
} named_sizes[] = {
    {"720p", {1280, 720}}, {"1080p", {1920, 1080}}, {"4k", {3840, 2160}}, {"8k", {7680, 4320}}};

enum { NAMED_SIZES = sizeof named_sizes / sizeof *named_sizes };

int pb_find_name(const pb_names *names, const char *name) {
    int at = names->count - 1;
    while (at >= 0 && strcmp(names->items[at], name) != 0) {
        at--;
    }
    return at;
}

bool pb_add_name(pb_names *names, const char *name) {
    if (pb_find_name(names, name) < 0 && names->count < PB_MAX_ITEMS) {
        snprintf(names->items[names->count++], PB_ITEM_BYTES, "%s", name);
    }
    return pb_find_name(names, name) >= 0;
}

bool pb_require_name(const pb_names *names, const char *name, pb_error *error) {
    if (pb_find_name(names, name) >= 0) {
        return true;
    }
    pb_fail(error, "'%s' is not one of", name);
    for (int i = 0; i < names->count; i++) {
        pb_fail(error, "%s%s %s", error->text, i ? "," : "", names->items[i]);
    }
    return names->count ? false : pb_fail(error, "this build has none");
}

bool pb_has_value(const pb_values *values, pb_extent value) {
    for (int i = 0; i < values->count; i++) {
        if (pb_same_extent(values->items[i], value)) {
            return true;
        }
    }
    return false;
}

static bool read_item(const char *start, const char *end, char item[PB_ITEM_BYTES],
                      pb_error *error) {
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
    while (start < end) {
        *item++ = (char)tolower((unsigned char)*start++);
    }
    *item = '\0';
    return true;
}

bool pb_take_items(const char *text, pb_item_taker take, void *list, pb_error *error) {
    for (;;) {
        const char *end = text + strcspn(text, ",");
        char item[PB_ITEM_BYTES];
        if (!read_item(text, end, item, error) || !take(item, list, error)) {
            return false;
        }
        if (!*end) {
            return true;
        }
        text = end + 1;
    }
}

static bool take_name(const char *item, void *names, pb_error *error) {
    return pb_add_name(names, item) ||
           pb_fail(error, "the list has more than %d items", PB_MAX_ITEMS);
}

bool pb_parse_names(const char *text, pb_names *names, pb_error *error) {
    names->count = 0;
    return pb_take_items(text, take_name, names, error);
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

bool pb_parse_number(const char *item, pb_extent *number, pb_error *error) {
    const char *rest = item;
    const long value = read_digits(&rest);
    if (item[0] == '-' && isdigit((unsigned char)item[1])) {
        return pb_fail(error, "'%s' is negative", item);
    }
    if (value < 0 || *rest) {
        return pb_fail(error, "'%s' is not a whole number", item);
    }
    *number = (pb_extent){(int)value, 0};
    return value <= INT32_MAX || pb_fail(error, "'%s' is too large", item);
}

static bool read_pair(const char *text, long *x, long *y) {
    static const char times[] = "\xc3\x97"; /* the multiplication sign, in UTF-8 */
    *x = read_digits(&text);
    const size_t sign = *text == 'x' ? 1 : strncmp(text, times, 2) == 0 ? 2 : 0;
    text += sign + strspn(text + sign, " ");
    *y = read_digits(&text);
    return sign > 0 && *x >= 0 && *y >= 0 && !*text;
}

bool pb_parse_size(const char *item, pb_extent *size, pb_error *error) {
    for (int i = 0; i < NAMED_SIZES; i++) {
        if (strcmp(item, named_sizes[i].name) == 0) {
            *size = named_sizes[i].size;
            return true;
        }
    }
    long x = 0;
    long y = 0;
    if (!read_pair(item, &x, &y)) {
        return pb_fail(error, "'%s' is not a size: use 720p, 1080p, 4k, 8k or WIDTHxHEIGHT", item);
    }
    if (x == 0 || y == 0) {
        return pb_fail(error, "'%s' has a side of 0", item);
    }
    if (x > PB_MAX_SIDE || y > PB_MAX_SIDE || x * y > PB_MAX_PIXELS) {
        return pb_fail(error, "'%s' is too large: the limits are %d a side and %d pixels", item,
                       PB_MAX_SIDE, PB_MAX_PIXELS);
    }
    *size = (pb_extent){(int)x, (int)y};
    return true;
}

bool pb_parse_block(const char *item, pb_extent *block, pb_error *error) {
    long x = 0;
    long y = 0;
    if (!read_pair(item, &x, &y)) {
        return pb_fail(error, "'%s' is not a block shape such as 16x16", item);
    }
    if (x == 0 || y == 0) {
        return pb_fail(error, "'%s' has a side of 0", item);
    }
    if (x > PB_MAX_BLOCK_THREADS || y > PB_MAX_BLOCK_THREADS || x * y > PB_MAX_BLOCK_THREADS) {
        return pb_fail(error, "'%s' has more than %d threads", item, PB_MAX_BLOCK_THREADS);
    }
    *block = (pb_extent){(int)x, (int)y};
    return true;
}

pb_names pb_names_of(const char *text) {
    pb_names names = {0};
    pb_error error;
    if (text && !pb_parse_names(text, &names, &error)) {
        fprintf(stderr, "the built-in list '%s' is wrong: %s\n", text, error.text);
        abort();
    }
    return names;
}

pb_label pb_label_number(pb_extent number) {
    pb_label label;
    snprintf(label.text, sizeof label.text, "%d", number.x);
    return label;
}

pb_label pb_label_block(pb_extent block) {
    pb_label label = {"auto"};
    if (block.x) {
        snprintf(label.text, sizeof label.text, "%dx%d", block.x, block.y);
    }
    return label;
}

pb_label pb_label_size(pb_extent size) {
    pb_label label = pb_label_block(size);
    for (int i = 0; i < NAMED_SIZES; i++) {
        if (pb_same_extent(named_sizes[i].size, size)) {
            snprintf(label.text, sizeof label.text, "%s", named_sizes[i].name);
        }
    }
    return label;
}

void pb_add_value(pb_values *values, pb_extent value) {
    if (!pb_has_value(values, value)) {
        values->items[values->count++] = value;
    }
}

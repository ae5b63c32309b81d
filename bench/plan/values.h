/* The comma-separated lists that flags take, read as people type them: in any case, and with spaces
 * around the items. */
#ifndef PB_VALUES_H
#define PB_VALUES_H

#include "bench/error.h"

enum { PB_MAX_ITEMS = 256, PB_ITEM_BYTES = 48, PB_MAX_BLOCK_THREADS = 1024 };

/* A size or a block shape. Any other value on an axis is a number in x. */
typedef struct {
    int x, y;
} pb_extent;

static inline bool pb_same_extent(pb_extent a, pb_extent b) {
    return a.x == b.x && a.y == b.y;
}

static inline double pb_area(pb_extent extent) {
    return (double)extent.x * extent.y;
}

typedef struct {
    int count;
    char items[PB_MAX_ITEMS][PB_ITEM_BYTES];
} pb_names;

typedef struct {
    int count;
    pb_extent items[PB_MAX_ITEMS];
} pb_values;

typedef struct {
    char text[256];
} pb_label;

typedef bool (*pb_item_taker)(const char *item, void *list, pb_error *error);
/* Hands over each item in turn, trimmed and in lower case, until one is refused. */
bool pb_take_items(const char *text, pb_item_taker take, void *list, pb_error *error);

/* An item that is repeated counts once. */
bool pb_parse_names(const char *text, pb_names *names, pb_error *error);
/* For a list in the source, where NULL is an empty one and a mistake aborts. */
pb_names pb_names_of(const char *text);
/* Its place in the list, or -1. */
int pb_find_name(const pb_names *names, const char *name);
/* Passes over a name that is there already. False where the list is full. */
bool pb_add_name(pb_names *names, const char *name);
/* False, with a message that lists the names, unless it is one of them. */
bool pb_require_name(const pb_names *names, const char *name, pb_error *error);

/* These read one item: a whole number from 0 up; 720p, 1080p, 4k, 8k or WxH; a block shape. */
bool pb_parse_number(const char *item, pb_extent *number, pb_error *error);
bool pb_parse_size(const char *item, pb_extent *size, pb_error *error);
bool pb_parse_block(const char *item, pb_extent *block, pb_error *error);

pb_label pb_label_number(pb_extent number);
/* "4k" and the like, or else WxH. */
pb_label pb_label_size(pb_extent size);
/* 16x16 and the like, or auto for 0x0. */
pb_label pb_label_block(pb_extent block);

bool pb_has_value(const pb_values *values, pb_extent value);
/* Passes over a value that is there already. The list must have room. */
void pb_add_value(pb_values *values, pb_extent value);

static inline pb_values pb_one_value(int x, int y) {
    return (pb_values){1, {{x, y}}};
}

#endif

/* The lists that flags take, read as people type them: in any case, and with spaces around the
 * items. An item is kept as text, in the one spelling that labels and columns have too. */
#ifndef PB_VALUES_H
#define PB_VALUES_H

#include "bench/error.h"
#include "ref/params.h"

enum { PB_MAX_ITEMS = 256, PB_ITEM_BYTES = 80, PB_MAX_BLOCK_THREADS = 1024 };

/* A size or a block shape. */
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
    const char *items[PB_MAX_ITEMS];
} pb_list;

/* Formats an item, which lasts as long as the program. */
__attribute__((format(printf, 1, 2))) const char *pb_item(const char *format, ...);

/* `repeats`: an item may come twice. Otherwise it counts once. */
bool pb_parse_list(pb_kind kind, const char *text, bool repeats, pb_list *list, pb_error *error);
/* For a list that is known to be right. NULL is an empty one. */
pb_list pb_list_of(pb_kind kind, const char *text);
pb_list pb_names_of(const char *text);

static inline pb_list pb_one_item(const char *item) {
    return (pb_list){1, {item}};
}

/* Its place in the list, or -1. */
int pb_find_item(const pb_list *list, const char *item);
bool pb_has_item(const pb_list *list, const char *item);
/* Passes over an item that is there already. False where the list is full. */
bool pb_add_item(pb_list *list, const char *item);
/* False, with a message that lists the items, unless it is one of them. */
bool pb_require_item(const pb_list *list, const char *item, pb_error *error);

int pb_whole_of(const char *item);
pb_extent pb_extent_of(const char *item);
/* "4k" and the like, or else WxH. */
const char *pb_size_item(pb_extent size);
/* 16x16 and the like, or auto for 0x0. */
/* An axis's name with a dash for each underscore. */
const char *pb_flag_of(const char *name);
const char *pb_block_item(pb_extent block);

#endif

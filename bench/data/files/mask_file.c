/* Convolution masks in text files. */
#include "bench/data/files/files.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/data/files/mask_text.h"

enum { MAX_FILE_BYTES = 1 << 20 };

/* Far enough below FLT_MAX that the float sum is finite in any order. */
static const double max_magnitude = 3.4e38;

static void drop_first_row(pb_mask_table *table) {
    memmove(table->rows, table->rows + 1, (size_t)--table->count * sizeof *table->rows);
}

/* pandas numbers the columns and the rows from 0. With either, the table would not be square. */
static bool drop_labels(pb_mask_table *table, pb_error *error) {
    const pb_mask_row first = table->rows[0];
    bool header = first.count > 1 && first.count == table->count - 1;
    for (int x = 0; x < first.count; x++) {
        header &= first.values[x] == (float)x;
    }
    if (header) {
        drop_first_row(table);
    }
    bool index = table->count > 1; /* 0,5 is no row 0 that holds a 5 */
    for (int y = 0; y < table->count; y++) {
        index &= table->rows[y].count == table->count + 1 && table->rows[y].values[0] == (float)y;
    }
    for (int y = 0; y < table->count && index; y++) {
        table->rows[y].values++;
        table->rows[y].count--;
    }
    return header || !table->no_corner ||
           pb_fail(error, "line %d: column 1 is empty; write 0 there, or remove the header",
                   first.line);
}

/* One or two whole numbers above other rows. Two rows of two are an even mask instead. */
static bool has_size_line(const pb_mask_table *table) {
    const pb_mask_row first = table->rows[0];
    bool sizes = !table->bracketed && table->count > 1 && first.count <= 2 &&
                 !(table->count == 2 && first.count == 2 && table->rows[1].count == 2);
    for (int x = 0; x < first.count; x++) {
        sizes &= first.values[x] >= 1 && first.values[x] == floorf(first.values[x]);
    }
    return sizes;
}

static void fold_flat_list(pb_mask_table *table) {
    const pb_mask_row list = table->rows[0];
    const int side = (int)lround(sqrt(list.count));
    if (table->bracketed && table->count == 1 && side * side == list.count) {
        for (table->count = 0; table->count < side; table->count++) {
            table->rows[table->count] =
                (pb_mask_row){list.line, side, list.values + ((size_t)table->count * side)};
        }
    }
}

/* The first line sets the side, whether it is a size line or a row. */
static bool check_square(pb_mask_table *table, pb_error *error) {
    const pb_mask_row first = table->rows[0];
    const bool sized = has_size_line(table);
    const double side = sized ? (double)first.values[0] : first.count;
    if (sized && side != first.values[first.count - 1]) {
        return pb_fail(error, "line %d: the size %gx%g is not square", first.line, side,
                       first.values[1]);
    }
    if (side > PB_MAX_MASK_SIDE || (int)side % 2 == 0) {
        return pb_fail(
            error,
            "line %d: a side of %.0f is %s; a mask is an odd square, and the largest mask is %dx%d",
            first.line, side, side > PB_MAX_MASK_SIDE ? "too large" : "even", PB_MAX_MASK_SIDE,
            PB_MAX_MASK_SIDE);
    }
    if (sized) {
        drop_first_row(table);
    }
    for (int y = 0; y < table->count; y++) {
        if (table->rows[y].count != (int)side) {
            return pb_fail(error,
                           "line %d: the rows are ragged: %d weights here, and line %d %s %.0f",
                           table->rows[y].line, table->rows[y].count, first.line,
                           sized ? "says" : "has", side);
        }
    }
    return table->count == (int)side ||
           pb_fail(error,
                   "line %d: the mask that starts here is not square: %d rows of %.0f weights",
                   first.line, table->count, side);
}

bool pb_mask_parse(char *text, pb_mask *mask, pb_error *error) {
    pb_mask_table table;
    if (!pb_mask_tokenize(text, &table, error)) {
        return false;
    }
    if (table.total == 0) {
        return pb_fail(error, "there are no numbers in it");
    }
    fold_flat_list(&table);
    if ((!table.bracketed && !drop_labels(&table, error)) || !check_square(&table, error)) {
        return false;
    }
    double magnitude = 0;
    mask->radius = table.count / 2;
    for (int i = 0; i < table.count * table.count; i++) {
        mask->weights[i] = table.rows[i / table.count].values[i % table.count];
        magnitude += fabsf(mask->weights[i]);
    }
    return magnitude <= max_magnitude ||
           pb_fail(error,
                   "line %d: the weights are too large: the sum of their magnitudes "
                   "overflows a 32-bit float",
                   table.rows[0].line);
}

/* `text` has room for MAX_FILE_BYTES and a terminator. */
static bool read_text(FILE *stream, char *text, pb_error *error) {
    const size_t length = fread(text, 1, MAX_FILE_BYTES + 1, stream);
    if (ferror(stream)) {
        return pb_fail(error, "%s", strerror(errno));
    }
    if (memchr(text, '\0', length)) {
        return pb_fail(error, "it is binary or UTF-16; save it as CSV or plain UTF-8 text");
    }
    if (length > MAX_FILE_BYTES) {
        return pb_fail(error, "it is too large: a mask file has at most %d bytes", MAX_FILE_BYTES);
    }
    text[length] = '\0';
    return true;
}

bool pb_mask_read(const char *path, pb_mask *mask, pb_error *error) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return pb_fail(error, "cannot read the mask %s: %s", path, strerror(errno));
    }
    char *text = malloc(MAX_FILE_BYTES + 1);
    const bool read = text ? read_text(stream, text, error) && pb_mask_parse(text, mask, error)
                           : pb_fail(error, "not enough memory");
    free(text);
    fclose(stream);
    return read || pb_fail(error, "cannot read the mask %s: %s", path, error->text);
}

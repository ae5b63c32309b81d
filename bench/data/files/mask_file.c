#include "bench/data/files/mask_file.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/data/files/mask_row.h"

enum { MAX_FILE_BYTES = 1 << 20, MAX_ROWS = PB_MAX_MASK_SIDE + 1 /* with the size line */ };

/* Far enough below FLT_MAX that the float sum is finite in any order. */
static const double max_magnitude = 3.4e38;

/* The lines that have numbers. */
typedef struct {
    int count;
    pb_mask_row rows[MAX_ROWS];
    int lines[MAX_ROWS];
} table;

/* Cuts the next line off `rest`, which becomes NULL after the last. LF, CRLF and CR all end one. */
static char *next_line(char **rest) {
    char *line = *rest;
    char *end = strpbrk(line, "\r\n");
    *rest = NULL;
    if (end) {
        *rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        *end = '\0';
    }
    return line;
}

/* Rewrites a size line of the form 5x5 as two numbers. */
static void split_size(char *line) {
    char *times = strpbrk(line, "xX");
    const char *digit = strpbrk(line, "123456789");
    if (times && digit && digit < times &&
        strspn(line, "0123456789 \t") == (size_t)(times - line)) {
        *times = ' ';
    }
}

static bool read_table(char *text, table *found, pb_error *error) {
    found->count = 0;
    for (int number = 1; text; number++) {
        char *line = next_line(&text);
        if (found->count == 0) {
            if (strncmp(line, "sep=", 4) == 0) {
                continue; /* Excel's note of the separator */
            }
            split_size(line);
        }
        pb_mask_row row;
        if (!pb_mask_row_parse(line, &row, error)) {
            return pb_fail(error, "line %d: %s", number, error->text);
        }
        if (row.count == 0) {
            continue;
        }
        if (found->count == MAX_ROWS) {
            return pb_fail(error, "line %d: too many rows: the largest mask is %dx%d", number,
                           PB_MAX_MASK_SIDE, PB_MAX_MASK_SIDE);
        }
        found->rows[found->count] = row;
        found->lines[found->count++] = number;
    }
    return found->count > 0 || pb_fail(error, "there are no numbers in it");
}

/* 1,250 is 1.25 only where the file shows that its decimal mark is the comma: by another number, or
 * by semicolons. 1.250 is 1.25 unless the file shows that. */
static bool check_decimal_marks(const table *found, pb_error *error) {
    bool decimal[2] = {false, false};
    bool semicolons = false;
    bool commas = false;
    for (int i = 0; i < found->count; i++) {
        const pb_mask_row *row = &found->rows[i];
        decimal[PB_POINT] |= row->decimal[PB_POINT];
        decimal[PB_COMMA] |= row->decimal[PB_COMMA];
        semicolons |= row->semicolons;
        commas |= row->decimal[PB_COMMA] || row->grouped[PB_COMMA];
        if (decimal[PB_POINT] && decimal[PB_COMMA]) {
            return pb_fail(error,
                           "line %d: decimal points and decimal commas are mixed; use one kind",
                           found->lines[i]);
        }
    }
    const bool decimal_comma = decimal[PB_COMMA] || (semicolons && commas && !decimal[PB_POINT]);
    for (int i = 0; i < found->count; i++) {
        const char *number = found->rows[i].grouped[decimal_comma ? PB_POINT : PB_COMMA];
        if (number) {
            return pb_fail(error,
                           "line %d: '%s' is ambiguous; write all weights with a decimal point "
                           "and without thousands separators",
                           found->lines[i], number);
        }
    }
    return true;
}

static bool is_size(float value) {
    return value >= 1 && value == floorf(value);
}

/* One or two whole numbers above other rows. Two rows of two are an even mask instead. */
static bool has_size_line(const table *found) {
    const pb_mask_row *first = &found->rows[0];
    if (found->count == 1 || first->count > 2) {
        return false;
    }
    const bool two_by_two = found->count == 2 && first->count == 2 && found->rows[1].count == 2;
    return !two_by_two && is_size(first->values[0]) && is_size(first->values[first->count - 1]);
}

static bool check_side(double side, int line, pb_error *error) {
    if (side > PB_MAX_MASK_SIDE) {
        return pb_fail(error, "line %d: a side of %.0f is too large: the largest mask is %dx%d",
                       line, side, PB_MAX_MASK_SIDE, PB_MAX_MASK_SIDE);
    }
    return (int)side % 2 == 1 ||
           pb_fail(error, "line %d: a side of %.0f is even; a mask is an odd square, such as 5x5",
                   line, side);
}

/* The side that the first line sets, whether it is a size line or a row. */
static bool find_side(const table *found, bool sized, int *side, pb_error *error) {
    const pb_mask_row *first = &found->rows[0];
    const float stated = sized ? first->values[0] : (float)first->count;
    if (sized && stated != first->values[first->count - 1]) {
        return pb_fail(error, "line %d: the size %gx%g is not square", found->lines[0], stated,
                       first->values[1]);
    }
    if (!check_side(stated, found->lines[0], error)) {
        return false;
    }
    *side = (int)stated;
    return true;
}

static bool check_square(const table *found, int first, int side, pb_error *error) {
    for (int i = first; i < found->count; i++) {
        if (found->rows[i].count != side) {
            return pb_fail(error,
                           "line %d: the rows are ragged: %d weights here, and line %d %s %d",
                           found->lines[i], found->rows[i].count, found->lines[0],
                           first ? "says" : "has", side);
        }
    }
    const int rows = found->count - first;
    return rows == side ||
           pb_fail(error, "line %d: the mask that starts here is not square: %d rows of %d weights",
                   found->lines[0], rows, side);
}

static bool fill_mask(const table *found, int first, int side, pb_mask *mask, pb_error *error) {
    double magnitude = 0;
    mask->radius = side / 2;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            const float weight = found->rows[first + y].values[x];
            mask->weights[(y * side) + x] = weight;
            magnitude += fabsf(weight);
        }
        if (magnitude > max_magnitude) {
            return pb_fail(error,
                           "line %d: the weights are too large: the sum of their magnitudes "
                           "overflows a 32-bit float",
                           found->lines[first + y]);
        }
    }
    return true;
}

bool pb_mask_parse(char *text, pb_mask *mask, pb_error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0) {
        text += strlen(byte_order_mark);
    }
    table found;
    if (!read_table(text, &found, error) || !check_decimal_marks(&found, error)) {
        return false;
    }
    const int first = has_size_line(&found) ? 1 : 0;
    int side = 0;
    return find_side(&found, first, &side, error) && check_square(&found, first, side, error) &&
           fill_mask(&found, first, side, mask, error);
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

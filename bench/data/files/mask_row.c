#include "bench/data/files/mask_row.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t";
static const char digits[] = "0123456789";
enum { LONGEST_NUMBER = 400 }; /* any float, written out in full */

/* Web pages and word processors spell a minus and a space their own way. */
static void replace_typography(char *line) {
    char *to = line;
    for (const char *from = line; *from; to++) {
        if (strncmp(from, "\xe2\x88\x92", 3) == 0) {
            *to = '-';
            from += 3;
        } else if (strncmp(from, "\xc2\xa0", 2) == 0) {
            *to = ' ';
            from += 2;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
}

static void trim_end(char *text, const char *unwanted) {
    size_t length = strlen(text);
    while (length > 0 && strchr(unwanted, text[length - 1])) {
        text[--length] = '\0';
    }
}

/* Commas separate numbers, unless something else does and they stand inside numbers. */
static const char *separators_of(const char *line) {
    if (strchr(line, ';')) {
        return ";";
    }
    bool quoted = false;
    bool has_comma = false;
    for (const char *at = line; *at; at++) {
        quoted ^= *at == '"';
        if (*at == ',' && !quoted) {
            has_comma = true;
            if (at == line || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1])) {
                return ",";
            }
        }
    }
    return has_comma && !strpbrk(line, blanks) ? "," : blanks;
}

/* Cuts the next field off `rest`, which becomes NULL after the last. */
static char *next_field(char **rest, const char *separators) {
    char *field = *rest + strspn(*rest, blanks);
    char *closing = field[0] == '"' ? strchr(field + 1, '"') : NULL;
    char *end = strpbrk(closing ? closing : field, separators);
    *rest = end ? end + 1 : NULL;
    if (end) {
        *end = '\0';
    }
    trim_end(field, blanks);
    if (closing && closing[1] == '\0') {
        *closing = '\0';
        field += 1 + strspn(field + 1, blanks);
        trim_end(field, blanks);
    }
    return field;
}

/* Whether the mark could also be a thousands separator, as in 1,250. */
static bool looks_grouped(const char *number) {
    number += number[0] == '-' || number[0] == '+';
    const size_t whole = strspn(number, digits);
    return number[0] != '0' && whole >= 1 && whole <= 3 && strlen(number) == whole + 4 &&
           strchr(".,", number[whole]) && strspn(number + whole + 1, digits) == 3;
}

static bool parse_number(const char *field, float *value, pb_error *error) {
    char number[LONGEST_NUMBER + 1] = "";
    if (strlen(field) <= LONGEST_NUMBER) {
        memcpy(number, field, strlen(field) + 1);
    }
    char *comma = strchr(number, ',');
    if (comma) {
        *comma = '.';
    }
    char *end = NULL;
    *value = strtof(number, &end);
    /* strtof would take 0x5 for hexadecimal. */
    if (end == number || *end != '\0' || strpbrk(number, "xX")) {
        return pb_fail(error, "'%.40s' is not a number such as 2, -0.25 or 1e-3", field);
    }
    return isfinite(*value) || pb_fail(error, "'%.40s' is not finite as a 32-bit float", field);
}

static bool add_field(pb_mask_row *row, const char *field, pb_error *error) {
    if (field[0] == '\0') {
        return pb_fail(error, "column %d is empty; write 0 for no weight", row->count + 1);
    }
    if (row->count == PB_MAX_MASK_SIDE) {
        return pb_fail(error, "the row is too long: the largest mask is %dx%d", PB_MAX_MASK_SIDE,
                       PB_MAX_MASK_SIDE);
    }
    if (looks_grouped(field)) {
        row->grouped[strchr(field, ',') != NULL] = field;
    } else {
        row->decimal[PB_POINT] |= strchr(field, '.') != NULL;
        row->decimal[PB_COMMA] |= strchr(field, ',') != NULL;
    }
    return parse_number(field, &row->values[row->count++], error);
}

bool pb_mask_row_parse(char *line, pb_mask_row *row, pb_error *error) {
    *row = (pb_mask_row){0};
    replace_typography(line);
    line += strspn(line, blanks);
    if (line[0] == '"' && line[1] == '#') {
        return true; /* a comment that a spreadsheet has quoted */
    }
    line[strcspn(line, "#")] = '\0';
    /* A spreadsheet pads short lines with empty cells. */
    trim_end(line, " \t,;");
    const char *separators = separators_of(line);
    row->semicolons = separators[0] == ';';
    for (char *rest = line[0] ? line : NULL; rest;) {
        if (!add_field(row, next_field(&rest, separators), error)) {
            return false;
        }
    }
    return true;
}

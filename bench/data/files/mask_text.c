#include "bench/data/files/mask_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Inside brackets a row need not end with its line. There \v is a new line and \f a new row. */
static const char blanks[] = " \t\v";
static const char digits[] = "0123456789";

typedef struct {
    pb_mask_table *table;
    pb_error *error;
    int line;
    bool semicolons;
    /* For the point and the comma: it was seen as a decimal mark, or where it may group digits. */
    bool decimal[2];
    struct {
        const char *number;
        int line;
    } grouped[2];
} tokenizer;

/* Drops comments, and gives one spelling to line ends, minus signs, spaces and fractions. */
static void normalise(char *text) {
    static const char *const same[][2] = {{"\xef\xbb\xbf", ""}, {"\xe2\x88\x92", "-"},
                                          {"\xc2\xa0", " "},    {"\r\n", "\n"},
                                          {"\r", "\n"},         {" / ", "/"}};
    char *to = text;
    for (const char *from = text; *from;) {
        const char *const *pair = NULL;
        for (size_t i = 0; i < sizeof same / sizeof *same && !pair; i++) {
            pair = strncmp(from, same[i][0], strlen(same[i][0])) == 0 ? same[i] : NULL;
        }
        /* A spreadsheet may quote a comment, and Excel notes its separator. */
        if (from[*from == '"'] == '#' || !strncmp(from, "//", 2) || !strncmp(from, "sep=", 4)) {
            from += strcspn(from, "\r\n");
        } else if (pair) {
            from += strlen(pair[0]);
            *to = pair[1][0];
            to += *to != '\0';
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

/* The first bracket that is no subscript, as those of `float k[3][3] = {` are. */
static char *find_literal(char *text) {
    char *at = strpbrk(text, "[{");
    while (at && at > text && (isalnum((unsigned char)at[-1]) || strchr("_]", at[-1]))) {
        at = strpbrk(at + 1, "[{");
    }
    return at;
}

/* Turns a literal of C, Python or MATLAB into rows. Around it may stand a declaration, a call with
 * more arguments, and a divisor. */
static bool unwrap(char *text, char *literal, float *divisor, pb_error *error) {
    bool arithmetic = false;
    char *at = text;
    for (; at < literal; at++) {
        arithmetic = *at != '=' && (arithmetic || strchr("*/-", *at));
    }
    for (int depth = 0; at == literal || depth > 0; at++) {
        static const char from[] = "[{]};,\n";
        static const char to[] = "  \f\f\f \v";
        if (*at == '\0') {
            return pb_fail(error, "a bracket is not closed");
        }
        const char *mark = strchr(from, *at);
        depth += (strchr("[{", *at) != NULL) - (strchr("]}", *at) != NULL);
        if (mark) {
            *at = to[mark - from];
        }
    }
    char *rest = *at == ',' ? at + strcspn(at, ")") : at;
    rest += strspn(rest, ") ");
    if (*rest == '/') {
        *divisor = strtof(rest + 1, &rest);
    }
    arithmetic |= rest[strspn(rest, "f); \t\n")] != '\0' || !isnormal(*divisor);
    *at = '\0';
    return !arithmetic || pb_fail(error, "outside the brackets only a divisor such as / 16 is "
                                         "understood; write out the weights themselves");
}

static void trim_end(char *text, const char *unwanted) {
    for (size_t length = strlen(text); length > 0 && strchr(unwanted, text[length - 1]);) {
        text[--length] = '\0';
    }
}

/* Commas separate numbers, unless something else does and they stand inside numbers. Tabs part
 * cells as commas do, unless spaces part some too. */
static const char *separators_of(const char *row) {
    const char *first = row + strspn(row, blanks);
    bool quoted = false;
    bool spaced = false;
    for (const char *at = first; *at; at++) {
        quoted ^= *at == '"';
        spaced |= *at == ' ' && !strchr(blanks, at[-1]) && at[strspn(at, " ")] != '\t';
        if (*at == ',' && !quoted &&
            (at == row || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1]))) {
            return ",";
        }
    }
    const char *cells = strchr(first, '\t') || !strchr(row, ',') ? "\t" : ",";
    return spaced ? blanks : cells;
}

/* Cuts the next field off `rest`, which becomes NULL after the last. */
static char *next_field(char **rest, const char *separators) {
    char *field = *rest + strspn(*rest, separators[0] == '\t' ? " " : blanks);
    char *closing = field[0] == '"' ? strchr(field + 1, '"') : NULL;
    char *end = strpbrk(closing ? closing : field, separators);
    *rest = end ? end + 1 : NULL;
    if (end) {
        *end = '\0';
    }
    trim_end(field, closing ? " \t\"" : blanks);
    return field + strspn(field, closing ? " \t\"" : "");
}

static void note_marks(tokenizer *t, const char *field) {
    const char *number = field + strspn(field, "+-");
    const size_t whole = strspn(number, digits);
    if (number[0] != '0' && whole >= 1 && whole <= 3 && strlen(number) == whole + 4 &&
        strchr(".,", number[whole]) && strspn(number + whole + 1, digits) == 3) {
        t->grouped[number[whole] == ','].number = field;
        t->grouped[number[whole] == ','].line = t->line;
    } else {
        t->decimal[0] |= strchr(field, '.') != NULL;
        t->decimal[1] |= strchr(field, ',') != NULL;
    }
}

/* A number, with C's suffix or without, or a fraction of two. */
static bool parse_number(char *field, float *value, pb_error *error) {
    char *comma = strchr(field, ',');
    char *end = NULL;
    if (comma) {
        *comma = '.';
    }
    *value = strtof(field, &end);
    const bool number = end > field && !strpbrk(field, "xX"); /* strtof takes hexadecimal */
    end += *end == 'f' || *end == 'F';
    if (*end == '/') {
        *value /= strtof(end + 1, &end);
        end += *end == 'f' || *end == 'F';
    }
    if (comma) {
        *comma = ',';
    }
    if (!number || *end != '\0') {
        return pb_fail(error, "'%.40s' is not a number such as 2, -0.25, 1e-3 or 1/9%s", field,
                       strstr(field, "...")             ? "; print the array in full"
                       : isalpha((unsigned char)*field) ? "; save the mask without names"
                                                        : "");
    }
    return isfinite(*value) || pb_fail(error, "'%.40s' is not finite as a 32-bit float", field);
}

static bool add_row(tokenizer *t, char *text) {
    pb_mask_table *table = t->table;
    if (table->count == PB_MAX_TABLE_SIDE) {
        return pb_fail(t->error, "too many rows: the largest mask is %dx%d", PB_MAX_MASK_SIDE,
                       PB_MAX_MASK_SIDE);
    }
    char *times = text + strspn(text, "0123456789 \t");
    if (table->count == 0 && text[0] != '0' && times > text &&
        tolower((unsigned char)*times) == 'x') {
        *times = ' '; /* a size line such as 5x5 */
    }
    const char *separators = strchr(text, ';') ? ";" : separators_of(text);
    separators = table->bracketed ? blanks : separators;
    t->semicolons |= separators[0] == ';';
    pb_mask_row *row = &table->rows[table->count++];
    *row = (pb_mask_row){t->line, 0, table->values + table->total};
    while (text) {
        char *field = next_field(&text, separators);
        if (field[0] == '\0' && table->total == 0 && !table->no_corner) {
            table->no_corner = true;
            continue;
        }
        if (field[0] == '\0') {
            return pb_fail(t->error, "column %d is empty; write 0 for no weight", row->count + 1);
        }
        if (table->total++ == PB_MAX_TABLE_SIDE * PB_MAX_TABLE_SIDE) {
            return pb_fail(t->error, "too many weights: the largest mask is %dx%d",
                           PB_MAX_MASK_SIDE, PB_MAX_MASK_SIDE);
        }
        note_marks(t, field);
        if (!parse_number(field, &row->values[row->count++], t->error)) {
            return false;
        }
    }
    return !(t->decimal[0] && t->decimal[1]) ||
           pb_fail(t->error, "decimal points and decimal commas are mixed; use one kind");
}

static int count_wraps(const char *text, size_t length) {
    int count = 0;
    for (size_t i = 0; i < length; i++) {
        count += text[i] == '\v' || text[i] == '\n';
    }
    return count;
}

bool pb_mask_tokenize(char *text, pb_mask_table *table, pb_error *error) {
    normalise(text);
    char *literal = find_literal(text);
    float divisor = 1;
    *table = (pb_mask_table){.bracketed = literal != NULL};
    const int line = 1 + count_wraps(text, literal ? (size_t)(literal - text) : 0);
    tokenizer t = {.table = table, .error = error, .line = line};
    if (literal && !unwrap(text, literal, &divisor, error)) {
        return pb_fail(error, "line %d: %s", t.line, error->text);
    }
    for (char *row = literal ? literal : text, *next = NULL; *row; row = next) {
        const size_t indent = strspn(row, literal ? blanks : " ");
        t.line += count_wraps(row, indent);
        row += indent;
        char *end = row + strcspn(row, "\n\f");
        next = end + (*end != '\0');
        const int lines = count_wraps(row, (size_t)(next - row));
        *end = '\0';
        trim_end(row, " \t\v,;"); /* A spreadsheet pads short rows with empty cells. */
        if (*row && !add_row(&t, row)) {
            return pb_fail(error, "line %d: %s", t.line, error->text);
        }
        t.line += lines;
    }
    for (int i = 0; i < table->total; i++) {
        table->values[i] /= divisor;
    }
    /* 1,250 is 1.25 only where the file shows that its decimal mark is the comma: by another
     * number, or by semicolons. 1.250 is 1.25 unless the file shows that. */
    const bool comma = t.decimal[1] || (t.semicolons && t.grouped[1].number && !t.decimal[0]);
    return !t.grouped[!comma].number ||
           pb_fail(error,
                   "line %d: '%s' is ambiguous; write all weights with a decimal point and "
                   "without thousands separators",
                   t.grouped[!comma].line, t.grouped[!comma].number);
}

/* Results as rows of a CSV or JSON file. */
#ifndef PB_ROWS_H
#define PB_ROWS_H

#include "bench/data/files/files.h"
#include "bench/measure/measure.h"

#include <stdio.h>

/* row.c */

/* What this binary was built from, and how. */
extern const char pb_commit[], pb_build[];

/* What all rows of a run share. */
typedef struct {
    const pb_inputs *inputs;
    const pb_device *device; /* NULL where only `cpu` runs */
    const char *command;
    const char *sweep;                  /* NULL: the usual one */
    char processor[PB_CARD_NAME_BYTES]; /* "CPU: " and the model */
    char started[32];
} pb_provenance;

/* For a run that starts now. The arguments are borrowed. */
pb_provenance pb_provenance_now(const pb_inputs *inputs, const char *command);

/* Each prints one line of CSV. */
void pb_print_header(FILE *to);
void pb_print_row(FILE *to, const pb_provenance *run, const pb_result *result);
void pb_print_json_string(FILE *to, const char *value);
/* The same columns as a JSON object, and the samples. */
void pb_print_object(FILE *to, const pb_provenance *run, const pb_result *result);

/* csv.c */

typedef struct {
    pb_draft file;
    size_t rows, bytes;
} pb_csv;

/* Opens the draft and writes the header. After a failure there is nothing to close. */
bool pb_csv_open(const char *path, pb_csv *csv, pb_error *error);
bool pb_csv_add(pb_csv *csv, const pb_provenance *run, const pb_result *result, pb_error *error);

/* A run that succeeded replaces the earlier file. One that did not says where its rows are, or with
 * no rows leaves nothing behind. */
bool pb_csv_close(pb_csv *csv, bool succeeded, pb_error *error);

/* Closes any file of rows in that way. */
bool pb_close_rows(pb_draft *file, bool succeeded, pb_error *error);

/* json.c */

/* Writes and closes an open draft. As with a CSV, only a run that succeeded replaces an earlier
 * file, and one that failed with no rows leaves nothing behind. */
bool pb_json_close(pb_draft *file, const pb_provenance *run, const pb_result *results, size_t count,
                   bool succeeded, pb_error *error);

/* quoting.c */

void pb_print_word(FILE *to, const char *word);

/* The command as rows store it, with no folder in any path. To be freed. NULL: out of memory. */
char *pb_join_words(int count, char *const *words);

/* Cuts from a message the folders of absolute paths, and those of `paths`, which may hold NULLs. */
void pb_drop_folders(char *text, const char *const *paths, int count);

#endif

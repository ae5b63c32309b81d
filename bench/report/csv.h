/* The result file. It holds whole rows at every moment, and a run that fails costs no earlier one.
 */
#ifndef PB_CSV_H
#define PB_CSV_H

#include "bench/data/files/draft.h"
#include "bench/report/row.h"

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

#endif

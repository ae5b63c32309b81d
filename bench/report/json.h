/* --json: the rows of a run as one array, with every sample. */
#ifndef PB_JSON_H
#define PB_JSON_H

#include "bench/data/files/draft.h"
#include "bench/report/row.h"

/* Writes and closes an open draft. As with a CSV, only a run that succeeded replaces an earlier
 * file, and one that failed with no rows leaves nothing behind. */
bool pb_json_close(pb_draft *file, const pb_provenance *run, const pb_result *results, size_t count,
                   bool succeeded, pb_error *error);

#endif

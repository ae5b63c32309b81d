/* The result file. It holds whole rows at every moment, and a run that fails costs no earlier one.
 */
#include "bench/report/rows.h"

#include "bench/report/terminal.h"

#include <stdlib.h>
#include <unistd.h>

/* A line takes one write, so a kill cannot split it. What a full disk leaves of one is cut off. */
static bool append(pb_csv *csv, const char *line, size_t size, pb_error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(csv->file.descriptor, line + done, size - done);
        if (written < 0) {
            pb_draft_failed(&csv->file, error);
            if (csv->file.regular && ftruncate(csv->file.descriptor, (off_t)csv->bytes) != 0) {
                pb_fail(error, "%s; its last row may be incomplete", error->text);
            }
            return false;
        }
        done += (size_t)written;
    }
    csv->bytes += size;
    return true;
}

/* Without a result, the header. */
static bool add_line(pb_csv *csv, const pb_provenance *run, const pb_result *result,
                     pb_error *error) {
    char *line = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&line, &size);
    if (!stream) {
        return pb_draft_failed(&csv->file, error);
    }
    if (result) {
        pb_print_row(stream, run, result);
    } else {
        pb_print_header(stream);
    }
    const bool added =
        fclose(stream) == 0 ? append(csv, line, size, error) : pb_draft_failed(&csv->file, error);
    free(line);
    return added;
}

bool pb_csv_open(const char *path, pb_csv *csv, pb_error *error) {
    *csv = (pb_csv){0};
    if (!pb_draft_open(path, &csv->file, error)) {
        return false;
    }
    if (!add_line(csv, NULL, NULL, error)) {
        pb_draft_withdraw(&csv->file);
        return false;
    }
    return true;
}

bool pb_csv_add(pb_csv *csv, const pb_provenance *run, const pb_result *result, pb_error *error) {
    const bool added = add_line(csv, run, result, error);
    csv->rows += added;
    return added;
}

bool pb_close_rows(pb_draft *file, bool succeeded, pb_error *error) {
    const bool stored = pb_draft_close(file, succeeded, error);
    if (file->partial[0] && !(stored && succeeded)) {
        pb_say("%s keeps the earlier run; the rows of this one are in %s", file->path,
               file->partial);
    }
    return stored;
}

bool pb_csv_close(pb_csv *csv, bool succeeded, pb_error *error) {
    if (!succeeded && csv->rows == 0) {
        pb_draft_withdraw(&csv->file);
        return true;
    }
    return pb_close_rows(&csv->file, succeeded, error);
}

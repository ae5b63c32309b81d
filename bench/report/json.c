/* --json: the rows of a run as one array, with every sample. */
#include "bench/report/rows.h"

#include <unistd.h>

static bool write_array(int descriptor, const pb_provenance *run, const pb_result *results,
                        size_t count) {
    const int own = dup(descriptor);
    FILE *to = own < 0 ? NULL : fdopen(own, "w");
    if (!to) {
        return false;
    }
    fputc('[', to);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n" : "\n", to);
        pb_print_object(to, run, &results[i]);
    }
    fputs("\n]\n", to);
    const bool written = !ferror(to);
    return fclose(to) == 0 && written;
}

bool pb_json_close(pb_draft *file, const pb_provenance *run, const pb_result *results, size_t count,
                   bool succeeded, pb_error *error) {
    if (!succeeded && count == 0) {
        pb_draft_withdraw(file);
        return true;
    }
    if (!write_array(file->descriptor, run, results, count)) {
        pb_draft_failed(file, error);
        pb_draft_withdraw(file);
        return false;
    }
    return pb_close_rows(file, succeeded, error);
}

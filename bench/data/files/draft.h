/* Writing a file so that a failure, or a kill, leaves the one that was there. */
#ifndef PB_DRAFT_H
#define PB_DRAFT_H

#include "bench/error.h"

#include <limits.h>

typedef struct {
    const char *path; /* as the user wrote it; borrowed */
    int descriptor;
    int earlier; /* holds the lock on the file that was there; else -1 */
    bool regular, created;
    char target[PATH_MAX];       /* the file, past any symbolic links */
    char partial[PATH_MAX + 32]; /* where the bytes go meanwhile; empty: straight to the file */
} pb_draft;

/* Makes any missing folders, and locks the file. Where it has contents, the descriptor is that of
 * PATH.partial (or PATH.partial-2 and so on). "-" is standard output. One of the last two functions
 * below follows a success. */
bool pb_draft_open(const char *path, pb_draft *draft, pb_error *error);
/* Sets the message for errno's cause, and is false. */
bool pb_draft_failed(const pb_draft *draft, pb_error *error);

/* Keeps what was written: in the file's place, or without `replace` beside an earlier file. */
bool pb_draft_close(pb_draft *draft, bool replace, pb_error *error);
/* Leaves the file as it was found. */
void pb_draft_withdraw(pb_draft *draft);

#endif

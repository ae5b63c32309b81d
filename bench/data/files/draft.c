/* Writing a file so that a failure, or a kill, leaves the one that was there. */
#define _DEFAULT_SOURCE /* flock, realpath */
#include "bench/data/files/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PARTIALS = 1000, WRITING = O_WRONLY | O_APPEND | O_CLOEXEC };

bool pb_draft_failed(const pb_draft *draft, pb_error *error) {
    const char *path = strcmp(draft->path, "-") == 0 ? "standard output" : draft->path;
    return pb_fail(error, "cannot write %s: %s", draft->partial[0] ? draft->partial : path,
                   strerror(errno));
}

static bool open_partial(pb_draft *draft, mode_t mode) {
    draft->earlier = draft->descriptor;
    snprintf(draft->partial, sizeof draft->partial, "%s.partial", draft->target);
    for (int next = 2;; next++) {
        draft->descriptor = open(draft->partial, WRITING | O_CREAT | O_EXCL, mode);
        if (draft->descriptor >= 0) {
            (void)fchmod(draft->descriptor, mode); /* Some file systems have no permissions. */
            return true;
        }
        if (errno != EEXIST || next > MAX_PARTIALS) {
            return false;
        }
        snprintf(draft->partial, sizeof draft->partial, "%s.partial-%d", draft->target, next);
    }
}

static bool make_folders(const char *path) {
    char folder[PATH_MAX];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (slash > path && access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 &&
            errno != EEXIST) {
            return false;
        }
    }
    return true;
}

/* Some network file systems have no locks. That is no reason to refuse them. */
static bool open_file(pb_draft *draft, pb_error *error) {
    const bool absent = access(draft->path, F_OK) != 0;
    struct stat file;
    draft->descriptor = make_folders(draft->path) ? open(draft->path, WRITING | O_CREAT, 0666) : -1;
    if (draft->descriptor < 0 || fstat(draft->descriptor, &file) != 0) {
        return pb_draft_failed(draft, error);
    }
    if (!S_ISREG(file.st_mode)) {
        return true;
    }
    if (flock(draft->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return pb_fail(error, "cannot write %s: another run is writing it", draft->path);
    }
    const bool empty = lseek(draft->descriptor, 0, SEEK_END) == 0;
    draft->regular =
        realpath(draft->path, draft->target) && (empty || open_partial(draft, file.st_mode & 0777));
    draft->created = draft->regular && (absent || !empty);
    return draft->regular || pb_draft_failed(draft, error);
}

static void release(const pb_draft *draft) {
    if (draft->descriptor >= 0) {
        close(draft->descriptor);
    }
    if (draft->earlier >= 0) {
        close(draft->earlier);
    }
}

bool pb_draft_open(const char *path, pb_draft *draft, pb_error *error) {
    const bool standard = strcmp(path, "-") == 0;
    *draft =
        (pb_draft){.path = path, .descriptor = standard ? dup(STDOUT_FILENO) : -1, .earlier = -1};
    if (standard || open_file(draft, error)) {
        return true;
    }
    release(draft);
    return false;
}

bool pb_draft_close(pb_draft *draft, bool replace, pb_error *error) {
    bool stored = !draft->regular || fsync(draft->descriptor) == 0 || pb_draft_failed(draft, error);
    if (draft->partial[0] && stored && replace && rename(draft->partial, draft->target) != 0) {
        stored = pb_fail(error, "cannot replace %s: %s", draft->path, strerror(errno));
    }
    release(draft);
    return stored;
}

void pb_draft_withdraw(pb_draft *draft) {
    if (draft->created) {
        unlink(draft->partial[0] ? draft->partial : draft->target);
    } else if (draft->regular) {
        (void)!ftruncate(draft->descriptor, 0); /* It was empty, so a failure loses nothing. */
    }
    release(draft);
}

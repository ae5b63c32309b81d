/* An operation whose reference another process or thread computes, as Python does in
 * scripts/pixbench/hosting/references.py. They talk over a socket, in lines with tabs between the
 * fields:
 *
 *   server   name, summary, usual channels, radii; then each parameter's name, kind and values
 *   harness  "format" or "compute"; an image's format; the radius; each parameter's value
 *   server   the result's format, or "!" and why there is none, with tabs for its line breaks
 *
 * A format is five fields: type, order, width, height and channels. After "compute" the image's
 * samples follow the request, and the result's follow the answer. */
#include "bench/cli/program.h"

#include "bench/plan/case.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define ENDED "the reference's process has ended"

enum { MOST_RADIUS = 1000, FORMAT_FIELDS = 5 };

static struct {
    FILE *socket;
    char *declaration, *answer;
    size_t answer_size;
    const char *failure;
    pb_param params[PB_MAX_PARAMS + 2]; /* with room for one too many, which is refused */
    pb_op op;
} served;

static bool put(const void *bytes, size_t count) {
    for (ssize_t sent = 0; count > 0; count -= (size_t)sent, bytes = (const char *)bytes + sent) {
        sent = send(fileno(served.socket), bytes, count, MSG_NOSIGNAL);
        if (sent < 0) {
            return false;
        }
    }
    return true;
}

/* Past the line's end it is empty. */
static char *next_field(char **rest) {
    char *field = *rest;
    char *end = strpbrk(field, "\t\n");
    if (end) {
        *end = '\0';
        *rest = end + 1;
    }
    return field;
}

/* Returns NULL, or why there is no result. */
static const char *ask(const pb_args *args, bool compute, pb_image *result) {
    const pb_image in = args->in;
    char line[(PB_MAX_PARAMS + 2) * PB_ITEM_BYTES];
    int used =
        snprintf(line, sizeof line, "%s\t%d\t%d\t%d\t%d\t%d\t%d", compute ? "compute" : "format",
                 in.type, in.order, in.width, in.height, in.channels, args->radius);
    for (int i = 0; i < PB_MAX_PARAMS && args->params[i].name; i++) {
        used += snprintf(line + used, sizeof line - (size_t)used, "\t%s", args->params[i].value);
    }
    if (!put(line, (size_t)used) || !put("\n", 1) ||
        !put(in.data, compute ? pb_image_bytes(in) : 0) ||
        getline(&served.answer, &served.answer_size, served.socket) <= 0) {
        return served.failure = ENDED;
    }
    char *rest = served.answer;
    if (*rest == '!') {
        rest[strcspn(rest, "\n")] = '\0';
        for (char *tab = rest; (tab = strchr(tab, '\t'));) {
            *tab = '\n';
        }
        return served.failure = rest + 1;
    }
    int fields[FORMAT_FIELDS];
    for (int i = 0; i < FORMAT_FIELDS; i++) {
        fields[i] = pb_whole_of(next_field(&rest));
    }
    *result = pb_shape((pb_type)fields[0], fields[2], fields[3], fields[4]);
    result->order = (pb_order)fields[1];
    return served.failure = NULL;
}

/* A server that has ended is an error of the reference, and no reason to skip a case. */
static const char *formats(pb_args *args) {
    const char *cause = ask(args, false, &args->out);
    return cause && strcmp(cause, ENDED) == 0 ? NULL : cause;
}

/* The server holds each result to the format that it gave. */
static bool reference(const pb_args *args) {
    pb_image result;
    const size_t bytes = pb_image_bytes(args->out);
    if (!ask(args, true, &result) && fread(args->out.data, 1, bytes, served.socket) != bytes) {
        served.failure = ENDED;
    }
    return !served.failure;
}

static const char *failure(void) {
    return served.failure;
}

void pb_disconnect_op(void) {
    pb_unregister_op(&served.op);
    if (served.socket) {
        fclose(served.socket);
    }
    free(served.declaration);
    free(served.answer);
    memset(&served, 0, sizeof served);
}

bool pb_connect_op(int socket) {
    size_t size = 0;
    served.socket = fdopen(socket, "r");
    if (!served.socket || getline(&served.declaration, &size, served.socket) <= 0 ||
        !strchr(served.declaration, '\n')) {
        pb_disconnect_op();
        return false;
    }
    char *rest = served.declaration;
    pb_op *op = &served.op;
    *op = (pb_op){.types = "u8,u16,i16,u32,i32,f16,f32",
                  .orders = "hwc,chw",
                  .channels = "1,2,3,4",
                  .batches = true,
                  .params = served.params,
                  .formats = formats,
                  .reference = reference,
                  .failure = failure,
                  .sizes = "720p,1080p,4k"};
    op->name = next_field(&rest);
    op->summary = next_field(&rest);
    op->swept_channels = next_field(&rest);
    const char *radii = next_field(&rest);
    if (*radii) {
        op->radius =
            (pb_radii){MOST_RADIUS, pb_whole_of(radii), .swept = radii, .listed_only = true};
    }
    for (pb_param *param = served.params; *rest && param <= served.params + PB_MAX_PARAMS;
         param++) {
        param->name = next_field(&rest);
        param->kind = (pb_kind)pb_whole_of(next_field(&rest));
        param->swept = next_field(&rest);
        param->values = param->kind == PB_KIND_NAME ? param->swept : NULL;
    }
    pb_register_op(op);
    return true;
}

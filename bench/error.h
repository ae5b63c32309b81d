/* A failure's cause, in words for the user. */
#ifndef PB_ERROR_H
#define PB_ERROR_H

#include <stdbool.h>

enum { PB_EXIT_OK = 0, PB_EXIT_FAILED = 1, PB_EXIT_USAGE = 2 };

typedef struct {
    char text[1024];
} pb_error;

/* Sets the message. The message so far may be one of the arguments. */
__attribute__((format(printf, 2, 3))) void pb_set_error(pb_error *error, const char *format, ...);

static inline bool pb_false(void) {
    return false;
}

/* The same, for `return pb_fail(error, ...)`. As a macro it shows an analyser that it is false. */
#define pb_fail(...) (pb_set_error(__VA_ARGS__), pb_false())

#endif

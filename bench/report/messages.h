/* Standard error: messages and, on a terminal, a line of progress that they never run into. */
#ifndef PB_MESSAGES_H
#define PB_MESSAGES_H

#include "bench/plan/labels.h"

/* The name that starts every message; borrowed. */
void pb_speak_as(const char *name);
__attribute__((format(printf, 1, 2))) void pb_say(const char *format, ...);

void pb_progress_show(size_t done, size_t total, const pb_case *item);
void pb_progress_clear(void);

#endif

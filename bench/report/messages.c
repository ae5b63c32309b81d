/* Standard error: messages and, on a terminal, a line of progress that they never run into. */
#include "bench/report/terminal.h"

#include "bench/device/clock.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { REDRAW_US = 50000 };

static const char *speaker = "pixbench";
static bool showing;

void pb_speak_as(const char *name) {
    speaker = name;
}

void pb_say(const char *format, ...) {
    pb_progress_clear();
    fprintf(stderr, "%s: ", speaker);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void pb_progress_show(size_t done, size_t total, const pb_case *item) {
    static double drawn_at;
    if (showing ? pb_now_us() - drawn_at < REDRAW_US : !isatty(fileno(stderr))) {
        return;
    }
    fprintf(stderr, "\r[%zu/%zu] %.64s\033[K", done + 1, total, pb_label_case(item).text);
    drawn_at = pb_now_us();
    showing = true;
}

void pb_progress_clear(void) {
    if (showing) {
        fputs("\r\033[K", stderr);
    }
    showing = false;
}

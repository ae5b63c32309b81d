#include "tests/support/programs.h"

#include "tests/support/words.h"

#include <stdio.h>
#include <unistd.h>

int program_enter(void **state) {
    fake_reset();
    return scratch_enter(state);
}

/* For standard error only the stream is swapped, so that a sanitizer's report still shows. */
static int run_captured(const char *program, command_line *line) {
    FILE *const terminal = stderr;
    FILE *const messages = open_file(".err", "w");
    FILE *const output = open_file(".out", "w");
    fflush(stdout);
    const int kept = dup(STDOUT_FILENO);
    dup2(fileno(output), STDOUT_FILENO);
    stderr = messages;
    const int status = pb_main(program, line->count, line->words);
    stderr = terminal;
    fflush(stdout);
    if (kept >= 0) {
        dup2(kept, STDOUT_FILENO);
        close(kept);
    }
    fclose(output);
    fclose(messages);
    return status;
}

printed run_program(const char *program, int status, const char *flags) {
    command_line line;
    split_words(flags, &line);
    const int got = run_captured(program, &line);
    const printed text = {read_file(".out").bytes, read_file(".err").bytes};
    unlink(".out");
    unlink(".err");
    if (got != status) {
        fail_msg("%s: exit status %d, not %d\n%.800s", flags, got, status, text.err);
    }
    assert_fake_is_released();
    return text;
}

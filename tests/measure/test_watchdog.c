/* A case that ends the process, or hangs, is named. Each runs in a child. */
#include "bench/error.h"
#include "bench/measure/timing.h"
#include "tests/support/testing.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int said[2];

static void crash(void) {
    raise(SIGSEGV);
}

static void leave(void) {
    exit(0);
}

/* Until the watchdog has spoken. */
static void hang(void) {
    poll(&(struct pollfd){said[0], POLLIN, 0}, 1, 60000);
}

static void overrun(void) {
    pb_watchdog_limit(0.01);
    pause();
}

static void hang_past_a_signal(void) {
    pb_watchdog_hurry();
    pause();
}

static void expect(void (*launch)(void), int patience_ms, int status, const char *words) {
    assert_int_equal(pipe(said), 0);
    fflush(NULL);
    if (fork() == 0) {
        dup2(said[1], STDERR_FILENO);
        pb_watchdog_start(patience_ms, NULL);
        pb_watchdog_follow("blur mine, 4k");
        launch();
        pb_watchdog_follow(NULL);
        pb_watchdog_stop();
        _exit(PB_EXIT_OK);
    }
    int ending = 0;
    char text[512] = "";
    wait(&ending);
    close(said[1]);
    assert_true(read(said[0], text, sizeof text - 1) > 0);
    close(said[0]);
    assert_true(WIFEXITED(ending) && WEXITSTATUS(ending) == status);
    assert_contains(text, words);
    assert_contains(text, "blur mine, 4k\n");
}

static void the_case_is_named(void **state) {
    (void)state;
    expect(crash, 60000, PB_EXIT_FAILED, "a segmentation fault");
    expect(abort, 60000, PB_EXIT_FAILED, "an abort");
    expect(leave, 60000, PB_EXIT_FAILED, "a call of exit");
    expect(hang, 10, PB_EXIT_OK, "slow or stuck");
    expect(overrun, 60000, PB_EXIT_FAILED, "the time limit");
    expect(hang_past_a_signal, 10, PB_EXIT_FAILED, "an interrupt");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_case_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

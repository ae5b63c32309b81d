/* Names the case in hand, on standard error, when it ends the process or takes very long. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for sigaltstack */
#include "bench/measure/timing.h"

#include "bench/device/clock.h"
#include "bench/error.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOOK_EVERY_MS = 250 };

static const struct {
    int number;
    const char *what;
} fatal[] = {{SIGSEGV, "a segmentation fault on the host, as from reading device memory there,"},
             {SIGBUS, "a bus error on the host"},
             {SIGFPE, "a division by zero on the host"},
             {SIGILL, "an illegal instruction on the host"},
             {SIGABRT, "an abort, as from a failed assert or an uncaught exception,"}};
enum { FATAL = sizeof fatal / sizeof *fatal };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;
static struct {
    bool started, has_thread, warned;
    pthread_t thread;
    int patience_ms;
    double since_us;
    char label[256]; /* empty: no case is in hand */
    struct sigaction actions_before[FATAL];
    stack_t stack_before;
} dog;

/* As much as a signal handler may do. */
static void say(const char *what, const char *how) {
    const char *const parts[] = {
        isatty(STDERR_FILENO) ? "\r\033[K" : "", "pixbench: ", what, how, dog.label, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0) {
            return;
        }
    }
}

static void on_fatal_signal(int number) {
    for (int i = 0; i < FATAL; i++) {
        if (fatal[i].number == number && *dog.label) {
            say(fatal[i].what, " ended the run in ");
            _exit(PB_EXIT_FAILED);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void on_exit_call(void) {
    if (dog.started && *dog.label) {
        fflush(NULL);
        say("a call of exit", " ended the run in ");
        _exit(PB_EXIT_FAILED);
    }
}

static void *watch(void *unused) {
    pthread_mutex_lock(&lock);
    while (dog.started) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        const long ns = until.tv_nsec + LOOK_EVERY_MS * 1000000L;
        until = (struct timespec){until.tv_sec + ns / 1000000000, ns % 1000000000};
        pthread_cond_timedwait(&stopped, &lock, &until);
        if (*dog.label && !dog.warned && pb_now_us() - dog.since_us > 1e3 * dog.patience_ms) {
            say("this case is slow or stuck (two Ctrl-Cs end it)", ": ");
            dog.warned = true;
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void pb_watchdog_start(int patience_ms) {
    static char stack[1 << 16]; /* for a handler, when the fault is that the usual one is full */
    static bool hooked;
    hooked = hooked || atexit(on_exit_call) == 0;
    dog.started = true;
    dog.patience_ms = patience_ms;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &dog.stack_before);
    for (int i = 0; i < FATAL; i++) {
        const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
        sigaction(fatal[i].number, &action, &dog.actions_before[i]);
    }
    dog.has_thread = pthread_create(&dog.thread, NULL, watch, NULL) == 0;
}

void pb_watchdog_stop(void) {
    pthread_mutex_lock(&lock);
    dog.started = false;
    pthread_cond_signal(&stopped);
    pthread_mutex_unlock(&lock);
    if (dog.has_thread) {
        pthread_join(dog.thread, NULL);
    }
    for (int i = 0; i < FATAL; i++) {
        sigaction(fatal[i].number, &dog.actions_before[i], NULL);
    }
    sigaltstack(&dog.stack_before, NULL);
}

void pb_watchdog_follow(const char *label) {
    pthread_mutex_lock(&lock);
    snprintf(dog.label, sizeof dog.label, "%s", label ? label : "");
    dog.since_us = pb_now_us();
    dog.warned = false;
    pthread_mutex_unlock(&lock);
}

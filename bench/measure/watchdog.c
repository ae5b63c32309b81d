/* Names the case in hand when it ends the process or takes very long, and ends it at its limit. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for sigaltstack */
#include "bench/measure/timing.h"

#include "bench/device/clock.h"
#include "bench/error.h"

#include <limits.h>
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
} fatal[] = {{SIGSEGV, "a segmentation fault on the host, such as a read of device memory"},
             {SIGBUS, "a bus error on the host"},
             {SIGFPE, "a division by zero on the host"},
             {SIGILL, "an illegal instruction on the host"},
             {SIGABRT, PB_ABORTED}};
enum { FATAL = sizeof fatal / sizeof *fatal };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;
static struct {
    bool started, has_thread, warned;
    pthread_t thread;
    int patience_ms;
    volatile sig_atomic_t limit_ms, hurried;
    char *last_words;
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

static _Noreturn void end(const char *what) {
    if (dog.last_words) {
        memcpy(dog.last_words, what, strlen(what) + 1);
    } else {
        say(what, " ended the run in ");
    }
    _exit(PB_EXIT_FAILED);
}

static void on_fatal_signal(int number) {
    for (int i = 0; i < FATAL; i++) {
        if (fatal[i].number == number && *dog.label) {
            end(fatal[i].what);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void on_exit_call(void) {
    if (dog.started && *dog.label) {
        fflush(NULL);
        end("a call of exit");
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
        const double ms = *dog.label ? 1e-3 * (pb_now_us() - dog.since_us) : 0;
        if ((dog.limit_ms && ms > dog.limit_ms) || (dog.hurried && ms > dog.patience_ms)) {
            end(dog.hurried ? "an interrupt" : PB_OUT_OF_TIME);
        }
        if (!dog.warned && ms > dog.patience_ms) {
            say("this case is slow or stuck", ": ");
            dog.warned = true;
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void pb_watchdog_start(int patience_ms, char *last_words) {
    static char stack[1 << 16]; /* for a handler, when the fault is that the usual one is full */
    static bool hooked;
    hooked = hooked || atexit(on_exit_call) == 0;
    dog.started = true;
    dog.patience_ms = patience_ms;
    dog.last_words = last_words;
    dog.limit_ms = dog.hurried = 0;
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

void pb_watchdog_limit(double seconds) {
    dog.limit_ms = 1000 * seconds < INT_MAX ? (int)(1000 * seconds) : 0;
}

void pb_watchdog_hurry(void) {
    dog.hurried = 1;
}

void pb_watchdog_follow(const char *label) {
    pthread_mutex_lock(&lock);
    snprintf(dog.label, sizeof dog.label, "%s", label ? label : "");
    dog.since_us = pb_now_us();
    dog.warned = false;
    pthread_mutex_unlock(&lock);
}

/* Ctrl-C lets the case in hand finish, and the files close, also where a worker has the case. */
#include "bench/cli/run.h"

#include "bench/device/clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { SAME_SIGNAL_US = 500000 };

static volatile sig_atomic_t stop_signal, worker;

/* A second signal ends a kernel that never would. One Ctrl-C may arrive twice, from the terminal
 * and from a parent that passes it on, so signals in quick succession count as one. */
static void note_signal(int number) {
    static volatile double first_us;
    const double now_us = pb_now_us();
    if (!stop_signal) {
        first_us = now_us;
        stop_signal = number;
        pb_watchdog_hurry();
        if (worker > 0) {
            kill(worker, number);
        }
    } else if (now_us - first_us > SAME_SIGNAL_US) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static struct sigaction catch_signal(int number) {
    struct sigaction before;
    sigaction(number, NULL, &before);
    if (before.sa_handler != SIG_IGN) {
        const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
        sigaction(number, &action, NULL);
    }
    return before;
}

bool pb_is_interrupted(void) {
    return stop_signal != 0;
}

int pb_in_worker(int (*work)(void *context), void *context) {
    fflush(NULL);
#ifdef _OPENMP
    omp_pause_resource_all(omp_pause_hard); /* A child would wait for threads that it lacks. */
#endif
    worker = fork();
    if (worker == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        const int status = work(context);
        fflush(NULL);
        _exit(status);
    }
    int ending = -1;
    while (worker > 0 && waitpid(worker, &ending, 0) < 0 && errno == EINTR) {
    }
    worker = 0;
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : PB_EXIT_FAILED;
}

/* SIGPIPE waits until the CSV is closed, so a reader that leaves during the table costs no rows. */
int pb_until_signalled(int (*work)(void *context), void *context) {
    sigset_t held;
    sigset_t held_before;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &held, &held_before);
    stop_signal = 0;
    const struct sigaction on_interrupt = catch_signal(SIGINT);
    const struct sigaction on_terminate = catch_signal(SIGTERM);
    const int status = work(context);
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGTERM, &on_terminate, NULL);
    pthread_sigmask(SIG_SETMASK, &held_before, NULL);
    if (stop_signal) {
        raise(stop_signal);
    }
    return status;
}

#include "tools/cli/clock.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_bool stopping;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void on_stop_signal(int number) {
    (void)number;
    stopping = true;
}

void catch_stop_signals(void) {
    struct sigaction action = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

bool stop_requested(void) {
    return stopping;
}

void sleep_until(double deadline_s) {
    double left_s = deadline_s - clock_seconds();
    if (left_s <= 0 || stopping)
        return;
    struct timespec timeout = {.tv_sec = (time_t)left_s, .tv_nsec = (long)(fmod(left_s, 1) * 1e9)};
    nanosleep(&timeout, NULL);
}

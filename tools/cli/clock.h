// Time for commands that run until told to stop: a clock that never steps, and a sleep that a signal ends.
#pragma once

#include <stdbool.h>
#include <stdint.h>

double clock_seconds(void);
int64_t unix_time_ns(void);

// From here on SIGINT, SIGTERM and SIGHUP only make stop_requested true.
void catch_stop_signals(void);
bool stop_requested(void);
void request_stop(void);

// Returns when clock_seconds reaches the deadline, when a signal arrives, or when `descriptor` can be read.
// -1 is no descriptor.
void sleep_until(double deadline_s, int descriptor);

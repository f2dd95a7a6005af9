// Time for commands that run until told to stop: a clock that never steps, and a sleep that a signal ends.
#pragma once

#include <stdbool.h>

double clock_seconds(void);

// From here on SIGINT, SIGTERM and SIGHUP only make stop_requested true.
void catch_stop_signals(void);
bool stop_requested(void);

// Returns when clock_seconds reaches the deadline, or when a signal arrives.
void sleep_until(double deadline_s);

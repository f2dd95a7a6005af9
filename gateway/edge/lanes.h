// The threads that share fan-out. Lane 0 is the caller's own thread; the others sleep between jobs.
#pragma once

typedef struct lanes lanes_t;
typedef void (*lane_job_fn)(void *argument, unsigned lane);

// NULL if memory or a thread cannot be had.
lanes_t *lanes_start(unsigned count);
// Runs the job once on every lane, and returns when all have ended it.
void lanes_run(lanes_t *lanes, lane_job_fn job, void *argument);
// Takes NULL.
void lanes_stop(lanes_t *lanes);

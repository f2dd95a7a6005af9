// The clocks of the linked workers: the games' clocks, whose skew is reported here, and the epoch clock.
//
// Workers take new entities' epochs from the epoch clock, so that the later of two spawns wins whatever the
// machines' calendars say. Each end of a link keeps its own, and sets it forward to any higher one it hears
// of.
#pragma once

#include "gateway/core/workers/worker.h"

void clocks_set_calendar(workers_t *workers, int64_t unix_s);
// Before a commit is applied: gives it a time in each of the worker's instances. Returns whether it is a
// tick.
bool clocks_take_commit(worker_t *worker, int64_t time_ns, bool has_poses);
// The worker's reading of the epoch clock, which is answered with the gateway's; or 0.
void clocks_take_epoch(worker_t *worker, uint64_t epoch);

// How far the worker's clock is ahead of an instance's timeline, where that is furthest. 0 while they agree.
int64_t clocks_skew_ns(const worker_t *worker);
// How far it is ahead of the gateway's Unix time. 0 before the first tick.
int64_t clocks_calendar_offset_ns(const worker_t *worker);
// When a commit with this stamp was made, on the gateway's clock. It may have waited long since, on a stalled
// link or for a stalled gateway.
int64_t clocks_take_stamp(worker_t *worker, int64_t stamp_ns);

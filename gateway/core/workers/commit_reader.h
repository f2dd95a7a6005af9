// Turns a worker's commit, which may come in several frames, into plain structs for the world and the
// sessions.
#pragma once

#include "gateway/core/workers/player_messages.h"
#include "gateway/core/workers/send.h"

// Nothing else may happen in the gateway from the first of these calls to the last.
commit_t commit_reader_begin(worker_t *worker, const Amb__Link__Commit *last);
void commit_reader_apply(worker_t *worker, commit_t *commit, const Amb__Link__Commit *part);
void commit_reader_end(worker_t *worker, commit_t *commit);

// NULL, or what is wrong with the message.
const char *commit_reader_seat(const Amb__Link__Seat *message, seat_update_t *seat);

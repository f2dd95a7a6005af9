// The promises about events. A client hears only those that are for it, once and in each worker's order, and
// behind the fields of their commits. It hears every reliable one that is surely for it, and before a kick or
// a move of that commit, unless the event's worker dies or the client is told that it has missed some.
#pragma once

#include "tests/sim/model/truth.h"

// For a new client of the player.
void heard_restart(uint64_t player);
// Works out who is owed the events of the tick, and lets go of what has stopped being sure.
void heard_end_tick(const sim_worker_t *worker);
// Just before an entity's state is forgotten.
void heard_note_death(uint64_t id);
// The worker has kicked the player, or asked to move it.
void heard_note_departure(const sim_worker_t *worker, uint64_t player);
// The worker has kicked or moved the player.
void heard_note_ending(const sim_worker_t *worker, uint64_t player);
void heard_note_crash(const sim_worker_t *worker);
void heard_note_client_event(uint64_t player, size_t world, const ambit_client_event_t *event);

// Whether the entity may appear as it was in that span: for an event that the client has yet to hear, or in
// the last view of a seat whose end the client has missed.
bool heard_may_appear(uint64_t player, uint64_t id, span_t span);

// NULL, or a reliable event that the player is still owed.
const char *heard_undelivered(uint64_t player);
void heard_mark_rest(void);
void heard_free(void);

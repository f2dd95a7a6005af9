// The random things that players do, and that workers do to their seats. Each is noted in the truth.
#pragma once

#include "tests/sim/model/truth.h"

// Ends the player's client first, if it has one.
void log_in(uint64_t player);
void choose_foci(uint64_t player);

void log_in_if_closed(uint64_t player);
// A player who holds still keeps its foci.
void act_at_random(uint64_t player, bool holds_still);

void change_a_seat(sim_worker_t *worker);
// Now and then, by a kick or a move.
void send_a_player_away(sim_worker_t *worker);
// At the end of a tick.
void record_seats(const sim_worker_t *worker);
void note_worker_event(sim_worker_t *worker, const ambit_worker_event_t *event);

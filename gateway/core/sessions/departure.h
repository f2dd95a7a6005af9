// A kick or a move takes effect only once the client has been sent every host's events from before it, or has
// been told that it may have missed some. From its kick on, a client that must wait sees nothing.
#pragma once

#include "gateway/core/sessions/client.h"

// These three are for a client that plays, and take its holder's message.
void departure_kick(sessions_t *sessions, client_t *client, const player_message_t *message, int64_t now_ns);
void departure_note_move(client_t *client, const player_message_t *message);
// Once the seat is applied. False without memory.
bool departure_take_seat(client_t *client, const seat_update_t *seat);

// Before a tick of a population that has_endings. It may close clients.
void departure_begin_tick(sessions_t *sessions, population_t *population, int64_t now_ns);
// After a turn of a client with replica.may_not_hold: closes it if it is kicked, or lets its move go ahead.
void departure_end_turn(sessions_t *sessions, client_t *client, int64_t now_ns);

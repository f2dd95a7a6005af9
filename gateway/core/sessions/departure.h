// A kick or a move takes effect only once the client has been sent the events before it.
#pragma once

#include "gateway/core/sessions/client.h"

// For a client that plays.
void departure_kick(sessions_t *sessions, client_t *client, const char *text, int64_t now_ns);
// For a client in an instance, once its seat is applied. False without memory.
bool departure_take_last_view(client_t *client, const seat_update_t *seat);
// After a turn of a client with replica.may_not_hold: closes it if it is kicked, or lets its move go ahead.
void departure_end_turn(sessions_t *sessions, client_t *client, int64_t now_ns);

// A kick or a move takes effect only once the client has been sent the events before it.
#pragma once

#include "gateway/core/sessions/client.h"

// For a client that plays.
void departure_kick(sessions_t *sessions, client_t *client, const char *text, int64_t now_ns);
// After a turn of a client with replica.may_not_hold: closes it if it is kicked, or lets its move go ahead.
void departure_end_turn(sessions_t *sessions, client_t *client, int64_t now_ns);

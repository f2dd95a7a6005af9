// Finds the one worker that holds each player's seat, and does what that worker says.
// docs/worker-protocol.md has the exchange.
#pragma once

#include "gateway/core/sessions/client.h"

// After the client's HELLO.
void seats_begin(sessions_t *sessions, client_t *client, int64_t now_ns);
// Asks again, gives up, or notices that the holder is lost. Call it several times a second.
void seats_tend(sessions_t *sessions, client_t *client, int64_t now_ns);
// For workers_options_t.on_player_message, with the sessions_t as its context.
void seats_take_message(void *sessions, const player_message_t *message, int64_t now_ns);
// For workers_options_t.on_new_host.
void seats_meet_host(void *sessions, const host_t *host);

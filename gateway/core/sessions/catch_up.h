// Brings clients into step with each host's numbered events: after a resume, and after the gateway has lost
// its link to the host. The clients that are behind one host share a replay. See interest/cursors.h.
#pragma once

#include "gateway/core/sessions/client.h"

// For a client that has just entered an instance. `holder` is NULL for a trusted client, or else the seat's
// events start after `events_after`. False without memory.
bool catch_up_begin(client_t *client, bool is_first_world, const host_t *holder, uint64_t events_after);
// Takes the body of HEARD. False if it is malformed.
bool catch_up_take_heard(sessions_t *sessions, client_t *client, amb_reader_t *body);
// Just before the turns of a tick. It may close clients for lack of memory.
void catch_up_tend(sessions_t *sessions, population_t *population, int64_t now_ns);

// For a client that sees nothing from now on: only a replay can bring it an entity's event. It falls behind
// every host but `except`, which may be NULL, until the host has answered `version` of the subscription.
// Call it before a tick. False without memory.
bool catch_up_fall_behind(client_t *client, const host_t *except, uint64_t version);

bool catch_up_is_behind(const client_t *client, const host_t *host);
// Tells the client that it has missed events for good.
void catch_up_tell_missed(sessions_t *sessions, client_t *client);

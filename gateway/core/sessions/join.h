// The search for the holder of a seat: ask every host, and if none holds the seat, pick one to make it.
#pragma once

#include "gateway/core/sessions/client.h"

typedef struct join_failure {
    const char *text; // NULL if there is none
    int error;
    refusal_t reason;
} join_failure_t;

// Finds or opens the instance that a client is to join.
join_failure_t join_find_instance(sessions_t *sessions, const client_t *client, const char *name,
                                  int64_t now_ns, instance_t **instance);
// NULL without memory. A login closes the player's earlier login, if that still waits for its seat.
join_t *join_start(sessions_t *sessions, client_t *client, join_kind_t kind, instance_t *instance,
                   int64_t now_ns);
void join_ask(client_t *client, int64_t now_ns);
// For a client that plays, with or without a join: asks only for the seat that it has.
void join_ask_lost_holder(const client_t *client, const host_t *host);
// Assigns a login or a move to a worker that has answered, if it need not wait for the rest.
void join_pass_over_stalled(client_t *client, int64_t now_ns);
// True when every worker has answered and a resume can only fail.
bool join_take_no_seat(client_t *client, const player_message_t *message, int64_t now_ns);

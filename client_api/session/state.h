// The state of a player's stay in a world, which outlasts connections, and the steps that change it.
// `current` is the connection whose gateway feeds the replica. `candidate` is the one that takes over once
// its gateway has sent WORLD. Either may be NULL.
//
// Invariants: a search runs exactly in the states CONNECTING and RESUMING, and only a search has a candidate.
// CONNECTED has a current connection. CONNECTING and CLOSED have none, and CLOSED has an error.
// CONNECTING has no world, CONNECTED and RESUMING have one, and NEEDS_TOKEN without one has no connection.
#pragma once

#include "base/compiler.h"
#include "base/log.h"
#include "client_api/session/connection.h"
#include "client_api/session/outbox.h"
#include "client_api/session/schemas.h"

// The search for a gateway that takes the player. It may go through several candidates.
typedef struct amb_search {
    bool running;
    bool is_login;           // it uses the game's token, not a resume token
    bool caused_by_stall;    // if the current connection recovers first, the search is cancelled
    bool was_admitted;       // a candidate finished its handshake, so its gateway may have taken the seat
    bool found_full;         // some gateway has answered that it is full
    bool token_may_be_spent; // by any candidate so far
    bool may_return;         // the gateway that it leaves is sound, and would take the player again
    uint32_t tries;          // of an address, by earlier candidates with this token
    int64_t dial_ns;         // when to open a candidate, if there is none
    int64_t give_up_ns;
    int64_t passing_end_ns;         // a resume takes no more tokens from gateways that pass it on
    int64_t pause_ns, pause_end_ns; // the application's latest pause between two polls; 0 for none
} amb_search_t;

typedef struct amb_session {
    ambit_client_options_t options;
    amb_client_io_t io;
    amb_transport_ops_t transport_ops;
    amb_log_t log;
    amb_replica_t *replica;
    ambit_client_stats_t *stats;

    ambit_client_state_t state;
    int error; // what led to this state, or 0
    char reason[AMB_REASON_BYTES];

    amb_connection_t *current, *candidate;
    amb_search_t search;
    amb_address_t failed_gateway; // the gateway that failed most recently, which a search tries last
    uint64_t sender, attempt;     // as in HELLO
    amb_outbox_t outbox;
    amb_client_schemas_t schemas;
    amb_inputs_t inputs;
    uint32_t inputs_seat_tag;   // of the seat that they are for
    uint32_t resume_token_stay; // that the token is for
    int64_t polled_ns;
    int64_t heard_ns; // when the previous current connection last heard from its gateway
    bool has_resume_token, warned_of_events;
    bool owes_resumed; // the seat that it resumed had ended, and the game hears of it only if it has another
    uint8_t login_token[AMBIT_TOKEN_BYTES], resume_token[AMBIT_TOKEN_BYTES];
} amb_session_t;

void amb_session_set_state(amb_session_t *session, ambit_client_state_t state, int error, const char *format,
                           ...) AMB_PRINTF(4, 5);
// Closes for good: tells the gateways that the player has quit, and frees the connections.
void amb_session_close(amb_session_t *session, int error, const char *format, ...) AMB_PRINTF(3, 4);
void amb_session_free(amb_session_t *session);
void amb_session_drop_candidate(amb_session_t *session);
void amb_session_drop_current(amb_session_t *session);
// Ends the search. The session goes on with its current connection.
void amb_session_set_connected(amb_session_t *session);
// Makes the candidate, whose gateway has sent WORLD, the current connection. Call it before the replica
// enters that world.
void amb_session_switch(amb_session_t *session);
// Once the replica has entered a world in which the player has a seat: tells the game if that was a resume.
void amb_session_report_resume(amb_session_t *session, int64_t now_ns);

void amb_session_validate(const amb_session_t *session);

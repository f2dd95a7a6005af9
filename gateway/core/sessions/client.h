// A client, from its token to its end: which instance it is in, and which worker holds its seat. A client is
// in an instance exactly while it plays, and `by_session` holds the sessions of every seat and join.
#pragma once

#include "gateway/core/placement/residence.h"
#include "gateway/core/replication/replica.h"
#include "gateway/core/sessions/admission.h"
#include "gateway/core/sessions/early_inputs.h"
#include "gateway/core/sessions/population.h"
#include "gateway/core/sessions/send_queue.h"
#include "gateway/core/workers/destinations.h"
#include "gateway/core/workers/player_messages.h"
#include "proto/messages/client.h"

typedef enum client_phase {
    CLIENT_NEW,     // before its HELLO
    CLIENT_JOINING, // waiting for its first seat
    CLIENT_PLAYING,
    CLIENT_CLOSING, // being told why
} client_phase_t;

// JOIN_AGAIN follows the loss of the seat holder, while play goes on. JOIN_FOLLOW resumes the seat that an
// ended one has moved to.
typedef enum join_kind { JOIN_LOGIN, JOIN_RESUME, JOIN_MOVE, JOIN_AGAIN, JOIN_FOLLOW } join_kind_t;

// The search for the holder of a seat.
typedef struct join {
    join_kind_t kind;
    instance_t *instance;
    uint64_t session;
    int64_t started_ns;
    int64_t hostless_ns;                    // when the instance last had no host, or else started_ns
    int64_t asked_ns, ask_ns;               // when the hosts were asked, and when to ask next
    int64_t awaited_ns;                     // when the oldest question that may yet be answered was asked
    uint64_t hosts_version;                 // of the instance, when its hosts were asked
    AMB_ARRAY(const worker_t *) awaited;    // asked, and yet to answer
    AMB_ARRAY(const worker_t *) with_seats; // have answered that they seat other players here
    const worker_t *holder;                 // has answered that it has an earlier seat of the player; or NULL
    bool is_held;    // nobody is asked until the client has had the events of its present instance
    bool unmet;      // a worker has answered that it knows of a host that this gateway does not
    bool in_transit; // a worker has answered that the seat is being handed over
    bool assigned;   // a worker has been asked to make the seat
    ambit_vec3_t start;
    amb_buffer_t move_data;
    uint64_t last_message; // that the seat took before its move
    uint64_t seat;         // the number of the seat that is looked for, or 0
} join_t;

typedef struct seat {
    uint64_t session, number, version;
    uint64_t holder_serial;   // of the holder as a host of the instance
    int64_t try_elsewhere_ns; // when to send the client to another gateway, if the holder stays silent
    int64_t with_avatar_ns;   // when the avatar was last seen with the holder, or there was none
    size_t hosts;             // how many the instance had when the holder last answered
    char holder[AMB_NAME_BYTES];
    uint64_t announced_serial; // the workers up to this serial have been told of the seat
} seat_t;

// How far a kick or a move has got. See departure.h.
typedef struct leaving {
    uint64_t barrier;      // the version of the subscription that the other hosts must answer, or 0
    size_t least_hosts;    // that the instance has, going by the holder; or 0
    bool is_overdue;       // the next tick has state from after the end of its seat
    bool has_heard_holder; // the client has been sent the holder's events up to that end
} leaving_t;

struct client {
    client_phase_t phase;
    size_t place, population_place; // in sessions_t.clients and in its population's
    int64_t deadline_ns; // for its HELLO, to resume elsewhere in a drain, or to hear why it is closed
    amb_hello_t hello;
    login_t login;
    uint64_t serial; // never used again on this gateway

    seat_t seat;
    join_t *join;
    int64_t kicked_ns; // not 0 while it is kicked and still to get the events before that
    leaving_t leaving;
    send_queues_t queues;
    early_inputs_t early_inputs;
    uint64_t moved_end;  // in the stream, of the resume token from its latest move
    uint64_t schema_end; // in the stream, of the latest schema that it must check its own against
    int64_t first_input_ns;

    double upload_credit; // bytes
    int64_t upload_ns, next_input_notice_ns, next_upload_notice_ns;

    int64_t resume_token_ns;   // when it last got one
    uint64_t resume_token_end; // in the stream
    bool wants_resume_token;
    uint64_t next_members[NEXT_MEMBERS]; // as its token names them
    uint64_t roster_version;             // up to which they are known to be good
    int64_t asked_to_move_ns;            // when it last got a MOVE_ON, or 0

    channel_t channel;
    replica_t replica;
    instance_t *instance;
    viewer_t viewer;

    residence_t residence;
    uint32_t timeout_s;
    amb_address_list_t gateways; // of the token that it came with
    amb_family_t family;
    ambit_claims_t claims; // its token's, with the data that the seat holder last gave

    bool closes_when_delivered; // it is told why only once it has what channel_write_owed queued
    int close_error;
    char *close_text;
};

typedef struct sessions_options {
    uint32_t max_clients, max_instances, client_queue_bytes, client_upload, first_tick;
    amb_log_t log;
} sessions_options_t;

// What the gateway's own tokens are made from.
typedef struct token_issuer {
    uint8_t key[AMBIT_KEY_BYTES];
    double resume_lifetime_s;
    int64_t unix_s;
    int64_t renewals_ns; // when `renewals` was last zeroed
    uint32_t renewals;   // of tokens that the roster has made stale
} token_issuer_t;

// All the clients of a gateway. gateway.c sets it up, and tells it the time of day.
typedef struct sessions {
    AMB_ARRAY(client_t *) clients;
    amb_map_t by_session, by_serial;
    uint64_t last_serial;
    int64_t tended_ns;        // when the timers last ran
    amb_map_t waiting_logins; // the clients with a JOIN_LOGIN, by player
    sessions_options_t options;
    token_issuer_t tokens;
    workers_t *workers;
    counters_t *counters;

    // Scratch space of catch_up.c.
    AMB_ARRAY(client_t *) laggards;
    amb_u64s_t laggard_players;
} sessions_t;

// NULL, with the refusal counted, at the limit or without memory.
client_t *client_open(sessions_t *sessions, const admission_t *admission, int64_t now_ns);
// Ends its join and its seat, tells the workers, and frees it.
void client_free(sessions_t *sessions, client_t *client, departure_t departure);
// Frees every client and instance.
void sessions_free(sessions_t *sessions);

// Takes the client out of its instance, tells the seat holder, and begins to tell the client why.
void client_close(sessions_t *sessions, client_t *client, refusal_t reason, int error, const char *format,
                  ...) __attribute__((format(printf, 5, 6)));
// Closes it for AMBIT_ESLOW, or for lack of memory or of handles.
void client_fail(sessions_t *sessions, client_t *client, int error);
// Closes a client that has sent more of something, such as "bytes in an input", than the protocol allows.
bool client_keeps_limit(sessions_t *sessions, client_t *client, size_t count, const char *what, size_t limit);

// The policy must be set first. False without memory, with the client in no instance.
bool client_enter_instance(client_t *client, instance_t *instance, int64_t now_ns);
// Starts its stay anew, as one whose seat has ended: it keeps its cursors, and sees nothing. Its replica must
// hold no events back. False without memory, with the client in no instance.
bool client_stop_seeing(client_t *client, int64_t now_ns);
// Tells the seat holder, and takes the client out of its instance.
void client_leave_seat(sessions_t *sessions, client_t *client, departure_t departure);
// Both do nothing without a join. Abandoning a join tells the workers that were asked.
void client_end_join(sessions_t *sessions, client_t *client);
void client_abandon_join(sessions_t *sessions, client_t *client, departure_t departure);

// Moves each client of an instance from its place to plan[place].
void population_reorder(population_t *population, uint32_t *plan);

// False without memory.
bool client_set_policy(client_t *client, const policy_t *policy);
// Moves its foci to where their entities now are. Closes the client without memory.
void client_update_foci(sessions_t *sessions, client_t *client, bool is_tick, int64_t now_ns);

// By the session of its seat or of its join. NULL unless that is the named player's.
client_t *sessions_find(const sessions_t *sessions, session_name_t name);
// NULL while the holder's link is lost.
worker_t *client_seat_holder(const client_t *client);
// Of a client that plays.
session_name_t client_session_name(const client_t *client);
// The client's policy, as far as these claims give it.
policy_t policy_of_claims(const ambit_claims_t *claims);

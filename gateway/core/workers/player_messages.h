// What gateways and workers say to each other about players, as plain structs. docs/worker-protocol.md says
// when each message is sent.
#pragma once

#include "gateway/core/workers/subscription.h"
#include "gateway/core/world/past.h"
#include "proto/focus.h"

typedef enum departure { DEPARTURE_LOST, DEPARTURE_QUIT, DEPARTURE_MOVED } departure_t;

// A session is one stay of one connection in one instance.
typedef struct session_name {
    const char *world;
    uint64_t player, session;
} session_name_t;

// An entity of an ended seat's last view.
typedef struct last_seen {
    uint32_t ghost; // an index, or 0
    uint32_t bytes; // about, with its ancestors
} last_seen_t;

// The holder's whole policy for a player. Its values have been checked.
typedef struct seat_update {
    const hosting_t *holder;
    uint64_t number, version, avatar, rank, events_after;
    ambit_claims_t claims;
    uint32_t pin_count, focus_count;
    const uint64_t *pins;
    amb_focus_t foci[AMB_MAX_FOCI];
    amb_cone_limit_t max_cone;
    past_update_t past;
    size_t last_view_count;
    const last_seen_t *last_view;
} seat_update_t;

typedef enum outcome {
    OUTCOME_TAKEN,
    OUTCOME_LATER,
    OUTCOME_ABSENT,
    OUTCOME_LOST,
    OUTCOME_INVALID
} outcome_t;

// A worker's answer to an input or a message.
typedef struct receipt {
    uint64_t connection, entity, number;
    bool is_input;
    outcome_t outcome;
    const char *taker; // may be empty
    const char *text;  // why it is invalid
} receipt_t;

typedef enum player_message_type {
    PLAYER_SEAT,
    PLAYER_UNSEAT,
    PLAYER_NO_SEAT,
    PLAYER_MOVE,
    PLAYER_RECEIPT,
    PLAYER_TOKEN_REQUEST
} player_message_type_t;

// From a worker. Pointers live until the callback returns.
struct player_message {
    player_message_type_t type;
    worker_t *worker;
    session_name_t name;       // a token request has only the world, and a receipt nothing
    const seat_update_t *seat; // SEAT
    int error;                 // UNSEAT
    const char *text;
    int64_t made_ns;                   // of its commit
    bool has_seats, holds, in_transit; // NO_SEAT: see worker_link.proto
    bool unmet;                        // UNSEAT and MOVE too
    const char *to_world;              // MOVE
    ambit_vec3_t start;
    const uint8_t *data;
    size_t size;
    uint64_t last_message, to_seat;
    receipt_t receipt; // RECEIPT
};

static inline void player_message_deliver(const player_message_t *message) {
    const workers_t *workers = message->worker->workers;
    workers->options.on_player_message(workers->options.player_context, message, workers->now_ns);
}

// Which of a player's logins a session belongs to, and how late it came.
typedef struct login {
    uint64_t sender, attempt, rank;
} login_t;

typedef struct join_request {
    uint64_t seat; // not 0 if the client resumes
    bool assign;   // no other worker holds the seat, so make it
    const ambit_claims_t *claims;
    const amb_buffer_t *move_data; // NULL unless the player comes from another world
    uint64_t last_message;         // with move_data
    login_t login;                 // the rank is 0 for a new login
    int64_t seated_age_ns;         // 0 unless the player has been in this world already
} join_request_t;

void worker_send_join(worker_t *worker, session_name_t name, const join_request_t *request);
// `seat` is a seat's number, or 0 for whichever seat the session has.
void worker_send_leave(worker_t *worker, session_name_t name, uint64_t seat, departure_t departure);
// To the workers whose serial is above `after_serial`: the player's seats that this one outranks end.
void workers_send_login(const workers_t *workers, uint64_t after_serial, session_name_t name, uint64_t seat,
                        login_t login);
void worker_send_move_result(worker_t *worker, session_name_t name, int error, const char *text,
                             uint64_t to_seat);
// `token` is NULL if the gateway has no such world.
void worker_send_token(worker_t *worker, const char *world, const uint8_t *token);

// An input or a message, from a player to the worker of an entity. Order in worker_link.proto has the
// details.
typedef struct player_data {
    const char *world;
    uint64_t player, entity;
    uint64_t connection, sender, number, previous;
    uint32_t tag;
    bool is_input, is_repeat, is_probe;
    bool for_avatar, trusted;
    int64_t shown_ns;
    const uint8_t *bytes;
    size_t size;
    size_t targets_size; // a shot's targets follow the bytes
} player_data_t;

// False if the link has finished.
bool worker_send_player_data(worker_t *worker, const player_data_t *data);

// Asks for the host's events after a number, under the serial `host->events.asked_serial`.
void worker_send_replay(const host_t *host, uint64_t after, int64_t max_age_ns, const amb_u64s_t *players);

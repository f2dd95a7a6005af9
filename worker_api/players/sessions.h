// How sessions come to a seat and leave it: logins, resumes, losses, moves and kicks.
#pragma once

#include "base/expiring_set.h"
#include "worker_api/players/seats.h"

// What decides joins in every world of a worker.
typedef struct amb_sessions {
    const amb_worker_io_t *io;  // for random seat numbers
    amb_expiring_set_t kicked;  // seat numbers
    amb_expiring_set_t senders; // of the recent logins that were not a first attempt
    amb_map_t attempts;         // the highest of each of those senders
    uint64_t highest_rank;      // of all logins that it has heard of
} amb_sessions_t;

void amb_sessions_free(amb_sessions_t *sessions);
void amb_sessions_expire(amb_sessions_t *sessions, int64_t now_ns);
// From now on the client's earlier attempts, which a stalled gateway may still make, get no new seat.
void amb_sessions_note_attempt(amb_sessions_t *sessions, const Amb__Link__Login *login, int64_t now_ns);

// What the rest of the worker knows about a join.
typedef struct amb_join_context {
    bool in_transit;  // the player's seat is on its way to another worker
    bool unmet;       // as in NoSeat
    bool was_hosting; // see hosting_until_ns
    uint64_t epoch;   // the epoch clock, which ranks a login above those that this worker never heard of
} amb_join_context_t;

void amb_seats_on_join(amb_seats_t *seats, amb_sessions_t *sessions, amb_link_t *link,
                       const Amb__Link__Join *join, amb_join_context_t context, int64_t now_ns);
// Ends the player's seat if the login outranks it.
void amb_seats_on_login(amb_seats_t *seats, amb_sessions_t *sessions, const Amb__Link__Login *login,
                        int64_t now_ns);
void amb_seat_on_leave(amb_seats_t *seats, amb_seat_t *seat, const Amb__Link__Leave *leave, int64_t now_ns);
void amb_seats_on_move_result(amb_seats_t *seats, const Amb__Link__MoveResult *result, int64_t now_ns);
void amb_seats_on_subscribed(amb_seats_t *seats, uint64_t gateway);
void amb_seats_on_link_lost(amb_seats_t *seats, uint64_t gateway, int64_t now_ns);
// Closes the seats that have been lost for `grace_ns`, and forgets those that ended as long ago.
void amb_seats_expire(amb_seats_t *seats, int64_t grace_ns, int64_t now_ns);

// Asks the player's gateway to move the player to another world. AMBIT_ENOTCONNECTED, AMBIT_ENOMEM.
int amb_seat_start_move(amb_seats_t *seats, amb_seat_t *seat, const char *to_world, ambit_vec3_t start,
                        ProtobufCBinaryData data);
// The player has no connection, and may resume.
void amb_seat_mark_lost(amb_seats_t *seats, amb_seat_t *seat, int64_t now_ns);

// Each of these removes the seat.

// Tells only the game.
void amb_seat_close(amb_seats_t *seats, amb_seat_t *seat, int error, bool moved);
// Tells the client and the game why.
void amb_seat_end(amb_seats_t *seats, amb_seat_t *seat, int error, const char *text);
// As amb_seat_end, and a client that tries to resume is told that it was kicked.
void amb_seat_kick(amb_seats_t *seats, amb_sessions_t *sessions, amb_seat_t *seat, const char *text,
                   int64_t now_ns);
// Tells only the gateway, which then looks for the seat's holder again.
void amb_seat_give_up(amb_seats_t *seats, amb_seat_t *seat);

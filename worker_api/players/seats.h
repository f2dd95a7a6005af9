// The seats that this worker holds in one world. A seat is a player's session, and the policy that the game
// has set for that player. No gateway hears of a seat until it is accepted, which is after the game has heard
// of it.
//
// A seat that is kicked or moved is kept apart for a while. A client that resumes it hears the events that it
// missed, and then how the seat ended.
//
// Invariants:
// - A seat is filed under its player, and its number is not 0.
// - A seat is marked dirty exactly when its player is on `dirty`, which has room for every seat.
// - Only an accepted and connected seat is moving. Only a lost seat awaits a link.
#pragma once

#include "worker_api/links/gateways.h"
#include "worker_api/links/subscribers.h"
#include "worker_api/players/seat_past.h"

enum { AMB_ENDED_SESSIONS = 4 };

typedef struct amb_seat {
    uint64_t player, session, number, version;
    uint64_t gateway;
    uint64_t sender, attempt; // of its session, as in Join
    uint64_t rank;            // of its login
    uint64_t events_after;    // the world's last event before this worker made the seat
    // The player's earlier sessions, newest first. A gateway that missed the end of one may still ask for it.
    uint64_t ended[AMB_ENDED_SESSIONS];
    unsigned resume_count; // ended[0] to ended[resume_count - 1] were sessions of this same seat
    int64_t lost_at_ns;
    bool accepted, connected;
    bool dirty;
    bool sends_trail, sends_last_view; // with the next Seat
    bool moving;                       // to another world
    bool handed_over;                  // it came from another worker
    bool awaits_reading;               // it is to be handed over alone, once the game has read its events
    bool awaits_link; // it was handed over, and is lost only because this worker has no link to its gateway

    uint64_t avatar;
    ambit_claims_t claims;
    size_t pin_count, focus_count;
    uint64_t pins[AMB_MAX_PINS];
    amb_focus_t foci[AMB_MAX_FOCI];
    amb_cone_limit_t max_cone;

    char to_world[AMB_NAME_BYTES]; // of its latest move
    uint64_t to_seat;              // once it has moved: the number of its seat there
    char *kick_text;               // once it is kicked
    amb_seat_past_t past;
    amb_buffer_t last_view; // once it has ended: a packed Seat that has only that field
} amb_seat_t;

typedef struct amb_seats {
    const char *world;
    amb_subscribers_t *subscribers; // through which gateways are told
    const amb_gateways_t *gateways;
    amb_report_t *report; // through which the game is told
    amb_map_t by_player;
    amb_u64s_t dirty; // players
    amb_map_t ended;  // by player
    bool has_dirty_ended;
    int64_t
        hosting_until_ns; // a retiring worker whose last seats have just left still attracts their fellows
    struct amb_watermarks *watermarks;
} amb_seats_t;

void amb_seats_free(amb_seats_t *seats);

static inline amb_seat_t *amb_seat_find(const amb_seats_t *seats, uint64_t player) {
    return amb_map_get_pointer(&seats->by_player, player);
}

// The seat whose avatar this entity is, or NULL.
static inline amb_seat_t *amb_seat_of_avatar(const amb_seats_t *seats, const amb_stored_entity_t *entity) {
    amb_seat_t *seat = amb_seat_find(seats, entity->owner);
    return seat && seat->avatar == entity->id ? seat : NULL;
}

// Adds a copy of the seat. NULL when out of memory.
amb_seat_t *amb_seat_add(amb_seats_t *seats, const amb_seat_t *seat);
// Tells nobody.
void amb_seat_remove(amb_seats_t *seats, amb_seat_t *seat);

// As amb_seat_remove, but keeps the seat among the ended ones if there is memory. Its `to_seat` or its
// `kick_text` must be set.
void amb_seat_retire(amb_seats_t *seats, amb_seat_t *seat, int64_t now_ns);
// Does nothing if the player has no ended seat.
void amb_seats_forget_ended(amb_seats_t *seats, uint64_t player);

static inline amb_seat_t *amb_seat_find_ended(const amb_seats_t *seats, uint64_t player) {
    return amb_map_get_pointer(&seats->ended, player);
}

// The seat goes with the next commit, if it is accepted and connected by then.
void amb_seat_mark_dirty(amb_seats_t *seats, amb_seat_t *seat);
// Gives the dirty seats to the subscribers whose links are committing.
void amb_seats_publish(amb_seats_t *seats);
// Before a tick is published: notes where the avatars are.
void amb_seats_note_positions(amb_seats_t *seats);
// The seats of the players that a gateway replays events for go with the replay, so that their times compare.
void amb_seats_on_replay(amb_seats_t *seats, uint64_t gateway, const Amb__Link__Replay *replay);
// Queues an Unseat. `subscriber` may be NULL: its gateway will send its join again, and be refused then.
void amb_unseat(amb_subscriber_t *subscriber, uint64_t player, uint64_t session, int error, const char *text);
void amb_seat_send_kick(const amb_seats_t *seats, const amb_seat_t *seat, const char *text);
// A Move of the seat to its `to_world`, for the caller to complete.
Amb__Link__Move amb_seat_move_message(const amb_seats_t *seats, amb_seat_t *seat);
// An event about the seat, for the caller to complete.
ambit_worker_event_t amb_seat_event(const amb_seats_t *seats, const amb_seat_t *seat,
                                    ambit_worker_event_type_t type);

void amb_seats_validate(const amb_seats_t *seats);

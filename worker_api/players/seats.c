#include "worker_api/players/seats.h"

#include "worker_api/players/last_view.h"
#include "worker_api/players/seat_message.h"

#include <assert.h>

amb_seat_t *amb_seat_add(amb_seats_t *seats, const amb_seat_t *seat) {
    amb_seat_t *copy = malloc(sizeof *copy);
    // With room for every seat on `dirty`, marking one cannot fail.
    if (!copy || !amb_array_reserve(&seats->dirty, seats->by_player.count + 1) ||
        !amb_map_put_pointer(&seats->by_player, seat->player, copy)) {
        free(copy);
        return NULL;
    }
    *copy = *seat;
    copy->dirty = false;
    amb_seats_forget_ended(seats, seat->player);
    return copy;
}

static void unlist(amb_seats_t *seats, amb_seat_t *seat) {
    for (size_t i = 0; seat->dirty && i < seats->dirty.count; i++)
        if (seats->dirty.items[i] == seat->player)
            amb_array_erase(&seats->dirty, i, 1);
    amb_map_remove(&seats->by_player, seat->player);
}

static void free_seat(amb_seat_t *seat) {
    if (!seat)
        return;
    free(seat->kick_text);
    amb_array_free(&seat->last_view);
    free(seat);
}

void amb_seat_remove(amb_seats_t *seats, amb_seat_t *seat) {
    unlist(seats, seat);
    free_seat(seat);
}

void amb_seat_retire(amb_seats_t *seats, amb_seat_t *seat, int64_t now_ns) {
    unlist(seats, seat);
    seat->past.has_ended = seats->has_dirty_ended = true;
    seat->past.ended_ns = AMB_NEVER;
    seat->lost_at_ns = now_ns;
    seat->dirty = seat->moving = false;
    if (!seat->accepted || !amb_map_put_pointer(&seats->ended, seat->player, seat))
        free_seat(seat);
}

void amb_seats_forget_ended(amb_seats_t *seats, uint64_t player) {
    free_seat(amb_map_pointer(amb_map_remove(&seats->ended, player)));
}

static void free_all(amb_map_t *by_player) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(by_player, &cursor, &entry);)
        free_seat(amb_map_pointer(entry.value));
    amb_map_free(by_player);
}

void amb_seats_free(amb_seats_t *seats) {
    free_all(&seats->by_player);
    free_all(&seats->ended);
    amb_array_free(&seats->dirty);
}

void amb_seat_mark_dirty(amb_seats_t *seats, amb_seat_t *seat) {
    if (seat->past.has_ended)
        seats->has_dirty_ended = true;
    else if (!seat->dirty)
        seats->dirty.items[seats->dirty.count++] = seat->player;
    seat->dirty = true;
}

static Amb__Link__Unseat unseat_message(uint64_t player, uint64_t session, int error, const char *text) {
    Amb__Link__Unseat message = AMB__LINK__UNSEAT__INIT;
    message.player = player;
    message.session = session;
    message.error = error;
    message.text = (char *)text;
    return message;
}

void amb_unseat(amb_subscriber_t *subscriber, uint64_t player, uint64_t session, int error,
                const char *text) {
    Amb__Link__Unseat message = unseat_message(player, session, error, text);
    if (subscriber)
        amb_subscriber_add_seat(subscriber, AMB_CHANGES_UNSEATS, &message.base, NULL);
}

// The player's gateway cannot know of such a worker, whose events the player then leaves without.
static bool has_unmet_worker(const amb_seats_t *seats, const amb_seat_t *seat) {
    const amb_link_t *link = amb_gateways_link_to(seats->gateways, seat->gateway);
    return link && link->peers.known && amb_gateways_know_more_peers(seats->gateways, link, seats->world);
}

void amb_seat_send_kick(const amb_seats_t *seats, const amb_seat_t *seat, const char *text) {
    amb_subscriber_t *subscriber = amb_subscribers_find(seats->subscribers, seat->gateway);
    Amb__Link__Unseat message = unseat_message(seat->player, seat->session, AMBIT_EKICKED, text);
    message.unmet = has_unmet_worker(seats, seat);
    if (subscriber)
        amb_subscriber_add_seat(subscriber, AMB_CHANGES_UNSEATS, &message.base, NULL);
}

Amb__Link__Move amb_seat_move_message(const amb_seats_t *seats, amb_seat_t *seat) {
    Amb__Link__Move move = AMB__LINK__MOVE__INIT;
    move.world = (char *)seats->world;
    move.player = seat->player;
    move.session = seat->session;
    move.to_world = seat->to_world;
    move.to_seat = seat->to_seat;
    move.unmet = has_unmet_worker(seats, seat);
    return move;
}

static void send_ending(amb_seats_t *seats, amb_seat_t *seat, amb_subscriber_t *subscriber) {
    Amb__Link__Move move = amb_seat_move_message(seats, seat);
    if (seat->kick_text)
        amb_seat_send_kick(seats, seat, seat->kick_text);
    else if (!amb_subscriber_add_move(subscriber, &move))
        amb_link_fail_no_memory(subscriber->link);
}

// False if the seat must wait for a slow link.
static bool send_seat(amb_seats_t *seats, amb_seat_t *seat) {
    const amb_histories_t *histories = seats->subscribers->history.shared;
    if (seat->accepted) // the game may take groups from a player before its stay begins
        amb_seat_past_stamp(&seat->past, histories->stamp_ns, histories->keep_ns);
    amb_subscriber_t *subscriber = amb_subscribers_find(seats->subscribers, seat->gateway);
    // A slow link gets the kick together with later state, so its gateway must learn when the seat ended.
    seat->dirty |= seat->kick_text && subscriber && !amb_link_is_committing(subscriber->link);
    if (!subscriber || !seat->dirty || !seat->accepted || !seat->connected)
        return true;
    if (!amb_link_is_committing(subscriber->link))
        return false;
    seat->version++;
    amb_seat_message_t message;
    amb_seat_to_message(seat, seat->sends_trail, histories->stamp_ns, &message);
    amb_subscriber_add_seat(subscriber, AMB_CHANGES_SEATS, &message.message.base,
                            seat->sends_last_view ? &seat->last_view : NULL);
    seat->sends_trail = seat->sends_last_view = false;
    if (seat->past.has_ended)
        send_ending(seats, seat, subscriber);
    return true;
}

static void publish_ended(amb_seats_t *seats) {
    seats->has_dirty_ended = false;
    amb_last_views_keep(seats);
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&seats->ended, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (seat->dirty || seat->past.ended_ns == AMB_NEVER)
            seat->dirty = !send_seat(seats, seat);
        seats->has_dirty_ended |= seat->dirty;
    }
}

void amb_seats_publish(amb_seats_t *seats) {
    size_t waiting = 0;
    for (size_t i = 0; i < seats->dirty.count; i++) {
        amb_seat_t *seat = amb_seat_find(seats, seats->dirty.items[i]);
        seat->dirty = !send_seat(seats, seat);
        if (seat->dirty)
            seats->dirty.items[waiting++] = seat->player;
    }
    seats->dirty.count = waiting;
    if (seats->has_dirty_ended)
        publish_ended(seats);
}

void amb_seats_note_positions(amb_seats_t *seats) {
    const amb_subscribers_t *subscribers = seats->subscribers;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&seats->by_player, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        amb_slot_t avatar = amb_store_find(subscribers->store, seat->avatar);
        if (avatar)
            amb_seat_past_visit(&seat->past, amb_store_absolute_pose(subscribers->store, avatar).position,
                                subscribers->history.shared->stamp_ns);
    }
}

void amb_seats_on_replay(amb_seats_t *seats, uint64_t gateway, const Amb__Link__Replay *replay) {
    for (size_t i = 0; i < replay->n_players; i++) {
        amb_seat_t *seat = amb_seat_find(seats, replay->players[i]);
        seat = seat ? seat : amb_seat_find_ended(seats, replay->players[i]);
        if (seat && seat->gateway == gateway) {
            seat->sends_trail = seat->sends_last_view = true;
            amb_seat_mark_dirty(seats, seat);
        }
    }
}

ambit_worker_event_t amb_seat_event(const amb_seats_t *seats, const amb_seat_t *seat,
                                    ambit_worker_event_type_t type) {
    return (ambit_worker_event_t){type, .world = seats->world, .player = seat->player,
                                  .entity = seat->avatar};
}

void amb_seats_validate(const amb_seats_t *seats) {
    size_t dirty = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&seats->by_player, &cursor, &entry);) {
        const amb_seat_t *seat = amb_map_pointer(entry.value);
        assert(seat->player == entry.key && seat->number);
        assert(!seat->past.has_ended && !amb_seat_find_ended(seats, seat->player));
        assert(!seat->moving || (seat->accepted && seat->connected));
        assert(!seat->awaits_link || !seat->connected);
        assert(seat->resume_count <= AMB_ENDED_SESSIONS);
        dirty += seat->dirty;
    }
    assert(dirty == seats->dirty.count && seats->dirty.capacity >= seats->by_player.count);
    for (size_t i = 0; i < dirty; i++) {
        const amb_seat_t *seat = amb_seat_find(seats, seats->dirty.items[i]);
        assert(seat && seat->dirty);
    }
}

// How sessions come to a seat and leave it: logins, resumes, losses and kicks.
#include "worker_api/players/seat.h"

#define KICK_MEMORY_NS (300 * AMB_SECOND)

static const char replaced_text[] = "the player has logged in somewhere else";

static void unseat(amb_feed_t *feed, uint64_t player, uint64_t session, int error, const char *text) {
    if (!feed)
        return; // that gateway will ask again, and be refused then
    Amb__Link__Unseat message = AMB__LINK__UNSEAT__INIT;
    message.player = player;
    message.session = session;
    message.error = error;
    message.text = (char *)text;
    amb_feed_add_seat(feed, AMB_CHANGES_UNSEATS, &message.base);
}

static void refuse_join(amb_world_t *world, amb_uplink_t *link, const Amb__Link__Join *join, int error) {
    unseat(amb_world_open_feed(world, link), join->player, join->session, error,
           error == AMBIT_EREPLACED ? replaced_text : ambit_strerror(error));
}

void amb_seat_vacate(amb_seating_t *seating, amb_world_t *world, amb_seat_t *seat, int error, bool moved) {
    ambit_worker_event_t event = amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_LEFT);
    event.error = error;
    event.moved = moved;
    amb_report_event(seating->report, event);
    amb_seat_remove(world, seat);
}

void amb_seat_end(amb_seating_t *seating, amb_world_t *world, amb_seat_t *seat, int error, const char *text) {
    unseat(amb_world_feed(world, seat->gateway), seat->player, seat->session, error,
           text ? text : replaced_text);
    // Without the memory it still cannot resume; it is only told that its seat is gone, and not why.
    if (error == AMBIT_EKICKED)
        amb_recent_add(&seating->kicked, seat->number, seating->dialler->now_ns + KICK_MEMORY_NS);
    amb_seat_vacate(seating, world, seat, error, false);
}

void amb_seat_lose(amb_seating_t *seating, amb_world_t *world, amb_seat_t *seat) {
    if (!seat->connected)
        return;
    amb_seat_on_move_result(seating, world, seat, AMBIT_ENOTCONNECTED, "the player was lost during the move");
    seat->connected = false;
    seat->lost_at_ns = seating->dialler->now_ns;
    amb_report_event(seating->report, amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_LOST));
}

static void reconnect(amb_seating_t *seating, amb_world_t *world, amb_seat_t *seat) {
    if (!seat->connected)
        amb_report_event(seating->report, amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_RESUMED));
    seat->connected = true;
    seat->awaits_link = false;
    amb_seat_touch(world, seat);
}

static bool is_among_ended(const amb_seat_t *seat, size_t count, uint64_t session) {
    for (size_t i = 0; i < count; i++)
        if (seat->ended[i] == session && session)
            return true;
    return false;
}

// A session of this seat that comes with another number has been seated anew while this worker was cut off.
static bool is_outlived(const amb_seat_t *seat, const Amb__Link__Join *join) {
    return !seat->connected && join->seat && join->seat != seat->number &&
           is_among_ended(seat, seat->resumed_from, join->session);
}

static void follow_session(amb_seat_t *seat, const amb_seat_t *before) {
    memmove(seat->ended + 1, before->ended, sizeof seat->ended - sizeof *seat->ended);
    seat->ended[0] = before->session;
}

static void resume(amb_seating_t *seating, amb_world_t *world, amb_seat_t *seat, amb_uplink_t *link,
                   uint64_t session) {
    if (session != seat->session) {
        // Not final: a client's two attempts may arrive out of order, so that this ends the one that it kept.
        unseat(amb_world_feed(world, seat->gateway), seat->player, seat->session, AMBIT_ESHUTDOWN,
               "the player has resumed on another connection");
        amb_seat_lose(seating, world, seat);
        follow_session(seat, seat);
        seat->resumed_from += seat->resumed_from < AMB_ENDED_SESSIONS;
    }
    seat->session = session;
    seat->gateway = link->gateway;
    if (amb_world_open_feed(world, link))
        reconnect(seating, world, seat);
}

static uint64_t new_seat_number(const amb_worker_io_t *io) {
    uint64_t number;
    io->random(io->context, &number, sizeof number);
    return number ? number : 1;
}

static void log_in(amb_seating_t *seating, amb_world_t *world, amb_uplink_t *link,
                   const Amb__Link__Join *join) {
    amb_seat_t fresh = {.player = join->player,
                        .session = join->session,
                        .gateway = link->gateway,
                        .number = new_seat_number(&seating->dialler->io),
                        .connected = true};
    if (!amb_seat_set_claims(&fresh, world->name, join->claims)) {
        amb_uplink_fail(link, AMBIT_EPROTOCOL, "a join's claims are over a token's limits, or not finite");
        return;
    }
    amb_seat_t *before = amb_seat_find(world, join->player);
    if (before) {
        fresh.version = before->version;
        follow_session(&fresh, before);
        amb_seat_end(seating, world, before, AMBIT_EREPLACED, NULL);
    }
    amb_seat_t *seat = NULL;
    if (amb_world_open_feed(world, link) &&
        amb_inbox_reserve(&seating->report->inbox, 1, join->move_data.len))
        seat = amb_seat_add(world, &fresh);
    if (!seat) {
        amb_uplink_fail_no_memory(link);
        return;
    }
    ambit_worker_event_t event = amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_JOINED);
    event.claims = &seat->claims;
    event.moved = join->moved;
    event.data = join->move_data.data;
    event.data_size = join->move_data.len;
    event.reserved[0] = seat->number; // taking the event admits this seat, and no later one
    amb_report_event(seating->report, event);
}

static void send_no_seat(amb_world_t *world, amb_uplink_t *link, uint64_t player, uint64_t session,
                         bool in_transit) {
    Amb__Link__NoSeat message = AMB__LINK__NO_SEAT__INIT;
    message.world = world->name;
    message.player = player;
    message.session = session;
    message.hosting = world->seats.count > 0;
    message.in_transit = in_transit;
    amb_uplink_send(link, AMB__LINK__TO_GATEWAY__BODY_NO_SEAT, &message);
}

void amb_seat_yield(amb_world_t *world, amb_seat_t *seat) {
    const amb_feed_t *feed = amb_world_feed(world, seat->gateway);
    if (feed)
        send_no_seat(world, feed->link, seat->player, seat->session, false);
    amb_seat_remove(world, seat);
}

void amb_seats_on_join(amb_seating_t *seating, amb_world_t *world, amb_uplink_t *link,
                       const Amb__Link__Join *join, bool in_transit) {
    amb_seat_t *seat = amb_seat_find(world, join->player);
    if (seat && is_outlived(seat, join)) {
        amb_seat_vacate(seating, world, seat, AMBIT_EREPLACED, false);
        seat = NULL;
    }
    if (join->seat && amb_recent_has(&seating->kicked, join->seat))
        refuse_join(world, link, join, AMBIT_EKICKED);
    else if (seat && is_among_ended(seat, AMB_ENDED_SESSIONS, join->session))
        refuse_join(world, link, join, join->seat == seat->number ? AMBIT_ESHUTDOWN : AMBIT_EREPLACED);
    else if (seat && (join->session == seat->session || join->seat == seat->number))
        resume(seating, world, seat, link, join->session);
    else if (seat && join->seat)
        refuse_join(world, link, join, AMBIT_ESEAT);
    else if (seat || (join->assign && !in_transit))
        log_in(seating, world, link, join);
    else
        send_no_seat(world, link, join->player, join->session, in_transit);
}

void amb_seat_on_leave(amb_seating_t *seating, amb_world_t *world, amb_seat_t *seat,
                       const Amb__Link__Leave *leave) {
    if (leave->session != seat->session || (leave->seat && leave->seat != seat->number))
        return;
    seat->awaits_link = false;
    // One that was never admitted has no seat number to resume with.
    if (leave->departure == AMB__LINK__DEPARTURE__DEPARTURE_LOST && seat->admitted)
        amb_seat_lose(seating, world, seat);
    else
        amb_seat_vacate(seating, world, seat, 0, leave->departure == AMB__LINK__DEPARTURE__DEPARTURE_MOVED);
}

void amb_seat_on_move_result(amb_seating_t *seating, amb_world_t *world, amb_seat_t *seat, int error,
                             const char *text) {
    if (!seat->moving)
        return;
    seat->moving = false;
    ambit_worker_event_t event = amb_seat_event(world, seat, AMBIT_WORKER_MOVE_RESULT);
    event.error = error;
    event.text = text;
    amb_report_event(seating->report, event);
}

void amb_seats_on_subscribed(amb_seating_t *seating, amb_world_t *world, uint64_t gateway) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&world->seats, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (seat->awaits_link && seat->gateway == gateway)
            reconnect(seating, world, seat);
    }
}

void amb_seats_on_link_lost(amb_seating_t *seating, amb_world_t *world, uint64_t gateway) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&world->seats, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (seat->gateway != gateway || !seat->connected)
            continue;
        amb_seat_lose(seating, world, seat);
        // The gateway asks again only if it knows that this worker is the holder.
        seat->awaits_link = seat->travelled;
    }
}

void amb_seats_expire(amb_seating_t *seating, amb_world_t *world) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&world->seats, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (!seat->connected && seating->dialler->now_ns - seat->lost_at_ns >= seating->grace_ns)
            amb_seat_vacate(seating, world, seat, AMBIT_ETIMEOUT, false);
    }
}

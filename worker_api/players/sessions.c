#include "worker_api/players/sessions.h"

#include "worker_api/players/seat_message.h"
#include "worker_api/players/watermarks.h"

#include <stdio.h>

#define KICK_MEMORY_NS (300 * AMB_SECOND)
#define ATTEMPT_MEMORY_NS (120 * AMB_SECOND) // a gateway closes its clients after a stall of half as long

enum { RANK_STEP = 1024 }; // between logins, which leaves room for the seats that one login is given anew

static const char replaced_text[] = "the player has logged in somewhere else";

void amb_sessions_free(amb_sessions_t *sessions) {
    amb_expiring_set_free(&sessions->kicked);
    amb_expiring_set_free(&sessions->senders);
    amb_map_free(&sessions->attempts);
}

void amb_sessions_expire(amb_sessions_t *sessions, int64_t now_ns) {
    amb_expiring_set_expire(&sessions->kicked, now_ns);
    amb_expiring_set_expire(&sessions->senders, now_ns);
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&sessions->attempts, &cursor, &entry);)
        if (!amb_expiring_set_has(&sessions->senders, entry.key))
            amb_map_remove(&sessions->attempts, entry.key);
}

// Without memory, such a seat is made, and lasts for the grace time.
void amb_sessions_note_attempt(amb_sessions_t *sessions, const Amb__Link__Login *login, int64_t now_ns) {
    if (login->attempt > 1 && login->attempt >= amb_map_get(&sessions->attempts, login->sender) &&
        amb_expiring_set_add(&sessions->senders, login->sender, now_ns + ATTEMPT_MEMORY_NS))
        amb_map_put(&sessions->attempts, login->sender, login->attempt);
}

static void refuse_join(amb_seats_t *seats, amb_link_t *link, const Amb__Link__Join *join, int error) {
    amb_unseat(amb_subscribers_open(seats->subscribers, link), join->player, join->session, error,
               error == AMBIT_EREPLACED ? replaced_text : ambit_strerror(error));
}

static void report_left(amb_seats_t *seats, const amb_seat_t *seat, int error, bool moved) {
    ambit_worker_event_t event = amb_seat_event(seats, seat, AMBIT_WORKER_PLAYER_LEFT);
    event.error = error;
    event.moved = moved;
    amb_report_event(seats->report, event);
}

void amb_seat_close(amb_seats_t *seats, amb_seat_t *seat, int error, bool moved) {
    report_left(seats, seat, error, moved);
    amb_seat_remove(seats, seat);
}

void amb_seat_end(amb_seats_t *seats, amb_seat_t *seat, int error, const char *text) {
    amb_unseat(amb_subscribers_find(seats->subscribers, seat->gateway), seat->player, seat->session, error,
               text);
    amb_seat_close(seats, seat, error, false);
}

void amb_seat_kick(amb_seats_t *seats, amb_sessions_t *sessions, amb_seat_t *seat, const char *text,
                   int64_t now_ns) {
    // If this runs out of memory the player still cannot resume, but is told only that the seat is gone.
    amb_expiring_set_add(&sessions->kicked, seat->number, now_ns + KICK_MEMORY_NS);
    amb_seat_send_kick(seats, seat, text);
    report_left(seats, seat, AMBIT_EKICKED, false);
    if (!(seat->kick_text = strdup(text))) {
        amb_seat_remove(seats, seat);
        return;
    }
    // A resume that has yet to be answered needs the seat, or there is no stay in which to deliver the
    // events.
    bool is_owed = seat->sends_trail;
    uint64_t player = seat->player;
    amb_seat_retire(seats, seat, now_ns);
    if (is_owed && (seat = amb_seat_find_ended(seats, player)))
        amb_seat_mark_dirty(seats, seat);
}

static void end_move(amb_seats_t *seats, amb_seat_t *seat, int error, const char *text) {
    if (!seat->moving)
        return;
    seat->moving = false;
    ambit_worker_event_t event = amb_seat_event(seats, seat, AMBIT_WORKER_MOVE_RESULT);
    event.error = error;
    event.text = text;
    amb_report_event(seats->report, event);
}

static void finish_move(amb_seats_t *seats, amb_seat_t *seat, uint64_t to_seat, int64_t now_ns) {
    end_move(seats, seat, 0, "");
    report_left(seats, seat, 0, true);
    seat->to_seat = to_seat;
    amb_seat_retire(seats, seat, now_ns);
}

void amb_seat_mark_lost(amb_seats_t *seats, amb_seat_t *seat, int64_t now_ns) {
    if (!seat->connected)
        return;
    end_move(seats, seat, AMBIT_ENOTCONNECTED, "the player was lost during the move");
    seat->connected = false;
    seat->lost_at_ns = now_ns;
    amb_report_event(seats->report, amb_seat_event(seats, seat, AMBIT_WORKER_PLAYER_LOST));
}

static void reconnect(amb_seats_t *seats, amb_seat_t *seat) {
    if (!seat->connected)
        amb_report_event(seats->report, amb_seat_event(seats, seat, AMBIT_WORKER_PLAYER_RESUMED));
    seat->connected = true;
    seat->awaits_link = false;
    amb_seat_mark_dirty(seats, seat);
}

static bool is_among_ended(const amb_seat_t *seat, size_t count, uint64_t session) {
    for (size_t i = 0; i < count; i++)
        if (seat->ended[i] == session && session)
            return true;
    return false;
}

// An earlier session of this seat that joins with another seat number was given a new seat elsewhere, while
// this worker was cut off.
static bool is_superseded(const amb_seat_t *seat, const Amb__Link__Join *join) {
    return !seat->connected && join->seat && join->seat != seat->number &&
           is_among_ended(seat, seat->resume_count, join->session);
}

static void record_ended_session(amb_seat_t *seat, const amb_seat_t *before) {
    memmove(seat->ended + 1, before->ended, sizeof seat->ended - sizeof *seat->ended);
    seat->ended[0] = before->session;
}

// The seat may have ended, and then the game hears nothing of it.
static void resume(amb_seats_t *seats, amb_seat_t *seat, amb_link_t *link, const Amb__Link__Join *join,
                   int64_t now_ns) {
    if (join->session != seat->session) {
        // ESHUTDOWN lets the client resume again, should it have given up this attempt.
        amb_unseat(amb_subscribers_find(seats->subscribers, seat->gateway), seat->player, seat->session,
                   AMBIT_ESHUTDOWN, "the player has resumed on another connection");
        if (!seat->past.has_ended)
            amb_seat_mark_lost(seats, seat, now_ns);
        record_ended_session(seat, seat);
        seat->resume_count += seat->resume_count < AMB_ENDED_SESSIONS;
    }
    seat->session = join->session;
    seat->gateway = link->gateway;
    seat->sender = join->sender;
    seat->attempt = join->attempt;
    seat->sends_trail = true;
    seat->connected |= seat->past.has_ended;
    if (amb_subscribers_open(seats->subscribers, link))
        reconnect(seats, seat);
}

static uint64_t new_seat_number(const amb_worker_io_t *io) {
    uint64_t number;
    io->random(io->context, &number, sizeof number);
    return number ? number : 1;
}

static void note_rank(amb_sessions_t *sessions, uint64_t rank) {
    sessions->highest_rank =
        rank > sessions->highest_rank && rank <= INT64_MAX ? rank : sessions->highest_rank;
}

static bool carry_watermark(amb_seats_t *seats, const Amb__Link__Join *join) {
    Amb__Handover__Watermark mark = AMB__HANDOVER__WATERMARK__INIT;
    mark.player = join->player;
    mark.sender = join->sender;
    mark.message = join->last_message;
    return !mark.message || amb_watermarks_merge(seats->watermarks, &(Amb__Handover__Watermark *){&mark}, 1);
}

static void log_in(amb_seats_t *seats, amb_sessions_t *sessions, amb_link_t *link,
                   const Amb__Link__Join *join, int64_t now_ns) {
    if (join->attempt < amb_map_get(&sessions->attempts, join->sender)) {
        refuse_join(seats, link, join, AMBIT_ESHUTDOWN);
        return;
    }
    amb_seat_t fresh = {.player = join->player,
                        .session = join->session,
                        .gateway = link->gateway,
                        .number = new_seat_number(sessions->io),
                        .sender = join->sender,
                        .attempt = join->attempt,

                        .past.seated_ns =
                            join->seated_age_ns ? amb_before_ns(now_ns, join->seated_age_ns) : AMB_NEVER,
                        .connected = true};
    if (!amb_seat_set_claims(&fresh, seats->world, join->claims)) {
        amb_link_fail(link, AMBIT_EPROTOCOL, "a join's claims are over a token's limits, or not finite");
        return;
    }
    amb_seat_t *before = amb_seat_find(seats, join->player);
    if (before) {
        fresh.version = before->version;
        note_rank(sessions, before->rank);
        record_ended_session(&fresh, before);
        amb_seat_end(seats, before, AMBIT_EREPLACED, replaced_text);
    }
    fresh.rank = join->rank ? join->rank : sessions->highest_rank + RANK_STEP;
    note_rank(sessions, fresh.rank);
    amb_seat_t *seat = NULL;
    if (amb_subscribers_open(seats->subscribers, link) && carry_watermark(seats, join) &&
        amb_inbox_reserve(&seats->report->inbox, 1, join->move_data.len))
        seat = amb_seat_add(seats, &fresh);
    if (!seat) {
        amb_link_fail_no_memory(link);
        return;
    }
    amb_watermarks_end_doubt(seats->watermarks,
                             (amb_target_t){.player = seat->player}); // about an earlier seat

    ambit_worker_event_t event = amb_seat_event(seats, seat, AMBIT_WORKER_PLAYER_JOINED);
    event.claims = &seat->claims;
    event.moved = join->moved;
    event.data = join->move_data.data;
    event.data_size = join->move_data.len;
    event.reserved[0] = seat->number; // for amb_seats_accept_joined, which must not accept a later seat
    amb_report_event(seats->report, event);
}

static void send_no_seat(amb_seats_t *seats, amb_link_t *link, uint64_t player, uint64_t session,
                         amb_join_context_t context) {
    Amb__Link__NoSeat message = AMB__LINK__NO_SEAT__INIT;
    message.world = (char *)seats->world;
    message.player = player;
    message.session = session;
    message.hosting = seats->by_player.count > 0 || context.was_hosting;
    message.in_transit = context.in_transit;
    message.unmet = context.unmet;
    message.holds = amb_seat_find(seats, player) != NULL;
    amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_NO_SEAT, &message);
}

void amb_seat_give_up(amb_seats_t *seats, amb_seat_t *seat) {
    const amb_subscriber_t *subscriber = amb_subscribers_find(seats->subscribers, seat->gateway);
    if (subscriber)
        send_no_seat(seats, subscriber->link, seat->player, seat->session, (amb_join_context_t){0});
    amb_seat_remove(seats, seat);
}

// A join from a stalled gateway may come after the client's later attempts.
static bool is_stale(const amb_seat_t *seat, const Amb__Link__Join *join) {
    return is_among_ended(seat, AMB_ENDED_SESSIONS, join->session) ||
           (join->sender == seat->sender && join->attempt < seat->attempt);
}

// A worker that was cut off during a login still has the seat from before it, which says nothing about the
// seat that the join asks for. A resume has no rank to tell by, and a move leaves the rank as it was.
static bool may_be_earlier(const amb_seat_t *seat, const Amb__Link__Join *join) {
    if (!join->seat || join->seat == seat->number || join->session == seat->session || is_stale(seat, join))
        return false;
    return !join->rank || seat->rank < join->rank || (seat->rank == join->rank && !join->seated_age_ns);
}

static void take_join(amb_seats_t *seats, amb_sessions_t *sessions, amb_seat_t *seat, amb_link_t *link,
                      const Amb__Link__Join *join, int64_t now_ns) {
    if (is_stale(seat, join))
        refuse_join(seats, link, join,
                    join->seat == seat->number || join->sender == seat->sender ? AMBIT_ESHUTDOWN
                                                                               : AMBIT_EREPLACED);
    else if (seat->moving && join->session != seat->session && join->seat == seat->number)
        send_no_seat(seats, link, join->player, join->session, (amb_join_context_t){.in_transit = true});
    else if (join->session == seat->session || join->seat == seat->number)
        resume(seats, seat, link, join, now_ns);
    else if (join->seat)
        refuse_join(seats, link, join, AMBIT_ESEAT);
    else if (join->assign)
        log_in(seats, sessions, link, join, now_ns);
    else // the gateway may have stopped waiting for this worker
        send_no_seat(seats, link, join->player, join->session, (amb_join_context_t){0});
}

void amb_seats_on_join(amb_seats_t *seats, amb_sessions_t *sessions, amb_link_t *link,
                       const Amb__Link__Join *join, amb_join_context_t context, int64_t now_ns) {
    note_rank(sessions, context.epoch);
    amb_seat_t *seat = amb_seat_find(seats, join->player), *ended = amb_seat_find_ended(seats, join->player);
    if (seat && is_superseded(seat, join)) {
        amb_seat_close(seats, seat, AMBIT_EREPLACED, false);
        seat = NULL;
    }
    if (ended && (join->seat == ended->number || join->session == ended->session))
        take_join(seats, sessions, ended, link, join, now_ns);
    else if (join->seat && amb_expiring_set_has(&sessions->kicked, join->seat))
        refuse_join(seats, link, join, AMBIT_EKICKED);
    else if (seat && !may_be_earlier(seat, join))
        take_join(seats, sessions, seat, link, join, now_ns);
    else if (join->assign && !context.in_transit)
        log_in(seats, sessions, link, join, now_ns);
    else
        send_no_seat(seats, link, join->player, join->session, context);
}

// Every worker comes to the same answer, so of two logins that race, one stays.
static bool is_outranked(const amb_seats_t *seats, const amb_seat_t *seat, const Amb__Link__Login *login) {
    if (seat->number == login->seat)
        return false;
    if (seat->sender != login->sender)
        return seat->rank != login->rank ? seat->rank < login->rank : seat->sender < login->sender;
    if (seat->attempt != login->attempt)
        return seat->attempt < login->attempt;
    // Two seats of one rank are the two ends of a move.
    return seat->rank < login->rank || (seat->rank == login->rank && !strcmp(seat->to_world, login->world) &&
                                        strcmp(seats->world, login->world) != 0);
}

void amb_seats_on_login(amb_seats_t *seats, amb_sessions_t *sessions, const Amb__Link__Login *login,
                        int64_t now_ns) {
    note_rank(sessions, login->rank);
    amb_seat_t *seat = amb_seat_find(seats, login->player);
    if (!seat || !is_outranked(seats, seat, login))
        return;
    bool is_same_login = seat->sender == login->sender && seat->rank == login->rank;
    if (is_same_login && !strcmp(seat->to_world, login->world))
        finish_move(seats, seat, login->seat, now_ns);
    else if (seat->session == login->session) // its client goes on, in the other seat
        amb_seat_close(seats, seat, AMBIT_EREPLACED, false);
    else
        amb_seat_end(seats, seat, AMBIT_EREPLACED, replaced_text);
}

void amb_seat_on_leave(amb_seats_t *seats, amb_seat_t *seat, const Amb__Link__Leave *leave, int64_t now_ns) {
    if (leave->session != seat->session || (leave->seat && leave->seat != seat->number))
        return;
    seat->awaits_link = false;
    // A client that was never accepted has no seat number to resume with.
    if (leave->departure == AMB__LINK__DEPARTURE__DEPARTURE_LOST && seat->accepted)
        amb_seat_mark_lost(seats, seat, now_ns);
    else
        amb_seat_close(seats, seat, 0, leave->departure == AMB__LINK__DEPARTURE__DEPARTURE_MOVED);
}

int amb_seat_start_move(amb_seats_t *seats, amb_seat_t *seat, const char *to_world, ambit_vec3_t start,
                        ProtobufCBinaryData data) {
    amb_subscriber_t *subscriber = amb_subscribers_find(seats->subscribers, seat->gateway);
    if (!subscriber || !seat->connected)
        return AMBIT_ENOTCONNECTED;
    Amb__Link__Vec3 position = amb_vec3_to_message(start);
    const amb_watermark_t *mark =
        amb_watermarks_find(seats->watermarks, (amb_target_t){.player = seat->player}, seat->sender);
    snprintf(seat->to_world, sizeof seat->to_world, "%s", to_world);
    Amb__Link__Move move = amb_seat_move_message(seats, seat);
    move.last_message = mark ? mark->message : 0;
    move.start = &position;
    move.data = data;
    if (!amb_subscriber_add_move(subscriber, &move))
        return AMBIT_ENOMEM;
    seat->moving = true;
    return 0;
}

void amb_seats_on_move_result(amb_seats_t *seats, const Amb__Link__MoveResult *result, int64_t now_ns) {
    amb_seat_t *seat = amb_seat_find(seats, result->player);
    if (seat && seat->session == result->session && result->error)
        end_move(seats, seat, amb_error_from_message(result->error), result->text);
    else if (seat && seat->session == result->session)
        finish_move(seats, seat, result->to_seat, now_ns);
}

void amb_seats_on_subscribed(amb_seats_t *seats, uint64_t gateway) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&seats->by_player, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (seat->awaits_link && seat->gateway == gateway)
            reconnect(seats, seat);
    }
    // The gateway may have missed a kick, and must hear of it no later than of the state that followed.
    for (size_t cursor = 0; amb_map_next(&seats->ended, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (seat->gateway != gateway || !seat->kick_text)
            continue;
        seat->connected = true;
        amb_seat_mark_dirty(seats, seat);
    }
}

void amb_seats_on_link_lost(amb_seats_t *seats, uint64_t gateway, int64_t now_ns) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&seats->by_player, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (seat->gateway != gateway || !seat->connected)
            continue;
        amb_seat_mark_lost(seats, seat, now_ns);
        // The gateway joins again only if it knows that this worker holds the seat, and after a handover it
        // may not.
        seat->awaits_link = seat->handed_over;
    }
}

void amb_seats_expire(amb_seats_t *seats, int64_t grace_ns, int64_t now_ns) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&seats->by_player, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (!seat->connected && now_ns - seat->lost_at_ns >= grace_ns)
            amb_seat_close(seats, seat, AMBIT_ETIMEOUT, false);
    }
    for (size_t cursor = 0; amb_map_next(&seats->ended, &cursor, &entry);)
        if (now_ns - ((const amb_seat_t *)amb_map_pointer(entry.value))->lost_at_ns >= grace_ns)
            amb_seats_forget_ended(seats, entry.key);
}

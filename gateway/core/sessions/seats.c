#include "gateway/core/sessions/seats.h"

#include "gateway/core/sessions/catch_up.h"
#include "gateway/core/sessions/departure.h"
#include "gateway/core/sessions/forward.h"
#include "gateway/core/sessions/join.h"
#include "gateway/core/sessions/move.h"
#include "gateway/core/sessions/resume.h"
#include "proto/tags.h"

#define MOVE_TIMEOUT_NS (4 * AMB_SECOND)
// A client that knows another gateway is better off there, if this one still lacks the worker by then.
#define PASS_ON_NS (500 * AMB_MS)
// Longer than a worker takes to ping, or to dial again.
#define SILENT_HOLDER_NS (2 * AMB_SECOND)
#define TRY_ELSEWHERE_EVERY_NS (15 * AMB_SECOND)
#define LONG_AGO_NS (86400 * AMB_SECOND)

// `seat` is NULL for a trusted client. False if the client had to be closed.
static bool start_playing(sessions_t *sessions, client_t *client, instance_t *instance,
                          const seat_update_t *seat, int64_t now_ns) {
    bool is_first_world = client->phase == CLIENT_JOINING;
    client->leaving = (leaving_t){0};
    client->viewer.sees_nothing = client->viewer.past.ended_ns != AMB_NEVER;
    if (!client_enter_instance(client, instance, now_ns) ||
        !catch_up_begin(client, is_first_world, seat ? &seat->holder->host : NULL,
                        seat ? seat->events_after : 0)) {
        client_fail(sessions, client, AMBIT_ENOMEM);
        return false;
    }
    resume_send_token(sessions, client, now_ns);
    if (!is_first_world)
        forward_note_move(client);
    return true;
}

// A client takes EFULL as a reason to try another gateway. One that resumes has been served in that world
// before, so what is lacking is this gateway's, and its seat must not end for that.
static int error_for(const sessions_t *sessions, const client_t *client, join_failure_t failure) {
    bool resumes = client->seat.number || (client->claims.trusted && client->hello.is_returning);
    return failure.error == AMBIT_ENOMEM || (resumes && resume_has_elsewhere(client, sessions->workers))
               ? AMBIT_EFULL
               : failure.error;
}

void seats_begin(sessions_t *sessions, client_t *client, int64_t now_ns) {
    instance_t *instance;
    join_failure_t failure = join_find_instance(sessions, client, client->claims.world, now_ns, &instance);
    client->phase = CLIENT_JOINING;
    client->deadline_ns = AMB_NEVER;
    // A hash, so that no client can pass for another player's at a worker.
    client->login = (login_t){amb_mix64(client->hello.sender) ^ amb_mix64(~client->claims.player),
                              client->hello.attempt, 0};
    past_restart(&client->viewer.past, client->hello.is_returning ? now_ns - LONG_AGO_NS : now_ns);
    if (failure.text)
        client_close(sessions, client, failure.reason, error_for(sessions, client, failure),
                     "cannot join the world \"%s\": %s", client->claims.world, failure.text);
    else if (client->viewer.policy.trusted)
        start_playing(sessions, client, instance, NULL, now_ns);
    else if (join_start(sessions, client, client->seat.number ? JOIN_RESUME : JOIN_LOGIN, instance, now_ns))
        join_ask(client, now_ns);
    else
        client_fail(sessions, client, AMBIT_ENOMEM);
}

// The holder gave the seat away with the avatar, and the taker has not been heard from: it may have died.
static bool is_stuck_in_transit(const client_t *client, int64_t now_ns) {
    const entities_t *entities = &client->instance->entities;
    if (!entities->orphans.count)
        return false;
    const entity_t *avatar = entity_at(entities, entities_find(entities, client->viewer.policy.avatar));
    return avatar->orphan_until_ns && avatar->host && avatar->host->serial == client->seat.holder_serial &&
           avatar->orphan_until_ns - now_ns < amb_to_ns(client->instance->settings->worker_grace_s / 2);
}

// The avatar's new worker keeps another seat of the player, which a stalled link has left there.
static bool is_left_behind(client_t *client, int64_t now_ns) {
    const entities_t *entities = &client->instance->entities;
    const host_t *host = entity_at(entities, entities_find(entities, client->viewer.policy.avatar))->host;
    if (!host || host->serial == client->seat.holder_serial)
        client->seat.with_avatar_ns = now_ns;
    return now_ns - client->seat.with_avatar_ns > SILENT_HOLDER_NS;
}

// Only the client can find out whether the holder has died, or whether other gateways still reach it.
static void watch_holder(sessions_t *sessions, client_t *client, int64_t now_ns) {
    const worker_t *holder = client_seat_holder(client);
    if (holder && now_ns - holder->heard_ns < SILENT_HOLDER_NS) {
        client->seat.try_elsewhere_ns = holder->heard_ns + SILENT_HOLDER_NS;
    } else if (now_ns >= client->seat.try_elsewhere_ns && resume_has_elsewhere(client, sessions->workers)) {
        client->seat.try_elsewhere_ns = now_ns + TRY_ELSEWHERE_EVERY_NS;
        resume_move_on(sessions, client, AMB_MOVE_LOST_HOLDER, now_ns);
    }
    if (!client->join && !client->kicked_ns &&
        (!holder || is_stuck_in_transit(client, now_ns) || is_left_behind(client, now_ns)) &&
        !join_start(sessions, client, JOIN_AGAIN, client->instance, now_ns))
        client_fail(sessions, client, AMBIT_ENOMEM);
}

// The host may have changed a seat while its link was down. Asked first, it sends the seat no later than the
// state that the seat may hide.
void seats_meet_host(void *sessions, const host_t *host) {
    (void)sessions;
    const population_t *population = population_of(host->instance);
    for (size_t i = 0; i < population->clients.count; i++) {
        const client_t *client = population->clients.items[i];
        if (client->seat.session && !client->kicked_ns && !strcmp(client->seat.holder, host->name))
            join_ask_lost_holder(client, host);
    }
}

// A worker that links later may have a seat from before a partition.
static void announce(const sessions_t *sessions, client_t *client) {
    const workers_t *workers = sessions->workers;
    if (client->seat.announced_serial == workers->last_serial || client->join ||
        client->viewer.past.ended_ns != AMB_NEVER)
        return;
    workers_send_login(workers, client->seat.announced_serial, client_session_name(client),
                       client->seat.number, client->login);
    client->seat.announced_serial = workers->last_serial;
}

static bool is_better_off_elsewhere(const sessions_t *sessions, const client_t *client, int64_t now_ns) {
    const join_t *join = client->join;
    bool lacks_worker = !join->instance->hosts.count || (join->unmet && !join->awaited.count);
    return lacks_worker && resume_has_elsewhere(client, sessions->workers) &&
           now_ns - join->started_ns >= PASS_ON_NS &&
           (client->phase == CLIENT_JOINING || join->kind == JOIN_FOLLOW);
}

void seats_tend(sessions_t *sessions, client_t *client, int64_t now_ns) {
    if (client->seat.session)
        watch_holder(sessions, client, now_ns);
    if (client->seat.session)
        announce(sessions, client);
    const join_t *join = client->join;
    if (!join)
        return;
    if (join->kind == JOIN_MOVE && now_ns - join->started_ns >= MOVE_TIMEOUT_NS) {
        move_answer(client, AMBIT_ETIMEOUT,
                    join->is_held ? "the client has not caught up with its events"
                                  : "no worker of that world answered",
                    0);
        client_abandon_join(sessions, client, DEPARTURE_QUIT);
    } else if (join->is_held) {
        return;
    } else if (is_better_off_elsewhere(sessions, client, now_ns)) {
        resume_pass_on(sessions, client);
    } else if (now_ns >= join->ask_ns || join->hosts_version != join->instance->hosts_version) {
        join_ask(client, now_ns);
    } else {
        join_pass_over_stalled(client, now_ns);
    }
}

static void finish_join(sessions_t *sessions, client_t *client, const player_message_t *message,
                        int64_t now_ns) {
    join_kind_t kind = client->join->kind;
    if (kind == JOIN_MOVE) {
        move_answer(client, 0, "", message->seat->number);
        sessions->counters->clients_moved++;
    }
    if (kind == JOIN_MOVE || kind == JOIN_FOLLOW)
        client_leave_seat(sessions, client, DEPARTURE_MOVED);
    if (kind != JOIN_AGAIN) // a holder that gives no past cannot say when a resumed seat began
        past_restart(&client->viewer.past,
                     client->join->seat && !message->seat->past.is_given ? now_ns - LONG_AGO_NS : now_ns);
    if (kind != JOIN_AGAIN && message->seat->past.is_given)
        client->viewer.past.earliest_ns = message->seat->past.seated_ns - (now_ns - client->join->awaited_ns);
    client->seat.session = message->name.session;
    client_end_join(sessions, client);
}

// Whether a seat for a client that has one already is the one to go by.
static bool supersedes(const client_t *client, const player_message_t *message) {
    const seat_update_t *seat = message->seat;
    if (seat->number == client->seat.number)
        return seat->version >= client->seat.version;
    if (seat->holder->host.serial == client->seat.holder_serial)
        return true;
    // After a partition two workers may each have made a seat, and the first to answer has the player.
    worker_send_leave(message->worker, message->name, seat->number, DEPARTURE_QUIT);
    return false;
}

// False without memory.
static bool apply_seat(client_t *client, const seat_update_t *seat, int64_t now_ns) {
    const host_t *holder = &seat->holder->host;
    client->seat =
        (seat_t){.session = client->seat.session,
                 .number = seat->number,
                 .version = seat->version,
                 .holder_serial = holder->serial,
                 .try_elsewhere_ns = now_ns + SILENT_HOLDER_NS,
                 .with_avatar_ns = now_ns,
                 .hosts = holder->instance->hosts.count,
                 .announced_serial = seat->number == client->seat.number ? client->seat.announced_serial : 0};
    client->login.rank = seat->rank;
    memcpy(client->seat.holder, seat->holder->worker->name, sizeof client->seat.holder);
    if (seat->claims.data_size)
        memcpy(client->claims.data, seat->claims.data, client->claims.data_size = seat->claims.data_size);
    policy_t policy = policy_of_claims(&seat->claims);
    policy.avatar = seat->avatar;
    policy.seat_tag = amb_seat_tag(seat->rank);
    for (; policy.pin_count < seat->pin_count; policy.pin_count++)
        policy.pins[policy.pin_count] = seat->pins[policy.pin_count];
    policy.max_cone = seat->max_cone;
    policy.focus_count = seat->focus_count;
    memcpy(policy.foci, seat->foci, sizeof policy.foci);
    return past_take(&client->viewer.past, &seat->past) && client_set_policy(client, &policy);
}

static void take_seat(sessions_t *sessions, client_t *client, const player_message_t *message,
                      int64_t now_ns) {
    instance_t *instance = message->seat->holder->host.instance;
    bool joining = client && client->join && client->join->session == message->name.session;
    if (!client || instance != (joining ? client->join->instance : client->instance)) {
        worker_send_leave(message->worker, message->name, 0, DEPARTURE_LOST);
        return;
    }
    if (!joining && !supersedes(client, message))
        return;
    // A holder that has lost its link has told its game that the move failed.
    if (!joining && client->join && client->join->kind == JOIN_MOVE && client->join->is_held &&
        message->seat->holder->host.serial != client->seat.holder_serial)
        client_abandon_join(sessions, client, DEPARTURE_QUIT);
    bool is_new_seat = message->seat->number != client->seat.number;
    if (joining)
        finish_join(sessions, client, message, now_ns);
    if (!apply_seat(client, message->seat, now_ns)) {
        client_fail(sessions, client, AMBIT_ENOMEM);
    } else if (!client->instance) {
        if (!start_playing(sessions, client, instance, message->seat,
                           now_ns)) // closing a client that is in no instance has told no holder
            worker_send_leave(message->worker, message->name, 0, DEPARTURE_LOST);
    } else if (is_new_seat) {
        foci_forget_anchor(&client->viewer.foci); // a new seat has its own start
        forward_note_new_seat(sessions, client);
        resume_send_token(sessions, client, now_ns);
    }
    if (client->instance && !departure_take_seat(client, message->seat))
        client_fail(sessions, client, AMBIT_ENOMEM);
    if (client->instance) {
        announce(sessions, client);
        forward_tend(sessions, client, now_ns);
    }
}

static void take_unseat(sessions_t *sessions, client_t *client, const player_message_t *message,
                        int64_t now_ns) {
    bool known = message->error == AMBIT_EKICKED || message->error == AMBIT_EREPLACED ||
                 message->error == AMBIT_ESEAT || message->error == AMBIT_ESHUTDOWN;
    int error = known ? message->error : AMBIT_EREFUSED;
    const char *text = *message->text ? message->text : ambit_strerror(error);
    if (client->join && client->join->kind == JOIN_MOVE && client->join->session == message->name.session) {
        move_answer(client, error, text, 0);
        client_end_join(sessions, client);
        return;
    }
    if (error == AMBIT_EKICKED && client->seat.session == message->name.session) {
        departure_kick(sessions, client, message, now_ns);
        return;
    }
    // The holder gets a Leave all the same: the sender may be a worker with a seat from before a partition.
    bool has_moved = error == AMBIT_ESHUTDOWN && resume_is_under_way(client, now_ns);
    client_close(sessions, client, has_moved ? NOT_A_REFUSAL : REFUSED_client_seat, error, "%s", text);
}

static void take_no_seat(sessions_t *sessions, client_t *client, const player_message_t *message,
                         int64_t now_ns) {
    if (client->join && client->join->session == message->name.session) {
        if (join_take_no_seat(client, message, now_ns))
            client_close(sessions, client, REFUSED_client_seat, AMBIT_ESEAT,
                         "no worker holds the player's seat");
    } else if (message->worker == client_seat_holder(client) && !message->in_transit) {
        client->seat.holder_serial = 0; // so that seats_tend looks for the holder
    }
}

void seats_take_message(void *sessions, const player_message_t *message, int64_t now_ns) {
    if (message->type == PLAYER_RECEIPT) {
        forward_take_receipt(sessions, message->worker, &message->receipt, now_ns);
        return;
    }
    client_t *client = sessions_find(sessions, message->name);
    if (message->type == PLAYER_SEAT)
        take_seat(sessions, client, message, now_ns);
    else if (message->type == PLAYER_UNSEAT && client)
        take_unseat(sessions, client, message, now_ns);
    else if (message->type == PLAYER_NO_SEAT && client)
        take_no_seat(sessions, client, message, now_ns);
    else if (message->type == PLAYER_MOVE)
        move_take_request(sessions, message, now_ns);
    else if (message->type == PLAYER_TOKEN_REQUEST)
        resume_answer_token_request(sessions, message);
}

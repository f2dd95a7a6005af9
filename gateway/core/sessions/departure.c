#include "gateway/core/sessions/departure.h"

#include "gateway/core/sessions/catch_up.h"
#include "gateway/core/sessions/join.h"
#include "gateway/core/workers/absentees.h"

#define CATCHING_UP_NS (2 * AMB_SECOND) // that a departure waits for a client that is behind
#define LATE_NS (250 * AMB_MS)          // beyond a tick. A kick that is older has not merely met jitter

static void note_unmet(client_t *client, const player_message_t *message) {
    if (message->unmet)
        client->leaving.least_hosts = client->instance->hosts.count + 1;
}

void departure_kick(sessions_t *sessions, client_t *client, const player_message_t *message, int64_t now_ns) {
    if (client->kicked_ns)
        return;
    client->kicked_ns = now_ns;
    client_abandon_join(sessions, client, DEPARTURE_QUIT);
    client->leaving = (leaving_t){.is_overdue = client->leaving.is_overdue};
    note_unmet(client, message);
    client->replica.may_not_hold = population_of(client->instance)->has_endings = true;
    client->viewer.past.ended_ns = amb_min_ns(client->viewer.past.ended_ns, message->made_ns);
    client->close_text = *message->text ? strdup(message->text) : NULL;
}

void departure_note_move(client_t *client, const player_message_t *message) {
    client->leaving = (leaving_t){.is_overdue = client->leaving.is_overdue};
    note_unmet(client, message);
    client->join->is_held = client->replica.may_not_hold = true;
}

// A replay may fill half of the client's queue, so the last view gets a quarter.
static bool take_last_view(client_t *client, const seat_update_t *seat) {
    viewer_t *viewer = &client->viewer;
    if (!viewer->sees_nothing || !seat->last_view_count)
        return true;
    if (!amb_array_reserve(&viewer->last_view, seat->last_view_count))
        return false;
    viewer->last_view.count = 0;
    size_t room_bytes = client->channel.max_queue_bytes / 4;
    for (const last_seen_t *seen = seat->last_view; seen < seat->last_view + seat->last_view_count; seen++) {
        if (!seen->ghost || seen->bytes > room_bytes ||
            !rules_always_relevant(&viewer->policy, &client->instance->entities, seen->ghost))
            continue;
        room_bytes -= seen->bytes;
        amb_array_append(&viewer->last_view, seen->ghost);
    }
    return true;
}

static void note_overdue(client_t *client) {
    client->leaving.is_overdue = population_of(client->instance)->has_endings = true;
}

bool departure_take_seat(client_t *client, const seat_update_t *seat) {
    if (seat->past.is_given && seat->past.ended_ns != AMB_NEVER)
        note_overdue(client);
    return take_last_view(client, seat);
}

static const host_t *holder_of(const client_t *client) {
    return amb_map_get_pointer(&client->instance->hosts_by_serial, client->seat.holder_serial);
}

static bool sees_past_its_end(const client_t *client) {
    return client->viewer.past.ended_ns != AMB_NEVER && !client->viewer.sees_nothing;
}

// A host that answers this version has sent all that it had committed before. False without memory.
static bool raise_barrier(sessions_t *sessions, client_t *client) {
    population_t *population = population_of(client->instance);
    if (!population->barrier && subscription_publish(sessions->workers, client->instance, true))
        population->barrier = client->instance->version;
    client->leaving.barrier = population->barrier;
    return population->barrier != 0;
}

// A client with events that are held back cannot say here how far it has got, so it must resume.
static void stop_seeing(sessions_t *sessions, client_t *client, int64_t now_ns) {
    const host_t *heard = client->leaving.has_heard_holder ? holder_of(client) : NULL;
    if (client->replica.held_events.count)
        client_close(sessions, client, NOT_A_REFUSAL, AMBIT_ESHUTDOWN, "the player's seat has ended");
    else if (!raise_barrier(sessions, client) ||
             !catch_up_fall_behind(client, heard, client->leaving.barrier) ||
             !client_stop_seeing(client, now_ns))
        client_fail(sessions, client, AMBIT_ENOMEM);
}

// After a stall, the tick of a kick may have state from long after it. The holder's replay has the last view
// to show in its place.
void departure_begin_tick(sessions_t *sessions, population_t *population, int64_t now_ns) {
    population->has_endings = false;
    for (size_t i = population->clients.count; i-- > 0;) { // backwards: a client may leave the list
        client_t *client = population->clients.items[i];
        if (sees_past_its_end(client) &&
            (client->leaving.is_overdue ||
             (holder_of(client) &&
              now_ns - client->viewer.past.ended_ns > LATE_NS + population->instance.period_ns)))
            stop_seeing(sessions, client, now_ns);
    }
}

static void close_kicked(sessions_t *sessions, client_t *client) {
    client_close(sessions, client, REFUSED_client_seat, AMBIT_EKICKED, "%s",
                 client->close_text ? client->close_text : ambit_strerror(AMBIT_EKICKED));
    client->closes_when_delivered = true;
}

// A worker remembers one move of a player, so the client must have the token of the last.
static bool has_move_to_make(const client_t *client) {
    const join_t *join = client->join;
    return join && join->is_held &&
           (join->kind != JOIN_MOVE || client->channel.out.delivered >= client->moved_end);
}

static bool has_others_to_hear(const client_t *client, const host_t *holder) {
    const instance_t *instance = client->instance;
    for (size_t i = 0; i < instance->hosts.count; i++)
        if (instance->hosts.items[i] != holder &&
            (!client->leaving.barrier ||
             instance->hosts.items[i]->answered_version < client->leaving.barrier))
            return true;
    return false;
}

static bool lacks_events(const client_t *client, const host_t *holder) {
    const cursors_t *cursors = &client->viewer.cursors;
    return cursors->is_catching_up || has_others_to_hear(client, holder) ||
           (!holder && !client->leaving.has_heard_holder && cursors->list.count);
}

// The holder's events are waited for until a move times out, unless the seat has ended and its holder is
// gone.
static bool is_worth_waiting(const client_t *client, const host_t *holder, int64_t now_ns) {
    if (now_ns - (client->kicked_ns ? client->kicked_ns : client->join->started_ns) < CATCHING_UP_NS)
        return true;
    return !client->leaving.has_heard_holder &&
           (holder ? catch_up_is_behind(client, holder) : !client->viewer.sees_nothing);
}

static void wait_for_events(sessions_t *sessions, client_t *client) {
    if (sees_past_its_end(client))
        note_overdue(client);
    else if (!client->leaving.barrier)
        raise_barrier(sessions, client); // without memory, in the next tick
}

static void release_move(client_t *client, int64_t now_ns) {
    join_t *join = client->join;
    join->is_held = false;
    join->started_ns = join->kind == JOIN_FOLLOW ? now_ns : join->started_ns;
    join_ask(client, now_ns);
}

void departure_end_turn(sessions_t *sessions, client_t *client, int64_t now_ns) {
    if (!client->kicked_ns && !has_move_to_make(client))
        return;
    const host_t *holder = holder_of(client);
    leaving_t *leaving = &client->leaving;
    leaving->has_heard_holder |=
        client->viewer.past.ended_ns != AMB_NEVER && holder && !catch_up_is_behind(client, holder);
    int64_t lost_ns = absentees_last_lost_ns(sessions->workers, client->instance,
                                             leaving->has_heard_holder ? client->seat.holder : "");
    bool lacks = lacks_events(client, holder), may_return = lost_ns && now_ns - lost_ns < CATCHING_UP_NS;
    if ((lacks || may_return) && is_worth_waiting(client, holder, now_ns)) {
        wait_for_events(sessions, client);
        return;
    }
    if (lacks || lost_ns || client->instance->hosts.count < leaving->least_hosts)
        catch_up_tell_missed(sessions, client);
    if (client->kicked_ns)
        close_kicked(sessions, client);
    else
        release_move(client, now_ns);
}

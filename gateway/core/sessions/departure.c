#include "gateway/core/sessions/departure.h"

#include "gateway/core/sessions/catch_up.h"
#include "gateway/core/sessions/join.h"

#define CATCHING_UP_NS (2 * AMB_SECOND) // that a departure waits for a client that is behind

void departure_kick(sessions_t *sessions, client_t *client, const char *text, int64_t now_ns) {
    if (client->kicked_ns)
        return;
    client->kicked_ns = now_ns;
    client_abandon_join(sessions, client, DEPARTURE_QUIT);
    client->replica.may_not_hold = true;
    client->viewer.past.ended_ns = amb_min_ns(client->viewer.past.ended_ns, now_ns);
    client->close_text = strdup(text);
}

// A replay may fill half of the client's queue, so the last view gets a quarter.
bool departure_take_last_view(client_t *client, const seat_update_t *seat) {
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

static bool lacks_events(const client_t *client, const host_t *holder) {
    const cursors_t *cursors = &client->viewer.cursors;
    return cursors->is_catching_up || (!holder && cursors->list.count);
}

// A kicked client must not go on seeing the world while it catches up, unless it has only just come and lacks
// no more than its first tick's events.
static bool must_resume_to_catch_up(const client_t *client, int64_t now_ns) {
    bool is_new = !client->hello.is_returning && now_ns - client->viewer.past.seated_ns < CATCHING_UP_NS;
    return client->kicked_ns && !client->viewer.sees_nothing && !is_new;
}

// The holder's events are waited for until a move times out, unless the seat has ended and its holder is
// gone.
static bool is_worth_waiting(const client_t *client, const host_t *holder, int64_t now_ns) {
    if (now_ns - (client->kicked_ns ? client->kicked_ns : client->join->started_ns) < CATCHING_UP_NS)
        return true;
    return holder ? catch_up_is_behind(client, holder) : !client->viewer.sees_nothing;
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
    const host_t *holder =
        amb_map_get_pointer(&client->instance->hosts_by_serial, client->seat.holder_serial);
    if (lacks_events(client, holder)) {
        if (must_resume_to_catch_up(client, now_ns)) {
            client_close(sessions, client, NOT_A_REFUSAL, AMBIT_ESHUTDOWN, "the player's seat has ended");
            return;
        }
        if (is_worth_waiting(client, holder, now_ns))
            return;
        catch_up_tell_missed(sessions, client);
    } else if (*client->seat.lost_holder && !workers_find(sessions->workers, client->seat.lost_holder)) {
        catch_up_tell_missed(sessions, client); // it may be alive, with events that no replay will bring
    }
    if (client->kicked_ns)
        close_kicked(sessions, client);
    else
        release_move(client, now_ns);
}

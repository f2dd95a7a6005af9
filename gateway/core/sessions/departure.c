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

static void close_kicked(sessions_t *sessions, client_t *client) {
    client_close(sessions, client, REFUSED_client_seat, AMBIT_EKICKED, "%s",
                 client->close_text ? client->close_text : ambit_strerror(AMBIT_EKICKED));
    client->closes_when_delivered = true;
}

// Without the holder's events, a move times out. A kicked client that is behind is sent to resume, and hears
// its events with no view, unless it has only just come and lacks no more than its first tick's.
void departure_end_turn(sessions_t *sessions, client_t *client, int64_t now_ns) {
    join_t *join = client->join;
    if (!client->kicked_ns && !(join && join->is_held))
        return;
    // A worker remembers one move of a player, so the client must have the token of the last.
    if (!client->kicked_ns && join->kind == JOIN_MOVE && client->channel.out.delivered < client->moved_end)
        return;
    const cursors_t *cursors = &client->viewer.cursors;
    const host_t *holder =
        amb_map_get_pointer(&client->instance->hosts_by_serial, client->seat.holder_serial);
    if (cursors->is_catching_up || (!holder && cursors->list.count)) {
        bool goes_on_seeing = client->kicked_ns && !client->viewer.sees_nothing;
        bool is_new = !client->hello.is_returning && now_ns - client->viewer.past.seated_ns < CATCHING_UP_NS;
        if (goes_on_seeing && !is_new) {
            client_close(sessions, client, NOT_A_REFUSAL, AMBIT_ESHUTDOWN, "the player's seat has ended");
            return;
        }
        if (now_ns - (client->kicked_ns ? client->kicked_ns : join->started_ns) < CATCHING_UP_NS)
            return;
        if ((!holder || catch_up_is_behind(client, holder)) && (!client->viewer.sees_nothing || holder))
            return;
        catch_up_tell_missed(sessions, client);
    }
    if (client->kicked_ns) {
        close_kicked(sessions, client);
    } else {
        join->is_held = false;
        join->started_ns = join->kind == JOIN_FOLLOW ? now_ns : join->started_ns;
        join_ask(client, now_ns);
    }
}

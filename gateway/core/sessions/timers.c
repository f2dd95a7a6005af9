#include "gateway/core/sessions/timers.h"

#include "gateway/core/sessions/forward.h"
#include "gateway/core/sessions/resume.h"
#include "gateway/core/sessions/seats.h"

#define CLOSING_NS AMB_SECOND
#define DELIVERING_NS (30 * AMB_SECOND) // that a closed client has to take what it is owed
// Workers remember what they have taken for five minutes, so much older messages must not reach them.
#define LONGEST_STALL_NS (60 * AMB_SECOND)
#define MOVING_ON_NS (2 * AMB_SECOND)
#define ASK_AGAIN_NS (4 * AMB_SECOND) // less than a client's search lasts by default

enum { FINAL_CLOSES = 3 }; // copies of a CLOSE that there is no time to repeat

// One that is silent has probably gone: no worker tells of a trusted client's resume.
static bool may_yet_move(const sessions_t *sessions, const client_t *client, int64_t now_ns) {
    const roster_t *roster = &sessions->workers->roster;
    if (ack_tracker_is_silent(&client->channel.acks, now_ns) || !roster->is_informed)
        return false;
    for (size_t i = 0; i < roster->members.count; i++)
        if (roster->members.items[i]->health != MEMBER_DRAINING && roster->members.items[i] != &roster->self)
            return true; // also a lost one, which may only have stalled
    return false;
}

// A client that has somewhere to go is served until it gets there. Its attempts may use its token up.
static void drain_client(sessions_t *sessions, drain_t *drain, client_t *client, int64_t now_ns) {
    bool is_late = now_ns >= client->deadline_ns;
    if (client->phase != CLIENT_PLAYING || (is_late && !may_yet_move(sessions, client, now_ns))) {
        client_close(sessions, client, NOT_A_REFUSAL, AMBIT_ESHUTDOWN, "the gateway is draining");
    } else if (client->deadline_ns == AMB_NEVER && drain->credit >= 1) {
        drain->credit--;
        client->deadline_ns = now_ns + MOVING_ON_NS;
        resume_move_on(sessions, client, AMB_MOVE_DRAIN, now_ns);
    } else if (is_late && now_ns - client->asked_to_move_ns >= ASK_AGAIN_NS) {
        resume_move_on(sessions, client, AMB_MOVE_DRAIN, now_ns);
    }
}

// Returns whether the client has yet to take what it is owed. If it runs out of time, it is told to resume.
static bool deliver_owed(client_t *client, bool is_last_chance, int64_t now_ns) {
    if (!client->deadline_ns)
        client->deadline_ns = now_ns + DELIVERING_NS;
    bool is_delivered = client->channel.out.delivered >= client->channel.owed_end;
    if (!is_delivered && !is_last_chance && now_ns < client->deadline_ns) {
        channel_send_owed(&client->channel, now_ns);
        return true;
    }
    client->close_error = is_delivered ? client->close_error : AMBIT_ESHUTDOWN;
    client->closes_when_delivered = false;
    client->deadline_ns = 0;
    return false;
}

static void tell_closing_client(sessions_t *sessions, client_t *client, bool is_last_chance, int64_t now_ns) {
    if (client->closes_when_delivered && deliver_owed(client, is_last_chance, now_ns))
        return;
    const char *text = client->close_text ? client->close_text : ambit_strerror(client->close_error);
    for (int i = 0; i < (is_last_chance ? FINAL_CLOSES : 1); i++)
        channel_send_alone(&client->channel, client->close_error, text, now_ns);
    if (!client->deadline_ns)
        client->deadline_ns = now_ns + CLOSING_NS;
    if (!is_last_chance && now_ns < client->deadline_ns)
        return;
    const transport_t *transport = client->channel.transport;
    void *connection = client->channel.connection;
    client_free(sessions, client, DEPARTURE_LOST);
    transport->close(connection);
}

static void tend_client(sessions_t *sessions, drain_t *drain, client_t *client, int64_t now_ns) {
    if (drain->dismissed)
        client_close(sessions, client, NOT_A_REFUSAL, AMBIT_ESHUTDOWN, "the gateway is shutting down");
    else if (drain->draining)
        drain_client(sessions, drain, client, now_ns);
    if (sessions->tended_ns && now_ns - sessions->tended_ns > LONGEST_STALL_NS)
        client_close(sessions, client, NOT_A_REFUSAL, AMBIT_ETIMEOUT, "the gateway has been stalled");
    if (client->phase == CLIENT_NEW && now_ns > client->deadline_ns)
        client_close(sessions, client, REFUSED_client_protocol, AMBIT_ETIMEOUT,
                     "the client sent no HELLO in 10 s");
    seats_tend(sessions, client, now_ns);
    if (client->queues.inputs.count || client->queues.messages.count)
        forward_tend(sessions, client, now_ns);
    if (client->phase == CLIENT_PLAYING)
        resume_tend(sessions, client, now_ns);
    else if (client->phase == CLIENT_CLOSING)
        tell_closing_client(sessions, client, drain->dismissed, now_ns);
    else
        channel_send_alone(&client->channel, 0, "", now_ns);
}

void timers_run(sessions_t *sessions, drain_t *drain, int64_t elapsed_ns, int64_t now_ns) {
    drain->credit = fmod(drain->credit, 1) + drain->clients_per_s * amb_to_seconds(elapsed_ns);
    for (size_t i = sessions->clients.count; i-- > 0;) // backwards: a freed client leaves the list
        tend_client(sessions, drain, sessions->clients.items[i], now_ns);
    sessions->tended_ns = now_ns;
}

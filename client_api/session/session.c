#include "client_api/session/session.h"

#include "base/durations.h"
#include "client_api/session/receive.h"
#include "client_api/session/search.h"

#include <stdio.h>

// Time between two polls beyond this is a pause of the application, and counts towards no timeout.
static const int64_t MAX_POLL_GAP_NS = 500 * AMB_MS;

static const char *const MOVE_CAUSES[] = {"is draining", "has lost the player's worker",
                                          "has found a better one for the player"};

static void lose_current(amb_session_t *session, int error, const char *reason, int64_t now_ns) {
    bool replaced_by_candidate = error == AMBIT_EREPLACED && session->search.was_admitted;
    if (!replaced_by_candidate && !amb_is_worth_resuming(error) && error != AMBIT_ESEAT) {
        amb_session_close(session, error, "%s", reason);
        return;
    }
    if (session->state == AMBIT_CLIENT_STATE_CONNECTED)
        session->failed_gateway = session->current->transport->gateway;
    amb_session_drop_current(session);
    session->search.caused_by_stall = false;
    amb_search_prolong(session, now_ns);
    if (session->state != AMBIT_CLIENT_STATE_CONNECTED)
        return;
    if (error == AMBIT_ESEAT)
        amb_search_fail(session, error, reason);
    else
        amb_search_resume(session, error, reason, now_ns);
}

static void check_current(amb_session_t *session, int64_t now_ns) {
    amb_connection_t *connection = session->current;
    char reason[AMB_REASON_BYTES];
    int error = amb_connection_error(connection, reason);
    bool stalled = amb_connection_is_stalled(connection, amb_to_ns(session->options.silence_s), now_ns);
    if (session->search.caused_by_stall)
        session->search.may_return =
            (!stalled || connection->close.error) && (connection->may_stay || !connection->asked_to_move);
    if (error) {
        lose_current(session, error, reason, now_ns);
        return;
    }
    if (session->state == AMBIT_CLIENT_STATE_CONNECTED && session->options.resume &&
        (stalled || connection->asked_to_move)) {
        session->failed_gateway = connection->transport->gateway;
        snprintf(reason, sizeof reason, "the gateway at %s %s", amb_connection_gateway_text(connection).text,
                 connection->asked_to_move ? MOVE_CAUSES[connection->move_cause] : "is not answering");
        amb_search_resume(session, connection->asked_to_move ? AMBIT_ESHUTDOWN : AMBIT_ETIMEOUT, reason,
                          now_ns);
    } else if (session->search.caused_by_stall && !stalled && !session->search.was_admitted) {
        amb_search_cancel(session);
    }
}

static void send_due(amb_session_t *session, amb_connection_t *connection, int64_t now_ns) {
    amb_replica_t *replica = session->replica;
    if ((amb_connection_is_up(connection) &&
         amb_connection_queue_foci(connection, &replica->foci, replica->period_ns, now_ns)) ||
        (connection->has_seat && amb_outbox_send(&session->outbox, replica, &connection->outgoing, now_ns)))
        amb_session_close(session, AMBIT_ENOMEM, "%s", ambit_strerror(AMBIT_ENOMEM));
    else
        amb_connection_flush(connection, now_ns);
}

static void discount_pause(amb_session_t *session, int64_t now_ns) {
    int64_t gap_ns = now_ns - session->polled_ns;
    session->polled_ns = now_ns;
    if (gap_ns <= MAX_POLL_GAP_NS)
        return;
    session->search.give_up_ns += gap_ns - MAX_POLL_GAP_NS;
    session->search.pause_ns = gap_ns;
    session->search.pause_end_ns = now_ns;
    if (session->current)
        session->current->unanswered_since_ns = session->current->failing_since_ns = AMB_NEVER;
}

// Any step may free either connection, so each step checks the pointer again.
void amb_session_poll(amb_session_t *session, int64_t now_ns) {
    discount_pause(session, now_ns);
    if (session->current)
        amb_session_receive(session, session->current, now_ns);
    if (session->candidate)
        amb_session_receive(session, session->candidate, now_ns);
    if (session->current)
        send_due(session, session->current, now_ns);
    if (session->current)
        check_current(session, now_ns);
    amb_search_poll(session, now_ns);
    if (session->candidate) {
        session->search.was_admitted |= amb_connection_is_up(session->candidate);
        send_due(session, session->candidate, now_ns);
    }
}

int amb_session_check_receipts_can_come(const amb_session_t *session) {
    if (!session->current && !session->search.running)
        return AMBIT_ENOTCONNECTED;
    return amb_events_are_full(&session->replica->events) ? AMBIT_ELIMIT : 0;
}

int64_t amb_session_deadline_ns(const amb_session_t *session, int64_t now_ns) {
    if (session->current && session->current->has_seat &&
        session->outbox.next < session->outbox.messages.count)
        return now_ns;
    int64_t deadline_ns = AMB_NEVER;
    if (session->current) {
        const amb_replica_t *replica = session->replica;
        deadline_ns =
            amb_min_ns(amb_connection_deadline_ns(session->current, now_ns),
                       amb_connection_foci_due_ns(session->current, &replica->foci, replica->period_ns));
        if (session->state == AMBIT_CLIENT_STATE_CONNECTED && session->options.resume)
            deadline_ns = amb_min_ns(deadline_ns, session->current->transport->heard_ns +
                                                      amb_to_ns(session->options.silence_s));
    }
    if (!session->search.running)
        return deadline_ns;
    deadline_ns = amb_min_ns(deadline_ns, session->search.give_up_ns);
    return amb_min_ns(deadline_ns, session->candidate ? amb_connection_deadline_ns(session->candidate, now_ns)
                                                      : session->search.dial_ns);
}

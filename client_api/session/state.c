#include "client_api/session/state.h"

#include "base/durations.h"

#include <assert.h>
#include <stdarg.h>

static void enter_state(amb_session_t *session, ambit_client_state_t state, int error, const char *format,
                        va_list arguments) {
    char reason[AMB_REASON_BYTES]; // the old reason may be among the arguments
    amb_format_line(reason, sizeof reason, format, arguments);
    memcpy(session->reason, reason, strlen(reason) + 1);
    session->state = state;
    session->error = error;
}

void amb_session_set_state(amb_session_t *session, ambit_client_state_t state, int error, const char *format,
                           ...) {
    va_list arguments;
    va_start(arguments, format);
    enter_state(session, state, error, format, arguments);
    va_end(arguments);
}

void amb_session_drop_candidate(amb_session_t *session) {
    amb_connection_free(session->candidate);
    session->candidate = NULL;
}

void amb_session_drop_current(amb_session_t *session) {
    if (!session->current)
        return;

    session->heard_ns = session->current->transport->heard_ns;
    amb_connection_free(session->current);
    session->current = NULL;
}

void amb_session_close(amb_session_t *session, int error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    enter_state(session, AMBIT_CLIENT_STATE_CLOSED, error, format, arguments);
    va_end(arguments);
    if (session->current)
        amb_connection_quit(session->current, session->polled_ns);
    if (session->candidate)
        amb_connection_quit(session->candidate, session->polled_ns);
    amb_session_drop_current(session);
    amb_session_drop_candidate(session);
    session->search.running = false;
    amb_outbox_abandon(&session->outbox, session->replica, error);
    session->stats->inputs_expired_total += amb_inputs_clear(&session->inputs);
}

void amb_session_free(amb_session_t *session) {
    amb_outbox_free(&session->outbox);
    amb_inputs_free(&session->inputs);
    amb_client_schemas_free(&session->schemas);
}

void amb_session_set_connected(amb_session_t *session) {
    session->search = (amb_search_t){0};
    amb_session_set_state(session, AMBIT_CLIENT_STATE_CONNECTED, 0, "%s", "");
}

void amb_session_switch(amb_session_t *session) {
    amb_session_drop_current(session);
    session->current = session->candidate;
    session->candidate = NULL;
    amb_outbox_restart(&session->outbox, session->replica, session->search.is_login);
    amb_session_set_connected(session);
    session->owes_resumed = session->replica->has_world;
}

void amb_session_report_resume(amb_session_t *session, int64_t now_ns) {
    if (!session->owes_resumed)
        return;
    session->owes_resumed = false;
    ambit_client_stats_t *stats = session->stats;
    stats->resumes_total++;
    if (amb_to_seconds(now_ns - session->heard_ns) > stats->longest_gap_s)
        stats->longest_gap_s = amb_to_seconds(now_ns - session->heard_ns);
    amb_log(&session->log, AMBIT_LOG_INFO, "resumed at %s",
            amb_connection_gateway_text(session->current).text);
    amb_events_push(&session->replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_RESUMED});
}

static void validate_connection(const amb_session_t *session, const amb_connection_t *connection) {
    if (!connection)
        return;
    amb_connection_validate(connection);
    const amb_foci_t *foci = &session->replica->foci;
    assert(connection->foci_version <= foci->version && connection->foci_jump <= foci->wanted.jump_number);
}

void amb_session_validate(const amb_session_t *session) {
    bool connecting = session->state == AMBIT_CLIENT_STATE_CONNECTING;
    assert(session->search.running == (connecting || session->state == AMBIT_CLIENT_STATE_RESUMING));
    assert(session->search.running || !session->candidate);
    if (session->state == AMBIT_CLIENT_STATE_CLOSED)
        assert(session->error && !session->current);
    else if (connecting)
        assert(!session->current && !session->replica->has_world);
    else if (session->state == AMBIT_CLIENT_STATE_NEEDS_TOKEN)
        assert(session->replica->has_world || !session->current);
    else
        assert(session->replica->has_world);
    if (session->state == AMBIT_CLIENT_STATE_CONNECTED)
        assert(session->current && !session->error);
    amb_outbox_validate(&session->outbox);
    amb_inputs_validate(&session->inputs);
    validate_connection(session, session->current);
    validate_connection(session, session->candidate);
}

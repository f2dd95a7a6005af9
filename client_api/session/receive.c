#include "client_api/session/receive.h"

#include "client_api/session/search.h"

enum { MAX_BATCHES = 128 }; // in one poll, so that the poll ends even under a flood

// The context in which one poll reads the payloads of one connection.
typedef struct arrival {
    amb_session_t *session;
    amb_connection_t *connection;
    int64_t now_ns;
    bool events_are_full;
    amb_payload_header_t header; // of the payload being read
    const char *part;            // "header", "section" or "message": what is being read, for an error's text
    unsigned part_type;
} arrival_t;

static int take_world(arrival_t *arrival, amb_reader_t *body) {
    amb_session_t *session = arrival->session;
    amb_world_message_t world = amb_read_world(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    if (session->options.profile && session->options.profile != world.format.profile)
        return AMBIT_EPROFILE;
    bool is_login = session->search.is_login;
    bool resumed = arrival->connection == session->candidate && session->replica->has_world;
    if (arrival->connection == session->candidate)
        amb_session_switch(session);
    amb_replica_t *replica = session->replica;
    uint32_t stay = replica->stay;
    int error = amb_replica_enter_world(replica, &world);
    arrival->connection->has_seat = false;
    if (replica->stay != stay)
        session->stats->inputs_expired_total += amb_inputs_clear(&session->inputs);
    if (!error && !world.has_ended)
        amb_session_report_resume(session, arrival->now_ns);
    if (error || !resumed)
        return error;
    if (is_login)
        amb_events_push(&replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_EVENTS_MISSED});
    // The old connection is gone, so the cursors cannot move any more.
    return amb_cursors_write_heard(&replica->cursors, &arrival->connection->outgoing) ? 0 : AMBIT_ENOMEM;
}

// From here on the connection carries inputs and messages. Inputs for an earlier seat may have reached it.
static void note_seat(amb_session_t *session, amb_connection_t *connection) {
    uint32_t tag = session->replica->seat.tag;
    if (session->inputs_seat_tag && session->inputs_seat_tag != tag)
        session->stats->inputs_expired_total += amb_inputs_clear(&session->inputs);
    session->inputs_seat_tag = tag;
    session->inputs.period_ns = session->replica->period_ns;
    if (!connection->inputs)
        amb_inputs_restart(&session->inputs);
    connection->inputs = &session->inputs;
    connection->has_seat = true;
}

static int take_notice(amb_session_t *session, amb_reader_t *body) {
    amb_notice_t notice = amb_read_notice(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    amb_events_push(
        &session->replica->events,
        &(ambit_client_event_t){.type = AMBIT_CLIENT_NOTICE, .error = notice.error, .text = notice.text});
    return 0;
}

// After a move, a candidate with the earlier token would resume the seat that the player has left. That seat
// does not know which messages the new one takes once this token is acknowledged.
static bool token_is_for_another_stay(const amb_session_t *session) {
    return session->resume_token_stay != session->replica->stay;
}

// A draining gateway sends another token when it hears of another member, and when it asks again.
static bool token_may_name_better_gateways(const amb_session_t *session) {
    return session->current->asked_to_move && session->current->move_cause == AMB_MOVE_DRAIN &&
           session->candidate && !session->candidate->transport->token_may_be_spent;
}

static void note_new_token(amb_session_t *session, int64_t now_ns) {
    if (!session->search.is_login &&
        (token_is_for_another_stay(session) || token_may_name_better_gateways(session))) {
        amb_session_drop_candidate(session);
        session->search.dial_ns = now_ns;
        amb_search_prolong(session, now_ns);
    }
    session->resume_token_stay = session->replica->stay;
}

// A gateway that sends a token before WORLD is passing the search on, with a copy of the token that it took.
static int take_resume_token(const arrival_t *arrival, amb_reader_t *body) {
    amb_session_t *session = arrival->session;
    uint8_t token[AMBIT_TOKEN_BYTES];
    amb_read_resume_token(body, token);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    bool passes_on = arrival->connection == session->candidate;
    if (!passes_on)
        note_new_token(session, arrival->now_ns);
    if (passes_on && session->search.is_login) {
        memcpy(session->login_token, token, sizeof token);
    } else if (!passes_on || arrival->now_ns < session->search.passing_end_ns) {
        memcpy(session->resume_token, token, sizeof token);
        session->has_resume_token = true;
    }
    return 0;
}

static int take_from_current(arrival_t *arrival, uint8_t type, amb_reader_t *body) {
    amb_session_t *session = arrival->session;
    if (type == AMB_MESSAGE_RECEIPT)
        return amb_outbox_take_receipt(&session->outbox, session->replica, body);
    int error = amb_replica_take_message(session->replica, type, body, &arrival->header);
    if (!error && type == AMB_MESSAGE_SEAT)
        note_seat(session, arrival->connection);
    return error;
}

static int take_message(arrival_t *arrival, uint8_t type, amb_reader_t *body) {
    amb_session_t *session = arrival->session;
    arrival->part = "message";
    arrival->part_type = type;
    switch (type) {
    case AMB_MESSAGE_WORLD:
        return take_world(arrival, body);
    case AMB_MESSAGE_SCHEMA:
        return amb_client_schemas_take(&session->schemas, body, session->options.want_world_schemas);
    case AMB_MESSAGE_NOTICE:
        return take_notice(session, body);
    case AMB_MESSAGE_RESUME_TOKEN:
        return take_resume_token(arrival, body);
    case AMB_MESSAGE_MOVE_ON:
        arrival->connection->asked_to_move = true;
        arrival->connection->move_cause = amb_read_move_on(body);
        arrival->connection->may_stay = arrival->connection->move_cause != AMB_MOVE_DRAIN;
        return 0;
    default:
        if (arrival->connection == session->current)
            return take_from_current(arrival, type, body);
        // A candidate has not sent WORLD, which must come before any message about the world.
        return type > AMB_MESSAGE_WORLD && type <= AMB_MESSAGE_VIEW ? AMBIT_EPROTOCOL : 0;
    }
}

static int take_segment(arrival_t *arrival, amb_reader_t *segment) {
    amb_stream_receiver_t *stream = &arrival->connection->incoming;
    int error = amb_stream_take_segment(stream, segment);
    while (!error) {
        uint8_t type;
        amb_reader_t body;
        int found = amb_stream_next_message(stream, AMB_MAX_STREAM_MESSAGE_BYTES, &type, &body);
        if (found <= 0)
            return found == AMBIT_ELIMIT ? AMBIT_EPROTOCOL : found;
        error = take_message(arrival, type, &body);
    }
    return error;
}

static int take_section(arrival_t *arrival, uint8_t type, amb_reader_t *body) {
    arrival->part = "section";
    arrival->part_type = type;
    if (type == AMB_SECTION_SEGMENT)
        return take_segment(arrival, body);
    int error = amb_connection_take_section(arrival->connection, type, body, arrival->now_ns);
    if (error || arrival->connection != arrival->session->current)
        return error;
    return amb_replica_take_section(arrival->session->replica, type, body, &arrival->header);
}

// While the event queue is full, only the sections about the connection itself are taken. The payload is then
// not acknowledged, so the gateway sends the lost state again.
static int take_payload(void *context, const uint8_t *bytes, size_t size) {
    arrival_t *arrival = context;
    amb_session_t *session = arrival->session;
    amb_reader_t payload = amb_reader(bytes, size), body;
    arrival->part = "header";
    arrival->part_type = 0;
    arrival->header = amb_read_payload_header(&payload);
    int error = 0;
    for (uint8_t type; !error && !payload.failed && amb_next_section(&payload, &type, &body);)
        error = arrival->events_are_full
                    ? amb_connection_take_section(arrival->connection, type, &body, arrival->now_ns)
                    : take_section(arrival, type, &body);
    if (error || payload.failed)
        return error ? error : AMBIT_EPROTOCOL;
    if (arrival->events_are_full) {
        session->stats->payloads_unacknowledged_total++;
        return 0;
    }
    if (arrival->connection == session->current)
        amb_replica_take_header(session->replica, &arrival->header);
    amb_connection_note_payload(arrival->connection, &arrival->header, arrival->now_ns);
    return session->replica->events.failed ? AMBIT_ENOMEM : 0;
}

static void close_with_error(const arrival_t *arrival, int error) {
    amb_session_t *session = arrival->session;
    if (error == AMBIT_EPROTOCOL)
        amb_session_close(session, error, "the gateway at %s broke the protocol, in or after a %s of type %u",
                          amb_connection_gateway_text(arrival->connection).text, arrival->part,
                          arrival->part_type);
    else if (error == AMBIT_ELIMIT)
        amb_session_close(session, error,
                          "the view has outgrown max_entities, which is %u; raise it or shrink the foci",
                          session->options.max_entities);
    else if (error == AMBIT_ESCHEMA)
        amb_session_close(session, error, "%s", session->schemas.conflict.text);
    else if (error == AMBIT_EPROFILE)
        amb_session_close(session, error,
                          "the client asks for the %s profile, but the world has the other one",
                          session->options.profile == AMBIT_PROFILE_LARGE ? "large" : "compact");
    else
        amb_session_close(session, error, "%s", ambit_strerror(error));
}

static void warn_of_unread_events(amb_session_t *session) {
    if (!session->warned_of_events)
        amb_log(&session->log, AMBIT_LOG_WARNING,
                "%zu events are waiting and max_events is %u, so the view stands still; read them all after "
                "each poll, or set ignored_events",
                session->replica->events.queue.count, session->options.max_events);
    session->warned_of_events = true;
}

void amb_session_receive(amb_session_t *session, amb_connection_t *connection, int64_t now_ns) {
    const amb_events_t *events = &session->replica->events;
    arrival_t arrival = {.session = session,
                         .connection = connection,
                         .now_ns = now_ns,
                         .events_are_full = amb_events_are_full(events)};
    if (arrival.events_are_full)
        warn_of_unread_events(session);
    for (int batch = 0; batch < MAX_BATCHES; batch++) {
        int result = connection->ops->receive(connection->transport, now_ns, take_payload, &arrival);
        if (result < 0)
            close_with_error(&arrival, result);
        // If this poll has filled the event queue, further payloads wait in the transport for the next poll.
        if (result <= 0 || (!arrival.events_are_full && amb_events_are_full(events)))
            return;
    }
}

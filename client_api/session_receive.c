// From a link's socket to the replica: datagrams, their sections, and the messages that segments complete.
#include "client_api/session.h"

#include "proto/token.h"

// A poll ends even under a flood.
enum { MAX_BATCHES = 128 };

// One payload on its way in.
typedef struct arrival {
    amb_session_t *session;
    amb_link_t *link;
    amb_payload_header_t header;
    int64_t now_ns;
    const char *part; // what was being read, for an error's text
    unsigned part_type;
} arrival_t;

static int take_world(arrival_t *arrival, amb_reader_t *body) {
    amb_session_t *session = arrival->session;
    amb_world_message_t world = amb_read_world(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    if (session->options.profile && session->options.profile != world.format.profile)
        return AMBIT_EPROFILE;
    bool resumed = arrival->link == session->dialing && amb_session_switch(session, arrival->now_ns);
    int error = amb_replica_enter_world(session->replica, &world);
    if (error)
        return error;
    if (resumed) {
        amb_events_push(&session->replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_RESUMED,
                                                                           .number = session->unconfirmed});
        session->unconfirmed = 0;
    }
    return 0;
}

static int take_notice(amb_session_t *session, amb_reader_t *body) {
    char text[AMB_TEXT_BYTES];
    int error = -amb_read_u8(body);
    amb_read_text(body, text, sizeof text);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    amb_events_push(&session->replica->events,
                    &(ambit_client_event_t){.type = AMBIT_CLIENT_NOTICE, .error = error, .text = text});
    return 0;
}

static int take_resume_token(amb_session_t *session, amb_reader_t *body) {
    uint8_t token[AMBIT_TOKEN_BYTES] = {0};
    amb_connect_token_t parsed;
    if (amb_reader_left(body) > sizeof token)
        return AMBIT_EPROTOCOL;
    amb_read_bytes(body, token, amb_reader_left(body));
    if (amb_token_read(token, &parsed))
        return AMBIT_EPROTOCOL;
    memcpy(session->resume_token, token, sizeof token);
    session->has_resume_token = true;
    return 0;
}

static int take_message(arrival_t *arrival, uint8_t type, amb_reader_t *body) {
    amb_session_t *session = arrival->session;
    arrival->part = "message";
    arrival->part_type = type;
    switch (type) {
    case AMB_MESSAGE_WORLD:
        return take_world(arrival, body);
    case AMB_MESSAGE_NOTICE:
        return take_notice(session, body);
    case AMB_MESSAGE_RESUME_TOKEN:
        return take_resume_token(session, body);
    case AMB_MESSAGE_MOVE_ON:
        arrival->link->asked_to_move = true;
        arrival->link->may_stay = amb_reader_left(body) && amb_read_u8(body);
        return 0;
    default:
        if (arrival->link == session->playing)
            return amb_replica_take_message(session->replica, type, body, &arrival->header);
        return type > AMB_MESSAGE_WORLD && type <= AMB_MESSAGE_VIEW ? AMBIT_EPROTOCOL : 0;
    }
}

static int take_segment(arrival_t *arrival, amb_reader_t *segment) {
    amb_stream_receiver_t *stream = &arrival->link->incoming;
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
    int error = amb_link_take_section(arrival->link, type, body, arrival->now_ns);
    if (error || arrival->link != arrival->session->playing)
        return error;
    return amb_replica_take_section(arrival->session->replica, type, body, &arrival->header);
}

// While the application leaves its events unread, only what concerns the link itself is taken. The payload
// is not acknowledged, so the gateway sends again what matters.
static int take_payload(arrival_t *arrival, const amb_netcode_packet_t *packet, bool refusing) {
    amb_session_t *session = arrival->session;
    amb_reader_t payload = amb_reader(packet->body, packet->size), body;
    arrival->header = amb_read_payload_header(&payload);
    int error = 0;
    for (uint8_t type; !error && !payload.failed && amb_next_section(&payload, &type, &body);)
        error = refusing ? amb_link_take_section(arrival->link, type, &body, arrival->now_ns)
                         : take_section(arrival, type, &body);
    if (error || payload.failed)
        return error ? error : AMBIT_EPROTOCOL;
    if (refusing) {
        session->stats->payloads_unacknowledged_total++;
        return 0;
    }
    if (arrival->link == session->playing)
        amb_replica_take_header(session->replica, &arrival->header);
    amb_link_note_payload(arrival->link, &arrival->header, arrival->now_ns);
    return session->replica->events.failed ? AMBIT_ENOMEM : 0;
}

static void close_over(const arrival_t *arrival, int error) {
    amb_session_t *session = arrival->session;
    if (error == AMBIT_EPROTOCOL)
        amb_session_close(session, error, "the gateway at %s broke the protocol, in or after a %s of type %u",
                          amb_link_gateway(arrival->link).text, arrival->part, arrival->part_type);
    else if (error == AMBIT_ELIMIT)
        amb_session_close(session, error,
                          "the view has outgrown max_entities, which is %u; raise it or shrink the foci",
                          session->options.max_entities);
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

void amb_session_receive(amb_session_t *session, amb_link_t *link, int64_t now_ns) {
    amb_datagram_t datagrams[AMB_RECEIVE_BATCH];
    amb_netcode_packet_t packet;
    const amb_events_t *events = &session->replica->events;
    bool refusing = amb_events_are_full(events);
    if (refusing)
        warn_of_unread_events(session);
    for (int batch = 0; batch < MAX_BATCHES; batch++) {
        size_t count = session->io.receive(session->io.context, link->socket, datagrams);
        for (size_t i = 0; i < count; i++) {
            if (!amb_link_unseal(link, &datagrams[i], now_ns, &packet))
                continue;
            arrival_t arrival = {.session = session, .link = link, .now_ns = now_ns, .part = "header"};
            int error = take_payload(&arrival, &packet, refusing);
            if (error) {
                close_over(&arrival, error);
                return;
            }
        }
        // What a queue that has just filled cannot take waits in the socket for the next poll.
        if (count < AMB_RECEIVE_BATCH || (!refusing && amb_events_are_full(events)))
            return;
    }
}

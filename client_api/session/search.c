#include "client_api/session/search.h"

#include "base/durations.h"

#include <inttypes.h>
#include <stdio.h>

// The local clock may be wrong, so a token that seems to have expired is still tried, briefly.
static const int64_t EXPIRED_TOKEN_TIMEOUT_NS = 1500 * AMB_MS;

static const int64_t LONGEST_PASSING_NS = 30 * AMB_SECOND;

// Negative if the token has not expired, or there is no wall clock.
static int64_t expired_for_s(const amb_session_t *session, const amb_connection_t *connection) {
    uint64_t expires_s = connection->transport->expires_unix_s;
    int64_t now_s = session->io.unix_s ? session->io.unix_s(session->io.context) : -1;
    return now_s >= 0 && (uint64_t)now_s >= expires_s ? now_s - (int64_t)expires_s : -1;
}

// Long enough to try every address once.
static int64_t search_timeout_ns(const amb_session_t *session, const amb_connection_t *connection) {
    int64_t wanted_ns = amb_to_ns(session->options.connect_timeout_s);
    if (expired_for_s(session, connection) >= 0)
        wanted_ns = amb_min_ns(wanted_ns, EXPIRED_TOKEN_TIMEOUT_NS);
    return amb_max_ns(wanted_ns, connection->transport->address_count * AMB_HANDSHAKE_TIMEOUT_NS);
}

// Opens a new candidate. `previous` is the transport of a candidate that failed with this token, or NULL.
static int dial(amb_session_t *session, const uint8_t *token, amb_transport_t *previous, int64_t now_ns) {
    amb_transport_options_t options = {.io = &session->io,
                                       .stats = session->stats,
                                       .token = token,
                                       .failed_gateway = &session->failed_gateway,
                                       .keeps_order = token == session->resume_token && !previous,
                                       .previous = previous};
    amb_hello_t hello = {.version = AMB_CLIENT_PROTOCOL_VERSION,
                         .profile = session->options.profile,
                         .codecs = AMB_ALL_CODECS,
                         .is_returning = session->replica->has_world,
                         .sender = session->sender,
                         .attempt = ++session->attempt,
                         .wants_schemas = session->options.want_world_schemas,
                         .schema_hash = session->schemas.own ? ambit_schema_hash(session->schemas.own) : 0,
                         .checked_hash = session->schemas.checked_hash};
    amb_connection_t *connection;
    int error = amb_connection_open(&session->transport_ops, &options, &hello, now_ns, &connection);
    if (error)
        return error;
    session->search.tries = previous ? session->search.tries + previous->tries : 0;
    amb_session_drop_candidate(session);
    session->candidate = connection;
    if (session->options.socket_opened && !connection->transport->socket_is_reused)
        session->options.socket_opened(session->options.socket_context, connection->transport->socket);
    return 0;
}

static const uint8_t *search_token(const amb_session_t *session) {
    return session->search.is_login ? session->login_token : session->resume_token;
}

int amb_search_log_in(amb_session_t *session, const uint8_t *token, int64_t now_ns) {
    int error = dial(session, token, NULL, now_ns);
    if (error)
        return error;
    memcpy(session->login_token, token, sizeof session->login_token);
    session->search = (amb_search_t){.running = true,
                                     .is_login = true,
                                     .was_admitted = session->search.was_admitted,
                                     .give_up_ns = now_ns + search_timeout_ns(session, session->candidate)};
    session->polled_ns = now_ns;
    if (session->replica->has_world)
        amb_session_set_state(session, AMBIT_CLIENT_STATE_RESUMING, 0, "logging in with a new token");
    else
        amb_session_set_state(session, AMBIT_CLIENT_STATE_CONNECTING, 0, "%s", "");
    return 0;
}

void amb_search_cancel(amb_session_t *session) {
    // Ask for a new resume token: the candidate may have used up the last one, or tied it to its own socket.
    amb_stream_write(&session->current->outgoing, AMB_MESSAGE_RENEW, NULL, 0, NULL, 0);
    amb_session_drop_candidate(session);
    amb_session_set_connected(session);
}

// Whether a pause of the application may have cost a login its token. A new token would then succeed.
static bool pause_may_have_cost_token(const amb_search_t *search, int error) {
    return search->is_login && search->pause_ns && (search->token_may_be_spent || error == AMBIT_EEXPIRED);
}

// A move that fails is no reason to leave a gateway that serves the player.
static bool may_stay_after(const amb_session_t *session, int error) {
    const amb_connection_t *current = session->current;
    if (!current || session->search.is_login)
        return false;
    if (!session->search.caused_by_stall)
        return current->may_stay || error != AMBIT_ESEAT;
    return error != AMBIT_ESEAT &&
           !amb_connection_is_stalled(current, amb_to_ns(session->options.silence_s), session->polled_ns);
}

void amb_search_fail(amb_session_t *session, int error, const char *reason) {
    session->search.running = false;
    amb_session_drop_candidate(session);
    bool may_stay = may_stay_after(session, error);
    bool token_would_help = session->replica->has_world || pause_may_have_cost_token(&session->search, error);
    if (token_would_help && session->options.ask_for_tokens && !may_stay) {
        amb_session_set_state(session, AMBIT_CLIENT_STATE_NEEDS_TOKEN, error, "%s", reason);
        amb_events_push(&session->replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_NEED_TOKEN,
                                                                           .error = error,
                                                                           .text = session->reason});
    } else if (may_stay || (session->current && !session->search.caused_by_stall)) {
        // No other gateway takes the player, so stay with the current one for as long as it serves.
        session->current->asked_to_move = false;
        amb_search_cancel(session);
    } else {
        amb_session_close(session, error, "%s", reason);
    }
}

// A gateway does not answer a token that it cannot use, so after silence the reason lists the likely causes.
static void give_up(amb_session_t *session) {
    const amb_connection_t *connection = session->candidate;
    char reason[AMB_REASON_BYTES], others[48] = "";
    amb_address_text_t first;
    amb_address_format(connection ? &connection->transport->first_address : &session->failed_gateway,
                       first.text);
    if (connection && connection->transport->address_count > 1)
        snprintf(others, sizeof others, " (or at %u more addresses)",
                 connection->transport->address_count - 1);
    int error = AMBIT_ETIMEOUT;
    if (session->search.found_full) {
        error = AMBIT_EFULL;
        snprintf(reason, sizeof reason, "no room at %s%s: the gateway is full or draining", first.text,
                 others);
    } else if (connection && expired_for_s(session, connection) >= 0) {
        error = AMBIT_EEXPIRED;
        snprintf(reason, sizeof reason, "the token expired %" PRId64 " s ago; get a new one",
                 expired_for_s(session, connection));
    } else if (pause_may_have_cost_token(&session->search, error)) {
        snprintf(reason, sizeof reason,
                 "the login at %s%s was lost after a pause of %.1f s between polls, and its token is used; "
                 "get a new one",
                 first.text, others, amb_to_seconds(session->search.pause_ns));
    } else {
        snprintf(reason, sizeof reason, "no gateway at %s%s%s", first.text, others,
                 session->search.is_login ? ": nothing answers; a gateway also ignores a token that is used, "
                                            "or is made for another key or address"
                                          : " answers any more");
    }
    amb_search_fail(session, error, reason);
}

void amb_search_resume(amb_session_t *session, int error, const char *reason, int64_t now_ns) {
    if (!session->options.resume) {
        amb_session_close(session, error, "%s", reason);
        return;
    }
    amb_session_set_state(session, AMBIT_CLIENT_STATE_RESUMING, error, "%s", reason);
    amb_log(&session->log, AMBIT_LOG_INFO, "resuming: %s", session->reason);
    bool may_stay = session->current && session->current->may_stay;
    session->search = (amb_search_t){.running = true,
                                     .caused_by_stall = session->current && error == AMBIT_ETIMEOUT,
                                     .may_return = may_stay,
                                     .dial_ns = now_ns,
                                     .passing_end_ns = may_stay ? now_ns : now_ns + LONGEST_PASSING_NS,
                                     .give_up_ns = now_ns + amb_to_ns(session->options.connect_timeout_s)};
    if (!session->has_resume_token && !session->current)
        amb_search_fail(session, error, reason);
}

void amb_search_prolong(amb_session_t *session, int64_t now_ns) {
    amb_search_t *search = &session->search;
    if (search->running && !search->is_login)
        search->give_up_ns =
            amb_max_ns(search->give_up_ns, now_ns + amb_to_ns(session->options.connect_timeout_s));
}

// How long a candidate that was admitted may be silent. The next one has a new socket, so its token is void
// wherever it has been shown. Giving up early is of use only if there is a gateway that has not seen it.
static int64_t patience_ns(const amb_session_t *session) {
    const amb_search_t *search = &session->search;
    const amb_transport_t *transport = session->candidate->transport;
    uint32_t useless = search->tries + transport->tries + !search->may_return;
    bool has_choice = !search->is_login && useless < transport->address_count;
    const ambit_client_options_t *options = &session->options;
    return amb_to_ns(has_choice ? options->silence_s : options->connect_timeout_s);
}

// Whether the pause that this poll ends was long enough for the gateway to drop a login that it had admitted.
// The packets that waited in the socket are then no sign of life.
static bool login_timed_out_in_pause(const amb_session_t *session, int64_t now_ns) {
    const amb_search_t *search = &session->search;
    return search->is_login && amb_connection_is_up(session->candidate) && search->pause_end_ns == now_ns &&
           search->pause_ns >= session->candidate->transport->timeout_ns;
}

static void check_candidate(amb_session_t *session, int64_t now_ns) {
    amb_connection_t *connection = session->candidate;
    amb_search_t *search = &session->search;
    char reason[AMB_REASON_BYTES];
    int error = amb_connection_error(connection, reason);
    search->found_full |= connection->transport->any_denied || error == AMBIT_EFULL;
    search->token_may_be_spent |= connection->transport->token_may_be_spent;
    if (error == AMBIT_ESEAT) {
        amb_search_fail(session, error, reason);
        return;
    }
    // The worker no longer has the seat that ended, so no WORLD and no events have come before the kick.
    if (error == AMBIT_EKICKED && session->replica->has_world)
        amb_events_push(&session->replica->events,
                        &(ambit_client_event_t){.type = AMBIT_CLIENT_EVENTS_MISSED});
    if (error && !amb_is_worth_resuming(error)) {
        amb_session_close(session, error, "%s", reason);
        return;
    }
    // A gateway that has admitted the client may wait for a worker without limit, as long as it keeps
    // talking.
    bool admitted = amb_connection_is_up(connection);
    bool dropped = login_timed_out_in_pause(session, now_ns);
    int64_t silent_ns = now_ns - amb_max_ns(connection->transport->heard_ns, search->pause_end_ns);
    if (!error && admitted && !dropped && silent_ns < patience_ns(session)) {
        search->give_up_ns = now_ns + search_timeout_ns(session, connection);
    } else if (connection->close.error && connection->transport->address_count == 1) {
        amb_search_fail(session, error, reason); // the token's only gateway will not take it a second time
    } else if (now_ns >= search->give_up_ns || connection->transport->state == AMB_TRANSPORT_TOKEN_EXPIRED ||
               (search->is_login && connection->transport->state == AMB_TRANSPORT_DENIED) ||
               (dropped && connection->transport->address_count == 1)) {
        give_up(session);
    } else if (admitted || (error && now_ns - connection->transport->heard_ns >= AMB_HANDSHAKE_TIMEOUT_NS)) {
        session->failed_gateway = connection->transport->gateway;
        if (dial(session, search_token(session), connection->transport, now_ns))
            amb_session_drop_candidate(session);
    }
}

// Also retries a dial that failed for want of a socket or of memory.
static void dial_again(amb_session_t *session, int64_t now_ns) {
    amb_search_t *search = &session->search;
    if (now_ns >= search->give_up_ns) {
        give_up(session);
    } else if (now_ns >= search->dial_ns) {
        search->dial_ns = now_ns + AMB_HANDSHAKE_TIMEOUT_NS;
        if (search->is_login || session->has_resume_token)
            dial(session, search_token(session), NULL, now_ns);
    }
}

void amb_search_poll(amb_session_t *session, int64_t now_ns) {
    if (session->candidate)
        check_candidate(session, now_ns);
    if (session->search.running && !session->candidate)
        dial_again(session, now_ns);
}

// When to look for another gateway, and when to give up.
#include "client_api/session.h"

#include "grid/base/durations.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

// A local clock may be wrong, so a token that it calls expired is still tried, briefly.
static const int64_t EXPIRED_PATIENCE_NS = 1500 * AMB_MS;
// An application that takes longer between polls was not listening, and that time does not count.
static const int64_t MAX_POLL_GAP_NS = 500 * AMB_MS;

typedef struct address_text {
    char text[AMB_ADDRESS_TEXT_BYTES];
} address_text_t;

static address_text_t gateway_of(const amb_link_t *link) {
    address_text_t address;
    amb_address_format(amb_netcode_client_server(&link->netcode), address.text);
    return address;
}

static void enter_state(amb_session_t *session, ambit_client_state_t state, int error, const char *format,
                        va_list arguments) {
    char reason[AMB_REASON_BYTES]; // the old one may be among the arguments
    amb_format_line(reason, sizeof reason, format, arguments);
    memcpy(session->reason, reason, strlen(reason) + 1);
    session->state = state;
    session->error = error;
}

__attribute__((format(printf, 4, 5))) static void
set_state(amb_session_t *session, ambit_client_state_t state, int error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    enter_state(session, state, error, format, arguments);
    va_end(arguments);
}

static void drop_dialing(amb_session_t *session) {
    amb_link_free(session->dialing);
    session->dialing = NULL;
}

static void drop_playing(amb_session_t *session) {
    if (!session->playing)
        return;
    session->unconfirmed += session->playing->message_ends.count;
    session->heard_ns = session->playing->netcode.heard_ns;
    amb_link_free(session->playing);
    session->playing = NULL;
}

void amb_session_close(amb_session_t *session, int error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    enter_state(session, AMBIT_CLIENT_STATE_CLOSED, error, format, arguments);
    va_end(arguments);
    if (session->playing)
        amb_link_quit(session->playing, session->polled_ns);
    if (session->dialing)
        amb_link_quit(session->dialing, session->polled_ns);
    drop_playing(session);
    drop_dialing(session);
    session->search.active = false;
}

static void settle(amb_session_t *session) {
    session->search = (amb_search_t){0};
    set_state(session, AMBIT_CLIENT_STATE_CONNECTED, 0, "%s", "");
}

bool amb_session_switch(amb_session_t *session, int64_t now_ns) {
    drop_playing(session);
    session->playing = session->dialing;
    session->dialing = NULL;
    settle(session);
    if (!session->replica->has_world)
        return false;
    ambit_client_stats_t *stats = session->stats;
    stats->resumes_total++;
    if (amb_to_seconds(now_ns - session->heard_ns) > stats->longest_gap_s)
        stats->longest_gap_s = amb_to_seconds(now_ns - session->heard_ns);
    amb_log(&session->log, AMBIT_LOG_INFO, "resumed at %s", gateway_of(session->playing).text);
    return true;
}

// The search

static int64_t expired_for_s(const amb_session_t *session, const amb_link_t *link) {
    uint64_t expires_s = link->netcode.token.request.expires_unix_s;
    int64_t now_s = session->io.unix_s ? session->io.unix_s(session->io.context) : -1;
    return now_s >= 0 && (uint64_t)now_s >= expires_s ? now_s - (int64_t)expires_s : -1;
}

// Long enough to try every address once.
static int64_t patience_ns(const amb_session_t *session, const amb_link_t *link) {
    int64_t wanted_ns = amb_to_ns(session->options.connect_timeout_s);
    if (expired_for_s(session, link) >= 0)
        wanted_ns = amb_min_ns(wanted_ns, EXPIRED_PATIENCE_NS);
    return amb_max_ns(wanted_ns, link->netcode.token.session.servers.count * AMB_ADDRESS_PATIENCE_NS);
}

static int dial(amb_session_t *session, const uint8_t *token, amb_link_t *socket_donor, int64_t now_ns) {
    amb_link_options_t options = {.io = &session->io,
                                  .stats = session->stats,
                                  .token = token,
                                  .last_resort = &session->last_resort,
                                  .profile = session->options.profile,
                                  .is_returning = session->replica->has_world,
                                  .socket_donor = socket_donor};
    amb_link_t *link;
    int error = amb_link_open(&options, now_ns, &link);
    if (error)
        return error;
    drop_dialing(session);
    session->dialing = link;
    if (session->options.socket_opened && !socket_donor)
        session->options.socket_opened(session->options.socket_context, link->socket);
    return 0;
}

static const uint8_t *search_token(const amb_session_t *session) {
    return session->search.is_login ? session->login_token : session->resume_token;
}

int amb_session_log_in(amb_session_t *session, const uint8_t *token, int64_t now_ns) {
    int error = dial(session, token, NULL, now_ns);
    if (error)
        return error;
    memcpy(session->login_token, token, sizeof session->login_token);
    session->search = (amb_search_t){.active = true,
                                     .is_login = true,
                                     .responded = session->search.responded,
                                     .give_up_ns = now_ns + patience_ns(session, session->dialing)};
    session->polled_ns = now_ns;
    if (session->replica->has_world)
        set_state(session, AMBIT_CLIENT_STATE_RESUMING, 0, "logging in with a new token");
    return 0;
}

static void fail_search(amb_session_t *session, int error, const char *reason) {
    session->search.active = false;
    drop_dialing(session);
    bool may_stay = session->playing && session->playing->may_stay && !session->search.for_health &&
                    !session->search.is_login;
    if (session->replica->has_world && session->options.ask_for_tokens && !may_stay) {
        set_state(session, AMBIT_CLIENT_STATE_NEEDS_TOKEN, error, "%s", reason);
        amb_events_push(&session->replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_NEED_TOKEN,
                                                                           .error = error,
                                                                           .text = session->reason});
    } else if (session->playing && !session->search.for_health) {
        // With nowhere to send us, the gateway still serves for as long as it can.
        session->playing->asked_to_move = false;
        settle(session);
    } else {
        amb_session_close(session, error, "%s", reason);
    }
}

// Names the cause as well as silence allows: a gateway does not answer a token that it cannot use.
static void give_up(amb_session_t *session) {
    const amb_link_t *link = session->dialing;
    char reason[AMB_REASON_BYTES], others[48] = "";
    address_text_t first;
    amb_address_format(link ? &link->netcode.token.session.servers.items[0] : &session->last_resort,
                       first.text);
    if (link && link->netcode.token.session.servers.count > 1)
        snprintf(others, sizeof others, " (or at %u more addresses)",
                 link->netcode.token.session.servers.count - 1);
    int error = AMBIT_ETIMEOUT;
    if (session->search.refused) {
        error = AMBIT_EFULL;
        snprintf(reason, sizeof reason, "no room at %s%s: the gateway is full or draining", first.text,
                 others);
    } else if (link && expired_for_s(session, link) >= 0) {
        error = AMBIT_EEXPIRED;
        snprintf(reason, sizeof reason, "the token expired %" PRId64 " s ago; get a new one",
                 expired_for_s(session, link));
    } else {
        snprintf(reason, sizeof reason, "no gateway at %s%s%s", first.text, others,
                 session->search.is_login ? ": nothing answers; a gateway also ignores a token that is used, "
                                            "or is made for another key or address"
                                          : " answers any more");
    }
    fail_search(session, error, reason);
}

static void start_resuming(amb_session_t *session, int error, const char *reason, int64_t now_ns) {
    if (!session->options.resume) {
        amb_session_close(session, error, "%s", reason);
        return;
    }
    set_state(session, AMBIT_CLIENT_STATE_RESUMING, error, "%s", reason);
    amb_log(&session->log, AMBIT_LOG_INFO, "resuming: %s", session->reason);
    session->search = (amb_search_t){.active = true,
                                     .for_health = session->playing && error == AMBIT_ETIMEOUT,

                                     .dial_ns = now_ns,
                                     .give_up_ns = now_ns + amb_to_ns(session->options.connect_timeout_s)};
    if (!session->has_resume_token && !session->playing)
        fail_search(session, error, reason);
}

static bool is_worth_resuming(int error) {
    return error == AMBIT_ESHUTDOWN || error == AMBIT_EFULL || error == AMBIT_ESLOW ||
           error == AMBIT_ETIMEOUT;
}

// Why a link has ended, or 0.
static int fate_of(const amb_link_t *link, char reason[AMB_REASON_BYTES]) {
    if (link->error) {
        const char *meaning = link->error == AMBIT_EKICKED    ? "kicked"
                              : link->error == AMBIT_EREFUSED ? "refused"
                                                              : ambit_strerror(link->error);
        snprintf(reason, AMB_REASON_BYTES, "%s%s%s", meaning, *link->error_text ? ": " : "",
                 link->error_text);
        return link->error;
    }
    if (link->netcode.state > AMB_NETCODE_DISCONNECTED)
        return 0;
    bool hung_up = link->netcode.state == AMB_NETCODE_DISCONNECTED;
    snprintf(reason, AMB_REASON_BYTES, "the gateway at %s %s", gateway_of(link).text,
             hung_up ? "hung up" : "stopped answering");
    return hung_up ? AMBIT_ESHUTDOWN : AMBIT_ETIMEOUT;
}

static void lose_playing(amb_session_t *session, int error, const char *reason, int64_t now_ns) {
    bool replaced_by_us = error == AMBIT_EREPLACED && session->search.responded;
    if (!replaced_by_us && !is_worth_resuming(error) && error != AMBIT_ESEAT) {
        amb_session_close(session, error, "%s", reason);
        return;
    }
    if (session->state == AMBIT_CLIENT_STATE_CONNECTED)
        session->last_resort = *amb_netcode_client_server(&session->playing->netcode);
    drop_playing(session);
    session->search.for_health = false;
    if (session->state != AMBIT_CLIENT_STATE_CONNECTED)
        return;
    if (error == AMBIT_ESEAT)
        fail_search(session, error, reason);
    else
        start_resuming(session, error, reason, now_ns);
}

static void judge_playing(amb_session_t *session, int64_t now_ns) {
    amb_link_t *link = session->playing;
    char reason[AMB_REASON_BYTES];
    int error = fate_of(link, reason);
    if (error) {
        lose_playing(session, error, reason, now_ns);
        return;
    }
    bool ailing = amb_link_is_ailing(link, amb_to_ns(session->options.silence_s), now_ns);
    if (session->state == AMBIT_CLIENT_STATE_CONNECTED && session->options.resume &&
        (ailing || link->asked_to_move)) {
        session->last_resort = *amb_netcode_client_server(&link->netcode);
        snprintf(reason, sizeof reason, "the gateway at %s %s", gateway_of(link).text,
                 !link->asked_to_move ? "is not answering"
                 : link->may_stay     ? "has lost the player's worker"
                                      : "is draining");
        start_resuming(session, link->asked_to_move ? AMBIT_ESHUTDOWN : AMBIT_ETIMEOUT, reason, now_ns);
    } else if (session->search.for_health && !ailing && !session->search.responded) {
        // The resume token may by now be tied to the socket that is given up.
        amb_stream_write(&link->outgoing, AMB_MESSAGE_RENEW, NULL, 0, NULL, 0);
        drop_dialing(session);
        settle(session);
    }
}

static void judge_dialing(amb_session_t *session, int64_t now_ns) {
    amb_link_t *link = session->dialing;
    amb_search_t *search = &session->search;
    char reason[AMB_REASON_BYTES];
    int error = fate_of(link, reason);
    search->refused |= link->netcode.denials > 0 || error == AMBIT_EFULL;
    if (error == AMBIT_ESEAT) {
        fail_search(session, error, reason);
        return;
    }
    if (error && !is_worth_resuming(error)) {
        amb_session_close(session, error, "%s", reason);
        return;
    }
    // A gateway that has admitted us may wait as long as it likes for a worker to answer.
    double silence_s = search->is_login ? session->options.connect_timeout_s : session->options.silence_s;
    bool admitted = amb_link_is_up(link);
    if (!error && admitted && now_ns - link->netcode.heard_ns < amb_to_ns(silence_s)) {
        search->give_up_ns = now_ns + patience_ns(session, link);
    } else if (link->error && link->netcode.token.session.servers.count == 1) {
        fail_search(session, error, reason); // the token is spent there
    } else if (now_ns >= search->give_up_ns || link->netcode.state == AMB_NETCODE_TOKEN_EXPIRED ||
               (search->is_login && link->netcode.state == AMB_NETCODE_WAS_DENIED)) {
        give_up(session);
    } else if (admitted || (error && now_ns - link->netcode.heard_ns >= AMB_ADDRESS_PATIENCE_NS)) {
        // The same socket, since a gateway ties a token to the first address that shows it. But the packets
        // of a
        // connection that was made have the token's keys too, and must not be taken for those of the next.
        session->last_resort = *amb_netcode_client_server(&link->netcode);
        if (dial(session, search_token(session), link->was_up ? NULL : link, now_ns))
            drop_dialing(session);
    }
}

// A socket or memory that cannot be had now may be there in a moment.
static void dial_again(amb_session_t *session, int64_t now_ns) {
    amb_search_t *search = &session->search;
    if (now_ns >= search->give_up_ns) {
        give_up(session);
    } else if (now_ns >= search->dial_ns) {
        search->dial_ns = now_ns + AMB_ADDRESS_PATIENCE_NS;
        if (search->is_login || session->has_resume_token)
            dial(session, search_token(session), NULL, now_ns);
    }
}

// The turn

static void send_due(amb_session_t *session, amb_link_t *link, int64_t now_ns) {
    amb_replica_t *replica = session->replica;
    if (amb_link_is_up(link) && amb_link_queue_foci(link, &replica->foci, replica->period_ns, now_ns))
        amb_session_close(session, AMBIT_ENOMEM, "%s", ambit_strerror(AMBIT_ENOMEM));
    else
        amb_link_flush(link, now_ns);
}

static void forgive_pause(amb_session_t *session, int64_t now_ns) {
    int64_t pause_ns = now_ns - session->polled_ns - MAX_POLL_GAP_NS;
    session->polled_ns = now_ns;
    if (pause_ns <= 0)
        return;
    session->search.give_up_ns += pause_ns;
    if (session->playing)
        session->playing->unanswered_since_ns = session->playing->failing_since_ns = AMB_NEVER;
}

// Any step may free either link, so each looks again.
void amb_session_poll(amb_session_t *session, int64_t now_ns) {
    forgive_pause(session, now_ns);
    if (session->playing)
        amb_session_receive(session, session->playing, now_ns);
    if (session->dialing)
        amb_session_receive(session, session->dialing, now_ns);
    if (session->playing)
        send_due(session, session->playing, now_ns);
    if (session->playing)
        judge_playing(session, now_ns);
    if (session->dialing)
        judge_dialing(session, now_ns);
    if (session->search.active && !session->dialing)
        dial_again(session, now_ns);
    if (session->dialing) {
        session->search.responded |= amb_link_is_up(session->dialing);
        send_due(session, session->dialing, now_ns);
    }
}

int64_t amb_session_deadline_ns(const amb_session_t *session, int64_t now_ns) {
    int64_t deadline_ns = AMB_NEVER;
    if (session->playing) {
        const amb_replica_t *replica = session->replica;
        deadline_ns = amb_min_ns(amb_link_deadline_ns(session->playing, now_ns),
                                 amb_link_foci_due_ns(session->playing, &replica->foci, replica->period_ns));
        if (session->state == AMBIT_CLIENT_STATE_CONNECTED && session->options.resume)
            deadline_ns = amb_min_ns(deadline_ns, session->playing->netcode.heard_ns +
                                                      amb_to_ns(session->options.silence_s));
    }
    if (!session->search.active)
        return deadline_ns;
    deadline_ns = amb_min_ns(deadline_ns, session->search.give_up_ns);
    return amb_min_ns(deadline_ns, session->dialing ? amb_link_deadline_ns(session->dialing, now_ns)
                                                    : session->search.dial_ns);
}

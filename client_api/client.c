// The public interface: opening, polling and closing.
#include "client_api/client.h"
#include "base/struct_size.h"

#include "base/durations.h"
#include "client_api/session/search.h"
#include "client_api/session/session.h"
#include "client_api/testing.h"
#include "proto/keys.h"

#include <sodium.h>

static const double MAX_SETTING_S = 3600, MAX_SIMULATED_DELAY_S = 10;
enum { MAX_EVENTS_LIMIT = 1 << 24, IDLE_TIMEOUT_MS = 1000 };

void ambit_client_options_init(ambit_client_options_t *options, uint32_t size) {
    static const ambit_client_options_t defaults = {
        .token_size = AMBIT_TOKEN_BYTES,
        .max_events = 1 << 16,
        .max_entities = 1 << 20,
        .resume = true,
        .ask_for_tokens = true,
        .silence_s = 1,
        .connect_timeout_s = 5,
        .close_timeout_s = 2,
        .history = true,
        .max_delay_s = 2,
        .max_extrapolation_s = 0.25,
        .origin_mode = AMBIT_ORIGIN_CELL,
    };
    amb_init_struct(options, size, &defaults, sizeof defaults);
}

typedef struct option_range {
    const char *name;
    double value, least, most;
} option_range_t;

static int check_ranges(const option_range_t *ranges, size_t count, const amb_log_t *log) {
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].value >= ranges[i].least && ranges[i].value <= ranges[i].most)
            continue;
        amb_log(log, AMBIT_LOG_ERROR, "the option %s is %g, but must be from %g to %g", ranges[i].name,
                ranges[i].value, ranges[i].least, ranges[i].most);
        return AMBIT_EINVAL;
    }
    return 0;
}

static int check_options(const ambit_client_options_t *options, const amb_log_t *log) {
    const option_range_t ranges[] = {
        {"profile", options->profile, AMBIT_PROFILE_ANY, AMBIT_PROFILE_COMPACT},
        {"float_policy", options->float_policy, AMBIT_FLOATS_WARN, AMBIT_FLOATS_ERROR},
        {"max_events", options->max_events, 1, MAX_EVENTS_LIMIT},
        {"max_entities", options->max_entities, 1, UINT32_MAX},
        {"silence_s", options->silence_s, 0.2, MAX_SETTING_S},
        {"connect_timeout_s", options->connect_timeout_s, 0.2, MAX_SETTING_S},
        {"close_timeout_s", options->close_timeout_s, 0, MAX_SETTING_S},
        {"max_delay_s", options->max_delay_s, 0, MAX_SETTING_S},
        {"min_delay_s", options->min_delay_s, 0, options->max_delay_s},
        {"max_extrapolation_s", options->max_extrapolation_s, 0, MAX_SETTING_S},
        {"origin_mode", options->origin_mode, AMBIT_ORIGIN_NONE, AMBIT_ORIGIN_CELL},
        {"origin_cell_m", options->origin_cell_m, 0, 1e12},
        {"origin_hysteresis_m", options->origin_hysteresis_m, 0, 1e12},
    };
    return check_ranges(ranges, sizeof ranges / sizeof *ranges, log);
}

int ambit_client_simulate_network(ambit_client_t *client, const ambit_simulated_network_t *network) {
    ambit_simulated_network_t conditions = network ? *network : (ambit_simulated_network_t){0};
    const option_range_t ranges[] = {
        {"simulated_network.round_trip_s", conditions.round_trip_s, 0, MAX_SIMULATED_DELAY_S},
        {"simulated_network.jitter_s", conditions.jitter_s, 0, MAX_SIMULATED_DELAY_S},
        {"simulated_network.loss", conditions.loss, 0, 1},
    };
    int error = check_ranges(ranges, sizeof ranges / sizeof *ranges, &client->session.log);
    if (error || (!client->network && amb_conditions_are_perfect(&conditions)))
        return error;
    if (!client->network && !(client->network = amb_network_insert(&client->session.io)))
        return AMBIT_ENOMEM;
    amb_network_configure(client->network, &conditions);
    return 0;
}

int ambit_client_set_token(ambit_client_t *client, const uint8_t *token, size_t size) {
    amb_session_t *session = &client->session;
    if (session->state == AMBIT_CLIENT_STATE_CLOSED)
        return AMBIT_ENOTCONNECTED;
    if (!token || size != AMBIT_TOKEN_BYTES) {
        amb_log(&session->log, AMBIT_LOG_ERROR,
                "the token has %zu bytes, but must have %d; ambit_token_parse reads one from text",
                token ? size : 0, AMBIT_TOKEN_BYTES);
        return AMBIT_ETOKEN;
    }
    int error = amb_search_log_in(session, token, amb_client_now_ns(client));
    if (error)
        amb_log(&session->log, AMBIT_LOG_ERROR, "cannot connect: %s",
                error == AMBIT_ESYSTEM ? "the system gives no socket; check the limit on open files"
                                       : ambit_strerror(error));
    return error;
}

int amb_client_open_with(const ambit_client_options_t *given, const amb_client_io_t *io,
                         const amb_transport_ops_t *transport_ops, ambit_client_t **opened) {
    if (!opened)
        return AMBIT_EINVAL;
    *opened = NULL;
    int error = amb_check_size(AMB_STRUCT(ambit_client_options_t, given), NULL, 0);
    if (error)
        return error;
    ambit_client_options_t options = *given;
    amb_log_t log = {options.log, options.log_context};
    error = check_options(&options, &log);
    if (error)
        return error;
    if (amb_crypto_start())
        return AMBIT_ESYSTEM;
    ambit_client_t *client = calloc(1, sizeof *client);
    if (!client)
        return AMBIT_ENOMEM;
    amb_replica_init(&client->replica, &options, &client->stats);
    client->session = (amb_session_t){.options = options,
                                      .io = *io,
                                      .transport_ops = *transport_ops,
                                      .log = log,
                                      .replica = &client->replica,
                                      .stats = &client->stats};
    randombytes_buf(&client->session.sender, sizeof client->session.sender);
    error = ambit_client_simulate_network(client, &options.simulated_network);
    if (!error)
        if (options.schema &&
            (error = ambit_schema_open(options.schema, &client->session.schemas.own, &client->fault)))
            amb_log(&log, AMBIT_LOG_ERROR, "the option schema: %s", client->fault.text);
    client->replica.view.schema = client->session.schemas.own;
    if (!error)
        error = ambit_client_set_token(client, options.token, options.token_size);
    if (error)
        ambit_client_close(client);
    else
        *opened = client;
    return error;
}

int ambit_client_open(const ambit_client_options_t *options, ambit_client_t **client) {
    amb_client_io_t io = amb_system_io();
    return amb_client_open_with(options, &io, &amb_netcode_transport, client);
}

int ambit_client_close(ambit_client_t *client) {
    if (!client)
        return 0;
    amb_session_t *session = &client->session;
    // Nobody will read the events, and a full queue of them would keep the receipts out.
    int unread_loss = 0;
    for (ambit_client_event_t event; amb_view_next_event(&client->replica.view, &event);)
        unread_loss = event.type == AMBIT_CLIENT_MESSAGE_LOST ? event.error : unread_loss;
    client->replica.events.ignored = UINT32_MAX;
    int error = ambit_client_flush(client, (uint32_t)(session->options.close_timeout_s * 1000));
    error = error ? error : unread_loss;
    if (error)
        amb_log(&session->log, AMBIT_LOG_WARNING, "closing without word that every message has arrived: %s",
                ambit_strerror(error));
    amb_session_close(session, AMBIT_ESHUTDOWN, "the player quit");
    amb_session_free(session);
    amb_network_remove(client->network);
    amb_replica_free(&client->replica);
    amb_array_free(&client->encoded);
    free(client);
    return error;
}

int amb_client_check_float_policy(ambit_client_t *client, const char *function) {
    const ambit_client_options_t *options = &client->session.options;
    ambit_profile_t profile =
        client->replica.has_world ? client->replica.world.format.profile : options->profile;
    if (profile != AMBIT_PROFILE_LARGE || options->float_policy == AMBIT_FLOATS_ALLOW)
        return 0;
    if (options->float_policy == AMBIT_FLOATS_ERROR)
        return AMBIT_EFLOAT;
    if (!client->warned_of_floats)
        amb_log(&client->session.log, AMBIT_LOG_WARNING,
                "%s passes absolute positions as floats in a large world, where they have steps of 8 mm at "
                "100 km; use doubles, or set float_policy",
                function);
    client->warned_of_floats = true;
    return 0;
}

static void check_early_float_foci(ambit_client_t *client) {
    client->float_foci_unchecked = false;
    if (amb_client_check_float_policy(client, "ambit_client_set_focif"))
        amb_session_close(
            &client->session, AMBIT_EFLOAT,
            "the foci were set as floats, but the world is large and float_policy forbids that");
}

static void poll_network(ambit_client_t *client, int64_t now_ns) {
    amb_network_send_due(client->network, now_ns);
    if (!amb_network_is_idle(client->network))
        return;
    amb_network_remove(client->network);
    client->network = NULL;
}

static int poll_once(ambit_client_t *client) {
    amb_session_t *session = &client->session;
    if (session->state == AMBIT_CLIENT_STATE_CLOSED)
        return session->error;
    int64_t now_ns = amb_client_now_ns(client);
    if (client->network)
        poll_network(client, now_ns);
    amb_replica_begin_poll(&client->replica, now_ns);
    amb_session_poll(session, now_ns);
    if (session->state == AMBIT_CLIENT_STATE_CLOSED)
        return session->error;
    int error = amb_replica_end_poll(&client->replica);
    if (error)
        amb_session_close(session, error, "%s", ambit_strerror(error));
    else if (client->float_foci_unchecked && client->replica.has_world)
        check_early_float_foci(client);
    return session->state == AMBIT_CLIENT_STATE_CLOSED ? session->error : 0;
}

void amb_client_validate(const ambit_client_t *client) {
    const amb_session_t *session = &client->session;
    amb_session_validate(session);
    // Running out of memory closes the client in the middle of a change, which stays half made.
    if (session->state != AMBIT_CLIENT_STATE_CLOSED || session->error != AMBIT_ENOMEM)
        amb_replica_validate(&client->replica);
}

// The library cannot tell which members the game reads.
static void tell_of_wide_kinds(ambit_client_t *client) {
    client->told_of_wide_kinds = true;
    amb_log(&client->session.log, AMBIT_LOG_WARNING,
            "this world has kinds above 255, which `kind` and `kinds` give as 255; read `wide_kind` and "
            "`wide_kinds`");
}

int ambit_client_poll(ambit_client_t *client) {
    int error = poll_once(client);
    if (client->replica.view.has_met_wide_kind && !client->told_of_wide_kinds)
        tell_of_wide_kinds(client);
#ifdef AMBIT_VALIDATE
    amb_client_validate(client);
#endif
    return error;
}

// The CLOSED event is not queued, so that it always comes last and needs no memory.
bool ambit_client_next_event(ambit_client_t *client, ambit_client_event_t *event) {
    if (amb_view_next_event(&client->replica.view, event)) {
        if (event->type == AMBIT_CLIENT_CONTROL)
            amb_inputs_note_applied(&client->session.inputs, event->entity, client->replica.seat.avatar,
                                    (uint32_t)event->number);
        return true;
    }
    if (client->session.state != AMBIT_CLIENT_STATE_CLOSED || client->closed_event_read ||
        !amb_events_want(&client->replica.events, AMBIT_CLIENT_CLOSED))
        return false;
    client->closed_event_read = true;
    *event = (ambit_client_event_t){
        .type = AMBIT_CLIENT_CLOSED, .error = client->session.error, .text = client->session.reason};
    return true;
}

uint32_t ambit_client_sockets(const ambit_client_t *client, int descriptors[AMBIT_CLIENT_MAX_SOCKETS]) {
    uint32_t count = 0;
    if (client->session.current)
        descriptors[count++] = client->session.current->transport->socket;
    if (client->session.candidate)
        descriptors[count++] = client->session.candidate->transport->socket;
    return count;
}

uint32_t ambit_client_timeout_ms(const ambit_client_t *client) {
    int64_t now_ns = amb_client_now_ns(client);
    int64_t deadline_ns = amb_session_deadline_ns(&client->session, now_ns);
    if (client->network)
        deadline_ns = amb_min_ns(deadline_ns, amb_network_deadline_ns(client->network));
    deadline_ns = amb_clamp_ns(deadline_ns, now_ns, now_ns + IDLE_TIMEOUT_MS * AMB_MS);
    return (uint32_t)((deadline_ns - now_ns + AMB_MS - 1) / AMB_MS);
}

void ambit_client_wait(ambit_client_t *client, uint32_t timeout_ms) {
    int descriptors[AMBIT_CLIENT_MAX_SOCKETS];
    uint32_t count = ambit_client_sockets(client, descriptors), due_ms = ambit_client_timeout_ms(client);
    const amb_client_io_t *io = &client->session.io;
    if (io->wait)
        io->wait(io->context, descriptors, count, due_ms < timeout_ms ? due_ms : timeout_ms);
}

ambit_client_state_t ambit_client_state(const ambit_client_t *client) {
    return client->session.state;
}

const char *ambit_client_reason(const ambit_client_t *client) {
    return client->session.reason;
}

int ambit_client_get_stats(const ambit_client_t *client, ambit_client_stats_t *stats) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_client_stats_t, stats), &client->session.log);
    if (error)
        return error;
    const amb_session_t *session = &client->session;
    const amb_connection_t *connection = session->current ? session->current : session->candidate;
    ambit_client_stats_t current = client->stats;
    current.jitter_s = amb_to_seconds(client->replica.scene.clock.jitter_ns);
    if (connection)
        amb_address_format(&connection->transport->gateway, current.gateway);
    current.size = sizeof current;
    *stats = current;
    return 0;
}

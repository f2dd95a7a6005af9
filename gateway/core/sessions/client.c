#include "gateway/core/sessions/client.h"

#include "base/permutation.h"
#include "gateway/core/sessions/schema_check.h"

#include <sodium.h>
#include <stdio.h>

#define HELLO_TIMEOUT_NS (10 * AMB_SECOND)

policy_t policy_of_claims(const ambit_claims_t *claims) {
    policy_t policy = {.player = claims->player,
                       .trusted = claims->trusted,
                       .free_focus = claims->free_focus || claims->trusted,
                       .counts = claims->counts,
                       .max_radius_m = claims->max_radius_m,
                       .start = claims->start,
                       .group_count = claims->group_count};
    memcpy(policy.groups, claims->groups, claims->group_count * sizeof *policy.groups);
    return policy;
}

client_t *client_open(sessions_t *sessions, const admission_t *admission, int64_t now_ns) {
    const sessions_options_t *options = &sessions->options;
    bool is_full = sessions->clients.count >= options->max_clients;
    client_t *client = is_full ? NULL : calloc(1, sizeof *client);
    if (!client || !amb_map_reserve(&sessions->by_serial, sessions->clients.count + 1) ||
        !amb_array_push(&sessions->clients, client)) {
        sessions->counters->refusals[is_full ? REFUSED_client_limit : REFUSED_memory]++;
        free(client);
        return NULL;
    }
    sessions->counters->clients_joined++;
    sessions->counters->clients_resumed += admission->seat != 0;
    client->place = sessions->clients.count - 1;
    client->serial = ++sessions->last_serial;
    amb_map_put_pointer(&sessions->by_serial, client->serial, client);
    randombytes_buf(&client->queues.salt, sizeof client->queues.salt);
    client->deadline_ns = now_ns + HELLO_TIMEOUT_NS;
    client->upload_ns = now_ns;
    client->upload_credit = options->client_upload;
    channel_init(&client->channel, admission->transport, admission->connection, options->client_queue_bytes,
                 options->first_tick);
    client->claims = *admission->claims;
    policy_t policy = policy_of_claims(admission->claims);
    viewer_set_policy(&client->viewer, NULL, &policy);
    client->seat.number = admission->seat;
    client->residence = residence_begin(admission->seat != 0, now_ns);
    for (size_t i = 0; i < admission->gateway_count && i < AMB_MAX_ADDRESSES; i++)
        client->gateways.items[client->gateways.count++] = admission->gateways[i];
    client->family = admission->family;
    bool has_timeout = admission->timeout_s > 0 && admission->timeout_s < AMBIT_TOKEN_MAX_TIMEOUT_S;
    client->timeout_s = has_timeout ? (uint32_t)admission->timeout_s : AMBIT_TOKEN_MAX_TIMEOUT_S;
    return client;
}

void client_free(sessions_t *sessions, client_t *client, departure_t departure) {
    client_abandon_join(sessions, client, departure);
    client_leave_seat(sessions, client, departure);
    sessions->clients.items[sessions->clients.count - 1]->place = client->place;
    amb_array_swap_remove(&sessions->clients, client->place);
    channel_free(&client->channel);
    amb_map_remove(&sessions->by_serial, client->serial);
    send_queues_free(&client->queues);
    early_inputs_free(&client->early_inputs);
    viewer_free(&client->viewer);
    free(client->close_text);
    free(client);
}

void sessions_free(sessions_t *sessions) {
    while (sessions->clients.count)
        client_free(sessions, sessions->clients.items[0], DEPARTURE_LOST);
    while (sessions->workers->directory->instances.count)
        population_close(sessions->workers->directory, 0);
    amb_array_free(&sessions->clients);
    amb_map_free(&sessions->by_session);
    amb_map_free(&sessions->by_serial);
    amb_array_free(&sessions->laggards);
    amb_array_free(&sessions->laggard_players);
    amb_map_free(&sessions->waiting_logins);
}

void client_close(sessions_t *sessions, client_t *client, refusal_t reason, int error, const char *format,
                  ...) {
    if (client->phase == CLIENT_CLOSING)
        return;
    char text[AMB_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (reason != NOT_A_REFUSAL)
        sessions->counters->refusals[reason]++;
    bool is_routine = reason == NOT_A_REFUSAL || reason == REFUSED_client_seat;
    amb_log(&sessions->options.log, is_routine ? AMBIT_LOG_DEBUG : AMBIT_LOG_WARNING,
            "closed player %llu: %s", (unsigned long long)client->claims.player, text);
    client_abandon_join(sessions, client, DEPARTURE_LOST);
    client_leave_seat(sessions, client, DEPARTURE_LOST);
    client->phase = CLIENT_CLOSING;
    client->deadline_ns = 0;
    client->close_error = error;
    free(client->close_text);
    client->close_text = strdup(text);
    client->kicked_ns = 0;
    send_queues_free(&client->queues);
}

void client_fail(sessions_t *sessions, client_t *client, int error) {
    if (error == AMBIT_ESLOW)
        client_close(sessions, client, REFUSED_client_slow, error,
                     "the client fell behind: more than limits.client_queue (%u bytes) of events wait for it",
                     sessions->options.client_queue_bytes);
    else if (client->viewer.view.length >= AMB_MAX_HANDLES ||
             client->replica.handles.length >= AMB_MAX_HANDLES)
        client_close(sessions, client, REFUSED_client_limit, AMBIT_ELIMIT,
                     "more than %d entities are in view; set world.max_visible", AMB_MAX_HANDLES);
    else
        client_close(sessions, client, REFUSED_memory, AMBIT_EFULL, "the gateway is out of memory");
}

bool client_keeps_limit(sessions_t *sessions, client_t *client, size_t count, const char *what,
                        size_t limit) {
    if (count > limit)
        client_close(sessions, client, REFUSED_client_protocol, AMBIT_ELIMIT,
                     "%zu %s are over the limit of %zu", count, what, limit);
    return count <= limit;
}

bool client_set_policy(client_t *client, const policy_t *policy) {
    const policy_t *old = &client->viewer.policy;
    bool seat_changed = policy->avatar != old->avatar || policy->free_focus != old->free_focus ||
                        policy->max_radius_m != old->max_radius_m || policy->seat_tag != old->seat_tag;
    if (!viewer_set_policy(&client->viewer, client->instance, policy))
        return false;
    if (client->instance && seat_changed)
        replica_send_seat(&client->channel, client->instance->settings, policy);
    return true;
}

bool client_enter_instance(client_t *client, instance_t *instance, int64_t now_ns) {
    population_t *population = population_of(instance);
    if (!amb_array_reserve(&population->clients, population->clients.count + 1) ||
        !viewer_enter(&client->viewer, instance))
        return false;
    client->population_place = population->clients.count;
    amb_array_append(&population->clients, client);
    population->has_newcomers = true;
    client->instance = instance;
    client->phase = CLIENT_PLAYING;
    freshness_t freshness = {client->hello.is_returning ? VERSION_TO_COME : 0,
                             .holder = client->seat.holder_serial};
    schema_check_begin(client, now_ns);
    replica_start(&client->replica, &client->channel, instance, &client->viewer, freshness, now_ns);
    return true;
}

static void leave_instance(client_t *client) {
    population_t *population = population_of(client->instance);
    viewer_leave(&client->viewer, client->instance);
    replica_free(&client->replica);
    population->clients.items[population->clients.count - 1]->population_place = client->population_place;
    amb_array_swap_remove(&population->clients, client->population_place);
    client->instance = NULL;
}

bool client_stop_seeing(client_t *client, int64_t now_ns) {
    instance_t *instance = client->instance;
    cursors_t cursors = client->viewer.cursors;
    bool may_not_hold = client->replica.may_not_hold;
    client->viewer.cursors = (cursors_t){0};
    leave_instance(client);
    client->viewer.sees_nothing = true;
    if (!client_enter_instance(client, instance, now_ns)) {
        amb_array_free(&cursors.list);
        return false;
    }
    client->viewer.cursors = cursors;
    client->replica.may_not_hold = may_not_hold;
    return true;
}

void population_reorder(population_t *population, uint32_t *plan) {
    amb_array_permute(&population->clients, plan);
    for (size_t i = 0; i < population->clients.count; i++)
        population->clients.items[i]->population_place = i;
}

// Sight goes from tick to tick, so only a newcomer's is updated in between.
static bool update_sight(client_t *client, bool is_tick, int64_t now_ns) {
    if (!client->instance->entities.has_sight_rules || (!is_tick && client->viewer.policy.sight))
        return true;
    const ack_tracker_t *acks = &client->channel.acks;
    return viewer_update_sight(&client->viewer, client->instance,
                               acks->round_trip_ns + 2 * acks->variation_ns, now_ns);
}

void client_update_foci(sessions_t *sessions, client_t *client, bool is_tick, int64_t now_ns) {
    foci_notice_t notice;
    viewer_t *viewer = &client->viewer;
    if (!update_sight(client, is_tick, now_ns) ||
        !foci_update(&viewer->foci, &viewer->request, &viewer->policy, client->instance, &notice) ||
        !viewer_update_counting(viewer, client->instance, sessions->workers->now_ns)) {
        client_fail(sessions, client, AMBIT_ENOMEM);
    } else if (notice.error) {
        sessions->counters->refusals[REFUSED_client_focus]++;
        channel_notify(&client->channel, notice.error, notice.text);
    }
}

void client_leave_seat(sessions_t *sessions, client_t *client, departure_t departure) {
    worker_t *holder = client_seat_holder(client);
    if (holder)
        worker_send_leave(holder, client_session_name(client), 0, departure);
    amb_map_remove(&sessions->by_session, client->seat.session);
    client->seat = (seat_t){0};
    if (client->instance)
        leave_instance(client);
}

void client_end_join(sessions_t *sessions, client_t *client) {
    join_t *join = client->join;
    if (!join)
        return;
    if (join->session != client->seat.session)
        amb_map_remove(&sessions->by_session, join->session);
    if (join->kind == JOIN_LOGIN)
        amb_map_remove(&sessions->waiting_logins, client->claims.player);
    key_set_drop(&join->instance->wanted_owners, client->claims.player);
    population_of(join->instance)->joins--;
    client->replica.may_not_hold = client->kicked_ns != 0;
    amb_array_free(&join->awaited);
    amb_array_free(&join->with_seats);
    amb_array_free(&join->move_data);
    free(join);
    client->join = NULL;
}

// A worker that is still deciding would otherwise keep the seat for a player who never comes.
void client_abandon_join(sessions_t *sessions, client_t *client, departure_t departure) {
    const join_t *join = client->join;
    for (size_t i = 0; join && i < join->instance->hosts.count; i++)
        worker_send_leave(hosting_of(join->instance->hosts.items[i])->worker,
                          (session_name_t){join->instance->name, client->claims.player, join->session}, 0,
                          join->kind == JOIN_MOVE ? DEPARTURE_QUIT : departure);
    client_end_join(sessions, client);
}

client_t *sessions_find(const sessions_t *sessions, session_name_t name) {
    client_t *client = amb_map_get_pointer(&sessions->by_session, name.session);
    return client && client->claims.player == name.player ? client : NULL;
}

worker_t *client_seat_holder(const client_t *client) {
    const instance_t *instance = client->instance;
    const host_t *host =
        instance ? amb_map_get_pointer(&instance->hosts_by_serial, client->seat.holder_serial) : NULL;
    return host ? hosting_of(host)->worker : NULL;
}

session_name_t client_session_name(const client_t *client) {
    return (session_name_t){client->instance->name, client->claims.player, client->seat.session};
}

#include "gateway/core/sessions/resume.h"

#include "proto/name.h"
#include "proto/token.h"

#include <sodium.h>
#include <stdio.h>

enum { WORKER_TOKEN_LIFETIME_S = 30, WORKER_TOKEN_TIMEOUT_S = 10, PASSED_TOKEN_LIFETIME_S = 30 };
enum { MAX_RENEWALS = 256 }; // in one run of the timers, so that a change of the roster delays no tick

#define RENEWAL_INTERVAL_NS (100 * AMB_MS)
#define MOVE_NS (5 * AMB_SECOND)

static traveller_t traveller_of(const sessions_t *sessions, const client_t *client) {
    return (traveller_t){&client->gateways, client->family,
                         amb_mix64(sessions->workers->gateway_id + client->serial)};
}

static amb_token_terms_t terms_for(const sessions_t *sessions, const ambit_claims_t *claims,
                                   const amb_address_list_t *gateways) {
    return (amb_token_terms_t){.key = sessions->tokens.key,
                               .gateways = gateways,
                               .claims = claims,
                               .now_unix_s = (uint64_t)sessions->tokens.unix_s};
}

static void send_urls(client_t *client, const destinations_t *destinations) {
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_URLS_BYTES);
    for (const url_t *url = destinations->urls; url < destinations->urls + destinations->url_count; url++)
        if (amb_writer_size(&body) + sizeof(uint16_t) + url->length <= AMB_MAX_URLS_BYTES)
            amb_write_url(&body, url->text, url->length);
    channel_write_unpaced(&client->channel, AMB_MESSAGE_URLS, &body, NULL, 0);
}

static void send_token(sessions_t *sessions, client_t *client, const ambit_claims_t *claims,
                       const destinations_t *destinations, uint32_t lifetime_s) {
    amb_token_terms_t terms = terms_for(sessions, claims, &destinations->addresses);
    terms.seat = client->seat.number;
    terms.lifetime_s = lifetime_s;
    terms.timeout_s = client->timeout_s;
    uint8_t token[AMBIT_TOKEN_BYTES];
    char reason[AMBIT_TOKEN_REASON_BYTES];
    int error = amb_token_make(&terms, token, reason, sizeof reason);
    if (error) {
        amb_log(&sessions->options.log, AMBIT_LOG_WARNING, "player %llu gets no resume token: %s",
                (unsigned long long)claims->player, reason);
        return;
    }
    if (client->channel.transport->dials_urls)
        send_urls(client, destinations);
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_RESUME_TOKEN_BYTES);
    amb_write_resume_token(&body, token);
    channel_write_unpaced(&client->channel, AMB_MESSAGE_RESUME_TOKEN, &body, NULL, 0);
}

// The seat holds the player's policy, so the token need only name the seat. A trusted client has none.
static void send_resume_token(sessions_t *sessions, client_t *client, const destinations_t *destinations,
                              int64_t now_ns) {
    const policy_t *policy = &client->viewer.policy;
    ambit_claims_t claims = ambit_claims_defaults();
    memcpy(claims.world, client->instance->name, sizeof claims.world);
    claims.player = policy->player;
    claims.trusted = policy->trusted;
    claims.counts = policy->counts && policy->trusted;
    claims.start = policy->start;
    claims.max_radius_m = policy->max_radius_m;

    client->resume_token_ns = now_ns;
    client->wants_resume_token = false;
    client->roster_version = sessions->workers->roster.version;
    memcpy(client->next_members, destinations->next, sizeof client->next_members);
    send_token(sessions, client, &claims, destinations, (uint32_t)ceil(sessions->tokens.resume_lifetime_s));
}

static void name_pool(sessions_t *sessions, client_t *client, bool is_leaving, int64_t now_ns) {
    const roster_t *roster = &sessions->workers->roster;
    traveller_t traveller = traveller_of(sessions, client);
    destinations_t destinations;
    destinations_for_resume(roster, &traveller, is_leaving || roster->self.health == MEMBER_DRAINING,
                            &destinations);
    send_resume_token(sessions, client, &destinations, now_ns);
}

void resume_send_token(sessions_t *sessions, client_t *client, int64_t now_ns) {
    name_pool(sessions, client, false, now_ns);
}

// A gateway takes a token only once, so with a copy the client can also come back here.
void resume_pass_on(sessions_t *sessions, client_t *client) {
    traveller_t traveller = traveller_of(sessions, client);
    destinations_t destinations;
    destinations_for_passing_on(&sessions->workers->roster, &traveller, &destinations);
    if (client->phase == CLIENT_JOINING)
        send_token(sessions, client, &client->claims, &destinations, PASSED_TOKEN_LIFETIME_S);
    client->channel.owed_end = client->channel.out.written;
    sessions->counters->clients_passed_on++;
    client_close(sessions, client, NOT_A_REFUSAL, AMBIT_EFULL, "%s is linked to this gateway",
                 client->join->instance->hosts.count ? "not every worker of the world"
                                                     : "no worker of the world");
    client->closes_when_delivered = true;
}

void resume_ask_for_fresh_state(sessions_t *sessions, client_t *client) {
    if (replica_needs_fresh_state(&client->replica, &client->channel) &&
        subscription_publish(sessions->workers, client->instance, true))
        freshness_note_subscription(&client->replica.freshness, client->instance->version);
}

// If so, it counts the renewal.
static bool is_time_to_name_others(sessions_t *sessions, client_t *client, int64_t now_ns) {
    const roster_t *roster = &sessions->workers->roster;
    token_issuer_t *tokens = &sessions->tokens;
    if (client->roster_version == roster->version || now_ns - client->resume_token_ns < RENEWAL_INTERVAL_NS)
        return false;
    if (!destinations_are_stale(roster, client->next_members)) {
        client->roster_version = roster->version;
        return false;
    }
    tokens->renewals = tokens->renewals_ns == now_ns ? tokens->renewals + 1 : 1;
    tokens->renewals_ns = now_ns;
    return tokens->renewals <= MAX_RENEWALS;
}

void resume_tend(sessions_t *sessions, client_t *client, int64_t now_ns) {
    resume_ask_for_fresh_state(sessions, client);
    int64_t age_ns = now_ns - client->resume_token_ns;
    int64_t due_ns =
        client->wants_resume_token ? AMB_SECOND : amb_to_ns(sessions->tokens.resume_lifetime_s / 2);
    // While the last token still waits in the stream, another behind it is of no use.
    if (client->channel.out.sent >= client->resume_token_end &&
        (age_ns >= due_ns || is_time_to_name_others(sessions, client, now_ns))) {
        resume_send_token(sessions, client, now_ns);
        client->resume_token_end = client->channel.out.written;
    }
}

static void ask_to_move(client_t *client, amb_move_cause_t cause, int64_t now_ns) {
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_MOVE_ON_BYTES);
    amb_write_move_on(&body, cause);
    channel_write_unpaced(&client->channel, AMB_MESSAGE_MOVE_ON, &body, NULL, 0);
    client->asked_to_move_ns = now_ns;
}

void resume_move_on(sessions_t *sessions, client_t *client, amb_move_cause_t cause, int64_t now_ns) {
    name_pool(sessions, client, true, now_ns);
    ask_to_move(client, cause, now_ns);
}

bool resume_move_to(sessions_t *sessions, client_t *client, const member_t *member, int64_t now_ns) {
    const roster_t *roster = &sessions->workers->roster;
    traveller_t traveller = traveller_of(sessions, client);
    destinations_t destinations;
    if (client->phase != CLIENT_PLAYING || client->join || client->kicked_ns ||
        resume_is_under_way(client, now_ns) || member == &roster->self || !member_is_ready(member) ||
        !destinations_for_move(roster, &traveller, member, client->channel.transport->dials_urls,
                               &destinations))
        return false;
    send_resume_token(sessions, client, &destinations, now_ns);
    ask_to_move(client, AMB_MOVE_PLACEMENT, now_ns);
    return true;
}

bool resume_is_under_way(const client_t *client, int64_t now_ns) {
    return client->asked_to_move_ns && now_ns - client->asked_to_move_ns < MOVE_NS;
}

bool resume_has_elsewhere(const client_t *client, const workers_t *workers) {
    return destinations_exist(&workers->roster, &client->gateways);
}

void resume_set_key(sessions_t *sessions, const uint8_t key[AMBIT_KEY_BYTES]) {
    bool is_new = sodium_memcmp(key, sessions->tokens.key, AMBIT_KEY_BYTES) != 0;
    memcpy(sessions->tokens.key, key, AMBIT_KEY_BYTES);
    for (size_t i = 0; is_new && i < sessions->clients.count; i++)
        sessions->clients.items[i]->wants_resume_token = true;
}

void resume_answer_token_request(const sessions_t *sessions, const player_message_t *request) {
    ambit_claims_t claims = ambit_claims_defaults();
    snprintf(claims.world, sizeof claims.world, "%s", request->name.world);
    randombytes_buf(&claims.player, sizeof claims.player);
    claims.player = claims.player >> 1 | 1;
    claims.trusted = claims.free_focus = true;
    destinations_t destinations;
    destinations_for_worker(&sessions->workers->roster, claims.player >> 1, &destinations);
    amb_token_terms_t terms = terms_for(sessions, &claims, &destinations.addresses);
    terms.lifetime_s = WORKER_TOKEN_LIFETIME_S;
    terms.timeout_s = WORKER_TOKEN_TIMEOUT_S;
    uint8_t token[AMBIT_TOKEN_BYTES];
    bool is_made = amb_is_name(request->name.world) &&
                   directory_world(sessions->workers->directory, request->name.world) &&
                   !amb_token_make(&terms, token, NULL, 0);
    worker_send_token(request->worker, claims.world, is_made ? token : NULL);
}

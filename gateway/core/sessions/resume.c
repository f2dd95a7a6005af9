#include "gateway/core/sessions/resume.h"

#include "proto/messages/session.h"
#include "proto/name.h"
#include "proto/token.h"

#include <sodium.h>
#include <stdio.h>

enum { WORKER_TOKEN_LIFETIME_S = 30, WORKER_TOKEN_TIMEOUT_S = 10, PASSED_TOKEN_LIFETIME_S = 30 };

static amb_token_terms_t terms_for(const sessions_t *sessions, const ambit_claims_t *claims,
                                   const amb_address_list_t *gateways) {
    return (amb_token_terms_t){.key = sessions->tokens.key,
                               .gateways = gateways,
                               .claims = claims,
                               .now_unix_s = (uint64_t)sessions->tokens.unix_s};
}

static void send_token(sessions_t *sessions, client_t *client, const ambit_claims_t *claims,
                       uint32_t lifetime_s) {
    amb_token_terms_t terms = terms_for(sessions, claims, &client->gateways);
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
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_RESUME_TOKEN_BYTES);
    amb_write_resume_token(&body, token);
    channel_write_unpaced(&client->channel, AMB_MESSAGE_RESUME_TOKEN, &body, NULL, 0);
}

// The seat holds the player's policy, so the token need only name the seat. A trusted client has none.
void resume_send_token(sessions_t *sessions, client_t *client, int64_t now_ns) {
    const policy_t *policy = &client->viewer.policy;
    ambit_claims_t claims = ambit_claims_defaults();
    memcpy(claims.world, client->instance->name, sizeof claims.world);
    claims.player = policy->player;
    claims.trusted = policy->trusted;
    claims.start = policy->start;
    claims.max_radius_m = policy->max_radius_m;

    client->resume_token_ns = now_ns;
    client->wants_resume_token = false;
    send_token(sessions, client, &claims, (uint32_t)ceil(sessions->tokens.resume_lifetime_s));
}

// A gateway takes a token only once, so with a copy the client can also come back here.
void resume_pass_on(sessions_t *sessions, client_t *client) {
    if (client->phase == CLIENT_JOINING)
        send_token(sessions, client, &client->claims, PASSED_TOKEN_LIFETIME_S);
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

void resume_tend(sessions_t *sessions, client_t *client, int64_t now_ns) {
    resume_ask_for_fresh_state(sessions, client);
    int64_t age_ns = now_ns - client->resume_token_ns;
    int64_t due_ns =
        client->wants_resume_token ? AMB_SECOND : amb_to_ns(sessions->tokens.resume_lifetime_s / 2);
    // While the last token still waits in the stream, another behind it is of no use.
    if (age_ns >= due_ns && client->channel.out.sent >= client->resume_token_end) {
        resume_send_token(sessions, client, now_ns);
        client->resume_token_end = client->channel.out.written;
    }
}

void resume_move_on(sessions_t *sessions, client_t *client, bool may_stay, int64_t now_ns) {
    resume_send_token(sessions, client, now_ns);
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_MOVE_ON_BYTES);
    amb_write_move_on(&body, &(amb_move_on_t){may_stay});
    channel_write_unpaced(&client->channel, AMB_MESSAGE_MOVE_ON, &body, NULL, 0);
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
    amb_address_list_t gateways = {1, {sessions->tokens.public_address}};
    amb_token_terms_t terms = terms_for(sessions, &claims, &gateways);
    terms.lifetime_s = WORKER_TOKEN_LIFETIME_S;
    terms.timeout_s = WORKER_TOKEN_TIMEOUT_S;
    uint8_t token[AMBIT_TOKEN_BYTES];
    bool is_made = amb_is_name(request->name.world) &&
                   directory_world(sessions->workers->directory, request->name.world) &&
                   !amb_token_make(&terms, token, NULL, 0);
    worker_send_token(request->worker, claims.world, is_made ? token : NULL);
}

// Clients that leave for another gateway or come from one, and the tokens that the gateway makes: resume
// tokens, and those of workers that look across their border.
#pragma once

#include "gateway/core/sessions/client.h"
#include "proto/messages/session.h"

void resume_send_token(sessions_t *sessions, client_t *client, int64_t now_ns);
// Publishes the subscription that a client from another gateway waits for, if it is time. See freshness.h.
void resume_ask_for_fresh_state(sessions_t *sessions, client_t *client);
// Replaces a token that is half spent, that names members who have left, or that the client has asked to have
// replaced.
void resume_tend(sessions_t *sessions, client_t *client, int64_t now_ns);
// Asks a playing client to resume on any other gateway.
void resume_move_on(sessions_t *sessions, client_t *client, amb_move_cause_t cause, int64_t now_ns);
// Asks a client to resume on `member`, with no gap and nothing lost. It is served here until it has, and
// comes back if the member does not take it. False, and nothing is sent, if the client is not simply playing
// or has just been asked, if the member is not ready, or if it has no address or URL of its own for this
// client. A client may also ignore it. Call it outside the clients' turns.
bool resume_move_to(sessions_t *sessions, client_t *client, const member_t *member, int64_t now_ns);
// Whether the client was asked to move in the last few seconds, so that it will probably be gone soon.
bool resume_is_under_way(const client_t *client, int64_t now_ns);
// Whether it knows another gateway, or can be told of one.
bool resume_has_elsewhere(const client_t *client, const workers_t *workers);
// Closes a client whose join this gateway cannot serve, so that it tries the next gateway of its token.
void resume_pass_on(sessions_t *sessions, client_t *client);
// If the key is new, every client gets a token under it.
void resume_set_key(sessions_t *sessions, const uint8_t key[AMBIT_KEY_BYTES]);

void resume_answer_token_request(const sessions_t *sessions, const player_message_t *request);

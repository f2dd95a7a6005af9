// Clients that leave for another gateway or come from one, and the tokens that the gateway makes: resume
// tokens, and those of workers that look across their border.
#pragma once

#include "gateway/core/sessions/client.h"

void resume_send_token(sessions_t *sessions, client_t *client, int64_t now_ns);
// Publishes the subscription that a client from another gateway waits for, if it is time. See freshness.h.
void resume_ask_for_fresh_state(sessions_t *sessions, client_t *client);
// Replaces a token that is half spent, or that the client has asked to have replaced.
void resume_tend(sessions_t *sessions, client_t *client, int64_t now_ns);
// Asks a playing client to resume on another gateway. With `may_stay`, it is still served if none takes it.
void resume_move_on(sessions_t *sessions, client_t *client, bool may_stay, int64_t now_ns);
// Closes a client whose join this gateway cannot serve, so that it tries the next gateway of its token.
void resume_pass_on(sessions_t *sessions, client_t *client);
// If the key is new, every client gets a token under it.
void resume_set_key(sessions_t *sessions, const uint8_t key[AMBIT_KEY_BYTES]);

void resume_answer_token_request(const sessions_t *sessions, const player_message_t *request);

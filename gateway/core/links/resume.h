// The tokens that the gateway makes: those with which its clients resume, and those of trusted workers.
#pragma once

#include "gateway/core/links/client.h"

void resume_send_token(clients_t *clients, client_t *client);
// Replaces a token that is half spent, or that the client has asked to have replaced.
void resume_tend(clients_t *clients, client_t *client);
// Asks a playing client to resume on another gateway.
void resume_move_on(clients_t *clients, client_t *client);

void resume_answer_token_request(const clients_t *clients, worker_t *worker,
                                 const Amb__Link__TokenRequest *request);

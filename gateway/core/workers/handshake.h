// The opening of a link: its keys, the worker's name, and agreement on each world that the worker declares.
#pragma once

#include "gateway/core/workers/send.h"

void handshake_challenge(worker_t *worker);
void handshake_take_response(worker_t *worker, const Amb__Link__Response *response);
void handshake_take_hello(worker_t *worker, const Amb__Link__Hello *hello);
void handshake_take_declare(worker_t *worker, const Amb__Link__Declare *declare);
// The worker has refused the gateway.
void handshake_take_refusal(worker_t *worker, const Amb__Link__Refusal *refusal);

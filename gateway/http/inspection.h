// The two questions that the live map asks of the core. docs/map.md describes the queries and the answers.
#pragma once

#include "gateway/core/gateway.h"
#include "gateway/http/exchange.h"

void map_answer(const gateway_t *gateway, const request_t *request, response_t *response);
void explain_answer(gateway_t *gateway, const request_t *request, response_t *response);

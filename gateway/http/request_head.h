// Takes from a request's line and headers what the routes look at.
#pragma once

#include "gateway/http/exchange.h"
#include "gateway/transport/tcp/request_reader.h"

// Fills in all of a zeroed request but its body. Writes the refusal when it returns false.
bool request_head_read(const request_reader_t *reader, request_t *request, response_t *refusal);

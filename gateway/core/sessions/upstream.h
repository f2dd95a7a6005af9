// What a client sends: acknowledgements, foci, and the input and messages that go on to workers.
// A client that breaks the protocol is closed; one that sends too much is not read.
#pragma once

#include "gateway/core/sessions/client.h"

void upstream_take_payload(sessions_t *sessions, client_t *client, const uint8_t *bytes, size_t size,
                           bool was_overtaken, int64_t now_ns);

// Sees to it that a client with a schema plays only where that suits the workers'. The gateway knows only the
// hash of a client's. Unless that is one of the instance's, the client is sent the instance's schemas and
// closes itself on a conflict, so its ack of them is its consent.
#pragma once

#include "gateway/core/sessions/client.h"

// As the client enters its instance, before WORLD.
void schema_check_begin(client_t *client, int64_t now_ns);
// See workers_options_t.on_new_schema. The context is the sessions_t.
void schema_check_take_new(void *context, instance_t *instance, const ambit_schema_t *schema,
                           const char *conflict);

// Meanwhile nothing that the client sends goes to a worker.
static inline bool schema_check_is_pending(const client_t *client) {
    return client->channel.out.delivered < client->schema_end;
}

// What stands behind an ambit_client_t, for the files that make up the public interface.
#pragma once

#include "client_api/session.h"

struct ambit_client {
    ambit_client_stats_t stats;
    amb_replica_t replica;
    amb_session_t session;
    uint32_t input_number; // the last one used
    bool warned_of_floats;
    bool floats_unjudged; // foci came as floats before the world's profile was known
    bool told_closed;
};

static inline int64_t amb_client_now_ns(const ambit_client_t *client) {
    return client->session.io.now_ns(client->session.io.context);
}

// Applies the float policy to a call that passes absolute positions as floats. AMBIT_EFLOAT.
int amb_client_judge_floats(ambit_client_t *client, const char *function);

// The struct behind ambit_client_t, for the files that implement the public interface. The folders
// depend one way: session/ talks to gateways through transport/, and feeds view/, which feeds drawing/.
#pragma once

#include "client_api/session/state.h"
#include "client_api/transport/simulated_network.h"

struct ambit_client {
    ambit_client_stats_t stats;
    amb_replica_t replica;
    amb_session_t session;
    amb_network_t *network; // NULL unless one is simulated
    uint32_t input_number;  // of the latest input
    bool warned_of_floats, told_of_wide_kinds;
    bool float_foci_unchecked; // the foci were set as floats before the world's profile was known
    bool closed_event_read;
    ambit_schema_fault_t fault; // of the latest value that could not be sent
    int64_t next_fault_log_ns;
    amb_buffer_t encoded; // scratch space of client_values.c
};

static inline int64_t amb_client_now_ns(const ambit_client_t *client) {
    return client->session.io.now_ns(client->session.io.context);
}

// Applies the float policy to a call that passes absolute positions as floats. AMBIT_EFLOAT.
int amb_client_check_float_policy(ambit_client_t *client, const char *function);

// A client's rates over the last second, and a short history of them.
#pragma once

#include <ambit/client.h>

enum { METER_HISTORY = 26 };

// A zeroed one has not started.
typedef struct meter {
    ambit_client_stats_t totals, second_ago;
    double started_s, read_at_s;
    double updates, enters, leaves, bytes; // each a second
    double update_history[METER_HISTORY];  // oldest first
} meter_t;

// True when another second is over, and the rates are new.
bool meter_read(meter_t *meter, const ambit_client_t *client, double now_s);

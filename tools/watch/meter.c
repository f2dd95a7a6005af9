#include "tools/watch/meter.h"

#include <string.h>

bool meter_read(meter_t *meter, const ambit_client_t *client, double now_s) {
    meter->totals.size = sizeof meter->totals;
    ambit_client_get_stats(client, &meter->totals);
    if (meter->started_s == 0)
        meter->started_s = meter->read_at_s = now_s;
    double elapsed_s = now_s - meter->read_at_s;
    if (elapsed_s < 1)
        return false;
    meter->updates = (double)(meter->totals.updates - meter->second_ago.updates) / elapsed_s;
    meter->enters = (double)(meter->totals.enters - meter->second_ago.enters) / elapsed_s;
    meter->leaves = (double)(meter->totals.leaves - meter->second_ago.leaves) / elapsed_s;
    meter->bytes = (double)(meter->totals.bytes_received - meter->second_ago.bytes_received) / elapsed_s;
    memmove(meter->update_history, meter->update_history + 1, (METER_HISTORY - 1) * sizeof(double));
    meter->update_history[METER_HISTORY - 1] = meter->updates;
    meter->second_ago = meter->totals;
    meter->read_at_s = now_s;
    return true;
}

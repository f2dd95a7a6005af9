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
    meter->updates = (double)(meter->totals.updates_total - meter->second_ago.updates_total) / elapsed_s;
    meter->enters = (double)(meter->totals.enters_total - meter->second_ago.enters_total) / elapsed_s;
    meter->leaves = (double)(meter->totals.leaves_total - meter->second_ago.leaves_total) / elapsed_s;
    meter->bytes =
        (double)(meter->totals.bytes_received_total - meter->second_ago.bytes_received_total) / elapsed_s;
    memmove(meter->update_history, meter->update_history + 1, (METER_HISTORY - 1) * sizeof(double));
    meter->update_history[METER_HISTORY - 1] = meter->updates;
    meter->second_ago = meter->totals;
    meter->read_at_s = now_s;
    return true;
}

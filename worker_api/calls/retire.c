#include "worker_api/calls/worker.h"

#include <stdio.h>

int ambit_worker_retire(ambit_worker_t *worker, const char *successor) {
    if (successor && (!amb_is_name(successor) || !strcmp(successor, worker->name)))
        return amb_report_error(
            &worker->report, AMBIT_EINVAL,
            "the successor \"%.80s\" must be another worker's name: 1 to 63 letters, digits and _-./",
            successor);
    amb_retirement_t *retirement = &worker->retirement;
    snprintf(retirement->successor, sizeof retirement->successor, "%s", successor ? successor : "");
    if (retirement->phase != AMBIT_RETIREMENT_NONE)
        return 0;
    retirement->phase = AMBIT_RETIREMENT_HANDING_OVER;
    retirement->busy_ns = worker->now_ns;
    worker->worlds.stage = AMB__LINK__STAGE__STAGE_RETIRING;
    worker->handover.requests.by_area = false; // so that one pace holds for all
    worker->declarations_dirty = true;
    amb_log(&worker->report.log, AMBIT_LOG_INFO, "retiring");
    return 0;
}

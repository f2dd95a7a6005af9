// An instance's timeline is the clock that its clients see: the one that most of its hosts agree on. Between
// equal numbers, the clock that agrees with the gateway's calendar wins, and otherwise the timeline stays.
//
// A host that agrees with the timeline has no offset, so its times pass unchanged. Any other host's offset
// takes its times to the timeline. When the timeline steps, clients see the step.
#pragma once

#include "gateway/core/world/host.h"

typedef struct timeline {
    bool exists;     // a host has ticked
    int64_t lead_ns; // as in worker_clock_t
    int64_t follow_at_ns;
    int64_t step_ns, stepped_at_ns; // the latest step, and when it was taken
    bool has_stepped_back;          // since the instance's last tick
} timeline_t;

// Call it when the host's clock has observed a commit, before the commit is applied. It sets the host's
// offset and time, and those of all hosts if the timeline steps. `calendar_lead_ns` is the gateway's Unix
// time minus `now_ns`.
void timeline_place_commit(struct instance *instance, host_t *host, int64_t calendar_lead_ns, int64_t now_ns);
// Takes a time that a client has drawn to the clock of the host's worker. 0 stays 0.
int64_t timeline_to_worker_ns(const host_t *host, int64_t time_ns, int64_t now_ns);

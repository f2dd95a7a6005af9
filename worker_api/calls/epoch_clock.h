// The clock that new entities' epochs come from. It starts as the machine's Unix time, and is set forward to
// any higher reading that a gateway has heard from another worker. So the later of two spawns has the higher
// epoch, whatever the machines' calendars and the games' clocks say.
#pragma once

#include "worker_api/links/gateways.h"
#include "worker_api/worlds/worlds.h"

// `now_ns` in these calls is the worker's monotonic time.
typedef struct amb_epoch_clock {
    int64_t lead_ns;  // the clock's reading minus now_ns
    int64_t heard_ns; // when a gateway last gave a reading, or 0
    // Until then, a leap may be one that the worker had missed when it gave out the epochs from this one on.
    int64_t doubted_until_ns;
    uint64_t doubted_epoch;
    int64_t send_at_ns;
} amb_epoch_clock_t;

amb_epoch_clock_t amb_epoch_clock_start(int64_t unix_ns, int64_t now_ns);

static inline uint64_t amb_epoch_clock_read(const amb_epoch_clock_t *clock, int64_t now_ns) {
    return (uint64_t)(clock->lead_ns + now_ns);
}

// Call it before declaring worlds on a new link, so that the answer comes before any subscription.
void amb_epoch_clock_send(const amb_epoch_clock_t *clock, amb_link_t *link, int64_t now_ns);
// Sends it on every link once a second.
void amb_epoch_clock_poll(amb_epoch_clock_t *clock, const amb_gateways_t *gateways, int64_t now_ns);
// Takes a gateway's reading, or 0. The epochs that the worker has just given out while it heard no gateway
// rise too.
void amb_epoch_clock_take(amb_epoch_clock_t *clock, amb_worlds_t *worlds, uint64_t epoch, int64_t now_ns);

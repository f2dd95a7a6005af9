#include "worker_api/calls/epoch_clock.h"

#include "base/durations.h"

// A worker that is new, or was cut off, meets its gateways one by one, and the first may know nothing of a
// leap.
static const int64_t DOUBT_NS = 5 * AMB_SECOND;
static const int64_t CUT_OFF_NS = AMB_LINK_PING_MS * AMB_MS * 3 / 2;

// Half the limit leaves the clock room to run.
amb_epoch_clock_t amb_epoch_clock_start(int64_t unix_ns, int64_t now_ns) {
    return (amb_epoch_clock_t){.lead_ns = amb_clamp_ns(unix_ns, 1, AMB_MAX_EPOCH_CLOCK / 2) - now_ns};
}

void amb_epoch_clock_send(const amb_epoch_clock_t *clock, amb_link_t *link, int64_t now_ns) {
    Amb__Link__Ping ping = AMB__LINK__PING__INIT;
    ping.epoch = amb_epoch_clock_read(clock, now_ns);
    amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_PING, &ping);
}

void amb_epoch_clock_poll(amb_epoch_clock_t *clock, const amb_gateways_t *gateways, int64_t now_ns) {
    if (!amb_is_due(&clock->send_at_ns, AMB_LINK_PING_MS * AMB_MS, now_ns))
        return;
    for (size_t i = 0; i < gateways->links.count; i++)
        if (amb_link_is_open(gateways->links.items[i]) && !amb_link_is_slow(gateways->links.items[i]))
            amb_epoch_clock_send(clock, gateways->links.items[i], now_ns);
}

void amb_epoch_clock_take(amb_epoch_clock_t *clock, amb_worlds_t *worlds, uint64_t epoch, int64_t now_ns) {
    if (!epoch || epoch > AMB_MAX_EPOCH_CLOCK)
        return;
    bool is_first = !clock->heard_ns;
    if (is_first || now_ns - clock->heard_ns > CUT_OFF_NS) {
        if (!is_first && clock->heard_ns >= clock->doubted_until_ns)
            clock->doubted_epoch = amb_epoch_clock_read(clock, clock->heard_ns);
        clock->doubted_until_ns = now_ns + DOUBT_NS;
    }
    clock->heard_ns = now_ns;
    int64_t behind_ns = (int64_t)epoch - now_ns - clock->lead_ns;
    if (behind_ns <= AMB_EPOCH_CLOCK_TOLERANCE_MS * AMB_MS)
        return;
    clock->lead_ns += behind_ns;
    for (size_t i = 0; now_ns < clock->doubted_until_ns && i < worlds->list.count; i++)
        amb_store_raise_epochs(&worlds->list.items[i]->store, clock->doubted_epoch, (uint64_t)behind_ns,
                               !is_first);
}

// Sending a pending handover's letter and forwarded messages, through whichever gateway has the other worker.
#include "worker_api/handover/pending.h"

#include "base/durations.h"
#include "worker_api/handover/relay.h"

#define REPEAT_NS (200 * AMB_MS)
#define LONGEST_ABSENCE_NS AMB_SECOND // a taker whose link only broke is back sooner
#define CLAIM_NS (600 * AMB_SECOND)

enum { MAX_FORWARD_BYTES = 1024 * 1024 }; // queued for one offer

static bool reaches(const amb_link_t *link, const amb_pending_handover_t *pending) {
    const amb_peer_t *peer = amb_link_is_open(link) ? amb_peers_find(&link->peers, pending->to, NULL) : NULL;
    // A claim is for whichever process has the name. An offer is only for the process that had the name when
    // the offer was made, since that process may have taken it.
    return peer && (peer->incarnation == pending->incarnation || !pending->incarnation ||
                    pending->state == AMB_PENDING_CLAIMING);
}

// Returns a link that reaches the other worker, or NULL. It starts from the link that was used last or, with
// `another`, from the one after that.
static amb_link_t *find_route(const amb_gateways_t *gateways, amb_pending_handover_t *pending, bool another) {
    size_t count = gateways->links.count, first = 0;
    for (size_t i = 0; i < count; i++)
        if (gateways->links.items[i]->gateway == pending->gateway &&
            amb_link_is_open(gateways->links.items[i]))
            first = i + another;
    for (size_t i = 0; i < count; i++) {
        amb_link_t *link = gateways->links.items[(first + i) % count];
        if (reaches(link, pending)) {
            pending->gateway = link->gateway;
            return link;
        }
    }
    return NULL;
}

static void count_drop(amb_pending_handovers_t *all) {
    all->report->totals.relays_dropped_total++;
}

void amb_pending_send_forwards(amb_pending_handovers_t *all, amb_pending_handover_t *pending) {
    if (pending->state != AMB_PENDING_TAKEN)
        return;
    amb_link_t *link = find_route(all->gateways, pending, false);
    amb_queued_t item;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_queue_next(&pending->forwards, &cursor, &item));)
        if (link)
            amb_relay_send(link, pending->to, packed, item.size);
        else
            count_drop(all);
    amb_array_free(&pending->forwards);
}

void amb_pending_forward(amb_pending_handovers_t *all, amb_pending_handover_t *pending,
                         const Amb__Link__ToWorker *message, uint32_t hops) {
    Amb__Handover__Forward forward = AMB__HANDOVER__FORWARD__INIT;
    forward.hops = hops + 1;
    forward.message = (Amb__Link__ToWorker *)message;
    Amb__Handover__Letter letter =
        amb_letter(pending->world->name, AMB__HANDOVER__LETTER__BODY_FORWARD, &forward);

    if (hops >= AMB_MAX_HOPS || pending->forwards.count > MAX_FORWARD_BYTES ||
        !amb_queue_push(&pending->forwards, (amb_queued_t){0}, &letter.base))
        count_drop(all);
    else
        amb_pending_send_forwards(all, pending);
}

// A worker that has no gateway cannot tell who is lost, so it waits. Otherwise the family must be back well
// before the gateways drop their copies of it, which they do after worker_grace_s.
static bool is_taker_lost(const amb_gateways_t *gateways, amb_pending_handover_t *pending, int64_t now_ns) {
    if (find_route(gateways, pending, false) || !amb_gateways_know_peers(gateways)) {
        pending->taker_seen_at_ns = now_ns;
        return false;
    }
    int64_t absence_ns = now_ns - pending->taker_seen_at_ns;
    bool restarted = amb_gateways_find_peer(gateways, pending->to, NULL) != NULL;
    return restarted || absence_ns >= LONGEST_ABSENCE_NS ||
           (double)absence_ns >= pending->world->declaration->worker_grace_s / 4 * (double)AMB_SECOND;
}

static void send_if_due(amb_pending_handovers_t *all, amb_pending_handover_t *pending, int64_t now_ns) {
    if (pending->send_at_ns > now_ns)
        return;
    amb_link_t *link = find_route(all->gateways, pending, pending->attempts > 0);
    if (!link || (pending->attempts && amb_link_is_slow(link)))
        return;
    amb_relay_send(link, pending->to, pending->letter.items, pending->letter.count);
    pending->attempts++;
    pending->send_at_ns = now_ns + REPEAT_NS;
}

void amb_pending_retry(amb_pending_handovers_t *all, amb_pending_handover_t *pending, int64_t now_ns) {
    bool waiting = pending->state == AMB_PENDING_OFFERED && !pending->refusal;
    bool claiming = pending->state == AMB_PENDING_CLAIMING;
    if (waiting && is_taker_lost(all->gateways, pending, now_ns))
        pending->refusal = AMBIT_ENOTCONNECTED;
    else if (claiming && now_ns - pending->since_ns > CLAIM_NS)
        amb_pending_finish(all, pending);
    else if (waiting || claiming)
        send_if_due(all, pending, now_ns);
}

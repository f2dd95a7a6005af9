#include "worker_api/handover/retirement.h"

#include "worker_api/handover/lone_seats.h"
#include "worker_api/links/bequest.h"

#include <assert.h>

#define UNREADY_NS (5 * AMB_SECOND) // that it waits for an heir to link with the last gateways
#define LINGER_NS (3 * AMB_SECOND)  // in which what is on its way here is pointed to the taker
#define HOSTING_NS AMB_SECOND

// A tick's share is small enough that its offers do not make a link count as slow.
enum { ENTITIES_PER_TICK = 256, BYTES_PER_TICK = 48 * 1024, SEAT_BYTES = 512 };
enum { MAX_UNDER_WAY = 4 * ENTITIES_PER_TICK, MAX_BYTES_UNDER_WAY = 1024 * 1024 };

// What may still leave in this tick. The last family may overdraw it.
typedef struct allowance {
    ptrdiff_t entities, bytes;
} allowance_t;

void amb_retirement_free(amb_retirement_t *retirement) {
    amb_array_free(&retirement->heirs.neighbours);
}

static bool is_spent(const allowance_t *allowance) {
    return allowance->entities <= 0 || allowance->bytes <= 0;
}

// Takers that are slow to answer set the pace.
static allowance_t allow(const amb_handover_t *handover) {
    size_t count = handover->requests.list.count, bytes = 0;
    for (size_t i = 0; i < handover->pending.unanswered.count; i++) {
        const amb_pending_handover_t *pending = handover->pending.unanswered.items[i];
        count += pending->state == AMB_PENDING_OFFERED;
        bytes += pending->state == AMB_PENDING_OFFERED ? pending->letter.count : 0;
    }
    bool has_room = count < MAX_UNDER_WAY && bytes < MAX_BYTES_UNDER_WAY;
    return has_room ? (allowance_t){ENTITIES_PER_TICK, BYTES_PER_TICK} : (allowance_t){0};
}

static void request_families(const amb_heirs_t *heirs, amb_requests_t *requests, amb_world_t *world,
                             allowance_t *allowance) {
    const amb_store_t *store = &world->store;
    for (size_t left = store->by_id.count ? store->slots : 0; left && !is_spent(allowance); left--) {
        amb_slot_t root = world->next_to_leave =
            world->next_to_leave + 1 < store->slots ? world->next_to_leave + 1 : 1;
        if (!amb_store_is_root(store, root) ||
            !amb_requests_may_announce(requests, store->hot.items[root].id))
            continue;
        const amb_peer_t *heir =
            heirs->whole ? heirs->whole : amb_heirs_at(heirs, amb_store_pose(store, root).position);
        amb_requests_announce(requests, world, amb_store_entity(store, root), heir->name);
        allowance->bytes -= (ptrdiff_t)amb_family_field_bytes(store, root);
        for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot)) {
            allowance->entities--;
            allowance->bytes -=
                amb_seat_of_avatar(&world->seats, amb_store_entity(store, slot)) ? SEAT_BYTES : 0;
        }
    }
}

// A seat that a removal makes the walk skip goes in the next tick.
static void give_lone_seats(const amb_heirs_t *heirs, amb_handover_t *handover, amb_world_t *world,
                            allowance_t *allowance, int64_t now_ns) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; !is_spent(allowance) && amb_map_next(&world->seats.by_player, &cursor, &entry);) {
        amb_seat_t *seat = amb_map_pointer(entry.value);
        if (amb_seat_is_lone(world, seat) &&
            amb_lone_seat_give(handover, world, seat, amb_heirs_at(heirs, seat->claims.start)->name, now_ns))
            allowance->bytes -= SEAT_BYTES;
    }
}

static bool awaits_heirs(amb_retirement_t *retirement, const amb_gateways_t *gateways, int64_t now_ns) {
    if (amb_heirs_are_ready(&retirement->heirs, gateways))
        return false;
    retirement->unready_ns = retirement->unready_ns ? retirement->unready_ns : now_ns;
    return now_ns - retirement->unready_ns < UNREADY_NS;
}

static bool holds_anything(const amb_world_t *world) {
    return world->store.by_id.count || world->seats.by_player.count;
}

// Returns whether any world that holds something has an heir, as far as it had to look.
static bool hand_over_some(amb_retirement_t *retirement, amb_handover_t *handover, int64_t now_ns) {
    allowance_t allowance = allow(handover);
    bool has_heir = is_spent(&allowance);
    amb_lone_seats_read_inbox(handover);
    for (size_t i = 0; i < handover->worlds->list.count; i++) {
        amb_world_t *world = handover->worlds->list.items[i];
        if (world->seats.by_player.count)
            world->seats.hosting_until_ns = now_ns + HOSTING_NS;
        if (is_spent(&allowance) || !holds_anything(world) ||
            !amb_heirs_find(&retirement->heirs, handover->gateways, world, retirement->successor))
            continue;
        has_heir = true;
        if (awaits_heirs(retirement, handover->gateways, now_ns))
            continue;
        request_families(&retirement->heirs, &handover->requests, world, &allowance);
        give_lone_seats(&retirement->heirs, handover, world, &allowance, now_ns);
    }
    return has_heir;
}

static bool is_empty(const amb_handover_t *handover) {
    for (size_t i = 0; i < handover->worlds->list.count; i++)
        if (holds_anything(handover->worlds->list.items[i]))
            return false;
    return !amb_pending_count_offered(&handover->pending);
}

// Only this worker has its events, its ended seats and its claims.
static bool may_be_needed(const amb_retirement_t *retirement, const amb_handover_t *handover,
                          int64_t seat_grace_ns, int64_t now_ns) {
    const amb_worlds_t *worlds = handover->worlds;
    int64_t absence_ns = amb_max_ns(worlds->histories.keep_ns, seat_grace_ns);
    bool is_needed = now_ns - retirement->busy_ns < LINGER_NS ||
                     (worlds->histories.last && now_ns - worlds->histories.last_ns < absence_ns);
    for (size_t i = 0; i < worlds->list.count; i++)
        is_needed |= worlds->list.items[i]->seats.ended.count > 0;
    for (size_t i = 0; i < handover->pending.unanswered.count; i++)
        is_needed |= now_ns - handover->pending.unanswered.items[i]->since_ns < absence_ns;
    return is_needed;
}

// A worker that holds nothing must not keep up a wall that its heir removes, or keep open a door that it
// closes.
static void settle_occluders(amb_retirement_t *retirement, const amb_handover_t *handover) {
    for (size_t i = 0; i < handover->worlds->list.count; i++) {
        amb_world_t *world = handover->worlds->list.items[i];
        if (retirement->phase >= AMBIT_RETIREMENT_LINGERING &&
            amb_heirs_find(&retirement->heirs, handover->gateways, world, retirement->successor))
            amb_subscribers_bequeath_occluders(&world->subscribers);
        else
            amb_subscribers_give_occluders(&world->subscribers, &world->occluders);
    }
}

static void tell_game(amb_retirement_t *retirement, const amb_handover_t *handover) {
    if (!amb_inbox_push(&handover->report->inbox, (ambit_worker_event_t){.type = AMBIT_WORKER_RETIRED}))
        return;
    retirement->phase = AMBIT_RETIREMENT_DONE;
    amb_log(&handover->report->log, AMBIT_LOG_INFO, "retired");
}

bool amb_retirement_advance(amb_retirement_t *retirement, amb_handover_t *handover, int64_t seat_grace_ns,
                            int64_t now_ns) {
    if (retirement->phase == AMBIT_RETIREMENT_NONE)
        return false;
    if (amb_is_due(&retirement->disown_at_ns, AMB_SECOND / 2, now_ns))
        amb_lone_seats_disown(handover, now_ns);
    Amb__Link__Stage *stage = &handover->worlds->stage, before = *stage;
    if (!is_empty(handover)) { // perhaps again: the only worker of a world still gets its logins
        bool is_moving =
            hand_over_some(retirement, handover, now_ns) || amb_pending_count_offered(&handover->pending);
        if (!is_moving && retirement->phase != AMBIT_RETIREMENT_NO_TAKER)
            amb_log(&handover->report->log, AMBIT_LOG_WARNING, "retiring, and waiting for %s to take over",
                    *retirement->successor ? retirement->successor : "another worker");
        retirement->phase = is_moving ? AMBIT_RETIREMENT_HANDING_OVER : AMBIT_RETIREMENT_NO_TAKER;
        retirement->busy_ns = now_ns;
        *stage = AMB__LINK__STAGE__STAGE_RETIRING;
    } else if (before == AMB__LINK__STAGE__STAGE_RETIRING) {
        retirement->phase = AMBIT_RETIREMENT_LINGERING;
        if (!may_be_needed(retirement, handover, seat_grace_ns, now_ns))
            *stage = AMB__LINK__STAGE__STAGE_RETIRED;
    } else if (retirement->phase != AMBIT_RETIREMENT_DONE) {
        tell_game(retirement, handover);
    }
    settle_occluders(retirement, handover);
    return *stage != before;
}

bool amb_retirement_is_silent(const amb_retirement_t *retirement, const amb_handover_t *handover) {
    return retirement->phase >= AMBIT_RETIREMENT_LINGERING && is_empty(handover);
}

void amb_retirement_validate(const amb_retirement_t *retirement, const amb_worlds_t *worlds) {
    assert((retirement->phase == AMBIT_RETIREMENT_NONE) ==
           (worlds->stage == AMB__LINK__STAGE__STAGE_SERVING));
    assert(retirement->phase != AMBIT_RETIREMENT_DONE || worlds->stage == AMB__LINK__STAGE__STAGE_RETIRED);
}

// Two workers with one entity. The higher epoch keeps it, as told by a gateway or by the other worker.
#include "worker_api/handover/handover.h"

#include <inttypes.h>

#define WITHDRAWAL_MEMORY_NS (600 * AMB_SECOND)

// Above 0 if this worker's copy wins.
static int compare(const amb_handover_t *handover, uint64_t own_epoch, uint64_t epoch, const char *worker) {
    if (own_epoch != epoch)
        return own_epoch > epoch ? 1 : -1;
    return strcmp(handover->fleet->dialler.name, worker);
}

// The seat that came with this entity, and so has a twin wherever the entity has one.
static amb_seat_t *travelled_seat(const amb_world_t *world, amb_slot_t slot) {
    const amb_stored_entity_t *entity = amb_store_entity(&world->store, slot);
    amb_seat_t *seat = amb_seat_find(world, entity->owner);
    return seat && seat->avatar == entity->id && seat->travelled ? seat : NULL;
}

void amb_handover_lose(amb_handover_t *handover, amb_world_t *world, amb_slot_t slot, const char *winner) {
    amb_report_t *report = handover->report;
    amb_slot_t root = amb_store_root(&world->store, slot);
    uint64_t ids[AMB_MAX_FAMILY];
    size_t count = amb_store_list_family(&world->store, root, ids);
    amb_log(&report->log, AMBIT_LOG_WARNING,
            "entity %" PRIu64 " of %s is dropped: %s has it with a higher epoch",
            amb_store_entity(&world->store, slot)->id, world->name, winner);
    amb_report_event(report, (ambit_worker_event_t){AMBIT_WORKER_ENTITY_DEPARTED, .error = AMBIT_EREPLACED,
                                                    .world = world->name, .peer = winner, .entity = ids[0],
                                                    .family = ids, .family_count = count});
    for (slot = root; slot; slot = amb_store_walk(&world->store, root, slot)) {
        amb_seat_t *seat = travelled_seat(world, slot);
        if (!seat)
            continue;
        ambit_worker_event_t event = amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_DEPARTED);
        event.peer = winner;
        amb_report_event(report, event);
        amb_seat_yield(world, seat);
    }
    // Gateways keep it for the winner, whose own commit may not have reached them yet.
    amb_worlds_remove_entity(handover->worlds, world, root, AMB__LINK__CAUSE__CAUSE_HANDED_OVER);
}

void amb_handover_on_replaced(amb_handover_t *handover, const Amb__Link__Rejection *rejection) {
    amb_world_t *world = amb_worlds_find(handover->worlds, rejection->world);
    amb_slot_t slot = world ? amb_store_find(&world->store, rejection->id) : 0;
    uint64_t epoch = slot ? amb_store_entity(&world->store, slot)->epoch : 0;
    // Otherwise it is about an earlier entity with this id, or an earlier stay of this one.
    if (epoch && compare(handover, epoch, rejection->epoch, rejection->worker) < 0)
        amb_handover_lose(handover, world, slot, rejection->worker);
}

// The loser may have been the last to send the gateways the entities and the seats.
static void reassert(amb_world_t *world, amb_slot_t member) {
    amb_store_t *store = &world->store;
    amb_slot_t root = amb_store_root(store, member);
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot)) {
        amb_store_entity(store, slot)->adopted_at = store->tick;
        amb_seat_t *seat = travelled_seat(world, slot);
        if (seat) {
            seat->version += AMB_SEAT_STEP_WON;
            amb_seat_touch(world, seat);
        }
    }
    amb_store_reconsider(store, root);
}

static bool contest(amb_handover_t *handover, amb_world_t *world, amb_slot_t slot,
                    const Amb__Handover__Claim *claim) {
    uint64_t epoch = amb_store_entity(&world->store, slot)->epoch;
    int order = epoch ? compare(handover, epoch, claim->epoch, claim->worker) : 0;
    if (order < 0)
        amb_handover_lose(handover, world, slot, claim->worker);
    if (order <= 0 || strcmp(claim->worker, handover->fleet->dialler.name) == 0)
        return true;
    reassert(world, slot);
    Amb__Handover__Claim counter = AMB__HANDOVER__CLAIM__INIT;
    counter.id = claim->id;
    counter.epoch = epoch;
    counter.worker = handover->fleet->dialler.name;
    return amb_handover_claim(handover, world->name, claim->worker, counter) != NULL;
}

// False if the claim cannot be dealt with yet.
static bool settle(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Claim *claim) {
    amb_slot_t slot = amb_store_find(&world->store, claim->id);
    if (slot)
        return contest(handover, world, slot, claim);
    const amb_parcel_t *trail = amb_map_get_pointer(&world->entity_trails, claim->id);
    if (!trail || claim->hops >= AMB_MAX_HOPS || (trail->id == claim->id && trail->epoch <= claim->withdrawn))
        return true;
    if (trail->state == AMB_PARCEL_OFFERED)
        return false; // it may yet come back
    Amb__Handover__Claim onward = AMB__HANDOVER__CLAIM__INIT;
    onward.id = claim->id;
    onward.epoch = claim->epoch;
    onward.worker = claim->worker;
    onward.hops = claim->hops + 1;
    return amb_handover_claim(handover, world->name, trail->to, onward) != NULL;
}

void amb_handover_on_claim(amb_handover_t *handover, amb_uplink_t *link, const char *from, const char *name,
                           const Amb__Handover__Claim *claim) {
    amb_world_t *world = amb_worlds_find(handover->worlds, name);
    int64_t until_ns = handover->fleet->dialler.now_ns + WITHDRAWAL_MEMORY_NS;
    if (!amb_is_name(claim->worker) ||
        (claim->withdrawn &&
         !amb_recent_add(&handover->refused, amb_offer_key(claim->id, claim->withdrawn), until_ns)))
        return;
    if (!world || settle(handover, world, claim))
        amb_post_answer(link, from, name, claim->id, claim->epoch, 0);
}

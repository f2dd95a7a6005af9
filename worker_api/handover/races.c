// Settles a race, in which two workers hold one entity. The higher epoch wins. A worker learns of a race from
// a gateway's Rejection, or from the other worker's Claim.
#include "worker_api/handover/handover.h"

#include "worker_api/handover/offer.h"
#include "worker_api/handover/relay.h"
#include "worker_api/players/seat_transfer.h"
#include "worker_api/players/sessions.h"

#include <inttypes.h>

// Above 0 if this worker's copy wins.
static int compare(const amb_handover_t *handover, uint64_t own_epoch, uint64_t epoch, const char *worker) {
    if (own_epoch != epoch)
        return own_epoch > epoch ? 1 : -1;
    return strcmp(handover->own_name, worker);
}

// A seat that came with this entity. Any other worker that has a copy of the entity has one of the seat too.
static amb_seat_t *handed_over_seat(const amb_world_t *world, amb_slot_t slot) {
    amb_seat_t *seat = amb_seat_of_avatar(&world->seats, amb_store_entity(&world->store, slot));
    return seat && seat->handed_over ? seat : NULL;
}

void amb_handover_drop_copy(amb_handover_t *handover, amb_world_t *world, amb_slot_t slot,
                            const char *winner) {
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
        amb_seat_t *seat = handed_over_seat(world, slot);
        if (!seat)
            continue;
        amb_seat_report_departure(&world->seats, seat, winner);
        amb_seat_give_up(&world->seats, seat); // the gateway must look again, since the winner may have died
    }
    // With this cause, gateways keep the family until the winner's commit reaches them.
    amb_worlds_remove_entity(handover->worlds, world, root, AMB__LINK__CAUSE__CAUSE_HANDED_OVER);
}

void amb_handover_on_replaced(amb_handover_t *handover, const Amb__Link__Rejection *rejection) {
    amb_world_t *world = amb_worlds_find(handover->worlds, rejection->world);
    amb_slot_t slot = world ? amb_store_find(&world->store, rejection->id) : 0;
    uint64_t epoch = slot ? amb_store_entity(&world->store, slot)->epoch : 0;
    // Otherwise the rejection is about an earlier entity with this id, or an earlier epoch of this one.
    if (epoch && compare(handover, epoch, rejection->epoch, rejection->worker) < 0)
        amb_handover_drop_copy(handover, world, slot, rejection->worker);
}

// The loser's copies may be the last that the gateways were sent.
static void reassert(amb_world_t *world, amb_slot_t member) {
    amb_store_t *store = &world->store;
    amb_slot_t root = amb_store_root(store, member);
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot)) {
        amb_store_mark_adopted(store, slot, 0);
        amb_seat_t *seat = handed_over_seat(world, slot);
        if (seat)
            amb_seat_reassert(&world->seats, seat);
    }
}

static bool counter(amb_handover_t *handover, const amb_world_t *world, const Amb__Handover__Claim *claim,
                    uint64_t epoch, int64_t now_ns) {
    Amb__Handover__Claim own = AMB__HANDOVER__CLAIM__INIT;
    own.id = claim->id;
    own.player = claim->player;
    own.epoch = epoch;
    own.worker = (char *)handover->own_name;
    return amb_pending_add_claim(&handover->pending, world->name, claim->worker, own, now_ns) != NULL;
}

static bool contest(amb_handover_t *handover, amb_world_t *world, amb_slot_t slot,
                    const Amb__Handover__Claim *claim, int64_t now_ns) {
    uint64_t epoch = amb_store_entity(&world->store, slot)->epoch;
    int order = epoch ? compare(handover, epoch, claim->epoch, claim->worker) : 0;
    if (order < 0)
        amb_handover_drop_copy(handover, world, slot, claim->worker);
    if (order <= 0 || strcmp(claim->worker, handover->own_name) == 0)
        return true;
    reassert(world, slot);
    return counter(handover, world, claim, epoch, now_ns);
}

static bool contest_seat(amb_handover_t *handover, amb_world_t *world, amb_seat_t *seat,
                         const Amb__Handover__Claim *claim, int64_t now_ns) {
    int order = compare(handover, amb_seat_epoch(seat->version), claim->epoch, claim->worker);
    if (order < 0 &&
        amb_store_find(&world->store, seat->avatar)) { // the game must destroy what it has made since
        amb_seat_close(&world->seats, seat, AMBIT_EREPLACED, false);
    } else if (order < 0) {
        amb_seat_report_departure(&world->seats, seat, claim->worker);
        amb_seat_give_up(&world->seats, seat);
    }
    if (order <= 0 || strcmp(claim->worker, handover->own_name) == 0)
        return true;
    amb_seat_reassert(&world->seats, seat);
    return counter(handover, world, claim, amb_seat_epoch(seat->version), now_ns);
}

// The offer with which this worker has handed on what is claimed, or NULL.
static const amb_pending_handover_t *handed_on(const amb_handover_t *handover, const amb_world_t *world,
                                               const Amb__Handover__Claim *claim) {
    return claim->player ? amb_pending_of_seat(&handover->pending, world, claim->player)
                         : amb_pending_of_entity(&handover->pending, world, claim->id);
}

// False if the claim cannot be dealt with yet.
static bool handle_claim(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Claim *claim,
                         int64_t now_ns) {
    amb_slot_t slot = claim->player ? 0 : amb_store_find(&world->store, claim->id);
    if (slot)
        return contest(handover, world, slot, claim, now_ns);
    amb_seat_t *seat = amb_seat_find(&world->seats, claim->player);
    if (seat && seat->number == claim->id)
        return contest_seat(handover, world, seat, claim, now_ns);
    const amb_pending_handover_t *pending = handed_on(handover, world, claim);
    if (!pending || claim->hops >= AMB_MAX_HOPS ||
        (pending->id == claim->id && pending->epoch <= claim->withdrawn))
        return true;
    if (pending->state == AMB_PENDING_OFFERED)
        return false; // the entity may yet come back
    Amb__Handover__Claim onward = AMB__HANDOVER__CLAIM__INIT;
    onward.id = claim->id;
    onward.player = claim->player;
    onward.epoch = claim->epoch;
    onward.worker = claim->worker;
    onward.hops = claim->hops + 1;
    return amb_pending_add_claim(&handover->pending, world->name, pending->to, onward, now_ns) != NULL;
}

typedef AMB_ARRAY(Amb__Handover__Watermark) watermark_messages_t;

static bool list_watermarks(const amb_world_t *world, amb_target_t target, watermark_messages_t *marks) {
    Amb__Handover__Watermark mark;
    for (size_t cursor = 0; amb_watermarks_next(&world->watermarks, target, &cursor, &mark);)
        if (!amb_array_push(marks, mark))
            return false;
    return true;
}

// Tells a giver that has taken its family back what this worker took for the family meanwhile.
static void answer_claim(const amb_handover_t *handover, const amb_world_t *world, amb_link_t *link,
                         const char *from, const char *name, const Amb__Handover__Claim *claim) {
    const Amb__Handover__Targets *targets = world ? claim->targets : NULL;
    const amb_pending_handover_t *onward = handed_on(handover, world, claim);
    watermark_messages_t marks = {0};
    AMB_ARRAY(Amb__Handover__Watermark *) list = {0};
    bool has_memory = true;
    for (size_t i = 0; targets && i < targets->n_entities; i++)
        has_memory &= list_watermarks(world, (amb_target_t){.entity = targets->entities[i]}, &marks);
    for (size_t i = 0; targets && i < targets->n_seats; i++)
        has_memory &= list_watermarks(world, (amb_target_t){.player = targets->seats[i]}, &marks);
    for (size_t i = 0; i < marks.count; i++)
        has_memory &= amb_array_push(&list, &marks.items[i]);
    Amb__Handover__Answer answer = amb_answer(claim->id, claim->epoch, 0);
    answer.targets = claim->targets;
    answer.knows = claim->incarnation == handover->gateways->shared.incarnation &&
                   !(onward && onward->epoch > claim->withdrawn);
    answer.watermarks = list.items;
    answer.n_watermarks = list.count;
    if (has_memory)
        amb_relay_answer(link, from, name, &answer);
    amb_array_free(&marks);
    amb_array_free(&list);
}

void amb_handover_on_claim(amb_handover_t *handover, amb_link_t *link, const char *from, const char *name,
                           const Amb__Handover__Claim *claim, int64_t now_ns) {
    amb_world_t *world = amb_worlds_find(handover->worlds, name);
    int64_t until_ns = now_ns + AMB_OFFER_MEMORY_NS;
    if (!amb_is_name(claim->worker) ||
        (claim->withdrawn &&
         !amb_expiring_set_add(&handover->refused, amb_offer_key(claim->id, claim->withdrawn), until_ns)))
        return;
    if (!world || handle_claim(handover, world, claim, now_ns))
        answer_claim(handover, world, link, from, name, claim);
}

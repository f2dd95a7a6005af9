// Adopting an offer, whole or not at all. The same offer always gets the same answer.
#include "worker_api/handover/handover.h"

#include "proto/schema/schema.h"
#include "worker_api/entities/entity_message.h"
#include "worker_api/handover/offer.h"
#include "worker_api/handover/relay.h"
#include "worker_api/players/seat_message.h"
#include "worker_api/players/seat_transfer.h"
#include "worker_api/rewind/messages.h"

#include <inttypes.h>

// Drops the older copies of members that an earlier race left here. If any other entity has a member's id,
// the offer is refused.
static int drop_older_copies(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Offer *offer,
                             const char *peer) {
    for (size_t i = 0; i < offer->n_entities; i++) {
        const Amb__Link__Entity *member = offer->entities[i];
        amb_slot_t slot = amb_store_find(&world->store, member->id);
        const amb_stored_entity_t *held = slot ? amb_store_entity(&world->store, slot) : NULL;
        bool is_older_copy = held && held->birth == member->birth && held->epoch <= member->epoch;
        if (amb_worlds_of_entity(handover->worlds, member->id) && !is_older_copy)
            return AMBIT_EEXISTS;
    }
    for (size_t i = 0; i < offer->n_entities; i++) {
        amb_slot_t slot = amb_store_find(&world->store, offer->entities[i]->id);
        if (slot)
            amb_handover_drop_copy(handover, world, slot, peer);
    }
    return 0;
}

static int add_member(amb_worlds_t *worlds, amb_world_t *world, const Amb__Link__Entity *member,
                      amb_slot_t *root) {
    amb_store_t *store = &world->store;
    amb_slot_t slot, parent = amb_store_find(store, member->parent);
    bool fits = *root ? parent && amb_store_root(store, parent) == *root &&
                            amb_store_depth(store, parent) < AMB_MAX_DEPTH
                      : !member->parent;
    if (!fits || !member->epoch || member->epoch > INT64_MAX)
        return AMBIT_EINVAL;
    ambit_pose_t pose = amb_entity_message_pose(member);
    int error = amb_worlds_add_entity(worlds, world, member->id, parent, &pose, &slot);
    if (error)
        return error;
    if (!*root)
        *root = slot;
    return amb_entity_from_message(store, slot, member);
}

static bool has_player(amb_seat_t *const *seats, size_t count, uint64_t player) {
    for (size_t i = 0; i < count; i++)
        if (seats[i]->player == player)
            return true;
    return false;
}

// A player who is still seated here has logged in again since, and keeps that seat.
static int add_seats(amb_world_t *world, const Amb__Handover__Offer *offer, int64_t made_ns,
                     amb_seat_t **seats, size_t *count) {
    for (size_t i = 0; i < offer->n_passengers; i++) {
        amb_seat_t seat;
        if (!amb_seat_from_passenger(&seat, world->name, offer->passengers[i], made_ns) ||
            has_player(seats, *count, seat.player))
            return AMBIT_EINVAL;
        amb_seats_close_superseded(&world->seats, &seat);
        if (amb_seat_find(&world->seats, seat.player))
            continue;
        seats[*count] = amb_seat_add(&world->seats, &seat);
        if (!seats[*count])
            return AMBIT_ENOMEM;
        ++*count;
    }
    bool has_memory = amb_watermarks_merge(&world->watermarks, offer->watermarks, offer->n_watermarks) &&
                      amb_watermarks_inherit_doubts(&world->watermarks, offer->doubtful, offer->doubt_age_s);
    return has_memory ? 0 : AMBIT_ENOMEM;
}

static void note_foreign_fields(amb_world_t *world, amb_slot_t root, const Amb__Handover__KindBound *bound) {
    amb_slot_t slot = amb_store_find(&world->store, bound->id);
    if (!slot || amb_store_root(&world->store, slot) != root)
        return;
    amb_stored_entity_t *entity = amb_store_entity(&world->store, slot);
    entity->foreign_fields =
        bound->fields & ~amb_schema_fields_of(world->declaration->schema.tables, entity->kind);
}

// Getting something back shows that this worker's unanswered offer of it was taken. `pending` may be NULL.
static void note_return(amb_handover_t *handover, amb_pending_handover_t *pending, int64_t now_ns) {
    if (pending && pending->state == AMB_PENDING_OFFERED && !pending->refusal)
        amb_pending_mark_taken(&handover->pending, pending, now_ns);
}

static void adopt_entities(amb_handover_t *handover, amb_world_t *world, amb_slot_t root,
                           const Amb__Handover__Offer *offer, uint64_t epoch_step, int64_t now_ns) {
    amb_store_t *store = &world->store;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot)) {
        amb_store_mark_adopted(store, slot, epoch_step);
        note_return(handover,
                    amb_pending_of_entity(&handover->pending, world, amb_store_entity(store, slot)->id),
                    now_ns);
    }
    if (offer->kept)
        amb_store_set_stays_here(store, root, true);
    for (size_t i = 0; i < offer->n_applied; i++) {
        amb_slot_t slot = amb_store_find(store, offer->applied[i]->id);
        if (slot && offer->applied[i]->input && amb_store_root(store, slot) == root)
            amb_store_mark_applied(store, slot, offer->applied[i]->input);
    }
    for (size_t i = 0; i < offer->n_kind_bound; i++)
        note_foreign_fields(world, root, offer->kind_bound[i]);
}

static void report_arrival(amb_report_t *report, const amb_world_t *world, amb_slot_t root,
                           const Amb__Handover__Offer *offer, const char *peer, int returned,
                           int64_t time_ns) {
    uint64_t ids[AMB_MAX_FAMILY];
    size_t count = amb_store_list_family(&world->store, root, ids);
    amb_report_event(report,
                     (ambit_worker_event_t){AMBIT_WORKER_ENTITY_ARRIVED, .error = returned,
                                            .world = world->name, .peer = peer, .entity = ids[0],
                                            .text = returned ? ambit_strerror(returned) : NULL, .family = ids,
                                            .family_count = count, .data = offer->data.data,
                                            .data_size = offer->data.len, .time_ns = time_ns});
    ++*(returned ? &report->totals.handovers_returned_total : &report->totals.handovers_taken_total);
}

int amb_handover_adopt(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Offer *offer,
                       const char *peer, int returned, int64_t now_ns) {
    if (offer->n_entities > AMB_MAX_FAMILY ||
        offer->n_passengers > (offer->n_entities ? offer->n_entities : 1) ||
        offer->data.len > AMB_MAX_MESSAGE_BYTES)
        return AMBIT_ELIMIT;
    amb_slot_t root = 0;
    amb_seat_t *seats[AMB_MAX_FAMILY];
    size_t seat_count = 0;
    int error = drop_older_copies(handover, world, offer, peer);
    for (size_t i = 0; i < offer->n_entities && !error; i++)
        error = add_member(handover->worlds, world, offer->entities[i], &root);
    if (!error)
        error = add_seats(world, offer, amb_offer_made_ns(offer, handover->last_commit, now_ns), seats,
                          &seat_count);
    if (!error && !amb_inbox_reserve(&handover->report->inbox, 1 + 2 * seat_count,
                                     offer->data.len + offer->n_entities * sizeof(uint64_t)))
        error = AMBIT_ENOMEM;
    if (error) {
        while (seat_count)
            amb_seat_remove(&world->seats, seats[--seat_count]);
        if (root) // no gateway has been sent the family, so none is sent its removal
            amb_worlds_remove_entity(handover->worlds, world, root, AMB__LINK__CAUSE__CAUSE_LEFT);
        return error;
    }
    if (root) {
        adopt_entities(handover, world, root, offer,
                       returned ? AMB_EPOCH_STEP_TAKEN_BACK : AMB_EPOCH_STEP_TAKEN, now_ns);
        amb_moments_from_offer(&world->pose_history, &world->store, root, offer);
        report_arrival(handover->report, world, root, offer, peer, returned,
                       amb_offer_time_ns(offer, handover->last_commit, now_ns));
    }
    for (size_t i = 0; i < seat_count; i++) {
        amb_pending_handover_t *pending = amb_pending_of_seat(&handover->pending, world, seats[i]->player);
        if (pending && pending->id == seats[i]->number)
            note_return(handover, pending, now_ns);
        amb_seat_adopt(&world->seats, seats[i], returned ? AMB_SEAT_STEP_TAKEN_BACK : AMB_SEAT_STEP_TAKEN,
                       peer, amb_gateways_link_to(handover->gateways, seats[i]->gateway), now_ns);
    }
    return 0;
}

static int take_offer(amb_handover_t *handover, const char *from, const char *name,
                      const Amb__Handover__Offer *offer, int64_t now_ns) {
    amb_world_t *world;
    int error = handover->worlds->stage == AMB__LINK__STAGE__STAGE_RETIRED
                    ? AMBIT_ESHUTDOWN
                    : amb_worlds_open(handover->worlds, name, &world);
    if (error)
        return error;
    if (!offer->n_entities)
        return amb_handover_adopt(handover, world, offer, from, 0, now_ns);
    // If a newer copy is here already, answer "taken", so that the giver does not take its older copy back.
    const Amb__Link__Entity *root = offer->entities[0];
    amb_slot_t slot = amb_store_find(&world->store, root->id);
    if (slot && amb_store_entity(&world->store, slot)->birth == root->birth &&
        amb_store_entity(&world->store, slot)->epoch > root->epoch)
        return 0;
    return amb_handover_adopt(handover, world, offer, from, 0, now_ns);
}

void amb_handover_on_offer(amb_handover_t *handover, amb_link_t *link, const char *from, const char *world,
                           const Amb__Handover__Offer *offer, int64_t now_ns) {
    const Amb__Link__Seat *lone =
        !offer->n_entities && offer->n_passengers ? offer->passengers[0]->seat : NULL;
    if (!(offer->n_entities || lone) || !amb_expiring_set_reserve(&handover->adopted) ||
        !amb_expiring_set_reserve(&handover->refused))
        return;
    uint64_t id = lone ? lone->number : offer->entities[0]->id,
             epoch = lone ? amb_seat_epoch(lone->version) : offer->entities[0]->epoch,
             key = amb_offer_key(id, epoch);
    int error = amb_expiring_set_has(&handover->refused, key) ? AMBIT_EREFUSED : 0;
    if (!error && !amb_expiring_set_has(&handover->adopted, key)) {
        error = take_offer(handover, from, world, offer, now_ns);
        amb_expiring_set_add(error ? &handover->refused : &handover->adopted, key,
                             now_ns + AMB_OFFER_MEMORY_NS);
        if (error)
            amb_log(&handover->report->log, AMBIT_LOG_WARNING, "refused %s %" PRIu64 " of %.80s from %s: %s",
                    lone ? "player" : "entity", lone ? lone->player : id, world, from, ambit_strerror(error));
    }
    Amb__Handover__Answer answer = amb_answer(id, epoch, error);
    amb_relay_answer(link, from, world, &answer);
}

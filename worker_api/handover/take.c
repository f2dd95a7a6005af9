// Adopting an offer, whole or not at all. The same offer always gets the same answer.
#include "worker_api/handover/handover.h"

#include "worker_api/entities/entity_message.h"

#include <inttypes.h>

#define OFFER_MEMORY_NS (600 * AMB_SECOND)

uint64_t amb_offer_key(uint64_t id, uint64_t epoch) {
    return amb_mix64(id) ^ epoch;
}

// Copies that an earlier race left here give way. Any other entity with a member's id refuses the offer.
static int make_way(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Offer *offer,
                    const char *peer) {
    for (size_t i = 0; i < offer->n_entities; i++) {
        const Amb__Link__Entity *member = offer->entities[i];
        amb_slot_t slot = amb_store_find(&world->store, member->id);
        const amb_stored_entity_t *held = slot ? amb_store_entity(&world->store, slot) : NULL;
        bool is_lesser_copy = held && held->birth == member->birth && held->epoch <= member->epoch;
        if (amb_worlds_home(handover->worlds, member->id) && !is_lesser_copy)
            return AMBIT_EEXISTS;
    }
    for (size_t i = 0; i < offer->n_entities; i++) {
        amb_slot_t slot = amb_store_find(&world->store, offer->entities[i]->id);
        if (slot)
            amb_handover_lose(handover, world, slot, peer);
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

static int read_passenger(const amb_world_t *world, const Amb__Handover__Passenger *passenger, int64_t now_ns,
                          amb_seat_t *seat) {
    if (!amb_seat_from_message(seat, world->name, passenger->seat) ||
        (uint64_t)passenger->lost_for_ns > INT64_MAX / 2)
        return AMBIT_EINVAL;
    seat->gateway = passenger->gateway;
    seat->connected = passenger->connected;
    seat->lost_at_ns = now_ns - passenger->lost_for_ns;
    seat->admitted = seat->travelled = true;
    for (size_t i = 0; i < passenger->n_ended && i < AMB_ENDED_SESSIONS; i++)
        seat->ended[i] = passenger->ended[i];
    return 0;
}

// A partition can leave a lost seat here while the player goes on in another.
static void drop_superseded(amb_seating_t *seating, amb_world_t *world, const amb_seat_t *arriving) {
    amb_seat_t *here = amb_seat_find(world, arriving->player);
    if (!here || here->connected || (!arriving->connected && arriving->lost_at_ns <= here->lost_at_ns))
        return;
    if (here->avatar == arriving->avatar)
        here->avatar = 0; // or the game would destroy the one that is arriving
    amb_seat_vacate(seating, world, here, AMBIT_EREPLACED, false);
}

// A player who is still seated here has logged in again since, and keeps that seat.
static int add_seats(amb_seating_t *seating, amb_world_t *world, const Amb__Handover__Offer *offer,
                     int64_t now_ns, amb_seat_t **seats, size_t *count) {
    for (size_t i = 0; i < offer->n_passengers; i++) {
        amb_seat_t seat;
        int error = read_passenger(world, offer->passengers[i], now_ns, &seat);
        if (error)
            return error;
        drop_superseded(seating, world, &seat);
        if (amb_seat_find(world, seat.player))
            continue;
        seats[*count] = amb_seat_add(world, &seat);
        if (!seats[*count])
            return AMBIT_ENOMEM;
        ++*count;
    }
    for (size_t i = 0; i < offer->n_inputs; i++)
        if (!amb_input_order_take_over(world, offer->inputs[i]->player, offer->inputs[i]->number, now_ns))
            return AMBIT_ENOMEM;
    return 0;
}

static void claim_entities(amb_handover_t *handover, amb_world_t *world, amb_slot_t root,
                           const Amb__Handover__Offer *offer, uint64_t step) {
    amb_store_t *store = &world->store;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot)) {
        amb_stored_entity_t *entity = amb_store_entity(store, slot);
        entity->epoch += step;
        entity->adopted_at = store->tick;
        // If this worker gave it away and has had no answer yet, having it back is one.
        amb_parcel_t *parcel = amb_map_get_pointer(&world->entity_trails, entity->id);
        if (parcel && parcel->state == AMB_PARCEL_OFFERED && !parcel->refusal)
            amb_parcel_mark_taken(handover, parcel);
    }
    for (size_t i = 0; i < offer->n_applied; i++) {
        amb_slot_t slot = amb_store_find(store, offer->applied[i]->id);
        if (slot && offer->applied[i]->input && amb_store_root(store, slot) == root)
            amb_store_mark_applied(store, slot, offer->applied[i]->input);
    }
}

static void claim_seat(amb_handover_t *handover, amb_world_t *world, amb_seat_t *seat, const char *peer,
                       uint64_t step) {
    seat->version += step;
    ambit_worker_event_t event = amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_ARRIVED);
    event.peer = peer;
    event.claims = &seat->claims;
    amb_report_event(handover->report, event);
    amb_uplink_t *link = amb_fleet_link_to(handover->fleet, seat->gateway);
    if (!seat->connected) {
        amb_report_event(handover->report, amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_LOST));
    } else if (link && amb_world_open_feed(world, link)) {
        amb_seat_touch(world, seat);
    } else {
        amb_seat_lose(handover->seating, world, seat);
        seat->awaits_link = true;
    }
}

static void tell_of_arrival(amb_report_t *report, const amb_world_t *world, amb_slot_t root,
                            const Amb__Handover__Offer *offer, const char *peer, int returned) {
    uint64_t ids[AMB_MAX_FAMILY];
    size_t count = amb_store_list_family(&world->store, root, ids);
    amb_report_event(report,
                     (ambit_worker_event_t){AMBIT_WORKER_ENTITY_ARRIVED, .error = returned,
                                            .world = world->name, .peer = peer, .entity = ids[0],
                                            .text = returned ? ambit_strerror(returned) : NULL, .family = ids,
                                            .family_count = count, .data = offer->data.data,
                                            .data_size = offer->data.len, .time_ns = offer->time_ns});
    ++*(returned ? &report->totals.handovers_returned_total : &report->totals.handovers_taken_total);
}

int amb_handover_adopt(amb_handover_t *handover, amb_world_t *world, const Amb__Handover__Offer *offer,
                       const char *peer, int returned) {
    if (offer->n_entities > AMB_MAX_FAMILY || offer->n_passengers > offer->n_entities ||
        offer->n_inputs > offer->n_entities || offer->data.len > AMB_MAX_MESSAGE_BYTES)
        return AMBIT_ELIMIT;
    amb_slot_t root = 0;
    amb_seat_t *seats[AMB_MAX_FAMILY];
    size_t seat_count = 0;
    int error = make_way(handover, world, offer, peer);
    for (size_t i = 0; i < offer->n_entities && !error; i++)
        error = add_member(handover->worlds, world, offer->entities[i], &root);
    if (!error)
        error =
            add_seats(handover->seating, world, offer, handover->fleet->dialler.now_ns, seats, &seat_count);
    if (!error && !amb_inbox_reserve(&handover->report->inbox, 1 + 2 * seat_count,
                                     offer->data.len + offer->n_entities * sizeof(uint64_t)))
        error = AMBIT_ENOMEM;
    if (error) {
        while (seat_count)
            amb_seat_remove(world, seats[--seat_count]);
        if (root) // no gateway has heard of it, so none hears of this
            amb_worlds_remove_entity(handover->worlds, world, root, AMB__LINK__CAUSE__CAUSE_LEFT);
        return error;
    }
    claim_entities(handover, world, root, offer, returned ? 2 : 1);
    tell_of_arrival(handover->report, world, root, offer, peer, returned);
    for (size_t i = 0; i < seat_count; i++)
        claim_seat(handover, world, seats[i], peer,
                   returned ? AMB_SEAT_STEP_TAKEN_BACK : AMB_SEAT_STEP_TAKEN);
    return 0;
}

static int consider(amb_handover_t *handover, const char *from, const char *name,
                    const Amb__Handover__Offer *offer) {
    amb_world_t *world;
    int error = amb_worlds_open(handover->worlds, name, &world);
    if (error)
        return error;
    // A later copy is here already, so the giver has nothing to give, and must not take it back either.
    const Amb__Link__Entity *root = offer->entities[0];
    amb_slot_t slot = amb_store_find(&world->store, root->id);
    if (slot && amb_store_entity(&world->store, slot)->birth == root->birth &&
        amb_store_entity(&world->store, slot)->epoch > root->epoch)
        return 0;
    return amb_handover_adopt(handover, world, offer, from, 0);
}

void amb_handover_on_offer(amb_handover_t *handover, amb_uplink_t *link, const char *from, const char *world,
                           const Amb__Handover__Offer *offer) {
    if (!offer->n_entities || !amb_recent_reserve(&handover->adopted) ||
        !amb_recent_reserve(&handover->refused))
        return;
    uint64_t id = offer->entities[0]->id, epoch = offer->entities[0]->epoch, key = amb_offer_key(id, epoch);
    int error = amb_recent_has(&handover->refused, key) ? AMBIT_EREFUSED : 0;
    if (!error && !amb_recent_has(&handover->adopted, key)) {
        error = consider(handover, from, world, offer);
        amb_recent_add(error ? &handover->refused : &handover->adopted, key,
                       handover->fleet->dialler.now_ns + OFFER_MEMORY_NS);
        if (error)
            amb_log(&handover->report->log, AMBIT_LOG_WARNING,
                    "refused entity %" PRIu64 " of %.80s from %s: %s", id, world, from,
                    ambit_strerror(error));
    }
    amb_post_answer(link, from, world, id, epoch, error);
}

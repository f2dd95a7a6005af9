#include "worker_api/handover/lone_seats.h"

#include "worker_api/handover/offer.h"

#define DISOWN_AFTER_NS (2 * AMB_SECOND)

bool amb_seat_is_lone(const amb_world_t *world, const amb_seat_t *seat) {
    amb_slot_t slot = amb_store_find(&world->store, seat->avatar);
    return !slot || amb_store_entity(&world->store, slot)->owner != seat->player;
}

void amb_lone_seats_read_inbox(const amb_handover_t *handover) {
    amb_map_entry_t entry;
    for (size_t i = 0; i < handover->worlds->list.count; i++)
        for (size_t cursor = 0;
             amb_map_next(&handover->worlds->list.items[i]->seats.by_player, &cursor, &entry);)
            ((amb_seat_t *)amb_map_pointer(entry.value))->awaits_reading = false;
    const ambit_worker_event_t *event;
    for (size_t cursor = 0; (event = amb_inbox_peek(&handover->report->inbox, &cursor));) {
        const amb_world_t *world = event->player ? amb_worlds_find(handover->worlds, event->world) : NULL;
        amb_seat_t *seat = world ? amb_seat_find(&world->seats, event->player) : NULL;
        if (seat && amb_seat_is_lone(world, seat))
            seat->awaits_reading = true;
    }
}

// An offer would make the seat's open doubt last, and so lose the messages that wait for it. A taker that is
// back is about to end that doubt with its answer to the claim. One that stays away is not waited for.
static bool awaits_answer(const amb_handover_t *handover, const amb_world_t *world, const amb_seat_t *seat,
                          const char *to) {
    if (amb_watermarks_doubt(&world->watermarks, (amb_target_t){.player = seat->player}) != AMB_DOUBT_OPEN)
        return false;
    for (size_t i = 0; i < handover->pending.unanswered.count; i++) {
        const amb_pending_handover_t *pending = handover->pending.unanswered.items[i];
        if (pending->state == AMB_PENDING_CLAIMING && strcmp(pending->to, to) == 0)
            return true;
    }
    return false;
}

bool amb_lone_seat_give(amb_handover_t *handover, amb_world_t *world, amb_seat_t *seat, const char *to,
                        int64_t now_ns) {
    if (!seat->accepted || seat->moving || seat->awaits_reading || awaits_answer(handover, world, seat, to) ||
        amb_expiring_set_has(&handover->requests.cooling_down, seat->number))
        return false;
    amb_pending_handover_t *pending = amb_pending_add_offer(&handover->pending, world, seat->number,
                                                            amb_seat_epoch(seat->version), to, now_ns);
    if (!pending)
        return false;
    Amb__Handover__Offer offer = AMB__HANDOVER__OFFER__INIT;
    offer.made_epoch = handover->last_commit.epoch;
    if (!amb_pending_reserve(&handover->pending, pending, 0, 1) ||
        !amb_inbox_reserve(&handover->report->inbox, 1, 0) ||
        !amb_pack_seat_offer(&pending->letter, world, seat, offer, now_ns)) {
        amb_pending_finish(&handover->pending, pending);
        return false;
    }
    pending->session = seat->session;
    pending->seat_gateway = seat->gateway;
    amb_handover_send_seat_off(handover, pending, seat);
    return true;
}

void amb_lone_seats_disown(amb_handover_t *handover, int64_t now_ns) {
    for (size_t i = 0; i < handover->pending.taken.count; i++) {
        amb_pending_handover_t *pending = handover->pending.taken.items[i];
        if (!pending->session || now_ns - pending->since_ns < DISOWN_AFTER_NS)
            continue;
        amb_link_t *link = amb_gateways_link_to(handover->gateways, pending->seat_gateway);
        Amb__Link__NoSeat message = AMB__LINK__NO_SEAT__INIT;
        message.world = pending->world->name;
        message.player = pending->players.items[0];
        message.session = pending->session;
        if (link && !amb_seat_find(&pending->world->seats, message.player))
            amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_NO_SEAT, &message);
        pending->session = 0;
    }
}

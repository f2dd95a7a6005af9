// Removes a requested family and makes an offer of it. All that can fail is done before the family leaves.
#include "worker_api/handover/handover.h"

#include "worker_api/handover/offer.h"
#include "worker_api/players/seat_transfer.h"

#include <inttypes.h>

typedef struct departure {
    amb_world_t *world;
    amb_slot_t root;
    size_t count;
    uint64_t ids[AMB_MAX_FAMILY];
} departure_t;

static amb_seat_t *member_seat(const departure_t *family, size_t member) {
    const amb_store_t *store = &family->world->store;
    return amb_seat_of_avatar(&family->world->seats,
                              amb_store_entity(store, amb_store_find(store, family->ids[member])));
}

static void note_unread(const amb_handover_t *handover, const ambit_worker_event_t *event) {
    const amb_world_t *world = amb_worlds_of_entity(handover->worlds, event->entity);
    amb_handover_request_t *request =
        world ? amb_requests_of_member(&handover->requests, world, event->entity) : NULL;
    if (request && event->type != AMBIT_WORKER_REJECTED)
        request->has_unread = true;
    if ((event->type != AMBIT_WORKER_INPUT && event->type != AMBIT_WORKER_MESSAGE) ||
        !(world = amb_worlds_find(handover->worlds, event->world)))
        return;
    const amb_seat_t *seat = event->entity ? NULL : amb_seat_find(&world->seats, event->player);
    request = amb_requests_of_member(&handover->requests, world, seat ? seat->avatar : event->entity);
    if (request)
        request->awaits_reading = true;
}

static void read_inbox(amb_handover_t *handover) {
    for (size_t i = 0; i < handover->requests.list.count; i++)
        handover->requests.list.items[i].has_unread = handover->requests.list.items[i].awaits_reading = false;
    const ambit_worker_event_t *event;
    for (size_t cursor = 0;
         handover->requests.list.count && (event = amb_inbox_peek(&handover->report->inbox, &cursor));)
        note_unread(handover, event);
}

// A family stays while the game has an unread event about it, such as HANDOVER_DUE or an input, and while one
// of its seats is moving or is not accepted yet.
static bool must_wait(const departure_t *family, const amb_handover_request_t *request) {
    bool waits = request->has_unread || request->awaits_reading;
    for (size_t i = 0; i < family->count; i++) {
        const amb_seat_t *seat = member_seat(family, i);
        waits |= seat && (!seat->accepted || seat->moving);
    }
    return waits;
}

static bool reserve(amb_handover_t *handover, amb_pending_handover_t *pending, const departure_t *family) {
    size_t seats = 0;
    for (size_t i = 0; i < family->count; i++)
        seats += member_seat(family, i) != NULL;
    return amb_pending_reserve(&handover->pending, pending, family->count, seats) &&
           amb_inbox_reserve(&handover->report->inbox, 1 + seats, family->count * sizeof *family->ids);
}

void amb_handover_send_seat_off(amb_handover_t *handover, amb_pending_handover_t *pending, amb_seat_t *seat) {
    amb_pending_add_seat(&handover->pending, pending, seat->player);
    pending->gateway = seat->gateway; // so that the offer is there before the player's next input
    amb_seat_report_departure(&pending->world->seats, seat, pending->to);
    amb_seat_remove(&pending->world->seats, seat);
}

static void leave(amb_handover_t *handover, amb_pending_handover_t *pending, const departure_t *family) {
    amb_world_t *world = family->world;
    amb_report_event(handover->report,
                     (ambit_worker_event_t){AMBIT_WORKER_ENTITY_DEPARTED, .world = world->name,
                                            .peer = pending->to, .entity = pending->id, .family = family->ids,
                                            .family_count = family->count});
    for (size_t i = 0; i < family->count; i++) {
        amb_pending_add_entity(&handover->pending, pending, family->ids[i]);
        amb_seat_t *seat = member_seat(family, i);
        if (seat)
            amb_handover_send_seat_off(handover, pending, seat);
    }
    amb_worlds_remove_entity(handover->worlds, world, family->root, AMB__LINK__CAUSE__CAUSE_HANDED_OVER);
    handover->report->totals.handovers_given_total++;
}

static bool depart(amb_handover_t *handover, const amb_handover_request_t *request, const departure_t *family,
                   int64_t pose_time_ns, int64_t now_ns) {
    const amb_stored_entity_t *root = amb_store_entity(&family->world->store, family->root);
    amb_pending_handover_t *pending =
        amb_pending_add_offer(&handover->pending, family->world, root->id, root->epoch, request->to, now_ns);
    if (!pending)
        return false;
    Amb__Handover__Offer offer = AMB__HANDOVER__OFFER__INIT;
    offer.time_ns = pose_time_ns;
    offer.kept = root->stays_here && handover->worlds->stage != AMB__LINK__STAGE__STAGE_SERVING;
    offer.made_epoch = handover->last_commit.epoch;
    offer.data = (ProtobufCBinaryData){request->data.count, request->data.items};

    if (!reserve(handover, pending, family) ||
        !amb_pack_offer(&pending->letter, family->world, family->root, offer, now_ns)) {
        amb_pending_finish(&handover->pending, pending);
        return false;
    }

    leave(handover, pending, family);
    return true;
}

// False if the requested entity has gone, or is not a root any more.
static bool find_family(const amb_worlds_t *worlds, const amb_handover_request_t *request,
                        departure_t *family) {
    family->world = amb_worlds_of_entity(worlds, request->id);
    if (!family->world)
        return false;
    const amb_store_t *store = &family->world->store;
    family->root = amb_store_find(store, request->id);
    family->count = amb_store_list_family(store, family->root, family->ids);
    return amb_store_is_root(store, family->root) &&
           amb_store_entity(store, family->root)->serial == request->serial;
}

static bool is_too_large(amb_handover_t *handover, const departure_t *family, int64_t now_ns) {
    size_t bytes = amb_family_field_bytes(&family->world->store, family->root);
    if (bytes <= AMB_MAX_HANDOVER_FIELD_BYTES)
        return false;
    amb_report_t *report = handover->report;
    amb_report_error(report, AMBIT_ELIMIT,
                     "entity %" PRIu64
                     " stays here: its family has %zu bytes of fields, and a handover carries %d",
                     family->ids[0], bytes, AMB_MAX_HANDOVER_FIELD_BYTES);
    amb_report_rejection(report, family->world->name, family->ids[0], AMBIT_ELIMIT, report->error_text);
    amb_requests_cool_down(&handover->requests, family->ids[0], now_ns);
    return true;
}

bool amb_handover_give(amb_handover_t *handover, int64_t time_ns, int64_t previous_time_ns, int64_t now_ns) {
    size_t given = 0;
    departure_t family;
    read_inbox(handover);
    for (size_t i = 0; i < handover->requests.list.count && given < AMB_MAX_HANDOVERS_PER_TICK;) {
        amb_handover_request_t *request = &handover->requests.list.items[i];
        if (find_family(handover->worlds, request, &family) && !is_too_large(handover, &family, now_ns)) {
            // If the root did not move in this tick, the game may have stopped simulating it when it asked
            // for the handover. Its pose then belongs to the previous commit.
            const amb_store_t *store = &family.world->store;
            bool current = store->hot.items[family.root].moved_tick + 1 == store->tick || !previous_time_ns;
            if (must_wait(&family, request) ||
                !depart(handover, request, &family, current ? time_ns : previous_time_ns, now_ns)) {
                i++;
                continue;
            }
            given++;
        }
        amb_requests_cancel(&handover->requests, request->id);
    }
    return given > 0;
}

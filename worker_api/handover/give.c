// The moment at which a family leaves. Until everything that can fail has been done, it stays.
#include "worker_api/handover/handover.h"

#include <inttypes.h>

typedef struct departure {
    amb_world_t *world;
    amb_slot_t root;
    size_t count;
    uint64_t ids[AMB_MAX_FAMILY];
} departure_t;

static bool is_member(const departure_t *family, uint64_t id) {
    const amb_store_t *store = &family->world->store;
    amb_slot_t slot = amb_store_find(store, id);
    return slot && amb_store_root(store, slot) == family->root;
}

static amb_seat_t *passenger(const departure_t *family, size_t member) {
    const amb_store_t *store = &family->world->store;
    uint64_t id = family->ids[member];
    amb_seat_t *seat =
        amb_seat_find(family->world, amb_store_entity(store, amb_store_find(store, id))->owner);
    return seat && seat->avatar == id ? seat : NULL;
}

// An input or a message, not yet read, that would be for this family or one of its seats.
static bool can_follow(const departure_t *family, const ambit_worker_event_t *event) {
    if ((event->type != AMBIT_WORKER_INPUT && event->type != AMBIT_WORKER_MESSAGE) ||
        strcmp(event->world, family->world->name) != 0)
        return false;
    const amb_seat_t *seat = event->entity ? NULL : amb_seat_find(family->world, event->player);
    return is_member(family, seat ? seat->avatar : event->entity);
}

// The game must first hear what it has not heard about the family, such as that the handover is due.
static bool must_wait(amb_inbox_t *inbox, const departure_t *family) {
    const ambit_worker_event_t *event;
    for (size_t cursor = 0; (event = amb_inbox_peek(inbox, &cursor));)
        if (event->type != AMBIT_WORKER_REJECTED && is_member(family, event->entity) &&
            !can_follow(family, event))
            return true;
    for (size_t i = 0; i < family->count; i++) {
        const amb_seat_t *seat = passenger(family, i);
        if (seat && (!seat->admitted || seat->moving))
            return true;
    }
    return false;
}

static void forward_event(amb_handover_t *handover, amb_parcel_t *parcel, const ambit_worker_event_t *event) {
    ProtobufCBinaryData data = {event->data_size, (uint8_t *)event->data};
    Amb__Link__ToWorker envelope = AMB__LINK__TO_WORKER__INIT;
    Amb__Link__Input input = AMB__LINK__INPUT__INIT;
    Amb__Link__Message message = AMB__LINK__MESSAGE__INIT;
    input.world = message.world = parcel->world;
    input.player = message.player = event->player;
    input.entity = message.entity = event->entity;
    input.data = message.data = data;
    input.number = event->input;
    input.view_time_ns = event->time_ns;
    message.trusted = event->trusted;
    if (event->type == AMBIT_WORKER_INPUT) {
        envelope.body_case = AMB__LINK__TO_WORKER__BODY_INPUT;
        envelope.input = &input;
    } else {
        envelope.body_case = AMB__LINK__TO_WORKER__BODY_MESSAGE;
        envelope.message = &message;
    }
    amb_parcel_forward(handover, parcel, &envelope, 0);
}

static void rewind_unread_inputs(amb_inbox_t *inbox, const departure_t *family) {
    const ambit_worker_event_t *event;
    for (size_t cursor = 0; (event = amb_inbox_peek(inbox, &cursor));)
        if (event->type == AMBIT_WORKER_INPUT && can_follow(family, event))
            amb_input_order_rewind(family->world, event->player, event->input);
}

static void forward_unread(amb_handover_t *handover, amb_parcel_t *parcel, const departure_t *family) {
    ambit_worker_event_t *event;
    for (size_t cursor = 0; (event = amb_inbox_peek(&handover->report->inbox, &cursor));) {
        if (can_follow(family, event)) {
            forward_event(handover, parcel, event);
            amb_inbox_withdraw(event);
        }
    }
}

static bool reserve(amb_inbox_t *inbox, amb_parcel_t *parcel, const departure_t *family) {
    amb_world_t *world = family->world;
    size_t seats = 0;
    for (size_t i = 0; i < family->count; i++)
        seats += passenger(family, i) != NULL;
    return amb_array_reserve(&parcel->ids, family->count) && amb_array_reserve(&parcel->players, seats) &&
           amb_map_reserve(&world->entity_trails, world->entity_trails.count + family->count) &&
           amb_map_reserve(&world->seat_trails, world->seat_trails.count + seats) &&
           amb_inbox_reserve(inbox, 1 + seats, family->count * sizeof *family->ids);
}

static void leave(amb_handover_t *handover, amb_parcel_t *parcel, const departure_t *family) {
    amb_world_t *world = family->world;
    amb_report_event(handover->report,
                     (ambit_worker_event_t){AMBIT_WORKER_ENTITY_DEPARTED, .world = world->name,
                                            .peer = parcel->to, .entity = parcel->id, .family = family->ids,
                                            .family_count = family->count});
    for (size_t i = 0; i < family->count; i++) {
        parcel->ids.items[parcel->ids.count++] = family->ids[i];
        amb_map_put_pointer(&world->entity_trails, family->ids[i], parcel);
        amb_seat_t *seat = passenger(family, i);
        if (!seat)
            continue;
        parcel->players.items[parcel->players.count++] = seat->player;
        amb_map_put_pointer(&world->seat_trails, seat->player, parcel);
        ambit_worker_event_t event = amb_seat_event(world, seat, AMBIT_WORKER_PLAYER_DEPARTED);
        event.peer = parcel->to;
        amb_report_event(handover->report, event);
        amb_seat_remove(world, seat);
    }
    amb_worlds_remove_entity(handover->worlds, world, family->root, AMB__LINK__CAUSE__CAUSE_HANDED_OVER);
    handover->report->totals.handovers_given_total++;
}

static bool depart(amb_handover_t *handover, const amb_handover_request_t *request, const departure_t *family,
                   int64_t pose_time_ns) {
    amb_inbox_t *inbox = &handover->report->inbox;
    amb_parcel_t *parcel = amb_parcel_add(handover, AMB_PARCEL_OFFERED, family->world->name, request->to);
    if (!parcel)
        return false;
    parcel->id = request->id;
    parcel->epoch = amb_store_entity(&family->world->store, family->root)->epoch;
    Amb__Handover__Offer offer = AMB__HANDOVER__OFFER__INIT;
    offer.time_ns = pose_time_ns;
    offer.data = (ProtobufCBinaryData){request->data.count, request->data.items};
    rewind_unread_inputs(inbox, family);
    if (!reserve(inbox, parcel, family) || !amb_pack_offer(&parcel->letter, family->world, family->root,
                                                           offer, handover->fleet->dialler.now_ns)) {
        amb_parcel_finish(handover, parcel);
        return false;
    }
    forward_unread(handover, parcel, family);
    leave(handover, parcel, family);
    return true;
}

// False if the entity that was meant is no longer a root here.
static bool find_family(const amb_worlds_t *worlds, const amb_handover_request_t *request,
                        departure_t *family) {
    family->world = amb_worlds_home(worlds, request->id);
    if (!family->world)
        return false;
    const amb_store_t *store = &family->world->store;
    family->root = amb_store_find(store, request->id);
    family->count = amb_store_list_family(store, family->root, family->ids);
    return amb_store_is_root(store, family->root) &&
           amb_store_entity(store, family->root)->serial == request->serial;
}

static bool is_too_large(amb_handover_t *handover, const departure_t *family) {
    size_t bytes = amb_family_field_bytes(&family->world->store, family->root);
    if (bytes <= AMB_MAX_HANDOVER_FIELD_BYTES)
        return false;
    amb_report_t *report = handover->report;
    amb_report_error(report, AMBIT_ELIMIT,
                     "entity %" PRIu64
                     " stays here: its family has %zu bytes of fields, and a handover carries %d",
                     family->ids[0], bytes, AMB_MAX_HANDOVER_FIELD_BYTES);
    amb_report_rejection(report, family->world->name, family->ids[0], AMBIT_ELIMIT, report->error_text);
    amb_recent_add(&handover->returned, family->ids[0], handover->fleet->dialler.now_ns + AMB_SECOND);
    return true;
}

bool amb_handover_give(amb_handover_t *handover, int64_t time_ns, int64_t previous_time_ns) {
    size_t given = 0;
    departure_t family;
    for (size_t i = 0; i < handover->requests.count && given < AMB_MAX_HANDOVERS_PER_TICK;) {
        const amb_handover_request_t *request = &handover->requests.items[i];
        if (find_family(handover->worlds, request, &family) && !is_too_large(handover, &family)) {
            // A game that stopped simulating it when it asked left it at the last tick's pose.
            const amb_store_t *store = &family.world->store;
            bool current = store->movers.items[family.root].moved_at + 1 == store->tick || !previous_time_ns;
            if (must_wait(&handover->report->inbox, &family) ||
                !depart(handover, request, &family, current ? time_ns : previous_time_ns)) {
                i++;
                continue;
            }
            given++;
        }
        amb_handover_cancel(handover, request->id);
    }
    return given > 0;
}

// What players send goes to the game, or follows their entity or seat to the worker that has it now.
#include "worker_api/handover/handover.h"

enum { MAX_FOLLOWER_BYTES = 1024 * 1024 }; // of one parcel

static void drop(amb_handover_t *handover) {
    handover->report->totals.relays_dropped_total++;
}

void amb_parcel_post_followers(amb_handover_t *handover, amb_parcel_t *parcel) {
    bool taken = parcel->state == AMB_PARCEL_TAKEN;
    amb_uplink_t *link = taken || parcel->attempts ? amb_parcel_route(handover->fleet, parcel, false) : NULL;
    amb_item_t item;
    const uint8_t *packed;
    for (size_t cursor = taken ? 0 : parcel->posted_bytes;
         (packed = amb_item_next(&parcel->followers, &cursor, &item));) {
        bool is_due = item.reliable ? taken : cursor > parcel->posted_bytes;
        if (is_due && link)
            amb_post(link, parcel->to, packed, item.size);
        else if (is_due && taken)
            drop(handover);
    }
    if (taken)
        amb_array_free(&parcel->followers);
    if (taken || link)
        parcel->posted_bytes = parcel->followers.count;
}

void amb_parcel_forward(amb_handover_t *handover, amb_parcel_t *parcel, const Amb__Link__ToWorker *message,
                        uint32_t hops) {
    Amb__Handover__Forward forward = AMB__HANDOVER__FORWARD__INIT;
    forward.hops = hops + 1;
    forward.message = (Amb__Link__ToWorker *)message;
    Amb__Handover__Letter letter = amb_letter(parcel->world, AMB__HANDOVER__LETTER__BODY_FORWARD, &forward);
    amb_item_t item = {.reliable = message->body_case != AMB__LINK__TO_WORKER__BODY_INPUT};
    if (hops >= AMB_MAX_HOPS || parcel->followers.count > MAX_FOLLOWER_BYTES ||
        !amb_item_push(&parcel->followers, item, &letter.base))
        drop(handover);
    else
        amb_parcel_post_followers(handover, parcel);
}

void amb_parcel_return_followers(amb_handover_t *handover, amb_parcel_t *parcel) {
    amb_item_t item;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_item_next(&parcel->followers, &cursor, &item));) {
        // A taker that is lost may have given its game the inputs that it was sent.
        bool may_have_arrived =
            !item.reliable && cursor <= parcel->posted_bytes && parcel->refusal == AMBIT_ENOTCONNECTED;
        const Amb__Handover__Letter *letter =
            may_have_arrived
                ? NULL
                : amb_unpack(&handover->arena, &amb__handover__letter__descriptor, packed, item.size);
        if (letter)
            amb_handover_route(handover, letter->forward->message, letter->forward->hops);
        else
            drop(handover);
    }
}

// Entity 0 stands for the player's seat.
static bool is_here(const amb_world_t *world, uint64_t player, uint64_t entity) {
    return entity ? amb_store_find(&world->store, entity) != 0 : amb_seat_find(world, player) != NULL;
}

static void follow(amb_handover_t *handover, const amb_world_t *world, uint64_t player, uint64_t entity,
                   const Amb__Link__ToWorker *message, uint32_t hops) {
    amb_parcel_t *trail = entity ? amb_map_get_pointer(&world->entity_trails, entity)
                                 : amb_map_get_pointer(&world->seat_trails, player);
    if (trail)
        amb_parcel_forward(handover, trail, message, hops);
    else if (hops || message->body_case != AMB__LINK__TO_WORKER__BODY_LEAVE)
        drop(handover);
}

static void deliver_input(void *context, amb_world_t *world, const Amb__Link__Input *input) {
    amb_handover_t *handover = context;
    if (!is_here(world, input->player, input->entity)) {
        Amb__Link__ToWorker message = AMB__LINK__TO_WORKER__INIT;
        message.body_case = AMB__LINK__TO_WORKER__BODY_INPUT;
        message.input = (Amb__Link__Input *)input;
        follow(handover, world, input->player, input->entity, &message, 0);
        return;
    }
    // The game may have taken the entity from the player while this was on its way.
    amb_slot_t slot = amb_store_find(&world->store, input->entity);
    if (slot && amb_store_entity(&world->store, slot)->owner != input->player) {
        drop(handover);
        return;
    }
    amb_report_event(handover->report,
                     (ambit_worker_event_t){AMBIT_WORKER_INPUT, .world = world->name, .player = input->player,
                                            .entity = input->entity, .input = input->number,
                                            .time_ns = input->view_time_ns, .data = input->data.data,
                                            .data_size = input->data.len});
}

void amb_handover_release_inputs(amb_handover_t *handover, amb_world_t *world) {
    amb_input_order_release(world, handover->fleet->dialler.now_ns,
                            &(amb_input_sink_t){deliver_input, handover});
}

static void route_input(amb_handover_t *handover, amb_world_t *world, const Amb__Link__ToWorker *envelope,
                        uint32_t hops) {
    const Amb__Link__Input *input = envelope->input;
    const amb_seat_t *seat = amb_seat_find(world, input->player);
    if (seat && seat->connected && input->seat && input->seat != seat->number)
        return; // of a login that has been replaced
    if (!is_here(world, input->player, input->entity))
        follow(handover, world, input->player, input->entity, envelope, hops);
    else if (!amb_input_order_receive(world, input, handover->fleet->dialler.now_ns,
                                      &(amb_input_sink_t){deliver_input, handover}))
        drop(handover);
}

static void route_message(amb_handover_t *handover, amb_world_t *world, const Amb__Link__ToWorker *envelope,
                          uint32_t hops) {
    const Amb__Link__Message *message = envelope->message;
    if (!is_here(world, message->player, message->entity) && (message->entity || !message->trusted))
        follow(handover, world, message->player, message->entity, envelope, hops);
    else
        amb_report_event(handover->report,
                         (ambit_worker_event_t){AMBIT_WORKER_MESSAGE, .world = world->name,
                                                .player = message->player, .entity = message->entity,
                                                .trusted = message->trusted, .data = message->data.data,
                                                .data_size = message->data.len});
}

static void route_leave(amb_handover_t *handover, amb_world_t *world, const Amb__Link__ToWorker *envelope,
                        uint32_t hops) {
    amb_seat_t *seat = amb_seat_find(world, envelope->leave->player);
    if (seat)
        amb_seat_on_leave(handover->seating, world, seat, envelope->leave);
    else
        follow(handover, world, envelope->leave->player, 0, envelope, hops);
}

void amb_handover_route(amb_handover_t *handover, const Amb__Link__ToWorker *message, uint32_t hops) {
    bool input = message->body_case == AMB__LINK__TO_WORKER__BODY_INPUT;
    bool leave = message->body_case == AMB__LINK__TO_WORKER__BODY_LEAVE;
    if (!input && !leave && message->body_case != AMB__LINK__TO_WORKER__BODY_MESSAGE)
        return;
    const char *name = input   ? message->input->world
                       : leave ? message->leave->world
                               : message->message->world;
    amb_world_t *world = amb_worlds_find(handover->worlds, name);
    if (world)
        (input ? route_input : leave ? route_leave : route_message)(handover, world, message, hops);
}

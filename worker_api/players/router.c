#include "worker_api/players/router.h"

#include "proto/tags.h"
#include "worker_api/players/screening.h"

amb_routed_t amb_routed_input(const Amb__Link__Input *input) {
    return (amb_routed_t){input->world,
                          {input->entity, input->player},
                          input->order,
                          input->for_avatar,
                          {AMBIT_WORKER_INPUT, .input = input->order ? (uint32_t)input->order->number : 0,
                           .time_ns = input->view_time_ns, .data = input->data.data,
                           .data_size = input->data.len, .targets = input->targets.data,
                           .targets_size = (uint32_t)input->targets.len}};
}

amb_routed_t amb_routed_message(const Amb__Link__Message *message) {
    return (amb_routed_t){message->world,
                          {message->entity, message->player},
                          message->order,
                          .event = {AMBIT_WORKER_MESSAGE, .trusted = message->trusted,
                                    .data = message->data.data, .data_size = message->data.len}};
}

static bool is_input(const amb_routed_t *routed) {
    return routed->event.type == AMBIT_WORKER_INPUT;
}

static amb_target_t seat_of(const amb_routed_t *routed) {
    return (amb_target_t){.player = routed->target.player};
}

static bool has_taken(amb_router_t *router, const amb_routed_t *routed, amb_target_t target,
                      uint64_t number) {
    const amb_watermark_t *mark = amb_watermarks_find(router->watermarks, target, routed->order->sender);
    return mark && amb_watermark_covers(is_input(routed) ? mark->input : mark->message, number);
}

// An input for the avatar counts at the seat too, since a repeat may find that the avatar is another entity.
// An invalid input counts as taken, since its sender waits for no word. An invalid message does not, or a
// repeat of it would be confirmed.
static Amb__Link__Outcome take(amb_router_t *router, const amb_routed_t *routed,
                               ambit_schema_fault_t *fault) {
    const Amb__Link__Order *order = routed->order;
    amb_watermark_t *mark, *seat_mark = NULL;
    int error = amb_watermarks_open(router->watermarks, routed->target, order->sender, &mark);
    if (!error && routed->for_avatar)
        error = amb_watermarks_open(router->watermarks, seat_of(routed), order->sender, &seat_mark);
    if (error == AMBIT_ELIMIT)
        return AMB__LINK__OUTCOME__OUTCOME_LOST;
    ambit_worker_event_t event = routed->event;
    event.world = router->world;
    event.player = routed->target.player;
    event.entity = routed->target.entity;
    bool is_valid = amb_screen(router->schema, &event, fault);
    if (error || !amb_inbox_push(&router->report->inbox, event))
        return AMB__LINK__OUTCOME__OUTCOME_LATER;
    router->report->totals.invalid_total += !is_valid;
    if (!is_valid && !is_input(routed))
        return AMB__LINK__OUTCOME__OUTCOME_INVALID;
    *(is_input(routed) ? &mark->input : &mark->message) = order->number;
    if (seat_mark)
        seat_mark->input = order->number;
    // The sender has settled all before a new message, so the seat's watermark is whole again.
    if (!is_input(routed) && !routed->target.entity && !order->repeat)
        amb_watermarks_end_doubt(router->watermarks, routed->target);
    return AMB__LINK__OUTCOME__OUTCOME_TAKEN;
}

// For a target that is here: `entity`, or else `seat`.
static bool is_barred(const amb_routed_t *routed, const amb_stored_entity_t *entity, const amb_seat_t *seat) {
    const Amb__Link__Order *order = routed->order;
    bool is_replaced = seat && seat->sender != order->sender && (!entity || seat->connected);
    uint32_t tag = entity ? amb_entity_tag(amb_short_birth(entity->birth)) : amb_seat_tag(seat->rank);
    if (order->repeat && order->tag && order->tag != tag)
        return true;
    if (routed->for_avatar && !seat) // the seat's watermark has gone with it
        return true;
    // The game may have taken the entity from the player while the input was on its way.
    if (entity && is_input(routed))
        return is_replaced || entity->owner != routed->target.player;
    return !entity && is_replaced;
}

static Amb__Link__Outcome decide(amb_router_t *router, const amb_routed_t *routed,
                                 amb_whereabouts_t whereabouts, const char **taker,
                                 ambit_schema_fault_t *fault) {
    const Amb__Link__Order *order = routed->order;
    amb_target_t target = routed->target;
    if (has_taken(router, routed, target, order->number) ||
        (routed->for_avatar && has_taken(router, routed, seat_of(routed), order->number)))
        return AMB__LINK__OUTCOME__OUTCOME_TAKEN;
    if (order->probe)
        return AMB__LINK__OUTCOME__OUTCOME_ABSENT;

    amb_slot_t slot = amb_store_find(router->store, target.entity);
    const amb_seat_t *seat = amb_seat_find(router->seats, target.player);
    if (target.entity ? !slot : !seat) {
        *taker = whereabouts.taker;
        return *taker ? AMB__LINK__OUTCOME__OUTCOME_LATER : AMB__LINK__OUTCOME__OUTCOME_ABSENT;
    }
    amb_doubt_t doubt = order->repeat ? amb_watermarks_doubt(router->watermarks, target) : AMB_DOUBT_NONE;
    // Only the first in line may be lost, or a later one could be refused for a reason that has passed by its
    // turn.
    if (order->previous && !has_taken(router, routed, target, order->previous))
        return AMB__LINK__OUTCOME__OUTCOME_LATER;
    if (doubt == AMB_DOUBT_LASTING ||
        is_barred(routed, slot ? amb_store_entity(router->store, slot) : NULL, seat))
        return AMB__LINK__OUTCOME__OUTCOME_LOST;
    // A seat that moves has sent its watermark ahead.
    if (doubt || whereabouts.is_leaving || (!slot && !is_input(routed) && seat->moving))
        return AMB__LINK__OUTCOME__OUTCOME_LATER;
    return take(router, routed, fault);
}

void amb_router_route(amb_router_t *router, amb_link_t *link, const amb_routed_t *routed,
                      amb_whereabouts_t whereabouts) {
    if (!routed->order || !routed->order->number) {
        amb_link_fail(link, AMBIT_EPROTOCOL, "an input or a message has no number");
        return;
    }
    const char *taker = NULL;
    ambit_schema_fault_t fault;
    Amb__Link__Receipt receipt = AMB__LINK__RECEIPT__INIT;
    receipt.connection = routed->order->connection;
    receipt.entity = routed->target.entity;
    receipt.input = is_input(routed);
    receipt.number = routed->order->number;
    receipt.outcome =
        router ? decide(router, routed, whereabouts, &taker, &fault) : AMB__LINK__OUTCOME__OUTCOME_ABSENT;
    if (taker)
        receipt.taker = (char *)taker;
    if (receipt.outcome == AMB__LINK__OUTCOME__OUTCOME_INVALID)
        receipt.text = fault.text;
    if (router && receipt.outcome == AMB__LINK__OUTCOME__OUTCOME_LOST)
        router->report->totals.relays_dropped_total++;
    amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_RECEIPT, &receipt);
}

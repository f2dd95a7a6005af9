#include "worker_api/handover/forwarding.h"

static amb_whereabouts_t locate(const amb_handover_t *handover, const amb_world_t *world,
                                amb_target_t target) {
    const amb_pending_handover_t *pending =
        target.entity ? amb_pending_of_entity(&handover->pending, world, target.entity)
                      : amb_pending_of_seat(&handover->pending, world, target.player);
    const amb_seat_t *seat = target.entity ? NULL : amb_seat_find(&world->seats, target.player);
    const amb_handover_request_t *request =
        amb_requests_of_member(&handover->requests, world, seat ? seat->avatar : target.entity);
    return (amb_whereabouts_t){pending ? pending->to : NULL,
                               (request && request->awaits_reading) || (seat && seat->awaits_reading)};
}

void amb_handover_route(amb_handover_t *handover, amb_link_t *link, const amb_routed_t *routed) {
    amb_world_t *world = amb_worlds_find(handover->worlds, routed->world);
    amb_router_route(world ? &world->router : NULL, link, routed,
                     world ? locate(handover, world, routed->target) : (amb_whereabouts_t){0});
}

static void tell_of_leave(amb_handover_t *handover, const Amb__Link__ToWorker *message, uint32_t hops,
                          int64_t now_ns) {
    const Amb__Link__Leave *leave = message->leave;
    amb_world_t *world = amb_worlds_find(handover->worlds, leave->world);
    amb_seat_t *seat = world ? amb_seat_find(&world->seats, leave->player) : NULL;
    amb_pending_handover_t *pending = amb_pending_of_seat(&handover->pending, world, leave->player);
    if (seat)
        amb_seat_on_leave(&world->seats, seat, leave, now_ns);
    else if (pending)
        amb_pending_forward(&handover->pending, pending, message, hops);
}

// The taker hears of the login by itself, but may do so before it has the seat.
static void tell_of_login(amb_handover_t *handover, const Amb__Link__ToWorker *message, uint32_t hops,
                          int64_t now_ns) {
    uint64_t player = message->login->player;
    amb_sessions_note_attempt(handover->sessions, message->login, now_ns);
    for (size_t i = 0; i < handover->worlds->list.count; i++) {
        amb_world_t *world = handover->worlds->list.items[i];
        if (!amb_seat_find(&world->seats, player) &&
            amb_pending_has_seat_in_transit(&handover->pending, world, player, now_ns))
            amb_pending_forward(&handover->pending, amb_pending_of_seat(&handover->pending, world, player),
                                message, hops);
        amb_seats_on_login(&world->seats, handover->sessions, message->login, now_ns);
    }
}

void amb_handover_tell_seats(amb_handover_t *handover, const Amb__Link__ToWorker *message, uint32_t hops,
                             int64_t now_ns) {
    if (message->body_case == AMB__LINK__TO_WORKER__BODY_LEAVE)
        tell_of_leave(handover, message, hops, now_ns);
    else if (message->body_case == AMB__LINK__TO_WORKER__BODY_LOGIN)
        tell_of_login(handover, message, hops, now_ns);
}

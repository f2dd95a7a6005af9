// The giver's side after a family has left: repeating the offer, and taking it back.
#include "worker_api/handover/handover.h"

#include <inttypes.h>
#include <stdio.h>

#define REPEAT_NS (200 * AMB_MS)
#define LONGEST_ABSENCE_NS AMB_SECOND // a taker whose link only broke is back sooner
#define IN_TRANSIT_NS AMB_SECOND // a join that the taker answered too early can reach the giver this late
#define TRAIL_NS (60 * AMB_SECOND)
#define CLAIM_NS (600 * AMB_SECOND)

static int64_t now(const amb_handover_t *handover) {
    return handover->fleet->dialler.now_ns;
}

static void free_parcel(amb_parcel_t *parcel) {
    amb_array_free(&parcel->letter);
    amb_array_free(&parcel->followers);
    amb_array_free(&parcel->ids);
    amb_array_free(&parcel->players);
    free(parcel);
}

void amb_handover_free(amb_handover_t *handover) {
    for (size_t i = 0; i < handover->awaited.count; i++)
        free_parcel(handover->awaited.items[i]);
    for (size_t i = 0; i < handover->taken.count; i++)
        free_parcel(handover->taken.items[i]);
    for (size_t i = 0; i < handover->requests.count; i++)
        amb_array_free(&handover->requests.items[i].data);
    amb_array_free(&handover->awaited);
    amb_array_free(&handover->taken);
    amb_array_free(&handover->requests);
    amb_map_free(&handover->request_places);
    amb_recent_free(&handover->returned);
    amb_recent_free(&handover->adopted);
    amb_recent_free(&handover->refused);
    amb_arena_free(&handover->arena);
}

amb_parcel_t *amb_parcel_add(amb_handover_t *handover, amb_parcel_state_t state, const char *world,
                             const char *to) {
    amb_parcel_t *parcel = malloc(sizeof *parcel);
    if (!parcel ||
        !amb_array_reserve(&handover->taken, handover->taken.count + handover->awaited.count + 1) ||
        !amb_array_push(&handover->awaited, parcel)) {
        free(parcel);
        return NULL;
    }
    const amb_peer_t *peer = amb_fleet_peer(handover->fleet, to, NULL);
    *parcel = (amb_parcel_t){.state = state,
                             .incarnation = peer ? peer->incarnation : 0,
                             .since_ns = now(handover),
                             .seen_at_ns = now(handover)};
    snprintf(parcel->world, sizeof parcel->world, "%s", world);
    snprintf(parcel->to, sizeof parcel->to, "%s", to);
    return parcel;
}

static void remove_trails(amb_map_t *trails, const amb_u64s_t *keys, const amb_parcel_t *parcel) {
    for (size_t i = 0; i < keys->count; i++)
        if (amb_map_get_pointer(trails, keys->items[i]) == parcel)
            amb_map_remove(trails, keys->items[i]);
}

void amb_parcel_finish(amb_handover_t *handover, amb_parcel_t *parcel) {
    amb_world_t *world = amb_worlds_find(handover->worlds, parcel->world);
    if (world) {
        remove_trails(&world->entity_trails, &parcel->ids, parcel);
        remove_trails(&world->seat_trails, &parcel->players, parcel);
    }
    parcel->state = AMB_PARCEL_DONE;
}

void amb_parcel_mark_taken(amb_handover_t *handover, amb_parcel_t *parcel) {
    parcel->state = AMB_PARCEL_TAKEN;
    parcel->since_ns = now(handover);
    amb_parcel_post_followers(handover, parcel);
    amb_array_free(&parcel->letter);
}

amb_parcel_t *amb_handover_claim(amb_handover_t *handover, const char *world, const char *to,
                                 Amb__Handover__Claim claim) {
    amb_parcel_t *parcel = amb_parcel_add(handover, AMB_PARCEL_CLAIMING, world, to);
    if (!parcel)
        return NULL;
    parcel->id = claim.id;
    parcel->epoch = claim.epoch;
    Amb__Handover__Letter letter = amb_letter(world, AMB__HANDOVER__LETTER__BODY_CLAIM, &claim);
    if (amb_letter_pack(&parcel->letter, &letter))
        return parcel;
    amb_parcel_finish(handover, parcel);
    return NULL;
}

void amb_handover_on_answer(amb_handover_t *handover, const char *from, const Amb__Handover__Answer *answer) {
    for (size_t i = 0; i < handover->awaited.count; i++) {
        amb_parcel_t *parcel = handover->awaited.items[i];
        if (parcel->id != answer->id || parcel->epoch != answer->epoch || strcmp(parcel->to, from) != 0)
            continue;
        if (parcel->state == AMB_PARCEL_CLAIMING)
            amb_parcel_finish(handover, parcel);
        else if (parcel->state == AMB_PARCEL_OFFERED && answer->error)
            parcel->refusal = answer->error < 0 ? answer->error : AMBIT_EREFUSED;
        else if (parcel->state == AMB_PARCEL_OFFERED)
            amb_parcel_mark_taken(handover, parcel);
    }
}

// A lost taker may have adopted the family before it was lost, and must hear of this if it returns.
static amb_parcel_t *withdraw(amb_handover_t *handover, const amb_parcel_t *parcel) {
    Amb__Handover__Claim claim = AMB__HANDOVER__CLAIM__INIT;
    claim.id = parcel->id;
    claim.epoch = parcel->epoch + 2;
    claim.worker = handover->fleet->dialler.name;
    claim.withdrawn = parcel->epoch;
    return amb_handover_claim(handover, parcel->world, parcel->to, claim);
}

static int adopt_own_offer(amb_handover_t *handover, const amb_parcel_t *parcel) {
    const Amb__Handover__Letter *letter = amb_unpack(&handover->arena, &amb__handover__letter__descriptor,
                                                     parcel->letter.items, parcel->letter.count);
    amb_world_t *world;
    int error = letter ? amb_worlds_open(handover->worlds, parcel->world, &world) : AMBIT_ENOMEM;
    return error ? error : amb_handover_adopt(handover, world, letter->offer, parcel->to, parcel->refusal);
}

// Out of memory, it waits for the next poll: the family and the claim to it come both or neither.
static void take_back(amb_handover_t *handover, amb_parcel_t *parcel) {
    bool needs_claim = parcel->refusal == AMBIT_ENOTCONNECTED;
    amb_parcel_t *claim = needs_claim ? withdraw(handover, parcel) : NULL;
    int error = needs_claim && !claim ? AMBIT_ENOMEM : adopt_own_offer(handover, parcel);
    if (error && claim)
        amb_parcel_finish(handover, claim);
    if (error == AMBIT_ENOMEM)
        return;
    amb_log(&handover->report->log, error ? AMBIT_LOG_ERROR : AMBIT_LOG_WARNING,
            "entity %" PRIu64 " came back from %s (%s)%s%s", parcel->id, parcel->to,
            ambit_strerror(parcel->refusal), error ? " and is lost: " : "",
            error ? ambit_strerror(error) : "");
    amb_parcel_finish(handover, parcel);
    amb_parcel_return_followers(handover, parcel);
    amb_recent_add(&handover->returned, parcel->id, now(handover) + AMB_SECOND);
}

static bool knows_any_peers(const amb_fleet_t *fleet) {
    for (size_t i = 0; i < fleet->links.count; i++)
        if (amb_uplink_is_open(fleet->links.items[i]) && fleet->links.items[i]->peers.known)
            return true;
    return false;
}

// A worker that has no gateway cannot tell who is lost. The family must be back before gateways drop it.
static bool is_taker_lost(amb_handover_t *handover, amb_parcel_t *parcel) {
    if (amb_parcel_route(handover->fleet, parcel, false) || !knows_any_peers(handover->fleet)) {
        parcel->seen_at_ns = now(handover);
        return false;
    }
    const amb_declaration_t *declaration = amb_worlds_declaration(handover->worlds, parcel->world);
    int64_t absence_ns = now(handover) - parcel->seen_at_ns;
    bool restarted = amb_fleet_peer(handover->fleet, parcel->to, NULL) != NULL;
    return restarted || absence_ns >= LONGEST_ABSENCE_NS ||
           (double)absence_ns >= declaration->worker_grace_s / 4 * (double)AMB_SECOND;
}

static void repeat(amb_handover_t *handover, amb_parcel_t *parcel) {
    if (parcel->send_at_ns > now(handover))
        return;
    amb_uplink_t *link = amb_parcel_route(handover->fleet, parcel, parcel->attempts > 0);
    if (!link || (parcel->attempts && amb_uplink_is_slow(link)))
        return;
    amb_post(link, parcel->to, parcel->letter.items, parcel->letter.count);
    parcel->attempts++;
    amb_parcel_post_followers(handover, parcel);
    parcel->send_at_ns = now(handover) + REPEAT_NS;
}

static void tend(amb_handover_t *handover, amb_parcel_t *parcel) {
    if (parcel->state == AMB_PARCEL_OFFERED && !parcel->refusal && is_taker_lost(handover, parcel))
        parcel->refusal = AMBIT_ENOTCONNECTED;
    if (parcel->state == AMB_PARCEL_OFFERED && parcel->refusal)
        take_back(handover, parcel);
    else if (parcel->state == AMB_PARCEL_CLAIMING && now(handover) - parcel->since_ns > CLAIM_NS)
        amb_parcel_finish(handover, parcel);
    else if (parcel->state == AMB_PARCEL_OFFERED || parcel->state == AMB_PARCEL_CLAIMING)
        repeat(handover, parcel);
}

static void forget_old_trails(amb_handover_t *handover) {
    size_t old = 0;
    for (; old < handover->taken.count && now(handover) - handover->taken.items[old]->since_ns > TRAIL_NS;
         old++) {
        amb_parcel_finish(handover, handover->taken.items[old]);
        free_parcel(handover->taken.items[old]);
    }
    amb_array_erase(&handover->taken, 0, old);
}

void amb_handover_tend(amb_handover_t *handover) {
    for (size_t i = 0; i < handover->awaited.count; i++)
        tend(handover, handover->awaited.items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < handover->awaited.count; i++) {
        amb_parcel_t *parcel = handover->awaited.items[i];
        if (parcel->state == AMB_PARCEL_DONE)
            free_parcel(parcel);
        else if (parcel->state == AMB_PARCEL_TAKEN)
            handover->taken.items[handover->taken.count++] = parcel;
        else
            handover->awaited.items[kept++] = parcel;
    }
    handover->awaited.count = kept;
    forget_old_trails(handover);
}

uint32_t amb_handover_pending(const amb_handover_t *handover) {
    uint32_t pending = 0;
    for (size_t i = 0; i < handover->awaited.count; i++)
        pending += handover->awaited.items[i]->state == AMB_PARCEL_OFFERED;
    return pending;
}

bool amb_handover_has_seat_in_transit(const amb_handover_t *handover, const amb_world_t *world,
                                      uint64_t player) {
    const amb_parcel_t *parcel = amb_map_get_pointer(&world->seat_trails, player);
    return parcel &&
           (parcel->state == AMB_PARCEL_OFFERED || now(handover) - parcel->since_ns < IN_TRANSIT_NS);
}

bool amb_handover_is_offered(const amb_handover_t *handover, uint64_t id) {
    for (size_t i = 0; handover->awaited.count && i < handover->worlds->list.count; i++) {
        const amb_parcel_t *parcel = amb_map_get_pointer(&handover->worlds->list.items[i]->entity_trails, id);
        if (parcel && parcel->state == AMB_PARCEL_OFFERED)
            return true;
    }
    return false;
}

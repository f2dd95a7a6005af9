// Letters between workers, through whichever gateway has both.
#include "worker_api/handover/handover.h"

Amb__Handover__Letter amb_letter(const char *world, Amb__Handover__Letter__BodyCase field, void *body) {
    Amb__Handover__Letter letter = AMB__HANDOVER__LETTER__INIT;
    letter.world = (char *)world;
    letter.body_case = field;
    letter.offer = body; // the bodies share one pointer
    return letter;
}

bool amb_letter_pack(amb_buffer_t *packed, const Amb__Handover__Letter *letter) {
    if (!amb_array_reserve(packed, protobuf_c_message_get_packed_size(&letter->base) + 1))
        return false;
    packed->count = protobuf_c_message_pack(&letter->base, packed->items);
    return true;
}

void amb_post(amb_uplink_t *link, const char *to, const uint8_t *letter, size_t size) {
    Amb__Link__Relay relay = AMB__LINK__RELAY__INIT;
    relay.to = (char *)to;
    relay.body = (ProtobufCBinaryData){size, (uint8_t *)letter};
    amb_uplink_send(link, AMB__LINK__TO_GATEWAY__BODY_RELAY, &relay);
}

// Out of memory it sends nothing, and the question comes again.
void amb_post_answer(amb_uplink_t *link, const char *to, const char *world, uint64_t id, uint64_t epoch,
                     int error) {
    Amb__Handover__Answer answer = AMB__HANDOVER__ANSWER__INIT;
    answer.id = id;
    answer.epoch = epoch;
    answer.error = error;
    Amb__Handover__Letter letter = amb_letter(world, AMB__HANDOVER__LETTER__BODY_ANSWER, &answer);
    amb_buffer_t packed = {0};
    if (amb_letter_pack(&packed, &letter))
        amb_post(link, to, packed.items, packed.count);
    amb_array_free(&packed);
}

const amb_peer_t *amb_fleet_peer(const amb_fleet_t *fleet, const char *name, const char *world) {
    const amb_peer_t *peer = NULL;
    for (size_t i = 0; i < fleet->links.count && !peer; i++)
        if (amb_uplink_is_open(fleet->links.items[i]))
            peer = amb_peers_find(&fleet->links.items[i]->peers, name, world);
    return peer;
}

static bool reaches(const amb_uplink_t *link, const amb_parcel_t *parcel) {
    const amb_peer_t *peer = amb_uplink_is_open(link) ? amb_peers_find(&link->peers, parcel->to, NULL) : NULL;
    // A claim concerns whoever has the name; an offer may have been taken by the process that had it then.
    return peer && (peer->incarnation == parcel->incarnation || !parcel->incarnation ||
                    parcel->state == AMB_PARCEL_CLAIMING);
}

amb_uplink_t *amb_parcel_route(const amb_fleet_t *fleet, amb_parcel_t *parcel, bool another) {
    size_t count = fleet->links.count, first = 0;
    for (size_t i = 0; i < count; i++)
        if (fleet->links.items[i]->gateway == parcel->gateway && amb_uplink_is_open(fleet->links.items[i]))
            first = i + another;
    for (size_t i = 0; i < count; i++) {
        amb_uplink_t *link = fleet->links.items[(first + i) % count];
        if (reaches(link, parcel)) {
            parcel->gateway = link->gateway;
            return link;
        }
    }
    return NULL;
}

void amb_handover_on_relay(amb_handover_t *handover, amb_uplink_t *link, const Amb__Link__Relay *relay) {
    const Amb__Handover__Letter *letter =
        amb_unpack(&handover->arena, &amb__handover__letter__descriptor, relay->body.data, relay->body.len);
    bool forward = letter && letter->body_case == AMB__HANDOVER__LETTER__BODY_FORWARD;
    // Offers and claims are repeated anyway, and bring their answers again.
    if (!letter || relay->undeliverable || !amb_is_name(relay->from))
        handover->report->totals.relays_dropped_total += !letter || forward;
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_OFFER)
        amb_handover_on_offer(handover, link, relay->from, letter->world, letter->offer);
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_ANSWER)
        amb_handover_on_answer(handover, relay->from, letter->answer);
    else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_CLAIM)
        amb_handover_on_claim(handover, link, relay->from, letter->world, letter->claim);
    else if (forward && letter->forward->message)
        amb_handover_route(handover, letter->forward->message, letter->forward->hops);
}

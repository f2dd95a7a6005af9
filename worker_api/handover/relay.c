#include "worker_api/handover/relay.h"

#include "worker_api/links/message_queue.h"

Amb__Handover__Letter amb_letter(const char *world, Amb__Handover__Letter__BodyCase field, void *body) {
    Amb__Handover__Letter letter = AMB__HANDOVER__LETTER__INIT;
    letter.world = (char *)world;
    letter.body_case = field;
    letter.offer = body; // the bodies share one pointer
    return letter;
}

bool amb_letter_pack(amb_buffer_t *packed, const Amb__Handover__Letter *letter) {
    packed->count = 0;
    return amb_append_packed(packed, &letter->base);
}

void amb_relay_send(amb_link_t *link, const char *to, const uint8_t *letter, size_t size) {
    Amb__Link__Relay relay = AMB__LINK__RELAY__INIT;
    relay.to = (char *)to;
    relay.body = (ProtobufCBinaryData){size, (uint8_t *)letter};
    amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_RELAY, &relay);
}

Amb__Handover__Answer amb_answer(uint64_t id, uint64_t epoch, int error) {
    Amb__Handover__Answer answer = AMB__HANDOVER__ANSWER__INIT;
    answer.id = id;
    answer.epoch = epoch;
    answer.error = error;
    return answer;
}

void amb_relay_letter(amb_link_t *link, const char *to, const Amb__Handover__Letter *letter) {
    amb_buffer_t packed = {0};
    if (amb_letter_pack(&packed, letter))
        amb_relay_send(link, to, packed.items, packed.count);
    amb_array_free(&packed);
}

void amb_relay_answer(amb_link_t *link, const char *to, const char *world, Amb__Handover__Answer *answer) {
    Amb__Handover__Letter letter = amb_letter(world, AMB__HANDOVER__LETTER__BODY_ANSWER, answer);
    amb_relay_letter(link, to, &letter);
}

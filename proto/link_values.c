// Vectors, boxes and foci, to and from the worker link's messages.
#include "proto/worker_link.h"

ambit_vec3_t amb_vec3_from_message(const Amb__Link__Vec3 *message) {
    return message ? (ambit_vec3_t){message->x, message->y, message->z} : (ambit_vec3_t){0};
}

Amb__Link__Vec3 amb_vec3_to_message(ambit_vec3_t value) {
    Amb__Link__Vec3 message = AMB__LINK__VEC3__INIT;
    message.x = value.x;
    message.y = value.y;
    message.z = value.z;
    return message;
}

ambit_box_t amb_box_from_message(const Amb__Link__Box *message) {
    if (!message)
        return (ambit_box_t){0};
    return (ambit_box_t){amb_vec3_from_message(message->min), amb_vec3_from_message(message->max)};
}

void amb_box_to_message(const ambit_box_t *box, amb_box_message_t *out) {
    *out = (amb_box_message_t){AMB__LINK__BOX__INIT, amb_vec3_to_message(box->min),
                               amb_vec3_to_message(box->max)};
    out->message.min = &out->min;
    out->message.max = &out->max;
}

ambit_focus_t amb_focus_from_message(const Amb__Link__Focus *message) {
    return (ambit_focus_t){.kind = (ambit_focus_kind_t)message->kind,
                           .entity = message->entity,
                           .center = amb_vec3_from_message(message->center),
                           .radius_m = message->radius_m,
                           .box = amb_box_from_message(message->box)};
}

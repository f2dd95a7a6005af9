// Enums, vectors, boxes and foci, to and from the worker link's messages.
#include "proto/worker_link.h"

#include "grid/vec3.h"

AMB_ASSERT_SAME_VALUE(AMBIT_PROFILE_ANY, AMB__LINK__PROFILE__PROFILE_ANY);
AMB_ASSERT_SAME_VALUE(AMBIT_PROFILE_LARGE, AMB__LINK__PROFILE__PROFILE_LARGE);
AMB_ASSERT_SAME_VALUE(AMBIT_PROFILE_COMPACT, AMB__LINK__PROFILE__PROFILE_COMPACT);
AMB_ASSERT_SAME_VALUE(AMBIT_ROTATION_ANY, AMB__LINK__ROTATION__ROTATION_ANY);
AMB_ASSERT_SAME_VALUE(AMBIT_ROTATION_NONE, AMB__LINK__ROTATION__ROTATION_NONE);
AMB_ASSERT_SAME_VALUE(AMBIT_ROTATION_YAW, AMB__LINK__ROTATION__ROTATION_YAW);
AMB_ASSERT_SAME_VALUE(AMBIT_ROTATION_LOOK, AMB__LINK__ROTATION__ROTATION_LOOK);
AMB_ASSERT_SAME_VALUE(AMBIT_ROTATION_QUATERNION, AMB__LINK__ROTATION__ROTATION_QUATERNION);
AMB_ASSERT_SAME_VALUE(AMBIT_FOCUS_DISC, AMB__LINK__FOCUS_KIND__FOCUS_KIND_DISC);
AMB_ASSERT_SAME_VALUE(AMBIT_FOCUS_FOLLOW, AMB__LINK__FOCUS_KIND__FOCUS_KIND_FOLLOW);
AMB_ASSERT_SAME_VALUE(AMBIT_FOCUS_BOX, AMB__LINK__FOCUS_KIND__FOCUS_KIND_BOX);

const char *amb_profile_name(ambit_profile_t profile) {
    static const char *const names[] = {"any", "large", "compact"};
    return (unsigned)profile < sizeof names / sizeof *names ? names[profile] : "unknown";
}

const char *amb_rotation_name(ambit_rotation_t rotation) {
    static const char *const names[] = {"any", "none", "yaw", "look", "quaternion"};
    return (unsigned)rotation < sizeof names / sizeof *names ? names[rotation] : "unknown";
}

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

static void narrowing_to_message(const amb_narrowing_t *narrowing, amb_focus_message_t *out) {
    out->message.half_angle_rad = narrowing->half_angle_rad;
    out->direction = amb_vec3_to_message(narrowing->direction);
    out->message.direction = amb_vec3_largest(narrowing->direction) > 0 ? &out->direction : NULL;
    out->message.interval = narrowing->interval;
    out->message.kinds = out->kinds;
    for (uint32_t i = 0; i < narrowing->run_count; i++) {
        out->kinds[out->message.n_kinds++] = narrowing->runs[i].first;
        out->kinds[out->message.n_kinds++] = narrowing->runs[i].last;
    }
}

// Kinds that the struct cannot hold give it a count of runs that no check lets pass.
static amb_narrowing_t narrowing_from_message(const Amb__Link__Focus *message) {
    amb_narrowing_t narrowing = {.half_angle_rad = message->half_angle_rad,
                                 .direction = amb_vec3_from_message(message->direction),
                                 .interval = message->interval};
    const uint32_t *kinds = message->kinds;
    size_t at = 0;
    for (; at + 1 < message->n_kinds && narrowing.run_count < AMBIT_MAX_KIND_RUNS &&
           (kinds[at] | kinds[at + 1]) <= AMBIT_MAX_KIND;
         at += 2)
        narrowing.runs[narrowing.run_count++] =
            (amb_kind_run_t){(uint16_t)kinds[at], (uint16_t)kinds[at + 1]};
    if (at < message->n_kinds)
        narrowing.run_count = AMBIT_MAX_KIND_RUNS + 1;
    return narrowing;
}

void amb_focus_to_message(const amb_focus_t *focus, amb_focus_message_t *out) {
    out->message = (Amb__Link__Focus)AMB__LINK__FOCUS__INIT;
    out->message.kind = (Amb__Link__FocusKind)focus->kind;
    narrowing_to_message(&focus->narrowing, out);
    if (focus->kind == AMBIT_FOCUS_BOX) {
        amb_box_to_message(&focus->box, &out->box);
        out->message.box = &out->box.message;
        return;
    }
    out->message.radius_m = focus->radius_m;
    if (focus->kind == AMBIT_FOCUS_FOLLOW) {
        out->message.entity = focus->entity;
    } else {
        out->center = amb_vec3_to_message(focus->center);
        out->message.center = &out->center;
    }
}

amb_focus_t amb_focus_from_message(const Amb__Link__Focus *message) {
    return (amb_focus_t){.kind = (ambit_focus_kind_t)message->kind,
                         .entity = message->entity,
                         .center = amb_vec3_from_message(message->center),
                         .radius_m = message->radius_m,
                         .box = amb_box_from_message(message->box),
                         .narrowing = narrowing_from_message(message)};
}

bool amb_past_is_valid(const Amb__Link__Past *past) {
    for (size_t i = 0; i < past->n_trail; i++)
        if (!amb_vec3_is_finite(amb_vec3_from_message(past->trail[i]->position)))
            return false;
    return past->n_group_changes <= AMB_MAX_GROUP_CHANGES && past->n_trail <= AMB_MAX_WAYPOINTS;
}

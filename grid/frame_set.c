#include "grid/frame_set.h"

#include "grid/vec3.h"

#include <assert.h>

void amb_frame_set_free(amb_frame_set_t *set) {
    for (size_t i = 0; i < set->frames.count; i++)
        free(set->frames.items[i]);
    amb_array_free(&set->frames);
    amb_array_free(&set->events);
}

bool amb_frame_set_reserve(amb_frame_set_t *set, size_t bodies) {
    return amb_array_reserve(&set->events, set->events.count + bodies + 2);
}

void amb_frame_set_tell(amb_frame_set_t *set, ambit_frames_event_t event) {
    assert(set->events.count < set->events.capacity);
    set->events.items[set->events.count++] = event;
}

bool amb_frame_set_next_event(amb_frame_set_t *set, ambit_frames_event_t *event) {
    if (!set->events.count)
        return false;
    *event = set->events.items[set->events_read++];
    if (set->events_read == set->events.count)
        set->events_read = set->events.count = 0;
    return true;
}

static void tell_of_frame(amb_frame_set_t *set, ambit_frames_event_type_t type,
                          const ambit_physics_frame_t *frame) {
    amb_frame_set_tell(set, (ambit_frames_event_t){.type = type, .frame = *frame});
}

ambit_physics_frame_t *amb_frame_set_find(const amb_frame_set_t *set, ambit_vec3_t absolute) {
    ambit_physics_frame_t *nearest = NULL;
    double nearest_m = INFINITY;
    for (size_t i = 0; i < set->frames.count; i++) {
        double distance_m = amb_vec3_distance(set->frames.items[i]->origin, absolute);
        if (distance_m <= set->radius_m && distance_m < nearest_m) {
            nearest = set->frames.items[i];
            nearest_m = distance_m;
        }
    }
    return nearest;
}

int amb_frame_set_find_or_add(amb_frame_set_t *set, ambit_vec3_t absolute, ambit_physics_frame_t **frame) {
    *frame = amb_frame_set_find(set, absolute);
    if (*frame)
        return 0;
    if (set->frames.count >= set->max_frames)
        return AMBIT_ELIMIT;
    ambit_physics_frame_t *added = malloc(sizeof *added);
    if (!added || !amb_array_push(&set->frames, added)) {
        free(added);
        return AMBIT_ENOMEM;
    }
    *added = (ambit_physics_frame_t){.id = set->next_id++, .origin = absolute, .gravity = set->gravity};
    tell_of_frame(set, AMBIT_FRAME_ADDED, added);
    *frame = added;
    return 0;
}

void amb_frame_set_leave(amb_frame_set_t *set, ambit_physics_frame_t *frame) {
    if (--frame->bodies || frame->id == AMBIT_DEFAULT_FRAME)
        return;
    size_t at = 0;
    while (set->frames.items[at] != frame)
        at++;
    amb_array_erase(&set->frames, at, 1);
    tell_of_frame(set, AMBIT_FRAME_REMOVED, frame);
    free(frame);
}

int amb_frame_set_gravity(amb_frame_set_t *set, ambit_physics_frame_t *frame, ambit_vec3f_t gravity) {
    if (!amb_vec3_is_finite(amb_vec3_widen(gravity)))
        return AMBIT_ENOTFINITE;
    if (!amb_frame_set_reserve(set, frame ? 1 : set->frames.count))
        return AMBIT_ENOMEM;
    if (!frame)
        set->gravity = gravity;
    for (size_t i = 0; i < set->frames.count; i++) {
        ambit_physics_frame_t *each = set->frames.items[i];
        if (!frame || each == frame) {
            each->gravity = gravity;
            tell_of_frame(set, AMBIT_FRAME_GRAVITY, each);
        }
    }
    return 0;
}

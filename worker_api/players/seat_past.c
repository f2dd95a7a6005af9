#include "worker_api/players/seat_past.h"

#include "grid/vec3.h"

void amb_seat_past_change_group(amb_seat_past_t *past, uint64_t group) {
    if (past->change_count == AMB_MAX_GROUP_CHANGES)
        amb_array_close_gap(past->changes, &past->change_count, 0, 1, sizeof *past->changes);
    past->changes[past->change_count++] = (amb_group_change_t){group, AMB_NEVER};
}

void amb_seat_past_visit(amb_seat_past_t *past, ambit_vec3_t position, int64_t stamp_ns) {
    size_t count = past->waypoint_count;
    if (count && amb_vec3_length(amb_vec3_subtract(position, past->trail[count - 1].position)) <
                     AMB_WAYPOINT_SPACING_M)
        return;
    if (count == AMB_MAX_WAYPOINTS)
        amb_array_close_gap(past->trail, &past->waypoint_count, 0, 1, sizeof *past->trail);
    past->trail[past->waypoint_count++] = (amb_waypoint_t){position, stamp_ns};
}

// The events of the commit that ends a seat are still for it.
void amb_seat_past_stamp(amb_seat_past_t *past, int64_t stamp_ns, int64_t keep_ns) {
    past->seated_ns = amb_min_ns(past->seated_ns, stamp_ns);
    if (past->has_ended)
        past->ended_ns = amb_min_ns(past->ended_ns, stamp_ns);
    size_t old = 0;
    for (size_t i = 0; i < past->change_count; i++) {
        past->changes[i].stamp_ns = amb_min_ns(past->changes[i].stamp_ns, stamp_ns);
        old += past->changes[i].stamp_ns < stamp_ns - keep_ns;
    }
    if (old)
        amb_array_close_gap(past->changes, &past->change_count, 0, old, sizeof *past->changes);
}

static int64_t age_ns(int64_t stamp_ns, int64_t now_ns) {
    return stamp_ns < now_ns ? now_ns - stamp_ns : 0;
}

void amb_seat_past_to_message(const amb_seat_past_t *past, bool with_trail, int64_t now_ns,
                              amb_past_message_t *out) {
    Amb__Link__Past *message = &out->message;
    amb__link__past__init(message);
    message->seated_age_ns = age_ns(past->seated_ns, now_ns);
    message->ended = past->has_ended;
    message->ended_age_ns = past->has_ended ? age_ns(past->ended_ns, now_ns) : 0;
    message->group_changes = out->change_list;
    message->n_group_changes = past->change_count;
    message->trail = out->trail_list;
    message->n_trail = with_trail ? past->waypoint_count : 0;
    for (size_t i = 0; i < message->n_group_changes; i++) {
        amb__link__group_change__init(out->change_list[i] = &out->changes[i]);
        out->changes[i].group = past->changes[i].group;
        out->changes[i].age_ns = age_ns(past->changes[i].stamp_ns, now_ns);
    }
    for (size_t i = 0; i < message->n_trail; i++) {
        amb__link__waypoint__init(out->trail_list[i] = &out->trail[i]);
        out->positions[i] = amb_vec3_to_message(past->trail[i].position);
        out->trail[i].position = &out->positions[i];
        out->trail[i].age_ns = age_ns(past->trail[i].stamp_ns, now_ns);
    }
}

bool amb_seat_past_from_message(amb_seat_past_t *past, const Amb__Link__Past *message, int64_t now_ns) {
    if (!message || !amb_past_is_valid(message))
        return false;
    past->seated_ns = amb_before_ns(now_ns, message->seated_age_ns);
    past->change_count = message->n_group_changes;
    past->waypoint_count = message->n_trail;
    for (size_t i = 0; i < past->change_count; i++)
        past->changes[i] = (amb_group_change_t){message->group_changes[i]->group,
                                                amb_before_ns(now_ns, message->group_changes[i]->age_ns)};
    for (size_t i = 0; i < past->waypoint_count; i++)
        past->trail[i] = (amb_waypoint_t){amb_vec3_from_message(message->trail[i]->position),
                                          amb_before_ns(now_ns, message->trail[i]->age_ns)};
    return true;
}

#include "worker_api/players/seat_policy.h"

void amb_seat_accept(amb_seats_t *seats, amb_seat_t *seat) {
    if (!seat->accepted)
        seat->events_after = seats->subscribers->history.last;
    seat->accepted = true;
    amb_seat_mark_dirty(seats, seat);
}

void amb_seats_accept_joined(amb_seats_t *seats, const ambit_worker_event_t *joined) {
    amb_seat_t *seat = amb_seat_find(seats, joined->player);
    if (seat && seat->number == joined->reserved[0])
        amb_seat_accept(seats, seat);
}

void amb_seat_set_avatar(amb_seats_t *seats, amb_seat_t *seat, uint64_t id) {
    if (seat->avatar == id)
        return;
    seat->avatar = id;
    seat->handed_over = false;
    amb_seat_mark_dirty(seats, seat);
}

// Returns whether the list changed.
static bool replace_list(uint64_t *items, size_t old_count, const uint64_t *given, size_t count) {
    bool differs = old_count != count;
    for (size_t i = 0; i < count; i++) {
        differs |= items[i] != given[i];
        items[i] = given[i];
    }
    return differs;
}

static bool has_group(const uint64_t *groups, size_t count, uint64_t group) {
    while (count && groups[count - 1] != group)
        count--;
    return count > 0;
}

// Notes each of `groups` that `others` lacks, once.
static void note_changes(amb_seat_t *seat, const uint64_t *groups, size_t count, const uint64_t *others,
                         size_t other_count) {
    for (size_t i = 0; i < count; i++)
        if (!has_group(others, other_count, groups[i]) && !has_group(groups, i, groups[i]))
            amb_seat_past_change_group(&seat->past, groups[i]);
}

void amb_seat_set_groups(amb_seats_t *seats, amb_seat_t *seat, const uint64_t *groups, size_t count) {
    note_changes(seat, groups, count, seat->claims.groups, seat->claims.group_count);
    note_changes(seat, seat->claims.groups, seat->claims.group_count, groups, count);
    if (replace_list(seat->claims.groups, seat->claims.group_count, groups, count))
        amb_seat_mark_dirty(seats, seat);
    seat->claims.group_count = (uint32_t)count;
}

void amb_seat_set_pins(amb_seats_t *seats, amb_seat_t *seat, const uint64_t *ids, size_t count) {
    if (replace_list(seat->pins, seat->pin_count, ids, count))
        amb_seat_mark_dirty(seats, seat);
    seat->pin_count = count;
}

void amb_seat_set_free_focus(amb_seats_t *seats, amb_seat_t *seat, bool free_focus) {
    if (seat->claims.free_focus != free_focus)
        amb_seat_mark_dirty(seats, seat);
    seat->claims.free_focus = free_focus;
}

void amb_seat_set_counts(amb_seats_t *seats, amb_seat_t *seat, bool counts) {
    if (seat->claims.counts != counts)
        amb_seat_mark_dirty(seats, seat);
    seat->claims.counts = counts;
}

void amb_seat_set_max_radius(amb_seats_t *seats, amb_seat_t *seat, float radius_m) {
    if (seat->claims.max_radius_m != radius_m)
        amb_seat_mark_dirty(seats, seat);
    seat->claims.max_radius_m = radius_m;
}

void amb_seat_set_max_cone(amb_seats_t *seats, amb_seat_t *seat, amb_cone_limit_t limit) {
    if (seat->max_cone.length_m != limit.length_m || seat->max_cone.half_angle_rad != limit.half_angle_rad)
        amb_seat_mark_dirty(seats, seat);
    seat->max_cone = limit;
}

void amb_seat_set_foci(amb_seats_t *seats, amb_seat_t *seat, const amb_focus_t *foci, size_t count) {
    for (size_t i = 0; i < count; i++)
        seat->foci[i] = foci[i];
    seat->focus_count = count;
    amb_seat_mark_dirty(seats, seat);
}

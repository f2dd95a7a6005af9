#include "gateway/core/interest/past.h"

#include "base/durations.h"

void past_restart(past_t *past, int64_t seated_ns) {
    past->seated_ns = past->earliest_ns = seated_ns;
    past->ended_ns = AMB_NEVER;
    past->changes.count = past->trail.count = 0;
}

bool past_take(past_t *past, const past_update_t *update) {
    if (!update->is_given)
        return true;
    if (!amb_array_reserve(&past->changes, update->change_count) ||
        !amb_array_reserve(&past->trail, update->waypoint_count))
        return false;
    // A slow link makes a time look later than it was, and never earlier.
    past->seated_ns = amb_min_ns(past->seated_ns, update->seated_ns);
    past->earliest_ns = amb_min_ns(past->earliest_ns, past->seated_ns);
    past->ended_ns = update->ended_ns == AMB_NEVER ? past->ended_ns : update->ended_ns;
    for (past->changes.count = 0; past->changes.count < update->change_count; past->changes.count++)
        past->changes.items[past->changes.count] = update->changes[past->changes.count];
    for (size_t i = 0; i < update->waypoint_count; past->trail.count = ++i)
        past->trail.items[i] = update->trail[i];
    return true;
}

void past_free(past_t *past) {
    amb_array_free(&past->changes);
    amb_array_free(&past->trail);
}

// Takes the group out of the policy, however often it is listed. Returns whether it was there.
static bool remove_group(policy_t *policy, uint64_t group) {
    uint32_t count = policy->group_count;
    for (uint32_t i = count; i-- > 0;)
        if (policy->groups[i] == group)
            policy->groups[i] = policy->groups[--policy->group_count];
    return policy->group_count < count;
}

// Undoes the changes from `first` on. A group that changed an even number of times is as it was.
static void undo_changes(const past_t *past, size_t first, policy_t *policy) {
    uint64_t joined[AMB_MAX_GROUP_CHANGES];
    size_t count = 0;
    for (size_t i = first; i < past->changes.count; i++) {
        uint64_t group = past->changes.items[i].group;
        size_t at = 0;
        while (at < count && joined[at] != group)
            at++;
        if (at < count)
            joined[at] = joined[--count];
        else if (!remove_group(policy, group))
            joined[count++] = group;
    }
    while (count && policy->group_count < AMB_MAX_GROUPS)
        policy->groups[policy->group_count++] = joined[--count];
}

static void move_avatar(foci_t *foci, uint64_t avatar, ambit_vec3_t position) {
    for (focus_t *focus = foci->items; focus < foci->items + foci->count; focus++)
        if (focus->asked.kind == AMBIT_FOCUS_FOLLOW &&
            (!focus->asked.entity || focus->asked.entity == avatar))
            focus->shape.core = (ambit_box_t){position, position};
}

void past_go_to(const past_t *past, const policy_t *policy, const foci_t *foci, bool has_avatar,
                int64_t at_ns, moment_t *moment) {
    size_t changes = 0, waypoints = 0;
    while (changes < past->changes.count && past->changes.items[changes].at_ns <= at_ns)
        changes++;
    while (waypoints < past->trail.count && past->trail.items[waypoints].at_ns <= at_ns)
        waypoints++;
    if (moment->changes != changes + 1) {
        moment->changes = changes + 1;
        moment->policy = *policy;
        undo_changes(past, changes, &moment->policy);
    }
    if (moment->waypoints != waypoints + 1) {
        moment->waypoints = waypoints + 1;
        moment->foci = *foci;
        bool was_elsewhere = past->trail.count && (waypoints < past->trail.count || !has_avatar);
        moment->avatar = was_elsewhere ? &past->trail.items[waypoints ? waypoints - 1 : 0].position : NULL;
        if (was_elsewhere)
            move_avatar(&moment->foci, policy->avatar, *moment->avatar);
    }
}

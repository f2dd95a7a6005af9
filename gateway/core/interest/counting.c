#include "gateway/core/interest/counting.h"

#include <string.h>

#define NEXT_VERSION UINT64_MAX // the one that is published before the client's next turn
#define RETRY_FINER_NS (5 * AMB_SECOND)
#define WAIT_FOR_ENTERS_NS AMB_SECOND

static void drop_groups(counts_t *counts, const uint64_t *groups, size_t count) {
    for (size_t i = 0; i < count; i++)
        key_set_drop(&counts->wanted_groups, groups[i]);
}

// A trusted client may count every class, so its groups do not matter.
static uint32_t list_groups(const policy_t *policy, uint64_t *groups) {
    uint32_t count = 0;
    for (; !policy->trusted && count < policy->group_count; count++)
        groups[count] = policy->groups[count];
    groups[count] = policy->trusted ? AMB_TRUSTED_GROUP : amb_own_group(policy->player);
    return count + 1;
}

static bool hold_groups(counting_t *counting, const policy_t *policy, bool is_counting, counts_t *counts) {
    uint64_t groups[AMB_MAX_GROUPS + 1];
    uint32_t count = is_counting ? list_groups(policy, groups) : 0;
    if (count == counting->group_count && memcmp(groups, counting->groups, count * sizeof *groups) == 0)
        return true;
    for (uint32_t i = 0; i < count; i++) {
        if (!key_set_hold(&counts->wanted_groups, groups[i])) {
            drop_groups(counts, groups, i);
            return false;
        }
    }
    drop_groups(counts, counting->groups, counting->group_count);
    memcpy(counting->groups, groups, count * sizeof *groups);
    counting->group_count = count;
    counting->groups_version = counting->awaited_version = NEXT_VERSION;
    return true;
}

// The worker's foci come first in a client's list.
static const focus_t *counted_focus(const foci_t *foci, unsigned number) {
    uint32_t from_worker = 0;
    while (from_worker < foci->count && foci->items[from_worker].from_worker)
        from_worker++;
    bool is_workers = number >= AMB_MAX_FOCI;
    uint32_t at = is_workers ? number - AMB_MAX_FOCI : from_worker + number;
    return at < (is_workers ? from_worker : foci->count) && foci->items[at].is_counted ? &foci->items[at]
                                                                                       : NULL;
}

static unsigned choose_level(coarsening_t *coarsening, unsigned suited_level, int64_t now_ns) {
    if (suited_level != coarsening->suited_level)
        *coarsening = (coarsening_t){.suited_level = suited_level};
    if (coarsening->extra_levels && amb_is_due(&coarsening->retry_ns, RETRY_FINER_NS, now_ns))
        coarsening->extra_levels--;
    return suited_level + coarsening->extra_levels;
}

static bool is_same_shape(const shape_t *a, const shape_t *b) {
    return a->radius_m == b->radius_m && amb_vec3_equals(a->core.min, b->core.min) &&
           amb_vec3_equals(a->core.max, b->core.max);
}

static bool aim_window(counting_t *counting, unsigned number, const foci_t *foci, uint64_t player,
                       instance_t *instance, int64_t now_ns) {
    count_window_t *window = &counting->windows[number];
    const focus_t *focus = counted_focus(foci, number);
    if (!focus) {
        if (window->is_open) { // the counts stay until the entities that take their place have been asked for
            count_window_close(window, instance);
            counting->is_aimed = true;
            counting->awaited_version = NEXT_VERSION;
        }
        return true;
    }
    unsigned level = choose_level(&counting->coarsenings[number],
                                  count_level(&instance->settings->grid, &focus->shape), now_ns);
    counting->is_aimed |= !amb_narrowings_match(&window->narrowing, &focus->asked.narrowing);
    window->narrowing = focus->asked.narrowing;
    if (window->is_open && window->level == level && is_same_shape(&window->shape, &focus->shape))
        return true;
    window->is_open = counting->is_aimed = true;
    window->shape = focus->shape;
    window->level = level;
    int new_tiles = count_window_hold(window, instance, foci->account, player, now_ns);
    if (new_tiles)
        counting->awaited_version = NEXT_VERSION;
    return new_tiles >= 0;
}

bool counting_update(counting_t **held, const foci_t *foci, const policy_t *policy, bool policy_changed,
                     instance_t *instance, int64_t now_ns) {
    bool is_counting = false;
    for (uint32_t i = 0; i < foci->count; i++)
        is_counting |= foci->items[i].is_counted;
    if (!is_counting && !*held)
        return true;
    if (!*held && !(*held = calloc(1, sizeof **held)))
        return false;
    counting_t *counting = *held;
    bool was_counting = counting->group_count > 0;
    if (!is_counting && !was_counting) {
        counting->has_jumped = false;
        return true;
    }
    counting->has_jumped |= foci->jumped;
    if (!policy_changed && (counting->is_aimed || now_ns < counting->due_ns))
        return true;
    counting->is_revoked = !policy->counts;
    if (!counting->is_aimed)
        counting->aimed_ns = now_ns;
    counting->is_aimed |=
        policy_changed || counting->has_jumped || counting->kinds_version != instance->entities.kinds_version;
    counting->kinds_version = instance->entities.kinds_version;
    counting->owes_jump |= counting->has_jumped;
    counting->has_jumped = false;
    for (unsigned number = 0; number < AMB_COUNT_FOCI; number++)
        if (!aim_window(counting, number, foci, policy->player, instance, now_ns))
            return false;
    return hold_groups(counting, policy, is_counting, &instance->counts);
}

void counting_free(counting_t *counting, instance_t *instance) {
    if (!counting)
        return;
    for (unsigned number = 0; number < AMB_COUNT_FOCI; number++)
        count_window_close(&counting->windows[number], instance);
    drop_groups(&instance->counts, counting->groups, counting->group_count);
    free(counting);
}

// Returns false if a host is still counting one of the windows' tiles.
static bool find_changes(const counting_t *counting, bool *has_changes) {
    for (const count_window_t *window = counting->windows; window < counting->windows + AMB_COUNT_FOCI;
         window++) {
        for (size_t i = 0; i < window->tiles.count; i++) {
            const count_tile_t *tile = window->tiles.items[i];
            *has_changes |= tile->version > counting->version;
            for (size_t part = 0; part < tile->parts.count; part++)
                if (tile->parts.items[part].is_pending)
                    return false;
        }
    }
    return true;
}

bool counting_is_due(counting_t *counting, const instance_t *instance, bool has_waiting_enters,
                     int64_t now_ns) {
    if (counting->groups_version == NEXT_VERSION)
        counting->groups_version = instance->version;
    if (counting->awaited_version == NEXT_VERSION)
        counting->awaited_version = instance->version;
    if (counting->is_revoked)
        return true;
    if (now_ns < counting->due_ns || (!counting->is_aimed && counting->version == instance->counts.version))
        return false;
    if (instance->hosts.count && instance->answered_version < counting->awaited_version)
        return false;
    if (!counting->group_count && has_waiting_enters && now_ns < counting->aimed_ns + WAIT_FOR_ENTERS_NS)
        return false;
    bool has_changes = counting->is_aimed;
    if (!find_changes(counting, &has_changes))
        return false;
    counting->version = instance->counts.version;
    return has_changes;
}

int counting_gather(counting_t *counting, unsigned focus, const policy_t *policy, const instance_t *instance,
                    amb_count_rows_t *rows, size_t *work, int64_t now_ns) {
    const count_window_t *window = &counting->windows[focus];
    int error =
        count_window_gather(window, instance, (counter_t){policy, counting->groups_version}, rows, work);
    if (error != AMBIT_ELIMIT)
        return error;
    rows->count = 0;
    if (window->level == AMB_MAX_COUNT_LEVEL)
        return AMBIT_ECAPACITY;
    coarsening_t *coarsening = &counting->coarsenings[focus];
    coarsening->extra_levels = window->level + 1 - coarsening->suited_level;
    coarsening->retry_ns = now_ns + RETRY_FINER_NS;
    counting->has_jumped |= counting->owes_jump;
    return error;
}

void counting_end_round(counting_t *counting, int64_t pause_ns, int64_t now_ns) {
    counting->is_aimed = counting->owes_jump = counting->is_revoked = false;
    counting->due_ns = now_ns + amb_max_ns(AMB_COUNT_INTERVAL_MS * AMB_MS, pause_ns);
}

#include "gateway/core/interest/viewer.h"

#include "base/permutation.h"

#include <string.h>

enum { ENTERS_PER_COST = 4 }; // an enter costs a turn less than an entity costs a worker and its link

static void drop_keys(key_set_t *set, const uint64_t *keys, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        key_set_drop(set, keys[i]);
}

// All of them, or none.
static bool hold_keys(key_set_t *set, const uint64_t *keys, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!key_set_hold(set, keys[i])) {
            drop_keys(set, keys, i);
            return false;
        }
    }
    return true;
}

static void unsubscribe(instance_t *instance, const policy_t *policy) {
    drop_keys(&instance->wanted_teams, policy->groups, policy->group_count);
    drop_keys(&instance->wanted_ids, policy->pins, policy->pin_count);
    key_set_drop(&instance->wanted_owners, policy->player);
}

static bool subscribe(instance_t *instance, const policy_t *policy) {
    if (!key_set_hold(&instance->wanted_owners, policy->player))
        return false;
    if (hold_keys(&instance->wanted_ids, policy->pins, policy->pin_count)) {
        if (hold_keys(&instance->wanted_teams, policy->groups, policy->group_count))
            return true;
        drop_keys(&instance->wanted_ids, policy->pins, policy->pin_count);
    }
    key_set_drop(&instance->wanted_owners, policy->player);
    return false;
}

bool viewer_enter(viewer_t *viewer, instance_t *instance) {
    foci_t *foci = &viewer->foci;
    const policy_t *policy = &viewer->policy;
    if (!subscribe(instance, policy))
        return false;
    if (!policy->trusted &&
        !(foci->account = accounts_open(&instance->entities.regions.accounts, policy->player))) {
        unsubscribe(instance, policy);
        return false;
    }
    foci->reach = foci->account ? foci->account->reach : 1;
    viewer->policy_changed = foci->changed = foci->jumped = foci->is_steered = true;
    return true;
}

bool viewer_set_policy(viewer_t *viewer, instance_t *instance, const policy_t *policy) {
    if (instance && !subscribe(instance, policy))
        return false;
    if (instance)
        unsubscribe(instance, &viewer->policy);
    if (policy->trusted != viewer->policy.trusted || policy->group_count != viewer->policy.group_count ||
        memcmp(policy->groups, viewer->policy.groups, policy->group_count * sizeof *policy->groups) != 0)
        viewer->schedule.until_search = 0; // what groups kept out is not among the outsiders
    sight_t *sight = viewer->policy.sight;
    viewer->policy = *policy;
    viewer->policy.sight = sight;
    viewer->policy_changed = viewer->foci.changed = true;
    return true;
}

void viewer_leave(viewer_t *viewer, instance_t *instance) {
    if (viewer->foci.account)
        accounts_close(&instance->entities.regions.accounts, viewer->foci.account);
    foci_release(&viewer->foci, instance);
    counting_free(viewer->counting, instance);
    viewer->counting = NULL;
    unsubscribe(instance, &viewer->policy);
    sight_free(viewer->policy.sight);
    viewer->policy.sight = NULL;
    view_free(&viewer->view);
    cap_state_free(&viewer->caps);
    amb_array_free(&viewer->last_view);
    amb_array_free(&viewer->cursors.list);
    viewer->cursors = (cursors_t){0};
    amb_array_free(&viewer->schedule.outsiders);
    viewer->schedule = (recheck_schedule_t){0};
}

void viewer_free(viewer_t *viewer) {
    past_free(&viewer->past);
    free(viewer->request.foci);
    free(viewer->next_request.foci);
}

void viewer_retune(viewer_t *viewer) {
    foci_t *foci = &viewer->foci;
    viewer->policy_changed = foci->changed = true;
    foci->shift_m = INFINITY;
    foci_outdate_regions(foci);
}

static bool add_eye(sight_sources_t *sources, const policy_t *policy, const entities_t *entities,
                    uint64_t id) {
    uint32_t index = entities_find(entities, id);
    if (!index || (!rules_owns(policy, entity_at(entities, index)) &&
                   rules_deny_by_groups(policy, entities, index).rule))
        return false;
    sources->entities[sources->count++] = index;
    return true;
}

bool viewer_update_sight(viewer_t *viewer, const instance_t *instance, int64_t round_trip_ns,
                         int64_t now_ns) {
    policy_t *policy = &viewer->policy;
    const entities_t *entities = &instance->entities;
    if (!entities->has_sight_rules || policy->trusted)
        return true;
    if (!policy->sight && !(policy->sight = sight_new(instance, now_ns)))
        return false;
    sight_sources_t sources = {0};
    sources.has_avatar = add_eye(&sources, policy, entities, policy->avatar);
    for (const amb_focus_t *focus = policy->foci; focus < policy->foci + policy->focus_count; focus++)
        if (focus->kind == AMBIT_FOCUS_FOLLOW && focus->entity != policy->avatar)
            add_eye(&sources, policy, entities, focus->entity);
    sight_update(policy->sight, &sources, round_trip_ns, now_ns);
    return true;
}

// In both requests, which change places, so that a client that only moves its foci allocates nothing.
static bool make_room(kept_request_t *request, uint32_t count) {
    if (count <= request->room)
        return true;
    amb_focus_t *foci = realloc(request->foci, count * sizeof *foci);
    if (foci) {
        request->foci = foci;
        request->room = count;
    }
    return foci != NULL;
}

bool viewer_request_foci(viewer_t *viewer, const foci_request_t *request) {
    kept_request_t *next = &viewer->next_request;
    if (!make_room(next, request->count) || !make_room(&viewer->request, request->count))
        return false;
    next->given = request->given;
    next->count = request->count;
    next->jump_number = request->jump_number;
    for (uint32_t i = 0; i < request->count; i++)
        next->foci[i] = request->foci[i];
    viewer->has_next_request = true;
    return true;
}

void viewer_pace(viewer_t *viewer, int64_t now_ns) {
    foci_t *foci = &viewer->foci;
    foci->is_held_back = (viewer->has_next_request || foci->follows_others) && foci->account &&
                         !account_allows(foci->account, viewer->view.length, now_ns);
    if (!viewer->has_next_request || foci->is_held_back)
        return;
    kept_request_t former = viewer->request;
    viewer->request = viewer->next_request;
    viewer->next_request = former;
    viewer->has_next_request = false;
    foci->changed = foci->is_steered = true;
}

void viewer_charge_turn(viewer_t *viewer, int64_t now_ns) {
    if (viewer->steered_enters && viewer->foci.account)
        account_charge(viewer->foci.account, (double)viewer->steered_enters / ENTERS_PER_COST, now_ns);
    viewer->steered_enters = 0;
}

void viewer_renumber(viewer_t *viewer, const uint32_t *plan) {
    amb_renumber(viewer->view.entity, viewer->view.length, plan);
    for (size_t i = 0; i < viewer->schedule.outsiders.count; i++)
        viewer->schedule.outsiders.items[i].entity = plan[viewer->schedule.outsiders.items[i].entity];
}

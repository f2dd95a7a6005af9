#include "gateway/core/interest/interest.h"

#include "gateway/core/world/family.h"
#include "grid/base/durations.h"

enum { MAX_PROMPT_OWNED = 16 }; // beside the avatar; a whole army must keep to the budget

// One client's tick.
typedef struct inquiry {
    viewer_t *viewer;
    const instance_t *instance;
    const entities_t *entities;
    verdict_t *verdict;
    int64_t now_ns;
} inquiry_t;

static void mark_found(verdict_t *verdict, const uint32_t *found, size_t count) {
    mark_t *marks = verdict->marks.items;
    uint32_t *near = verdict->near.items, stamp = verdict->stamp;
    size_t near_count = verdict->near.count, inside_count = verdict->inside_count;
    for (size_t i = 0; i < count; i++) {
        uint32_t entity = found[i] & ~FOUND_INSIDE, now_inside = found[i] / FOUND_INSIDE * MARK_INSIDE;
        // Arithmetic in place of branches, which would be taken at random.
        uint32_t before = marks[entity].bits & (0u - (marks[entity].stamp == stamp));
        marks[entity] = (mark_t){stamp, before | MARK_NEAR | now_inside};
        near[near_count] = entity;
        near_count += !before;
        inside_count += (now_inside & ~before) != 0;
    }
    verdict->near.count = near_count;
    verdict->inside_count = inside_count;
}

// The first focus meets no marks, and so need not wait to read any.
static void mark_first_found(verdict_t *verdict) {
    mark_t *marks = verdict->marks.items;
    const mark_t choices[2] = {{verdict->stamp, MARK_NEAR}, {verdict->stamp, MARK_NEAR | MARK_INSIDE}};
    const uint32_t *found = verdict->near.items;
    size_t inside_count = 0;
#pragma GCC unroll 4
    for (size_t i = 0, count = verdict->near.count; i < count; i++) {
        memcpy(&marks[found[i] & ~FOUND_INSIDE], &choices[found[i] / FOUND_INSIDE], sizeof *marks);
        inside_count += found[i] / FOUND_INSIDE;
    }
    verdict->inside_count = inside_count;
}

static void mark_near(const inquiry_t *inquiry, const kernel_t *kernel) {
    const foci_t *foci = &inquiry->viewer->foci;
    const entities_t *entities = inquiry->entities;
    verdict_t *verdict = inquiry->verdict;
    double margin_m = inquiry->instance->settings->exit_margin_m;
    uint32_t *found = verdict->found.items;
    for (const sight_t *sight = foci->sights; sight < foci->sights + foci->count; sight++) {
        search_t search = {entities, sight->cover.regions.items, sight->cover.searched, &sight->shape,
                           margin_m};
        if (sight == foci->sights) {
            verdict->near.count = kernel->search(&search, verdict->near.items);
            mark_first_found(verdict);
        } else {
            mark_found(verdict, found, kernel->search(&search, found));
        }
    }

    size_t count = 0;
    for (size_t i = 0; i < entities->far_seen.count; i++) {
        const entity_t *entity = entity_at(entities, entities->far_seen.items[i]);
        double excess_m = entity->range_m > 0 && !entity->parent ? foci_excess(foci, entity) : INFINITY;
        if (excess_m <= margin_m)
            found[count++] = entities->far_seen.items[i] | (excess_m <= 0 ? FOUND_INSIDE : 0);
    }
    mark_found(verdict, found, count);
}

// Most of a view is plain entities that are still near, and this is all the thought that they get.
// Returns the first handle that is not one, and adds MARK_INSIDE to `inside_sum` for each that has it.
__attribute__((noinline)) static size_t mark_plain(const view_t *view, size_t handle,
                                                   const entity_record_t *records, verdict_t *verdict,
                                                   uint64_t *inside_sum) {
    const uint32_t *held = view->entity, stamp = verdict->stamp;
    const uint8_t *state = view->state;
    mark_t *marks = verdict->marks.items;
    uint64_t sum = 0;
    for (size_t length = view->length; handle < length; handle++) {
        mark_t *mark = &marks[held[handle]];
        if (mark->stamp != stamp || (records[held[handle]].traits | state[handle]))
            break;
        sum += mark->bits & MARK_INSIDE;
        mark->bits += MARK_HELD + MARK_RANGED + (uint32_t)handle;
    }
    *inside_sum += sum;
    return handle;
}

static void mark_held(const inquiry_t *inquiry) {
    const view_t *view = &inquiry->viewer->view;
    verdict_t *verdict = inquiry->verdict;
    uint64_t inside_sum = 0;
    for (size_t handle = 0;; handle++) {
        if (!view->policy_changed)
            handle = mark_plain(view, handle, inquiry->entities->records.items, verdict, &inside_sum);
        if (handle == view->length)
            break;
        uint32_t entity = view->entity[handle];
        if (!entity)
            continue;
        inside_sum += verdict_mark(verdict, entity) & MARK_INSIDE;
        verdict_add_mark(verdict, entity, MARK_HELD | (uint32_t)handle);
        append(&verdict->unusual, (uint32_t)handle);
        amb_prefetch(&view->slots[handle]);
        amb_prefetch(&entity_at(inquiry->entities, entity)->pose);
    }
    if (inside_sum / MARK_INSIDE == verdict->inside_count)
        verdict->near.count = 0; // all that are inside are held, so none can enter
}

static void arrive(const inquiry_t *inquiry, uint32_t root) {
    verdict_t *verdict = inquiry->verdict;
    if (verdict_mark(verdict, root) & MARK_ARRIVING)
        return;
    verdict_add_mark(verdict, root, MARK_ARRIVING);
    amb_prefetch_span(entity_at(inquiry->entities, root), sizeof(entity_t));
    append(&verdict->arrivals, (ranked_t){.index = root});
}

// Returns how many entities that newly marks.
static size_t mark_always(const inquiry_t *inquiry, uint32_t index) {
    if (!index || !policy_allows(&inquiry->viewer->policy, inquiry->entities, index))
        return 0;
    size_t count = 0;
    for (uint32_t mark; index && !((mark = verdict_mark(inquiry->verdict, index)) & MARK_ALWAYS); count++) {
        verdict_add_mark(inquiry->verdict, index, MARK_ALWAYS);
        if (!(mark & MARK_HELD))
            arrive(inquiry, family_root(inquiry->entities, index));
        index = entity_at(inquiry->entities, index)->parent;
    }
    return count;
}

static size_t mark_always_relevant(const inquiry_t *inquiry) {
    const policy_t *policy = &inquiry->viewer->policy;
    const entities_t *entities = inquiry->entities;
    size_t count = 0;
    uint32_t owned = policy->trusted ? 0 : (uint32_t)amb_map_get(&entities->by_owner, policy->player);
    for (; owned; owned = entity_at(entities, owned)->next_owned) {
        count += mark_always(inquiry, owned);
        if (!(verdict_mark(inquiry->verdict, owned) & MARK_ALWAYS))
            continue;
        append(&inquiry->verdict->owned, owned);
        if (inquiry->verdict->owned.count > MAX_PROMPT_OWNED &&
            entity_at(entities, owned)->id != policy->avatar)
            continue;
        for (uint32_t index = owned; index; index = entity_at(entities, index)->parent)
            verdict_add_mark(inquiry->verdict, index, MARK_OWN);
    }
    for (uint32_t i = 0; i < policy->pin_count; i++)
        count += mark_always(inquiry, entities_find(entities, policy->pins[i]));
    for (size_t i = 0; i < entities->far_seen.count; i++)
        if (entity_at(entities, entities->far_seen.items[i])->global)
            count += mark_always(inquiry, entities->far_seen.items[i]);
    return count;
}

static bool stays_in_range(const inquiry_t *inquiry, uint32_t handle) {
    view_t *view = &inquiry->viewer->view;
    uint32_t root = view->entity[handle], mark = verdict_mark(inquiry->verdict, root);
    bool lingered = view->state[handle] & SLOT_LINGERING;
    view->state[handle] &= (uint8_t)~SLOT_LINGERING;
    if (view->state[handle] & SLOT_UNRANGED)
        return mark & MARK_INSIDE;
    if (mark & MARK_NEAR)
        return true;

    const world_settings_t *world = inquiry->instance->settings;
    if (foci_excess(&inquiry->viewer->foci, entity_at(inquiry->entities, root)) >
        world->exit_margin_m + world->subscribe_margin_m)
        return false;
    if (!lingered)
        view->slots[handle].beyond_since_ns = inquiry->now_ns;
    view->state[handle] |= SLOT_LINGERING;
    return inquiry->now_ns - view->slots[handle].beyond_since_ns < amb_to_ns(world->linger_s);
}

static void mark_ranged(const inquiry_t *inquiry) {
    verdict_t *verdict = inquiry->verdict;
    const policy_t *policy = &inquiry->viewer->policy;
    for (size_t i = 0; i < verdict->unusual.count; i++) {
        uint32_t handle = verdict->unusual.items[i], index = inquiry->viewer->view.entity[handle];
        if (entity_traits(inquiry->entities, index) & (TRAIT_CHILD | TRAIT_GONE))
            inquiry->viewer->view.state[handle] &= (uint8_t)~SLOT_LINGERING;
        else if (policy_permits(policy, inquiry->entities, index) && stays_in_range(inquiry, handle))
            verdict_add_mark(verdict, index, MARK_RANGED);
    }
    for (size_t i = 0; i < verdict->near.count; i++) {
        uint32_t index = verdict->near.items[i] & ~FOUND_INSIDE;
        if ((verdict->marks.items[index].bits & (MARK_INSIDE | MARK_HELD)) != MARK_INSIDE ||
            !policy_permits(policy, inquiry->entities, index))
            continue;
        verdict_add_mark(verdict, index, MARK_RANGED);
        arrive(inquiry, index);
    }
}

uint32_t interest_next_wanted(const viewer_t *viewer, const entities_t *entities, const verdict_t *verdict,
                              uint32_t root, uint32_t member) {
    bool ranged = verdict_mark(verdict, root) & MARK_RANGED;
    member = member ? family_next(entities, root, member, true) : root;
    while (member && !(verdict_mark(verdict, member) & MARK_ALWAYS) &&
           !(ranged && !(entity_traits(entities, member) & TRAIT_GONE) &&
             policy_permits(&viewer->policy, entities, member)))
        member = family_next(entities, root, member, false);
    return member;
}

static bool lacks_member(const inquiry_t *inquiry, uint32_t root) {
    uint32_t member = 0;
    while (
        (member = interest_next_wanted(inquiry->viewer, inquiry->entities, inquiry->verdict, root, member)))
        if (!(verdict_mark(inquiry->verdict, member) & MARK_HELD))
            return true;
    return false;
}

static void note_changes(view_t *view, uint32_t handle, const entities_t *entities) {
    uint8_t traits = entity_traits(entities, view->entity[handle]);
    if (traits & TRAIT_RESTATED)
        view->state[handle] |= SLOT_STALE_RECORD;
    if (!(traits & TRAIT_FIELDS_CHANGED) && !view->policy_changed)
        return;
    const entity_details_t *details = entity_at(entities, view->entity[handle])->details;
    if (details) {
        view->slots[handle].stale_fields |= details->changed_fields;
        view->state[handle] |= SLOT_STALE_FIELDS;
    }
}

static void judge(const inquiry_t *inquiry, uint32_t handle) {
    view_t *view = &inquiry->viewer->view;
    const entities_t *entities = inquiry->entities;
    uint32_t index = view->entity[handle], root = family_root(entities, index);
    bool ranged = verdict_mark(inquiry->verdict, root) & MARK_RANGED;
    note_changes(view, handle, entities);
    view->state[handle] &= (uint8_t)~SLOT_UNRANGED;
    view->state[handle] |= ranged ? 0 : SLOT_UNRANGED;

    ambit_leave_cause_t cause = 0;
    if (!policy_allows(&inquiry->viewer->policy, entities, index))
        cause = AMBIT_LEAVE_HIDDEN;
    else if (entity_traits(entities, index) & TRAIT_GONE)
        cause = entity_at(entities, index)->gone_cause;
    else if (!ranged && !(verdict_mark(inquiry->verdict, index) & MARK_ALWAYS))
        cause = AMBIT_LEAVE_OUT_OF_RANGE;
    if (cause) {
        view->state[handle] |= SLOT_LEAVING;
        view->slots[handle].leave_cause = (uint8_t)cause;
        append(&inquiry->verdict->leaving, handle);
    } else if (index == root && entity_traits(entities, root) & TRAIT_PARENT && lacks_member(inquiry, root)) {
        arrive(inquiry, root);
    }
}

// The avatar and its like, and what has events that would otherwise be lost, may not wait.
static void rank_arrivals(const inquiry_t *inquiry) {
    verdict_t *verdict = inquiry->verdict;
    size_t kept = 0;
    for (size_t i = 0; i < verdict->arrivals.count; i++) {
        uint32_t root = verdict->arrivals.items[i].index, mark = verdict_mark(verdict, root);
        if (!(mark & (MARK_RANGED | MARK_ALWAYS)))
            continue; // capped
        double distance_m =
            foci_distance(&inquiry->viewer->foci, entity_at(inquiry->entities, root)->pose.position);
        float rank = mark & MARK_OWN                                         ? -2
                     : entity_traits(inquiry->entities, root) & TRAIT_EVENTS ? -1
                     : mark & MARK_ALWAYS                                    ? 0
                                                                             : (float)distance_m;
        verdict->arrivals.items[kept++] = (ranked_t){rank, root};
    }
    verdict->arrivals.count = kept;
}

void interest_decide(viewer_t *viewer, const instance_t *instance, const kernel_t *kernel, int64_t now_ns,
                     verdict_t *verdict) {
    inquiry_t inquiry = {viewer, instance, &instance->entities, verdict, now_ns};
    verdict_clear(verdict);

    mark_near(&inquiry, kernel);
    mark_held(&inquiry);
    size_t always_count = mark_always_relevant(&inquiry);
    mark_ranged(&inquiry);
    if (instance->settings->max_visible && !viewer->policy.trusted)
        interest_apply_cap(viewer, instance, always_count, verdict);
    for (size_t i = 0; i < verdict->unusual.count; i++)
        judge(&inquiry, verdict->unusual.items[i]);
    rank_arrivals(&inquiry);
    viewer->view.policy_changed = false;
}

static bool is_always_relevant(const policy_t *policy, const entity_t *entity) {
    for (uint32_t i = 0; i < policy->pin_count; i++)
        if (policy->pins[i] == entity->id)
            return true;
    return entity->global || entity->owner == policy->player;
}

bool interest_may_see_last_state(const viewer_t *viewer, const instance_t *instance, uint32_t index) {
    const entities_t *entities = &instance->entities;
    const world_settings_t *world = instance->settings;
    if (foci_excess(&viewer->foci, entity_at(entities, family_root(entities, index))) <=
        world->exit_margin_m + world->subscribe_margin_m)
        return true;
    for (uint32_t member = index; member; member = family_next(entities, index, member, true))
        if (is_always_relevant(&viewer->policy, entity_at(entities, member)) &&
            policy_allows(&viewer->policy, entities, member))
            return true;
    return false;
}

#include "gateway/core/interest/foci.h"

#include "gateway/core/interest/focus_layers.h"
#include "gateway/core/world/family.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    TOO_MANY = 1,
    TOO_WIDE = 2,
    TOO_FAR = 4,
    TOO_MANY_REGIONS = 8,
    TOO_RESTLESS = 16,
    TOO_MANY_ENTITIES = 32
};

// One update of one client's foci.
typedef struct update {
    foci_t *foci;
    const policy_t *policy;
    instance_t *instance;
    foci_notice_t *notice;
} update_t;

double foci_max_radius(const policy_t *policy, const world_settings_t *world) {
    double unstated = policy->trusted ? world->max_radius_m : world->radius_m;
    // The token holds a float, which may have rounded the game's radius down.
    double stated = policy->max_radius_m * (1 + 1e-7);
    return fmin(policy->max_radius_m > 0 ? stated : unstated, world->max_radius_m);
}

double foci_jump_distance(const world_settings_t *world) {
    return fmax(world_margins_m(world), world->grid.edge.x / 8);
}

__attribute__((format(printf, 4, 5))) static void notify(const update_t *update, unsigned kind, int error,
                                                         const char *format, ...) {
    if (update->foci->notices & kind || update->notice->error)
        return;
    update->foci->notices |= kind;
    update->notice->error = error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(update->notice->text, sizeof update->notice->text, format, arguments);
    va_end(arguments);
}

static void release_focus(focus_t *focus, instance_t *instance, account_t *payer) {
    if (focus->followed)
        key_set_drop(&instance->wanted_ids, focus->followed);
    focus_layers_release(focus, instance, payer);
    *focus = (focus_t){0};
}

static uint32_t list_asked(const update_t *update, const kept_request_t *request, amb_focus_t *asked) {
    const policy_t *policy = update->policy;
    const world_settings_t *world = update->instance->settings;
    uint32_t count = policy->focus_count;
    memcpy(asked, policy->foci, count * sizeof *asked);
    if (count + request->count > AMB_MAX_FOCI)
        notify(update, TOO_MANY, AMBIT_ELIMIT, "a client has at most %d foci, and the game has given it %u",
               AMB_MAX_FOCI, count);
    for (uint32_t i = 0; i < request->count && count < AMB_MAX_FOCI; i++)
        asked[count++] = request->foci[i];
    if (!count && !request->given)
        asked[count++] = (amb_focus_t){.kind = AMBIT_FOCUS_FOLLOW,
                                       .radius_m = fmin(world->radius_m, foci_max_radius(policy, world))};
    return count;
}

static bool follows_other(const focus_t *focus, const policy_t *policy) {
    return !focus->from_worker && focus->asked.kind == AMBIT_FOCUS_FOLLOW && focus->asked.entity &&
           focus->asked.entity != policy->avatar;
}

static bool follow(focus_t *focus, uint64_t id, const update_t *update) {
    if (focus->followed == id)
        return true;
    if (id && !key_set_hold(&update->instance->wanted_ids, id))
        return false;
    if (focus->followed)
        key_set_drop(&update->instance->wanted_ids, focus->followed);
    focus->followed = id;
    // The focus may move on before the entity has come, so the charge is for the largest family.
    account_t *account = update->foci->account;
    if (account && follows_other(focus, update->policy) && !entities_find(&update->instance->entities, id))
        account_charge(account, AMB_MAX_FAMILY, account->settled_ns);
    // A focus on the avatar waits where it is for the next one; any other waits for its entity.
    focus->located = focus->located && !focus->asked.entity;
    if (id)
        update->foci->jumped = true;
    return true;
}

// What a focus sees can change at a stroke with its narrowing, which no shift of its shape accounts for.
static void take_narrowing(const update_t *update, focus_t *focus, const amb_focus_t *asked,
                           bool from_worker) {
    foci_t *foci = update->foci;
    const focus_t *first = foci->items;
    bool differs = !amb_narrowings_match(&focus->asked.narrowing, &asked->narrowing);
    bool may_differ =
        !focus->is_plain && (focus->from_worker != from_worker || focus->asked.kind != asked->kind);
    focus->asked = *asked;
    focus->from_worker = from_worker;
    focus_derive(focus, update->instance, update->policy->trusted);
    if (differs || may_differ) {
        foci->shift_m = INFINITY;
        focus_layers_outdate(focus);
    }
    while (first < focus && !first->is_far_cone)
        first++;
    focus->is_far_cone = first == focus && !from_worker && focus_is_cone(focus) &&
                         focus->cone.half_angle_rad <= update->policy->max_cone.half_angle_rad * (1 + 1e-6) &&
                         asked->radius_m > foci_max_radius(update->policy, update->instance->settings);
    foci->has_cones |= focus_is_cone(focus);
    foci->has_intervals |= asked->narrowing.interval > 1;
}

static bool take_asked(const update_t *update, const kept_request_t *request) {
    foci_t *foci = update->foci;
    if (request->jump_number != foci->jump_number) {
        foci->jump_number = request->jump_number;
        foci->notices = 0;
        foci->jumped = true;
    }
    amb_focus_t asked[AMB_MAX_FOCI];
    uint32_t count = list_asked(update, request, asked);
    if (foci->count > count)
        foci->shift_m = INFINITY;
    while (foci->count > count)
        release_focus(&foci->items[--foci->count], update->instance, foci->account);
    foci->count = count;
    foci->follows_others = foci->has_cones = foci->has_intervals = false;
    for (uint32_t i = 0; i < count; i++) {
        focus_t *focus = &foci->items[i];
        bool follows = asked[i].kind == AMBIT_FOCUS_FOLLOW;
        focus->located = focus->located && focus->asked.kind == asked[i].kind;
        take_narrowing(update, focus, &asked[i], i < update->policy->focus_count);
        if (!follow(focus, !follows ? 0 : asked[i].entity ? asked[i].entity : update->policy->avatar, update))
            return false;
        foci->follows_others |= follows_other(focus, update->policy);
    }
    foci->changed = false;
    return true;
}

static ambit_vec3_t half_size(const ambit_box_t *box) {
    return amb_vec3_subtract(amb_vec3_scale(box->max, 0.5), amb_vec3_scale(box->min, 0.5));
}

// The avatar's id may have gone to another entity, whose position the client may not learn.
static uint32_t find_avatar(const policy_t *policy, const entities_t *entities) {
    uint32_t index = policy->avatar ? entities_find(entities, policy->avatar) : 0;
    return index && (rules_owns(policy, entity_at(entities, index)) ||
                     !rules_deny_by_groups(policy, entities, index).rule)
               ? index
               : 0;
}

// A leashed focus that was drawn towards a far entity would tell the client where the entity is. So it
// follows only what it could bring into view.
static bool may_follow(const focus_t *focus, const update_t *update, uint32_t index) {
    const policy_t *policy = update->policy;
    const entities_t *entities = &update->instance->entities;
    if (focus->followed == policy->avatar)
        return find_avatar(policy, entities) != 0;
    if (!rules_allow(policy, entities, index))
        return false;
    if (focus->from_worker || policy->free_focus)
        return true;
    const world_settings_t *world = update->instance->settings;
    uint32_t root = family_root(entities, index);
    double own_m = entity_at(entities, root)->range_m, kind_m = entity_kind_rules(entities, root)->range_m;
    double range_m = own_m > 0                                ? own_m
                     : kind_m > 0 && kind_m < world->radius_m ? kind_m
                                                              : fmax(kind_m, foci_max_radius(policy, world));
    return amb_vec3_distance(entity_position(entities, root), update->foci->anchor) <=
           world->focus_leash_m + range_m;
}

// Returns whether the focus's entity has teleported.
static bool locate(focus_t *focus, const update_t *update) {
    const amb_focus_t *asked = &focus->asked;
    if (focus_is_cone(focus) && amb_vec3_largest(asked->narrowing.direction) > 0)
        cone_point(&focus->cone, asked->narrowing.direction);
    if (asked->kind != AMBIT_FOCUS_FOLLOW) {
        focus->center = asked->kind == AMBIT_FOCUS_DISC
                            ? asked->center
                            : amb_vec3_add(asked->box.min, half_size(&asked->box));
        focus->located = true;
        return false;
    }
    const entities_t *entities = &update->instance->entities;
    uint32_t index = entities_find(entities, focus->followed);
    if (!index || !may_follow(focus, update, index)) {
        if (!asked->entity && (!focus->located || !update->foci->has_anchor)) {
            focus->center = update->foci->anchor;
            focus->located = true;
        }
        return false;
    }
    ambit_vec3_t center = family_absolute_position(entities, index);
    // Following an entity that keeps teleporting is one more way to hop.
    if (update->foci->follows_others && focus->located && follows_other(focus, update->policy) &&
        amb_vec3_distance(center, focus->center) > foci_jump_distance(update->instance->settings)) {
        if (update->foci->is_held_back)
            return false;
        update->foci->is_steered = true;
    }
    if (focus_is_cone(focus) && amb_vec3_largest(asked->narrowing.direction) == 0)
        cone_point(&focus->cone, cone_aim_of(entities, index));
    uint8_t teleports = focus->teleports;
    focus->center = center;
    focus->teleports = entity_at(entities, index)->teleports;
    focus->located = true;
    return teleports != focus->teleports;
}

static ambit_vec3_t leash(const focus_t *focus, const update_t *update) {
    double leash_m = update->instance->settings->focus_leash_m;
    ambit_vec3_t offset = amb_vec3_subtract(focus->center, update->foci->anchor);
    double distance_m = amb_vec3_length(offset);
    if (focus->from_worker || update->policy->free_focus || distance_m <= leash_m)
        return focus->center;
    notify(update, TOO_FAR, AMBIT_EDENIED,
           "a focus is %g m from the avatar or start, but world.focus_leash is %g; it stays on the leash",
           distance_m, leash_m);
    return amb_vec3_add(update->foci->anchor, isfinite(distance_m)
                                                  ? amb_vec3_scale(offset, leash_m / distance_m)
                                                  : (ambit_vec3_t){0});
}

static double uncut_radius_m(const focus_t *focus, const policy_t *policy, const world_settings_t *world) {
    bool roams = focus->asked.kind != AMBIT_FOCUS_FOLLOW || follows_other(focus, policy);
    return focus->from_worker ? INFINITY : roams && policy->free_focus ? 0 : world->radius_m;
}

bool focus_can_be_cut(const focus_t *focus, const policy_t *policy, const world_settings_t *world) {
    double uncut_m = uncut_radius_m(focus, policy, world);
    return uncut_m == 0 ||
           focus->shape.radius_m + amb_vec3_length(half_size(&focus->shape.core)) > uncut_m * 1.001;
}

// The radius that is left of `radius_m` while entities are scarce.
static double cut_radius_m(const focus_t *focus, const update_t *update, double radius_m) {
    notify(
        update, TOO_MANY_ENTITIES, AMBIT_ELIMIT,
        "the gateway has reached limits.entities and this client's foci held the most, so they are cut down "
        "until there is room");
    return fmax(radius_m * update->foci->reach,
                fmin(radius_m, uncut_radius_m(focus, update->policy, update->instance->settings)));
}

static double max_radius_m(const focus_t *focus, const update_t *update) {
    const world_settings_t *world = update->instance->settings;
    double max_m = focus->from_worker ? world->max_radius_m : foci_max_radius(update->policy, world);
    if (focus_is_cone(focus) && focus->is_far_cone)
        max_m = fmax(max_m, fmin(update->policy->max_cone.length_m, world->max_radius_m));
    return max_m;
}

static double asked_radius_m(const focus_t *focus) {
    return focus->asked.kind == AMBIT_FOCUS_BOX ? amb_vec3_length(half_size(&focus->asked.box))
                                                : focus->asked.radius_m;
}

// The focus on its leash, cut down to a radius.
static shape_t shape_within(const focus_t *focus, const update_t *update, double max_m) {
    double radius_m = asked_radius_m(focus);
    ambit_vec3_t center = leash(focus, update);
    if (focus->asked.kind != AMBIT_FOCUS_BOX)
        return (shape_t){{center, center}, fmin(radius_m, max_m)};
    if (radius_m <= max_m && amb_vec3_equals(center, focus->center))
        return (shape_t){focus->asked.box, 0};
    ambit_vec3_t half = amb_vec3_scale(half_size(&focus->asked.box), radius_m > max_m ? max_m / radius_m : 1);
    return (shape_t){{amb_vec3_subtract(center, half), amb_vec3_add(center, half)}, 0};
}

// Names what keeps a cone to `max_m`, other than world.max_radius.
static const char *cone_limit_text(const focus_t *focus, const update_t *update, double max_m) {
    const amb_cone_limit_t *right = &update->policy->max_cone;
    if (focus->is_far_cone || right->length_m <= max_m)
        return "the game allows this cone";
    return focus->cone.half_angle_rad > right->half_angle_rad * (1 + 1e-6)
               ? "this cone is too wide for the length that the game allows a scope, and may have"
               : "only one cone may have the length that the game allows a scope, and this one may have";
}

static shape_t allowed_shape(const focus_t *focus, const update_t *update) {
    const world_settings_t *world = update->instance->settings;
    double max_m = max_radius_m(focus, update), radius_m = asked_radius_m(focus);
    bool is_cone = focus_is_cone(focus);
    bool is_box = focus->asked.kind == AMBIT_FOCUS_BOX;
    if (radius_m > max_m)
        notify(update, TOO_WIDE, AMBIT_ELIMIT, "%s %g m but %s %g; the focus is cut down to that",
               is_box ? "the box needs a radius of" : "the radius is", radius_m,
               max_m == world->max_radius_m ? "world.max_radius is"
               : is_cone                    ? cone_limit_text(focus, update, max_m)
                                            : "the token allows",
               max_m);
    if (update->foci->reach < 1)
        max_m = cut_radius_m(focus, update, fmin(radius_m, max_m));
    return shape_within(focus, update, max_m);
}

static size_t regions_left(const foci_t *foci, const focus_t *focus) {
    size_t left = AMB_MAX_CLIENT_REGIONS + focus_layers_count_regions(focus);
    for (uint32_t i = 0; i < foci->count; i++)
        left -= focus_layers_count_regions(&foci->items[i]);
    return left;
}

static bool collect_regions(focus_t *focus, const update_t *update) {
    size_t room = regions_left(update->foci, focus);
    int error = focus_layers_make(focus, update->instance, room, update->foci->account);
    focus->active = !error;
    focus->max_regions = (uint32_t)room;
    return error != AMBIT_ENOMEM;
}

// A focus that roams takes the kinds' ranges along, so those are cut down with it.
static void share_ranges(focus_t *focus, const update_t *update) {
    foci_t *foci = update->foci;
    double share = uncut_radius_m(focus, update->policy, update->instance->settings) == 0 ? foci->reach : 1;
    if (share != focus->range_share)
        foci->shift_m = INFINITY;
    foci->jumped |= share > focus->range_share;
    focus->range_share = share;
}

// Cells have no angles, so a cone is cut down instead.
static bool may_count(const focus_t *focus, const update_t *update) {
    return update->policy->counts && !focus_is_cone(focus);
}

static bool count_instead(focus_t *focus, const update_t *update, const shape_t *before, bool was_counted) {
    focus->shape = shape_within(focus, update, INFINITY);
    update->foci->jumped |= !was_counted || focus->shape.radius_m > before->radius_m;
    focus_layers_release(focus, update->instance, update->foci->account);
    focus->active = false;
    return focus->is_counted = true;
}

static bool has_too_many_regions(focus_t *focus, const update_t *update) {
    if (update->foci->jumped)
        focus->too_wide_m = 0;
    return focus_layers_exceed(focus, update->instance, regions_left(update->foci, focus));
}

// The new radius leaves the other foci their shares, and does not change as they move.
static void cut_to_regions(focus_t *focus, const update_t *update) {
    size_t room = regions_left(update->foci, focus), share = AMB_MAX_CLIENT_REGIONS / update->foci->count;
    while (share > room)
        share /= 2;
    double radius_m = focus_layers_widest_m(focus, update->instance, share);
    if (radius_m == 0)
        return;
    notify(update, TOO_MANY_REGIONS, AMBIT_ELIMIT,
           "the foci touch more than %d regions of edge %g, so one is cut down to a radius of %g m; raise "
           "world.edge, or give the player counts",
           AMB_MAX_CLIENT_REGIONS, update->instance->settings->grid.edge.x, radius_m);
    focus->shape = shape_within(focus, update, radius_m);
}

static bool move_focus(focus_t *focus, const update_t *update) {
    foci_t *foci = update->foci;
    bool teleported = locate(focus, update), was_counted = focus->is_counted;
    focus->is_counted = false;
    // A focus of no radius still holds the regions within the margins.
    if (foci->reach == 0 && cut_radius_m(focus, update, 1) == 0)
        focus->located = false;
    if (!focus->located) {
        focus_layers_release(focus, update->instance, foci->account);
        focus->active = false;
        return true;
    }
    const shape_t before = focus->shape;
    if (may_count(focus, update) && asked_radius_m(focus) > max_radius_m(focus, update))
        return count_instead(focus, update, &before, was_counted);
    focus->shape = allowed_shape(focus, update);
    if (!focus->is_plain)
        share_ranges(focus, update);
    bool fits = focus_layers_fit(focus, &update->instance->entities);
    if (!(fits && focus->active) && has_too_many_regions(focus, update)) {
        if (may_count(focus, update))
            return count_instead(focus, update, &before, was_counted);
        cut_to_regions(focus, update);
        fits = focus_layers_fit(focus, &update->instance->entities);
    }
    const shape_t *shape = &focus->shape;
    bool outran = shape_shift(shape, &before) > foci_jump_distance(update->instance->settings);
    bool arrived = teleported || amb_vec3_equals(before.core.min, update->policy->start);
    foci->jumped |= !focus->regions.made || shape->radius_m > before.radius_m || (outran && arrived);
    foci->outran |= outran;
    return fits || collect_regions(focus, update);
}

// For a focus that had too many regions: the others may have given some up since.
static bool retry_regions(focus_t *focus, const update_t *update) {
    if (regions_left(update->foci, focus) > focus->max_regions && !collect_regions(focus, update))
        return false;
    if (focus->active) {
        update->foci->shift_m = INFINITY;
        update->foci->jumped = true;
    } else {
        notify(
            update, TOO_MANY_REGIONS, AMBIT_ELIMIT,
            "the foci touch more than %d regions of edge %g, so one sees nothing; make it smaller or raise "
            "world.edge",
            AMB_MAX_CLIENT_REGIONS, update->instance->settings->grid.edge.x);
    }
    return true;
}

static void move_anchor(foci_t *foci, const policy_t *policy, const entities_t *entities) {
    uint32_t avatar = find_avatar(policy, entities);
    if (avatar)
        foci->anchor = family_absolute_position(entities, avatar);
    else if (!foci->has_anchor)
        foci->anchor = policy->start;
    foci->has_anchor |= avatar != 0;
}

static bool move_and_measure(focus_t *focus, const update_t *update, double *shift_m) {
    const shape_t before = focus->shape;
    bool was_active = focus->active;
    if (!move_focus(focus, update))
        return false;
    double moved_m = focus->active != was_active ? INFINITY
                                                 : shape_shift(&before, &focus->shape) +
                                                       fabs(before.radius_m - focus->shape.radius_m);
    *shift_m = moved_m <= *shift_m ? *shift_m : moved_m;
    return true;
}

// Those that grow come last, so that they can have the regions that the others give up.
static bool move_foci(const update_t *update) {
    foci_t *foci = update->foci;
    uint32_t growing = 0;
    double shift_m = 0;
    for (uint32_t i = 0; i < foci->count; i++) {
        focus_t *focus = &foci->items[i];
        if (foci->count > 1 && asked_radius_m(focus) > shape_outer_radius_m(&focus->shape))
            growing |= 1u << i;
        else if (!move_and_measure(focus, update, &shift_m))
            return false;
    }
    for (uint32_t i = 0; growing >> i; i++)
        if (growing >> i & 1 && !move_and_measure(&foci->items[i], update, &shift_m))
            return false;
    foci->shift_m += shift_m;
    return true;
}

bool foci_update(foci_t *foci, const kept_request_t *request, const policy_t *policy, instance_t *instance,
                 foci_notice_t *notice) {
    update_t update = {foci, policy, instance, notice};
    notice->error = 0;
    if (foci->changed && !take_asked(&update, request))
        return false;
    if (foci->is_held_back)
        notify(&update, TOO_RESTLESS, AMBIT_ELIMIT,
               "the foci pass over more than %d entities and regions a second, so changes wait up to %d s",
               ACCOUNT_ALLOWANCE_PER_S, ACCOUNT_MAX_WAIT_S);
    move_anchor(foci, policy, &instance->entities);
    if (!move_foci(&update))
        return false;
    for (focus_t *focus = foci->items; focus < foci->items + foci->count; focus++)
        if (focus->located && !focus->active && !focus->is_counted && !retry_regions(focus, &update))
            return false;
    return true;
}

void foci_release(foci_t *foci, instance_t *instance) {
    while (foci->count)
        release_focus(&foci->items[--foci->count], instance, foci->account);
    *foci = (foci_t){0};
}

void foci_outdate_regions(foci_t *foci) {
    for (uint32_t i = 0; i < foci->count; i++)
        focus_layers_outdate(&foci->items[i]);
}

void foci_release_regions(foci_t *foci, instance_t *instance) {
    for (uint32_t i = 0; i < foci->count; i++) {
        focus_layers_release(&foci->items[i], instance, NULL);
        focus_layers_outdate(&foci->items[i]);
    }
}

double foci_distance(const foci_t *foci, ambit_vec3_t absolute) {
    double nearest = INFINITY;
    for (uint32_t i = 0; i < foci->count; i++) {
        double squared =
            foci->items[i].active ? shape_distance_squared(&foci->items[i].shape, absolute) : INFINITY;
        nearest = squared < nearest ? squared : nearest;
    }
    return sqrt(nearest);
}

double foci_excess(const foci_t *foci, const entities_t *entities, uint32_t root) {
    double least_m = INFINITY;
    for (uint32_t i = 0; i < foci->count; i++) {
        double excess_m = foci->items[i].active ? focus_excess(&foci->items[i], entities, root) : INFINITY;
        least_m = excess_m < least_m ? excess_m : least_m;
    }
    return least_m;
}

double foci_steady_excess(const foci_t *foci, const entities_t *entities, uint32_t root) {
    double least_m = INFINITY;
    for (const focus_t *focus = foci->items; focus < foci->items + foci->count; focus++)
        if (focus->active && !focus_is_cone(focus))
            least_m = fmin(least_m, focus_excess(focus, entities, root));
    return least_m;
}

// A root that no focus keeps is about to leave, and goes by the one that it is nearest to.
uint32_t foci_interval(const foci_t *foci, const instance_t *instance, uint32_t root) {
    uint32_t interval = 1;
    double least_m = INFINITY;
    for (const focus_t *focus = foci->items; focus < foci->items + foci->count; focus++) {
        if (!focus->active)
            continue;
        double excess_m =
            fmax(focus_excess(focus, &instance->entities, root), instance->settings->exit_margin_m);
        uint32_t own = focus->asked.narrowing.interval > 1 ? focus->asked.narrowing.interval : 1;
        if (excess_m < least_m || (excess_m == least_m && own < interval)) {
            least_m = excess_m;
            interval = own;
        }
    }
    return interval;
}

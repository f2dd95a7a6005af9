#include "gateway/core/fleet.h"

#include "gateway/core/state.h"
#include "gateway/core/workers/roster_link.h"
#include "grid/vec3.h"

#include <stdio.h>

#define CHECK_INTERVAL_NS (100 * AMB_MS)
// Workers that are configured differently may never come.
#define LONGEST_START_NS (10 * AMB_SECOND)

static uint32_t count_workers(const workers_t *workers) {
    uint32_t count = 0;
    for (size_t i = 0; i < workers->links.count; i++)
        count += worker_is_linked(workers->links.items[i]);
    return count;
}

// A worker that takes no part in the roster tells nothing of the others.
static bool awaits_roster(const workers_t *workers) {
    for (size_t i = 0; !workers->roster.is_informed && i < workers->links.count; i++)
        if (worker_is_linked(workers->links.items[i]) && workers->links.items[i]->informant.is_able)
            return true;
    return false;
}

static bool has_as_many_workers_as_the_others(const workers_t *workers) {
    uint32_t count = count_workers(workers);
    for (size_t i = 0; i < workers->roster.members.count; i++) {
        const member_t *member = workers->roster.members.items[i];
        if (member != &workers->roster.self && !member->lost_ns && member->workers > count)
            return false;
    }
    return count && !awaits_roster(workers);
}

static bool is_known_to_the_others(const roster_t *roster) {
    uint64_t hash = roster_hash(roster);
    for (size_t i = 0; i < roster->members.count; i++) {
        const member_t *member = roster->members.items[i];
        if (member != &roster->self && member_state(member) < MEMBER_DRAINING && member->known_hash != hash)
            return false;
    }
    return true;
}

static void check_start(membership_t *membership, const workers_t *workers, int64_t now_ns) {
    if (!membership->first_worker_ns && workers->last_serial)
        membership->first_worker_ns = now_ns;
    bool has_all = has_as_many_workers_as_the_others(workers);
    membership->is_found |=
        has_all || (membership->first_worker_ns && now_ns - membership->first_worker_ns >= LONGEST_START_NS);
    membership->is_known = has_all && is_known_to_the_others(&workers->roster);
}

static member_health_t health_of(const gateway_t *gateway) {
    return gateway->drain.draining         ? MEMBER_DRAINING
           : gateway->overloaded           ? MEMBER_OVERLOADED
           : !gateway_admits(gateway)      ? MEMBER_FULL
           : !gateway->membership.is_found ? MEMBER_STARTING
                                           : MEMBER_READY;
}

// False if no client of it has a focus.
static bool measure_area(const population_t *population, member_area_t *area) {
    *area = (member_area_t){.clients = (uint32_t)population->clients.count,
                            .bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    snprintf(area->world, sizeof area->world, "%s", population->instance.name);
    ambit_vec3_t *min = &area->bounds.min, *max = &area->bounds.max;
    for (size_t i = 0; i < population->clients.count; i++) {
        const foci_t *foci = &population->clients.items[i]->viewer.foci;
        if (!foci->count || !foci->items[0].active)
            continue;
        const ambit_box_t *core = &foci->items[0].shape.core;
        *min =
            (ambit_vec3_t){fmin(min->x, core->min.x), fmin(min->y, core->min.y), fmin(min->z, core->min.z)};
        *max =
            (ambit_vec3_t){fmax(max->x, core->max.x), fmax(max->y, core->max.y), fmax(max->z, core->max.z)};
    }
    return amb_vec3_is_finite(*min) && amb_vec3_is_finite(*max);
}

static void measure_areas(const directory_t *directory, member_t *self) {
    const population_t *largest[MEMBER_MAX_AREAS] = {0};
    for (size_t i = 0; i < directory->instances.count; i++) {
        const population_t *population = population_of(directory->instances.items[i]);
        for (size_t place = 0; place < MEMBER_MAX_AREAS && population; place++)
            if (!largest[place] || population->clients.count > largest[place]->clients.count) {
                const population_t *displaced = largest[place];
                largest[place] = population;
                population = displaced;
            }
    }
    self->area_count = 0;
    for (size_t place = 0; place < MEMBER_MAX_AREAS && largest[place]; place++)
        self->area_count += measure_area(largest[place], &self->areas[self->area_count]);
}

static void measure(gateway_t *gateway, member_t *self, int64_t now_ns) {
    membership_t *membership = &gateway->membership;
    self->clients = (uint32_t)gateway->sessions.clients.count;
    self->max_clients = gateway->sessions.options.max_clients;
    self->entities = (uint32_t)directory_count_entities(&gateway->directory);
    self->workers = count_workers(&gateway->workers);
    self->known_hash = roster_hash(&gateway->workers.roster);
    measure_areas(&gateway->directory, self);
    placing_measure(&gateway->placing, &gateway->sessions, &self->placement, now_ns);
    if (now_ns - membership->measured_ns < AMB_SECOND / 2)
        return;
    self->busy = fminf(1, (float)membership->ticking_ns / (float)(now_ns - membership->measured_ns));
    membership->measured_ns = now_ns;
    membership->ticking_ns = 0;
}

static void announce(gateway_t *gateway, member_health_t health, int64_t now_ns) {
    membership_t *membership = &gateway->membership;
    roster_t *roster = &gateway->workers.roster;
    int64_t period_ns = roster_period_ns(roster);
    // A gateway at its limit is full and not full by turns, which must not flood the fleet.
    if (health != roster->self.health && roster->self.health != MEMBER_STARTING)
        membership->next_health_ns = now_ns + period_ns / 2;
    roster->version += health != roster->self.health;
    roster->self.health = health;
    measure(gateway, &roster->self, now_ns);
    membership->announce_ns = roster_link_announce(&gateway->workers) ? now_ns + period_ns : now_ns;
}

void fleet_tend(gateway_t *gateway, int64_t now_ns) {
    membership_t *membership = &gateway->membership;
    roster_t *roster = &gateway->workers.roster;
    roster_link_tend(&gateway->workers);
    if (amb_is_due(&membership->next_check_ns, CHECK_INTERVAL_NS, now_ns)) {
        roster_forget_lost(roster, now_ns);
        if (!membership->is_known)
            check_start(membership, &gateway->workers, now_ns);
        if (placing_tend(&gateway->placing, &gateway->sessions, now_ns))
            membership->announce_ns = now_ns;
        if (gateway->ticker.options.validate)
            placement_validate(&gateway->placing.placement);
    }
    member_health_t health = health_of(gateway);
    if (now_ns >= membership->announce_ns ||
        (health != roster->self.health &&
         (health == MEMBER_DRAINING || now_ns >= membership->next_health_ns)))
        announce(gateway, health, now_ns);
}

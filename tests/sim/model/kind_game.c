#include "tests/sim/model/kind_game.h"

#include "tests/sim/model/entity_game.h"
#include "tests/sim/model/sight_game.h"

#include <math.h>

static const uint16_t KINDS[RULED_KINDS] = {0, 1, 2, 255, 256, 700};

bool plays_with_kinds(void) {
    return fleet.seed % 5 >= 3;
}

uint16_t playable_kind(uint16_t any) {
    return plays_with_kinds() ? KINDS[any % RULED_KINDS] : any;
}

const ambit_kind_rules_t *kind_rules_of(uint16_t kind) {
    static const ambit_kind_rules_t NONE;
    for (size_t i = 0; i < RULED_KINDS; i++)
        if (KINDS[i] == kind)
            return &truth.kind_rules[i];
    return &NONE;
}

double kind_range_m(uint16_t kind) {
    return kind_rules_of(kind)->range_m;
}

uint32_t kind_cap(uint16_t kind) {
    return kind_rules_of(kind)->max_visible;
}

bool has_any_cap(void) {
    for (size_t i = 0; i < RULED_KINDS; i++)
        if (truth.kind_rules[i].max_visible)
            return true;
    return fleet.worlds[0].max_visible;
}

void state_kind_rules(sim_worker_t *worker) {
    for (size_t i = 0; i < RULED_KINDS && truth.kind_rules[i].size; i++) {
        MUST(ambit_worker_set_kind_rules(worker->api, NULL, &KINDS[i], 1, &truth.kind_rules[i]));
        MUST(ambit_worker_set_kind_rules(worker->api, "default/*", &KINDS[i], 1, &truth.kind_rules[i]));
    }
    state_walls(worker);
}

void choose_kind_rules(void) {
    truth.has_changed_rules = truth.kind_rules[0].size != 0;
    for (size_t i = 0; i < RULED_KINDS && plays_with_kinds(); i++) {
        ambit_kind_rules_t *rules = &truth.kind_rules[i];
        *rules = ambit_kind_rules_defaults();
        rules->range_m = chance(0.4) ? 0 : (float)random_between(40, chance(0.6) ? 120 : 700);
        rules->priority = chance(0.7) ? 0 : (float)random_between(0.1, 10);
        rules->tier_count = chance(0.3);
        rules->tiers[0] = (ambit_tier_t){random_between(0, 80), 1 + (uint32_t)random_below(6)};
        add_sight_rules(rules, i);
        if (fleet.seed % 10 == 9 && chance(0.6))
            rules->max_visible = 1 + (uint32_t)random_below(2);
        trace("kind %u has range %g and cap %u", KINDS[i], rules->range_m, rules->max_visible);
    }
    choose_walls();
    for (size_t i = 0; i < fleet.workers.count; i++)
        if (fleet.workers.items[i]->api)
            state_kind_rules(fleet.workers.items[i]);
}

narrowing_t random_narrowing(const ambit_focus_t *focus) {
    narrowing_t narrowing = {0};
    if (!plays_with_kinds())
        return narrowing;
    if (focus->kind != AMBIT_FOCUS_BOX && chance(0.5)) {
        narrowing.half_angle_rad = random_between(0.05, chance(0.7) ? 1 : M_PI);
        if (focus->kind == AMBIT_FOCUS_DISC || chance(0.3))
            narrowing.direction = random_point((ambit_vec3_t){0}, 3);
    }
    if (chance(0.3))
        for (size_t i = 0; i < RULED_KINDS; i++)
            if (chance(0.5))
                narrowing.kinds[narrowing.kind_count++] = KINDS[i];
    narrowing.interval = chance(0.3) ? (uint32_t)random_below(7) : 0;
    trace("  half-angle %g towards (%g, %g, %g), %u kinds, interval %u", narrowing.half_angle_rad,
          narrowing.direction.x, narrowing.direction.y, narrowing.direction.z, narrowing.kind_count,
          narrowing.interval);
    return narrowing;
}

void list_narrow_foci(const foci_t *foci, ambit_narrow_focus_t narrow[FOCI]) {
    for (size_t i = 0; i < FOCI; i++) {
        const narrowing_t *narrowing = &foci->narrowings[i];
        narrow[i] = (ambit_narrow_focus_t){foci->items[i],   narrowing->half_angle_rad, narrowing->direction,
                                           narrowing->kinds, narrowing->kind_count,     narrowing->interval};
    }
}

void set_random_max_cone(sim_worker_t *worker, const char *world, uint64_t player, policy_t *policy) {
    if (!plays_with_kinds())
        return;
    policy->max_cone_m = chance(0.3) ? 0 : random_between(100, 300);
    policy->max_cone_half_angle_rad = random_between(0.3, 2);
    MUST(ambit_worker_set_max_cone(worker->api, world, player, policy->max_cone_m,
                                   policy->max_cone_half_angle_rad));
}

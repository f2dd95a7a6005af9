// What a world is made with. The settings table fills and validates it; the core trusts it.
#pragma once

#include "base/durations.h"
#include "proto/limits.h"
#include "proto/pose_codec.h"

#include <ambit/grid.h>
#include <ambit/kind_rules.h>

enum { MAX_TIERS = AMBIT_MAX_TIERS, MAX_TIER_INTERVAL = AMBIT_MAX_TIER_INTERVAL };

typedef ambit_tier_t rate_tier_t;

typedef struct world_settings {
    char name[AMB_NAME_BYTES]; // without a slash
    ambit_grid_t grid;
    ambit_profile_t profile;
    amb_codec_t codec;
    double resolution_m;
    ambit_rotation_t rotation;
    uint32_t rotation_bits;
    double radius_m, max_radius_m, focus_leash_m;
    double exit_margin_m, subscribe_margin_m, cone_margin_rad;
    double linger_s, region_linger_s, worker_grace_s;
    double tick_rate;
    double sight_latency_s;       // the most of a round trip that line of sight looks ahead for
    uint32_t max_visible;         // 0: no cap
    uint32_t client_budget;       // bytes a second
    rate_tier_t tiers[MAX_TIERS]; // by rising distance
    uint32_t tier_count;
} world_settings_t;

// The world "default" with every setting at its default.
world_settings_t world_settings_defaults(void);

amb_pose_format_t world_pose_format(const world_settings_t *world);

// The largest magnitude that a position may have on any axis.
double world_max_coordinate_m(const world_settings_t *world);

// How far beyond its foci a client's regions are subscribed, and so how far out an entity can stay in view.
static inline double world_margins_m(const world_settings_t *world) {
    return world->exit_margin_m + world->subscribe_margin_m;
}

// When an entity that loses its worker at `now_ns` is given up. Never 0.
static inline int64_t world_grace_end_ns(const world_settings_t *world, int64_t now_ns) {
    return now_ns + amb_to_ns(world->worker_grace_s) + 1;
}

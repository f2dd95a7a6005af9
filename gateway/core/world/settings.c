#include "gateway/core/world/settings.h"

world_settings_t world_settings_defaults(void) {
    return (world_settings_t){
        .name = "default",
        .grid = ambit_grid_uniform(64, true),
        .profile = AMBIT_PROFILE_LARGE,
        .codec = AMB_CODEC_CELL,
        .resolution_m = 0.001,
        .rotation = AMBIT_ROTATION_YAW,
        .rotation_bits = 12,
        .radius_m = 120,
        .max_radius_m = 1024,
        .focus_leash_m = 60,
        .exit_margin_m = 16,
        .subscribe_margin_m = 32,
        .cone_margin_rad = 0.25,
        .linger_s = 1,
        .region_linger_s = 3,
        .worker_grace_s = 5,
        .sight_latency_s = 0.25,
        .tick_rate = 20,
        .client_budget = 1024 * 1024,
    };
}

amb_pose_format_t world_pose_format(const world_settings_t *world) {
    return (amb_pose_format_t){
        .profile = world->profile,
        .codec = world->codec,
        .resolution_m = world->codec == AMB_CODEC_SOURCE ? 1.0 / AMB_SOURCE_STEPS_PER_M : world->resolution_m,
        .rotation = world->rotation,
        .rotation_bits = (uint8_t)world->rotation_bits,
        .vertical_drop =
            world->grid.planar ? 2 : 0, // on the ground, things rise more slowly than they travel
    };
}

double world_max_coordinate_m(const world_settings_t *world) {
    amb_pose_format_t format = world_pose_format(world);
    return amb_max_coordinate(&format);
}

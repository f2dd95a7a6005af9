#include "tools/load/scopes.h"

static int set_range(ambit_worker_t *worker, uint16_t kind, float range_m) {
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.range_m = range_m;
    return ambit_worker_set_kind_rules(worker, NULL, &kind, 1, &rules);
}

int scopes_begin(ambit_worker_t *worker, const scenario_t *scenario) {
    int error = set_range(worker, SCOPES_LOOT, LOOT_RANGE_M);
    error = error ? error : set_range(worker, SCOPES_VEHICLE, VEHICLE_RANGE_M);
    for (uint64_t id = 1; !error && id <= scenario->entities; id++)
        error = ambit_worker_set_kind(worker, id, scopes_kind(scenario, id));
    return error;
}

static ambit_focus_t around(uint32_t number, double radius_m) {
    return (ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = number, .radius_m = radius_m};
}

int scopes_seat(ambit_worker_t *worker, uint64_t player, uint32_t number) {
    const ambit_narrow_focus_t minimap = {around(number, MINIMAP_RADIUS_M),
                                          .kinds = &(uint16_t){SCOPES_MARKER}, .kind_count = 1,
                                          .interval = MINIMAP_INTERVAL};
    int error = ambit_worker_set_narrow_foci(worker, NULL, player, &minimap, 1);
    return error ? error
                 : ambit_worker_set_max_cone(worker, NULL, player, SCOPE_LENGTH_M, SCOPES_HALF_ANGLE_RAD);
}

int scopes_look(ambit_client_t *client, uint32_t number) {
    const ambit_narrow_focus_t foci[] = {
        {.focus = around(number, LOAD_RADIUS_M)},
        {around(number, SCOPE_LENGTH_M), .half_angle_rad = SCOPES_HALF_ANGLE_RAD}};
    return ambit_client_set_narrow_foci(client, foci, 2);
}

#include "tools/load/judging.h"

#include <string.h>

double view_step_m(const ambit_client_t *client) {
    ambit_client_world_t world = {.size = sizeof world};
    ambit_client_get_world(client, &world);
    // The source codec cuts towards zero, and so may be off by a whole 1/32.
    return !strcmp(world.codec, "source") ? 2.0 / 32 : !strcmp(world.codec, "exact") ? 0 : world.resolution_m;
}

static int by_id(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool view_list_ids(const ambit_client_t *client, amb_u64s_t *ids) {
    size_t count = ambit_client_entity_count(client);
    if (!amb_array_reserve(ids, count + 1) || ambit_client_poses(client, ids->items, NULL, count) < 0)
        return false;
    ids->count = count;
    qsort(ids->items, count, sizeof *ids->items, by_id);
    return true;
}

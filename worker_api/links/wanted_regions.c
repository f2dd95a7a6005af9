#include "worker_api/links/wanted_regions.h"

#include "base/reason.h"
#include "grid/locate.h"
#include "grid/vec3.h"
#include "proto/kind_table_message.h"

int amb_wanted_regions_start(amb_wanted_regions_t *wanted, const Amb__Link__Subscribe *whole,
                             const ambit_grid_t *grid, char *reason, size_t capacity) {
    int error = amb_kind_table_from_messages(&wanted->kinds, whole->kind_rules, whole->n_kind_rules, reason,
                                             capacity);
    if (error)
        return error;
    size_t count = amb_layer_count(&wanted->kinds);
    if (!amb_array_reserve(&wanted->layers, count))
        return amb_explain(AMBIT_ENOMEM, reason, capacity, "%s", ambit_strerror(AMBIT_ENOMEM));
    for (size_t layer = 0; layer < count; layer++) {
        ambit_grid_t own = amb_layer_grid(*grid, amb_layer_range_m(&wanted->kinds, layer));
        bool is_coarse = own.edge.x != grid->edge.x;
        amb_array_append(&wanted->layers, (amb_wanted_layer_t){.grid = own, .is_coarse = is_coarse});
        wanted->has_coarse |= is_coarse;
    }
    return 0;
}

void amb_wanted_regions_free(amb_wanted_regions_t *wanted) {
    for (size_t i = 0; i < wanted->layers.count; i++)
        amb_map_free(&wanted->layers.items[i].keys.keys);
    amb_array_free(&wanted->layers);
    amb_kind_table_free(&wanted->kinds);
    wanted->has_coarse = false;
}

bool amb_wanted_regions_hold(const amb_wanted_regions_t *wanted, const amb_store_t *store, amb_slot_t root) {
    if (!wanted->layers.count)
        return false;
    const amb_wanted_layer_t *layer = &wanted->layers.items[amb_wanted_layer_of(wanted, store, root)];
    uint64_t key = store->hot.items[root].region;
    if (layer->is_coarse) {
        ambit_vec3_t position = amb_store_pose(store, root).position;
        if (amb_locate(&layer->grid, &position, &key))
            return false;
    }
    return amb_map_get(&layer->keys.keys, key) != 0;
}

bool amb_wanted_regions_cover(const amb_wanted_layer_t *layer, uint64_t key, const ambit_grid_t *grid,
                              size_t capacity, amb_u64s_t *keys) {
    // The borders of the two grids coincide, so half an edge inwards is safe from rounding.
    ambit_box_t box = ambit_grid_bounds(&layer->grid, key);
    ambit_vec3_t inset = amb_vec3_scale(grid->edge, 0.5);
    box = (ambit_box_t){amb_vec3_add(box.min, inset), amb_vec3_subtract(box.max, inset)};
    if (grid->planar)
        box.min.y = box.max.y = 0;
    int count = ambit_grid_collect_box(grid, box, NULL, capacity);
    if (count < 0 || !amb_array_reserve(keys, (size_t)count))
        return false;
    keys->count = (size_t)ambit_grid_collect_box(grid, box, keys->items, (size_t)count);
    return true;
}

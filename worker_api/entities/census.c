#include "worker_api/entities/census.h"

#include "base/durations.h"

#include <assert.h>
#include <string.h>

static void forget_records(amb_census_t *census) {
    amb_array_free(&census->records);
    amb_count_classes_free(&census->classes);
    census->has_swept = false;
    census->swept_levels = census->cursor = 0;
}

bool amb_census_watch(amb_census_t *census, uint64_t key) {
    amb_census_tile_t *tile = amb_census_tile(census, key);
    if (!tile) {
        tile = calloc(1, sizeof *tile);
        if (!tile || !amb_map_put_pointer(&census->tiles, key, tile)) {
            free(tile);
            return false;
        }
        census->tiles_of_level[amb_tile_level(key)]++;
        census->has_waiting_tiles = true;
    }
    tile->watchers++;
    return true;
}

void amb_census_unwatch(amb_census_t *census, uint64_t key) {
    amb_census_tile_t *tile = amb_census_tile(census, key);
    if (--tile->watchers)
        return;
    amb_map_free(&tile->rows);
    free(tile);
    amb_map_remove(&census->tiles, key);
    census->tiles_of_level[amb_tile_level(key)]--;
    if (census->tiles.count)
        return;
    amb_map_free(&census->tiles);
    forget_records(census);
    census->failed = census->has_waiting_tiles = false;
}

// NULL unless the record's cell of this level is watched.
static amb_census_tile_t *find_row(const amb_census_t *census, amb_census_record_t record, unsigned level,
                                   uint64_t *row) {
    ambit_cell_t cell;
    if (!record.class_number || !amb_cell_of_region(record.region, level, &cell))
        return NULL;
    amb_tile_cell_t place = amb_tile_of_cell(census->terms.grid.planar, level, cell);
    *row = (uint64_t)record.class_number << 6 | place.cell;
    return amb_census_tile(census, place.tile);
}

// `step` is 1 or -1.
static void count_in(amb_census_t *census, amb_census_tile_t *tile, uint64_t row, int step, bool is_urgent) {
    uint64_t before = amb_map_get(&tile->rows, row), after = before + (uint64_t)(int64_t)step;
    const amb_stored_class_t *stored = amb_stored_class(&census->classes, (uint32_t)(row >> 6));
    if (stored && stored->has_groups && (!before || !after))
        tile->grouped_rows += (size_t)(ptrdiff_t)step;
    if (after)
        census->failed |= !amb_map_put(&tile->rows, row, after);
    else
        amb_map_remove(&tile->rows, row);
    tile->version = ++census->version;
    if (is_urgent)
        tile->urgent_version = census->urgent_version = census->version;
}

static bool has_counted(const amb_census_t *census, const amb_census_tile_t *tile, amb_slot_t slot) {
    return tile &&
           (tile->state == AMB_TILE_READY || (tile->state == AMB_TILE_FILLING && slot < census->cursor));
}

// The new record brings a reference to its class.
static void set_record(amb_census_t *census, amb_slot_t slot, amb_census_record_t record, bool is_urgent) {
    amb_census_record_t old = census->records.items[slot];
    bool differs = old.region != record.region || old.class_number != record.class_number;
    for (unsigned level = 0; differs && level <= AMB_MAX_COUNT_LEVEL; level++) {
        if (!census->tiles_of_level[level])
            continue;
        uint64_t old_row = 0, row = 0;
        amb_census_tile_t *from = find_row(census, old, level, &old_row),
                          *to = find_row(census, record, level, &row);
        if (from == to && old_row == row)
            continue;
        if (has_counted(census, from, slot))
            count_in(census, from, old_row, -1, is_urgent);
        if (has_counted(census, to, slot))
            count_in(census, to, row, 1, is_urgent);
    }
    census->records.items[slot] = record;
    amb_count_classes_drop(&census->classes, old.class_number);
}

static void record_entity(amb_census_t *census, const amb_store_t *store, amb_slot_t slot) {
    amb_census_record_t record = {store->hot.items[amb_store_root(store, slot)].region,
                                  amb_count_classes_hold(&census->classes, store, slot)};
    census->failed |= !record.class_number;
    if (!census->failed)
        set_record(census, slot, record, amb_store_entity(store, slot)->adopted_tick == store->tick);
}

// A gateway adds up its workers' counts, so both sides of a handover are urgent: or else the entity would
// count twice, or not at all, for a whole interval.
static void take_changes(amb_census_t *census, const amb_store_t *store) {
    for (size_t i = 0; i < store->removed.count && !census->failed; i++) {
        amb_slot_t slot = store->removed.items[i];
        set_record(census, slot, (amb_census_record_t){0},
                   amb_store_entity(store, slot)->cause == AMB__LINK__CAUSE__CAUSE_HANDED_OVER);
    }
    for (size_t i = 0; i < store->dirty_families.count; i++) {
        amb_slot_t root = store->dirty_families.items[i];
        if (!amb_store_is_root(store, root))
            continue; // it was removed, or has joined another family, which is dirty too
        for (amb_slot_t slot = root; slot && !census->failed; slot = amb_store_walk(store, root, slot))
            record_entity(census, store, slot);
    }
}

// Moves the tiles that are in one state on to the next, and returns their levels by bit.
static uint32_t advance_tiles(amb_census_t *census, amb_tile_state_t from) {
    uint32_t levels = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&census->tiles, &cursor, &entry);) {
        amb_census_tile_t *tile = amb_map_pointer(entry.value);
        if (tile->state != from)
            continue;
        tile->state = (amb_tile_state_t)(from + 1);
        tile->version = tile->urgent_version = census->urgent_version = ++census->version;
        levels |= UINT32_C(1) << amb_tile_level(entry.key);
    }
    return levels;
}

static void sweep(amb_census_t *census, const amb_store_t *store) {
    if (!census->swept_levels) {
        census->swept_levels = advance_tiles(census, AMB_TILE_WAITING);
        census->has_waiting_tiles = false;
        census->cursor = 1;
    }
    unsigned levels[AMB_MAX_COUNT_LEVEL + 1], count = 0;
    for (unsigned level = 0; level <= AMB_MAX_COUNT_LEVEL; level++)
        if (census->swept_levels >> level & 1)
            levels[count++] = level;
    if (!count)
        return;
    size_t end = (size_t)census->cursor + AMB_CENSUS_STEP / (count + !census->has_swept);
    for (; census->cursor < end && census->cursor < store->slots && !census->failed; census->cursor++) {
        if (!census->has_swept && store->hot.items[census->cursor].id)
            record_entity(census, store, census->cursor);
        for (unsigned i = 0; i < count; i++) {
            uint64_t row;
            amb_census_tile_t *tile =
                find_row(census, census->records.items[census->cursor], levels[i], &row);
            if (tile && tile->state == AMB_TILE_FILLING)
                count_in(census, tile, row, 1, false);
        }
    }
    if (census->cursor < store->slots)
        return;
    advance_tiles(census, AMB_TILE_FILLING);
    census->swept_levels = 0;
    census->has_swept = true;
}

// New terms give the entities other regions.
static void take_terms(amb_census_t *census, const amb_store_terms_t *terms) {
    if (census->terms.profile == terms->profile && ambit_grid_equals(&census->terms.grid, &terms->grid))
        return;
    census->terms = *terms;
    forget_records(census);
    census->has_waiting_tiles = true;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&census->tiles, &cursor, &entry);) {
        amb_census_tile_t *tile = amb_map_pointer(entry.value);
        amb_map_free(&tile->rows);
        *tile = (amb_census_tile_t){.watchers = tile->watchers};
    }
}

void amb_census_update(amb_census_t *census, const amb_store_t *store, int64_t now_ns) {
    if (!census->tiles.count || census->failed)
        return;
    take_terms(census, &store->terms);
    if (!amb_array_reserve(&census->records, store->slots)) {
        census->failed = true;
        return;
    }
    while (census->records.count < store->slots)
        amb_array_append(&census->records, (amb_census_record_t){0});
    take_changes(census, store);
    if ((census->swept_levels || census->has_waiting_tiles) &&
        amb_is_due(&census->step_at_ns, AMB_CENSUS_STEP_MS * AMB_MS, now_ns))
        sweep(census, store);
}

// Every counted record has a row, and the rows add up to no more than those records.
void amb_census_validate(const amb_census_t *census, const amb_store_t *store) {
    assert(census->tiles.count || (!census->records.items && !census->classes.stored.items));
    if (census->failed || !ambit_grid_equals(&census->terms.grid, &store->terms.grid))
        return;
    uint64_t left = 0;
    amb_map_entry_t entry, row;
    for (size_t cursor = 0; amb_map_next(&census->tiles, &cursor, &entry);) {
        const amb_census_tile_t *tile = amb_map_pointer(entry.value);
        assert(tile->watchers && tile->grouped_rows <= tile->rows.count);
        for (size_t at = 0; amb_map_next(&tile->rows, &at, &row);)
            left += row.value;
    }
    for (amb_slot_t slot = 1; slot < census->records.count; slot++) {
        amb_census_record_t record = census->records.items[slot];
        if (census->has_swept && !amb_store_has_changes(store))
            assert(store->hot.items[slot].id
                       ? record.class_number &&
                             record.region == store->hot.items[amb_store_root(store, slot)].region
                       : !record.class_number);
        for (unsigned level = 0; level <= AMB_MAX_COUNT_LEVEL; level++) {
            const amb_census_tile_t *tile =
                census->tiles_of_level[level] ? find_row(census, record, level, &row.key) : NULL;
            assert(!has_counted(census, tile, slot) || amb_map_get(&tile->rows, row.key));
            left -= has_counted(census, tile, slot);
        }
    }
    assert(!left);
    (void)left;
}

#include "gateway/core/interest/count_window.h"

#include "gateway/core/interest/count_rules.h"
#include "grid/axis.h"

enum { X, Y, Z, AXES };

// Of the regions that a shape's bounding box touches on one axis, within the far band.
typedef struct span {
    int64_t first, last;
} span_t;

static const int64_t BAND_EDGES = INT64_C(1) << AMB_MAX_COUNT_LEVEL; // from the origin

static int64_t index_in_band(amb_axis_t axis, double position) {
    int64_t index = amb_axis_index(axis, position);
    return index < -BAND_EDGES ? -BAND_EDGES : index < BAND_EDGES ? index : BAND_EDGES - 1;
}

static span_t span_of(amb_axis_t axis, double min, double max, double radius_m) {
    return (span_t){index_in_band(axis, min - radius_m), index_in_band(axis, max + radius_m)};
}

static void find_spans(const ambit_grid_t *grid, const shape_t *shape, span_t spans[AXES]) {
    const ambit_box_t *core = &shape->core;
    spans[X] = span_of(amb_axis_x(grid), core->min.x, core->max.x, shape->radius_m);
    spans[Y] = span_of(amb_axis_y(grid), core->min.y, core->max.y, shape->radius_m);
    spans[Z] = span_of(amb_axis_z(grid), core->min.z, core->max.z, shape->radius_m);
}

// By the shape's size and not its spans, so that the level does not flicker as a focus pans.
unsigned count_level(const ambit_grid_t *grid, const shape_t *shape) {
    ambit_vec3_t size = amb_vec3_subtract(shape->core.max, shape->core.min);
    double across_m = 2 * shape->radius_m,
           edges = fmax(fmax((size.x + across_m) / grid->edge.x, (size.z + across_m) / grid->edge.z),
                        grid->planar ? 0 : (size.y + across_m) / grid->edge.y);
    span_t spans[AXES];
    find_spans(grid, shape, spans);
    unsigned level = 0;
    for (int axis = X; axis < AXES; axis++)
        if (!amb_index_fits(spans[axis].first) || !amb_index_fits(spans[axis].last))
            level = AMB_FAR_COUNT_LEVEL;
    while (ldexp(COUNT_CELLS_ACROSS, (int)level) < fmin(edges, 2 * (double)BAND_EDGES))
        level++;
    return level;
}

static double squared_gap(double min, double max, double other_min, double other_max) {
    double gap = other_min > max ? other_min - max : min > other_max ? min - other_max : 0;
    return gap * gap;
}

static bool touches(const count_window_t *window, const ambit_grid_t *grid, ambit_cell_t first,
                    int32_t width) {
    const ambit_box_t cells = amb_cells_bounds(grid, window->level, first, width),
                      *core = &window->shape.core;
    return squared_gap(core->min.x, core->max.x, cells.min.x, cells.max.x) +
               squared_gap(core->min.y, core->max.y, cells.min.y, cells.max.y) +
               squared_gap(core->min.z, core->max.z, cells.min.z, cells.max.z) <=
           window->shape.radius_m * window->shape.radius_m;
}

// The cells that the bounding box touches. A cell that only borders on it is left out, on its low side.
static void find_cell_spans(const count_window_t *window, const ambit_grid_t *grid, span_t spans[AXES]) {
    find_spans(grid, &window->shape, spans);
    for (int axis = X; axis < AXES; axis++)
        spans[axis] = (span_t){amb_coarser_index(spans[axis].first, window->level),
                               amb_coarser_index(spans[axis].last, window->level)};
}

static bool has_cell(const count_window_t *window, const ambit_grid_t *grid, const span_t spans[AXES],
                     ambit_cell_t cell) {
    return cell.x >= spans[X].first && cell.x <= spans[X].last && cell.y >= spans[Y].first &&
           cell.y <= spans[Y].last && cell.z >= spans[Z].first && cell.z <= spans[Z].last &&
           touches(window, grid, cell, 1);
}

bool count_window_covers(const count_window_t *window, const ambit_grid_t *grid, ambit_vec3_t absolute) {
    uint64_t region;
    ambit_cell_t cell;
    span_t spans[AXES];
    find_cell_spans(window, grid, spans);
    return !ambit_grid_locate(grid, absolute, &region) && amb_cell_of_region(region, window->level, &cell) &&
           has_cell(window, grid, spans, cell);
}

// Returns how many keys it has written, in rising order.
static size_t list_tiles(const count_window_t *window, const ambit_grid_t *grid, uint64_t *keys) {
    span_t spans[AXES];
    find_cell_spans(window, grid, spans);
    amb_tile_cell_t corner = amb_tile_of_cell(
        grid->planar, window->level,
        (ambit_cell_t){(int32_t)spans[X].first, (int32_t)spans[Y].first, (int32_t)spans[Z].first});
    ambit_cell_t first = amb_cell_of_tile(grid->planar, (amb_tile_cell_t){corner.tile, 0}), at;
    int32_t width = amb_tile_width(grid->planar);
    size_t count = 0;
    for (at.x = first.x; at.x <= spans[X].last; at.x += width)
        for (at.y = first.y; at.y <= spans[Y].last; at.y += width)
            for (at.z = first.z; at.z <= spans[Z].last; at.z += width)
                if (touches(window, grid, at, width))
                    keys[count++] = amb_tile_of_cell(grid->planar, window->level, at).tile;
    return count;
}

static void release_tiles(count_window_t *window, size_t first, size_t count, instance_t *instance) {
    for (size_t i = first; i < first + count; i++)
        counts_release(&instance->counts, window->tiles.items[i]);
    amb_array_erase(&window->tiles, first, count);
}

int count_window_hold(count_window_t *window, instance_t *instance, account_t *account, uint64_t player,
                      int64_t now_ns) {
    enum { MAX_TILES_ACROSS = COUNT_CELLS_ACROSS / 4 + 2 }; // with one for rounding
    uint64_t keys[MAX_TILES_ACROSS * MAX_TILES_ACROSS * MAX_TILES_ACROSS];
    size_t count = list_tiles(window, &instance->settings->grid, keys), old_count = window->tiles.count;
    if (!amb_array_reserve(&window->tiles, old_count + count))
        return AMBIT_ENOMEM;
    int new_tiles = 0;
    for (size_t i = 0, old = 0; i < count; i++) {
        count_tile_t *tile = counts_hold(&instance->counts, keys[i], account, player, now_ns);
        if (!tile) {
            release_tiles(window, old_count, i, instance);
            return AMBIT_ENOMEM;
        }
        amb_array_append(&window->tiles, tile);
        while (old < old_count && window->tiles.items[old]->key < keys[i])
            old++;
        new_tiles += old == old_count || window->tiles.items[old] != tile;
    }
    release_tiles(window, 0, old_count, instance);
    return new_tiles;
}

void count_window_close(count_window_t *window, instance_t *instance) {
    release_tiles(window, 0, window->tiles.count, instance);
    amb_array_free(&window->tiles);
    *window = (count_window_t){0};
}

static bool may_count(const count_window_t *window, const policy_t *policy, const amb_kind_table_t *kinds,
                      const uint64_t *head) {
    if (!amb_narrowing_admits(&window->narrowing, amb_class_member(head).kind))
        return false;
    for (;;) {
        amb_class_member_t member = amb_class_member(head);
        if (count_leaves_out_kind(policy, kinds, member.kind) ||
            !rules_allow_groups(policy, member.hidden, member.hidden_count, member.only, member.only_count))
            return false;
        if (!member.has_next)
            return true;
        head = member.end;
    }
}

static int row_order(const void *a, const void *b) {
    return amb_count_row_order(a, b);
}

// Makes one of the equal rows from `first` on, which are in order.
static void add_up(amb_count_rows_t *rows, size_t first) {
    size_t count = first;
    for (size_t i = first; i < rows->count; i++) {
        amb_count_row_t row = rows->items[i];
        if (count > first && !amb_count_row_order(&rows->items[count - 1], &row)) {
            uint32_t sum = rows->items[--count].count + row.count;
            row.count = sum < row.count ? UINT32_MAX : sum;
        }
        rows->items[count++] = row;
    }
    rows->count = count;
}

// One client's reading of one window.
typedef struct gathering {
    const count_window_t *window;
    const instance_t *instance;
    counter_t counter;
    span_t spans[AXES];
    amb_count_rows_t *rows;
} gathering_t;

static void gather_part(const gathering_t *gathering, uint64_t key, const tile_part_t *part) {
    const ambit_grid_t *grid = &gathering->instance->settings->grid;
    bool is_shown = false;
    for (const tile_row_t *row = part->rows; row < part->rows + part->row_count; row++) {
        amb_tile_cell_t place = {key, row->cell};
        if (row == part->rows || row->cell != row[-1].cell)
            is_shown =
                has_cell(gathering->window, grid, gathering->spans, amb_cell_of_tile(grid->planar, place));
        if (is_shown && may_count(gathering->window, gathering->counter.policy,
                                  &gathering->instance->entities.kinds, part->class_words + row->class_at))
            amb_array_append(gathering->rows,
                             (amb_count_row_t){amb_count_place(place), row->count, row->kind});
    }
}

static int gather_tile(const gathering_t *gathering, const count_tile_t *tile, size_t *work) {
    amb_count_rows_t *rows = gathering->rows;
    size_t first = rows->count;
    for (size_t i = 0; i < tile->parts.count; i++) {
        const tile_part_t *part = &tile->parts.items[i];
        // A host that never heard of the client's groups has left them out of its classes.
        if (part->lost_version < gathering->counter.groups_version)
            continue;
        if (part->has_too_many)
            return AMBIT_ELIMIT;
        if (!amb_array_reserve(rows, rows->count + part->row_count))
            return AMBIT_ENOMEM;
        if (part->row_count)
            gather_part(gathering, tile->key, part);
        *work += part->row_count;
    }
    if (tile->parts.count > 1 && rows->count > first)
        qsort(rows->items + first, rows->count - first, sizeof *rows->items, row_order);
    add_up(rows, first);
    return rows->count > AMB_MAX_COUNTS ? AMBIT_ELIMIT : 0;
}

int count_window_gather(const count_window_t *window, const instance_t *instance, counter_t counter,
                        amb_count_rows_t *rows, size_t *work) {
    gathering_t gathering = {window, instance, counter, .rows = rows};
    find_cell_spans(window, &instance->settings->grid, gathering.spans);
    rows->count = 0;
    int error = 0;
    for (size_t i = 0; !error && i < window->tiles.count; i++)
        error = gather_tile(&gathering, window->tiles.items[i], work);
    return error;
}

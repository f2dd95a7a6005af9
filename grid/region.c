// From positions to region keys, and from keys back to space.
#include "grid/locate.h"
#include "grid/vec3.h"

uint64_t ambit_region_key_pack(ambit_cell_t cell) {
    return amb_pack_key(cell.x, cell.y, cell.z);
}

static int32_t sign_extend(uint64_t field) {
    int32_t value = (int32_t)(field & AMB_CELL_MASK);
    return value > AMBIT_CELL_MAX ? value - (1 << AMB_CELL_BITS) : value;
}

ambit_cell_t ambit_region_key_unpack(uint64_t key) {
    return (ambit_cell_t){sign_extend(key >> 2 * AMB_CELL_BITS), sign_extend(key >> AMB_CELL_BITS),
                          sign_extend(key)};
}

bool ambit_region_key_is_far(uint64_t key) {
    return key & AMB_FAR_BIT;
}

static int check_position(const ambit_grid_t *grid, const ambit_vec3_t *absolute) {
    if (!amb_vec3_is_finite(*absolute))
        return AMBIT_ENOTFINITE;
    return ambit_grid_is_valid(grid) ? 0 : AMBIT_EINVAL;
}

int amb_locate_anywhere(const ambit_grid_t *grid, const ambit_vec3_t *absolute, bool clamp, uint64_t *key) {
    int error = check_position(grid, absolute);
    if (error)
        return error;
    int64_t x = amb_axis_index(amb_axis_x(grid), absolute->x);
    int64_t y = amb_axis_index(amb_axis_y(grid), absolute->y);
    int64_t z = amb_axis_index(amb_axis_z(grid), absolute->z);
    if (amb_index_fits(x) && amb_index_fits(y) && amb_index_fits(z)) {
        *key = amb_pack_key(x, y, z);
        return 0;
    }
    x = amb_far_index(x);
    y = amb_far_index(y);
    z = amb_far_index(z);
    if (!clamp && !(amb_index_fits(x) && amb_index_fits(y) && amb_index_fits(z)))
        return AMBIT_ERANGE;
    *key = AMB_FAR_BIT | amb_pack_key(amb_index_clamp(x), amb_index_clamp(y), amb_index_clamp(z));
    return 0;
}

int ambit_grid_locate(const ambit_grid_t *grid, ambit_vec3_t absolute, uint64_t *key) {
    return amb_locate(grid, &absolute, key);
}

int ambit_grid_locate_clamped(const ambit_grid_t *grid, ambit_vec3_t absolute, uint64_t *key) {
    return amb_locate_anywhere(grid, &absolute, true, key);
}

int ambit_grid_cell(const ambit_grid_t *grid, ambit_vec3_t absolute, ambit_cell_t *cell) {
    int error = check_position(grid, &absolute);
    if (error)
        return error;
    *cell = (ambit_cell_t){amb_index_clamp(amb_axis_index(amb_axis_x(grid), absolute.x)),
                           amb_index_clamp(amb_axis_index(amb_axis_y(grid), absolute.y)),
                           amb_index_clamp(amb_axis_index(amb_axis_z(grid), absolute.z))};
    return 0;
}

ambit_box_t ambit_grid_bounds(const ambit_grid_t *grid, uint64_t key) {
    ambit_cell_t cell = ambit_region_key_unpack(key);
    bool far = ambit_region_key_is_far(key);
    amb_interval_t x = amb_axis_bounds(amb_axis_x(grid), cell.x, far);
    amb_interval_t y = amb_axis_bounds(amb_axis_y(grid), cell.y, far);
    amb_interval_t z = amb_axis_bounds(amb_axis_z(grid), cell.z, far);
    return (ambit_box_t){{x.min, y.min, z.min}, {x.max, y.max, z.max}};
}

ambit_vec3_t ambit_grid_center(const ambit_grid_t *grid, uint64_t key) {
    ambit_box_t box = ambit_grid_bounds(grid, key);
    return (ambit_vec3_t){(box.min.x + box.max.x) / 2, grid->planar ? 0 : (box.min.y + box.max.y) / 2,
                          (box.min.z + box.max.z) / 2};
}

double ambit_grid_distance_squared(const ambit_grid_t *grid, uint64_t key, ambit_vec3_t absolute) {
    ambit_box_t box = ambit_grid_bounds(grid, key);
    return amb_gap_squared((amb_interval_t){box.min.x, box.max.x}, absolute.x) +
           amb_gap_squared((amb_interval_t){box.min.y, box.max.y}, absolute.y) +
           amb_gap_squared((amb_interval_t){box.min.z, box.max.z}, absolute.z);
}

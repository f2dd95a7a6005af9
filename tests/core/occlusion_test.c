// Occlusion against brute force: what is called hidden has no clear sight line among many samples.
#include "gateway/core/occlusion/occlusion.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <string.h>

// The model knows only triangles, and shares no arithmetic with the code under test.
typedef struct facet {
    double corners[3][3];
    bool is_solid;
} facet_t;

static level_t level;
static AMB_ARRAY(facet_t) facets;
static double origin_m;

static void clear_level(void) {
    for (size_t slot = 0; slot < level.slots.count; slot++)
        if (level.slots.items[slot].geometry)
            geometry_free(level.slots.items[slot].geometry);
    level_free(&level);
    level = (level_t){0};
    amb_array_free(&facets);
}

static double determinant(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// By Cramer's rule.
static bool crosses(const facet_t *facet, point_t from, point_t to) {
    double back[3], side[3], other[3], offset[3];
    for (int i = 0; i < 3; i++) {
        back[i] = from.at[i] - to.at[i];
        side[i] = facet->corners[1][i] - facet->corners[0][i];
        other[i] = facet->corners[2][i] - facet->corners[0][i];
        offset[i] = from.at[i] - facet->corners[0][i];
    }
    double whole = determinant(back, side, other), t = determinant(offset, side, other) / whole;
    if (!(t >= 0 && t <= 1))
        return false;
    double u = determinant(back, offset, other) / whole, v = determinant(back, side, offset) / whole;
    return u >= 0 && v >= 0 && u + v <= 1;
}

static bool is_clear(point_t from, point_t to, bool only_solid) {
    for (size_t i = 0; i < facets.count; i++)
        if ((facets.items[i].is_solid || !only_solid) && crosses(&facets.items[i], from, to))
            return false;
    return true;
}

static void add_facet(const ambit_occluder_t *occluder, double yaw, const ambit_vec3f_t *vertices,
                      const uint32_t *indices) {
    facet_t facet = {.is_solid = !occluder->passable};
    for (int i = 0; i < 3; i++) {
        ambit_vec3f_t v = vertices[indices[i]];
        facet.corners[i][0] = occluder->position.x + v.x * cos(yaw) + v.z * sin(yaw);
        facet.corners[i][1] = occluder->position.y + v.y;
        facet.corners[i][2] = occluder->position.z - v.x * sin(yaw) + v.z * cos(yaw);
    }
    ck_assert(amb_array_push(&facets, facet));
}

static uint32_t add(const ambit_occluder_t *occluder) {
    uint32_t slot = level_add(&level, (occluder_t){geometry_new(occluder), level.slots.count + 1, false});
    ck_assert(slot != NO_OCCLUDER && level_sort(&level));
    return slot;
}

typedef enum form { SOLID_BOX, PASSABLE_BOX, SOLID_MESH, PASSABLE_MESH } form_t;

// As a mesh, each triangle has vertices of its own.
static uint32_t add_box(form_t form, ambit_vec3_t center, ambit_vec3f_t half, double yaw) {
    static const uint32_t FACES[36] = {0, 1, 3, 0, 3, 2, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                       2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 3, 7, 1, 7, 5};
    ambit_vec3f_t vertices[36];
    uint32_t indices[36];
    for (uint32_t i = 0; i < 36; i++) {
        vertices[i] = (ambit_vec3f_t){FACES[i] & 1 ? half.x : -half.x, FACES[i] & 2 ? half.y : -half.y,
                                      FACES[i] & 4 ? half.z : -half.z};
        indices[i] = i;
    }
    center.x += origin_m;
    ambit_occluder_t box = {.shape = form < SOLID_MESH ? AMBIT_OCCLUDER_BOX : AMBIT_OCCLUDER_MESH,
                            .position = center,
                            .rotation = {0, (float)sin(yaw / 2), 0, (float)cos(yaw / 2)},
                            .passable = form & 1,
                            .half_size = half,
                            .vertices = vertices,
                            .indices = indices,
                            .vertex_count = 36,
                            .triangle_count = 12};
    for (size_t i = 0; i < 36; i += 3)
        add_facet(&box, yaw, vertices, indices + i);
    return add(&box);
}

static uint32_t add_wall(form_t form, double x0, double x1, double y0, double y1, double z0, double z1) {
    return add_box(form, (ambit_vec3_t){(x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2},
                   (ambit_vec3f_t){(float)(x1 - x0) / 2, (float)(y1 - y0) / 2, (float)(z1 - z0) / 2}, 0);
}

enum { SIDE = 9 };
enum {
    GRID_OF_BOXES,
    UNEVEN_BOXES,
    TURNED_BOXES,
    BOXES_AND_MESHES,
    JAGGED_MESH,
    JAGGED_FIELD,
    HILLS,
    STYLES
};

// 40 m square, about (0, 0). The cells are cut into triangles both ways by turns.
static void add_ground(ambit_occluder_shape_t shape, const float heights[SIDE * SIDE]) {
    ambit_vec3f_t vertices[SIDE * SIDE];
    uint32_t indices[6 * SIDE * SIDE], count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t row = i / SIDE, column = i % SIDE;
        vertices[i] = (ambit_vec3f_t){5.0f * (float)column, heights[i], 5.0f * (float)row};
        const uint32_t cuts[2][6] = {{i, i + 1, i + SIDE, i + 1, i + SIDE, i + SIDE + 1},
                                     {i, i + 1, i + SIDE + 1, i, i + SIDE, i + SIDE + 1}};
        if (column + 1 < SIDE && row + 1 < SIDE)
            memcpy(indices + (size_t)6 * count++, cuts[i % 2], sizeof *cuts);
    }
    ambit_occluder_t ground = {.shape = shape,
                               .position = {origin_m - 20, 0, -20},
                               .rotation = {0, 0, 0, 1},
                               .vertices = vertices,
                               .indices = indices,
                               .vertex_count = SIDE * SIDE,
                               .triangle_count = 2 * count,
                               .heights = heights,
                               .columns = SIDE,
                               .rows = SIDE,
                               .spacing_m = 5};
    for (size_t i = 0; i < 6 * (size_t)count; i += 3)
        add_facet(&ground, 0, vertices, indices + i);
    add(&ground);
}

static place_t place_at(double x, double y, double z, double reach_m) {
    point_t origin = {{origin_m + x, y, z}};
    return (place_t){origin, bounds_around(origin, reach_m)};
}

static bool is_hidden(place_t eye, place_t body) {
    return occlusion_find(&level, &eye, &body, NO_OCCLUDER) != NO_OCCLUDER;
}

// A step of a random walk that keeps within the reach, often at its edge, and passes through nothing solid.
static point_t wander(const place_t *place, point_t from, uint64_t *seed) {
    point_t to;
    for (int axis = 0; axis < 3; axis++) {
        double share = fmin(0.999, fmax(0.001, seeded_between(seed, -0.4, 1.4)));
        to.at[axis] = place->reach.min[axis] + share * (place->reach.max[axis] - place->reach.min[axis]);
    }
    return is_clear(from, to, true) ? to : from;
}

static bool finds_clear_line(const place_t *eye, const place_t *body, uint64_t *seed) {
    point_t from = eye->origin, to = body->origin;
    for (int i = 0; i < 60; i++, from = wander(eye, from, seed), to = wander(body, to, seed))
        if (is_clear(from, to, false))
            return true;
    return false;
}

static double hill_height_m(double x, double z) {
    return 5 * sin(x / 5) * cos(z / 6);
}

// Pieces on a grid, so that many abut, are flush or leave a slit.
static void build_at_random(int style, uint64_t *seed) {
    float heights[SIDE * SIDE];
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            heights[row * SIDE + column] =
                (float)(style == HILLS ? hill_height_m(5.0 * column - 20, 5.0 * row - 20)
                                       : seeded_between(seed, -6, 7));
    if (style >= JAGGED_MESH) {
        add_ground(style == JAGGED_MESH ? AMBIT_OCCLUDER_MESH : AMBIT_OCCLUDER_HEIGHTS, heights);
        return;
    }
    add_wall(SOLID_BOX, -30, 30, -1, 0, -30, 30);
    for (int i = 0; i < 30; i++) {
        double x = 4.0 * seeded_below(seed, 7) - 14, z = 4.0 * seeded_below(seed, 7) - 14,
               y = seeded_below(seed, 5) ? 0 : 3, length = 4.0 * (1 + seeded_below(seed, 3)),
               top = seeded_below(seed, 4) ? 9 : y + 3;
        length -= seeded_below(seed, 8) ? 0 : 0.3;
        form_t form = (form_t)seeded_below(seed, style == BOXES_AND_MESHES ? 4 : 2);
        double front = style == UNEVEN_BOXES ? seeded_between(seed, 0, 0.55) : 0,
               back = style == UNEVEN_BOXES ? seeded_between(seed, front + 0.02, 1) : 1;
        if (style > UNEVEN_BOXES)
            add_box(form, (ambit_vec3_t){x, 3, z}, (ambit_vec3f_t){(float)length / 2, 6, 0.4f},
                    seeded_between(seed, 0, 6.3));
        else if (seeded_below(seed, 2))
            add_wall(form, x, x + length, y, top, z + front, z + back);
        else
            add_wall(form, x + front, x + back, y, top, z, z + length);
    }
}

START_TEST(nothing_that_can_be_seen_is_hidden) {
    uint64_t seed = (uint64_t)_i;
    unsigned hidden = 0, truly_hidden = 0;
    for (int round = 0; round < 8; round++) {
        clear_level();
        origin_m = round % 2 ? 1e9 : 0;
        build_at_random(_i, &seed);
        for (int pair = 0; pair < 120; pair++) {
            place_t ends[2];
            for (int i = 0; i < 2; i++) {
                double x = seeded_between(&seed, -18, 18), z = seeded_between(&seed, -18, 18);
                double y = _i == HILLS ? hill_height_m(x, z) + 1.6 : seeded_between(&seed, 0.1, 5);
                ends[i] = place_at(x, y, z, seeded_between(&seed, 0.05, 1.5));
            }
            bool is_called_hidden = is_hidden(ends[0], ends[1]),
                 is_seen = finds_clear_line(&ends[0], &ends[1], &seed);
            ck_assert_msg(!is_called_hidden || !is_seen, "round %d, pair %d", round, pair);
            hidden += is_called_hidden;
            truly_hidden += !is_seen;
        }
    }
    // Many of a jagged field's places are underground, from where it hides nothing.
    ck_assert_msg(_i == JAGGED_FIELD ? hidden > 0 : 2 * hidden > truly_hidden, "only %u of %u are hidden",
                  hidden, truly_hidden);
}

START_TEST(wall_hides_only_what_cannot_get_round_it) {
    add_wall((form_t)_i, -5, 5, -5, 5, 0, 0.2);
    ck_assert(is_hidden(place_at(0, 0, -10, 4.9), place_at(0, 0, 10, 4.9)));
    ck_assert(!is_hidden(place_at(0, 0, -10, 5.1), place_at(0, 0, 10, 5.1)));
    ck_assert(!is_hidden(place_at(0, 0, -10, 1), place_at(0, 0, -3, 1)));
}

START_TEST(hugging_a_wall_shows_what_is_behind_it_only_if_it_is_passable) {
    add_wall((form_t)_i, -9, 9, -9, 9, 0, 0.2);
    ck_assert(is_hidden(place_at(0, 0, -0.3, 2), place_at(0, 0, 0.5, 2)) == !(_i & 1));
}

START_TEST(door_in_a_wall_on_a_floor_hides_until_it_opens) {
    add_wall(SOLID_BOX, -30, 30, -0.2, 0, -30, 30);
    add_wall(SOLID_BOX, -9, -0.5, 0, 6, 0, 0.3);
    add_wall(SOLID_BOX, 0.5, 9, 0, 6, 0, 0.3);
    add_wall(SOLID_BOX, -0.5, 0.5, 2, 6, 0, 0.3);
    uint32_t door = add_wall(SOLID_BOX, -0.5, 0.5, 0, 2, 0, 0.3);
    place_t eye = place_at(0, 1.6, -1, 2), body = place_at(1, 1, 8, 2);
    ck_assert(is_hidden(eye, body));
    level_open(&level, door, true);
    ck_assert(!is_hidden(eye, body));
    add_wall(SOLID_BOX, -0.5, 0.49, 0, 2, 0, 0.3);
    ck_assert(!is_hidden(eye, body)); // through the slit
}

// A piece of a wall through the origin that is turned by `yaw`: from x0 to x1 along it, and z0 to z1 across.
static uint32_t add_piece(double yaw, double x0, double x1, double y0, double y1, double z0, double z1) {
    double x = (x0 + x1) / 2, z = (z0 + z1) / 2;
    return add_box(SOLID_BOX,
                   (ambit_vec3_t){x * cos(yaw) + z * sin(yaw), (y0 + y1) / 2, z * cos(yaw) - x * sin(yaw)},
                   (ambit_vec3f_t){(float)(x1 - x0) / 2, (float)(y1 - y0) / 2, (float)(z1 - z0) / 2}, yaw);
}

// Odd rounds leave a slit beside the door, and what is hidden then is checked by brute force.
START_TEST(door_hides_whatever_its_thickness_and_place_in_the_wall) {
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        clear_level();
        double yaw = round % 4 < 2 ? 0 : seeded_between(&seed, -0.5, 0.5), slit_m = round % 2 ? 0.3 : 0,
               front = seeded_between(&seed, -0.1, 0.3),
               back = greater(front, 0) + seeded_between(&seed, 0.04, 0.5);
        add_wall(SOLID_BOX, -30, 30, -0.2, 0, -30, 30);
        add_piece(yaw, -20, -0.5, 0, 6, 0, 0.4);
        add_piece(yaw, 0.5, 20, 0, 6, -0.1, 0.5);
        add_piece(yaw, -0.5, 0.5, 2, 6, 0, 0.4);
        uint32_t door = add_piece(yaw, -0.5, 0.5 - slit_m, 0, 2, front, back);
        place_t eye = place_at(seeded_between(&seed, -3, 3), 1.6, seeded_between(&seed, -12, -5), 1),
                body = place_at(seeded_between(&seed, -3, 3), 1, seeded_between(&seed, 5, 12), 1.2);
        if (slit_m) {
            ck_assert_msg(!is_hidden(eye, body) || !finds_clear_line(&eye, &body, &seed), "round %d", round);
            continue;
        }
        ck_assert_msg(is_hidden(eye, body), "round %d", round);
        level_open(&level, door, true);
        ck_assert(!is_hidden(place_at(0, 1.6, -5, 1), place_at(0, 1, 5, 1)));
    }
}

START_TEST(thin_door_hides_where_a_slanting_shaft_only_brushes_its_jamb) {
    add_wall(SOLID_BOX, -40, -0.5, -2, 4, -0.2, 0.2);
    add_wall(SOLID_BOX, 0.5, 40, -2, 4, -0.2, 0.2);
    add_wall(SOLID_BOX, -0.5, 0.5, 2, 4, -0.2, 0.2);
    add_wall(SOLID_BOX, -0.5, 0.5, -2, 2, -0.1, 0.1);
    for (int from = -10; from <= 10; from++)
        for (int to = -120; to <= 120; to++)
            ck_assert_msg(is_hidden(place_at(from, 1.6, -10, 1), place_at(0.1 * to, 1, 10, 1)), "%d to %d",
                          from, to);
}

START_TEST(walls_that_do_not_touch_hide_together) {
    add_wall(SOLID_BOX, -9, 1, -9, 9, 0, 0.3);
    add_wall(SOLID_BOX, -1, 9, -9, 9, 1, 1.3);
    ck_assert(is_hidden(place_at(0, 0, -10, 2), place_at(0, 0, 10, 2)));
}

START_TEST(hill_hides_what_is_behind_it_but_not_what_is_in_a_tunnel) {
    float heights[SIDE * SIDE] = {0};
    for (int column = 0; column < SIDE; column++)
        heights[4 * SIDE + column] = 6;
    add_ground(AMBIT_OCCLUDER_HEIGHTS, heights);
    ck_assert(is_hidden(place_at(0, 1.6, -12, 1), place_at(3, 1, 12, 1)));
    ck_assert(!is_hidden(place_at(0, 6, -12, 1), place_at(3, 6, 12, 1)));
    ck_assert(!is_hidden(place_at(0, 1.6, -12, 1), place_at(0, 1, 2, 1)));
}

START_TEST(occluders_that_come_and_go_are_all_found) {
    enum { PLACES = 300 };
    uint32_t slots[PLACES];
    memset(slots, 0xff, sizeof slots);
    uint64_t seed = 1;
    for (int step = 0; step < 3000; step++) {
        uint32_t at = seeded_below(&seed, PLACES), asked = seeded_below(&seed, PLACES);
        if (slots[at] == NO_OCCLUDER) {
            slots[at] = add_wall(SOLID_BOX, 10.0 * at - 4, 10.0 * at + 4, -4, 4, 0, 1);
        } else {
            geometry_free(level.slots.items[slots[at]].geometry);
            level_remove(&level, slots[at]);
            slots[at] = NO_OCCLUDER;
        }
        place_t eye = place_at(10.0 * asked, 0, -5, 1), body = place_at(10.0 * asked, 0, 5, 1);
        ck_assert_uint_eq(occlusion_find(&level, &eye, &body, at), slots[asked]);
    }
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, clear_level);
    tcase_add_loop_test(tests, nothing_that_can_be_seen_is_hidden, 0, STYLES);
    tcase_add_loop_test(tests, wall_hides_only_what_cannot_get_round_it, 0, 4);
    tcase_add_loop_test(tests, hugging_a_wall_shows_what_is_behind_it_only_if_it_is_passable, 0, 4);
    tcase_add_test(tests, door_in_a_wall_on_a_floor_hides_until_it_opens);
    tcase_add_test(tests, door_hides_whatever_its_thickness_and_place_in_the_wall);
    tcase_add_test(tests, thin_door_hides_where_a_slanting_shaft_only_brushes_its_jamb);
    tcase_add_test(tests, walls_that_do_not_touch_hide_together);
    tcase_add_test(tests, hill_hides_what_is_behind_it_but_not_what_is_in_a_tunnel);
    tcase_add_test(tests, occluders_that_come_and_go_are_all_found);
}

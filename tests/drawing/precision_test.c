// The error of the whole path, from a worker's doubles to a renderer's floats, far from the origin.
#include "tests/drawing/film/film.h"

#include <ambit/frames.h>

static const double MILLIMETRE = 0.001;
static const double BAND_BORDER_M = 64.0 * (AMBIT_CELL_MAX + 1);
static const double ROW_S = 300; // between two rows of a trace

static AMB_ARRAY(ambit_vec3_t) orbit;
static double first_row, rows_per_s, start_x;

START_TEST(the_drawn_error_is_under_a_millimetre) {
    const ambit_vec3_t places[] = {
        {100e3, 100e3, -100e3}, {4175394.9, 1851877.2, -4451545.5}, {BAND_BORDER_M, 20, -BAND_BORDER_M}};
    fleet.worlds[0].grid = ambit_grid_uniform(64, _i / 3 % 2);
    fleet.weather.jitter_s = 0.01;
    ck_assert_double_lt(error_around(places[_i % 3], _i / 6 ? AMBIT_ORIGIN_CAMERA : AMBIT_ORIGIN_CELL),
                        MILLIMETRE);
}
END_TEST

START_TEST(without_a_render_origin_it_is_not) {
    ck_assert_double_gt(error_around(at(100e3, 0), AMBIT_ORIGIN_NONE), 3 * MILLIMETRE);
}
END_TEST

START_TEST(a_compact_world_is_as_good_within_a_kilometre) {
    fleet.worlds[0].profile = AMBIT_PROFILE_COMPACT;
    fleet.worlds[0].codec = _i ? AMB_CODEC_EXACT : AMB_CODEC_CELL;
    ck_assert_double_lt(error_around(at(900, -900), AMBIT_ORIGIN_NONE), MILLIMETRE);
}
END_TEST

static void read_trace(void) {
    FILE *file = open_shared("traces/space.csv");
    for (char line[256]; fgets(line, sizeof line, file);) {
        char *rest = strchr(line, ',');
        if (!rest || strtol(rest + 1, &rest, 10) != 1)
            continue;
        ambit_vec3_t position = {.x = strtod(rest + 1, &rest)};
        position.y = strtod(rest + 1, &rest);
        position.z = strtod(rest + 1, &rest);
        APPEND(&orbit, position);
    }
    fclose(file);
}

// An ellipse from 7,000 km to 400,000 km and back, in nine days.
static void compute_orbit(void) {
    const double semi_major_m = 203500e3, eccentricity = 0.9656, rows = 2592;
    for (int row = 0; row <= (int)rows; row++) {
        double mean = 2 * M_PI * row / rows, anomaly = M_PI;
        for (int i = 0; i < 30; i++)
            anomaly -= (anomaly - eccentricity * sin(anomaly) - mean) / (1 - eccentricity * cos(anomaly));
        double across_m = semi_major_m * sqrt(1 - eccentricity * eccentricity) * sin(anomaly);
        APPEND(&orbit, (ambit_vec3_t){semi_major_m * (cos(anomaly) - eccentricity), 0.28 * across_m,
                                      0.96 * across_m});
    }
}

static ambit_vec3_t in_orbit(double time_s) {
    double row = fmin(first_row + time_s * rows_per_s, (double)orbit.count - 1.001);
    const ambit_vec3_t *from = &orbit.items[(size_t)row];
    return amb_vec3_add(*from, amb_vec3_scale(amb_vec3_subtract(from[1], *from), row - floor(row)));
}

static ambit_vec3_t escorting(double time_s) {
    return amb_vec3_add(in_orbit(time_s), (ambit_vec3_t){30 * cos(time_s), 5, 30 * sin(time_s)});
}

static void fly(double from_row, double speed, double duration_s) {
    first_row = from_row;
    rows_per_s = speed / ROW_S;
    ambit_pose_t poses[] = {{.position = in_orbit(0)}, {.position = escorting(0)}};
    MUST(ambit_worker_teleport(W->api, (uint64_t[]){E, F}, poses, 2));
    drive(E, in_orbit);
    drive(F, escorting);
    run_for(0.5);
    cut();
    run_for(duration_s);
    ck_assert_uint_eq(film.reels[F].shots.count, film.frames);
    ck_assert_double_lt(worst_error_m(E), MILLIMETRE);
    ck_assert_double_lt(worst_error_m(F), MILLIMETRE);
}

// Stretches at the true speed, and then all of it at a row a tick.
static void fly_the_orbit(void) {
    fleet.worlds[0].grid = ambit_grid_uniform(64, false);
    stage();
    spawn_at(E, orbit.items[0]);
    spawn_at(F, orbit.items[0]);
    // At kilometres a second, an escort outruns the regions that a gateway subscribes to.
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, (uint64_t[]){F}, 1));
    LOOK(C, follow(E, 100));
    film.camera.entity = E;
    start_filming();
    settle();
    ck_assert_uint_gt(orbit.count, 2000);
    for (size_t row = 0; row < orbit.count; row += 107)
        fly((double)row, 1, 1);
    fly(0, ROW_S * 20, (double)orbit.count / 20);
    amb_array_free(&orbit);
}

START_TEST(so_it_is_along_a_computed_orbit_to_the_moon) {
    compute_orbit();
    fly_the_orbit();
}
END_TEST

START_TEST(so_it_is_along_the_artemis_trace) {
    read_trace();
    fly_the_orbit();
}
END_TEST

static ambit_vec3_t creeping(double time_s) {
    return at(start_x + 3 + 0.1 * time_s, 0);
}

START_TEST(a_slow_walk_looks_the_same_at_any_distance) {
    start_x = (double[]){0, 1e7, 1e9}[_i];
    stage();
    LOOK(C, disc(start_x, 0, 100));
    film.camera.position = at(start_x, 0);
    spawn_at(E, creeping(0));
    drive(E, creeping);
    start_filming();
    settle();
    cut();
    run_for(5);
    // On screen is relative to the camera. The same line for each distance, within half a step either way.
    EACH_SHOT(shot, E) {
        const commit_t *first = film.reels[E].commits.items;
        double on_screen_m = shot->render.x - ambit_point_to_render(shot->origin, shot->camera).x;
        double wanted_m = first->absolute.x - start_x + 0.1 * (double)(shot->time_ns - first->time_ns) / 1e9;
        REQUIRE(fabs(on_screen_m - wanted_m) <= 0.55 * MILLIMETRE, "%.5f on screen, not %.5f", on_screen_m,
                wanted_m);
    }
    ck_assert_double_gt(drawn_speeds(E).least, 0.07);
}
END_TEST

static ambit_vec3_t flying(double time_s) {
    return at(1e7 + 200.123 * time_s, 0);
}

static ambit_vec3_t flying_beside(double time_s) {
    return amb_vec3_add(flying(time_s), (ambit_vec3_t){4, 1, 12});
}

START_TEST(side_by_side_through_ten_origin_changes) {
    fleet.weather = (weather_t){.delay_s = 0.03, .jitter_s = 0.02, .loss = _i ? 0.05 : 0};
    stage();
    spawn_at(F, flying(0));
    spawn_at(E, flying_beside(0));
    drive(F, flying);
    drive(E, flying_beside);
    LOOK(C, follow(F, 100));
    film.camera.entity = F;
    start_filming();
    settle();
    cut();
    RUN_WITHIN(60, film.origin_changes == 10);
    ck_assert_uint_eq(film.reels[E].shots.count, film.frames);
    EACH_SHOT(shot, E) {
        ambit_vec3_t apart = amb_vec3_subtract(
            amb_vec3_widen(shot->render), amb_vec3_widen(ambit_point_to_render(shot->origin, shot->camera)));
        REQUIRE(amb_vec3_distance(apart, (ambit_vec3_t){4, 1, 12}) < MILLIMETRE / 5, "E is %.4f ahead",
                apart.x);
    }
}
END_TEST

// Returns the state with which the body last joined a frame.
static ambit_body_state_t apply_frame_events(ambit_frames_t *frames, uint64_t body) {
    ambit_body_state_t state = {0};
    for (ambit_frames_event_t event; ambit_frames_next_event(frames, &event);)
        if (event.body == body)
            state = event.state;
    return state;
}

static void publish_from_frames(const ambit_frames_t *frames, uint64_t id) {
    ambit_pose_t pose;
    MUST(ambit_frames_poses(frames, &id, 1, &pose));
    MUST(ambit_worker_move(W->api, &id, &pose, 1));
}

START_TEST(a_change_of_physics_frame_never_reaches_the_client) {
    ambit_vec3_t place = at(1e7 + 0.123, 63.9999);
    ambit_frames_options_t options = ambit_frames_defaults();
    ambit_frames_t *frames;
    MUST(ambit_frames_open(&options, &frames));
    MUST(ambit_frames_add(frames, E, 1, &(ambit_pose_t){.position = place}));
    MUST(ambit_frames_add(frames, F, 1, &(ambit_pose_t){.position = at(place.x + 5, 0)}));
    ambit_body_state_t states[] = {[1] = apply_frame_events(frames, F)};
    stage();
    spawn_at(E, place);
    LOOK(C, disc(place.x, 0, 100));
    film.camera.position = place;
    start_filming();
    settle();
    uint64_t updates = client_stats(C).updates_total;

    // F flies off, and takes the frame of its group along.
    states[1].local.position.x += 300e3f;
    ck_assert_int_eq(ambit_frames_update(frames, (uint64_t[]){E, F}, states, 2), 2);
    ck_assert_float_gt(fabsf(apply_frame_events(frames, E).local.position.x), 100e3f);
    publish_from_frames(frames, E);
    run_for(1);
    ck_assert(amb_vec3_equals(worker_pose(W, E).position, place));
    ck_assert_uint_eq(client_stats(C).updates_total, updates);
    ASSERT_STAYS(C, E, 1, 0);
    ck_assert(drawn_speeds(E).least == 0 && drawn_speeds(E).most == 0);
    ambit_frames_close(frames);
}
END_TEST

void add_tests(TCase *tests) {
    use_film(tests);
    tcase_add_loop_test(tests, the_drawn_error_is_under_a_millimetre, 0, 12);
    tcase_add_test(tests, without_a_render_origin_it_is_not);
    tcase_add_loop_test(tests, a_compact_world_is_as_good_within_a_kilometre, 0, 2);
    tcase_add_test(tests, so_it_is_along_a_computed_orbit_to_the_moon);
    FILE *trace_file = open_shared("traces/space.csv");
    if (trace_file) {
        fclose(trace_file);
        tcase_add_test(tests, so_it_is_along_the_artemis_trace);
    }
    tcase_add_loop_test(tests, a_slow_walk_looks_the_same_at_any_distance, 0, 3);
    tcase_add_loop_test(tests, side_by_side_through_ten_origin_changes, 0, 2);
    tcase_add_test(tests, a_change_of_physics_frame_never_reaches_the_client);
}

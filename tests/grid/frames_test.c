#include "tests/base/failing_allocator.h"
#include "tests/grid/vectors.h"

#include <ambit/frames.h>

enum { BODIES = 24, MAX_FRAME_ID = 20000 };

// A stand-in for a physics engine. It knows only what the events have told it.
static struct engine {
    struct {
        bool exists;
        ambit_physics_frame_t frame;
        size_t bodies;
    } scenes[MAX_FRAME_ID];
    size_t scene_count;
    uint64_t frame_of[BODIES];
    ambit_body_state_t states[BODIES];
} engine;

static ambit_frames_t *frames;

static void apply(const ambit_frames_event_t *event) {
    ck_assert_uint_lt(event->frame.id, MAX_FRAME_ID);
    __typeof__(engine.scenes[0]) *scene = &engine.scenes[event->frame.id];
    ck_assert(scene->exists == (event->type != AMBIT_FRAME_ADDED));
    scene->exists = event->type != AMBIT_FRAME_REMOVED;
    ck_assert(scene->exists || !scene->bodies);
    engine.scene_count += (event->type == AMBIT_FRAME_ADDED) - (event->type == AMBIT_FRAME_REMOVED);
    if (event->type == AMBIT_FRAME_ADDED || event->type == AMBIT_FRAME_GRAVITY)
        scene->frame = event->frame;
    if (event->type == AMBIT_BODY_MIGRATED) {
        ck_assert_uint_eq(event->from_frame, engine.frame_of[event->body]);
        engine.scenes[event->from_frame].bodies--;
    }
    if (event->type == AMBIT_BODY_MIGRATED || event->type == AMBIT_BODY_JOINED) {
        scene->bodies++;
        engine.frame_of[event->body] = event->frame.id;
        engine.states[event->body] = event->state;
    }
}

// Passes a call's result through. Check allocates too, so a planted failure ends here.
static int applied(int result) {
    allocations_until_failure = 0;
    for (ambit_frames_event_t event; ambit_frames_next_event(frames, &event);)
        apply(&event);
    ck_assert_uint_eq(engine.scene_count, ambit_frames_count(frames));
    return result;
}

static void start(double radius_m, uint32_t max_frames) {
    ambit_frames_options_t options = ambit_frames_defaults();
    options.radius_m = radius_m;
    options.max_frames = max_frames;
    ambit_frames_close(frames);
    memset(&engine, 0, sizeof engine);
    ck_assert_int_eq(applied(ambit_frames_open(&options, &frames)), 0);
}

static int add(uint64_t body, uint64_t group, double x) {
    return applied(ambit_frames_add(frames, body, group, &(ambit_pose_t){{x, 0, 0}, {0, 0, 0, 1}}));
}

static int discard(uint64_t body) {
    int error = ambit_frames_remove(frames, body);
    engine.scenes[engine.frame_of[body]].bodies -= !error;
    return applied(error);
}

static ambit_vec3_t origin_of(uint64_t body) {
    return engine.scenes[engine.frame_of[body]].frame.origin;
}

static int move(uint64_t body, double x, float speed) {
    engine.states[body].local.position.x = (float)(x - origin_of(body).x);
    engine.states[body].linear_velocity.x = speed;
    return applied(ambit_frames_update(frames, &body, &engine.states[body], 1));
}

static ambit_vec3_t published(uint64_t body) {
    ambit_pose_t pose;
    ck_assert_int_eq(ambit_frames_poses(frames, &body, 1, &pose), 0);
    return pose.position;
}

START_TEST(a_body_joins_the_nearest_frame_that_contains_it_or_a_new_one) {
    start(ambit_frames_defaults().radius_m, 9);
    ck_assert(!add(1, 0, 100000) && !add(2, 0, 100000.001) && !add(3, 0, 60000) && !add(4, 0, 40000));
    ck_assert(engine.frame_of[1] == AMBIT_DEFAULT_FRAME && engine.frame_of[4] == AMBIT_DEFAULT_FRAME);
    assert_near(origin_of(2), VEC3(100000.001), 0);
    assert_near(engine.states[2].local.position, VEC3(0), 0);
    ambit_physics_frame_t of_body, at_place;
    ck_assert(!ambit_frames_of(frames, 3, &of_body) && !ambit_frames_at(frames, VEC3(150000), &at_place));
    ck_assert(of_body.id == engine.frame_of[2] && at_place.id == of_body.id && of_body.bodies == 2);
    ck_assert_int_eq(add(1, 0, 0), AMBIT_EEXISTS);
}
END_TEST

START_TEST(a_body_migrates_past_the_margin_with_its_motion) {
    start(1000, 9);
    add(1, 0, 0);
    engine.states[1] = (ambit_body_state_t){{{0}, {0, 1, 0, 0}}, {0, 2, 3}, {4, 5, 6}};
    ck_assert_int_eq(move(1, 1200, 1), 0);
    ck_assert_int_eq(move(1, 1201, 1), 1);
    const ambit_body_state_t expected = {{{0}, {0, 1, 0, 0}}, {1, 2, 3}, {4, 5, 6}};
    ck_assert_mem_eq(&engine.states[1], &expected, sizeof expected);
    assert_near(published(1), VEC3(1201), 0);
    for (int i = 0; i < 10; i++)
        ck_assert_int_eq(move(1, i % 2 ? 900 : 1300, 0), 0);
}
END_TEST

START_TEST(a_fast_body_takes_the_frame_that_it_will_be_in_a_second_later) {
    start(1000, 9);
    ck_assert(!add(1, 0, 0) && !add(2, 0, 0) && !add(3, 0, 5000));
    ck_assert_int_eq(move(1, 1300, 3000), 1);
    ck_assert_uint_eq(engine.frame_of[1], engine.frame_of[3]);
    ck_assert_int_eq(move(1, 1400, 3000), 0);
    ck_assert_uint_eq(engine.scene_count, 2);
    ck_assert_int_eq(move(2, 1300, 2000), 1);
    assert_near(origin_of(2), VEC3(1300), 0);
    // With no frame ahead, one that contains it now will do.
    ck_assert_int_eq(move(2, 4500, 9000), 1);
    ck_assert(engine.frame_of[2] == engine.frame_of[3] && engine.scene_count == 2);
}
END_TEST

START_TEST(a_group_migrates_together_and_a_resting_member_keeps_its_exact_position) {
    start(1000, 9);
    ck_assert(!add(1, 7, 0) && !add(2, 7, 1100.123456789) && !add(3, 0, 900));
    ck_assert_int_eq(move(1, 1250, 0), 0);
    ck_assert_int_eq(move(1, 1400, 0), 2);
    ck_assert(engine.frame_of[1] == 1 && engine.frame_of[2] == 1 && engine.frame_of[3] == 0);
    ck_assert_int_eq(applied(ambit_frames_update(frames, &(uint64_t){2}, &engine.states[2], 1)), 0);
    assert_near(published(2), VEC3(1100.123456789), 0);
}
END_TEST

START_TEST(a_group_wider_than_a_frame_settles) {
    start(1000, 9);
    ck_assert(!add(1, 7, 0) && !add(2, 7, 10000));
    ck_assert_int_eq(move(2, 10000, 0), 2);
    ck_assert(move(2, 10000, 0) == 0 && move(1, 0, 0) == 0);
}
END_TEST

START_TEST(joining_a_group_moves_a_body_and_leaving_frees_it) {
    start(1000, 9);
    ck_assert(!add(1, 7, 990) && !add(2, 0, 1010));
    ck_assert_int_eq(applied(ambit_frames_set_group(frames, 2, 7)), 0);
    ck_assert(engine.frame_of[2] == AMBIT_DEFAULT_FRAME && engine.scene_count == 1);
    ck_assert_int_eq(applied(ambit_frames_set_group(frames, 1, 0)), 0);
    ck_assert_int_eq(move(1, 5000, 0), 1);
    ck_assert_uint_eq(engine.frame_of[2], AMBIT_DEFAULT_FRAME);
}
END_TEST

START_TEST(empty_frames_go_except_the_default_one) {
    start(1000, 9);
    ck_assert(!add(1, 0, 0) && !add(2, 0, 1e7) && !add(3, 0, 1e7) && !discard(1) && !discard(2));
    ck_assert_uint_eq(engine.scene_count, 2);
    ck_assert(!discard(3) && engine.scene_count == 1 && engine.scenes[AMBIT_DEFAULT_FRAME].exists);
    ck_assert_int_eq(discard(3), AMBIT_ENOTFOUND);
    ck_assert_int_eq(ambit_frames_poses(frames, &(uint64_t){3}, 1, &(ambit_pose_t){0}), AMBIT_ENOTFOUND);
}
END_TEST

START_TEST(gravity_is_set_for_one_frame_or_for_all) {
    start(1000, 9);
    add(1, 0, 1e7);
    ck_assert_int_eq(applied(ambit_frames_set_gravity_at(frames, VEC3(1e7 + 5), (ambit_vec3f_t){-2, 0, 0})),
                     0);
    assert_near(engine.scenes[1].frame.gravity, VEC3(-2), 0);
    assert_near(ambit_frames_gravity_at(frames, VEC3(1e7)), VEC3(-2), 0);
    assert_near(ambit_frames_gravity_at(frames, VEC3(0)), VEC3(0, -9.81), 1e-6);
    assert_near(ambit_frames_gravity_at(frames, VEC3(5e6)), VEC3(0, -9.81), 1e-6);
    ck_assert_int_eq(ambit_frames_set_gravity_at(frames, VEC3(5e6), (ambit_vec3f_t){0}), AMBIT_ENOTFOUND);
    ck_assert_int_eq(applied(ambit_frames_set_gravity(frames, (ambit_vec3f_t){0, 0, 3})), 0);
    ck_assert_int_eq(ambit_frames_set_gravity(frames, (ambit_vec3f_t){NAN}), AMBIT_ENOTFINITE);
    add(2, 0, 2e7);
    for (int frame = 0; frame < 3; frame++)
        assert_near(engine.scenes[frame].frame.gravity, VEC3(0, 0, 3), 0);
    assert_near(ambit_frames_gravity(frames), VEC3(0, 0, 3), 0);
}
END_TEST

START_TEST(a_bad_state_is_refused_and_the_other_bodies_go_on) {
    start(1000, 9);
    ck_assert(!add(0, 0, 5) && !add(1, 0, 0));
    ck_assert_int_eq(add(2, 0, INFINITY), AMBIT_ENOTFINITE);
    engine.states[0] = (ambit_body_state_t){.local.position.x = 6, .angular_velocity.y = NAN};
    engine.states[1].local.position.x = 2000;
    ck_assert_int_eq(ambit_frames_update(frames, (uint64_t[]){0, 1, 2}, engine.states, 3), AMBIT_ENOTFINITE);
    ck_assert_int_eq(applied(ambit_frames_update(frames, NULL, NULL, 0)), AMBIT_EBUSY);
    assert_near(published(0), VEC3(5), 0);
    assert_near(origin_of(1), VEC3(2000), 0);
}
END_TEST

START_TEST(at_the_limit_of_frames_a_body_stays_until_there_is_room) {
    start(1000, 2);
    ck_assert(!add(1, 0, 0) && !add(2, 0, 1e7));
    ck_assert_int_eq(add(3, 0, 2e7), AMBIT_ELIMIT);
    ck_assert_int_eq(move(1, 5000, 0), AMBIT_ELIMIT);
    assert_near(published(1), VEC3(5000), 0);
    discard(2);
    ck_assert_int_eq(move(1, 5000, 0), 1);
}
END_TEST

START_TEST(bad_options_are_refused) {
    ambit_frames_t *refused;
    ambit_frames_options_t options = ambit_frames_defaults();
    options.radius_m = 0;
    ck_assert_int_eq(ambit_frames_open(&options, &refused), AMBIT_EINVAL);
    options.radius_m = NAN;
    ck_assert_int_eq(ambit_frames_open(&options, &refused), AMBIT_ENOTFINITE);
    ck_assert_int_eq(ambit_frames_open(&(ambit_frames_options_t){.radius_m = 1}, &refused), AMBIT_EINVAL);
    options.radius_m = 1;
    for (unsigned failing = 1; failing <= 4; failing++) {
        allocations_until_failure = failing;
        int error = ambit_frames_open(&options, &refused);
        ck_assert(error == AMBIT_ENOMEM && !refused);
    }
}
END_TEST

typedef struct model {
    bool exists;
    uint64_t group;
    ambit_vec3_t absolute;
} model_t;

static void change_a_body(model_t models[BODIES], uint64_t *seed) {
    uint64_t body = seeded_below(seed, BODIES), group = seeded_below(seed, 2) ? seeded_below(seed, 5) : 0;
    model_t *model = &models[body];
    ambit_pose_t pose = {amb_vec3_add(VEC3(seeded_below(seed, 2) * 1e9), seeded_vec3(seed, 300))};
    for (int other = 0; other < BODIES; other++)
        if (group && models[other].exists && models[other].group == group)
            pose.position = amb_vec3_add(models[other].absolute, seeded_vec3(seed, 5));
    int error = 0;
    allocations_until_failure = seeded_below(seed, 5);
    if (!model->exists) {
        error = applied(ambit_frames_add(frames, body, group, &pose));
        *model = (model_t){!error, group, pose.position};
    } else if (seeded_below(seed, 3) == 0) {
        error = discard(body);
        model->exists = error;
    } else if (amb_vec3_distance(pose.position, model->absolute) < 1000) {
        error = applied(ambit_frames_set_group(frames, body, group));
        model->group = error ? model->group : group;
    }
    ck_assert(!applied(error) || error == AMBIT_ENOMEM);
}

static int step(model_t models[BODIES], uint64_t *seed) {
    uint64_t ids[BODIES];
    ambit_body_state_t states[BODIES];
    size_t count = 0;
    for (uint64_t body = 0; body < BODIES; body++) {
        if (!models[body].exists)
            continue;
        ambit_vec3_t velocity = seeded_vec3(seed, 20);
        models[body].absolute = amb_vec3_add(models[body].absolute, velocity);
        engine.states[body].local.position =
            amb_vec3_narrow(amb_vec3_subtract(models[body].absolute, origin_of(body)));
        engine.states[body].linear_velocity = amb_vec3_narrow(velocity);
        ids[count] = body;
        states[count++] = engine.states[body];
    }
    allocations_until_failure = seeded_below(seed, 3);
    return applied(ambit_frames_update(frames, ids, states, count));
}

START_TEST(random_play_with_failing_allocations_keeps_every_promise) {
    start(100, 4096);
    model_t models[BODIES] = {0};
    uint64_t seed = 10;
    int migrations = 0, failures = 0;
    for (int tick = 0; tick < 1500; tick++) {
        change_a_body(models, &seed);
        int result = step(models, &seed);
        ck_assert(result >= 0 || result == AMBIT_ENOMEM);
        migrations += result > 0;
        failures += result < 0;
        for (uint64_t body = 0; body < BODIES; body++) {
            if (!models[body].exists)
                continue;
            ambit_vec3_t local = amb_vec3_widen(engine.states[body].local.position);
            assert_near(published(body), models[body].absolute, 1e-3);
            assert_near(amb_vec3_add(origin_of(body), local), models[body].absolute, 1e-3);
            // The radius and a second of flight, at most 35 m, bound a lone body.
            ck_assert(result < 0 || models[body].group || amb_vec3_length(local) <= 135);
            for (uint64_t other = 0; other < body; other++)
                if (models[other].exists && models[body].group && models[other].group == models[body].group)
                    ck_assert_uint_eq(engine.frame_of[body], engine.frame_of[other]);
        }
    }
    ck_assert(migrations > 50 && failures > 10);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_body_joins_the_nearest_frame_that_contains_it_or_a_new_one);
    tcase_add_test(tests, a_body_migrates_past_the_margin_with_its_motion);
    tcase_add_test(tests, a_fast_body_takes_the_frame_that_it_will_be_in_a_second_later);
    tcase_add_test(tests, a_group_migrates_together_and_a_resting_member_keeps_its_exact_position);
    tcase_add_test(tests, a_group_wider_than_a_frame_settles);
    tcase_add_test(tests, joining_a_group_moves_a_body_and_leaving_frees_it);
    tcase_add_test(tests, empty_frames_go_except_the_default_one);
    tcase_add_test(tests, gravity_is_set_for_one_frame_or_for_all);
    tcase_add_test(tests, a_bad_state_is_refused_and_the_other_bodies_go_on);
    tcase_add_test(tests, at_the_limit_of_frames_a_body_stays_until_there_is_room);
    tcase_add_test(tests, bad_options_are_refused);
    tcase_add_test(tests, random_play_with_failing_allocations_keeps_every_promise);
}

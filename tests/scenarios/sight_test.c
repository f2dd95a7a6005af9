// Line of sight, from a worker's calls to a client's view. The avatar stands at (0, 0), and the wall runs
// along z = 10 from x = -20 to 20.
#include "tests/sim/story.h"

#include "gateway/core/inspect/explain.h"

enum { FIGHTER = 0, CART = 1, WALL = 77, RED = 5, MATE = 3, HEARING_M = 3 };

static void state_rules(sim_worker_t *worker, const char *world) {
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.needs_sight = true;
    rules.hearing_m = HEARING_M;
    rules.body_radius_m = 0.5f;
    rules.body_height_m = 2;
    rules.eye_height_m = 1.6f;
    rules.speed_mps = 6;
    MUST(ambit_worker_set_kind_rules(worker->api, world, &(uint16_t){FIGHTER}, 1, &rules));
}

static ambit_occluder_t wall_of(ambit_occluder_shape_t shape) {
    static const ambit_vec3f_t CORNERS[] = {{-20, -5, 0}, {20, -5, 0}, {20, 8, 0}, {-20, 8, 0}};
    static const uint32_t TRIANGLES[] = {0, 1, 2, 0, 2, 3};
    static const float RIDGE[] = {-1, -1, 30, 30, -1, -1};
    ambit_occluder_t wall = ambit_occluder_defaults();
    wall.shape = shape;
    wall.position = shape == AMBIT_OCCLUDER_HEIGHTS ? at(-4, 2) : at(0, 10);
    wall.half_size = (ambit_vec3f_t){20, 8, 0.2f};
    wall.vertices = CORNERS;
    wall.indices = TRIANGLES;
    wall.vertex_count = 4;
    wall.triangle_count = 2;
    wall.heights = RIDGE;
    wall.columns = 2;
    wall.rows = 3;
    wall.spacing_m = 8;
    return wall;
}

static void build(sim_worker_t *worker, const char *world, ambit_occluder_shape_t shape) {
    ambit_occluder_t wall = wall_of(shape);
    state_rules(worker, world);
    MUST(ambit_worker_set_occluder(worker->api, world, WALL, &wall));
}

static void stage_wall(void) {
    stage_with_avatar();
    build(W, NULL, AMBIT_OCCLUDER_BOX);
}

static void teleport(uint64_t id, double x, double z) {
    MUST(ambit_worker_teleport(W->api, &id, &(ambit_pose_t){.position = at(x, z)}, 1));
}

static explanation_t expect(uint64_t id, bool visible, const char *words) {
    explanation_t why = gateway_explain(G->core, PLAYER, id);
    ck_assert_msg(strstr(why.text, words), "\"%s\" lacks \"%s\"", why.text, words);
    ck_assert(why.visible == visible && sees(C, id) == visible);
    return why;
}

START_TEST(nothing_of_a_hidden_entity_reaches_the_client) {
    stage_with_avatar();
    build(W, NULL, (ambit_occluder_shape_t)_i);
    forbid_on_the_wire(C, "the secret");
    spawn(W, E, 0, 20);
    spawn(W, F, 0, -20);
    set_text(W, E, 0, "the secret");
    for (int tick = 0; tick < 40; tick++) {
        jiggle(W, E, 1);
        emit_from(W, E, 1);
        run_ticks(1);
    }
    settle();
    ASSERT_STAYS(C, E, 0, 0);
    ASSERT_STAYS(C, F, 1, 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 0);
    explanation_t why = expect(E, false, "behind occluder 77");
    ck_assert(why.occluder == WALL && !strcmp(why.rule, "occluded"));
    expect(F, true, "in line of sight");
}

START_TEST(entity_that_walks_behind_a_wall_leaves_as_occluded_and_comes_back_whole) {
    stage_wall();
    spawn(W, E, 50, 20);
    settle();
    for (int step = 0; step < 100; step++, run_ticks(1))
        move(W, E, 50 - 0.3 * step, 20);
    ASSERT_STAYS(C, E, 1, 1);
    ck_assert_int_eq(seen(C, E)->cause, AMBIT_LEAVE_OCCLUDED);
    set_text(W, E, 0, "changed meanwhile");
    for (int step = 100; step > 0; step--, run_ticks(1))
        move(W, E, 50 - 0.3 * step, 20);
    ASSERT_STAYS(C, E, 2, 1);
    ck_assert(has_text(C, E, 0, "changed meanwhile"));
}

START_TEST(teleport_behind_a_wall_does_not_show_where_to) {
    stage_wall();
    spawn(W, E, 0, -20);
    settle();
    forbid_on_the_wire(C, "the secret");
    teleport(E, 0, 20);
    set_text(W, E, 0, "the secret");
    emit_from(W, E, 1);
    settle();
    ck_assert(seen(C, E)->cause == AMBIT_LEAVE_OCCLUDED && seen(C, E)->pose.position.z < 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 0);
}

START_TEST(entity_that_lives_for_one_commit_is_heard_only_in_sight) {
    stage_wall();
    settle();
    for (uint64_t id = E; id <= F; id++) {
        spawn(W, id, 0, id == E ? 20 : -20);
        emit_from(W, id, (uint32_t)id);
        destroy(W, id);
    }
    settle();
    ASSERT_STAYS(C, E, 0, 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.number, F);
}

START_TEST(door_shows_what_is_behind_it_in_the_commit_that_opens_it) {
    stage_wall();
    spawn(W, E, 0, 20);
    settle();
    MUST(ambit_worker_open_occluder(W->api, NULL, WALL, true));
    set_text(W, AVATAR, 0, "opened");
    RUN_UNTIL(has_text(C, AVATAR, 0, "opened"));
    ck_assert(sees(C, E));
    MUST(ambit_worker_open_occluder(W->api, NULL, WALL, false));
    RUN_WITHIN(0.6, !sees(C, E));
    MUST(_i ? ambit_worker_clear_occluders(W->api, NULL) : ambit_worker_remove_occluder(W->api, NULL, WALL));
    RUN_WITHIN(0.2, sees(C, E));
}

START_TEST(no_focus_of_a_client_looks_round_a_wall) {
    stage_wall();
    spawn(W, E, 0, 20);
    spawn(W, F, 50, 20); // in sight of both
    settle();
    LOOK(C, disc(0, 21, 50), follow(F, 100), follow(E, 100));
    settle();
    ASSERT_STAYS(C, E, 0, 0);
    ambit_focus_t camera = follow(F, 100);
    MUST(ambit_worker_set_foci(W->api, NULL, PLAYER, &camera, 1));
    RUN_WITHIN(1, sees(C, E));
}

START_TEST(player_without_an_eye_sees_nothing_that_needs_sight) {
    stage();
    state_rules(W, NULL);
    spawn(W, E, 0, 20);
    settle();
    expect(E, false, "has no eye");
}

// Entities stand in a row behind the wall, ever further from where its shadow ends at x = 40.
static size_t count_shown_at(double round_trip_s) {
    set_weather(C, (weather_t){.delay_s = round_trip_s / 2});
    for (int tick = 0; tick < 300; tick++, run_ticks(1))
        jiggle(W, 500, 1);
    size_t count = 0;
    for (uint64_t id = 100; id < 140; id++)
        count += sees(C, id);
    return count;
}

START_TEST(lag_widens_the_view_only_up_to_the_bound) {
    stage_wall();
    spawn(W, 500, 0, -5);
    for (uint64_t i = 0; i < 40; i++)
        spawn(W, 100 + i, 40 - 0.5 * (double)i, 20);
    size_t near = count_shown_at(0.02), at_the_bound = count_shown_at(0.26);
    ck_assert(near < at_the_bound && at_the_bound < 40);
    ck_assert_uint_eq(count_shown_at(0.9), at_the_bound);
}

START_TEST(what_is_close_is_heard_through_the_wall) {
    stage_wall();
    teleport(AVATAR, 0, 9);
    spawn(W, E, 0, 8.9 + HEARING_M);
    spawn(W, F, 0, 9.1 + HEARING_M);
    settle();
    expect(E, true, "to be heard");
    expect(F, false, "behind occluder");
}

START_TEST(teammates_and_what_is_owned_or_pinned_are_sent_through_walls) {
    stage_wall();
    for (uint64_t id = 1; id <= 4; id++)
        spawn(W, id, 0, 20);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, &(uint64_t){RED}, 1));
    MUST(ambit_worker_set_team(W->api, 1, RED, false));
    MUST(ambit_worker_set_owner(W->api, 2, PLAYER));
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, &(uint64_t){3}, 1));
    MUST(ambit_worker_set_team(W->api, 4, RED + 1, true));
    settle();
    ck_assert(sees(C, 2) && sees(C, 3) && !sees(C, 4));
    expect(1, true, "on the player's team");
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, NULL, 0));
    RUN_WITHIN(0.6, !sees(C, 1));
}

// The lookout is outside every region that the client's focus holds.
START_TEST(team_is_sent_what_its_lookout_sees) {
    stage_wall();
    LOOK(C, disc(0, 0, 25));
    uint64_t team = _i ? ambit_worker_own_group(PLAYER) : RED;
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, &(uint64_t){RED}, 1));
    spawn(W, E, 0, 20);
    spawn(W, MATE, 0, 400);
    MUST(ambit_worker_set_range(W->api, E, 500));
    MUST(ambit_worker_set_team(W->api, MATE, team, false));
    settle();
    ck_assert(!sees(C, E));
    MUST(ambit_worker_set_team(W->api, MATE, team, true));
    settle();
    ASSERT_STAYS(C, E, 1, 0);
    expect(E, true, "entity 3 sees it for the team");
    destroy(W, MATE);
    RUN_WITHIN(0.6, !sees(C, E));
}

START_TEST(rider_comes_and_goes_by_itself_and_a_hidden_root_takes_its_family) {
    stage_wall();
    spawn(W, E, 0, 20);
    spawn_child(W, F, E, 0, 1);
    MUST(ambit_worker_set_kind(W->api, _i ? F : E, CART));
    settle();
    ck_assert(sees(C, E) == !_i && !sees(C, F));
    MUST(ambit_worker_open_occluder(W->api, NULL, WALL, true));
    RUN_WITHIN(0.2, sees(C, E) && sees(C, F));
    MUST(ambit_worker_open_occluder(W->api, NULL, WALL, false));
    RUN_WITHIN(0.6, !sees(C, F));
    ck_assert(sees(C, E) == !_i && seen(C, F)->cause == AMBIT_LEAVE_OCCLUDED);
}

START_TEST(instances_share_their_patterns_walls_and_open_them_apart) {
    stage_servers();
    W->makes_avatars = true;
    ambit_worker_world_t world = ambit_worker_world_defaults();
    world.name = "default/*";
    MUST(ambit_worker_declare(W->api, &world));
    build(W, world.name, AMBIT_OCCLUDER_BOX);
    spawn_in(W, "default/a", E, 0, 20);
    spawn_in(W, "default/b", F, 0, 20);
    settle();
    sim_client_t *a = join(claims_in_world(1, "default/a")), *b = join(claims_in_world(2, "default/b"));
    MUST(ambit_worker_open_occluder(W->api, "default/b", WALL, true));
    settle();
    ASSERT_STAYS(a, E, 0, 0);
    ck_assert(sees(b, F));
    MUST(ambit_worker_clear_occluders(W->api, "default/b"));
    RUN_WITHIN(0.6, !sees(b, F));
}

START_TEST(walls_stand_while_their_worker_is_replaced) {
    stage_with_avatar();
    sim_worker_t *mason = add_worker("mason");
    build(mason, NULL, AMBIT_OCCLUDER_MESH);
    state_rules(W, NULL);
    settle();
    spawn(W, E, 0, 20);
    kill_worker(mason);
    run_for(fleet.worlds[0].worker_grace_s + 5);
    restart_worker(mason);
    build(mason, NULL, AMBIT_OCCLUDER_MESH);
    run_for(fleet.worlds[0].worker_grace_s + 5);
    ASSERT_STAYS(C, E, 0, 0);
    restart_worker(mason);
    RUN_UNTIL(sees(C, E));
}

// Returns the heir, which has the rules and perhaps the wall. E stands behind the wall, and W lingers.
static sim_worker_t *retire_behind_wall(bool heir_builds) {
    stage_wall();
    sim_worker_t *heir = add_worker("heir");
    state_rules(heir, NULL);
    if (heir_builds)
        build(heir, NULL, AMBIT_OCCLUDER_BOX);
    settle();
    spawn(W, E, 0, 20);
    emit_from(W, AVATAR, 1);
    settle();
    MUST(ambit_worker_retire(W->api, NULL));
    RUN_UNTIL(worker_status(W).retirement == AMBIT_RETIREMENT_LINGERING);
    run_for(0.5);
    ASSERT_STAYS(C, E, 0, 0);
    return heir;
}

START_TEST(lingering_worker_leaves_its_walls_to_its_heir) {
    sim_worker_t *heir = retire_behind_wall(_i);
    build(heir, NULL, AMBIT_OCCLUDER_BOX);
    run_ticks(4);
    ASSERT_STAYS(C, E, 0, 0);
    MUST(ambit_worker_remove_occluder(heir->api, NULL, WALL));
    RUN_WITHIN(0.5, sees(C, E));
    ck_assert_int_eq(worker_status(W).retirement, AMBIT_RETIREMENT_LINGERING);
}

START_TEST(door_that_a_lingering_worker_has_open_is_shut_by_its_heir) {
    retire_behind_wall(true);
    MUST(ambit_worker_open_occluder(W->api, NULL, WALL, true));
    run_for(0.5);
    ASSERT_STAYS(C, E, 0, 0);
}

START_TEST(lingering_worker_does_not_hold_up_its_heirs_rules) {
    sim_worker_t *heir = retire_behind_wall(true);
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.range_m = 50;
    MUST(ambit_worker_set_kind_rules(heir->api, NULL, &(uint16_t){FIGHTER}, 1, &rules));
    RUN_WITHIN(1, sees(C, E));
    ck_assert_uint_eq(count_news(heir, AMBIT_WORKER_REJECTED), 0);
    ck_assert_int_eq(worker_status(W).retirement, AMBIT_RETIREMENT_LINGERING);
}

START_TEST(move_to_another_gateway_shows_nothing_hidden) {
    stage_two_gateways();
    build(W, NULL, AMBIT_OCCLUDER_BOX);
    spawn(W, E, 0, 20);
    spawn(W, F, 0, -20);
    settle();
    kill_gateway(G);
    emit_from(W, E, 1);
    emit_from(W, F, 2);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_RESUMED));
    settle();
    ASSERT_STAYS(C, E, 0, 0);
    ASSERT_STAYS(C, F, 1, 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.number, 2);
}

START_TEST(kinds_that_need_sight_are_not_counted) {
    stage_with_avatar();
    MUST(ambit_worker_set_counts(W->api, NULL, PLAYER, true));
    spawn(W, E, 9000, 0);
    spawn(W, F, -9000, 0);
    MUST(ambit_worker_set_kind(W->api, F, CART));
    LOOK(C, disc(0, 0, 50000));
    RUN_UNTIL(ambit_client_counts(C->api, NULL, 0) == 3);
    state_rules(W, NULL);
    RUN_UNTIL(ambit_client_counts(C->api, NULL, 0) == 1);
}

static void refused(ambit_occluder_t occluder, int error, const char *words) {
    ck_assert_int_eq(ambit_worker_set_occluder(W->api, NULL, WALL, &occluder), error);
    ck_assert_msg(strstr(ambit_worker_error_text(W->api), words), "%s", ambit_worker_error_text(W->api));
}

START_TEST(bad_occluder_is_refused_and_the_old_one_stays) {
    stage_wall();
    ambit_occluder_t box = wall_of(AMBIT_OCCLUDER_BOX), mesh = wall_of(AMBIT_OCCLUDER_MESH),
                     field = wall_of(AMBIT_OCCLUDER_HEIGHTS);
    box.half_size.y = 0;
    refused(box, AMBIT_EINVAL, "half_size");
    box.position.x = NAN;
    refused(box, AMBIT_ENOTFINITE, "NaN");
    mesh.vertex_count = 3;
    refused(mesh, AMBIT_EINVAL, "names vertex 3");
    mesh.triangle_count = AMBIT_MAX_MESH_TRIANGLES + 1;
    refused(mesh, AMBIT_ELIMIT, "split it");
    field.rows = UINT32_MAX;
    refused(field, AMBIT_ELIMIT, "split it");
    ck_assert_int_eq(ambit_worker_open_occluder(W->api, NULL, WALL + 1, true), AMBIT_ENOTFOUND);
    spawn(W, E, 0, 20);
    settle();
    ASSERT_STAYS(C, E, 0, 0);
}

START_TEST(largest_height_field_and_most_occluders_arrive) {
    stage_with_avatar();
    state_rules(W, NULL);
    static float heights[AMBIT_MAX_HEIGHTS];
    for (size_t i = 0; i < AMBIT_MAX_HEIGHTS; i++)
        heights[i] = i / 1025 > 516 && i / 1025 < 528 ? 30 : -1;
    ambit_occluder_t field = wall_of(AMBIT_OCCLUDER_HEIGHTS), box = wall_of(AMBIT_OCCLUDER_BOX);
    field.position = at(-512, -512);
    field.heights = heights;
    field.columns = field.rows = 1025;
    field.spacing_m = 1;
    MUST(ambit_worker_set_occluder(W->api, NULL, 1, &field));
    for (uint64_t id = AMBIT_MAX_OCCLUDERS; id > 1; id--) {
        box.position = at(0, -8.0 - (double)id);
        MUST(ambit_worker_set_occluder(W->api, NULL, id, &box));
    }
    ck_assert_int_eq(ambit_worker_set_occluder(W->api, NULL, UINT64_MAX, &box), AMBIT_ELIMIT);
    spawn(W, E, 0, 20);
    spawn(W, F, 0, -10.5);
    spawn(W, MATE, 20, 0);
    RUN_UNTIL(sees(C, MATE));
    ck_assert_uint_eq(expect(E, false, "behind").occluder, 1);
    ck_assert_uint_eq(expect(F, false, "behind").occluder, 2);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, nothing_of_a_hidden_entity_reaches_the_client, AMBIT_OCCLUDER_BOX,
                        AMBIT_OCCLUDER_HEIGHTS + 1);
    tcase_add_test(tests, entity_that_walks_behind_a_wall_leaves_as_occluded_and_comes_back_whole);
    tcase_add_test(tests, teleport_behind_a_wall_does_not_show_where_to);
    tcase_add_test(tests, entity_that_lives_for_one_commit_is_heard_only_in_sight);
    tcase_add_loop_test(tests, door_shows_what_is_behind_it_in_the_commit_that_opens_it, 0, 2);
    tcase_add_test(tests, no_focus_of_a_client_looks_round_a_wall);
    tcase_add_test(tests, player_without_an_eye_sees_nothing_that_needs_sight);
    tcase_add_test(tests, lag_widens_the_view_only_up_to_the_bound);
    tcase_add_test(tests, what_is_close_is_heard_through_the_wall);
    tcase_add_test(tests, teammates_and_what_is_owned_or_pinned_are_sent_through_walls);
    tcase_add_loop_test(tests, team_is_sent_what_its_lookout_sees, 0, 2);
    tcase_add_loop_test(tests, rider_comes_and_goes_by_itself_and_a_hidden_root_takes_its_family, 0, 2);
    tcase_add_test(tests, instances_share_their_patterns_walls_and_open_them_apart);
    tcase_add_test(tests, walls_stand_while_their_worker_is_replaced);
    tcase_add_loop_test(tests, lingering_worker_leaves_its_walls_to_its_heir, 0, 2);
    tcase_add_test(tests, door_that_a_lingering_worker_has_open_is_shut_by_its_heir);
    tcase_add_test(tests, lingering_worker_does_not_hold_up_its_heirs_rules);
    tcase_add_test(tests, move_to_another_gateway_shows_nothing_hidden);
    tcase_add_test(tests, kinds_that_need_sight_are_not_counted);
    tcase_add_test(tests, bad_occluder_is_refused_and_the_old_one_stays);
    tcase_add_test(tests, largest_height_field_and_most_occluders_arrive);
}

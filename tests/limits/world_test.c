// The limits on space, entities and events, as the gateway keeps them against a worker that does not.
// In a loop test, _i is 0 at the limit and 1 just past it.
#include "tests/limits/rig/forgery.h"

enum { KIB = 1024, MOST_BYTES = 64 * KIB, NOBODY = 999 };

static uint8_t zeros[MOST_BYTES + 1];
static uint64_t groups[17] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};

static void expect_entity(Amb__Link__Entity entity, int is_past, refusal_t reason, const char *limit) {
    forge_entities(&entity, 1);
    if (is_past)
        assert_refused(reason, limit);
    else
        assert_taken();
    ck_assert_uint_eq(gateway_report(G->core).entities, !is_past);
}

static void expect_position(double x, double y, int is_past, const char *limit) {
    stage_for_forgery();
    Amb__Link__Vec3 position = amb_vec3_to_message((ambit_vec3_t){x, y, 0});
    Amb__Link__Entity entity = plain_entity(E);
    entity.position = &position;
    entity.global = true;
    expect_entity(entity, is_past, REFUSED_entity_range, limit);
    ambit_pose_t pose = {.position = {x, y, 0}};
    ck_assert_int_eq(ambit_worker_spawn(W->api, NULL, &(uint64_t){F}, NULL, &pose, 1),
                     is_past ? AMBIT_ERANGE : 0);
    ambit_vec3_t shown = seen(C, E)->pose.position;
    ck_assert(is_past || (fabs(shown.x - x) < 0.001 && fabs(shown.y - y) < 0.001));
}

START_TEST(root_lies_within_2_to_the_25_edges_to_the_east) {
    expect_position(0x1p25 * 64 - (_i ? 0 : 0.001), 0, _i, "far band");
}

START_TEST(root_lies_within_2_to_the_25_edges_to_the_west) {
    expect_position(-0x1p25 * 64 - (_i ? 0.001 : 0), 0, _i, "far band");
}

START_TEST(height_is_under_2_to_the_51_steps) {
    expect_position(0, (0x1p51 - (_i ? 0 : 2)) * 0.001, _i, "resolution");
}

START_TEST(height_is_up_to_10_to_the_30_with_the_exact_codec) {
    fleet.worlds[0].codec = AMB_CODEC_EXACT;
    expect_position(0, _i ? nextafter(1e30, INFINITY) : 1e30, _i, "too large");
}

START_TEST(only_262144_regions_linger) {
    enum { SIDE = 256, LINGERING = 262144 };
    world_settings_t *world = &fleet.worlds[0];
    world->grid = ambit_grid_uniform(4, true);
    world->exit_margin_m = world->subscribe_margin_m = world->radius_m = 0.5;
    world->region_linger_s = 100;
    stage_servers();
    ambit_claims_t claims = free_claims(PLAYER);
    claims.trusted = true; // a player has a lower limit of its own
    C = join(claims);
    size_t at_first = gateway_report(G->core).regions;
    for (size_t jumps = 1; jumps <= 6; jumps++) {
        double x = 2048.0 * (double)jumps;
        LOOK(C, box(x + 2, 2, x + 4 * SIDE - 2, 4 * SIDE - 2));
        run_ticks(3);
        size_t left_behind = at_first + (jumps - 1) * SIDE * SIDE;
        ck_assert_uint_eq(gateway_report(G->core).regions,
                          (size_t)SIDE * SIDE + (left_behind < LINGERING ? left_behind : LINGERING));
    }
}

START_TEST(id_is_any_64_bits_but_0) {
    stage_for_forgery();
    expect_entity(plain_entity(_i ? 0 : UINT64_MAX), _i, REFUSED_entity_value, "must not be 0");
    ck_assert(_i || sees(C, UINT64_MAX));
}

START_TEST(kind_goes_up_to_65535_and_flags_to_255) {
    stage_for_forgery();
    Amb__Link__Entity entity = plain_entity(E);
    entity.kind = 65535 + (_i == 1);
    entity.flags = 255 + (_i == 2);
    expect_entity(entity, _i, REFUSED_entity_value, _i == 1 ? "65535" : "255");
    ck_assert(_i || (seen(C, E)->kind == 65535 && seen(C, E)->flags == 255));
}

START_TEST(entity_has_16_groups_of_each_sort) {
    stage_for_forgery();
    Amb__Link__Entity entity = plain_entity(E);
    entity.only_groups = entity.hidden_groups = groups;
    entity.n_only_groups = 16 + (_i == 1);
    entity.n_hidden_groups = 16 + (_i == 2);
    expect_entity(entity, _i, REFUSED_entity_limit, "16");
    spawn(W, F, 0, 0);
    ck_assert_int_eq(ambit_worker_set_only_groups(W->api, F, groups, entity.n_only_groups),
                     _i == 1 ? AMBIT_ELIMIT : 0);
    ck_assert_int_eq(ambit_worker_set_hidden_groups(W->api, F, groups, entity.n_hidden_groups),
                     _i == 2 ? AMBIT_ELIMIT : 0);
}

START_TEST(entity_has_32_fields_of_64_kib_together) {
    stage_for_forgery();
    Amb__Link__Field first = AMB__LINK__FIELD__INIT, last = first;
    first.value = (ProtobufCBinaryData){MOST_BYTES - 1, zeros};
    last.value = (ProtobufCBinaryData){1 + (_i == 1), zeros};
    last.index = 31 + (_i == 2);
    Amb__Link__Entity entity = plain_entity(E);
    entity.fields = (Amb__Link__Field *[]){&first, &last};
    entity.n_fields = 2;
    expect_entity(entity, _i, _i == 1 ? REFUSED_entity_limit : REFUSED_entity_value,
                  _i == 1 ? "64 KiB" : "31");
}

static void expect_family(size_t members, bool is_chain, int is_past) {
    static Amb__Link__Entity family[1025];
    stage_for_forgery();
    for (size_t i = 0; i < members + (size_t)is_past; i++) {
        family[i] = plain_entity(i + 1);
        family[i].parent = is_chain ? i : i > 0;
    }
    forge_entities(family, members + (size_t)is_past);
    if (is_past)
        assert_refused(REFUSED_entity_family, "1,024 members, 16 deep");
    else
        assert_taken();
    RUN_UNTIL(C->journal.present == members);
}

START_TEST(family_has_1024_members) {
    expect_family(1024, false, _i);
}

START_TEST(family_is_16_deep) {
    expect_family(1 + 16, true, _i);
}

// In one commit, for a player who is not there.
static void forge_events(size_t count, size_t size) {
    enum { PER_FRAME = 128 };
    Amb__Link__Event event = AMB__LINK__EVENT__INIT, *list[PER_FRAME];
    event.target = AMB__LINK__TARGET__TARGET_PLAYER;
    event.id = NOBODY;
    event.data = (ProtobufCBinaryData){size, zeros};
    for (size_t i = 0; i < PER_FRAME; i++)
        list[i] = &event;
    for (; count > PER_FRAME; count -= PER_FRAME)
        forge_changes((Amb__Link__Changes){.events = list, .n_events = PER_FRAME}, true);
    forge_changes((Amb__Link__Changes){.events = list, .n_events = count}, false);
}

static void expect_events(size_t count, size_t size, int is_past, const char *limit) {
    stage_for_forgery();
    forge_events(count, size);
    if (is_past)
        assert_refused(REFUSED_entity_limit, limit);
    else
        assert_taken();
}

START_TEST(event_holds_64_kib) {
    expect_events(1, MOST_BYTES + (size_t)_i, _i, "64 KiB");
}

START_TEST(tick_holds_1048576_events) {
    expect_events(1048576 + (size_t)_i, 0, _i, "1,048,576");
}

START_TEST(tick_holds_64_mib_of_events_with_their_heads) {
    expect_events(1023 + (size_t)_i, MOST_BYTES, _i, "64 MiB");
}

START_TEST(unreliable_event_over_1_kib_outlasts_loss) {
    enum { HEAD_BYTES = 11 }; // no entity, kind 0, no number, and the time
    stage();
    ambit_emission_t emission = ambit_emission_defaults();
    emission.reliable = false;
    emission.data = zeros;
    emission.data_size = KIB - HEAD_BYTES + (size_t)_i;
    set_blackout(C, true);
    MUST(ambit_worker_emit(W->api, &emission));
    run_ticks(4);
    set_blackout(C, false);
    run_for(2);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), (size_t)_i);
}

void add_tests(TCase *tests) {
    cap_memory_and_time(512, 60);
    use_fleet(tests);
    tcase_add_loop_test(tests, root_lies_within_2_to_the_25_edges_to_the_east, 0, 2);
    tcase_add_loop_test(tests, root_lies_within_2_to_the_25_edges_to_the_west, 0, 2);
    tcase_add_loop_test(tests, height_is_under_2_to_the_51_steps, 0, 2);
    tcase_add_loop_test(tests, height_is_up_to_10_to_the_30_with_the_exact_codec, 0, 2);
    tcase_add_test(tests, only_262144_regions_linger);
    tcase_add_loop_test(tests, id_is_any_64_bits_but_0, 0, 2);
    tcase_add_loop_test(tests, kind_goes_up_to_65535_and_flags_to_255, 0, 3);
    tcase_add_loop_test(tests, entity_has_16_groups_of_each_sort, 0, 3);
    tcase_add_loop_test(tests, entity_has_32_fields_of_64_kib_together, 0, 3);
    tcase_add_loop_test(tests, family_has_1024_members, 0, 2);
    tcase_add_loop_test(tests, family_is_16_deep, 0, 2);
    tcase_add_loop_test(tests, event_holds_64_kib, 0, 2);
    tcase_add_loop_test(tests, tick_holds_1048576_events, 0, 2);
    tcase_add_loop_test(tests, tick_holds_64_mib_of_events_with_their_heads, 0, 2);
    tcase_add_loop_test(tests, unreliable_event_over_1_kib_outlasts_loss, 0, 2);
}

// Who gets which field, and what sending them costs.
#include "tests/sim/story.h"

enum { NAME, HEALTH, BAG, PARTY = 10, LARGEST_BYTES = 65536 };

static void set_private_fields(const char *health, const char *bag) {
    MUST(ambit_worker_set_field(W->api, E, HEALTH, AMBIT_AUDIENCE_GROUP, PARTY, health, strlen(health)));
    MUST(ambit_worker_set_field(W->api, E, BAG, AMBIT_AUDIENCE_OWNER, 0, bag, strlen(bag)));
}

static void stage_hero(void) {
    stage_servers();
    C = join(claims_in_group(PLAYER, PARTY));
    spawn(W, E, 10, 0);
    MUST(ambit_worker_set_owner(W->api, E, PLAYER));
    set_text(W, E, NAME, "Ada");
    set_private_fields("private health", "private bag");
}

START_TEST(all_see_me_my_party_sees_my_health_and_i_see_my_bag) {
    stage_hero();
    sim_client_t *friend = add_client(claims_in_group(8, PARTY)), *stranger = add_client(free_claims(9));
    forbid_on_the_wire(stranger, "private");
    settle();
    set_private_fields("private health 2", "private bag 2");
    settle();
    ck_assert(has_text(C, E, NAME, "Ada") && has_text(C, E, HEALTH, "private health 2") &&
              has_text(C, E, BAG, "private bag 2"));
    ck_assert(has_text(friend, E, HEALTH, "private health 2") && !has_field(friend, E, BAG));
    ck_assert(has_text(stranger, E, NAME, "Ada") && !has_field(stranger, E, HEALTH) &&
              !has_field(stranger, E, BAG));
}

START_TEST(fields_follow_changes_of_owner_and_group) {
    stage_hero();
    sim_client_t *heir = add_client(free_claims(8));
    settle();
    MUST(ambit_worker_set_owner(W->api, E, 8));
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, NULL, 0));
    MUST(ambit_worker_set_groups(W->api, NULL, 8, (uint64_t[]){PARTY}, 1));
    set_private_fields("private health", "a new bag");
    forbid_on_the_wire(C, "a new bag");
    settle();
    ck_assert(!has_field(C, E, HEALTH) && !has_field(C, E, BAG));
    ck_assert(has_text(heir, E, HEALTH, "private health") && has_text(heir, E, BAG, "a new bag"));
    ASSERT_STAYS(C, E, 1, 0);
}

START_TEST(unchanged_field_is_not_sent_again) {
    stage();
    spawn(W, E, 10, 0);
    set_text(W, E, 0, "unchanged");
    settle();
    forbid_on_the_wire(C, "unchanged");
    for (uint8_t tick = 1; tick <= 20; tick++) {
        set_text(W, E, 0, "unchanged");
        set_text(W, E, 31, tick % 2 ? "odd" : "even");
        MUST(ambit_worker_set_flags(W->api, E, tick));
        run_ticks(1);
    }
    settle();
    ck_assert(has_text(C, E, 0, "unchanged") && has_text(C, E, 31, "even"));
    ck_assert_int_eq(seen(C, E)->flags, 20);
}

START_TEST(empty_field_differs_from_a_removed_one) {
    stage();
    spawn(W, E, 10, 0);
    set_text(W, E, 0, "a");
    set_text(W, E, 1, "b");
    settle();
    set_text(W, E, 0, "");
    MUST(ambit_worker_remove_field(W->api, E, 1));
    settle();
    ck_assert(has_text(C, E, 0, "") && !has_field(C, E, 1));
}

static const char *largest_text(void) {
    static char text[LARGEST_BYTES + 1];
    for (size_t i = 0; i < LARGEST_BYTES; i++)
        text[i] = (char)('a' + random_below(26));
    return text;
}

START_TEST(largest_field_does_not_hold_up_poses) {
    fleet.worlds[0].client_budget = 20000;
    stage();
    spawn(W, E, 0, 0);
    spawn(W, F, 0, 5);
    settle();
    const char *text = largest_text();
    set_text(W, E, 0, text);
    ck_assert_int_eq(ambit_worker_set_field(W->api, E, 1, AMBIT_AUDIENCE_EVERYONE, 0, "x", 1), AMBIT_ELIMIT);
    int ticks = 0;
    for (; !has_field(C, E, 0) && ticks < 200; ticks++) {
        move(W, E, ticks * 0.1, 0);
        move(W, F, ticks * 0.1, 5);
        run_ticks(1);
        ck_assert_double_ge(seen(C, E)->pose.position.x, ticks * 0.1 - 0.15);
        ck_assert_double_ge(seen(C, F)->pose.position.x, ticks * 0.1 - 0.15);
    }
    ck_assert_int_gt(ticks, 40);
    ck_assert(has_text(C, E, 0, text));
}

START_TEST(large_field_that_changes_midway_arrives_whole_under_loss) {
    fleet.worlds[0].client_budget = 40000;
    stage();
    set_weather(C, (weather_t){.loss = 0.1, .duplication = 0.1, .reordering = 0.1, .delay_s = 0.03});
    spawn(W, E, 0, 0);
    settle();
    set_text(W, E, 0, largest_text());
    run_for(0.5);
    const char *text = largest_text();
    set_text(W, E, 0, text);
    RUN_UNTIL(has_text(C, E, 0, text));
}

START_TEST(large_field_stops_flowing_when_permission_is_lost) {
    static char text[LARGEST_BYTES + 1];
    fleet.worlds[0].client_budget = 20000;
    stage();
    spawn(W, E, 0, 0);
    settle();
    set_text(W, E, 0, memset(text, 's', LARGEST_BYTES));
    run_for(0.5);
    hide_from(W, E, PLAYER);
    RUN_WITHIN(0.5, !sees(C, E));
    forbid_on_the_wire(C, "ssssssssssssssss");
    settle();
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 0);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, all_see_me_my_party_sees_my_health_and_i_see_my_bag);
    tcase_add_test(tests, fields_follow_changes_of_owner_and_group);
    tcase_add_test(tests, unchanged_field_is_not_sent_again);
    tcase_add_test(tests, empty_field_differs_from_a_removed_one);
    tcase_add_test(tests, largest_field_does_not_hold_up_poses);
    tcase_add_test(tests, large_field_that_changes_midway_arrives_whole_under_loss);
    tcase_add_test(tests, large_field_stops_flowing_when_permission_is_lost);
}

// The view and its events, on scripted payloads.
#include "tests/client/scripted/scripted.h"

static void expect_closed(int error, const char *words) {
    ck_assert_int_eq(poll_client(), error);
    ck_assert_int_eq(heard.items[heard.count - 1].type, AMBIT_CLIENT_CLOSED);
    ck_assert_msg(strstr(ambit_client_reason(client), words), "%s", ambit_client_reason(client));
}

START_TEST(a_family_enters_in_one_poll_and_is_composed) {
    connect_client(1);
    STATE(A, {.handle = 1, .id = 10, .x = 5000},
          {.handle = 2, .parent = 1, .id = 11, .x = 1, .fields = {"hat"}},
          {.handle = 0, .parent = 2, .id = 12, .x = 0.5});
    poll_client();
    ck_assert_str_eq(story(), "+10 +11 11.0=hat +12");
    uint64_t ids[3];
    ambit_pose_t poses[3];
    ck_assert_int_eq(ambit_client_poses(client, ids, poses, 2), AMBIT_ECAPACITY);
    ck_assert_int_eq(ambit_client_poses(client, ids, poses, 3), 3);
    for (int i = 0; i < 3; i++)
        ck_assert_double_eq(poses[i].position.x, ((double[]){5000, 5001, 5001.5})[ids[i] - 10]);
}
END_TEST

START_TEST(updates_are_coalesced_and_show_the_latest_pose) {
    connect_client(1);
    STATE(A, {.id = 1});
    for (int x = 1; x <= 5; x++)
        send_pose(A, 0, x, world_ns());
    poll_client();
    ck_assert_str_eq(story(), "+1 ~1");
    ck_assert_double_eq(last_heard(AMBIT_CLIENT_UPDATE)->pose.position.x, 5);
    ck_assert_uint_eq(stats().updates_total, 5);
}
END_TEST

START_TEST(an_unread_update_survives_its_handle_being_reused) {
    connect_client(1);
    STATE(A, {.id = 1});
    send_pose(A, 0, 50, world_ns());
    send_leave(A, 0, AMBIT_LEAVE_DESTROYED);
    STATE(A, {.id = 2, .x = -7});
    poll_client();
    ck_assert_str_eq(story(), "+1 ~1 -1:destroyed +2");
    ck_assert_double_eq(last_heard(AMBIT_CLIENT_UPDATE)->pose.position.x, 50);
}
END_TEST

START_TEST(no_update_names_a_parent_before_its_enter) {
    connect_client(1);
    STATE(A, {.id = 1});
    send_pose(A, 0, 3, world_ns());
    STATE(A, {.handle = 1, .id = 2}, {.id = 1, .parent = 1});
    poll_client();
    ck_assert_str_eq(story(), "+1 ~1 +2 ~1");
    size_t first = 0;
    while (heard.items[first].type != AMBIT_CLIENT_UPDATE)
        first++;
    ck_assert_uint_eq(heard.items[first].parent, 0);
    ck_assert_uint_eq(last_heard(AMBIT_CLIENT_UPDATE)->parent, 2);
}
END_TEST

START_TEST(ignored_events_are_not_queued) {
    options.ignored_events = 1 << AMBIT_CLIENT_UPDATE | 1 << AMBIT_CLIENT_SNAPSHOT;
    connect_client(1);
    STATE(A, {.id = 1});
    send_pose(A, 0, 3, world_ns());
    poll_client();
    ck_assert_str_eq(story(), "+1");
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_SNAPSHOT), 0);
    ck_assert_double_eq(x_of(1), 3);
}
END_TEST

START_TEST(a_full_queue_refuses_payloads_aloud_and_without_acks) {
    options.max_events = 4;
    connect_client(1);
    STATE(A, {.id = 1}, {.handle = 1, .id = 2}, {.handle = 2, .id = 3}, {.handle = 3, .id = 4});
    ambit_client_poll(client);
    uint16_t taken = A->ack.newest;
    send_pose(A, 0, 3, world_ns());
    for (int i = 0; i < 20; i++, now_ns += 10 * AMB_MS)
        ambit_client_poll(client);
    ck_assert_uint_eq(stats().payloads_unacknowledged_total, 1);
    ck_assert_uint_eq(A->ack.newest, taken);
    ck_assert_ptr_nonnull(strstr(last_log, "max_events"));
    poll_client();
    send_pose(A, 0, 4, world_ns());
    poll_client();
    ck_assert_str_eq(story(), "+1 +2 +3 +4 ~1");
}
END_TEST

START_TEST(a_move_after_a_rest_of_half_the_ticks_arrives) {
    connect_client(1);
    STATE(A, {.id = 1, .resting = true});
    A->tick += 0x90000000;
    send_pose(A, 0, 3, world_ns());
    poll_client();
    ck_assert_double_eq(x_of(1), 3);
}
END_TEST

START_TEST(a_field_may_be_abandoned_midway) {
    connect_client(1);
    STATE(A, {.id = 1, .fields = {"old"}});
    send_message(A, AMB_MESSAGE_FIELD, "\0\0\5\0ab", 6);
    send_message(A, AMB_MESSAGE_FIELD, "\0\0\5\0wx", 6);
    send_message(A, AMB_MESSAGE_FIELD, "\0\0\5\2yz", 6);
    send_message(A, AMB_MESSAGE_FIELD, "\0\0\0\0", 4);
    poll_client();
    ck_assert_str_eq(story(), "+1 1.0=old 1.0=wxyz 1.0=gone");
    ck_assert_int_eq(ambit_client_get_field(client, 1, 0, NULL), AMBIT_ENOTFOUND);
}
END_TEST

START_TEST(an_event_from_before_the_enter_is_dropped) {
    connect_client(1);
    STATE(A, {.id = 1});
    const uint8_t event[11] = {1, 42};
    A->tick -= 2;
    send_section(A, AMB_SECTION_EVENT, event, sizeof event);
    poll_client();
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_EVENT), 0);
    send_section(A, AMB_SECTION_EVENT, event, sizeof event);
    poll_client();
    ck_assert_uint_eq(last_heard(AMBIT_CLIENT_EVENT)->number, 42);
}
END_TEST

START_TEST(another_world_makes_everything_leave_children_first) {
    connect_client(1);
    STATE(A, {.handle = 1, .id = 1}, {.handle = 2, .id = 2, .parent = 1});
    strcpy(world.name, "dungeon/42");
    world.serial++;
    send_world(A);
    STATE(A, {.id = 1});
    poll_client();
    ck_assert_str_eq(story(), "+1 +2 -2:world-changed -1:world-changed +1");
    ck_assert_uint_eq(count_heard(AMBIT_CLIENT_WORLD), 2);
}
END_TEST

START_TEST(contradictions_close_the_client) {
    connect_client(1);
    STATE(A, {.handle = 1, .id = 1}, {.handle = 2, .id = 2, .parent = 1});
    ck_assert_int_eq(poll_client(), 0);
    const stated_t wrong[] = {
        {.handle = 3, .id = 1},              // an id under a second handle
        {.handle = 1, .id = 3},              // a handle in use
        {.handle = 3, .id = 3, .parent = 9}, // no such parent
        {.handle = 1, .id = 1, .parent = 2}, // a cycle
    };
    if (_i < 4)
        send_entities(A, &wrong[_i], 1);
    else if (_i < 6)
        send_leave(A, _i == 4 ? 1 : 9, AMBIT_LEAVE_HIDDEN); // before its child; unknown
    else if (_i == 6)
        send_message(A, AMB_MESSAGE_FIELD, "\1\0\5\2yz", 6); // the second part alone
    else
        send_section(A, AMB_SECTION_SEGMENT, (uint8_t[]){(uint8_t)A->segment, 0, 3, 255, 255, 255, 255, 15},
                     8); // 4 GiB
    expect_closed(AMBIT_EPROTOCOL, "10.0.0.1:7400 broke the protocol");
    ck_assert_uint_eq(ambit_client_entity_count(client), 2);
}
END_TEST

START_TEST(a_view_beyond_max_entities_closes_with_the_limit) {
    options.max_entities = 2;
    connect_client(1);
    STATE(A, {.id = 1}, {.handle = 1, .id = 2});
    ck_assert_int_eq(poll_client(), 0);
    STATE(A, {.handle = _i ? 4000000 : 2, .id = 3});
    expect_closed(AMBIT_ELIMIT, "max_entities, which is 2");
}
END_TEST

START_TEST(the_other_profile_closes_the_client) {
    options.profile = AMBIT_PROFILE_COMPACT;
    open_client(1);
    await_hello(A);
    send_world(A);
    expect_closed(AMBIT_EPROFILE, "compact");
}
END_TEST

START_TEST(floats_in_a_large_world_follow_the_policy) {
    options.float_policy = (ambit_float_policy_t)_i;
    connect_client(1);
    int expected = _i == AMBIT_FLOATS_ERROR ? AMBIT_EFLOAT : 0;
    ck_assert_int_eq(ambit_client_set_focif(client, &(ambit_focusf_t){.kind = AMBIT_FOCUS_FOLLOW}, 1), 0);
    ck_assert_int_eq(ambit_client_set_focif(client, &(ambit_focusf_t){.kind = AMBIT_FOCUS_DISC}, 1),
                     expected);
    ck_assert_int_eq(strstr(last_log, "floats") != NULL, _i == AMBIT_FLOATS_WARN);
    *last_log = 0;
    ck_assert_int_eq(ambit_client_posesf(client, NULL, NULL, 0), expected);
    ck_assert_str_eq(last_log, "");
}
END_TEST

START_TEST(float_foci_are_judged_once_the_world_is_known) {
    options.float_policy = AMBIT_FLOATS_ERROR;
    world.format.profile = _i ? AMBIT_PROFILE_LARGE : AMBIT_PROFILE_COMPACT;
    open_client(1);
    ck_assert_int_eq(ambit_client_set_focif(client, &(ambit_focusf_t){.kind = AMBIT_FOCUS_DISC}, 1), 0);
    await_hello(A);
    send_world(A);
    ck_assert_int_eq(poll_client(), _i ? AMBIT_EFLOAT : 0);
}
END_TEST

START_TEST(another_world_starts_without_the_old_seat) {
    static const uint8_t seat[] = {5,    0,    0, 0, 0, 0, 0,
                                   0x59, 0x40, 1, 1, 0, 0, 0}; // avatar, 100 m, free focus, tag
    ambit_client_world_t info = {.size = sizeof info};
    connect_client(1);
    send_message(A, AMB_MESSAGE_SEAT, seat, sizeof seat);
    poll_client();
    ck_assert(!ambit_client_get_world(client, &info) && info.max_radius_m == 100 && info.free_focus);
    strcpy(world.name, "dungeon/1");
    send_world(A);
    poll_client();
    ck_assert(!ambit_client_get_world(client, &info) && !info.avatar && !info.max_radius_m &&
              !info.free_focus);
}
END_TEST

START_TEST(a_shorter_struct_is_refused_and_not_written) {
    connect_client(1);
    ambit_client_stats_t old = {.size = offsetof(ambit_client_stats_t, payloads_received_total),
                                .payloads_received_total = 77};
    ck_assert_int_eq(ambit_client_get_stats(client, &old), AMBIT_ESIZE);
    ck_assert_uint_eq(old.bytes_received_total, 0);
    ck_assert_uint_eq(old.payloads_received_total, 77);
    ck_assert_int_eq(ambit_client_get_stats(client, &(ambit_client_stats_t){0}), AMBIT_EINVAL);
}
END_TEST

START_TEST(setting_foci_does_not_move_the_data_of_events) {
    // Every size in turn, so that one of them leaves the queue's storage just full.
    connect_client(1);
    for (size_t size = 11; size < 1000; size += 8) {
        uint8_t sent[1000] = {0};
        send_message(A, AMB_MESSAGE_EVENT, sent, size);
        send_message(A, AMB_MESSAGE_EVENT, sent, 11);
        send_view(A, true, (uint8_t)A->jump);
        ambit_client_poll(client);
        ambit_client_event_t first, second;
        while (ambit_client_next_event(client, &first) && first.type != AMBIT_CLIENT_EVENT)
            continue;
        ck_assert(ambit_client_view_is_complete(client));
        ambit_client_set_foci(client, &(ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = size}, 1);
        while (ambit_client_next_event(client, &second) && second.type != AMBIT_CLIENT_EVENT)
            continue;
        ck_assert_uint_lt((uintptr_t)second.data - (uintptr_t)first.data, size + 2 * sizeof first);
        run_ms(100);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, another_world_starts_without_the_old_seat);
    use_script(tests);
    tcase_add_test(tests, a_family_enters_in_one_poll_and_is_composed);
    tcase_add_test(tests, updates_are_coalesced_and_show_the_latest_pose);
    tcase_add_test(tests, an_unread_update_survives_its_handle_being_reused);
    tcase_add_test(tests, no_update_names_a_parent_before_its_enter);
    tcase_add_test(tests, ignored_events_are_not_queued);
    tcase_add_test(tests, a_full_queue_refuses_payloads_aloud_and_without_acks);
    tcase_add_test(tests, a_move_after_a_rest_of_half_the_ticks_arrives);
    tcase_add_test(tests, a_field_may_be_abandoned_midway);
    tcase_add_test(tests, an_event_from_before_the_enter_is_dropped);
    tcase_add_test(tests, another_world_makes_everything_leave_children_first);
    tcase_add_loop_test(tests, contradictions_close_the_client, 0, 8);
    tcase_add_loop_test(tests, a_view_beyond_max_entities_closes_with_the_limit, 0, 2);
    tcase_add_test(tests, the_other_profile_closes_the_client);
    tcase_add_loop_test(tests, floats_in_a_large_world_follow_the_policy, 0, 3);
    tcase_add_loop_test(tests, float_foci_are_judged_once_the_world_is_known, 0, 2);
    tcase_add_test(tests, a_shorter_struct_is_refused_and_not_written);
    tcase_add_test(tests, setting_foci_does_not_move_the_data_of_events);
}

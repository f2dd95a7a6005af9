// The limits on a player, as the gateway keeps them against a client that does not.
// In a loop test, _i is 0 at the limit and 1 just past it.
#include "tests/limits/rig/forgery.h"
#include "tests/limits/rig/raw_client.h"

enum { KIB = 1024, MOST_BYTES = 64 * KIB, UNKNOWN_SECTION = 200 };

static uint8_t zeros[MOST_BYTES + KIB];

static void stage_raw_client_that(bool is_returning) {
    stage_servers();
    W->makes_avatars = true;
    raw_connect(PLAYER);
    raw_say_hello(is_returning);
    fleet.after_step = raw_acknowledge;
    run_for(1.5); // a full second's worth of upload is in hand again
}

static void stage_raw_client(void) {
    stage_raw_client_that(false);
}

static void expect(int is_past, refusal_t reason, const char *limit) {
    run_ticks(4);
    ck_assert_int_eq(raw_count_told(limit) > 0, is_past);
    ck_assert_uint_eq(refusals(reason), (size_t)is_past);
}

static void send_payload_of(size_t size) {
    uint8_t payload[AMB_PAYLOAD_BYTES + 1] = {0};
    amb_writer_t writer = amb_writer(payload, size);
    amb_write_u8(&writer, UNKNOWN_SECTION);
    amb_write_varint(&writer, size - 3);
    raw_send(payload, size);
}

START_TEST(payload_has_1200_bytes) {
    stage_raw_client();
    send_payload_of(1200 + (size_t)_i);
    expect(_i, REFUSED_client_protocol, "limit of 1200");
}

static void send_input(uint32_t number, uint64_t entity, size_t size) {
    uint8_t payload[AMB_PAYLOAD_BYTES];
    amb_writer_t writer = amb_writer(payload, sizeof payload);
    amb_input_writer_t section;
    amb_begin_inputs(&section, &writer, false);
    ck_assert(amb_write_input(&section, &(amb_input_t){number, entity, .data = zeros, .size = size}));
    amb_end_inputs(&section);
    raw_send(payload, amb_writer_size(&writer));
}

START_TEST(input_has_256_bytes) {
    stage_raw_client();
    send_input(1, 0, 256 + (size_t)_i);
    expect(_i, REFUSED_client_protocol, "limit of 256");
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_INPUT), !_i);
}

static void say_message(uint64_t number, uint64_t entity, size_t size) {
    static uint8_t bytes[MOST_BYTES + KIB];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_game_message_head(&body, &(amb_game_message_t){.number = number, .entity = entity});
    amb_write_bytes(&body, zeros, size);
    raw_say(AMB_MESSAGE_MESSAGE, bytes, amb_writer_size(&body));
}

START_TEST(shot_has_64_targets) {
    stage_raw_client();
    uint8_t payload[AMB_PAYLOAD_BYTES], targets[5 + 65] = {0, 0, 0, (uint8_t)(2 * (64 + _i)), 1};
    amb_writer_t writer = amb_writer(payload, sizeof payload);
    amb_input_writer_t section;
    amb_begin_inputs(&section, &writer, false);
    ck_assert(
        amb_write_input(&section, &(amb_input_t){1, .targets = targets, .targets_size = 69 + (size_t)_i}));
    amb_end_inputs(&section);
    raw_send(payload, amb_writer_size(&writer));
    expect(_i, REFUSED_client_protocol, "malformed");
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_INPUT), !_i);
}
END_TEST

START_TEST(inputs_that_repeat_their_data_in_two_bytes_are_charged_in_full) {
    fleet.gateway_options.limits.client_upload = 16 * KIB;
    stage_raw_client();
    run_for(1);
    uint8_t payload[AMB_PAYLOAD_BYTES];
    amb_writer_t writer = amb_writer(payload, sizeof payload);
    amb_input_writer_t section;
    amb_begin_inputs(&section, &writer, false);
    for (uint32_t number = 1; number <= 400; number++)
        ck_assert(amb_write_input(&section, &(amb_input_t){number, .data = zeros, .size = 256}));
    amb_end_inputs(&section);
    raw_send(payload, amb_writer_size(&writer));
    run_ticks(4);
    size_t taken = count_news(W, AMBIT_WORKER_INPUT);
    ck_assert_msg(taken > 40 && taken * 256 < 16 * KIB, "%zu inputs were taken", taken);
}
END_TEST

START_TEST(message_has_64_kib) {
    stage_raw_client();
    say_message(1, 0, MOST_BYTES + (_i == 2 ? 100 : (size_t)_i)); // one far too long is refused by its header
    expect(_i > 0, REFUSED_client_protocol, "limit of 65536");
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), !_i);
}

START_TEST(client_has_8_foci) {
    stage_raw_client();
    uint8_t body[2 + 9 * AMB_MAX_FOCUS_BYTES];
    amb_writer_t writer = amb_writer(body, sizeof body);
    amb_write_varint(&writer, 1);
    amb_write_u8(&writer, (uint8_t)(8 + _i));
    amb_focus_t focus = {AMBIT_FOCUS_DISC, .radius_m = 10};
    for (int i = 0; i < 8 + _i; i++)
        amb_write_focus(&writer, &focus);
    raw_say(AMB_MESSAGE_FOCI, body, amb_writer_size(&writer));
    expect(_i, REFUSED_client_protocol, "limit of 8");
}

START_TEST(upload_counts_64_bytes_more_for_each_payload) {
    fleet.gateway_options.limits.client_upload = 10 * (1000 + 64);
    stage_raw_client();
    fleet.after_step = NULL;
    run_ticks(2);
    for (int i = 0; i < 10; i++)
        send_payload_of(i ? 1000 : 1000 + (size_t)_i);
    expect(_i, REFUSED_client_rate, "limits.client_upload (10640");
}

// No worker has linked, so its messages wait.
static void stage_raw_client_without_a_seat(void) {
    fleet.gateway_options.limits.client_upload = 4096 * KIB;
    G = add_gateway();
    raw_connect(PLAYER);
    raw_say_hello(false);
    fleet.after_step = raw_acknowledge;
}

// The next message is read at once or, past a limit, once the worker has made room. None is lost either way.
static void expect_one_more_message(int is_past, uint64_t number, size_t taken_before, size_t refused) {
    run_for(0.2);
    ck_assert(raw_was_read());
    say_message(number, 0, 0);
    run_for(0.2);
    ck_assert_int_eq(raw_was_read(), !is_past);
    W = add_worker("first");
    RUN_UNTIL(count_news(W, AMBIT_WORKER_MESSAGE) >= taken_before &&
              refusals(REFUSED_client_input) == refused);
    run_for(2);
    if (is_past)
        say_message(number, 0, 0);
    run_for(0.5);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), taken_before + 1);
    ck_assert_uint_eq(refusals(REFUSED_client_protocol), 0);
}

START_TEST(stream_is_read_while_at_most_1_mib_of_messages_is_unconfirmed) {
    stage_raw_client_without_a_seat();
    for (uint64_t number = 1; number <= 16; number++)
        say_message(number, 0, MOST_BYTES - 32 + (size_t)(number == 16 && _i));
    expect_one_more_message(_i, 17, 16, 0);
}

START_TEST(stream_is_read_until_messages_wait_for_4096_targets) {
    size_t targets = 4095 + (size_t)_i;
    stage_raw_client_without_a_seat();
    for (uint64_t number = 1; number <= targets; number++)
        say_message(number, number, 0);
    expect_one_more_message(_i, targets + 1, 0, targets);
}

START_TEST(input_is_read_until_4096_entities_have_had_some_in_5_s) {
    fleet.gateway_options.limits.client_upload = 4096 * KIB;
    stage_raw_client();
    for (uint32_t number = 1; number <= 4095 + (uint32_t)_i; number++)
        send_input(number, AVATAR + number, 0);
    send_input(5000, 0, 0);
    run_for(6);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_INPUT), !_i);
    send_input(5000, 0, 0);
    run_ticks(4);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_INPUT), 1);
}

START_TEST(message_numbers_rise) {
    stage_raw_client();
    say_message(5, 0, 0);
    run_ticks(4);
    say_message(6 - (uint64_t)_i, 0, 0);
    expect(_i > 0, REFUSED_client_protocol, "a message's number must rise");
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), _i ? 1 : 2);
}

START_TEST(heard_has_1024_cursors) {
    stage_raw_client_that(true);
    uint8_t bytes[1025 * AMB_MAX_CURSOR_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    for (uint64_t source = 1; source <= 1024 + (uint64_t)_i; source++)
        amb_write_cursor(&body, (amb_cursor_t){source, UINT64_MAX});
    raw_say(AMB_MESSAGE_HEARD, bytes, amb_writer_size(&body));
    expect(_i, REFUSED_client_protocol, "limit of 1024");
}

static void ask_for_a_token(void) {
    raw_acknowledge();
    raw_say(AMB_MESSAGE_RENEW, NULL, 0);
}

// Every token starts with netcode's version. The gateway looks every 50 ms for those that are due.
START_TEST(resume_tokens_come_once_a_second_however_often_they_are_asked_for) {
    stage_raw_client();
    fleet.after_step = ask_for_a_token;
    RUN_UNTIL(raw_count_told(AMB_NETCODE_VERSION) == 2);
    run_for(_i ? 1.06 : 0.98);
    ck_assert_uint_eq(raw_count_told(AMB_NETCODE_VERSION), 2 + (size_t)_i);
}

START_TEST(player_and_group_go_up_to_2_to_the_63_less_1) {
    uint64_t player = (uint64_t)INT64_MAX + (_i == 1), group = (uint64_t)INT64_MAX + (_i == 2);
    ambit_claims_t claims = claims_in_group(player, group);
    ambit_token_options_t options = ambit_token_defaults();
    options.key = ambit_dev_key();
    options.gateways = "127.0.0.1:7400";
    options.claims = &claims;
    uint8_t token[AMBIT_TOKEN_BYTES];
    char reason[AMBIT_TOKEN_REASON_BYTES] = "";
    int error = ambit_token_make(&options, token, reason, sizeof reason);
    ck_assert_msg(_i ? error && strstr(reason, "2^63") : !error, "%s", reason);
    if (_i)
        return;
    stage_servers();
    spawn(W, E, 0, 0);
    restrict_to(W, E, group);
    ck_assert(sees(join(claims), E));
    ck_assert_uint_eq(nth_news(W, AMBIT_WORKER_PLAYER_JOINED, 0)->player, player);
}

START_TEST(reason_is_cut_at_511_bytes) {
    stage();
    char reason[513] = "";
    memset(reason, 'r', 511 + (size_t)_i);
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, reason));
    RUN_UNTIL(C->journal.closed);
    reason[511] = 0;
    ck_assert_str_eq(ambit_client_reason(C->api) + strlen("kicked: "), reason);
}

START_TEST(exact_poses_come_back_for_the_16_entities_steered_last) {
    size_t steered = 16 + (size_t)_i;
    stage();
    spawn_ring(W, 1, steered, 0, 50);
    for (uint64_t id = 1; id <= steered; id++)
        MUST(ambit_worker_set_owner(W->api, id, PLAYER));
    settle();
    W->idle = true;
    for (uint64_t id = 1; id <= steered; id++)
        ck_assert_int_gt(ambit_client_send_input(C->api, id, NULL, 0), 0);
    RUN_UNTIL(count_news(W, AMBIT_WORKER_INPUT) == steered);
    W->idle = false;
    run_for(1);
    uint32_t entities = 0;
    for (size_t i = 0; i < count_heard(C, AMBIT_CLIENT_CONTROL); i++)
        entities |= 1u << nth_heard(C, AMBIT_CLIENT_CONTROL, i)->event.entity;
    ck_assert_uint_eq(entities, 0xffffu << (1 + _i));
}

void add_tests(TCase *tests) {
    cap_memory_and_time(128, 60);
    use_fleet(tests);
    tcase_add_loop_test(tests, payload_has_1200_bytes, 0, 2);
    tcase_add_loop_test(tests, input_has_256_bytes, 0, 2);
    tcase_add_loop_test(tests, shot_has_64_targets, 0, 2);
    tcase_add_test(tests, inputs_that_repeat_their_data_in_two_bytes_are_charged_in_full);
    tcase_add_loop_test(tests, message_has_64_kib, 0, 3);
    tcase_add_loop_test(tests, client_has_8_foci, 0, 2);
    tcase_add_loop_test(tests, upload_counts_64_bytes_more_for_each_payload, 0, 2);
    tcase_add_loop_test(tests, stream_is_read_while_at_most_1_mib_of_messages_is_unconfirmed, 0, 2);
    tcase_add_loop_test(tests, stream_is_read_until_messages_wait_for_4096_targets, 0, 2);
    tcase_add_loop_test(tests, input_is_read_until_4096_entities_have_had_some_in_5_s, 0, 2);
    tcase_add_loop_test(tests, message_numbers_rise, 0, 3);
    tcase_add_loop_test(tests, heard_has_1024_cursors, 0, 2);
    tcase_add_loop_test(tests, resume_tokens_come_once_a_second_however_often_they_are_asked_for, 0, 2);
    tcase_add_loop_test(tests, player_and_group_go_up_to_2_to_the_63_less_1, 0, 3);
    tcase_add_loop_test(tests, reason_is_cut_at_511_bytes, 0, 2);
    tcase_add_loop_test(tests, exact_poses_come_back_for_the_16_entities_steered_last, 0, 2);
}

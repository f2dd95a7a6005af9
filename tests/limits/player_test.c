// The limits on a player, as the gateway keeps them against a client that does not.
// In a loop test, _i is 0 at the limit and 1 just past it.
#include "tests/limits/rig/forgery.h"
#include "tests/limits/rig/raw_client.h"

enum { KIB = 1024, MOST_BYTES = 64 * KIB, UNKNOWN_SECTION = 200 };

static uint8_t zeros[MOST_BYTES + KIB];

static void stage_raw_client(void) {
    stage_servers();
    W->makes_avatars = true;
    raw_connect(PLAYER);
    raw_say_hello();
    fleet.after_step = raw_acknowledge;
    run_for(1.5); // a full second's worth of upload is in hand again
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

START_TEST(input_has_256_bytes) {
    stage_raw_client();
    uint8_t payload[AMB_PAYLOAD_BYTES];
    amb_writer_t writer = amb_writer(payload, sizeof payload);
    size_t rest = 1 + 8 + 256 + (size_t)_i; // the avatar, the time and the data
    amb_begin_section(&writer, AMB_SECTION_INPUT, 4 + rest);
    amb_write_u32(&writer, 1);
    amb_write_bytes(&writer, zeros, rest);
    raw_send(payload, amb_writer_size(&writer));
    expect(_i, REFUSED_client_protocol, "limit of 256");
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_INPUT), !_i);
}

static void say_message_of(size_t size) {
    raw_say(AMB_MESSAGE_MESSAGE, zeros, 1 + size); // after entity 0, which is the seat's holder
}

START_TEST(message_has_64_kib) {
    stage_raw_client();
    say_message_of(MOST_BYTES + (_i == 2 ? 100 : (size_t)_i)); // one far too long is refused by its header
    expect(_i > 0, REFUSED_client_protocol, "limit of 65536");
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), !_i);
}

START_TEST(client_has_8_foci) {
    stage_raw_client();
    uint8_t body[2 + 9 * AMB_MAX_FOCUS_BYTES];
    amb_writer_t writer = amb_writer(body, sizeof body);
    amb_write_varint(&writer, 1);
    amb_write_u8(&writer, (uint8_t)(8 + _i));
    ambit_focus_t focus = disc(0, 0, 10);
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

START_TEST(messages_of_256_kib_wait_for_the_seat) {
    fleet.gateway_options.limits.client_upload = 1024 * KIB;
    G = add_gateway();
    raw_connect(PLAYER);
    raw_say_hello();
    fleet.after_step = raw_acknowledge;
    for (int i = 0; i < 4; i++)
        say_message_of(MOST_BYTES);
    if (_i)
        say_message_of(100);
    W = add_worker("first");
    RUN_UNTIL(count_news(W, AMBIT_WORKER_MESSAGE) == 4);
    expect(_i, REFUSED_client_input, "256 KiB");
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), 4);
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
    tcase_add_loop_test(tests, message_has_64_kib, 0, 3);
    tcase_add_loop_test(tests, client_has_8_foci, 0, 2);
    tcase_add_loop_test(tests, upload_counts_64_bytes_more_for_each_payload, 0, 2);
    tcase_add_loop_test(tests, messages_of_256_kib_wait_for_the_seat, 0, 2);
    tcase_add_loop_test(tests, resume_tokens_come_once_a_second_however_often_they_are_asked_for, 0, 2);
    tcase_add_loop_test(tests, player_and_group_go_up_to_2_to_the_63_less_1, 0, 3);
    tcase_add_loop_test(tests, reason_is_cut_at_511_bytes, 0, 2);
    tcase_add_loop_test(tests, exact_poses_come_back_for_the_16_entities_steered_last, 0, 2);
}

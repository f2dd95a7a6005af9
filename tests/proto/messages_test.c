// Each message against bytes worked out from docs/client-protocol.md: written, read back, cut short and
// spoiled.
#include "proto/messages.h"
#include "proto/payload.h"
#include "proto/token.h"
#include "tests/support/suite.h"

#include <ambit/error.h>

#define BYTES(literal) (literal), sizeof(literal) - 1
#define TIME "\x08\x07\x06\x05\x04\x03\x02\x01"
#define ID "\x18\x17\x16\x15\x14\x13\x12\xf1"
#define F64_ZERO "\0\0\0\0\0\0\0\0"
#define F64_ONE "\0\0\0\0\0\0\xf0\x3f"
#define F64_TWO "\0\0\0\0\0\0\0\x40"
#define F32_ONE "\0\0\x80\x3f"
#define F32_TWO "\0\0\0\x40"

static const int64_t TIME_NS = 0x0102030405060708;
static const uint64_t RANDOM_ID = 0xf112131415161718;
static const amb_pose_format_t FORMAT = {AMBIT_PROFILE_COMPACT, AMB_CODEC_CELL, 1, AMBIT_ROTATION_YAW, 8, 2};

static uint8_t bytes[2 * AMB_MAX_MESSAGE_BYTES];
static amb_writer_t writer;
static amb_reader_t reader;

static amb_writer_t *fresh(size_t capacity) {
    writer = amb_writer(bytes, capacity);
    return &writer;
}

static amb_reader_t *over(const void *data, size_t size) {
    reader = amb_reader(data, size);
    return &reader;
}

static amb_reader_t *written(void) {
    ck_assert(!writer.failed);
    return over(bytes, amb_writer_size(&writer));
}

// Returns a reader over what was written.
static amb_reader_t *wrote(const char *expected, size_t size) {
    ck_assert_uint_eq(amb_writer_size(&writer), size);
    ck_assert_mem_eq(bytes, expected, size);
    return written();
}

// Likewise, over the body of the one section that was written.
static amb_reader_t *wrote_section(const char *expected, size_t size) {
    amb_reader_t payload = *wrote(expected, size);
    uint8_t type;
    ck_assert(amb_next_section(&payload, &type, &reader) && !amb_reader_left(&payload));
    return &reader;
}

// The read that has just been made took everything, and fails on each prefix that is shorter than `needed`.
#define CHECK_CUTS(needed, read)                                                                             \
    do {                                                                                                     \
        ck_assert(!reader.failed && !amb_reader_left(&reader));                                              \
        const uint8_t *whole = reader.bytes;                                                                 \
        for (size_t cut = 0, end = (needed); cut < end; cut++) {                                             \
            over(whole, cut);                                                                                \
            (void)(read);                                                                                    \
            ck_assert_msg(reader.failed, "%zu bytes pass", cut);                                             \
        }                                                                                                    \
    } while (0)

#define CHECK_REFUSED(read) ck_assert(((void)(read), reader.failed))

START_TEST(hello_names_its_codecs_and_skips_unknown_ones) {
    amb_write_hello(fresh(AMB_MAX_HELLO_BYTES),
                    &(amb_hello_t){2, AMBIT_PROFILE_COMPACT, AMB_ALL_CODECS, true, RANDOM_ID, 300});
    amb_hello_t hello = amb_read_hello(wrote(BYTES("\2\2\3\4cell\5exact\6source\1" ID "\xac\2")));
    ck_assert(hello.version == 2 && hello.profile == AMBIT_PROFILE_COMPACT && hello.codecs == 7 &&
              hello.is_returning && hello.sender == RANDOM_ID && hello.attempt == 300);
    CHECK_CUTS(reader.size, amb_read_hello(&reader));

    hello = amb_read_hello(over(BYTES("\2\0\2\3new\5exact\0" ID "\1")));
    ck_assert(!reader.failed && hello.codecs == 1 << AMB_CODEC_EXACT && !hello.is_returning);
    ck_assert(amb_read_hello(over(BYTES("\3"))).version == 3 && !reader.failed);
    CHECK_REFUSED(amb_read_hello(over(BYTES("\2\3\0\0" ID "\1"))));
}
END_TEST

START_TEST(foci_are_limited_in_count_and_kind) {
    amb_foci_message_t foci = {300,
                               2,
                               {{.kind = AMBIT_FOCUS_FOLLOW, .entity = 5, .radius_m = 1},
                                {.kind = AMBIT_FOCUS_DISC, .center = {1, 0, 2}, .radius_m = 2}}};
    amb_write_foci(fresh(AMB_MAX_FOCI_BYTES), &foci);
    foci = amb_read_foci(wrote(BYTES("\xac\2\2\2\5" F64_ONE "\1" F64_ONE F64_ZERO F64_TWO F64_TWO)));
    ck_assert(foci.jump_number == 300 && foci.count == 2 && foci.items[0].entity == 5 &&
              foci.items[1].center.z == 2);
    CHECK_CUTS(reader.size, amb_read_foci(&reader));

    ck_assert(amb_read_foci(over(BYTES("\0\11"))).count == 9 && reader.failed);
    CHECK_REFUSED(amb_read_foci(over(BYTES("\0\1\4" F64_ZERO F64_ZERO F64_ZERO F64_ZERO F64_ZERO F64_ZERO))));
}
END_TEST

START_TEST(a_game_message_runs_to_the_end) {
    amb_write_game_message_head(
        fresh(32), &(amb_game_message_t){.number = 5, .entity = 300, .world_serial = 200, .tag = 0x10001});
    amb_write_bytes(&writer, BYTES("use"));
    amb_game_message_t message = amb_read_game_message(wrote(BYTES("\5\xac\2\xc8\x81\x80\4use")));
    ck_assert(message.number == 5 && message.entity == 300 && message.world_serial == 200 &&
              message.tag == 0x10001 && message.size == 3 && message.data == bytes + 7);
    CHECK_CUTS(7, amb_read_game_message(&reader));
    CHECK_REFUSED(amb_read_game_message(over(BYTES("\0\1\1\0use")))); // number 0
}
END_TEST

START_TEST(receipt_and_cursor_come_back_as_written) {
    amb_write_receipt(fresh(AMB_MAX_RECEIPT_BYTES), (amb_receipt_t){300, AMBIT_ENOTFOUND});
    amb_receipt_t receipt = amb_read_receipt(wrote(BYTES("\xac\2\7")));
    ck_assert(receipt.number == 300 && receipt.error == AMBIT_ENOTFOUND);
    CHECK_CUTS(reader.size, amb_read_receipt(&reader));
    ck_assert(!amb_read_receipt(over(BYTES("\1\0"))).error && !reader.failed);

    amb_write_cursor(fresh(AMB_MAX_CURSOR_BYTES), (amb_cursor_t){RANDOM_ID, 300});
    amb_cursor_t cursor = amb_read_cursor(wrote(BYTES(ID "\xac\2")));
    ck_assert(cursor.source == RANDOM_ID && cursor.number == 300);
    CHECK_CUTS(reader.size, amb_read_cursor(&reader));
}
END_TEST

START_TEST(a_world_needs_a_valid_format_and_tick_rate) {
    amb_world_message_t sent = {9, "arena", 7, FORMAT, 2, 1, true};
    amb_write_world(fresh(AMB_MAX_WORLD_BYTES), &sent);
    amb_world_message_t world =
        amb_read_world(wrote(BYTES("\11\5arena\7\2\4cell" F64_ONE "\2\10\2" F64_TWO F64_ONE "\1")));
    ck_assert_str_eq(world.name, "arena");
    ck_assert(world.serial == 9 && world.player == 7 && world.tick_rate == 2 && world.jump_distance_m == 1 &&
              world.format.rotation_bits == 8 && world.format.vertical_drop == 2 && world.has_ended);
    CHECK_CUTS(reader.size, amb_read_world(&reader));

    CHECK_REFUSED(
        amb_read_world(over(BYTES("\11\5arena\7\2\4cell" F64_ONE "\2\10\2" F64_ZERO F64_ONE "\0"))));
    CHECK_REFUSED(amb_read_world(over(BYTES("\11\5arena\7\2\3new" F64_ONE "\2\10\2" F64_TWO F64_ONE "\0"))));
}
END_TEST

START_TEST(seat_view_and_move_on_come_back_as_written) {
    amb_write_seat(fresh(AMB_MAX_SEAT_BYTES), &(amb_seat_info_t){300, 2, true, 0x81020304});
    amb_seat_info_t seat = amb_read_seat(wrote(BYTES("\xac\2" F64_TWO "\1\4\3\2\x81")));
    ck_assert(seat.avatar == 300 && seat.max_radius_m == 2 && seat.free_focus && seat.tag == 0x81020304);
    CHECK_CUTS(reader.size, amb_read_seat(&reader));

    amb_write_view(fresh(AMB_MAX_VIEW_BYTES), &(amb_view_message_t){true, 300});
    amb_view_message_t view = amb_read_view(wrote(BYTES("\1\xac\2")));
    ck_assert(view.complete && view.jump_number == 300);
    CHECK_CUTS(reader.size, amb_read_view(&reader));

    amb_write_move_on(fresh(AMB_MAX_MOVE_ON_BYTES), AMB_MOVE_LOST_HOLDER);
    ck_assert(amb_read_move_on(wrote(BYTES("\1"))) == AMB_MOVE_LOST_HOLDER);
    amb_write_move_on(fresh(AMB_MAX_MOVE_ON_BYTES), AMB_MOVE_PLACEMENT);
    ck_assert(amb_read_move_on(wrote(BYTES("\2"))) == AMB_MOVE_PLACEMENT);
    amb_write_move_on(fresh(AMB_MAX_MOVE_ON_BYTES), AMB_MOVE_DRAIN);
    ck_assert(amb_read_move_on(wrote(BYTES(""))) == AMB_MOVE_DRAIN && !reader.failed);
}
END_TEST

START_TEST(notice_and_close_carry_an_error_and_a_text) {
    amb_write_notice(fresh(AMB_MAX_NOTICE_BYTES), AMBIT_EKICKED, "idle");
    amb_notice_t notice = amb_read_notice(wrote(BYTES("\30\4idle")));
    ck_assert(notice.error == AMBIT_EKICKED && !strcmp(notice.text, "idle"));
    CHECK_CUTS(reader.size, amb_read_notice(&reader));

    ck_assert(!amb_write_close_section(fresh(7), AMBIT_EKICKED, "idle") && !writer.bit);
    ck_assert(amb_write_close_section(fresh(8), AMBIT_EKICKED, "idle"));
    ck_assert_int_eq(amb_read_close(wrote_section(BYTES("\10\6\30\4idle"))).error, AMBIT_EKICKED);
    ck_assert_int_eq(amb_read_close(over(BYTES("\0\0"))).error, AMBIT_ESHUTDOWN);
}
END_TEST

START_TEST(urls_are_texts_in_a_row) {
    amb_write_url(fresh(32), "wss://a,", 7);
    amb_write_url(&writer, "ws://b:1", 8);
    wrote(BYTES("\7wss://a\10ws://b:1"));
}
END_TEST

START_TEST(a_resume_token_travels_without_its_last_zeros) {
    uint8_t token[AMBIT_TOKEN_BYTES], copy[AMBIT_TOKEN_BYTES];
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 1;
    amb_token_terms_t terms = {.key = (uint8_t[AMBIT_KEY_BYTES]){1},
                               .gateways = &(amb_address_list_t){1, {{{10, 0, 0, 1}, 7400, AMB_IPV4}}},
                               .claims = &claims,
                               .lifetime_s = 30,
                               .timeout_s = 10};
    ck_assert_int_eq(amb_token_make(&terms, token, NULL, 0), 0);
    amb_write_resume_token(fresh(AMB_MAX_RESUME_TOKEN_BYTES), token);
    ck_assert_uint_le(amb_writer_size(&writer), 1089 + 4 + 7 + 64); // up to the end of the two keys
    memset(copy, 0xff, sizeof copy);
    amb_read_resume_token(written(), copy);
    ck_assert(!reader.failed);
    ck_assert_mem_eq(copy, token, sizeof token);

    CHECK_REFUSED(amb_read_resume_token(over(bytes, AMBIT_TOKEN_BYTES + 1), copy));
    CHECK_REFUSED(amb_read_resume_token(over(BYTES("not a token")), copy));
}
END_TEST

START_TEST(entities_has_a_tick_then_records_with_their_fields) {
    amb_write_entities_head(fresh(AMB_ENTITIES_HEAD_BYTES), 0x01020304);
    ck_assert_uint_eq(amb_read_entities_head(wrote(BYTES("\4\3\2\1"))), 0x01020304);
    CHECK_CUTS(reader.size, amb_read_entities_head(&reader));

    amb_entity_record_t record = {.handle = 3,
                                  .parent_handle = 2,
                                  .id = 300,
                                  .birth = 0x0102,
                                  .kind = 5,
                                  .flags = 6,
                                  .teleports = 7,
                                  .traits = AMB_TRAIT_CHILD,
                                  .field_count = 1,
                                  .time_ns = 99,
                                  .pose = {{1, -1, 2}, {0x20}}};
    amb_write_entity_record(fresh(AMB_MAX_ENTITY_RECORD_BYTES), &FORMAT, &record, 100);
    record = amb_read_entity_record(wrote(BYTES("\3\xac\2\2\1\5\6\7\4\2\1\2\1\4\x20\1")), &FORMAT, 100);
    ck_assert(record.handle == 3 && record.id == 300 && record.birth == 0x0102 && record.parent_handle == 2 &&
              record.time_ns == 99 && record.pose.steps[1] == -1 && record.field_count == 1);
    CHECK_CUTS(reader.size, amb_read_entity_record(&reader, &FORMAT, 100));
    CHECK_REFUSED(amb_read_entity_record(over(BYTES("\3\0\2\1\5\6\7\0\1\2\1\4\x20\1")), &FORMAT, 0)); // id 0
    CHECK_REFUSED(
        amb_read_entity_record(over(BYTES("\3\1\2\1\5\6\7\0\1\2\1\4\x20\41")), &FORMAT, 0)); // 33 fields

    amb_write_record_field(fresh(32), &(amb_record_field_t){31, (const uint8_t *)"hat", 3});
    amb_record_field_t field = amb_read_record_field(wrote(BYTES("\37\3hat")));
    ck_assert(field.index == 31 && field.size == 3 && field.data == bytes + 2);
    CHECK_CUTS(reader.size, amb_read_record_field(&reader));
    CHECK_REFUSED(amb_read_record_field(over(BYTES("\40\3hat"))));
    memcpy(bytes, (const uint8_t[]){0, 0x81, 0x80, 4}, 4); // 65,537 bytes
    CHECK_REFUSED(amb_read_record_field(over(bytes, sizeof bytes)));
}
END_TEST

START_TEST(a_leave_has_a_handle_in_range_and_a_gateways_cause) {
    amb_write_leaves_head(fresh(AMB_LEAVES_HEAD_BYTES), TIME_NS);
    ck_assert_int_eq(amb_read_leaves_head(wrote(BYTES(TIME))), TIME_NS);
    CHECK_CUTS(reader.size, amb_read_leaves_head(&reader));

    amb_write_leave(fresh(AMB_MAX_LEAVE_BYTES), (amb_leave_t){AMB_MAX_HANDLES - 1, AMBIT_LEAVE_HIDDEN});
    amb_leave_t leave = amb_read_leave(wrote(BYTES("\xff\xff\xff\1\3")));
    ck_assert(leave.handle == AMB_MAX_HANDLES - 1 && leave.cause == AMBIT_LEAVE_HIDDEN);
    CHECK_CUTS(reader.size, amb_read_leave(&reader));
    CHECK_REFUSED(amb_read_leave(over(BYTES("\x80\x80\x80\2\1"))));
    CHECK_REFUSED(amb_read_leave(over(BYTES("\1\0"))));
    CHECK_REFUSED(amb_read_leave(over(BYTES("\1\4"))));
    amb_write_leave(fresh(AMB_MAX_LEAVE_BYTES), (amb_leave_t){1, AMBIT_LEAVE_OCCLUDED});
    ck_assert_int_eq(amb_read_leave(wrote(BYTES("\1\6"))).cause, AMBIT_LEAVE_OCCLUDED);
    CHECK_REFUSED(amb_read_leave(over(BYTES("\1\7"))));
}
END_TEST

START_TEST(a_field_part_lies_within_its_value) {
    amb_write_field_part_head(fresh(32),
                              &(amb_field_part_t){.handle = 7, .index = 31, .whole_size = 4, .offset = 2});
    amb_write_bytes(&writer, BYTES("yz"));
    amb_field_part_t part = amb_read_field_part(wrote(BYTES("\7\37\5\2yz")));
    ck_assert(part.handle == 7 && part.index == 31 && !part.removed && part.whole_size == 4 &&
              part.offset == 2 && part.size == 2 && part.data == bytes + 4);
    CHECK_CUTS(4, amb_read_field_part(&reader));

    amb_write_field_part_head(fresh(32), &(amb_field_part_t){.handle = 7, .removed = true});
    ck_assert(amb_read_field_part(wrote(BYTES("\7\0\0\0"))).removed && !reader.failed);
    ck_assert(!amb_read_field_part(over(BYTES("\7\0\1\0"))).removed && !reader.failed); // an empty value
    CHECK_REFUSED(amb_read_field_part(over(BYTES("\7\40\5\2yz"))));
    CHECK_REFUSED(amb_read_field_part(over(BYTES("\7\0\5\3yz"))));
    CHECK_REFUSED(amb_read_field_part(over(BYTES("\7\0\5\5"))));
    CHECK_REFUSED(amb_read_field_part(over(BYTES("\7\0\x82\x80\4\0")))); // 65,537 bytes
}
END_TEST

START_TEST(an_event_has_one_body_as_a_message_and_as_a_section) {
    amb_event_message_t event = {300, 5, TIME_NS, (const uint8_t *)"pow", 3, 9};
    amb_write_event_head(fresh(AMB_MAX_EVENT_HEAD_BYTES), &event);
    wrote(BYTES("\xac\2\5" TIME "\11"));
    ck_assert(!amb_write_event_section(fresh(16), &event) && !writer.bit);
    ck_assert(amb_write_event_section(fresh(17), &event));
    event = amb_read_event(wrote_section(BYTES("\6\17\xac\2\5" TIME "\11pow")));
    ck_assert(event.entity == 300 && event.kind == 5 && event.time_ns == TIME_NS && event.number == 9 &&
              event.size == 3 && !memcmp(event.data, "pow", 3));
    CHECK_CUTS(12, amb_read_event(&reader));

    ck_assert(amb_read_event(over(bytes + 2, 12 + AMB_MAX_MESSAGE_BYTES)).size == 65536 && !reader.failed);
    CHECK_REFUSED(amb_read_event(over(bytes + 2, 12 + AMB_MAX_MESSAGE_BYTES + 1)));
}
END_TEST

static amb_input_reader_t inputs;

static bool write_inputs(size_t capacity, const amb_input_t *list, size_t count, bool has_earlier) {
    amb_input_writer_t section;
    amb_begin_inputs(&section, fresh(capacity), has_earlier);
    while (count && amb_write_input(&section, list))
        list++, count--;
    amb_end_inputs(&section);
    return !count;
}

static amb_input_t first_input(amb_reader_t *body) {
    inputs = (amb_input_reader_t){0};
    amb_read_input(&inputs, body);
    return inputs.input;
}

START_TEST(later_inputs_of_a_section_are_differences_and_their_numbers_skip_zero) {
    const amb_input_t list[] = {{UINT32_MAX, 0, 5, (const uint8_t *)"north", 5, NULL, 0},
                                {1, 0, 4, (const uint8_t *)"north", 5, NULL, 0},
                                {2, 9, 6, (const uint8_t *)"forty", 5, (const uint8_t *)"xy", 2},
                                {3, 9, 6, (const uint8_t *)"", 0, NULL, 0}};
    ck_assert(write_inputs(100, list, 4, true));
    first_input(wrote_section(BYTES("\4\32\xff\xff\xff\xff\5\12\5north"
                                    "\0\1"
                                    "\32\4\11\21fy\2xy"
                                    "\4\0\0")));
    for (size_t i = 0; i < 4; i++) {
        const amb_input_t *read = &inputs.input;
        ck_assert(inputs.has_earlier && read->number == list[i].number && read->entity == list[i].entity &&
                  read->shown_ns == list[i].shown_ns && read->size == list[i].size &&
                  read->targets_size == list[i].targets_size &&
                  !memcmp(read->data, list[i].data, read->size));
        ck_assert_int_eq(amb_read_input(&inputs, &reader), i < 3);
    }
    ck_assert(!reader.failed);
}
END_TEST

START_TEST(targets_that_were_drawn_alike_share_their_times) {
    const int64_t step = 25000;
    const amb_chord_t near = {TIME_NS - step, TIME_NS - 3 * step, TIME_NS + 2 * step, 9 * step};
    const amb_chord_t held = {TIME_NS + step, TIME_NS + step, TIME_NS + step, 0};
    amb_drawn_targets_t targets = {3, {{5, near}, {2, held}, {6, near}}};
    targets.items[2].chord.from_ns += step / 3;
    amb_write_targets(fresh(100), &targets, TIME_NS);
    wrote(BYTES("\2\4\5\5\11\12\2"
                "\1\0\0\2\7"));
    ck_assert(amb_read_targets(bytes, 12, TIME_NS, &targets) && targets.count == 3);
    ck_assert(!memcmp(amb_targets_find(&targets, 6), &near, sizeof near));
    ck_assert(!memcmp(amb_targets_find(&targets, 2), &held, sizeof held));
    ck_assert_ptr_null(amb_targets_find(&targets, 3));
    for (size_t cut = 1; cut < 12; cut++)
        ck_assert_int_eq(amb_read_targets(bytes, cut, TIME_NS, &targets), cut == 7);
    for (uint8_t count = 64; count <= 65; count++) {
        uint8_t many[5 + 65] = {0, 0, 0, (uint8_t)(2 * count), 1};
        ck_assert_int_eq(amb_read_targets(many, 5u + count, 0, &targets), count == 64);
    }
    ck_assert(!amb_read_targets((const uint8_t *)"\0\0\x80\x80\x80\x80\10\2\2", 9, 0, &targets));
}
END_TEST

START_TEST(an_input_has_a_number_above_zero_and_its_ack_repeats_it) {
    const amb_input_t input = {2, 300, 64, (const uint8_t *)"up", 2, NULL, 0};
    ck_assert(!write_inputs(14, &input, 1, false) && !writer.bit);
    ck_assert(write_inputs(15, &input, 1, false));
    amb_input_t read = first_input(wrote_section(BYTES("\4\14\2\0\0\0\6\x80\1\xac\2\2up")));
    ck_assert(read.number == 2 && read.entity == 300 && read.shown_ns == 64 && read.size == 2 &&
              !memcmp(read.data, "up", 2) && !inputs.has_earlier);
    CHECK_CUTS(12, first_input(&reader));
    CHECK_REFUSED(first_input(over(BYTES("\0\0\0\0\0\0"))));
    CHECK_REFUSED(first_input(over(BYTES("\1\0\0\0\x20\0"))));
    CHECK_REFUSED(first_input(over(BYTES("\1\0\0\0\14\0\0"))));

    ck_assert(!amb_write_input_ack_section(fresh(5), 2) && !writer.bit);
    ck_assert(amb_write_input_ack_section(fresh(6), 2));
    ck_assert_uint_eq(amb_read_input_ack(wrote_section(BYTES("\5\4\2\0\0\0"))), 2);
    CHECK_CUTS(reader.size, amb_read_input_ack(&reader));
}
END_TEST

START_TEST(a_control_has_a_finite_exact_pose_whatever_the_codec) {
    amb_control_t control = {7, 2, TIME_NS, {{1, 2, 1}, {2, 9}}};
    ck_assert(!amb_write_control_section(fresh(30), &FORMAT, &control) && !writer.bit);
    ck_assert(amb_write_control_section(fresh(31), &FORMAT, &control));
    control = amb_read_control(wrote_section(BYTES("\7\35\7\2\0\0\0" TIME F32_ONE F32_TWO F32_ONE F32_TWO)),
                               &FORMAT);
    ck_assert(control.entity == 7 && control.last_input == 2 && control.time_ns == TIME_NS &&
              control.pose.position.y == 2 && control.pose.rotation[0] == 2 && control.pose.rotation[1] == 0);
    CHECK_CUTS(reader.size, amb_read_control(&reader, &FORMAT));
    CHECK_REFUSED(
        amb_read_control(over(BYTES("\7\2\0\0\0" TIME "\0\0\xc0\x7f" F32_TWO F32_ONE F32_TWO)), &FORMAT));

    amb_pose_format_t large = {AMBIT_PROFILE_LARGE, AMB_CODEC_CELL, 1, AMBIT_ROTATION_NONE, 8, 2};
    ck_assert(amb_write_control_section(fresh(64), &large, &control));
    wrote_section(BYTES("\7\45\7\2\0\0\0" TIME F64_ONE F64_TWO F64_ONE));
}
END_TEST

START_TEST(the_largest_of_each_message_fits_its_constant) {
    const uint32_t handle = AMB_MAX_HANDLES - 1;
    amb_foci_message_t foci = {.jump_number = UINT64_MAX, .count = AMB_MAX_FOCI};
    for (int i = 0; i < AMB_MAX_FOCI; i++)
        foci.items[i].kind = AMBIT_FOCUS_BOX;
    amb_write_foci(fresh(AMB_MAX_FOCI_BYTES), &foci);
    written();
    amb_write_game_message_head(
        fresh(AMB_MAX_GAME_MESSAGE_HEAD_BYTES),
        &(amb_game_message_t){.number = UINT64_MAX, .entity = UINT64_MAX, .tag = UINT32_MAX});
    written();
    amb_write_hello(fresh(AMB_MAX_HELLO_BYTES), &(amb_hello_t){.version = AMB_CLIENT_PROTOCOL_VERSION,
                                                               .codecs = AMB_ALL_CODECS,
                                                               .attempt = UINT64_MAX});
    written();
    amb_write_receipt(fresh(AMB_MAX_RECEIPT_BYTES), (amb_receipt_t){.number = UINT64_MAX});
    written();
    amb_write_cursor(fresh(AMB_MAX_CURSOR_BYTES), (amb_cursor_t){.number = UINT64_MAX});
    written();
    amb_world_message_t world = {.player = UINT64_MAX, .format.codec = AMB_CODEC_SOURCE};
    memset(world.name, 'w', sizeof world.name - 1);
    amb_write_world(fresh(AMB_MAX_WORLD_BYTES), &world);
    written();
    amb_write_seat(fresh(AMB_MAX_SEAT_BYTES), &(amb_seat_info_t){.avatar = UINT64_MAX});
    written();
    char text[AMB_TEXT_BYTES] = "";
    memset(text, 't', sizeof text - 1);
    amb_write_notice(fresh(AMB_MAX_NOTICE_BYTES), AMBIT_ELIMIT, text);
    written();
    const int64_t far = -((int64_t)1 << 51);
    amb_entity_record_t record = {.handle = handle,
                                  .parent_handle = handle,
                                  .id = UINT64_MAX,
                                  .traits = AMB_TRAIT_CHILD,
                                  .time_ns = INT64_MIN,
                                  .pose.steps = {far, far, far},
                                  .anchor = {far, far, far}};
    for (amb_codec_t codec = 0; codec < AMB_CODECS; codec++) {
        amb_pose_format_t format = {AMBIT_PROFILE_LARGE, codec, 1, AMBIT_ROTATION_QUATERNION, 16, 0};
        amb_write_entity_record(fresh(AMB_MAX_ENTITY_RECORD_BYTES), &format, &record, 0);
        written();
    }
    static const uint8_t value[AMB_MAX_FIELD_BYTES];
    amb_write_record_field(fresh(AMB_MAX_RECORD_FIELD_HEAD_BYTES + sizeof value),
                           &(amb_record_field_t){.data = value, .size = sizeof value});
    written();
    amb_write_field_part_head(
        fresh(AMB_MAX_FIELD_PART_HEAD_BYTES),
        &(amb_field_part_t){.handle = handle, .whole_size = sizeof value, .offset = sizeof value});
    written();
    amb_write_event_head(
        fresh(AMB_MAX_EVENT_HEAD_BYTES),
        &(amb_event_message_t){.entity = UINT64_MAX, .kind = UINT64_MAX, .number = UINT64_MAX});
    written();
    amb_write_view(fresh(AMB_MAX_VIEW_BYTES), &(amb_view_message_t){.jump_number = UINT64_MAX});
    written();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, hello_names_its_codecs_and_skips_unknown_ones);
    tcase_add_test(tests, foci_are_limited_in_count_and_kind);
    tcase_add_test(tests, a_game_message_runs_to_the_end);
    tcase_add_test(tests, receipt_and_cursor_come_back_as_written);
    tcase_add_test(tests, a_world_needs_a_valid_format_and_tick_rate);
    tcase_add_test(tests, seat_view_and_move_on_come_back_as_written);
    tcase_add_test(tests, notice_and_close_carry_an_error_and_a_text);
    tcase_add_test(tests, urls_are_texts_in_a_row);
    tcase_add_test(tests, a_resume_token_travels_without_its_last_zeros);
    tcase_add_test(tests, entities_has_a_tick_then_records_with_their_fields);
    tcase_add_test(tests, a_leave_has_a_handle_in_range_and_a_gateways_cause);
    tcase_add_test(tests, a_field_part_lies_within_its_value);
    tcase_add_test(tests, an_event_has_one_body_as_a_message_and_as_a_section);
    tcase_add_test(tests, later_inputs_of_a_section_are_differences_and_their_numbers_skip_zero);
    tcase_add_test(tests, targets_that_were_drawn_alike_share_their_times);
    tcase_add_test(tests, an_input_has_a_number_above_zero_and_its_ack_repeats_it);
    tcase_add_test(tests, a_control_has_a_finite_exact_pose_whatever_the_codec);
    tcase_add_test(tests, the_largest_of_each_message_fits_its_constant);
}

// The decoder against tests/golden, whose format generate.py describes. Then the same payloads, damaged.
#include "tests/client/scripted/scripted.h"

#include "base/map.h"

#include <inttypes.h>
#include <math.h>

enum { FILES = 3 * 4 * 2, LINE_BYTES = 4096, DAMAGED_RUNS = 40 };

static char *rest; // of the line
static double position_tolerance, rotation_tolerance, absolute_tolerance;

static FILE *open_golden(int index) {
    static const char *const codecs[] = {"cell", "exact", "source"}, *const profiles[] = {"large", "compact"};
    static const char *const rotations[] = {"none", "yaw", "look", "quaternion"};
    char path[LINE_BYTES];
    snprintf(path, sizeof path, "%s/%s-%s-%s.txt", GOLDEN_FOLDER, codecs[index / 8], rotations[index / 2 % 4],
             profiles[index % 2]);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "cannot open %s", path);
    return file;
}

static bool is_next(const char *word) {
    bool found = !strncmp(rest, word, strlen(word));
    rest += found ? strlen(word) + 1 : 0;
    return found;
}

static uint64_t integer(void) {
    return strtoull(rest, &rest, 10);
}

static double real(void) {
    return strtod(rest, &rest);
}

static size_t hex(uint8_t bytes[AMB_PAYLOAD_BYTES]) {
    size_t size = 0;
    for (rest += strspn(rest, " -"); *rest > ' '; rest += 2)
        bytes[size++] = (uint8_t)strtoul((char[]){rest[0], rest[1], 0}, NULL, 16);
    return size;
}

static void expect_bytes(const uint8_t *data, size_t size) {
    uint8_t expected[AMB_PAYLOAD_BYTES];
    ck_assert_uint_eq(size, hex(expected));
    ck_assert_mem_eq(data, expected, size);
}

static void expect_position(ambit_vec3_t position, double tolerance) {
    ck_assert_double_le(fabs(position.x - real()), tolerance);
    ck_assert_double_le(fabs(position.y - real()), tolerance);
    ck_assert_double_le(fabs(position.z - real()), tolerance);
}

static void expect_rotation(const float rotation[4]) {
    ambit_client_world_t info = {.size = sizeof info};
    ck_assert_int_eq(ambit_client_get_world(client, &info), 0);
    double same = 0, negated = 0;
    for (int i = 0; i < 4; i++) {
        double expected = real();
        same = fmax(same, fabs(remainder(rotation[i] - expected, 2 * M_PI)));
        negated = fmax(negated, fabs(rotation[i] + expected));
    }
    ck_assert_double_le(info.rotation == AMBIT_ROTATION_QUATERNION ? fmin(same, negated) : same,
                        rotation_tolerance);
}

static void expect_entity(void) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    ck_assert_int_eq(ambit_client_get_entity(client, integer(), &entity), 0);
    const uint64_t held[] = {
        entity.parent,  entity.wide_kind,         entity.flags,
        entity.resting, (uint64_t)entity.time_ns, (uint64_t)__builtin_popcount(entity.fields)};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        ck_assert_uint_eq(held[i], integer());
    expect_position(entity.local.position, position_tolerance);
    expect_rotation(entity.local.rotation);
    expect_position(entity.absolute.position, absolute_tolerance);
}

static void expect_field(void) {
    const uint8_t *data;
    uint64_t id = integer();
    int size = ambit_client_get_field(client, id, (uint32_t)integer(), &data);
    ck_assert_int_ge(size, 0);
    expect_bytes(data, (size_t)size);
}

static ambit_field_change_t latest_changes[8];
static size_t latest_change_count;

static void keep_changes(const ambit_client_event_t *event) {
    ck_assert_uint_le(event->change_count, sizeof latest_changes / sizeof *latest_changes);
    for (latest_change_count = 0; latest_change_count < event->change_count; latest_change_count++)
        latest_changes[latest_change_count] = event->changes[latest_change_count];
}

static void expect_changes(void) {
    for (size_t i = 0; i < latest_change_count; i++) {
        ck_assert_uint_eq(latest_changes[i].offset, integer());
        ck_assert_uint_eq(latest_changes[i].size, integer());
        ck_assert_uint_eq(latest_changes[i].old_size, integer());
    }
    ck_assert_msg(!strpbrk(rest, "0123456789"), "expected more changes: %s", rest);
}

static const char *next_listed_event(ambit_client_event_t *event) {
    static const char *const names[AMBIT_CLIENT_CLOSED + 1] = {[AMBIT_CLIENT_ENTER] = "enter",
                                                               [AMBIT_CLIENT_LEAVE] = "leave",
                                                               [AMBIT_CLIENT_EVENT] = "event",
                                                               [AMBIT_CLIENT_CONTROL] = "control"};
    while (ambit_client_next_event(client, event))
        if (names[event->type])
            return names[event->type];
        else if (event->type == AMBIT_CLIENT_FIELD)
            keep_changes(event);
    return NULL;
}

static void expect_event(void) {
    ambit_client_event_t event;
    const char *name = next_listed_event(&event);
    ck_assert_msg(name && is_next(name), "expected %s", rest);
    ck_assert_uint_eq(event.entity, integer());
    if (event.type == AMBIT_CLIENT_LEAVE)
        ck_assert_uint_eq(event.cause, integer());
    if (event.type != AMBIT_CLIENT_EVENT && event.type != AMBIT_CLIENT_CONTROL)
        return;
    ck_assert_uint_eq(event.number, integer());
    ck_assert_uint_eq((uint64_t)event.time_ns, integer());
    if (event.type == AMBIT_CLIENT_EVENT)
        expect_bytes(event.data, event.data_size);
    else
        expect_position(event.pose.position, 0);
}

static void follow_line(void) {
    uint8_t payload[AMB_PAYLOAD_BYTES];
    if (is_next("tolerance")) {
        position_tolerance = real();
        rotation_tolerance = real();
        absolute_tolerance = real();
    } else if (is_next("payload")) {
        send_raw(A, payload, hex(payload));
        ck_assert_msg(!ambit_client_poll(client), "%s", ambit_client_reason(client));
    } else if (is_next("heard")) {
        expect_event();
    } else if (is_next("view")) {
        ck_assert_ptr_null(next_listed_event(&(ambit_client_event_t){0}));
        ck_assert_uint_eq(ambit_client_entity_count(client), integer());
        ck_assert_uint_eq(ambit_client_view_is_complete(client), integer());
    } else if (is_next("entity")) {
        expect_entity();
    } else if (is_next("field")) {
        expect_field();
    } else if (is_next("changes")) {
        expect_changes();
    } else {
        ck_assert_msg(*rest == '#', "unknown line: %s", rest);
    }
}

START_TEST(golden_payloads_give_the_source_world) {
    FILE *file = open_golden(_i);
    open_client(1);
    await_hello(A);
    for (char line[LINE_BYTES]; (rest = fgets(line, sizeof line, file));)
        follow_line();
    fclose(file);
    ck_assert_uint_eq(stats().enters_total, 19);
}
END_TEST

// Returns the error that closed the client, or 0.
static int play_damaged(FILE *file, uint64_t seed) {
    open_client(1);
    await_hello(A);
    rewind(file);
    for (char line[LINE_BYTES]; (rest = fgets(line, sizeof line, file));) {
        uint8_t payload[AMB_PAYLOAD_BYTES];
        size_t size = is_next("payload") ? hex(payload) : 0;
        if (!size)
            continue;
        uint64_t luck = amb_mix64(++seed);
        if (luck % 4 == 0)
            payload[(luck >> 8) % size] = (uint8_t)(luck >> 40);
        send_raw(A, payload, luck % 32 == 1 ? 1 + (luck >> 8) % size : size);
        run_ms(30);
        ambit_client_frame_t frame = {.size = sizeof frame};
        ck_assert_int_eq(ambit_client_draw(client, &(ambit_camera_t){.size = sizeof(ambit_camera_t)}, &frame),
                         0);
    }
    int error = poll_client();
    ck_assert_uint_eq(stats().enters_total - stats().leaves_total, ambit_client_entity_count(client));
    ambit_client_close(client);
    client = NULL;
    return error;
}

START_TEST(damaged_payloads_close_the_client_or_pass) {
    FILE *file = open_golden(_i);
    int closed = 0;
    for (uint64_t run = 0; run < DAMAGED_RUNS; run++)
        closed += play_damaged(file, run << 32 | (uint64_t)_i << 16) == AMBIT_EPROTOCOL;
    fclose(file);
    ck_assert_int_gt(closed, 0);
}
END_TEST

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_loop_test(tests, golden_payloads_give_the_source_world, 0, FILES);
    tcase_add_loop_test(tests, damaged_payloads_close_the_client_or_pass, 0, FILES);
}

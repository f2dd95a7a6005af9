// The descriptor and the codec, against the bytes of an independent encoder.
#include "tests/support/suite.h"

#include "newer_schema.h"
#include "proto/schema/codec.h"
#include "sample_schema.h"

#include <jansson.h>
#include <math.h>
#include <sodium.h>

static json_t *vectors;
static ambit_schema_t *schema;
static ambit_schema_fault_t fault;
static uint8_t bytes[8192];

static void open_sample(void) {
    vectors = json_load_file(SCHEMA_FOLDER "/vectors.json", 0, NULL);
    ck_assert(vectors && !ambit_schema_open(sample_descriptor(), &schema, &fault));
}

static void close_sample(void) {
    ambit_schema_close(schema);
    json_decref(vectors);
}

static const char *text_of(const json_t *row, const char *key) {
    return json_string_value(json_object_get(row, key));
}

static size_t from_hex(const char *hex, uint8_t *out) {
    size_t size;
    ck_assert(!sodium_hex2bin(out, strlen(hex) / 2, hex, strlen(hex), NULL, &size, NULL));
    return size;
}

static ambit_schema_key_t key_of(const json_t *row) {
    const char *section = text_of(row, "section") ? text_of(row, "section") : "field";
    for (size_t i = 0; i < schema->items.count; i++)
        if (!strcmp(schema->items.items[i].name, text_of(row, "name")) &&
            !strcmp(AMB_SECTION_NAMES[schema->items.items[i].section], section))
            return SAMPLE_KEY(i + 1);
    ck_abort_msg("no %s %s", section, text_of(row, "name"));
}

// Lays out a JSON value as generated code would hold it. `value` starts as zeros.
static void fill(const amb_type_t *type, const json_t *json, uint8_t *value) {
    const char *text = json_string_value(json);
    if (type->form == AMBIT_FORM_BOOL)
        *value = json_is_true(json);
    if (type->form == AMBIT_FORM_INT)
        amb_store_int(type, value, json_integer_value(json));
    while (type->form == AMBIT_FORM_ENUM && strcmp(type->members[*(int32_t *)value].name, text) != 0)
        ++*(int32_t *)value;
    for (size_t i = 0;
         type->form >= AMBIT_FORM_FLOAT && type->form <= AMBIT_FORM_QUATERNION && i < type->value_bytes / 8;
         i++)
        ((double *)value)[i] =
            json_number_value(json_is_object(json) ? json_object_get(json, (char[]){"xyzw"[i], 0}) : json);
    if (type->form == AMBIT_FORM_ENTITY)
        *(uint64_t *)value = strtoull(text, NULL, 10);
    if (type->form == AMBIT_FORM_STRING)
        memcpy(value, text, strlen(text) + 1);
    if (type->form == AMBIT_FORM_BYTES)
        *(uint32_t *)value = (uint32_t)from_hex(text, value + type->elements_offset);
    for (size_t i = 0; type->form == AMBIT_FORM_STRUCT && i < type->count; i++)
        fill(type->members[i].type, json_object_get(json, type->members[i].name),
             value + type->members[i].value_offset);
    if (type->form >= AMBIT_FORM_LIST)
        *(uint32_t *)value = (uint32_t)json_array_size(json);
    for (size_t i = 0; i < json_array_size(json); i++)
        fill(type->element, json_array_get(json, i),
             value + type->elements_offset + i * type->element->value_bytes);
}

static bool is_near(json_t *a, json_t *b, double tolerance) {
    if (json_is_number(a) && json_is_number(b))
        return fabs(json_number_value(a) - json_number_value(b)) <= tolerance;
    bool near = json_is_object(a) || json_is_array(a)
                    ? json_object_size(a) == json_object_size(b) && json_array_size(a) == json_array_size(b)
                    : json_equal(a, b);
    const char *key;
    json_t *part;
    json_object_foreach(a, key, part) near &= is_near(part, json_object_get(b, key), tolerance);
    for (size_t i = 0; i < json_array_size(a); i++)
        near &= is_near(json_array_get(a, i), json_array_get(b, i), tolerance);
    return near;
}

static void assert_reads_as(ambit_schema_key_t key, size_t size, json_t *expected, double tolerance) {
    char text[4096];
    ck_assert_int_gt(ambit_schema_format(schema, key, bytes, size, text, sizeof text), 0);
    json_t *read = json_loads(text, JSON_DECODE_ANY, NULL);
    ck_assert_msg(is_near(expected, read, tolerance), "%s is not %s", text,
                  json_dumps(expected, JSON_ENCODE_ANY));
    json_decref(read);
}

#define EACH_ROW(list, row)                                                                                  \
    size_t place;                                                                                            \
    json_t *(row);                                                                                           \
    ck_assert_uint_gt(json_array_size(json_object_get(vectors, list)), 0);                                   \
    json_array_foreach(json_object_get(vectors, list), place, row)

START_TEST(descriptor_and_hash_are_the_golden_ones) {
    ambit_descriptor_t golden = {bytes, from_hex(text_of(vectors, "descriptor"), bytes)};
    ck_assert(amb_schema_is_of(schema, &golden));
    ck_assert_uint_eq(ambit_schema_hash(schema), strtoull(text_of(vectors, "hash"), NULL, 10));
}

START_TEST(values_encode_to_the_golden_bytes_and_back) {
    EACH_ROW("values", row) {
        const amb_type_t *type = amb_schema_item(schema, key_of(row))->type;
        uint8_t *value = calloc(type->value_bytes + 1, 1);
        fill(type, json_object_get(row, "given"), value);
        memset(bytes, 0xaa, sizeof bytes);
        int size =
            ambit_schema_encode(schema, key_of(row), value, type->value_bytes, bytes, sizeof bytes, &fault);
        ck_assert_msg(size >= 0, "%s", fault.text);
        char hex[1024];
        ck_assert_str_eq(sodium_bin2hex(hex, sizeof hex, bytes, (size_t)size), text_of(row, "hex"));
        assert_reads_as(key_of(row), (size_t)size, json_object_get(row, "value"), 0);
        free(value);
    }
}

START_TEST(other_versions_are_read_and_bad_bytes_are_named) {
    EACH_ROW("readings", row) {
        size_t size = from_hex(text_of(row, "hex"), bytes);
        const char *error = text_of(row, "error");
        ck_assert_int_eq(ambit_schema_decode(schema, key_of(row), bytes, size, NULL, 0, &fault),
                         error ? AMBIT_EVALUE : 0);
        if (error)
            ck_assert_msg(strstr(fault.text, error), "'%s' lacks '%s'", fault.text, error);
        else
            assert_reads_as(key_of(row), size, json_object_get(row, "value"), 0);
    }
}

START_TEST(each_member_is_mixed_in_its_own_way) {
    EACH_ROW("mixes", row) {
        uint8_t from[AMBIT_MAX_SAMPLED_BYTES], to[AMBIT_MAX_SAMPLED_BYTES];
        from_hex(text_of(row, "to"), to);
        ambit_blend_t blend = {from, to, (uint32_t)from_hex(text_of(row, "from"), from),
                               (float)json_number_value(json_object_get(row, "fraction"))};
        sample_motion_t value;
        size_t value_size = amb_schema_item(schema, key_of(row))->type->value_bytes;
        ck_assert_int_eq(ambit_schema_mix(schema, key_of(row), &blend, &value, value_size), 0);
        int size = ambit_schema_encode(schema, key_of(row), &value, value_size, bytes, sizeof bytes, NULL);
        assert_reads_as(key_of(row), (size_t)size, json_object_get(row, "value"), 0.003);
    }
}

START_TEST(safe_changes_pass_and_conflicts_are_named) {
    ambit_schema_t *base, *changed;
    ck_assert(!ambit_schema_open(&(ambit_descriptor_t){bytes, from_hex(text_of(vectors, "base"), bytes)},
                                 &base, NULL));
    EACH_ROW("changes", row) {
        ck_assert(!ambit_schema_open(
            &(ambit_descriptor_t){bytes, from_hex(text_of(row, "descriptor"), bytes)}, &changed, NULL));
        const char *conflict = text_of(row, "conflict");
        ck_assert_int_eq(ambit_schema_compare(changed, "b", base, "a", NULL), *conflict ? AMBIT_ESCHEMA : 0);
        ck_assert_int_eq(ambit_schema_compare(base, "a", changed, "b", &fault),
                         *conflict ? AMBIT_ESCHEMA : 0);
        ck_assert_msg(strstr(fault.text, conflict), "'%s' lacks '%s'", fault.text, conflict);
        ambit_schema_close(changed);
    }
    ambit_schema_close(base);
}

START_TEST(generated_struct_has_the_layout_that_the_library_assumes) {
    sample_dump_message_t dump = {.all = {.is_lit = true,
                                          .level = -3,
                                          .year = 2000,
                                          .debt = -5000000000,
                                          .depth = -20,
                                          .weapon = SAMPLE_WEAPON_RIFLE,
                                          .side = SAMPLE_EVERYTHING_SIDE_BLUE,
                                          .share = 0.3,
                                          .stick = {1, -1},
                                          .target = {1, 2, 3},
                                          .turn = {1, 0, 0, 0},
                                          .who = 9,
                                          .note = "hello",
                                          .blob = {2, {1, 255}},
                                          .corners = {{1, 2, 3}},
                                          .carried = {1, {{SAMPLE_WEAPON_PISTOL, 8}}},
                                          .names = {2, {"a", "bcd"}}}};
    sample_everything_scores_put(&dump.all.scores, "ann")->value = 70000;
    sample_everything_ammo_put(&dump.all.ammo, SAMPLE_WEAPON_ROCKET_LAUNCHER)->value = true;
    int size = sample_encode_dump_message(schema, &dump, bytes, sizeof bytes);
    char text[1024];
    ambit_schema_format(schema, ambit_schema_find(schema, AMBIT_SCHEMA_MESSAGE, SAMPLE_MESSAGE_DUMP), bytes,
                        (size_t)size, text, sizeof text);
    ck_assert_str_eq(
        text,
        "{\"all\":{\"is_lit\":true,\"level\":-3,\"year\":2000,\"debt\":-5000000000,\"depth\":-20,"
        "\"weapon\":\"rifle\",\"side\":\"blue\",\"share\":0.3,\"pitch\":0,\"stick\":{\"x\":1,\"y\":-1},"
        "\"target\":{\"x\":1,\"y\":2,\"z\":3},\"yaw\":0,\"turn\":{\"x\":1,\"y\":0,\"z\":0,\"w\":0},"
        "\"fine_turn\":{\"x\":0,\"y\":0,\"z\":0,\"w\":1},\"who\":\"9\",\"note\":\"hello\",\"blob\":\"01ff\","
        "\"corners\":[1,2,3],\"carried\":[{\"item\":\"pistol\",\"count\":8}],\"names\":[\"a\",\"bcd\"],"
        "\"scores\":[{\"key\":\"ann\",\"value\":70000}],"
        "\"ammo\":[{\"key\":\"rocket_launcher\",\"value\":true}]}}");
}

#define ASSERT_REFUSED(member, bad, message)                                                                 \
    do {                                                                                                     \
        sample_everything_t all = {.year = 2000};                                                            \
        memcpy(&all.member, &(bad), sizeof(bad));                                                            \
        ambit_schema_key_t key = ambit_schema_field(schema, SAMPLE_KIND_BOT, SAMPLE_FIELD_ALL);              \
        ck_assert_int_eq(ambit_schema_encode(schema, key, &all, sizeof all, bytes, sizeof bytes, &fault),    \
                         AMBIT_EVALUE);                                                                      \
        ck_assert_str_eq(fault.text, "the field all." message);                                              \
    } while (0)

START_TEST(value_out_of_range_is_refused_by_name) {
    ASSERT_REFUSED(level, (int32_t){13}, "level is 13, but must be from -3 to 12");
    ASSERT_REFUSED(weapon, (int32_t){-1}, "weapon is -1, but its enum has the values 0 to 2");
    ASSERT_REFUSED(share, (double){1.06}, "share is 1.06, but must be from 0 to 1");
    ASSERT_REFUSED(stick.y, (double){-2}, "stick has y -2, but must be from -1 to 1");
    ASSERT_REFUSED(pitch, (double){NAN}, "pitch holds NaN or an infinity");
    ASSERT_REFUSED(yaw, (double){INFINITY}, "yaw holds NaN or an infinity");
    ASSERT_REFUSED(turn.z, (double){NAN}, "turn holds NaN or an infinity");
    ASSERT_REFUSED(note, (char[13]){"thirteen byte"}, "note has more than 12 bytes");
    ASSERT_REFUSED(note, "\xff", "note is not UTF-8");
    ASSERT_REFUSED(blob.size, (uint32_t){6}, "blob has more than 5 bytes");
    ASSERT_REFUSED(corners.items[2], (int32_t){6}, "corners[2] is 6, but must be from 0 to 5");
    ASSERT_REFUSED(carried.count, (uint32_t){5}, "carried has 5 elements, but may have 4");
    ASSERT_REFUSED(scores.count, (uint32_t){2}, "scores has a key twice");
}

START_TEST(wrong_schema_size_or_room_is_refused) {
    ck_assert_int_eq(newer_encode_health_field(schema, 1, bytes, sizeof bytes), AMBIT_ESCHEMA);
    ck_assert_int_eq(sample_encode_health_field(NULL, 1, bytes, sizeof bytes), AMBIT_ESCHEMA);
    ck_assert_int_eq(ambit_schema_encode(schema, SAMPLE_KEY(1), bytes, 1, bytes, sizeof bytes, NULL),
                     AMBIT_ESCHEMA);
    ck_assert_int_eq(sample_encode_name_field(schema, "", bytes, SAMPLE_FIELD_NAME_MAX_BYTES - 1),
                     AMBIT_ECAPACITY);
}

START_TEST(change_of_one_entry_of_a_map_changes_only_its_bytes) {
    enum { ENTRY_BYTES = 8 + 1 + 2 };
    sample_orders_t orders = {0};
    for (uint64_t id = 1; id <= 200; id++)
        sample_orders_put(&orders, id * 1000003)->value.count = (int32_t)id;
    uint8_t before[SAMPLE_FIELD_ORDERS_MAX_BYTES];
    ck_assert_int_eq(sample_encode_orders_field(schema, &orders, before, sizeof before),
                     2 + 200 * ENTRY_BYTES);
    ck_assert(sample_orders_remove(&orders, 5 * 1000003) && !sample_orders_remove(&orders, 5 * 1000003));
    ck_assert_int_eq(sample_encode_orders_field(schema, &orders, bytes, sizeof bytes), 2 + 199 * ENTRY_BYTES);
    ck_assert_mem_eq(before + 2, bytes + 2, 4 * ENTRY_BYTES);
    ck_assert_mem_eq(before + 2 + 5 * ENTRY_BYTES, bytes + 2 + 5 * ENTRY_BYTES, 194 * ENTRY_BYTES);
    ck_assert_int_eq(sample_orders_find(&orders, 200 * 1000003)->value.count, 200);
}

START_TEST(kinds_are_found_by_id_within_their_counts) {
    int32_t variant;
    ck_assert_str_eq(ambit_schema_kind_name(schema, SAMPLE_KIND_ROCK + 4999, &variant), "rock");
    ck_assert_int_eq(variant, 4999);
    ck_assert(!strcmp(ambit_schema_kind_name(schema, SAMPLE_KIND_CRATE, &variant), "crate") && variant == -1);
    ck_assert(!ambit_schema_kind_name(schema, 999, NULL) && !ambit_schema_kind_name(schema, 6000, NULL));
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_sample, close_sample);
    tcase_add_test(tests, descriptor_and_hash_are_the_golden_ones);
    tcase_add_test(tests, values_encode_to_the_golden_bytes_and_back);
    tcase_add_test(tests, other_versions_are_read_and_bad_bytes_are_named);
    tcase_add_test(tests, each_member_is_mixed_in_its_own_way);
    tcase_add_test(tests, safe_changes_pass_and_conflicts_are_named);
    tcase_add_test(tests, generated_struct_has_the_layout_that_the_library_assumes);
    tcase_add_test(tests, value_out_of_range_is_refused_by_name);
    tcase_add_test(tests, wrong_schema_size_or_room_is_refused);
    tcase_add_test(tests, change_of_one_entry_of_a_map_changes_only_its_bytes);
    tcase_add_test(tests, kinds_are_found_by_id_within_their_counts);
}

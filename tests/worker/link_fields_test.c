// The field numbers that the commit writer has by hand, against worker_link.proto.
#include "proto/link_fields.h"
#include "proto/worker_link.pb-c.h"
#include "tests/support/suite.h"

static const struct {
    const ProtobufCMessageDescriptor *message;
    const char *name;
    unsigned number;
} fields[] = {
    {&amb__link__commit__descriptor, "time_ns", AMB_COMMIT_TIME},
    {&amb__link__commit__descriptor, "changes", AMB_COMMIT_CHANGES},
    {&amb__link__commit__descriptor, "more", AMB_COMMIT_MORE},
    {&amb__link__commit__descriptor, "stamp_ns", AMB_COMMIT_STAMP},
    {&amb__link__changes__descriptor, "world", AMB_CHANGES_WORLD},
    {&amb__link__changes__descriptor, "answers", AMB_CHANGES_ANSWERS},
    {&amb__link__changes__descriptor, "entities", AMB_CHANGES_ENTITIES},
    {&amb__link__changes__descriptor, "poses", AMB_CHANGES_POSES},
    {&amb__link__changes__descriptor, "applied", AMB_CHANGES_APPLIED},
    {&amb__link__changes__descriptor, "seats", AMB_CHANGES_SEATS},
    {&amb__link__changes__descriptor, "unseats", AMB_CHANGES_UNSEATS},
    {&amb__link__changes__descriptor, "events", AMB_CHANGES_EVENTS},
    {&amb__link__changes__descriptor, "removals", AMB_CHANGES_REMOVALS},
    {&amb__link__poses__descriptor, "ids", AMB_POSES_IDS},
    {&amb__link__poses__descriptor, "large", AMB_POSES_LARGE},
    {&amb__link__poses__descriptor, "compact", AMB_POSES_COMPACT},
    {&amb__link__poses__descriptor, "rotations", AMB_POSES_ROTATIONS},
    {&amb__link__poses__descriptor, "sampled", AMB_POSES_SAMPLED},
};

START_TEST(a_field_has_the_number_that_the_schema_gives_it) {
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(fields[_i].message, fields[_i].name);
    ck_assert_ptr_nonnull(field);
    ck_assert_uint_eq(field->id, fields[_i].number);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_field_has_the_number_that_the_schema_gives_it, 0,
                        sizeof fields / sizeof *fields);
}

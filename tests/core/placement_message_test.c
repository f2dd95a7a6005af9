// The bytes of a gateway's figures for placement, as proto/worker_link.proto states them.
#include "gateway/core/workers/placement_message.h"
#include "tests/support/suite.h"

static const uint8_t GOLDEN[] = {
    0x08, 1,                                                        // players
    0x12, 13, 2, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 3,                // samples: instance, along, level
    0x18, 5,                                                        // plan_number
    0x21, 9,  0, 0, 0, 0, 0, 0, 0,                                  // plan_author
    0x2a, 40,                                                       // ranges: instance, along, gateway
    0,    0,  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0, // the first
    2,    0,  0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, 0, 0, 0, 0, // the second
    0x30, 1,                                                        // held
};
enum { PLAYERS_AT = 1, LEVEL_AT = 16, FIRST_RANGE_AT = 30, SECOND_RANGE_AT = FIRST_RANGE_AT + RANGE_BYTES };

static bool read_figures(const uint8_t bytes[sizeof GOLDEN], placement_figures_t *figures) {
    Amb__Link__Placement *message = amb__link__placement__unpack(NULL, sizeof GOLDEN, bytes);
    ck_assert(message);
    *figures = (placement_figures_t){0};
    bool is_read = placement_from_message(message, figures);
    amb__link__placement__free_unpacked(message, NULL);
    return is_read;
}

START_TEST(figures_are_read_and_written_as_specified) {
    placement_figures_t figures;
    ck_assert(read_figures(GOLDEN, &figures));
    ck_assert(figures.takes_part && figures.is_held && figures.players == 1 && figures.sample_count == 1);
    spot_t sample = figures.samples[0];
    ck_assert(sample.instance == 2 && sample.along == 0x0807060504030201 && sample.level == 3);
    ck_assert(plan_is_same(figures.follows, (plan_name_t){5, 9}));
    ck_assert(plan_equals(&figures.plan, &(plan_t){2, {{.owner = 9}, {{.along = 256, .instance = 2}, 7}}}));

    listed_placement_t listed;
    const Amb__Link__Placement *message = placement_to_message(&figures, &listed);
    uint8_t bytes[sizeof GOLDEN];
    ck_assert_uint_eq(amb__link__placement__get_packed_size(message), sizeof bytes);
    amb__link__placement__pack(message, bytes);
    ck_assert_mem_eq(bytes, GOLDEN, sizeof bytes);
}

START_TEST(malformed_figures_are_refused) {
    static const struct {
        size_t at, size;
        uint8_t value;
    } DAMAGE[] = {{PLAYERS_AT, 1, 2},                 // a sample is missing
                  {LEVEL_AT, 1, CURVE_MAX_LEVEL + 1}, // a cell is wider than the curve
                  {FIRST_RANGE_AT, 1, 1},             // the plan does not start at zero
                  {SECOND_RANGE_AT, SPOT_BYTES, 0},   // it does not rise
                  {SECOND_RANGE_AT, 4, 0xff}};        // it passes the end
    uint8_t bytes[sizeof GOLDEN];
    memcpy(bytes, GOLDEN, sizeof bytes);
    memset(bytes + DAMAGE[_i].at, DAMAGE[_i].value, DAMAGE[_i].size);
    placement_figures_t figures;
    ck_assert(!read_figures(bytes, &figures));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, figures_are_read_and_written_as_specified);
    tcase_add_loop_test(tests, malformed_figures_are_refused, 0, 5);
}

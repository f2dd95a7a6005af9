// What other gateways can say for placement. A record is the figures of one of them, and a round passes after
// each. Figures that are read must be written the same again, and any plan made from them must be sound.
#include "tests/fuzz/support/fuzz.h"

#include "base/durations.h"
#include "gateway/core/placement/residence.h"
#include "gateway/core/workers/placement_message.h"

enum { OTHERS = 4, OWN_ID = 2, MAX_RECORDS = 64, CROWD = 10, SEEDS = 3, SEED_ROUNDS = 12 };
enum { ACTION_MEMBER = 0x03, ACTION_FULL = 0x04 };

static const uint64_t OTHER_IDS[OTHERS] = {1, 3, 4, UINT64_MAX};

static placement_t placement;
static placement_figures_t others[OTHERS];
static bool is_full[OTHERS];

static void pack(const placement_figures_t *figures, amb_buffer_t *bytes) {
    listed_placement_t listed;
    const Amb__Link__Placement *message = placement_to_message(figures, &listed);
    EXPECT(amb_array_reserve(bytes, amb__link__placement__get_packed_size(message) + 1));
    bytes->count = amb__link__placement__pack(message, bytes->items);
}

static bool is_same(ProtobufCBinaryData a, ProtobufCBinaryData b) {
    return a.len == b.len && (!a.len || !memcmp(a.data, b.data, a.len));
}

static void take(const fuzz_record_t *record) {
    Amb__Link__Placement *message = amb__link__placement__unpack(NULL, record->size, record->bytes);
    placement_figures_t figures = {0};
    if (message && placement_from_message(message, &figures)) {
        figures_validate(&figures);
        listed_placement_t listed;
        const Amb__Link__Placement *again = placement_to_message(&figures, &listed);
        EXPECT(is_same(again->samples, message->samples) && is_same(again->ranges, message->ranges));
        others[record->action & ACTION_MEMBER] = figures;
        is_full[record->action & ACTION_MEMBER] = record->action & ACTION_FULL;
    }
    amb__link__placement__free_unpacked(message, NULL);
}

static void list_members(void) {
    placement_members_t *members = &placement.members;
    members->count = 0;
    for (size_t i = 0; i < OTHERS; i++) {
        if (i == 1)
            members->items[members->count++] = (placement_member_t){OWN_ID, true, &placement.own};
        if (others[i].takes_part)
            members->items[members->count++] = (placement_member_t){OTHER_IDS[i], !is_full[i], &others[i]};
    }
}

static standpoint_t stand_at(double x) {
    static ambit_grid_t grid;
    grid = ambit_grid_uniform(64, true);
    standpoint_t standpoint = {curve_of("default", &grid, 100), {x, 0, 0}, .margin_m = 100};
    standpoint.spot = curve_locate(&standpoint.curve, standpoint.absolute, 0);
    return standpoint;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    placement = (placement_t){OWN_ID, CROWD, .own = {.takes_part = true}};
    memset(others, 0, sizeof others);
    standpoint_t player = stand_at(0);
    residence_t residence = residence_begin(false, 0);
    placement_take_samples(&placement, &player.spot, 1);
    amb_reader_t input = amb_reader(data, size);
    fuzz_record_t record;
    for (int64_t round = 1; round <= MAX_RECORDS && next_record(&input, &record); round++) {
        take(&record);
        list_members();
        placement_tend(&placement, AMB_SECOND, round * AMB_SECOND);
        placement_validate(&placement);
        const placement_member_t *home =
            residence_review(&residence, &placement, &player, round * AMB_SECOND);
        EXPECT(!home || (home->id != OWN_ID && home->admits));
    }
    return 0;
}

// The others have few players, or many, or the first of them has a plan.
bool make_seed(unsigned number, amb_buffer_t *seed) {
    amb_buffer_t bytes = {0};
    for (unsigned round = 0; number < SEEDS && round < SEED_ROUNDS; round++) {
        unsigned other = number == 2 ? round % OTHERS : 1 + round % (OTHERS - 1);
        placement = (placement_t){OTHER_IDS[other], .own = {.takes_part = true}};
        spot_t spots[2 * PLACEMENT_SAMPLES];
        size_t count = number ? 2 * PLACEMENT_SAMPLES : 5;
        for (size_t i = 0; i < count; i++)
            spots[i] = stand_at(40.0 * (double)(i * OTHERS + other)).spot;
        placement_take_samples(&placement, spots, count);
        if (number == 2)
            placement.own.follows = (plan_name_t){1, OTHER_IDS[0]};
        if (!other)
            placement.own.plan = (plan_t){2, {{.owner = OTHER_IDS[1]}, {spots[count - 1], OWN_ID}}};
        pack(&placement.own, &bytes);
        append_record(seed, (uint8_t)other, bytes.items, bytes.count);
    }
    amb_array_free(&bytes);
    return number < SEEDS;
}

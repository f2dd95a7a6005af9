// Views of every shape are scheduled and packed, and then read back as a client reads them.
#include "base/simd.h"
#include "gateway/core/replication/steps.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

enum { HANDLES = 3000, TICK = 100, TIME_NS = 5000, NEVER_ODD = 100000 };

static uint64_t seed;
static world_settings_t world;
static instance_t instance;
static pose_cache_t poses;
static replica_t replica;
static snapshot_t snapshot;
static bool is_due[HANDLES], was_logged[HANDLES];

// All are on the move. Every `odd`th is faster than the rest.
static void make_entities(uint32_t odd) {
    entities_t *entities = &instance.entities;
    amb_pose_format_t format = {.codec = AMB_CODEC_CELL, .resolution_m = 0.01, .rotation_bits = 12};
    format.rotation = (ambit_rotation_t)(AMBIT_ROTATION_NONE + seeded_below(&seed, 4));
    format.vertical_drop = (uint8_t)seeded_below(&seed, 4);
    ck_assert(entities_init(entities, &world, TICK));
    poses = (pose_cache_t){.format = format, .rotation_width = amb_rotation_width(&format)};
    uint8_t time_slot = time_slots_find(&poses.time_slots, TIME_NS, TICK);
    uint16_t stride = (uint16_t)(1 << seeded_below(&seed, 11));
    for (uint64_t id = 1; id <= HANDLES; id++) {
        uint32_t index = entities_add(entities, id);
        ck_assert(pose_cache_reserve(&poses, entities));
        uint64_t layers = poses.records.items[index].layers = amb_mix64(id) >> 13;
        poses.heads.items[index] =
            amb_low_bits(amb_mix64(~id), poses.rotation_width) | layers << poses.rotation_width;
        poses.hot.items[index] =
            (hot_state_t){seeded_below(&seed, odd) ? stride : (uint16_t)(8 * stride), time_slot};
    }
}

static void fill_view(uint32_t length, uint32_t odd) {
    handles_t *handles = &replica.handles;
    ck_assert(snapshot_reserve(&snapshot, HANDLES + 1, HANDLES, 0));
    for (uint32_t handle = 0; handle < length; handle++) {
        ck_assert_uint_eq(handles_add(handles, HANDLES - handle, 0), handle);

        handles->acked_tick[handle] = seeded_below(&seed, odd) ? TICK - 2 : TICK - seeded_below(&seed, 2);
        handles->state[handle] = seeded_below(&seed, odd) ? 0 : HANDLE_UNCONFIRMED;
    }
}

// The density of holes changes along the view.
static void make_view(uint32_t length, uint32_t odd) {
    handles_t *handles = &replica.handles;
    fill_view(length, odd);
    static const uint32_t PERCENTS[] = {0, 1, 10, 50, 80, 95};
    for (uint32_t handle = 0, percent = 0; handle < length; handle++) {
        if (handle % 1500 == 0 || !seeded_below(&seed, odd))
            percent = PERCENTS[seeded_below(&seed, 6)];
        if (seeded_below(&seed, 100) < percent)
            handles_retire(handles, handle, 1);
        is_due[handle] = handles->entity[handle] && handles->acked_tick[handle] != TICK;
    }
}

static size_t read_back(amb_reader_t body) {
    const handles_t *handles = &replica.handles;
    ck_assert_uint_eq(amb_read_u8(&body), AMB_SECTION_POSES);
    amb_pose_reader_t reader = amb_pose_reader(body, &poses.format, TIME_NS);
    size_t count = 0;
    for (amb_pose_record_t record; amb_next_pose_record(&reader, &record); count++) {
        uint32_t handle = record.handle;
        if (handle >= handles->length || !is_due[handle])
            ck_abort_msg("handle %u got a pose that was not due", handle);
        uint32_t index = handles->entity[handle];
        uint8_t tag =
            schedule_tag(poses.hot.items[index].max_steps_per_tick, TICK - handles->acked_tick[handle]);
        if (record.layers != (tag == AMB_TAG_WHOLE ? 0 : tag - 1u) ||
            record.guarded != (handles->state[handle] != 0) || record.guarded == was_logged[handle])
            ck_abort_msg("handle %u has the wrong width, guard or log", handle);
        unsigned width = amb_layers_width(record.layers, poses.format.vertical_drop);
        if (record.layers &&
            (record.word != amb_low_bits(poses.records.items[index].layers, width) ||
             record.pose.rotation[0] != amb_low_bits(poses.heads.items[index], poses.rotation_width)))
            ck_abort_msg("handle %u got another's record", handle);
        is_due[handle] = was_logged[handle] = false;
    }
    ck_assert(!reader.bits.failed);
    return count;
}

static void begin(uint64_t variant, bool uses_avx2, uint32_t odd) {
    static channel_t channel;
    static viewer_t viewer;
    seed = variant, world = world_settings_defaults();
    instance = (instance_t){.settings = &world, .time_ns = TIME_NS};
    snapshot = (snapshot_t){&instance,
                            &instance.entities,
                            &poses,
                            .replica = &replica,
                            .channel = &channel,
                            .uses_avx2 = uses_avx2,
                            .allowance = 1 << 20,
                            .viewer = &viewer};
    make_entities(odd);
}

static void end(void) {
    replica_free(&replica);
    snapshot_free(&snapshot);
    pose_cache_free(&poses);
    entities_free(&instance.entities);
}

// Returns a digest of the bytes.
static uint64_t send_a_view(uint64_t variant, bool uses_avx2) {
    uint32_t odd = variant % 2 ? 40 : NEVER_ODD;
    begin(variant, uses_avx2, odd);
    make_view(1 + seeded_below(&seed, variant % 3 ? HANDLES : 40), odd);
    replica.pose_bytes =
        variant % 5 < 2 ? 1 << 21 : 0; // as if the budget had been short, which makes no runs
    schedule_poses(&snapshot);

    uint64_t digest = 0, records = 0;
    for (size_t next = 0; next < snapshot.due.count;) {
        uint8_t bytes[AMB_PAYLOAD_BYTES + RUN_SPARE_BYTES];
        handle_run_t runs[MAX_RUNS_IN_PAYLOAD + 1];
        amb_writer_t payload =
            amb_writer(bytes, seeded_below(&seed, 2) ? AMB_PAYLOAD_BYTES : 80 + seeded_below(&seed, 200));
        size_t logged = pack_poses(&snapshot, &payload, &next, runs), size = amb_writer_size(&payload);
        ck_assert_uint_le(size, payload.capacity);
        for (const handle_run_t *run = runs + 1; run <= runs + logged; run++)
            for (uint32_t handle = run->first; handle < run->end; handle++)
                was_logged[handle] =
                    replica.handles.entity[handle] &&
                    !(handle - run->first < SKIPPABLE_HANDLES && run->skipped >> (handle - run->first) & 1);
        size_t count = read_back(amb_reader(bytes, size));
        ck_assert_msg(count && !memchr(was_logged, true, HANDLES), "a handle was logged but not sent");
        records += count;
        for (size_t i = 0; i < size; i++)
            digest = amb_mix64(digest + bytes[i]);
    }
    ck_assert_msg(!memchr(is_due, true, HANDLES), "a pose was left out");
    ck_assert_uint_eq(snapshot.counters.updates_sent, records);
    end();
    return digest;
}

START_TEST(every_due_pose_is_sent_once_and_no_other_by_portable_and_vector_code_alike) {
    for (uint64_t variant = 50 * (uint64_t)_i; variant < 50 * (uint64_t)_i + 50; variant++)
        ck_assert_uint_eq(send_a_view(variant, false), send_a_view(variant, amb_has_avx2()));
}
END_TEST

// The pattern repeats: 'x' is due, '.' a hole and '-' up to date. All that is due must fit one payload.
// Returns the bits that it takes besides the records.
static size_t framing_bits(const char *pattern, uint32_t length) {
    begin(1, false, NEVER_ODD);
    for (uint32_t index = 1; index <= HANDLES; index++)
        poses.hot.items[index].max_steps_per_tick = 1;
    poses.rotation_width = 0;
    fill_view(length, NEVER_ODD);
    for (uint32_t handle = 0; handle < length; handle++) {
        char kind = pattern[handle % strlen(pattern)];
        replica.handles.acked_tick[handle] = kind == '-' ? TICK : TICK - 2;
        if (kind == '.')
            handles_retire(&replica.handles, handle, 1);
    }
    schedule_poses(&snapshot);
    uint8_t bytes[AMB_PAYLOAD_BYTES + RUN_SPARE_BYTES];
    handle_run_t runs[MAX_RUNS_IN_PAYLOAD + 1];
    amb_writer_t payload = amb_writer(bytes, AMB_PAYLOAD_BYTES);
    size_t next = 0, width = amb_layers_width(1, poses.format.vertical_drop);
    pack_poses(&snapshot, &payload, &next, runs);
    ck_assert_uint_eq(next, snapshot.due.count);
    size_t bits = payload.bit - snapshot.counters.updates_sent * width;
    end();
    return bits;
}

START_TEST(a_run_with_holes_takes_no_more_than_a_tag_for_each_handle) {
    enum { TYPE_AND_END_BITS = 8 + 2 * AMB_TAG_BITS, REPEATS = 10 };
    char pattern[32] = "x.";
    for (size_t length = 4; length < sizeof pattern; length++) {
        memcpy(pattern + length - 2, "x-", sizeof "x-");
        ck_assert_uint_le(framing_bits(pattern, REPEATS * (uint32_t)length),
                          TYPE_AND_END_BITS + REPEATS * length * AMB_TAG_BITS);
    }
}
END_TEST

START_TEST(a_payload_goes_on_after_the_longest_run) {
    ck_assert_uint_lt(framing_bits("x.......", 2400), 2400 + 100);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_run_with_holes_takes_no_more_than_a_tag_for_each_handle);
    tcase_add_test(tests, a_payload_goes_on_after_the_longest_run);
    tcase_add_loop_test(tests, every_due_pose_is_sent_once_and_no_other_by_portable_and_vector_code_alike, 0,
                        8);
}

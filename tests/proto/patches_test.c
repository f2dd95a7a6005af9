// Finding, logging, writing and applying the changes to a value.
#include "proto/limits.h"
#include "proto/patches/change_log.h"
#include "proto/patches/diff.h"
#include "tests/support/field_changes.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

typedef struct value {
    size_t size;
    uint8_t bytes[AMB_MAX_FIELD_BYTES];
} value_t;

static uint64_t seed = 1;
static value_t old, new, patched;
static amb_changes_t changes;
static amb_patch_t patch;

static void copy(value_t *to, const value_t *from) {
    memcpy(to->bytes, from->bytes, to->size = from->size);
}

static void splice(value_t *value, size_t at, size_t removed, size_t added) {
    memmove(value->bytes + at + added, value->bytes + at + removed, value->size - at - removed);
    for (size_t i = 0; i < added; i++)
        value->bytes[at + i] = (uint8_t)seeded_bits(&seed);
    value->size += added - removed;
}

static void splice_at_random(value_t *value, uint32_t reach) {
    size_t at = seeded_below(&seed, (uint32_t)value->size + 1), added = seeded_below(&seed, reach);
    size_t removed = seeded_below(&seed, 2) ? added : seeded_below(&seed, reach);
    splice(value, at, removed < value->size - at ? removed : value->size - at, added);
}

typedef enum texture { NOISE, RECORDS, SPARSE, TEXTURES } texture_t;

// Records of 20 bytes differ only in their first two. Sparse bytes are zeros but for one in fifty.
static void start_with(size_t size, texture_t texture) {
    for (size_t i = 0; i < size; i++)
        old.bytes[i] =
            (uint8_t)(texture == NOISE || (texture == RECORDS ? i % 20 < 2 : !seeded_below(&seed, 50))
                          ? seeded_bits(&seed)
                      : texture == RECORDS ? i % 20
                                           : 0);
    old.size = size;
    copy(&new, &old);
}

// Returns the size of the patch of `changes`, which must turn `base` into `new`.
static size_t require_patch(const value_t *base) {
    static uint8_t bytes[2 * AMB_MAX_FIELD_BYTES];
    size_t size = amb_patch_size(&changes);
    amb_write_patch(bytes, &changes, new.bytes);
    ck_assert(changes_explain(base->bytes, base->size, new.bytes, new.size, changes.items, changes.count) &&
              amb_read_patch(bytes, size, base->size, &patch));
    copy(&patched, base);
    amb_patch_apply(&patch, patched.bytes);
    ck_assert(patch.size == new.size && !memcmp(patched.bytes, new.bytes, new.size));
    return size;
}

static size_t cost(void) {
    return amb_diff(old.bytes, old.size, new.bytes, new.size, &changes) ? require_patch(&old) : new.size;
}

START_TEST(patch_has_the_documented_bytes) {
    changes.count = 0;
    amb_changes_add(&changes, (ambit_field_change_t){1, 2, 2});
    amb_changes_add(&changes, (ambit_field_change_t){5, 1, 300});
    uint8_t bytes[9];
    ck_assert_uint_eq(amb_patch_size(&changes), sizeof bytes);
    amb_write_patch(bytes, &changes, (const uint8_t *)"abcdefg");
    ck_assert_mem_eq(bytes, ((uint8_t[]){1, 4, 'b', 'c', 2, 3, 0xac, 2, 'f'}), sizeof bytes);
}

START_TEST(patch_that_does_not_fit_is_refused) {
    static const uint8_t idle_changes[2 * (AMB_MAX_CHANGES + 1)];
    ck_assert(amb_read_patch((uint8_t[]){9, 2, 'x'}, 3, 10, &patch));
    ck_assert(!amb_read_patch((uint8_t[]){10, 2, 'x'}, 3, 10, &patch));
    ck_assert(!amb_read_patch((uint8_t[]){11, 3, 0, 'x'}, 4, 10, &patch));
    ck_assert(!amb_read_patch((uint8_t[]){0, 4, 'x'}, 3, 10, &patch));
    ck_assert(!amb_read_patch((uint8_t[]){0}, 1, 10, &patch));
    ck_assert(amb_read_patch((uint8_t[]){0, 3, 0, 'x'}, 4, AMB_MAX_FIELD_BYTES - 1, &patch));
    ck_assert(!amb_read_patch((uint8_t[]){0, 3, 0, 'x'}, 4, AMB_MAX_FIELD_BYTES, &patch));
    ck_assert(amb_read_patch(idle_changes, sizeof idle_changes - 2, 10, &patch));
    ck_assert(!amb_read_patch(idle_changes, sizeof idle_changes, 10, &patch));
}

START_TEST(overwrites_and_one_splice_cost_their_own_bytes) {
    for (int round = 0; round < 200; round++) {
        start_with(2000, (texture_t)_i);
        size_t added = seeded_below(&seed, 2) * 20, removed = seeded_below(&seed, 2) * 40;
        splice(&new, 0, 2, 2); // a list's count
        splice(&new, 100 + seeded_below(&seed, 1800), 8, 8);
        splice(&new, 20 * (size_t)(1 + seeded_below(&seed, 98)), removed, added);
        ck_assert_uint_le(cost(), 2 + 8 + added + 3 * 5);
    }
}

START_TEST(queue_that_loses_its_head_and_gains_a_tail_costs_the_tail) {
    for (int round = 0; round < 200; round++) {
        start_with(2000, (texture_t)_i);
        splice(&new, 0, 40, 0);
        splice(&new, new.size, 0, 40);
        ck_assert_uint_le(cost(), 40 + 2 * 5);
    }
}

START_TEST(four_splices_in_noise_cost_their_own_bytes) {
    for (int round = 0; round < 200; round++) {
        start_with(4000, NOISE);
        for (size_t i = 0; i < 4; i++)
            splice(&new, i * 900 + seeded_below(&seed, 600), seeded_below(&seed, 30), 10);
        ck_assert_uint_le(cost(), 4 * (10 + 5));
    }
}

START_TEST(more_changes_than_a_patch_holds_are_joined) {
    start_with(AMB_MAX_FIELD_BYTES, NOISE);
    for (size_t i = 0; i < 1100; i++)
        new.bytes[i * 50] ^= 1;
    ck_assert_uint_le(cost(), 1024 * 3 + 76 * 50 + 2);
    ck_assert_uint_eq(changes.count, AMB_MAX_CHANGES);
}

START_TEST(any_two_values_give_a_right_patch) {
    for (int round = 0; round < 1000; round++) {
        start_with(seeded_below(&seed, 600), (texture_t)_i);
        for (uint32_t edits = seeded_below(&seed, 12); edits; edits--)
            splice_at_random(&new, 60);
        ck_assert_uint_le(cost(), new.size);
    }
}

START_TEST(log_gives_a_right_patch_from_every_version_that_it_keeps) {
    enum { VERSIONS = 60 };
    static value_t versions[VERSIONS];
    const uint64_t first = _i % 2 ? UINT32_MAX - 20 : 1;
    amb_change_log_t log = {0};
    seed = (uint64_t)_i;
    start_with(_i < 4 ? 200 : 3000, (texture_t)(_i % TEXTURES));
    amb_change_log_restart(&log, first);
    copy(&versions[0], &new);
    for (uint64_t version = 1; version < VERSIONS; version++) {
        for (uint32_t sets = seeded_below(&seed, 3); sets; sets--) {
            copy(&old, &new);
            splice_at_random(&new, 12);
            ck_assert(amb_diff(old.bytes, old.size, new.bytes, new.size, &changes));
            amb_change_log_add(&log, first + version, old.size, changes.items, changes.count);
        }
        copy(&versions[version], &new);
        for (uint64_t base = 0; base <= version; base++)
            if (amb_change_log_since(&log, first + base, &changes))
                require_patch(&versions[base]);
            else
                ck_assert(_i < 4 && base < version - 1);
    }
    ck_assert(_i >= 4 || (log.oldest > first && log.runs.count <= 16 + 2 * 200 / 8));
    amb_change_log_free(&log);
}

START_TEST(log_of_one_busy_slot_never_forgets_until_versions_run_out) {
    amb_change_log_t log = {0};
    const ambit_field_change_t slot = {100, 8, 8};
    for (uint64_t version = 1; version <= 10000; version++)
        amb_change_log_add(&log, version, 2000, &slot, 1);
    ck_assert(amb_change_log_since(&log, 0, &changes) && amb_patch_size(&changes) == 10);
    const uint64_t late = (uint64_t)1 << 33;
    amb_change_log_add(&log, late, 2000, &slot, 1);
    ck_assert(!amb_change_log_since(&log, 10000, &changes));
    ck_assert(amb_change_log_since(&log, late - 1, &changes) && amb_patch_size(&changes) == 10);
    amb_change_log_free(&log);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, patch_has_the_documented_bytes);
    tcase_add_test(tests, patch_that_does_not_fit_is_refused);
    tcase_add_loop_test(tests, overwrites_and_one_splice_cost_their_own_bytes, 0, TEXTURES);
    tcase_add_loop_test(tests, queue_that_loses_its_head_and_gains_a_tail_costs_the_tail, 0, TEXTURES);
    tcase_add_test(tests, four_splices_in_noise_cost_their_own_bytes);
    tcase_add_test(tests, more_changes_than_a_patch_holds_are_joined);
    tcase_add_loop_test(tests, any_two_values_give_a_right_patch, 0, TEXTURES);
    tcase_add_loop_test(tests, log_gives_a_right_patch_from_every_version_that_it_keeps, 0, 10);
    tcase_add_test(tests, log_of_one_busy_slot_never_forgets_until_versions_run_out);
}

// The keys of a worker link, and what its records let through.
#include "proto/link_opening.h"
#include "proto/worker_link.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <ambit/error.h>

static const amb_key_ring_t SECRETS = {2, {{1}, {2}}};

typedef struct ends {
    amb_opening_t worker, gateway;
} ends_t;

static ends_t meet(uint8_t worker_seed, uint8_t gateway_seed) {
    ends_t ends;
    ck_assert_int_eq(amb_crypto_start(), 0);
    amb_opening_begin(&ends.worker, AMB_SIDE_WORKER, (uint8_t[AMB_LINK_SEED_BYTES]){worker_seed});
    amb_opening_begin(&ends.gateway, AMB_SIDE_GATEWAY, (uint8_t[AMB_LINK_SEED_BYTES]){gateway_seed});
    ck_assert(amb_opening_hear(&ends.worker, AMB_LINK_VERSION, amb_opening_public_key(&ends.gateway)));
    ck_assert(amb_opening_hear(&ends.gateway, AMB_LINK_VERSION, amb_opening_public_key(&ends.worker)));
    return ends;
}

static const uint8_t *secret_proven(const amb_opening_t *prover, const amb_opening_t *judge) {
    uint8_t proof[AMB_LINK_PROOF_BYTES];
    amb_opening_prove(prover, SECRETS.keys[1], proof);
    return amb_opening_proven_secret(judge, &SECRETS, &(ProtobufCBinaryData){sizeof proof, proof}, 1);
}

START_TEST(proof_holds_only_for_its_side_and_for_the_keys_and_versions_that_both_ends_saw) {
    ends_t ends = meet(1, 2);
    ck_assert_ptr_eq(secret_proven(&ends.worker, &ends.gateway), SECRETS.keys[1]);
    ck_assert_ptr_eq(secret_proven(&ends.gateway, &ends.worker), SECRETS.keys[1]);
    ck_assert_ptr_null(secret_proven(&ends.gateway, &ends.gateway));
    for (amb_link_side_t side = AMB_SIDE_WORKER; side <= AMB_SIDE_GATEWAY; side++) {
        amb_opening_t other_version = ends.gateway, other_key = ends.gateway;
        other_version.versions[side]++;
        other_key.public_keys[side][AMB_LINK_KEY_BYTES - 1] ^= 1;
        ck_assert(!secret_proven(&ends.worker, &other_version) && !secret_proven(&ends.worker, &other_key));
    }
}

START_TEST(each_direction_link_and_secret_has_its_own_key) {
    static const uint8_t cases[][3] = {{1, 2, 0}, {3, 2, 0}, {1, 3, 0}, {1, 2, 1}};
    amb_record_key_t keys[8], up, down;
    for (size_t i = 0; i < 4; i++) {
        ends_t ends = meet(cases[i][0], cases[i][1]);
        const uint8_t *secret = SECRETS.keys[cases[i][2]];
        ck_assert(amb_opening_finish(&ends.gateway, secret, &keys[2 * i], &keys[2 * i + 1]));
        ck_assert(amb_opening_finish(&ends.worker, secret, &down, &up));
        ck_assert_mem_eq(up.bytes, keys[2 * i].bytes, AMB_RECORD_KEY_BYTES);
        ck_assert_mem_eq(down.bytes, keys[2 * i + 1].bytes, AMB_RECORD_KEY_BYTES);
        ck_assert_mem_eq(ends.worker.private_key, (uint8_t[AMB_LINK_KEY_BYTES]){0}, AMB_LINK_KEY_BYTES);
    }
    for (size_t i = 0; i < 8; i++)
        for (size_t j = 0; j < i; j++)
            ck_assert_mem_ne(keys[i].bytes, keys[j].bytes, AMB_RECORD_KEY_BYTES);
}

START_TEST(weak_or_short_public_key_gives_no_keys) {
    uint8_t zeros[AMB_LINK_KEY_BYTES] = {0};
    amb_record_key_t input = {0}, output = {0};
    amb_opening_t opening = meet(1, 2).gateway;
    ck_assert(!amb_opening_hear(&opening, AMB_LINK_VERSION, (ProtobufCBinaryData){sizeof zeros - 1, zeros}));
    ck_assert(amb_opening_hear(&opening, AMB_LINK_VERSION, (ProtobufCBinaryData){sizeof zeros, zeros}));
    ck_assert(!amb_opening_finish(&opening, SECRETS.keys[0], &input, &output));
    ck_assert(!input.is_set && !output.is_set);
}

static const amb_record_key_t KEY = {.is_set = true, .bytes = {7}};

// Returns the last result of opening a record.
static int deliver(amb_link_input_t *input, const uint8_t *bytes, size_t size) {
    memcpy(amb_input_room(input, size), bytes, size);
    amb_input_received(input, size);
    int result;
    while ((result = amb_input_open_record(input)) > 0)
        continue;
    return result;
}

START_TEST(bytes_arrive_as_they_were_however_they_are_cut) {
    static uint8_t sent[2 << 20];
    uint64_t seed = (uint64_t)_i;
    for (size_t i = 0; i < sizeof sent; i++)
        sent[i] = (uint8_t)seeded_bits(&seed);
    amb_link_output_t output = {.key = KEY};
    amb_link_input_t input = {.key = KEY};
    for (size_t queued = 0; queued < sizeof sent || amb_output_unsent(&output);) {
        size_t size = seeded_below(&seed, 1u << seeded_below(&seed, 20));
        size = size < sizeof sent - queued ? size : sizeof sent - queued;
        ck_assert(amb_buffer_append(&output.frames, sent + queued, size));
        queued += size;
        const uint8_t *bytes;
        size_t ready = amb_output_next(&output, &bytes);
        size = seeded_below(&seed, 2) ? ready : seeded_below(&seed, (uint32_t)ready + 1);
        if (size)
            ck_assert_int_eq(deliver(&input, bytes, size), 0);
        amb_output_wrote(&output, size);
    }
    ck_assert(input.frames.count == sizeof sent && !memcmp(input.frames.items, sent, sizeof sent));
    amb_output_free(&output);
    amb_input_free(&input);
}

enum { PLAIN_BYTES = 5, RECORD_BYTES = PLAIN_BYTES + AMB_RECORD_OVERHEAD_BYTES, RECORDS = 3 };

static void seal_alike(uint8_t records[RECORDS][RECORD_BYTES]) {
    amb_link_output_t output = {.key = KEY};
    for (int i = 0; i < RECORDS; i++) {
        const uint8_t *bytes;
        ck_assert(amb_buffer_append(&output.frames, "alike", PLAIN_BYTES));
        ck_assert_uint_eq(amb_output_next(&output, &bytes), RECORD_BYTES);
        memcpy(records[i], bytes, RECORD_BYTES);
        amb_output_wrote(&output, RECORD_BYTES);
    }
    amb_output_free(&output);
}

START_TEST(record_opens_only_in_its_own_place) {
    uint8_t records[RECORDS][RECORD_BYTES];
    seal_alike(records);
    amb_link_input_t input = {.key = KEY};
    ck_assert_int_eq(deliver(&input, records[0], RECORD_BYTES), 0);
    ck_assert_int_eq(deliver(&input, records[_i], RECORD_BYTES), _i == 1 ? 0 : AMBIT_EPROTOCOL);
    ck_assert_uint_eq(input.frames.count, _i == 1 ? 2 * PLAIN_BYTES : PLAIN_BYTES);
    amb_input_free(&input);
}

// A length that has grown is found out once that many bytes have come.
START_TEST(no_bit_of_a_record_can_change) {
    static const uint8_t later[AMB_MAX_RECORD_PLAIN_BYTES];
    for (int bit = 0; bit < 8 * RECORD_BYTES; bit++) {
        uint8_t records[RECORDS][RECORD_BYTES];
        seal_alike(records);
        records[1][bit / 8] ^= (uint8_t)(1 << bit % 8);
        amb_link_input_t input = {.key = KEY};
        int result = deliver(&input, (const uint8_t *)records, sizeof records);
        ck_assert(result || bit < 8 * AMB_FRAME_HEADER_BYTES);
        ck_assert_int_eq(deliver(&input, later, sizeof later), AMBIT_EPROTOCOL);
        ck_assert_uint_eq(input.frames.count, PLAIN_BYTES);
        amb_input_free(&input);
    }
}

START_TEST(record_holds_1_to_16384_bytes) {
    static const struct {
        uint8_t header[AMB_FRAME_HEADER_BYTES];
        int result;
    } cases[] = {{{16, 0}, AMBIT_EPROTOCOL}, {{17, 0}, 0}, {{16, 64}, 0}, {{17, 64}, AMBIT_EPROTOCOL}};
    uint8_t start[AMB_RECORD_OVERHEAD_BYTES] = {0};
    memcpy(start, cases[_i].header, AMB_FRAME_HEADER_BYTES);
    amb_link_input_t input = {.key = KEY};
    ck_assert_int_eq(deliver(&input, start, sizeof start), cases[_i].result);
    amb_input_free(&input);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, proof_holds_only_for_its_side_and_for_the_keys_and_versions_that_both_ends_saw);
    tcase_add_test(tests, each_direction_link_and_secret_has_its_own_key);
    tcase_add_test(tests, weak_or_short_public_key_gives_no_keys);
    tcase_add_loop_test(tests, bytes_arrive_as_they_were_however_they_are_cut, 0, 4);
    tcase_add_loop_test(tests, record_opens_only_in_its_own_place, 0, RECORDS);
    tcase_add_test(tests, no_bit_of_a_record_can_change);
    tcase_add_loop_test(tests, record_holds_1_to_16384_bytes, 0, 4);
}

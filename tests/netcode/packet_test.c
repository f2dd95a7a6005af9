#include <sodium.h>

#include "base/map.h"
#include "proto/keys.h"
#include "proto/netcode/packet.h"
#include "proto/token.h"
#include "tests/support/suite.h"

static const uint8_t KEY[] = "ambit development key, not safe!";

// The bytes were computed from the standard's description with OpenSSL's ChaCha20-Poly1305.
START_TEST(a_payload_seals_to_the_pinned_bytes) {
    ck_assert_int_eq(amb_crypto_start(), 0);
    amb_netcode_sender_t sender = amb_netcode_sender(AMB_PROTOCOL_ID, KEY);
    sender.sequence = 0x010203;
    uint8_t datagram[64];
    char hex[129];
    size_t size = amb_netcode_seal(&sender, AMB_NETCODE_PAYLOAD, (const uint8_t *)"hello", 5, datagram);
    ck_assert_str_eq(sodium_bin2hex(hex, sizeof hex, datagram, size),
                     "350302010376011ef814298041e7a141d365c815ea044777d0");
}
END_TEST

START_TEST(any_changed_bit_or_length_is_dropped_and_leaves_no_mark) {
    ck_assert_int_eq(amb_crypto_start(), 0);
    amb_netcode_sender_t sender = amb_netcode_sender(AMB_PROTOCOL_ID, KEY);
    amb_netcode_receiver_t receiver = amb_netcode_receiver(AMB_PROTOCOL_ID, KEY);
    amb_netcode_packet_t packet;
    uint8_t datagram[1500] = {0};
    size_t size = amb_netcode_seal(&sender, AMB_NETCODE_PAYLOAD, KEY, 8, datagram);
    for (size_t bit = 0; bit < size * 8; bit++) {
        datagram[bit / 8] ^= (uint8_t)(1 << bit % 8);
        ck_assert_int_ne(amb_netcode_open(&receiver, datagram, size, &packet), AMB_DROP_NONE);
        datagram[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    for (size_t length = 0; length < sizeof datagram; length++)
        ck_assert(length == size || amb_netcode_open(&receiver, datagram, length, &packet));
    ck_assert_int_eq(amb_netcode_open(&receiver, datagram, size, &packet), AMB_DROP_NONE);
    ck_assert_int_eq(amb_netcode_open(&receiver, datagram, size, &packet), AMB_DROP_REPLAYED);
}
END_TEST

START_TEST(senders_with_one_key_start_far_apart_with_one_header_length) {
    ck_assert_int_eq(amb_crypto_start(), 0);
    uint64_t previous = 0;
    for (int count = 0; count < 1000; count++) {
        amb_netcode_sender_t sender = amb_netcode_sender(AMB_PROTOCOL_ID, KEY);
        ck_assert(sender.sequence >> 56 && !(sender.sequence >> 62));
        ck_assert_uint_gt(sender.sequence - previous + 1000, 2000);
        previous = sender.sequence;
        uint8_t datagram[64];
        ck_assert_uint_eq(amb_netcode_seal(&sender, AMB_NETCODE_PAYLOAD, KEY, 1, datagram),
                          1 + AMB_NETCODE_OVERHEAD_BYTES);
    }
}
END_TEST

START_TEST(the_replay_window_agrees_with_a_list_of_everything_seen) {
    static bool seen[1 << 20];
    memset(seen, 0, sizeof seen); // on Windows the rounds share a process
    const uint64_t base = _i ? UINT64_MAX - sizeof seen + 1 : 0;
    amb_replay_window_t window = {0};
    uint64_t highest = 0;
    for (uint64_t step = 1; highest < sizeof seen - 1; step++) {
        uint64_t random = amb_mix64(step), at = highest + random % 310 + (step % 50 ? 0 : random >> 55);
        at = at < 300 ? 0 : at - 300 < sizeof seen ? at - 300 : sizeof seen - 1;
        bool refused = seen[at] || at + 256 <= highest;
        if (amb_replay_window_refuses(&window, base + at) != refused)
            ck_abort_msg("wrong at %llu", (unsigned long long)at);
        if (refused)
            continue;
        amb_replay_window_record(&window, base + at);
        seen[at] = true;
        highest = at > highest ? at : highest;
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_payload_seals_to_the_pinned_bytes);
    tcase_add_test(tests, any_changed_bit_or_length_is_dropped_and_leaves_no_mark);
    tcase_add_test(tests, senders_with_one_key_start_far_apart_with_one_header_length);
    tcase_add_loop_test(tests, the_replay_window_agrees_with_a_list_of_everything_seen, 0, 2);
}

// The fastest cipher against libsodium, which clients use.
#include "tests/support/suite.h"

#include "gateway/edge/cipher.h"

#include <sodium.h>

enum { GUARD_BYTES = 64 };

// Every size takes its own way through the vector code, at every offset of a cache line in turn.
START_TEST(every_size_is_sealed_as_libsodium_seals_it) {
    amb_cipher_t cipher = cipher_open_fastest();
#if defined(AMBIT_HAS_IPSEC_MB)
    ck_assert_int_eq(cipher.seal != NULL, __builtin_cpu_supports("avx2") != 0);
#endif
    struct {
        amb_netcode_sender_t sender;
        uint8_t body[AMB_NETCODE_MAX_PAYLOAD_BYTES + GUARD_BYTES];
    } random;
    for (size_t size = 1; size <= AMB_NETCODE_MAX_PAYLOAD_BYTES; size++) {
        uint8_t seed[randombytes_SEEDBYTES] = {(uint8_t)size, (uint8_t)(size >> 8), (uint8_t)_i};
        randombytes_buf_deterministic(&random, sizeof random, seed);
        amb_netcode_sender_t twin = random.sender;
        uint8_t expected[AMB_NETCODE_MAX_DATAGRAM_BYTES + 2 * GUARD_BYTES] = {0}, got[sizeof expected] = {0};
        const uint8_t *body = random.body + size / 7 % GUARD_BYTES;
        size_t at = (size + 13 * (size_t)_i) % GUARD_BYTES;
        ck_assert_uint_eq(amb_netcode_seal_with(cipher, &twin, AMB_NETCODE_PAYLOAD, body, size, got + at),
                          amb_netcode_seal(&random.sender, AMB_NETCODE_PAYLOAD, body, size, expected + at));
        ck_assert_msg(!memcmp(got, expected, sizeof got), "a payload of %zu bytes differs", size);
    }
    cipher_close(cipher);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_size_is_sealed_as_libsodium_seals_it, 0, 4);
}

// Starts libsodium, and holds the keys that are valid at once while one replaces another.
#pragma once

#include <ambit/token.h>

enum { AMB_MAX_KEYS = 4 };

// The first key seals; every key opens.
typedef struct amb_key_ring {
    uint32_t count;
    uint8_t keys[AMB_MAX_KEYS][AMBIT_KEY_BYTES];
} amb_key_ring_t;

// Call before using libsodium, any number of times, from any thread. AMBIT_ESYSTEM.
int amb_crypto_start(void);

// Keys as text, separated by commas or white space. AMBIT_EKEY, or AMBIT_ELIMIT past AMB_MAX_KEYS.
int amb_key_ring_parse(const char *text, amb_key_ring_t *ring);

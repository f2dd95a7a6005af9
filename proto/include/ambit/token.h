// Keys, and the connect tokens that a game's backend gives its players. A token is a secret, works once,
// and carries claims that the player can neither read nor change. Any thread may call any function.
#ifndef AMBIT_TOKEN_H
#define AMBIT_TOKEN_H

#include <ambit/error.h>

AMBIT_BEGIN

enum {
    AMBIT_KEY_BYTES = 32,
    AMBIT_KEY_TEXT_BYTES = 65, // 64 hex digits and a zero
    AMBIT_TOKEN_BYTES = 2048,
    AMBIT_TOKEN_TEXT_BYTES = 2733, // base64 and a zero
    AMBIT_TOKEN_MAX_GATEWAYS = 32,
    AMBIT_TOKEN_MAX_LIFETIME_S = 86400,
    AMBIT_TOKEN_MAX_TIMEOUT_S = 3600,
    AMBIT_TOKEN_REASON_BYTES = 256, // holds any reason
    AMBIT_CLAIMS_WORLD_BYTES = 64,  // a name of 63 bytes and a zero
    AMBIT_CLAIMS_MAX_GROUPS = 16,
    AMBIT_CLAIMS_MAX_DATA_BYTES = 200,
};

// The token key and the worker secret have this one form, and options take them as text.
// AMBIT_ESYSTEM when the system has no source of randomness.
AMBIT_API int ambit_key_generate(uint8_t key[AMBIT_KEY_BYTES]);
// Takes 64 hex digits of either case, with any white space around them. Else, or for NULL, AMBIT_EKEY.
AMBIT_API int ambit_key_parse(const char *text, uint8_t key[AMBIT_KEY_BYTES]);
// Returns `text`.
AMBIT_API const char *ambit_key_format(const uint8_t key[AMBIT_KEY_BYTES], char text[AMBIT_KEY_TEXT_BYTES]);

// What --dev uses, as static text. Everybody knows them, so they are for loopback only.
AMBIT_API const char *ambit_dev_key(void);
AMBIT_API const char *ambit_dev_secret(void);

// Who a player is and what it may see. The world's name, the groups (1 to 9 bytes each, by magnitude) and
// the data share 207 bytes.
typedef struct ambit_claims {
    uint32_t size;
    uint32_t group_count;
    uint64_t player;                          // 1 to 2^63 - 1
    uint64_t groups[AMBIT_CLAIMS_MAX_GROUPS]; // each 1 to 2^63 - 1
    char world[AMBIT_CLAIMS_WORLD_BYTES];     // letters, digits and _-./ as in "dungeon/42"
    ambit_vec3_t start;                       // absolute; the focus is leashed to it until there is an avatar
    float max_radius_m;                       // 0 stands for the world's default radius
    bool free_focus;                          // may look anywhere
    bool trusted;                             // a worker looking across its border: sees all, has no seat
    bool counts; // a focus that is too wide for entities gets counts by cell, however wide it is
    uint32_t data_size;
    uint8_t data[AMBIT_CLAIMS_MAX_DATA_BYTES]; // the game's own bytes, for its workers
} ambit_claims_t;

// The world "default", and otherwise zeros: set at least the player.
AMBIT_API void ambit_claims_init(ambit_claims_t *claims, uint32_t size);

static inline ambit_claims_t ambit_claims_defaults(void) {
    ambit_claims_t claims;
    ambit_claims_init(&claims, sizeof claims);
    return claims;
}

typedef struct ambit_token_options {
    uint32_t size;
    const char *key;              // as text
    const char *gateways;         // numeric addresses, tried in order: "203.0.113.5:7400,[2001:db8::5]:7400"
    const ambit_claims_t *claims; // borrowed for the call
    uint32_t lifetime_s;          // the time that the player has to connect; 30
    uint32_t timeout_s;           // the silence that ends the connection; 10
} ambit_token_options_t;

AMBIT_API void ambit_token_options_init(ambit_token_options_t *options, uint32_t size);

static inline ambit_token_options_t ambit_token_defaults(void) {
    ambit_token_options_t options;
    ambit_token_options_init(&options, sizeof options);
    return options;
}

// Reads the wall clock. On failure writes a sentence that names the cause to `reason`, which may be NULL:
// AMBIT_EKEY, AMBIT_EADDRESS, AMBIT_EINVAL, AMBIT_ENOTFINITE, AMBIT_ELIMIT or AMBIT_ESYSTEM.
AMBIT_API int ambit_token_make(const ambit_token_options_t *options, uint8_t token[AMBIT_TOKEN_BYTES],
                               char *reason, size_t reason_capacity);

// Standard base64 with padding. Returns `text`.
AMBIT_API const char *ambit_token_format(const uint8_t token[AMBIT_TOKEN_BYTES],
                                         char text[AMBIT_TOKEN_TEXT_BYTES]);
// Skips white space. AMBIT_ETOKEN unless the text is a whole, well-formed token; it may have expired.
AMBIT_API int ambit_token_parse(const char *text, uint8_t token[AMBIT_TOKEN_BYTES]);

AMBIT_END

#endif

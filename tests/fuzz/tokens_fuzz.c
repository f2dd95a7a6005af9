// Tokens as bytes and as text, their claims, and the lists of keys and addresses that go with them.
// Whatever is accepted must be written back as something that reads the same.
#include "tests/fuzz/support/fuzz.h"

#include "proto/claims.h"
#include "proto/keys.h"
#include "proto/token.h"

static void fill(uint8_t *bytes, size_t capacity, const uint8_t *data, size_t size) {
    memset(bytes, 0, capacity);
    memcpy(bytes, data, size < capacity ? size : capacity);
}

static void try_as_token(const uint8_t *data, size_t size) {
    uint8_t token[AMBIT_TOKEN_BYTES], again[AMBIT_TOKEN_BYTES];
    char text[AMBIT_TOKEN_TEXT_BYTES];
    amb_connect_token_t parsed;
    fill(token, sizeof token, data, size);
    if (amb_token_read(token, &parsed))
        return;
    EXPECT(parsed.session.servers.count >= 1 && parsed.session.servers.count <= AMB_MAX_ADDRESSES);
    EXPECT(!ambit_token_parse(ambit_token_format(token, text), again) && !memcmp(token, again, sizeof token));
}

static void try_as_claims(const uint8_t *data, size_t size) {
    uint8_t user_data[AMB_USER_DATA_BYTES];
    ambit_claims_t claims, again;
    uint64_t seat, seat_again;
    fill(user_data, sizeof user_data, data, size);
    if (amb_claims_decode(user_data, &claims, &seat))
        return;
    EXPECT(!amb_claims_encode(&claims, seat, user_data, NULL, 0) &&
           !amb_claims_decode(user_data, &again, &seat_again));
    EXPECT(seat == seat_again && claims.player == again.player && !strcmp(claims.world, again.world) &&
           claims.group_count == again.group_count && claims.data_size == again.data_size);
}

static void try_as_text(const char *text) {
    uint8_t token[AMBIT_TOKEN_BYTES];
    char reason[AMBIT_TOKEN_REASON_BYTES], formatted[AMB_ADDRESS_TEXT_BYTES];
    amb_key_ring_t keys;
    amb_address_list_t list;
    ambit_token_parse(text, token);
    amb_key_ring_parse(text, &keys);
    if (amb_address_list_parse(text, 7400, &list, reason, sizeof reason))
        return;
    for (uint32_t i = 0; i < list.count; i++) {
        amb_address_t again;
        EXPECT(!amb_address_parse(amb_address_format(&list.items[i], formatted), 0, &again) &&
               amb_address_equal(&again, &list.items[i]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    EXPECT(text);
    try_as_token(data, size);
    try_as_claims(data, size);
    try_as_text(text);
    free(text);
    return 0;
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    ambit_claims_t claims = {.size = sizeof claims,
                             .player = 7,
                             .group_count = 2,
                             .groups = {1, 1u << 30},
                             .world = "dungeon/42",
                             .data_size = 3};
    ambit_token_options_t options = ambit_token_defaults();
    options.key = ambit_dev_key();
    options.gateways = "203.0.113.5:7400, [2001:db8::5]:7400";
    options.claims = &claims;
    uint8_t token[AMBIT_TOKEN_BYTES], user_data[AMB_USER_DATA_BYTES];
    char text[AMBIT_TOKEN_TEXT_BYTES];
    EXPECT(!ambit_token_make(&options, token, NULL, 0) && !amb_claims_encode(&claims, 9, user_data, NULL, 0));
    const fuzz_record_t seeds[] = {
        {.bytes = token, .size = sizeof token},
        {.bytes = user_data, .size = sizeof user_data},
        {.bytes = (const uint8_t *)ambit_token_format(token, text), .size = sizeof text - 1},
        {.bytes = (const uint8_t *)options.gateways, .size = strlen(options.gateways)},
        {.bytes = (const uint8_t *)options.key, .size = strlen(options.key)},
    };
    return number < sizeof seeds / sizeof *seeds &&
           amb_buffer_append(seed, seeds[number].bytes, seeds[number].size);
}

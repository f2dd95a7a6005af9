// Tokens in every form, and what goes with them. The first byte chooses the parser. Whatever is accepted
// must be written back as something that reads the same, and nobody gets in without the secret.
#include "tests/fuzz/support/fuzz.h"

#include "gateway/http/access.h"
#include "gateway/http/token_request.h"
#include "gateway/transport/tcp/origin.h"
#include "gateway/transport/websocket/ticket.h"
#include "proto/claims.h"
#include "proto/token.h"

#include <sodium.h>

typedef enum form { TOKEN, CLAIMS, TEXT, WEBSOCKET_REQUEST, TOKEN_REQUEST, HEADERS, FORMS } form_t;

enum { UNIX_S = 1800000000, PRIVATE_PLAIN_BYTES = AMB_PRIVATE_TOKEN_BYTES - AMB_NETCODE_TAG_BYTES };

static const amb_address_list_t GATEWAYS = {1, {{{203, 0, 113, 5}, 7400, AMB_IPV4}}};
static const uint8_t KEY[AMBIT_KEY_BYTES] = {1, 2, 3};

static void expect_same_addresses(const amb_address_list_t *a, const amb_address_list_t *b) {
    EXPECT(a->count == b->count && a->count >= 1 && a->count <= AMB_MAX_ADDRESSES &&
           !memcmp(a->items, b->items, a->count * sizeof *a->items));
}

static void try_as_token(amb_reader_t *input) {
    uint8_t token[AMBIT_TOKEN_BYTES], again[AMBIT_TOKEN_BYTES];
    char text[AMBIT_TOKEN_TEXT_BYTES];
    amb_connect_token_t parsed, reread;
    take_padded(input, token, sizeof token);
    if (amb_token_read(token, &parsed))
        return;
    EXPECT(!ambit_token_parse(ambit_token_format(token, text), again) && !memcmp(token, again, sizeof token));
    amb_connect_token_write(&parsed, again);
    EXPECT(!amb_token_read(again, &reread) && reread.created_unix_s <= reread.request.expires_unix_s &&
           !memcmp(&parsed.request, &reread.request, sizeof parsed.request));
    expect_same_addresses(&parsed.session.servers, &reread.session.servers);
}

static void try_as_claims(amb_reader_t *input) {
    uint8_t user_data[AMB_USER_DATA_BYTES];
    ambit_claims_t a, b;
    uint64_t seat, seat_again;
    take_padded(input, user_data, sizeof user_data);
    if (amb_claims_decode(user_data, &a, &seat))
        return;
    EXPECT(!amb_claims_encode(&a, seat, user_data, NULL, 0) &&
           !amb_claims_decode(user_data, &b, &seat_again));
    EXPECT(seat == seat_again && a.player == b.player && !strcmp(a.world, b.world) &&
           a.trusted == b.trusted && a.free_focus == b.free_focus && a.counts == b.counts &&
           a.max_radius_m == b.max_radius_m && a.start.x == b.start.x && a.start.y == b.start.y &&
           a.start.z == b.start.z);
    EXPECT(a.group_count == b.group_count && !memcmp(a.groups, b.groups, a.group_count * sizeof *a.groups) &&
           a.data_size == b.data_size && !memcmp(a.data, b.data, a.data_size));
}

static void try_as_addresses(const char *text) {
    char reason[AMBIT_TOKEN_REASON_BYTES] = "", formatted[AMB_ADDRESS_TEXT_BYTES];
    amb_address_list_t list;
    if (amb_address_list_parse(text, 7400, &list, reason, sizeof reason)) {
        EXPECT(*reason);
        return;
    }
    for (const amb_address_t *address = list.items; address < list.items + list.count; address++) {
        amb_address_t again;
        EXPECT(address->port && !amb_address_is_wildcard(address));
        EXPECT(!amb_address_parse(amb_address_format(address, formatted), 0, &again) &&
               amb_address_equal(&again, address));
    }
}

static void try_as_text(amb_reader_t *input) {
    char *text = take_text(input, 0);
    uint8_t token[AMBIT_TOKEN_BYTES];
    amb_key_ring_t keys;
    ambit_token_parse(text, token);
    EXPECT(amb_key_ring_parse(text, &keys) || (keys.count >= 1 && keys.count <= AMB_MAX_KEYS));
    try_as_addresses(text);
    free(text);
}

static amb_token_gate_t *open_gate(void) {
    amb_token_gate_options_t options = {
        .protocol_id = AMB_PROTOCOL_ID, .keys.count = 1, .public_addresses = GATEWAYS, .max_tokens = 4};
    memcpy(options.keys.keys[0], KEY, sizeof KEY);
    amb_token_gate_t *gate;
    EXPECT(!amb_token_gate_create(&options, &gate));
    return gate;
}

// What a request's tag covers beside the private token: the version, the protocol id and the expiry.
enum { COVERED_AT = 1, COVERED_BYTES = sizeof AMB_NETCODE_VERSION + 2 * sizeof(uint64_t) };

// A backend may seal anything, so the input is the expiry and the plain text of a private token.
static void seal_request(amb_reader_t *input, amb_request_t *request, uint8_t bytes[AMB_REQUEST_BYTES]) {
    *request = (amb_request_t){.protocol_id = AMB_PROTOCOL_ID, .expires_unix_s = amb_read_u64(input)};
    amb_request_write(request, bytes);
    take_padded(input, request->sealed, PRIVATE_PLAIN_BYTES);
    crypto_aead_xchacha20poly1305_ietf_encrypt(request->sealed, NULL, request->sealed, PRIVATE_PLAIN_BYTES,
                                               bytes + COVERED_AT, COVERED_BYTES, NULL, request->nonce, KEY);
    amb_request_write(request, bytes);
}

static void try_as_websocket_request(amb_reader_t *input) {
    static const uint8_t proven[] = "ambit websocket"
                                    "the nonce, of thirty-two bytes..";
    const uint8_t *nonce = proven + strlen("ambit websocket");
    uint8_t message[WEBSOCKET_REQUEST_BYTES] = {0};
    amb_request_t request;
    amb_private_token_t token;
    websocket_ticket_t redeemed;
    seal_request(input, &request, message);
    amb_token_gate_t *gate = open_gate();
    EXPECT(websocket_ticket_redeem(gate, nonce, message, sizeof message, true, UNIX_S, &redeemed));
    if (amb_private_token_open(&request, KEY, &token))
        crypto_auth_hmacsha256(message + AMB_REQUEST_BYTES, proven, sizeof proven - 1,
                               token.session.client_to_server_key);
    amb_drop_t drop = websocket_ticket_redeem(gate, nonce, message, sizeof message, true, UNIX_S, &redeemed);
    if (drop) {
        EXPECT(websocket_refusal_status(drop) > 4000 && *amb_drop_meaning(drop));
    } else {
        EXPECT(request.expires_unix_s > UNIX_S && redeemed.claims.player && token.session.timeout_s > 0 &&
               amb_address_list_has(&token.session.servers, GATEWAYS.items));
        EXPECT(websocket_ticket_redeem(gate, nonce, message, sizeof message, true, UNIX_S, &redeemed));
    }
    amb_token_gate_destroy(gate);
}

static json_t *parse_json(const amb_buffer_t *text) {
    json_t *value = json_loadb((const char *)text->items, text->count, 0, NULL);
    EXPECT(value);
    return value;
}

static void expect_token_as_asked(const char *text, const json_t *asked) {
    uint8_t bytes[AMBIT_TOKEN_BYTES];
    amb_connect_token_t public;
    amb_private_token_t private;
    ambit_claims_t claims;
    uint64_t seat;
    EXPECT(text && !ambit_token_parse(text, bytes) && !amb_token_read(bytes, &public) &&
           amb_private_token_open(&public.request, KEY, &private) &&
           !amb_claims_decode(private.user_data, &claims, &seat));
    expect_same_addresses(&public.session.servers, &private.session.servers);
    const json_t *player = json_object_get(asked, "player");
    EXPECT(claims.player == (json_is_string(player) ? strtoull(json_string_value(player), NULL, 10)
                                                    : (uint64_t)json_integer_value(player)));
    EXPECT(!seat && claims.trusted == json_is_true(json_object_get(asked, "trusted")) &&
           claims.free_focus == json_is_true(json_object_get(asked, "free_focus")) &&
           claims.counts == json_is_true(json_object_get(asked, "counts")) &&
           claims.group_count == json_array_size(json_object_get(asked, "groups")));
}

static void try_as_token_request(amb_reader_t *input) {
    amb_buffer_t body = {.count = amb_reader_left(input)};
    body.items = (uint8_t *)amb_read_span(input, body.count);
    response_t response = {0};
    destinations_t pool = {.addresses = GATEWAYS};
    token_request_answer(&(token_issuer_t){KEY, &GATEWAYS, "", "wss", 443, UNIX_S, NULL, &pool}, &body,
                         &response);
    EXPECT(!response.failed);
    json_t *answer = parse_json(&response.body);
    if (response.status == 200) {
        json_t *asked = parse_json(&body);
        expect_token_as_asked(json_string_value(json_object_get(answer, "token")), asked);
        json_decref(asked);
    } else {
        EXPECT(response.status == 400 && json_string_length(json_object_get(answer, "error")));
    }
    json_decref(answer);
    amb_array_free(&response.body);
}

static void take_header(amb_reader_t *input, char *header, size_t capacity) {
    char *line = take_text(input, '\n');
    snprintf(header, capacity, "%s", line);
    free(line);
}

// One header a line.
static void try_as_headers(amb_reader_t *input) {
    request_t request = {0};
    take_header(input, request.authorization, sizeof request.authorization);
    take_header(input, request.host, sizeof request.host);
    take_header(input, request.origin, sizeof request.origin);
    take_header(input, request.fetch_site, sizeof request.fetch_site);
    take_header(input, request.fetch_mode, sizeof request.fetch_mode);
    response_t refusal = {0};
    EXPECT(!access_is_granted(ACCESS_BEARER, &request, "pass", true, &refusal) ||
           strstr(request.authorization, " pass"));
    EXPECT(!access_is_granted(ACCESS_PRIVATE, &request, "pass", false, &refusal) || *request.authorization);
    EXPECT(!access_is_granted(ACCESS_PRIVATE, &request, "", false, &refusal) && refusal.status >= 400);
    EXPECT(!access_is_granted(ACCESS_OPEN, &request, "", true, &refusal) || !*request.origin ||
           strcasestr(request.origin, request.host) || !strcmp(request.host, "?"));
    bool is_listed = !strcasecmp(request.origin, "https://game.example");
    EXPECT(origin_is_allowed(request.origin, "https://game.example", false) == is_listed);
    EXPECT(origin_is_allowed(request.origin, "https://game.example", true) >= is_listed);
    amb_array_free(&refusal.body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const parsers[FORMS])(amb_reader_t *) = {try_as_token,         try_as_claims,
                                                           try_as_text,          try_as_websocket_request,
                                                           try_as_token_request, try_as_headers};
    amb_reader_t input = amb_reader(data, size);
    parsers[amb_read_u8(&input) % FORMS](&input);
    return 0;
}

static void make_sample(uint8_t token[AMBIT_TOKEN_BYTES],
                        uint8_t plain[sizeof(uint64_t) + PRIVATE_PLAIN_BYTES],
                        uint8_t user_data[AMB_USER_DATA_BYTES]) {
    ambit_claims_t claims = {.size = sizeof claims,
                             .player = 7,
                             .group_count = 2,
                             .groups = {1, 1u << 30},
                             .world = "dungeon/42",
                             .data_size = 3};
    amb_connect_token_t public;
    uint8_t request[AMB_REQUEST_BYTES];
    EXPECT(
        !amb_token_make(&(amb_token_terms_t){KEY, &GATEWAYS, &claims, 9, UNIX_S, 30, 10}, token, NULL, 0) &&
        !amb_token_read(token, &public) && !amb_claims_encode(&claims, 9, user_data, NULL, 0));
    amb_request_write(&public.request, request);
    amb_writer_t expiry = amb_writer(plain, sizeof(uint64_t));
    amb_write_u64(&expiry, public.request.expires_unix_s);
    EXPECT(!crypto_aead_xchacha20poly1305_ietf_decrypt(
        plain + sizeof(uint64_t), NULL, NULL, public.request.sealed, AMB_PRIVATE_TOKEN_BYTES,
        request + COVERED_AT, COVERED_BYTES, public.request.nonce, KEY));
}

static fuzz_record_t text_seed(form_t form, const char *text) {
    return (fuzz_record_t){(uint8_t)form, (const uint8_t *)text, strlen(text)};
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    enum { USED_PLAIN_BYTES = 200, USED_CLAIMS_BYTES = 80 };
    uint8_t token[AMBIT_TOKEN_BYTES], plain[sizeof(uint64_t) + PRIVATE_PLAIN_BYTES],
        user_data[AMB_USER_DATA_BYTES];
    char text[AMBIT_TOKEN_TEXT_BYTES];
    make_sample(token, plain, user_data);
    const fuzz_record_t seeds[] = {
        {TOKEN, token, sizeof token},
        {CLAIMS, user_data, USED_CLAIMS_BYTES},
        {WEBSOCKET_REQUEST, plain, USED_PLAIN_BYTES},
        text_seed(TEXT, ambit_token_format(token, text)),
        text_seed(TEXT, "203.0.113.5:7400, [2001:db8::5]:7400 [::ffff:192.0.2.1]"),
        text_seed(TEXT, ambit_dev_key()),
        text_seed(TOKEN_REQUEST,
                  "{\"player\":\"7\",\"world\":\"a/1\",\"groups\":[1,\"2\"],\"start\":[1,2.5,3]}"),
        text_seed(TOKEN_REQUEST,
                  "{\"player\":7,\"max_radius_m\":9,\"free_focus\":true,\"counts\":true,\"trusted\":null}"),
        text_seed(TOKEN_REQUEST, "{\"player\":7,\"data\":\"aGk=\",\"lifetime_s\":60,\"timeout_s\":5}"),
        text_seed(TOKEN_REQUEST, "{\"player\":7,\"gateways\":[\"[::1]:1\"],\"urls\":[\"ws://a\"]}"),
        text_seed(HEADERS, "Bearer pass\nlocalhost:7402\nhttp://localhost:7402\nsame-origin\ncors"),
        text_seed(HEADERS, "Basic dTpwYXNz\n[::1]:7402\n\ncross-site\nnavigate"),
        text_seed(HEADERS, "\ngateway.example\nhttps://game.example"),
    };
    return number < sizeof seeds / sizeof *seeds && amb_array_push(seed, seeds[number].action) &&
           amb_buffer_append(seed, seeds[number].bytes, seeds[number].size);
}

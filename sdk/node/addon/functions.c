// What needs no worker: keys, tokens and groups.
#include "sdk/node/addon/types.h"

typedef struct token_request {
    ambit_token_options_t options;
    ambit_claims_t claims;
} token_request_t;

#define SELF token_request_t
static const type_t TOKEN_OPTIONS = {
    OPTIONS({REQUIRED("key", TEXT, options.key)}, {REQUIRED("gateways", TEXT, options.gateways)},
            {VALUE("lifetimeS", U32, options.lifetime_s)}, {VALUE("timeoutS", U32, options.timeout_s)},
            CLAIMS_MEMBERS(claims.))};
#undef SELF

static napi_value make_token(call_t *call) {
    token_request_t request = {ambit_token_defaults(), ambit_claims_defaults()};
    request.options.claims = &request.claims;
    read_value(call, call->arguments[0], "options", &TOKEN_OPTIONS, &request);
    uint8_t token[AMBIT_TOKEN_BYTES];
    char reason[AMBIT_TOKEN_REASON_BYTES], text[AMBIT_TOKEN_TEXT_BYTES];
    int error = ambit_token_make(&request.options, token, reason, sizeof reason);
    if (error)
        call_fail(call, error, "%s", reason);
    return make_text(call, ambit_token_format(token, text));
}

static napi_value generate_key(call_t *call) {
    uint8_t key[AMBIT_KEY_BYTES];
    char text[AMBIT_KEY_TEXT_BYTES];
    int error = ambit_key_generate(key);
    if (error)
        call_fail(call, error, "the system has no source of randomness");
    return make_text(call, ambit_key_format(key, text));
}

static napi_value dev_key(call_t *call) {
    return make_text(call, ambit_dev_key());
}

static napi_value dev_secret(call_t *call) {
    return make_text(call, ambit_dev_secret());
}

static napi_value own_group(call_t *call) {
    return make_value(call, &ID, &(uint64_t){ambit_worker_own_group(id_argument(call, 0, "player"))});
}

const function_t FUNCTIONS[] = {
    {"setErrorClass", call_set_error_class, NEEDS_NOTHING},
    {"makeToken", make_token, NEEDS_NOTHING},
    {"generateKey", generate_key, NEEDS_NOTHING},
    {"devKey", dev_key, NEEDS_NOTHING},
    {"devSecret", dev_secret, NEEDS_NOTHING},
    {"ownGroup", own_group, NEEDS_NOTHING},
    {0},
};

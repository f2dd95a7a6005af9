#include "gateway/http/token_request.h"

#include "base/list_text.h"
#include "gateway/core/report.h"
#include "proto/token.h"

#include <float.h>
#include <math.h>
#include <sodium.h>

typedef struct order {
    ambit_claims_t claims;
    amb_address_list_t gateways;
    bool names_gateways; // or else they are the pool's
    json_t *urls;        // borrowed from the request; NULL for the default
    uint32_t lifetime_s, timeout_s;
} order_t;

// A string is allowed because JavaScript's numbers lose digits beyond 2^53.
static bool read_u64(const json_t *value, uint64_t *number) {
    if (json_is_string(value))
        return parse_digits(json_string_value(value), number);
    *number = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool read_seconds(const json_t *value, uint32_t *seconds) {
    uint64_t number;
    if (!read_u64(value, &number) || number > UINT32_MAX)
        return false;
    *seconds = (uint32_t)number;
    return true;
}

static bool read_flag(const json_t *value, bool *flag) {
    *flag = json_is_true(value);
    return json_is_boolean(value);
}

static bool read_player(json_t *value, order_t *order) {
    return read_u64(value, &order->claims.player);
}

static bool read_world(json_t *value, order_t *order) {
    if (!json_is_string(value) || json_string_length(value) >= sizeof order->claims.world)
        return false;
    memset(order->claims.world, 0, sizeof order->claims.world);
    memcpy(order->claims.world, json_string_value(value), json_string_length(value));
    return true;
}

static bool read_groups(json_t *value, order_t *order) {
    if (!json_is_array(value) || json_array_size(value) > AMBIT_CLAIMS_MAX_GROUPS)
        return false;
    for (uint32_t *count = &order->claims.group_count; *count < json_array_size(value); ++*count)
        if (!read_u64(json_array_get(value, *count), &order->claims.groups[*count]))
            return false;
    return true;
}

static bool read_start(json_t *value, order_t *order) {
    ambit_vec3_t *start = &order->claims.start;
    return json_unpack(value, "[FFF!]", &start->x, &start->y, &start->z) == 0;
}

static bool read_max_radius(json_t *value, order_t *order) {
    if (!json_is_number(value) || fabs(json_number_value(value)) > FLT_MAX)
        return false;
    order->claims.max_radius_m = (float)json_number_value(value);
    return true;
}

static bool read_free_focus(json_t *value, order_t *order) {
    return read_flag(value, &order->claims.free_focus);
}

static bool read_counts(json_t *value, order_t *order) {
    return read_flag(value, &order->claims.counts);
}

static bool read_trusted(json_t *value, order_t *order) {
    return read_flag(value, &order->claims.trusted);
}

static bool read_data(json_t *value, order_t *order) {
    size_t size;
    if (!json_is_string(value) ||
        sodium_base642bin(order->claims.data, sizeof order->claims.data, json_string_value(value),
                          json_string_length(value), NULL, &size, NULL, sodium_base64_VARIANT_ORIGINAL) != 0)
        return false;
    order->claims.data_size = (uint32_t)size;
    return true;
}

static bool read_lifetime(json_t *value, order_t *order) {
    return read_seconds(value, &order->lifetime_s);
}

static bool read_timeout(json_t *value, order_t *order) {
    return read_seconds(value, &order->timeout_s);
}

static bool read_gateways(json_t *value, order_t *order) {
    if (!json_array_size(value) || json_array_size(value) > AMB_MAX_ADDRESSES)
        return false;
    order->names_gateways = true;
    amb_address_list_t *list = &order->gateways, one;
    for (list->count = 0; list->count < json_array_size(value); list->count++) {
        const char *text = json_string_value(json_array_get(value, list->count));
        if (amb_address_list_parse(text, 0, &one, NULL, 0) || one.count != 1)
            return false;
        list->items[list->count] = one.items[0];
    }
    return true;
}

static bool read_urls(json_t *value, order_t *order) {
    order->urls = value;
    for (size_t at = 0; at < json_array_size(value); at++) {
        const char *url = json_string_value(json_array_get(value, at));
        if (!url || (strncmp(url, "wss://", 6) != 0 && strncmp(url, "ws://", 5) != 0))
            return false;
    }
    return json_is_array(value) && json_array_size(value) <= AMB_MAX_ADDRESSES;
}

static const struct json_member {
    const char *name, *form;
    bool (*read)(json_t *value, order_t *order);
} MEMBERS[] = {
    {"player", "a whole number from 1 to 2^63 - 1, or its digits as a string", read_player},
    {"world", "a string of up to 63 bytes", read_world},
    {"groups", "an array of up to 16 whole numbers, or of their digits as strings", read_groups},
    {"start", "an array of three numbers", read_start},
    {"max_radius_m", "a number of metres", read_max_radius},
    {"free_focus", "true or false", read_free_focus},
    {"counts", "true or false", read_counts},
    {"trusted", "true or false", read_trusted},
    {"data", "up to 200 bytes, as base64 with padding", read_data},
    {"lifetime_s", "a whole number of seconds", read_lifetime},
    {"timeout_s", "a whole number of seconds", read_timeout},
    {"gateways", "an array of 1 to 32 numeric addresses such as \"203.0.113.5:7400\"", read_gateways},
    {"urls", "an array of up to 32 URLs that start with wss:// or ws://", read_urls},
};

static bool read_member(const char *name, json_t *value, order_t *order, response_t *response) {
    char known[256] = "";
    for (size_t at = 0; at < sizeof MEMBERS / sizeof *MEMBERS; at++) {
        if (strcmp(MEMBERS[at].name, name) == 0) {
            if (json_is_null(value) || MEMBERS[at].read(value, order))
                return true;
            respond_error(response, 400, "\"%s\" must be %s", name, MEMBERS[at].form);
            return false;
        }
        (void)snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", at ? ", " : "",
                       MEMBERS[at].name);
    }
    respond_error(response, 400, "there is no claim \"%.64s\"; the members are %s", name, known);
    return false;
}

static bool read_order(json_t *request, order_t *order, response_t *response) {
    if (!json_object_get(request, "player")) {
        respond_error(response, 400,
                      "the body must be a JSON object with a \"player\", such as {\"player\": 1}");
        return false;
    }
    const char *name;
    json_t *value;
    json_object_foreach(request, name, value) {
        if (!read_member(name, value, order, response))
            return false;
    }
    return true;
}

// Takes both references. NULL if either is.
static json_t *appended(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *gateways_json(const amb_address_list_t *gateways) {
    json_t *array = json_array();
    char text[AMB_ADDRESS_TEXT_BYTES];
    for (uint32_t at = 0; at < gateways->count; at++)
        array = appended(array, json_string(amb_address_format(&gateways->items[at], text)));
    return array;
}

// NULL unless the address is another member's, and not this gateway's too.
static const member_t *other_member_at(const token_issuer_t *issuer, const amb_address_t *address) {
    const member_t *member = NULL;
    if (issuer->core && !amb_address_list_has(issuer->gateways, address))
        for (size_t at = 0; (member = gateway_report_member(issuer->core, at)); at++)
            if (!member->lost_ns && amb_address_list_has(&member->addresses, address))
                break;
    return member;
}

static json_t *with_url(json_t *array, json_t *url) {
    bool is_wanted = json_array_size(array) < AMB_MAX_ADDRESSES;
    for (size_t at = 0; at < json_array_size(array); at++)
        is_wanted &= !json_equal(json_array_get(array, at), url);
    if (is_wanted)
        return appended(array, url);
    json_decref(url);
    return array;
}

static json_t *with_urls(json_t *array, const char *list) {
    const char *item;
    for (size_t length; amb_list_next(&list, &item, &length);)
        array = with_url(array, json_stringn(item, length));
    return array;
}

static json_t *guessed_url(const token_issuer_t *issuer, amb_address_t address) {
    if (issuer->websocket_port && amb_address_list_has(issuer->gateways, &address))
        address.port = issuer->websocket_port;
    char text[AMB_ADDRESS_TEXT_BYTES];
    return json_sprintf("%s://%s", issuer->websocket_scheme, amb_address_format(&address, text));
}

static json_t *urls_of_named(const token_issuer_t *issuer, const amb_address_list_t *gateways) {
    json_t *array = json_array();
    for (uint32_t at = 0; at < gateways->count; at++) {
        const member_t *member = other_member_at(issuer, &gateways->items[at]);
        if (member || *issuer->urls)
            array = with_urls(array, member ? member->urls : issuer->urls);
        else if (issuer->websocket_scheme)
            array = with_url(array, guessed_url(issuer, gateways->items[at]));
    }
    return array;
}

static json_t *pool_urls(const destinations_t *pool) {
    json_t *array = json_array();
    for (uint32_t at = 0; at < pool->url_count; at++)
        array = appended(array, json_stringn(pool->urls[at].text, pool->urls[at].length));
    return array;
}

// A token that names only other gateways may be for a world that only they have.
static bool names_unknown_world(const token_issuer_t *issuer, const order_t *order) {
    bool names_issuer = !order->names_gateways;
    for (uint32_t at = 0; at < order->gateways.count; at++)
        names_issuer |= amb_address_list_has(issuer->gateways, &order->gateways.items[at]);
    return names_issuer && issuer->core && !gateway_has_world(issuer->core, order->claims.world);
}

static void fill_order(const token_issuer_t *issuer, const order_t *order, response_t *response) {
    amb_token_terms_t terms = {.key = issuer->key,
                               .gateways = &order->gateways,
                               .claims = &order->claims,
                               .now_unix_s = issuer->now_unix_s,
                               .lifetime_s = order->lifetime_s,
                               .timeout_s = order->timeout_s};
    uint8_t token[AMBIT_TOKEN_BYTES];
    char reason[AMBIT_TOKEN_REASON_BYTES], text[AMBIT_TOKEN_TEXT_BYTES];
    if (amb_token_make(&terms, token, reason, sizeof reason)) {
        respond_error(response, 400, "%s", reason);
        return;
    }
    if (names_unknown_world(issuer, order)) {
        const char *world = order->claims.world;
        int length = (int)strcspn(world, "/");
        respond_error(
            response, 400,
            "the gateway has no world \"%.*s\"; correct \"world\", or add [world.%.*s] to its settings",
            length, world, length, world);
        return;
    }
    json_t *urls = order->urls             ? json_incref(order->urls)
                   : order->names_gateways ? urls_of_named(issuer, &order->gateways)
                                           : pool_urls(issuer->pool);
    respond_json(response, 200,
                 json_pack("{ss so so sI}", "token", ambit_token_format(token, text), "gateways",
                           gateways_json(&order->gateways), "urls", urls, "expires_at",
                           (json_int_t)issuer->now_unix_s + order->lifetime_s));
}

void token_request_answer(const token_issuer_t *issuer, const amb_buffer_t *body, response_t *response) {
    json_error_t error;
    json_t *request =
        json_loadb(body->count ? (const char *)body->items : "", body->count, JSON_REJECT_DUPLICATES, &error);
    if (!request) {
        respond_error(response, 400, "the body is not JSON: %s, at line %d, column %d", error.text,
                      error.line, error.column);
        return;
    }
    ambit_token_options_t defaults = ambit_token_defaults();
    order_t order = {.claims = ambit_claims_defaults(),
                     .gateways = issuer->pool->addresses,
                     .lifetime_s = defaults.lifetime_s,
                     .timeout_s = defaults.timeout_s};
    if (read_order(request, &order, response))
        fill_order(issuer, &order, response);
    json_decref(request);
}

#include "gateway/settings/value.h"

#include "base/list_text.h"
#include "base/number.h"
#include "base/reason.h"
#include "proto/name.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

enum { MIN_TOKEN_LENGTH = 16 };

static_assert(sizeof(ambit_profile_t) == sizeof(uint32_t), "choices are stored as 32 bits");

#define REFUSE(...) (amb_explain(0, problem, VALUE_PROBLEM_BYTES, __VA_ARGS__), false)

static bool check_range(const setting_t *setting, double number, char *problem) {
    if (number >= setting->min && number <= setting->max)
        return true;
    return REFUSE("is %.15g but must be from %.10g to %.10g", number, setting->min, setting->max);
}

static bool parse_real(const setting_t *setting, const char *text, double *number, char *problem) {
    if (amb_number_parse(text, strlen(text), number))
        return check_range(setting, *number, problem);
    return REFUSE("is \"%.64s\", which is not a number; %s", text,
                  strchr(text, ',') ? "write decimals with a point, and no commas"
                                    : "write it like 0.25, without a unit");
}

// No point is allowed, because 1.000 is a thousand to some.
static bool parse_whole(const setting_t *setting, const char *text, uint32_t *whole, char *problem) {
    double number;
    if (strpbrk(text, ".eE") || !amb_number_parse(text, strlen(text), &number))
        return REFUSE("is \"%.64s\", which is not a whole number; write digits only", text);
    if (!check_range(setting, number, problem))
        return false;
    *whole = (uint32_t)number;
    return true;
}

static bool parse_flag(const char *text, bool *flag, char *problem) {
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t at = 0; at < sizeof WORDS / sizeof *WORDS; at++)
        if (strcasecmp(text, WORDS[at]) == 0) {
            *flag = at % 2;
            return true;
        }
    return REFUSE("is \"%.64s\" but must be true or false", text);
}

static bool parse_choice(const setting_t *setting, const char *text, void *field, char *problem) {
    for (uint32_t at = 0; setting->choices[at]; at++)
        if (strcasecmp(text, setting->choices[at]) == 0) {
            uint32_t value = at + (uint32_t)setting->min;
            memcpy(field, &value, sizeof value);
            return true;
        }
    char choices[VALUE_PROBLEM_BYTES / 2];
    value_describe_range(setting, choices, sizeof choices);
    return REFUSE("is \"%.64s\" but must be %s", text, choices);
}

static size_t count_commas(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == ',';
    return count;
}

// As in 1,000,000 and 6,050,300. Nobody writes an axis with a leading zero.
static bool has_thousands(const char *text) {
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        if (comma[1] == '0' && strspn(comma + 1, "0123456789") == 3)
            return true;
    return false;
}

static bool parse_axes(const setting_t *setting, const char *text, ambit_vec3_t *axes, char *problem) {
    if (has_thousands(text))
        return REFUSE("is \"%.64s\"; write numbers without thousands separators", text);
    double numbers[3];
    size_t count = 0, length, commas = count_commas(text);
    bool readable = true;
    for (const char *cursor = text, *item; readable && amb_list_next(&cursor, &item, &length); count++)
        readable = count < 3 && amb_number_parse(item, length, &numbers[count]);
    // "0,5 8" also falls into three pieces, so commas must part all of them or none.
    if (!readable || (count != 1 && count != 3) || (commas && commas != count - 1))
        return REFUSE("is \"%.64s\" but must be one number, or three for x, y and z; write decimals with a "
                      "point, and no unit",
                      text);
    for (size_t at = 0; at < count; at++)
        if (!check_range(setting, numbers[at], problem))
            return false;
    *axes = (ambit_vec3_t){numbers[0], numbers[count / 2], numbers[count - 1]};
    return true;
}

static bool read_tier(const char *item, size_t length, rate_tier_t *tier) {
    const char *colon = memchr(item, ':', length);
    double interval;
    if (!colon || !amb_number_parse(item, (size_t)(colon - item), &tier->distance_m) ||
        !amb_number_parse(colon + 1, (size_t)(item + length - colon - 1), &interval))
        return false;
    if (tier->distance_m < 0 || interval < 1 || interval > MAX_TIER_INTERVAL || interval != floor(interval))
        return false;
    tier->interval = (uint32_t)interval;
    return true;
}

static bool parse_tiers(const char *text, world_settings_t *world, char *problem) {
    world->tier_count = 0;
    if (strcasecmp(text, "none") == 0 || strcasecmp(text, "off") == 0)
        return true;
    const char *item;
    for (size_t length; amb_list_next(&text, &item, &length); world->tier_count++) {
        if (world->tier_count == MAX_TIERS)
            return REFUSE("has more than %d tiers", MAX_TIERS);
        rate_tier_t *tier = &world->tiers[world->tier_count];
        if (!read_tier(item, length, tier))
            return REFUSE("has \"%.*s\" where METRES:TICKS belongs, with 1 to %d ticks; write it like "
                          "60:2, 90.5:4",
                          (int)length, item, MAX_TIER_INTERVAL);
        if (world->tier_count && tier->distance_m <= tier[-1].distance_m)
            return REFUSE("has %g m after %g m; list the tiers by rising distance", tier->distance_m,
                          tier[-1].distance_m);
    }
    return true;
}

static bool parse_listen(const char *text, listen_setting_t *listen, char *problem) {
    listen_host_t form = text[0] == ':' ? HOST_ANY : strchr(text, ':') ? HOST_GIVEN : HOST_DEFAULT;
    char whole[SETTING_TEXT_BYTES + sizeof "[::]:"], host[AMB_HOST_BYTES];
    (void)snprintf(whole, sizeof whole, "%s%s",
                   form == HOST_ANY       ? "[::]"
                   : form == HOST_DEFAULT ? "[::]:"
                                          : "",
                   text);
    uint16_t port;
    amb_address_t address;
    if (amb_split_host_port(whole, strlen(whole), 0, host, &port) ||
        amb_address_from_host(strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host, port, &address))
        return REFUSE("is \"%.64s\" but must be IP:PORT, [IPV6]:PORT, :PORT or PORT, with a numeric address "
                      "and a port up to 65535",
                      text);
    listen->host = form;
    listen->address.port = port;
    if (form != HOST_DEFAULT)
        listen->address = address;
    return true;
}

static bool parse_addresses(const char *text, amb_address_list_t *list, char *problem) {
    char reason[AMBIT_TOKEN_REASON_BYTES];
    list->count = 0;
    if (*text && amb_address_list_parse(text, 0, list, reason, sizeof reason))
        return REFUSE("cannot be used: %s", reason);
    return true;
}

static bool is_printable_ascii(const char *text, size_t length) {
    for (size_t at = 0; at < length; at++)
        if (text[at] <= ' ' || text[at] > '~')
            return false;
    return true;
}

// What follows "SCHEME://", or NULL.
static const char *after_scheme(const char *item, size_t length) {
    const char *mark = memmem(item, length, "://", 3);
    return mark && mark > item && mark + 3 < item + length && is_printable_ascii(item, length) ? mark + 3
                                                                                               : NULL;
}

static bool check_origins(const char *text, char *problem) {
    const char *item;
    for (size_t length; amb_list_next(&text, &item, &length);) {
        const char *host = after_scheme(item, length);
        bool is_origin = host && strcspn(host, "/*") >= (size_t)(item + length - host);
        if (!is_origin && !(length == 1 && *item == '*'))
            return REFUSE("has \"%.*s\", which is not an origin; write it like https://play.example.com, "
                          "with no path, wildcard or final slash",
                          (int)length, item);
    }
    return true;
}

static bool check_urls(const char *text, char *problem) {
    const char *item;
    for (size_t length; amb_list_next(&text, &item, &length);)
        if (!after_scheme(item, length) ||
            (strncmp(item, "wss://", 6) != 0 && strncmp(item, "ws://", 5) != 0))
            return REFUSE("has \"%.*s\", which is not a WebSocket URL; write it like wss://play.example.com",
                          (int)length, item);
    return true;
}

static bool parse_keys(const char *text, amb_key_ring_t *ring, char *problem) {
    int error = amb_key_ring_parse(text, ring);
    if (error == AMBIT_ELIMIT)
        return REFUSE("lists more than %d keys; drop the oldest", AMB_MAX_KEYS);
    return !error || REFUSE("is not 64 hex digits, or a list of such; make one with `ambit keygen`");
}

static bool check_token(const char *text, char *problem) {
    size_t length = strlen(text);
    if (length >= MIN_TOKEN_LENGTH && length <= MAX_HTTP_TOKEN_LENGTH && is_printable_ascii(text, length))
        return true;
    return REFUSE("must be %d to %d ASCII characters without spaces; make one with `ambit keygen`",
                  MIN_TOKEN_LENGTH, MAX_HTTP_TOKEN_LENGTH);
}

static bool parse_name(const char *text, char *field, char *problem) {
    if (!amb_is_name(text))
        return REFUSE("must be 1 to %d letters, digits and _-./", AMB_NAME_BYTES - 1);
    memset(field, 0, AMB_NAME_BYTES);
    memcpy(field, text, strlen(text) + 1);
    return true;
}

static bool store_text(const char *text, char *field) {
    return snprintf(field, SETTING_TEXT_BYTES, "%s", text) >= 0;
}

bool value_parse(const setting_t *setting, const char *text, void *owner, char problem[VALUE_PROBLEM_BYTES]) {
    void *field = (char *)owner + setting->offset;
    if (strlen(text) >= SETTING_TEXT_BYTES)
        return REFUSE("is longer than %d bytes", SETTING_TEXT_BYTES - 1);
    switch (setting->type) {
    case SETTING_FLAG:
        return parse_flag(text, field, problem);
    case SETTING_WHOLE:
        return parse_whole(setting, text, field, problem);
    case SETTING_REAL:
        return parse_real(setting, text, field, problem);
    case SETTING_CHOICE:
        return parse_choice(setting, text, field, problem);
    case SETTING_AXES:
        return parse_axes(setting, text, field, problem);
    case SETTING_TIERS:
        return parse_tiers(text, field, problem);
    case SETTING_LISTEN:
        return parse_listen(text, field, problem);
    case SETTING_ADDRESSES:
        return parse_addresses(text, field, problem);
    case SETTING_NAME:
        return parse_name(text, field, problem);
    case SETTING_PATH:
        return store_text(text, field);
    case SETTING_ORIGINS:
        return check_origins(text, problem) && store_text(text, field);
    case SETTING_URLS:
        return check_urls(text, problem) && store_text(text, field);
    case SETTING_KEYS:
        return parse_keys(text, field, problem);
    case SETTING_TOKEN:
        return check_token(text, problem) && store_text(text, field);
    }
    return false;
}

static bool tiers_equal(const world_settings_t *a, const world_settings_t *b) {
    for (uint32_t at = 0; at < a->tier_count; at++)
        if (a->tiers[at].distance_m != b->tiers[at].distance_m ||
            a->tiers[at].interval != b->tiers[at].interval)
            return false;
    return a->tier_count == b->tier_count;
}

// A listener that is not set may follow another, which is then the one that has changed.
static bool listeners_equal(const listen_setting_t *a, const listen_setting_t *b) {
    return (a->host == HOST_UNSET && b->host == HOST_UNSET) || amb_address_equal(&a->address, &b->address);
}

static bool addresses_equal(const amb_address_list_t *a, const amb_address_list_t *b) {
    return a->count == b->count && !memcmp(a->items, b->items, a->count * sizeof *a->items);
}

static bool keys_equal(const amb_key_ring_t *a, const amb_key_ring_t *b) {
    return a->count == b->count && !memcmp(a->keys, b->keys, a->count * sizeof *a->keys);
}

static size_t value_size(const setting_t *setting) {
    switch (setting->type) {
    case SETTING_FLAG:
        return sizeof(bool);
    case SETTING_WHOLE:
    case SETTING_CHOICE:
        return sizeof(uint32_t);
    case SETTING_REAL:
        return sizeof(double);
    case SETTING_AXES:
        return sizeof(ambit_vec3_t);
    case SETTING_LISTEN:
        return sizeof(listen_setting_t);
    case SETTING_ADDRESSES:
        return sizeof(amb_address_list_t);
    case SETTING_KEYS:
        return sizeof(amb_key_ring_t);
    case SETTING_NAME:
        return AMB_NAME_BYTES;
    default:
        return SETTING_TEXT_BYTES;
    }
}

bool value_equals(const setting_t *setting, const void *a, const void *b) {
    const void *first = (const char *)a + setting->offset, *second = (const char *)b + setting->offset;
    switch (setting->type) {
    case SETTING_TIERS:
        return tiers_equal(first, second);
    case SETTING_LISTEN:
        return listeners_equal(first, second);
    case SETTING_ADDRESSES:
        return addresses_equal(first, second);
    case SETTING_KEYS:
        return keys_equal(first, second);
    default:
        return value_size(setting) == SETTING_TEXT_BYTES ? !strcmp(first, second)
                                                         : !memcmp(first, second, value_size(setting));
    }
}

static void copy_tiers(world_settings_t *to, const world_settings_t *from) {
    memcpy(to->tiers, from->tiers, sizeof to->tiers);
    to->tier_count = from->tier_count;
}

void value_copy(const setting_t *setting, void *to, const void *from) {
    void *target = (char *)to + setting->offset;
    const void *source = (const char *)from + setting->offset;
    if (setting->type == SETTING_TIERS)
        copy_tiers(target, source);
    else
        memcpy(target, source, value_size(setting));
}

static void format_listen(const listen_setting_t *listen, char *text, size_t capacity) {
    char address[AMB_ADDRESS_TEXT_BYTES];
    if (listen->address.family == AMB_NO_ADDRESS)
        (void)snprintf(text, capacity, ":%u", listen->address.port);
    else
        (void)snprintf(text, capacity, "%s", amb_address_format(&listen->address, address));
}

void value_format_default(const setting_t *setting, const void *owner, char *text, size_t capacity) {
    const void *field = (const char *)owner + setting->offset;
    uint32_t whole;
    *text = 0;
    if (setting->type == SETTING_FLAG) {
        (void)snprintf(text, capacity, "%s", *(const bool *)field ? "true" : "false");
    } else if (setting->type == SETTING_WHOLE) {
        (void)snprintf(text, capacity, "%u", *(const uint32_t *)field);
    } else if (setting->type == SETTING_REAL || setting->type == SETTING_AXES) {
        (void)snprintf(text, capacity, "%.15g", *(const double *)field);
    } else if (setting->type == SETTING_CHOICE) {
        memcpy(&whole, field, sizeof whole);
        (void)snprintf(text, capacity, "%s", setting->choices[whole - (uint32_t)setting->min]);
    } else if (setting->type == SETTING_LISTEN) {
        format_listen(field, text, capacity);
    } else if (setting->type == SETTING_NAME) {
        (void)snprintf(text, capacity, "%s", (const char *)field);
    }
}

void value_describe_range(const setting_t *setting, char *text, size_t capacity) {
    *text = 0;
    if (setting->max > setting->min)
        (void)snprintf(text, capacity, "%.10g to %.10g", setting->min, setting->max);
    for (size_t at = 0; setting->choices && setting->choices[at]; at++) {
        size_t used = strlen(text);
        const char *joint = !at ? "" : setting->choices[at + 1] ? ", " : " or ";
        (void)snprintf(text + used, capacity - used, "%s%s", joint, setting->choices[at]);
    }
}

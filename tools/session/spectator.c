#include "tools/session/spectator.h"

#include "tools/cli/credentials.h"
#include "tools/cli/messages.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int append_numeric(char *list, const char *typed) {
    amb_address_t address;
    int status = endpoint_resolve(typed, DEFAULT_CLIENT_PORT, &address);
    if (status)
        return status;
    char text[AMB_ADDRESS_TEXT_BYTES];
    size_t used = strlen(list), room = OPTION_LIST_BYTES - used;
    bool fits = (size_t)snprintf(list + used, room, "%s%s", used ? "," : "",
                                 amb_address_format(&address, text)) < room;
    return fits ? 0 : wrong_call("too many gateways; a token holds %d", AMBIT_TOKEN_MAX_GATEWAYS);
}

int spectator_open(spectator_t *spectator, bool dev, const char *key_file, const char *gateways,
                   const char *world) {
    *spectator = (spectator_t){.claims = ambit_claims_defaults()};
    int status = dev ? require_loopback(gateways) : 0;
    if (status || (status = find_token_key(dev, key_file, spectator->key)))
        return status;
    char list[OPTION_LIST_BYTES], *rest = list;
    snprintf(list, sizeof list, "%s", gateways);
    for (const char *address; (address = strtok_r(rest, ", ", &rest)); spectator->gateway_count++)
        if ((status = append_numeric(spectator->gateways, address)))
            return status;

    ambit_claims_t *claims = &spectator->claims;
    if ((size_t)snprintf(claims->world, sizeof claims->world, "%s", world) >= sizeof claims->world)
        return wrong_call("--world is over %zu bytes", sizeof claims->world - 1);
    uint8_t random[AMBIT_KEY_BYTES];
    if (ambit_key_generate(random))
        return fail("the system has no source of randomness");
    memcpy(&claims->player, random, sizeof claims->player);
    // Under 2^53, so that any reader of JSON shows it exactly.
    claims->player = (claims->player >> 12) + 1;
    claims->free_focus = true;
    return 0;
}

void spectator_start_at(spectator_t *spectator, uint64_t first) {
    char twice[2 * OPTION_LIST_BYTES];
    snprintf(twice, sizeof twice, "%s,%s", spectator->gateways, spectator->gateways);
    const char *start = twice;
    for (size_t skipped = spectator->gateway_count ? first % spectator->gateway_count : 0; skipped; skipped--)
        start += strcspn(start, ",") + 1;
    memcpy(spectator->gateways, start, strlen(spectator->gateways));
}

int spectator_token(const spectator_t *spectator, uint32_t number, ambit_vec3_t start, double radius_m,
                    uint8_t token[AMBIT_TOKEN_BYTES]) {
    ambit_claims_t claims = spectator->claims;
    claims.player += number;
    claims.start = start;
    claims.max_radius_m = (float)fmin(radius_m, FLT_MAX / 2);
    if (claims.max_radius_m < radius_m)
        claims.max_radius_m = nextafterf(claims.max_radius_m, INFINITY);
    ambit_token_options_t options = ambit_token_defaults();
    options.key = spectator->key;
    options.gateways = spectator->gateways;
    options.claims = &claims;
    char reason[AMBIT_TOKEN_REASON_BYTES];
    return ambit_token_make(&options, token, reason, sizeof reason) ? wrong_call("%s", reason) : 0;
}

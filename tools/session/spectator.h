// Tokens for the commands that act as clients. They hold the gateway's key, so they may look anywhere.
#pragma once

#include "tools/cli/arguments.h"
#include "tools/cli/endpoint.h"

#include <ambit/token.h>

typedef struct spectator {
    char key[AMBIT_KEY_TEXT_BYTES];
    char gateways[OPTION_LIST_BYTES]; // numeric, as tokens need them
    size_t gateway_count;
    ambit_claims_t claims; // the player is random, so that two commands do not replace each other
} spectator_t;

// The two that return a value give 0, or an exit status after saying what is wrong.
int spectator_open(spectator_t *spectator, bool dev, const char *key_file, const char *gateways,
                   const char *world);
// Its tokens will name the gateways from number `first` on, and then those before. Any number will do.
void spectator_start_at(spectator_t *spectator, uint64_t first);
// `number` tells apart the players of one command.
int spectator_token(const spectator_t *spectator, uint32_t number, ambit_vec3_t start, double radius_m,
                    uint8_t token[AMBIT_TOKEN_BYTES]);

// `ambit token`: makes one connect token, as a game's backend would.
#include "tools/cli/arguments.h"
#include "tools/cli/credentials.h"
#include "tools/cli/endpoint.h"
#include "tools/cli/messages.h"
#include "tools/cli/numbers.h"
#include "tools/commands.h"

#include <stdio.h>
#include <string.h>

typedef struct request {
    bool dev;
    const char *key_file, *player, *world, *data;
    char gateways[OPTION_LIST_BYTES], groups[OPTION_LIST_BYTES];
    uint64_t lifetime_s, timeout_s;
    double max_radius, start[3];
    ambit_claims_t claims;
} request_t;

static bool parse_request(int argc, char **argv, request_t *request, int *status) {
    ambit_claims_t *claims = &request->claims;
    const option_spec_t options[] = {
        {"player", "ID", "who it is for, from 1 to 2^63 - 1", .text = &request->player},
        {"gateway", "IP:PORT", "a gateway's public address; repeat for up to 32", .list = request->gateways},
        {"key-file", "FILE", "the token key; by default it is in AMBIT_AUTH_KEY", .text = &request->key_file},
        {"dev", NULL, "the development key; by default player 1 and " DEFAULT_CLIENT_GATEWAY,
         .flag = &request->dev},
        {"world", "NAME", "a world, or an instance such as dungeon/42 (default)", .text = &request->world},
        {"group", "ID", "a group that the player is in; repeat for up to 16", .list = request->groups},
        {"start", "X,Y,Z", "where the player starts (0,0,0)", .number = request->start, .count = 3},
        {"max-radius", "M", "the largest radius allowed (the world's default radius)",
         .number = &request->max_radius},
        {"free-focus", NULL, "let the client look anywhere", .flag = &claims->free_focus},
        {"counts", NULL, "give counts by cell to a focus that is too wide for entities",
         .flag = &claims->counts},
        {"trusted", NULL, "for a worker: sees everything and has no seat", .flag = &claims->trusted},
        {"data", "TEXT", "up to 200 bytes for the game's workers", .text = &request->data},
        {"lifetime", "S", "seconds in which to connect (30)", .integer = &request->lifetime_s, .min = 1,
         .max = AMBIT_TOKEN_MAX_LIFETIME_S},
        {"timeout", "S", "seconds of silence that end the connection (10)", .integer = &request->timeout_s,
         .min = 1, .max = AMBIT_TOKEN_MAX_TIMEOUT_S},
        {0},
    };
    const command_spec_t command = {
        .usage = "ambit token (--dev | --player ID --gateway IP:PORT...) [OPTION]...",
        .description = "Prints a connect token as one line of base64. It is a secret and works once.",
        .examples = "  ambit token --dev --free-focus\n"
                    "  ambit token --key-file token.key --gateway 203.0.113.5:7400 --player 42 --group 7",
        .options = options,
    };
    return arguments_parse(&command, argc, argv, status);
}

static int take_groups(char *list, ambit_claims_t *claims) {
    for (char *rest, *item = strtok_r(list, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        if (claims->group_count == AMBIT_CLAIMS_MAX_GROUPS)
            return wrong_call("a token holds at most %d groups; let a worker add the rest",
                              AMBIT_CLAIMS_MAX_GROUPS);
        if (!parse_integer(item, &claims->groups[claims->group_count++]))
            return wrong_call("--group takes a whole number from 1 to 2^63 - 1, not '%s'", item);
    }
    return 0;
}

static int complete_claims(request_t *request) {
    ambit_claims_t *claims = &request->claims;
    if (request->player && !parse_integer(request->player, &claims->player))
        return wrong_call("--player takes a whole number from 1 to 2^63 - 1, not '%s'", request->player);
    if (!request->player)
        claims->player = 1;
    if (request->world) {
        if (strlen(request->world) >= sizeof claims->world)
            return wrong_call("--world is %zu bytes long but the limit is %zu", strlen(request->world),
                              sizeof claims->world - 1);
        snprintf(claims->world, sizeof claims->world, "%s", request->world);
    }
    if (request->data) {
        size_t size = strlen(request->data);
        if (size > sizeof claims->data)
            return wrong_call("--data is %zu bytes long but the limit is %zu", size, sizeof claims->data);
        memcpy(claims->data, request->data, size);
        claims->data_size = (uint32_t)size;
    }
    claims->max_radius_m = (float)request->max_radius;
    claims->start = (ambit_vec3_t){request->start[0], request->start[1], request->start[2]};
    return take_groups(request->groups, claims);
}

static int print_token(const request_t *request) {
    char key[AMBIT_KEY_TEXT_BYTES];
    ambit_token_options_t options = ambit_token_defaults();
    options.key = key;
    char gateways[ENDPOINT_LIST_BYTES];
    int wrong = endpoint_list_spell_out(request->gateways, DEFAULT_CLIENT_PORT, gateways);
    if (wrong)
        return wrong;
    options.gateways = request->dev && !*gateways ? DEFAULT_CLIENT_GATEWAY : gateways;
    options.claims = &request->claims;
    options.lifetime_s = (uint32_t)request->lifetime_s;
    options.timeout_s = (uint32_t)request->timeout_s;
    int status = find_token_key(request->dev, request->key_file, key);
    if (!status && request->dev)
        status = require_loopback(options.gateways);
    if (status)
        return status;
    // A second login replaces the first, so one default player for everybody would be a trap.
    if (!request->dev && (!request->player || !*request->gateways))
        return wrong_call("without --dev, give both --player ID and --gateway IP:PORT");

    uint8_t token[AMBIT_TOKEN_BYTES];
    char reason[AMBIT_TOKEN_REASON_BYTES], text[AMBIT_TOKEN_TEXT_BYTES];
    int error = ambit_token_make(&options, token, reason, sizeof reason);
    if (error)
        return error == AMBIT_ESYSTEM ? fail("%s", reason) : wrong_call("%s", reason);
    puts(ambit_token_format(token, text));
    return 0;
}

int token_command(int argc, char **argv) {
    ambit_token_options_t defaults = ambit_token_defaults();
    request_t request = {.lifetime_s = defaults.lifetime_s,
                         .timeout_s = defaults.timeout_s,
                         .claims = ambit_claims_defaults()};
    int status;
    if (!parse_request(argc, argv, &request, &status))
        return status;
    status = complete_claims(&request);
    return status ? status : print_token(&request);
}

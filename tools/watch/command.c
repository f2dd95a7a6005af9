// `ambit watch`: a client that shows what it sees, in the terminal or as JSON.
#include "tools/cli/credentials.h"
#include "tools/commands.h"
#include "tools/session/profile.h"
#include "tools/watch/watcher.h"

#include <locale.h>
#include <math.h>
#include <string.h>

#define MAX_LENGTH_M 1e18

typedef struct watch_call {
    bool dev, trusted;
    const char *key_file, *token, *world, *profile, *plane;
    char gateways[OPTION_LIST_BYTES];
    double at[3], box[6], radius_m;
    uint64_t follow, player;
    watch_options_t watch;
} watch_call_t;

static bool parse_call(watch_call_t *call, int argc, char **argv, int *status) {
    const option_spec_t options[] = {
        {"at", "X,Y,Z", "look from this point", .number = call->at, .count = 3, .min = -MAX_LENGTH_M,
         .max = MAX_LENGTH_M},
        {"follow", "ID", "look from this entity", .integer = &call->follow, .min = 1, .max = 0x1p64},
        {"radius", "M", "how far to see, with --at or --follow", .number = &call->radius_m,
         .max = MAX_LENGTH_M},
        {"box", "X0,Y0,Z0,X1,Y1,Z1", "see what is inside this box", .number = call->box, .count = 6,
         .min = -MAX_LENGTH_M, .max = MAX_LENGTH_M},
        {"dev", NULL, "make a token with the fixed development key; loopback only", .flag = &call->dev},
        {"key-file", "FILE", "make a token with this key; or set AMBIT_AUTH_KEY", .text = &call->key_file},
        {"token", "FILE", "use this token from `ambit token` instead; - is stdin", .text = &call->token},
        {"player", "ID", "log in as this player, replacing any other login (a random one)",
         .integer = &call->player, .min = 1, .max = 0x1p64},
        {"trusted", NULL, "take no seat in the game, and see hidden entities too", .flag = &call->trusted},
        {"gateway", "HOST:PORT", "a gateway's listen.clients; repeatable (" DEFAULT_CLIENT_GATEWAY ")",
         .list = call->gateways},
        {"wait", "S", "how long to wait for a gateway's answer (3)", .number = &call->watch.wait_s,
         .min = 0.2, .max = 3600},
        {"world", "NAME", "the world or instance to look at (default)", .text = &call->world},
        profile_option(&call->profile),
        {"json", NULL, "print a line for each snapshot once the view is complete, and one at exit",
         .flag = &call->watch.json},
        {"details", NULL, "with --json, add each entity's kind, rotation and named fields",
         .flag = &call->watch.details},
        {"draw", "HZ", "show interpolated frames at this rate; with --json, add render positions",
         .number = &call->watch.draw_hz, .min = 0.01, .max = 1000},
        {"once", NULL, "show the first complete view, and exit", .flag = &call->watch.once},
        {"for", "S", "exit so many seconds after the view is complete", .number = &call->watch.for_s,
         .max = 1e9},
        {"plane", "PLANE", "the map's: top, front, side, or globe for Earth-centred worlds (top)",
         .text = &call->plane, .choices = plane_names},
        {"caption", "TEXT", "a line to show under the map", .text = &call->watch.caption},
        {.name = NULL},
    };
    const command_spec_t command = {
        .usage = "ambit watch (--at X,Y,Z --radius M | --follow ID --radius M | --box ...) [OPTION]...",
        .description =
            "Joins a gateway as a client and shows its view: a live map in a terminal, else a line a second.",
        .examples = "  ambit watch --dev --follow 7 --radius 50\n  ambit watch --dev --at 0,0,0 --radius 100 "
                    "--json --once",
        .options = options,
    };
    return arguments_parse(&command, argc, argv, status);
}

static int choose_focus(const watch_call_t *call, ambit_focus_t *focus) {
    bool at = !isnan(call->at[0]), box = !isnan(call->box[0]);
    if (at + box + (call->follow != 0) != 1)
        return wrong_call("say where to look with exactly one of --at, --follow and --box");
    if (box != (bool)isnan(call->radius_m))
        return wrong_call(box ? "--box takes no --radius" : "--at and --follow need a --radius");
    const double *b = call->box;
    if (box)
        *focus = (ambit_focus_t){.kind = AMBIT_FOCUS_BOX,
                                 .box = {{fmin(b[0], b[3]), fmin(b[1], b[4]), fmin(b[2], b[5])},
                                         {fmax(b[0], b[3]), fmax(b[1], b[4]), fmax(b[2], b[5])}}};
    else if (at)
        *focus = (ambit_focus_t){.kind = AMBIT_FOCUS_DISC,
                                 .center = {call->at[0], call->at[1], call->at[2]},
                                 .radius_m = call->radius_m};
    else
        *focus =
            (ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = call->follow, .radius_m = call->radius_m};
    return 0;
}

// No file has a name as long as a token, so the argument may also be the token itself.
static int read_token(const watch_call_t *call, uint8_t token[AMBIT_TOKEN_BYTES]) {
    if (call->key_file || *call->gateways || call->world || call->player || call->trusted)
        return wrong_call("a token has its own gateways, world and claims; leave out --gateway, --world, "
                          "--player, --trusted and --key-file");
    char text[MAX_SECRET_BYTES];
    bool is_text = strlen(call->token) > AMBIT_TOKEN_BYTES / 2;
    int status = is_text ? 0 : read_secret_file(call->token, text);
    if (!status && ambit_token_parse(is_text ? call->token : text, token))
        return fail("%s does not hold a whole connect token in base64; `ambit token` makes one",
                    is_text ? "--token" : call->token);
    return status;
}

int watch_command(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8"); // for the widths of the letters in fields
    watch_call_t call = {.at = {NAN},
                         .box = {NAN},
                         .radius_m = NAN,
                         .plane = plane_names[PLANE_TOP],
                         .watch = {.for_s = INFINITY, .wait_s = DEFAULT_GATEWAY_WAIT_S}};
    watch_options_t *options = &call.watch;
    int status;
    if (!parse_call(&call, argc, argv, &status) || (status = choose_focus(&call, &options->focus)))
        return status;
    if (options->once && isfinite(options->for_s))
        return wrong_call("--once and --for exclude each other");
    while (plane_names[options->plane] != call.plane)
        options->plane++;
    options->profile = profile_named(call.profile);

    spectator_t spectator;
    if (call.token) {
        status = read_token(&call, options->token);
    } else {
        status = spectator_open(&spectator, call.dev, call.key_file,
                                *call.gateways ? call.gateways : DEFAULT_CLIENT_GATEWAY,
                                call.world ? call.world : "default");
        spectator.claims.trusted = call.trusted;
        if (call.player)
            spectator.claims.player = call.player;
        options->spectator = &spectator;
    }
    return status ? status : watcher_run(options);
}

// ambit-arena: gets a token, connects, and plays from the keyboard or from a script.
#include "keyboard.h"
#include "screen.h"
#include "script.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: ambit-arena --dev [--gateway HOST:PORT] [--name NAME] [--team red|blue] [OPTION]...\n"
    "       ambit-arena --token FILE [OPTION]...\n"
    "\n"
    "  --dev           make a token for `ambit-gateway --dev` at --gateway (127.0.0.1:7400)\n"
    "  --token FILE    a file that holds one, as `ambit token` prints it\n"
    "  --round-trip S  simulate a network that adds this round trip, such as 0.15\n"
    "  --loss SHARE    and loses this share of the packets each way, such as 0.05\n"
    "  --script FILE   play these lines, and print the view as JSON at every step:\n"
    "                  go X Z, fire X Z, shoot ENTITY, use, heal, wait STEPS, message ENTITY HEX\n";

typedef struct {
    bool dev;
    const char *gateway, *name, *token_path, *script_path;
    uint64_t team; // 0 leaves it to the worker
    ambit_simulated_network_t network;
} options_t;

static volatile sig_atomic_t stopping;

static void stop(int number) {
    stopping = number;
}

static _Noreturn void wrong_call(const char *complaint) {
    if (complaint)
        fprintf(stderr, "ambit-arena: %s\n", complaint);
    fputs(USAGE, stderr);
    exit(2);
}

static double read_number(const char *text, double most, const char *complaint) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= 0 && number <= most))
        wrong_call(complaint);
    return number;
}

static void read_option(options_t *options, int option, const char *value) {
    switch (option) {
    case 'd':
        options->dev = true;
        break;
    case 'g':
        options->gateway = value;
        break;
    case 'n':
        if (strlen(value) > ARENA_BADGE_NAME_MAX)
            wrong_call("--name takes up to 15 bytes");
        options->name = value;
        break;
    case 't':
        if (strcmp(value, "red") != 0 && strcmp(value, "blue") != 0)
            wrong_call("--team takes red or blue");
        options->team = *value == 'r' ? ARENA_TEAM_RED : ARENA_TEAM_BLUE;
        break;
    case 'k':
        options->token_path = value;
        break;
    case 's':
        options->script_path = value;
        break;
    case 'r':
        options->network.round_trip_s = read_number(value, 10, "--round-trip takes 0 to 10 seconds");
        break;
    case 'l':
        options->network.loss = read_number(value, 1, "--loss takes a share from 0 to 1");
        break;
    case 'h':
        fputs(USAGE, stdout);
        exit(0);
    default:
        wrong_call(NULL); // getopt has said why
    }
}

static options_t read_options(int count, char **arguments) {
    static const struct option KNOWN[] = {
        {"dev", no_argument, NULL, 'd'},
        {"gateway", required_argument, NULL, 'g'},
        {"name", required_argument, NULL, 'n'},
        {"team", required_argument, NULL, 't'},
        {"token", required_argument, NULL, 'k'},
        {"script", required_argument, NULL, 's'},
        {"round-trip", required_argument, NULL, 'r'},
        {"loss", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options_t options = {.gateway = "127.0.0.1:7400", .name = "Player"};
    for (int option; (option = getopt_long(count, arguments, "h", KNOWN, NULL)) != -1;)
        read_option(&options, option, optarg);
    if (optind < count)
        wrong_call("it takes only options");
    if (options.dev == (options.token_path != NULL))
        wrong_call("give either --dev or --token");
    if (!options.script_path && !(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)))
        wrong_call("playing needs a terminal; without one, give --script");
    return options;
}

// In a real game this happens on the backend: whoever has the key can be anybody.
static bool make_token(const options_t *options, uint8_t token[AMBIT_TOKEN_BYTES]) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = (uint64_t)getpid();
    claims.groups[0] = options->team;
    claims.group_count = options->team != 0;
    claims.data_size = (uint32_t)strlen(options->name);
    memcpy(claims.data, options->name, claims.data_size);

    ambit_token_options_t request = ambit_token_defaults();
    request.key = ambit_dev_key();
    request.gateways = options->gateway;
    request.claims = &claims;
    char reason[AMBIT_TOKEN_REASON_BYTES];
    int error = ambit_token_make(&request, token, reason, sizeof reason);
    if (error)
        fprintf(stderr, "ambit-arena: cannot make a token: %s\n", reason);
    return !error;
}

static bool read_token(const char *path, uint8_t token[AMBIT_TOKEN_BYTES]) {
    char text[2 * AMBIT_TOKEN_TEXT_BYTES];
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    int error = ambit_token_parse(text, token);
    if (error)
        fprintf(stderr, "%s: %s\n", path, ambit_strerror(error));
    return !error;
}

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// Polls until the next step is due, and draws its frame. False when the game is over.
static bool await_step(player_t *player) {
    int64_t step_ms = (now_ms() / ARENA_STEP_MS + 1) * ARENA_STEP_MS;
    for (int64_t left_ms; (left_ms = step_ms - now_ms()) > 0;) {
        ambit_client_wait(player->client, (uint32_t)left_ms);
        if (player_poll(player))
            return false;
    }
    player_draw(player);
    return !stopping;
}

static bool play_by_hand(player_t *player) {
    keyboard_t keyboard = {0};
    keyboard_open(&keyboard);
    screen_open();
    for (arena_step_input_t input; await_step(player) && keyboard_read(&keyboard, player, &input);) {
        player_step(player, input);
        screen_draw(player);
    }
    screen_close();
    keyboard_close(&keyboard);
    return true;
}

static bool play_script(player_t *player, const char *path) {
    script_t script;
    if (!script_open(&script, path))
        return false;
    for (arena_step_input_t input; await_step(player) && script_read(&script, player, &input);) {
        player_step(player, input);
        script_report(&script, player);
    }
    script_close(&script);
    return !script.failed;
}

static bool play(const options_t *options, const uint8_t *token) {
    ambit_client_options_t connection = ambit_client_defaults();
    connection.token = token;
    connection.schema = arena_descriptor();
    connection.simulated_network = options->network;
    connection.ask_for_tokens = false;
    player_t player = {0};
    int error = ambit_client_open(&connection, &player.client);
    if (error) {
        fprintf(stderr, "ambit-arena: cannot connect: %s\n", ambit_strerror(error));
        return false;
    }
    bool played = options->script_path ? play_script(&player, options->script_path) : play_by_hand(&player);
    bool closed = ambit_client_state(player.client) == AMBIT_CLIENT_STATE_CLOSED;
    if (closed)
        fprintf(stderr, "ambit-arena: %s\n", ambit_client_reason(player.client));
    error = ambit_client_close(player.client);
    if (error)
        fprintf(stderr, "ambit-arena: a last message may not have arrived: %s\n", ambit_strerror(error));
    return played && !closed;
}

int main(int count, char **arguments) {
    options_t options = read_options(count, arguments);
    uint8_t token[AMBIT_TOKEN_BYTES];
    if (!(options.dev ? make_token(&options, token) : read_token(options.token_path, token)))
        return 1;
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    return play(&options, token) ? 0 : 1;
}

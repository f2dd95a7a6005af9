// The fleet tests' clients: fleet-players WORLD FIRST_ID COUNT TIMEOUT_S GATEWAYS..., where the Nth player's
// tokens name the Nth list in turn.
// SIGUSR1 prints what happened since the last report, and SIGUSR2 the same with every view. An avatar
// always moves, so the time between two of its updates is the gap that its player sees.
#include <ambit/client.h>
#include <ambit/token.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_PLAYERS = 1000, MAX_VIEW = 2000, POLL_NS = 5000000 };

typedef struct player {
    uint64_t id;
    const char *world, *gateways;
    uint32_t timeout_s;
    ambit_client_t *client;
    double updated_s;
} player_t;

typedef struct tally {
    double longest_gap_s;
    unsigned resumes, logins, avatar_leaves;
} tally_t;

static volatile sig_atomic_t asked, stopping;

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void require(int error, const player_t *player, const char *details) {
    if (error >= 0)
        return;
    (void)fprintf(stderr, "player %d: %s: %s\n", (int)player->id, ambit_strerror(error), details);
    exit(EXIT_FAILURE);
}

static void log_in(player_t *player) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = player->id;
    (void)snprintf(claims.world, sizeof claims.world, "%s", player->world);
    ambit_token_options_t terms = ambit_token_defaults();
    terms.key = ambit_dev_key();
    terms.gateways = player->gateways;
    terms.timeout_s = player->timeout_s;
    terms.claims = &claims;
    uint8_t token[AMBIT_TOKEN_BYTES];
    require(ambit_token_make(&terms, token, NULL, 0), player, "making a token");

    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.history = false;
    require(player->client ? ambit_client_set_token(player->client, token, sizeof token)
                           : ambit_client_open(&options, &player->client),
            player, "logging in");
}

static void handle(player_t *player, const ambit_client_event_t *event, tally_t *tally) {
    bool is_avatar = event->entity == player->id;
    if (is_avatar && (event->type == AMBIT_CLIENT_UPDATE || event->type == AMBIT_CLIENT_ENTER)) {
        tally->longest_gap_s = fmax(tally->longest_gap_s, now_s() - player->updated_s);
        player->updated_s = now_s();
    }
    if (is_avatar && event->type == AMBIT_CLIENT_LEAVE) {
        (void)fprintf(stderr, "%.3f: player %d's avatar left, cause %d\n", now_s(), (int)player->id,
                      event->cause);
        tally->avatar_leaves++;
    }
    tally->resumes += event->type == AMBIT_CLIENT_RESUMED;
    if (event->type == AMBIT_CLIENT_NEED_TOKEN) {
        (void)fprintf(stderr, "player %d logs in again: %s\n", (int)player->id, event->text);
        tally->logins++;
        log_in(player);
    }
}

static void poll_player(player_t *player, tally_t *tally) {
    int error = ambit_client_poll(player->client);
    require(error, player, ambit_client_reason(player->client));
    for (ambit_client_event_t event; ambit_client_next_event(player->client, &event);)
        handle(player, &event, tally);
}

// null while the view is not complete.
static void print_view(const player_t *player) {
    static uint64_t ids[MAX_VIEW];
    static ambit_pose_t poses[MAX_VIEW];
    if (!ambit_client_view_is_complete(player->client)) {
        printf("null");
        return;
    }
    int count = ambit_client_poses(player->client, ids, poses, MAX_VIEW);
    require(count, player, "reading the view");
    printf("[");
    for (int at = 0; at < count; at++) {
        ambit_vec3_t position = poses[at].position;
        printf("%s[%d,%.6f,%.6f,%.6f]", at ? "," : "", (int)ids[at], position.x, position.y, position.z);
    }
    printf("]");
}

static void report(const player_t *players, size_t count, const tally_t *tally, bool with_views) {
    double oldest_update_s = INFINITY;
    for (size_t at = 0; at < count; at++)
        oldest_update_s = fmin(oldest_update_s, players[at].updated_s);
    printf("{\"time_s\": %.3f, \"oldest_update_s\": %.3f, \"longest_gap_s\": %.3f, \"resumes\": %u, "
           "\"logins\": %u, \"avatar_leaves\": %u, \"views\": [",
           now_s(), oldest_update_s, tally->longest_gap_s, tally->resumes, tally->logins,
           tally->avatar_leaves);
    for (size_t at = 0; with_views && at < count; at++) {
        printf("%s", at ? "," : "");
        print_view(&players[at]);
    }
    puts("]}");
    (void)fflush(stdout);
}

static void note_signal(int number) {
    if (number == SIGTERM)
        stopping = 1;
    else
        asked = number;
}

int main(int argc, char **argv) {
    static player_t players[MAX_PLAYERS];
    size_t count = argc > 5 ? strtoul(argv[3], NULL, 10) : 0;
    if (!count || count > MAX_PLAYERS)
        return 2;
    (void)signal(SIGTERM, note_signal);
    (void)signal(SIGUSR1, note_signal);
    (void)signal(SIGUSR2, note_signal);
    for (size_t at = 0; at < count; at++) {
        players[at] = (player_t){.id = strtoull(argv[2], NULL, 10) + at,
                                 .world = argv[1],
                                 .gateways = argv[5 + at % (size_t)(argc - 5)],
                                 .timeout_s = (uint32_t)strtoul(argv[4], NULL, 10)};
        log_in(&players[at]);
    }
    (void)fputs("started\n", stderr);

    for (tally_t tally = {0}; !stopping; nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL)) {
        for (size_t at = 0; at < count; at++)
            poll_player(&players[at], &tally);
        if (asked) {
            bool with_views = asked == SIGUSR2;
            asked = 0;
            report(players, count, &tally, with_views);
            tally = (tally_t){0};
        }
    }
    for (size_t at = 0; at < count; at++)
        ambit_client_close(players[at].client);
    return EXIT_SUCCESS;
}

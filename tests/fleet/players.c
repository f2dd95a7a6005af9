// The fleet tests' clients: fleet-players WORLD FIRST_ID COUNT TIMEOUT_S GATEWAYS..., where the Nth player's
// tokens name the Nth list in turn.
// SIGHUP prints what happened since the last report, and SIGUSR2 the same with every view. An avatar
// always moves, so the time between two of its updates is the gap that its player sees.
// With a journal, each player sends numbered inputs and messages, some to its entity in FLEET_PARTNERS.
#include "tests/fleet/journal.h"

#include <ambit/client.h>
#include <ambit/token.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_PLAYERS = 1000, MAX_VIEW = 2000, POLL_NS = 5000000 };
enum { GROUPS = 4 }; // as in world.py

static const double SEND_PERIOD_S = 0.2, NOTABLE_GAP_S = 0.3;

typedef struct player {
    uint64_t id, partner;
    const char *world, *gateways;

    ambit_client_t *client;
    double updated_s, next_send_s;
    int64_t pose_time_ns;
    uint32_t timeout_s;
    unsigned sends;
} player_t;

typedef struct tally {
    double longest_gap_s;
    unsigned resumes, logins, avatar_leaves;
} tally_t;

static volatile sig_atomic_t asked, stopping;

static void require(int error, const player_t *player, const char *details) {
    if (error >= 0)
        return;
    (void)fprintf(stderr, "player %d: %s: %s\n", (int)player->id, ambit_strerror(error), details);
    exit(EXIT_FAILURE);
}

static void log_in(player_t *player) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = player->id;
    claims.groups[claims.group_count++] = 1 + player->id % GROUPS;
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

// The data of a message or an event is the text of its numbers.
static void record(const player_t *player, const ambit_client_event_t *event) {
    int id = (int)player->id, size = (int)event->data_size;
    if (event->type == AMBIT_CLIENT_EVENT)
        journal_write("heard %d %.*s", id, size, (const char *)event->data);
    else if (event->type == AMBIT_CLIENT_MESSAGE_LOST)
        journal_write("lost %d %d %.*s", id, (int)event->entity, size, (const char *)event->data);
    else if (event->type == AMBIT_CLIENT_EVENTS_MISSED)
        journal_write("missed %d", id);
}

// One input, and one message: to the seat, the avatar and the partner in turn.
static void send_numbered(player_t *player) {
    char text[16];
    size_t size = (size_t)snprintf(text, sizeof text, "%u", ++player->sends);
    uint64_t target = (uint64_t[]){0, player->id, player->partner}[player->sends % 3];
    ambit_client_entity_t seen = {.size = sizeof seen};
    if (ambit_client_send_input(player->client, 0, text, size) > 0)
        journal_write("sent_input %d %s", (int)player->id, text);
    if ((!target || ambit_client_get_entity(player->client, target, &seen) == 0) &&
        ambit_client_send_message(player->client, target, text, size) == 0)
        journal_write("sent_message %d %d %s", (int)player->id, (int)target, text);
}

static void handle(player_t *player, const ambit_client_event_t *event, tally_t *tally) {
    record(player, event);
    bool is_avatar = event->entity == player->id;
    // A record that only says "at rest", or repeats the last, has no new time and ends no gap.
    bool is_news = event->type == AMBIT_CLIENT_UPDATE && event->time_ns != player->pose_time_ns;
    if (is_avatar && (is_news || event->type == AMBIT_CLIENT_ENTER)) {
        player->pose_time_ns = event->time_ns;
        double gap_s = now_s() - player->updated_s;
        if (gap_s > NOTABLE_GAP_S)
            journal_write("gap %d %.6f", (int)player->id, player->updated_s);
        tally->longest_gap_s = fmax(tally->longest_gap_s, gap_s);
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

static void poll_player(player_t *player, bool with_traffic, tally_t *tally) {
    double late_s = now_s() - player->next_send_s;
    if (late_s >= 0) {
        player->next_send_s += SEND_PERIOD_S * (floor(late_s / SEND_PERIOD_S) + 1);
        if (with_traffic)
            send_numbered(player);
    }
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
    printf("{\"oldest_update_s\": %.3f, \"longest_gap_s\": %.3f, \"resumes\": %u, "
           "\"logins\": %u, \"avatar_leaves\": %u, \"views\": [",
           oldest_update_s, tally->longest_gap_s, tally->resumes, tally->logins, tally->avatar_leaves);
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
    (void)signal(SIGHUP, note_signal);
    (void)signal(SIGUSR2, note_signal);
    journal_open();
    char *partners = getenv("FLEET_PARTNERS");
    for (size_t at = 0; at < count; at++) {
        players[at] = (player_t){.id = strtoull(argv[2], NULL, 10) + at,
                                 .partner = partners ? strtoull(partners, &partners, 10) : 0,
                                 .next_send_s = SEND_PERIOD_S * (double)at / (double)count,
                                 .world = argv[1],
                                 .gateways = argv[5 + at % (size_t)(argc - 5)],
                                 .timeout_s = (uint32_t)strtoul(argv[4], NULL, 10)};
        log_in(&players[at]);
    }
    (void)fputs("started\n", stderr);

    for (tally_t tally = {0}; !stopping; nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL)) {
        bool with_traffic = journal_wants_traffic();
        for (size_t at = 0; at < count; at++)
            poll_player(&players[at], with_traffic, &tally);
        journal_flush();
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

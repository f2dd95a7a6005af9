// One quadrant of the fleet tests' world: fleet-worker GATEWAYS NAME CLOCK_FILE [ID... | mayflies]
// NAME starts with the quadrant's number. SIGHUP makes it retire.
// It spawns those ids and its players' avatars, and prints what it holds whenever that changes.
// With `mayflies` it prints nothing, serves instances too, and breeds short-lived entities with ever new ids.
// With a journal it emits numbered events. SIGUSR1 makes it kill itself once the journal is up to date.
#include "tests/fleet/journal.h"

#include <ambit/token.h>
#include <ambit/worker.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_HELD = 4000, TICK_NS = 50000000 };
enum {
    FIRST_MAYFLY = 1000000,
    MAYFLIES_PER_S = 100,
    MAYFLIES_ALIVE = 600,
    GROUPS = 4,
    DISC_M = 150
};                               // as in world.py
enum { LONGEST_ABSENCE_S = 15 }; // of a player. A retirement lingers for as long
enum { TICKS_PER_BROADCAST = 10, TICKS_PER_PLAYER_EVENT = 10 };

static const char WORLD[] = "default";
static volatile sig_atomic_t stopping, dying, retiring;

typedef struct quadrant {
    ambit_worker_t *worker;
    const char *clock_file;
    unsigned number, ticks, emitted;
    double time_s;
    uint64_t next_mayfly; // 0 without mayflies
    uint64_t held[MAX_HELD];
    size_t held_count;
    bool changed;
} quadrant_t;

// Circles of 40 m at 10 m/s, around centres strewn over 1,000 m square. world.py has the same formula.
static ambit_pose_t pose_at(uint64_t id, double time_s) {
    double angle = (double)id + time_s / 4;
    return (ambit_pose_t){.position = {(double)(id * 7919 % 1009) - 504 + 40 * cos(angle), (double)(id % 5),
                                       (double)(id * 104729 % 997) - 498 + 40 * sin(angle)}};
}

// The file holds an offset and a rate against Unix time, so that the test can stop the world.
static void read_clock(quadrant_t *quadrant) {
    char line[128], *rest;
    FILE *file = fopen(quadrant->clock_file, "r");
    if (!file || !fgets(line, sizeof line, file))
        abort();
    (void)fclose(file);
    double offset_s = strtod(line, &rest);
    quadrant->time_s = offset_s + strtod(rest, NULL) * (double)ambit_worker_time_ns(quadrant->worker) / 1e9;
}

static void hold(quadrant_t *quadrant, uint64_t id, bool held) {
    size_t at = 0;
    while (at < quadrant->held_count && quadrant->held[at] != id)
        at++;
    if (at < quadrant->held_count)
        quadrant->held[at] = quadrant->held[--quadrant->held_count];
    if (quadrant->held_count == MAX_HELD)
        abort();
    if (held)
        quadrant->held[quadrant->held_count++] = id;
    quadrant->changed = true;
    journal_write("%s %d", held ? "holds" : "released", (int)id);
}

static void spawn(quadrant_t *quadrant, const char *world, uint64_t id) {
    ambit_pose_t pose = pose_at(id, quadrant->time_s);
    if (ambit_worker_spawn(quadrant->worker, world, &id, NULL, &pose, 1) == 0)
        hold(quadrant, id, true);
}

static void destroy(quadrant_t *quadrant, uint64_t id) {
    if (ambit_worker_destroy(quadrant->worker, &id, 1) == 0)
        hold(quadrant, id, false);
}

static uint64_t first_unborn_mayfly(double time_s) {
    return FIRST_MAYFLY + (uint64_t)(time_s * MAYFLIES_PER_S);
}

// Each has a field and tells its viewers of its birth, so that those paths see churn too.
static void hatch(quadrant_t *quadrant, uint64_t id) {
    static const uint8_t filling[300];
    ambit_vec3_t birthplace = pose_at(id, (double)(id - FIRST_MAYFLY) / MAYFLIES_PER_S).position;
    if ((birthplace.x >= 0) + 2u * (birthplace.z >= 0) != quadrant->number)
        return;
    spawn(quadrant, WORLD, id);
    (void)ambit_worker_set_field(quadrant->worker, id, 0, AMBIT_AUDIENCE_EVERYONE, 0, filling,
                                 id % sizeof filling);
    ambit_emission_t birth = ambit_emission_defaults();
    birth.target = AMBIT_TO_VIEWERS;
    birth.id = id;
    birth.reliable = id % 2;
    (void)ambit_worker_emit(quadrant->worker, &birth);
}

static void breed_mayflies(quadrant_t *quadrant) {
    uint64_t unborn = first_unborn_mayfly(quadrant->time_s);
    while (quadrant->next_mayfly < unborn)
        hatch(quadrant, quadrant->next_mayfly++);
    for (size_t at = quadrant->held_count; at-- > 0;)
        if (quadrant->held[at] >= FIRST_MAYFLY && quadrant->held[at] + MAYFLIES_ALIVE < unborn)
            destroy(quadrant, quadrant->held[at]);
}

// `subject` is the player, the entity that is viewed or is the disc's centre, or the group.
static void emit_numbered(quadrant_t *quadrant, const char *audience, uint64_t subject,
                          ambit_emission_t emission) {
    char text[32];
    emission.data = text;
    emission.data_size = (size_t)snprintf(text, sizeof text, "%d %u", getpid(), ++quadrant->emitted);
    if (ambit_worker_emit(quadrant->worker, &emission))
        abort();
    journal_write("emitted %u %s %d %.3f", quadrant->emitted, audience, (int)subject, quadrant->time_s);
}

static void emit_to_players(quadrant_t *quadrant) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_PLAYER;
    for (size_t at = 0; at < quadrant->held_count; at++) {
        ambit_worker_player_t player = {.size = sizeof player};
        emission.id = quadrant->held[at];
        if ((emission.id + quadrant->ticks) % TICKS_PER_PLAYER_EVENT == 0 &&
            ambit_worker_get_player(quadrant->worker, NULL, emission.id, &player) == 0)
            emit_numbered(quadrant, "player", emission.id, emission);
    }
}

static void broadcast(quadrant_t *quadrant) {
    ambit_emission_t emission = ambit_emission_defaults();
    unsigned turn = quadrant->ticks + 3 * quadrant->number; // so that the workers take turns
    if (turn % TICKS_PER_BROADCAST == 0) {
        emit_numbered(quadrant, "world", 0, emission);
        emission.group = 1 + turn / TICKS_PER_BROADCAST % GROUPS;
        emit_numbered(quadrant, "group", emission.group, emission);
    } else if (quadrant->held_count) {
        emission.target = turn % 3 ? AMBIT_TO_VIEWERS : AMBIT_TO_DISC;
        emission.id = quadrant->held[turn % quadrant->held_count];
        emission.center = pose_at(emission.id, quadrant->time_s).position;
        emission.radius_m = DISC_M;
        emit_numbered(quadrant, turn % 3 ? "viewers" : "disc", emission.id, emission);
    }
}

static void handle(quadrant_t *quadrant, const ambit_worker_event_t *event) {
    switch (event->type) {
    case AMBIT_WORKER_PLAYER_JOINED:
        spawn(quadrant, event->world, event->player);
        (void)ambit_worker_set_avatar(quadrant->worker, event->world, event->player, event->player);
        break;
    case AMBIT_WORKER_PLAYER_LEFT:
        if (event->entity)
            destroy(quadrant, event->entity);
        break;
    case AMBIT_WORKER_ENTITY_ARRIVED:
    case AMBIT_WORKER_ENTITY_DEPARTED:
        hold(quadrant, event->entity, event->type == AMBIT_WORKER_ENTITY_ARRIVED);
        break;
    case AMBIT_WORKER_INPUT:
        journal_write("got_input %d %.*s", (int)event->player, (int)event->data_size,
                      (const char *)event->data);
        break;
    case AMBIT_WORKER_MESSAGE:
        journal_write("got_message %d %d %.*s", (int)event->player, (int)event->entity, (int)event->data_size,
                      (const char *)event->data);
        break;
    case AMBIT_WORKER_RETIRED:
        stopping = 1;
        break;
    default:
        break;
    }
}

static void take_events(quadrant_t *quadrant) {
    for (ambit_worker_event_t event; ambit_worker_next_event(quadrant->worker, &event);)
        handle(quadrant, &event);
    journal_flush();
    if (dying)
        (void)raise(SIGKILL);
}

static void report(quadrant_t *quadrant) {
    ambit_worker_status_t status = {.size = sizeof status};
    (void)ambit_worker_get_status(quadrant->worker, &status);
    printf("{\"taken\": %llu, \"holds\": [", (unsigned long long)status.handovers_taken_total);
    for (size_t at = 0; at < quadrant->held_count; at++)
        printf("%s%d", at ? "," : "", (int)quadrant->held[at]);
    puts("]}");
    (void)fflush(stdout);
    quadrant->changed = false;
}

static void tick(quadrant_t *quadrant) {
    read_clock(quadrant);
    if (quadrant->next_mayfly)
        breed_mayflies(quadrant);
    for (size_t at = 0; at < quadrant->held_count; at++) {
        ambit_pose_t pose = pose_at(quadrant->held[at], quadrant->time_s);
        (void)ambit_worker_move(quadrant->worker, &quadrant->held[at], &pose, 1);
    }
    quadrant->ticks++;
    if (retiring)
        (void)ambit_worker_retire(quadrant->worker, NULL);
    if (journal_wants_traffic() && (quadrant->held_count || !retiring)) {
        emit_to_players(quadrant);
        broadcast(quadrant);
        journal_flush();
    }
    (void)ambit_worker_commit(quadrant->worker, 0);
    take_events(quadrant);
    if (quadrant->changed && !quadrant->next_mayfly)
        report(quadrant);
}

static void wait_for_tick(quadrant_t *quadrant) {
    int64_t now_ns = ambit_worker_time_ns(quadrant->worker), due_ns = (now_ns / TICK_NS + 1) * TICK_NS;
    for (; now_ns < due_ns; now_ns = ambit_worker_time_ns(quadrant->worker)) {
        ambit_worker_wait(quadrant->worker, (uint32_t)((due_ns - now_ns) / 1000000 + 1));
        take_events(quadrant);
    }
}

static void log_line(void *context, ambit_log_level_t level, const char *text) {
    (void)context, (void)level;
    (void)fprintf(stderr, "%s\n", text);
}

static ambit_worker_t *open_worker(const char *gateways, const char *number, bool for_mayflies) {
    bool east = number[0] & 1, south = number[0] & 2;
    ambit_box_t area = {{east ? 0 : -INFINITY, -INFINITY, south ? 0 : -INFINITY},
                        {east ? INFINITY : 0, INFINITY, south ? INFINITY : 0}};
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = gateways;
    options.name = number;
    options.secret = ambit_dev_secret();
    options.area = &area;
    options.log = log_line;
    options.event_history_s = LONGEST_ABSENCE_S;
    options.seat_grace_s = for_mayflies ? 2 : LONGEST_ABSENCE_S;
    ambit_worker_world_t instances = ambit_worker_world_defaults();
    instances.name = "default/*";
    ambit_worker_t *worker;
    if (ambit_worker_open(&options, &worker) || (for_mayflies && ambit_worker_declare(worker, &instances)))
        exit(EXIT_FAILURE);
    return worker;
}

static void note_signal(int number) {
    *(number == SIGTERM ? &stopping : number == SIGHUP ? &retiring : &dying) = 1;
}

int main(int argc, char **argv) {
    (void)signal(SIGTERM, note_signal);
    (void)signal(SIGUSR1, note_signal);
    (void)signal(SIGHUP, note_signal);
    journal_open();
    if (argc < 4)
        return 2;
    bool for_mayflies = argc == 5 && strcmp(argv[4], "mayflies") == 0;
    quadrant_t quadrant = {.worker = open_worker(argv[1], argv[2], for_mayflies),
                           .clock_file = argv[3],
                           .number = (unsigned)(argv[2][0] - '0')};
    read_clock(&quadrant);
    quadrant.next_mayfly = for_mayflies ? first_unborn_mayfly(quadrant.time_s) : 0;
    for (int at = 4; at < argc && !for_mayflies; at++)
        spawn(&quadrant, WORLD, strtoull(argv[at], NULL, 10));
    while (!stopping) {
        tick(&quadrant);
        wait_for_tick(&quadrant);
    }
    ambit_worker_close(quadrant.worker);
    return EXIT_SUCCESS;
}

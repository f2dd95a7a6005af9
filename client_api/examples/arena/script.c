#include "script.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

static const double THERE_M = 0.02;

bool script_open(script_t *script, const char *path) {
    *script = (script_t){.file = fopen(path, "r")};
    if (!script->file) {
        fprintf(stderr, "ambit-arena: cannot read %s: %s\n", path, strerror(errno));
        return false;
    }
    fcntl(fileno(script->file), F_SETFL, O_NONBLOCK);
    return true;
}

void script_close(script_t *script) {
    fclose(script->file);
}

static void await_steps(script_t *script, const player_t *player, uint64_t steps) {
    script->state = SCRIPT_WAITING;
    script->awaited = player->sent + steps;
}

static void send_message(player_t *player, uint64_t entity, const char *hex) {
    uint8_t bytes[128];
    size_t size = 0;
    while (size < sizeof bytes && strlen(hex) >= 2 * size + 2 &&
           sscanf(hex + 2 * size, "%2hhx", &bytes[size]) == 1)
        size++;
    ambit_client_send_message(player->client, entity, bytes, size);
}

static void fire_at(script_t *script, const player_t *player, ambit_vec3_t point, arena_step_input_t *input) {
    player_fire_at(player, point, input);
    script->aim = input->aim;
    await_steps(script, player, ARENA_RELOAD_STEPS);
}

static bool begin(script_t *script, player_t *player, const char *line, arena_step_input_t *input) {
    double x, z;
    uint64_t number;
    char hex[257];
    await_steps(script, player, 1);
    if (sscanf(line, "go %lf %lf", &x, &z) == 2 && isfinite(x + z)) {
        ambit_vec3_t goal = arena_confine((ambit_vec3_t){x, 0, z});
        script->state = SCRIPT_GOING;
        script->goal_x = goal.x;
        script->goal_z = goal.z;
    } else if (sscanf(line, "fire %lf %lf", &x, &z) == 2 && isfinite(x + z)) {
        fire_at(script, player, (ambit_vec3_t){x, 0, z}, input);
    } else if (sscanf(line, "shoot %" SCNu64, &number) == 1) {
        for (uint32_t i = 0; i < player->frame.count; i++)
            if (player->frame.ids[i] == number)
                fire_at(script, player, player->frame.absolute[i].position, input);
    } else if (sscanf(line, "wait %" SCNu64, &number) == 1) {
        await_steps(script, player, number);
    } else if (sscanf(line, "message %" SCNu64 " %256s", &number, hex) == 2) {
        send_message(player, number, hex);
    } else if (strcmp(line, "use") == 0) {
        input->use = true;
    } else if (strcmp(line, "heal") == 0) {
        player_heal(player);
    } else {
        return !*line;
    }
    return true;
}

static bool next_line(script_t *script, player_t *player, arena_step_input_t *input) {
    char line[300];
    clearerr(script->file);
    if (!fgets(line, sizeof line, script->file))
        return !feof(script->file) && errno == EAGAIN;
    line[strcspn(line, "\r\n")] = 0;
    script->lines_read++;
    script->failed = !begin(script, player, line, input);
    if (script->failed)
        fprintf(stderr, "ambit-arena: line %u of the script, '%s', is no command; --help lists them\n",
                script->lines_read, line);
    return !script->failed;
}

static double distance_to_goal(const script_t *script, ambit_pose_t pose) {
    return hypot(script->goal_x - pose.position.x, script->goal_z - pose.position.z);
}

static bool is_done(const script_t *script, const player_t *player) {
    if (script->state == SCRIPT_GOING)
        return distance_to_goal(script, player->confirmed) < THERE_M;
    return player->applied >= script->awaited;
}

// Steers by the prediction. By the confirmed pose, which lags, it would overshoot.
static void steer(script_t *script, const player_t *player, arena_step_input_t *input) {
    double x = script->goal_x - player->predicted.position.x,
           z = script->goal_z - player->predicted.position.z;
    if (hypot(x, z) < THERE_M)
        return;
    double scale = 127 / fmax(arena_stride_m(player->mover_kind), hypot(x, z));
    input->x = (int32_t)lround(x * scale);
    input->z = (int32_t)lround(z * scale);
    script->aim = arena_aim(x, z);
}

bool script_read(script_t *script, player_t *player, arena_step_input_t *input) {
    *input = (arena_step_input_t){0};
    if (!player->mover || !ambit_client_view_is_complete(player->client))
        return true;
    if (script->state == SCRIPT_IDLE) {
        if (!next_line(script, player, input))
            return false;
    } else if (is_done(script, player)) {
        script->state = SCRIPT_IDLE;
        script->lines_done++;
    }
    if (script->state == SCRIPT_GOING)
        steer(script, player, input);
    input->aim = script->aim;
    return true;
}

static void report_field(const char *name, int value) {
    if (value >= 0)
        printf(", \"%s\": %d", name, value);
}

static void report_entities(const player_t *player) {
    uint64_t ids[PLAYER_MAX_SEEN];
    for (int i = 0, count = player_view(player, ids); i < count; i++) {
        sighting_t seen = player_sighting(player, ids[i]);
        printf("%s{\"id\": %" PRIu64 ", \"kind\": %d, \"parent\": %" PRIu64 ", \"at\": [%.3f, %.3f]",
               i ? ", " : "", seen.id, seen.kind, seen.parent, seen.pose.position.x, seen.pose.position.z);
        report_field("team", seen.team);
        report_field("health", seen.health);
        report_field("ammo", seen.ammo);
        report_field("medkits", seen.medkits);
        putchar('}');
    }
}

static void report_frame(const player_t *player) {
    for (uint32_t i = 0; i < player->frame.count; i++) {
        ambit_vec3_t at = player->frame.absolute[i].position;
        double gait;
        arena_client_draw_gait(player->client, player->frame.ids[i], &gait);
        printf("%s{\"id\": %" PRIu64 ", \"at\": [%.3f, %.3f], \"gait\": %.3f}", i ? ", " : "",
               player->frame.ids[i], at.x, at.z, gait);
    }
}

static void report_fight(uint64_t shooter, uint64_t victim, bool is_last) {
    printf("{\"shooter\": %" PRIu64 ", \"victim\": %" PRIu64 "}%s", shooter, victim, is_last ? "" : ", ");
}

static uint64_t oldest_recent(uint64_t total) {
    return total > PLAYER_RECENT ? total - PLAYER_RECENT : 0;
}

void script_report(const script_t *script, const player_t *player) {
    if (!player->mover || !ambit_client_view_is_complete(player->client))
        return;
    printf("{\"done\": %u, \"predicted\": [%.3f, %.3f], \"corrections\": %" PRIu64 ", \"leaves\": %" PRIu64,
           script->lines_done, player->predicted.position.x, player->predicted.position.z,
           player->corrections, player->leave_total);
    ambit_client_stats_t stats = {.size = sizeof stats};
    ambit_client_get_stats(player->client, &stats);
    printf(", \"round_trip_s\": %.3f, \"loss\": %.3f", stats.round_trip_s, stats.loss);
    fputs(", \"entities\": [", stdout);
    report_entities(player);
    fputs("], \"drawn\": [", stdout);
    report_frame(player);
    fputs("], \"shots\": [", stdout);
    for (uint64_t i = oldest_recent(player->tracer_total); i < player->tracer_total; i++) {
        const tracer_t *tracer = &player->tracers[i % PLAYER_RECENT];
        report_fight(tracer->shooter, tracer->shot.victim, i + 1 == player->tracer_total);
    }
    fputs("], \"kills\": [", stdout);
    for (uint64_t i = oldest_recent(player->kill_total); i < player->kill_total; i++) {
        const arena_kill_event_t *kill = &player->kills[i % PLAYER_RECENT];
        report_fight(kill->shooter, kill->victim, i + 1 == player->kill_total);
    }
    puts("]}");
    fflush(stdout);
}

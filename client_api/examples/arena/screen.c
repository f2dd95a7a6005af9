#include "screen.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MAX_COLUMNS = 2 * ARENA_HALF_WIDTH_M * 2, MAX_ROWS = 2 * ARENA_HALF_DEPTH_M };
enum { TEXT_ROWS = 6, TRACER_STEPS = 3 };

typedef enum { PLAIN = 39, GREY = 90, RED = 91, GREEN = 92, YELLOW = 93, BLUE = 94, WHITE = 97 } colour_t;

typedef struct {
    int columns, rows;
    struct cell {
        char glyph;
        colour_t colour;
    } cells[MAX_ROWS][MAX_COLUMNS];
} canvas_t;

// The other screen, without a cursor and without wrapping long lines.
void screen_open(void) {
    static char buffer[1 << 16]; // a frame goes out in one write, and so does not flicker
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    fputs("\033[?1049h\033[?25l\033[?7l", stdout);
}

void screen_close(void) {
    fputs("\033[0m\033[?7h\033[?25h\033[?1049l", stdout);
    fflush(stdout);
}

static int clamp(int value, int least, int most) {
    return value < least ? least : value > most ? most : value;
}

static colour_t team_colour(int team) {
    return team == ARENA_TEAM_RED ? RED : BLUE;
}

static void put(canvas_t *canvas, double x, double z, const char *text, colour_t colour) {
    long column = lround((x / ARENA_HALF_WIDTH_M + 1) / 2 * (canvas->columns - 1));
    long row = lround((z / ARENA_HALF_DEPTH_M + 1) / 2 * (canvas->rows - 1));
    for (; *text && row >= 0 && row < canvas->rows && column >= 0 && column < canvas->columns; text++)
        canvas->cells[row][column++] = (struct cell){*text, colour};
}

static void draw_walls(canvas_t *canvas) {
    for (const arena_wall_t *wall = ARENA_WALLS; wall < ARENA_WALLS + ARENA_WALL_COUNT; wall++)
        for (int along_m = (int)-wall->half_length_m; along_m <= wall->half_length_m; along_m++)
            put(canvas, wall->x, wall->z + along_m, "#", GREY);
}

static void draw_tracers(canvas_t *canvas, const player_t *player) {
    for (uint64_t i = 0; i < PLAYER_RECENT && i < player->tracer_total; i++) {
        arena_shot_event_t shot = player->tracers[i].shot;
        if (player->steps - player->tracers[i].step > TRACER_STEPS)
            continue;
        for (int dot = 1; dot <= ARENA_SHOT_RANGE_M; dot++) {
            double t = (double)dot / ARENA_SHOT_RANGE_M;
            put(canvas, shot.from.x + t * (shot.to.x - shot.from.x),
                shot.from.y + t * (shot.to.y - shot.from.y), ".", shot.victim ? YELLOW : GREY);
        }
    }
}

static void draw_entity(canvas_t *canvas, const player_t *player, uint64_t id, ambit_vec3_t at) {
    sighting_t seen = player_sighting(player, id);
    char label[32];
    if (seen.kind == ARENA_KIND_CRATE) {
        put(canvas, at.x, at.z, "+", GREEN);
    } else if (seen.kind == ARENA_KIND_VEHICLE) {
        put(canvas, at.x, at.z, "[=]", WHITE);
    } else if (seen.kind == ARENA_KIND_FIGHTER) {
        // Only team-mates are sent one another's health.
        snprintf(label, sizeof label, seen.health < 0 ? "%.1s" : "%.1s%d", seen.name[0] ? seen.name : "o",
                 seen.health);
        // A letter has no legs, so it ducks with every other step.
        double gait;
        if (!arena_client_draw_gait(player->client, id, &gait) && gait < 0)
            label[0] = (char)tolower(label[0]);
        put(canvas, at.x, at.z, label, team_colour(seen.team));
    }
}

static void draw_entities(canvas_t *canvas, const player_t *player) {
    const ambit_client_frame_t *frame = &player->frame;
    for (uint8_t kind = ARENA_KIND_CRATE; kind >= ARENA_KIND_FIGHTER; kind--)
        for (uint32_t i = 0; i < frame->count; i++)
            if (frame->kinds[i] == kind && frame->ids[i] != player->avatar && frame->ids[i] != player->mover)
                draw_entity(canvas, player, frame->ids[i], frame->absolute[i].position);
    if (player->mover)
        put(canvas, player->predicted.position.x, player->predicted.position.z,
            player->mover == player->avatar ? "@" : "[@]", WHITE);
}

static void print_wall(int columns) {
    printf("\033[%dm+", GREY);
    while (columns--)
        putchar('-');
    fputs("+\033[K\n", stdout);
}

static void print_canvas(const canvas_t *canvas) {
    print_wall(canvas->columns);
    for (int row = 0; row < canvas->rows; row++) {
        putchar('|');
        for (const struct cell *cell = canvas->cells[row]; cell < canvas->cells[row] + canvas->columns;
             cell++) {
            if (cell->glyph)
                printf("\033[%dm%c\033[%dm", cell->colour, cell->glyph, GREY);
            else
                putchar(' ');
        }
        fputs("|\033[K\n", stdout);
    }
    print_wall(canvas->columns);
}

static void print_name(const player_t *player, uint64_t id) {
    sighting_t seen = player_sighting(player, id);
    printf("\033[%dm%s\033[%dm", team_colour(seen.team), seen.name[0] ? seen.name : "somebody", PLAIN);
}

static void print_status(const player_t *player) {
    sighting_t me = player_sighting(player, player->avatar);
    ambit_client_stats_t stats = {.size = sizeof stats};
    ambit_client_get_stats(player->client, &stats);
    if (me.id) {
        print_name(player, me.id);
        printf("  health %d  ammo %d  medkits %d  ping %.0f ms  ", me.health, me.ammo, me.medkits,
               stats.round_trip_s * 1000);
    } else {
        printf("Joining through %s...  ", stats.gateway);
    }
    printf("%s\033[K\n", ambit_client_reason(player->client));
}

static void print_kills(const player_t *player) {
    for (uint64_t age = 1; age <= 3 && age <= player->kill_total; age++) {
        arena_kill_event_t kill = player->kills[(player->kill_total - age) % PLAYER_RECENT];
        print_name(player, kill.shooter);
        fputs(" got ", stdout);
        print_name(player, kill.victim);
        fputs("   ", stdout);
    }
    fputs("\033[K\n", stdout);
}

void screen_draw(const player_t *player) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_col)
        size = (struct winsize){.ws_col = 80, .ws_row = 24};
    canvas_t canvas = {.columns = clamp(size.ws_col - 3, 1, MAX_COLUMNS),
                       .rows = clamp(size.ws_row - TEXT_ROWS, 1, MAX_ROWS)};
    draw_tracers(&canvas, player);
    draw_walls(&canvas);
    draw_entities(&canvas, player);

    fputs("\033[H", stdout);
    print_status(player);
    print_canvas(&canvas);
    print_kills(player);
    printf("\033[%dmwasd go   x stop   space fire   e vehicle [=]   h heal   q quit   + is a crate\033[J",
           PLAIN);
    fflush(stdout);
}

// Line of sight as players draw it, at a round trip of 150 ms, against rays cast by brute force: whoever can
// be seen is in the frame, and most of those who have been hidden for a second are not sent.
#include "tests/sim/story.h"

#include "grid/vec3.h"

enum { MAX_PLAYERS = 12, FRAME_RATE = 60, MAX_FRAMES = 145 * FRAME_RATE, MAX_WALLS = 100 };
static const double ROUND_TRIP_S = 0.15, RADIUS_M = 0.5, HEIGHT_M = 1.8, EYE_M = 1.6;

typedef struct pace {
    ambit_vec3_t position;
    int teleported; // the frame of the latest teleport
} pace_t;

static pace_t paces[MAX_PLAYERS][MAX_FRAMES];
static int players, frames;
static ambit_box_t walls[MAX_WALLS];
static int wall_count;
enum { CELLS = 56, CELL_M = 2 }; // the rock is a cube about the origin
static bool is_hollow[CELLS][CELLS][CELLS];
static AMB_ARRAY(ambit_vec3f_t) rock; // its faces
static amb_u32s_t rock_indices;
static int64_t first_ns; // the worker's time at frame 0; 0 before then

static bool meets(const ambit_box_t *wall, ambit_vec3_t a, ambit_vec3_t b) {
    const double low[] = {wall->min.x - a.x, wall->min.z - a.z, wall->min.y - a.y},
                 high[] = {wall->max.x - a.x, wall->max.z - a.z, wall->max.y - a.y},
                 way[] = {b.x - a.x, b.z - a.z, b.y - a.y};
    double first = 0, last = 1;
    for (int axis = 0; axis < 3 && first <= last; axis++) {
        double in = (way[axis] < 0 ? high : low)[axis] / way[axis],
               out = (way[axis] < 0 ? low : high)[axis] / way[axis];
        first = in > first ? in : first;
        last = out < last ? out : last;
    }
    return first <= last;
}

static double in_cells(double place_m) {
    return place_m / CELL_M + CELLS / 2.0;
}

// Goes from cube to cube.
static bool meets_rock(ambit_vec3_t a, ambit_vec3_t b) {
    const double from[] = {in_cells(a.x), in_cells(a.y), in_cells(a.z)},
                 to[] = {in_cells(b.x), in_cells(b.y), in_cells(b.z)};
    int cell[3];
    double next[3], step[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = (int)from[axis];
        step[axis] = 1 / (fabs(to[axis] - from[axis]) + 1e-30);
        next[axis] = step[axis] * fabs(cell[axis] + (to[axis] >= from[axis]) - from[axis]);
    }
    while (is_hollow[cell[0]][cell[1]][cell[2]]) {
        int axis = next[0] < next[1] ? 0 : 1;
        axis = next[axis] < next[2] ? axis : 2;
        if (next[axis] >= 1)
            return false;
        next[axis] += step[axis];
        cell[axis] += to[axis] > from[axis] ? 1 : -1;
    }
    return true;
}

// `*hint` is the wall to try first.
static bool is_clear(ambit_vec3_t a, ambit_vec3_t b, int *hint) {
    for (int tried = 0; tried < wall_count; tried++, *hint = (*hint + 1) % wall_count)
        if (meets(&walls[*hint], a, b))
            return false;
    return !rock.count || !meets_rock(a, b);
}

static ambit_vec3_t body_corner(int number) {
    return (ambit_vec3_t){number & 1 ? RADIUS_M : -RADIUS_M, number & 2 ? HEIGHT_M : 0,
                          number & 4 ? RADIUS_M : -RADIUS_M};
}

// The corners of its body, or its head.
static bool can_see(ambit_vec3_t viewer, ambit_vec3_t target, int *hint) {
    const ambit_vec3_t head = {0, EYE_M, 0};
    for (int point = 0; point < 9; point++)
        if (is_clear(amb_vec3_add(viewer, head), amb_vec3_add(target, point < 8 ? body_corner(point) : head),
                     hint))
            return true;
    return false;
}

// Whether a body that goes from `a` to `b` brushes the wall.
static bool brushes(ambit_box_t wall, ambit_vec3_t a, ambit_vec3_t b) {
    double room_m = RADIUS_M + 0.01;
    wall.min = amb_vec3_subtract(wall.min, (ambit_vec3_t){room_m, HEIGHT_M, room_m});
    wall.max = amb_vec3_add(wall.max, (ambit_vec3_t){room_m, 0, room_m});
    return meets(&wall, a, b);
}

static ambit_box_t wall_at(double x, double z, bool along_x, double length_m) {
    return (ambit_box_t){{x - 0.15, -20, z - 0.15},
                         {x + (along_x ? length_m : 0) + 0.15, 40, z + (along_x ? 0 : length_m) + 0.15}};
}

static bool is_free(ambit_vec3_t a, ambit_vec3_t b) {
    for (int i = 0; i < wall_count; i++)
        if (brushes(walls[i], a, b))
            return false;
    return fmax(fabs(b.x), fabs(b.z)) < 50;
}

// 100 walls of 4 to 16 m on 100 m square. Players run at 6 m/s, and turn at once every 0.2 to 1 s.
static void invent_motion(void) {
    for (wall_count = 0; wall_count < MAX_WALLS; wall_count++) {
        double x = random_between(-55, 45), z = random_between(-55, 45), length_m = random_between(4, 16);
        walls[wall_count] = wall_at(x, z, wall_count % 2, length_m);
    }
    players = MAX_PLAYERS;
    frames = 20 * FRAME_RATE;
    for (int player = 0; player < players; player++) {
        ambit_vec3_t place, step = {0};
        do {
            place = at(random_between(-35, 35), 0);
            place.z = random_between(-35, 35);
        } while (!is_free(place, place));
        for (int frame = 0, left = 0; frame < frames; frame++, left--) {
            while (!left || !is_free(place, amb_vec3_add(place, step))) {
                double heading = random_between(0, 2 * M_PI);
                step = at(6.0 / FRAME_RATE * cos(heading), 6.0 / FRAME_RATE * sin(heading));
                left = (int)(FRAME_RATE * random_between(0.2, 1));
            }
            place = amb_vec3_add(place, step);
            paces[player][frame] = (pace_t){place, 0};
        }
    }
}

static void read_motion(FILE *file) {
    struct {
        uint64_t id;
        double time_s;
        ambit_vec3_t position;
        int frame, teleported;
    } last[MAX_PLAYERS] = {0};
    char line[128];
    ck_assert(fgets(line, sizeof line, file));
    while (fgets(line, sizeof line, file)) {
        double values[5];
        char *text = line;
        for (int i = 0; i < 5; i++, text++)
            values[i] = strtod(text, &text);
        int n = 0;
        while (n < players && last[n].id != (uint64_t)values[1])
            n++;
        ck_assert(n < MAX_PLAYERS && values[0] * FRAME_RATE < MAX_FRAMES);
        ambit_vec3_t to = {values[2], values[3], values[4]}, way = amb_vec3_subtract(to, last[n].position);
        double interval_s = values[0] - last[n].time_s;
        bool jumps = n == players || amb_vec3_length(way) > 0.7 + 25 * interval_s;
        players += n == players;
        last[n].teleported = jumps ? last[n].frame : last[n].teleported;
        for (; last[n].frame <= values[0] * FRAME_RATE; last[n].frame++) {
            double early = jumps ? 0 : (values[0] - (double)last[n].frame / FRAME_RATE) / interval_s;
            paces[n][last[n].frame] =
                (pace_t){amb_vec3_subtract(to, amb_vec3_scale(way, early)), last[n].teleported};
        }
        last[n].id = (uint64_t)values[1];
        last[n].time_s = values[0];
        last[n].position = to;
    }
    frames = MAX_FRAMES;
    for (int n = 0; n < players; n++)
        frames = last[n].frame < frames ? last[n].frame : frames;
}

static bool *cell_at(const int cell[3]) {
    return &is_hollow[cell[0]][cell[1]][cell[2]];
}

static void add_rock_face(const int cell[3], int axis) {
    static const int CORNERS[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    for (int i = 0; i < 6; i++) {
        int at[3] = {cell[0] - CELLS / 2, cell[1] - CELLS / 2, cell[2] - CELLS / 2};
        at[(axis + 1) % 3] += CORNERS[i][0];
        at[(axis + 2) % 3] += CORNERS[i][1];
        APPEND(&rock_indices, (uint32_t)rock.count);
        APPEND(&rock,
               ((ambit_vec3f_t){(float)(at[0] * CELL_M), (float)(at[1] * CELL_M), (float)(at[2] * CELL_M)}));
    }
}

// The recording has no level. So it is played in solid rock, less each cube that some body touches.
static void carve_level(void) {
    for (int player = 0; player < players; player++) {
        for (int frame = 0; frame < frames; frame++) {
            ambit_vec3_t place = paces[player][frame].position;
            for (int corner = 0; corner < 8; corner++) {
                ambit_vec3_t point = amb_vec3_add(place, body_corner(corner));
                *cell_at((int[]){(int)in_cells(point.x), (int)in_cells(point.y), (int)in_cells(point.z)}) =
                    true;
            }
        }
    }
    for (int number = 0; number < 3 * CELLS * CELLS * CELLS; number++) {
        int axis = number % 3,
            cell[3] = {number / 3 % CELLS, number / 3 / CELLS % CELLS, number / 3 / CELLS / CELLS},
            before[3] = {cell[0], cell[1], cell[2]};
        if (before[axis]-- && *cell_at(cell) != *cell_at(before))
            add_rock_face(cell, axis);
    }
}

static int frame_at(int64_t time_ns) {
    int frame = first_ns ? (int)lround((double)(time_ns - first_ns) * FRAME_RATE / 1e9) : 0;
    return frame < 0 ? 0 : frame < frames ? frame : frames - 1;
}

static void move_players(sim_worker_t *worker) {
    static int previous;
    int frame = frame_at(game_clock_ns(worker));
    for (int n = 0; n < players; n++) {
        uint64_t id = AVATAR_IDS + 1 + (uint64_t)n;
        ambit_pose_t pose = {.position = paces[n][frame].position};
        MUST((paces[n][frame].teleported > previous ? ambit_worker_teleport
                                                    : ambit_worker_move)(worker->api, &id, &pose, 1));
    }
    previous = frame;
}

static void stage_match(double tick_rate, float speed_mps, float vertical_speed_mps) {
    fleet.worlds[0].tick_rate = tick_rate;
    fleet.worlds[0].radius_m = 200;
    fleet.step_ns = seconds(0.5 / FRAME_RATE);
    fleet.weather.delay_s = ROUND_TRIP_S / 2;
    stage_servers();
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.needs_sight = true;
    rules.body_radius_m = (float)RADIUS_M;
    rules.body_height_m = (float)HEIGHT_M;
    rules.eye_height_m = (float)EYE_M;
    rules.speed_mps = speed_mps;
    rules.vertical_speed_mps = vertical_speed_mps;
    MUST(ambit_worker_set_kind_rules(W->api, NULL, &(uint16_t){0}, 1, &rules));
    for (int i = 0; i < wall_count; i++) {
        ambit_occluder_t box = ambit_occluder_defaults();
        box.position = amb_vec3_scale(amb_vec3_add(walls[i].min, walls[i].max), 0.5);
        box.half_size = amb_vec3_narrow(amb_vec3_subtract(walls[i].max, box.position));
        MUST(ambit_worker_set_occluder(W->api, NULL, (uint64_t)i + 1, &box));
    }
    ambit_occluder_t mesh = ambit_occluder_defaults();
    mesh.shape = AMBIT_OCCLUDER_MESH;
    mesh.vertices = rock.items;
    mesh.indices = rock_indices.items;
    mesh.vertex_count = (uint32_t)rock.count;
    mesh.triangle_count = mesh.vertex_count / 3;
    if (rock.count)
        MUST(ambit_worker_set_occluder(W->api, NULL, 1, &mesh));
    W->makes_avatars = true;
    for (int n = 0; n < players; n++) {
        ambit_claims_t claims = free_claims((uint64_t)n + 1);
        claims.start = paces[n][0].position;
        join(claims);
    }
    settle();
    W->on_tick = move_players;
    first_ns = game_clock_ns(W);
}

typedef struct pair {
    int hint, seen_frame;
} pair_t;

typedef struct tally {
    long visible, missing, hidden, withheld;
} tally_t;

// A client draws from where it predicts its avatar, or from where it draws it. Others count as visible where
// it would draw them, and also where they are by now.
static void judge_frame(int viewer, int now, pair_t pairs[MAX_PLAYERS], tally_t *tally) {
    const sim_client_t *client = fleet.clients.items[viewer];
    ambit_camera_t camera = {.size = sizeof camera};
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(ambit_client_draw(client->api, &camera, &frame));
    bool is_drawn[MAX_PLAYERS] = {0};
    for (uint32_t i = 0; i < frame.count; i++)
        is_drawn[frame.ids[i] - AVATAR_IDS - 1] = true;
    int past = frame_at(frame.time_ns), ahead = frame_at(game_clock_ns(W) + seconds(ROUND_TRIP_S / 2));
    const pace_t *own = paces[viewer];
    for (int other = 0; other < players; other++) {
        const pace_t *theirs = paces[other];
        pair_t *pair = &pairs[other];
        if (other == viewer)
            continue;
        if (own[ahead].teleported >= past || theirs[now].teleported >= past) {
            pair->seen_frame = now;
        } else if (can_see(own[ahead].position, theirs[past].position, &pair->hint) ||
                   can_see(own[past].position, theirs[past].position, &pair->hint) ||
                   can_see(own[ahead].position, theirs[now].position, &pair->hint) ||
                   can_see(own[now].position, theirs[now].position, &pair->hint)) {
            pair->seen_frame = now;
            tally->visible++;
            tally->missing += !is_drawn[other];
        } else if (now - pair->seen_frame >= FRAME_RATE) {
            tally->hidden++;
            tally->withheld += !sees(client, AVATAR_IDS + 1 + (uint64_t)other);
        }
    }
}

static void play(const char *name) {
    static pair_t pairs[MAX_PLAYERS][MAX_PLAYERS];
    tally_t tally = {0};
    for (int now; (now = frame_at(game_clock_ns(W))) < frames - 1; fleet_step(), fleet_step())
        for (int viewer = 0; viewer < players; viewer++)
            judge_frame(viewer, now, pairs[viewer], &tally);
    double share = (double)tally.withheld / (double)tally.hidden;
    printf("%s at %g Hz: %ld of %ld visible were missing; %.1f%% of %ld hidden were not sent\n", name,
           fleet.worlds[0].tick_rate, tally.missing, tally.visible, 100 * share, tally.hidden);
    fflush(stdout);
    ck_assert(tally.visible > 5000 && tally.hidden > 5000);
    ck_assert_int_eq(tally.missing, 0);
    ck_assert_double_ge(share, 0.8);
}

START_TEST(runners_are_drawn_when_visible_and_withheld_when_hidden) {
    invent_motion();
    stage_match(_i ? 20 : 60, 6, 0);
    play("runners");
}

// The kind has the game's speeds of running and jumping. Hops and rockets give up to three times as much.
START_TEST(recorded_players_are_drawn_when_visible_and_withheld_when_hidden) {
    FILE *file = open_shared("traces/shooter/quake.csv");
    read_motion(file);
    fclose(file);
    carve_level();
    stage_match(60, 10, 8.5f);
    play("recording");
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, runners_are_drawn_when_visible_and_withheld_when_hidden, 0, 2);
    FILE *recording = open_shared("traces/shooter/quake.csv");
    if (!recording)
        return;
    fclose(recording);
    tcase_add_test(tests, recorded_players_are_drawn_when_visible_and_withheld_when_hidden);
}

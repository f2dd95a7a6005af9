#include "tools/replay/town.h"

#include "tools/cli/random.h"
#include "tools/watch/kinds.h"

enum {
    BLOCKS = 10,  // along each side
    PITCH_M = 72, // from one street's middle to the next
    LANE_M = 4,   // these three are from a street's middle
    PAVEMENT_M = 10,
    WALL_M = 15,
    POST_SPACING_M = 2,
    CARS = 220,
    WALKERS_PER_BLOCK = 9,
    DURATION_S = 600,
};

enum { KIND_WALKER = 1, KIND_CAR = 2, KIND_WALL = FIRST_SCENERY_KIND, KIND_TREE };

typedef struct rectangle {
    double x0, z0, x1, z1;
} rectangle_t;

typedef struct town {
    trace_t *trace;
    amb_buffer_t kinds; // by id - 1
    uint64_t random;
    bool failed;
} town_t;

static int pick(town_t *town, int low, int high) {
    return (int)random_between(&town->random, low, high + 1);
}

static rectangle_t blocks(int x, int z, int wide, int deep, double inset_m) {
    double west = (x - BLOCKS / 2.0) * PITCH_M, north = (z - BLOCKS / 2.0) * PITCH_M;
    return (rectangle_t){west + inset_m, north + inset_m, west + wide * PITCH_M - inset_m,
                         north + deep * PITCH_M - inset_m};
}

static void add_mover(town_t *town, uint8_t kind) {
    town->failed |= !amb_array_push(&town->kinds, kind);
}

static void add_sample(town_t *town, double time_s, double x, double z) {
    sample_t sample = {.id = town->kinds.count, .time_ns = nanoseconds(time_s), .position = {x, 0, z}};
    town->failed |= !amb_array_push(&town->trace->samples, sample);
}

static void add_scenery(town_t *town, uint8_t kind, double x, double z) {
    add_mover(town, kind);
    add_sample(town, 0, x, z);
    add_sample(town, DURATION_S, x, z);
}

// Goes round a whole number of times, so that it ends where it began.
static void add_round_trip(town_t *town, uint8_t kind, rectangle_t route, bool clockwise, double speed) {
    double xs[4] = {route.x0, route.x1, route.x1, route.x0}, zs[4] = {route.z0, route.z0, route.z1, route.z1};
    double lap_m = 2 * (route.x1 - route.x0 + route.z1 - route.z0);
    speed = fmax(1, round(speed * DURATION_S / lap_m)) * lap_m / DURATION_S;
    int turn = clockwise ? 1 : 3, from = pick(town, 0, 3), to = (from + turn) % 4;
    double part = random_between(&town->random, 0.05, 0.95);
    double start_x = xs[from] + (xs[to] - xs[from]) * part, start_z = zs[from] + (zs[to] - zs[from]) * part;
    add_mover(town, kind);
    for (double time_s = 0, x = start_x, z = start_z; time_s < DURATION_S; to = (to + turn) % 4) { // NOLINT
        add_sample(town, time_s, x, z);
        time_s += (fabs(xs[to] - x) + fabs(zs[to] - z)) / speed;
        x = xs[to];
        z = zs[to];
    }
    add_sample(town, DURATION_S, start_x, start_z);
}

// Cars keep right, which is inside a clockwise route and outside the other.
static void add_car(town_t *town) {
    int wide = pick(town, 1, 6), deep = pick(town, 1, 6), x = pick(town, 0, BLOCKS - wide),
        z = pick(town, 0, BLOCKS - deep);
    bool clockwise = pick(town, 0, 1);
    rectangle_t route = blocks(x, z, wide, deep, clockwise ? LANE_M : -LANE_M);
    add_round_trip(town, KIND_CAR, route, clockwise, random_between(&town->random, 8, 14));
}

static void add_house(town_t *town, rectangle_t house) {
    int wide = (int)(house.x1 - house.x0), deep = (int)(house.z1 - house.z0);
    for (int along = 0; along < wide; along += POST_SPACING_M) {
        add_scenery(town, KIND_WALL, house.x0 + along, house.z0);
        add_scenery(town, KIND_WALL, house.x1 - along, house.z1);
    }
    for (int along = 0; along < deep; along += POST_SPACING_M) {
        add_scenery(town, KIND_WALL, house.x1, house.z0 + along);
        add_scenery(town, KIND_WALL, house.x0, house.z1 - along);
    }
}

static void add_block(town_t *town, int x, int z) {
    rectangle_t plot = blocks(x, z, 1, 1, WALL_M);
    int style = pick(town, 0, 5), alley_m = 8, first_m = 2 * pick(town, 7, 10);
    if (style == 0) {
        for (int tree = 0; tree < 60; tree++) {
            double tree_x = random_between(&town->random, plot.x0, plot.x1);
            add_scenery(town, KIND_TREE, tree_x, random_between(&town->random, plot.z0, plot.z1));
        }
    } else if (style == 1) {
        add_house(town, (rectangle_t){plot.x0, plot.z0, plot.x0 + first_m, plot.z1});
        add_house(town, (rectangle_t){plot.x0 + first_m + alley_m, plot.z0, plot.x1, plot.z1});
    } else {
        add_house(town, plot);
    }
    for (int walker = 0; walker < WALKERS_PER_BLOCK; walker++) {
        rectangle_t pavement = blocks(x, z, 1, 1, PAVEMENT_M + random_between(&town->random, -1, 1));
        add_round_trip(town, KIND_WALKER, pavement, walker % 2, random_between(&town->random, 1, 2.2));
    }
}

bool town_generate(trace_t *trace) {
    town_t town = {.trace = trace, .random = 1};
    add_round_trip(&town, KIND_CAR, blocks(2, 3, 6, 4, LANE_M), true, 9);
    for (int car = 1; car < CARS; car++)
        add_car(&town);
    for (int block = 0; block < BLOCKS * BLOCKS; block++)
        add_block(&town, block % BLOCKS, block / BLOCKS);
    bool ok = !town.failed && trace_finish(trace);
    for (size_t i = 0; ok && i < town.kinds.count; i++)
        trace->movers.items[i].kind = town.kinds.items[i];
    amb_array_free(&town.kinds);
    return ok;
}

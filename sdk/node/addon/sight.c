// Line of sight: occluders and teams.
#include "sdk/node/addon/types.h"

// The library takes the number of heights on trust, from the columns and rows.
typedef struct given_occluder {
    ambit_occluder_t occluder;
    size_t height_count;
} given_occluder_t;

static const type_t SHAPE = {
    CHOICES({"box", AMBIT_OCCLUDER_BOX}, {"mesh", AMBIT_OCCLUDER_MESH}, {"heights", AMBIT_OCCLUDER_HEIGHTS})};

#define SELF ambit_vec3f_t
static const type_t VEC3F = {
    MEMBERS({REQUIRED("x", F32, x)}, {REQUIRED("y", F32, y)}, {REQUIRED("z", F32, z)})};
#undef SELF

#define SELF given_occluder_t
static const type_t OCCLUDER = {
    OPTIONS({REQUIRED("shape", SHAPE, occluder.shape)}, {VALUE("position", VEC3, occluder.position)},
            {FIXED("rotation", F32, occluder.rotation, 4)}, {VALUE("passable", BOOL, occluder.passable)},
            {VALUE("open", BOOL, occluder.open)}, {VALUE("halfSize", VEC3F, occluder.half_size)},
            {LIST("vertices", F32, occluder.vertices, occluder.vertex_count), .is_in_threes = true},
            {LIST("indices", U32, occluder.indices, occluder.triangle_count), .is_in_threes = true},
            {LIST("heights", F32, occluder.heights, height_count)}, {VALUE("columns", U32, occluder.columns)},
            {VALUE("rows", U32, occluder.rows)}, {VALUE("spacingM", F32, occluder.spacing_m)})};
#undef SELF

static napi_value set_occluder(call_t *call) {
    given_occluder_t given = {.occluder = ambit_occluder_defaults()};
    const ambit_occluder_t *occluder = &given.occluder;
    read_value(call, call->arguments[1], "occluder", &OCCLUDER, &given);
    if (given.height_count != (uint64_t)occluder->columns * occluder->rows)
        call_fail(call, AMBIT_EINVAL, "the occluder has %zu heights for %u columns and %u rows",
                  given.height_count, occluder->columns, occluder->rows);
    const char *world = optional_text(call, 2, "world");
    return call_done(call,
                     ambit_worker_set_occluder(call->worker, world, id_argument(call, 0, "id"), occluder));
}

static napi_value open_occluder(call_t *call) {
    uint64_t id = id_argument(call, 0, "id");
    bool open = bool_argument(call, 1, "open");
    return call_done(call,
                     ambit_worker_open_occluder(call->worker, optional_text(call, 2, "world"), id, open));
}

static napi_value remove_occluder(call_t *call) {
    uint64_t id = id_argument(call, 0, "id");
    return call_done(call, ambit_worker_remove_occluder(call->worker, optional_text(call, 1, "world"), id));
}

static napi_value clear_occluders(call_t *call) {
    return call_done(call, ambit_worker_clear_occluders(call->worker, optional_text(call, 0, "world")));
}

static napi_value set_team(call_t *call) {
    uint64_t id = id_argument(call, 0, "id"), team = id_argument(call, 1, "team");
    bool lookout = has_argument(call, 2) && bool_argument(call, 2, "lookout");
    return call_done(call, ambit_worker_set_team(call->worker, id, team, lookout));
}

const function_t SIGHT_METHODS[] = {
    {"setOccluder", .run = set_occluder},
    {"openOccluder", .run = open_occluder},
    {"removeOccluder", .run = remove_occluder},
    {"clearOccluders", .run = clear_occluders},
    {"setTeam", .run = set_team},
    {0},
};

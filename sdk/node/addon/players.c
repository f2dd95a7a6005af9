// Players' seats. Each call starts with the player and ends with the world, which may be left out.
#include "sdk/node/addon/types.h"

static const type_t FOCUS_KIND = {
    CHOICES({"disc", AMBIT_FOCUS_DISC}, {"follow", AMBIT_FOCUS_FOLLOW}, {"box", AMBIT_FOCUS_BOX})};

// A focus has the shape of the client's. Its cone's members lie in the same struct.
#define SELF ambit_narrow_focus_t
static const type_t CONE = {
    OPTIONS({REQUIRED("halfAngleRad", F64, half_angle_rad)}, {VALUE("direction", VEC3, direction)})};
static const type_t FOCUS = {
    OPTIONS({REQUIRED("kind", FOCUS_KIND, focus.kind)}, {VALUE("entity", ID, focus.entity)},
            {VALUE("center", VEC3, focus.center)}, {VALUE("radiusM", F64, focus.radius_m)},
            {VALUE("min", VEC3, focus.box.min)}, {VALUE("max", VEC3, focus.box.max)}, {"cone", .type = &CONE},
            {LIST("kinds", U16, kinds, kind_count)}, {VALUE("interval", U32, interval)})};
#undef SELF

#define SELF ambit_worker_player_t
static const type_t PLAYER = {MEMBERS({VALUE("connected", BOOL, connected)}, {VALUE("avatar", ID, avatar)},
                                      {POINTER("claims", CLAIMS, claims)})};
#undef SELF

// The first three arguments of the library's call.
#define SEAT(world_place)                                                                                    \
    call->worker, optional_text(call, world_place, "world"), id_argument(call, 0, "player")

static const char *reason(call_t *call) {
    const char *text = optional_text(call, 1, "reason");
    return text ? text : "";
}

static napi_value accept_player(call_t *call) {
    return call_done(call, ambit_worker_accept(SEAT(1)));
}

static napi_value refuse(call_t *call) {
    return call_done(call, ambit_worker_refuse(SEAT(2), reason(call)));
}

static napi_value kick(call_t *call) {
    return call_done(call, ambit_worker_kick(SEAT(2), reason(call)));
}

static napi_value set_avatar(call_t *call) {
    return call_done(call, ambit_worker_set_avatar(SEAT(2), id_argument(call, 1, "id")));
}

static napi_value set_groups(call_t *call) {
    array_t groups = read_array(call, call->arguments[1], "groups", &ID);
    return call_done(call, ambit_worker_set_groups(SEAT(2), groups.items, groups.count));
}

static napi_value set_pins(call_t *call) {
    array_t ids = read_array(call, call->arguments[1], "ids", &ID);
    return call_done(call, ambit_worker_set_pins(SEAT(2), ids.items, ids.count));
}

static napi_value set_free_focus(call_t *call) {
    return call_done(call, ambit_worker_set_free_focus(SEAT(2), bool_argument(call, 1, "freeFocus")));
}

static napi_value set_counts(call_t *call) {
    return call_done(call, ambit_worker_set_counts(SEAT(2), bool_argument(call, 1, "counts")));
}

static napi_value set_max_radius(call_t *call) {
    return call_done(call, ambit_worker_set_max_radius(SEAT(2), f32_argument(call, 1, "radiusM")));
}

static napi_value set_foci(call_t *call) {
    array_t foci = read_array(call, call->arguments[1], "foci", &FOCUS);
    return call_done(call, ambit_worker_set_narrow_foci(SEAT(2), foci.items, foci.count));
}

static napi_value set_max_cone(call_t *call) {
    const double *length_m = argument(call, 1, "lengthM", &F64);
    const double *half_angle_rad = argument(call, 2, "halfAngleRad", &F64);
    return call_done(call, ambit_worker_set_max_cone(SEAT(3), *length_m, *half_angle_rad));
}

static napi_value move_player(call_t *call) {
    const char **to_world = argument(call, 1, "toWorld", &TEXT);
    const ambit_vec3_t *start = argument(call, 2, "start", &VEC3);
    array_t data = optional_bytes(call, 3, "data");
    return call_done(call, ambit_worker_move_player(SEAT(4), *to_world, *start, data.items, data.count));
}

static napi_value player(call_t *call) {
    ambit_worker_player_t seated = {.size = sizeof seated};
    return ambit_worker_get_player(SEAT(1), &seated) ? NULL : make_value(call, &PLAYER, &seated);
}

const function_t PLAYER_METHODS[] = {
    {"accept", .run = accept_player},
    {"refuse", .run = refuse},
    {"kick", .run = kick},
    {"setAvatar", .run = set_avatar},
    {"setGroups", .run = set_groups},
    {"setPins", .run = set_pins},
    {"setFreeFocus", .run = set_free_focus},
    {"setCounts", .run = set_counts},
    {"setMaxRadius", .run = set_max_radius},
    {"setFoci", .run = set_foci},
    {"setMaxCone", .run = set_max_cone},
    {"movePlayer", .run = move_player},
    {"player", .run = player},
    {0},
};

// Entities: their poses, their state and their handover.
#include "sdk/node/addon/rows.h"

// PoseArray in src/pose_array.ts has this layout.
enum { DOUBLES_PER_POSE = 5 };
_Static_assert(sizeof(ambit_pose_t) == DOUBLES_PER_POSE * sizeof(double), "a pose is five doubles long");

#define SELF ambit_worker_entity_t
static const type_t ENTITY = {
    MEMBERS({VALUE("kind", U16, wide_kind)}, {VALUE("flags", U8, flags)}, {VALUE("global", BOOL, global)},
            {VALUE("world", TEXT, world)}, {VALUE("pose", POSE, pose)}, {VALUE("owner", ID, owner)},
            {VALUE("parent", ID, parent)}, {VALUE("epoch", ID, epoch)}, {VALUE("rangeM", F32, range_m)},
            {VALUE("priority", F32, priority)}, {VALUE("fields", U32, fields)},
            {VALUE("appliedInput", U32, applied_input)})};
#undef SELF

typedef struct rows {
    const uint64_t *ids;
    const ambit_pose_t *poses;
    size_t count;
} rows_t;

static bool is_object(call_t *call, size_t place) {
    napi_valuetype type;
    call_require(call, napi_typeof(call->env, call->arguments[place], &type));
    return type == napi_object;
}

array_t ids_argument(call_t *call, size_t place) {
    return is_object(call, place) ? borrow_array(call, call->arguments[place], "ids", &ID)
                                  : (array_t){argument(call, place, "id", &ID), 1};
}

// The first two arguments: an id and a pose, or ids and a PoseArray. Its memory is borrowed.
static rows_t rows_argument(call_t *call) {
    if (!is_object(call, 0))
        return (rows_t){argument(call, 0, "id", &ID), argument(call, 1, "pose", &POSE), 1};
    napi_value doubles = call->arguments[1];
    if (is_object(call, 1))
        call_require(call, napi_get_named_property(call->env, call->arguments[1], "doubles", &doubles));
    if (!is_object(call, 1) || !is_typed_array(call, doubles))
        call_fail(call, AMBIT_EINVAL, "with an array of ids, poses must be a PoseArray");
    array_t ids = ids_argument(call, 0), poses = borrow_array(call, doubles, "poses.doubles", &F64);
    if (poses.count / DOUBLES_PER_POSE < ids.count)
        call_fail(call, AMBIT_EINVAL, "there are %zu ids but only %zu poses", ids.count,
                  poses.count / DOUBLES_PER_POSE);
    return (rows_t){ids.items, poses.items, ids.count};
}

static napi_value spawn(call_t *call) {
    array_t kinds = is_object(call, 2) ? read_array(call, call->arguments[2], "kinds", &U16) : (array_t){0};
    const char *world = optional_text(call, 3, "world");
    rows_t rows = rows_argument(call);
    if (!kinds.items && has_argument(call, 2)) {
        uint16_t kind = *(uint16_t *)argument(call, 2, "kind", &U16);
        kinds = (array_t){call_allocate(call, rows.count, sizeof kind), rows.count};
        for (size_t i = 0; i < rows.count; i++)
            ((uint16_t *)kinds.items)[i] = kind;
    }
    if (kinds.items && kinds.count < rows.count)
        call_fail(call, AMBIT_EINVAL, "there are %zu ids but only %zu kinds", rows.count, kinds.count);
    return call_done(
        call, ambit_worker_spawn_wide(call->worker, world, rows.ids, kinds.items, rows.poses, rows.count));
}

static napi_value move(call_t *call) {
    rows_t rows = rows_argument(call);
    return call_done(call, ambit_worker_move(call->worker, rows.ids, rows.poses, rows.count));
}

static napi_value teleport(call_t *call) {
    rows_t rows = rows_argument(call);
    return call_done(call, ambit_worker_teleport(call->worker, rows.ids, rows.poses, rows.count));
}

static napi_value destroy(call_t *call) {
    array_t ids = ids_argument(call, 0);
    return call_done(call, ambit_worker_destroy(call->worker, ids.items, ids.count));
}

static uint64_t id(call_t *call) {
    return id_argument(call, 0, "id");
}

static napi_value set_kind(call_t *call) {
    return call_done(call, ambit_worker_set_kind(call->worker, id(call), u32_argument(call, 1, "kind")));
}

static napi_value set_flags(call_t *call) {
    const uint8_t *flags = argument(call, 1, "flags", &U8);
    return call_done(call, ambit_worker_set_flags(call->worker, id(call), *flags));
}

static napi_value set_owner(call_t *call) {
    return call_done(call, ambit_worker_set_owner(call->worker, id(call), id_argument(call, 1, "player")));
}

static napi_value set_parent(call_t *call) {
    uint64_t parent = id_argument(call, 1, "parent");
    const ambit_pose_t *pose = has_argument(call, 2) ? argument(call, 2, "pose", &POSE) : NULL;
    return call_done(call, ambit_worker_set_parent(call->worker, id(call), parent, pose));
}

static napi_value set_range(call_t *call) {
    return call_done(call, ambit_worker_set_range(call->worker, id(call), f32_argument(call, 1, "rangeM")));
}

static napi_value set_global(call_t *call) {
    return call_done(call, ambit_worker_set_global(call->worker, id(call), bool_argument(call, 1, "global")));
}

static napi_value set_priority(call_t *call) {
    float priority = f32_argument(call, 1, "priority");
    return call_done(call, ambit_worker_set_priority(call->worker, id(call), priority));
}

static napi_value set_only_groups(call_t *call) {
    array_t groups = read_array(call, call->arguments[1], "groups", &ID);
    return call_done(call, ambit_worker_set_only_groups(call->worker, id(call), groups.items, groups.count));
}

static napi_value set_hidden_groups(call_t *call) {
    array_t groups = read_array(call, call->arguments[1], "groups", &ID);
    return call_done(call,
                     ambit_worker_set_hidden_groups(call->worker, id(call), groups.items, groups.count));
}

static napi_value mark_applied(call_t *call) {
    return call_done(call, ambit_worker_mark_applied(call->worker, id(call), u32_argument(call, 1, "input")));
}

static napi_value holds(call_t *call) {
    return make_value(call, &BOOL, &(bool){ambit_worker_holds(call->worker, id(call))});
}

static napi_value entity(call_t *call) {
    ambit_worker_entity_t held = {.size = sizeof held};
    return ambit_worker_get_entity(call->worker, id(call), &held) ? NULL : make_value(call, &ENTITY, &held);
}

static napi_value hand_over(call_t *call) {
    const char **to = argument(call, 1, "to", &TEXT);
    array_t data = optional_bytes(call, 2, "data");
    return call_done(call, ambit_worker_hand_over(call->worker, id(call), *to, data.items, data.count));
}

static napi_value keep(call_t *call) {
    return call_done(call, ambit_worker_keep(call->worker, id(call), bool_argument(call, 1, "keep")));
}

const function_t ENTITY_METHODS[] = {
    {"spawn", .run = spawn},
    {"move", .run = move},
    {"teleport", .run = teleport},
    {"destroy", .run = destroy},
    {"setKind", .run = set_kind},
    {"setFlags", .run = set_flags},
    {"setOwner", .run = set_owner},
    {"setParent", .run = set_parent},
    {"setRange", .run = set_range},
    {"setGlobal", .run = set_global},
    {"setPriority", .run = set_priority},
    {"setOnlyGroups", .run = set_only_groups},
    {"setHiddenGroups", .run = set_hidden_groups},
    {"markApplied", .run = mark_applied},
    {"holds", .run = holds},
    {"entity", .run = entity},
    {"handOver", .run = hand_over},
    {"keep", .run = keep},
    {0},
};

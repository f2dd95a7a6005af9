// The worker's events, the calls that take one back, and the events that it emits for clients.
#include "sdk/node/addon/types.h"

enum { MAX_FIELDS = 32 };

// A bit for each member of EVENT, in its order.
enum {
    WORLD = 1 << 0,
    PEER = 1 << 1,
    PLAYER = 1 << 2,
    ENTITY = 1 << 3,
    WITH_CLAIMS = 1 << 4,
    DATA = 1 << 5,
    FAMILY = 1 << 6,
    TIME_NS = 1 << 7,
    INPUT = 1 << 8,
    MOVED = 1 << 9,
    TRUSTED = 1 << 10,
    PERMANENT = 1 << 11,
    TARGETS = 1 << 12,
    SEAT = WORLD | PLAYER | ENTITY,
};

static const struct {
    const char *name;
    unsigned members;
} EVENT_TYPES[] = {
    [AMBIT_WORKER_LINKED] = {"linked", PEER},
    [AMBIT_WORKER_UNLINKED] = {"unlinked", PEER | PERMANENT},
    [AMBIT_WORKER_REJECTED] = {"rejected", WORLD | ENTITY},
    [AMBIT_WORKER_PLAYER_JOINED] = {"playerJoined", WORLD | PLAYER | WITH_CLAIMS | MOVED | DATA},
    [AMBIT_WORKER_PLAYER_LOST] = {"playerLost", SEAT},
    [AMBIT_WORKER_PLAYER_RESUMED] = {"playerResumed", SEAT},
    [AMBIT_WORKER_PLAYER_LEFT] = {"playerLeft", SEAT | MOVED},
    [AMBIT_WORKER_INPUT] = {"input", SEAT | INPUT | TIME_NS | DATA | TARGETS},
    [AMBIT_WORKER_MESSAGE] = {"message", SEAT | TRUSTED | DATA},
    [AMBIT_WORKER_MOVE_RESULT] = {"moveResult", WORLD | PLAYER},
    [AMBIT_WORKER_HANDOVER_DUE] = {"handoverDue", WORLD | ENTITY | PEER},
    [AMBIT_WORKER_ENTITY_DEPARTED] = {"entityDeparted", WORLD | ENTITY | FAMILY | PEER},
    [AMBIT_WORKER_ENTITY_ARRIVED] = {"entityArrived", WORLD | ENTITY | FAMILY | PEER | DATA | TIME_NS},
    [AMBIT_WORKER_PLAYER_DEPARTED] = {"playerDeparted", SEAT | PEER},
    [AMBIT_WORKER_PLAYER_ARRIVED] = {"playerArrived", SEAT | PEER | WITH_CLAIMS},
    [AMBIT_WORKER_TOKEN] = {"token", WORLD | DATA},
    [AMBIT_WORKER_REWOUND] = {"rewound", SEAT | INPUT | TIME_NS | DATA},
    [AMBIT_WORKER_INVALID] = {"invalid", SEAT | INPUT},
    [AMBIT_WORKER_RETIRED] = {"retired", 0},
};

static const type_t INPUT_TYPE = {CHOICES({"input", AMBIT_WORKER_INPUT})};
static const type_t SENT_TYPE = {CHOICES({"input", AMBIT_WORKER_INPUT}, {"message", AMBIT_WORKER_MESSAGE})};

#define SELF ambit_worker_event_t
static const type_t EVENT = {MEMBERS(
    {VALUE("world", TEXT, world)}, {VALUE("peer", TEXT, peer)}, {VALUE("player", ID, player)},
    {VALUE("entity", ID, entity)}, {POINTER("claims", CLAIMS, claims)}, {LIST("data", U8, data, data_size)},
    {LIST("family", ID, family, family_count)}, {VALUE("timeNs", TIME, time_ns)},
    {VALUE("input", U32, input)}, {VALUE("moved", BOOL, moved)}, {VALUE("trusted", BOOL, trusted)},
    {VALUE("permanent", BOOL, permanent)}, {LIST("targets", U8, targets, targets_size)})};
static const type_t SHOT = {MEMBERS({REQUIRED("type", INPUT_TYPE, type)}, {REQUIRED("world", TEXT, world)},
                                    {REQUIRED("player", ID, player)}, {REQUIRED("entity", ID, entity)},
                                    {REQUIRED("input", U32, input)}, {REQUIRED("timeNs", TIME, time_ns)},
                                    {LIST("targets", U8, targets, targets_size), .is_required = true})};
static const type_t SENT = {MEMBERS({REQUIRED("type", SENT_TYPE, type)}, {REQUIRED("world", TEXT, world)},
                                    {LIST("data", U8, data, data_size), .is_required = true})};
#undef SELF

#define SELF ambit_rewound_t
static const type_t REWOUND = {MEMBERS(
    {VALUE("id", ID, id)}, {VALUE("owner", ID, owner)}, {VALUE("timeNs", TIME, time_ns)},
    {VALUE("pose", POSE, pose)}, {VALUE("kind", U32, kind)}, {VALUE("named", BOOL, named)},
    {VALUE("clamped", BOOL, clamped)}, {VALUE("destroyed", BOOL, destroyed)}, {VALUE("held", BOOL, held)})};
#undef SELF

#define SELF ambit_blend_t
static const type_t BLEND = {
    MEMBERS({LIST("from", U8, from, size)}, {LIST("to", U8, to, size)}, {VALUE("fraction", F32, fraction)})};
#undef SELF

#define SELF ambit_rewind_t
static const type_t REWIND = {
    OPTIONS({LIST("ids", ID, ids, count)}, {VALUE("center", VEC3, center)}, {VALUE("radiusM", F64, radius_m)},
            {LIST("kinds", U32, kinds, kind_count)}, {LIST("data", U8, data, data_size)})};
#undef SELF

static const type_t TARGET = {CHOICES({"world", AMBIT_TO_WORLD}, {"player", AMBIT_TO_PLAYER},
                                      {"viewers", AMBIT_TO_VIEWERS}, {"disc", AMBIT_TO_DISC})};

#define SELF ambit_emission_t
static const type_t EMISSION = {OPTIONS({REQUIRED("to", TARGET, target)}, {VALUE("world", TEXT, world)},
                                        {VALUE("player", ID, id)}, {VALUE("entity", ID, id)},
                                        {VALUE("center", VEC3, center)}, {VALUE("radiusM", F64, radius_m)},
                                        {VALUE("group", ID, group)}, {VALUE("reliable", BOOL, reliable)})};
#undef SELF

static napi_value make_sampled(call_t *call, const ambit_rewound_t *entity) {
    napi_value made = make_array(call, &BLEND, NULL, 0);
    ambit_blend_t blend;
    for (uint32_t index = 0; index < MAX_FIELDS; index++)
        if (!ambit_rewound_field(entity, index, &blend))
            call_require(call, napi_set_element(call->env, made, index, make_value(call, &BLEND, &blend)));
    return made;
}

static napi_value make_rewound(call_t *call, const ambit_worker_event_t *event) {
    napi_value made = make_array(call, &REWOUND, NULL, 0);
    for (uint32_t i = 0; i < event->rewound_count; i++) {
        napi_value entity = make_value(call, &REWOUND, &event->rewound[i]);
        put(call, entity, "sampled", make_sampled(call, &event->rewound[i]));
        call_require(call, napi_set_element(call->env, made, i, entity));
    }
    return made;
}

static bool is_known(ambit_worker_event_type_t type) {
    return type < sizeof EVENT_TYPES / sizeof *EVENT_TYPES && EVENT_TYPES[type].name;
}

static napi_value next_event(call_t *call) {
    ambit_worker_event_t event;
    do {
        if (!ambit_worker_next_event(call->worker, &event))
            return NULL;
    } while (!is_known(event.type));
    napi_value made = make_object(call);
    put(call, made, "type", make_text(call, EVENT_TYPES[event.type].name));
    for (unsigned i = 0; EVENT.members[i].name; i++)
        if (EVENT_TYPES[event.type].members >> i & 1)
            put_member(call, made, &EVENT.members[i], &event);
    if (event.error)
        put(call, made, "error", call_error(call, event.error, event.text));
    if (event.type == AMBIT_WORKER_REWOUND)
        put(call, made, "rewound", make_rewound(call, &event));
    return made;
}

static napi_value rewind_input(call_t *call) {
    const ambit_worker_event_t *input = argument(call, 0, "input", &SHOT);
    ambit_rewind_t rewind = ambit_rewind_defaults();
    if (has_argument(call, 1))
        read_value(call, call->arguments[1], "rewind", &REWIND, &rewind);
    return call_done(call, ambit_worker_rewind(call->worker, input, &rewind));
}

static napi_value event_key(call_t *call) {
    uint64_t key = ambit_worker_event_key(call->worker, argument(call, 0, "event", &SENT));
    return make_value(call, &ID, &key);
}

static napi_value read_sent(call_t *call) {
    const ambit_worker_event_t *event = argument(call, 0, "event", &SENT);
    uint64_t key = id_argument(call, 1, "key");
    array_t value = borrow_array(call, call->arguments[2], "value", &U8);
    return make_value(call, &BOOL,
                      &(bool){ambit_worker_read_value(call->worker, event, key, value.items, value.count)});
}

static ambit_emission_t emission_argument(call_t *call, size_t place) {
    ambit_emission_t emission = ambit_emission_defaults();
    read_value(call, call->arguments[place], "emission", &EMISSION, &emission);
    return emission;
}

static napi_value emit_bytes(call_t *call) {
    ambit_emission_t emission = emission_argument(call, 2);
    emission.kind = u32_argument(call, 0, "kind");
    array_t data = borrow_array(call, call->arguments[1], "data", &U8);
    emission.data = data.items;
    emission.data_size = data.count;
    return call_done(call, ambit_worker_emit(call->worker, &emission));
}

static napi_value emit_value(call_t *call) {
    ambit_emission_t emission = emission_argument(call, 2);
    uint64_t key = id_argument(call, 0, "key");
    array_t value = borrow_array(call, call->arguments[1], "value", &U8);
    return call_done(call, ambit_worker_emit_value(call->worker, &emission, key, value.items, value.count));
}

const function_t EVENT_METHODS[] = {
    {"nextEvent", .run = next_event},
    {"rewind", .run = rewind_input},
    {"eventKey", .run = event_key},
    {"readValue", .run = read_sent},
    {"emitBytes", .run = emit_bytes},
    {"emitValue", .run = emit_value},
    {0},
};

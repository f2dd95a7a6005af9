// Opening and closing a worker, its worlds, its loop and its status. Nothing here sleeps.
#include "sdk/node/addon/types.h"

#include <stdio.h>

enum { MAX_UNREAD_LOG_LINES = 1024 };

static const type_t PROFILE = {
    CHOICES({"any", AMBIT_PROFILE_ANY}, {"large", AMBIT_PROFILE_LARGE}, {"compact", AMBIT_PROFILE_COMPACT})};
static const type_t ROTATION = {CHOICES({"any", AMBIT_ROTATION_ANY}, {"none", AMBIT_ROTATION_NONE},
                                        {"yaw", AMBIT_ROTATION_YAW}, {"look", AMBIT_ROTATION_LOOK},
                                        {"quaternion", AMBIT_ROTATION_QUATERNION})};
static const type_t LOG_LEVEL = {CHOICES({"debug", AMBIT_LOG_DEBUG}, {"info", AMBIT_LOG_INFO},
                                         {"warning", AMBIT_LOG_WARNING}, {"error", AMBIT_LOG_ERROR})};
static const type_t RETIREMENT = {
    CHOICES({"none", AMBIT_RETIREMENT_NONE}, {"handingOver", AMBIT_RETIREMENT_HANDING_OVER},
            {"noTaker", AMBIT_RETIREMENT_NO_TAKER}, {"lingering", AMBIT_RETIREMENT_LINGERING},
            {"done", AMBIT_RETIREMENT_DONE})};

#define SELF ambit_grid_t
static const type_t GRID = {OPTIONS({REQUIRED("edge", VEC3, edge)}, {VALUE("offset", VEC3, offset)},
                                    {REQUIRED("planar", BOOL, planar)})};
#undef SELF

#define SELF ambit_descriptor_t
static const type_t SCHEMA = {MEMBERS({LIST("descriptor", U8, bytes, size), .is_required = true})};
#undef SELF

#define WORLD_MEMBERS                                                                                        \
    {POINTER("grid", GRID, grid)}, {VALUE("profile", PROFILE, profile)},                                     \
        {VALUE("rotation", ROTATION, rotation)}, {POINTER("area", BOX, area)}, {                             \
        POINTER("schema", SCHEMA, schema)                                                                    \
    }

#define SELF ambit_worker_world_t
static const type_t WORLD = {OPTIONS({REQUIRED("name", TEXT, name)}, WORLD_MEMBERS)};
#undef SELF

#define SELF ambit_worker_options_t
static const type_t WORKER_OPTIONS = {OPTIONS(
    {VALUE("gateways", TEXT, gateways)}, {VALUE("secret", TEXT, secret)}, {VALUE("name", TEXT, name)},
    {VALUE("world", TEXT, world)}, WORLD_MEMBERS, {VALUE("gameDecidesJoins", BOOL, game_decides_joins)},
    {VALUE("gameMarksInputs", BOOL, game_marks_inputs)}, {VALUE("handOverByArea", BOOL, hand_over_by_area)},
    {VALUE("hysteresisM", F64, hysteresis_m)}, {VALUE("seatGraceS", F64, seat_grace_s)},
    {VALUE("lookupPeriodS", F64, lookup_period_s)}, {VALUE("maxQueuedBytes", SIZE, max_queued_bytes)},
    {VALUE("eventHistoryS", F64, event_history_s)}, {VALUE("eventHistoryBytes", SIZE, event_history_bytes)},
    {VALUE("maxRewindS", F64, max_rewind_s)}, {VALUE("maxChordS", F64, max_chord_s)})};
#undef SELF

#define SELF ambit_tier_t
static const type_t TIER = {
    OPTIONS({REQUIRED("distanceM", F64, distance_m)}, {REQUIRED("interval", U32, interval)})};
#undef SELF

#define SELF ambit_kind_rules_t
static const type_t KIND_RULES = {OPTIONS(
    {VALUE("rangeM", F32, range_m)}, {VALUE("priority", F32, priority)},
    {VALUE("maxVisible", U32, max_visible)}, {INLINE("tiers", TIER, tiers, tier_count, AMBIT_MAX_TIERS)},
    {VALUE("needsSight", BOOL, needs_sight)}, {VALUE("hearingM", F32, hearing_m)},
    {VALUE("bodyRadiusM", F32, body_radius_m)}, {VALUE("bodyHeightM", F32, body_height_m)},
    {VALUE("bodyDepthM", F32, body_depth_m)}, {VALUE("speedMps", F32, speed_mps)},
    {VALUE("verticalSpeedMps", F32, vertical_speed_mps)}, {VALUE("eyeHeightM", F32, eye_height_m)},
    {VALUE("eyeReachM", F32, eye_reach_m)})};
#undef SELF

#define SELF ambit_worker_status_t
static const type_t STATUS = {MEMBERS(
    {VALUE("gateways", U32, gateways)}, {VALUE("linked", U32, linked)}, {VALUE("refused", U32, refused)},
    {VALUE("permanent", BOOL, permanent)}, {VALUE("peers", U32, peers)}, {VALUE("players", U32, players)},
    {VALUE("handoversPending", U32, handovers_pending)}, {VALUE("retirement", RETIREMENT, retirement)},
    {VALUE("entities", COUNT, entities)}, {VALUE("queuedBytes", COUNT, queued_bytes)},
    {VALUE("commitsTotal", COUNT, commits_total)},
    {VALUE("commitsSkippedTotal", COUNT, commits_skipped_total)},
    {VALUE("bytesSentTotal", COUNT, bytes_sent_total)}, {VALUE("posesSentTotal", COUNT, poses_sent_total)},
    {VALUE("entitiesSentTotal", COUNT, entities_sent_total)},
    {VALUE("rejectionsTotal", COUNT, rejections_total)},
    {VALUE("eventsDroppedTotal", COUNT, events_dropped_total)},
    {VALUE("linksLostTotal", COUNT, links_lost_total)},
    {VALUE("gridMismatchesTotal", COUNT, grid_mismatches_total)},
    {VALUE("resyncsTotal", COUNT, resyncs_total)},
    {VALUE("handoversGivenTotal", COUNT, handovers_given_total)},
    {VALUE("handoversTakenTotal", COUNT, handovers_taken_total)},
    {VALUE("handoversReturnedTotal", COUNT, handovers_returned_total)},
    {VALUE("relaysDroppedTotal", COUNT, relays_dropped_total)},
    {VALUE("invalidTotal", COUNT, invalid_total)})};
#undef SELF

#define SELF ambit_worker_terms_t
static const type_t TERMS = {MEMBERS({VALUE("grid", GRID, grid)}, {VALUE("profile", PROFILE, profile)},
                                     {VALUE("rotation", ROTATION, rotation)},
                                     {VALUE("tickRate", F64, tick_rate)})};
#undef SELF

#define SELF log_line_t
static const type_t LOG_LINE = {MEMBERS({VALUE("level", LOG_LEVEL, level)}, {CHARS("text", text)})};
#undef SELF

static void keep_log(void *context, ambit_log_level_t level, const char *message) {
    handle_t *handle = context;
    log_line_t line = {.level = level};
    snprintf(line.text, sizeof line.text, "%s", message);
    if (handle->log.count < MAX_UNREAD_LOG_LINES)
        (void)amb_array_push(&handle->log, line);
}

static void free_handle(napi_env env, void *data, void *hint) {
    (void)env, (void)hint;
    handle_t *handle = data;
    ambit_worker_close(handle->worker);
    amb_array_free(&handle->log);
    free(handle);
}

static napi_value open_worker(call_t *call) {
    ambit_worker_options_t options = ambit_worker_defaults();
    read_value(call, call->arguments[0], "options", &WORKER_OPTIONS, &options);
    handle_t *handle = calloc(1, sizeof *handle);
    if (!handle || napi_wrap(call->env, call->self, handle, free_handle, NULL, NULL) != napi_ok) {
        free(handle);
        call_fail(call, AMBIT_ENOMEM, "out of memory for a worker");
    }
    options.log = keep_log;
    options.log_context = handle;
    int error = ambit_worker_open(&options, &handle->worker);
    if (error)
        call_fail(call, error, "%s", handle->log.count ? handle->log.items[handle->log.count - 1].text : "");
    return call->self;
}

static napi_value release(call_t *call) {
    call->handle->worker = NULL;
    ambit_worker_close(call->worker);
    return NULL;
}

static napi_value take_log(call_t *call) {
    size_t count = call->handle->log.count;
    call->handle->log.count = 0;
    return count ? make_array(call, &LOG_LINE, call->handle->log.items, count) : NULL;
}

static napi_value declare(call_t *call) {
    ambit_worker_world_t world = ambit_worker_world_defaults();
    read_value(call, call->arguments[0], "world", &WORLD, &world);
    return call_done(call, ambit_worker_declare(call->worker, &world));
}

static napi_value set_secret(call_t *call) {
    return call_done(call, ambit_worker_set_secret(call->worker, optional_text(call, 0, "secret")));
}

static napi_value set_kind_rules(call_t *call) {
    array_t kinds = read_array(call, call->arguments[0], "kinds", &U16);
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    read_value(call, call->arguments[1], "rules", &KIND_RULES, &rules);
    const char *world = optional_text(call, 2, "world");
    return call_done(call,
                     ambit_worker_set_kind_rules(call->worker, world, kinds.items, kinds.count, &rules));
}

static napi_value poll_links(call_t *call) {
    ambit_worker_poll(call->worker);
    return NULL;
}

static napi_value commit(call_t *call) {
    int64_t time_ns = has_argument(call, 0) ? *(int64_t *)argument(call, 0, "timeNs", &TIME) : 0;
    return call_done(call, ambit_worker_commit(call->worker, time_ns));
}

// Without time to wait, a flush polls once.
static napi_value try_flush(call_t *call) {
    return make_value(call, &BOOL, &(bool){!ambit_worker_flush(call->worker, 0)});
}

static napi_value time_ns(call_t *call) {
    return make_value(call, &TIME, &(int64_t){ambit_worker_time_ns(call->worker)});
}

static napi_value name(call_t *call) {
    return make_text(call, ambit_worker_name(call->worker));
}

static napi_value status(call_t *call) {
    ambit_worker_status_t now = {.size = sizeof now};
    call_done(call, ambit_worker_get_status(call->worker, &now));
    napi_value made = make_value(call, &STATUS, &now);
    if (now.error)
        put(call, made, "error", call_error(call, now.error, now.error_text));
    return made;
}

static napi_value terms(call_t *call) {
    ambit_worker_terms_t agreed = {.size = sizeof agreed};
    const char *world = optional_text(call, 0, "world");
    int error = ambit_worker_get_terms(call->worker, world, &agreed);
    if (error && error != AMBIT_ENOTCONNECTED)
        call_fail(call, error, "this worker does not serve the world \"%.64s\"", world ? world : "");
    return error ? NULL : make_value(call, &TERMS, &agreed);
}

static napi_value request_token(call_t *call) {
    return call_done(call, ambit_worker_request_token(call->worker, optional_text(call, 0, "world")));
}

static napi_value retire(call_t *call) {
    return call_done(call, ambit_worker_retire(call->worker, optional_text(call, 0, "successor")));
}

const function_t WORKER_CONSTRUCTOR = {"Worker", open_worker, NEEDS_NOTHING};

const function_t WORKER_METHODS[] = {
    {"release", release, NEEDS_WORKER},
    {"takeLog", take_log, NEEDS_WORKER},
    {"declare", .run = declare},
    {"setSecret", .run = set_secret},
    {"setKindRules", .run = set_kind_rules},
    {"poll", .run = poll_links},
    {"commit", .run = commit},
    {"tryFlush", .run = try_flush},
    {"timeNs", .run = time_ns},
    {"name", .run = name},
    {"status", .run = status},
    {"terms", .run = terms},
    {"requestToken", .run = request_token},
    {"retire", .run = retire},
    {0},
};

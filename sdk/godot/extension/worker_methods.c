// The worker library's calls, for ambit_worker.gd.
#include "sdk/godot/extension/poses.h"
#include "sdk/godot/extension/records.h"
#include "sdk/godot/extension/values.h"
#include "sdk/godot/extension/worker_scene.h"

#define WORKER (call->self->worker)

#define RECORD ambit_worker_options_t
static const member_t OPTIONS[] = {MEMBER(gateways),
                                   MEMBER(secret),
                                   MEMBER(name),
                                   MEMBER(world),
                                   MEMBER(profile),
                                   MEMBER(rotation),
                                   MEMBER(game_decides_joins),
                                   MEMBER(game_marks_inputs),
                                   MEMBER(hand_over_by_area),
                                   MEMBER(hysteresis_m),
                                   MEMBER(seat_grace_s),
                                   MEMBER(lookup_period_s),
                                   MEMBER(max_queued_bytes),
                                   MEMBER(event_history_s),
                                   MEMBER(event_history_bytes),
                                   MEMBER(max_rewind_s),
                                   MEMBER(max_chord_s),
                                   {0}};
#undef RECORD

#define RECORD ambit_tier_t
static const member_t TIER[] = {MEMBER(distance_m), MEMBER(interval), {0}};
#undef RECORD

#define RECORD ambit_kind_rules_t
static const member_t RULES[] = {MEMBER(range_m),
                                 MEMBER(priority),
                                 MEMBER(max_visible),
                                 INNER_LIST(tiers, tier_count, TIER),
                                 MEMBER(needs_sight),
                                 MEMBER(hearing_m),
                                 MEMBER(body_radius_m),
                                 MEMBER(body_height_m),
                                 MEMBER(body_depth_m),
                                 MEMBER(speed_mps),
                                 MEMBER(vertical_speed_mps),
                                 MEMBER(eye_height_m),
                                 MEMBER(eye_reach_m),
                                 {0}};
#undef RECORD

#define RECORD ambit_worker_event_t
static const member_t EVENT[] = {MEMBER(type),
                                 MEMBER(error),
                                 MEMBER(world),
                                 MEMBER(peer),
                                 MEMBER(text),
                                 MEMBER(player),
                                 MEMBER(entity),
                                 LIST(data, data_size),
                                 LIST(family, family_count),
                                 MEMBER(time_ns),
                                 MEMBER(input),
                                 MEMBER(moved),
                                 MEMBER(trusted),
                                 MEMBER(permanent),
                                 LIST(targets, targets_size),
                                 {0}};
#undef RECORD

#define RECORD ambit_rewound_t
static const member_t REWOUND[] = {MEMBER(id),        MEMBER(owner), MEMBER(time_ns),
                                   MEMBER(kind),      MEMBER(named), MEMBER(clamped),
                                   MEMBER(destroyed), MEMBER(held),  {0}};
#undef RECORD

#define RECORD ambit_rewind_t
static const member_t REWIND[] = {LIST(ids, count),
                                  MEMBER(center),
                                  MEMBER(radius_m),
                                  LIST(kinds, kind_count),
                                  {.name = "data",
                                   .form = FORM_U8,
                                   .offset = offsetof(RECORD, data),
                                   .size = 1,
                                   .count_offset = offsetof(RECORD, data_size),
                                   .count_size = sizeof(size_t)},
                                  {0}};
#undef RECORD

#define RECORD ambit_emission_t
static const member_t EMISSION[] = {MEMBER(target),   MEMBER(world), MEMBER(id),       MEMBER(center),
                                    MEMBER(radius_m), MEMBER(group), MEMBER(reliable), {0}};
#undef RECORD

#define RECORD ambit_worker_entity_t
static const member_t ENTITY[] = {NAMED_MEMBER("kind", RECORD, wide_kind),
                                  MEMBER(flags),
                                  MEMBER(global),
                                  MEMBER(world),
                                  MEMBER(owner),
                                  MEMBER(parent),
                                  MEMBER(epoch),
                                  MEMBER(range_m),
                                  MEMBER(priority),
                                  MEMBER(fields),
                                  MEMBER(applied_input),
                                  {0}};
#undef RECORD

#define RECORD ambit_worker_player_t
static const member_t PLAYER[] = {MEMBER(connected), MEMBER(avatar), {0}};
#undef RECORD

#define RECORD ambit_worker_terms_t
static const member_t TERMS[] = {MEMBER(profile), MEMBER(rotation), MEMBER(tick_rate), {0}};
#undef RECORD

#define RECORD ambit_worker_status_t
static const member_t STATUS[] = {MEMBER(gateways),
                                  MEMBER(linked),
                                  MEMBER(refused),
                                  MEMBER(error),
                                  MEMBER(permanent),
                                  MEMBER(error_text),
                                  MEMBER(peers),
                                  MEMBER(players),
                                  MEMBER(handovers_pending),
                                  MEMBER(retirement),
                                  MEMBER(entities),
                                  MEMBER(queued_bytes),
                                  MEMBER(commits_total),
                                  MEMBER(commits_skipped_total),
                                  MEMBER(bytes_sent_total),
                                  MEMBER(poses_sent_total),
                                  MEMBER(entities_sent_total),
                                  MEMBER(rejections_total),
                                  MEMBER(events_dropped_total),
                                  MEMBER(links_lost_total),
                                  MEMBER(grid_mismatches_total),
                                  MEMBER(resyncs_total),
                                  MEMBER(handovers_given_total),
                                  MEMBER(handovers_taken_total),
                                  MEMBER(handovers_returned_total),
                                  MEMBER(relays_dropped_total),
                                  MEMBER(invalid_total),
                                  {0}};
#undef RECORD

// The library takes these two lists' lengths on trust, so they are kept to be checked.
typedef struct occluder {
    ambit_occluder_t given;
    size_t index_count, height_count;
} occluder_t;

#define PART(name) NAMED_MEMBER(#name, occluder_t, given.name)
static const member_t OCCLUDER[] = {
    PART(shape),
    PART(position),
    PART(rotation),
    PART(passable),
    PART(open),
    PART(half_size),
    PART(columns),
    PART(spacing_m),
    NAMED_LIST("vertices", occluder_t, given.vertices, given.vertex_count, NULL),
    NAMED_LIST("indices", occluder_t, given.indices, index_count, NULL),
    NAMED_LIST("heights", occluder_t, given.heights, height_count, NULL),
    {0}};

// Null is no area.
static int read_area(call_t *call, const variant_t *variant, const ambit_box_t **area) {
    if (variant_type(variant) == TYPE(NIL))
        return 0;
    ambit_box_t *box = call_allocate(call, 1, sizeof *box);
    *area = box;
    return box ? member_read(call, &(member_t){.name = "area", .form = FORM_BOX}, variant, box)
               : AMBIT_ENOMEM;
}

static int64_t open_worker(call_t *call, const argument_t *a) {
    native_t *self = call->self;
    if (self->client || self->worker)
        return call_fail(call, AMBIT_EEXISTS, "the node is open already; close it first");
    ambit_descriptor_t descriptor = {self->descriptor.items, self->descriptor.count};
    ambit_worker_options_t options = ambit_worker_defaults();
    options.schema = self->schema ? &descriptor : NULL;
    options.log = native_log;
    options.log_context = self;
    int error = record_read(call, OPTIONS, a[0].variant, &options);
    if (error || (error = read_area(call, a[1].variant, &options.area)))
        return error;
    if (options.rotation == AMBIT_ROTATION_ANY)
        return call_fail(call, AMBIT_EINVAL,
                         "rotation_kind is ANY, but must be the gateways' world.rotation");
    self->rotation = options.rotation;
    *self->error_text = 0;
    error = ambit_worker_open(&options, &self->worker);
    return error ? call_fail(call, error, "%s", self->error_text) : 0;
}

static int64_t declare(call_t *call, const argument_t *a) {
    const native_t *self = call->self;
    ambit_descriptor_t descriptor = {self->descriptor.items, self->descriptor.count};
    ambit_worker_world_t world = ambit_worker_world_defaults();
    world.name = a[0].text;
    world.rotation = self->rotation;
    world.schema = self->schema ? &descriptor : NULL;
    int error = read_area(call, a[1].variant, &world.area);
    return error ? error : ambit_worker_declare(WORKER, &world);
}

// (world, kinds, rules)
static int64_t set_kind_rules(call_t *call, const argument_t *a) {
    struct kinds {
        const uint16_t *items;
        size_t count;
    } kinds = {0};
    const member_t member = NAMED_LIST("a kind", struct kinds, items, count, NULL);
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    int error = member_read(call, &member, a[1].variant, &kinds);
    if (error || (error = record_read(call, RULES, a[2].variant, &rules)))
        return error;
    return ambit_worker_set_kind_rules(WORKER, a[0].text, kinds.items, kinds.count, &rules);
}

static variant_t write_rewound(const native_t *self, const ambit_rewound_t *rewound) {
    variant_t entry = record_write(self, REWOUND, rewound), sampled = variant_empty(TYPE(ARRAY));
    pose_write(self, &entry, &rewound->pose, true);
    for (uint32_t index = 0; index < sizeof rewound->sampled.sizes; index++) {
        ambit_blend_t blend;
        if (ambit_rewound_field(rewound, index, &blend))
            continue;
        variant_t field = blend_write(self, &blend);
        variant_put(&field, "index", variant_of_int(index));
        ambit_schema_key_t key = ambit_schema_field(self->schema, rewound->kind, index);
        variant_put(&field, "item", variant_of_int((int64_t)(key & AMBIT_SCHEMA_PLACE_BITS)));
        variant_append(&sampled, field);
    }
    variant_put(&entry, "sampled", sampled);
    return entry;
}

static int next_event(call_t *call) {
    ambit_worker_event_t event;
    if (!ambit_worker_next_event(WORKER, &event))
        return 0;
    call->result = record_write(call->self, EVENT, &event);
    if (event.claims)
        variant_put(&call->result, "claims", record_write(call->self, CLAIMS, event.claims));
    if (event.type == AMBIT_WORKER_INPUT || event.type == AMBIT_WORKER_MESSAGE)
        value_write(call, &call->result, ambit_worker_event_key(WORKER, &event), event.data, event.data_size);
    if (event.type == AMBIT_WORKER_REWOUND) {
        variant_t list = variant_empty(TYPE(ARRAY));
        for (uint32_t i = 0; i < event.rewound_count; i++)
            variant_append(&list, write_rewound(call->self, &event.rewound[i]));
        variant_put(&call->result, "rewound", list);
    }
    return 0;
}

static int64_t ask_rewind(call_t *call, const argument_t *a) {
    ambit_worker_event_t input = {0};
    ambit_rewind_t query = ambit_rewind_defaults();
    int error = record_read(call, EVENT, a[0].variant, &input);
    if (error || (error = record_read(call, REWIND, a[1].variant, &query)))
        return error;
    return ambit_worker_rewind(WORKER, &input, &query);
}

static int64_t spawn(call_t *call, const argument_t *a) {
    uint16_t kind = (uint16_t)a[2].u32;
    ambit_pose_t pose = pose_from_transform(call->self->rotation, a[3].transform, call->self->origin);
    return ambit_worker_spawn_wide(WORKER, a[0].text, &a[1].id, &kind, &pose, 1);
}

// (entity, transform, whether it teleports)
static int64_t move(call_t *call, const argument_t *a) {
    ambit_worker_entity_t entity = {.size = sizeof entity};
    bool is_child = ambit_worker_get_entity(WORKER, a[0].id, &entity) == 0 && entity.parent;
    ambit_pose_t pose = pose_from_transform(call->self->rotation, a[1].transform,
                                            is_child ? (ambit_vec3_t){0} : call->self->origin);
    return (a[2].truth ? ambit_worker_teleport : ambit_worker_move)(WORKER, &a[0].id, &pose, 1);
}

static int64_t get_entity(call_t *call, const argument_t *a) {
    ambit_worker_entity_t entity = {.size = sizeof entity};
    int error = ambit_worker_get_entity(WORKER, a[0].id, &entity);
    if (error)
        return call_not_found(call, error);
    call->result = record_write(call->self, ENTITY, &entity);
    pose_write(call->self, &call->result, &entity.pose, !entity.parent);
    return 0;
}

static int64_t get_field(call_t *call, const argument_t *a) {
    const uint8_t *data;
    int size = ambit_worker_get_field(WORKER, a[0].id, a[1].u32, &data);
    return size < 0 ? call_not_found(call, size) : call_return(call, variant_of_bytes(data, (size_t)size));
}

static int64_t get_value(call_t *call, const argument_t *a) {
    value_t value;
    int error = value_allocate(call, a[1].id, &value);
    if (!error)
        error = ambit_worker_get_value(WORKER, a[0].id, a[1].id, value.bytes, value.size);
    return value_return(call, error, value);
}

static int64_t emit(call_t *call, const argument_t *a) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.kind = a[0].u32;
    emission.data = a[1].bytes;
    emission.data_size = a[1].count;
    int error = record_read(call, EMISSION, a[2].variant, &emission);
    return error ? error : ambit_worker_emit(WORKER, &emission);
}

static int64_t emit_value(call_t *call, const argument_t *a) {
    ambit_emission_t emission = ambit_emission_defaults();
    int error = record_read(call, EMISSION, a[2].variant, &emission);
    return error ? error : ambit_worker_emit_value(WORKER, &emission, a[0].id, a[1].bytes, a[1].count);
}

static int64_t set_foci(call_t *call, const argument_t *a) {
    ambit_narrow_focus_t *foci;
    size_t count;
    int error = foci_read(call, a[2].variant, &foci, &count);
    return error ? error : ambit_worker_set_narrow_foci(WORKER, a[0].text, a[1].id, foci, count);
}

static int64_t get_player(call_t *call, const argument_t *a) {
    ambit_worker_player_t player = {.size = sizeof player};
    int error = ambit_worker_get_player(WORKER, a[0].text, a[1].id, &player);
    if (error)
        return call_not_found(call, error);
    call->result = record_write(call->self, PLAYER, &player);
    variant_put(&call->result, "claims", record_write(call->self, CLAIMS, player.claims));
    return 0;
}

static int64_t set_occluder(call_t *call, const argument_t *a) {
    occluder_t read = {.given = ambit_occluder_defaults()};
    ambit_occluder_t *occluder = &read.given;
    int error = record_read(call, OCCLUDER, a[2].variant, &read);
    if (error)
        return error;
    occluder->triangle_count = (uint32_t)(read.index_count / 3);
    occluder->rows = occluder->columns ? (uint32_t)(read.height_count / occluder->columns) : 0;
    if (read.index_count % 3)
        return call_fail(call, AMBIT_EINVAL, "there must be three indices for each triangle");
    if ((size_t)occluder->rows * occluder->columns != read.height_count)
        return call_fail(call, AMBIT_EINVAL, "the heights must make whole rows of `columns`");
    return ambit_worker_set_occluder(WORKER, a[0].text, a[1].id, occluder);
}

static int get_status(call_t *call) {
    ambit_worker_status_t status = {.size = sizeof status};
    int error = ambit_worker_get_status(WORKER, &status);
    return error ? error : call_return(call, record_write(call->self, STATUS, &status));
}

static int64_t get_terms(call_t *call, const argument_t *a) {
    ambit_worker_terms_t terms = {.size = sizeof terms};
    int error = ambit_worker_get_terms(WORKER, a[0].text, &terms);
    return error ? call_not_found(call, error) : call_return(call, record_write(call->self, TERMS, &terms));
}

// The methods that are one expression.
// clang-format off
#define SHORT_METHODS(X) \
    X(poll, "", (ambit_worker_poll(WORKER), 0)) \
    X(next_event, "", next_event(call)) \
    X(commit, "i", ambit_worker_commit(WORKER, (int64_t)a[0].id)) \
    X(flush, "u", ambit_worker_flush(WORKER, a[0].u32)) \
    X(time_ns, "", ambit_worker_time_ns(WORKER)) \
    X(get_status, "", get_status(call)) \
    X(name, "", call_return(call, variant_of_text(ambit_worker_name(WORKER)))) \
    X(set_secret, "s", ambit_worker_set_secret(WORKER, a[0].text)) \
    X(holds, "i", ambit_worker_holds(WORKER, a[0].id)) \
    X(destroy, "i", ambit_worker_destroy(WORKER, &a[0].id, 1)) \
    X(set_kind, "iu", ambit_worker_set_kind(WORKER, a[0].id, a[1].u32)) \
    X(set_flags, "ic", ambit_worker_set_flags(WORKER, a[0].id, (uint8_t)a[1].u32)) \
    X(set_owner, "ii", ambit_worker_set_owner(WORKER, a[0].id, a[1].id)) \
    X(set_parent, "ii", ambit_worker_set_parent(WORKER, a[0].id, a[1].id, NULL)) \
    X(set_range, "if", ambit_worker_set_range(WORKER, a[0].id, (float)a[1].number)) \
    X(set_global, "ib", ambit_worker_set_global(WORKER, a[0].id, a[1].truth)) \
    X(set_priority, "if", ambit_worker_set_priority(WORKER, a[0].id, (float)a[1].number)) \
    X(set_only_groups, "il", ambit_worker_set_only_groups(WORKER, a[0].id, a[1].ids, a[1].count)) \
    X(set_hidden_groups, "il", ambit_worker_set_hidden_groups(WORKER, a[0].id, a[1].ids, a[1].count)) \
    X(set_team, "iib", ambit_worker_set_team(WORKER, a[0].id, a[1].id, a[2].truth)) \
    X(set_field, "iuyui", \
      ambit_worker_set_field(WORKER, a[0].id, a[1].u32, a[3].u32, a[4].id, a[2].bytes, a[2].count)) \
    X(set_sampled, "iuyui", \
      ambit_worker_set_sampled(WORKER, &a[0].id, 1, a[1].u32, a[3].u32, a[4].id, a[2].bytes, a[2].count)) \
    X(remove_field, "iu", ambit_worker_remove_field(WORKER, a[0].id, a[1].u32)) \
    X(set_value, "ikyi", ambit_worker_set_values(WORKER, &a[0].id, 1, a[1].id, a[3].id, a[2].bytes, a[2].count)) \
    X(remove_value, "ik", ambit_worker_remove_value(WORKER, a[0].id, a[1].id)) \
    X(mark_applied, "iu", ambit_worker_mark_applied(WORKER, a[0].id, a[1].u32)) \
    X(accept, "wi", ambit_worker_accept(WORKER, a[0].text, a[1].id)) \
    X(refuse, "wis", ambit_worker_refuse(WORKER, a[0].text, a[1].id, a[2].text)) \
    X(kick, "wis", ambit_worker_kick(WORKER, a[0].text, a[1].id, a[2].text)) \
    X(set_avatar, "wii", ambit_worker_set_avatar(WORKER, a[0].text, a[1].id, a[2].id)) \
    X(set_groups, "wil", ambit_worker_set_groups(WORKER, a[0].text, a[1].id, a[2].ids, a[2].count)) \
    X(set_pins, "wil", ambit_worker_set_pins(WORKER, a[0].text, a[1].id, a[2].ids, a[2].count)) \
    X(set_free_focus, "wib", ambit_worker_set_free_focus(WORKER, a[0].text, a[1].id, a[2].truth)) \
    X(set_counts, "wib", ambit_worker_set_counts(WORKER, a[0].text, a[1].id, a[2].truth)) \
    X(set_max_radius, "wif", ambit_worker_set_max_radius(WORKER, a[0].text, a[1].id, (float)a[2].number)) \
    X(set_max_cone, "wiff", ambit_worker_set_max_cone(WORKER, a[0].text, a[1].id, a[2].number, a[3].number)) \
    X(move_player, "wispy", \
      ambit_worker_move_player(WORKER, a[0].text, a[1].id, a[2].text, a[3].point, a[4].bytes, a[4].count)) \
    X(open_occluder, "wib", ambit_worker_open_occluder(WORKER, a[0].text, a[1].id, a[2].truth)) \
    X(remove_occluder, "wi", ambit_worker_remove_occluder(WORKER, a[0].text, a[1].id)) \
    X(clear_occluders, "w", ambit_worker_clear_occluders(WORKER, a[0].text)) \
    X(hand_over, "isy", ambit_worker_hand_over(WORKER, a[0].id, a[1].text, a[2].bytes, a[2].count)) \
    X(keep, "ib", ambit_worker_keep(WORKER, a[0].id, a[1].truth)) \
    X(request_token, "w", ambit_worker_request_token(WORKER, a[0].text)) \
    X(retire, "w", ambit_worker_retire(WORKER, a[0].text))

#define DEFINE(name, signature, ...) \
    static int64_t run_##name(call_t *call, const argument_t *a) { (void)a; return __VA_ARGS__; }
#define ROW(name, signature, ...) {"worker_" #name, signature, run_##name},
SHORT_METHODS(DEFINE)

const method_t WORKER_METHODS[] = {
    {"open_worker", "vv", open_worker},
    {"worker_declare", "sv", declare},
    {"worker_set_kind_rules", "wvv", set_kind_rules},
    {"worker_rewind", "vv", ask_rewind},
    {"worker_spawn", "wiht", spawn},
    {"worker_move", "itb", move},
    {"worker_get_entity", "i", get_entity},
    {"worker_get_field", "iu", get_field},
    {"worker_get_value", "ik", get_value},
    {"worker_emit", "uyv", emit},
    {"worker_emit_value", "kyv", emit_value},
    {"worker_set_foci", "wiv", set_foci},
    {"worker_get_player", "wi", get_player},
    {"worker_set_occluder", "wiv", set_occluder},
    {"worker_get_terms", "w", get_terms},
    {"worker_track", "inf", scene_track},
    {"worker_untrack", "i", scene_untrack},
    {"worker_mark_teleport", "i", scene_mark_teleport},
    {"worker_publish", "", scene_publish},
    SHORT_METHODS(ROW)
    {0},
};
// clang-format on

// The client library's calls, for ambit_client.gd.
#include "sdk/godot/extension/client_scene.h"
#include "sdk/godot/extension/records.h"
#include "sdk/godot/extension/values.h"

#define CLIENT (call->self->client)

#define RECORD ambit_client_options_t
static const member_t OPTIONS[] = {
    MEMBER(profile),         MEMBER(ignored_events), MEMBER(max_events),          MEMBER(max_entities),
    MEMBER(resume),          MEMBER(ask_for_tokens), MEMBER(silence_s),           MEMBER(connect_timeout_s),
    MEMBER(close_timeout_s), MEMBER(min_delay_s),    MEMBER(max_delay_s),         MEMBER(max_extrapolation_s),
    MEMBER(origin_mode),     MEMBER(origin_cell_m),  MEMBER(origin_hysteresis_m), {0}};
#undef RECORD

#define RECORD ambit_client_event_t
static const member_t EVENT[] = {
    MEMBER(type),    MEMBER(cause),  MEMBER(error),         NAMED_MEMBER("kind", RECORD, wide_kind),
    MEMBER(flags),   MEMBER(entity), MEMBER(parent),        MEMBER(number),
    MEMBER(time_ns), MEMBER(text),   LIST(data, data_size), {0}};
#undef RECORD

#define RECORD ambit_client_world_t
static const member_t WORLD[] = {MEMBER(profile),
                                 MEMBER(rotation),
                                 MEMBER(free_focus),
                                 MEMBER(name),
                                 MEMBER(codec),
                                 MEMBER(resolution_m),
                                 MEMBER(tick_rate),
                                 MEMBER(max_radius_m),
                                 MEMBER(player),
                                 MEMBER(avatar),
                                 {0}};
#undef RECORD

#define RECORD ambit_client_entity_t
static const member_t ENTITY[] = {MEMBER(id),
                                  MEMBER(parent),
                                  NAMED_MEMBER("kind", RECORD, wide_kind),
                                  MEMBER(flags),
                                  MEMBER(owned),
                                  MEMBER(resting),
                                  MEMBER(time_ns),
                                  MEMBER(fields),
                                  MEMBER(sampled_fields),
                                  {0}};
#undef RECORD

#define RECORD ambit_count_t
static const member_t COUNT[] = {MEMBER(cell),  MEMBER(count),       MEMBER(kind),
                                 MEMBER(focus), MEMBER(from_worker), {0}};
#undef RECORD

#define RECORD ambit_client_input_t
static const member_t INPUT[] = {MEMBER(number), MEMBER(time_ns), LIST(data, data_size), {0}};
#undef RECORD

#define RECORD ambit_client_stats_t
static const member_t STATS[] = {MEMBER(resumes_total),
                                 MEMBER(updates_total),
                                 MEMBER(enters_total),
                                 MEMBER(leaves_total),
                                 MEMBER(snapshots_total),
                                 MEMBER(bytes_received_total),
                                 MEMBER(bytes_sent_total),
                                 MEMBER(payloads_received_total),
                                 MEMBER(payloads_missing),
                                 MEMBER(payloads_unacknowledged_total),
                                 MEMBER(datagrams_dropped_total),
                                 MEMBER(send_failures_total),
                                 MEMBER(inputs_expired_total),
                                 MEMBER(messages_sent_total),
                                 MEMBER(messages_lost_total),
                                 MEMBER(round_trip_s),
                                 MEMBER(loss),
                                 MEMBER(jitter_s),
                                 MEMBER(longest_gap_s),
                                 MEMBER(gateway),
                                 {0}};
#undef RECORD

static int64_t open_client(call_t *call, const argument_t *a) {
    native_t *self = call->self;
    if (self->client || self->worker)
        return call_fail(call, AMBIT_EEXISTS, "the node is open already; close it first");
    uint8_t token[AMBIT_TOKEN_BYTES];
    ambit_descriptor_t descriptor = {self->descriptor.items, self->descriptor.count};
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.schema = self->schema ? &descriptor : NULL;
    options.log = native_log;
    options.log_context = self;
    int error = ambit_token_parse(a[0].text, token);
    if (error || (error = record_read(call, OPTIONS, a[1].variant, &options)))
        return error;
    *self->error_text = 0;
    error = ambit_client_open(&options, &self->client);
    return error ? call_fail(call, error, "%s", self->error_text) : 0;
}

static int64_t set_token(call_t *call, const argument_t *a) {
    uint8_t token[AMBIT_TOKEN_BYTES];
    int error = ambit_token_parse(a[0].text, token);
    return error ? error : ambit_client_set_token(CLIENT, token, sizeof token);
}

static int64_t set_foci(call_t *call, const argument_t *a) {
    ambit_narrow_focus_t *foci;
    size_t count;
    int error = foci_read(call, a[0].variant, &foci, &count);
    return error ? error : ambit_client_set_narrow_foci(CLIENT, foci, count);
}

static int next_event(call_t *call) {
    ambit_client_event_t event;
    if (!ambit_client_next_event(CLIENT, &event))
        return 0;
    call->result = record_write(call->self, EVENT, &event);
    if (event.type == AMBIT_CLIENT_FIELD || event.type == AMBIT_CLIENT_EVENT)
        value_write(call, &call->result, ambit_client_event_key(CLIENT, &event), event.data, event.data_size);
    if (event.type == AMBIT_CLIENT_FIELD)
        variant_put(&call->result, "removed", variant_of_bool(!event.data));
    if (event.type == AMBIT_CLIENT_ENTER || event.type == AMBIT_CLIENT_UPDATE ||
        event.type == AMBIT_CLIENT_LEAVE || event.type == AMBIT_CLIENT_CONTROL)
        pose_write(call->self, &call->result, &event.pose, !event.parent);
    return 0;
}

static int get_world(call_t *call) {
    ambit_client_world_t world = {.size = sizeof world};
    int error = ambit_client_get_world(CLIENT, &world);
    return error ? call_not_found(call, error) : call_return(call, record_write(call->self, WORLD, &world));
}

static int get_stats(call_t *call) {
    ambit_client_stats_t stats = {.size = sizeof stats};
    int error = ambit_client_get_stats(CLIENT, &stats);
    return error ? error : call_return(call, record_write(call->self, STATS, &stats));
}

static int64_t get_entity(call_t *call, const argument_t *a) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    int error = ambit_client_get_entity(CLIENT, a[0].id, &entity);
    if (error)
        return call_not_found(call, error);
    call->result = record_write(call->self, ENTITY, &entity);
    pose_write(call->self, &call->result, &entity.absolute, true);
    return 0;
}

static int64_t get_field(call_t *call, const argument_t *a) {
    const uint8_t *data;
    int size = ambit_client_get_field(CLIENT, a[0].id, a[1].u32, &data);
    return size < 0 ? call_not_found(call, size) : call_return(call, variant_of_bytes(data, (size_t)size));
}

static int64_t draw_field(call_t *call, const argument_t *a) {
    ambit_blend_t blend;
    int error = ambit_client_draw_field(CLIENT, a[0].id, a[1].u32, &blend);
    return error ? call_not_found(call, error) : call_return(call, blend_write(call->self, &blend));
}

// (entity, item, whether as drawn)
static int64_t get_value(call_t *call, const argument_t *a) {
    value_t value;
    int error = value_allocate(call, a[1].id, &value);
    if (!error)
        error = (a[2].truth ? ambit_client_draw_value : ambit_client_get_value)(CLIENT, a[0].id, a[1].id,
                                                                                value.bytes, value.size);
    return value_return(call, error, value);
}

static int list_ids(call_t *call, const uint64_t *ids, size_t count) {
    call->result = variant_empty(TYPE(PACKED_INT64_ARRAY));
    for (size_t i = 0; i < count; i++)
        variant_append(&call->result, variant_of_int((int64_t)ids[i]));
    return 0;
}

static int get_entities(call_t *call) {
    size_t count = ambit_client_entity_count(CLIENT);
    uint64_t *ids = call_allocate(call, count, sizeof *ids);
    int found = ids ? ambit_client_poses(CLIENT, ids, NULL, count) : AMBIT_ENOMEM;
    return found < 0 ? found : list_ids(call, ids, (size_t)found);
}

static int get_unconfirmed(call_t *call) {
    size_t count = ambit_client_unconfirmed(CLIENT, NULL, 0);
    uint64_t *numbers = call_allocate(call, count, sizeof *numbers);
    return numbers ? list_ids(call, numbers, ambit_client_unconfirmed(CLIENT, numbers, count)) : AMBIT_ENOMEM;
}

static int get_counts(call_t *call) {
    size_t capacity = (size_t)ambit_client_counts(CLIENT, NULL, 0);
    ambit_count_t *counts = call_allocate(call, capacity, sizeof *counts);
    int count = counts ? ambit_client_counts(CLIENT, counts, capacity) : AMBIT_ENOMEM;
    if (count < 0)
        return count;
    call->result = variant_empty(TYPE(ARRAY));
    for (int i = 0; i < count; i++)
        variant_append(&call->result, record_write(call->self, COUNT, &counts[i]));
    return 0;
}

// (entity, the least number to list)
static int64_t get_unapplied(call_t *call, const argument_t *a) {
    const ambit_client_input_t *inputs;
    int count = ambit_client_unapplied(CLIENT, a[0].id, &inputs);
    if (count < 0)
        return count;
    call->result = variant_empty(TYPE(ARRAY));
    for (const ambit_client_input_t *input = inputs; count--; input++) {
        if (input->number < a[1].u32)
            continue;
        uint32_t id = input->data_size ? input->data[0] : AMBIT_RAW_ID;
        variant_t entry = record_write(call->self, INPUT, input);
        value_write(call, &entry, ambit_schema_find(call->self->schema, AMBIT_SCHEMA_INPUT, id), input->data,
                    input->data_size);
        variant_append(&call->result, entry);
    }
    return 0;
}

static int64_t sent_value(call_t *call, int64_t number) {
    return number == AMBIT_EVALUE ? call_fail(call, AMBIT_EVALUE, "%s", ambit_client_error_text(CLIENT))
                                  : number;
}

// A shot's last two arguments are its targets, and how many the library picks if there are none.
#define TARGETS(at) a[at].count ? a[at].ids : NULL, a[at].count ? a[at].count : a[(at) + 1].u32

// The methods that are one expression. The error of a poll comes as the CLOSED event too.
// clang-format off
#define SHORT_METHODS(X) \
    X(poll, "", (ambit_client_poll(CLIENT), 0)) \
    X(next_event, "", next_event(call)) \
    X(state, "", ambit_client_state(CLIENT)) \
    X(reason, "", call_return(call, variant_of_text(ambit_client_reason(CLIENT)))) \
    X(simulate_network, "fffi", ambit_client_simulate_network(CLIENT, &(ambit_simulated_network_t){ \
        .round_trip_s = a[0].number, .jitter_s = a[1].number, .loss = a[2].number, .seed = a[3].id})) \
    X(get_world, "", get_world(call)) \
    X(get_stats, "", get_stats(call)) \
    X(get_entities, "", get_entities(call)) \
    X(get_counts, "", get_counts(call)) \
    X(get_unconfirmed, "", get_unconfirmed(call)) \
    X(view_is_complete, "", ambit_client_view_is_complete(CLIENT)) \
    X(set_origin, "uff", ambit_client_set_origin(CLIENT, a[0].u32, a[1].number, a[2].number)) \
    X(flush, "u", ambit_client_flush(CLIENT, a[0].u32)) \
    X(send_input, "iy", ambit_client_send_input(CLIENT, a[0].id, a[1].bytes, a[1].count)) \
    X(send_shot, "iylu", ambit_client_send_shot(CLIENT, a[0].id, a[1].bytes, a[1].count, TARGETS(2))) \
    X(send_message, "iy", ambit_client_send_message(CLIENT, a[0].id, a[1].bytes, a[1].count)) \
    X(send_input_value, "iky", \
      sent_value(call, ambit_client_send_input_value(CLIENT, a[0].id, a[1].id, a[2].bytes, a[2].count))) \
    X(send_shot_value, "ikylu", \
      sent_value(call, ambit_client_send_shot_value(CLIENT, a[0].id, a[1].id, a[2].bytes, a[2].count, TARGETS(3)))) \
    X(send_message_value, "iky", \
      sent_value(call, ambit_client_send_message_value(CLIENT, a[0].id, a[1].id, a[2].bytes, a[2].count)))

#define DEFINE(name, signature, ...) \
    static int64_t run_##name(call_t *call, const argument_t *a) { (void)a; return __VA_ARGS__; }
#define ROW(name, signature, ...) {"client_" #name, signature, run_##name},
SHORT_METHODS(DEFINE)

const method_t CLIENT_METHODS[] = {
    {"open_client", "sv", open_client},
    {"client_set_token", "s", set_token},
    {"client_set_foci", "v", set_foci},
    {"client_get_entity", "i", get_entity},
    {"client_get_field", "iu", get_field},
    {"client_draw_field", "iu", draw_field},
    {"client_get_value", "ikb", get_value},
    {"client_get_unapplied", "iu", get_unapplied},
    {"client_draw", "ip", scene_draw},
    {"client_attach", "inv", scene_attach},
    {"client_detach", "i", scene_detach},
    SHORT_METHODS(ROW)
    {0},
};
// clang-format on

#include "gateway/http/metrics.h"

#include "gateway/http/json_text.h"

#include <math.h>

// Any failure to add spoils the whole, so a reader never takes a missing number for a zero.
typedef struct builder {
    json_t *object;
    bool failed;
} builder_t;

static void put(builder_t *builder, const char *key, json_t *value) {
    if (json_object_set_new(builder->object, key, value))
        builder->failed = true;
}

static json_t *finish(builder_t *builder) {
    if (!builder->failed)
        return builder->object;
    json_decref(builder->object);
    return NULL;
}

static json_t *json_count(uint64_t count) {
    return json_integer((json_int_t)(count & INT64_MAX));
}

#define PUT_READING(name, help, value)                                                                       \
    put(&builder, #name, _Generic((value), double : json_real, default : json_count)(value));

static json_t *refusals_json(const counters_t *counters) {
    builder_t builder = {json_object(), false};
#define PUT_REFUSAL(name, help) put(&builder, #name, json_count(counters->refusals[REFUSED_##name]));
    GATEWAY_REFUSALS(PUT_REFUSAL)
    return finish(&builder);
}

static json_t *drops_json(const uint64_t *drops) {
    builder_t builder = {json_object(), false};
    for (amb_drop_t drop = AMB_DROP_NONE + 1; drop < AMB_DROP_COUNT; drop++)
        put(&builder, amb_drop_name(drop), json_count(drops[drop]));
    return finish(&builder);
}

// Buckets are cumulative, as in Prometheus; the one without a bound is `count`.
static json_t *histogram_json(const histogram_t *histogram, double first_bound) {
    json_t *buckets = json_array();
    uint64_t count = 0;
    bool failed = false;
    for (int at = 0; at < HISTOGRAM_BUCKETS; at++) {
        count += histogram->buckets[at];
        if (at < HISTOGRAM_BUCKETS - 1 &&
            json_array_append_new(
                buckets, json_pack("{sf so}", "le", ldexp(first_bound, at), "count", json_count(count))))
            failed = true;
    }
    builder_t builder = {json_object(), failed};
    put(&builder, "count", json_count(count));
    put(&builder, "sum", json_real(histogram->sum));
    put(&builder, "buckets", buckets);
    return finish(&builder);
}

json_t *stats_make(const readings_t *readings) {
    builder_t builder = {json_object(), false};
#define PUT_COUNTER(name, help) put(&builder, #name "_total", json_count(readings->counters->name));
#define PUT_UDP_COUNTER(name, help) put(&builder, #name "_total", json_count(readings->udp.name));
#define PUT_HISTOGRAM(name, help, histogram, first_bound)                                                    \
    put(&builder, #name, histogram_json(histogram, first_bound));
    put(&builder, "version", json_string(AMBIT_VERSION));
    put(&builder, "kernel", json_string(readings->report.kernel));
    GATEWAY_READINGS(PUT_READING)
    GATEWAY_COUNTERS(PUT_COUNTER)
    UDP_COUNTERS(PUT_UDP_COUNTER)
    put(&builder, "refusals", refusals_json(readings->counters));
    put(&builder, "drops", drops_json(readings->drops));
    GATEWAY_HISTOGRAMS(PUT_HISTOGRAM)
    put(&builder, "worlds", json_array());
    put(&builder, "worker_links", json_array());
    put(&builder, "pool", json_array());
    return finish(&builder);
}

bool stats_add_world(json_t *stats, const world_report_t *world) {
    builder_t builder = {json_object(), false};
    char grid[AMBIT_GRID_TEXT_BYTES];
    put(&builder, "name", json_text(world->settings->name));
    put(&builder, "grid", json_string(ambit_grid_format(&world->settings->grid, grid, sizeof grid)));
    put(&builder, "codec", json_string(amb_codec_name(world->settings->codec)));
    WORLD_READINGS(PUT_READING)
    return json_array_append_new(json_object_get(stats, "worlds"), finish(&builder)) == 0;
}

bool stats_add_worker(json_t *stats, const worker_report_t *worker, int64_t now_ns) {
    builder_t builder = {json_object(), false};
    double commit_age_s = worker->last_commit_ns ? (double)(now_ns - worker->last_commit_ns) / 1e9 : 0;
    put(&builder, "name", json_text(worker->name));
    put(&builder, "peer", json_text(worker->peer));
    WORKER_READINGS(PUT_READING)
    return json_array_append_new(json_object_get(stats, "worker_links"), finish(&builder)) == 0;
}

// Rounded outwards, since the area of a single client is its position.
static json_t *area_json(const member_area_t *area) {
    const ambit_vec3_t *min = &area->bounds.min, *max = &area->bounds.max;
    return json_pack("{ss so s[fff] s[fff]}", "world", area->world, "clients", json_count(area->clients),
                     "min", floor(min->x), floor(min->y), floor(min->z), "max", ceil(max->x), ceil(max->y),
                     ceil(max->z));
}

bool stats_add_member(json_t *stats, const member_t *member, bool is_self) {
    builder_t builder = {json_object(), false};
    char address[AMB_ADDRESS_TEXT_BYTES];
    amb_address_list_t addresses = amb_address_list_for_others(&member->addresses);
    put(&builder, "address", json_string(amb_address_format(&addresses.items[0], address)));
    put(&builder, "http", json_text(member->http));
    put(&builder, "self", json_boolean(is_self));
    put(&builder, "state", json_string(member_state_name(member)));
    put(&builder, "clients", json_count(member->clients));
    put(&builder, "client_limit", json_count(member->max_clients));
    put(&builder, "entities", json_count(member->entities));
    put(&builder, "workers", json_count(member->workers));
    put(&builder, "busy", json_real(round(member->busy * 1000.0) / 1000));
    json_t *areas = json_array();
    for (uint32_t at = 0; at < member->area_count; at++)
        builder.failed |= json_array_append_new(areas, area_json(&member->areas[at])) != 0;
    put(&builder, "areas", areas);
    return json_array_append_new(json_object_get(stats, "pool"), finish(&builder)) == 0;
}

#include "gateway/http/metrics.h"

typedef struct metric {
    const char *key, *help;
} metric_t;

#define READING(name, help, ...) {#name, help},
#define COUNTER(name, help) {#name "_total", help},
#define REFUSAL(name, help) {#name, help},
#define DROP(code, name, meaning) {name, meaning},

static const metric_t PLAIN[] = {GATEWAY_READINGS(READING) GATEWAY_COUNTERS(COUNTER)
                                     UDP_COUNTERS(COUNTER){0}};
static const metric_t HISTOGRAMS[] = {GATEWAY_HISTOGRAMS(READING){0}};
static const metric_t OF_WORLDS[] = {WORLD_READINGS(READING){0}};
static const metric_t OF_WORKERS[] = {WORKER_READINGS(READING){0}};
static const metric_t REFUSALS[] = {GATEWAY_REFUSALS(REFUSAL){0}};
static const metric_t DROPS[] = {AMB_DROPS(DROP){0}};

enum { NAME_BYTES = 96 };

// The process_ metrics have standard names, which dashboards know.
static const char *metric_name(const char *group, const char *key, char name[NAME_BYTES]) {
    const char *prefix = strncmp(key, "process_", strlen("process_")) == 0 ? "" : "ambit_";
    (void)snprintf(name, NAME_BYTES, "%s%s%s%s", prefix, group, *group ? "_" : "", key);
    return name;
}

static void declare(response_t *out, const char *name, const char *help, const char *type) {
    const char *suffix = strrchr(name, '_');
    if (!type)
        type = suffix && strcmp(suffix, "_total") == 0 ? "counter" : "gauge";
    response_append(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_value(response_t *out, const json_t *value) {
    if (json_is_integer(value))
        response_append(out, " %" JSON_INTEGER_FORMAT "\n", json_integer_value(value));
    else
        response_append(out, " %.15g\n", json_real_value(value));
}

static void write_labelled(response_t *out, const char *name, const char *label, const char *text,
                           const json_t *value) {
    response_append(out, "%s{%s=\"", name, label);
    while (*text) {
        size_t plain = strcspn(text, "\\\"\n");
        response_append(out, "%.*s", (int)plain, text);
        text += plain;
        if (*text) {
            response_append(out, "\\%c", *text == '\n' ? 'n' : *text);
            text++;
        }
    }
    response_append(out, "\"}");
    write_value(out, value);
}

static void write_plain(response_t *out, const json_t *stats) {
    char name[NAME_BYTES];
    for (const metric_t *metric = PLAIN; metric->key; metric++) {
        declare(out, metric_name("", metric->key, name), metric->help, NULL);
        response_append(out, "%s", name);
        write_value(out, json_object_get(stats, metric->key));
    }
}

static void write_reasons(response_t *out, const char *name, const char *help, const metric_t *reasons,
                          const json_t *counts) {
    declare(out, name, help, NULL);
    for (; reasons->key; reasons++)
        write_labelled(out, name, "reason", reasons->key, json_object_get(counts, reasons->key));
}

static void write_histogram(response_t *out, const metric_t *metric, const json_t *histogram) {
    char name[NAME_BYTES];
    declare(out, metric_name("", metric->key, name), metric->help, "histogram");
    const json_t *buckets = json_object_get(histogram, "buckets"),
                 *count = json_object_get(histogram, "count");
    for (size_t at = 0; at < json_array_size(buckets); at++) {
        const json_t *bucket = json_array_get(buckets, at);
        response_append(out, "%s_bucket{le=\"%.15g\"}", name, json_real_value(json_object_get(bucket, "le")));
        write_value(out, json_object_get(bucket, "count"));
    }
    response_append(out, "%s_bucket{le=\"+Inf\"}", name);
    write_value(out, count);
    response_append(out, "%s_sum", name);
    write_value(out, json_object_get(histogram, "sum"));
    response_append(out, "%s_count", name);
    write_value(out, count);
}

static void write_each(response_t *out, const char *group, const char *label, const metric_t *metrics,
                       const json_t *items) {
    char name[NAME_BYTES];
    for (; metrics->key && json_array_size(items); metrics++) {
        declare(out, metric_name(group, metrics->key, name), metrics->help, NULL);
        for (size_t at = 0; at < json_array_size(items); at++) {
            const json_t *item = json_array_get(items, at);
            write_labelled(out, name, label, json_string_value(json_object_get(item, "name")),
                           json_object_get(item, metrics->key));
        }
    }
}

void metrics_respond(const json_t *stats, response_t *response) {
    respond_bytes(response, 200, "text/plain; version=0.0.4; charset=utf-8", NULL, 0);
    if (!stats) {
        response->failed = true;
        return;
    }
    write_plain(response, stats);
    write_reasons(response, "ambit_refusals_total", "What workers and clients were refused", REFUSALS,
                  json_object_get(stats, "refusals"));
    write_reasons(response, "ambit_drops_total", "Datagrams and WebSocket handshakes that were not accepted",
                  DROPS, json_object_get(stats, "drops"));
    for (const metric_t *metric = HISTOGRAMS; metric->key; metric++)
        write_histogram(response, metric, json_object_get(stats, metric->key));
    write_each(response, "world", "world", OF_WORLDS, json_object_get(stats, "worlds"));
    write_each(response, "worker_link", "worker", OF_WORKERS, json_object_get(stats, "worker_links"));
}

// `group` is NULL for a table of reasons.
static void write_table(FILE *out, const char *title, const char *group, const metric_t *metrics) {
    (void)fprintf(out, "\n### %s\n\n| %s | Meaning |\n| --- | --- |\n", title, group ? "Metric" : "Reason");
    for (char name[NAME_BYTES]; metrics->key; metrics++)
        (void)fprintf(out, "| `%s` | %s |\n", group ? metric_name(group, metrics->key, name) : metrics->key,
                      metrics->help);
}

void metrics_write_markdown(FILE *out) {
    write_table(out, "The gateway", "", PLAIN);
    write_table(out, "Histograms", "", HISTOGRAMS);
    write_table(out, "Each world, with the label `world`", "world", OF_WORLDS);
    write_table(out, "Each worker link, with the label `worker`", "worker_link", OF_WORKERS);
    write_table(out, "Reasons of `ambit_refusals_total`", NULL, REFUSALS);
    write_table(out, "Reasons of `ambit_drops_total`", NULL, DROPS);
}

// Readings as the JSON of /stats, and that JSON as the Prometheus text of /metrics, so the two cannot differ.
#pragma once

#include "gateway/http/exchange.h"
#include "gateway/http/readings.h"

// NULL or false without memory.
json_t *stats_make(const readings_t *readings);
bool stats_add_world(json_t *stats, const world_report_t *world);
bool stats_add_worker(json_t *stats, const worker_report_t *worker, int64_t now_ns);
bool stats_add_member(json_t *stats, const member_t *member, bool is_self);

// Borrows the stats; NULL stands for a failed allocation.
void metrics_respond(const json_t *stats, response_t *response);
// The tables of docs/monitoring.md.
void metrics_write_markdown(FILE *out);

// The game's rewinds. Each gets one REWOUND event: at once, or when the workers that were asked have
// answered or the time is up. Nothing is repeated, since a late answer is worth nothing.
//
// Invariant: `waiting` is in the order of asking, and holds at most AMB_MAX_WAITING_REWINDS.
#pragma once

#include "proto/handover.pb-c.h"
#include "worker_api/rewind/search.h"
#include "worker_api/worlds/worlds.h"

enum { AMB_MAX_WAITING_REWINDS = 4096 };

typedef struct amb_waiting_rewind amb_waiting_rewind_t;

typedef struct amb_rewinds {
    const amb_gateways_t *gateways;
    amb_report_t *report;
    double hysteresis_m;
    uint64_t serial; // starts at random, so that no answer to an earlier process of this worker is taken
    AMB_ARRAY(amb_waiting_rewind_t *) waiting;
} amb_rewinds_t;

void amb_rewinds_free(amb_rewinds_t *rewinds);
// `reply` is the event to answer with, but for its entities and error. AMBIT_ENOMEM, AMBIT_ELIMIT.
int amb_rewinds_start(amb_rewinds_t *rewinds, amb_world_t *world, const amb_rewind_question_t *question,
                      const ambit_worker_event_t *reply, int64_t now_ns);
// `world` is NULL if this worker is not serving it.
void amb_rewinds_on_question(amb_world_t *world, amb_link_t *link, const char *from,
                             const Amb__Handover__Letter *letter);
void amb_rewinds_on_findings(amb_rewinds_t *rewinds, const char *from,
                             const Amb__Handover__Findings *findings);
void amb_rewinds_expire(amb_rewinds_t *rewinds, int64_t now_ns);

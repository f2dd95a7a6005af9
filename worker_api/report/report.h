// The four ways in which the library tells the game something: events, the log, the text of a failed call,
// and counters.
#pragma once

#include "base/compiler.h"
#include "base/log.h"
#include "proto/limits.h"
#include "worker_api/report/inbox.h"

typedef struct amb_report {
    amb_inbox_t inbox;
    amb_log_t log;
    char error_text[AMB_TEXT_BYTES];
    ambit_worker_status_t totals;
    uint32_t rejection_events;  // queued since the last commit
    uint64_t rejections_logged; // totals.rejections_total at the latest log line
} amb_report_t;

// Sets the error text, and returns `error`.
int amb_report_error(amb_report_t *report, int error, const char *format, ...) AMB_PRINTF(3, 4);
int amb_report_no_memory(amb_report_t *report);
// Queues an event for the game. Out of memory, it logs the loss and returns false.
bool amb_report_event(amb_report_t *report, ambit_worker_event_t event);
// Counts a refused value of an entity, and tells the game of it.
void amb_report_rejection(amb_report_t *report, const char *world, uint64_t id, int error, const char *text);
// After each commit: allows more REJECTED events, unless the game has stopped reading its events.
void amb_report_end_tick(amb_report_t *report, size_t max_queued_bytes);

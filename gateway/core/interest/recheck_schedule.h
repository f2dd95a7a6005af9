// When a client must next check an entity's distance. Its odometer adds up, in the speed bound's units, the
// most by which any entity but an outlier can have neared a boundary of its foci. So an entity that is n
// units from a boundary needs no check until the odometer has gone n units on. A zeroed schedule searches at
// once.
#pragma once

#include "gateway/core/interest/view.h"
#include "gateway/core/world/entities.h"

enum {
    MAX_LEEWAY = 4 * SPEED_MAX_LIMIT
}; // with one tick's travel, still within half of the odometer's range

enum { MIN_OUTSIDERS = 64 }; // room from the start, so that steady ticks need not grow the list

typedef struct outsider {
    uint32_t entity;
    uint16_t check_at;
} outsider_t;

typedef struct recheck_schedule {
    int64_t linger_end_ns; // nothing in the view stops lingering sooner
    uint16_t odometer;
    bool is_plain;          // no entity in view had a trait that makes it due, and none has entered since
    uint32_t until_search;  // units
    uint32_t max_outsiders; // past this many, a search makes the list afresh
    // Every entity of the regions that is not in view and could enter before the next search. Entries are
    // only hints: an entity may be listed twice, may be in view, or may have left its index to another.
    AMB_ARRAY(outsider_t) outsiders;
} recheck_schedule_t;

// What one client must check in this tick.
typedef struct due_checks {
    amb_u32s_t slots;     // that are due, dirty, restless or judged by sight. Some may be free
    amb_u32s_t outsiders; // entities
    bool searches;        // the regions are to be searched for outsiders
    amb_buffer_t flags;   // scratch space, by slot
} due_checks_t;

// Once in each tick. No boundary has moved further than `shift_m`. With `all`, every slot is due.
void recheck_advance(recheck_schedule_t *schedule, view_t *view, const entities_t *entities, double shift_m,
                     bool all, int64_t now_ns, due_checks_t *due);

static inline bool recheck_is_due(uint16_t odometer, uint16_t check_at) {
    return (int16_t)(uint16_t)(check_at - odometer) <= 0;
}

// A distance in units: rounded down, and at most MAX_LEEWAY.
static inline uint32_t recheck_leeway(const speed_bound_t *bound, double distance_m) {
    double units = distance_m * bound->units_per_m;
    units = units > 0 ? units : 0;
    return (uint32_t)(units < MAX_LEEWAY ? units : MAX_LEEWAY);
}

// Once a tick that searches has listed its outsiders.
static inline void recheck_end_search(recheck_schedule_t *schedule) {
    schedule->max_outsiders = 2 * (uint32_t)schedule->outsiders.count + MIN_OUTSIDERS / 2;
}

// Makes a slot due in `leeway` units, unless it is due sooner.
static inline void recheck_within(const recheck_schedule_t *schedule, uint16_t *check_at, uint32_t leeway) {
    uint16_t latest = (uint16_t)(schedule->odometer + leeway);
    *check_at = recheck_is_due(latest, *check_at) ? *check_at : latest;
}

// Lists an outsider to be checked in `leeway` units. Without memory, the next tick searches instead.
static inline void recheck_watch(recheck_schedule_t *schedule, uint32_t entity, uint32_t leeway) {
    if (leeway < schedule->until_search &&
        !amb_array_push(&schedule->outsiders, (outsider_t){entity, (uint16_t)(schedule->odometer + leeway)}))
        schedule->until_search = 0;
}

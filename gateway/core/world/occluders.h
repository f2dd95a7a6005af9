// Which hosts give an instance which occluders. Those that give the same id with the same geometry share one
// occluder, which is open while any of them has it open. An occluder whose last host is lost is an *orphan*:
// it stays as it was, so that a worker's replacement opens no view through the walls.
#pragma once

#include "base/durations.h"
#include "base/map.h"
#include "gateway/core/occlusion/level.h"

// A worker may have the most for an instance and for its pattern, and replace them all in one commit.
enum { MAX_GIVEN_FACTOR = 4 };

// One host's part. A zeroed one gives nothing.
typedef struct given_occluders {
    amb_map_t by_id; // twice the slot plus 2, plus 1 if the host has it open
    size_t bytes;
    bool has_committed;
} given_occluders_t;

typedef struct occluder_givers {
    uint32_t count, openers;
    uint32_t next;   // the next slot with the same id plus 1, or 0
    uint64_t source; // of an orphan: the process that was lost, as in event_stream.h
    int64_t lost_ns;
} occluder_givers_t;

typedef struct occluders {
    level_t level;
    AMB_ARRAY(occluder_givers_t) givers; // by slot
    amb_map_t by_id;                     // the first slot plus 1
    amb_map_t *geometries;               // the world's, by hash
    size_t orphans, given_solid;
    int64_t hosted_ns; // when the latest host came
    int64_t next_expiry_ns;
} occluders_t;

// For a checked occluder. 0, AMBIT_ELIMIT or AMBIT_ENOMEM.
int occluders_give(occluders_t *occluders, given_occluders_t *given, uint64_t id,
                   const ambit_occluder_t *occluder);
// False if the host does not give it.
bool occluders_open(occluders_t *occluders, given_occluders_t *given, uint64_t id, bool is_open);
void occluders_take_back(occluders_t *occluders, given_occluders_t *given, uint64_t id);
// After a whole commit. A process that has linked again has by now given all that it still has.
void occluders_end_relink(occluders_t *occluders, given_occluders_t *given, uint64_t source);

void occluders_lose_host(occluders_t *occluders, const given_occluders_t *given, uint64_t source,
                         int64_t now_ns);
// Removes the orphans whose grace is over. Solid ones stay on while no worker can have taken their host's
// place: none gives a solid occluder, and none has come since.
void occluders_expire(occluders_t *occluders, int64_t grace_ns, int64_t now_ns);
void occluders_free(occluders_t *occluders);
void occluders_validate(const occluders_t *occluders);

// Judges the views of one match's players by brute force, against the states that the worker really
// published. It remembers the last few seconds of them, and may be used from any thread.
#pragma once

#include "tools/load/judging.h"
#include "tools/load/shooter/match.h"

#include <pthread.h>

enum { MATCH_REFEREE_TICKS = 256 };

// Half a step of the schema's velocity.
#define VELOCITY_TOLERANCE_M_S (0.00025 / 2 + 1e-9)

typedef struct match_referee {
    pthread_mutex_t lock;
    const match_t *match; // only for its place, scenery and walls, which never change
    leave_rule_t leave;
    int64_t first_ns, ticks; // the time of tick 0, and how many there have been
    match_state_t states[MATCH_REFEREE_TICKS];
} match_referee_t;

// What a kind says that an entity is. Scenery is LOOKS_SCENERY plus its variant.
enum { LOOKS_UNKNOWN, LOOKS_PLAYER, LOOKS_PROJECTILE, LOOKS_SCENERY };
// OTHER stands for any field that is not in the schema, or cannot be decoded.
enum { HAS_PHASE = 1, HAS_VELOCITY = 2, HAS_HEALTH = 4, HAS_INVENTORY = 8, HAS_OTHER = 16 };

typedef struct sighting {
    uint64_t id;
    int64_t time_ns;
    ambit_vec3_t position;
    uint32_t looks, fields;
} sighting_t;

// A client's view, as of a snapshot.
typedef struct match_view {
    uint32_t viewer; // its player's number in the match
    int64_t time_ns;
    double resolution_m;
    AMB_ARRAY(sighting_t) entities;  // by id
    player_t players[MATCH_PLAYERS]; // the values of their fields, without the poses
} match_view_t;

void match_referee_begin(match_referee_t *referee, const match_t *match, leave_rule_t leave);
// Each tick, before its commit. Ticks are MATCH_TICK_NS apart.
void match_referee_record(match_referee_t *referee, int64_t time_ns);
// Replaces the faults, by id. False if it cannot tell: the snapshot is too old, or memory ran out.
bool match_referee_judge(match_referee_t *referee, const match_view_t *view, faults_t *faults);

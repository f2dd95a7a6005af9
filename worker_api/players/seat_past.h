// A seat's recent past: when it began and ended, when its groups changed, and where its avatar has been. A
// gateway needs these to judge which of the events that a client missed were for it.
//
// Times are the stamps of commits (see history.h), and AMB_NEVER until the next commit. Lists are oldest
// first.
#pragma once

#include "base/durations.h"
#include "proto/worker_link.h"

typedef struct amb_group_change {
    uint64_t group;
    int64_t stamp_ns;
} amb_group_change_t;

typedef struct amb_waypoint {
    ambit_vec3_t position;
    int64_t stamp_ns;
} amb_waypoint_t;

typedef struct amb_seat_past {
    int64_t seated_ns, ended_ns;
    bool has_ended;
    size_t change_count, waypoint_count;
    amb_group_change_t changes[AMB_MAX_GROUP_CHANGES];
    amb_waypoint_t trail[AMB_MAX_WAYPOINTS];
} amb_seat_past_t;

// When a list is full, its oldest entry makes room.
void amb_seat_past_change_group(amb_seat_past_t *past, uint64_t group);
// Adds a waypoint if the avatar has gone 2 m from the last.
void amb_seat_past_visit(amb_seat_past_t *past, ambit_vec3_t position, int64_t stamp_ns);
// Gives a commit's stamp to what has none yet, and forgets the changes that are older than `keep_ns`.
void amb_seat_past_stamp(amb_seat_past_t *past, int64_t stamp_ns, int64_t keep_ns);

// Points into itself, so it must not be copied.
typedef struct amb_past_message {
    Amb__Link__Past message;
    Amb__Link__GroupChange changes[AMB_MAX_GROUP_CHANGES], *change_list[AMB_MAX_GROUP_CHANGES];
    Amb__Link__Waypoint trail[AMB_MAX_WAYPOINTS], *trail_list[AMB_MAX_WAYPOINTS];
    Amb__Link__Vec3 positions[AMB_MAX_WAYPOINTS];
} amb_past_message_t;

void amb_seat_past_to_message(const amb_seat_past_t *past, bool with_trail, int64_t now_ns,
                              amb_past_message_t *out);
// False if the message is over a limit, or holds a position that is not finite.
bool amb_seat_past_from_message(amb_seat_past_t *past, const Amb__Link__Past *message, int64_t now_ns);

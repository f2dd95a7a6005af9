// Rules by kind: from how far entities of some kinds are seen, how often they are sent, and how many of them.
// A worker states them with ambit_worker_set_kind_rules. docs/interest.md is the guide.
#ifndef AMBIT_KIND_RULES_H
#define AMBIT_KIND_RULES_H

#include <ambit/types.h>

AMBIT_BEGIN

enum { AMBIT_MAX_TIERS = 8, AMBIT_MAX_TIER_INTERVAL = 64 };

// Beyond `distance_m` from every focus, an entity is sent every `interval` ticks.
typedef struct ambit_tier {
    double distance_m;
    uint32_t interval;
} ambit_tier_t;

// A member that is 0 changes nothing. A family goes by the range and the cap of its root's kind.
typedef struct ambit_kind_rules {
    uint32_t size;
    float range_m;        // replaces the radius of a disc, unless the entity has a range of its own
    float priority;       // multiplies the entity's own
    uint32_t max_visible; // a client sees only the nearest so many of these kinds together
    uint32_t tier_count;  // any tiers replace world.tiers
    ambit_tier_t tiers[AMBIT_MAX_TIERS]; // by rising distance

    // Line of sight: see docs/line-of-sight.md. Give the speeds and the eye for avatars' kinds too.
    bool needs_sight;         // it is not sent while occluders hide it
    float hearing_m;          // but from this near it is sent through them
    float body_radius_m;      // how far all that is drawn of it reaches from its position: sideways,
    float body_height_m;      // upwards
    float body_depth_m;       // and downwards
    float speed_mps;          // its top speed sideways, relative to its parent if it has one
    float vertical_speed_mps; // and up or down
    float eye_height_m;       // above its position. The eye height of a LOOK rotation is added
    float eye_reach_m;        // how far the camera may be from there, as when it leans or trails behind
} ambit_kind_rules_t;

AMBIT_END

#endif

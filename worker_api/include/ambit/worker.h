// The worker library. A simulation uses it to publish entities and serve players through a fleet of gateways.
// Use a worker from one thread at a time. Only wait and flush block. Arguments are copied during the call.
//
// Entity ids are not 0, and are unique within a worker across its worlds. Wherever a world is named, NULL
// means options.world. Any call may give AMBIT_ENOMEM or AMBIT_EINVAL, and AMBIT_ENOTFOUND for an entity,
// player or world that this worker does not hold. ambit_worker_error_text then names the cause.
// docs/worker-library.md is the guide, and docs/delivery.md says what is promised to arrive.
#ifndef AMBIT_WORKER_H
#define AMBIT_WORKER_H

#include <ambit/grid.h>
#include <ambit/kind_rules.h>
#include <ambit/narrow_focus.h>
#include <ambit/occluder.h>
#include <ambit/schema.h>
#include <ambit/token.h>

AMBIT_BEGIN

typedef struct ambit_worker ambit_worker_t;

// Opening

// A value in a member's comment is its default.
typedef struct ambit_worker_options {
    uint32_t size;
    const char *gateways; // "HOST:PORT,...". Every address of every name is dialled. "127.0.0.1:7401"
    const char *secret;   // 1 to 4 keys of 64 hex digits, with commas; NULL reads AMBIT_AUTH_WORKER_SECRET
    const char *name;     // unique in the fleet: 1 to 63 letters, digits and _-./ ; NULL makes one up

    const char *world;         // "default". This member and the next four are as in ambit_worker_world_t
    const ambit_grid_t *grid;  // NULL
    ambit_profile_t profile;   // ANY
    ambit_rotation_t rotation; // ANY
    const ambit_box_t *area;   // NULL

    ambit_log_fn log; // NULL discards the log
    void *log_context;
    ambit_float_policy_t float_policy; // WARN

    bool game_decides_joins; // false: a player is accepted once the game has taken its JOINED event
    bool game_marks_inputs;  // false: an input counts as applied in the commit after its event was taken
    bool hand_over_by_area;  // true
    double hysteresis_m;     // how far outside the area an entity goes before it is handed over; 4
    double seat_grace_s;     // how long a lost player may take to resume, or to hear of a kick or move; 30
    double lookup_period_s;  // between two lookups of a gateway's name; 1
    size_t max_queued_bytes; // of reliable events for one gateway, and of the game's unread events; 32 MiB

    // Each world keeps its reliable events, for clients that miss them, until either bound is passed.
    double event_history_s;     // 60
    size_t event_history_bytes; // 32 MiB, which is also the most

    // How far before the latest commit ambit_worker_rewind reaches: 5 at most. It must cover a round trip,
    // the client's delay and two intervals of the slowest tier. Each world keeps its entities' poses for that
    // long.
    double max_rewind_s; // 0: no history is kept, and there is no rewinding
    double
        max_chord_s; // 0.4: the most between the samples that a target is mixed from, with any extrapolation

    const ambit_descriptor_t *schema; // NULL. Of `world`, as in ambit_worker_world_t
} ambit_worker_options_t;

typedef struct ambit_worker_world {
    uint32_t size;
    const char *name;          // "arena", "dungeon/42", or a world's name, a slash and a star: every instance
    const ambit_grid_t *grid;  // must match the gateways' grid; NULL takes their grid
    ambit_profile_t profile;   // must match, unless ANY
    ambit_rotation_t rotation; // must match, unless ANY
    const ambit_box_t *area;   // what this worker simulates, in three dimensions; sides may be infinite
    const ambit_descriptor_t *schema; // from generated code; NULL leaves all of the world's bytes raw
} ambit_worker_world_t;

AMBIT_API void ambit_worker_options_init(ambit_worker_options_t *options, uint32_t size);

static inline ambit_worker_options_t ambit_worker_defaults(void) {
    ambit_worker_options_t options;
    ambit_worker_options_init(&options, sizeof options);
    return options;
}

AMBIT_API void ambit_worker_world_init(ambit_worker_world_t *world, uint32_t size);

static inline ambit_worker_world_t ambit_worker_world_defaults(void) {
    ambit_worker_world_t world;
    ambit_worker_world_init(&world, sizeof world);
    return world;
}

// Succeeds whether or not a gateway is there; links are made, and made again, by ambit_worker_poll.
// Logs the cause of a failure: AMBIT_EADDRESS, AMBIT_EKEY, AMBIT_EINVAL, AMBIT_ELIMIT, AMBIT_ESYSTEM.
AMBIT_API int ambit_worker_open(const ambit_worker_options_t *options, ambit_worker_t **worker);
// Gateways keep this worker's entities for their worker_grace setting. To remove the entities at once,
// destroy them, commit and flush before closing. `worker` may be NULL.
AMBIT_API void ambit_worker_close(ambit_worker_t *worker);

// Serves one more world. For a name that is declared already it changes the area, and nothing else.
AMBIT_API int ambit_worker_declare(ambit_worker_t *worker, const ambit_worker_world_t *world);
// Sets the secret for new links. Links that are up stay up. AMBIT_EKEY, AMBIT_ELIMIT.
AMBIT_API int ambit_worker_set_secret(ambit_worker_t *worker, const char *secret);

AMBIT_API void ambit_kind_rules_init(ambit_kind_rules_t *rules, uint32_t size);

static inline ambit_kind_rules_t ambit_kind_rules_defaults(void) {
    ambit_kind_rules_t rules;
    ambit_kind_rules_init(&rules, sizeof rules);
    return rules;
}

// Gives some kinds these rules, in place of any that they had. `world` is a name as it was declared. Call it
// at any time. A world's workers that state any rules must state the same: one that differs gets REJECTED
// with AMBIT_ERULES, and the rules in force stay until no worker states them. AMBIT_ELIMIT past 63 different
// rules in a world, where each call with a max_visible counts as different.
AMBIT_API int ambit_worker_set_kind_rules(ambit_worker_t *worker, const char *world, const uint16_t *kinds,
                                          size_t count, const ambit_kind_rules_t *rules);

// The loop

// Reads and writes the links without blocking, and queues events. Call it at least once a second. While no
// change is waiting for a commit, it also answers new subscriptions and joins.
AMBIT_API void ambit_worker_poll(ambit_worker_t *worker);
// Sleeps until a gateway sends something, an event is ready or the time is up, and polls.
AMBIT_API void ambit_worker_wait(ambit_worker_t *worker, uint32_t timeout_ms);
// Publishes every change since the last commit as one tick. Call it every tick, also when nothing changed.
// `time_ns` is on a clock that the world's workers share; 0 means ambit_worker_time_ns. The clock may step or
// stall. If it is more than 0.25 s from the other workers', gateways shift its times for clients and report
// the skew; the times in this worker's events stay on its own clock.
AMBIT_API int ambit_worker_commit(ambit_worker_t *worker, int64_t time_ns);
// Polls until all that was committed is written to the gateways that are linked, if any, and every handover
// is answered. AMBIT_ETIMEOUT.
AMBIT_API int ambit_worker_flush(ambit_worker_t *worker, uint32_t timeout_ms);
// Unix time as read at open, plus the monotonic time since.
AMBIT_API int64_t ambit_worker_time_ns(const ambit_worker_t *worker);

// Events. The comments name the members that each type fills. All but LINKED, UNLINKED and RETIRED also fill
// `world`.

typedef enum ambit_worker_event_type {
    AMBIT_WORKER_LINKED = 1,   // peer: a gateway's address
    AMBIT_WORKER_UNLINKED = 2, // peer, error, text, permanent. A repeated failure gives one event
    AMBIT_WORKER_REJECTED = 3, // entity, error, text: a bad row, or a value that a gateway refused

    AMBIT_WORKER_PLAYER_JOINED = 4,  // player, claims; with `moved`, data from ambit_worker_move_player
    AMBIT_WORKER_PLAYER_LOST = 5,    // player, entity (the avatar): the seat is kept for seat_grace_s
    AMBIT_WORKER_PLAYER_RESUMED = 6, // player, entity
    // player, entity: the seat is gone, and the avatar is yours to destroy. With `moved` the player went to
    // another world. error is 0, or AMBIT_ETIMEOUT, AMBIT_EKICKED, AMBIT_EREFUSED, or AMBIT_EREPLACED before
    // the JOINED of a second login.
    AMBIT_WORKER_PLAYER_LEFT = 7,
    AMBIT_WORKER_INPUT = 8,   // player, entity, input, time_ns (what the client was showing), data, targets
    AMBIT_WORKER_MESSAGE = 9, // player, entity (0: for the holder of the seat), trusted, data
    AMBIT_WORKER_MOVE_RESULT = 10, // player, error, text

    // entity, peer: the entity has crossed into that worker's area, or this worker is retiring. It is handed
    // over with the next commit. Before then, call ambit_worker_hand_over to send data along, or
    // ambit_worker_keep to cancel the handover.
    AMBIT_WORKER_HANDOVER_DUE = 11,
    // entity, family, peer: stop simulating the family. error is 0 for a handover, or AMBIT_EREPLACED if
    // another worker has the entity with a higher epoch.
    AMBIT_WORKER_ENTITY_DEPARTED = 12,
    // entity, family, peer, data, time_ns (of the poses): simulate the family from now on. With an error,
    // this is your own handover coming back, because the other worker refused it or was lost.
    AMBIT_WORKER_ENTITY_ARRIVED = 13,
    AMBIT_WORKER_PLAYER_DEPARTED =
        14,                           // player, entity, peer: the seat went, with its avatar if that was here
    AMBIT_WORKER_PLAYER_ARRIVED = 15, // player, entity, peer, claims; follows the avatar's ENTITY_ARRIVED

    AMBIT_WORKER_TOKEN = 16, // data (AMBIT_TOKEN_BYTES), or error

    // Answers ambit_worker_rewind. player, entity, input, time_ns: as in the INPUT; data: yours, aligned to 8
    // bytes; rewound. With an error some entities may be missing: AMBIT_ETIMEOUT if a worker has not
    // answered, AMBIT_ELIMIT if the sphere held more than AMBIT_MAX_REWOUND, or AMBIT_ENOMEM.
    AMBIT_WORKER_REWOUND = 17,

    // player, entity, input (0 for a message), error, text: an input or a message was dropped, because the
    // world's schema does not declare it or allow its values.
    AMBIT_WORKER_INVALID = 18,

    AMBIT_WORKER_RETIRED = 19, // after ambit_worker_retire: closing the worker now loses nothing
} ambit_worker_event_type_t;

// Read them with ambit_rewound_field.
typedef struct ambit_rewound_fields {
    float fraction;
    uint8_t sizes[32], from[AMBIT_MAX_SAMPLED_BYTES], to[AMBIT_MAX_SAMPLED_BYTES];
} ambit_rewound_fields_t;

// An entity as a player drew it.
typedef struct ambit_rewound {
    uint64_t id, owner;
    int64_t time_ns;   // at which it was drawn
    ambit_pose_t pose; // absolute
    uint32_t kind;
    bool named;     // the shot said how it was drawn. Otherwise it is rewound to the input's one time
    bool clamped;   // a time was beyond max_rewind_s or in the future, or a chord was not allowed
    bool destroyed; // since
    bool held;      // by this worker, as you take the event
    ambit_rewound_fields_t sampled;
} ambit_rewound_t;

// Its pointers live until the next call of next_event or close. Text is never NULL.
typedef struct ambit_worker_event {
    ambit_worker_event_type_t type;
    int32_t error;
    const char *world;
    const char *peer;
    const char *text;
    uint64_t player;
    uint64_t entity;
    const ambit_claims_t *claims;
    const uint8_t *data;
    size_t data_size;
    const uint64_t *family; // parents before children, so `entity` is first
    size_t family_count;
    int64_t time_ns;
    uint32_t input;
    bool moved;
    bool trusted;
    bool permanent; // trying again will not help until a setting changes at one end
    uint64_t reserved[1];
    const uint8_t *targets; // of a shot: how the client drew them, in a form for ambit_worker_rewind
    const ambit_rewound_t *rewound;
    uint32_t targets_size, rewound_count;
} ambit_worker_event_t;

// Take every event every tick, and skip types that you do not know. No player is seated until you do.
AMBIT_API bool ambit_worker_next_event(ambit_worker_t *worker, ambit_worker_event_t *event);

// Entities. A bad row of an array is refused, and gives a REJECTED event (at most 64 a tick). The row's
// entity keeps its last good pose, and the other rows apply. The call returns the first bad row's error:
// AMBIT_ENOTFINITE, AMBIT_ERANGE, AMBIT_EFLOAT or AMBIT_ENOTFOUND.
// A root's pose is absolute and a child's is relative to its parent. A compact world rounds doubles to
// floats. While the profile is still ANY, floats are accepted. When the first gateway links, float_policy is
// applied to the first entity that was placed with floats.

// `kinds` may be NULL for all 0. AMBIT_EEXISTS, or AMBIT_EBUSY for an id that is being handed over.
AMBIT_API int ambit_worker_spawn(ambit_worker_t *worker, const char *world, const uint64_t *ids,
                                 const uint8_t *kinds, const ambit_pose_t *poses, size_t count);
AMBIT_API int ambit_worker_spawnf(ambit_worker_t *worker, const char *world, const uint64_t *ids,
                                  const uint8_t *kinds, const ambit_posef_t *poses, size_t count);
// The same for kinds up to AMBIT_MAX_KIND.
AMBIT_API int ambit_worker_spawn_wide(ambit_worker_t *worker, const char *world, const uint64_t *ids,
                                      const uint16_t *kinds, const ambit_pose_t *poses, size_t count);
AMBIT_API int ambit_worker_spawn_widef(ambit_worker_t *worker, const char *world, const uint64_t *ids,
                                       const uint16_t *kinds, const ambit_posef_t *poses, size_t count);
// Unchanged poses cost no bytes. Quickest when the ids come in the same order as last time.
// An entity that you move on every nth tick, once a second or more, is drawn at a steady speed in between.
AMBIT_API int ambit_worker_move(ambit_worker_t *worker, const uint64_t *ids, const ambit_pose_t *poses,
                                size_t count);
AMBIT_API int ambit_worker_movef(ambit_worker_t *worker, const uint64_t *ids, const ambit_posef_t *poses,
                                 size_t count);
// A move that clients never draw as travel.
AMBIT_API int ambit_worker_teleport(ambit_worker_t *worker, const uint64_t *ids, const ambit_pose_t *poses,
                                    size_t count);
AMBIT_API int ambit_worker_teleportf(ambit_worker_t *worker, const uint64_t *ids, const ambit_posef_t *poses,
                                     size_t count);
// Destroys the entities and their descendants. An id may be used again at once.
AMBIT_API int ambit_worker_destroy(ambit_worker_t *worker, const uint64_t *ids, size_t count);

// AMBIT_ELIMIT above AMBIT_MAX_KIND.
// With a schema, it removes the fields that the two kinds do not declare alike.
AMBIT_API int ambit_worker_set_kind(ambit_worker_t *worker, uint64_t id, uint32_t kind);
AMBIT_API int ambit_worker_set_flags(ambit_worker_t *worker, uint64_t id, uint8_t flags);
// The owner always sees the entity, and may send it input. 0 is nobody.
AMBIT_API int ambit_worker_set_owner(ambit_worker_t *worker, uint64_t id, uint64_t player);
// `parent` is an entity of the same world, or 0 for none. `pose` is the new pose, relative to the parent. A
// NULL pose keeps the entity where it is in the world. AMBIT_ECYCLE; AMBIT_ELIMIT past 16 ancestors or a
// family of 1,024. A world's rotation of ANY is not known until the first link. Until then, a NULL pose gives
// AMBIT_ENOTCONNECTED if the entity, the parent or an ancestor of either is rotated.
AMBIT_API int ambit_worker_set_parent(ambit_worker_t *worker, uint64_t id, uint64_t parent,
                                      const ambit_pose_t *pose);
// The entity is seen from this far, whatever a focus's radius; 0 turns it off. A world holds 4,096 entities
// that have a range or are global: AMBIT_ELIMIT.
AMBIT_API int ambit_worker_set_range(ambit_worker_t *worker, uint64_t id, float range_m);
AMBIT_API int ambit_worker_set_global(ambit_worker_t *worker, uint64_t id, bool global);
// The entity's weight when a client's budget is too small for every update. It is above 0, and 1 by default.
AMBIT_API int ambit_worker_set_priority(ambit_worker_t *worker, uint64_t id, float priority);
// If an entity has only-groups, only members of one of them see it. Members of its hidden groups never see
// it. Each list holds 16 groups at most.
AMBIT_API int ambit_worker_set_only_groups(ambit_worker_t *worker, uint64_t id, const uint64_t *groups,
                                           size_t count);
AMBIT_API int ambit_worker_set_hidden_groups(ambit_worker_t *worker, uint64_t id, const uint64_t *groups,
                                             size_t count);
// The group that holds one player and nobody else.
AMBIT_API uint64_t ambit_worker_own_group(uint64_t player);

typedef enum ambit_audience {
    AMBIT_AUDIENCE_EVERYONE = 0,
    AMBIT_AUDIENCE_GROUP = 1,
    AMBIT_AUDIENCE_OWNER = 2,
} ambit_audience_t;

// `index` is 0 to 31, and `group` is for AUDIENCE_GROUP. Setting the same value again costs no bytes.
// AMBIT_ELIMIT past 64 KiB for an entity's fields together.
AMBIT_API int ambit_worker_set_field(ambit_worker_t *worker, uint64_t id, uint32_t index,
                                     ambit_audience_t audience, uint64_t group, const void *value,
                                     size_t size);
// Sets a sampled field of each entity: `values` holds `count` values of `size` bytes. Such a field travels
// with the pose and is drawn with it, so use it for what changes on most ticks. A client gets the latest
// value, and may miss earlier ones. An index is either sampled or not, until it is removed: AMBIT_EINVAL.
// AMBIT_ELIMIT past AMBIT_MAX_SAMPLED_BYTES for an entity's sampled fields together.
AMBIT_API int ambit_worker_set_sampled(ambit_worker_t *worker, const uint64_t *ids, size_t count,
                                       uint32_t index, ambit_audience_t audience, uint64_t group,
                                       const void *values, size_t size);
AMBIT_API int ambit_worker_remove_field(ambit_worker_t *worker, uint64_t id, uint32_t index);

typedef struct ambit_worker_entity {
    uint32_t size;
    uint8_t kind, flags; // a `kind` of 255 stands for 255 or more
    bool global;
    const char *world; // lives as long as the entity
    ambit_pose_t pose;
    uint64_t owner, parent, epoch;
    float range_m, priority;
    uint32_t fields; // bit i is set if field i exists
    uint32_t applied_input;
    uint16_t wide_kind; // the whole kind
} ambit_worker_entity_t;

AMBIT_API bool ambit_worker_holds(const ambit_worker_t *worker, uint64_t id);
AMBIT_API int ambit_worker_get_entity(const ambit_worker_t *worker, uint64_t id,
                                      ambit_worker_entity_t *entity);
// Returns the size. The value lives until the field changes or the entity goes; `value` may be NULL.
AMBIT_API int ambit_worker_get_field(const ambit_worker_t *worker, uint64_t id, uint32_t index,
                                     const uint8_t **value);

// Events for clients. They go with the next commit, in order. A reliable event reaches each client that it is
// for once, also a client that is lost now and resumes later. Its handler reads the fields of that commit, or
// later ones, and it comes before the leaves, kicks and moves of that commit.

typedef enum ambit_target {
    AMBIT_TO_WORLD = 0,
    AMBIT_TO_PLAYER = 1,
    AMBIT_TO_VIEWERS = 2, // of an entity that this worker holds
    AMBIT_TO_DISC = 3,    // clients with a focus whose centre is within it
} ambit_target_t;

typedef struct ambit_emission {
    uint32_t size;
    ambit_target_t target;
    const char *world; // not used with TO_VIEWERS
    uint64_t id;       // the player or the entity
    ambit_vec3_t center;
    double radius_m;
    uint64_t group; // if not 0, only members of this group get the event
    bool reliable;  // true
    uint32_t kind;  // the game's own
    const void *data;
    size_t data_size; // 64 KiB at most; an event of over about 1,000 bytes is always sent reliably
} ambit_emission_t;

AMBIT_API void ambit_emission_init(ambit_emission_t *emission, uint32_t size);

static inline ambit_emission_t ambit_emission_defaults(void) {
    ambit_emission_t emission;
    ambit_emission_init(&emission, sizeof emission);
    return emission;
}

// AMBIT_ENOTFINITE; AMBIT_ELIMIT, also past max_queued_bytes in one tick; AMBIT_ESHUTDOWN for a reliable
// event from a worker that has retired, or is lingering.
AMBIT_API int ambit_worker_emit(ambit_worker_t *worker, const ambit_emission_t *emission);

// Typed values, for generated code: see ambit/schema.h. Each call gives AMBIT_ESCHEMA unless the key is of
// the world's schema, and AMBIT_EVALUE for a value that the schema does not allow.

// NULL if the world has none. It lives as long as the worker.
AMBIT_API const ambit_schema_t *ambit_worker_schema(const ambit_worker_t *worker, const char *world);
// Sets one field of each entity, from an array of values. Bad rows fare as those of poses do. AMBIT_ESCHEMA
// also for an entity whose kind lacks the field.
AMBIT_API int ambit_worker_set_values(ambit_worker_t *worker, const uint64_t *ids, size_t count,
                                      ambit_schema_key_t key, uint64_t group, const void *values,
                                      size_t value_size);
AMBIT_API int ambit_worker_remove_value(ambit_worker_t *worker, uint64_t id, ambit_schema_key_t key);
// After AMBIT_ENOTFOUND, which is also for a field that is not set, the value is all zeros.
AMBIT_API int ambit_worker_get_value(const ambit_worker_t *worker, uint64_t id, ambit_schema_key_t key,
                                     void *value, size_t value_size);
// The emission's kind and data are not used.
AMBIT_API int ambit_worker_emit_value(ambit_worker_t *worker, const ambit_emission_t *emission,
                                      ambit_schema_key_t key, const void *value, size_t value_size);
// The declared input or message that an event holds, or 0.
AMBIT_API ambit_schema_key_t ambit_worker_event_key(const ambit_worker_t *worker,
                                                    const ambit_worker_event_t *event);
// False unless the event holds this input or message.
AMBIT_API bool ambit_worker_read_value(const ambit_worker_t *worker, const ambit_worker_event_t *event,
                                       ambit_schema_key_t key, void *value, size_t value_size);

// Players whose seat this worker holds. What a JOINED handler sets is in force before the first snapshot.

// Accept and refuse are for game_decides_joins. A refusal's or a kick's reason, of up to 511 bytes, is shown
// to the client.
AMBIT_API int ambit_worker_accept(ambit_worker_t *worker, const char *world, uint64_t player);
AMBIT_API int ambit_worker_refuse(ambit_worker_t *worker, const char *world, uint64_t player,
                                  const char *reason);
// The client gets this tick's reliable events first. It cannot resume, but may log in with a new token.
AMBIT_API int ambit_worker_kick(ambit_worker_t *worker, const char *world, uint64_t player,
                                const char *reason);

// Makes the entity the player's avatar, and the player its owner. The default focus follows the avatar, and
// the seat is handed over with it. 0 is no avatar. Destroying the entity leaves the id set, so a respawn may
// reuse it.
AMBIT_API int ambit_worker_set_avatar(ambit_worker_t *worker, const char *world, uint64_t player,
                                      uint64_t id);
// Replaces the token's groups: 16 at most, each from 1 to 2^63 - 1.
AMBIT_API int ambit_worker_set_groups(ambit_worker_t *worker, const char *world, uint64_t player,
                                      const uint64_t *groups, size_t count);
// Entities of any worker that the player sees at any distance: 64 at most.
AMBIT_API int ambit_worker_set_pins(ambit_worker_t *worker, const char *world, uint64_t player,
                                    const uint64_t *ids, size_t count);
AMBIT_API int ambit_worker_set_free_focus(ambit_worker_t *worker, const char *world, uint64_t player,
                                          bool free_focus);
// Whether a focus of the player's that is too wide for entities gets counts by cell: see docs/counts.md.
AMBIT_API int ambit_worker_set_counts(ambit_worker_t *worker, const char *world, uint64_t player,
                                      bool counts);
// 0 stands for the world's default radius.
AMBIT_API int ambit_worker_set_max_radius(ambit_worker_t *worker, const char *world, uint64_t player,
                                          float radius_m);

// The foci that the worker gives the player: 8 at most.
AMBIT_API int ambit_worker_set_foci(ambit_worker_t *worker, const char *world, uint64_t player,
                                    const ambit_focus_t *foci, size_t count);
// The same, for foci that may be cones, name kinds or have a lower rate.
AMBIT_API int ambit_worker_set_narrow_foci(ambit_worker_t *worker, const char *world, uint64_t player,
                                           const ambit_narrow_focus_t *foci, size_t count);
// Lets the client make one of its cones this long, if that cone's half-angle is at most `half_angle_rad`. Its
// other foci keep to its largest radius, and all to world.max_radius. A length of 0 takes the right back.
AMBIT_API int ambit_worker_set_max_cone(ambit_worker_t *worker, const char *world, uint64_t player,
                                        double length_m, double half_angle_rad);

// Sends the player to another world or instance, whose worker gets `data` (64 KiB at most) with JOINED.
// MOVE_RESULT answers; on success PLAYER_LEFT follows. AMBIT_EBUSY; AMBIT_ENOTCONNECTED for a lost player.
AMBIT_API int ambit_worker_move_player(ambit_worker_t *worker, const char *world, uint64_t player,
                                       const char *to_world, ambit_vec3_t start, const void *data,
                                       size_t size);
// With game_marks_inputs: the entity's pose in the next commit is the result of inputs up to this one.
AMBIT_API int ambit_worker_mark_applied(ambit_worker_t *worker, uint64_t id, uint32_t input);

typedef struct ambit_worker_player {
    uint32_t size;
    bool connected;
    uint64_t avatar;
    // The token's claims, with this worker's changes. They live until the next call that changes the worker.
    const ambit_claims_t *claims;
} ambit_worker_player_t;

AMBIT_API int ambit_worker_get_player(const ambit_worker_t *worker, const char *world, uint64_t player,
                                      ambit_worker_player_t *info);

// Line of sight, for kinds whose rules have `needs_sight`. docs/line-of-sight.md is the guide.

AMBIT_API void ambit_occluder_init(ambit_occluder_t *occluder, uint32_t size);

static inline ambit_occluder_t ambit_occluder_defaults(void) {
    ambit_occluder_t occluder;
    ambit_occluder_init(&occluder, sizeof occluder);
    return occluder;
}

// Adds or replaces an occluder with the next commit. Its id is not 0, and has nothing to do with entities'.
// `world` may be a declared pattern: each of its instances then has the occluder, unless the instance has its
// own with that id. AMBIT_ENOTFINITE, AMBIT_ELIMIT.
AMBIT_API int ambit_worker_set_occluder(ambit_worker_t *worker, const char *world, uint64_t id,
                                        const ambit_occluder_t *occluder);
// Opens or closes it, as a door. An instance may do so for itself with one of its pattern's. If several
// workers give the same occluder, it is open while any of them has it open.
AMBIT_API int ambit_worker_open_occluder(ambit_worker_t *worker, const char *world, uint64_t id, bool open);
// `world` is the one that it was set for.
AMBIT_API int ambit_worker_remove_occluder(ambit_worker_t *worker, const char *world, uint64_t id);
// Removes all that were set for `world`, and undoes what it has opened or closed of its pattern's. Call it
// when a match ends: an instance that has either is kept in memory.
AMBIT_API int ambit_worker_clear_occluders(ambit_worker_t *worker, const char *world);

// Members of the group `team` are sent the entity through occluders; 0 is no team. With `lookout`, they are
// also sent whatever the entity can see, on every gateway.
AMBIT_API int ambit_worker_set_team(ambit_worker_t *worker, uint64_t id, uint64_t team, bool lookout);

// Lag compensation. docs/lag-compensation.md is the guide.

enum { AMBIT_MAX_REWOUND = 256, AMBIT_MAX_REWIND_DATA_BYTES = 1024 };

// Which entities to rewind: `ids`, or those that were drawn in a sphere. With neither, the shot's targets.
typedef struct ambit_rewind {
    uint32_t size;
    const uint64_t *ids; // the answer has them in this order
    size_t count;
    ambit_vec3_t center; // the answer has the nearest first
    double radius_m;
    const uint32_t *kinds; // if there are any, other kinds are left out
    size_t kind_count;
    const void *data; // comes back in the answer
    size_t data_size;
} ambit_rewind_t;

AMBIT_API void ambit_rewind_init(ambit_rewind_t *rewind, uint32_t size);

static inline ambit_rewind_t ambit_rewind_defaults(void) {
    ambit_rewind_t rewind;
    ambit_rewind_init(&rewind, sizeof rewind);
    return rewind;
}

// Asks where entities were, and what their sampled fields were, as the player drew them at an INPUT event. To
// ask later, keep a copy of the event with its world and targets. One REWOUND event answers. It is queued at
// once, unless other workers must be asked; they get 0.25 s. Entities that did not exist then are left out.
// AMBIT_EINVAL without max_rewind_s; AMBIT_ENOTFINITE; AMBIT_ELIMIT, also while 4,096 rewinds are waiting.
AMBIT_API int ambit_worker_rewind(ambit_worker_t *worker, const ambit_worker_event_t *input,
                                  const ambit_rewind_t *rewind);
// A sampled field. The bytes lie in `rewound`. AMBIT_ENOTFOUND.
AMBIT_API int ambit_rewound_field(const ambit_rewound_t *rewound, uint32_t index, ambit_blend_t *blend);

// Other workers

// Gives a root entity, its descendants, the seats of the avatars among them and `data` (64 KiB at most) to
// the worker named `to`. They are yours until a commit, normally the next, publishes their last poses and
// queues ENTITY_DEPARTED; calling again before then replaces `to` and `data`.
// AMBIT_ENOTFOUND unless `to` serves the world and shares a gateway; AMBIT_ELIMIT past 8 MiB of fields.
AMBIT_API int ambit_worker_hand_over(ambit_worker_t *worker, uint64_t id, const char *to, const void *data,
                                     size_t size);
// With `keep`, the entity is never handed over by area, and a handover that has not begun is cancelled. A
// retiring worker cancels none, and its taker keeps the entity in turn.
AMBIT_API int ambit_worker_keep(ambit_worker_t *worker, uint64_t id, bool keep);
// Asks a gateway for a trusted client's token. With it, this worker can use the client library to see
// entities beyond its border and send them messages. A TOKEN event answers. AMBIT_ENOTCONNECTED.
AMBIT_API int ambit_worker_request_token(ambit_worker_t *worker, const char *world);

// Starts to hand every entity and seat to other workers, a few in each commit, with the events of a handover.
// Stop spawning, and go on ticking until the RETIRED event. A retirement cannot be undone.
// `successor` names the worker that gets all that it serves, once it has linked. With NULL, that is a worker
// with the same area, and otherwise each entity goes to the nearest area. A world or an instance without
// areas goes to one worker. Calling again replaces `successor`.
AMBIT_API int ambit_worker_retire(ambit_worker_t *worker, const char *successor);

// Status

typedef enum ambit_retirement {
    AMBIT_RETIREMENT_NONE = 0,
    AMBIT_RETIREMENT_HANDING_OVER = 1,
    AMBIT_RETIREMENT_NO_TAKER = 2, // all that is left waits for a worker that could take it
    // It holds nothing, but a client that is away may yet come for its reliable events, kicks and moves.
    AMBIT_RETIREMENT_LINGERING = 3,
    AMBIT_RETIREMENT_DONE = 4,
} ambit_retirement_t;

typedef struct ambit_worker_status {
    uint32_t size;
    uint32_t gateways;      // addresses being dialled
    uint32_t linked;        // gateways that have agreed on every world
    uint32_t refused;       // gateways whose last failure was permanent
    int32_t error;          // a permanent failure if there is one, else any other that still stands, or 0
    bool permanent;         // whether `error` is permanent
    const char *error_text; // for a mismatch it names both grids; lives until the next poll or commit
    uint32_t peers;         // other workers, on the gateway that has the most
    uint32_t players;
    uint32_t handovers_pending;
    ambit_retirement_t retirement;
    uint64_t entities;
    uint64_t queued_bytes;

    uint64_t commits_total;
    uint64_t commits_skipped_total; // one for each gateway that was too slow for a commit
    uint64_t bytes_sent_total;
    uint64_t poses_sent_total;     // rows that held only a pose
    uint64_t entities_sent_total;  // whole states
    uint64_t rejections_total;     // bad rows and values, here or at a gateway
    uint64_t events_dropped_total; // unreliable events that a slow gateway was not sent
    uint64_t links_lost_total;
    uint64_t grid_mismatches_total;
    uint64_t resyncs_total;
    uint64_t handovers_given_total;
    uint64_t handovers_taken_total;
    uint64_t handovers_returned_total;
    uint64_t relays_dropped_total; // input, messages and notes between workers that were given up
    uint64_t invalid_total;        // inputs and messages that a schema does not allow
} ambit_worker_status_t;

AMBIT_API int ambit_worker_get_status(const ambit_worker_t *worker, ambit_worker_status_t *status);

typedef struct ambit_worker_terms {
    uint32_t size;
    ambit_grid_t grid;
    ambit_profile_t profile;
    ambit_rotation_t rotation;
    double tick_rate;
} ambit_worker_terms_t;

// A world's settings, as agreed with the gateways. AMBIT_ENOTCONNECTED until the first link.
AMBIT_API int ambit_worker_get_terms(const ambit_worker_t *worker, const char *world,
                                     ambit_worker_terms_t *terms);
// Both strings live as long as the worker. The error text is about the latest failed call, not counting calls
// that take a const worker.
AMBIT_API const char *ambit_worker_name(const ambit_worker_t *worker);
AMBIT_API const char *ambit_worker_error_text(const ambit_worker_t *worker);

AMBIT_END

#endif

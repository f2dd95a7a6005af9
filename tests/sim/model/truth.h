// What the simulated game has really done: its entities and seats now, and every state that they ever had.
// It is kept from the game's own calls, and never read back from a gateway or a client.
#pragma once

#include "tests/sim/fleet.h"

enum {
    IDS = 48,
    PLAYERS = 5,
    WORKERS = 3,
    WORLDS = 2,
    FIELDS = 4,
    SAMPLED_FIELDS = 3, // their indices follow those of the other fields
    MAX_SAMPLED_SIZE = 20,
    GAME_GROUPS = 3,
    PINS = 3,
    FOCI = 3,
    RULED_KINDS = 6,
    DEPTH = 3
};

// Bit g is group g, from 1 to GAME_GROUPS; bit GAME_GROUPS + p is player p's own.
typedef uint32_t groups_t;

typedef struct field {
    uint32_t stamp; // unique and rising; 0 for no field. field_values.h has the bytes
    ambit_audience_t audience;
    unsigned group;
} field_t;

typedef struct sampled_state {
    field_t field; // for its audience
    uint8_t size;  // 0 for no field
    uint8_t bytes[MAX_SAMPLED_SIZE];
} sampled_state_t;

typedef struct gate {
    groups_t only, hidden;
} gate_t;

typedef struct entity_state {
    bool alive, global, is_lookout;
    unsigned team;
    uint16_t kind;
    uint8_t flags;
    float range_m;
    size_t world;
    uint64_t parent, owner;
    ambit_pose_t pose;
    gate_t gates[DEPTH + 1]; // its own, and then its ancestors'
    field_t fields[FIELDS];
    sampled_state_t sampled[SAMPLED_FIELDS];
} entity_state_t;

// On the workers' clock. The end is not included, unless the span is one instant.
typedef struct span {
    int64_t from_ns, until_ns;
} span_t;

typedef struct version {
    entity_state_t state;
    span_t span;
    int64_t died_ns; // if the entity died in this state; its span lasts while gateways may still show it
} version_t;

// As in ambit_narrow_focus_t.
typedef struct narrowing {
    double half_angle_rad;
    ambit_vec3_t direction;
    uint16_t kinds[RULED_KINDS];
    uint32_t kind_count, interval;
} narrowing_t;

typedef struct foci {
    size_t count;
    ambit_focus_t items[FOCI];
    narrowing_t narrowings[FOCI];
} foci_t;

typedef struct policy {
    groups_t groups;
    bool free_focus, counts;
    float max_radius_m;
    double max_cone_m, max_cone_half_angle_rad;
    ambit_vec3_t start;
    uint64_t avatar;
    bool lost_avatar; // nothing says where the focus is until there is another
    uint64_t pins[PINS];
    foci_t foci;
    size_t membership; // index + 1 of the open one
} policy_t;

typedef struct true_entity {
    entity_state_t now;
    ambit_vec3_t step;       // of each move
    unsigned stride, waited; // it moves on every nth tick

    uint32_t edits_left; // the ticks in a row in which a part of a field is yet to change
    sim_worker_t *holder;
    bool is_doubted;      // it has come back from a worker that may have taken its messages, and died
    bool frozen;          // a handover may yet end either way, so the game leaves it alone
    int64_t died_ns;      // the last entity with this id
    int64_t arrived_ns;   // at a worker, by a handover; on the fleet's clock
    int64_t unsettled_ns; // when anything last changed that may decide who sees it; on the fleet's clock
    policy_t luggage;     // the seat that is handed over with it
    AMB_ARRAY(version_t) versions;
} true_entity_t;

typedef struct membership {
    size_t world;
    groups_t groups;
    span_t span;
} membership_t;

typedef struct true_player {
    sim_client_t *client;
    bool chose_foci;
    foci_t foci;
    policy_t seats[WORKERS][WORLDS]; // after a partition, two workers may each believe that they hold it
    AMB_ARRAY(membership_t) memberships;
    policy_t luggage; // its seat, while that is handed over without an avatar
    int64_t logged_in_ns;
    size_t kicks; // that no client has been told of

} true_player_t;

typedef struct true_event {
    ambit_emission_t emission;
    size_t worker, world;
    int64_t time_ns;
    uint32_t process;            // of that worker
    bool is_open;                // it is not yet known who is owed it
    uint32_t stamps;             // the fields up to this one were set in its commit or before
    uint64_t lineage;            // by id: its entity and the ancestors
    uint32_t precedes_departure; // by player: its commit goes on to kick or move the player
} true_event_t;

typedef struct truth {
    ambit_vec3_t origin;
    bool faulty;                       // hosts and links may fail
    bool crashed;                      // a worker has, since the last rest
    bool cramped;                      // a gateway has lacked room for entities, since the last rest
    bool forgetful;                    // a worker may drop events from its history that a client still needs
    int64_t rested_ns, rested_unix_ns; // when the last rest ended
    uint32_t processes[WORKERS];       // how often each has crashed
    int64_t cut_ns[MAX_GATEWAYS];      // when a link of the gateway was last cut
    // How far apart the moments may be at which a gateway learnt an entity and a seat. With one worker and no
    // faults it is 0, since commits are whole.
    int64_t skew_ns;
    ambit_kind_rules_t kind_rules[RULED_KINDS]; // zeroed unless the seed plays with kinds
    bool has_changed_rules;                     // so workers have differed for a moment
    true_entity_t entities[IDS + 1];
    true_player_t players[PLAYERS + 1];
    AMB_ARRAY(true_event_t) events; // an event's kind is its index
    uint32_t stamps;
    AMB_ARRAY(amb_buffer_t) values; // of fields, by stamp - 1
} truth_t;

extern truth_t truth;
extern const char *const WORLD_NAMES[WORLDS];

void truth_free(void);
// Whether the two may have met, if their times are known only to within `skew_ns`.
bool spans_overlap(span_t a, span_t b, int64_t skew_ns);
// Makes the worker serve every one of the worlds.
void declare_instances(sim_worker_t *worker);
size_t world_named(const char *name);
size_t index_of(const sim_worker_t *worker);
groups_t own_group(uint64_t player);
// Returns how many.
size_t list_groups(groups_t groups, uint64_t list[AMBIT_CLAIMS_MAX_GROUPS]);
// The bytes live until the next call.
const uint8_t *field_bytes(uint32_t stamp, size_t *size);

uint64_t root_of(uint64_t id);
// Itself included.
bool descends_from(uint64_t id, uint64_t ancestor);
ambit_pose_t absolute_pose(uint64_t id);
// NULL unless the worker holds that seat and its player is connected.
policy_t *seat_at(const sim_worker_t *worker, size_t world, uint64_t player);

// Each adds to the history, if something has changed.
void record_entity(uint64_t id);
void record_groups(uint64_t player, size_t world, policy_t *policy);
// Gateways may go on using it for a moment.
void end_membership(uint64_t player, const policy_t *policy);
// Ends it and its descendants. Gateways may go on showing them for `afterlife_s`.
void record_death(uint64_t id, double afterlife_s);
// At the end of a worker's tick.
void revise_deaths(void);

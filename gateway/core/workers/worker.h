// The links to workers. A link that fails is only marked as finished, and its instances let go of it later,
// so sending to a worker is safe in the middle of anything.
#pragma once

#include "base/log.h"
#include "gateway/core/counters.h"
#include "gateway/core/workers/lookups.h"
#include "gateway/core/workers/roster.h"
#include "gateway/core/world/commit.h"
#include "gateway/core/world/directory.h"
#include "proto/keys.h"
#include "proto/link_opening.h"

// The regions of layer n are the set SET_REGIONS + n.
enum {
    SET_IDS,
    SET_OWNERS,
    SET_TEAMS,
    SET_TILES,
    SET_COUNT_GROUPS,
    SET_REGIONS,
    SUBSCRIPTION_SETS = SET_REGIONS + AMB_MAX_LAYERS
};

typedef struct worker worker_t;
typedef struct player_message player_message_t;

typedef struct workers_options {
    uint32_t max_workers, max_entities, max_queue_bytes;
    double timeout_s;
    amb_key_ring_t secrets;
    amb_log_t log;
    void (*prefetch_poses)(const entities_t *, const pose_columns_t *, const pose_row_t *,
                           size_t); // see commit_t
    void *link_context, *player_context;
    void (*wake)(void *link_context, void *link); // the link has output, or has finished; may be NULL
    void (*on_player_message)(void *player_context, const player_message_t *message, int64_t now_ns);
    // An instance has a host with a new schema. `conflict` is NULL, or how that differs from a lost host's.
    void (*on_new_schema)(void *player_context, instance_t *instance, const ambit_schema_t *schema,
                          const char *conflict);
    // An instance has a new host, which has yet to be sent the subscription.
    void (*on_new_host)(void *player_context, const host_t *host);
} workers_options_t;

typedef struct worker_name {
    char text[AMB_NAME_BYTES];
} worker_name_t;

typedef struct workers {
    workers_options_t options;
    directory_t *directory;
    counters_t *counters;
    uint64_t gateway_id;
    int64_t now_ns; // of the call into the core that is being served

    AMB_ARRAY(worker_t *) links;
    uint64_t last_serial;
    int64_t lost_ns;                      // when a worker's link last ended, or 0
    AMB_ARRAY(worker_name_t) departed;    // since the other workers were last told
    AMB_ARRAY(struct absentee) absentees; // oldest first
    size_t entities;                      // in all instances, as last counted and then kept up by commits
    bool any_finished;                    // and not yet released
    int64_t next_unproven_log_ns, next_resend_ns;

    int64_t calendar_lead_ns; // Unix time minus now_ns
    int64_t epoch_lead_ns;    // the epoch clock minus now_ns
    bool has_epoch;           // a worker has given a reading of the epoch clock

    roster_t roster;
    amb_buffer_t announcement; // roster.self, as it was last sent
    bool informants_are_stale; // a link or its reach has changed since they were chosen
    bool lists_have_changed;   // since the lost members were marked
    int64_t next_choice_ns;
    lookup_t lookups[MAX_LOOKUPS];

    // Scratch space.
    struct amb_arena *arena, *entry_arena;
    AMB_ARRAY(worker_t *) informants;
    key_delta_t deltas[SUBSCRIPTION_SETS];
    AMB_ARRAY(struct hosting *) committing;
} workers_t;

// A world, or a pattern such as "dungeon/*", that a worker says that it simulates.
typedef struct declaration {
    char world[AMB_NAME_BYTES];
    uint64_t hash; // of `world`
    bool has_area;
    ambit_box_t area;
    shared_schema_t *schema; // or NULL
    shared_kinds_t *kinds;   // or NULL
} declaration_t;

typedef AMB_ARRAY(declaration_t) declarations_t;

// A worker's part in the roster. See roster_link.h.
typedef struct informant {
    bool is_able, is_asked;
    uint64_t reach;   // the hash of the set of gateways that it is linked to; 0 until it has said
    amb_map_t listed; // that set, once it is asked and has answered
} informant_t;

struct worker {
    workers_t *workers;
    void *link; // the transport's own
    char peer[AMB_NAME_BYTES], name[AMB_NAME_BYTES];
    uint64_t incarnation;
    uint64_t serial; // of the link, from its first declaration on; never 0 after that, and never used again
    amb_opening_t opening;
    // A link is proven by its Hello, which only the holder of a secret can seal.
    bool proven, declared, finished, released; // the stages of a link's life, in order
    bool is_retiring, has_retired;             // as it has declared
    declarations_t declarations;
    amb_map_t hostings; // by the address of the instance
    bool knows_peers;   // it has been sent the whole list of workers
    bool is_announced;  // the other workers have been told of its latest declarations

    informant_t informant;

    amb_link_input_t input;
    size_t commit_bytes; // at the start of input.frames: the frames of a commit that is not yet whole
    amb_link_output_t output;
    int64_t heard_ns, spoke_ns;

    uint64_t last_number; // the highest that any of its subscriptions has had
    unsigned rejections;  // in the commit being applied
    int64_t next_rejection_log_ns;
    uint64_t commits, bytes_received, bytes_sent;
    int64_t last_commit_ns;

    worker_clock_t clock, monotonic_clock; // from the times of its commits, and from their stamps
    uint64_t clock_steps;
    int64_t logged_skew_ns, next_skew_log_ns, next_step_log_ns;
};

static inline bool worker_is_linked(const worker_t *worker) {
    return worker->declared && !worker->finished;
}

static inline size_t worker_queued_bytes(const worker_t *worker) {
    return amb_output_unsent(&worker->output);
}

// NULL unless a worker of that name has proved the secret and is not finished.
worker_t *workers_find(const workers_t *workers, const char *name);

// The transport has written the first `size` of the queued bytes.
void worker_wrote(worker_t *worker, size_t size);
void worker_finish(worker_t *worker);
// Its link is ending, so another worker may have to inform the gateway.
void worker_leave_roster(const worker_t *worker);
// Counts and logs the reason unless it is NOT_A_REFUSAL, tells the worker, and finishes the link.
void worker_refuse(worker_t *worker, refusal_t reason, int error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void worker_refuse_for_memory(worker_t *worker);
// Anyone can open a link, so all links that have not proved the secret share one line a second.
bool worker_may_log(const worker_t *worker);

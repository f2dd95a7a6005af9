// The library that a game links: it holds one player's view of a world, draws it smoothly, and resumes by
// itself. Only wait, flush and close block. Use a client from one thread at a time; clients share nothing.
// Any call that returns an error may give AMBIT_EINVAL or AMBIT_ENOMEM.
// Times are nanoseconds on the workers' clock, and step when that clock does.
// docs/client-library.md is the guide, and docs/delivery.md says what is promised to arrive.
#ifndef AMBIT_CLIENT_H
#define AMBIT_CLIENT_H

#include <ambit/narrow_focus.h>
#include <ambit/render.h>
#include <ambit/schema.h>
#include <ambit/token.h>

AMBIT_BEGIN

typedef struct ambit_client ambit_client_t;

enum {
    AMBIT_CLIENT_MAX_FOCI = AMBIT_MAX_FOCI,
    AMBIT_CLIENT_MAX_INPUT_BYTES = AMBIT_MAX_INPUT_BYTES,
    AMBIT_CLIENT_MAX_PENDING_INPUTS = 128,   // within one second; one more expires the oldest
    AMBIT_CLIENT_MAX_UNAPPLIED_INPUTS = 512, // the latest inputs are kept for replay, for 3 s
    AMBIT_CLIENT_MAX_MESSAGE_BYTES = AMBIT_MAX_MESSAGE_BYTES,
    AMBIT_CLIENT_MAX_QUEUED_BYTES = 1048576,     // of unconfirmed messages; each counts 32 bytes more
    AMBIT_CLIENT_MAX_SOCKETS = 2,                // the second one is for resuming
    AMBIT_CLIENT_MAX_SIMULATED_DATAGRAMS = 4096, // under way in one direction; more are lost
};

// Opening and polling

// A bad network, for trying a game on. It adds to what the real one does. All zeros is none.
typedef struct ambit_simulated_network {
    double round_trip_s; // up to 10; half of it each way
    double jitter_s;     // up to 10: each datagram takes up to this much longer, so some overtake others
    double loss;         // from 0 to 1: the share of datagrams that are lost, each way
    uint64_t seed;       // decides which datagrams are lost, and the jitter of each
} ambit_simulated_network_t;

// A comment that starts with a value gives the default.
typedef struct ambit_client_options {
    uint32_t size;
    uint32_t token_size;     // AMBIT_TOKEN_BYTES, as the defaults have it
    const uint8_t *token;    // from the game's backend; copied
    ambit_profile_t profile; // ANY. With another, a world of a different profile gives AMBIT_EPROFILE
    ambit_float_policy_t float_policy;
    ambit_log_fn log;
    void *log_context;
    // Called with each new descriptor, from inside open or poll, for an application that waits on many
    // clients with epoll. The library closes the descriptor, which also takes it out of an epoll set.
    // On Windows a descriptor is a SOCKET, which fits an int.
    void (*socket_opened)(void *context, int descriptor);
    void *socket_context;

    uint32_t ignored_events; // bit n set: events of type n are not queued, as in 1 << AMBIT_CLIENT_UPDATE
    uint32_t max_events;     // 65,536. With this many queued, the view stands still until all are read
    uint32_t max_entities;   // 1,048,576. A larger view closes the client with AMBIT_ELIMIT

    bool resume;              // true. Without it, a lost connection closes the client
    bool ask_for_tokens;      // true. Without it, the client closes instead of raising NEED_TOKEN
    double silence_s;         // 1: resume after this long without a packet from the gateway
    double connect_timeout_s; // 5: give up when none of a token's addresses has answered for this long
    double close_timeout_s;   // 2: how long closing waits for unconfirmed messages

    bool history;                    // true. Without it no samples are kept, and there is no drawing
    double min_delay_s;              // 0: the least delay of frames behind the newest state
    double max_delay_s;              // 2: the longest delay
    double max_extrapolation_s;      // 0.25: how far a moving entity is drawn beyond its last sample
    ambit_origin_mode_t origin_mode; // CELL
    double origin_cell_m;            // 0 means 1,024
    double origin_hysteresis_m;      // 0 means three quarters of a cell

    ambit_simulated_network_t simulated_network; // none

    // NULL; from generated code. A world whose schema conflicts with it closes the client with AMBIT_ESCHEMA.
    const ambit_descriptor_t *schema;
    bool want_world_schemas; // false. For tools: see ambit_client_world_schema
} ambit_client_options_t;

typedef enum ambit_client_state {
    AMBIT_CLIENT_STATE_CONNECTING = 0,
    AMBIT_CLIENT_STATE_CONNECTED = 1,
    AMBIT_CLIENT_STATE_RESUMING = 2,    // the view stays, and goes on changing if the old gateway still talks
    AMBIT_CLIENT_STATE_NEEDS_TOKEN = 3, // the view, if any, stays; call ambit_client_set_token
    AMBIT_CLIENT_STATE_CLOSED = 4,      // for good; the last view can still be read
} ambit_client_state_t;

AMBIT_API void ambit_client_options_init(ambit_client_options_t *options, uint32_t size);

static inline ambit_client_options_t ambit_client_defaults(void) {
    ambit_client_options_t options;
    ambit_client_options_init(&options, sizeof options);
    return options;
}

// Starts to connect, or sets *client to NULL. AMBIT_EINVAL, AMBIT_ETOKEN, AMBIT_EVERSION, AMBIT_ESYSTEM or
// AMBIT_ENOMEM; the log gets the details.
AMBIT_API int ambit_client_open(const ambit_client_options_t *options, ambit_client_t **client);
// Calls ambit_client_flush for close_timeout_s and returns its error, or else that of a MESSAGE_LOST that you
// have not read. Then it tells the gateway that the player has quit, and frees everything. It does not block
// if no message is unconfirmed. Takes NULL.
AMBIT_API int ambit_client_close(ambit_client_t *client);

// Reads what has arrived and sends what is due. Call it every frame, and at least every 100 ms.
// Returns 0, or once the client has closed, the error that closed it.
AMBIT_API int ambit_client_poll(ambit_client_t *client);
// Sleeps until poll has something to do, for at most `timeout_ms`.
AMBIT_API void ambit_client_wait(ambit_client_t *client, uint32_t timeout_ms);
// For a loop of your own: poll when one of these descriptors is readable, or after the timeout. Any poll
// may change both. Returns how many descriptors there are.
AMBIT_API uint32_t ambit_client_sockets(const ambit_client_t *client,
                                        int descriptors[AMBIT_CLIENT_MAX_SOCKETS]);
AMBIT_API uint32_t ambit_client_timeout_ms(const ambit_client_t *client);

AMBIT_API ambit_client_state_t ambit_client_state(const ambit_client_t *client);
// Why the client closed, needs a token or is resuming, such as "no gateway at 203.0.113.5:7400"; else "".
// Lives until the next poll.
AMBIT_API const char *ambit_client_reason(const ambit_client_t *client);
// Logs in with a new token, and keeps the view. Call it after NEED_TOKEN, or in any other state but CLOSED.
// AMBIT_ETOKEN, AMBIT_EVERSION, AMBIT_ESYSTEM, AMBIT_ENOMEM or AMBIT_ENOTCONNECTED.
AMBIT_API int ambit_client_set_token(ambit_client_t *client, const uint8_t *token, size_t size);
// Changes the option simulated_network; NULL is none. Datagrams that are under way keep their times. They
// move only in polls, so the round trip is exact only if you poll when wait or timeout_ms says.
AMBIT_API int ambit_client_simulate_network(ambit_client_t *client, const ambit_simulated_network_t *network);

// Foci

typedef struct ambit_focusf {
    ambit_focus_kind_t kind;
    uint64_t entity;
    ambit_vec3f_t center;
    float radius_m;
    ambit_boxf_t box;
} ambit_focusf_t;

// Replaces all the foci, in absolute coordinates; until the first call, the world's default applies. You may
// call it before the connection is up, and every frame. If the gateway reduces or refuses a focus, a NOTICE
// says so. The foci outlast a resume and a move to another world.
// AMBIT_ELIMIT, AMBIT_ENOTFINITE or AMBIT_EINVAL; the float form also AMBIT_EFLOAT.
AMBIT_API int ambit_client_set_foci(ambit_client_t *client, const ambit_focus_t *foci, size_t count);
AMBIT_API int ambit_client_set_focif(ambit_client_t *client, const ambit_focusf_t *foci, size_t count);
// The same, for foci that may be cones, name kinds or have a lower rate.
AMBIT_API int ambit_client_set_narrow_foci(ambit_client_t *client, const ambit_narrow_focus_t *foci,
                                           size_t count);

// Events

typedef enum ambit_client_event_type {
    AMBIT_CLIENT_WORLD = 1,    // text: its name. Connected, or moved to another world
    AMBIT_CLIENT_SEAT = 2,     // entity: the avatar, or 0
    AMBIT_CLIENT_ENTER = 3,    // entity, parent, both kinds, flags, pose, time_ns; FIELD events follow
    AMBIT_CLIENT_UPDATE = 4,   // as ENTER. An entity has at most one unread UPDATE, with its latest state
    AMBIT_CLIENT_LEAVE = 5,    // as ENTER, with the last pose; and cause
    AMBIT_CLIENT_FIELD = 6,    // entity, both kinds, number: the index, data (NULL: it is gone), changes
    AMBIT_CLIENT_EVENT = 7,    // the game's own: entity (or 0), number: its kind, time_ns, data
    AMBIT_CLIENT_SNAPSHOT = 8, // the last payload of a tick has arrived; number: the tick, time_ns
    AMBIT_CLIENT_VIEW_COMPLETE = 9,    // all that the foci cover has entered
    AMBIT_CLIENT_VIEW_INCOMPLETE = 10, // after a jump of the foci, a move or a resume
    AMBIT_CLIENT_NOTICE = 11,          // error, text: something was refused or cut down
    AMBIT_CLIENT_CONTROL = 12,         // entity, number: the last input applied, time_ns, pose: exact
    AMBIT_CLIENT_RESUMED = 13,         // the client is on another connection
    AMBIT_CLIENT_NEED_TOKEN = 14,      // error, text
    AMBIT_CLIENT_CLOSED = 15,          // error, text. The last event
    // number, entity, data, error: the library has given up on this message, which may or may not have
    // arrived. AMBIT_ENOTFOUND: its entity is gone or not in view. AMBIT_ESEAT: its seat has ended, or was
    // lost with a worker. AMBIT_ETIMEOUT: its entity's worker is out of reach. AMBIT_EVALUE: the worker's
    // schema does not allow it, and a NOTICE says why. Or the error that closed the client.
    AMBIT_CLIENT_MESSAGE_LOST = 16,
    // Reliable events may have been missed: the client was away for longer than a worker keeps its events or
    // a kicked seat, or has logged in anew.
    AMBIT_CLIENT_EVENTS_MISSED = 17,
    AMBIT_CLIENT_COUNTS = 18, // what ambit_client_counts gives has changed
} ambit_client_event_type_t;

// The comments above name the members that each type uses. The other members are zero.
typedef struct ambit_client_event {
    ambit_client_event_type_t type;
    ambit_leave_cause_t cause;
    int32_t error;
    uint8_t kind, flags; // a `kind` of 255 stands for 255 or more
    uint16_t wide_kind;  // the whole kind
    uint64_t entity, parent;
    uint64_t number;
    int64_t time_ns;
    ambit_pose_t pose;   // relative to the parent, if there is one
    const uint8_t *data; // these two live until the next poll
    const char *text;
    size_t data_size;
    // Where `data` differs from the field's previous value, in order. All other bytes are as before, and a
    // change may take in some that are too. A new field has one change. They live as long as `data`.
    const ambit_field_change_t *changes;
    size_t change_count;
} ambit_client_event_t;

// Events come in order: skip types that you do not know. A change of parent always has an UPDATE of its own.
// The functions below show the view as it is after all queued events, whether you have read them or not.
// But after you take an EVENT, and until the next call, get_field gives the values as of that event, and
// get_entity still finds an entity that has left since. Fields from before a resume then count as absent.
AMBIT_API bool ambit_client_next_event(ambit_client_t *client, ambit_client_event_t *event);

// The view

typedef struct ambit_client_world {
    uint32_t size;
    ambit_profile_t profile;
    ambit_rotation_t rotation;
    bool free_focus;
    char name[AMBIT_CLAIMS_WORLD_BYTES];
    char codec[16];
    double resolution_m;
    double tick_rate;
    double max_radius_m;
    uint64_t player;
    uint64_t avatar; // or 0
} ambit_client_world_t;

typedef struct ambit_client_entity {
    uint32_t size;
    uint32_t fields; // bit n: the entity has field n
    uint64_t id;
    uint64_t parent;     // or 0
    uint8_t kind, flags; // a `kind` of 255 stands for 255 or more
    bool owned, resting;
    uint16_t wide_kind; // the whole kind
    int64_t time_ns;
    ambit_pose_t local;      // relative to the parent, if there is one
    ambit_pose_t absolute;   // composed with its ancestors
    uint32_t sampled_fields; // those of `fields` that are sampled
} ambit_client_entity_t;

// AMBIT_ENOTCONNECTED before the first WORLD event.
AMBIT_API int ambit_client_get_world(const ambit_client_t *client, ambit_client_world_t *world);
AMBIT_API bool ambit_client_view_is_complete(const ambit_client_t *client);
// AMBIT_ENOTFOUND.
AMBIT_API int ambit_client_get_entity(const ambit_client_t *client, uint64_t id,
                                      ambit_client_entity_t *entity);
// Returns the field's size, or AMBIT_ENOTFOUND. The bytes live until the next poll.
// A sampled field has the value that came with the latest pose, and gives UPDATE events instead of FIELD.
AMBIT_API int ambit_client_get_field(const ambit_client_t *client, uint64_t id, uint32_t index,
                                     const uint8_t **data);
AMBIT_API size_t ambit_client_entity_count(const ambit_client_t *client);
// Every entity's latest absolute pose, in no order. Either array may be NULL. Returns the count, or
// AMBIT_ECAPACITY; the float form also AMBIT_EFLOAT.
AMBIT_API int ambit_client_poses(const ambit_client_t *client, uint64_t *ids, ambit_pose_t *poses,
                                 size_t capacity);
AMBIT_API int ambit_client_posesf(ambit_client_t *client, uint64_t *ids, ambit_posef_t *poses,
                                  size_t capacity);

// How many entities of one kind are in one cell of a focus that is too wide for entities. See docs/counts.md.
typedef struct ambit_count {
    ambit_box_t cell; // absolute. On a planar grid it runs from -infinity to infinity on y
    uint32_t count;   // never 0
    uint16_t kind;
    uint8_t focus; // its place in the client's list, or with `from_worker` in the worker's
    bool from_worker;
} ambit_count_t;

// The counts of all the foci, in no order. With NULL it only says how many there are. Returns that number, or
// AMBIT_ECAPACITY.
AMBIT_API int ambit_client_counts(const ambit_client_t *client, ambit_count_t *counts, size_t capacity);

// Drawing

// A camera that is all zeros, except for `size`, stands at the absolute origin.
typedef struct ambit_camera {
    uint32_t size;
    bool want_absolute;    // also fill the frame's `absolute`
    uint64_t entity;       // if not 0, the camera is where this entity is drawn, or was last drawn
    ambit_vec3_t position; // absolute; with an entity, used only until the entity is first drawn
} ambit_camera_t;

// The arrays are parallel, belong to the library, and live until the next draw. They also hold destroyed
// entities that have not yet been drawn to their end.
typedef struct ambit_client_frame {
    uint32_t size;
    uint32_t count;
    const uint64_t *ids;
    const uint8_t *kinds;         // 255 stands for 255 or more
    const ambit_posef_t *render;  // relative to `origin`
    const ambit_pose_t *absolute; // NULL unless wanted
    const int64_t *times_ns;      // the time at which each entity is drawn
    int64_t time_ns;              // the time at which entities that are updated every tick are drawn
    ambit_vec3_t camera;          // absolute
    ambit_vec3_t origin, previous_origin;
    ambit_vec3_t origin_shift; // origin - previous_origin: subtract it from what you keep in render space
    bool origin_changed;
    const uint16_t *wide_kinds; // the whole kinds
} ambit_client_frame_t;

// Interpolates every entity for this moment. AMBIT_EINVAL without `history`; AMBIT_ENOTFINITE; AMBIT_ENOMEM.
AMBIT_API int ambit_client_draw(ambit_client_t *client, const ambit_camera_t *camera,
                                ambit_client_frame_t *frame);
// A sampled field at the time at which the latest frame drew the entity. Beyond the last sample it stays as
// it is. The bytes live until the next poll. AMBIT_ENOTFOUND; AMBIT_EINVAL without `history`.
AMBIT_API int ambit_client_draw_field(const ambit_client_t *client, uint64_t id, uint32_t index,
                                      ambit_blend_t *blend);
// Takes effect in the next frame, and never affects interest. Zero lengths mean the defaults.
// AMBIT_ENOTFINITE.
AMBIT_API int ambit_client_set_origin(ambit_client_t *client, ambit_origin_mode_t mode, double cell_m,
                                      double hysteresis_m);

// Sending

// Sends input for the avatar (entity 0) or an owned entity. The input goes out at once, stamped with the time
// being drawn, and is repeated for up to a second, also to a new gateway. It arrives in order and never
// twice. Returns the input's number, which is above 0 and comes back in CONTROL events, or
// AMBIT_ENOTCONNECTED or AMBIT_ELIMIT.
AMBIT_API int64_t ambit_client_send_input(ambit_client_t *client, uint64_t entity, const void *data,
                                          size_t size);
// Sends an input that also says how the latest frame drew some entities, so that the worker can rewind them
// exactly. With NULL `targets`, the library picks up to `count`: the moving entities nearest to the camera. A
// frame that is over 0.25 s old names none. AMBIT_ELIMIT also past AMBIT_MAX_TARGETS, which counts ancestors,
// or 768 bytes, which 24 entities never need.
AMBIT_API int64_t ambit_client_send_shot(ambit_client_t *client, uint64_t entity, const void *data,
                                         size_t size, const uint64_t *targets, size_t count);

typedef struct ambit_client_input {
    uint32_t number;
    uint32_t data_size;
    int64_t time_ns; // that was being drawn
    const uint8_t *data;
} ambit_client_input_t;

// The inputs for an entity (0: the avatar) that its latest CONTROL event, of those that you have taken, does
// not cover. Apply them in order to that event's pose to predict the entity. Returns the count. The array and
// its data live until the next call of this function, or the next input.
AMBIT_API int ambit_client_unapplied(ambit_client_t *client, uint64_t entity,
                                     const ambit_client_input_t **inputs);

// Queues a message for the worker of an entity, or for the seat holder (entity 0). The next poll sends it.
// It arrives once, and in order with the other messages to that target, whatever happens to gateways; or else
// MESSAGE_LOST names it. Messages are numbered from 1: the latest has the number messages_sent_total.
// You may send while the client resumes. AMBIT_ENOTCONNECTED, AMBIT_ELIMIT, AMBIT_ESLOW while the queue is
// full, or AMBIT_ENOMEM.
AMBIT_API int ambit_client_send_message(ambit_client_t *client, uint64_t entity, const void *data,
                                        size_t size);

// Returns how many messages no worker is known to have yet. `numbers` may be NULL, or gets the numbers of the
// oldest `capacity`.
AMBIT_API size_t ambit_client_unconfirmed(const ambit_client_t *client, uint64_t *numbers, size_t capacity);
// Polls until no message is unconfirmed; events stay queued. Returns the error of a message that was lost
// meanwhile, or AMBIT_ETIMEOUT when the time is up, after which the library goes on trying. It returns at
// once when only you can help: AMBIT_ENOTCONNECTED while it needs a token, AMBIT_ELIMIT while the event queue
// is full.
AMBIT_API int ambit_client_flush(ambit_client_t *client, uint32_t timeout_ms);

// Typed values, for generated code: see ambit/schema.h. Each call gives AMBIT_ESCHEMA unless the key is of
// options.schema, and AMBIT_EVALUE for a value that the schema does not allow.

// The client's own, or NULL. It lives as long as the client.
AMBIT_API const ambit_schema_t *ambit_client_schema(const ambit_client_t *client);
// With want_world_schemas: those of the world's workers, from 0 for the newest, and NULL past the last. A
// world has several while its workers are being updated. They live until the next poll.
AMBIT_API const ambit_schema_t *ambit_client_world_schema(const ambit_client_t *client, size_t place);

// After AMBIT_ENOTFOUND, which is also for a field that the entity lacks, the value is all zeros.
AMBIT_API int ambit_client_get_value(const ambit_client_t *client, uint64_t id, ambit_schema_key_t key,
                                     void *value, size_t value_size);
// A sampled field, at the time at which the latest frame drew the entity.
AMBIT_API int ambit_client_draw_value(const ambit_client_t *client, uint64_t id, ambit_schema_key_t key,
                                      void *value, size_t value_size);
// The declared field or event that a FIELD or an EVENT holds, or 0.
AMBIT_API ambit_schema_key_t ambit_client_event_key(const ambit_client_t *client,
                                                    const ambit_client_event_t *event);
// False unless the event holds a value of this field or event.
AMBIT_API bool ambit_client_read_value(const ambit_client_t *client, const ambit_client_event_t *event,
                                       ambit_schema_key_t key, void *value, size_t value_size);
// Whether a FIELD event may have changed a part of this field. `path` has the places of members and elements,
// outermost first.
AMBIT_API bool ambit_client_part_changed(const ambit_client_t *client, const ambit_client_event_t *event,
                                         ambit_schema_key_t key, const uint32_t *path, size_t depth);

// As send_input, send_shot and send_message. The log and ambit_client_error_text name a value that is not
// allowed.
AMBIT_API int64_t ambit_client_send_input_value(ambit_client_t *client, uint64_t entity,
                                                ambit_schema_key_t key, const void *value, size_t value_size);
AMBIT_API int64_t ambit_client_send_shot_value(ambit_client_t *client, uint64_t entity,
                                               ambit_schema_key_t key, const void *value, size_t value_size,
                                               const uint64_t *targets, size_t count);
AMBIT_API int ambit_client_send_message_value(ambit_client_t *client, uint64_t entity, ambit_schema_key_t key,
                                              const void *value, size_t value_size);
// About the latest value that could not be sent, or "". It lives as long as the client.
AMBIT_API const char *ambit_client_error_text(const ambit_client_t *client);

// Statistics

typedef struct ambit_client_stats {
    uint32_t size;
    uint32_t resumes_total;
    uint64_t updates_total; // poses decoded and applied
    uint64_t enters_total, leaves_total, snapshots_total;
    uint64_t bytes_received_total, bytes_sent_total; // whole UDP payloads
    uint64_t payloads_received_total;
    uint64_t payloads_missing; // gaps in the gateway's sequence; it falls when a late payload fills one
    uint64_t payloads_unacknowledged_total; // skipped, because max_events events were unread
    uint64_t datagrams_dropped_total;       // strays, forgeries and duplicates
    uint64_t send_failures_total;
    uint64_t inputs_expired_total; // inputs that were never acknowledged
    uint64_t messages_sent_total, messages_lost_total;
    double round_trip_s;
    double loss;          // of recent payloads, from 0 to 1
    double jitter_s;      // how much later than the quickest a recent snapshot may come
    double longest_gap_s; // the longest silence around a resume
    char gateway[56];     // the address in use, or being tried
} ambit_client_stats_t;

AMBIT_API int ambit_client_get_stats(const ambit_client_t *client, ambit_client_stats_t *stats);

AMBIT_END

#endif

// The entities that a client holds. Poses stay coded, in one dense array by handle, and are decoded on
// demand.
//
// A WORLD message, as after a resume, voids the handles. Every entity is then stale, and shows its saved pose
// until the new gateway restates it. If the restated pose is older than the saved one, the entity is behind,
// and shows the saved pose until the gateway has caught up.
//
// Invariants:
// - `entities` and `by_id` hold the same entities. Each that is not stale has a handle, and each handle in
// use
//   has an entity.
// - A parent is in the view, and is stale only if its children are. No entity is its own ancestor.
// - An unread UPDATE that is still a bare handle, and that handle's `queued_update`, name each other.
// - With a scene, the tracks that are not gone are the entities' tracks, and have the same parents.
#pragma once

#include "base/map.h"
#include "client_api/drawing/scene.h"
#include "client_api/view/events.h"
#include "client_api/view/fields.h"
#include "proto/messages.h"
#include "proto/patches/change_log.h"
#include "proto/payload.h"

// All that a pose record reads or writes, kept apart from the entity so that the hot path stays in one array.
typedef struct amb_pose_state {
    amb_coded_pose_t coded;
    int64_t time_ns;
    uint32_t tick;          // of the latest entity record or pose record that was applied
    uint32_t queued_update; // the position of the handle's unread UPDATE in the event queue, or 0
    uint16_t guard;         // the low bits of the tick of the latest entity record
    bool in_use, resting, behind;
} amb_pose_state_t;

typedef struct amb_entity {
    uint64_t id;
    struct amb_entity *parent;
    amb_track_t *track; // NULL without a scene
    uint32_t handle;    // void while stale
    uint32_t index;     // in the view's `entities`
    uint32_t child_count;
    uint32_t saved_index; // in the view's `saved`, while stale or behind
    uint32_t entered_tick;
    uint16_t birth, kind;
    uint8_t flags, teleports;
    bool owned, stale;
    amb_fields_t fields;
    amb_sampled_t *sampled;       // as the gateway last sent them, or NULL
    amb_sampled_t *saved_sampled; // those that go with the saved pose, while it is stale or behind; or NULL
} amb_entity_t;

typedef struct amb_anchor {
    int64_t steps[3];
} amb_anchor_t;

// The one large field whose parts are arriving.
typedef struct amb_partial_field {
    amb_entity_t *entity; // NULL if there is none
    uint32_t index;
    bool is_patch;
    size_t size; // of the whole value or patch
    amb_buffer_t bytes;
} amb_partial_field_t;

typedef struct amb_view {
    amb_pose_format_t format;

    // By handle.
    AMB_ARRAY(amb_pose_state_t) poses;
    AMB_ARRAY(amb_entity_t *) handles;
    AMB_ARRAY(amb_track_t *) tracks;    // only with a scene; spares the hot path a load of the entity
    AMB_ARRAY(amb_sampled_t *) sampled; // the entities', likewise
    AMB_ARRAY(amb_anchor_t) anchors;    // only for the source codec

    AMB_ARRAY(amb_entity_t *) entities; // in no order
    amb_map_t by_id;
    size_t stale_count;
    bool any_behind;         // stays set until amb_view_stop_waiting, even if all have caught up
    amb_pose_state_t *saved; // the poses that were shown when the handles were last voided
    amb_partial_field_t partial;
    amb_change_log_t joined_changes; // scratch, to make one FIELD event of two
    bool has_met_wide_kind;

    const ambit_schema_t *schema; // the client's own, or NULL
    uint32_t max_entities;
    amb_events_t *events;
    amb_scene_t *scene; // NULL without the option `history`
    ambit_client_stats_t *stats;
} amb_view_t;

static inline amb_entity_t *amb_view_find(const amb_view_t *view, uint64_t id) {
    return amb_map_get_pointer(&view->by_id, id);
}

// NULL unless the handle is in use.
static inline amb_entity_t *amb_view_at(const amb_view_t *view, uint32_t handle) {
    return handle < view->handles.count ? view->handles.items[handle] : NULL;
}

// Each takes the body of a message or section. AMBIT_EPROTOCOL, AMBIT_ELIMIT or AMBIT_ENOMEM.
int amb_view_take_entities(amb_view_t *view, amb_reader_t *body, int64_t header_time_ns);
int amb_view_take_leaves(amb_view_t *view, amb_reader_t *body);
// Removes the fields that another kind gives another meaning. Except across a resume, the gateway does that.
void amb_view_retype(amb_view_t *view, amb_entity_t *entity, uint32_t kind);
int amb_view_take_field(amb_view_t *view, amb_reader_t *body);
int amb_view_take_poses(amb_view_t *view, amb_reader_t body, const amb_payload_header_t *header);
// Takes the fields at the end of an entity record. With `replace`, the entity loses the fields that are not
// listed.
int amb_view_take_field_list(amb_view_t *view, amb_entity_t *entity, amb_reader_t *body, unsigned count,
                             bool replace);

// Before a field changes or goes: keeps its value for the unread events that need it. To a handler, a stale
// entity has no fields, since they may be older than the event.
void amb_view_keep_field(amb_view_t *view, const amb_entity_t *entity, uint32_t index);
// The same for all of them, before the entity leaves, goes stale or is restated.
void amb_view_keep_fields(amb_view_t *view, const amb_entity_t *entity);

// Saves the shown poses and voids the handles. On AMBIT_ENOMEM nothing has changed.
int amb_view_mark_stale(amb_view_t *view);
// Makes the stale entities leave, children first.
void amb_view_drop_stale(amb_view_t *view, ambit_leave_cause_t cause);
// Shows the gateway's pose of entities that are behind: all if `timed_out`, and otherwise those that were
// shown before a step back of the clock. AMBIT_ENOMEM.
int amb_view_stop_waiting(amb_view_t *view, bool timed_out);
// Frees the saved poses once no entity is stale or behind.
void amb_view_release_saved(amb_view_t *view);
void amb_view_free(amb_view_t *view);

// Passes a handle's new pose on to the event queue and the scene. AMBIT_ENOMEM.
int amb_view_publish(amb_view_t *view, uint32_t handle, uint32_t lead_us, int64_t header_time_ns);

static inline const amb_pose_state_t *amb_view_saved(const amb_view_t *view, const amb_entity_t *entity) {
    return &view->saved[entity->saved_index];
}

// The saved pose of an entity that is stale or behind, and otherwise its latest.
const amb_pose_state_t *amb_view_shown(const amb_view_t *view, const amb_entity_t *entity);
// The sampled fields that go with that pose, or NULL.
const amb_sampled_t *amb_view_sampled(const amb_view_t *view, const amb_entity_t *entity);
// A field of either kind. NULL only when there is no such field.
const uint8_t *amb_view_field(const amb_view_t *view, const amb_entity_t *entity, uint32_t index,
                              size_t *size);
ambit_pose_t amb_view_local_pose(const amb_view_t *view, const amb_entity_t *entity);
ambit_pose_t amb_view_absolute_pose(const amb_view_t *view, const amb_entity_t *entity);
// An ENTER, UPDATE or LEAVE event with the entity's present state.
ambit_client_event_t amb_view_describe(const amb_view_t *view, const amb_entity_t *entity,
                                       ambit_client_event_type_t type);
ambit_client_entity_t amb_view_entity(const amb_view_t *view, const amb_entity_t *entity);
bool amb_view_next_event(amb_view_t *view, ambit_client_event_t *event);

void amb_view_validate(const amb_view_t *view);

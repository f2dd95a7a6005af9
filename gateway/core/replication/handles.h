// The entities that one client has been sent, by the small handles that name them on the wire. A handle is
// used again only once the client is known to have its leave. A zeroed table is empty.
#pragma once

#include "base/array.h"

enum {
    HANDLE_UNCONFIRMED = 1,  // its entity record may not have arrived
    HANDLE_STALE_RECORD = 2, // it needs a new entity record, and gets no poses until then
    HANDLE_STALE_FIELDS = 4,
    HANDLE_CHILD = 8,     // as the client knows it
    HANDLE_LEAVING = 16,  // in this tick
    HANDLE_REPLACED = 32, // it leaves at once, because another entity needs its id or an ancestor's
    HANDLE_RETIRED = 64,  // it has left, but the client may not know yet
    HANDLE_RETYPED = 128, // it gets no field that it lacks before its new record, which has another kind
};

#define NO_HANDLE UINT32_MAX

// What a turn seldom reads of a handle.
typedef struct handle_details {
    uint64_t message_end; // in the stream, of its entity record or its leave
    uint32_t record_tick;
    uint32_t parent;                    // a handle, as the client knows it; or NO_HANDLE
    uint32_t held_fields, stale_fields; // by bit
    uint32_t based_fields;    // those of the stale ones that have an entry in the replica's `field_bases`
    uint32_t held_sampled;    // by bit: the sampled fields in its entity record
    uint32_t rest_tick;       // since when it rests as far as this client can tell; see sampled_masks.c
    uint8_t last_transferred; // of its large fields
    uint8_t leave_cause;      // these two are for HANDLE_LEAVING
    bool shows_last_state;
    bool has_held_events;
} handle_details_t;

typedef struct handles {
    // Side by side, by handle.
    handle_details_t *details;
    uint32_t *slot;       // in the client's view, or NO_SLOT for an entity that only appears for an event
    uint32_t *sent_tick;  // kept only while tiers or the budget put poses off
    uint32_t *entity;     // 0 if the handle is free or retired
    uint32_t *acked_tick; // the baseline: the client holds the pose of this tick, or of a later one
    uint8_t *state;
    uint8_t *interval; // of its tier, in ticks; 0 if that is to be worked out again
    uint32_t length, capacity;

    uint32_t held; // how many have an entity
    uint32_t lowest_free;
    amb_u32s_t retired;       // in the order of their leaves
    uint64_t first_leave_end; // the first one's message_end, copied to spare most ticks a cache miss
} handles_t;

// The lowest that is free. NO_HANDLE without memory, or when all AMB_MAX_HANDLES are taken.
uint32_t handles_add(handles_t *handles, uint32_t entity, uint32_t slot);
void handles_retire(handles_t *handles, uint32_t handle, uint64_t message_end);
// Frees the handles whose leaves lie within the first `delivered` bytes of the stream.
void handles_reclaim(handles_t *handles, uint64_t delivered);

void handles_free(handles_t *handles);

static inline void handles_list(const handles_t *handles, uint8_t states, amb_u32s_t *list) {
    amb_list_flagged(handles->state, handles->length, states, list);
}

// It searches the whole table.
static inline bool handles_hold(const handles_t *handles, uint32_t entity) {
    return entity && amb_find_u32(handles->entity, 0, handles->length, entity) < handles->length;
}

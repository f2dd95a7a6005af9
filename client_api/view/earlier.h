// What the view held at an EVENT that the game has yet to read. The view runs ahead of the queue of events,
// so a field that changes, or an entity that leaves, behind such an event is kept here for its handler. A
// zeroed one is empty.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "proto/limits.h"

enum { AMB_EARLIER_ENTITY = AMB_MAX_FIELDS }; // in place of a field's index: an ambit_client_entity_t

typedef struct amb_earlier_value {
    size_t until;    // it held for the events before this place in the queue
    size_t previous; // the place of the value before it in `values`, plus 1; or 0
    size_t at, size; // in `bytes`
    bool exists;
} amb_earlier_value_t;

typedef struct amb_earlier {
    AMB_ARRAY(amb_earlier_value_t) values;
    amb_map_t latest; // id and index to a place in `values`, plus 1
    amb_buffer_t bytes;
} amb_earlier_t;

// `value` is NULL for a field that did not exist. Nothing is kept if the value that held at `since`, the
// place of the newest EVENT, is here already. False without memory.
bool amb_earlier_keep(amb_earlier_t *earlier, uint64_t id, uint32_t index, const void *value, size_t size,
                      size_t since, size_t until);
// What held for the event at this place of the queue, or NULL if the view still holds that.
const amb_earlier_value_t *amb_earlier_find(const amb_earlier_t *earlier, uint64_t id, uint32_t index,
                                            size_t place);
void amb_earlier_clear(amb_earlier_t *earlier);
void amb_earlier_free(amb_earlier_t *earlier);

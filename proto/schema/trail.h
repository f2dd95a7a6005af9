// The way from an item down to the part that is being looked at, so that a fault can name the part:
// "field inventory[3].count".
#pragma once

#include "base/compiler.h"
#include "proto/schema/schema.h"

typedef struct amb_trail {
    const amb_item_t *item;
    ambit_schema_fault_t *fault; // may be NULL
    unsigned depth;
    struct {
        const char *member; // NULL for an element
        uint32_t index;     // UINT32_MAX stands for every element
    } steps[AMB_MAX_TYPE_DEPTH];
} amb_trail_t;

static inline void amb_trail_enter(amb_trail_t *trail, const char *member, uint32_t index) {
    trail->steps[trail->depth].member = member;
    trail->steps[trail->depth++].index = index;
}

static inline void amb_trail_leave(amb_trail_t *trail) {
    trail->depth--;
}

// Writes the part's name and then the text into the fault. Returns false.
bool amb_trail_fail(const amb_trail_t *trail, const char *format, ...) AMB_PRINTF(2, 3);

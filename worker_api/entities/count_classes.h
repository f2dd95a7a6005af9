// The classes (proto/count_class.h) of a world's counted entities, each under a number. A root without
// groups, which most entities are, has its kind plus 1 and needs no memory. 0 is no class.
#pragma once

#include "proto/count_class.h"
#include "worker_api/entities/store.h"

enum { AMB_FIRST_STORED_CLASS = AMBIT_MAX_KIND + 2 };

typedef struct amb_stored_class {
    uint64_t *words; // NULL while the number is free
    uint64_t hash;
    uint32_t size, references;
    bool has_groups;
} amb_stored_class_t;

typedef struct amb_count_classes {
    AMB_ARRAY(amb_stored_class_t) stored; // from AMB_FIRST_STORED_CLASS
    amb_u32s_t free;                      // has room for them all
    amb_map_t by_hash;                    // two classes with one hash only cost a row more
    amb_map_t named_groups;               // how many times the classes name each
} amb_count_classes_t;

// The class that a live entity has now, with a reference. 0 without memory, after which `named_groups` may be
// wrong.
uint32_t amb_count_classes_hold(amb_count_classes_t *classes, const amb_store_t *store, amb_slot_t slot);
void amb_count_classes_drop(amb_count_classes_t *classes, uint32_t number);
void amb_count_classes_free(amb_count_classes_t *classes);

// NULL for a root without groups.
static inline const amb_stored_class_t *amb_stored_class(const amb_count_classes_t *classes,
                                                         uint32_t number) {
    return number < AMB_FIRST_STORED_CLASS ? NULL : &classes->stored.items[number - AMB_FIRST_STORED_CLASS];
}

static inline uint64_t amb_class_hash(const uint64_t *words, size_t size) {
    uint64_t hash = size;
    for (size_t i = 0; i < size; i++)
        hash = amb_mix64(hash ^ words[i]) + i;
    return hash;
}

// A *class* is all that decides who may count an entity: the kind and the groups of each of its ancestors,
// root first, and then its own. It is a run of 64-bit words, in memory and on the worker link. Each member
// has a head word, then the groups that it is hidden from, then those that it is restricted to.
#pragma once

#include "proto/limits.h"

enum {
    AMB_MAX_CLASS_WORDS = (AMB_MAX_DEPTH + 1) * (1 + 2 * AMB_MAX_GROUPS),
    AMB_TRUSTED_GROUP = 0, // in a subscription and its classes: the group of the trusted clients alone
};

typedef struct amb_class_member {
    uint16_t kind;
    bool has_next;
    size_t hidden_count, only_count;
    const uint64_t *hidden, *only, *end;
} amb_class_member_t;

static inline uint64_t amb_class_head(uint16_t kind, size_t hidden_count, size_t only_count, bool has_next) {
    return kind | (uint64_t)hidden_count << 16 | (uint64_t)only_count << 24 | (uint64_t)has_next << 32;
}

// Of a class that is known to be whole.
static inline amb_class_member_t amb_class_member(const uint64_t *head) {
    size_t hidden_count = *head >> 16 & 0xff, only_count = *head >> 24 & 0xff;
    const uint64_t *hidden = head + 1, *only = hidden + hidden_count;
    return (amb_class_member_t){(uint16_t)*head,  *head >> 32 != 0, hidden_count, only_count, hidden, only,
                                only + only_count};
}

// The kind of the entity itself, for the class at words[first]. -1 unless it is whole and within the limits.
static inline int32_t amb_class_kind(const uint64_t *words, size_t count, size_t first) {
    for (size_t depth = 0; depth <= AMB_MAX_DEPTH && first < count; depth++) {
        uint64_t head = words[first];
        size_t hidden_count = head >> 16 & 0xff, only_count = head >> 24 & 0xff;
        first += 1 + hidden_count + only_count;
        if (head >> 33 || hidden_count > AMB_MAX_GROUPS || only_count > AMB_MAX_GROUPS || first > count)
            break;
        if (!(head >> 32))
            return (uint16_t)head;
    }
    return -1;
}

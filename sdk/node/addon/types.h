// The tables of the library's types that several files use, and the macros that write a table. A table's
// names are those of src/types.ts.
#pragma once

#include "sdk/node/addon/convert.h"

// Each gives the start of a member_t. `SELF` is the struct that the table describes.
#define SIZE_OF(member) sizeof(((SELF *)0)->member)
#define COUNTED_BY(count) .count_offset = offsetof(SELF, count), .count_size = SIZE_OF(count)
#define VALUE(key, kind, member) .name = (key), .type = &(kind), .offset = offsetof(SELF, member)
#define REQUIRED(key, kind, member) VALUE(key, kind, member), .is_required = true
#define POINTER(key, kind, member) VALUE(key, kind, member), .layout = LAYOUT_POINTER
#define CHARS(key, member) VALUE(key, TEXT, member), .layout = LAYOUT_CHARS, .capacity = SIZE_OF(member)
#define FIXED(key, kind, member, length)                                                                     \
    VALUE(key, kind, member), .layout = LAYOUT_FIXED, .capacity = (length)
#define INLINE(key, kind, member, count, most)                                                               \
    VALUE(key, kind, member), .layout = LAYOUT_INLINE, .capacity = (most), COUNTED_BY(count)
#define LIST(key, kind, member, count) VALUE(key, kind, member), .layout = LAYOUT_LIST, COUNTED_BY(count)

#define MEMBERS(...)                                                                                         \
    FORM_STRUCT, sizeof(SELF), .members = (const member_t[]) {                                               \
        __VA_ARGS__, {                                                                                       \
            0                                                                                                \
        }                                                                                                    \
    }
#define OPTIONS(...) MEMBERS(__VA_ARGS__), .is_strict = true
#define CHOICES(...)                                                                                         \
    FORM_ENUM, sizeof(int32_t), .choices = (const choice_t[]) {                                              \
        __VA_ARGS__, {                                                                                       \
            0                                                                                                \
        }                                                                                                    \
    }

// `prefix` leads from SELF to the claims.
#define CLAIMS_MEMBERS(prefix)                                                                               \
    {REQUIRED("player", ID, prefix player)}, {CHARS("world", prefix world)},                                 \
        {INLINE("groups", ID, prefix groups, prefix group_count, AMBIT_CLAIMS_MAX_GROUPS)},                  \
        {VALUE("start", VEC3, prefix start)}, {VALUE("maxRadiusM", F32, prefix max_radius_m)},               \
        {VALUE("freeFocus", BOOL, prefix free_focus)}, {VALUE("trusted", BOOL, prefix trusted)},             \
        {VALUE("counts", BOOL, prefix counts)}, {                                                            \
        INLINE("data", U8, prefix data, prefix data_size, AMBIT_CLAIMS_MAX_DATA_BYTES)                       \
    }

extern const type_t VEC3, BOX, POSE, CLAIMS;

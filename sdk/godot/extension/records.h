// The libraries' structs as Dictionaries. A record is a table of a struct's members, and ends with a zeroed
// one. The compiler gives each member's form and place, so a table cannot disagree with the header.
#pragma once

#include "sdk/godot/extension/native.h"

typedef enum form {
    FORM_BOOL,
    FORM_U8,
    FORM_U16,
    FORM_U32,
    FORM_I32,
    FORM_64_BITS, // an id from 2^63 up is negative in GDScript
    FORM_FLOAT,
    FORM_DOUBLE,
    FORM_TEXT,       // a pointer
    FORM_CHARACTERS, // an array
    FORM_POINT,      // a Vector3 from the origin. Three absolute numbers are read too
    FORM_DIRECTION,  // a Vector3
    FORM_VECTOR,     // a Vector3, kept in floats
    FORM_QUATERNION,
    FORM_BOX, // six absolute numbers: the least corner, and the greatest. An AABB from the origin is read too
    FORM_RECORD,
} form_t;

typedef struct member {
    const char *name;
    form_t form;
    size_t offset, size;             // for a list, the form and the size are an element's
    const struct member *record;     // of FORM_RECORD
    size_t count_offset, count_size; // of a list
    size_t capacity;                 // of a list that lies in the struct; 0 for one behind a pointer
} member_t;

// clang-format off
#define FORM_OF(value) _Generic((value), \
    bool: FORM_BOOL, uint8_t: FORM_U8, uint16_t: FORM_U16, uint32_t: FORM_U32, int32_t: FORM_I32, \
    uint64_t: FORM_64_BITS, int64_t: FORM_64_BITS, float: FORM_FLOAT, double: FORM_DOUBLE, \
    const char *: FORM_TEXT, char *: FORM_CHARACTERS, ambit_vec3_t: FORM_POINT, ambit_vec3f_t: FORM_VECTOR, \
    float *: FORM_QUATERNION, ambit_box_t: FORM_BOX, ambit_tier_t: FORM_RECORD)

#define OF(type, path) (((type *)0)->path)
#define NAMED_MEMBER(text, type, path) \
    {.name = (text), .form = FORM_OF(OF(type, path)), .offset = offsetof(type, path), .size = sizeof OF(type, path)}
#define LIST_PARTS(text, type, path, count, members) \
    .name = (text), .form = FORM_OF(*OF(type, path)), .offset = offsetof(type, path), .size = sizeof *OF(type, path), \
    .record = (members), .count_offset = offsetof(type, count), .count_size = sizeof OF(type, count)
#define NAMED_LIST(text, type, path, count, members) {LIST_PARTS(text, type, path, count, members)}

// These are for the struct that RECORD is defined as.
#define MEMBER(path) NAMED_MEMBER(#path, RECORD, path)
#define LIST(path, count) NAMED_LIST(#path, RECORD, path, count, NULL)
#define INNER_LIST(path, count, members) \
    {LIST_PARTS(#path, RECORD, path, count, members), .capacity = sizeof OF(RECORD, path) / sizeof *OF(RECORD, path)}
// clang-format on

extern const member_t CLAIMS[];

// Each read fills a struct, whose pointers then last as long as the call. A failure names the member.
int member_read(call_t *call, const member_t *member, const variant_t *variant, void *into);
// A key that is absent leaves its member alone. An unknown key is an error.
int record_read(call_t *call, const member_t *record, const variant_t *dictionary, void *into);
// An Array of Dictionaries.
int foci_read(call_t *call, const variant_t *list, ambit_narrow_focus_t **foci, size_t *count);

variant_t record_write(const native_t *self, const member_t *record, const void *from);
// Adds `transform`, and the pose as it is: `absolute` for a root's position, and `rotation`.
void pose_write(const native_t *self, variant_t *dictionary, const ambit_pose_t *pose, bool is_root);

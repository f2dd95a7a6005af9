// Values between JavaScript and C, by tables of their types. Reading checks every value's type and range, and
// names the one that is wrong. What a value means is for the library to check.
#pragma once

#include "sdk/node/addon/call.h"

typedef enum form {
    FORM_BOOL,
    FORM_WHOLE, // unsigned, as a number
    FORM_ID,    // 64 bits, as a bigint
    FORM_TIME,  // the same with a sign
    FORM_REAL,
    FORM_TEXT, // a pointer
    FORM_ENUM, // as a string
    FORM_STRUCT,
} form_t;

typedef struct choice {
    const char *name;
    int32_t value;
} choice_t;

typedef struct member member_t;

// Both lists end with a zeroed one.
typedef struct type {
    form_t form;
    size_t size;
    const char *array_name; // of the typed array that may stand for an array of these, or NULL
    napi_typedarray_type array;
    const choice_t *choices;
    const member_t *members;
    bool is_strict; // a property that is no member is a mistake
} type_t;

typedef enum layout {
    LAYOUT_VALUE,
    LAYOUT_POINTER,
    LAYOUT_CHARS,  // a text within the struct
    LAYOUT_FIXED,  // exactly `capacity` elements
    LAYOUT_INLINE, // up to `capacity`, with a count
    LAYOUT_LIST,   // a pointer and a count
} layout_t;

struct member {
    const char *name;
    const type_t *type;
    size_t offset;
    layout_t layout;
    size_t capacity, count_offset, count_size;
    bool is_in_threes; // the count is of groups of three elements
    bool is_required;  // otherwise `undefined` leaves the member as it is
};

typedef struct array {
    void *items;
    size_t count;
} array_t;

extern const type_t BOOL, U8, U16, U32, COUNT, SIZE, ID, TIME, F32, F64, TEXT;

bool is_undefined(call_t *call, napi_value value);
bool is_typed_array(call_t *call, napi_value value);
void read_value(call_t *call, napi_value value, const char *name, const type_t *type, void *into);
// Copies an array or a typed array.
array_t read_array(call_t *call, napi_value value, const char *name, const type_t *element);
// The same, but leaves a typed array where it is. A getter could free it, so read no object after this.
array_t borrow_array(call_t *call, napi_value value, const char *name, const type_t *element);

napi_value make_value(call_t *call, const type_t *type, const void *from);
// Bytes become a Uint8Array.
napi_value make_array(call_t *call, const type_t *element, const void *items, size_t count);
napi_value make_text(call_t *call, const char *text);
napi_value make_object(call_t *call);
void put(call_t *call, napi_value object, const char *name, napi_value value);
void put_member(call_t *call, napi_value object, const member_t *member, const void *from);

// A call's arguments, by their place.

void *argument(call_t *call, size_t place, const char *name, const type_t *type);
bool has_argument(call_t *call, size_t place);
bool bool_argument(call_t *call, size_t place, const char *name);
uint32_t u32_argument(call_t *call, size_t place, const char *name);
uint64_t id_argument(call_t *call, size_t place, const char *name);
float f32_argument(call_t *call, size_t place, const char *name);
// These give 0, NULL or nothing for `undefined`.
uint64_t optional_id(call_t *call, size_t place, const char *name);
const char *optional_text(call_t *call, size_t place, const char *name);
array_t optional_bytes(call_t *call, size_t place, const char *name);

#include "sdk/godot/extension/records.h"

#include "sdk/godot/extension/poses.h"

#include <string.h>

#define RECORD ambit_claims_t
const member_t CLAIMS[] = {MEMBER(player),
                           MEMBER(world),
                           MEMBER(start),
                           MEMBER(max_radius_m),
                           MEMBER(free_focus),
                           MEMBER(trusted),
                           MEMBER(counts),
                           INNER_LIST(groups, group_count, NULL),
                           INNER_LIST(data, data_size, NULL),
                           {0}};
#undef RECORD

#define RECORD ambit_narrow_focus_t
static const member_t FOCUS[] = {
    NAMED_MEMBER("kind", RECORD, focus.kind),
    NAMED_MEMBER("entity", RECORD, focus.entity),
    NAMED_MEMBER("center", RECORD, focus.center),
    NAMED_MEMBER("radius_m", RECORD, focus.radius_m),
    NAMED_MEMBER("box", RECORD, focus.box),
    {.name = "direction", .form = FORM_DIRECTION, .offset = offsetof(RECORD, direction)},
    MEMBER(half_angle_rad),
    MEMBER(interval),
    LIST(kinds, kind_count),
    {0}};
#undef RECORD

static int refuse(call_t *call, const member_t *member, const variant_t *variant, const char *wanted) {
    char text[80];
    variant_print(variant, text, sizeof text);
    for (char *at = text; *at; at++) // the cut may have split a character
        if (*at < ' ' || *at > '~')
            *at = '?';
    return call_fail(call, AMBIT_EINVAL, "%s is %s, but must be %s", member->name, text, wanted);
}

static bool read_number(const variant_t *variant, double *number) {
    const double *real = variant_peek(variant, TYPE(FLOAT));
    const int64_t *whole = variant_peek(variant, TYPE(INT));
    *number = real ? *real : whole ? (double)*whole : 0;
    return real || whole;
}

static bool read_numbers(const variant_t *list, void *into, int64_t count) {
    double numbers[6];
    bool is_good = variant_length(list) == count;
    for (int64_t i = 0; is_good && i < count; i++) {
        variant_t element = variant_at(list, i);
        is_good = read_number(&element, &numbers[i]);
        variant_free(element);
    }
    if (is_good)
        memcpy(into, numbers, (size_t)count * sizeof *numbers);
    return is_good;
}

// Both platforms are little-endian, so the low bytes are the narrower number.
static int read_whole(call_t *call, const member_t *member, const variant_t *variant, void *into) {
    static const struct {
        int64_t least, most;
        const char *text;
    } RANGES[] = {
        [FORM_U8] = {0, UINT8_MAX, "an int from 0 to 255"},
        [FORM_U16] = {0, UINT16_MAX, "an int from 0 to 65535"},
        [FORM_U32] = {0, UINT32_MAX, "an int from 0 to 4294967295"},
        [FORM_I32] = {INT32_MIN, INT32_MAX, "an int of 32 bits"},
        [FORM_64_BITS] = {INT64_MIN, INT64_MAX, "an int"},
    };
    const int64_t *whole = variant_peek(variant, TYPE(INT));
    if (!whole || *whole < RANGES[member->form].least || *whole > RANGES[member->form].most)
        return refuse(call, member, variant, RANGES[member->form].text);
    memcpy(into, whole, member->size);
    return 0;
}

static int read_text(call_t *call, const member_t *member, const variant_t *variant, void *into) {
    if (variant_type(variant) != TYPE(STRING) && variant_type(variant) != TYPE(STRING_NAME))
        return refuse(call, member, variant, "a String");
    size_t size = variant_print(variant, NULL, 0) + 1;
    if (member->form == FORM_CHARACTERS && size > member->size)
        return call_fail(call, AMBIT_ELIMIT, "%s has %u bytes, and the limit is %u", member->name,
                         (unsigned)size - 1, (unsigned)member->size - 1);
    char *text = member->form == FORM_CHARACTERS ? into : call_allocate(call, size, 1);
    if (!text)
        return AMBIT_ENOMEM;
    variant_print(variant, text, size);
    if (member->form == FORM_TEXT)
        *(const char **)into = text;
    return 0;
}

static int read_place(call_t *call, const member_t *member, const variant_t *variant, void *into) {
    bool is_box = member->form == FORM_BOX;
    const ambit_vec3f_t *vectors = variant_peek(variant, is_box ? TYPE(AABB) : TYPE(VECTOR3));
    ambit_vec3_t *corners = into;
    if (vectors) {
        corners[0] = ambit_point_from_render(call->self->origin, vectors[0]);
        if (is_box)
            corners[1] = ambit_point_from_render(corners[0], vectors[1]);
    } else if (!read_numbers(variant, into, is_box ? 6 : 3)) {
        return refuse(call, member, variant,
                      is_box ? "an AABB or six numbers" : "a Vector3 or three numbers");
    }
    return 0;
}

static int copy_as(call_t *call, const member_t *member, const variant_t *variant,
                   GDExtensionVariantType type, const char *wanted, void *into, size_t size) {
    const void *value = variant_peek(variant, type);
    if (!value)
        return refuse(call, member, variant, wanted);
    memcpy(into, value, size);
    return 0;
}

static int read_one(call_t *call, const member_t *member, const variant_t *variant, void *into) {
    double number;
    ambit_vec3f_t vector = {0};
    int error;
    switch (member->form) {
    case FORM_BOOL:
        return copy_as(call, member, variant, TYPE(BOOL), "a bool", into, sizeof(bool));
    case FORM_FLOAT:
    case FORM_DOUBLE:
        if (!read_number(variant, &number))
            return refuse(call, member, variant, "a number");
        if (member->form == FORM_FLOAT)
            *(float *)into = (float)number;
        else
            *(double *)into = number;
        return 0;
    case FORM_TEXT:
    case FORM_CHARACTERS:
        return read_text(call, member, variant, into);
    case FORM_POINT:
    case FORM_BOX:
        return read_place(call, member, variant, into);
    case FORM_DIRECTION:
        error = copy_as(call, member, variant, TYPE(VECTOR3), "a Vector3", &vector, sizeof vector);
        *(ambit_vec3_t *)into = (ambit_vec3_t){vector.x, vector.y, vector.z};
        return error;
    case FORM_VECTOR:
        return copy_as(call, member, variant, TYPE(VECTOR3), "a Vector3", into, sizeof vector);
    case FORM_QUATERNION:
        return copy_as(call, member, variant, TYPE(QUATERNION), "a Quaternion", into, 4 * sizeof(float));
    case FORM_RECORD:
        return record_read(call, member->record, variant, into);
    default:
        return read_whole(call, member, variant, into);
    }
}

static int read_elements(call_t *call, const member_t *member, const variant_t *list, size_t count,
                         uint8_t *into) {
    if (count && member->form == FORM_U8 && variant_type(list) == TYPE(PACKED_BYTE_ARRAY)) {
        memcpy(into, variant_bytes(list), count);
        return 0;
    }
    int error = 0;
    for (size_t i = 0; !error && i < count; i++) {
        variant_t element = variant_at(list, (int64_t)i);
        error = read_one(call, member, &element, into + i * member->size);
        variant_free(element);
    }
    return error;
}

int member_read(call_t *call, const member_t *member, const variant_t *variant, void *into) {
    uint8_t *place = (uint8_t *)into + member->offset;
    if (!member->count_size)
        return read_one(call, member, variant, place);
    int64_t count = variant_length(variant), most = member->capacity ? (int64_t)member->capacity : INT32_MAX;
    if (count < 0)
        return refuse(call, member, variant, "an array");
    if (count > most)
        return call_fail(call, AMBIT_ELIMIT, "%s has %.0f elements, and the limit is %.0f", member->name,
                         (double)count, (double)most);
    uint8_t *elements = member->capacity ? place : call_allocate(call, (size_t)count, member->size);
    if (!elements)
        return AMBIT_ENOMEM;
    if (!member->capacity)
        *(void **)place = elements;
    memcpy((uint8_t *)into + member->count_offset, &count, member->count_size);
    return read_elements(call, member, variant, (size_t)count, elements);
}

static int read_entry(call_t *call, const member_t *record, const variant_t *dictionary, const variant_t *key,
                      void *into) {
    char name[64];
    variant_print(key, name, sizeof name);
    while (record->name && strcmp(record->name, name) != 0)
        record++;
    if (!record->name)
        return refuse(call, &(member_t){.name = "a key"}, key, "one that the manual lists for this call");
    variant_t value = variant_get(dictionary, key);
    int error = member_read(call, record, &value, into);
    variant_free(value);
    return error;
}

int record_read(call_t *call, const member_t *record, const variant_t *dictionary, void *into) {
    if (variant_type(dictionary) != TYPE(DICTIONARY))
        return refuse(call, &(member_t){.name = "a value"}, dictionary, "a Dictionary");
    variant_t keys = variant_keys(dictionary);
    int error = 0;
    for (int64_t i = 0, count = variant_length(&keys); !error && i < count; i++) {
        variant_t key = variant_at(&keys, i);
        error = read_entry(call, record, dictionary, &key, into);
        variant_free(key);
    }
    variant_free(keys);
    return error;
}

int foci_read(call_t *call, const variant_t *list, ambit_narrow_focus_t **foci, size_t *count) {
    struct foci {
        ambit_narrow_focus_t *items;
        size_t count;
    } read = {0};
    const member_t member = {.name = "foci",
                             .form = FORM_RECORD,
                             .size = sizeof **foci,
                             .record = FOCUS,
                             .count_offset = offsetof(struct foci, count),
                             .count_size = sizeof read.count};
    int error = member_read(call, &member, list, &read);
    *foci = read.items;
    *count = read.count;
    return error;
}

static variant_t write_one(const native_t *self, const member_t *member, const void *from) {
    int64_t whole = 0;
    double numbers[6];
    ambit_vec3f_t vector;
    switch (member->form) {
    case FORM_BOOL:
        return variant_of_bool(*(const bool *)from);
    case FORM_I32:
        return variant_of_int(*(const int32_t *)from);
    case FORM_FLOAT:
        numbers[0] = *(const float *)from;
        return variant_of(TYPE(FLOAT), numbers);
    case FORM_DOUBLE:
        return variant_of(TYPE(FLOAT), from);
    case FORM_TEXT:
        return variant_of_text(*(const char *const *)from);
    case FORM_CHARACTERS:
        return variant_of_text(from);
    case FORM_POINT:
        vector = ambit_point_to_render(self->origin, *(const ambit_vec3_t *)from);
        return variant_of(TYPE(VECTOR3), &vector);
    case FORM_BOX:
        memcpy(numbers, from, sizeof numbers);
        return variant_of_doubles(numbers, 6);
    default: // no struct that a library fills has the other forms
        memcpy(&whole, from, member->size);
        return variant_of_int(whole);
    }
}

static variant_t write_member(const native_t *self, const member_t *member, const uint8_t *from) {
    const uint8_t *place = from + member->offset;
    if (!member->count_size)
        return write_one(self, member, place);
    size_t count = 0;
    memcpy(&count, from + member->count_offset, member->count_size);
    const uint8_t *elements = member->capacity ? place : *(const uint8_t *const *)place;
    if (member->form == FORM_U8)
        return variant_of_bytes(elements, count);
    variant_t list = variant_empty(TYPE(ARRAY));
    for (size_t i = 0; i < count; i++)
        variant_append(&list, write_one(self, member, elements + i * member->size));
    return list;
}

variant_t record_write(const native_t *self, const member_t *record, const void *from) {
    variant_t dictionary = variant_empty(TYPE(DICTIONARY));
    for (const member_t *member = record; member->name; member++)
        variant_put(&dictionary, member->name, write_member(self, member, from));
    return dictionary;
}

void pose_write(const native_t *self, variant_t *dictionary, const ambit_pose_t *pose, bool is_root) {
    transform_t transform =
        transform_from_pose(self->rotation, pose, is_root ? self->origin : (ambit_vec3_t){0});
    variant_put(dictionary, "transform", variant_of(TYPE(TRANSFORM3D), &transform));
    variant_put(dictionary, "rotation", variant_of(TYPE(VECTOR4), pose->rotation));
    const double position[] = {pose->position.x, pose->position.y, pose->position.z};
    if (is_root)
        variant_put(dictionary, "absolute", variant_of_doubles(position, 3));
}

// Changing bytes at random mostly breaks a protobuf message, and the link then ends at once. Most of the
// time this changes, adds or drops one value inside a frame instead, also inside a relayed letter, which
// takes the fuzzer to the code behind the parser.
#include "tests/fuzz/support/frames.h"

#include "proto/handover.pb-c.h"

#include <float.h>

enum { MAX_RECORDS = 256, MAX_KNOWN = 512, SCRATCH_BYTES = 1 << 20, MAX_ADDED_ITEMS = 70 };

#define ONE_OF(array) (array)[below(sizeof(array) / sizeof *(array))]

// libFuzzer has it. A replay never mutates.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) __attribute__((weak));

static uint64_t luck;
static amb_arena_t frame_arena, letter_arena;
static size_t scratch_used;
// Sessions, seats and epochs cannot be guessed, so those that pass by are kept for use elsewhere.
static uint64_t known[MAX_KNOWN];

static size_t below(size_t bound) {
    return (size_t)(amb_mix64(++luck) % bound);
}

// Zeroed, and good until the next frame.
static void *scratch(size_t size) {
    static uint64_t words[SCRATCH_BYTES / sizeof(uint64_t)];
    size_t start = scratch_used;
    scratch_used += size / sizeof *words + 1;
    EXPECT(scratch_used <= sizeof words / sizeof *words);
    return memset(words + start, 0, size);
}

static size_t item_size(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    default:
        return sizeof(uint32_t);
    }
}

static uint64_t some_integer(uint64_t old) {
    static const uint64_t ordinary[] = {0, E, F, 3, 4, PLAYER, AVATAR};
    static const uint64_t extreme[] = {
        16, 31, 32, 256, (uint64_t)AMBIT_EREPLACED, UINT32_MAX, INT64_MAX, (uint64_t)INT64_MIN, UINT64_MAX};
    if (old > UINT32_MAX)
        known[amb_mix64(old) % MAX_KNOWN] = old;
    const uint64_t choices[] = {ONE_OF(ordinary), ONE_OF(ordinary), ONE_OF(extreme), old + below(5) - 2,
                                ONE_OF(known)};
    return ONE_OF(choices);
}

static double some_real(void) {
    static const double reals[] = {0,   -1,   0.5,  60,      100,     1e4,      1e-40,     7e7,
                                   2e9, -3e9, 1e15, FLT_MAX, DBL_MAX, INFINITY, -INFINITY, NAN};
    return ONE_OF(reals);
}

static char *some_text(void) {
    static char *const texts[] = {"",      "default", "default", "other",  "default/1", "default/*",
                                  "first", "second",  "third",   "\n%s\"", "\xff"};
    return ONE_OF(texts);
}

static void change_bytes(ProtobufCBinaryData *bytes) {
    if (bytes->len && below(2))
        bytes->len = LLVMFuzzerMutate(bytes->data, bytes->len, bytes->len);
    else
        *bytes = (ProtobufCBinaryData){below(4) ? below(40) : below(300), scratch(300)};
}

static void change_message(ProtobufCMessage *message);

// With the members that come first, which say what a message is about.
static ProtobufCMessage *make_message(const ProtobufCMessageDescriptor *type);

static void change_item(const ProtobufCFieldDescriptor *field, void *item) {
    if (field->type == PROTOBUF_C_TYPE_MESSAGE && *(ProtobufCMessage **)item)
        change_message(*(ProtobufCMessage **)item);
    else if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        *(ProtobufCMessage **)item = make_message(field->descriptor);
    else if (field->type == PROTOBUF_C_TYPE_STRING)
        *(char **)item = some_text();
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        change_bytes(item);
    else if (field->type == PROTOBUF_C_TYPE_DOUBLE)
        *(double *)item = some_real();
    else if (field->type == PROTOBUF_C_TYPE_FLOAT)
        *(float *)item = (float)some_real();
    else if (item_size(field->type) == sizeof(uint64_t))
        *(uint64_t *)item = some_integer(*(uint64_t *)item);
    else
        *(uint32_t *)item = (uint32_t)some_integer(*(uint32_t *)item);
}

// Now and then so many that a limit is passed.
static void add_items(const ProtobufCFieldDescriptor *field, char **items, size_t *count) {
    size_t size = item_size(field->type), added = below(16) ? 1 : 1 + below(MAX_ADDED_ITEMS);
    char *grown = scratch((*count + added) * size), *first_new = grown + *count * size;
    if (*count)
        memcpy(grown, *items, *count * size);
    if (*count && below(2))
        memcpy(first_new, grown + below(*count) * size, size);
    else
        change_item(field, first_new);
    for (size_t i = 1; i < added; i++)
        memcpy(first_new + i * size, first_new, size);
    *items = grown;
    *count += added;
}

static void change_list(const ProtobufCFieldDescriptor *field, char **items, size_t *count) {
    size_t size = item_size(field->type);
    if (!*count || !below(6))
        add_items(field, items, count);
    else if (!below(8))
        --*count;
    else if (!below(8))
        memmove(*items + below(*count) * size, *items + below(*count) * size, size);
    else
        change_item(field, *items + below(*count) * size);
}

static void change_field(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    void *member = (char *)message + field->offset, *quantifier = (char *)message + field->quantifier_offset;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(uint32_t *)quantifier != field->id) {
        *(uint32_t *)quantifier = field->id;
        *(void **)member = make_message(field->descriptor);
    } else if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        change_list(field, member, quantifier);
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE && !below(16)) {
        *(void **)member = NULL;
    } else {
        change_item(field, member);
    }
}

static ProtobufCMessage *make_message(const ProtobufCMessageDescriptor *type) {
    ProtobufCMessage *message = scratch(type->sizeof_message);
    type->message_init(message);
    for (unsigned i = 0; i < type->n_fields; i++)
        if (i < 3 || !below(4))
            change_field(message, &type->fields[i]);
    return message;
}

static void change_letter(ProtobufCBinaryData *body, const ProtobufCMessageDescriptor *type) {
    ProtobufCMessage *letter = amb_unpack(&letter_arena, type, body->data, body->len);
    if (letter)
        change_message(letter);
    else
        letter = make_message(type);
    body->data = scratch(protobuf_c_message_get_packed_size(letter));
    body->len = protobuf_c_message_pack(letter, body->data);
}

static bool holds_messages(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return *(const uint32_t *)quantifier == field->id;
    return field->type == PROTOBUF_C_TYPE_MESSAGE && field->label == PROTOBUF_C_LABEL_REPEATED &&
           *(const size_t *)quantifier;
}

// The bytes in which a message carries another one, or NULL.
static ProtobufCBinaryData *find_letter(ProtobufCMessage *message, const ProtobufCMessageDescriptor **type) {
    if (message->descriptor == &amb__link__relay__descriptor) {
        *type = &amb__handover__letter__descriptor;
        return below(8) ? &((Amb__Link__Relay *)message)->body : NULL;
    }
    *type = &amb__link__member__descriptor;
    Amb__Link__Roster *roster = (Amb__Link__Roster *)message;
    return message->descriptor == &amb__link__roster__descriptor && roster->n_members && below(4)
               ? &roster->members[below((unsigned)roster->n_members)]
               : NULL;
}

// Most of what matters lies deep, so a member that leads there is preferred.
static void change_message(ProtobufCMessage *message) {
    static bool in_letter;
    const ProtobufCMessageDescriptor *type = message->descriptor, *letter_type = NULL;
    ProtobufCBinaryData *letter = in_letter ? NULL : find_letter(message, &letter_type);
    if (letter) {
        in_letter = true;
        change_letter(letter, letter_type);
        in_letter = false;
        return;
    }
    const ProtobufCFieldDescriptor *field = NULL;
    for (unsigned tries = type->n_fields * (below(5) ? 4 : 0) + (type->n_fields > 0); tries--;)
        if (holds_messages(message, field = &type->fields[below(type->n_fields)]))
            break;
    if (field)
        change_field(message, field);
}

static void append_changed(amb_buffer_t *output, const fuzz_record_t *record,
                           const ProtobufCMessageDescriptor *type) {
    amb_buffer_t frame = {0};
    ProtobufCMessage *message = amb_unpack(&frame_arena, type, record->bytes, record->size);
    scratch_used = 0;
    if (!message)
        return;
    change_message(message);
    if (!amb_append_frame(&frame, message) && frame.count <= UINT16_MAX)
        append_record(output, record->action, frame.items + AMB_FRAME_HEADER_BYTES,
                      frame.count - AMB_FRAME_HEADER_BYTES);
    amb_array_free(&frame);
}

size_t mutate_frames(uint8_t *data, size_t size, size_t capacity, unsigned seed,
                     const ProtobufCMessageDescriptor *type) {
    fuzz_record_t records[MAX_RECORDS];
    size_t count = 0;
    luck = (uint64_t)seed << 32;
    for (amb_reader_t input = amb_reader(data, size);
         count < MAX_RECORDS && next_record(&input, &records[count]);)
        count++;
    if (!count || !below(8))
        return LLVMFuzzerMutate(data, size, capacity);

    // Now and then a frame is also put in another's place, sent twice, or sent in another way.
    if (!below(8))
        records[below(count)] = records[below(count)];
    if (!below(8))
        records[below(count)].action = (uint8_t)below(UINT8_MAX + 1);
    amb_buffer_t output = {0};
    for (size_t i = 0; i < count; i++) {
        bool changed = below(count) < 2;
        if (!changed || !below(4))
            append_record(&output, records[i].action, records[i].bytes, records[i].size);
        if (changed)
            append_changed(&output, &records[i], type);
    }
    if (output.count && output.count <= capacity)
        memcpy(data, output.items, size = output.count);
    amb_array_free(&output);
    return size;
}

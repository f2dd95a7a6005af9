// Changing bytes at random mostly breaks a protobuf message, and the link then ends at once. Most of the
// time this changes one value inside a frame instead, which takes the fuzzer to the code behind the parser.
#include "tests/fuzz/support/bystanders.h"

#include <float.h>

enum { MAX_RECORDS = 256 };

// libFuzzer has it. A replay never mutates.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) __attribute__((weak));

static uint64_t luck;

static size_t below(size_t bound) {
    return (size_t)(amb_mix64(++luck) % bound);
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

static void change_message(ProtobufCMessage *message);

static void change_item(const ProtobufCFieldDescriptor *field, void *item) {
    static const double reals[] = {0,    -1,      0.5,     60,       1e4,       7e7, -3e9,
                                   1e15, FLT_MAX, DBL_MAX, INFINITY, -INFINITY, NAN};
    static const uint64_t integers[] = {
        0, E, F, 3, 4, PLAYER, AVATAR, 31, 32, 256, UINT32_MAX, INT64_MAX, (uint64_t)INT64_MIN, UINT64_MAX};
    static char *const texts[] = {"",      "default", "other", "default/1", "default/*",
                                  "first", "second",  "third", "\n%s"};
    double real = reals[below(sizeof reals / sizeof *reals)];
    uint64_t integer = integers[below(sizeof integers / sizeof *integers)];
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        if (*(ProtobufCMessage **)item)
            change_message(*(ProtobufCMessage **)item);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        *(char **)item = texts[below(sizeof texts / sizeof *texts)];
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        ProtobufCBinaryData *bytes = item;
        bytes->len = bytes->len ? LLVMFuzzerMutate(bytes->data, bytes->len, bytes->len) : 0;
    } else if (field->type == PROTOBUF_C_TYPE_DOUBLE) {
        *(double *)item = real;
    } else if (field->type == PROTOBUF_C_TYPE_FLOAT) {
        *(float *)item = (float)real;
    } else if (item_size(field->type) == sizeof(uint64_t)) {
        *(uint64_t *)item = below(4) ? integer : *(uint64_t *)item + below(3) - 1;
    } else {
        *(uint32_t *)item = (uint32_t)integer;
    }
}

// False when the field holds nothing to change.
static bool change_field(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    char *member = (char *)message + field->offset, *quantifier = (char *)message + field->quantifier_offset;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(uint32_t *)quantifier != field->id)
        return false;
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        if (field->type == PROTOBUF_C_TYPE_MESSAGE && !below(16))
            *(void **)member = NULL;
        change_item(field, member);
        return true;
    }
    size_t *count = (size_t *)quantifier, size = item_size(field->type);
    if (!*count)
        return false;
    char *item = *(char **)member + below(*count) * size;
    if (!below(8))
        --*count;
    else if (!below(8))
        memmove(item, *(char **)member + below(*count) * size, size);
    else
        change_item(field, item);
    return true;
}

static void change_message(ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    for (unsigned tries = 0; tries < 4 * type->n_fields; tries++)
        if (change_field(message, &type->fields[below(type->n_fields)]))
            return;
}

static void append_changed(amb_buffer_t *output, const fuzz_record_t *record,
                           const ProtobufCMessageDescriptor *type) {
    amb_arena_t arena = {0};
    amb_buffer_t frame = {0};
    ProtobufCMessage *message = amb_unpack(&arena, type, record->bytes, record->size);
    if (message) {
        change_message(message);
        MUST(amb_append_frame(&frame, message));
        append_record(output, record->action, frame.items + AMB_FRAME_HEADER_BYTES,
                      frame.count - AMB_FRAME_HEADER_BYTES);
    }
    amb_array_free(&frame);
    amb_arena_free(&arena);
}

size_t mutate_frames(uint8_t *data, size_t size, size_t capacity, unsigned seed,
                     const ProtobufCMessageDescriptor *type) {
    fuzz_record_t records[MAX_RECORDS];
    size_t count = 0;
    luck = (uint64_t)seed << 32;
    for (amb_reader_t input = amb_reader(data, size);
         count < MAX_RECORDS && next_record(&input, &records[count]);)
        count++;
    if (!count || !below(5))
        return LLVMFuzzerMutate(data, size, capacity);

    // Now and then a frame is also put in another's place.
    if (!below(4))
        records[below(count)] = records[below(count)];
    amb_buffer_t output = {0};
    for (size_t i = 0; i < count; i++) {
        if (below(count) < 2)
            append_changed(&output, &records[i], type);
        else
            append_record(&output, records[i].action, records[i].bytes, records[i].size);
    }
    if (output.count && output.count <= capacity)
        memcpy(data, output.items, size = output.count);
    amb_array_free(&output);
    return size;
}

// Frames of the worker link, and the arena that their messages are unpacked into.
#include "proto/worker_link.h"

#include "base/bytes.h"
#include "base/compiler.h"

#include <stdalign.h>

enum { FIRST_BLOCK_BYTES = 16 * 1024, MAX_RETAINED_BYTES = 16 * 1024 * 1024 };

struct amb_arena_block {
    struct amb_arena_block *older;
    size_t used, capacity;
    alignas(AMB_MAX_ALIGNMENT) uint8_t bytes[];
};

int amb_append_frame(amb_buffer_t *output, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    if (size > AMB_MAX_FRAME_BYTES)
        return AMBIT_ELIMIT;
    if (!amb_array_reserve(output, output->count + AMB_FRAME_HEADER_BYTES + size))
        return AMBIT_ENOMEM;
    amb_writer_t header = amb_writer(output->items + output->count, AMB_FRAME_HEADER_BYTES);
    amb_write_u32(&header, (uint32_t)size);
    output->count += AMB_FRAME_HEADER_BYTES;
    output->count += protobuf_c_message_pack(message, output->items + output->count);
    return 0;
}

int amb_peek_frame(const uint8_t *bytes, size_t available, size_t max_size, size_t *size) {
    amb_reader_t reader = amb_reader(bytes, available);
    *size = amb_read_u32(&reader);
    if (*size > max_size)
        return AMBIT_ELIMIT;
    return !reader.failed && *size <= amb_reader_left(&reader);
}

static bool add_block(amb_arena_t *arena, size_t wanted) {
    size_t capacity = wanted + arena->total / 2 + FIRST_BLOCK_BYTES;
    if (capacity > AMB_MAX_UNPACKED_BYTES - arena->total)
        capacity = AMB_MAX_UNPACKED_BYTES - arena->total;
    if (capacity < wanted)
        return false;
    struct amb_arena_block *block = malloc(sizeof *block + capacity);
    if (!block)
        return false;
    *block = (struct amb_arena_block){.older = arena->blocks, .capacity = capacity};
    arena->blocks = block;
    arena->total += capacity;
    return true;
}

static void *arena_allocate(void *context, size_t size) {
    amb_arena_t *arena = context;
    if (size > AMB_MAX_UNPACKED_BYTES)
        return NULL;
    size = (size + AMB_MAX_ALIGNMENT - 1) / AMB_MAX_ALIGNMENT * AMB_MAX_ALIGNMENT;
    if ((!arena->blocks || size > arena->blocks->capacity - arena->blocks->used) && !add_block(arena, size))
        return NULL;
    arena->blocks->used += size;
    return arena->blocks->bytes + arena->blocks->used - size;
}

static void arena_release(void *context, void *memory) {
    (void)context;
    (void)memory;
}

// One block that would have held the last message replaces several, so steady traffic allocates nothing.
static void arena_reset(amb_arena_t *arena) {
    size_t total = arena->total;
    if (!arena->blocks)
        return;
    arena->blocks->used = 0;
    if (!arena->blocks->older && total <= 2 * MAX_RETAINED_BYTES)
        return;
    amb_arena_free(arena);
    if (total <= MAX_RETAINED_BYTES)
        add_block(arena, total);
}

void *amb_unpack(amb_arena_t *arena, const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                 size_t size) {
    arena_reset(arena);
    ProtobufCAllocator allocator = {arena_allocate, arena_release, arena};
    return protobuf_c_message_unpack(type, &allocator, size, bytes);
}

void amb_arena_free(amb_arena_t *arena) {
    while (arena->blocks) {
        struct amb_arena_block *older = arena->blocks->older;
        free(arena->blocks);
        arena->blocks = older;
    }
    arena->total = 0;
}

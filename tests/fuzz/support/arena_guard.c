// Frames are unpacked into an arena, where ASan cannot see a read past the end of a column. This puts a
// poisoned gap after each piece.
#include <protobuf-c/protobuf-c.h>
#include <sanitizer/asan_interface.h>

enum { GAP_BYTES = 64 };

static void *allocate_with_gap(void *context, size_t size) {
    ProtobufCAllocator *arena = context;
    char *piece = arena->alloc(arena->allocator_data, size + GAP_BYTES);
    if (piece) {
        ASAN_POISON_MEMORY_REGION(piece, size + GAP_BYTES);
        ASAN_UNPOISON_MEMORY_REGION(piece, size);
    }
    return piece;
}

static void release(void *context, void *piece) {
    ProtobufCAllocator *arena = context;
    arena->free(arena->allocator_data, piece);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
ProtobufCMessage *__real_protobuf_c_message_unpack(const ProtobufCMessageDescriptor *type,
                                                   ProtobufCAllocator *allocator, size_t size,
                                                   const uint8_t *bytes);

ProtobufCMessage *__wrap_protobuf_c_message_unpack(const ProtobufCMessageDescriptor *type,
                                                   ProtobufCAllocator *arena, size_t size,
                                                   const uint8_t *bytes) {
    return __real_protobuf_c_message_unpack(type, &(ProtobufCAllocator){allocate_with_gap, release, arena},
                                            size, bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

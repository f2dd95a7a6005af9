// Listens in on the simulated links.
#include "tests/golden/link/recording.h"

#include "proto/handover.pb-c.h"

typedef struct listener {
    const sim_worker_t *worker;
    int descriptor;
    bool to_gateway;
    wiretap_t tap;
} listener_t;

static recording_t *tapped;
static AMB_ARRAY(listener_t) listeners;

void tap_links(recording_t *recording) {
    tapped = recording;
    for (size_t i = 0; i < listeners.count; i++)
        amb_input_free(&listeners.items[i].tap.input);
    amb_array_free(&listeners);
}

static wiretap_t *tap_of(const link_t *link, bool to_gateway) {
    for (size_t i = 0; i < listeners.count; i++) {
        listener_t *listener = &listeners.items[i];
        if (listener->worker == link->worker && listener->descriptor == link->descriptor &&
            listener->to_gateway == to_gateway)
            return &listener->tap;
    }
    APPEND(&listeners, (listener_t){link->worker, link->descriptor, to_gateway,
                                    wiretap_to(to_gateway ? AMB_SIDE_GATEWAY : AMB_SIDE_WORKER)});
    return &listeners.items[listeners.count - 1].tap;
}

static const char *name_of(const ProtobufCMessageDescriptor *type, unsigned body_case) {
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field(type, body_case);
    return field ? field->name : "unknown";
}

static void name_letter(frame_t *frame, const Amb__Link__Relay *relay) {
    amb_arena_t arena = {0};
    const Amb__Handover__Letter *letter =
        amb_unpack(&arena, &amb__handover__letter__descriptor, relay->body.data, relay->body.len);
    REQUIRE(letter, "a relay on %s's link holds no letter", frame->worker);
    snprintf(frame->body, sizeof frame->body, "relay/%s",
             name_of(letter->base.descriptor, letter->body_case));
    amb_arena_free(&arena);
}

static void name_body(frame_t *frame) {
    const ProtobufCMessageDescriptor *type =
        frame->to_gateway ? &amb__link__to_gateway__descriptor : &amb__link__to_worker__descriptor;
    amb_arena_t arena = {0};
    const void *message = amb_unpack(&arena, type, frame->bytes.items + AMB_FRAME_HEADER_BYTES,
                                     frame->bytes.count - AMB_FRAME_HEADER_BYTES);
    REQUIRE(message, "a frame on %s's link is malformed", frame->worker);
    const Amb__Link__ToGateway *up = message;
    const Amb__Link__ToWorker *down = message;
    const char *name = name_of(type, frame->to_gateway ? (unsigned)up->body_case : (unsigned)down->body_case);
    snprintf(frame->body, sizeof frame->body, "%s", name);
    if (!strcmp(name, "relay"))
        name_letter(frame, frame->to_gateway ? up->relay : down->relay);
    amb_arena_free(&arena);
}

static void record_frames(const link_t *link, const pipe_t *pipe, const uint8_t *bytes, size_t size) {
    bool to_gateway = pipe == &link->to_gateway;
    wiretap_t *tap = tap_of(link, to_gateway);
    if (!tap->input.key.is_set) {
        tap->input.key = pipe->tap.input.key;
        tap->input.key.next_number = 0;
    }
    wiretap_hear(tap, bytes, size);
    for (tapped_frame_t heard; wiretap_next(tap, &heard);) {
        frame_t frame = {.beat = tapped->beats - 1, .to_gateway = to_gateway};
        snprintf(frame.worker, sizeof frame.worker, "%s", link->worker->name);
        REQUIRE(amb_buffer_append(&frame.bytes, heard.bytes, heard.size), "the test ran out of memory");
        name_body(&frame);
        APPEND(&tapped->frames, frame);
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
ptrdiff_t __real_link_read(link_t *link, pipe_t *pipe, void *bytes, size_t capacity);

ptrdiff_t __wrap_link_read(link_t *link, pipe_t *pipe, void *bytes, size_t capacity) {
    ptrdiff_t size = __real_link_read(link, pipe, bytes, capacity);
    heap_t *heap = use_heap(NULL);
    if (tapped && size > 0)
        record_frames(link, pipe, bytes, (size_t)size);
    use_heap(heap);
    return size;
}
// NOLINTEND(bugprone-reserved-identifier)

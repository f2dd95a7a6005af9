#include "tests/sim/fleet.h"

link_t *link_dial(sim_worker_t *worker, sim_gateway_t *gateway) {
    link_t *link = allocate_zeroed(sizeof *link);
    *link = (link_t){.descriptor = worker->connections++,
                     .worker = worker,
                     .gateway = gateway,
                     .wiring = wiring(worker, gateway)};
    APPEND(&fleet.links, link);
    return link;
}

static void free_pipe(pipe_t *pipe) {
    amb_array_free(&pipe->bytes);
    amb_array_free(&pipe->bursts);
    amb_array_free(&pipe->unedited);
}

void links_collect(void) {
    for (size_t i = fleet.links.count; i--;) {
        link_t *link = fleet.links.items[i];
        if (!link->to_gateway.closed || !link->to_worker.closed)
            continue;
        free_pipe(&link->to_gateway);
        free_pipe(&link->to_worker);
        free(link);
        amb_array_erase(&fleet.links, i, 1);
    }
}

static void edit_frame(const link_t *link, pipe_t *pipe, const uint8_t *frame, size_t size) {
    bool to_gateway = pipe == &link->to_gateway;
    amb_arena_t arena = {0};
    void *message = amb_unpack(
        &arena, to_gateway ? &amb__link__to_gateway__descriptor : &amb__link__to_worker__descriptor, frame,
        size);
    REQUIRE(message, "a frame on %s's link is malformed", link->worker->name);
    if (to_gateway ? link->wiring->edit_to_gateway(message) : link->wiring->edit_to_worker(message))
        MUST(amb_append_frame(&pipe->bytes, message));
    amb_arena_free(&arena);
}

static void append_edited(const link_t *link, pipe_t *pipe, const void *bytes, size_t size) {
    amb_buffer_t *unedited = &pipe->unedited;
    REQUIRE(amb_buffer_append(unedited, bytes, size), "the test ran out of memory");
    for (size_t frame; amb_peek_frame(unedited->items, unedited->count, AMB_MAX_FRAME_BYTES, &frame) == 1;) {
        edit_frame(link, pipe, unedited->items + AMB_FRAME_HEADER_BYTES, frame);
        amb_array_erase(unedited, 0, AMB_FRAME_HEADER_BYTES + frame);
    }
}

static void append(const link_t *link, pipe_t *pipe, const void *bytes, size_t size) {
    const wiring_t *wires = link->wiring;
    size_t before = pipe->bytes.count;
    if (pipe == &link->to_gateway ? wires->edit_to_gateway != NULL : wires->edit_to_worker != NULL)
        append_edited(link, pipe, bytes, size);
    else
        REQUIRE(amb_buffer_append(&pipe->bytes, bytes, size), "the test ran out of memory");
    int64_t due_ns = fleet.now_ns + seconds(wires->delay_s + random_between(0, wires->jitter_s));
    if (pipe->bytes.count > before)
        APPEND(&pipe->bursts, (burst_t){pipe->bytes.count - before, due_ns});
}

static size_t portion(const link_t *link, size_t wanted, size_t possible) {
    size_t size = wanted < possible ? wanted : possible;
    return link->wiring->choppy && size && chance(0.3) ? 1 + random_below(size) : size;
}

ptrdiff_t link_write(link_t *link, pipe_t *pipe, const void *bytes, size_t size) {
    if (link->reset && !link->wiring->stalled)
        return AMBIT_ENOTCONNECTED;
    size_t capacity = link->wiring->buffer_bytes;
    size = portion(link, size, capacity > pipe->bytes.count ? capacity - pipe->bytes.count : 0);
    heap_t *heap = use_heap(NULL);
    if (size)
        append(link, pipe, bytes, size);
    use_heap(heap);
    return (ptrdiff_t)size;
}

ptrdiff_t link_read(link_t *link, pipe_t *pipe, void *bytes, size_t capacity) {
    if (link->wiring->stalled)
        return 0;
    if (link->reset || (pipe->closed && !pipe->bytes.count))
        return AMBIT_ENOTCONNECTED;
    burst_t *bursts = pipe->bursts.items;
    size_t arrived = 0;
    for (size_t i = 0; i < pipe->bursts.count && bursts[i].due_ns <= fleet.now_ns; i++)
        arrived += bursts[i].size;
    size_t size = portion(link, capacity, arrived);
    if (!size)
        return 0;
    memcpy(bytes, pipe->bytes.items, size);
    amb_array_erase(&pipe->bytes, 0, size);
    size_t left = size, finished = 0;
    while (left && left >= bursts[finished].size)
        left -= bursts[finished++].size;
    if (left)
        bursts[finished].size -= left;
    amb_array_erase(&pipe->bursts, 0, finished);
    return (ptrdiff_t)size;
}

void cut_link(sim_worker_t *worker, sim_gateway_t *gateway) {
    for (size_t i = 0; i < fleet.links.count; i++) {
        link_t *link = fleet.links.items[i];
        if (link->worker == worker && (!gateway || link->gateway == gateway))
            link->reset = true;
    }
}

void inject(sim_worker_t *worker, sim_gateway_t *gateway, const Amb__Link__ToGateway *message) {
    amb_buffer_t frame = {0};
    MUST(amb_append_frame(&frame, &message->base));
    for (size_t i = 0; i < fleet.links.count; i++) {
        link_t *link = fleet.links.items[i];
        if (link->worker == worker && link->gateway == gateway && link->accepted)
            append(link, &link->to_gateway, frame.items, frame.count);
    }
    amb_array_free(&frame);
}

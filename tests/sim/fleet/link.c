#include "tests/sim/fleet.h"

#include "gateway/core/workers/worker.h"

link_t *link_dial(sim_worker_t *worker, sim_gateway_t *gateway) {
    link_t *link = allocate_zeroed(sizeof *link);
    *link = (link_t){.descriptor = worker->connections++,
                     .worker = worker,
                     .gateway = gateway,
                     .wiring = wiring(worker, gateway),
                     .to_gateway.tap = wiretap_to(AMB_SIDE_GATEWAY),
                     .to_worker.tap = wiretap_to(AMB_SIDE_WORKER)};
    APPEND(&fleet.links, link);
    return link;
}

static void free_pipe(pipe_t *pipe) {
    amb_array_free(&pipe->bytes);
    amb_array_free(&pipe->bursts);
    amb_input_free(&pipe->tap.input);
    amb_output_free(&pipe->resealed);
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

static void set_key(pipe_t *pipe, const amb_record_key_t *key) {
    pipe->tap.input.key = *key;
    pipe->tap.input.key.next_number = 0;
    pipe->resealed.key = pipe->tap.input.key;
}

void link_set_keys(link_t *link, const amb_record_key_t *to_gateway, const amb_record_key_t *to_worker) {
    set_key(&link->to_gateway, to_gateway);
    set_key(&link->to_worker, to_worker);
}

static void put(pipe_t *pipe, const void *bytes, size_t size) {
    REQUIRE(amb_buffer_append(&pipe->bytes, bytes, size), "the test ran out of memory");
}

static void put_resealed(pipe_t *pipe) {
    const uint8_t *bytes;
    for (size_t size; (size = amb_output_next(&pipe->resealed, &bytes));
         amb_output_wrote(&pipe->resealed, size))
        put(pipe, bytes, size);
}

static bool has_editor(const link_t *link, const pipe_t *pipe) {
    return pipe == &link->to_gateway ? link->wiring->edit_to_gateway != NULL
                                     : link->wiring->edit_to_worker != NULL;
}

static void edit_frame(const link_t *link, pipe_t *pipe, const tapped_frame_t *frame) {
    amb_buffer_t *output = frame->was_sealed ? &pipe->resealed.frames : &pipe->bytes;
    if (!has_editor(link, pipe)) {
        REQUIRE(amb_buffer_append(output, frame->bytes, frame->size), "the test ran out of memory");
        return;
    }
    bool to_gateway = pipe == &link->to_gateway;
    amb_arena_t arena = {0};
    void *message = amb_unpack(
        &arena, to_gateway ? &amb__link__to_gateway__descriptor : &amb__link__to_worker__descriptor,
        frame->bytes + AMB_FRAME_HEADER_BYTES, frame->size - AMB_FRAME_HEADER_BYTES);
    REQUIRE(message, "a frame on %s's link is malformed", link->worker->name);
    if (to_gateway ? link->wiring->edit_to_gateway(message) : link->wiring->edit_to_worker(message))
        MUST(amb_append_frame(output, message));
    amb_arena_free(&arena);
}

// Editing changes the numbers of the records, so it goes on for as long as the link does.
static bool start_editing(pipe_t *pipe) {
    if (!pipe->is_edited && wiretap_is_between_frames(&pipe->tap)) {
        pipe->is_edited = true;
        pipe->resealed.key.next_number = pipe->tap.input.key.next_number;
    }
    return pipe->is_edited;
}

// The bytes that the pipe has gained since it held `before` arrive together.
static void send_burst(const link_t *link, pipe_t *pipe, size_t before) {
    const wiring_t *wires = link->wiring;
    int64_t due_ns = fleet.now_ns + seconds(wires->delay_s + random_between(0, wires->jitter_s));
    if (pipe->bytes.count > before)
        APPEND(&pipe->bursts, (burst_t){pipe->bytes.count - before, due_ns});
}

static void append(link_t *link, pipe_t *pipe, const void *bytes, size_t size) {
    if (!pipe->resealed.key.is_set && link->accepted && link->accepted->input.key.is_set)
        link_set_keys(link, &link->accepted->input.key, &link->accepted->output.key);
    size_t before = pipe->bytes.count;
    if (has_editor(link, pipe))
        start_editing(pipe);
    wiretap_hear(&pipe->tap, bytes, size);
    if (pipe->is_edited) {
        for (tapped_frame_t frame; wiretap_next(&pipe->tap, &frame);)
            edit_frame(link, pipe, &frame);
        put_resealed(pipe);
    } else {
        wiretap_skip(&pipe->tap);
        put(pipe, bytes, size);
    }
    send_burst(link, pipe, before);
}

static void insert(const link_t *link, pipe_t *pipe, const void *bytes, size_t size, bool sealed) {
    REQUIRE(start_editing(pipe), "%s's link is in the middle of a frame", link->worker->name);
    size_t before = pipe->bytes.count;
    REQUIRE(amb_buffer_append(sealed ? &pipe->resealed.frames : &pipe->bytes, bytes, size),
            "the test ran out of memory");
    put_resealed(pipe);
    send_burst(link, pipe, before);
}

void link_write_plain(link_t *link, pipe_t *pipe, const void *bytes, size_t size) {
    insert(link, pipe, bytes, size, pipe->resealed.key.is_set);
}

void link_write_unsealed(link_t *link, pipe_t *pipe, const void *bytes, size_t size) {
    insert(link, pipe, bytes, size, false);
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
            link_write_plain(link, &link->to_gateway, frame.items, frame.count);
    }
    amb_array_free(&frame);
}

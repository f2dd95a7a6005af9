#include "tests/golden/link/performance.h"

#include "tests/golden/link/beats.h"

#include <sodium.h>

static const double BEAT_S = 0.5;
static const int64_t FIRST_COMMIT_NS = INT64_C(1800000000000000000);

static recording_t *heard; // in this performance
static int64_t schedule_ns;

// Keys, sessions and seats depend only on the beat and on which end draws them, so they come out as they
// were recorded however many other numbers are drawn.
static void draw_in_beat(size_t beat, uint64_t end, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)(4 + end * 128 + beat * 3 + i * 7);
}

static void draw(uint64_t end, void *bytes, size_t size) {
    draw_in_beat(heard->beats - 1, end, bytes, size);
}

amb_opening_t gateway_opening(size_t beat) {
    amb_opening_t ends[2];
    for (amb_link_side_t side = AMB_SIDE_WORKER; side <= AMB_SIDE_GATEWAY; side++) {
        uint8_t seed[AMB_LINK_SEED_BYTES];
        draw_in_beat(beat, side == AMB_SIDE_WORKER, seed, sizeof seed);
        amb_opening_begin(&ends[side], side, seed);
    }
    amb_opening_hear(&ends[AMB_SIDE_GATEWAY], AMB_LINK_VERSION,
                     amb_opening_public_key(&ends[AMB_SIDE_WORKER]));
    return ends[AMB_SIDE_GATEWAY];
}

static void draw_for_libsodium(void *bytes, size_t size) {
    draw(0, bytes, size);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses this name.
void __wrap_random_bytes(void *bytes, size_t size) {
    draw(1, bytes, size);
}

static void begin_performance(recording_t *recording) {
    static randombytes_implementation source = {.buf = draw_for_libsodium};
    randombytes_set_implementation(&source);
    tap_links(heard = recording);
    schedule_ns = 0;
    set_stage();
}

static void call(void (*part)(void)) {
    if (part)
        part();
}

static void act_as_workers(const beat_t *beat) {
    call(beat->workers_do);
    for (size_t i = 0; i < fleet.workers.count; i++)
        if (fleet.workers.items[i]->api && !fleet.workers.items[i]->paused)
            MUST(ambit_worker_commit(fleet.workers.items[i]->api, FIRST_COMMIT_NS + schedule_ns));
}

static int64_t duration_ns(const beat_t *beat) {
    return seconds(beat->duration_s > 0 ? beat->duration_s : BEAT_S);
}

// Returns when it ends.
static int64_t begin_beat(const beat_t *beat) {
    trace("beat: %s", beat->name);
    heard->beats++;
    schedule_ns += seconds(BEAT_S);
    return fleet.now_ns + duration_ns(beat);
}

void perform_live(recording_t *recording) {
    begin_performance(recording);
    recording->schema = describe_schema();
    for (const beat_t *beat = BEATS; beat < BEATS + BEAT_COUNT; beat++) {
        int64_t end_ns = begin_beat(beat);
        act_as_workers(beat);
        call(beat->players_do);
        RUN_UNTIL(fleet.now_ns >= end_ns);
        call(beat->workers_check);
        call(beat->players_check);
    }
    tap_links(NULL);
}

static link_t *newest_link(const char *worker) {
    for (size_t i = fleet.links.count; i--;)
        if (!strcmp(fleet.links.items[i]->worker->name, worker))
            return fleet.links.items[i];
    return NULL;
}

// A recorded worker is a paused one, whose link the test works.
static void dial_as(const char *name) {
    link_t *old = newest_link(name);
    sim_worker_t *worker = old ? old->worker : add_named_worker(name);
    if (old)
        old->to_gateway.closed = true;
    worker->paused = true;
    link_dial(worker, G);
}

static void step_and_listen(live_side_t side) {
    static uint8_t bytes[1 << 16];
    fleet_step();
    for (size_t i = 0; i < fleet.links.count; i++) {
        link_t *link = fleet.links.items[i];
        link_read(link, side == LIVE_GATEWAY ? &link->to_worker : &link->to_gateway, bytes, sizeof bytes);
    }
}

static size_t count_alike(const frame_t *frames, size_t count, const frame_t *model) {
    size_t alike = 0;
    for (const frame_t *frame = frames; frame < frames + count; frame++)
        alike += frame->beat == model->beat && frame->to_gateway == model->to_gateway &&
                 !strcmp(frame->worker, model->worker) && !strcmp(frame->body, model->body);
    return alike;
}

// What the recorded side says next may answer this frame. A later release need not send it, though.
static void await_frame(const recording_t *recording, size_t index, live_side_t side) {
    const frame_t *frame = &recording->frames.items[index];
    if (!strcmp(frame->body, "challenge"))
        dial_as(frame->worker);
    size_t wanted = strcmp(frame->body, "ping") ? count_alike(recording->frames.items, index + 1, frame) : 0;
    for (int64_t end_ns = fleet.now_ns + duration_ns(&BEATS[frame->beat]);
         fleet.now_ns < end_ns && count_alike(heard->frames.items, heard->frames.count, frame) < wanted;)
        step_and_listen(side);
}

static void take_recorded_gateways_keys(link_t *link, size_t beat) {
    uint8_t secret[AMBIT_KEY_BYTES];
    MUST(ambit_key_parse(ambit_dev_secret(), secret));
    amb_opening_t opening = gateway_opening(beat);
    amb_record_key_t to_gateway, to_worker;
    ck_assert(amb_opening_finish(&opening, secret, &to_gateway, &to_worker));
    link_set_keys(link, &to_gateway, &to_worker);
}

static void send_frame(const frame_t *frame, live_side_t side) {
    if (!strcmp(frame->body, "challenge"))
        step_and_listen(side); // the worker dials
    link_t *link = newest_link(frame->worker);
    REQUIRE(link, "%s has no link for its %s", frame->worker, frame->body);
    link_write_plain(link, frame->to_gateway ? &link->to_gateway : &link->to_worker, frame->bytes.items,
                     frame->bytes.count);
    if (!strcmp(frame->body, "acceptance"))
        take_recorded_gateways_keys(link, frame->beat);
}

static void replay_beat(const recording_t *recording, size_t number, live_side_t side) {
    const beat_t *beat = &BEATS[number];
    int64_t end_ns = begin_beat(beat);
    if (side == LIVE_WORKERS)
        act_as_workers(beat);
    else
        call(beat->players_do);
    for (size_t i = 0; i < recording->frames.count; i++) {
        const frame_t *frame = &recording->frames.items[i];
        if (frame->beat == number && frame->to_gateway == (side == LIVE_GATEWAY))
            send_frame(frame, side);
        else if (frame->beat == number)
            await_frame(recording, i, side);
    }
    for (int64_t settled_ns = fleet.now_ns + seconds(BEAT_S / 2);
         fleet.now_ns < end_ns || fleet.now_ns < settled_ns;)
        step_and_listen(side);
    call(side == LIVE_WORKERS ? beat->workers_check : beat->players_check);
}

void perform_against(const recording_t *recording, live_side_t side) {
    recording_t performance = {0};
    begin_performance(&performance);
    G->paused = side == LIVE_WORKERS;
    for (size_t beat = 0; beat < recording->beats; beat++)
        replay_beat(recording, beat, side);
    for (size_t i = 0; side == LIVE_GATEWAY && i < fleet.links.count; i++)
        fleet.links.items[i]->to_gateway.closed = true;
    tap_links(NULL);
    recording_free(&performance);
}

#include "tools/replay/playback.h"

#include "tools/cli/clock.h"
#include "tools/cli/messages.h"
#include "tools/cli/numbers.h"

#include <inttypes.h>

// The rows of one call to the worker. Each array has room for every mover.
typedef struct batch {
    uint64_t *ids;
    uint16_t *kinds;
    ambit_pose_t *poses;
    size_t count;
} batch_t;

typedef struct playback {
    publisher_t *publisher;
    const trace_t *trace;
    float *yaws; // by mover
    batch_t arriving, moving, leaving;
} playback_t;

static bool batch_open(batch_t *batch, size_t capacity) {
    batch->ids = calloc(capacity, sizeof *batch->ids);
    batch->kinds = calloc(capacity, sizeof *batch->kinds);
    batch->poses = calloc(capacity, sizeof *batch->poses);
    return batch->ids && batch->kinds && batch->poses;
}

static void batch_free(batch_t *batch) {
    free(batch->ids);
    free(batch->kinds);
    free(batch->poses);
}

// No mover exists at a negative time.
static void sort_movers(playback_t *playback, int64_t time_ns) {
    playback->arriving.count = playback->moving.count = playback->leaving.count = 0;
    for (size_t i = 0; i < playback->trace->movers.count; i++) {
        const mover_t *mover = &playback->trace->movers.items[i];
        bool held = ambit_worker_holds(playback->publisher->worker, mover->first->id);
        if (!mover_exists(mover, time_ns)) {
            if (held)
                playback->leaving.ids[playback->leaving.count++] = mover->first->id;
            continue;
        }
        ambit_pose_t pose = {.rotation = {playback->yaws[i]}};
        mover_pose(mover, time_ns, &pose);
        playback->yaws[i] = pose.rotation[0];
        publisher_face(playback->publisher, playback->yaws[i], &pose);
        batch_t *batch = held ? &playback->moving : &playback->arriving;
        batch->ids[batch->count] = mover->first->id;
        batch->kinds[batch->count] = mover->kind;
        batch->poses[batch->count++] = pose;
    }
}

// Refused rows come back as events, so only running out of memory stops the play.
static int show(playback_t *playback, int64_t time_ns, bool jumped) {
    ambit_worker_t *worker = playback->publisher->worker;
    const batch_t *arriving = &playback->arriving, *moving = &playback->moving;
    sort_movers(playback, time_ns);
    if (ambit_worker_destroy(worker, playback->leaving.ids, playback->leaving.count) == AMBIT_ENOMEM ||
        (jumped ? ambit_worker_teleport : ambit_worker_move)(worker, moving->ids, moving->poses,
                                                             moving->count) == AMBIT_ENOMEM ||
        ambit_worker_spawn_wide(worker, NULL, arriving->ids, arriving->kinds, arriving->poses,
                                arriving->count) == AMBIT_ENOMEM)
        return fail("out of memory");
    return 0;
}

static int play(playback_t *playback, const playback_options_t *options) {
    publisher_t *publisher = playback->publisher;
    const int64_t period_ns = nanoseconds(1 / publisher->terms.tick_rate);
    const int64_t start_ns = ambit_worker_time_ns(publisher->worker);
    int64_t tick_ns = start_ns, lap_start_ns = start_ns;
    int status = 0;
    for (bool at_end = false; !status && !stop_requested();) {
        bool new_lap = at_end && options->loop;
        if (at_end && !options->loop && !options->hold)
            break;
        if (new_lap)
            lap_start_ns = tick_ns;
        if (!at_end || new_lap) {
            double played_ns = (double)(tick_ns - lap_start_ns) * options->speed;
            at_end = played_ns >= (double)(options->to_ns - options->from_ns);
            status = show(playback, at_end ? options->to_ns : options->from_ns + llround(played_ns), new_lap);
            if (at_end && options->hold)
                note("holding %s movers at %s s until a signal",
                     count_text((double)(playback->arriving.count + playback->moving.count)).text,
                     exact_text((double)options->to_ns / 1e9).text);
        }
        if (!status && ambit_worker_commit(publisher->worker, tick_ns))
            status = fail("cannot commit: %s", ambit_worker_error_text(publisher->worker));
        if (!status)
            status = publisher_serve_until(publisher, tick_ns + period_ns);
        // After a stall it goes on from the present, and does not rush through the ticks that it missed.
        tick_ns = start_ns + (ambit_worker_time_ns(publisher->worker) - start_ns) / period_ns * period_ns;
    }
    return status;
}

static void point_out_far_rows(const trace_t *trace, const ambit_grid_t *grid) {
    for (size_t i = 0; i < trace->samples.count; i++) {
        const sample_t *sample = &trace->samples.items[i];
        uint64_t key;
        if (!ambit_grid_locate(grid, sample->position, &key))
            continue;
        note("line %zu: id %" PRIu64
             " at %g,%g,%g is out of range, beyond the far band (%s), and will be refused; "
             "use a larger edge, or --scale",
             sample->line, sample->id, sample->position.x, sample->position.y, sample->position.z,
             length_text(grid->edge.x * AMBIT_FAR_SCALE * AMBIT_CELL_MAX).text);
        return;
    }
}

int playback_run(publisher_t *publisher, const trace_t *trace, const playback_options_t *options) {
    size_t count = trace->movers.count;
    playback_t playback = {.publisher = publisher, .trace = trace, .yaws = calloc(count, sizeof(float))};
    int status;
    if (playback.yaws && batch_open(&playback.arriving, count) && batch_open(&playback.moving, count) &&
        batch_open(&playback.leaving, count)) {
        point_out_far_rows(trace, &publisher->terms.grid);
        status = play(&playback, options);
        sort_movers(&playback, -1);
    } else {
        status = fail("out of memory");
    }
    publisher_close(publisher, playback.leaving.ids, playback.leaving.count);
    free(playback.yaws);
    batch_free(&playback.arriving);
    batch_free(&playback.moving);
    batch_free(&playback.leaving);
    if (!status && publisher->rejections)
        return fail("%" PRIu64 " poses were refused", publisher->rejections);
    return status;
}

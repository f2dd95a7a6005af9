#include "tools/table/trace.h"

#include "tools/cli/numbers.h"

#include <inttypes.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_mover(const void *left, const void *right) {
    const sample_t *a = left, *b = right;
    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(a->line, b->line);
}

static int by_time(const void *left, const void *right) {
    const sample_t *a = *(const sample_t *const *)left, *b = *(const sample_t *const *)right;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(a->id, b->id);
}

void trace_sort(trace_t *trace) {
    qsort(trace->samples.items, trace->samples.count, sizeof(sample_t), by_mover);
}

bool trace_finish(trace_t *trace) {
    sample_t *samples = trace->samples.items;
    int64_t start_ns = INT64_MAX;
    for (size_t i = 0; i < trace->samples.count; i++)
        if (samples[i].time_ns < start_ns)
            start_ns = samples[i].time_ns;
    for (size_t i = 0; i < trace->samples.count; i++) {
        samples[i].time_ns -= start_ns;
        if (samples[i].time_ns > trace->duration_ns)
            trace->duration_ns = samples[i].time_ns;
        bool is_new = !i || samples[i].id != samples[i - 1].id;
        if (is_new && !amb_array_push(&trace->movers, (mover_t){.first = &samples[i]}))
            return false;
        trace->movers.items[trace->movers.count - 1].last = &samples[i];
    }
    return true;
}

bool trace_print(const trace_t *trace, FILE *out) {
    const sample_t **order = calloc(trace->samples.count, sizeof *order);
    if (!order)
        return false;
    for (size_t i = 0; i < trace->samples.count; i++)
        order[i] = &trace->samples.items[i];
    qsort(order, trace->samples.count, sizeof *order, by_time);
    fputs("time,id,x,y,z\n", out);
    for (size_t i = 0; i < trace->samples.count && !ferror(out); i++) {
        const sample_t *sample = order[i];
        fprintf(out, "%s,%" PRIu64 ",%s,%s,%s\n", exact_text((double)sample->time_ns / 1e9).text, sample->id,
                exact_text(sample->position.x).text, exact_text(sample->position.y).text,
                exact_text(sample->position.z).text);
    }
    free(order);
    return true;
}

void trace_free(trace_t *trace) {
    amb_array_free(&trace->samples);
    amb_array_free(&trace->movers);
    trace->duration_ns = 0;
}

// The last sample that is not after the time.
static const sample_t *sample_before(const mover_t *mover, int64_t time_ns) {
    const sample_t *low = mover->first, *high = mover->last;
    while (low < high) {
        const sample_t *middle = high - (high - low) / 2;
        if (middle->time_ns <= time_ns)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

void mover_pose(const mover_t *mover, int64_t time_ns, ambit_pose_t *pose) {
    const sample_t *from = sample_before(mover, time_ns);
    pose->position = from->position;
    if (mover->first == mover->last)
        return;
    const sample_t *leg = from == mover->last ? from - 1 : from;
    ambit_vec3_t a = leg[0].position, b = leg[1].position;
    double t = (double)(time_ns - from->time_ns) / (double)(leg[1].time_ns - leg[0].time_ns);
    pose->position.x += (b.x - a.x) * t;
    pose->position.y += (b.y - a.y) * t;
    pose->position.z += (b.z - a.z) * t;
    if (a.x != b.x || a.z != b.z)
        pose->rotation[0] = (float)atan2(a.x - b.x, a.z - b.z);
}

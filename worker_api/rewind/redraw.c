#include "worker_api/rewind/redraw.h"

#include "base/compiler.h"
#include "base/durations.h"
#include "grid/vec3.h"

#include <ambit/pose.h>

enum { MAX_PARENT_STEPS = 256 }; // for one entity: the parents of different moments may form a cycle

typedef struct redrawing {
    const amb_sight_t *sight;
    unsigned parent_steps;
    bool clamped;
} redrawing_t;

// Two moments of a trace, by index, and their times on the chord between them.
typedef struct mix {
    uint32_t from, to;
    int64_t from_ns, to_ns;
} mix_t;

static int64_t oldest_ns(const amb_pose_history_t *history) {
    return history->newest_ns - history->bounds.max_rewind_ns;
}

// An adopted entity may have moments from a clock that is a little ahead.
static int64_t newest_ns(const amb_pose_history_t *history, const amb_trace_t *trace) {
    return amb_max_ns(history->newest_ns, amb_trace_last(trace)->time_ns);
}

// How many moments are not after the time.
static uint32_t count_until(const amb_trace_t *trace, int64_t time_ns, bool is_named) {
    uint32_t low = 0, high = trace->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const amb_moment_t *moment = amb_trace_at(trace, middle);
        if ((is_named ? moment->named_ns : moment->time_ns) <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// As a client draws an entity of which it gets every commit.
static bool mix_plainly(const amb_trace_t *trace, int64_t time_ns, mix_t *mix) {
    uint32_t count = count_until(trace, time_ns, false);
    if (!count || time_ns > trace->left_ns || time_ns >= amb_trace_at(trace, count - 1)->ended_ns)
        return false;
    const amb_moment_t *next = count < trace->count ? amb_trace_at(trace, count) : NULL;
    if (next && !next->jumps && time_ns > next->departed_ns)
        *mix = (mix_t){count - 1, count, next->departed_ns, next->time_ns};
    else
        *mix = (mix_t){count - 1, count - 1, time_ns, time_ns};
    return true;
}

// A sample of an entity at rest may be old, and loses nothing when its time is clamped.
static int64_t clamp_sample(redrawing_t *job, const amb_trace_t *trace, int64_t time_ns, int64_t least_ns,
                            int64_t most_ns) {
    int64_t clamped_ns = amb_clamp_ns(time_ns, least_ns, most_ns);
    job->clamped |= count_until(trace, clamped_ns, true) != count_until(trace, time_ns, true);
    return clamped_ns;
}

// The samples lie within the history, on the two sides of the drawn time or before it, and all three within
// the widest chord.
static amb_chord_t clamp_chord(redrawing_t *job, const amb_trace_t *trace, amb_chord_t chord,
                               int64_t drawn_ns) {
    const amb_pose_history_t *history = job->sight->history;
    int64_t widest_ns = history->bounds.max_chord_ns;
    int64_t end_ns = amb_clamp_ns(chord.to_ns, drawn_ns, drawn_ns + widest_ns);
    int64_t least_ns = amb_max_ns(end_ns - widest_ns, oldest_ns(history));
    amb_chord_t clamped = {.drawn_ns = drawn_ns,
                           .from_ns =
                               clamp_sample(job, trace, chord.from_ns - chord.rested_ns, least_ns, drawn_ns)};
    clamped.to_ns = clamp_sample(job, trace, chord.to_ns, clamped.from_ns, end_ns);
    return clamped;
}

static bool mix_as_named(redrawing_t *job, const amb_trace_t *trace, amb_chord_t named, int64_t time_ns,
                         mix_t *mix) {
    int64_t most_ns = newest_ns(job->sight->history, trace);
    job->clamped |= named.to_ns > most_ns + AMB_MAX_ROUNDING_NS;
    named.to_ns = amb_min_ns(named.to_ns, most_ns);
    amb_chord_t chord = clamp_chord(job, trace, named, time_ns);
    uint32_t from_count = count_until(trace, chord.from_ns, true),
             to_count = count_until(trace, chord.to_ns, true);
    if (!to_count || chord.to_ns - AMB_MS > trace->left_ns)
        return false;
    job->clamped |= !from_count;
    *mix = (mix_t){from_count ? from_count - 1 : 0, to_count - 1, chord.from_ns, chord.to_ns};
    // No chord leads through a teleport, or to another entity with the same id.
    for (uint32_t i = mix->from + 1; i <= mix->to; i++) {
        if (amb_trace_at(trace, i)->jumps) {
            job->clamped = true;
            return mix_plainly(trace, time_ns, mix);
        }
    }
    if (chord.from_ns >= amb_trace_at(trace, mix->from)->ended_ns)
        return false;
    // A chord that keeps its two moments keeps its slope too.
    if (from_count == count_until(trace, named.from_ns - named.rested_ns, true) &&
        to_count == count_until(trace, named.to_ns, true) && named.from_ns <= time_ns) {
        mix->from_ns = named.from_ns;
        mix->to_ns = amb_max_ns(mix->to_ns, named.to_ns);
    }
    // A client must not gain speed by naming two times that lie close on either side of a commit.
    if (time_ns > mix->to_ns && mix->from != mix->to) {
        int64_t departed_ns = amb_trace_at(trace, mix->from + 1)->departed_ns,
                arrived_ns = amb_trace_at(trace, mix->to)->time_ns;
        job->clamped |= mix->from_ns - departed_ns > AMB_MS || arrived_ns - mix->to_ns > AMB_MS;
        mix->from_ns = amb_min_ns(mix->from_ns, departed_ns);
        mix->to_ns = amb_max_ns(mix->to_ns, arrived_ns);
    }
    return true;
}

static int64_t clamp_time(redrawing_t *job, const amb_trace_t *trace, int64_t time_ns) {
    const amb_pose_history_t *history = job->sight->history;
    int64_t clamped_ns = amb_clamp_ns(time_ns, oldest_ns(history), newest_ns(history, trace));
    job->clamped |= clamped_ns > time_ns || time_ns - clamped_ns > AMB_TARGET_STEP_NS;
    return clamped_ns;
}

// An ancestor is drawn at its descendant's time. Its own chord holds if that is its own time, or on the
// chord.
static bool find_mix(redrawing_t *job, const amb_trace_t *trace, int64_t asked_ns, int64_t time_ns,
                     mix_t *mix) {
    const amb_chord_t *chord = amb_targets_find(&job->sight->targets, trace->id);
    bool holds =
        chord && (asked_ns == chord->drawn_ns || (asked_ns >= chord->from_ns && asked_ns <= chord->to_ns));
    return holds ? mix_as_named(job, trace, *chord, time_ns, mix) : mix_plainly(trace, time_ns, mix);
}

static double fraction_of(const mix_t *mix, int64_t time_ns) {
    return mix->from == mix->to || mix->to_ns <= mix->from_ns
               ? 0
               : (double)(time_ns - mix->from_ns) / (double)(mix->to_ns - mix->from_ns);
}

static bool place(redrawing_t *job, const amb_trace_t *trace, int64_t asked_ns, mix_t *mix,
                  ambit_pose_t *pose);

static bool make_absolute(redrawing_t *job, uint64_t parent, int64_t asked_ns, ambit_pose_t *pose) {
    if (!parent)
        return true;
    const amb_trace_t *trace = amb_trace_find(job->sight->history, parent);
    mix_t mix;
    ambit_pose_t parent_pose;
    if (!trace || ++job->parent_steps > MAX_PARENT_STEPS || !place(job, trace, asked_ns, &mix, &parent_pose))
        return false;
    *pose = ambit_pose_compose(job->sight->rotation, &parent_pose, pose);
    return true;
}

// Between two parents, a client mixes the absolute poses.
static bool place(redrawing_t *job, const amb_trace_t *trace, int64_t asked_ns, mix_t *mix,
                  ambit_pose_t *pose) {
    int64_t time_ns = clamp_time(job, trace, asked_ns);
    if (!find_mix(job, trace, asked_ns, time_ns, mix))
        return false;
    const amb_moment_t *from = amb_trace_at(trace, mix->from), *to = amb_trace_at(trace, mix->to);
    ambit_pose_t from_pose = from->pose, to_pose = to->pose;
    if (from->parent != to->parent && !(make_absolute(job, from->parent, mix->from_ns, &from_pose) &&
                                        make_absolute(job, to->parent, mix->to_ns, &to_pose)))
        return false;
    double fraction = fraction_of(mix, time_ns);
    *pose = from_pose;
    if (from != to) {
        pose->position = amb_vec3_mix(from_pose.position, to_pose.position, fraction);
        ambit_rotation_mix(job->sight->rotation, from_pose.rotation, to_pose.rotation, (float)fraction,
                           pose->rotation);
    }
    return from->parent != to->parent || make_absolute(job, from->parent, asked_ns, pose);
}

// A family is drawn at one time, so an entity that the shot does not name takes that of an ancestor.
static int64_t drawn_ns(const amb_sight_t *sight, const amb_trace_t *trace) {
    for (unsigned depth = 0; sight->targets.count && trace && depth <= AMB_MAX_DEPTH; depth++) {
        const amb_chord_t *chord = amb_targets_find(&sight->targets, trace->id);
        if (chord)
            return chord->drawn_ns;
        uint32_t count = count_until(trace, sight->shown_ns, false);
        trace = amb_trace_find(sight->history, amb_trace_at(trace, count ? count - 1 : 0)->parent);
    }
    return sight->shown_ns;
}

// Sampled fields are not extrapolated. One that only the later moment has keeps that value.
static void blend(const amb_moment_t *from, const amb_moment_t *to, double fraction,
                  ambit_rewound_t *rewound) {
    if (fraction >= 1)
        from = to;
    else if (fraction <= 0)
        to = from;
    amb_sampled_t earlier = to->sampled;
    for (uint32_t left = to->sampled.present; left; left &= left - 1) {
        uint32_t index = amb_lowest_bit(left);
        size_t size;
        const uint8_t *value = amb_sampled_get(&from->sampled, index, &size);
        if (value && size == earlier.sizes[index])
            amb_sampled_put(&earlier, index, value, size);
    }
    memcpy(rewound->sampled.sizes, earlier.sizes, sizeof earlier.sizes);
    memcpy(rewound->sampled.from, earlier.bytes, earlier.size);
    memcpy(rewound->sampled.to, to->sampled.bytes, earlier.size);
    rewound->sampled.fraction = from == to ? 0 : (float)fraction;
}

bool amb_redraw(const amb_sight_t *sight, const amb_trace_t *trace, ambit_rewound_t *rewound) {
    redrawing_t job = {.sight = sight};
    int64_t asked_ns = drawn_ns(sight, trace), time_ns = clamp_time(&job, trace, asked_ns);
    mix_t mix;
    ambit_pose_t pose;
    if (!place(&job, trace, asked_ns, &mix, &pose) || !amb_vec3_is_finite(pose.position))
        return false;
    // What follows reads every moment since the time that the client chose.
    if (sight->radius_m > 0 && !(amb_vec3_distance(pose.position, sight->center) <= sight->radius_m))
        return false;
    const amb_moment_t *from = amb_trace_at(trace, mix.from);
    *rewound = (ambit_rewound_t){.id = trace->id,
                                 .owner = from->owner,
                                 .time_ns = time_ns - sight->shown_ns,
                                 .pose = pose,
                                 .kind = from->kind,
                                 .named = amb_targets_find(&sight->targets, trace->id) != NULL,
                                 .clamped = job.clamped};
    for (uint32_t i = mix.from; i < trace->count; i++)
        rewound->destroyed |= amb_trace_at(trace, i)->ended_ns != AMB_NEVER;
    // Another kind's fields may be of other types.
    const amb_moment_t *to = amb_trace_at(trace, mix.to);
    blend(from, to->kind == from->kind ? to : from, fraction_of(&mix, time_ns), rewound);
    return true;
}

#include "client_api/drawing/track.h"

#include "base/durations.h"
#include "grid/vec3.h"

#include <ambit/pose.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LEGS = 64,          // one more drops the oldest
    MAX_PARENT_STEPS = 256, // for one pose: the parents of old legs may form a cycle
    CAUGHT_UP_MS = 200,     // a sample that is less late than the last by more has a corrected clock
    STEP_MS = 400, // samples that are further apart than their arrivals by more lie on two sides of a step
};

static const amb_sample_layout_t REST_LAYOUT = {.size = 2 * sizeof(int64_t)};

static bool start_leg(amb_leg_t *leg, const amb_track_rules_t *rules, amb_track_t *parent,
                      const amb_sample_t *sample) {
    int64_t time_ns = amb_tame_time(sample->time_ns);
    *leg = (amb_leg_t){.parent = parent,
                       .first_ns = time_ns,
                       .last_ns = time_ns,
                       .resting = sample->resting,
                       .added_ms = rules->now_ms,
                       .lead_us = sample->lead_us};
    if (!amb_samples_push(&leg->samples, &rules->layout, time_ns, &sample->pose, rules->horizon_ns))
        return false;
    if (parent)
        parent->reference_count++;
    return true;
}

static void end_leg(amb_leg_t *leg) {
    if (leg->parent)
        leg->parent->reference_count--;
    leg->parent = NULL;
    amb_samples_free(&leg->samples);
}

static void drop_legs_before(amb_leg_t *kept) {
    while (kept->before) {
        amb_leg_t *leg = kept->before;
        kept->before = leg->before;
        end_leg(leg);
        free(leg);
    }
}

bool amb_track_start(amb_track_t *track, const amb_track_rules_t *rules, amb_track_t *parent,
                     const amb_sample_t *sample) {
    if (amb_sampled_track_add(&track->sampled, sample->sampled, INT64_MIN, amb_tame_time(sample->time_ns),
                              rules->horizon_ns) &&
        start_leg(&track->leg, rules, parent, sample))
        return true;
    amb_sampled_track_free(track->sampled);
    return false;
}

// Until when the entity stayed as its last sample has it, given the time and the lead of the next.
static int64_t held_until_ns(const amb_leg_t *leg, const amb_track_rules_t *rules, int64_t next_ns,
                             uint32_t lead_us) {
    int64_t lead_ns = lead_us ? (int64_t)lead_us * 1000 : rules->period_ns;
    return leg->resting ? amb_max_ns(leg->last_ns, next_ns - lead_ns) : leg->last_ns;
}

void amb_track_drop_old_legs(amb_track_t *track, const amb_track_rules_t *rules) {
    amb_leg_t *leg = &track->leg;
    for (unsigned count = 1; leg->before && leg->first_ns > rules->horizon_ns && count < MAX_LEGS; count++)
        leg = leg->before;
    drop_legs_before(leg);
}

bool amb_track_add_leg(amb_track_t *track, const amb_track_rules_t *rules, amb_track_t *parent,
                       bool teleported, const amb_sample_t *sample) {
    amb_leg_t next, *before = malloc(sizeof *before);
    if (!before || !start_leg(&next, rules, parent, sample)) {
        free(before);
        return false;
    }
    *before = track->leg;
    next.before = before;
    next.teleported = teleported || track->teleport_due;
    track->teleport_due = false;
    track->leg = next;
    int64_t held_ns = next.teleported ? next.first_ns - 1 : amb_leg_left_ns(&next, rules);
    amb_track_drop_old_legs(track, rules);
    return amb_sampled_track_add(&track->sampled, sample->sampled, held_ns, next.first_ns, rules->horizon_ns);
}

// The ring has held a sample, so it needs no memory for this one.
void amb_track_bring_back(amb_track_t *track, const amb_track_rules_t *rules, int64_t time_ns) {
    amb_leg_t *leg = &track->leg;
    ambit_pose_t pose;
    amb_samples_pose(&leg->samples, &rules->layout, leg->last_ns, &pose);
    drop_legs_before(leg);
    leg->samples.count = 0;
    amb_samples_push(&leg->samples, &rules->layout, time_ns, &pose, rules->horizon_ns);
    leg->first_ns = leg->last_ns = track->held_ns = time_ns;
    track->rests.count = 0;
    leg->has_speed = false;
    amb_sampled_track_bring_back(track->sampled, time_ns);
}

void amb_track_set_kind(amb_track_t *track, uint16_t kind) {
    if (track->kind == kind)
        return;
    track->kind = kind;
    amb_sampled_track_free(track->sampled);
    track->sampled = NULL;
}

void amb_track_clear(amb_track_t *track) {
    drop_legs_before(&track->leg);
    end_leg(&track->leg);
    amb_samples_free(&track->rests);
    amb_sampled_track_free(track->sampled);
    track->sampled = NULL;
}

// The second largest, so that one lost payload does not change the lag.
static uint8_t second_largest_byte(uint64_t bytes) {
    uint8_t largest = 0, second = 0;
    for (; bytes; bytes >>= 8) {
        uint8_t byte = (uint8_t)bytes;
        if (byte > second)
            second = byte < largest ? byte : largest;
        if (byte > largest)
            largest = byte;
    }
    return second;
}

// `wait_ns` runs from the previous sample to the newest worker time known when this sample came. The clock's
// delay covers 1.25 periods, and the lag must cover the rest. The lag is in whole periods, so that entities
// with the same update rate are drawn at exactly the same time.
static uint8_t periods_for(const amb_track_rules_t *rules, int64_t wait_ns) {
    int64_t uncovered_ns = wait_ns - rules->period_ns * 5 / 4;
    return uncovered_ns > 0 ? (uint8_t)amb_min_ns(uncovered_ns / rules->period_ns + 1, UINT8_MAX) : 0;
}

void amb_track_expect(amb_track_t *track, const amb_track_rules_t *rules, uint32_t interval_us) {
    if (track->wait_count)
        return;
    track->wanted_periods = periods_for(rules, (int64_t)interval_us * 1000);
    track->is_slow = track->wanted_periods > 0;
}

static void note_wait(amb_track_t *track, const amb_track_rules_t *rules, int64_t wait_ns) {
    uint64_t periods = periods_for(rules, wait_ns);
    bool steady = track->wait_count > 1 &&
                  periods == track->recent_periods >> 56; // the byte that drops out is the same
    track->recent_periods = track->recent_periods << 8 | periods;
    if (!steady)
        track->wanted_periods =
            track->wait_count ? second_largest_byte(track->recent_periods) : (uint8_t)periods;
    if (track->wait_count < UINT8_MAX)
        track->wait_count++;
}

static void note_arrival(amb_track_t *track, const amb_track_rules_t *rules, const amb_sample_t *sample,
                         int64_t newest_ns) {
    amb_leg_t *leg = &track->leg;
    int64_t time_ns = amb_tame_time(sample->time_ns);
    uint16_t late_ms = (uint16_t)amb_min_ns((newest_ns - time_ns) / AMB_MS, UINT16_MAX);
    bool has_stepped = (time_ns - leg->last_ns) / AMB_MS > (int64_t)(rules->now_ms - leg->added_ms) + STEP_MS;
    // The waits so far came from a worker that was behind the others, and the lag starts afresh.
    if (leg->late_ms > late_ms + CAUGHT_UP_MS)
        track->recent_periods = track->wait_count = 0;
    else if ((!leg->resting || sample->lead_us) && !sample->resting && !has_stepped)
        note_wait(track, rules, newest_ns - held_until_ns(leg, rules, time_ns, sample->lead_us));
    leg->late_ms = late_ms;
    leg->added_ms = rules->now_ms;
}

static bool hold(amb_track_t *track, const amb_track_rules_t *rules, int64_t until_ns) {
    amb_leg_t *leg = &track->leg;
    uint8_t *original = amb_samples_add(&track->rests, &REST_LAYOUT, until_ns, rules->horizon_ns);
    if (!original)
        return false;
    memcpy(original, &leg->last_ns, sizeof leg->last_ns);
    track->held_ns = until_ns;
    ambit_pose_t pose;
    amb_samples_pose(&leg->samples, &rules->layout, leg->last_ns, &pose);
    return amb_samples_push(&leg->samples, &rules->layout, until_ns, &pose, rules->horizon_ns);
}

int64_t amb_track_original_ns(const amb_track_t *track, int64_t time_ns) {
    if (!track->rests.count)
        return time_ns;
    unsigned at = amb_samples_find(&track->rests, &REST_LAYOUT, time_ns);
    if (amb_samples_time(&track->rests, &REST_LAYOUT, at) == time_ns)
        memcpy(&time_ns, amb_samples_data(&track->rests, &REST_LAYOUT, at), sizeof time_ns);
    return time_ns;
}

bool amb_track_add_sample(amb_track_t *track, const amb_track_rules_t *rules, const amb_sample_t *sample,
                          int64_t newest_ns) {
    amb_leg_t *leg = &track->leg;
    if (track->teleport_due)
        return amb_track_add_leg(track, rules, leg->parent, true, sample);
    int64_t time_ns = amb_tame_time(sample->time_ns);
    if (time_ns > leg->last_ns)
        note_arrival(track, rules, sample, amb_max_ns(amb_tame_time(newest_ns), time_ns));
    int64_t held_ns = held_until_ns(leg, rules, time_ns, sample->lead_us);
    if ((held_ns > leg->last_ns && !hold(track, rules, held_ns)) ||
        !amb_samples_push(&leg->samples, &rules->layout, time_ns, &sample->pose, rules->horizon_ns))
        return false;
    leg->first_ns = amb_samples_time(&leg->samples, &rules->layout, 0);
    leg->last_ns = time_ns;
    leg->resting = sample->resting;
    leg->has_speed = leg->samples.count > 1 && amb_samples_time(&leg->samples, &rules->layout,
                                                                leg->samples.count - 2u) != track->held_ns;
    return (!track->sampled && !sample->sampled) ||
           amb_sampled_track_add(&track->sampled, sample->sampled, held_ns, time_ns, rules->horizon_ns);
}

static int64_t pose_of_track(const amb_track_t *track, const amb_track_rules_t *rules, int64_t time_ns,
                             unsigned *parent_steps, ambit_pose_t *pose);

static inline int64_t pose_on_leg(const amb_leg_t *leg, const amb_track_rules_t *rules, int64_t time_ns,
                                  unsigned *parent_steps, ambit_pose_t *pose) {
    int64_t reach_ns = leg->last_ns + (amb_leg_extrapolates(leg) ? rules->max_extrapolation_ns : 0);
    int64_t reached_ns = amb_clamp_ns(time_ns, leg->first_ns, reach_ns);
    amb_samples_pose(&leg->samples, &rules->layout, reached_ns, pose);
    if (!leg->parent || ++*parent_steps > MAX_PARENT_STEPS)
        return leg->resting ? amb_max_ns(time_ns, reached_ns) : reached_ns;
    ambit_pose_t parent_pose;
    reached_ns = pose_of_track(leg->parent, rules, time_ns, parent_steps, &parent_pose);
    *pose = ambit_pose_compose(rules->layout.rotation, &parent_pose, pose);
    return reached_ns;
}

// A resting child's last sample may be old, while its parent has carried it on until the next leg began.
int64_t amb_leg_left_ns(const amb_leg_t *next, const amb_track_rules_t *rules) {
    return held_until_ns(next->before, rules, next->first_ns, next->lead_us);
}

// Two legs may be relative to different parents, so the pose between them is interpolated in absolute space.
static int64_t pose_between_legs(const amb_leg_t *next, const amb_track_rules_t *rules, int64_t time_ns,
                                 unsigned *parent_steps, ambit_pose_t *pose) {
    const amb_leg_t *leg = next->before;
    int64_t left_ns = amb_leg_left_ns(next, rules);
    if (next->teleported || time_ns <= left_ns)
        return pose_on_leg(leg, rules, time_ns, parent_steps, pose);
    ambit_pose_t from, to;
    pose_on_leg(leg, rules, left_ns, parent_steps, &from);
    pose_on_leg(next, rules, next->first_ns, parent_steps, &to);
    double fraction = (double)(time_ns - left_ns) / (double)(next->first_ns - left_ns);
    pose->position = amb_vec3_mix(from.position, to.position, fraction);
    ambit_rotation_mix(rules->layout.rotation, from.rotation, to.rotation, (float)fraction, pose->rotation);
    return time_ns;
}

static int64_t pose_of_track(const amb_track_t *track, const amb_track_rules_t *rules, int64_t time_ns,
                             unsigned *parent_steps, ambit_pose_t *pose) {
    const amb_leg_t *leg = &track->leg, *next = NULL;
    for (; leg->before && time_ns < leg->first_ns; leg = leg->before)
        next = leg;
    return next ? pose_between_legs(next, rules, time_ns, parent_steps, pose)
                : pose_on_leg(leg, rules, time_ns, parent_steps, pose);
}

int64_t amb_track_pose(const amb_track_t *track, const amb_track_rules_t *rules, int64_t time_ns,
                       ambit_pose_t *pose) {
    unsigned parent_steps = 0;
    return pose_of_track(track, rules, time_ns, &parent_steps, pose);
}

void amb_track_validate(const amb_track_t *track, const amb_track_rules_t *rules) {
    amb_samples_validate(&track->rests, &REST_LAYOUT);
    unsigned leg_count = 0;
    for (const amb_leg_t *leg = &track->leg; leg; leg = leg->before) {
        leg_count++;
        assert(leg_count <= MAX_LEGS && leg->samples.count > 0);
        assert(!leg->has_speed || leg->samples.count > 1);
        amb_samples_validate(&leg->samples, &rules->layout);
        assert(leg->first_ns == amb_samples_time(&leg->samples, &rules->layout, 0));
        assert(leg->last_ns == amb_samples_time(&leg->samples, &rules->layout, leg->samples.count - 1u));
    }
}

#include "proto/messages/targets.h"

#include "base/durations.h"

static const int64_t MAX_STEPS = INT32_MAX; // about 15 hours

// A chord as it travels, in steps. Targets with the same one form a group.
typedef struct steps {
    int64_t lag, back, span, rested;
} steps_t;

static int64_t steps_before(int64_t shown_ns, int64_t time_ns) {
    int64_t before_ns = amb_tame_time(shown_ns) - amb_tame_time(time_ns);
    int64_t half_ns = before_ns < 0 ? -AMB_TARGET_STEP_NS / 2 : AMB_TARGET_STEP_NS / 2;
    return amb_clamp_ns((before_ns + half_ns) / AMB_TARGET_STEP_NS, -MAX_STEPS / 2, MAX_STEPS / 2);
}

static steps_t to_steps(const amb_chord_t *chord, int64_t shown_ns) {
    int64_t lag = steps_before(shown_ns, chord->drawn_ns), from = steps_before(shown_ns, chord->from_ns);
    return (steps_t){lag, from - lag, from - steps_before(shown_ns, chord->to_ns),
                     steps_before(chord->rested_ns, 0)};
}

static bool are_same(steps_t a, steps_t b) {
    return a.lag == b.lag && a.back == b.back && a.span == b.span && a.rested == b.rested;
}

void amb_write_targets(amb_writer_t *writer, const amb_drawn_targets_t *targets, int64_t shown_ns) {
    steps_t steps[AMBIT_MAX_TARGETS];
    bool is_written[AMBIT_MAX_TARGETS] = {0};
    for (size_t i = 0; i < targets->count; i++)
        steps[i] = to_steps(&targets->items[i].chord, shown_ns);
    uint64_t previous_id = 0;
    for (size_t first = 0; first < targets->count; first++) {
        if (is_written[first])
            continue;
        size_t members = 0;
        for (size_t i = first; i < targets->count; i++)
            members += are_same(steps[i], steps[first]);
        amb_write_svarint(writer, steps[first].lag);
        amb_write_svarint(writer, steps[first].back);
        amb_write_varint(writer, (uint64_t)steps[first].span);
        amb_write_varint(writer, members << 1 | (steps[first].rested != 0));
        if (steps[first].rested)
            amb_write_varint(writer, (uint64_t)steps[first].rested);
        for (size_t i = first; i < targets->count; i++) {
            if (!are_same(steps[i], steps[first]))
                continue;
            amb_write_svarint(writer, (int64_t)(targets->items[i].id - previous_id));
            previous_id = targets->items[i].id;
            is_written[i] = true;
        }
    }
}

static int64_t checked_ns(amb_reader_t *reader, int64_t steps, int64_t least) {
    reader->failed |= steps < least || steps > MAX_STEPS;
    return reader->failed ? 0 : steps * AMB_TARGET_STEP_NS;
}

bool amb_read_targets(const uint8_t *bytes, size_t size, int64_t shown_ns, amb_drawn_targets_t *targets) {
    amb_reader_t reader = amb_reader(bytes, size);
    reader.failed = size > AMB_MAX_TARGET_BYTES;
    targets->count = 0;
    for (uint64_t id = 0; !reader.failed && amb_reader_left(&reader);) {
        amb_chord_t chord;
        chord.drawn_ns = amb_tame_time(shown_ns) - checked_ns(&reader, amb_read_svarint(&reader), -MAX_STEPS);
        chord.from_ns = chord.drawn_ns - checked_ns(&reader, amb_read_svarint(&reader), -MAX_STEPS);
        chord.to_ns = chord.from_ns + checked_ns(&reader, (int64_t)amb_read_varint(&reader), 0);
        uint64_t head = amb_read_varint(&reader), members = head >> 1;
        chord.rested_ns = head & 1 ? checked_ns(&reader, (int64_t)amb_read_varint(&reader), 0) : 0;
        reader.failed |= !members || members > AMBIT_MAX_TARGETS - targets->count;
        for (; members && !reader.failed; members--) {
            id += (uint64_t)amb_read_svarint(&reader);
            targets->items[targets->count++] = (amb_drawn_target_t){id, chord};
        }
    }
    if (reader.failed)
        targets->count = 0;
    return !reader.failed;
}

const amb_chord_t *amb_targets_find(const amb_drawn_targets_t *targets, uint64_t id) {
    for (size_t i = 0; i < targets->count; i++)
        if (targets->items[i].id == id)
            return &targets->items[i].chord;
    return NULL;
}

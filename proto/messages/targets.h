// How a client drew the targets of a shot. The client writes the list, a gateway passes it on, and a worker
// reads it. Its times are relative to the input's, so they hold when a gateway shifts that time.
#pragma once

#include "base/bytes.h"

#include <ambit/types.h>

enum { AMB_TARGET_STEP_NS = 25000, AMB_MAX_TARGET_BYTES = 768 };

// The two samples that an entity was mixed from, and the time at which it was drawn. That time is past
// `to_ns` for an entity that was extrapolated. One that was held at a sample has from_ns == to_ns.
typedef struct amb_chord {
    int64_t drawn_ns, from_ns, to_ns;
    int64_t rested_ns; // for an entity that leaves rest: the first sample repeats one from this much earlier
} amb_chord_t;

typedef struct amb_drawn_target {
    uint64_t id;
    amb_chord_t chord;
} amb_drawn_target_t;

typedef struct amb_drawn_targets {
    size_t count;
    amb_drawn_target_t items[AMBIT_MAX_TARGETS];
} amb_drawn_targets_t;

// `shown_ns` is the input's time. Times are rounded to AMB_TARGET_STEP_NS, and the order is not kept.
void amb_write_targets(amb_writer_t *writer, const amb_drawn_targets_t *targets, int64_t shown_ns);
// False, with no targets, if the list is malformed or over a limit.
bool amb_read_targets(const uint8_t *bytes, size_t size, int64_t shown_ns, amb_drawn_targets_t *targets);
// NULL if the entity is not among them.
const amb_chord_t *amb_targets_find(const amb_drawn_targets_t *targets, uint64_t id);

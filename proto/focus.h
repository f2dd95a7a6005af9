// A focus as both protocols carry it: which values are valid, and its bytes in a FOCI message.
#pragma once

#include "base/bytes.h"

#include <ambit/narrow_focus.h>

enum { AMB_MAX_FOCUS_BYTES = 49 + 32 + 1 + 4 * AMBIT_MAX_KIND_RUNS + 1 };

typedef struct amb_kind_run {
    uint16_t first, last;
} amb_kind_run_t;

// The members of ambit_narrow_focus_t beside `focus`. A zeroed one narrows nothing.
typedef struct amb_narrowing {
    double half_angle_rad;
    ambit_vec3_t direction;
    uint32_t interval, run_count;
    amb_kind_run_t runs[AMBIT_MAX_KIND_RUNS]; // rising
} amb_narrowing_t;

// The members of ambit_focus_t, and its narrowing.
typedef struct amb_focus {
    ambit_focus_kind_t kind;
    uint64_t entity;
    ambit_vec3_t center;
    double radius_m;
    ambit_box_t box;
    amb_narrowing_t narrowing;
} amb_focus_t;

// How long a client may make one of its cones, and how wide that cone may be.
typedef struct amb_cone_limit {
    double length_m, half_angle_rad;
} amb_cone_limit_t;

bool amb_cone_limit_is_valid(amb_cone_limit_t limit);

// Checks a game's focus, and copies only the members that it uses. Errors are those of amb_focus_check, and
// AMBIT_ELIMIT for too many runs of kinds.
int amb_focus_make(const ambit_narrow_focus_t *given, amb_focus_t *focus);
// Checks only the members that the focus uses. AMBIT_ENOTFINITE; AMBIT_EINVAL for an unknown kind, a negative
// radius, a box whose corners are not in order, or a narrowing that is not as ambit/narrow_focus.h says.
int amb_focus_check(const amb_focus_t *focus);
// Whether they are the same but for where a cone points.
bool amb_narrowings_match(const amb_narrowing_t *a, const amb_narrowing_t *b);

static inline bool amb_narrowing_admits(const amb_narrowing_t *narrowing, uint16_t kind) {
    uint32_t at = 0;
    while (at < narrowing->run_count && kind > narrowing->runs[at].last)
        at++;
    return !narrowing->run_count || (at < narrowing->run_count && kind >= narrowing->runs[at].first);
}

void amb_write_focus(amb_writer_t *writer, const amb_focus_t *focus);
// Fails only on an unknown kind or too many runs: the caller checks the values, and can then say what is
// wrong.
amb_focus_t amb_read_focus(amb_reader_t *reader);

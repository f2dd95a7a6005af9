// What both ends of a worker link demand of an occluder.
#pragma once

#include <ambit/occluder.h>

// 0, or AMBIT_EINVAL, AMBIT_ENOTFINITE or AMBIT_ELIMIT with the cause in `reason`.
int amb_occluder_check(const ambit_occluder_t *occluder, char *reason, size_t capacity);
// What a checked occluder counts for in AMBIT_MAX_OCCLUDER_BYTES.
size_t amb_occluder_bytes(const ambit_occluder_t *occluder);

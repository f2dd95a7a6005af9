// An occluder's geometry on the worker link. Both directions borrow the arrays.
#pragma once

#include "proto/occluder.h"
#include "proto/worker_link.h"

// A Geometry message with what it points to, so it must not be copied.
typedef struct amb_geometry_message {
    Amb__Link__Geometry message;
    Amb__Link__Vec3 position;
    float rotation[4], half_size[3];
} amb_geometry_message_t;

void amb_occluder_to_message(const ambit_occluder_t *occluder, amb_geometry_message_t *out);
// Checks it too. Errors are those of amb_occluder_check.
int amb_occluder_from_message(const Amb__Link__Geometry *message, ambit_occluder_t *occluder, char *reason,
                              size_t capacity);

// Finds what differs between two values of a field, in time that is proportional to their size.
#pragma once

#include "proto/patches/patch.h"

// Returns whether a patch of the changes is worth sending in place of the new value. If not, `changes` is
// undefined. Overwritten bytes and one insertion or removal are always found, and further ones mostly.
bool amb_diff(const uint8_t *old, size_t old_size, const uint8_t *value, size_t size, amb_changes_t *changes);
// The one change that spans all differences.
ambit_field_change_t amb_diff_span(const uint8_t *old, size_t old_size, const uint8_t *value, size_t size);

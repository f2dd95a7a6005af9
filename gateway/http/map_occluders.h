// The occluders in an answer of /v1/map.
#pragma once

#include "gateway/http/inspection.h"
#include "gateway/http/map_window.h"

size_t map_count_occluders(const instance_t *instance, plane_t plane, rectangle_t window);
// The member "occluders", with a comma after it. An occluder is its id, whether it is open, a place in the
// plane, and its faces as offsets from there.
void map_write_occluders(response_t *out, const instance_t *instance, plane_t plane, rectangle_t window);

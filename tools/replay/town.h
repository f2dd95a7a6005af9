// A generated town, as a trace: blocks of houses, people on the pavements, and cars on the streets.
// It is always the same, and ends as it begins, so that it can be played in a loop.
#pragma once

#include "tools/table/trace.h"

enum { TOWN_TOUR_CAR = 1 }; // the id of a car that drives through the middle of it

// False when out of memory.
bool town_generate(trace_t *trace);

// The names of worlds, instances and workers, and the pattern that declares every instance of a world.
#pragma once

#include <stdbool.h>

// One to 63 letters, digits and _-./ with a zero after them. Takes NULL, and reads at most 64 bytes.
bool amb_is_name(const char *name);
// A world's name, which has no slash, and then a slash and a star.
bool amb_is_name_pattern(const char *declared);
// Whether a declared name is this world's, or the pattern for its kind of instance.
bool amb_name_covers(const char *declared, const char *world);

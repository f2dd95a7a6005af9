// Reads the three places where settings are written. Each returns false with the error in the assignments.
#pragma once

#include "gateway/settings/assignments.h"

bool read_settings_file(assignments_t *assignments, const char *path);
// An unknown AMBIT_ variable is at most a warning, because container platforms inject such names.
// A variable can change a named world that the file set up, but cannot make one.
bool read_environment(assignments_t *assignments, const char *const *environment, settings_t *warned);
bool read_overrides(assignments_t *assignments, const char *const *overrides);

// Drops those past SETTINGS_MAX_WARNINGS.
void settings_warn(settings_t *settings, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Brings a running gateway's settings up to date with newly loaded ones, as far as they can change.
#pragma once

#include "gateway/settings/settings.h"

typedef struct reload_hooks {
    amb_log_t log; // hears of each difference, by name and never with its value
    // Called for each world that is new or has changed. False without memory.
    bool (*set_world)(void *context, const world_settings_t *world);
    void *context;
} reload_hooks_t;

// Counts of differences. A world that is new, or gone, is one.
typedef struct reload_outcome {
    size_t taken, left;
} reload_outcome_t;

// Changes `running` in place, so that pointers to its texts stay good.
reload_outcome_t settings_reload(settings_t *running, const settings_t *fresh, const reload_hooks_t *hooks);

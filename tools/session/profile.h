// The values of --profile, as world.profile spells them.
#pragma once

#include "tools/cli/arguments.h"

#include <ambit/types.h>
#include <string.h>

static inline option_spec_t profile_option(const char **name) {
    static const char *const names[] = {"large", "compact", NULL};
    return (option_spec_t){"profile", "P", "insist on a large or a compact world", .text = name,
                           .choices = names};
}

// NULL stands for either.
static inline ambit_profile_t profile_named(const char *name) {
    return !name ? AMBIT_PROFILE_ANY : !strcmp(name, "large") ? AMBIT_PROFILE_LARGE : AMBIT_PROFILE_COMPACT;
}

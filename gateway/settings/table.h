// The one table of settings. Parsing, range checks, suggestions, --help and docs/settings.md come from it.
#pragma once

#include "gateway/settings/settings.h"

typedef enum setting_type {
    SETTING_FLAG,      // bool
    SETTING_WHOLE,     // uint32_t
    SETTING_REAL,      // double
    SETTING_CHOICE,    // an enum
    SETTING_AXES,      // ambit_vec3_t, written as one number or three
    SETTING_TIERS,     // the tiers of a world_settings_t
    SETTING_LISTEN,    // listen_setting_t
    SETTING_ADDRESSES, // amb_address_list_t
    SETTING_NAME,      // text of AMB_NAME_BYTES
    SETTING_PATH,      // text
    SETTING_ORIGINS,   // text
    SETTING_URLS,      // text
    SETTING_KEYS,      // amb_key_ring_t; secret
    SETTING_TOKEN,     // text; secret
} setting_type_t;

typedef struct setting {
    const char *section, *key;
    size_t offset; // in world_draft_t for the section "world", else in settings_t
    const char *help;
    double min, max;
    const char *const *choices; // up to a NULL; the first stands for the value `min`
    const char *shown_default;  // where the default is not simply the value
    setting_type_t type;
    bool names_file; // the value is the path of a file that holds the real one
    bool reloads;    // a running gateway takes a new value
} setting_t;

// A world as it is written, before its grid is snapped.
typedef struct world_draft {
    world_settings_t world;
    ambit_vec3_t snap_cell;
    bool snap_centered;
} world_draft_t;

extern const setting_t SETTINGS[];
extern const size_t SETTING_COUNT;

// NULL if there is none. Letter case does not matter, and a hyphen may stand for an underscore.
const setting_t *setting_find(const char *section, const char *key);
// The setting that was probably meant, or NULL.
const setting_t *setting_suggest(const char *section, const char *key);
bool setting_section_exists(const char *section);
// The section that was probably meant, or NULL.
const char *setting_suggest_section(const char *section);
bool setting_is_per_world(const setting_t *setting);

// Has no worlds yet.
void settings_set_defaults(settings_t *settings);
world_draft_t world_draft_defaults(void);

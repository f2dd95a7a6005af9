// The table as JSON, for tools that check settings where the gateway cannot run, such as the Helm chart.
#include "gateway/settings/reference.h"

#include "gateway/settings/value.h"

#include <jansson.h>

enum { SHOWN_BYTES = 128 };

static const char *const TYPE_NAMES[] = {
    [SETTING_FLAG] = "flag",       [SETTING_WHOLE] = "whole", [SETTING_REAL] = "real",
    [SETTING_CHOICE] = "choice",   [SETTING_AXES] = "axes",   [SETTING_TIERS] = "tiers",
    [SETTING_ORIGINS] = "origins", [SETTING_URLS] = "urls",   [SETTING_NAME] = "name",
};

static const char *type_name(setting_type_t type) {
    return type < sizeof TYPE_NAMES / sizeof *TYPE_NAMES && TYPE_NAMES[type] ? TYPE_NAMES[type] : "text";
}

static json_t *default_of(const setting_t *setting) {
    settings_t settings;
    settings_set_defaults(&settings);
    world_draft_t draft = world_draft_defaults();
    char text[SHOWN_BYTES];
    value_format_default(setting, setting_is_per_world(setting) ? (void *)&draft : (void *)&settings, text,
                         sizeof text);
    return json_string(text);
}

static json_t *choices_of(const setting_t *setting) {
    json_t *choices = json_array();
    for (const char *const *choice = setting->choices; *choice; choice++)
        if (json_array_append_new(choices, json_string(*choice))) {
            json_decref(choices);
            return NULL;
        }
    return choices;
}

// NULL for lack of memory.
static json_t *row_of(const setting_t *setting) {
    const char *type = type_name(setting->type);
    if (setting->type == SETTING_CHOICE)
        return json_pack("{ss so}", "type", type, "choices", choices_of(setting));
    if (setting->type == SETTING_TIERS)
        return json_pack("{ss si si}", "type", type, "max_tiers", MAX_TIERS, "max_ticks", MAX_TIER_INTERVAL);
    if (setting->max <= setting->min)
        return json_pack("{ss}", "type", type);
    if (setting->shown_default)
        return json_pack("{ss sf sf}", "type", type, "min", setting->min, "max", setting->max);
    return json_pack("{ss sf sf so}", "type", type, "min", setting->min, "max", setting->max, "default",
                     default_of(setting));
}

// One line for each setting, so that a recorded copy changes by lines.
bool settings_write_json(FILE *out) {
    bool written = true;
    for (const setting_t *setting = SETTINGS; written && setting < SETTINGS + SETTING_COUNT; setting++) {
        if (setting == SETTINGS || strcmp(setting[-1].section, setting->section) != 0)
            (void)fprintf(out, "%s\n  \"%s\": {", setting == SETTINGS ? "{" : "\n  },", setting->section);
        else
            (void)fputc(',', out);
        (void)fprintf(out, "\n    \"%s\": ", setting->key);
        json_t *row = row_of(setting);
        written = row && json_dumpf(row, out, JSON_REAL_PRECISION(15)) == 0;
        json_decref(row);
    }
    return written && fputs("\n  }\n}\n", out) >= 0;
}

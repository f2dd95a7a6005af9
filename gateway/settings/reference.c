#include "gateway/settings/reference.h"

#include "gateway/settings/value.h"

enum { SHOWN_BYTES = 128 };

typedef struct shown {
    char value[SHOWN_BYTES], range[SHOWN_BYTES];
    bool starts_section;
} shown_t;

static shown_t show(const setting_t *setting) {
    settings_t settings;
    settings_set_defaults(&settings);
    world_draft_t draft = world_draft_defaults();
    shown_t shown = {.starts_section =
                         setting == SETTINGS || strcmp(setting[-1].section, setting->section) != 0};
    if (!setting->shown_default)
        value_format_default(setting, setting_is_per_world(setting) ? (void *)&draft : (void *)&settings,
                             shown.value, sizeof shown.value);
    value_describe_range(setting, shown.range, sizeof shown.range);
    return shown;
}

void settings_write_help(FILE *out) {
    for (const setting_t *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        shown_t shown = show(setting);
        const char *value = setting->shown_default ? setting->shown_default : shown.value;
        (void)fprintf(out, "%s  %s.%s%s%s", shown.starts_section ? "\n" : "", setting->section, setting->key,
                      *value ? " = " : "", value);
        if (*shown.range)
            (void)fprintf(out, "  (%s)", shown.range);
        (void)fprintf(out, "\n      %s\n", setting->help);
    }
}

void settings_write_markdown(FILE *out) {
    for (const setting_t *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        shown_t shown = show(setting);
        if (shown.starts_section)
            (void)fprintf(out,
                          "\n### [%s]\n\n| Setting | Default | Values | Reloads | Meaning |\n| --- | --- | "
                          "--- | --- | --- |\n",
                          setting->section);
        const char *quote = *shown.value ? "`" : "";
        (void)fprintf(out, "| `%s.%s` | %s%s%s | %s | %s | %s |\n", setting->section, setting->key, quote,
                      setting->shown_default ? setting->shown_default : shown.value, quote, shown.range,
                      setting->reloads ? "yes" : "no", setting->help);
    }
}

// Settings from AMBIT_SECTION_KEY variables and from --set.
#include "gateway/settings/sources.h"

#include "gateway/settings/text_file.h"

#include <ctype.h>
#include <sodium.h>
#include <stdio.h>

static const char PREFIX[] = "AMBIT_";

typedef struct pair {
    char name[ASSIGNMENT_NAME_BYTES];
    char value[SETTING_TEXT_BYTES + 1]; // a byte more than a value may have, so that a cut one is refused
} pair_t;

static bool split_pair(const char *text, pair_t *pair) {
    const char *equals = strchr(text, '=');
    if (!equals)
        return false;
    (void)snprintf(pair->name, sizeof pair->name, "%.*s", (int)(equals - text), text);
    (void)snprintf(pair->value, sizeof pair->value, "%s", equals + 1);
    return true;
}

// What follows "NAME_" in a variable, where an underscore also stands for a world's dot or hyphen; or NULL.
static const char *after_world(const char *text, const char *name) {
    for (; *name; name++, text++)
        if (*text != (isalnum((unsigned char)*name) ? tolower((unsigned char)*name) : '_'))
            return NULL;
    return *text == '_' ? text + 1 : NULL;
}

static const char *find_key(const assignments_t *assignments, const char *rest, section_t *section) {
    if (setting_find(section->name, rest))
        return rest;
    for (size_t world = 0; strcmp(section->name, "world") == 0 && world < assignments->worlds.count;
         world++) {
        const char *key = after_world(rest, assignments->worlds.items[world].text);
        if (key && setting_find("world", key)) {
            section->world = world;
            return key;
        }
    }
    return NULL;
}

static void warn_of_unknown(settings_t *warned, const char *variable, const char *section, const char *key) {
    bool describes_a_service = strstr(variable, "_SERVICE_") || strstr(variable, "_PORT");
    if (describes_a_service || !setting_section_exists(section))
        return;
    const setting_t *meant = setting_suggest(section, key);
    if (meant)
        settings_warn(warned, "%s is not a setting and is ignored; did you mean %s.%s?", variable,
                      meant->section, meant->key);
    else
        settings_warn(warned, "%s is not a setting and is ignored", variable);
}

static bool read_variable(assignments_t *assignments, pair_t *variable, settings_t *warned) {
    section_t section = {0};
    for (size_t at = 0; variable->name[sizeof PREFIX - 1 + at]; at++)
        section.name[at] = (char)tolower((unsigned char)variable->name[sizeof PREFIX - 1 + at]);
    char *rest = strchr(section.name, '_');
    const char *value = text_trim(variable->value);
    // Compose and Helm pass a variable that nobody filled in as an empty one.
    if (!rest || !*value)
        return true;
    *rest++ = 0;
    const char *key = find_key(assignments, rest, &section);
    if (key)
        return assignments_add(assignments, FROM_ENVIRONMENT, variable->name, &section, key, value);
    warn_of_unknown(warned, variable->name, section.name, rest);
    return true;
}

bool read_environment(assignments_t *assignments, const char *const *environment, settings_t *warned) {
    pair_t variable;
    bool good = true;
    for (; good && environment && *environment; environment++)
        if (strncmp(*environment, PREFIX, sizeof PREFIX - 1) == 0 && split_pair(*environment, &variable))
            good = read_variable(assignments, &variable, warned);
    sodium_memzero(&variable, sizeof variable);
    return good;
}

bool read_overrides(assignments_t *assignments, const char *const *overrides) {
    for (pair_t pair; overrides && *overrides; overrides++) {
        if (!split_pair(*overrides, &pair))
            return assignments_fail(assignments, "--set", "\"%.80s\" is not SECTION.KEY=VALUE", *overrides);
        if (!assignments_add_dotted(assignments, FROM_COMMAND_LINE, "--set", text_trim(pair.name),
                                    text_trim(pair.value)))
            return false;
    }
    return true;
}

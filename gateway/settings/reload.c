#include "gateway/settings/reload.h"

#include "gateway/settings/value.h"

#include <stdio.h>

typedef struct reload {
    const reload_hooks_t *hooks;
    reload_outcome_t outcome;
} reload_t;

// A certificate can be swapped, but TLS cannot be turned on or off.
static bool can_take(const setting_t *setting, const void *running, const void *fresh) {
    const char *was = (const char *)running + setting->offset, *is = (const char *)fresh + setting->offset;
    return setting->reloads && (setting->type != SETTING_PATH || (*was && *is));
}

// `section` is as a file spells it. Returns whether `running` has changed.
static bool reload_value(reload_t *reload, const setting_t *setting, const char *section, void *running,
                         const void *fresh) {
    if (value_equals(setting, running, fresh))
        return false;
    if (!can_take(setting, running, fresh)) {
        amb_log(&reload->hooks->log, AMBIT_LOG_WARNING, "%s.%s has changed, but needs a restart", section,
                setting->key);
        reload->outcome.left++;
        return false;
    }
    amb_log(&reload->hooks->log, AMBIT_LOG_INFO, "%s.%s has its new value", section, setting->key);
    value_copy(setting, running, fresh);
    reload->outcome.taken++;
    return true;
}

// A change of snapping shows as one of the edge or the offset.
static void reload_world(reload_t *reload, world_settings_t *running, const world_settings_t *fresh) {
    char section[sizeof "world." + AMB_NAME_BYTES] = "world";
    if (strcmp(running->name, "default") != 0)
        (void)snprintf(section, sizeof section, "world.%s", running->name);
    world_draft_t was = {.world = *running}, is = {.world = *fresh};
    bool has_changed = false;
    for (const setting_t *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++)
        if (setting_is_per_world(setting))
            has_changed |= reload_value(reload, setting, section, &was, &is);
    *running = was.world;
    if (has_changed)
        reload->hooks->set_world(reload->hooks->context, running);
}

static void add_world(reload_t *reload, settings_t *running, const world_settings_t *world) {
    const reload_hooks_t *hooks = reload->hooks;
    if (running->worlds.count == SETTINGS_MAX_WORLDS) {
        amb_log(&hooks->log, AMBIT_LOG_WARNING,
                "the world %s needs a restart: with those that were removed, the gateway has %d", world->name,
                SETTINGS_MAX_WORLDS);
        reload->outcome.left++;
    } else if (!amb_array_reserve(&running->worlds, running->worlds.count + 1) ||
               !hooks->set_world(hooks->context, world)) {
        amb_log(&hooks->log, AMBIT_LOG_ERROR, "the world %s was not added: out of memory", world->name);
        reload->outcome.left++;
    } else {
        amb_array_append(&running->worlds, *world);
        amb_log(&hooks->log, AMBIT_LOG_INFO, "the world %s is new", world->name);
        reload->outcome.taken++;
    }
}

static world_settings_t *find_world(const settings_t *settings, const char *name) {
    for (size_t at = 0; at < settings->worlds.count; at++)
        if (!strcmp(settings->worlds.items[at].name, name))
            return &settings->worlds.items[at];
    return NULL;
}

static void reload_worlds(reload_t *reload, settings_t *running, const settings_t *fresh) {
    for (size_t at = 0; at < running->worlds.count; at++) {
        world_settings_t *world = &running->worlds.items[at];
        const world_settings_t *namesake = find_world(fresh, world->name);
        if (namesake) {
            reload_world(reload, world, namesake);
            continue;
        }
        amb_log(&reload->hooks->log, AMBIT_LOG_WARNING,
                "the world %s has been removed, but that needs a restart", world->name);
        reload->outcome.left++;
    }
    for (size_t at = 0; at < fresh->worlds.count; at++)
        if (!find_world(running, fresh->worlds.items[at].name))
            add_world(reload, running, &fresh->worlds.items[at]);
}

reload_outcome_t settings_reload(settings_t *running, const settings_t *fresh, const reload_hooks_t *hooks) {
    reload_t reload = {.hooks = hooks};
    for (const setting_t *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++)
        if (!setting_is_per_world(setting) && !setting->names_file)
            reload_value(&reload, setting, setting->section, running, fresh);
    reload_worlds(&reload, running, fresh);
    return reload.outcome;
}

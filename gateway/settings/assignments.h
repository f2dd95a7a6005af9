// What the file, the environment and the command line say, in that order, each with where it was said.
// Names are resolved here; values are still text.
#pragma once

#include "gateway/settings/table.h"

enum { ASSIGNMENT_ORIGIN_BYTES = 256, ASSIGNMENT_NAME_BYTES = 128 };

typedef enum source { FROM_FILE, FROM_ENVIRONMENT, FROM_COMMAND_LINE } source_t;

typedef struct assignment {
    const setting_t *setting;
    size_t world; // index into the names; 0 for "default" and outside of worlds
    char *value;
    source_t source;
    char origin[ASSIGNMENT_ORIGIN_BYTES]; // "gateway.ini:12", "AMBIT_WORLD_EDGE" or "--set"
} assignment_t;

typedef struct world_name {
    char text[AMB_NAME_BYTES];
} world_name_t;

typedef struct assignments {
    AMB_ARRAY(assignment_t) list;
    AMB_ARRAY(world_name_t) worlds;
    char *error; // SETTINGS_ERROR_BYTES, written by whatever returns false
} assignments_t;

// A section as it was written: "listen", "world" or "world.arena".
typedef struct section {
    char name[ASSIGNMENT_NAME_BYTES]; // without the world's
    size_t world;
} section_t;

bool assignments_start(assignments_t *assignments, char error[SETTINGS_ERROR_BYTES]);
void assignments_free(assignments_t *assignments);

// Naming a world is enough to set it up.
bool assignments_open_section(assignments_t *assignments, const char *origin, const char *text,
                              section_t *section);
bool assignments_add(assignments_t *assignments, source_t source, const char *origin,
                     const section_t *section, const char *key, const char *value);
// Takes SECTION.KEY as the name.
bool assignments_add_dotted(assignments_t *assignments, source_t source, const char *origin, const char *name,
                            const char *value);

// The one that counts for a setting, which a world may inherit; NULL if the setting has its default.
const assignment_t *assignments_find(const assignments_t *assignments, const setting_t *setting,
                                     size_t world);
// Writes "world.arena.radius" and returns `name`.
const char *assignments_name(const assignments_t *assignments, const setting_t *setting, size_t world,
                             char name[ASSIGNMENT_NAME_BYTES]);
// Writes the error, after the origin unless that is NULL, and returns false.
bool assignments_fail(const assignments_t *assignments, const char *origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

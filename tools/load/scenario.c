#include "tools/load/scenario.h"

#include "tools/load/shooter/match.h"

#include <math.h>
#include <string.h>

enum { MIN_WIDTH_M = 50 }; // leaves room to turn

const scenario_t scenarios[] = {
    {.name = "city", .entities = 50000, .clients = 2000, .width_m = 4096},
    {.name = "crowd", .entities = 1000, .clients = 1000, .width_m = 98, .round = true},
    {.name = "mixed", .entities = 50000, .clients = 2000, .width_m = 4096, .game = true},
    {.name = "metro", .entities = 250000, .clients = 10000, .width_m = 9158.9},
    {.name = "scopes", .entities = 50000, .clients = 2000, .width_m = 4096, .scopes = true},
    {.name = "shooter",
     .entities = MATCH_PLAYERS + MATCH_SCENERY + MATCH_PROJECTILES,
     .clients = MATCH_PLAYERS,
     .width_m = SCENERY_WIDTH_M,
     .matches = 1},
    {.name = NULL},
};

const char *const scenario_names[] = {"city", "crowd", "mixed", "metro", "scopes", "shooter", NULL};

_Static_assert(sizeof scenarios / sizeof *scenarios == sizeof scenario_names / sizeof *scenario_names,
               "a name for each");

scenario_t scenario_resize(const char *name, double scale, uint32_t entities, uint32_t clients) {
    const scenario_t *full = scenarios;
    while (strcmp(full->name, name) != 0)
        full++;
    scenario_t scenario = *full;
    scenario.entities = entities ? entities : (uint32_t)fmax(1, round(full->entities * scale));
    scenario.clients =
        clients ? clients : (uint32_t)fmin(scenario.entities, fmax(1, round(full->clients * scale)));
    scenario.matches = (uint32_t)round(full->matches * scale);
    if (!full->round && !full->matches)
        scenario.width_m =
            fmax(MIN_WIDTH_M, full->width_m * sqrt((double)scenario.entities / full->entities));
    return scenario;
}

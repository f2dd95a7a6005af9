// Writes a game's descriptor, and has the library read it back. The library judges the schema, and the record
// that it refuses gives the line.
#pragma once

#include "tools/generate/game.h"

// Sets the game's descriptor and hash, and its items' max_bytes. False after a mistake.
bool descriptor_make(source_t *source, game_t *game);

// Draws the arena from above in a terminal: others where the library interpolates them, and the player
// where it is predicted.
#pragma once

#include "player.h"

void screen_open(void);
void screen_close(void);
void screen_draw(const player_t *player);

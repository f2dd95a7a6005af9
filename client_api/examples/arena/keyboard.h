// Turns keys into input. A terminal does not say when a key is let go, so a direction lasts until the next.
#pragma once

#include "player.h"

#include <termios.h>

typedef struct {
    struct termios saved;
    arena_step_input_t held;
} keyboard_t;

void keyboard_open(keyboard_t *keyboard);
void keyboard_close(const keyboard_t *keyboard);
// This step's input, from the keys pressed since the last. False once the player quits.
bool keyboard_read(keyboard_t *keyboard, player_t *player, arena_step_input_t *input);

// Plays from a file of commands in place of a keyboard, and reports in JSON in place of a screen.
// The file may be a named pipe: while it has nothing to say, the fighter stands still.
#pragma once

#include "player.h"

#include <stdio.h>

typedef enum { SCRIPT_IDLE, SCRIPT_GOING, SCRIPT_WAITING } script_state_t;

typedef struct {
    FILE *file;
    script_state_t state;
    double goal_x, goal_z; // while GOING
    uint64_t awaited;      // while WAITING: until the worker has applied this input
    double aim;
    unsigned lines_read, lines_done;
    bool failed;
} script_t;

// Says why when it returns false.
bool script_open(script_t *script, const char *path);
void script_close(script_t *script);
// This step's input. False at the end of the file, or after a line that makes no sense.
bool script_read(script_t *script, player_t *player, arena_step_input_t *input);
// One line: the view, the frame, the prediction, and the latest shots and kills.
void script_report(const script_t *script, const player_t *player);

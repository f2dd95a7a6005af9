// Borrows the terminal for a full-screen view, and gives it back as it was.
#pragma once

#include <stdbool.h>
#include <termios.h>

typedef struct terminal {
    bool reads_keys;
    struct termios saved;
} terminal_t;

// Whether standard output can show one.
bool terminal_is_present(void);
bool terminal_has_unicode(void);
void terminal_size(int *columns, int *rows);

void terminal_enter(terminal_t *terminal);
// The next key that was pressed, or 0. Never waits.
char terminal_key(const terminal_t *terminal);
void terminal_leave(const terminal_t *terminal);

#include "tools/watch/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool terminal_is_present(void) {
    const char *name = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(name && !strcmp(name, "dumb"));
}

// Reads the names, since containers often name a UTF-8 locale that is not installed.
bool terminal_has_unicode(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

void terminal_size(int *columns, int *rows) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    *columns = size.ws_col ? size.ws_col : 80;
    *rows = size.ws_row ? size.ws_row : 24;
}

void terminal_enter(terminal_t *terminal) {
    // A background job that touched the terminal's modes would be stopped.
    terminal->reads_keys = tcgetpgrp(STDIN_FILENO) == getpgrp() && !tcgetattr(STDIN_FILENO, &terminal->saved);
    if (terminal->reads_keys) {
        struct termios modes = terminal->saved;
        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_cc[VMIN] = modes.c_cc[VTIME] = 0;
        modes.c_cc[VSUSP] = modes.c_cc[VQUIT] = _POSIX_VDISABLE;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    fputs("\x1b[?1049h\x1b[?25l\x1b[?7l", stdout); // the other screen, no cursor, no wrapping
}

char terminal_key(const terminal_t *terminal) {
    char key = 0;
    if (terminal->reads_keys && read(STDIN_FILENO, &key, 1) != 1)
        key = 0;
    return key;
}

void terminal_leave(const terminal_t *terminal) {
    fputs("\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l", stdout);
    fflush(stdout);
    if (terminal->reads_keys)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal->saved);
}

// A screenful of coloured characters. A cell holds a symbol, or else up to 2 by 4 dots, which are about
// square. Whatever is drawn outside is dropped.
#pragma once

#include "base/array.h"
#include "tools/cli/messages.h"

#include <stdio.h>

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4 };

// Of the 256 that terminals have, mid-tones, which read on dark and on light backgrounds.
typedef enum color {
    COLOR_PLAIN = 0,
    COLOR_TEAL = 37,
    COLOR_SKY = 39,
    COLOR_SLATE = 67,
    COLOR_GREEN = 71,
    COLOR_VIOLET = 135,
    COLOR_RED = 203,
    COLOR_PINK = 205,
    COLOR_AMBER = 214,
    COLOR_FAINT = 240,
    COLOR_GREY = 245,
} color_t;

// What to show with Unicode, and without.
typedef struct symbol {
    const char *unicode;
    char ascii;
} symbol_t;

typedef struct cell {
    symbol_t symbol;
    wchar_t letter;  // shown with Unicode in place of the symbol, unless 0
    bool is_covered; // by the wide letter before it
    uint8_t dots;
    color_t color;
} cell_t;

typedef struct canvas {
    AMB_ARRAY(cell_t) cells;
    int columns, rows;
    bool unicode, colored;
} canvas_t;

// Blanks it. False when out of memory.
bool canvas_reset(canvas_t *canvas, int columns, int rows);
void canvas_dot(canvas_t *canvas, int x, int y, color_t color);
void canvas_symbol(canvas_t *canvas, int column, int row, symbol_t symbol, color_t color);
// Text is UTF-8, and LC_CTYPE must say so. Returns the bytes at its start that fit in `*columns`, and takes
// their width from that.
size_t text_fit(const char *text, int *columns);
// What is not printable, or without Unicode is not ASCII, shows as '?'. Returns the column after the text.
int canvas_text(canvas_t *canvas, int column, int row, color_t color, const char *format, ...) PRINTF_LIKE(5);
// Over the whole screen, or else as plain lines.
void canvas_print(const canvas_t *canvas, bool full_screen, FILE *out);
void canvas_free(canvas_t *canvas);

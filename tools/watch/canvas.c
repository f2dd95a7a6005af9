#include "tools/watch/canvas.h"

#include <stdarg.h>
#include <string.h>
#include <wchar.h>

bool canvas_reset(canvas_t *canvas, int columns, int rows) {
    size_t count = (size_t)columns * (size_t)rows;
    if (!amb_array_reserve(&canvas->cells, count))
        return false;
    memset(canvas->cells.items, 0, count * sizeof(cell_t));
    canvas->columns = columns;
    canvas->rows = rows;
    return true;
}

static cell_t *cell_at(const canvas_t *canvas, int column, int row) {
    bool inside = column >= 0 && column < canvas->columns && row >= 0 && row < canvas->rows;
    return inside ? &canvas->cells.items[row * canvas->columns + column] : NULL;
}

void canvas_dot(canvas_t *canvas, int x, int y, color_t color) {
    static const uint8_t braille[DOTS_DOWN][DOTS_ACROSS] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    cell_t *cell = x >= 0 && y >= 0 ? cell_at(canvas, x / DOTS_ACROSS, y / DOTS_DOWN) : NULL;
    if (!cell || cell->symbol.ascii)
        return;
    cell->dots |= braille[y % DOTS_DOWN][x % DOTS_ACROSS];
    cell->color = color;
}

void canvas_symbol(canvas_t *canvas, int column, int row, symbol_t symbol, color_t color) {
    cell_t *cell = cell_at(canvas, column, row);
    if (cell)
        *cell = (cell_t){.symbol = symbol, .color = color};
}

typedef struct letter {
    wchar_t code;
    int bytes, columns;
} letter_t;

static letter_t read_letter(const char *text) {
    wchar_t code;
    int bytes = (int)mbrtowc(&code, text, strlen(text), &(mbstate_t){0});
    int columns = bytes > 0 ? wcwidth(code) : 0;
    return columns > 0 ? (letter_t){code, bytes, columns} : (letter_t){'?', bytes > 0 ? bytes : 1, 1};
}

size_t text_fit(const char *text, int *columns) {
    size_t size = 0;
    for (letter_t letter; text[size] && (letter = read_letter(text + size)).columns <= *columns;) {
        size += (size_t)letter.bytes;
        *columns -= letter.columns;
    }
    return size;
}

static void put_letter(canvas_t *canvas, int column, int row, letter_t letter, color_t color) {
    bool is_whole = cell_at(canvas, column, row) && cell_at(canvas, column + letter.columns - 1, row);
    for (int i = 0; is_whole && i < letter.columns; i++)
        *cell_at(canvas, column + i, row) =
            (cell_t){.symbol.ascii = (char)(letter.code <= '~' ? letter.code : '?'),
                     .letter = letter.code,
                     .is_covered = i > 0,
                     .color = color};
}

int canvas_text(canvas_t *canvas, int column, int row, color_t color, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *at = text; *at;) {
        letter_t letter = read_letter(at);
        put_letter(canvas, column, row, letter, color);
        at += letter.bytes;
        column += letter.columns;
    }
    return column;
}

static void print_cell(const cell_t *cell, bool unicode, FILE *out) {
    if (unicode && cell->is_covered)
        return;
    if (unicode && cell->letter)
        fprintf(out, "%lc", (wint_t)cell->letter);
    else if (unicode && cell->symbol.unicode)
        fputs(cell->symbol.unicode, out);
    else if (cell->symbol.ascii)
        fputc(cell->symbol.ascii, out);
    else if (unicode && cell->dots)
        fprintf(out, "\xe2%c%c", 0xa0 | cell->dots >> 6, 0x80 | (cell->dots & 0x3f)); // U+2800 plus the dots
    else
        fputc(cell->dots ? '.' : ' ', out);
}

static bool is_blank(const cell_t *cell) {
    return !cell->dots && !cell->symbol.ascii;
}

static void print_row(const canvas_t *canvas, int row, FILE *out) {
    const cell_t *cells = &canvas->cells.items[row * canvas->columns];
    int width = canvas->columns;
    while (width && is_blank(&cells[width - 1]))
        width--;
    color_t color = COLOR_PLAIN;
    for (const cell_t *cell = cells; cell < cells + width; cell++) {
        if (canvas->colored && !is_blank(cell) && cell->color != color) {
            color = cell->color;
            fprintf(out, color ? "\x1b[38;5;%dm" : "\x1b[%dm", color);
        }
        print_cell(cell, canvas->unicode, out);
    }
    if (color)
        fputs("\x1b[0m", out);
}

void canvas_print(const canvas_t *canvas, bool full_screen, FILE *out) {
    for (int row = 0; row < canvas->rows; row++) {
        if (full_screen)
            fprintf(out, "\x1b[%dH", row + 1);
        print_row(canvas, row, out);
        fputs(full_screen ? "\x1b[K" : "\n", out);
    }
}

void canvas_free(canvas_t *canvas) {
    amb_array_free(&canvas->cells);
}

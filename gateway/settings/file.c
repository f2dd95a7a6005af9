// The settings file. inih reads each assignment; lines and headings are read here, because inih would cut
// long ones short without a word, and does not report a section that is empty.
#include "gateway/settings/sources.h"

#include "gateway/settings/value.h"
#include "proto/reason.h"

#include <errno.h>
#include <ini.h>
#include <sodium.h>
#include <stdio.h>

enum { MAX_FILE_BYTES = 4 * 1024 * 1024, MAX_SHOWN_PATH = 200 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
static const char NO_BREAK_SPACE[] = "\xc2\xa0";

typedef struct reading {
    assignments_t *assignments;
    char origin[ASSIGNMENT_ORIGIN_BYTES];
    section_t section; // nameless before the first heading
    bool refused;
} reading_t;

static bool read_all(FILE *file, char *text, size_t max_bytes, char *problem, size_t capacity) {
    size_t size = fread(text, 1, max_bytes + 1, file);
    if (ferror(file))
        return amb_explain(0, problem, capacity, "cannot be read: %s", strerror(errno));
    if (size > max_bytes)
        return amb_explain(0, problem, capacity, "is larger than %zu bytes", max_bytes);
    if (memchr(text, 0, size))
        return amb_explain(0, problem, capacity, "is UTF-16 or not text at all; save it as UTF-8");
    text[size] = 0;
    if (strncmp(text, BYTE_ORDER_MARK, 3) == 0)
        memmove(text, text + 3, size - 2);
    return true;
}

char *read_text_file(const char *path, size_t max_bytes, char *problem, size_t problem_capacity) {
    FILE *file = fopen(path, "rbe");
    char *text = file ? malloc(max_bytes + 1) : NULL;
    if (!text)
        amb_explain(0, problem, problem_capacity, "cannot be read: %s", strerror(errno));
    if (text && !read_all(file, text, max_bytes, problem, problem_capacity)) {
        free(text);
        text = NULL;
    }
    if (file)
        (void)fclose(file);
    return text;
}

static int take_assignment(void *context, const char *unused_section, const char *key, const char *value) {
    (void)unused_section;
    reading_t *reading = context;
    char bare[SETTING_TEXT_BYTES];
    size_t length = strlen(value);
    bool quoted = length >= 2 && (*value == '"' || *value == '\'') && value[length - 1] == *value;
    (void)snprintf(bare, sizeof bare, "%.*s", (int)(quoted ? length - 2 : length), value + quoted);
    if (*reading->section.name)
        reading->refused =
            !assignments_add(reading->assignments, FROM_FILE, reading->origin, &reading->section, key, bare);
    else
        reading->refused =
            !assignments_add_dotted(reading->assignments, FROM_FILE, reading->origin, key, bare);
    sodium_memzero(bare, sizeof bare);
    return 1;
}

static bool read_heading(reading_t *reading, char *line) {
    char *end = strchr(line, ']');
    const char *rest = end ? text_trim(end + 1) : NULL;
    if (!rest || (*rest && *rest != ';' && *rest != '#'))
        return assignments_fail(reading->assignments, reading->origin,
                                "a heading is written [SECTION], on a line of its own");
    *end = 0;
    return assignments_open_section(reading->assignments, reading->origin, text_trim(line + 1),
                                    &reading->section);
}

// Text that was copied from a web page is often indented or spaced with these.
static void replace_no_break_spaces(char *line) {
    while ((line = strstr(line, NO_BREAK_SPACE)))
        line[0] = line[1] = ' ';
}

static bool read_line(reading_t *reading, char *line) {
    replace_no_break_spaces(line);
    line = text_trim(line);
    if (!*line || *line == ';' || *line == '#')
        return true;
    if (strlen(line) >= SETTING_TEXT_BYTES)
        return assignments_fail(reading->assignments, reading->origin, "the line is longer than %d bytes",
                                SETTING_TEXT_BYTES - 1);
    if (*line == '[')
        return read_heading(reading, line);
    if (ini_parse_string(line, take_assignment, reading) != 0)
        return assignments_fail(
            reading->assignments, reading->origin,
            "the line is not KEY = VALUE, a [SECTION] or a comment; start a comment with #, "
            "and keep a list on one line");
    return !reading->refused;
}

// Ends a line at LF, CRLF or CR, and returns the next; NULL after the last.
static char *end_line(char *line) {
    char *end = strpbrk(line, "\r\n");
    if (!end)
        return NULL;
    char *next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = 0;
    return next;
}

bool read_settings_file(assignments_t *assignments, const char *path) {
    static char comment_marks[] = ";#";
    ini_inline_comment_prefixes = comment_marks;
    ini_max_line = SETTING_TEXT_BYTES + (int)sizeof "\r\n";

    char problem[VALUE_PROBLEM_BYTES];
    char *text = read_text_file(path, MAX_FILE_BYTES, problem, sizeof problem);
    if (!text)
        return assignments_fail(assignments, NULL, "the settings file %s %s", path, problem);
    size_t size = strlen(text), number = 1, path_length = strlen(path);
    const char *shown_path = path + (path_length > MAX_SHOWN_PATH ? path_length - MAX_SHOWN_PATH : 0);
    reading_t reading = {.assignments = assignments};
    bool good = true;
    for (char *line = text, *next; good && line; line = next, number++) {
        next = end_line(line);
        (void)snprintf(reading.origin, sizeof reading.origin, "%.200s:%zu", shown_path, number);
        good = read_line(&reading, line);
    }
    sodium_memzero(text, size);
    free(text);
    return good;
}

// The settings file. inih reads each assignment; lines and headings are read here, because inih would cut
// long ones short without a word, and does not report a section that is empty.
#include "gateway/settings/sources.h"

#include "gateway/settings/text_file.h"
#include "gateway/settings/value.h"

#include <ini.h>
#include <sodium.h>
#include <stdio.h>

enum { MAX_FILE_BYTES = 4 * 1024 * 1024, MAX_SHOWN_PATH = 200 };

typedef struct reading {
    assignments_t *assignments;
    char origin[ASSIGNMENT_ORIGIN_BYTES];
    section_t section; // nameless before the first heading
    bool refused;
} reading_t;

static bool add_assignment(const reading_t *reading, const char *key, const char *value) {
    if (!*reading->section.name)
        return assignments_add_dotted(reading->assignments, FROM_FILE, reading->origin, key, value);
    if (strchr(key, '.'))
        return assignments_fail(
            reading->assignments, reading->origin,
            "under a heading a key has no dot; move \"%.80s\" above the first heading, or "
            "write \"%.80s\" under its own",
            key, strrchr(key, '.') + 1);
    return assignments_add(reading->assignments, FROM_FILE, reading->origin, &reading->section, key, value);
}

static bool add_without_quotes(const reading_t *reading, const char *key, const char *value) {
    size_t length = strlen(value);
    bool quoted = *value == '"' || *value == '\'';
    if (quoted && (length < 2 || value[length - 1] != *value))
        return assignments_fail(
            reading->assignments, reading->origin,
            "the value of %.80s starts with a quote but does not end with one; quote all of it "
            "or none, and note that # or ; after a space starts a comment",
            key);
    char bare[SETTING_TEXT_BYTES];
    (void)snprintf(bare, sizeof bare, "%.*s", (int)(quoted ? length - 2 : length), value + quoted);
    bool added = add_assignment(reading, key, bare);
    sodium_memzero(bare, sizeof bare);
    return added;
}

static int take_assignment(void *context, const char *unused_section, const char *key, const char *value) {
    (void)unused_section;
    reading_t *reading = context;
    reading->refused = !add_without_quotes(reading, key, value);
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

static bool read_line(reading_t *reading, char *line) {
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
    char *text = text_file_read(path, MAX_FILE_BYTES, problem, sizeof problem);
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

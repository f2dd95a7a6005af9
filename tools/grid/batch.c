#include "tools/grid/batch.h"

#include "tools/cli/messages.h"
#include "tools/grid/batch_queries.h"
#include "tools/grid/grid_words.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LINE_BYTES = 4096, MAX_WORDS = 1 + BATCH_MAX_FIELDS };

static const char BLANKS[] = " \t\r";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

typedef struct line {
    size_t number;
    char text[MAX_LINE_BYTES + 1];
    bool too_long;
    char *words[MAX_WORDS];
    size_t word_count; // may be more than MAX_WORDS
} line_t;

// Always returns false.
PRINTF_LIKE(2) static bool complain(const line_t *line, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    note("line %zu: %s", line->number, cause);
    return false;
}

// A zero byte becomes '?', which no field accepts, so that it cannot cut a line short unnoticed.
static bool read_line(line_t *line) {
    size_t length = 0;
    int c;
    line->too_long = false;
    while ((c = getchar()) != EOF && c != '\n') {
        if (length == MAX_LINE_BYTES)
            line->too_long = true;
        else
            line->text[length++] = (char)(c ? c : '?');
    }
    line->text[length] = 0;
    line->number++;
    return c != EOF || length;
}

static void split_words(line_t *line) {
    char *start = line->text, *rest;
    if (line->number == 1 && !strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        start += strlen(BYTE_ORDER_MARK);
    line->word_count = 0;
    for (char *word = strtok_r(start, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest))
        if (line->word_count++ < MAX_WORDS)
            line->words[line->word_count - 1] = word;
}

static const batch_query_t *find_query(const line_t *line) {
    const batch_query_t *named = NULL;
    for (const batch_query_t *query = BATCH_QUERIES; query->name; query++) {
        if (strcmp(query->name, line->words[0]) != 0)
            continue;
        if (strlen(query->kinds) == line->word_count - 1)
            return query;
        if (!named || line->word_count <= 3)
            named = query;
    }
    if (named)
        complain(line, "`%s %s` takes %zu fields, not %zu%s", named->name, named->usage, strlen(named->kinds),
                 line->word_count - 1, strchr(named->kinds, 'g') ? "; GRID is ex ey ez ox oy oz planar" : "");
    else
        complain(line, "there is no query \"%.40s\"; `ambit grid --help` lists them", line->words[0]);
    return NULL;
}

// Returns NULL, or what the word should have been.
static const char *read_field(char kind, const char *word, double *value, uint64_t *key) {
    if (kind == 'k')
        return grid_read_key(word, key) ? NULL : "a key of up to 16 hex digits";
    bool is_real = grid_read_real(word, value);
    if (kind == 'b')
        return is_real && (*value == 0 || *value == 1) ? NULL : "0 or 1";
    if (kind == 'i')
        return is_real && *value == floor(*value) && *value >= INT32_MIN && *value <= INT32_MAX
                   ? NULL
                   : "a whole number from -2147483648 to 2147483647";
    if (!is_real)
        return "a number";
    return kind == 'g' || isfinite(*value) ? NULL : "a finite number";
}

static bool explain(const line_t *line, int error) {
    if (error == AMBIT_ECAPACITY)
        return complain(line, "the shape touches more than %d regions; make it smaller or the edge larger",
                        GRID_MAX_KEYS);
    if (error == AMBIT_EINVAL)
        return complain(line, "the grid is invalid; its numbers must be finite and its edges above zero");
    if (error == AMBIT_ELIMIT)
        return complain(line, "a value is too large; coordinates must be under 16385 and normals at most 1");
    return complain(line, "%s", ambit_strerror(error));
}

static bool answer(const line_t *line) {
    if (line->too_long)
        return complain(line, "it is longer than %d bytes; write one query a line", MAX_LINE_BYTES);
    const batch_query_t *query = find_query(line);
    if (!query)
        return false;
    batch_fields_t fields = {0};
    for (size_t i = 0; i + 1 < line->word_count; i++) {
        const char *wanted = read_field(query->kinds[i], line->words[i + 1], &fields.at[i], &fields.key);
        if (wanted)
            return complain(line, "field %zu of `%s %s` is \"%.40s\" but must be %s", i + 1, query->name,
                            query->usage, line->words[i + 1], wanted);
    }
    int error = query->run(&fields);
    return !error || explain(line, error);
}

int grid_batch(void) {
    line_t line = {0};
    bool failed = false;
    while (!ferror(stdout) && read_line(&line)) {
        split_words(&line);
        if (line.word_count ? line.words[0][0] == '#' : !line.too_long)
            continue;
        bool answered = answer(&line);
        puts(answered ? "" : "error");
        fflush(stdout); // a program may wait for each answer before it sends the next query
        failed |= !answered;
    }
    return ferror(stdin) ? fail("cannot read the queries: %s", strerror(errno)) : failed;
}

void grid_batch_print_help(void) {
    printf("\nBatch queries, where GRID is \"ex ey ez ox oy oz planar\":\n");
    for (const batch_query_t *query = BATCH_QUERIES; query->name; query++)
        printf("  %-10s %-40s %s\n", query->name, query->usage, query->answer);
}

#include "tools/cli/spelling.h"

#include <ctype.h>
#include <string.h>

enum { MAX_WORD = 64 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's distance, one row at a time.
static size_t edits_between(const char *a, const char *b) {
    size_t row[MAX_WORD + 1], length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

spelling_t spelling_of(const char *typed) {
    return (spelling_t){.typed = typed, .edits = strlen(typed) < 4 ? 2 : 3};
}

void spelling_consider(spelling_t *spelling, const char *known) {
    if (strlen(spelling->typed) > MAX_WORD || strlen(known) > MAX_WORD)
        return;
    size_t edits = edits_between(spelling->typed, known);
    if (edits < spelling->edits) {
        spelling->edits = edits;
        spelling->closest = known;
    }
}

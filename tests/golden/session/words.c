#include "tests/golden/session/words.h"

#include <check.h>
#include <sodium.h>
#include <stdio.h>

static char *rest;

void read_session(void (*follow)(void)) {
    FILE *file = fopen(GOLDEN_FOLDER "/session.txt", "r");
    ck_assert_ptr_nonnull(file);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\r\n")] = 0;
        rest = line;
        if (*line != '#')
            follow();
    }
    free(line);
    fclose(file);
}

bool is_next(const char *words) {
    size_t length = strlen(words);
    bool found = rest && !strncmp(rest, words, length) && (rest[length] == ' ' || !rest[length]);
    if (found)
        rest += length + (rest[length] == ' ');
    return found;
}

const char *next_word(void) {
    return rest ? strsep(&rest, " ") : "";
}

uint64_t next_integer(void) {
    return strtoull(next_word(), NULL, 10);
}

double next_real(void) {
    return strtod(next_word(), NULL);
}

size_t next_hex(uint8_t *bytes, size_t capacity) {
    const char *hex = next_word();
    size_t size;
    ck_assert_int_eq(sodium_hex2bin(bytes, capacity, hex, strlen(hex), NULL, &size, NULL), 0);
    return size;
}

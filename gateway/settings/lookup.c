// Finding a row of the table by its name, or by a name that is nearly right.
#include "gateway/settings/table.h"

#include <ctype.h>

enum { MAX_COMPARED = 64 };

static int fold(char c) {
    return c == '-' ? '_' : tolower((unsigned char)c);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Letters added, dropped, changed or swapped with a neighbour.
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, MAX_COMPARED), b_length = strnlen(b, MAX_COMPARED);
    size_t cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t changed = cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            cost[i][j] = least(changed, least(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) && fold(a[i - 2]) == fold(b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

static bool same_name(const char *a, const char *b) {
    for (; *a && fold(*a) == fold(*b); a++)
        b++;
    return !*a && !*b;
}

static size_t tolerance(const char *name) {
    return 1 + strlen(name) / 4;
}

const setting_t *setting_find(const char *section, const char *key) {
    for (size_t at = 0; at < SETTING_COUNT; at++)
        if (same_name(SETTINGS[at].section, section) && same_name(SETTINGS[at].key, key))
            return &SETTINGS[at];
    return NULL;
}

const setting_t *setting_suggest(const char *section, const char *key) {
    const setting_t *best = NULL;
    size_t best_score = SIZE_MAX;
    for (const setting_t *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        size_t distance = edit_distance(setting->key, key);
        size_t score = 2 * distance + !same_name(setting->section, section);
        if (distance <= tolerance(setting->key) && score < best_score) {
            best = setting;
            best_score = score;
        }
    }
    return best;
}

bool setting_section_exists(const char *section) {
    for (size_t at = 0; at < SETTING_COUNT; at++)
        if (same_name(SETTINGS[at].section, section))
            return true;
    return false;
}

const char *setting_suggest_section(const char *section) {
    for (size_t at = 0; at < SETTING_COUNT; at++)
        if (edit_distance(SETTINGS[at].section, section) <= tolerance(SETTINGS[at].section))
            return SETTINGS[at].section;
    return NULL;
}

bool setting_is_per_world(const setting_t *setting) {
    return strcmp(setting->section, "world") == 0;
}

#include "tools/stats/summary.h"

#include "tools/cli/messages.h"
#include "tools/cli/numbers.h"

#include <math.h>
#include <string.h>

enum { LABEL_COLUMNS = 32, MAX_TABLE_ROWS = 20, MAX_TABLE_COLUMNS = 12 };

typedef struct phrase {
    char text[160];
} phrase_t;

static phrase_t printable(const char *text) {
    phrase_t phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s", text);
    make_printable(phrase.text);
    return phrase;
}

static bool is_counter(const char *key) {
    size_t length = strlen(key);
    return length > 6 && !strcmp(key + length - 6, "_total");
}

static phrase_t label_of(const char *key) {
    phrase_t label = printable(key);
    if (is_counter(label.text))
        label.text[strlen(label.text) - 6] = '\0';
    for (char *at = label.text; (at = strchr(at, '_'));)
        *at = ' ';
    return label;
}

static number_text_t quantity_text(const char *key, double value) {
    if (strstr(key, "bytes"))
        return bytes_text(value);
    if (strstr(key, "seconds"))
        return duration_text(value);
    if (value == floor(value) || value >= 100)
        return count_text(value);
    number_text_t number;
    snprintf(number.text, sizeof number.text, "%.3g", value);
    return number;
}

// "" for what is not a plain value.
static phrase_t value_text(const char *key, json_t *value) {
    if (json_is_number(value))
        return printable(quantity_text(key, json_number_value(value)).text);
    if (json_is_boolean(value))
        return printable(json_is_true(value) ? "yes" : "no");
    return printable(json_is_string(value) ? json_string_value(value) : "");
}

static void print_figures(json_t *object, json_t *before, double elapsed_s, bool hide_zeros, bool all,
                          const char *heading) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        bool is_zero = json_is_number(value) && json_number_value(value) == 0;
        if (!*value_text(key, value).text || (is_zero && !all && (hide_zeros || is_counter(key))))
            continue;
        if (heading)
            printf("\n%s\n", label_of(heading).text);
        heading = NULL;
        printf("  %-*s %14s", LABEL_COLUMNS, label_of(key).text, value_text(key, value).text);
        double rise = json_number_value(value) - json_number_value(json_object_get(before, key));
        if (before && is_counter(key) && rise > 0)
            printf(" %14s/s", quantity_text(key, rise / elapsed_s).text);
        putchar('\n');
    }
}

static void print_table(const char *heading, json_t *rows, bool all) {
    const char *keys[MAX_TABLE_COLUMNS], *key;
    int widths[MAX_TABLE_COLUMNS], columns = 0;
    size_t shown = all || json_array_size(rows) < MAX_TABLE_ROWS ? json_array_size(rows) : MAX_TABLE_ROWS;
    json_t *first = json_array_get(rows, 0), *value;
    json_object_foreach(first, key, value) {
        if (columns == MAX_TABLE_COLUMNS || json_is_array(value) || json_is_object(value))
            continue;
        size_t width = strlen(label_of(key).text);
        for (size_t row = 0; row < shown; row++) {
            size_t length = strlen(value_text(key, json_object_get(json_array_get(rows, row), key)).text);
            width = length > width ? length : width;
        }
        keys[columns] = key;
        widths[columns++] = json_is_string(value) ? -(int)width : (int)width;
    }
    if (!columns)
        return;
    printf("\n%s\n", label_of(heading).text);
    for (size_t line = 0; line <= shown; line++) {
        for (int i = 0; i < columns; i++)
            printf("  %*s", widths[i],
                   line ? value_text(keys[i], json_object_get(json_array_get(rows, line - 1), keys[i])).text
                        : label_of(keys[i]).text);
        putchar('\n');
    }
    if (shown < json_array_size(rows))
        printf("  and %zu more\n", json_array_size(rows) - shown);
}

static bool is_histogram(json_t *value) {
    return json_object_get(value, "buckets");
}

static void print_means(json_t *stats) {
    const char *key, *heading = "\nmeans\n";
    json_t *value;
    json_object_foreach(stats, key, value) {
        double count = json_number_value(json_object_get(value, "count"));
        if (!is_histogram(value) || count == 0)
            continue;
        double mean = json_number_value(json_object_get(value, "sum")) / count;
        printf("%s  %-*s %14s\n", heading, LABEL_COLUMNS, label_of(key).text, quantity_text(key, mean).text);
        heading = "";
    }
}

// The world with the most clients, and where they are on the ground.
static json_t *area_text(json_t *areas) {
    const char *world;
    double min[3], max[3];
    if (json_unpack(areas, "[{ss s[FFF] s[FFF]}]", "world", &world, "min", min, min + 1, min + 2, "max", max,
                    max + 1, max + 2))
        return json_string("");
    return json_sprintf("x %.0f to %.0f, z %.0f to %.0f in %s%s", min[0] + 0.0, max[0] + 0.0, min[2] + 0.0,
                        max[2] + 0.0, world, json_array_size(areas) > 1 ? " and others" : "");
}

static void print_pool(json_t *members) {
    json_t *rows = json_deep_copy(members), *row;
    size_t at;
    json_array_foreach(rows, at, row) {
        json_object_set_new(row, "area", area_text(json_object_get(row, "areas")));
    }
    print_table("pool", rows, true);
    json_decref(rows);
}

void summary_print(json_t *stats, json_t *before, double elapsed_s, bool all) {
    print_figures(stats, before, elapsed_s, false, all, NULL);
    print_means(stats);
    const char *key;
    json_t *value;
    json_object_foreach(stats, key, value) {
        if (json_is_object(value) && !is_histogram(value))
            print_figures(value, json_object_get(before, key), elapsed_s, true, all, key);
        else if (strcmp(key, "pool") == 0)
            print_pool(value);
        else if (json_is_array(value))
            print_table(key, value, all);
    }
}

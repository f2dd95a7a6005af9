#include "tools/generate/mapping.h"

#include "base/list_text.h"
#include "base/number.h"
#include "base/spelling.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static const double MAX_INTEGER = 0x1p53 - 1;

// As people and YAML's writers spell a list or a mapping without entries.
static bool is_empty(const node_t *node) {
    return !node->count &&
           (!*node->text || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0);
}

mapping_t mapping_open(source_t *source, const node_t *node, const char *subject) {
    static const node_t empty = {.shape = NODE_MAPPING, .text = ""};
    if (node && node->shape != NODE_MAPPING && !is_empty(node))
        source_mistake(source, node->line, "%s must be written as `key: value`, %s", subject,
                       node->shape == NODE_LIST ? "not as a list; drop the dashes or the square brackets"
                                                : "with a space after each colon");
    return (mapping_t){source, node && source_is_sound(source) ? node : &empty, subject};
}

// The word's place in the list, or -1.
static int find_word(const char *words, const char *wanted) {
    const char *word;
    size_t length;
    for (int place = 0; amb_list_next(&words, &word, &length); place++)
        if (length == strlen(wanted) && strncasecmp(word, wanted, length) == 0)
            return place;
    return -1;
}

static const char *suggest(source_t *source, const char *typed, const char *words) {
    amb_spelling_t spelling = {.typed = typed};
    const char *all = "", *word;
    for (size_t length; amb_list_next(&words, &word, &length);) {
        amb_spelling_consider(&spelling, source_print(source, "%.*s", (int)length, word));
        all = source_print(source, "%s%s%.*s", all, *all ? ", " : "", (int)length, word);
    }
    if (strchr(typed, ':'))
        return "put a space after the colon";
    if (isdigit((unsigned char)*typed))
        return "write numbers with a point, and without commas";
    if (spelling.closest)
        return source_print(source, "did you mean '%s'?", spelling.closest);
    return source_print(source, "use one of: %s", all);
}

bool mapping_allow(const mapping_t *mapping, const char *keys) {
    const node_t *const *children = mapping->node->children;
    for (size_t i = 0; i < mapping->node->count; i += 2) {
        const node_t *key = children[i];
        if (find_word(keys, key->text) < 0)
            return source_mistake(mapping->source, key->line, "%s takes no key '%.64s'; %s", mapping->subject,
                                  key->text, suggest(mapping->source, key->text, keys));
        for (size_t j = 0; j < i; j += 2)
            if (strcasecmp(children[j]->text, key->text) == 0)
                return source_mistake(mapping->source, key->line, "%s has `%s` on line %u already",
                                      mapping->subject, key->text, children[j]->line);
    }
    return source_is_sound(mapping->source);
}

const node_t *mapping_find(const mapping_t *mapping, const char *key) {
    for (size_t i = 0; i < mapping->node->count; i += 2)
        if (strcasecmp(mapping->node->children[i]->text, key) == 0)
            return mapping->node->children[i + 1];
    return NULL;
}

const node_t *mapping_require(const mapping_t *mapping, const char *key) {
    const node_t *value = mapping_find(mapping, key);
    if (!value)
        source_mistake(mapping->source, mapping->node->line, "%s needs `%s`", mapping->subject, key);
    return value;
}

const node_t *mapping_list(const mapping_t *mapping, const char *key) {
    const node_t *value = mapping_find(mapping, key);
    if (value && value->shape != NODE_LIST && !is_empty(value))
        source_mistake(mapping->source, value->line, "the %s of %s must be a list, as in [a, b]", key,
                       mapping->subject);
    return source_is_sound(mapping->source) ? value : NULL;
}

static bool parse_number(source_t *source, const char *text, double *number) {
    char *plain = source_allocate(source, strlen(text) + 1, 1), *end = plain;
    for (; *text; text++)
        if (*text != '_')
            *end++ = *text;
    const char *digits = plain + (*plain == '-' || *plain == '+');
    if (strncasecmp(digits, "0x", 2) != 0)
        return amb_number_parse(plain, (size_t)(end - plain), number);
    *number = strtod(plain, NULL);
    return digits[2] && !digits[2 + strspn(digits + 2, "0123456789abcdefABCDEF")] && isfinite(*number);
}

static bool require_single(source_t *source, const node_t *node, const char *what, const char *wanted) {
    if (node->shape != NODE_LIST && node->shape != NODE_MAPPING)
        return true;
    return source_mistake(source, node->line, "%s is a %s, but must be a single %s", what,
                          node->shape == NODE_LIST ? "list" : "mapping", wanted);
}

static double node_number(source_t *source, const node_t *node, const char *what) {
    if (!require_single(source, node, what, "number"))
        return 0;
    double number = 0;
    const char *digits = node->text + (*node->text == '-' || *node->text == '+');
    if (!parse_number(source, node->text, &number))
        source_mistake(source, node->line, "%s is '%.64s', but must be a number such as 1500 or 0.25", what,
                       node->text);
    else if (digits[0] == '0' && isdigit((unsigned char)digits[1]) && fabs(number) > 7)
        source_mistake(source, node->line, "%s is %.64s, which YAML may read as octal; drop the leading 0",
                       what, node->text);
    return source_is_sound(source) ? number : 0;
}

int64_t node_integer(source_t *source, const node_t *node, const char *what) {
    double number = node_number(source, node, what);
    if (number == floor(number) && fabs(number) <= MAX_INTEGER)
        return (int64_t)number;
    source_mistake(source, node->line, "%s is %.64s, but must be a whole number within %.0f of 0", what,
                   node->text, MAX_INTEGER);
    return 0;
}

double mapping_number(const mapping_t *mapping, const char *key) {
    const node_t *value = mapping_require(mapping, key);
    return value ? node_number(mapping->source, value, key) : 0;
}

int64_t mapping_integer(const mapping_t *mapping, const char *key) {
    const node_t *value = mapping_require(mapping, key);
    return value ? node_integer(mapping->source, value, key) : 0;
}

int64_t mapping_integer_or(const mapping_t *mapping, const char *key, int64_t absent) {
    return mapping_find(mapping, key) ? mapping_integer(mapping, key) : absent;
}

bool mapping_flag(const mapping_t *mapping, const char *key) {
    return mapping_choice(mapping, key, "false true no yes off on", 0) % 2;
}

unsigned mapping_choice(const mapping_t *mapping, const char *key, const char *choices, unsigned absent) {
    const node_t *value = mapping_find(mapping, key);
    int place = value ? find_word(choices, value->text) : -1;
    if (value && place < 0 && require_single(mapping->source, value, key, "word"))
        source_mistake(mapping->source, value->line, "%s cannot be '%.64s'; %s", key, value->text,
                       suggest(mapping->source, value->text, choices));
    return place < 0 ? absent : (unsigned)place;
}

#include "tools/generate/names.h"

#include <ambit/schema.h>
#include <ctype.h>
#include <string.h>
#include <xxhash.h>

static const char NAME_LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

uint64_t text_key(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

// As the B of "fooBar", "foo2Bar" and "FOOBar". The letter is not the first.
static bool starts_a_word(const char *letter) {
    return isupper(*letter) && (islower(letter[-1]) || islower(letter[1]));
}

const char *name_from_text(source_t *source, const char *text) {
    size_t length = strlen(text), used = 0;
    if (length > AMBIT_MAX_SCHEMA_NAME || strspn(text, NAME_LETTERS) != length || !isalpha(*text))
        return NULL;
    char *name = source_allocate(source, 2 * length, 1);
    for (const char *letter = text; *letter; letter++) {
        if (!isalnum(*letter))
            continue;
        if (used && (!isalnum(letter[-1]) || starts_a_word(letter)))
            name[used++] = '_';
        name[used++] = (char)tolower(*letter);
    }
    return used <= AMBIT_MAX_SCHEMA_NAME ? name : NULL;
}

const char *name_read(source_t *source, const node_t *node, const char *what) {
    const char *name = name_from_text(source, node->text);
    if (node->shape != NODE_TEXT)
        source_mistake(source, node->line, "the name of a %s belongs here", what);
    else if (!name)
        source_mistake(
            source, node->line,
            "'%.64s' cannot name a %s; use up to %d letters from a to z, digits and underscores, and "
            "start with a letter",
            node->text, what, AMBIT_MAX_SCHEMA_NAME);
    return name;
}

uint64_t name_key(const char *name) {
    char letters[AMBIT_MAX_SCHEMA_NAME + 1] = "";
    for (size_t used = 0; *name && used < AMBIT_MAX_SCHEMA_NAME; name++)
        if (*name != '_')
            letters[used++] = *name;
    return text_key(letters);
}

const char *name_declare(source_t *source, amb_map_t *scope, const node_t *node, const char *what) {
    const char *name = name_read(source, node, what);
    if (!name)
        return NULL;
    const node_t *other = amb_map_get_pointer(scope, name_key(name));
    if (other && strcmp(other->text, node->text) == 0)
        source_mistake(source, node->line, "the %s %s is on line %u already", what, node->text, other->line);
    else if (other)
        source_mistake(source, node->line,
                       "the %s %s differs from %s, on line %u, only in case or underscores", what, node->text,
                       other->text, other->line);
    require_memory(amb_map_put_pointer(scope, name_key(name), node));
    return other ? NULL : name;
}

const char *name_in_capitals(source_t *source, const char *name) {
    char *capitals = source_print(source, "%s", name);
    for (char *letter = capitals; *letter; letter++)
        *letter = (char)toupper(*letter);
    return capitals;
}

static const char *join_words(source_t *source, const char *name, bool starts_with_capital) {
    char *joined = source_allocate(source, strlen(name) + 1, 1), *end = joined;
    for (bool is_capital = starts_with_capital; *name; is_capital = *name++ == '_')
        if (*name != '_')
            *end++ = (char)(is_capital ? toupper(*name) : *name);
    return joined;
}

const char *name_in_camel_case(source_t *source, const char *name) {
    return join_words(source, name, false);
}

const char *name_in_pascal_case(source_t *source, const char *name) {
    return join_words(source, name, true);
}

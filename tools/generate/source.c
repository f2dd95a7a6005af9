#include "tools/generate/source.h"

#include "base/log.h"

#include <stdio.h>

bool source_mistake(source_t *source, unsigned line, const char *format, ...) {
    if (!source_is_sound(source))
        return false;
    va_list arguments;
    va_start(arguments, format);
    amb_format_line(source->cause, sizeof source->cause, format, arguments);
    va_end(arguments);
    source->line = line;
    return false;
}

void require_memory(bool succeeded) {
    if (!succeeded)
        exit(fail("out of memory"));
}

static void *adopt(source_t *source, void *block) {
    require_memory(block && amb_array_push(&source->blocks, block));
    return block;
}

void *source_allocate(source_t *source, size_t count, size_t size) {
    return adopt(source, calloc(count ? count : 1, size));
}

char *source_print(source_t *source, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    require_memory(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    return adopt(source, text);
}

void source_free(source_t *source) {
    for (size_t i = 0; i < source->blocks.count; i++)
        free(source->blocks.items[i]);
    amb_array_free(&source->blocks);
}

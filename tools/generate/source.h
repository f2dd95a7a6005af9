// A schema's file while it is compiled: the first mistake found in it, and the memory of all that is made
// from it, which is freed together.
#pragma once

#include "base/array.h"
#include "tools/cli/messages.h"

typedef struct source {
    unsigned line;   // of the mistake
    char cause[512]; // empty while there is none
    AMB_ARRAY(void *) blocks;
} source_t;

// Keeps the first mistake only. Returns false.
bool source_mistake(source_t *source, unsigned line, const char *format, ...) PRINTF_LIKE(3);

static inline bool source_is_sound(const source_t *source) {
    return !source->cause[0];
}

// Ends the command unless an allocation has succeeded.
void require_memory(bool succeeded);
// Zeroed.
void *source_allocate(source_t *source, size_t count, size_t size);
char *source_print(source_t *source, const char *format, ...) PRINTF_LIKE(2);
void source_free(source_t *source);

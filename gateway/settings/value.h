// A setting's value, from text and back. Text is taken whole or refused: nothing is cut short or guessed.
#pragma once

#include "gateway/settings/table.h"

enum { VALUE_PROBLEM_BYTES = 512 };

// `owner` is what the row's offset counts from. `problem` continues a sentence that starts with the setting's
// name, and never quotes a secret.
bool value_parse(const setting_t *setting, const char *text, void *owner, char problem[VALUE_PROBLEM_BYTES]);

// Both take the owners of the values.
bool value_equals(const setting_t *setting, const void *a, const void *b);
void value_copy(const setting_t *setting, void *to, const void *from);

// Both write an empty text where there is nothing to say. `owner` holds the defaults.
void value_format_default(const setting_t *setting, const void *owner, char *text, size_t capacity);
void value_describe_range(const setting_t *setting, char *text, size_t capacity);

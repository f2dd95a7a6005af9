// Text from outside as a JSON string.
#pragma once

#include <jansson.h>

// Jansson refuses what is not UTF-8; here such text has '?' for each byte beyond ASCII. NULL without memory.
json_t *json_text(const char *text);

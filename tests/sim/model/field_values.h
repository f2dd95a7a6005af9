// Every value that the game has given a field, by its stamp. A value starts with its stamp.
#pragma once

#include "tests/sim/model/truth.h"

// Each returns a new stamp.
uint32_t make_small_or_large_value(void);
uint32_t make_large_value(void);
// The value of `stamp`, with some parts overwritten, inserted or removed.
uint32_t make_edited_value(uint32_t stamp);

const amb_buffer_t *value_of(uint32_t stamp);
bool is_value_of(uint32_t stamp, const uint8_t *bytes, size_t size);

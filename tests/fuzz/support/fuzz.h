// What a fuzz target defines, and the form that most inputs have: a run of records, each an action byte, a
// u16 size and the bytes. A target's seeds are made by the product itself, so they never go stale.
#pragma once

#include "base/array.h"
#include "base/bytes.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
// Fills in the seed with that number, from 0. False when there is none.
bool make_seed(unsigned number, amb_buffer_t *seed);

typedef struct fuzz_record {
    uint8_t action;
    const uint8_t *bytes;
    size_t size;
} fuzz_record_t;

// A size that overruns takes what is left.
bool next_record(amb_reader_t *input, fuzz_record_t *record);
void append_record(amb_buffer_t *seed, uint8_t action, const void *bytes, size_t size);
void append_file(amb_buffer_t *contents, const char *path);

// Up to the byte `end`, which is dropped. The caller frees it.
char *take_text(amb_reader_t *input, char end);
// Zeros make up for what the input lacks.
void take_padded(amb_reader_t *input, uint8_t *bytes, size_t size);
// It has no byte-order mark, no carriage return, and one byte a character.
bool is_unix_text(const uint8_t *text, size_t size);
void append_as_saved_on_windows(amb_buffer_t *file, const uint8_t *text, size_t size);

#define EXPECT(condition)                                                                                    \
    ((condition) ? (void)0                                                                                   \
                 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), abort()))

// What a fuzz target defines, and the form that most inputs have: a run of records, each an action byte, a
// u16 size and the bytes. A target's seeds are made by the product itself, so they never go stale.
#pragma once

#include "grid/base/array.h"
#include "grid/base/bytes.h"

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

#define EXPECT(condition)                                                                                    \
    ((condition) ? (void)0                                                                                   \
                 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), abort()))

// The queries of `ambit grid --batch`: what each takes, and how it is answered.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { BATCH_MAX_FIELDS = 14 };

// A query's fields, read and checked. Flags and integers are held as reals too.
typedef struct batch_fields {
    double at[BATCH_MAX_FIELDS];
    uint64_t key;
} batch_fields_t;

typedef struct batch_query {
    const char *name;
    // A letter a field: r finite real, g any real (of a grid), b 0 or 1, i 32-bit integer, k key.
    const char *kinds;
    const char *usage;
    const char *answer;
    // Prints the answer without a newline; or prints nothing and returns an error.
    int (*run)(const batch_fields_t *fields);
} batch_query_t;

// Ends with a NULL name. A name may appear twice, with different numbers of fields.
extern const batch_query_t BATCH_QUERIES[];

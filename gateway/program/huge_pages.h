// Asks the kernel to back the heap with huge pages. A tick touches a dozen scattered pages of each client,
// and walking the page tables for them is several percent of its cost.
#pragma once

typedef struct huge_pages {
    char *advised_end;
} huge_pages_t;

// Before other threads start.
huge_pages_t huge_pages_start(void);
// Covers what the heap has grown by. It makes a system call only then.
void huge_pages_tend(huge_pages_t *pages);

// What a Check suite needs from its runner. Each *_test.c defines add_tests; main.c does the rest.
#pragma once

#include <check.h>
#include <stdio.h>

#ifdef _WIN32 // where Check cannot fork, and so cannot outlive a test that aborts
#undef tcase_add_loop_test_raise_signal
#define tcase_add_loop_test_raise_signal(tests, test, ...) ((void)(test))
#endif

void add_tests(TCase *tests);

// For add_tests: a test that takes more addresses or CPU time than this fails. A sanitizer needs both.
void cap_memory_and_time(unsigned memory_mib, unsigned cpu_s);

// Opens a file of the outside test data, such as "vectors/grid.tsv". Without it, prints a SKIPPED line
// and returns NULL: call it in add_tests and leave out the tests that need the file.
FILE *open_shared(const char *name);

// Assertions that name the seed and the virtual time, and cost nothing while they hold. Check's own report
// to the parent process each time that they pass, which is too slow for a step's invariants.
#pragma once

#include <ambit/error.h>

#include <inttypes.h>

_Noreturn void fail_test(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, __VA_ARGS__))

// For a call that returns an error code.
#define MUST(call) require_success((call), #call, __FILE__, __LINE__)

static inline void require_success(int64_t result, const char *call, const char *file, int line) {
    if (result < 0)
        fail_test(file, line, "%s: %s", call, ambit_strerror((int)result));
}

#define APPEND(array, ...) REQUIRE(amb_array_push(array, __VA_ARGS__), "the test ran out of memory")

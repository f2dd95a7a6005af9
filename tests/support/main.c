#include "tests/support/suite.h"

#include <stdlib.h>

#ifdef _WIN32
void cap_memory_and_time(unsigned memory_mib, unsigned cpu_s) {
    (void)memory_mib, (void)cpu_s; // Check cannot fork there, so a limit would end every test
}
#else
#include <sys/resource.h>

void cap_memory_and_time(unsigned memory_mib, unsigned cpu_s) {
    rlim_t bytes = (rlim_t)memory_mib << 20;
    if (!AMBIT_IS_SANITIZED && (setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) != 0 ||
                                setrlimit(RLIMIT_CPU, &(struct rlimit){cpu_s, cpu_s}) != 0))
        perror("the tests keep the system's lower limits");
}
#endif

FILE *open_shared(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", AMBIT_SHARED, name);
    FILE *file = fopen(path, "r");
    if (!file)
        printf("SKIPPED: the tests that need ../shared/%s\n", name);
    return file;
}

int main(int argc, char **argv) {
    Suite *suite = suite_create(argc ? argv[0] : "ambit");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 300); // only ends a hang: no test measures time
    add_tests(tests);
    suite_add_tcase(suite, tests);
    fflush(stdout);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

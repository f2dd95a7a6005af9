#include "tests/fleet/journal.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static FILE *journal;
static char switch_path[PATH_MAX];

double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void journal_open(void) {
    const char *folder = getenv("FLEET_JOURNALS");
    if (!folder)
        return;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%d.journal", folder, getpid());
    (void)snprintf(switch_path, sizeof switch_path, "%s/traffic", folder);
    journal = fopen(path, "w");
    if (!journal)
        abort();
}

void journal_write(const char *format, ...) {
    if (!journal)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(journal, "%.6f ", now_s());
    (void)vfprintf(journal, format, arguments);
    (void)fputc('\n', journal);
    va_end(arguments);
}

void journal_flush(void) {
    if (journal && fflush(journal))
        abort();
}

bool journal_wants_traffic(void) {
    return journal && access(switch_path, F_OK) == 0;
}

// Writes log lines to stderr, as text or JSON, each in one piece. A flood of lines is counted, not written.
#pragma once

#include "gateway/settings/settings.h"

// For the main thread only.
typedef struct log_output {
    ambit_log_level_t level;
    log_format_t format;
    int64_t second; // the Unix second that `lines` counts in
    uint32_t lines;
    uint64_t skipped;
} log_output_t;

amb_log_t log_output_sink(log_output_t *output);

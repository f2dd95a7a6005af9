#include "gateway/program/log_output.h"

#include "gateway/http/json_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { MAX_LINES_PER_S = 1000 };

static const char *const LEVEL_NAMES[] = {"debug", "info", "warning", "error"};

static void write_line(const log_output_t *output, const struct timespec *now, ambit_log_level_t level,
                       const char *message) {
    struct tm calendar;
    char stamp[48];
    size_t length = strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now->tv_sec, &calendar));
    (void)snprintf(stamp + length, sizeof stamp - length, ".%03dZ", (int)(now->tv_nsec / 1000000));
    if (output->format == LOG_TEXT) {
        (void)fprintf(stderr, "%s %s %s\n", stamp, LEVEL_NAMES[level], message);
        return;
    }
    json_t *line =
        json_pack("{ss ss so}", "time", stamp, "level", LEVEL_NAMES[level], "message", json_text(message));
    char *text = json_dumps(line, JSON_COMPACT);
    if (text)
        (void)fprintf(stderr, "%s\n", text);
    free(text);
    json_decref(line);
}

static void start_second(log_output_t *output, const struct timespec *now) {
    if (output->skipped) {
        char message[96];
        (void)snprintf(message, sizeof message, "left out %" PRIu64 " lines, past %d in one second",
                       output->skipped, MAX_LINES_PER_S);
        write_line(output, now, AMBIT_LOG_WARNING, message);
    }
    *output = (log_output_t){.level = output->level, .format = output->format, .second = now->tv_sec};
}

static void write_message(void *context, ambit_log_level_t level, const char *message) {
    log_output_t *output = context;
    if (level < output->level)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != output->second)
        start_second(output, &now);
    if (output->lines++ < MAX_LINES_PER_S)
        write_line(output, &now, level, message);
    else
        output->skipped++;
}

amb_log_t log_output_sink(log_output_t *output) {
    return (amb_log_t){.write = write_message, .context = output};
}

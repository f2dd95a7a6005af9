#include "tests/golden/link/recording.h"

#include "tests/golden/link/beats.h"

#include <sodium.h>

static void read_frame(recording_t *recording, const char *line) {
    frame_t frame = {.beat = recording->beats - 1};
    char arrow;
    int hex_at = 0;
    sscanf(line, "%63s %c %63s %n", frame.worker, &arrow, frame.body, &hex_at);
    REQUIRE(hex_at && recording->beats && amb_array_reserve(&frame.bytes, strlen(line)) &&
                !sodium_hex2bin(frame.bytes.items, frame.bytes.capacity, line + hex_at, strlen(line + hex_at),
                                NULL, &frame.bytes.count, NULL),
            "this is not a frame: %.200s", line);
    frame.to_gateway = arrow == '>';
    APPEND(&recording->frames, frame);
}

static bool starts_with(const char *line, const char *word) {
    return !strncmp(line, word, strlen(word));
}

static void read_line(recording_t *recording, const char *line) {
    if (starts_with(line, "field ") || starts_with(line, "value ")) {
        schema_line_t copy;
        snprintf(copy.text, sizeof copy.text, "%.127s", line);
        APPEND(&recording->schema, copy);
    } else if (starts_with(line, "beat ")) {
        REQUIRE(recording->beats < BEAT_COUNT &&
                    !strcmp(line + strlen("beat "), BEATS[recording->beats].name),
                "the story no longer has the %s; add new beats only at its end", line);
        recording->beats++;
    } else if (*line && *line != '#') {
        read_frame(recording, line);
    }
}

void recording_read(recording_t *recording, const char *path) {
    FILE *file = fopen(path, "r");
    REQUIRE(file, "cannot read %s; RECORD_GOLDEN=1 makes it", path);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\r\n")] = 0;
        read_line(recording, line);
    }
    free(line);
    fclose(file);
}

static void write_frame(const frame_t *frame, FILE *file) {
    fprintf(file, "%s %c %s ", frame->worker, frame->to_gateway ? '>' : '<', frame->body);
    for (size_t i = 0; i < frame->bytes.count; i++)
        fprintf(file, "%02x", frame->bytes.items[i]);
    fputc('\n', file);
}

void recording_write(const recording_t *recording, const char *path) {
    FILE *file = fopen(path, "w");
    REQUIRE(file, "cannot write %s", path);
    fputs(
        "# Recorded by worker_link_test.c with the secret of --dev. link/recording.h describes the format.\n",
        file);
    for (size_t beat = 0, next = 0; beat < recording->beats; beat++) {
        fprintf(file, "\nbeat %s\n", BEATS[beat].name);
        for (; next < recording->frames.count && recording->frames.items[next].beat == beat; next++)
            write_frame(&recording->frames.items[next], file);
    }
    fputc('\n', file);
    for (size_t i = 0; i < recording->schema.count; i++)
        fprintf(file, "%s\n", recording->schema.items[i].text);
    REQUIRE(!fclose(file), "cannot write %s", path);
}

void recording_free(recording_t *recording) {
    for (size_t i = 0; i < recording->frames.count; i++)
        amb_array_free(&recording->frames.items[i].bytes);
    amb_array_free(&recording->frames);
    amb_array_free(&recording->schema);
    recording->beats = 0;
}

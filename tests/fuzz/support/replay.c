// Runs a fuzz target without libFuzzer, on its seeds and on the files named; or writes those inputs out.
// A file is one input, unless its name ends in .base64: then each line is one.
#include "tests/fuzz/support/fuzz.h"

#include <limits.h>
#include <sodium.h>

static const char *output_folder;
static unsigned inputs;

// In a block of exactly its size, so that ASan sees a read past the end.
static void run(const uint8_t *bytes, size_t size) {
    uint8_t *copy = malloc(size + !size);
    EXPECT(copy);
    if (size)
        memcpy(copy, bytes, size);
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
}

static void write_out(const uint8_t *bytes, size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", output_folder, inputs);
    FILE *file = fopen(path, "wb");
    EXPECT(file && (!size || fwrite(bytes, size, 1, file)) && !fclose(file));
}

static void take_input(const uint8_t *bytes, size_t size) {
    (output_folder ? write_out : run)(bytes, size);
    inputs++;
}

static void take_lines(const amb_buffer_t *text) {
    for (amb_reader_t lines = amb_reader(text->items, text->count); amb_reader_left(&lines);) {
        char *line = take_text(&lines, '\n');
        size_t length = strlen(line), size;
        uint8_t *bytes = malloc(length + 1);
        EXPECT(bytes && !sodium_base642bin(bytes, length, line, length, "\r", &size, NULL,
                                           sodium_base64_VARIANT_ORIGINAL));
        take_input(bytes, size);
        free(bytes);
        free(line);
    }
}

static void take_file(const char *path) {
    puts(path);
    fflush(stdout);
    amb_buffer_t contents = {0};
    append_file(&contents, path);
    const char *extension = strrchr(path, '.');
    if (extension && !strcmp(extension, ".base64"))
        take_lines(&contents);
    else
        take_input(contents.items, contents.count);
    amb_array_free(&contents);
}

// [--write-to FOLDER] [FILE]...
int main(int argc, char **argv) {
    if (argc >= 3 && !strcmp(argv[1], "--write-to"))
        output_folder = argv[2];
    for (amb_buffer_t seed = {0}; make_seed(inputs, &seed); amb_array_free(&seed))
        take_input(seed.items, seed.count);
    EXPECT(inputs > 0);
    for (int i = output_folder ? 3 : 1; i < argc; i++)
        take_file(argv[i]);
    printf("%u inputs\n", inputs);
    return 0;
}

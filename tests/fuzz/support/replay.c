// Runs a fuzz target without libFuzzer, on its seeds and on a folder of inputs; or writes the seeds out.
#include "tests/fuzz/support/fuzz.h"

#include <dirent.h>
#include <limits.h>

// In a block of exactly its size, so that ASan sees a read past the end.
static void run(const amb_buffer_t *input) {
    uint8_t *copy = malloc(input->count + !input->count);
    EXPECT(copy);
    if (input->count)
        memcpy(copy, input->items, input->count);
    LLVMFuzzerTestOneInput(copy, input->count);
    free(copy);
}

static void run_file(const char *folder, const char *name) {
    char path[PATH_MAX], bytes[BUFSIZ];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    puts(path);
    fflush(stdout);
    FILE *file = fopen(path, "rb");
    EXPECT(file);
    amb_buffer_t input = {0};
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file));)
        EXPECT(amb_buffer_append(&input, bytes, size));
    fclose(file);
    run(&input);
    amb_array_free(&input);
}

// A target with no findings has no folder.
static unsigned run_folder(const char *folder) {
    DIR *listing = opendir(folder);
    unsigned count = 0;
    if (!listing)
        return 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        run_file(folder, entry->d_name);
        count++;
    }
    closedir(listing);
    return count;
}

static void write_seed(const char *folder, unsigned number, const amb_buffer_t *seed) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", folder, number);
    FILE *file = fopen(path, "wb");
    EXPECT(file);
    EXPECT(fwrite(seed->items, 1, seed->count, file) == seed->count);
    EXPECT(!fclose(file));
}

int main(int argc, char **argv) {
    bool writing = argc == 3 && !strcmp(argv[1], "--write-seeds");
    if (argc != 2 && !writing) {
        fprintf(stderr, "Usage: %s [--write-seeds] FOLDER\n", argv[0]);
        return 2;
    }
    unsigned seeds = 0;
    for (amb_buffer_t seed = {0}; make_seed(seeds, &seed); seeds++) {
        if (writing)
            write_seed(argv[2], seeds, &seed);
        else
            run(&seed);
        amb_array_free(&seed);
    }
    EXPECT(seeds > 0);
    if (!writing)
        printf("%u seeds and %u files passed\n", seeds, run_folder(argv[1]));
    return 0;
}

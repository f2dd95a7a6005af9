// The settings file. Its first line is also given as an override and as a variable of the environment.
#include "tests/fuzz/support/fuzz.h"

#include "gateway/settings/settings.h"

#include <errno.h>

static const char INPUT_PATH[] = "input.ini";
static amb_buffer_t input;
static bool loading;

// A setting may name a file, and a fuzzed one must not reach any of this machine's.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
FILE *__real_fopen(const char *path, const char *mode);

FILE *__wrap_fopen(const char *path, const char *mode) {
    if (!loading)
        return __real_fopen(path, mode);
    errno = ENOENT;
    return strcmp(path, INPUT_PATH) ? NULL : fmemopen(input.items, input.count - 1, "r");
}
// NOLINTEND(bugprone-reserved-identifier)

static void load(const settings_sources_t *sources) {
    char error[SETTINGS_ERROR_BYTES] = "";
    loading = true;
    settings_t *settings = settings_load(sources, error);
    loading = false;
    EXPECT(settings || *error);
    for (size_t i = 0; settings && i < settings->worlds.count; i++) {
        const world_settings_t *world = &settings->worlds.items[i];
        EXPECT(ambit_grid_is_valid(&world->grid) && world->resolution_m > 0 && world->tick_rate > 0 &&
               world->radius_m <= world->max_radius_m && world->tier_count <= MAX_TIERS);
    }
    settings_free(settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EXPECT((!size || amb_buffer_append(&input, data, size)) && amb_buffer_append(&input, "", 1));
    load(&(settings_sources_t){.dev = size % 4, .file = INPUT_PATH});
    char *line = (char *)input.items;
    line[strcspn(line, "\n")] = 0;
    load(&(settings_sources_t){.dev = true, .overrides = (const char *[]){line, NULL}});
    load(&(settings_sources_t){.dev = true, .environment = (const char *[]){line, NULL}});
    amb_array_free(&input);
    return 0;
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    static const char *const seeds[] = {
        "[listen]\nclients = 127.0.0.1:7400\nhttp = 7402\npublic = [::1]:7400, 127.0.0.1:7400\n[log]\nformat "
        "= json\n",
        "\xef\xbb\xbf; worlds\r\n[world]\r\nedge = 64, 32, 64\r\nplanar = no\r\ntiers = 60:2, "
        "90:4\r\n[world.arena]\r\n"
        "codec = source\r\nrotation = look\r\nradius = 50\r\nsnap_cell = 10\r\nresolution = 0.01\r\n",
        "[gateway]\nthreads = 2\ndrain_rate = 10\n[limits]\nclients = 100\n[websocket]\norigins = "
        "*\n[auth]\nkey_file = key\n",
        "world.arena.tick_rate=128",
        "AMBIT_WORLD_MAX_RADIUS=2000",
    };
    return number < sizeof seeds / sizeof *seeds &&
           amb_buffer_append(seed, seeds[number], strlen(seeds[number]));
}

// A schema's file, through the compiler and every language's writer. What is accepted must give a descriptor
// that is the same with a byte-order mark and CRLF, and code of printable ASCII with as many closing braces
// as opening ones.
#include "tests/fuzz/support/fuzz.h"

#include "tools/generate/output.h"

static void expect_plain_code(const amb_buffer_t *text) {
    int depth = 0;
    for (size_t i = 0; i < text->count; i++) {
        depth += (text->items[i] == '{') - (text->items[i] == '}');
        bool is_layout = text->items[i] == '\n' || text->items[i] == '\t'; // GDScript is indented with tabs
        EXPECT(depth >= 0 && (is_layout || (text->items[i] >= ' ' && text->items[i] <= '~')));
    }
    EXPECT(!depth);
}

static void write_each_language(source_t *source, const game_t *game) {
    for (const language_t *language = LANGUAGES; language->name; language++) {
        output_t output = {.source = source, .game = game, .stem = "game"};
        language->write(&output);
        for (size_t i = 0; i < output.file_count; i++)
            expect_plain_code(&output.files[i].text);
        output_free(&output);
    }
}

static void expect_same_from_windows(const uint8_t *data, size_t size, const game_t *game) {
    amb_buffer_t text = {0};
    append_as_saved_on_windows(&text, data, size);
    source_t source = {0};
    game_t again;
    EXPECT(game_compile(&source, text.items, text.count, &again) && again.hash == game->hash);
    source_free(&source);
    amb_array_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    source_t source = {0};
    game_t game;
    if (game_compile(&source, data, size, &game)) {
        if (is_unix_text(data, size))
            expect_same_from_windows(data, size, &game);
        write_each_language(&source, &game);
    } else {
        EXPECT(source.line >= 1 && source.line <= size + 2);
        const char *last_clause = strrchr(source.cause, ':');
        EXPECT(!last_clause || strcmp(last_clause, ": the descriptor is malformed") != 0);
    }
    source_free(&source);
    return 0;
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    static const char *const files[] = {"sample", "newer", "clashing", "awkward"};
    static const char aliases[] =
        "version: 1\nkinds: {a: &k {id: 0x1, count: 1_0}}\nevents: {b: &e 2}\ninputs: {c: *e}\n";
    if (number >= sizeof files / sizeof *files)
        return number == sizeof files / sizeof *files && amb_buffer_append(seed, aliases, strlen(aliases));
    char path[4096];
    snprintf(path, sizeof path, "%s/../schema/%s.yaml", GOLDEN_FOLDER, files[number]);
    append_file(seed, path);
    return true;
}

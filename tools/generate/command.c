// `ambit generate`: writes typed code for a game's schema.
#include "tools/cli/arguments.h"
#include "tools/commands.h"
#include "tools/generate/names.h"
#include "tools/generate/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_LANGUAGES = 16 };

typedef struct request {
    const char *path, *language, *folder, *name, *earlier_path;
} request_t;

static int report(const source_t *source, const char *path) {
    fprintf(stderr, "%s:%u: %s\n", path, source->line, source->cause); // as editors and build tools expect it
    return EXIT_FAILURE;
}

// Reads one byte more than the limit, so that a longer file is refused.
static int compile_file(source_t *source, const char *path, game_t *game) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail("cannot open %s: %s", path, strerror(errno));
    uint8_t *bytes = source_allocate(source, MAX_SCHEMA_FILE_BYTES + 1, 1);
    size_t size = fread(bytes, 1, MAX_SCHEMA_FILE_BYTES + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return fail("cannot read %s: %s", path, strerror(error));
    return game_compile(source, bytes, size, game) ? 0 : report(source, path);
}

static int check_against_earlier(source_t *source, const request_t *request, const game_t *game) {
    game_t earlier;
    int status = compile_file(source, request->earlier_path, &earlier);
    if (status)
        return status;
    ambit_schema_t *ours, *theirs;
    ambit_schema_fault_t fault;
    require_memory(!ambit_schema_open(&game->descriptor, &ours, NULL));
    require_memory(!ambit_schema_open(&earlier.descriptor, &theirs, NULL));
    if (ambit_schema_compare(ours, request->path, theirs, request->earlier_path, &fault))
        status = fail("%s", fault.text);
    ambit_schema_close(ours);
    ambit_schema_close(theirs);
    return status;
}

static int make_folders(source_t *source, const char *folder) {
    for (size_t length = 1; length <= strlen(folder); length++)
        if ((!folder[length] || folder[length] == '/') &&
            mkdir(source_print(source, "%.*s", (int)length, folder), 0777) != 0 && errno != EEXIST)
            return fail("cannot make the folder %s: %s", folder, strerror(errno));
    return 0;
}

static int save(source_t *source, const char *folder, const output_file_t *generated) {
    const char *path = source_print(source, "%s/%s", folder, generated->name);
    FILE *file = fopen(path, "wb");
    bool is_written =
        file && fwrite(generated->text.items, 1, generated->text.count, file) == generated->text.count;
    if (file && fclose(file) != 0)
        is_written = false;
    return is_written ? 0 : fail("cannot write %s: %s", path, strerror(errno));
}

static int write_code(source_t *source, const request_t *request, const game_t *game) {
    output_t output = {.source = source, .game = game, .stem = request->name};
    for (const language_t *language = LANGUAGES; language->name; language++)
        if (strcmp(language->name, request->language) == 0)
            language->write(&output);
    int status =
        source_is_sound(source) ? make_folders(source, request->folder) : report(source, request->path);
    for (size_t i = 0; i < output.file_count && !status; i++)
        status = save(source, request->folder, &output.files[i]);
    output_free(&output);
    return status;
}

static int generate(source_t *source, request_t *request) {
    const char *slash = strrchr(request->path, '/'), *file_name = slash ? slash + 1 : request->path;
    if (!request->name)
        request->name = source_print(source, "%.*s", (int)strcspn(file_name, "."), file_name);
    game_t game;
    int status = compile_file(source, request->path, &game);
    if (!status && request->earlier_path)
        status = check_against_earlier(source, request, &game);
    if (status || !request->language)
        return status;
    const char *prefix = name_from_text(source, request->name);
    if (!prefix || strncmp(source_print(source, "%s_", prefix), "ambit_", strlen("ambit_")) == 0)
        return wrong_call("'%s' cannot name the generated code; give --name up to %d letters, digits and "
                          "underscores that start with a letter, and not with 'ambit'",
                          request->name, AMBIT_MAX_SCHEMA_NAME);
    return write_code(source, request, &game);
}

int generate_command(int argc, char **argv) {
    const char *languages[MAX_LANGUAGES] = {0};
    for (size_t i = 0; LANGUAGES[i].name; i++)
        languages[i] = LANGUAGES[i].name;
    request_t request = {0};
    const option_spec_t options[] = {
        {"language", "L", "c, which is also C++, csharp, gdscript, python, or typescript",
         .text = &request.language, .choices = languages},
        {"out", "DIR", "the folder to write to; it is made if need be", .text = &request.folder},
        {"name", "NAME", "starts the names of files and C identifiers (the schema's file name)",
         .text = &request.name},
        {"compatible-with", "FILE", "fail unless programs of that schema can play with these",
         .text = &request.earlier_path},
        {0},
    };
    const command_spec_t command = {
        .usage = "ambit generate SCHEMA --language L --out DIR [OPTION]...",
        .description = "Writes typed code for a game's kinds, fields, inputs, messages and events.",
        .examples = "  ambit generate shooter.yaml --language c --out generated\n"
                    "  ambit generate shooter.yaml --language typescript --out src\n"
                    "  ambit generate shooter.yaml --compatible-with released.yaml",
        .options = options,
        .operand = &request.path,
    };
    int status;
    if (!arguments_parse(&command, argc, argv, &status))
        return status;
    bool only_checks = request.earlier_path && !request.language && !request.folder;
    if (!request.path || (!only_checks && (!request.language || !request.folder || !*request.folder)))
        return wrong_call(
            "give a schema's file, --language and --out; or only --compatible-with, to write nothing");
    source_t source = {0};
    status = generate(&source, &request);
    source_free(&source);
    return status;
}

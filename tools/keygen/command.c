// `ambit keygen`: makes a token key or a worker secret.
#include "tools/cli/arguments.h"
#include "tools/cli/messages.h"
#include "tools/commands.h"

#include <ambit/token.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Never overwrites: a lost key locks every player out.
static int save(const char *path, const char *key) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 && errno == EEXIST)
        return fail("%s exists and may hold a key that is in use; remove it or choose another name", path);
    if (file < 0)
        return fail("cannot create %s: %s", path, strerror(errno));
    int error = dprintf(file, "%s\n", key) < 0 ? errno : 0;
    if (close(file) != 0 && !error)
        error = errno;
    if (!error)
        return 0;
    unlink(path);
    return fail("cannot write %s: %s", path, strerror(error));
}

int keygen_command(int argc, char **argv) {
    const char *path = NULL;
    const option_spec_t options[] = {
        {"out", "FILE", "write a new file that only you can read, instead of printing", .text = &path},
        {0},
    };
    const command_spec_t command = {
        .usage = "ambit keygen [--out FILE]",
        .description = "Prints a random key of 64 hex digits. A gateway needs two: the token key, which it\n"
                       "shares with the game's backend, and the secret that it shares with the workers.",
        .examples =
            "  ambit keygen --out token.key && ambit keygen --out worker.secret\n"
            "  ambit-gateway --set auth.key_file=token.key --set auth.worker_secret_file=worker.secret",
        .options = options,
    };
    int status;
    if (!arguments_parse(&command, argc, argv, &status))
        return status;

    uint8_t key[AMBIT_KEY_BYTES];
    char text[AMBIT_KEY_TEXT_BYTES];
    if (ambit_key_generate(key))
        return fail("the system has no source of randomness");
    ambit_key_format(key, text);
    if (path)
        return save(path, text);
    puts(text);
    return 0;
}

// The `ambit` command: finds the subcommand and runs it.
#include "base/spelling.h"
#include "tools/cli/messages.h"
#include "tools/commands.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} command_t;

static const command_t commands[] = {
    {"replay", replay_command, "play a table of movement, as a worker"},
    {"watch", watch_command, "show what a client sees"},
    {"load", load_command, "put a gateway under load, and check the views"},
    {"stats", stats_command, "show a gateway's figures"},
    {"explain", explain_command, "say why a player sees an entity, or does not"},
    {"generate", generate_command, "write typed code for a game's schema"},
    {"keygen", keygen_command, "make a token key or a worker secret"},
    {"token", token_command, "make a connect token for a player"},
    {"grid", grid_command, "work out region keys and bounds"},
    {NULL, NULL, NULL},
};

static void print_help(FILE *out) {
    fputs("Usage: ambit COMMAND [OPTION]...\n\nTools for the Ambit interest-management gateway.\n\n", out);
    for (const command_t *command = commands; command->name; command++)
        fprintf(out, "  %-9s %s\n", command->name, command->summary);
    fputs("\n`ambit COMMAND --help` describes one command; `ambit --version` prints the version.\n", out);
}

static int refuse_unknown(const char *name) {
    amb_spelling_t spelling = {.typed = name};
    for (const command_t *command = commands; command->name; command++)
        amb_spelling_consider(&spelling, command->name);
    if (spelling.closest)
        return wrong_call("there is no command '%s'; did you mean '%s'?", name, spelling.closest);
    return wrong_call("there is no command '%s'", name);
}

static int dispatch(int argc, char **argv) {
    const char *name = argv[0];
    if (!strcmp(name, "help") && argc > 1)
        return dispatch(2, (char *[]){argv[1], "--help", NULL});
    if (!strcmp(name, "help") || !strcmp(name, "--help") || !strcmp(name, "-h")) {
        print_help(stdout);
        return 0;
    }
    if (!strcmp(name, "--version")) {
        puts("ambit " AMBIT_VERSION);
        return 0;
    }
    for (const command_t *command = commands; command->name; command++) {
        if (!strcmp(name, command->name)) {
            messages_name_command(name);
            return command->run(argc, argv);
        }
    }
    return refuse_unknown(name);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_WRONG_CALL;
    }
    // A closed pipe must not end a command before it has left its gateway and restored the terminal.
    signal(SIGPIPE, SIG_IGN);
    int status = dispatch(argc - 1, argv + 1);
    if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE && !status)
        return fail("cannot write the output: %s", strerror(errno));
    return status;
}

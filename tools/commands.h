// The subcommands of `ambit`, one folder each. argv[0] is the subcommand's name; the result is the exit
// status.
#pragma once

int replay_command(int argc, char **argv);
int watch_command(int argc, char **argv);
int load_command(int argc, char **argv);
int stats_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int generate_command(int argc, char **argv);
int grid_command(int argc, char **argv);
int keygen_command(int argc, char **argv);
int token_command(int argc, char **argv);

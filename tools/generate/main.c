// `ambit generate` by itself: see CMakeLists.txt.
#include "tools/cli/messages.h"
#include "tools/commands.h"

int main(int argc, char **argv) {
    messages_name_command("generate");
    return generate_command(argc, argv);
}

// The command line of ambit-gateway.
#include "gateway/http/metrics.h"
#include "gateway/program/server.h"
#include "gateway/settings/reference.h"

#include <getopt.h>
#include <unistd.h>

enum { WRONG_CALL = 2, GO_ON = -1 };

static const char USAGE[] =
    "Usage: ambit-gateway [--dev] [--config FILE] [--set SECTION.KEY=VALUE]... [--check]\n";

static const char HELP[] =
    "\n"
    "Takes entities from workers, and sends each client those that it may see.\n"
    "\n"
    "  --dev             Use a fixed key and secret, and loopback addresses only\n"
    "  --config FILE     Read settings from an INI file\n"
    "  --set S.KEY=V     Set one; this overrides AMBIT_SECTION_KEY variables, which override the file\n"
    "  --check           Check the settings and the files that they name, and exit\n"
    "  --reference PAGE  Print the manual's tables of `settings` or `metrics`, as Markdown; or, for\n"
    "                    `json`, the settings' types and ranges\n"
    "  --version, --help\n"
    "\n"
    "SIGTERM drains clients to other gateways and exits. SIGINT, or a second SIGTERM, exits promptly.\n"
    "SIGHUP reloads keys, secrets and the certificate.\n"
    "\n"
    "Settings, with their defaults. [world.NAME] adds a world, which starts from the values of [world].\n";

static const struct option OPTIONS[] = {
    {"dev", no_argument, NULL, 'd'},       {"config", required_argument, NULL, 'c'},
    {"set", required_argument, NULL, 's'}, {"check", no_argument, NULL, 'k'},
    {"version", no_argument, NULL, 'v'},   {"reference", required_argument, NULL, 'r'},
    {"help", no_argument, NULL, 'h'},      {0},
};

typedef struct call {
    settings_sources_t sources;
    const char **overrides;
    size_t override_count;
    bool check;
} call_t;

static int wrong_call(const char *problem, const char *argument) {
    if (problem)
        (void)fprintf(stderr, "ambit-gateway: %s: %s\n", problem, argument);
    (void)fprintf(stderr, "%sSee ambit-gateway --help.\n", USAGE);
    return WRONG_CALL;
}

static int print_reference(const char *page) {
    if (strcmp(page, "settings") == 0)
        settings_write_markdown(stdout);
    else if (strcmp(page, "metrics") == 0)
        metrics_write_markdown(stdout);
    else if (strcmp(page, "json") == 0)
        return settings_write_json(stdout) ? 0 : 1;
    else
        return wrong_call("--reference takes `settings`, `metrics` or `json`, not", page);
    return 0;
}

static int take_option(call_t *call, int option) {
    switch (option) {
    case 'd':
        call->sources.dev = true;
        return GO_ON;
    case 'c':
        if (call->sources.file)
            return wrong_call("only one --config is read, but there is a second", optarg);
        call->sources.file = optarg;
        return GO_ON;
    case 's':
        call->overrides[call->override_count++] = optarg;
        return strchr(optarg, '=') ? GO_ON : wrong_call("--set takes SECTION.KEY=VALUE, not", optarg);
    case 'k':
        call->check = true;
        return GO_ON;
    case 'v':
        puts("ambit-gateway " AMBIT_VERSION);
        return 0;
    case 'r':
        return print_reference(optarg);
    case 'h':
        printf("%s%s", USAGE, HELP);
        settings_write_help(stdout);
        return 0;
    default:
        return wrong_call(NULL, NULL); // getopt has said why
    }
}

static int run(call_t *call, int count, char **arguments) {
    for (int option; (option = getopt_long(count, arguments, "h", OPTIONS, NULL)) != -1;) {
        int status = take_option(call, option);
        if (status != GO_ON)
            return status;
    }
    if (optind < count)
        return wrong_call("a settings file comes after --config; this argument stands alone",
                          arguments[optind]);
    return call->check ? server_check(&call->sources) : server_run(&call->sources);
}

int main(int count, char **arguments) {
    call_t call = {.overrides = calloc((size_t)count + 1, sizeof(char *))};
    if (!call.overrides) {
        perror("ambit-gateway");
        return 1;
    }
    call.sources =
        (settings_sources_t){.environment = (const char *const *)environ, .overrides = call.overrides};
    int status = run(&call, count, arguments);
    free(call.overrides);
    return status;
}

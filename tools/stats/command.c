// `ambit stats`: what a gateway says about itself.
#include "tools/cli/arguments.h"
#include "tools/cli/clock.h"
#include "tools/cli/messages.h"
#include "tools/commands.h"
#include "tools/http/http_get.h"
#include "tools/stats/summary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct stats_call {
    http_options_t http;
    bool json, watch, all;
    double every_s;
} stats_call_t;

static bool parse_call(stats_call_t *call, int argc, char **argv, int *status) {
    const option_spec_t options[] = {
        http_address_option(&call->http),
        http_token_option(&call->http),
        http_dev_option(&call->http),
        {"json", NULL, "print /stats as it is, on one line", .flag = &call->json},
        {"all", NULL, "also show counters at zero, and every world and worker", .flag = &call->all},
        {"watch", NULL, "ask again and again, and show rates", .flag = &call->watch},
        {"every", "S", "with --watch, the time between two looks (1)", .number = &call->every_s, .min = 0.05,
         .max = 86400},
        {.name = NULL},
    };
    const command_spec_t command = {
        .usage = "ambit stats [OPTION]...",
        .description = "Shows a gateway's clients, workers, worlds, traffic and refusals.",
        .options = options,
    };
    return arguments_parse(&command, argc, argv, status);
}

// JSON has line ends only between its tokens.
static void print_on_one_line(const char *json) {
    for (; *json; json++)
        if (*json != '\n' && *json != '\r')
            putchar(*json);
    putchar('\n');
}

static int report(const stats_call_t *call, const http_target_t *target) {
    json_t *before = NULL, *stats;
    char *text;
    int status = 0;
    for (double before_s = 0;
         !stop_requested() && !(status = http_get_json(target, "/stats", &stats, &text));) {
        double now_s = clock_seconds();
        if (call->json) {
            print_on_one_line(text);
        } else {
            const char *fresh_page = call->watch && isatty(STDOUT_FILENO) ? "\x1b[H\x1b[J"
                                     : before                             ? "\n"
                                                                          : "";
            printf("%sgateway at %s\n", fresh_page, target->address);
            summary_print(stats, before, now_s - before_s, call->all);
        }
        free(text);
        json_decref(before);
        before = stats;
        before_s = now_s;
        if (!call->watch || fflush(stdout))
            break;
        sleep_until(now_s + call->every_s);
    }
    json_decref(before);
    return status;
}

int stats_command(int argc, char **argv) {
    stats_call_t call = {.every_s = 1};
    http_target_t target;
    int status;
    if (!parse_call(&call, argc, argv, &status) || (status = http_target_open(&target, &call.http)))
        return status;
    if (call.watch)
        catch_stop_signals();
    return report(&call, &target);
}

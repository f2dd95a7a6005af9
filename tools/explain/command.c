// `ambit explain`: asks a gateway why a player sees an entity, or does not.
#include "tools/cli/arguments.h"
#include "tools/cli/messages.h"
#include "tools/commands.h"
#include "tools/http/http_get.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct explain_call {
    http_options_t http;
    uint64_t player, entity;
    bool json;
} explain_call_t;

static bool parse_call(explain_call_t *call, int argc, char **argv, int *status) {
    const option_spec_t options[] = {
        {"player", "ID", "the player, as its token names it", .integer = &call->player, .min = 1,
         .max = 0x1p64},
        {"entity", "ID", "the entity", .integer = &call->entity, .min = 1, .max = 0x1p64},
        http_address_option(&call->http),
        http_token_option(&call->http),
        http_dev_option(&call->http),
        {"json", NULL, "print the gateway's answer as it is", .flag = &call->json},
        {.name = NULL},
    };
    const command_spec_t command = {
        .usage = "ambit explain --player ID --entity ID [OPTION]...",
        .description =
            "Says why a player sees an entity, or does not: the rule that decided, with the distances.",
        .options = options,
    };
    return arguments_parse(&command, argc, argv, status);
}

static void print_line(const char *label, const char *text) {
    if (!text)
        return;
    char line[1024];
    snprintf(line, sizeof line, "  %-9s %s", label, text);
    make_printable(line);
    puts(line);
}

static void print_answer(const explain_call_t *call, json_t *answer) {
    if (json_object_get(answer, "gateway")) {
        printf("Player %" PRIu64 " is on another gateway. Ask again with --http set to its HTTP port.\n",
               call->player);
        print_line("gateway", json_string_value(json_object_get(answer, "gateway")));
        print_line("http", json_string_value(json_object_get(answer, "gateway_http")));
        return;
    }
    printf("Player %" PRIu64 " %s entity %" PRIu64 ".\n", call->player,
           json_is_true(json_object_get(answer, "visible")) ? "sees" : "does not see", call->entity);
    print_line("why", json_string_value(json_object_get(answer, "text")));
    print_line("rule", json_string_value(json_object_get(answer, "rule")));
    print_line("kind", json_string_value(json_object_get(answer, "kind_name")));
    print_line("world", json_string_value(json_object_get(answer, "world")));
    print_line("worker", json_string_value(json_object_get(answer, "worker")));
    double x, y, z;
    if (json_unpack(answer, "{s[FFF]}", "position", &x, &y, &z) == 0)
        printf("  %-9s %.3f, %.3f, %.3f\n", "position", x, y, z);
}

int explain_command(int argc, char **argv) {
    explain_call_t call = {0};
    int status;
    if (!parse_call(&call, argc, argv, &status))
        return status;
    if (!call.player || !call.entity)
        return wrong_call("give both --player and --entity");
    char path[96], *text;
    snprintf(path, sizeof path, "/v1/explain?player=%" PRIu64 "&entity=%" PRIu64, call.player, call.entity);
    http_target_t target;
    json_t *answer;
    if ((status = http_target_open(&target, &call.http)) ||
        (status = http_get_json(&target, path, &answer, &text)))
        return status;
    if (call.json)
        fputs(text, stdout);
    else
        print_answer(&call, answer);
    free(text);
    json_decref(answer);
    return 0;
}

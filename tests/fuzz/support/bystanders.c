#include "tests/fuzz/support/bystanders.h"

#include "gateway/http/inspection.h"

#include <stdarg.h>

enum { BYSTANDER = 99 };

static sim_worker_t *other_worker;
static sim_client_t *other_client;

// The fleet reports to Check, which is not running here.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void __wrap__mark_point(const char *file, int line) {
    (void)file, (void)line;
}

void __wrap__ck_assert_failed(const char *file, int line, const char *expression, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: %s: ", file, line, expression);
    vfprintf(stderr, format ? format : "", arguments);
    va_end(arguments);
    abort();
}
// NOLINTEND(bugprone-reserved-identifier)

void begin_scene(void) {
    fleet_begin(1);
    fleet.step_ns = seconds(0.05);
    fleet.weather.delay_s = 0;
    add_world("other");
    stage_with_avatar();
    ambit_worker_options_t options = worker_options("second");
    options.world = "other";
    other_worker = add_worker_with(options);
    other_client = add_client(claims_in_world(BYSTANDER, "other"));
    LOOK(other_client, disc(0, 0, 100));
    spawn(other_worker, BYSTANDER, 0, 0);
    spawn(W, E, 10, 0);
    spawn_child(W, F, E, 1, 0);
    set_text(W, E, 0, "field");
    RUN_UNTIL(sees(C, F) && sees(other_client, BYSTANDER));
}

void end_scene(void) {
    move(other_worker, BYSTANDER, 5, 0);
    // A worker that holds the secret may take another's name, and so replace it.
    RUN_WITHIN(3, sees_at(other_client, BYSTANDER, 5, 0) ||
                      worker_status(other_worker).error == AMBIT_EREPLACED);
    fleet_end();
}

static void expect_json(response_t *response) {
    json_t *value = json_loadb((const char *)response->body.items, response->body.count, 0, NULL);
    EXPECT(!response->failed && json_is_object(value));
    json_decref(value);
    amb_array_free(&response->body);
}

void inspect(const char *query) {
    request_t request = {0};
    for (size_t i = 0; i < HTTP_MAX_PARAMETERS && *query; i++) {
        size_t length = strcspn(query, "&");
        snprintf(request.parameters[i], sizeof request.parameters[i], "%.*s", (int)length, query);
        query += length + (query[length] == '&');
    }
    response_t map = {0}, explanation = {0};
    map_answer(G->core, &request, &map);
    expect_json(&map);
    explain_answer(G->core, &request, &explanation);
    if (!explanation.is_pending)
        expect_json(&explanation);
}

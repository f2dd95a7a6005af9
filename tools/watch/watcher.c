#include "tools/watch/watcher.h"

#include "tools/cli/clock.h"
#include "tools/cli/numbers.h"
#include "tools/watch/dashboard.h"
#include "tools/watch/terminal.h"

#include <inttypes.h>
#include <math.h>

enum { SCREEN_HZ = 20, MAX_WAIT_MS = 50 };
static const double MAX_WARM_UP_S = 0.5; // in a busy view, some mover has always just entered

typedef enum output {
    OUTPUT_JSON,
    OUTPUT_SCREEN,
    OUTPUT_LINES, // one of figures each second
} output_t;

typedef struct watcher {
    const watch_options_t *options;
    output_t output;
    ambit_client_t *client;
    scene_t scene;
    meter_t meter;
    dashboard_t dashboard;
    terminal_t terminal;
    bool connected, was_complete, hinted, has_news, done;
    double end_s, next_frame_s, warm_by_s;
    size_t most_in_view;
    int told_error;     // why it is without a gateway, so that each retry does not say so again
    char failure[1024]; // said only when the terminal is back to normal
} watcher_t;

static void give_up(watcher_t *watcher, const char *cause, const char *advice) {
    // A Ctrl-C that also reached the gateway is no failure.
    if (!*watcher->failure && !stop_requested())
        snprintf(watcher->failure, sizeof watcher->failure, "%s%s", cause, advice);
    watcher->done = true;
}

static int make_token(const watch_options_t *options, uint8_t token[AMBIT_TOKEN_BYTES]) {
    // The slack covers a gateway that works out a box's radius with other roundings.
    double radius_m = focus_radius_m(&options->focus) * (1 + 1e-12);
    return spectator_token(options->spectator, 0, focus_center(&options->focus), radius_m, token);
}

static void renew_token(watcher_t *watcher, const ambit_client_event_t *event) {
    uint8_t token[AMBIT_TOKEN_BYTES];
    if (!watcher->connected || make_token(watcher->options, token) ||
        ambit_client_set_token(watcher->client, token, sizeof token))
        give_up(watcher, event->text, "");
    else if (watcher->output != OUTPUT_SCREEN && event->error != watcher->told_error)
        note("%s; trying again", event->text);
    watcher->told_error = event->error;
}

static void take_event(watcher_t *watcher, const ambit_client_event_t *event) {
    bool unanswered = event->error == AMBIT_ETIMEOUT && !watcher->connected;
    if (unanswered && (event->type == AMBIT_CLIENT_NEED_TOKEN || event->type == AMBIT_CLIENT_CLOSED))
        give_up(watcher, event->text, ". Is that its listen.clients, or listen.public?");
    else if (event->type == AMBIT_CLIENT_NEED_TOKEN)
        renew_token(watcher, event);
    else if (event->type == AMBIT_CLIENT_NOTICE && event->error == AMBIT_ELIMIT)
        give_up(watcher, event->text, ". Ask for less, or raise that limit");
    else if (event->type == AMBIT_CLIENT_CLOSED || event->type == AMBIT_CLIENT_NOTICE)
        give_up(watcher, event->text, "");
    else if (event->type == AMBIT_CLIENT_WORLD)
        watcher->connected = true;
    else
        watcher->has_news = true;
    if (event->type == AMBIT_CLIENT_VIEW_COMPLETE)
        watcher->told_error = 0;
}

static bool look(watcher_t *watcher) {
    const watch_options_t *options = watcher->options;
    int error = options->draw_hz > 0 || watcher->output == OUTPUT_SCREEN
                    ? scene_take_frame(&watcher->scene, watcher->client, &options->focus)
                    : scene_take_latest(&watcher->scene, watcher->client, &options->focus);
    if (error)
        give_up(watcher, "cannot read the view: ", ambit_strerror(error));
    return !error;
}

static void show_json(watcher_t *watcher) {
    if (look(watcher))
        scene_print_json(&watcher->scene, watcher->client, watcher->options->details, stdout);
}

static void show_dashboard(watcher_t *watcher) {
    if (!look(watcher))
        return;
    if (dashboard_draw(&watcher->dashboard, watcher->client, &watcher->scene, &watcher->options->focus,
                       &watcher->meter))
        canvas_print(&watcher->dashboard.canvas, watcher->output == OUTPUT_SCREEN, stdout);
    else
        give_up(watcher, "out of memory", "");
}

static void show_line(const watcher_t *watcher) {
    const meter_t *meter = &watcher->meter;
    printf("%5.0f s %7s in view %7s entering/s %7s leaving/s %9s updates/s %9s/s\n",
           meter->read_at_s - meter->started_s,
           count_text((double)ambit_client_entity_count(watcher->client)).text,
           count_text(meter->enters).text, count_text(meter->leaves).text, count_text(meter->updates).text,
           bytes_text(meter->bytes).text);
}

static void show_summary(const watcher_t *watcher) {
    const ambit_client_stats_t *totals = &watcher->meter.totals;
    printf("Watched for %s: up to %s entities in view; %s entered and %s left; %s updates; %s received.\n",
           duration_text(clock_seconds() - watcher->meter.started_s).text,
           count_text((double)watcher->most_in_view).text, count_text((double)totals->enters_total).text,
           count_text((double)totals->leaves_total).text, count_text((double)totals->updates_total).text,
           bytes_text((double)totals->bytes_received_total).text);
}

static double frame_rate_hz(const watcher_t *watcher) {
    return watcher->options->draw_hz > 0 || watcher->output != OUTPUT_SCREEN ? watcher->options->draw_hz
                                                                             : SCREEN_HZ;
}

static bool frame_is_due(watcher_t *watcher, double now_s) {
    if (now_s < watcher->next_frame_s)
        return false;
    double period_s = 1 / frame_rate_hz(watcher);
    watcher->next_frame_s =
        (now_s - watcher->next_frame_s < period_s ? watcher->next_frame_s : now_s) + period_s;
    return true;
}

static void show(watcher_t *watcher, double now_s) {
    bool second_is_over = meter_read(&watcher->meter, watcher->client, now_s);
    bool due = frame_rate_hz(watcher) > 0 ? frame_is_due(watcher, now_s) : watcher->has_news;
    watcher->has_news = false;
    if (watcher->options->once)
        watcher->done |= watcher->was_complete;
    else if (watcher->output == OUTPUT_JSON && watcher->was_complete && due)
        show_json(watcher);
    else if (watcher->output == OUTPUT_SCREEN && due)
        show_dashboard(watcher);
    else if (watcher->output == OUTPUT_LINES && second_is_over && watcher->was_complete)
        show_line(watcher);
    // Nobody reads any more, as after `| head`.
    watcher->done |= fflush(stdout) != 0 || ferror(stdout);
}

// Otherwise a mistyped id looks like an empty world.
static void note_absent_target(const watcher_t *watcher) {
    const ambit_focus_t *focus = &watcher->options->focus;
    ambit_client_entity_t target = {.size = sizeof target};
    if (focus->kind == AMBIT_FOCUS_FOLLOW && watcher->output != OUTPUT_SCREEN &&
        ambit_client_get_entity(watcher->client, focus->entity, &target))
        note("entity %" PRIu64 " is not in this world now, or is hidden from this client", focus->entity);
}

// Frames run behind the latest state, so the first few show movers at different moments.
static bool is_warming_up(watcher_t *watcher, double now_s) {
    if (watcher->output != OUTPUT_JSON || watcher->options->draw_hz <= 0)
        return false;
    watcher->warm_by_s = fmin(watcher->warm_by_s, now_s + MAX_WARM_UP_S);
    return now_s < watcher->warm_by_s && look(watcher) && watcher->scene.has_early;
}

// --for counts from the first complete view, or from the start if that never comes.
static void track_progress(watcher_t *watcher, double now_s) {
    if (!watcher->was_complete && ambit_client_view_is_complete(watcher->client) &&
        !is_warming_up(watcher, now_s)) {
        watcher->was_complete = true;
        watcher->end_s = now_s + watcher->options->for_s;
        note_absent_target(watcher);
    }
    size_t in_view = ambit_client_entity_count(watcher->client);
    if (in_view > watcher->most_in_view)
        watcher->most_in_view = in_view;
    // A client that no gateway admits has closed by then.
    bool is_overdue =
        !watcher->was_complete && now_s > watcher->meter.started_s + watcher->options->wait_s + 1;
    if (is_overdue && !watcher->hinted && watcher->output != OUTPUT_SCREEN) {
        watcher->hinted = true;
        note("connected, but the view is not complete yet; it needs a worker in this world, such as `ambit "
             "replay`");
    }
    watcher->done |= stop_requested() || (now_s >= watcher->end_s && (watcher->was_complete || is_overdue));
}

static void step(watcher_t *watcher) {
    double wait_ms =
        frame_rate_hz(watcher) > 0 ? ceil((watcher->next_frame_s - clock_seconds()) * 1000) : MAX_WAIT_MS;
    ambit_client_wait(watcher->client, (uint32_t)fmax(0, fmin(wait_ms, MAX_WAIT_MS)));
    ambit_client_poll(watcher->client);
    for (ambit_client_event_t event; ambit_client_next_event(watcher->client, &event);)
        take_event(watcher, &event);
    for (char key; (key = terminal_key(&watcher->terminal));)
        watcher->done |= !dashboard_press(&watcher->dashboard, key);
    double now_s = clock_seconds();
    track_progress(watcher, now_s);
    if (!watcher->done)
        show(watcher, now_s);
}

static void watch(watcher_t *watcher) {
    bool full_screen = watcher->output == OUTPUT_SCREEN;
    if (full_screen)
        terminal_enter(&watcher->terminal);
    meter_read(&watcher->meter, watcher->client, clock_seconds());
    while (!watcher->done)
        step(watcher);
    if (full_screen)
        terminal_leave(&watcher->terminal);
    if (*watcher->failure)
        return;
    meter_read(&watcher->meter, watcher->client, clock_seconds());
    if (watcher->output == OUTPUT_JSON)
        show_json(watcher);
    else if (watcher->options->once)
        show_dashboard(watcher);
    else
        show_summary(watcher);
}

static int open_client(watcher_t *watcher) {
    const watch_options_t *options = watcher->options;
    uint8_t own_token[AMBIT_TOKEN_BYTES];
    int status = options->spectator ? make_token(options, own_token) : 0;
    if (status)
        return status;
    ambit_client_options_t client = ambit_client_defaults();
    client.token = options->spectator ? own_token : options->token;
    client.profile = options->profile;
    client.want_world_schemas = !options->json || options->details;
    client.ask_for_tokens = options->spectator != NULL;
    client.connect_timeout_s = options->wait_s;
    client.history = frame_rate_hz(watcher) > 0;
    client.ignored_events =
        ~(1u << AMBIT_CLIENT_WORLD | 1u << AMBIT_CLIENT_SNAPSHOT | 1u << AMBIT_CLIENT_VIEW_COMPLETE |
          1u << AMBIT_CLIENT_NOTICE | 1u << AMBIT_CLIENT_NEED_TOKEN | 1u << AMBIT_CLIENT_CLOSED);
    int error = ambit_client_open(&client, &watcher->client);
    if (error)
        return fail("cannot start the client: %s", ambit_strerror(error));
    error = ambit_client_set_foci(watcher->client, &options->focus, 1);
    return error ? wrong_call("cannot use that focus: %s", ambit_strerror(error)) : 0;
}

int watcher_run(const watch_options_t *options) {
    static char frame_buffer[1 << 18]; // a screen that is written in one piece does not tear
    setvbuf(stdout, frame_buffer, _IOFBF, sizeof frame_buffer);
    bool is_live = terminal_is_present() && !options->once;
    const char *no_color = getenv("NO_COLOR");
    watcher_t watcher = {
        .options = options,
        .output = options->json ? OUTPUT_JSON
                  : is_live     ? OUTPUT_SCREEN
                                : OUTPUT_LINES,
        .end_s = clock_seconds() + options->for_s,
        .warm_by_s = INFINITY,
        .dashboard = {.canvas = {.unicode = terminal_has_unicode(),
                                 .colored = terminal_is_present() && !(no_color && *no_color)},
                      .chart = {.plane = options->plane, .zoom = 1},
                      .caption = options->caption,
                      .interactive = is_live},
    };
    catch_stop_signals();
    int status = open_client(&watcher);
    if (!status)
        watch(&watcher);
    if (*watcher.failure)
        status = fail("%s", watcher.failure);
    ambit_client_close(watcher.client);
    scene_free(&watcher.scene);
    canvas_free(&watcher.dashboard.canvas);
    return status;
}

// Applies the assignments over the defaults, and checks what no single value can show.
#include "gateway/settings/settings.h"

#include "gateway/settings/sources.h"
#include "gateway/settings/text_file.h"
#include "gateway/settings/value.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>

static const amb_address_t LOOPBACK = {.family = AMB_IPV4, .ip = {127, 0, 0, 1}};
static const amb_address_t EVERY_INTERFACE = {.family = AMB_IPV6};

void settings_warn(settings_t *settings, const char *format, ...) {
    if (settings->warning_count == SETTINGS_MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(settings->warnings[settings->warning_count++], SETTINGS_ERROR_BYTES, format, arguments);
    va_end(arguments);
}

// NULL for a setting at its default.
static const char *origin_of(const assignments_t *assignments, const char *section, const char *key,
                             size_t world) {
    const assignment_t *assignment = assignments_find(assignments, setting_find(section, key), world);
    return assignment ? assignment->origin : NULL;
}

static bool parse_file_contents(const assignment_t *assignment, void *owner, char *problem) {
    char *text = text_file_read(assignment->value, SETTING_TEXT_BYTES, problem, VALUE_PROBLEM_BYTES);
    if (!text)
        return false;
    size_t size = strlen(text);
    bool good = value_parse(assignment->setting, text_trim(text), owner, problem);
    sodium_memzero(text, size);
    free(text);
    return good;
}

static bool apply(const assignments_t *assignments, const assignment_t *assignment, void *owner) {
    const setting_t *setting = assignment->setting;
    char name[ASSIGNMENT_NAME_BYTES], problem[VALUE_PROBLEM_BYTES];
    assignments_name(assignments, setting, assignment->world, name);
    if (!setting->names_file)
        return value_parse(setting, assignment->value, owner, problem) ||
               assignments_fail(assignments, assignment->origin, "%s %s", name, problem);
    if (assignments_find(assignments, setting, 0) != assignment)
        return true; // replaced, so the file need not exist
    return parse_file_contents(assignment, owner, problem) ||
           assignments_fail(assignments, assignment->origin, "%s names %s, which %s", name, assignment->value,
                            problem);
}

static bool apply_to_gateway(const assignments_t *assignments, settings_t *settings) {
    for (size_t at = 0; at < assignments->list.count; at++) {
        const assignment_t *assignment = &assignments->list.items[at];
        if (!setting_is_per_world(assignment->setting) && !apply(assignments, assignment, settings))
            return false;
    }
    return true;
}

static bool apply_to_world(const assignments_t *assignments, size_t world, world_draft_t *draft) {
    for (size_t at = 0; at < assignments->list.count; at++) {
        const assignment_t *assignment = &assignments->list.items[at];
        if (assignment->world == world && setting_is_per_world(assignment->setting) &&
            !apply(assignments, assignment, draft))
            return false;
    }
    return true;
}

static void snap_axis(double cell, bool centered, double *edge, double *offset) {
    if (cell <= 0)
        return;
    *edge = ambit_grid_snap((float)*edge, cell); // through f32, as ambit_grid_resolve does for the worker
    if (centered)
        *offset -= cell / 2;
}

static world_settings_t finish_world(world_draft_t draft, const world_name_t *name) {
    ambit_grid_t *grid = &draft.world.grid;
    snap_axis(draft.snap_cell.x, draft.snap_centered, &grid->edge.x, &grid->offset.x);
    snap_axis(draft.snap_cell.y, draft.snap_centered, &grid->edge.y, &grid->offset.y);
    snap_axis(draft.snap_cell.z, draft.snap_centered, &grid->edge.z, &grid->offset.z);
    if (draft.world.codec == AMB_CODEC_SOURCE)
        draft.world.resolution_m = 1.0 / AMB_SOURCE_STEPS_PER_M;
    memcpy(draft.world.name, name->text, sizeof draft.world.name);
    return draft.world;
}

static bool check_world(const assignments_t *assignments, size_t index, settings_t *settings) {
    const world_settings_t *world = &settings->worlds.items[index];
    char radius[ASSIGNMENT_NAME_BYTES], max_radius[ASSIGNMENT_NAME_BYTES];
    assignments_name(assignments, setting_find("world", "radius"), index, radius);
    assignments_name(assignments, setting_find("world", "max_radius"), index, max_radius);
    if (world->radius_m > world->max_radius_m) {
        const char *origin = origin_of(assignments, "world", "radius", index);
        return assignments_fail(assignments,
                                origin ? origin : origin_of(assignments, "world", "max_radius", index),
                                "%s is %.15g but %s is %.15g; lower the first or raise the second", radius,
                                world->radius_m, max_radius, world->max_radius_m);
    }
    double reach_m = world->radius_m + world->exit_margin_m + world->subscribe_margin_m;
    if (ambit_grid_collect_disc(&world->grid, world->grid.offset, reach_m, NULL, AMB_MAX_CLIENT_REGIONS) < 0)
        settings_warn(
            settings,
            "%s and the margins reach %g m, which is more than the %d regions that a client may have; "
            "raise the world's edge",
            radius, reach_m, AMB_MAX_CLIENT_REGIONS);
    return true;
}

static bool make_worlds(const assignments_t *assignments, settings_t *settings) {
    world_draft_t inherited = world_draft_defaults();
    for (size_t index = 0; index < assignments->worlds.count; index++) {
        world_draft_t draft = inherited;
        if (!apply_to_world(assignments, index, &draft))
            return false;
        if (index == 0)
            inherited = draft;
        if (!amb_array_push(&settings->worlds, finish_world(draft, &assignments->worlds.items[index])))
            return assignments_fail(assignments, NULL, "out of memory");
        if (!check_world(assignments, index, settings))
            return false;
    }
    return true;
}

static void set_host(listen_setting_t *listen, amb_address_t host) {
    host.port = listen->address.port;
    listen->address = host;
}

static bool finish_listener(const assignments_t *assignments, const char *key, listen_setting_t *listen,
                            amb_address_t default_host, bool dev) {
    if (listen->host != HOST_GIVEN)
        set_host(listen, dev ? LOOPBACK : listen->host == HOST_ANY ? EVERY_INTERFACE : default_host);
    if (!dev || amb_address_is_loopback(&listen->address))
        return true;
    char address[AMB_ADDRESS_TEXT_BYTES];
    return assignments_fail(
        assignments, origin_of(assignments, "listen", key, 0),
        "listen.%s is %s, but --dev serves loopback only because everybody knows its keys; "
        "use 127.0.0.1, or set real keys and drop --dev",
        key, amb_address_format(&listen->address, address));
}

static bool finish_listeners(const assignments_t *assignments, listen_settings_t *listen, bool dev) {
    if (!finish_listener(assignments, "clients", &listen->clients, EVERY_INTERFACE, dev))
        return false;
    if (listen->websocket.host == HOST_UNSET)
        listen->websocket.address = listen->clients.address;
    return (listen->websocket.host == HOST_UNSET ||
            finish_listener(assignments, "websocket", &listen->websocket, listen->clients.address, dev)) &&
           finish_listener(assignments, "workers", &listen->workers, EVERY_INTERFACE, dev) &&
           finish_listener(assignments, "http", &listen->http, LOOPBACK, dev);
}

static bool finish_ring(const assignments_t *assignments, settings_t *settings, amb_key_ring_t *ring,
                        const char *name, const char *variable, const char *dev_text) {
    amb_key_ring_t dev_ring;
    amb_key_ring_parse(dev_text, &dev_ring);
    if (!ring->count && !settings->dev)
        return assignments_fail(
            assignments, NULL,
            "%s is not set; make one with `ambit keygen` and give it as %s, %s_file or %s. "
            "To try Ambit on this machine, pass --dev instead",
            name, name, name, variable);
    if (ring->count && settings->dev)
        settings_warn(settings, "%s is set, so programs that rely on the fixed one of --dev are refused",
                      name);
    for (uint32_t at = 0; at < ring->count && !settings->dev; at++)
        if (memcmp(ring->keys[at], dev_ring.keys[0], AMBIT_KEY_BYTES) == 0)
            settings_warn(settings, "%s holds the value of --dev, which everybody knows; use `ambit keygen`",
                          name);
    if (!ring->count)
        *ring = dev_ring;
    return true;
}

// Whoever has the key can make tokens and decrypt connections, which a worker's secret must not allow.
static bool check_rings_differ(const assignments_t *assignments, const auth_settings_t *auth) {
    for (uint32_t key = 0; key < auth->keys.count; key++)
        for (uint32_t secret = 0; secret < auth->worker_secrets.count; secret++)
            if (memcmp(auth->keys.keys[key], auth->worker_secrets.keys[secret], AMBIT_KEY_BYTES) == 0)
                return assignments_fail(
                    assignments, origin_of(assignments, "auth", "worker_secret", 0),
                    "auth.key and auth.worker_secret hold the same value (entries %u and %u of their lists); "
                    "make each with its own call of `ambit keygen`",
                    key + 1, secret + 1);
    return true;
}

// The token crosses the network in the clear, and many more people hold it.
static bool check_token_is_no_key(const assignments_t *assignments, const char *token,
                                  const amb_key_ring_t *ring, const char *name) {
    uint8_t value[AMBIT_KEY_BYTES];
    for (uint32_t at = 0; at < ring->count && !ambit_key_parse(token, value); at++)
        if (memcmp(ring->keys[at], value, AMBIT_KEY_BYTES) == 0)
            return assignments_fail(
                assignments, origin_of(assignments, "auth", "http_token", 0),
                "auth.http_token and %s hold the same value; make each with its own call of `ambit keygen`",
                name);
    return true;
}

static bool finish_auth(const assignments_t *assignments, settings_t *settings) {
    auth_settings_t *auth = &settings->auth;
    if (settings->dev && !*auth->http_token)
        memcpy(auth->http_token, DEV_HTTP_TOKEN, sizeof DEV_HTTP_TOKEN);
    if (!*auth->http_token && !amb_address_is_loopback(&settings->listen.http.address))
        settings_warn(settings,
                      "listen.http is beyond loopback and auth.http_token is not set, so only health "
                      "and metrics are served");
    return finish_ring(assignments, settings, &auth->keys, "auth.key", "AMBIT_AUTH_KEY", ambit_dev_key()) &&
           finish_ring(assignments, settings, &auth->worker_secrets, "auth.worker_secret",
                       "AMBIT_AUTH_WORKER_SECRET", ambit_dev_secret()) &&
           check_rings_differ(assignments, auth) &&
           check_token_is_no_key(assignments, auth->http_token, &auth->keys, "auth.key") &&
           check_token_is_no_key(assignments, auth->http_token, &auth->worker_secrets, "auth.worker_secret");
}

static bool check_websocket(const assignments_t *assignments, const websocket_settings_t *websocket) {
    if (!*websocket->cert_file == !*websocket->key_file)
        return true;
    const char *given = *websocket->cert_file ? "cert_file" : "key_file";
    return assignments_fail(assignments, origin_of(assignments, "websocket", given, 0),
                            "websocket.%s is set but websocket.%s is not; TLS needs both", given,
                            *websocket->cert_file ? "key_file" : "cert_file");
}

static bool load(const settings_sources_t *sources, assignments_t *assignments, settings_t *settings) {
    settings_set_defaults(settings);
    settings->dev = sources->dev;
    return (!sources->file || read_settings_file(assignments, sources->file)) &&
           read_environment(assignments, sources->environment, settings) &&
           read_overrides(assignments, sources->overrides) && apply_to_gateway(assignments, settings) &&
           make_worlds(assignments, settings) &&
           finish_listeners(assignments, &settings->listen, settings->dev) &&
           check_websocket(assignments, &settings->websocket) && finish_auth(assignments, settings);
}

settings_t *settings_load(const settings_sources_t *sources, char error[SETTINGS_ERROR_BYTES]) {
    assignments_t assignments;
    if (!assignments_start(&assignments, error))
        return NULL;
    settings_t *settings = malloc(sizeof *settings);
    bool loaded = settings ? load(sources, &assignments, settings)
                           : assignments_fail(&assignments, NULL, "out of memory");
    assignments_free(&assignments);
    if (loaded)
        return settings;
    settings_free(settings);
    return NULL;
}

void settings_free(settings_t *settings) {
    if (!settings)
        return;
    amb_array_free(&settings->worlds);
    sodium_memzero(&settings->auth, sizeof settings->auth);
    free(settings);
}

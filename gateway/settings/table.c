#include "gateway/settings/table.h"

#include "proto/limits.h"

#include <sched.h>

static const char *const PROFILES[] = {"large", "compact", NULL};
static const char *const CODECS[] = {"cell", "exact", "source", NULL};
static const char *const ROTATIONS[] = {"none", "yaw", "look", "quaternion", NULL};
static const char *const PLACEMENTS[] = {"area", "off", NULL};
static const char *const LEVELS[] = {"debug", "info", "warning", "error", NULL};
static const char *const FORMATS[] = {"text", "json", NULL};

#define MAX_M 1e12
#define MAX_S 86400
#define GIB (1024 * 1024 * 1024)

#define ROW(section_, key_, type_, field, ...)                                                               \
    {                                                                                                        \
        .section = section_, .key = key_, .type = SETTING_##type_, .offset = offsetof(settings_t, field),    \
        .help = __VA_ARGS__                                                                                  \
    }
#define WORLD(key_, type_, field, ...)                                                                       \
    {                                                                                                        \
        .section = "world", .key = key_, .type = SETTING_##type_, .offset = offsetof(world_draft_t, field),  \
        .help = __VA_ARGS__                                                                                  \
    }

const setting_t SETTINGS[] = {
    ROW("listen", "clients", LISTEN, listen.clients, "UDP address for native clients."),
    ROW("listen", "websocket", LISTEN, listen.websocket, "TCP address for browsers.",
        .shown_default = "as listen.clients"),
    ROW("listen", "public", ADDRESSES, listen.public_addresses,
        "The addresses that tokens name, when clients dial another than listen.clients.",
        .shown_default = "listen.clients, or every local address on its port"),
    ROW("listen", "workers", LISTEN, listen.workers,
        "TCP address for workers. Keep it on a private network."),
    ROW("listen", "http", LISTEN, listen.http, "TCP address for health, metrics, the map and tokens."),

    ROW("auth", "key", KEYS, auth.keys,
        "The key of connect tokens, from `ambit keygen`. Of a list, the first seals and all open.",
        .reloads = true),
    ROW("auth", "key_file", KEYS, auth.keys, "A file that holds auth.key.", .names_file = true,
        .reloads = true),
    ROW("auth", "worker_secret", KEYS, auth.worker_secrets,
        "What workers must prove, from `ambit keygen`. Of a list, any one will do. None may be in auth.key.",
        .reloads = true),
    ROW("auth", "worker_secret_file", KEYS, auth.worker_secrets, "A file that holds auth.worker_secret.",
        .names_file = true, .reloads = true),
    ROW("auth", "http_token", TOKEN, auth.http_token,
        "The bearer token of the HTTP port, which may not be a key or a worker secret. Without it, the map, "
        "explain and tokens are refused.",
        .reloads = true),
    ROW("auth", "http_token_file", TOKEN, auth.http_token, "A file that holds auth.http_token.",
        .names_file = true, .reloads = true),

    ROW("websocket", "cert_file", PATH, websocket.cert_file, "The TLS certificate and its chain, as PEM.",
        .reloads = true),
    ROW("websocket", "key_file", PATH, websocket.key_file, "The certificate's private key, as PEM.",
        .reloads = true),
    ROW("websocket", "behind_proxy", FLAG, websocket.behind_proxy,
        "Serve without TLS, because a proxy in front provides it."),
    ROW("websocket", "origins", ORIGINS, websocket.origins,
        "The pages that may connect, such as `https://play.example.com`; `*` for any.", .reloads = true),
    ROW("websocket", "urls", URLS, websocket.urls,
        "The URLs at which browsers reach this gateway. Tokens and resumes hand them out.",
        .shown_default = "made from listen.public"),

    ROW("gateway", "pool", NAME, pool,
        "Gateways of one pool share players, so they need the same worlds and the same auth.key."),
    ROW("gateway", "placement", CHOICE, limits.placement,
        "With `area`, players who are near each other, or in one instance, are moved to one gateway of the "
        "pool.",
        .choices = PLACEMENTS, .reloads = true),
    ROW("gateway", "crowd", WHOLE, limits.crowd,
        "The most players in one place or instance that placement keeps together however uneven the load "
        "becomes.",
        1, 1000000, .reloads = true),
    ROW("gateway", "ready_timeout", REAL, ready_timeout_s,
        "Seconds after the start for which /readyz waits until the workers have found the gateway and its "
        "pool "
        "knows it.",
        0, MAX_S),
    ROW("gateway", "threads", WHOLE, threads,
        "Threads that share the clients of a tick. More than the cores gain nothing.", 1, GATEWAY_MAX_THREADS,
        .shown_default = "the cores available"),
    ROW("gateway", "portable_kernel", FLAG, portable_kernel,
        "Use none of the gateway's vector code, and seal with libsodium."),
    ROW("gateway", "worker_timeout", REAL, limits.worker_timeout_s,
        "Seconds of silence that end a worker's link.", 0.1, MAX_S, .reloads = true),
    ROW("gateway", "resume_lifetime", REAL, limits.resume_lifetime_s,
        "Seconds for which a resume token is good.", 1, MAX_S, .reloads = true),
    ROW("gateway", "drain_rate", REAL, drain_rate, "Clients moved away each second after SIGTERM.", 0.1, 1e6,
        .reloads = true),
    ROW("gateway", "drain_timeout", REAL, drain_timeout_s,
        "Seconds after SIGTERM at which the gateway exits, even with clients left.", 0, MAX_S,
        .reloads = true),
    ROW("gateway", "overload_after", REAL, overload_after_s,
        "Seconds of overrunning ticks after which newcomers are turned away; 0 for never.", 0, MAX_S,
        .reloads = true),

    ROW("limits", "clients", WHOLE, limits.clients, "Clients at once.", 1, 1000000, .reloads = true),
    ROW("limits", "workers", WHOLE, limits.workers, "Worker links at once.", 1, 65535, .reloads = true),
    ROW("limits", "instances", WHOLE, limits.instances, "Worlds and instances in use at once.", 1, 1000000,
        .reloads = true),
    ROW("limits", "entities", WHOLE, limits.entities, "Entities held at once, over all worlds.", 1, 1e9,
        .reloads = true),
    ROW("limits", "client_queue", WHOLE, limits.client_queue_bytes,
        "Bytes of reliable events that may wait for one client.", 8192, GIB, .reloads = true),
    ROW("limits", "client_upload", WHOLE, limits.client_upload, "Bytes a second read from one client.", 1200,
        GIB, .reloads = true),
    ROW("limits", "worker_queue", WHOLE, limits.worker_queue_bytes, "Bytes that may wait for one worker.",
        65536, GIB, .reloads = true),

    ROW("log", "level", CHOICE, log_level, "The least severe lines to write.", .choices = LEVELS,
        .reloads = true),
    ROW("log", "format", CHOICE, log_format, "How lines are written to stderr.", .choices = FORMATS,
        .reloads = true),

    WORLD("edge", AXES, world.grid.edge, "Metres along a region: one number, or x, y, z.", 0.001, MAX_M),
    WORLD("offset", AXES, world.grid.offset, "Where region 0 has its corner: one number, or x, y, z.", -MAX_M,
          MAX_M),
    WORLD("planar", FLAG, world.grid.planar, "Regions are columns of any height, rather than boxes."),
    WORLD("snap_cell", AXES, snap_cell,
          "The game's own cell size. The edge becomes the nearest that divides it; 0 leaves an axis alone.",
          0, MAX_M),
    WORLD("snap_centered", FLAG, snap_centered,
          "The game's cell 0 has its centre at the origin, rather than its corner."),
    WORLD("profile", CHOICE, world.profile, "Positions are f64 (large) or f32 (compact).",
          AMBIT_PROFILE_LARGE, .choices = PROFILES),
    WORLD("codec", CHOICE, world.codec, "How positions travel to clients.", .choices = CODECS),
    WORLD("resolution", REAL, world.resolution_m, "Metres in one step of the cell codec.", 1e-9, 1e6),
    WORLD("rotation", CHOICE, world.rotation, "What a pose holds besides its position.", AMBIT_ROTATION_NONE,
          .choices = ROTATIONS),
    WORLD("rotation_bits", WHOLE, world.rotation_bits, "Bits for each angle.", AMB_MIN_ROTATION_BITS,
          AMB_MAX_ROTATION_BITS),
    WORLD("radius", REAL, world.radius_m,
          "Metres that a client sees, unless its token or a worker says more.", 0.001, MAX_M,
          .reloads = true),
    WORLD("max_radius", REAL, world.max_radius_m, "Metres beyond which no radius goes.", 0.001, MAX_M,
          .reloads = true),
    WORLD("focus_leash", REAL, world.focus_leash_m,
          "Metres that a focus may stray from the avatar, unless it is free.", 0, MAX_M, .reloads = true),
    WORLD("exit_margin", REAL, world.exit_margin_m,
          "Metres beyond the radius in which an entity stays in view.", 0, MAX_M, .reloads = true),
    WORLD("subscribe_margin", REAL, world.subscribe_margin_m,
          "Further metres for which workers are asked; beyond them an entity leaves at once.", 0, MAX_M,
          .reloads = true),
    WORLD("cone_margin", REAL, world.cone_margin_rad,
          "Radians beyond a cone's half-angle in which an entity enters. It stays within twice that.", 0, 3.2,
          .reloads = true),
    WORLD("linger", REAL, world.linger_s, "Seconds beyond the exit margin before an entity leaves.", 0, 3600,
          .reloads = true),
    WORLD("sight_latency", REAL, world.sight_latency_s,
          "The longest round trip, in seconds, that line of sight looks ahead for.", 0, 2, .reloads = true),
    WORLD("region_linger", REAL, world.region_linger_s,
          "The most seconds for which an unwanted region is kept.", 0, 3600, .reloads = true),
    WORLD("worker_grace", REAL, world.worker_grace_s, "Seconds for which a lost worker's entities stay.", 0,
          3600),
    WORLD("tick_rate", REAL, world.tick_rate, "Snapshots a second.", 1, 128),
    WORLD("max_visible", WHOLE, world.max_visible,
          "The most entities in a view, nearest first; 0 for no cap.", 0, 1 << 22, .reloads = true),
    WORLD("client_budget", WHOLE, world.client_budget, "Bytes a second sent to one client.", 100, GIB,
          .reloads = true),
    WORLD("tiers", TIERS, world,
          "Slower updates for far entities: `60:2, 90:4` sends every 2nd tick beyond 60 m and every 4th "
          "beyond 90 m.",
          .reloads = true),
};

const size_t SETTING_COUNT = sizeof SETTINGS / sizeof *SETTINGS;

static uint32_t available_cores(void) {
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < GATEWAY_MAX_THREADS ? (uint32_t)count : GATEWAY_MAX_THREADS;
}

void settings_set_defaults(settings_t *settings) {
    const amb_address_t loopback = {.family = AMB_IPV4, .ip = {127, 0, 0, 1}, .port = 7402};
    *settings = (settings_t){
        .listen = {.clients = {.address.port = 7400},
                   .workers = {.address.port = AMB_DEFAULT_WORKER_PORT},
                   .http = {.address = loopback}},
        .pool = "default",
        .threads = available_cores(),
        .drain_rate = 1000,
        .drain_timeout_s = 25,
        .overload_after_s = 3,
        .limits = gateway_defaults().limits,
        .log_level = AMBIT_LOG_INFO,
    };
}

world_draft_t world_draft_defaults(void) {
    return (world_draft_t){.world = world_settings_defaults()};
}

#include "gateway/http/routes.h"

#include "gateway/http/access.h"
#include "gateway/http/assets.h"
#include "gateway/http/inspection.h"
#include "gateway/http/metrics.h"
#include "gateway/http/token_request.h"

#include <sys/resource.h>
#include <time.h>

typedef struct route {
    const char *path;
    method_t method;
    access_t access;
    void (*answer)(const site_t *site, const request_t *request, response_t *response);
} route_t;

static void answer_health(const site_t *site, const request_t *request, response_t *response) {
    (void)site, (void)request;
    respond_text(response, 200, "ok\n");
}

// The wait has an end, because a first install has no worker, and because workers may look for their gateways
// among the ready ones.
static bool is_starting(const site_t *site) {
    return !gateway_is_known(site->gateway) &&
           (double)((int64_t)uv_hrtime() - site->started_ns) / 1e9 < site->settings->ready_timeout_s;
}

static void answer_readiness(const site_t *site, const request_t *request, response_t *response) {
    (void)request;
    gateway_report_t report = gateway_report(site->gateway);
    if (gateway_admits(site->gateway) && is_starting(site))
        respond_text(response, 503, "starting\n");
    else if (gateway_admits(site->gateway))
        respond_text(response, 200, "ready\n");
    else
        respond_text(response, 503,
                     report.draining     ? "draining\n"
                     : report.overloaded ? "overloaded\n"
                                         : "full\n");
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static json_t *take_stats(const site_t *site, bool with_pool) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    int64_t now_ns = (int64_t)uv_hrtime();
    readings_t readings = {
        .udp = udp_transport_stats(site->udp),
        .report = gateway_report(site->gateway),
        .counters = gateway_counters(site->gateway),
        .drops = site->drops,
        .tick_s = site->tick_s,
        .websocket_clients = site->websocket ? websocket_clients(site->websocket) : 0,
        .client_limit = site->settings->limits.clients,
        .threads = site->settings->threads,
        .uptime_s = (double)(now_ns - site->started_ns) / 1e9,
        .cpu_s = seconds(usage.ru_utime) + seconds(usage.ru_stime),
    };
    uv_resident_set_memory(&readings.resident_bytes);
    json_t *stats = stats_make(&readings);
    bool whole = stats;
    world_report_t world;
    for (size_t at = 0; whole && gateway_report_world(site->gateway, at, &world); at++)
        whole = stats_add_world(stats, &world);
    worker_report_t worker;
    for (size_t at = 0; whole && gateway_report_worker(site->gateway, at, &worker); at++)
        whole = stats_add_worker(stats, &worker, now_ns);
    const member_t *member;
    for (size_t at = 0; whole && with_pool && (member = gateway_report_member(site->gateway, at)); at++)
        whole = stats_add_member(stats, member, member == gateway_report_self(site->gateway));
    if (whole)
        return stats;
    json_decref(stats);
    return NULL;
}

static void answer_stats(const site_t *site, const request_t *request, response_t *response) {
    (void)request;
    respond_json(response, 200, take_stats(site, true));
}

static void answer_metrics(const site_t *site, const request_t *request, response_t *response) {
    (void)request;
    json_t *stats = take_stats(site, false);
    metrics_respond(stats, response);
    json_decref(stats);
}

static void answer_token(const site_t *site, const request_t *request, response_t *response) {
    const websocket_settings_t *websocket = &site->settings->websocket;
    destinations_t pool;
    gateway_report_destinations(site->gateway, &pool);
    token_issuer_t issuer = {
        .key = site->settings->auth.keys.keys[0],
        .gateways = site->public_addresses,
        .urls = websocket->urls,
        .websocket_port = site->websocket_port,
        .now_unix_s = (uint64_t)time(NULL),
        .core = site->gateway,
        .pool = &pool,
    };
    if (site->websocket && !websocket->behind_proxy) // a proxy's address cannot be guessed
        issuer.websocket_scheme = *websocket->cert_file ? "wss" : "ws";
    // Behind address translation, a WebSocket port that follows the UDP one follows it there too.
    if (site->settings->listen.websocket.host == HOST_UNSET)
        issuer.websocket_port = 0;
    token_request_answer(&issuer, &request->body, response);
}

static void answer_map(const site_t *site, const request_t *request, response_t *response) {
    map_answer(site->gateway, request, response);
}

static void answer_explanation(const site_t *site, const request_t *request, response_t *response) {
    explain_answer(site->gateway, request, response);
}

static const asset_t *find_asset(const char *path) {
    for (const asset_t *asset = MAP_ASSETS; asset->path; asset++)
        if (strcmp(asset->path, path) == 0)
            return asset;
    return NULL;
}

static void answer_asset(const site_t *site, const request_t *request, response_t *response) {
    (void)site;
    const asset_t *asset = find_asset(request->path);
    respond_bytes(response, 200, asset->content_type, asset->bytes, asset->size);
}

// The page holds no data, but its refusal is what makes a browser ask for the password.
static const route_t ASSET_ROUTE = {"the live map", METHOD_GET, ACCESS_PRIVATE, answer_asset};

static const route_t ROUTES[] = {
    {"/healthz", METHOD_GET, ACCESS_OPEN, answer_health},
    {"/readyz", METHOD_GET, ACCESS_OPEN, answer_readiness},
    {"/metrics", METHOD_GET, ACCESS_OPEN, answer_metrics},
    {"/stats", METHOD_GET, ACCESS_LOCAL, answer_stats},
    {"/v1/map", METHOD_GET, ACCESS_PRIVATE, answer_map},
    {"/v1/explain", METHOD_GET, ACCESS_PRIVATE, answer_explanation},
    {"/v1/tokens", METHOD_POST, ACCESS_BEARER, answer_token},
};

static const route_t *find_route(const char *path) {
    for (size_t at = 0; at < sizeof ROUTES / sizeof *ROUTES; at++)
        if (strcmp(ROUTES[at].path, path) == 0)
            return &ROUTES[at];
    return find_asset(path) ? &ASSET_ROUTE : NULL;
}

// Everybody knows the keys of --dev, so a token would hide nothing there.
static access_t access_to(const route_t *route, bool dev) {
    return !route || (dev && route->access == ACCESS_PRIVATE) ? ACCESS_LOCAL : route->access;
}

void routes_answer(const site_t *site, const request_t *request, response_t *response) {
    const route_t *route = find_route(request->path);
    bool on_loopback = amb_address_is_loopback(&site->settings->listen.http.address);
    if (!access_is_granted(access_to(route, site->settings->dev), request, site->settings->auth.http_token,
                           on_loopback, response))
        return;
    if (!route) {
        respond_error(response, 404, "there is no such path; try / or /stats");
    } else if (route->method != request->method) {
        respond_error(response, 405, "%s takes %s", route->path,
                      route->method == METHOD_GET ? "GET" : "POST");
        response->headers = route->method == METHOD_GET ? "Allow: GET, HEAD\r\n" : "Allow: POST\r\n";
    } else {
        route->answer(site, request, response);
    }
}

#include "gateway/program/identity.h"

#include "base/list_text.h"

#include <stdio.h>
#include <unistd.h>

// Leaves out what does not fit.
static void add_url(gateway_identity_t *identity, const char *url, size_t length) {
    size_t used = strlen(identity->urls);
    if (used + length + 2 <= sizeof identity->urls)
        snprintf(identity->urls + used, sizeof identity->urls - used, "%s%.*s", used ? "," : "", (int)length,
                 url);
}

static void make_urls(gateway_identity_t *identity, const settings_t *settings, const ports_t *ports) {
    amb_address_list_t addresses = amb_address_list_for_others(&identity->addresses);
    for (uint32_t at = 0; at < addresses.count; at++) {
        // Behind address translation, a WebSocket port that follows the UDP one follows it there too.
        if (settings->listen.websocket.host != HOST_UNSET)
            addresses.items[at].port = ports->websocket.address.port;
        char address[AMB_ADDRESS_TEXT_BYTES], url[AMB_ADDRESS_TEXT_BYTES + 8];
        snprintf(url, sizeof url, "%s://%s", *settings->websocket.cert_file ? "wss" : "ws",
                 amb_address_format(&addresses.items[at], address));
        add_url(identity, url, strlen(url));
    }
}

static void name_http_port(gateway_identity_t *identity, const amb_address_t *bound) {
    char host[AMB_HOST_BYTES] = "";
    if (amb_address_is_wildcard(bound) && gethostname(host, sizeof host - 1) == 0)
        snprintf(identity->http, sizeof identity->http, "%s:%u", host, bound->port);
    else
        amb_address_format(bound, identity->http);
}

gateway_identity_t identity_of(const settings_t *settings, const ports_t *ports) {
    gateway_identity_t identity = {.addresses = ports->public_addresses};
    snprintf(identity.pool, sizeof identity.pool, "%s", settings->pool);
    name_http_port(&identity, &ports->http.address);
    const char *cursor = settings->websocket.urls, *url;
    for (size_t length; amb_list_next(&cursor, &url, &length);)
        add_url(&identity, url, length);
    // A proxy's address cannot be guessed.
    if (!*identity.urls && ports->websocket.bound && !settings->websocket.behind_proxy)
        make_urls(&identity, settings, ports);
    return identity;
}

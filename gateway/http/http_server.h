// The HTTP port's connections. Each carries one request, which is read whole, answered by the routes, and
// written out as the socket takes it.
#pragma once

#include "gateway/http/routes.h"

enum { HTTP_MAX_CONNECTIONS = 128, HTTP_CONNECTION_MS = 10000 };

typedef struct http_server http_server_t;

// Borrows the site. Logs why it returns NULL.
http_server_t *http_server_start(uv_loop_t *loop, const site_t *site, amb_log_t log);
// An accept_fn.
void http_server_accept(void *server, int descriptor, const amb_address_t *peer);
// Run the loop dry between the two.
void http_server_stop(http_server_t *server);
void http_server_free(http_server_t *server);

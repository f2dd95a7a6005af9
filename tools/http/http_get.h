// Asks a gateway's HTTP port for JSON, for the commands that report on it.
#pragma once

#include "tools/cli/credentials.h"

#include <jansson.h>

#define DEFAULT_HTTP_GATEWAY "127.0.0.1:7402"

enum { MAX_RESPONSE_BYTES = 64 << 20, HTTP_TIMEOUT_S = 5 };

typedef struct http_target {
    char address[300];
    char bearer[MAX_SECRET_BYTES]; // "" for none
} http_target_t;

// These two return 0, or an exit status after saying what is wrong.

// `address` is HOST:PORT or http://HOST:PORT/. The bearer token comes from --dev, from `token_file` if that
// is not NULL, or from AMBIT_AUTH_HTTP_TOKEN; on loopback a gateway needs none.
int http_target_open(http_target_t *target, const char *address, bool dev, const char *token_file);
// `path` is already escaped. The caller releases the result. `text`, if not NULL, gets the body as it came,
// to be freed. Without it, integers keep their type and must be under 2^63; with it, all numbers are reals.
int http_get_json(const http_target_t *target, const char *path, json_t **json, char **text);

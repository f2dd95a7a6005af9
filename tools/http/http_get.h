// Asks a gateway's HTTP port for JSON, for the commands that report on it.
#pragma once

#include "tools/cli/arguments.h"
#include "tools/cli/credentials.h"
#include "tools/cli/endpoint.h"

#include <jansson.h>

enum { MAX_RESPONSE_BYTES = 64 << 20, HTTP_TIMEOUT_S = 5 };

typedef struct http_options {
    const char *address; // HOST:PORT or http://HOST:PORT/; NULL for the default
    const char *token_file;
    bool dev;
} http_options_t;

// The rows of a command's table that fill them in.
option_spec_t http_address_option(http_options_t *options);
option_spec_t http_token_option(http_options_t *options);
option_spec_t http_dev_option(http_options_t *options);

typedef struct http_target {
    char address[300];
    char bearer[MAX_SECRET_BYTES]; // "" for none
} http_target_t;

// These two return 0, or an exit status after saying what is wrong.

int http_target_open(http_target_t *target, const http_options_t *options);
// `path` is already escaped. The caller releases the result. `text`, if not NULL, gets the body as it came,
// to be freed. Without it, integers keep their type and must be under 2^63; with it, all numbers are reals.
int http_get_json(const http_target_t *target, const char *path, json_t **json, char **text);

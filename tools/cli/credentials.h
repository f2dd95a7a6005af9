// Where a command gets its secrets: --dev, a file, or the environment. Never the command line, which other
// users of the machine can read.
#pragma once

#include <ambit/token.h>

enum { MAX_SECRET_BYTES = 4096 };

// These return 0, or an exit status after saying what is wrong. `file` may be NULL.

// The key that signs tokens: --dev, --key-file or AMBIT_AUTH_KEY. Of several keys, the first.
int find_token_key(bool dev, const char *file, char key[AMBIT_KEY_TEXT_BYTES]);
// The workers' secret: --dev, --secret-file or AMBIT_AUTH_WORKER_SECRET.
int find_worker_secret(bool dev, const char *file, char secret[AMBIT_KEY_TEXT_BYTES]);
// The HTTP port's bearer token: --http-token-file, AMBIT_AUTH_HTTP_TOKEN or --dev. "" if there is none.
int find_http_token(bool dev, const char *file, char token[MAX_SECRET_BYTES]);
// Reads a whole small file, without the white space around it; "-" is standard input.
int read_secret_file(const char *file, char text[MAX_SECRET_BYTES]);

// Everybody knows --dev's secrets, so it refuses a list of HOST:PORT that reaches beyond this machine.
int require_loopback(const char *gateways);

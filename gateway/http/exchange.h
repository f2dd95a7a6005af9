// An HTTP request and its response, as routes see them: whole, in memory, and with no trace of the library.
#pragma once

#include "base/array.h"

#include <jansson.h>

enum {
    HTTP_TEXT_BYTES = 256, // of the path, and of a parameter with its name
    HTTP_MAX_PARAMETERS = 16,
};

typedef enum method { METHOD_GET, METHOD_POST, METHOD_OTHER } method_t; // HEAD is served as GET

// A header that is absent is empty.
typedef struct request {
    method_t method;
    char path[HTTP_TEXT_BYTES];
    char parameters[HTTP_MAX_PARAMETERS][HTTP_TEXT_BYTES]; // NAME=VALUE, decoded
    char host[HTTP_TEXT_BYTES], origin[HTTP_TEXT_BYTES], authorization[2 * HTTP_TEXT_BYTES];
    char fetch_site[16], fetch_mode[16];
    bool forwarded;    // a proxy says that it passed this on
    amb_buffer_t body; // borrowed
} request_t;

typedef struct response {
    int status;
    const char *content_type;
    const char *headers; // static text: more lines, each ending in CRLF; or NULL
    amb_buffer_t body;
    bool failed;     // memory ran out, so the answer will be a 500
    bool is_pending; // the route waits for workers: ask it again shortly, without the request's body
} response_t;

// NULL if the query lacks it.
const char *request_parameter(const request_t *request, const char *name);
// Decimal digits only, within 64 bits. False for NULL.
bool parse_digits(const char *text, uint64_t *number);

// Each of these starts the response afresh. The content type is static text.
void respond_bytes(response_t *response, int status, const char *content_type, const void *bytes,
                   size_t size);
void respond_text(response_t *response, int status, const char *text);
// Takes the reference. NULL stands for a failed allocation.
void respond_json(response_t *response, int status, json_t *value);
// {"error": "..."}
void respond_error(response_t *response, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Adds to the body, for one that is too large or too simple to build as a tree.
void response_append(response_t *response, const char *format, ...) __attribute__((format(printf, 2, 3)));

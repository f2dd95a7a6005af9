#include "gateway/http/request_head.h"

#include <string.h>
#include <uriparser/Uri.h>

static bool has_header(const request_reader_t *reader, const char *name) {
    char value[2];
    request_reader_header(reader, name, value, sizeof value);
    return *value;
}

static void read_headers(const request_reader_t *reader, request_t *request) {
    request_reader_header(reader, "Host", request->host, sizeof request->host);
    request_reader_header(reader, "Origin", request->origin, sizeof request->origin);
    request_reader_header(reader, "Authorization", request->authorization, sizeof request->authorization);
    request_reader_header(reader, "Sec-Fetch-Site", request->fetch_site, sizeof request->fetch_site);
    request_reader_header(reader, "Sec-Fetch-Mode", request->fetch_mode, sizeof request->fetch_mode);
    request->forwarded = has_header(reader, "Forwarded") || has_header(reader, "X-Forwarded-For") ||
                         has_header(reader, "X-Real-IP");
}

typedef struct target {
    const char *text;
    struct http_parser_url parts;
} target_t;

static const char *start_of(const target_t *target, enum http_parser_url_fields part) {
    return target->text + target->parts.field_data[part].off;
}

// 0 for an absent part.
static int length_of(const target_t *target, enum http_parser_url_fields part) {
    return target->parts.field_data[part].len;
}

// The host of an absolute target takes the place of the Host header.
static bool read_host(const target_t *target, request_t *request) {
    const char *host = start_of(target, UF_HOST);
    if (!length_of(target, UF_HOST))
        return true;
    if (host > target->text && host[-1] == '[')
        host--;
    return snprintf(request->host, sizeof request->host, "%.*s", (int)strcspn(host, "/?#"), host) <
           (int)sizeof request->host;
}

static bool read_path(const target_t *target, request_t *request) {
    const char *path = length_of(target, UF_PATH) ? start_of(target, UF_PATH) : "/";
    while (strncmp(path, "//", 2) == 0) // as from a base URL that ends in a slash
        path++;
    int length = snprintf(request->path, sizeof request->path, "%.*s", (int)strcspn(path, "?#"), path);
    uriUnescapeInPlaceA(request->path);
    return length < (int)sizeof request->path;
}

static bool copy_parameters(const UriQueryListA *parameter, request_t *request) {
    for (size_t at = 0; parameter; parameter = parameter->next, at++)
        if (at == HTTP_MAX_PARAMETERS ||
            snprintf(request->parameters[at], HTTP_TEXT_BYTES, "%s=%s", parameter->key,
                     parameter->value ? parameter->value : "") >= HTTP_TEXT_BYTES)
            return false;
    return true;
}

static bool read_target(const char *text, bool is_connect, request_t *request, response_t *refusal) {
    target_t target = {.text = text};
    if (http_parser_parse_url(text, strlen(text), is_connect, &target.parts)) {
        respond_error(refusal, 400, "the request's target is neither a path nor a URL");
        return false;
    }
    const char *query = start_of(&target, UF_QUERY);
    UriQueryListA *parameters;
    if (uriDissectQueryMallocA(&parameters, NULL, query, query + length_of(&target, UF_QUERY))) {
        refusal->failed = true;
        return false;
    }
    bool fits =
        read_host(&target, request) && read_path(&target, request) && copy_parameters(parameters, request);
    uriFreeQueryListA(parameters);
    if (!fits)
        respond_error(refusal, 414,
                      "a host, a path or a parameter may have %d bytes, and a query %d parameters",
                      HTTP_TEXT_BYTES - 1, HTTP_MAX_PARAMETERS);
    return fits;
}

bool request_head_read(const request_reader_t *reader, request_t *request, response_t *refusal) {
    enum http_method method = reader->parser.method;
    if (method == HTTP_GET || method == HTTP_HEAD)
        request->method = METHOD_GET;
    else
        request->method = method == HTTP_POST ? METHOD_POST : METHOD_OTHER;
    read_headers(reader, request);
    return read_target((const char *)reader->target.items, method == HTTP_CONNECT, request, refusal);
}

#include "gateway/http/exchange.h"

#include "gateway/http/json_text.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

const char *request_parameter(const request_t *request, const char *name) {
    size_t length = strlen(name);
    for (size_t at = 0; at < HTTP_MAX_PARAMETERS; at++) {
        const char *parameter = request->parameters[at];
        if (strncmp(parameter, name, length) == 0 && parameter[length] == '=')
            return parameter + length + 1;
    }
    return NULL;
}

bool parse_digits(const char *text, uint64_t *number) {
    if (!text || !*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    *number = strtoull(text, NULL, 10);
    return !errno;
}

void respond_bytes(response_t *response, int status, const char *content_type, const void *bytes,
                   size_t size) {
    response->status = status;
    response->content_type = content_type;
    response->body.count = 0;
    response->failed = size && !amb_buffer_append(&response->body, bytes, size);
}

void respond_text(response_t *response, int status, const char *text) {
    respond_bytes(response, status, "text/plain; charset=utf-8", text, strlen(text));
}

static int append_json(const char *bytes, size_t size, void *body) {
    return !size || amb_buffer_append(body, bytes, size) ? 0 : -1;
}

void respond_json(response_t *response, int status, json_t *value) {
    respond_bytes(response, status, "application/json", NULL, 0);
    response->failed =
        !value || json_dump_callback(value, append_json, &response->body, JSON_REAL_PRECISION(15));
    response_append(response, "\n");
    json_decref(value);
}

void respond_error(response_t *response, int status, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    respond_json(response, status, json_pack("{so}", "error", json_text(message)));
}

void response_append(response_t *response, const char *format, ...) {
    amb_buffer_t *body = &response->body;
    for (size_t wanted = 1; amb_array_reserve(body, body->count + wanted);) {
        size_t room = body->capacity - body->count;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf((char *)body->items + body->count, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            break;
        wanted = (size_t)length + 1;
        if (wanted <= room) {
            body->count += (size_t)length;
            return;
        }
    }
    response->failed = true;
}

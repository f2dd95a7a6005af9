#include "gateway/transport/tcp/request_reader.h"

#include "base/list_text.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>

// What a callback tells http-parser.
enum { GO_ON = 0, STOP = -1 };

static int refuse(request_reader_t *reader, int status, const char *problem) {
    reader->is_done = true;
    reader->problem_status = status;
    reader->problem = problem;
    return STOP;
}

static int refuse_large_body(request_reader_t *reader) {
    return refuse(reader, 413, "the body may have 16384 bytes");
}

static int append(request_reader_t *reader, amb_buffer_t *buffer, const char *bytes, size_t size) {
    return !size || amb_buffer_append(buffer, bytes, size) ? GO_ON : refuse(reader, 500, "out of memory");
}

static int append_text(request_reader_t *reader, amb_buffer_t *buffer, const char *text, size_t size) {
    if (size && memchr(text, 0, size))
        return refuse(reader, 400, "the request's head holds a zero byte");
    return append(reader, buffer, text, size);
}

static int on_target(http_parser *parser, const char *text, size_t size) {
    request_reader_t *reader = parser->data;
    return append_text(reader, &reader->target, text, size);
}

static int take_header_part(request_reader_t *reader, bool is_value, const char *text, size_t size) {
    if (reader->has_head) // a trailer must not pass for a header
        return GO_ON;
    if (is_value != reader->in_header_value && append(reader, &reader->headers, "", 1))
        return STOP;
    reader->in_header_value = is_value;
    return append_text(reader, &reader->headers, text, size);
}

static int on_header_name(http_parser *parser, const char *text, size_t size) {
    return take_header_part(parser->data, false, text, size);
}

static int on_header_value(http_parser *parser, const char *text, size_t size) {
    return take_header_part(parser->data, true, text, size);
}

static int on_head(http_parser *parser) {
    request_reader_t *reader = parser->data;
    if (take_header_part(reader, false, "", 0) || append(reader, &reader->target, "", 1))
        return STOP;
    reader->has_head = true;
    if (parser->http_major != 1)
        return refuse(reader, 505, "this port speaks HTTP/1.0 and HTTP/1.1");
    char coding[16];
    request_reader_header(reader, "Transfer-Encoding", coding, sizeof coding);
    if (*coding && strcasecmp(coding, "chunked") != 0)
        return refuse(reader, 501, "the only Transfer-Encoding that this port reads is chunked");
    if (parser->content_length != ULLONG_MAX && parser->content_length > REQUEST_MAX_BODY_BYTES)
        return refuse_large_body(reader);
    return GO_ON;
}

static int on_body(http_parser *parser, const char *bytes, size_t size) {
    request_reader_t *reader = parser->data;
    if (reader->body.count + size > REQUEST_MAX_BODY_BYTES)
        return refuse_large_body(reader);
    return append(reader, &reader->body, bytes, size);
}

static int on_end(http_parser *parser) {
    request_reader_t *reader = parser->data;
    reader->is_done = true;
    http_parser_pause(parser, 1);
    return GO_ON;
}

void request_reader_init(request_reader_t *reader) {
    *reader = (request_reader_t){.parser.data = reader};
    http_parser_init(&reader->parser, HTTP_REQUEST);
    http_parser_set_max_header_size(REQUEST_MAX_HEAD_BYTES);
}

void request_reader_free(request_reader_t *reader) {
    amb_array_free(&reader->target);
    amb_array_free(&reader->headers);
    amb_array_free(&reader->body);
}

size_t request_reader_feed(request_reader_t *reader, const uint8_t *bytes, size_t size) {
    static const http_parser_settings CALLBACKS = {.on_url = on_target,
                                                   .on_header_field = on_header_name,
                                                   .on_header_value = on_header_value,
                                                   .on_headers_complete = on_head,
                                                   .on_body = on_body,
                                                   .on_message_complete = on_end};
    size_t taken = http_parser_execute(&reader->parser, &CALLBACKS, (const char *)bytes, size);
    enum http_errno error = HTTP_PARSER_ERRNO(&reader->parser);
    if (reader->is_done || error == HPE_OK)
        return taken;
    if (error == HPE_HEADER_OVERFLOW)
        refuse(reader, 431, "the request line and the headers may have 8192 bytes");
    else
        refuse(reader, error == HPE_INVALID_CONTENT_LENGTH ? 411 : 400, http_errno_description(error));
    return taken;
}

// Start with *at as 0. NULL after the last.
static const char *next_value(const request_reader_t *reader, const char *name, size_t *at) {
    while (*at < reader->headers.count) {
        const char *found = (const char *)reader->headers.items + *at, *value = found + strlen(found) + 1;
        *at += strlen(found) + strlen(value) + 2;
        if (strcasecmp(found, name) == 0)
            return value;
    }
    return NULL;
}

void request_reader_header(const request_reader_t *reader, const char *name, char *text, size_t capacity) {
    *text = 0;
    size_t at = 0, used = 0;
    for (const char *value; used < capacity && (value = next_value(reader, name, &at));) {
        int length = (int)strlen(value);
        while (length && strchr(" \t", value[length - 1]))
            length--;
        used += (size_t)snprintf(text + used, capacity - used, "%s%.*s", used ? ", " : "", length, value);
    }
    if (used >= capacity)
        (void)snprintf(text, capacity, "?");
}

bool request_reader_header_lists(const request_reader_t *reader, const char *name, const char *item) {
    size_t at = 0, length;
    for (const char *list, *listed; (list = next_value(reader, name, &at));)
        while (amb_list_next(&list, &listed, &length))
            if (length == strlen(item) && strncasecmp(listed, item, length) == 0)
                return true;
    return false;
}

bool request_reader_is_http_1_1(const request_reader_t *reader) {
    return reader->parser.http_minor >= 1;
}

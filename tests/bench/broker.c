#include "tests/bench/broker.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void put(amb_buffer_t *output, const void *bytes, size_t size) {
    if (!amb_buffer_append(output, bytes, size))
        abort();
}

__attribute__((format(printf, 2, 3))) static void print(amb_buffer_t *output, const char *format, ...) {
    char text[96];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(output, text, (size_t)length);
}

static size_t line_length(const char *input, size_t available) {
    const char *end = memchr(input, '\n', available);
    return end ? (size_t)(end - input) + 1 : 0;
}

static void redis_subscribe(amb_buffer_t *output, unsigned channel, bool wanted) {
    print(output, "%sSUBSCRIBE %04x\r\n", wanted ? "" : "UN", channel);
}

static void redis_publish(amb_buffer_t *output, unsigned channel, const void *payload, size_t size) {
    print(output, "*3\r\n$7\r\nPUBLISH\r\n$4\r\n%04x\r\n$%zu\r\n", channel, size);
    put(output, payload, size);
    put(output, "\r\n", 2);
}

// A message is an array of three strings, the last of which is its payload.
static size_t redis_parse(const char *input, size_t available, const char **payload, size_t *size) {
    size_t at = line_length(input, available);
    *payload = NULL;
    long items = at && input[0] == '*' ? strtol(input + 1, NULL, 10) : 0;
    for (long item = 0; item < items; item++) {
        size_t line = line_length(input + at, available - at);
        bool is_string = line && input[at] == '$';
        *size = is_string ? strtoul(input + at + 1, NULL, 10) : 0;
        size_t length = line + (is_string ? *size + 2 : 0);
        if (!line || at + length > available)
            return 0;
        *payload = is_string && item == 2 ? input + at + line : NULL;
        at += length;
    }
    return at;
}

static void nats_subscribe(amb_buffer_t *output, unsigned channel, bool wanted) {
    if (wanted)
        print(output, "SUB %x %u\r\n", channel, channel);
    else
        print(output, "UNSUB %u\r\n", channel);
}

static void nats_publish(amb_buffer_t *output, unsigned channel, const void *payload, size_t size) {
    print(output, "PUB %x %zu\r\n", channel, size);
    put(output, payload, size);
    put(output, "\r\n", 2);
}

static size_t nats_parse(const char *input, size_t available, const char **payload, size_t *size) {
    size_t line = line_length(input, available);
    *payload = NULL;
    if (!line || input[0] != 'M')
        return line;
    *size = strtoul(memrchr(input, ' ', line), NULL, 10);
    *payload = input + line;
    return line + *size + 2 <= available ? line + *size + 2 : 0;
}

const broker_t *broker_named(const char *name) {
    static const broker_t brokers[] = {
        {"redis", "", "MULTI\r\n", "EXEC\r\n", "PING\r\n", "*2\r\n$4\r\npong", redis_subscribe, redis_publish,
         redis_parse},
        {"nats", "CONNECT {\"verbose\":false}\r\n", "", "", "PING\r\n", "PONG", nats_subscribe, nats_publish,
         nats_parse},
    };
    for (size_t i = 0; i < sizeof brokers / sizeof *brokers; i++)
        if (!strcmp(name, brokers[i].name))
            return &brokers[i];
    return NULL;
}

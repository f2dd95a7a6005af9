#include "tools/session/endpoint.h"

#include "tools/cli/messages.h"
#include "tools/cli/numbers.h"

#include <stdio.h>
#include <string.h>

int endpoint_resolve(const char *address, const char *default_port, struct addrinfo **found) {
    bool bracketed = *address == '[';
    size_t length = strcspn(address + bracketed, bracketed ? "]" : ":");
    const char *after = address + bracketed + length;
    bool closed = *after == ']';
    after += closed;
    const char *port = *after ? after + 1 : default_port;
    char host[NI_MAXHOST];
    uint64_t number;
    if (!length || length >= sizeof host || bracketed != closed || (*after && *after != ':') ||
        !parse_integer(port, &number) || number < 1 || number > 65535)
        return wrong_call(
            "'%s' is not an address; write HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535", address);
    snprintf(host, sizeof host, "%.*s", (int)length, address + bracketed);
    int error = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
    return error ? fail("cannot look up %s: %s", host, gai_strerror(error)) : 0;
}

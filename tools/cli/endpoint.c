#include "tools/cli/endpoint.h"

#include "tools/cli/messages.h"
#include "tools/cli/numbers.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

// Returns what follows the host, or NULL if there is no host.
static const char *take_host(const char *address, char host[NI_MAXHOST]) {
    bool bracketed = *address == '[';
    address += bracketed;
    size_t length = strcspn(address, bracketed ? "]" : ":, \t\r\n");
    if (!length || length >= NI_MAXHOST || (bracketed && !address[length]))
        return NULL;
    snprintf(host, NI_MAXHOST, "%.*s", (int)length, address);
    return address + length + bracketed;
}

int endpoint_resolve(const char *address, const char *default_port, struct addrinfo **found) {
    char host[NI_MAXHOST];
    const char *rest = take_host(address, host);
    const char *port = !rest ? "" : !*rest ? default_port : *rest == ':' ? rest + 1 : "";
    uint64_t number;
    if (!parse_integer(port, &number) || number < 1 || number > 65535)
        return wrong_call(
            "'%s' is not an address; write HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535", address);
    int error = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
    return error ? fail("cannot look up %s: %s", host, gai_strerror(error)) : 0;
}

bool endpoint_is_loopback(const char *address) {
    char host[NI_MAXHOST];
    struct in_addr v4;
    struct in6_addr v6;
    return take_host(address, host) && (!strcasecmp(host, "localhost") ||
                                        (inet_pton(AF_INET, host, &v4) && ntohl(v4.s_addr) >> 24 == 127) ||
                                        (inet_pton(AF_INET6, host, &v6) && IN6_IS_ADDR_LOOPBACK(&v6)));
}

// An address as the user typed it: HOST, HOST:PORT or [IPV6]:PORT.
#pragma once

#include <netdb.h>
#include <stdbool.h>

// Where a gateway under --dev listens, and how long a command waits for it to appear.
#define DEFAULT_CLIENT_GATEWAY "127.0.0.1:7400"
#define DEFAULT_WORKER_GATEWAY "127.0.0.1:7401"
#define DEFAULT_HTTP_GATEWAY "127.0.0.1:7402"
#define DEFAULT_GATEWAY_WAIT_S 3.0

// Returns 0 and a list for freeaddrinfo, or an exit status after saying what is wrong.
int endpoint_resolve(const char *address, const char *default_port, struct addrinfo **found);
// Looks nothing up, so the only such name is localhost. The address may be followed by the rest of a list.
bool endpoint_is_loopback(const char *address);

// Looks up an address that the user typed.
#pragma once

#include <netdb.h>

// Takes HOST, HOST:PORT or [IPV6]:PORT. Returns 0 and a list for freeaddrinfo, or an exit status after saying
// what is wrong.
int endpoint_resolve(const char *address, const char *default_port, struct addrinfo **found);

// The system's socket calls, for a test that runs on Windows too.
#pragma once

#ifdef _WIN32
#include <ws2tcpip.h>
#define close_socket closesocket

static inline void start_sockets(void) {
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
}
#else
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#define close_socket close

static inline void start_sockets(void) {
}
#endif

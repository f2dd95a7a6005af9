// The io table on POSIX and on Windows: non-blocking TCP, and a short-lived thread for each lookup, since
// getaddrinfo blocks.
#include "worker_api/system/io.h"

#include "base/array.h"
#include "base/durations.h"

#include <limits.h>
#include <sodium.h>
#include <stdio.h>

enum { EXPLANATION_BYTES = 256 };

static void run_lookup(void *lookup);

#ifdef _WIN32

#include <ws2tcpip.h>

#include <process.h>

typedef SOCKET socket_t;
typedef int transfer_t;
typedef volatile LONG counter_t;

enum { SEND_FLAGS = 0 };

static long counter_add(counter_t *counter, long amount) {
    return InterlockedAdd(counter, amount);
}

static int64_t monotonic_ns(void *context) {
    (void)context;
    LARGE_INTEGER count, per_s;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_s);
    return count.QuadPart / per_s.QuadPart * AMB_SECOND +
           count.QuadPart % per_s.QuadPart * AMB_SECOND / per_s.QuadPart;
}

// Windows counts in 100 ns from the year 1601.
static int64_t unix_ns(void *context) {
    (void)context;
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return (((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) - INT64_C(116444736000000000)) * 100;
}

// Winsock counts its users: each worker, and each lookup, which may outlive its worker.
static bool hold_network(void) {
    WSADATA winsock;
    return !WSAStartup(MAKEWORD(2, 2), &winsock);
}

static void release_network(void) {
    WSACleanup();
}

static int last_error(void) {
    return WSAGetLastError();
}

static void describe_error(int error, char text[EXPLANATION_BYTES]) {
    WCHAR words[EXPLANATION_BYTES];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, (DWORD)error, 0, words, EXPLANATION_BYTES, NULL);
    while (length && (words[length - 1] == ' ' || words[length - 1] == '.'))
        words[--length] = 0;
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, words, -1, text, EXPLANATION_BYTES, NULL, NULL))
        snprintf(text, EXPLANATION_BYTES, "Windows error %d", error);
}

static void describe_lookup_error(int error, char text[EXPLANATION_BYTES]) {
    describe_error(error, text);
}

// The thread may outlive its worker, so the DLL that holds its code must stay loaded.
static int start_thread(void *lookup) {
    static const WCHAR in_this_module = 0;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &in_this_module, &module);
    return _beginthread(run_lookup, 0, lookup) == (uintptr_t)-1 ? ERROR_TOO_MANY_TCBS : 0;
}

static void close_socket(int descriptor) {
    closesocket((SOCKET)descriptor);
}

// Only the low 32 bits of a handle are significant, so it fits an int.
static int new_socket(int family) {
    SOCKET made =
        WSASocketW(family, SOCK_STREAM, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (made != INVALID_SOCKET && ioctlsocket(made, (long)FIONBIO, &(u_long){1})) {
        closesocket(made);
        return -1;
    }
    return (int)made;
}

// 0 if the call that has just failed only has to wait. A socket is "not connected" both while it connects
// and after that has failed.
static int lasting_error(int descriptor) {
    int error = WSAGetLastError();
    if (error == WSAENOTCONN)
        getsockopt((SOCKET)descriptor, SOL_SOCKET, SO_ERROR, (char *)&error, &(int){sizeof error});
    return error == WSAEWOULDBLOCK ? 0 : error;
}

// WSAPoll refuses an empty list.
static void poll_sockets(struct pollfd *watched, size_t count, int timeout_ms) {
    if (count)
        WSAPoll(watched, (ULONG)count, timeout_ms);
    else
        Sleep((DWORD)timeout_ms);
}

#else

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

typedef int socket_t;
typedef size_t transfer_t;
typedef atomic_long counter_t;

enum { SEND_FLAGS = MSG_NOSIGNAL };

static long counter_add(counter_t *counter, long amount) {
    return atomic_fetch_add(counter, amount) + amount;
}

static int64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * AMB_SECOND + time.tv_nsec;
}

static int64_t monotonic_ns(void *context) {
    (void)context;
    return read_clock(CLOCK_MONOTONIC);
}

static int64_t unix_ns(void *context) {
    (void)context;
    return read_clock(CLOCK_REALTIME);
}

static bool hold_network(void) {
    return true;
}

static void release_network(void) {
}

static int last_error(void) {
    return errno;
}

static void describe_error(int error, char text[EXPLANATION_BYTES]) {
    snprintf(text, EXPLANATION_BYTES, "%s", strerror(error));
}

static void describe_lookup_error(int error, char text[EXPLANATION_BYTES]) {
    snprintf(text, EXPLANATION_BYTES, "%s", gai_strerror(error));
}

static void *run_thread(void *lookup) {
    run_lookup(lookup);
    return NULL;
}

// The thread must not take signals that the game expects on its own threads.
static int start_thread(void *lookup) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_thread, lookup);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? error : pthread_detach(thread);
}

static void close_socket(int descriptor) {
    close(descriptor);
}

static int new_socket(int family) {
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int lasting_error(int descriptor) {
    (void)descriptor;
    return errno == EAGAIN || errno == EINPROGRESS || errno == EINTR ? 0 : errno;
}

static void poll_sockets(struct pollfd *watched, size_t count, int timeout_ms) {
    poll(watched, count, timeout_ms);
}

#endif

// Shared by the worker and the lookup's thread, and reference-counted, so that closing a worker never waits
// for a name server.
typedef struct lookup {
    char host[AMB_HOST_BYTES];
    uint16_t port;
    struct addrinfo *results;
    int status;
    counter_t references; // the lookup is done once the thread has let go
} lookup_t;

typedef struct system_io {
    AMB_ARRAY(lookup_t *) lookups;
    AMB_ARRAY(struct pollfd) polled;
    char explanation[EXPLANATION_BYTES];
} system_io_t;

static void fill_random(void *context, void *bytes, size_t size) {
    (void)context;
    randombytes_buf(bytes, size);
}

static int fail(system_io_t *system, const char *explanation) {
    snprintf(system->explanation, sizeof system->explanation, "%s", explanation);
    return AMBIT_ESYSTEM;
}

static int fail_with_error(system_io_t *system, int error) {
    describe_error(error, system->explanation);
    return AMBIT_ESYSTEM;
}

static void free_lookup(lookup_t *lookup) {
    if (lookup->results)
        freeaddrinfo(lookup->results);
    free(lookup);
    release_network();
}

static void unreference(lookup_t *lookup) {
    if (!counter_add(&lookup->references, -1))
        free_lookup(lookup);
}

static void run_lookup(void *argument) {
    lookup_t *lookup = argument;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    lookup->status = getaddrinfo(lookup->host, NULL, &hints, &lookup->results);
    unreference(lookup);
}

static int start_lookup(system_io_t *system, const char *host, uint16_t port) {
    lookup_t *lookup = calloc(1, sizeof *lookup);
    if (!lookup || !amb_array_reserve(&system->lookups, system->lookups.count + 1) || !hold_network()) {
        free(lookup);
        return fail(system, "out of memory");
    }
    snprintf(lookup->host, sizeof lookup->host, "%s", host);
    lookup->port = port;
    counter_add(&lookup->references, 2);
    int error = start_thread(lookup);
    if (error) {
        free_lookup(lookup);
        return fail_with_error(system, error);
    }
    amb_array_append(&system->lookups, lookup);
    return 0;
}

static int copy_results(system_io_t *system, const lookup_t *lookup, amb_address_t *addresses,
                        size_t capacity) {
    if (lookup->status) {
        describe_lookup_error(lookup->status, system->explanation);
        return AMBIT_ESYSTEM;
    }
    size_t count = 0;
    for (const struct addrinfo *result = lookup->results; result && count < capacity;
         result = result->ai_next)
        if (amb_address_from_sockaddr(result->ai_addr, &addresses[count]))
            addresses[count++].port = lookup->port;
    return count ? (int)count : fail(system, "it has no IP address");
}

static int look_up(void *context, const char *host, uint16_t port, amb_address_t *addresses,
                   size_t capacity) {
    system_io_t *system = context;
    for (size_t i = 0; i < system->lookups.count; i++) {
        lookup_t *lookup = system->lookups.items[i];
        if (lookup->port != port || strcmp(lookup->host, host) != 0)
            continue;
        if (counter_add(&lookup->references, 0) > 1)
            return 0;
        int count = copy_results(system, lookup, addresses, capacity);
        amb_array_swap_remove(&system->lookups, i);
        unreference(lookup);
        return count;
    }
    return start_lookup(system, host, port);
}

static int open_connection(void *context, const amb_address_t *address) {
    struct sockaddr_storage target;
    socklen_t length = (socklen_t)amb_address_to_sockaddr(address, false, &target);
    int descriptor = new_socket(target.ss_family);
    if (descriptor < 0)
        return fail_with_error(context, last_error());
    setsockopt((socket_t)descriptor, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
    int error =
        connect((socket_t)descriptor, (struct sockaddr *)&target, length) ? lasting_error(descriptor) : 0;
    if (!error)
        return descriptor;
    close_socket(descriptor);
    return fail_with_error(context, error);
}

static transfer_t at_once(size_t size) {
    return (transfer_t)(size < INT_MAX ? size : INT_MAX);
}

static ptrdiff_t transferred(system_io_t *system, int connection, ptrdiff_t size) {
    if (size >= 0)
        return size;
    int error = lasting_error(connection);
    return error ? fail_with_error(system, error) : 0;
}

static ptrdiff_t read_connection(void *context, int connection, void *bytes, size_t capacity) {
    ptrdiff_t size = recv((socket_t)connection, bytes, at_once(capacity), 0);
    if (size)
        return transferred(context, connection, size);
    int error = 0; // under Wine, a connection that was refused reads as one that has ended
    getsockopt((socket_t)connection, SOL_SOCKET, SO_ERROR, (char *)&error, &(socklen_t){sizeof error});
    return error ? fail_with_error(context, error) : fail(context, "the gateway closed it");
}

static ptrdiff_t write_connection(void *context, int connection, const void *bytes, size_t size) {
    return transferred(context, connection, send((socket_t)connection, bytes, at_once(size), SEND_FLAGS));
}

// Closing with input unread resets the connection, and discards what the system has not yet sent.
static void close_connection(void *context, int connection) {
    (void)context;
    char unread[4096];
    for (int round = 0; round < 256; round++)
        if (recv((socket_t)connection, unread, sizeof unread, 0) <= 0)
            break;
    close_socket(connection);
}

static void wait_for(void *context, const amb_io_watch_t *watches, size_t count, uint32_t timeout_ms) {
    system_io_t *system = context;
    if (!amb_array_reserve(&system->polled, count))
        count = 0;
    for (size_t i = 0; i < count; i++) {
        int events = (watches[i].read ? POLLIN : 0) | (watches[i].write ? POLLOUT : 0);
        system->polled.items[i] =
            (struct pollfd){.fd = (socket_t)watches[i].connection, .events = (short)events};
    }
    poll_sockets(system->polled.items, count, (int)timeout_ms);
}

static const char *explain(void *context) {
    return ((system_io_t *)context)->explanation;
}

static void release(void *context) {
    system_io_t *system = context;
    for (size_t i = 0; i < system->lookups.count; i++)
        unreference(system->lookups.items[i]);
    amb_array_free(&system->lookups);
    amb_array_free(&system->polled);
    free(system);
    release_network();
}

int amb_system_io_open(amb_worker_io_t *io) {
    if (!hold_network())
        return AMBIT_ESYSTEM;
    system_io_t *system = calloc(1, sizeof *system);
    if (!system) {
        release_network();
        return AMBIT_ENOMEM;
    }
    *io = (amb_worker_io_t){.context = system,
                            .monotonic_ns = monotonic_ns,
                            .unix_ns = unix_ns,
                            .random = fill_random,
                            .look_up = look_up,
                            .connect = open_connection,
                            .read = read_connection,
                            .write = write_connection,
                            .close = close_connection,
                            .wait = wait_for,
                            .explain = explain,
                            .release = release};
    return 0;
}

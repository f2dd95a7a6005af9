#include "gateway/program/open_files.h"

#include "gateway/http/http_server.h"
#include "gateway/transport/websocket/websocket.h"

#include <sys/resource.h>

enum { SPARE_FILES = 256 }; // the loop's own, and connections that are being closed

static rlim_t set_limit(rlim_t wanted) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur >= wanted) // after a reload, more than that may be open
        return limit.rlim_cur;
    struct rlimit changed = {wanted < limit.rlim_max ? wanted : limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &changed) == 0 ? changed.rlim_cur : limit.rlim_cur;
}

size_t open_files_reserve(const gateway_limits_t *limits, bool with_websocket, const amb_log_t *log) {
    rlim_t others = (rlim_t)limits->workers + AMB_SPARE_LINKS + HTTP_MAX_CONNECTIONS + SPARE_FILES;
    rlim_t wanted = others + (with_websocket ? (rlim_t)limits->clients + WEBSOCKET_MAX_HANDSHAKES : 0);
    rlim_t granted = set_limit(wanted);
    if (granted >= wanted)
        return wanted - others;
    amb_log(log, AMBIT_LOG_INFO,
            "the system allows %ju open files, and a full gateway needs %ju; raise the hard limit of nofile",
            (uintmax_t)granted, (uintmax_t)wanted);
    return granted - (others < granted / 4 ? others : granted / 4);
}

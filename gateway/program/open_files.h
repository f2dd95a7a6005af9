// The process's limit on open files, and the share of it that the WebSocket port may take. That port is
// public, and must not be able to use up the descriptors of workers and probes.
#pragma once

#include "gateway/settings/settings.h"

// Sets the limit to what a full gateway needs, or logs that it cannot. Returns the WebSocket port's share.
size_t open_files_reserve(const gateway_limits_t *limits, bool with_websocket, const amb_log_t *log);

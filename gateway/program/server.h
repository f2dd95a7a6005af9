// The life of the process: starting, reloading on SIGHUP, draining on SIGTERM, and leaving nothing behind.
#pragma once

#include "gateway/settings/settings.h"

// Both return the exit status. Checking reads the settings and every file that they name, and binds nothing.
int server_check(const settings_sources_t *sources);
int server_run(const settings_sources_t *sources);

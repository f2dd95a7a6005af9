// What the gateway tells its pool about where it can be reached.
#pragma once

#include "gateway/program/ports.h"

gateway_identity_t identity_of(const settings_t *settings, const ports_t *ports);

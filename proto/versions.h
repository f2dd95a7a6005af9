// The versions of the two protocols, and the releases that users know them by.
#pragma once

#include "proto/limits.h"

enum { AMB_LINK_VERSION = 2 };

// Says that a "worker" or "client" and a gateway speak different versions, and what to do. Returns `text`.
const char *amb_describe_versions(char text[AMB_TEXT_BYTES], const char *peer, uint64_t peer_version,
                                  uint64_t gateway_version);

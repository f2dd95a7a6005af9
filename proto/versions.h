// The versions of the two protocols, and the releases that users know them by.
#pragma once

#include "proto/limits.h"

enum {
    AMB_LINK_VERSION = 2,
    AMB_CLIENT_PROTOCOL_VERSION = 2,
};

// A client adds this to a gateway's refusal, in which an older gateway gives only the protocol's numbers.
#define AMB_CLIENT_VERSION_LEGEND                                                                            \
    "this client is of Ambit 0.2 (protocol version 2), and protocol version 1 is Ambit 0.1"

// Says that a "worker" or "client" and a gateway speak different versions, and what to do. Returns `text`.
const char *amb_describe_versions(char text[AMB_TEXT_BYTES], const char *peer, uint64_t peer_version,
                                  uint64_t gateway_version);

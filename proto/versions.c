#include "proto/versions.h"

#include <inttypes.h>
#include <stdio.h>

// The two protocols have so far risen together.
static const char *release_of(uint64_t version) {
    static const char *const releases[] = {"Ambit 0.1", "Ambit 0.2"};
    return version - 1 < sizeof releases / sizeof *releases ? releases[version - 1] : "an unknown release";
}

const char *amb_describe_versions(char text[AMB_TEXT_BYTES], const char *peer, uint64_t peer_version,
                                  uint64_t gateway_version) {
    snprintf(text, AMB_TEXT_BYTES,
             "the %s is of %s (protocol version %" PRIu64
             "), but the gateway is of %s (protocol version %" PRIu64 "); upgrade the %s",
             peer, release_of(peer_version), peer_version, release_of(gateway_version), gateway_version,
             peer_version < gateway_version ? peer : "gateway");
    return text;
}

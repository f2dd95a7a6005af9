// Whether a link still lives, and how it has ended.
#include "client_api/link.h"

#include <stdio.h>

amb_address_text_t amb_link_gateway(const amb_link_t *link) {
    amb_address_text_t address;
    amb_address_format(amb_netcode_client_server(&link->netcode), address.text);
    return address;
}

bool amb_link_is_ailing(const amb_link_t *link, int64_t silence_ns, int64_t now_ns) {
    // An answer takes a round trip and may be put off, so it gets twice as long.
    return link->netcode.heard_ns <= now_ns - silence_ns || link->failing_since_ns <= now_ns - silence_ns ||
           link->unanswered_since_ns <= now_ns - 2 * silence_ns;
}

int amb_link_fate(const amb_link_t *link, char reason[AMB_REASON_BYTES]) {
    if (link->error) {
        const char *meaning = link->error == AMBIT_EKICKED    ? "kicked"
                              : link->error == AMBIT_EREFUSED ? "refused"
                                                              : ambit_strerror(link->error);
        snprintf(reason, AMB_REASON_BYTES, "%s%s%s", meaning, *link->error_text ? ": " : "",
                 link->error_text);
        return link->error;
    }
    if (link->netcode.state > AMB_NETCODE_DISCONNECTED)
        return 0;
    bool hung_up = link->netcode.state == AMB_NETCODE_DISCONNECTED;
    snprintf(reason, AMB_REASON_BYTES, "the gateway at %s %s", amb_link_gateway(link).text,
             hung_up ? "hung up" : "stopped answering");
    return hung_up ? AMBIT_ESHUTDOWN : AMBIT_ETIMEOUT;
}

bool amb_is_worth_resuming(int error) {
    return error == AMBIT_ESHUTDOWN || error == AMBIT_EFULL || error == AMBIT_ESLOW ||
           error == AMBIT_ETIMEOUT;
}

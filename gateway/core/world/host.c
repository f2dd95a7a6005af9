#include "gateway/core/world/host.h"

enum { MAX_REMEMBERED_REFUSALS = 1 << 20 };

void host_ask_again(host_t *host, uint64_t id, shortage_t shortage) {
    if (amb_map_get(&host->refused, id))
        return;
    if (host->refused.count >= MAX_REMEMBERED_REFUSALS || !amb_map_put(&host->refused, id, shortage))
        host->refused_more = true;
}

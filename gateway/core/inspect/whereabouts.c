#include "gateway/core/inspect/whereabouts.h"

#include "gateway/core/state.h"

whereabouts_t gateway_locate(gateway_t *gateway, uint64_t player) {
    uint64_t id;
    if (!lookups_find(&gateway->workers, player, &id))
        return (whereabouts_t){.is_pending = true};
    return (whereabouts_t){.member = roster_find_in_any_pool(&gateway->workers.roster, id)};
}

#include "gateway/core/tick/scarcity.h"

#include "gateway/core/workers/subscription.h"
#include "gateway/core/world/lingering.h"

#define CUT_NS (10 * AMB_SECOND)
// A search for the heaviest client costs about as much as a tick. It is repeated quickly only while one
// client stands out.
#define SEARCH_INTERVAL_NS (250 * AMB_MS)
#define QUICK_SEARCH_INTERVAL_NS (40 * AMB_MS)
#define MIN_REACH (1.0 / 32)

enum {
    MAX_LINGERING_ENTITIES_PER_PLAYER = 32768,
    MIN_ENTITIES_TO_CUT = 64,
    OUTSTANDING_SHARE = 16,   // a client stands out with more than one entity in this many
    MAX_COUNTED_HOLDERS = 64, // a region that more foci share is nobody's burden
};

static size_t comfortable_entities(const workers_t *workers) {
    return workers->options.max_entities - workers->options.max_entities / 8;
}

size_t scarcity_lingering_allowance(const workers_t *workers) {
    size_t eighth = workers->options.max_entities / 8;
    if (workers->entities >= comfortable_entities(workers))
        return 0;
    return eighth < MAX_LINGERING_ENTITIES_PER_PLAYER ? eighth : MAX_LINGERING_ENTITIES_PER_PLAYER;
}

static bool has_refused_entities(const directory_t *directory) {
    for (size_t i = 0; i < directory->instances.count; i++)
        for (size_t host = 0; host < directory->instances.items[i]->hosts.count; host++)
            if (directory->instances.items[i]->hosts.items[host]->refused.count)
                return true;
    return false;
}

// The entities in the regions of the client's foci that can be cut down. Foci that share a region share its
// entities equally.
static double count_burden(const client_t *client) {
    const foci_t *foci = &client->viewer.foci;
    double burden = 0;
    for (const focus_t *focus = foci->items; foci->account && focus < foci->items + foci->count; focus++) {
        if (!focus_can_be_cut(focus, &client->viewer.policy, client->instance->settings))
            continue;
        for (const focus_regions_t *held = NULL; (held = focus_next_regions(focus, held));)
            for (size_t i = 0; i < held->list.count; i++) {
                const region_t *region = held->list.items[i];
                if (region->holders <= MAX_COUNTED_HOLDERS)
                    burden +=
                        (double)region_count_entities(region, &client->instance->entities) / region->holders;
            }
    }
    return burden;
}

// The entities in regions that no focus holds, which the workers are about to take back.
static size_t count_leaving(const directory_t *directory) {
    size_t count = 0;
    for (size_t i = 0; i < directory->instances.count; i++) {
        const entities_t *entities = &directory->instances.items[i]->entities;
        const region_t *region;
        for (size_t cursor = 0; (region = regions_next(&entities->regions, &cursor));)
            count += region->holders ? 0 : region_count_entities(region, entities);
    }
    return count;
}

// NULL if no client's burden is worth cutting. A lone client harms nobody.
static client_t *find_heaviest(const sessions_t *sessions, double *most) {
    client_t *heaviest = NULL;
    *most = MIN_ENTITIES_TO_CUT;
    for (size_t i = 0; sessions->clients.count > 1 && i < sessions->clients.count; i++) {
        double burden = count_burden(sessions->clients.items[i]);
        if (burden > *most) {
            *most = burden;
            heaviest = sessions->clients.items[i];
        }
    }
    return heaviest;
}

static void cut_heaviest(scarcity_t *scarcity, sessions_t *sessions, int64_t now_ns) {
    double burden;
    client_t *client = find_heaviest(sessions, &burden);
    bool stands_out = client && burden * OUTSTANDING_SHARE > (double)sessions->workers->entities;
    scarcity->next_cut_ns = now_ns + (stands_out ? QUICK_SEARCH_INTERVAL_NS : SEARCH_INTERVAL_NS);
    // What an earlier cut has freed may still be here, and the next client must not pay for that.
    if (!client || burden <= (double)count_leaving(sessions->workers->directory))
        return;
    foci_t *foci = &client->viewer.foci;
    foci->reach = foci->account->reach = foci->reach / 2 < MIN_REACH ? 0 : foci->reach / 2;
    foci->account->cut_until_ns = now_ns + CUT_NS;
}

static void grow_back(const sessions_t *sessions, int64_t now_ns) {
    double room = (double)comfortable_entities(sessions->workers) - (double)sessions->workers->entities;
    for (size_t i = 0; room > 0 && i < sessions->clients.count; i++) {
        foci_t *foci = &sessions->clients.items[i]->viewer.foci;
        if (!foci->account || foci->reach == 1 || now_ns < foci->account->cut_until_ns)
            continue;
        // Entities may fill a volume, so their number may grow with the cube of the radius.
        double burden = count_burden(sessions->clients.items[i]) + 1,
               growth = fmin(2, cbrt(1 + room / burden));
        foci->reach = foci->account->reach = fmin(1, fmax(MIN_REACH, foci->reach * growth));
        room -= burden * (growth * growth * growth - 1);
    }
}

void scarcity_tend(scarcity_t *scarcity, sessions_t *sessions, int64_t now_ns) {
    workers_t *workers = sessions->workers;
    bool is_full = workers->entities >= workers->options.max_entities;
    if (scarcity->was_full && !is_full)
        subscription_ask_for_refused(workers);
    scarcity->was_full = is_full;
    if (is_full && now_ns >= scarcity->next_cut_ns && has_refused_entities(workers->directory))
        cut_heaviest(scarcity, sessions, now_ns);
    if (amb_is_due(&scarcity->next_growth_ns, AMB_SECOND, now_ns))
        grow_back(sessions, now_ns);
}

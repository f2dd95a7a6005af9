#include "gateway/core/ticker.h"

#include "grid/base/durations.h"

enum {
    TURNS_PER_CLAIM = 32,
    MAX_FETCHED_REGIONS = 32,
    MAX_FETCHED_HANDLES = 256, // the processor follows a longer array by itself
    TURN_WEIGHT = 512,         // a turn costs about as much as this many entities in view
    WORTH_THREADS = 32768,     // in the same unit; less work is done sooner than threads wake
    SORTED_EVERY_TICKS = 64,
    SORTING_CELL_M = 64,
    SORTING_BITS = 12, // an axis; both together are exact in a float
};

bool ticker_init(ticker_t *ticker, clients_t *clients) {
    const gateway_options_t *options = clients->options;
    ticker->clients = clients;
    ticker->kernel = options->portable_kernel ? kernel_portable() : kernel_fastest();
    unsigned count = options->run_lanes && options->lanes > 1 ? options->lanes : 1;
    ticker->lanes = calloc(count, sizeof *ticker->lanes);
    for (; ticker->lanes && ticker->lane_count < count; ticker->lane_count++)
        ticker->lanes[ticker->lane_count].number = ticker->lane_count;
    return ticker->lanes != NULL;
}

void ticker_free(ticker_t *ticker) {
    for (unsigned i = 0; i < ticker->lane_count; i++)
        lane_free(&ticker->lanes[i]);
    free(ticker->lanes);
    amb_array_free(&ticker->due);
    amb_array_free(&ticker->turns);
    amb_array_free(&ticker->order);
}

// Between two ticks a client's state leaves the cache, so it is fetched while others take their turns:
// first what is in the client, then what that points to.
static void fetch_client_foci(const client_t *client) {
    amb_prefetch_span(&client->progress,
                      offsetof(client_t, viewer.foci.sights[1]) - offsetof(client_t, progress));
    amb_prefetch_span(&client->viewer.policy, offsetof(policy_t, groups));
}

static void fetch_client(const client_t *client) {
    amb_prefetch_span(&client->channel, offsetof(channel_t, out.window));
    fetch_client_foci(client);
}

static void fetch_client_regions(const client_t *client) {
    const cover_t *cover = &client->viewer.foci.sights[0].cover;
    for (size_t i = 0; i < cover->searched && i < MAX_FETCHED_REGIONS; i++)
        amb_prefetch(cover->regions.items[i]);
}

// The search's loops are short and their ends are mispredicted, so its cache misses would not overlap.
static void fetch_client_points(const client_t *client) {
    const cover_t *cover = &client->viewer.foci.sights[0].cover;
    for (size_t i = 0; i < cover->searched && i < MAX_FETCHED_REGIONS; i++) {
        const region_t *region = cover->regions.items[i];
        const char *blocks = (const char *)region->blocks;
        for (size_t line = 0; blocks && line < 4; line++)
            amb_prefetch(blocks + (line & (region->points > BLOCK_POINTS ? 3 : 1)) * AMB_CACHE_LINE_BYTES);
    }
}

static void fetch_client_arrays(const client_t *client) {
    const view_t *view = &client->viewer.view;
    const cover_t *cover = &client->viewer.foci.sights[0].cover;
    size_t handles = view->length < MAX_FETCHED_HANDLES ? view->length : MAX_FETCHED_HANDLES;
    if (!handles || !cover->searched)
        return;
    amb_prefetch_span(cover->regions.items,
                      (cover->searched < MAX_FETCHED_REGIONS ? cover->searched : MAX_FETCHED_REGIONS) *
                          sizeof(region_t *));
    amb_prefetch_span(view->entity, handles * sizeof *view->entity);
    amb_prefetch_span(view->acked_tick, handles * sizeof *view->acked_tick);
    amb_prefetch_span(view->state, handles);
    amb_prefetch(client->channel.flight.payloads.items);
    amb_prefetch(client->channel.flight.runs.items);
    amb_prefetch(client->channel.connection);
    amb_prefetch(client->channel.out.bytes.items);
    amb_prefetch(view->retired.items);
}

// The position along a Z-order curve, which repeats itself in a large world.
static float curve_place(ambit_vec3_t at) {
    uint32_t x = (uint32_t)(int32_t)fmod(floor(at.x / SORTING_CELL_M), 1 << SORTING_BITS),
             z = (uint32_t)(int32_t)fmod(floor(at.z / SORTING_CELL_M), 1 << SORTING_BITS), place = 0;
    for (unsigned bit = 0; bit < SORTING_BITS; bit++)
        place |= (x >> bit & 1) << 2 * bit | (z >> bit & 1) << (2 * bit + 1);
    return (float)place;
}

// Neighbours take their turns together, so that each finds its entities in the cache.
static void sort_clients(ticker_t *ticker, instance_t *instance) {
    size_t count = instance->clients.count;
    if (!count || !amb_array_reserve(&ticker->order, count) ||
        !amb_array_reserve(&ticker->turns, ticker->turns.count + count))
        return;
    client_t **before = ticker->turns.items + ticker->turns.count;
    for (uint32_t i = 0; i < count; i++) {
        before[i] = instance->clients.items[i];
        ticker->order.items[i] = (ranked_t){curve_place(before[i]->viewer.foci.sights[0].shape.core.min), i};
    }
    ranking_sort(ticker->order.items, count);
    for (size_t i = 0; i < count; i++) {
        instance->clients.items[i] = before[ticker->order.items[i].index];
        instance->clients.items[i]->place = i;
    }
}

// Backwards, since a client that fails leaves the list.
static bool aim_clients(clients_t *clients, instance_t *instance, bool all) {
    for (size_t i = instance->clients.count; i-- > 0;) {
        if (i >= 4)
            fetch_client_foci(instance->clients.items[i - 4]);
        if (all || instance->clients.items[i]->viewer.foci.changed)
            client_aim(clients, instance->clients.items[i]);
    }
    instance->has_newcomers = false;
    return subscriber_publish(&clients->directory->subscriber, instance);
}

static bool make_room(ticker_t *ticker, const instance_t *instance) {
    for (unsigned i = 0; i < ticker->lane_count; i++)
        if (!lane_reserve(&ticker->lanes[i], instance->entities.all.count))
            return false;
    return amb_array_reserve(&ticker->due, ticker->due.count + 1) &&
           amb_array_reserve(&ticker->turns, ticker->turns.count + instance->clients.count);
}

// Returns the weight of the turns that it adds. Without memory the tick is put off, and nothing is lost.
static size_t begin_tick(ticker_t *ticker, instance_t *instance) {
    clients_t *clients = ticker->clients;
    if (!make_room(ticker, instance) || !aim_clients(clients, instance, true)) {
        clients->counters->refusals[REFUSED_memory]++;
        instance->due_ns = clients->now_ns + instance->period_ns;
        return 0;
    }
    instance_begin_tick(instance, clients->now_ns);
    if (instance->entities.tick % SORTED_EVERY_TICKS == 0)
        sort_clients(ticker, instance);
    append(&ticker->due, instance);
    size_t weight = 0;
    for (size_t i = 0; i < instance->clients.count; i++) {
        append(&ticker->turns, instance->clients.items[i]);
        weight += TURN_WEIGHT + instance->clients.items[i]->viewer.view.length;
    }
    return weight;
}

static void take_turn(const ticker_t *ticker, lane_t *lane, client_t *client) {
    turn_t turn = {.viewer = &client->viewer,
                   .channel = &client->channel,
                   .progress = &client->progress,
                   .instance = client->instance,
                   .entities = &client->instance->entities,
                   .lane = lane,
                   .now_ns = ticker->clients->now_ns};
    uint64_t before = lane->counters.updates_sent;
    turn_take(&turn, &ticker->kernel);
    client->progress.updates = (uint32_t)(lane->counters.updates_sent - before);
}

static void run_lane(void *argument, unsigned number) {
    ticker_t *ticker = argument;
    size_t count = ticker->turns.count, first;
    while ((first = atomic_fetch_add_explicit(&ticker->next_turn, TURNS_PER_CLAIM, memory_order_relaxed)) <
           count)
        for (size_t i = first; i < first + TURNS_PER_CLAIM && i < count; i++) {
            // Another lane's clients are changing.
            size_t end =
                ticker->lane_count > 1 && first + TURNS_PER_CLAIM < count ? first + TURNS_PER_CLAIM : count;
            if (i + 3 < end)
                fetch_client(ticker->turns.items[i + 3]);
            if (i + 2 < end)
                fetch_client_arrays(ticker->turns.items[i + 2]);
            if (i + 1 < end)
                fetch_client_regions(ticker->turns.items[i + 1]);
            fetch_client_points(ticker->turns.items[i]);
            take_turn(ticker, &ticker->lanes[number], ticker->turns.items[i]);
        }
}

static void end_ticks(ticker_t *ticker) {
    clients_t *clients = ticker->clients;
    for (unsigned i = 0; i < ticker->lane_count; i++)
        counters_absorb(clients->counters, &ticker->lanes[i].counters);
    for (size_t i = 0; i < ticker->turns.count; i++) {
        client_t *client = ticker->turns.items[i];
        client->instance->world->updates_sent += client->progress.updates;
        if (client->channel.failure)
            client_fail(clients, client, client->channel.failure);
    }
    for (size_t i = 0; i < ticker->due.count; i++)
        instance_end_tick(ticker->due.items[i], clients->now_ns);
    clients->counters->ticks += ticker->due.count;
    ticker->due.count = ticker->turns.count = 0;
}

int64_t ticker_run(ticker_t *ticker) {
    clients_t *clients = ticker->clients;
    const directory_t *directory = clients->directory;
    size_t weight = 0;
    for (size_t i = 0; i < directory->instances.count; i++) {
        instance_t *instance = directory->instances.items[i];
        if (instance->due_ns <= clients->now_ns)
            weight += begin_tick(ticker, instance);
        else if (instance->has_newcomers)
            aim_clients(clients, instance, false);
    }
    if (ticker->due.count) {
        atomic_store(&ticker->next_turn, 0);
        if (ticker->lane_count > 1 && weight >= WORTH_THREADS)
            clients->options->run_lanes(clients->options->context, run_lane, ticker);
        else
            run_lane(ticker, 0);
        end_ticks(ticker);
    }
    int64_t next_ns = AMB_NEVER;
    for (size_t i = 0; i < directory->instances.count; i++)
        next_ns = amb_min_ns(next_ns, directory->instances.items[i]->due_ns);
    return next_ns;
}

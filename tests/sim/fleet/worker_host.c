#include "tests/sim/fleet.h"

#include "worker_api/calls/testing.h"

#include <stdio.h>

static int64_t monotonic_ns(void *context) {
    const sim_worker_t *worker = context;
    return fleet.now_ns + seconds(77) + worker->monotonic_offset_ns;
}

static int64_t unix_ns(void *context) {
    const sim_worker_t *worker = context;
    return fleet_unix_ns() + worker->unix_offset_ns;
}

static void draw_random(void *context, void *bytes, size_t size) {
    (void)context;
    random_bytes(bytes, size);
}

static int look_up(void *context, const char *host, uint16_t port, amb_address_t *addresses,
                   size_t capacity) {
    (void)context, (void)host;
    size_t count = 0;
    for (; count < fleet.gateways.count && count < capacity; count++) {
        addresses[count] = fleet.gateways.items[count]->address;
        addresses[count].port = port;
    }
    return count ? (int)count : AMBIT_EADDRESS;
}

static int dial(void *context, const amb_address_t *address) {
    sim_gateway_t *gateway = gateway_at(address);
    if (!gateway || !gateway->core)
        return AMBIT_ENOTCONNECTED;
    heap_t *heap = use_heap(NULL);
    int descriptor = link_dial(context, gateway)->descriptor;
    use_heap(heap);
    return descriptor;
}

static link_t *find_link(const sim_worker_t *worker, int descriptor) {
    for (size_t i = 0; i < fleet.links.count; i++) {
        link_t *link = fleet.links.items[i];
        if (link->worker == worker && link->descriptor == descriptor && !link->to_gateway.closed)
            return link;
    }
    fail_test(__FILE__, __LINE__, "%s used the closed connection %d", worker->name, descriptor);
}

static ptrdiff_t read_link(void *context, int descriptor, void *bytes, size_t capacity) {
    link_t *link = find_link(context, descriptor);
    return link_read(link, &link->to_worker, bytes, capacity);
}

static ptrdiff_t write_link(void *context, int descriptor, const void *bytes, size_t size) {
    link_t *link = find_link(context, descriptor);
    return link_write(link, &link->to_gateway, bytes, size);
}

static void close_link(void *context, int descriptor) {
    find_link(context, descriptor)->to_gateway.closed = true;
}

static void write_log(void *context, ambit_log_level_t level, const char *message) {
    (void)level;
    trace("%s: %s", ((const sim_worker_t *)context)->name, message);
}

ambit_worker_options_t worker_options(const char *name) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.name = name;
    options.gateways = "gateways.test:7401";
    options.secret = ambit_dev_secret();
    return options;
}

void restart_worker(sim_worker_t *worker) {
    kill_worker(worker);
    amb_worker_io_t io = {.context = worker,
                          .monotonic_ns = monotonic_ns,
                          .unix_ns = unix_ns,
                          .random = draw_random,
                          .look_up = look_up,
                          .connect = dial,
                          .read = read_link,
                          .write = write_link,
                          .close = close_link};
    MUST(amb_worker_open_with(&worker->options, &io, &worker->api));
    worker->ticked_ns = worker->linked_ns = 0;
    if (worker->counts_from_start)
        set_game_clock(worker, 1); // 0 would ask for the library's clock
}

sim_worker_t *add_worker_with(ambit_worker_options_t options) {
    sim_worker_t *worker = allocate_zeroed(sizeof *worker);
    snprintf(worker->name, sizeof worker->name, "%s", options.name);
    worker->options = options;
    worker->options.name = worker->name;
    worker->options.log = write_log;
    worker->options.log_context = worker;
    worker->period_ns = seconds(1 / fleet.worlds[0].tick_rate);
    for (size_t i = 0; i < MAX_GATEWAYS; i++)
        worker->wirings[i].buffer_bytes = 1 << 20;
    APPEND(&fleet.workers, worker);
    restart_worker(worker);
    return worker;
}

sim_worker_t *add_worker(const char *name) {
    return add_worker_with(worker_options(name));
}

void kill_worker(sim_worker_t *worker) {
    if (worker->api)
        ambit_worker_close(worker->api);
    worker->api = NULL;
    worker->paused = false;
}

void free_worker(sim_worker_t *worker) {
    for (size_t i = 0; i < worker->news.count; i++) {
        const worker_news_t *news = &worker->news.items[i];
        const void *copies[] = {news->world, news->peer, news->text, news->claims, news->data};
        for (size_t j = 0; j < sizeof copies / sizeof *copies; j++)
            free((void *)copies[j]);
    }
    amb_array_free(&worker->news);
    free(worker);
}

void set_game_clock(sim_worker_t *worker, int64_t time_ns) {
    worker->clock_offset_ns = time_ns - ambit_worker_time_ns(worker->api);
}

int64_t game_clock_ns(const sim_worker_t *worker) {
    return ambit_worker_time_ns(worker->api) + worker->clock_offset_ns;
}

void suspend_machine(sim_worker_t *worker, double duration_s) {
    int64_t began_ns = fleet.now_ns;
    worker->paused = true;
    run_for(duration_s);
    worker->paused = false;
    worker->monotonic_offset_ns -= fleet.now_ns - began_ns;
}

wiring_t *wiring(sim_worker_t *worker, const sim_gateway_t *gateway) {
    return &worker->wirings[gateway->index];
}

ambit_worker_status_t worker_status(const sim_worker_t *worker) {
    ambit_worker_status_t status = {.size = sizeof status};
    MUST(ambit_worker_get_status(worker->api, &status));
    return status;
}

bool is_linked(const sim_worker_t *worker) {
    uint32_t running = 0;
    for (size_t i = 0; i < fleet.gateways.count; i++)
        running += fleet.gateways.items[i]->core != NULL;
    return worker_status(worker).linked == running;
}

size_t count_news(const sim_worker_t *worker, ambit_worker_event_type_t type) {
    size_t count = 0;
    for (size_t i = 0; i < worker->news.count; i++)
        count += worker->news.items[i].type == type;
    return count;
}

const worker_news_t *nth_news(const sim_worker_t *worker, ambit_worker_event_type_t type, size_t n) {
    for (size_t i = 0, passed = 0; i < worker->news.count; i++)
        if (worker->news.items[i].type == type && passed++ == n)
            return &worker->news.items[i];
    fail_test(__FILE__, __LINE__, "%s has had no event number %zu of type %d", worker->name, n, type);
}

static char *copy_text(const char *text) {
    return text ? copy_bytes(text, strlen(text)) : NULL;
}

static void keep_news(sim_worker_t *worker, const ambit_worker_event_t *event) {
    trace("%s: event %d, player %" PRIu64 ", entity %" PRIu64 ", error %d %s", worker->name, event->type,
          event->player, event->entity, event->error, event->text);
    worker_news_t news = *event;
    news.world = copy_text(event->world);
    news.peer = copy_text(event->peer);
    news.text = copy_text(event->text);
    news.claims = copy_bytes(event->claims, sizeof *event->claims);
    news.data = copy_bytes(event->data, event->data_size);
    news.family = NULL;
    news.targets = NULL;
    news.rewound = NULL;
    APPEND(&worker->news, news);
}

static void tend_avatar(sim_worker_t *worker, const ambit_worker_event_t *event) {
    uint64_t avatar = AVATAR_IDS + event->player;
    if (event->type == AMBIT_WORKER_PLAYER_JOINED) {
        ambit_pose_t pose = {.position = event->claims->start};
        MUST(ambit_worker_spawn(worker->api, event->world, &avatar, NULL, &pose, 1));
        MUST(ambit_worker_set_avatar(worker->api, event->world, event->player, avatar));
    } else if (event->type == AMBIT_WORKER_PLAYER_LEFT && ambit_worker_holds(worker->api, avatar)) {
        MUST(ambit_worker_destroy(worker->api, &avatar, 1));
    }
}

static void take_events(sim_worker_t *worker) {
    for (ambit_worker_event_t event;;) {
        use_heap(&worker->heap);
        bool any = ambit_worker_next_event(worker->api, &event);
        use_heap(NULL);
        if (!any)
            return;
        keep_news(worker, &event);
        if (event.type == AMBIT_WORKER_LINKED && !worker->linked_ns)
            worker->linked_ns = fleet.now_ns;
        if (worker->makes_avatars)
            tend_avatar(worker, &event);
        if (worker->on_event)
            worker->on_event(worker, &event);
    }
}

static void read_game_clock(sim_worker_t *worker) {
    int64_t library_ns = ambit_worker_time_ns(worker->api);
    if (worker->clock != GAME_CLOCK_LIBRARY && worker->ticked_ns)
        worker->clock_offset_ns -=
            library_ns - worker->ticked_ns - (worker->clock == GAME_CLOCK_TICKS ? worker->period_ns : 0);
    worker->ticked_ns = library_ns;
    worker->committed_ns = game_clock_ns(worker);
}

static void tick(sim_worker_t *worker) {
    read_game_clock(worker);
    if (worker->on_tick)
        worker->on_tick(worker);
    use_heap(&worker->heap);
    int error = ambit_worker_commit(worker->api, worker->committed_ns);
    use_heap(NULL);
    REQUIRE(!error || worker->heap.failures, "%s cannot commit: %s", worker->name, ambit_strerror(error));
    amb_worker_validate(worker->api);
    take_events(worker);
}

void worker_take_turn(sim_worker_t *worker) {
    if (!worker->api || worker->paused)
        return;
    use_heap(&worker->heap);
    ambit_worker_poll(worker->api);
    take_events(worker);
    if (worker->idle || fleet.now_ns < worker->next_tick_ns)
        return;
    while (worker->next_tick_ns <= fleet.now_ns)
        worker->next_tick_ns += worker->period_ns;
    tick(worker);
}

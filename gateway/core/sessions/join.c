#include "gateway/core/sessions/join.h"

#include "gateway/core/sessions/resume.h"
#include "gateway/core/workers/hosting.h"
#include "proto/name.h"

#include <sodium.h>

#define ASK_AGAIN_NS (100 * AMB_MS)
// A holder may lose the seat before it has answered, and then owes nobody an answer.
#define UNANSWERED_NS (2 * AMB_SECOND)
// A gateway that has just started may meet a resuming client before it meets the seat's holder.
#define RESUME_TIMEOUT_NS (3 * AMB_SECOND)
#define LONGEST_RESUME_NS (15 * AMB_SECOND)
// A login goes ahead without the workers that have not answered by then, unless it belongs to one of them.
#define STALLED_NS (500 * AMB_MS)
// That a seat is not made anew for, while its holder may be alive behind another gateway.
#define UNMET_HOLDER_NS (30 * AMB_SECOND)

join_failure_t join_find_instance(sessions_t *sessions, const client_t *client, const char *name,
                                  int64_t now_ns, instance_t **instance) {
    const directory_t *directory = sessions->workers->directory;
    world_t *world = amb_is_name(name) ? directory_world(directory, name) : NULL;
    if (!world)
        return (join_failure_t){"the gateway has no such world", AMBIT_ENOTFOUND, REFUSED_client_world};
    if (client->hello.profile != AMBIT_PROFILE_ANY && client->hello.profile != world->settings.profile)
        return (join_failure_t){world->settings.profile == AMBIT_PROFILE_LARGE
                                    ? "the world's profile is large, but the client's is compact"
                                    : "the world's profile is compact, but the client's is large",
                                AMBIT_EPROFILE, REFUSED_client_profile};
    if (!(client->hello.codecs >> world->settings.codec & 1))
        return (join_failure_t){"the client cannot decode the world's codec", AMBIT_EVERSION,
                                REFUSED_client_profile};
    if ((*instance = directory_instance(directory, name)))
        return (join_failure_t){0};
    int error =
        directory->instances.count >= sessions->options.max_instances
            ? AMBIT_ELIMIT
            : population_open(sessions->workers, world, name, sessions->options.first_tick, now_ns, instance);
    if (error == AMBIT_ELIMIT)
        return (join_failure_t){"the gateway runs as many worlds as limits.instances allows", error,
                                REFUSED_client_limit};
    return (join_failure_t){error ? "the gateway is out of memory" : NULL, error, REFUSED_memory};
}

// A worker seats the login that it hears of last, and waiting logins are asked about in any order. So only
// a player's newest login may wait.
static void queue_login(sessions_t *sessions, client_t *client) {
    uint64_t player = client->viewer.policy.player;
    client_t *earlier = amb_map_get_pointer(&sessions->waiting_logins, player);
    if (earlier)
        client_close(sessions, earlier, REFUSED_client_seat, AMBIT_EREPLACED,
                     "the player has logged in somewhere else");
    amb_map_put_pointer(&sessions->waiting_logins, player, client);
}

join_t *join_start(sessions_t *sessions, client_t *client, join_kind_t kind, instance_t *instance,
                   int64_t now_ns) {
    uint64_t session = client->seat.session;
    while (kind != JOIN_AGAIN && (!session || amb_map_get(&sessions->by_session, session)))
        randombytes_buf(&session, sizeof session);
    join_t *join = malloc(sizeof *join);
    if (!join || !amb_map_reserve(&sessions->by_session, sessions->by_session.count + 1) ||
        (kind == JOIN_LOGIN &&
         !amb_map_reserve(&sessions->waiting_logins, sessions->waiting_logins.count + 1)) ||
        !key_set_hold(&instance->wanted_owners, client->viewer.policy.player)) {
        free(join);
        return NULL;
    }
    if (kind == JOIN_LOGIN)
        queue_login(sessions, client);
    amb_map_put_pointer(&sessions->by_session, session, client);
    *join = (join_t){.kind = kind,
                     .instance = instance,
                     .session = session,
                     .started_ns = now_ns,
                     .hostless_ns = now_ns,
                     .ask_ns = now_ns,
                     .start = client->viewer.policy.start,
                     .seat = kind == JOIN_RESUME ? client->seat.number : 0};
    population_of(instance)->joins++;
    // Subscribed before the join, the avatar comes in the same commit as the seat.
    subscription_publish(sessions->workers, instance, false);
    return client->join = join;
}

// A seat that is made anew outranks the lost one, and no later login.
static void name_lost_seat(const client_t *client, join_request_t *request, int64_t now_ns) {
    request->seat = client->seat.number;
    request->login.rank++;
    request->seated_age_ns = now_ns - client->viewer.past.seated_ns;
}

void join_ask_lost_holder(const client_t *client, const host_t *host) {
    worker_t *worker = hosting_of(host)->worker;
    join_request_t request = {.login = client->login, .claims = &client->claims};
    name_lost_seat(client, &request, worker->workers->now_ns);
    worker_send_join(worker, client_session_name(client), &request);
}

static void send_join(client_t *client, const host_t *host, bool assign, int64_t now_ns) {
    join_t *join = client->join;
    const policy_t *policy = &client->viewer.policy;
    ambit_claims_t claims = client->claims; // with what the seat holder has changed since
    memcpy(claims.groups, policy->groups, sizeof claims.groups);
    claims.group_count = policy->group_count;
    claims.max_radius_m = policy->max_radius_m;
    claims.free_focus = policy->free_focus;
    claims.counts = policy->counts;
    claims.start = join->start;
    join_request_t request = {.seat = join->seat,
                              .last_message = join->last_message,
                              .login = client->login,
                              .assign = assign,
                              .claims = &claims,
                              .move_data = join->kind == JOIN_MOVE ? &join->move_data : NULL};
    if (join->kind == JOIN_AGAIN)
        name_lost_seat(client, &request, now_ns);
    worker_t *worker = hosting_of(host)->worker;
    worker_send_join(worker, (session_name_t){join->instance->name, claims.player, join->session}, &request);
    amb_array_append(&join->awaited, worker);
}

void join_ask(client_t *client, int64_t now_ns) {
    join_t *join = client->join;
    const instance_t *instance = join->instance;
    size_t hosts = instance->hosts.count;
    if (join->kind == JOIN_AGAIN && client->viewer.foci.has_anchor)
        join->start = client->viewer.foci.anchor;
    join->hosts_version = instance->hosts_version;
    join->awaited_ns = join->awaited.count ? join->awaited_ns : now_ns;
    join->awaited.count = join->with_seats.count = 0;
    join->in_transit = join->assigned = join->unmet = false;
    join->holder = NULL;
    join->asked_ns = now_ns;
    join->ask_ns = now_ns + ASK_AGAIN_NS;
    if (!hosts)
        join->hostless_ns = now_ns;
    if (!hosts || !amb_array_reserve(&join->awaited, hosts) || !amb_array_reserve(&join->with_seats, hosts))
        return;
    join->ask_ns = now_ns + UNANSWERED_NS;
    bool assign = hosts == 1 && (join->kind == JOIN_LOGIN || join->kind == JOIN_MOVE);
    for (size_t i = 0; i < hosts; i++)
        send_join(client, instance->hosts.items[i], assign, now_ns);
    join->assigned = assign;
}

// Compared in this order; lower is better. Every gateway comes to the same answer.
typedef struct fitness {
    bool is_leaving; // it is retiring, and has no undivided world's players to keep together
    double distance_squared;
    unsigned standing; // without an area: a host that has seats here, then one that named the instance
    bool is_retiring;
    uint64_t tiebreak;
} fitness_t;

static bool is_awaited(const join_t *join, const worker_t *worker) {
    for (size_t i = 0; i < join->awaited.count; i++)
        if (join->awaited.items[i] == worker)
            return true;
    return false;
}

static fitness_t fitness_of(const join_t *join, const host_t *host) {
    const hosting_t *hosting = hosting_of(host);
    bool has_seats = host->entities && is_awaited(join, hosting->worker);
    for (size_t i = 0; i < join->with_seats.count; i++)
        has_seats |= join->with_seats.items[i] == hosting->worker;
    bool is_retiring = hosting->worker->is_retiring;
    return (fitness_t){
        .is_leaving = is_retiring && (hosting->has_area || !has_seats),
        .is_retiring = is_retiring,
        .distance_squared =
            hosting->has_area ? shape_distance_squared(&(shape_t){hosting->area, 0}, join->start) : INFINITY,
        .standing = hosting->has_area ? 0 : 2u * !has_seats + (is_retiring || !hosting->named_exactly),
        .tiebreak = amb_mix64(directory_hash(host->name) + amb_mix64(directory_hash(join->instance->name))),
    };
}

static bool is_fitter(fitness_t a, fitness_t b) {
    if (a.is_leaving != b.is_leaving)
        return b.is_leaving;
    if (a.distance_squared != b.distance_squared)
        return a.distance_squared < b.distance_squared;
    if (a.standing != b.standing)
        return a.standing < b.standing;
    return a.is_retiring != b.is_retiring ? b.is_retiring : a.tiebreak < b.tiebreak;
}

static const host_t *choose_host(const join_t *join) {
    const instance_t *instance = join->instance;
    if (join->holder)
        return &hosting_find(join->holder, instance)->host;
    const host_t *best = instance->hosts.items[0];
    for (size_t i = 1; i < instance->hosts.count; i++)
        if (is_fitter(fitness_of(join, instance->hosts.items[i]), fitness_of(join, best)))
            best = instance->hosts.items[i];
    return best;
}

// A lost holder has the grace time to come back with the seat; one that is back without it has lost it.
static bool may_assign(const workers_t *workers, const client_t *client, int64_t now_ns) {
    const join_t *join = client->join;
    if (join->kind != JOIN_AGAIN)
        return !join->seat;
    // A silent client may be playing through another gateway, where a new login would end its session.
    if (ack_tracker_is_silent(&client->channel.acks, now_ns))
        return false;
    if (join->unmet && resume_has_elsewhere(client, workers) && now_ns - join->started_ns < UNMET_HOLDER_NS)
        return false;
    int64_t grace_ns = amb_to_ns(join->instance->settings->worker_grace_s);
    // After a partition workers come back one by one, and the seat may have moved to any that is missing.
    if (join->instance->hosts.count < client->seat.hosts)
        return now_ns - join->hostless_ns >= grace_ns;
    const worker_t *holder = workers_find(workers, client->seat.holder);
    return now_ns - join->started_ns >= grace_ns || (holder && hosting_find(holder, join->instance));
}

void join_pass_over_stalled(client_t *client, int64_t now_ns) {
    join_t *join = client->join;
    if ((join->kind != JOIN_LOGIN && join->kind != JOIN_MOVE) || join->assigned || join->in_transit ||
        !join->awaited.count || (now_ns - join->asked_ns < STALLED_NS && !join->holder))
        return;
    const host_t *host = choose_host(join);
    join->assigned = !is_awaited(join, hosting_of(host)->worker);
    if (join->assigned)
        send_join(client, host, true, now_ns);
}

// A worker whose link has only just ended may be the holder, and on its way back.
static bool is_seat_gone(const workers_t *workers, const join_t *join, int64_t now_ns) {
    int64_t waited_ns = now_ns - join->started_ns;
    bool is_worker_missing =
        join->unmet ||
        (workers->lost_ns && now_ns < world_grace_end_ns(join->instance->settings, workers->lost_ns));
    return join->seat && !join->in_transit &&
           waited_ns >= (is_worker_missing ? LONGEST_RESUME_NS : RESUME_TIMEOUT_NS);
}

bool join_take_no_seat(client_t *client, const player_message_t *message, int64_t now_ns) {
    const worker_t *worker = message->worker;
    join_t *join = client->join;
    size_t at = 0;
    while (at < join->awaited.count && join->awaited.items[at] != worker)
        at++;
    if (at == join->awaited.count || join->hosts_version != join->instance->hosts_version)
        return false;
    amb_array_swap_remove(&join->awaited, at);
    join->in_transit |= message->in_transit;
    join->unmet |= message->unmet;
    join->holder = message->holds && !message->in_transit ? worker : join->holder;
    if (message->has_seats && join->with_seats.count < join->with_seats.capacity)
        amb_array_append(&join->with_seats, worker);
    if (join->awaited.count)
        return false;
    if (!join->in_transit && !join->assigned && may_assign(worker->workers, client, now_ns)) {
        join->assigned = true;
        send_join(client, choose_host(join), true, now_ns);
        return false;
    }
    join->ask_ns = now_ns + ASK_AGAIN_NS;
    return is_seat_gone(worker->workers, join, now_ns);
}

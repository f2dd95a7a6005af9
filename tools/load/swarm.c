#include "tools/load/swarm.h"

#include "tools/cli/clock.h"
#include "tools/cli/messages.h"
#include "tools/load/cast.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    MAX_JOINING = 96, // at once, or else one in
    JOINING_SHARE = 24,
    JOINS_PER_SWEEP = 12,
    SWEEP_MS = 10, // between two looks at the clients' timers
    READY_PER_WAIT = 256,
    AUDIT_STRIDE = 7919, // a prime, so that the sample goes all round the clients
};

static const double audit_period_s = 0.025, max_deliberation_s = 3, retry_s = 1;

typedef struct member {
    ambit_client_t *client;
    double due_s;
    int epoll;
    bool joined, summoned; // summoned: to be audited at its next snapshot
    suspicion_t suspicion;
} member_t;

typedef struct loop {
    swarm_t *swarm;
    member_t *members;
    uint32_t opened;
    int epoll;
    uint64_t summonses, events;
    double next_sweep_s, next_audit_s;
} loop_t;

static void watch_socket(void *context, int descriptor) {
    member_t *member = context;
    // A client whose socket is not in the set is still polled by its timer.
    epoll_ctl(member->epoll, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){.events = EPOLLIN, .data.ptr = member});
}

static uint32_t number_of(const loop_t *loop, const member_t *member) {
    return loop->swarm->first + (uint32_t)(member - loop->members);
}

static int make_token(const loop_t *loop, const member_t *member, uint8_t token[AMBIT_TOKEN_BYTES]) {
    spectator_t spectator = *loop->swarm->spectator;
    if (loop->swarm->scenario->game)
        spectator.claims.groups[spectator.claims.group_count++] = cast_team(number_of(loop, member));
    return spectator_token(&spectator, number_of(loop, member), (ambit_vec3_t){0}, LOAD_RADIUS_M, token);
}

static int open_member(loop_t *loop, member_t *member) {
    uint8_t token[AMBIT_TOKEN_BYTES];
    int status = make_token(loop, member, token);
    if (status)
        return status;
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.socket_context = member;
    options.socket_opened = watch_socket;
    options.history = false;
    options.ask_for_tokens = false;
    options.connect_timeout_s = loop->swarm->wait_s;
    options.ignored_events = ~(1u << AMBIT_CLIENT_SNAPSHOT | 1u << AMBIT_CLIENT_EVENT |
                               1u << AMBIT_CLIENT_NOTICE | 1u << AMBIT_CLIENT_CLOSED);
    member->epoll = loop->epoll;
    ambit_focus_t focus = {
        .kind = AMBIT_FOCUS_FOLLOW, .entity = number_of(loop, member), .radius_m = LOAD_RADIUS_M};
    int error = ambit_client_open(&options, &member->client);
    if (error || (error = ambit_client_set_foci(member->client, &focus, 1)))
        return fail("cannot open client %u: %s", number_of(loop, member), ambit_strerror(error));
    return 0;
}

// Silence means a wrong address or key, unless others have got in.
static bool means_busy(const swarm_t *swarm, int error) {
    return error == AMBIT_EFULL || (error == AMBIT_ETIMEOUT && swarm->joined);
}

// As a player would, a newcomer that is turned away comes back a little later.
static void come_back_later(loop_t *loop, member_t *member, const char *why, double now_s) {
    if (!loop->swarm->turned_away++)
        note("client %u: %s; trying again (see limits.clients and gateway.overload_after)",
             number_of(loop, member), why);
    ambit_client_close(member->client);
    member->client = NULL;
    member->due_s = now_s + retry_s;
}

// Returns the time of the latest snapshot among them, or 0.
static int64_t take_events(loop_t *loop, member_t *member, double now_s) {
    int64_t snapshot_ns = 0;
    for (ambit_client_event_t event; member->client && ambit_client_next_event(member->client, &event);) {
        if (event.type == AMBIT_CLIENT_SNAPSHOT)
            snapshot_ns = event.time_ns;
        else if (event.type == AMBIT_CLIENT_EVENT)
            loop->events++;
        else if (!member->joined && means_busy(loop->swarm, event.error))
            come_back_later(loop, member, event.text, now_s);
        else if (!loop->swarm->status)
            loop->swarm->status = fail("client %u: %s", number_of(loop, member), event.text);
    }
    return snapshot_ns;
}

static void serve(loop_t *loop, member_t *member, double now_s) {
    swarm_t *swarm = loop->swarm;
    if (!member->client)
        return;
    ambit_client_poll(member->client);
    member->due_s = now_s + ambit_client_timeout_ms(member->client) / 1000.0;
    int64_t snapshot_ns = take_events(loop, member, now_s);
    if (!member->client)
        return;
    // Input that cannot be sent just now is overtaken by the next.
    if (snapshot_ns && member->joined && swarm->scenario->game)
        ambit_client_send_input(member->client, 0, &snapshot_ns, sizeof snapshot_ns);
    bool wanted = snapshot_ns && (member->summoned || member->suspicion.snapshots_left);
    if ((member->joined && !wanted) || !ambit_client_view_is_complete(member->client))
        return;
    swarm->joined += !member->joined;
    member->joined = true;
    if (wanted) {
        member->summoned = false;
        audit_view(&swarm->audit, member->client, number_of(loop, member), snapshot_ns, &member->suspicion);
    }
}

static void sweep(loop_t *loop, phase_t phase, double now_s) {
    swarm_t *swarm = loop->swarm;
    loop->next_sweep_s = now_s + SWEEP_MS / 1000.0;
    uint32_t most_joining =
        swarm->count / JOINING_SHARE > MAX_JOINING ? swarm->count / JOINING_SHARE : MAX_JOINING;
    for (int joins = 0; phase == PHASE_JOINING && !swarm->status && joins < JOINS_PER_SWEEP &&
                        loop->opened < swarm->count && loop->opened - swarm->joined < most_joining;
         joins++)
        swarm->status = open_member(loop, &loop->members[loop->opened++]);
    for (member_t *member = loop->members; member < loop->members + loop->opened && !swarm->status;
         member++) {
        if (member->due_s <= now_s && member->client)
            serve(loop, member, now_s);
        else if (member->due_s <= now_s)
            swarm->status = open_member(loop, member);
    }
    if (phase == PHASE_MEASURING && now_s >= loop->next_audit_s) {
        loop->next_audit_s = now_s + audit_period_s;
        uint32_t stride = swarm->count % AUDIT_STRIDE ? AUDIT_STRIDE : 1;
        loop->members[loop->summonses++ * stride % swarm->count].summoned = true;
    }
}

static void turn(loop_t *loop, phase_t phase) {
    struct epoll_event ready[READY_PER_WAIT];
    int count = epoll_wait(loop->epoll, ready, READY_PER_WAIT, SWEEP_MS);
    double now_s = clock_seconds();
    for (int i = 0; i < count; i++)
        serve(loop, ready[i].data.ptr, now_s);
    if (now_s >= loop->next_sweep_s)
        sweep(loop, phase, now_s);
}

static tally_t take_tally(const loop_t *loop) {
    tally_t tally = {.at_s = clock_seconds(), .events = loop->events};
    for (uint32_t i = 0; i < loop->opened; i++) {
        if (!loop->members[i].client)
            continue;
        ambit_client_stats_t stats = {.size = sizeof stats};
        ambit_client_get_stats(loop->members[i].client, &stats);
        tally.updates += stats.updates_total;
        tally.enters += stats.enters_total;
        tally.leaves += stats.leaves_total;
        tally.snapshots += stats.snapshots_total;
        tally.bytes += stats.bytes_received_total;
        tally.payloads += stats.payloads_received_total;
        tally.payloads_lost += stats.payloads_missing;
        tally.resumes += stats.resumes_total;
    }
    return tally;
}

static void run_phases(loop_t *loop) {
    swarm_t *swarm = loop->swarm;
    while (!swarm->status && *swarm->phase == PHASE_JOINING)
        turn(loop, PHASE_JOINING);
    swarm->at_start = take_tally(loop);
    while (!swarm->status && *swarm->phase == PHASE_MEASURING)
        turn(loop, PHASE_MEASURING);
    swarm->at_end = take_tally(loop);
    // Whoever is still under suspicion gets a second look, so that a short run can fail too.
    while (!swarm->status && swarm->audit.open_suspicions &&
           clock_seconds() < swarm->at_end.at_s + max_deliberation_s)
        turn(loop, PHASE_ENDING);
}

void *swarm_run(void *context) {
    swarm_t *swarm = context;
    loop_t loop = {.swarm = swarm,
                   .members = calloc(swarm->count, sizeof(member_t)),
                   .epoll = epoll_create1(EPOLL_CLOEXEC)};
    if (loop.members && loop.epoll >= 0)
        run_phases(&loop);
    else
        swarm->status = fail("cannot start the clients: %s", strerror(errno));
    for (uint32_t i = 0; loop.members && i < loop.opened; i++) {
        ambit_client_close(loop.members[i].client);
        amb_array_free(&loop.members[i].suspicion.faults);
    }
    free(loop.members);
    if (loop.epoll >= 0)
        close(loop.epoll);
    audit_free(&swarm->audit);
    swarm->ended = true;
    return NULL;
}

#include "tools/load/client_thread.h"

#include "base/map.h"
#include "tools/cli/clock.h"
#include "tools/cli/messages.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    MAX_JOINING = 96, // at once, or else one in
    JOINING_SHARE = 24,
    JOINS_PER_SWEEP = 12,
    SWEEP_MS = 10,     // between two looks at the clients' timers
    FINE_SWEEP_MS = 1, // the same where frames or a simulated network's datagrams wait for those timers
    MAX_TICKS_IN_A_FRAME = 15,
    MAX_INCOMPLETE_S = 10, // of snapshots, after a move to another gateway
    READY_PER_WAIT = 256,
    AUDIT_STRIDE = 7919, // a prime, so that the sample goes all round the clients
};

static const double audit_period_s = 0.025, max_deliberation_s = 3, retry_s = 1;

typedef struct member {
    ambit_client_t *client;
    double due_s, frame_s; // of its next poll, and of its next frame
    int epoll;
    bool joined, summoned;         // summoned: to be audited at its next snapshot
    uint32_t incomplete_snapshots; // in a row, while it was due for an audit
    recheck_t recheck;
} member_t;

typedef struct loop {
    client_thread_t *client_thread;
    member_t *members;
    uint32_t opened;
    int epoll;
    uint64_t summonses, events;
    double next_sweep_s, next_timers_s, next_audit_s;
} loop_t;

static void watch_socket(void *context, int descriptor) {
    member_t *member = context;
    // A client whose socket is not in the set is still polled by its timer.
    epoll_ctl(member->epoll, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){.events = EPOLLIN, .data.ptr = member});
}

static uint32_t number_of(const loop_t *loop, const member_t *member) {
    return loop->client_thread->first + (uint32_t)(member - loop->members);
}

static int open_member(loop_t *loop, member_t *member) {
    const client_thread_t *client_thread = loop->client_thread;
    uint8_t token[AMBIT_TOKEN_BYTES];
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.socket_context = member;
    options.socket_opened = watch_socket;
    options.ask_for_tokens = false;
    options.connect_timeout_s = client_thread->wait_s;
    options.simulated_network = client_thread->network;
    options.simulated_network.seed += number_of(loop, member);
    options.ignored_events =
        ~(1u << AMBIT_CLIENT_SNAPSHOT | 1u << AMBIT_CLIENT_EVENT | 1u << AMBIT_CLIENT_RESUMED |
          1u << AMBIT_CLIENT_NOTICE | 1u << AMBIT_CLIENT_CLOSED);
    member->epoll = loop->epoll;
    member->frame_s = INFINITY;
    spectator_t spectator = *client_thread->spectator;
    spectator_start_at(&spectator, amb_mix64(options.simulated_network.seed + client_thread->turned_away));
    ambit_focus_t focus = client_thread->workload->describe_client(
        client_thread->state, number_of(loop, member), &spectator.claims, &options);
    int status =
        spectator_token(&spectator, number_of(loop, member), (ambit_vec3_t){0}, focus.radius_m, token);
    if (status)
        return status;
    int error = ambit_client_open(&options, &member->client);
    error = error ? error : ambit_client_set_foci(member->client, &focus, 1);
    if (!error && client_thread->workload->look)
        error = client_thread->workload->look(client_thread->state, number_of(loop, member), member->client);
    if (error)
        return fail("cannot open client %u: %s", number_of(loop, member), ambit_strerror(error));
    return 0;
}

// Silence means a wrong address or key, unless others have got in.
static bool means_busy(const client_thread_t *client_thread, int error) {
    return error == AMBIT_EFULL || (error == AMBIT_ETIMEOUT && client_thread->joined);
}

// As a player would, a newcomer that is turned away comes back a little later.
static void come_back_later(loop_t *loop, member_t *member, const char *why, double now_s) {
    if (!loop->client_thread->turned_away++)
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
        else if (event.type == AMBIT_CLIENT_RESUMED)
            member->summoned = member->joined;
        else if (!member->joined && means_busy(loop->client_thread, event.error))
            come_back_later(loop, member, event.text, now_s);
        else if (!loop->client_thread->status)
            loop->client_thread->status = fail("client %u: %s", number_of(loop, member), event.text);
    }
    return snapshot_ns;
}

static ambit_client_stats_t stats_of(const member_t *member) {
    ambit_client_stats_t stats = {.size = sizeof stats};
    ambit_client_get_stats(member->client, &stats);
    return stats;
}

// The clients' frames are spread evenly over a tick, as those of separate machines would be.
static void note_joined(loop_t *loop, member_t *member, double now_s) {
    client_thread_t *client_thread = loop->client_thread;
    client_thread->join_bytes += stats_of(member).bytes_received_total;
    client_thread->joined++;
    member->joined = true;
    double rate = client_thread->workload->tick_rate,
           offset = (double)(member - loop->members) / client_thread->count;
    if (client_thread->workload->play_frame)
        member->due_s = member->frame_s = (floor(now_s * rate) + offset) / rate;
}

static void play(loop_t *loop, member_t *member, int64_t snapshot_ns, double now_s) {
    client_thread_t *client_thread = loop->client_thread;
    const workload_t *workload = client_thread->workload;
    if (snapshot_ns && workload->take_snapshot)
        workload->take_snapshot(client_thread->state, member->client, snapshot_ns);
    if (now_s < member->frame_s)
        return;
    double ticks = 1 + floor((now_s - member->frame_s) * workload->tick_rate);
    member->frame_s += ticks / workload->tick_rate;
    int error = workload->play_frame(client_thread->state, number_of(loop, member), member->client,
                                     (uint32_t)fmin(ticks, MAX_TICKS_IN_A_FRAME),
                                     *client_thread->phase == PHASE_MEASURING);
    if (error && !client_thread->status)
        client_thread->status =
            fail("client %u cannot play: %s", number_of(loop, member), ambit_strerror(error));
}

// A view that never became complete again would otherwise escape every audit.
static void note_incomplete(loop_t *loop, member_t *member) {
    client_thread_t *client_thread = loop->client_thread;
    if (++member->incomplete_snapshots != MAX_INCOMPLETE_S * client_thread->workload->tick_rate)
        return;
    client_thread->audit.errors++;
    note("view error: the view of client %u has been incomplete for %d s", number_of(loop, member),
         MAX_INCOMPLETE_S);
}

static void serve(loop_t *loop, member_t *member, double now_s) {
    client_thread_t *client_thread = loop->client_thread;
    if (!member->client)
        return;
    ambit_client_poll(member->client);
    int64_t snapshot_ns = take_events(loop, member, now_s);
    if (!member->client)
        return;
    if (member->joined)
        play(loop, member, snapshot_ns, now_s);
    member->due_s = fmin(member->frame_s, now_s + ambit_client_timeout_ms(member->client) / 1000.0);
    bool wanted = snapshot_ns && (member->summoned || member->recheck.snapshots_left);
    if (member->joined && !wanted)
        return;
    if (!ambit_client_view_is_complete(member->client)) {
        if (member->joined)
            note_incomplete(loop, member);
        return;
    }
    member->incomplete_snapshots = 0;
    if (!member->joined)
        note_joined(loop, member, now_s);
    if (wanted) {
        member->summoned = false;
        audit_view(&client_thread->audit, member->client, number_of(loop, member), snapshot_ns,
                   &member->recheck);
    }
}

static int timer_period_ms(const loop_t *loop) {
    const client_thread_t *client_thread = loop->client_thread;
    return client_thread->network.round_trip_s > 0 || client_thread->workload->play_frame ? FINE_SWEEP_MS
                                                                                          : SWEEP_MS;
}

static void serve_timers(loop_t *loop, double now_s) {
    client_thread_t *client_thread = loop->client_thread;
    loop->next_timers_s = now_s + timer_period_ms(loop) / 1000.0;
    for (member_t *member = loop->members; member < loop->members + loop->opened && !client_thread->status;
         member++) {
        if (member->due_s <= now_s && member->client)
            serve(loop, member, now_s);
        else if (member->due_s <= now_s)
            client_thread->status = open_member(loop, member);
    }
}

static void sweep(loop_t *loop, phase_t phase, double now_s) {
    client_thread_t *client_thread = loop->client_thread;
    loop->next_sweep_s = now_s + SWEEP_MS / 1000.0;
    uint32_t most_joining = client_thread->count / JOINING_SHARE > MAX_JOINING
                                ? client_thread->count / JOINING_SHARE
                                : MAX_JOINING;
    for (int joins = 0;
         phase == PHASE_JOINING && !client_thread->status && joins < JOINS_PER_SWEEP &&
         loop->opened < client_thread->count && loop->opened - client_thread->joined < most_joining;
         joins++)
        client_thread->status = open_member(loop, &loop->members[loop->opened++]);
    if (phase == PHASE_MEASURING && now_s >= loop->next_audit_s) {
        loop->next_audit_s = now_s + audit_period_s;
        uint32_t stride = client_thread->count % AUDIT_STRIDE ? AUDIT_STRIDE : 1;
        loop->members[loop->summonses++ * stride % client_thread->count].summoned = true;
    }
}

static void turn(loop_t *loop, phase_t phase) {
    struct epoll_event ready[READY_PER_WAIT];
    int count = epoll_wait(loop->epoll, ready, READY_PER_WAIT, timer_period_ms(loop));
    double now_s = clock_seconds();
    for (int i = 0; i < count; i++)
        serve(loop, ready[i].data.ptr, now_s);
    if (now_s >= loop->next_sweep_s)
        sweep(loop, phase, now_s);
    if (now_s >= loop->next_timers_s)
        serve_timers(loop, now_s);
}

static tally_t take_tally(const loop_t *loop) {
    tally_t tally = {.at_s = clock_seconds(), .events = loop->events};
    for (uint32_t i = 0; i < loop->opened; i++) {
        if (!loop->members[i].client)
            continue;
        ambit_client_stats_t stats = stats_of(&loop->members[i]);
        tally.updates += stats.updates_total;
        tally.enters += stats.enters_total;
        tally.leaves += stats.leaves_total;
        tally.snapshots += stats.snapshots_total;
        tally.bytes += stats.bytes_received_total;
        tally.bytes_sent += stats.bytes_sent_total;
        tally.payloads += stats.payloads_received_total;
        tally.payloads_lost += stats.payloads_missing;
        tally.resumes += stats.resumes_total;
        tally.most_resumes =
            stats.resumes_total > tally.most_resumes ? stats.resumes_total : tally.most_resumes;
    }
    return tally;
}

// Open rechecks are finished, so that a short run can fail too.
static bool has_work_left(const client_thread_t *client_thread) {
    const workload_t *workload = client_thread->workload;
    return client_thread->audit.open_rechecks ||
           (workload->awaits_clients && workload->awaits_clients(client_thread->state));
}

static void run_phases(loop_t *loop) {
    client_thread_t *client_thread = loop->client_thread;
    while (!client_thread->status && *client_thread->phase == PHASE_JOINING)
        turn(loop, PHASE_JOINING);
    client_thread->at_start = take_tally(loop);
    while (!client_thread->status && *client_thread->phase == PHASE_MEASURING)
        turn(loop, PHASE_MEASURING);
    client_thread->at_end = take_tally(loop);
    while (!client_thread->status && has_work_left(client_thread) &&
           clock_seconds() < client_thread->at_end.at_s + max_deliberation_s)
        turn(loop, PHASE_ENDING);
}

void *client_thread_run(void *context) {
    client_thread_t *client_thread = context;
    loop_t loop = {.client_thread = client_thread,
                   .members = calloc(client_thread->count, sizeof(member_t)),
                   .epoll = epoll_create1(EPOLL_CLOEXEC)};
    if (loop.members && loop.epoll >= 0)
        run_phases(&loop);
    else
        client_thread->status = fail("cannot start the clients: %s", strerror(errno));
    for (uint32_t i = 0; loop.members && i < loop.opened; i++) {
        ambit_client_close(loop.members[i].client);
        amb_array_free(&loop.members[i].recheck.faults);
    }
    free(loop.members);
    if (loop.epoll >= 0)
        close(loop.epoll);
    audit_free(&client_thread->audit);
    client_thread->ended = true;
    return NULL;
}

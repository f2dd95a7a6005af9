#include "gateway/core/tick/tick.h"

#include "base/simd.h"
#include "gateway/core/interest/interest.h"
#include "gateway/core/sessions/catch_up.h"
#include "gateway/core/sessions/departure.h"
#include "gateway/core/tick/prefetch.h"
#include "gateway/core/tick/rule_change.h"
#include "gateway/core/tick/validate.h"
#include "gateway/core/workers/links.h"
#include "gateway/core/world/lingering.h"

#define TIMERS_NS (50 * AMB_MS)
#define TIMERS_SLACK_NS (5 * AMB_MS) // either way, so that timers fall in with ticks and need no wake-up
#define OVERDUE_NS (100 * AMB_MS)    // beyond the time after which a segment is repeated

enum {
    MAX_TURNS_PER_CLAIM = 64,
    CLAIMS_PER_THREAD = 2, // at least, so that a few clients with large views use every thread
    TURN_WEIGHT = 512,     // a turn costs about as much as this many entities in view
    WORTH_THREADS = 32768, // in the same unit; less work is done sooner than threads wake
};

bool ticker_init(ticker_t *ticker, tick_options_t options, sessions_t *sessions, directory_t *directory,
                 counters_t *counters) {
    options.threads = options.run_threads && options.threads > 1 ? options.threads : 1;
    *ticker = (ticker_t){options, sessions, directory, counters,
                         .threads = calloc(options.threads, sizeof *ticker->threads)};
    for (unsigned i = 0; ticker->threads && i < options.threads; i++) {
        ticker->threads[i].snapshot.thread = i;
        ticker->threads[i].snapshot.uses_avx2 = !options.portable && amb_has_avx2();
    }
    return ticker->threads != NULL;
}

void ticker_free(ticker_t *ticker) {
    for (unsigned i = 0; ticker->threads && i < ticker->options.threads; i++) {
        decision_free(&ticker->threads[i].decision);
        snapshot_free(&ticker->threads[i].snapshot);
    }
    free(ticker->threads);
    amb_array_free(&ticker->due);
    amb_array_free(&ticker->turns);
    locality_free(&ticker->locality);
}

// Of every client, or only of those that are new or have a new policy. False without memory.
static bool update_subscription(ticker_t *ticker, population_t *population, bool all) {
    instance_settle_kinds(&population->instance, ticker->now_ns);
    // A change of the rules marks every client's foci as changed.
    if (population->instance.kinds != population->instance.applied_kinds && !rule_change_apply(population))
        return false;
    for (size_t i = population->clients.count; i-- > 0;) { // backwards: a client that fails leaves the list
        if (all)
            prefetch_foci(population->clients.items, i);
        client_t *client = population->clients.items[i];
        if (all || client->viewer.foci.changed) {
            viewer_pace(&client->viewer, ticker->now_ns);
            client_update_foci(ticker->sessions, client, all, ticker->now_ns);
        }
    }
    if (all)
        lingering_tend(&population->instance, scarcity_lingering_allowance(ticker->sessions->workers),
                       ticker->now_ns);
    return population_subscribe(population, ticker->sessions->workers);
}

static bool make_room(ticker_t *ticker, population_t *population) {
    instance_t *instance = &population->instance;
    for (unsigned i = 0; i < ticker->options.threads; i++)
        if (!decision_reserve(&ticker->threads[i].decision, instance) ||
            !snapshot_reserve(&ticker->threads[i].snapshot, instance->entities.all.count, 0,
                              instance->events.all.count))
            return false;
    return events_reserve(&instance->events, &instance->entities) &&
           pose_cache_reserve(&population->poses, &instance->entities) &&
           amb_array_reserve(&ticker->due, ticker->due.count + 1) &&
           amb_array_reserve(&ticker->turns, ticker->turns.count + population->clients.count);
}

// Returns the weight of the turns that it adds. Without memory the tick is put off, and nothing is lost.
static size_t begin_tick(ticker_t *ticker, population_t *population) {
    instance_t *instance = &population->instance;
    if (population->has_endings)
        departure_begin_tick(ticker->sessions, population, ticker->now_ns);
    if (!update_subscription(ticker, population, true) || !make_room(ticker, population)) {
        ticker->counters->refusals[REFUSED_memory]++;
        instance_put_off_tick(instance, ticker->now_ns);
        return 0;
    }
    catch_up_tend(ticker->sessions, population, ticker->now_ns);
    instance_begin_tick(instance, ticker->now_ns);
    pose_cache_update(&population->poses, instance, prefetch_encoding, ticker->now_ns);

    size_t weight = 0;
    amb_array_append(&ticker->due, population);
    for (size_t i = 0; i < population->clients.count; i++) {
        amb_array_append(&ticker->turns, population->clients.items[i]);
        weight += TURN_WEIGHT + population->clients.items[i]->viewer.view.length;
    }
    return weight;
}

// The turn of queue[0]. `waiting` more clients of this thread stand behind it.
static void take_turn(tick_thread_t *thread, client_t *const *queue, size_t waiting, int64_t now_ns) {
    client_t *client = queue[0];
    decision_t *decision = &thread->decision;
    const replica_t *replica = &client->replica;
    unsent_t unsent = {&replica->waiting, replica_count_waiting(replica) ? replica->handle_of.items : NULL};
    interest_begin(decision, &client->viewer, client->instance, unsent, now_ns);
    prefetch_before_search(decision, queue, waiting);
    range_search(decision);
    prefetch_before_deciding(decision);
    const view_delta_t *delta = interest_decide(decision);

    snapshot_t *snapshot = &thread->snapshot;
    snapshot->instance = client->instance;
    snapshot->entities = &client->instance->entities;
    snapshot->poses = &population_of(client->instance)->poses;
    snapshot->viewer = &client->viewer;
    snapshot->replica = &client->replica;
    snapshot->channel = &client->channel;
    snapshot->now_ns = now_ns;
    prefetch_before_queueing(delta, queue, waiting);
    snapshot_queue_changes(snapshot, delta);
    prefetch_before_sending(queue, waiting);
    snapshot_send(snapshot);
}

static void run_thread(void *argument, unsigned number) {
    ticker_t *ticker = argument;
    size_t count = ticker->turns.count, claim = ticker->turns_per_claim, first;
    while ((first = atomic_fetch_add_explicit(&ticker->next_turn, claim, memory_order_relaxed)) < count)
        for (size_t i = first, end = first + claim < count ? first + claim : count; i < end; i++)
            take_turn(&ticker->threads[number], &ticker->turns.items[i], end - i - 1, ticker->now_ns);
}

// Goes by the last client that has a payload to acknowledge.
static bool last_turns_go_unanswered(const ticker_t *ticker) {
    for (size_t i = ticker->turns.count; i-- > 0;) {
        const channel_t *channel = &ticker->turns.items[i]->channel;
        const ack_tracker_t *acks = &channel->acks;
        if (acks->answered_ns < channel->sent_ns)
            return lateness_departure_ns(acks->lateness, acks->waiting_since_ns) + OVERDUE_NS +
                       ack_tracker_retry_ns(acks, ticker->now_ns) <
                   amb_min_ns(ticker->now_ns, acks->lateness->read_until_ns);
    }
    return false;
}

static void reverse_turns(client_t **turns, size_t first, size_t end) {
    for (; first + 1 < end; first++, end--) {
        client_t *client = turns[first];
        turns[first] = turns[end - 1];
        turns[end - 1] = client;
    }
}

// A full socket drops the end of a tick's burst, so the start moves on while the last turns go unanswered.
// Otherwise it stays, since a turn that keeps its place in the tick reaches its client at even intervals.
static void order_turns(ticker_t *ticker) {
    size_t count = ticker->turns.count, first = (size_t)((uint64_t)ticker->turns_start * count >> 32);
    if (first) {
        reverse_turns(ticker->turns.items, 0, first);
        reverse_turns(ticker->turns.items, first, count);
        reverse_turns(ticker->turns.items, 0, count);
    }
    if (last_turns_go_unanswered(ticker))
        ticker->turns_start += UINT32_C(0x9E3779B9); // the golden ratio, which spreads the starts evenly
}

static void take_turns(ticker_t *ticker, size_t weight) {
    const tick_options_t *options = &ticker->options;
    atomic_store(&ticker->next_turn, 0);
    if (options->threads > 1 && weight >= WORTH_THREADS) {
        size_t share = ticker->turns.count / options->threads / CLAIMS_PER_THREAD + 1;
        ticker->turns_per_claim = share < MAX_TURNS_PER_CLAIM ? share : MAX_TURNS_PER_CLAIM;
        options->run_threads(options->context, run_thread, ticker);
    } else {
        ticker->turns_per_claim = ticker->turns.count;
        run_thread(ticker, 0);
    }
}

// Returns when the first of these instances is due again.
static int64_t end_ticks(ticker_t *ticker) {
    for (unsigned i = 0; i < ticker->options.threads; i++)
        counters_absorb(ticker->counters, &ticker->threads[i].snapshot.counters);
    for (size_t i = 0; i < ticker->turns.count; i++) {
        client_t *client = ticker->turns.items[i];
        client->instance->world->updates_sent += client->replica.updates_sent;
        viewer_charge_turn(&client->viewer, ticker->now_ns);
        if (client->channel.failure)
            client_fail(ticker->sessions, client, client->channel.failure);
        else if (client->replica.may_not_hold)
            departure_end_turn(ticker->sessions, client, ticker->now_ns);
    }
    if (ticker->options.validate)
        tick_validate(ticker);
    int64_t next_ns = AMB_NEVER;
    for (size_t i = 0; i < ticker->due.count; i++) {
        population_t *population = ticker->due.items[i];
        pose_cache_forget_gone(&population->poses, &population->instance.entities);
        instance_end_tick(&population->instance, ticker->now_ns);
        population->barrier = 0;
        locality_restore(&ticker->locality, population);
        next_ns = amb_min_ns(next_ns, population->instance.due_ns);
    }
    ticker->counters->ticks += ticker->due.count;
    ticker->due.count = ticker->turns.count = 0;
    return next_ns;
}

int64_t ticker_run(ticker_t *ticker, int64_t now_ns) {
    size_t weight = 0;
    int64_t next_ns = AMB_NEVER;
    ticker->now_ns = now_ns;
    scarcity_tend(&ticker->scarcity, ticker->sessions, now_ns);
    for (size_t i = 0; i < ticker->directory->instances.count; i++) {
        population_t *population = population_of(ticker->directory->instances.items[i]);
        if (population->instance.due_ns <= now_ns)
            weight += begin_tick(ticker, population);
        else if (population->has_newcomers)
            update_subscription(ticker, population, false);
        if (population->instance.due_ns > now_ns) // or else its tick has begun
            next_ns = amb_min_ns(next_ns, population->instance.due_ns);
    }
    if (!ticker->due.count)
        return next_ns;
    order_turns(ticker);
    take_turns(ticker, weight);
    return amb_min_ns(next_ns, end_ticks(ticker));
}

int64_t ticker_run_timers(ticker_t *ticker, drain_t *drain, int64_t now_ns) {
    int64_t elapsed_ns = now_ns - ticker->timers_ns;
    if (elapsed_ns >= TIMERS_NS - TIMERS_SLACK_NS || drain->dismissed) {
        ticker->timers_ns = now_ns;
        timers_run(ticker->sessions, drain, amb_min_ns(elapsed_ns, 2 * TIMERS_NS), now_ns);
        if (drain->dismissed)
            workers_dismiss(ticker->sessions->workers);
        population_close_unused(ticker->directory, now_ns);
        workers_tend(ticker->sessions->workers);
    }
    return ticker->timers_ns + TIMERS_NS + TIMERS_SLACK_NS;
}

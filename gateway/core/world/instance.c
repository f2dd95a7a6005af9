#include "gateway/core/world/instance.h"

#include "gateway/core/world/family.h"
#include "gateway/core/world/pace.h"
#include "gateway/core/world/sampled.h"

#include <stdio.h>

void instance_put_off_tick(instance_t *instance, int64_t now_ns) {
    instance->due_ns = now_ns + instance->period_ns;
}

bool instance_init(instance_t *instance, world_t *world, const char *name, uint32_t first_tick,
                   int64_t now_ns) {
    *instance = (instance_t){.world = world,
                             .settings = &world->settings,
                             .occluders = {.geometries = &world->geometries},
                             .period_ns = amb_to_ns(1 / world->settings.tick_rate),
                             .version = 1,
                             .first_commit_ns = AMB_NEVER,
                             .earliest_ns = now_ns};
    snprintf(instance->name, sizeof instance->name, "%s", name);
    instance_put_off_tick(instance, now_ns);
    return entities_init(&instance->entities, &world->settings, first_tick);
}

void instance_free(instance_t *instance) {
    entities_free(&instance->entities);
    events_free(&instance->events);
    counts_free(&instance->counts);
    instance_schemas_free(&instance->schemas);
    shared_kinds_replace(&instance->kinds, NULL);
    shared_kinds_replace(&instance->applied_kinds, NULL);
    amb_map_free(&instance->tombstones.recent);
    amb_map_free(&instance->tombstones.older);
    amb_array_free(&instance->reparents);
    amb_array_free(&instance->over_limit);
    amb_array_free(&instance->hosts);
    amb_map_free(&instance->hosts_by_serial);
    key_set_free(&instance->wanted_ids);
    key_set_free(&instance->wanted_owners);
    key_set_free(&instance->wanted_teams);
    occluders_free(&instance->occluders);
}

bool instance_add_host(instance_t *instance, host_t *host, const char *name, int64_t now_ns) {
    if (!amb_map_reserve(&instance->hosts_by_serial, instance->hosts.count + 1) ||
        !amb_array_reserve(&instance->events.lost_streams,
                           instance->events.lost_streams.count + instance->hosts.count + 1) ||
        !amb_array_push(&instance->hosts, host))
        return false;
    *host = (host_t){
        .instance = instance, .name = name, .serial = ++instance->hosts_version, .ticked_ns = now_ns};
    instance->occluders.hosted_ns = now_ns;
    return amb_map_put_pointer(&instance->hosts_by_serial, host->serial, host);
}

static int64_t expected_ns(const host_t *host) {
    return host->ticked_ns + host->interval_ns;
}

// A host that is idle, or not due within a period, is not waited for.
static bool is_worth_awaiting(const instance_t *instance, const host_t *host) {
    return !host->has_ticked && host->entities && host->interval_ns &&
           expected_ns(host) < instance->first_commit_ns + instance->period_ns;
}

static const host_t *last_expected_host(const instance_t *instance) {
    const host_t *last = NULL;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const host_t *host = instance->hosts.items[i];
        if (is_worth_awaiting(instance, host) && (!last || expected_ns(host) > expected_ns(last)))
            last = host;
    }
    return last;
}

void instance_remove_host(instance_t *instance, host_t *host, int64_t now_ns) {
    entities_t *entities = &instance->entities;
    for (uint32_t index = 1; host->entities && index < entities->all.count; index++) {
        if (entity_at(entities, index)->host != host)
            continue;
        entities_set_host(entities, index, NULL);
        entities_orphan(entities, index, world_grace_end_ns(instance->settings, now_ns));
    }
    for (size_t i = 0; i < instance->hosts.count; i++)
        if (instance->hosts.items[i] == host)
            amb_array_swap_remove(&instance->hosts, i);
    amb_map_remove(&instance->hosts_by_serial, host->serial);
    events_lose_stream(&instance->events, &host->events);
    counts_lose_host(&instance->counts, host, world_grace_end_ns(instance->settings, now_ns));
    instance->hosts_version++;
    if (instance->awaited == host)
        instance->awaited = last_expected_host(instance);
    if (host->kinds) {
        instance->kinds_are_unsettled = true;
        instance->kinds_until_ns = world_grace_end_ns(instance->settings, now_ns);
    }
    occluders_lose_host(&instance->occluders, &host->occluders, host->events.source, now_ns);
    host_free(host);
}

void instance_end_grace(instance_t *instance, int64_t now_ns) {
    counts_end_grace(&instance->counts);
    for (size_t i = 0; i < instance->entities.orphans.count; i++) {
        entity_t *entity = entity_at(&instance->entities, instance->entities.orphans.items[i]);
        entity->orphan_until_ns = amb_min_ns(entity->orphan_until_ns, now_ns);
    }
}

static int64_t tick_due_ns(const instance_t *instance) {
    // Half a period of slack lets a worker at the tick rate be served at once, whatever its jitter.
    int64_t slack_ns = instance->period_ns / 2;
    int64_t due_ns = amb_max_ns(instance->earliest_ns - slack_ns, instance->first_commit_ns);
    if (!instance->awaited)
        return due_ns;
    return amb_max_ns(due_ns, amb_min_ns(instance->first_commit_ns + instance->period_ns,
                                         expected_ns(instance->awaited) + slack_ns));
}

static void raise_time(instance_t *instance, int64_t time_ns) {
    if (time_ns && (!instance->time_ns || time_ns > instance->time_ns))
        instance->time_ns = time_ns;
}

void instance_take_hosts_time(instance_t *instance) {
    int64_t previous_ns = instance->time_ns;
    instance->time_ns = 0;
    for (size_t i = 0; i < instance->hosts.count; i++)
        raise_time(instance, instance->hosts.items[i]->time_ns);
    if (!instance->time_ns)
        instance->time_ns = previous_ns;
}

// There may be a thousand hosts, so only a few of a tick's commits may loop over them.
void instance_note_commit(instance_t *instance, host_t *host, int64_t time_ns, bool is_tick, int64_t now_ns) {
    bool is_first = instance->first_commit_ns == AMB_NEVER;
    host->time_ns = time_ns;
    // Taken afresh for each tick, so that a clock which ran ahead is forgotten with its host.
    if (is_first)
        instance_take_hosts_time(instance);
    raise_time(instance, time_ns);
    pace_note_commit(&instance->entities, host, is_tick, instance->period_ns);
    if (!is_tick)
        return;
    int64_t gap_ns = amb_min_ns(now_ns - host->ticked_ns, AMB_SECOND);
    host->interval_ns = host->interval_ns ? (3 * host->interval_ns + gap_ns) / 4 + 1 : instance->period_ns;
    host->ticked_ns = now_ns;
    host->has_ticked = true;
    instance->first_commit_ns = amb_min_ns(instance->first_commit_ns, now_ns);
    if (is_first || (instance->awaited && !is_worth_awaiting(instance, instance->awaited)))
        instance->awaited = last_expected_host(instance);
    instance->due_ns = tick_due_ns(instance);
}

static void expire_orphans(entities_t *entities, int64_t now_ns) {
    bool removed = false;
    for (size_t i = entities->orphans.count; i-- > 0;) {
        uint32_t index = entities->orphans.items[i];
        entity_t *entity = entity_at(entities, index);
        if (entity->orphan_until_ns && now_ns < entity->orphan_until_ns)
            continue;
        if (entity->orphan_until_ns) {
            entities_remove(entities, index, AMBIT_LEAVE_DESTROYED);
            removed = true;
        }
        entity->listed_orphan = false;
        amb_array_swap_remove(&entities->orphans, i);
    }
    if (removed)
        family_remove_descendants_of_gone(entities);
}

static void rotate_tombstones(tombstones_t *tombstones, int64_t now_ns, int64_t grace_ns) {
    if (now_ns < tombstones->rotate_ns)
        return;
    amb_map_t emptied = tombstones->older;
    amb_map_clear(&emptied);
    *tombstones =
        (tombstones_t){.recent = emptied, .older = tombstones->recent, .rotate_ns = now_ns + grace_ns};
}

static uint64_t answered_version(const instance_t *instance) {
    uint64_t least = instance->hosts.count ? instance->version : 0;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        uint64_t answered = instance->hosts.items[i]->answered_version;
        least = answered < least ? answered : least;
    }
    return least;
}

// A pose from before a step back would lie in the clients' future.
static void bring_back_poses(instance_t *instance) {
    for (uint32_t index = 1; index < instance->entities.all.count; index++) {
        body_t *body = body_at(&instance->entities, index);
        body->time_ns = amb_min_ns(body->time_ns, instance->time_ns);
        sampled_values_t *values = sampled_values(&instance->entities, index);
        if (values)
            values->time_ns = amb_min_ns(values->time_ns, instance->time_ns);
    }
}

void instance_begin_tick(instance_t *instance, int64_t now_ns) {
    if (instance->timeline.has_stepped_back)
        bring_back_poses(instance);
    expire_orphans(&instance->entities, now_ns);
    counts_begin_tick(&instance->counts, instance->hosts.items, instance->hosts.count, now_ns);
    occluders_expire(&instance->occluders, amb_to_ns(instance->settings->worker_grace_s), now_ns);
    instance->entities.moment++;
    rotate_tombstones(&instance->tombstones, now_ns, amb_to_ns(instance->settings->worker_grace_s));
    entities_mark_outliers(&instance->entities);
    entities_sort_far_seen(&instance->entities);
    events_prepare(&instance->events, &instance->entities);
    instance->answered_version = answered_version(instance);
}

void instance_end_tick(instance_t *instance, int64_t now_ns) {
    entities_end_tick(&instance->entities);
    events_clear(&instance->events);
    instance->timeline.has_stepped_back = false;

    for (size_t i = 0; i < instance->hosts.count; i++) {
        host_t *host = instance->hosts.items[i];
        host->has_ticked = host->events.is_new = host->events.is_interrupted = false;
        host->events.ticked_through = host->events.through;
    }
    instance->world->ticks++;

    // The allowed rate is a little high, so that a worker at exactly the tick rate is not held back for good.
    bool had_commits = instance->first_commit_ns != AMB_NEVER;
    if (had_commits)
        instance->earliest_ns =
            amb_max_ns(instance->earliest_ns, now_ns) + instance->period_ns - instance->period_ns / 64;
    instance->first_commit_ns = AMB_NEVER;
    instance->awaited = NULL;
    // While commits flow, wait longer for one: a tick without a commit would only race the next.
    instance->due_ns = now_ns + instance->period_ns + (had_commits ? instance->period_ns / 2 : 0);
}

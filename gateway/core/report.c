#include "gateway/core/report.h"

#include "gateway/core/state.h"
#include "gateway/core/workers/clocks.h"
#include "gateway/core/workers/hosting.h"

#include <sodium.h>

gateway_report_t gateway_report(const gateway_t *gateway) {
    const directory_t *directory = &gateway->directory;
    gateway_report_t report = {.clients = gateway->sessions.clients.count,
                               .entities = directory_count_entities(directory),
                               .instances = directory->instances.count,
                               .worlds = directory->worlds.count,
                               .draining = gateway->drain.draining,
                               .overloaded = gateway->overloaded,
                               .kernel = gateway->ticker.threads[0].snapshot.uses_avx2 ? "avx2" : "portable"};
    for (size_t i = 0; i < gateway->workers.links.count; i++)
        report.workers += worker_is_linked(gateway->workers.links.items[i]);
    for (size_t i = 0; i < directory->instances.count; i++)
        report.regions += regions_count_subscribed(&directory->instances.items[i]->entities.regions);
    for (size_t i = 0; i < gateway->sessions.clients.count; i++)
        report.clients_waiting += gateway->sessions.clients.items[i]->phase == CLIENT_JOINING;
    const roster_t *roster = &gateway->workers.roster;
    report.pool_members = roster_count(roster);
    for (size_t i = 0; i < roster->members.count; i++)
        report.pool_members_ready += member_is_ready(roster->members.items[i]);
    return report;
}

const member_t *gateway_report_member(const gateway_t *gateway, size_t index) {
    const members_t *members = &gateway->workers.roster.members;
    return index < members->count ? members->items[index] : NULL;
}

const member_t *gateway_report_self(const gateway_t *gateway) {
    return &gateway->workers.roster.self;
}

void gateway_report_destinations(const gateway_t *gateway, destinations_t *destinations) {
    uint64_t draw;
    randombytes_buf(&draw, sizeof draw);
    destinations_for_login(&gateway->workers.roster, draw, destinations);
}

bool gateway_has_world(const gateway_t *gateway, const char *name) {
    return directory_world(&gateway->directory, name);
}

bool gateway_report_world(const gateway_t *gateway, size_t index, world_report_t *report) {
    const directory_t *directory = &gateway->directory;
    if (index >= directory->worlds.count)
        return false;
    const world_t *world = directory->worlds.items[index];
    *report = (world_report_t){
        .settings = &world->settings, .updates_sent = world->updates_sent, .ticks = world->ticks};
    for (size_t i = 0; i < directory->instances.count; i++) {
        const instance_t *instance = directory->instances.items[i];
        if (instance->world != world)
            continue;
        report->instances++;
        report->clients += population_of(instance)->clients.count;
        report->entities += instance->entities.by_id.count;
        report->regions += regions_count_subscribed(&instance->entities.regions);
    }
    return true;
}

static const worker_t *linked_worker(const gateway_t *gateway, size_t index) {
    for (size_t i = 0; i < gateway->workers.links.count; i++)
        if (worker_is_linked(gateway->workers.links.items[i]) && !index--)
            return gateway->workers.links.items[i];
    return NULL;
}

bool gateway_report_worker(const gateway_t *gateway, size_t index, worker_report_t *report) {
    const worker_t *worker = linked_worker(gateway, index);
    if (!worker)
        return false;
    *report = (worker_report_t){.name = worker->name,
                                .peer = worker->peer,
                                .queued_bytes = worker_queued_bytes(worker),
                                .commits = worker->commits,
                                .bytes_received = worker->bytes_received,
                                .bytes_sent = worker->bytes_sent,
                                .last_commit_ns = worker->last_commit_ns,
                                .clock_skew_s = amb_to_seconds(clocks_skew_ns(worker)),
                                .clock_offset_s = amb_to_seconds(clocks_calendar_offset_ns(worker)),
                                .clock_steps = worker->clock_steps};
    const hosting_t *hosting;
    for (size_t cursor = 0; (hosting = hosting_next(worker, &cursor));)
        report->entities += hosting->host.entities;
    return true;
}

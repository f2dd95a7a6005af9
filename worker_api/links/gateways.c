#include "worker_api/links/gateways.h"

#include "base/durations.h"
#include "base/list_text.h"

#include <assert.h>
#include <sodium.h>
#include <stdio.h>

#define FORMER_PEERS_NS (15 * AMB_SECOND) // as long as a gateway lets a resume wait for a missing worker
#define LOOKUP_RETRY_NS (250 * AMB_MS)

static int add_name(amb_gateways_t *gateways, const char *text, size_t length) {
    amb_report_t *report = gateways->shared.report;
    amb_gateway_name_t name = {0};
    if (amb_split_host_port(text, length, AMB_DEFAULT_WORKER_PORT, name.host, &name.port) || !name.port)
        return amb_report_error(report, AMBIT_EADDRESS,
                                "gateways: \"%.*s\" is not an address; write HOST:PORT or [IPV6]:PORT",
                                length < AMB_HOST_BYTES ? (int)length : AMB_HOST_BYTES, text);
    if (gateways->names.count == AMB_MAX_GATEWAYS)
        return amb_report_error(report, AMBIT_ELIMIT, "gateways lists more than the limit of %d",
                                AMB_MAX_GATEWAYS);
    if (!amb_array_reserve(&gateways->names, gateways->names.count + 1))
        return amb_report_no_memory(report);
    amb_address_t address;
    if (!amb_address_from_host(name.host, name.port, &address)) {
        name.look_up_at_ns = INT64_MAX;
        if (!amb_array_push(&name.addresses, address))
            return amb_report_no_memory(report);
    }
    gateways->names.items[gateways->names.count++] = name;
    gateways->stale = true;
    return 0;
}

int amb_gateways_add_names(amb_gateways_t *gateways, const char *list) {
    const char *item;
    size_t length;
    while (amb_list_next(&list, &item, &length)) {
        int error = add_name(gateways, item, length);
        if (error)
            return error;
    }
    if (!gateways->names.count)
        return amb_report_error(gateways->shared.report, AMBIT_EADDRESS,
                                "gateways is empty; write HOST:PORT");
    return 0;
}

void amb_gateways_free(amb_gateways_t *gateways) {
    for (size_t i = 0; i < gateways->links.count; i++)
        amb_link_free(gateways->links.items[i]);
    for (size_t i = 0; i < gateways->names.count; i++)
        amb_array_free(&gateways->names.items[i].addresses);
    amb_array_free(&gateways->links);
    amb_array_free(&gateways->names);
    amb_array_free(&gateways->member_ids);
    amb_array_free(&gateways->member_entries);
    amb_arena_free(&gateways->shared.arena);
    sodium_memzero(&gateways->shared.secrets, sizeof gateways->shared.secrets);
}

void amb_gateways_set_time(amb_gateways_t *gateways, int64_t now_ns) {
    gateways->shared.now_ns = now_ns;
}

void amb_gateways_set_secrets(amb_gateways_t *gateways, const amb_key_ring_t *secrets) {
    gateways->shared.secrets = *secrets;
    for (size_t i = 0; i < gateways->links.count; i++)
        if (gateways->links.items[i]->failure.error == AMBIT_EAUTH)
            gateways->links.items[i]->dial_at_ns = 0;
}

// The old addresses stay: a name server that is down says nothing about the gateways.
static void fail_lookup(amb_link_shared_t *shared, amb_gateway_name_t *name, int error) {
    name->look_up_at_ns = shared->now_ns + LOOKUP_RETRY_NS;
    if (name->failure.error)
        return;
    name->failure.error = AMBIT_EADDRESS;
    snprintf(name->failure.text, sizeof name->failure.text, "cannot look up the gateway name %s: %s",
             name->host, amb_io_explain(&shared->io, error));
    amb_log(&shared->report->log, AMBIT_LOG_WARNING, "%s", name->failure.text);
    amb_report_event(shared->report, (ambit_worker_event_t){AMBIT_WORKER_UNLINKED, .error = AMBIT_EADDRESS,
                                                            .peer = name->host, .text = name->failure.text});
}

static void look_up(amb_gateways_t *gateways, amb_gateway_name_t *name) {
    const amb_worker_io_t *io = &gateways->shared.io;
    amb_address_t found[AMB_MAX_GATEWAYS];
    int count = io->look_up(io->context, name->host, name->port, found, AMB_MAX_GATEWAYS);
    if (count < 0)
        fail_lookup(&gateways->shared, name, count);
    if (count <= 0 || !amb_array_reserve(&name->addresses, (size_t)count))
        return;
    name->addresses.count = (size_t)count;
    memcpy(name->addresses.items, found, (size_t)count * sizeof *found);
    name->look_up_at_ns = gateways->shared.now_ns + gateways->lookup_period_ns;
    name->failure.error = 0;
    gateways->stale = true;
}

static bool ensure_link(amb_gateways_t *gateways, const amb_address_t *address) {
    for (size_t i = 0; i < gateways->links.count; i++)
        if (amb_address_equal(&gateways->links.items[i]->address, address))
            return gateways->links.items[i]->listed = true;
    if (gateways->links.count == AMB_MAX_GATEWAYS) {
        amb_log(&gateways->shared.report->log, AMBIT_LOG_ERROR,
                "the gateways have more addresses than the limit of %d; the rest are not dialled",
                AMB_MAX_GATEWAYS);
        return true;
    }
    if (!amb_array_reserve(&gateways->links, gateways->links.count + 1))
        return false;
    amb_link_t *link = amb_link_new(&gateways->shared, address);
    if (!link)
        return false;
    link->listed = true;
    gateways->links.items[gateways->links.count++] = link;
    return true;
}

static void update_links(amb_gateways_t *gateways) {
    gateways->stale = false;
    for (size_t i = 0; i < gateways->links.count; i++)
        gateways->links.items[i]->listed = false;
    for (size_t i = 0; i < gateways->names.count; i++)
        for (size_t j = 0; j < gateways->names.items[i].addresses.count; j++)
            gateways->stale |= !ensure_link(gateways, &gateways->names.items[i].addresses.items[j]);
}

amb_link_t *amb_gateways_link_to(const amb_gateways_t *gateways, uint64_t gateway) {
    for (size_t i = 0; i < gateways->links.count; i++)
        if (amb_link_is_open(gateways->links.items[i]) && gateways->links.items[i]->gateway == gateway)
            return gateways->links.items[i];
    return NULL;
}

// Whether this is a second address of a gateway that is linked already.
static bool is_spare_address(const amb_gateways_t *gateways, const amb_link_t *link) {
    return link->state == AMB_LINK_IDLE && link->gateway && amb_gateways_link_to(gateways, link->gateway);
}

void amb_gateways_dial(amb_gateways_t *gateways) {
    int64_t now_ns = gateways->shared.now_ns;
    for (size_t i = 0; i < gateways->names.count; i++)
        if (gateways->names.items[i].look_up_at_ns <= now_ns)
            look_up(gateways, &gateways->names.items[i]);
    if (gateways->stale)
        update_links(gateways);
    for (size_t i = 0; i < gateways->links.count; i++) {
        amb_link_t *link = gateways->links.items[i];
        if (link->state != AMB_LINK_IDLE)
            continue;
        if (!link->listed) {
            amb_link_free(link);
            amb_array_erase(&gateways->links, i--, 1);
        } else if (link->dial_at_ns <= now_ns && !is_spare_address(gateways, link)) {
            amb_link_dial(link);
        }
    }
}

void amb_gateways_drop_duplicate(amb_gateways_t *gateways, const amb_link_t *link) {
    for (size_t i = 0; i < gateways->links.count; i++) {
        amb_link_t *other = gateways->links.items[i];
        if (other == link || other->gateway != link->gateway || !link->gateway)
            continue;
        if (other->state == AMB_LINK_OPEN)
            amb_link_fail(other, AMBIT_EEXISTS, "it is the same gateway as %s", link->address_text);
    }
}

void amb_gateways_begin_commit(amb_gateways_t *gateways, int64_t time_ns, int64_t stamp_ns, bool is_tick) {
    for (size_t i = 0; i < gateways->links.count; i++) {
        amb_link_t *link = gateways->links.items[i];
        if (!amb_link_is_open(link))
            continue;
        amb_link_write(link);
        link->behind |= is_tick;
        if (!amb_link_is_slow(link))
            amb_link_begin_commit(link, time_ns, stamp_ns);
        else
            gateways->shared.report->totals.commits_skipped_total += is_tick;
    }
}

void amb_gateways_end_commit(amb_gateways_t *gateways) {
    for (size_t i = 0; i < gateways->links.count; i++) {
        amb_link_t *link = gateways->links.items[i];
        if (!amb_link_is_committing(link))
            continue;
        amb_link_end_commit(link, link->behind);
        link->behind = false;
    }
}

void amb_gateways_write(amb_gateways_t *gateways) {
    for (size_t i = 0; i < gateways->links.count; i++)
        if (gateways->links.items[i]->state != AMB_LINK_IDLE && !gateways->links.items[i]->failed)
            amb_link_write(gateways->links.items[i]);
}

bool amb_gateways_are_flushed(const amb_gateways_t *gateways) {
    for (size_t i = 0; i < gateways->links.count; i++) {
        const amb_link_t *link = gateways->links.items[i];
        if (amb_link_is_open(link) && (amb_link_unsent(link) || link->behind))
            return false;
    }
    return true;
}

const amb_peer_t *amb_gateways_find_peer(const amb_gateways_t *gateways, const char *name,
                                         const char *world) {
    const amb_peer_t *peer = NULL;
    for (size_t i = 0; i < gateways->links.count && !peer; i++)
        if (amb_link_is_open(gateways->links.items[i]))
            peer = amb_peers_find(&gateways->links.items[i]->peers, name, world);
    return peer;
}

const amb_peer_t *amb_gateways_peer_at(const amb_gateways_t *gateways, const char *world,
                                       ambit_vec3_t position) {
    const amb_peer_t *peer = NULL;
    for (size_t i = 0; i < gateways->links.count && !peer; i++)
        if (amb_link_is_open(gateways->links.items[i]))
            peer = amb_peers_at(&gateways->links.items[i]->peers, world, position);
    return peer;
}

bool amb_gateways_know_peers(const amb_gateways_t *gateways) {
    for (size_t i = 0; i < gateways->links.count; i++)
        if (amb_link_is_open(gateways->links.items[i]) && gateways->links.items[i]->peers.known)
            return true;
    return false;
}

static void note_failure(ambit_worker_status_t *status, const amb_link_failure_t *failure) {
    if (!failure->error || (status->error && status->permanent >= failure->permanent))
        return;
    status->error = failure->error;
    status->permanent = failure->permanent;
    status->error_text = failure->text;
}

void amb_gateways_status(const amb_gateways_t *gateways, ambit_worker_status_t *status) {
    status->error_text = "";
    for (size_t i = 0; i < gateways->links.count; i++) {
        const amb_link_t *link = gateways->links.items[i];
        if (is_spare_address(gateways, link))
            continue;
        status->gateways++;
        status->linked += link->linked;
        status->refused += link->failure.permanent;
        status->queued_bytes += amb_link_unsent(link);
        if (link->peers.workers > status->peers)
            status->peers = link->peers.workers;
        note_failure(status, &link->failure);
    }
    for (size_t i = 0; i < gateways->names.count; i++)
        note_failure(status, &gateways->names.items[i].failure);
}

void amb_gateways_validate(const amb_gateways_t *gateways) {
    assert(gateways->names.count <= AMB_MAX_GATEWAYS && gateways->links.count <= AMB_MAX_GATEWAYS);
    for (size_t i = 0; i < gateways->links.count; i++)
        amb_link_validate(gateways->links.items[i]);
}

bool amb_gateways_know_more_peers(const amb_gateways_t *gateways, const amb_link_t *link, const char *world) {
    for (size_t i = 0; i < gateways->links.count; i++)
        if (amb_link_is_open(gateways->links.items[i]) &&
            amb_peers_exceed(&gateways->links.items[i]->peers, &link->peers, world))
            return true;
    return false;
}

bool amb_gateways_knew_more_peers(const amb_gateways_t *gateways, const amb_link_t *link, const char *world) {
    for (size_t i = 0; i < gateways->links.count; i++) {
        const amb_link_t *other = gateways->links.items[i];
        if (other != link && link->shared->now_ns - other->lost_at_ns < FORMER_PEERS_NS &&
            amb_peers_exceed(&other->former_peers, &link->peers, world))
            return true;
    }
    return false;
}

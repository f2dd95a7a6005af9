#include "worker_api/handover/requests.h"

#include <assert.h>
#include <stdio.h>

#define FULL_SCAN_PERIOD_NS AMB_SECOND
#define COOL_DOWN_NS AMB_SECOND

void amb_requests_free(amb_requests_t *requests) {
    for (size_t i = 0; i < requests->list.count; i++)
        amb_array_free(&requests->list.items[i].data);
    amb_array_free(&requests->list);
    amb_map_free(&requests->index);
    amb_expiring_set_free(&requests->cooling_down);
}

bool amb_requests_add(amb_requests_t *requests, const amb_stored_entity_t *root, const char *to,
                      const void *data, size_t size) {
    amb_handover_request_t request = {.id = root->id, .serial = root->serial};
    snprintf(request.to, sizeof request.to, "%s", to);
    if (!amb_array_reserve(&requests->list, requests->list.count + 1) ||
        !amb_map_reserve(&requests->index, requests->list.count + 1) ||
        !amb_buffer_append(&request.data, data, size))
        return false;
    amb_requests_cancel(requests, root->id);
    requests->list.items[requests->list.count++] = request;
    return amb_map_put(&requests->index, root->id, requests->list.count);
}

bool amb_requests_may_announce(const amb_requests_t *requests, uint64_t id) {
    return !amb_map_get(&requests->index, id) && !amb_expiring_set_has(&requests->cooling_down, id);
}

void amb_requests_announce(amb_requests_t *requests, const amb_world_t *world,
                           const amb_stored_entity_t *root, const char *to) {
    if (amb_inbox_reserve(&requests->report->inbox, 1, 0) && amb_requests_add(requests, root, to, NULL, 0))
        amb_report_event(requests->report,
                         (ambit_worker_event_t){AMBIT_WORKER_HANDOVER_DUE, .world = world->name,
                                                .entity = root->id, .peer = to});
}

amb_handover_request_t *amb_requests_of_member(const amb_requests_t *requests, const amb_world_t *world,
                                               uint64_t id) {
    amb_slot_t slot = requests->list.count ? amb_store_find(&world->store, id) : 0;
    uint64_t place =
        slot ? amb_map_get(&requests->index,
                           amb_store_entity(&world->store, amb_store_root(&world->store, slot))->id)
             : 0;
    return place ? &requests->list.items[place - 1] : NULL;
}

void amb_requests_cancel(amb_requests_t *requests, uint64_t id) {
    uint64_t place = amb_map_remove(&requests->index, id);
    if (!place)
        return;
    amb_array_free(&requests->list.items[place - 1].data);
    amb_array_swap_remove(&requests->list, place - 1);
    if (place <= requests->list.count)
        amb_map_put(&requests->index, requests->list.items[place - 1].id, place);
}

void amb_requests_cool_down(amb_requests_t *requests, uint64_t id, int64_t now_ns) {
    amb_expiring_set_add(&requests->cooling_down, id, now_ns + COOL_DOWN_NS);
}

void amb_requests_expire(amb_requests_t *requests, int64_t now_ns) {
    amb_expiring_set_expire(&requests->cooling_down, now_ns);
}

void amb_requests_rescan(amb_requests_t *requests) {
    requests->full_scan_at_ns = 0;
}

static bool is_beyond(const ambit_box_t *area, ambit_vec3_t point, double margin_m) {
    return point.x < area->min.x - margin_m || point.x > area->max.x + margin_m ||
           point.y < area->min.y - margin_m || point.y > area->max.y + margin_m ||
           point.z < area->min.z - margin_m || point.z > area->max.z + margin_m;
}

static bool is_full(const amb_requests_t *requests) {
    return requests->list.count >= 2 * (size_t)AMB_MAX_HANDOVERS_PER_TICK;
}

static void check_area(amb_requests_t *requests, const amb_gateways_t *gateways, const amb_world_t *world,
                       amb_slot_t slot) {
    const amb_store_t *store = &world->store;
    if (!amb_store_is_root(store, slot))
        return;
    ambit_vec3_t position = amb_store_pose(store, slot).position;
    if (!is_beyond(&world->declaration->area, position, requests->hysteresis_m))
        return;
    const amb_stored_entity_t *root = amb_store_entity(store, slot);
    if (root->stays_here || !amb_requests_may_announce(requests, root->id))
        return;
    if (is_full(requests)) {
        amb_requests_rescan(requests);
        return;
    }
    const amb_peer_t *peer = amb_gateways_peer_at(gateways, world->name, position);
    if (peer)
        amb_requests_announce(requests, world, root, peer->name);
}

static void check_world(amb_requests_t *requests, const amb_gateways_t *gateways, const amb_world_t *world,
                        bool full_scan) {
    const amb_store_t *store = &world->store;
    if (!requests->by_area || !world->declaration->has_area)
        return;
    if (full_scan) {
        for (amb_slot_t slot = 1; slot < store->slots && !is_full(requests); slot++)
            check_area(requests, gateways, world, slot);
        if (is_full(requests))
            amb_requests_rescan(requests);
        return;
    }
    for (size_t i = 0; i < store->moved.count; i++)
        check_area(requests, gateways, world, store->moved.items[i]);
    for (size_t i = 0; i < store->dirty_families.count; i++)
        check_area(requests, gateways, world, store->dirty_families.items[i]);
}

void amb_requests_check_areas(amb_requests_t *requests, const amb_worlds_t *worlds,
                              const amb_gateways_t *gateways, int64_t now_ns) {
    bool full_scan = requests->full_scan_at_ns <= now_ns;
    if (full_scan)
        requests->full_scan_at_ns = now_ns + FULL_SCAN_PERIOD_NS;
    for (size_t i = 0; i < worlds->list.count; i++)
        check_world(requests, gateways, worlds->list.items[i], full_scan);
}

void amb_requests_validate(const amb_requests_t *requests) {
    assert(requests->index.count == requests->list.count);
    for (size_t i = 0; i < requests->list.count; i++)
        assert(amb_map_get(&requests->index, requests->list.items[i].id) == i + 1);
}

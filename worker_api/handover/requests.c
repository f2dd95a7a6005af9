// The handovers that are wanted: by the game, or because an entity has left the worker's area.
#include "worker_api/handover/handover.h"

#include <stdio.h>

bool amb_handover_request(amb_handover_t *handover, const amb_stored_entity_t *root, const char *to,
                          const void *data, size_t size) {
    amb_handover_request_t request = {.id = root->id, .serial = root->serial};
    snprintf(request.to, sizeof request.to, "%s", to);
    if (!amb_array_reserve(&handover->requests, handover->requests.count + 1) ||
        !amb_map_reserve(&handover->request_places, handover->requests.count + 1) ||
        !amb_buffer_append(&request.data, data, size))
        return false;
    amb_handover_cancel(handover, root->id);
    handover->requests.items[handover->requests.count++] = request;
    return amb_map_put(&handover->request_places, root->id, handover->requests.count);
}

void amb_handover_cancel(amb_handover_t *handover, uint64_t id) {
    uint64_t place = amb_map_remove(&handover->request_places, id);
    if (!place)
        return;
    amb_array_free(&handover->requests.items[place - 1].data);
    amb_array_swap_remove(&handover->requests, place - 1);
    if (place <= handover->requests.count)
        amb_map_put(&handover->request_places, handover->requests.items[place - 1].id, place);
}

size_t amb_family_field_bytes(const amb_store_t *store, amb_slot_t root) {
    size_t bytes = 0;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot))
        bytes += amb_stored_field_bytes(amb_store_entity(store, slot));
    return bytes;
}

static bool is_beyond(const ambit_box_t *area, ambit_vec3_t point, double margin_m) {
    return point.x < area->min.x - margin_m || point.x > area->max.x + margin_m ||
           point.y < area->min.y - margin_m || point.y > area->max.y + margin_m ||
           point.z < area->min.z - margin_m || point.z > area->max.z + margin_m;
}

static const amb_peer_t *peer_at(const amb_fleet_t *fleet, const char *world, ambit_vec3_t position) {
    const amb_peer_t *peer = NULL;
    for (size_t i = 0; i < fleet->links.count && !peer; i++)
        if (amb_uplink_is_open(fleet->links.items[i]))
            peer = amb_peers_at(&fleet->links.items[i]->peers, world, position);
    return peer;
}

static void check_area(amb_handover_t *handover, amb_world_t *world, amb_slot_t slot) {
    const amb_store_t *store = &world->store;
    if (!amb_store_is_root(store, slot))
        return;
    ambit_vec3_t position = amb_store_pose(store, slot).position;
    if (!is_beyond(&world->declaration->area, position, handover->hysteresis_m))
        return;
    const amb_stored_entity_t *root = amb_store_entity(store, slot);
    if (root->kept || amb_map_get(&handover->request_places, root->id) ||
        amb_recent_has(&handover->returned, root->id))
        return;
    if (handover->requests.count >= 2 * (size_t)AMB_MAX_HANDOVERS_PER_TICK) {
        handover->survey_at_ns = 0;
        return;
    }
    const amb_peer_t *peer = peer_at(handover->fleet, world->name, position);
    if (peer && amb_inbox_reserve(&handover->report->inbox, 1, 0) &&
        amb_handover_request(handover, root, peer->name, NULL, 0))
        amb_report_event(handover->report,
                         (ambit_worker_event_t){AMBIT_WORKER_HANDOVER_DUE, .world = world->name,
                                                .entity = root->id, .peer = peer->name});
}

void amb_handover_check_areas(amb_handover_t *handover, amb_world_t *world, bool resting_too) {
    const amb_store_t *store = &world->store;
    if (!handover->by_area || !world->declaration->has_area)
        return;
    if (resting_too) {
        for (amb_slot_t slot = 1; slot < store->slots; slot++)
            check_area(handover, world, slot);
        return;
    }
    for (size_t i = 0; i < store->moved.count; i++)
        check_area(handover, world, store->moved.items[i]);
    for (size_t i = 0; i < store->restated.count; i++)
        check_area(handover, world, store->restated.items[i]);
}

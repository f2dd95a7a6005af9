#include "worker_api/worlds/worlds.h"

#include <assert.h>
#include <stdio.h>

static void init_world(amb_world_t *world, const char *name, amb_declaration_t *declaration,
                       amb_worlds_t *worlds) {
    amb_report_t *report = worlds->report;
    *world = (amb_world_t){
        .declaration = declaration,
        .store = amb_store_make(&declaration->terms),
        .occluders = {.pattern = &declaration->occluders},
        .pose_history = {.bounds = worlds->rewind_bounds, .game_ns = worlds->committed_ns},
        .subscribers = {.world = world->name,
                        .store = &world->store,
                        .occluders = &world->occluders,
                        .history = amb_history_start(&worlds->histories, name, &world->store)},
        .seats = {.world = world->name,
                  .subscribers = &world->subscribers,
                  .gateways = worlds->gateways,
                  .report = report,
                  .watermarks = &world->watermarks},
        .router = {.world = world->name,
                   .schema = declaration->schema.tables,
                   .store = &world->store,
                   .seats = &world->seats,
                   .report = report,
                   .watermarks = &world->watermarks},
    };
    snprintf(world->name, sizeof world->name, "%s", name);
}

static void free_world(amb_world_t *world) {
    amb_watermarks_free(&world->watermarks);
    amb_seats_free(&world->seats);
    amb_subscribers_free(&world->subscribers);
    amb_pose_history_free(&world->pose_history);
    amb_store_free(&world->store);
    amb_occluders_free(&world->occluders);
    free(world);
}

void amb_worlds_free(amb_worlds_t *worlds) {
    for (size_t i = 0; i < worlds->list.count; i++)
        free_world(worlds->list.items[i]);
    for (size_t i = 0; i < worlds->declarations.count; i++) {
        amb_kind_table_free(&worlds->declarations.items[i]->kinds);
        amb_occluders_free(&worlds->declarations.items[i]->occluders);
        free(worlds->declarations.items[i]);
    }
    amb_array_free(&worlds->list);
    amb_array_free(&worlds->histories.scratch);
    amb_array_free(&worlds->histories.freed);
    amb_array_free(&worlds->declarations);
    amb_schemas_free(&worlds->schemas);
    amb_map_free(&worlds->by_entity);
}

// Where the name is in the list, or would go.
static size_t index_of(const amb_worlds_t *worlds, const char *name) {
    size_t low = 0, high = worlds->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(worlds->list.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *name_or_first(const amb_worlds_t *worlds, const char *name) {
    return name ? name : worlds->declarations.items[0]->name;
}

amb_world_t *amb_worlds_find(const amb_worlds_t *worlds, const char *name) {
    name = name_or_first(worlds, name);
    size_t at = index_of(worlds, name);
    return at < worlds->list.count && strcmp(worlds->list.items[at]->name, name) == 0 ? worlds->list.items[at]
                                                                                      : NULL;
}

int amb_worlds_open(amb_worlds_t *worlds, const char *name, amb_world_t **world) {
    name = name_or_first(worlds, name);
    *world = amb_worlds_find(worlds, name);
    if (*world)
        return 0;
    amb_declaration_t *declaration = amb_is_name(name) ? amb_worlds_declaration(worlds, name) : NULL;
    if (!declaration) {
        amb_report_error(worlds->report, AMBIT_ENOTFOUND,
                         "\"%.80s\" is not a declared world or one of its instances", name);
        return AMBIT_ENOTFOUND;
    }
    if (amb_array_reserve(&worlds->list, worlds->list.count + 1))
        *world = malloc(sizeof **world);
    if (!*world)
        return amb_report_no_memory(worlds->report);
    init_world(*world, name, declaration, worlds);
    size_t at = index_of(worlds, name);
    memmove(worlds->list.items + at + 1, worlds->list.items + at,
            (worlds->list.count++ - at) * sizeof *world);
    worlds->list.items[at] = *world;
    return 0;
}

static bool is_unused(const amb_world_t *world) {
    return !world->store.by_id.count && !amb_store_has_changes(&world->store) &&
           !world->subscribers.list.count && !world->subscribers.events.count &&
           !world->seats.by_player.count && !world->seats.ended.count &&
           amb_watermarks_are_empty(&world->watermarks) &&
           amb_history_is_empty(&world->subscribers.history) && !world->pose_history.traces.count &&
           amb_occluders_are_empty(&world->occluders) && !world->references;
}

void amb_worlds_sweep(amb_worlds_t *worlds) {
    size_t remaining = 0;
    for (size_t i = 0; i < worlds->list.count; i++) {
        amb_world_t *world = worlds->list.items[i];
        if (!world->seats.by_player.count)
            amb_subscribers_close_idle(&world->subscribers);
        if (is_unused(world) && amb_is_name_pattern(world->declaration->name))
            free_world(world);
        else
            worlds->list.items[remaining++] = world;
    }
    worlds->list.count = remaining;
}

int amb_worlds_add_entity(amb_worlds_t *worlds, amb_world_t *world, uint64_t id, amb_slot_t parent,
                          const ambit_pose_t *pose, amb_slot_t *slot) {
    if (!id)
        return AMBIT_EINVAL;
    if (amb_worlds_of_entity(worlds, id))
        return AMBIT_EEXISTS;
    if (!amb_map_put_pointer(&worlds->by_entity, id, world))
        return AMBIT_ENOMEM;
    int error = amb_store_add(&world->store, id, parent, pose, slot);
    if (error)
        amb_map_remove(&worlds->by_entity, id);
    return error;
}

void amb_worlds_remove_entity(amb_worlds_t *worlds, amb_world_t *world, amb_slot_t top,
                              Amb__Link__Cause cause) {
    amb_store_t *store = &world->store;
    for (amb_slot_t child; (child = amb_store_first(store, AMB_BY_PARENT, top));)
        amb_worlds_remove_entity(worlds, world, child, cause);
    const amb_stored_entity_t *entity = amb_store_entity(store, top);
    if (entity->epoch > worlds->last_removed_epoch)
        worlds->last_removed_epoch = entity->epoch;
    amb_map_remove(&worlds->by_entity, entity->id);
    amb_store_remove(store, top, cause);
}

void amb_worlds_advance(amb_worlds_t *worlds, int64_t time_ns, int64_t previous_ns) {
    worlds->committed_ns = amb_tame_time(time_ns);
    int64_t advance_ns = previous_ns ? worlds->committed_ns - amb_tame_time(previous_ns) : 0;
    for (size_t i = 0; i < worlds->list.count; i++)
        amb_pose_history_advance(&worlds->list.items[i]->pose_history, time_ns, advance_ns);
}

// An entity that reuses an id must outrank the one that had the id, even if the epoch clock has not advanced.
void amb_worlds_prepare_commit(amb_worlds_t *worlds, uint64_t epoch) {
    uint64_t new_epoch = epoch > worlds->last_removed_epoch ? epoch : worlds->last_removed_epoch + 1;
    worlds->has_occluder_changes = false;
    for (size_t i = 0; i < worlds->list.count; i++)
        amb_store_prepare_commit(&worlds->list.items[i]->store, new_epoch);
    for (size_t i = 0; i < worlds->list.count; i++)
        amb_seats_note_positions(&worlds->list.items[i]->seats);
}

static void share_events(amb_world_t *world) {
    amb_queued_t event;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_queue_next(&world->subscribers.events, &cursor, &event));) {
        const amb_seat_t *seat = amb_seat_find(&world->seats, event.player);
        amb_subscribers_share_event(&world->subscribers, event, packed,
                                    seat && seat->connected ? &seat->gateway : NULL);
    }
}

void amb_world_publish(amb_world_t *world, amb_pose_batch_t *batch) {
    amb_seats_publish(&world->seats);
    share_events(world);
    amb_subscribers_publish(&world->subscribers, batch);
    amb_store_end_tick(&world->store);
}

static void validate_world(const amb_worlds_t *worlds, const amb_world_t *world) {
    assert(amb_name_covers(world->declaration->name, world->name));
    amb_store_validate(&world->store);
    amb_pose_history_validate(&world->pose_history);
    amb_subscribers_validate(&world->subscribers);
    amb_seats_validate(&world->seats);
    amb_watermarks_validate(&world->watermarks);
    amb_map_entry_t entity;
    for (size_t cursor = 0; amb_map_next(&world->store.by_id, &cursor, &entity);)
        assert(amb_worlds_of_entity(worlds, entity.key) == world);
}

void amb_worlds_validate(const amb_worlds_t *worlds) {
    size_t entities = 0;
    for (size_t i = 0; i < worlds->list.count; i++) {
        const amb_world_t *world = worlds->list.items[i];
        assert(!i || strcmp(worlds->list.items[i - 1]->name, world->name) < 0);
        validate_world(worlds, world);
        entities += world->store.by_id.count;
    }
    assert(entities == worlds->by_entity.count);
}

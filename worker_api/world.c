#include "worker_api/world.h"

#include <stdio.h>

// Its seats, inputs and trails have been freed by their owners.
static void free_world(amb_world_t *world) {
    for (size_t i = 0; i < world->feeds.count; i++)
        amb_feed_free(world->feeds.items[i]);
    amb_array_free(&world->feeds);
    amb_store_free(&world->store);
    amb_array_free(&world->events);
    amb_map_free(&world->seats);
    amb_array_free(&world->unsent);
    amb_map_free(&world->input_orders);
    amb_array_free(&world->reordering);
    amb_map_free(&world->entity_trails);
    amb_map_free(&world->seat_trails);
    free(world);
}

void amb_worlds_free(amb_worlds_t *worlds) {
    for (size_t i = 0; i < worlds->list.count; i++)
        free_world(worlds->list.items[i]);
    for (size_t i = 0; i < worlds->declarations.count; i++)
        free(worlds->declarations.items[i]);
    amb_array_free(&worlds->list);
    amb_array_free(&worlds->declarations);
    amb_map_free(&worlds->homes);
}

// Where the name is in the list, or would go.
static size_t place_of(const amb_worlds_t *worlds, const char *name) {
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
    size_t at = place_of(worlds, name);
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
    **world = (amb_world_t){.declaration = declaration, .store = amb_store_make(&declaration->terms)};
    snprintf((*world)->name, sizeof(*world)->name, "%s", name);
    size_t at = place_of(worlds, name);
    memmove(worlds->list.items + at + 1, worlds->list.items + at,
            (worlds->list.count++ - at) * sizeof *world);
    worlds->list.items[at] = *world;
    return 0;
}

static void close_idle_feeds(amb_world_t *world) {
    for (size_t i = world->feeds.count; i-- > 0;) {
        const amb_feed_t *feed = world->feeds.items[i];
        if (!feed->subscribed && !feed->resyncing && !feed->seats.count)
            amb_world_close_feed(world, feed->link);
    }
}

static bool is_empty(const amb_world_t *world) {
    return !world->store.by_id.count && !amb_store_has_changes(&world->store) && !world->feeds.count &&
           !world->events.count && !world->seats.count && !world->input_orders.count &&
           !world->entity_trails.count && !world->seat_trails.count;
}

void amb_worlds_sweep(amb_worlds_t *worlds) {
    size_t kept = 0;
    for (size_t i = 0; i < worlds->list.count; i++) {
        amb_world_t *world = worlds->list.items[i];
        if (!world->seats.count)
            close_idle_feeds(world);
        if (is_empty(world) && amb_is_name_pattern(world->declaration->name))
            free_world(world);
        else
            worlds->list.items[kept++] = world;
    }
    worlds->list.count = kept;
}

int amb_worlds_add_entity(amb_worlds_t *worlds, amb_world_t *world, uint64_t id, amb_slot_t parent,
                          const ambit_pose_t *pose, amb_slot_t *slot) {
    if (!id)
        return AMBIT_EINVAL;
    if (amb_worlds_home(worlds, id))
        return AMBIT_EEXISTS;
    if (!amb_map_put_pointer(&worlds->homes, id, world))
        return AMBIT_ENOMEM;
    int error = amb_store_add(&world->store, id, parent, pose, slot);
    if (error)
        amb_map_remove(&worlds->homes, id);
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
    amb_map_remove(&worlds->homes, entity->id);
    amb_store_remove(store, top, cause);
}

amb_feed_t *amb_world_feed(const amb_world_t *world, uint64_t gateway) {
    for (size_t i = 0; i < world->feeds.count; i++) {
        amb_feed_t *feed = world->feeds.items[i];
        if (feed->link->gateway == gateway && !feed->link->failed)
            return feed;
    }
    return NULL;
}

amb_feed_t *amb_world_open_feed(amb_world_t *world, amb_uplink_t *link) {
    for (size_t i = 0; i < world->feeds.count; i++)
        if (world->feeds.items[i]->link == link)
            return world->feeds.items[i];
    if (!amb_array_reserve(&world->feeds, world->feeds.count + 1)) {
        amb_uplink_fail_no_memory(link);
        return NULL;
    }
    amb_feed_t *feed = amb_feed_new(link, &world->store, world->name);
    if (feed)
        world->feeds.items[world->feeds.count++] = feed;
    return feed;
}

void amb_world_close_feed(amb_world_t *world, const amb_uplink_t *link) {
    for (size_t i = 0; i < world->feeds.count; i++) {
        if (world->feeds.items[i]->link == link) {
            amb_feed_free(world->feeds.items[i]);
            amb_array_erase(&world->feeds, i, 1);
            return;
        }
    }
}

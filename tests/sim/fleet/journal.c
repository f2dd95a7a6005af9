#include "tests/sim/fleet.h"
#include "tests/support/field_changes.h"

#define PROMISE(journal, id, condition, broken)                                                              \
    REQUIRE(condition, "player %" PRIu64 ", entity %" PRIu64 ": " broken, (journal)->player, (id))

const sighting_t *journal_find(const journal_t *journal, uint64_t id) {
    static const sighting_t never;
    uint64_t place = amb_map_get(&journal->places, id);
    return place ? &journal->sightings.items[place - 1] : &never;
}

static sighting_t *find_or_add(journal_t *journal, uint64_t id) {
    uint64_t place = amb_map_get(&journal->places, id);
    if (!place) {
        APPEND(&journal->sightings, (sighting_t){.id = id});
        place = journal->sightings.count;
        REQUIRE(amb_map_put(&journal->places, id, place), "the test ran out of memory");
    }
    return &journal->sightings.items[place - 1];
}

static void set_parent(journal_t *journal, uint64_t id, uint64_t parent) {
    uint64_t former = find_or_add(journal, id)->parent;
    if (former)
        find_or_add(journal, former)->children--;
    if (parent)
        find_or_add(journal, parent)->children++;
    find_or_add(journal, id)->parent = parent;
}

static void take_state(sighting_t *sighting, const ambit_client_event_t *event) {
    sighting->kind = event->wide_kind;
    sighting->flags = event->flags;
    sighting->pose = event->pose;
    sighting->time_ns = event->time_ns;
}

static void record_enter(journal_t *journal, const ambit_client_event_t *event) {
    sighting_t *sighting = find_or_add(journal, event->entity);
    PROMISE(journal, event->entity, !sighting->present, "entered twice");
    PROMISE(journal, event->entity, !event->parent || journal_find(journal, event->parent)->present,
            "entered before its parent");
    take_state(sighting, event);
    sighting->present = true;
    sighting->enters++;
    sighting->enter_order = journal->order;
    sighting->enter_poll = journal->poll;
    sighting->entered_ns = sighting->updated_ns = fleet.now_ns;
    journal->present++;
    set_parent(journal, event->entity, event->parent);
}

static void record_update(journal_t *journal, const ambit_client_event_t *event) {
    sighting_t *sighting = find_or_add(journal, event->entity);
    PROMISE(journal, event->entity, sighting->present, "was updated outside its stay");
    PROMISE(journal, event->entity, event->time_ns >= sighting->time_ns || fleet.clocks_are_wrong,
            "went back in time");
    take_state(sighting, event);
    sighting->updates++;
    sighting->updated_ns = fleet.now_ns;
    if (event->parent == sighting->parent)
        return;
    sighting->adoption_poll = journal->poll;
    APPEND(&journal->adopted, event->entity);
    set_parent(journal, event->entity, event->parent);
}

// An unread update shows the entity's latest state, so it may name a parent whose stay has yet to begin.
static bool has_settled_child(const journal_t *journal, uint64_t id) {
    for (size_t i = 0; i < journal->sightings.count; i++)
        if (journal->sightings.items[i].parent == id &&
            journal->sightings.items[i].adoption_poll != journal->poll)
            return true;
    return false;
}

static void record_leave(journal_t *journal, const ambit_client_event_t *event) {
    sighting_t *sighting = find_or_add(journal, event->entity);
    PROMISE(journal, event->entity, sighting->present, "left without having entered");
    PROMISE(journal, event->entity, !sighting->children || !has_settled_child(journal, event->entity),
            "left before its child");
    PROMISE(journal, event->entity, event->cause, "left without a cause");
    sighting->pose = event->pose;
    sighting->present = false;
    sighting->leaves++;
    sighting->cause = event->cause;
    sighting->leave_order = journal->order;
    sighting->leave_poll = journal->poll;
    sighting->left_ns = fleet.now_ns;
    journal->present--;
    set_parent(journal, event->entity, 0);
}

static void check_changes(journal_t *journal, const ambit_client_event_t *event) {
    uint64_t key = amb_mix64(event->entity) + event->number, place = amb_map_get(&journal->fields, key);
    ambit_client_event_t old = {0};
    if (place && journal->news.items[place - 1].order > journal_find(journal, event->entity)->enter_order)
        old = journal->news.items[place - 1].event;
    PROMISE(journal, event->entity, (event->change_count > 0) == (event->data != NULL),
            "had a field without changes, or changes without a field");
    PROMISE(journal, event->entity,
            !event->data || changes_explain(old.data, old.data_size, event->data, event->data_size,
                                            event->changes, event->change_count),
            "had a field that differs outside its changes");
    REQUIRE(amb_map_put(&journal->fields, key, journal->news.count + 1), "the test ran out of memory");
}

static void record_news(journal_t *journal, const ambit_client_event_t *event) {
    bool needs_entity =
        event->type == AMBIT_CLIENT_FIELD || (event->type == AMBIT_CLIENT_EVENT && event->entity);
    PROMISE(journal, event->entity, !needs_entity || journal_find(journal, event->entity)->present,
            "had a field or an event outside its stay");
    if (event->type == AMBIT_CLIENT_FIELD)
        check_changes(journal, event);
    client_news_t news = {*event, journal->order, journal->poll, fleet.now_ns};
    if (event->changes)
        news.event.changes = copy_bytes(event->changes, event->change_count * sizeof *event->changes);
    news.event.data = copy_bytes(event->data, event->data_size);
    news.event.text = event->text ? copy_bytes(event->text, strlen(event->text)) : NULL;
    APPEND(&journal->news, news);
    journal->closed = event->type == AMBIT_CLIENT_CLOSED;
}

void journal_record(journal_t *journal, const ambit_client_event_t *event) {
    PROMISE(journal, event->entity, !journal->closed, "an event followed CLOSED");
    journal->order++;
    if (event->type == AMBIT_CLIENT_ENTER)
        record_enter(journal, event);
    else if (event->type == AMBIT_CLIENT_UPDATE)
        record_update(journal, event);
    else if (event->type == AMBIT_CLIENT_LEAVE)
        record_leave(journal, event);
    else if (event->type == AMBIT_CLIENT_SNAPSHOT)
        journal->snapshots++;
    else
        record_news(journal, event);
}

void journal_end_poll(journal_t *journal, const ambit_client_t *client) {
    for (size_t i = 0; i < journal->adopted.count; i++) {
        const sighting_t *child = journal_find(journal, journal->adopted.items[i]);
        PROMISE(journal, child->id, !child->parent || journal_find(journal, child->parent)->present,
                "has a parent that is not in view");
    }
    journal->adopted.count = 0;
    journal->poll++;
    REQUIRE(journal->closed || ambit_client_entity_count(client) == journal->present,
            "player %" PRIu64 " holds %zu entities, but its events add up to %zu", journal->player,
            ambit_client_entity_count(client), journal->present);
}

void journal_free(journal_t *journal) {
    for (size_t i = 0; i < journal->news.count; i++) {
        free((void *)journal->news.items[i].event.data);
        free((void *)journal->news.items[i].event.text);
        free((void *)journal->news.items[i].event.changes);
    }
    amb_array_free(&journal->news);
    amb_array_free(&journal->sightings);
    amb_array_free(&journal->adopted);
    amb_map_free(&journal->places);
    amb_map_free(&journal->fields);
}

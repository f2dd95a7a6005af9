// The long lists are written as text: a tree of a city's entities would hold up a tick. Names need no
// escaping, because the core accepts only letters, digits and _-./ in them.
#include "gateway/http/inspection.h"

#include "base/tally.h"
#include "gateway/core/inspect/contents.h"
#include "gateway/http/map_occluders.h"
#include "gateway/http/map_window.h"

#include <inttypes.h>

enum { MAX_WORLDS = 256, MAX_ENTITIES = 16000, MAX_REGIONS = 8000, MAX_CLIENTS = 4000, MAX_VIEW = 65536 };
enum { MAX_KINDS = 12 };

typedef struct drawing {
    response_t *out;
    surveyed_world_t world;
    plane_t plane;
    rectangle_t window, bounds;
    size_t entities, regions, clients; // in the window
    size_t all_regions;
    amb_map_t worker_places; // by mark, plus 1
    amb_tally_t kinds;       // the entities in the window, by the address of their kind's name
} drawing_t;

static rectangle_t place_of(const drawing_t *drawing, const surveyed_entity_t *entity) {
    return project_box(drawing->plane, (ambit_box_t){entity->absolute, entity->absolute});
}

static rectangle_t reach_of(const drawing_t *drawing, const surveyed_client_t *client) {
    rectangle_t reach = EMPTY_RECTANGLE;
    for (uint32_t at = 0; at < client->focus_count; at++)
        reach = rectangle_join(reach, project_shape(drawing->plane, &client->foci[at].shape));
    return reach;
}

static void measure(drawing_t *drawing) {
    const instance_t *instance = drawing->world.instance;
    drawing->bounds = EMPTY_RECTANGLE;
    surveyed_entity_t entity;
    for (size_t cursor = 0; survey_next_entity(instance, &cursor, &entity);) {
        drawing->bounds = rectangle_join(drawing->bounds, place_of(drawing, &entity));
        if (!rectangles_meet(drawing->window, place_of(drawing, &entity)))
            continue;
        drawing->entities++;
        amb_tally_add(&drawing->kinds, contents_name_kind(instance, entity.kind));
    }
    surveyed_client_t client;
    for (size_t cursor = 0; survey_next_client(instance, &cursor, &client);) {
        drawing->bounds = rectangle_join(drawing->bounds, reach_of(drawing, &client));
        drawing->clients += rectangles_meet(drawing->window, reach_of(drawing, &client));
    }
    surveyed_region_t region;
    for (size_t cursor = 0; survey_next_region(instance, &cursor, &region); drawing->all_regions++)
        drawing->regions += rectangles_meet(drawing->window, project_box(drawing->plane, region.bounds));
}

// Items are written with a comma after them; the last one's gives way.
static void end_list(response_t *out) {
    if (out->body.count && out->body.items[out->body.count - 1] == ',')
        out->body.count--;
    response_append(out, "],");
}

static void write_rectangle(response_t *out, const char *key, rectangle_t sides) {
    if (sides.left <= sides.right)
        response_append(out, "\"%s\":[%.17g,%.17g,%.17g,%.17g],", key, sides.left, sides.top, sides.right,
                        sides.bottom);
}

static void write_workers(drawing_t *drawing) {
    response_append(drawing->out, "\"workers\":[");
    surveyed_worker_t worker;
    for (size_t cursor = 0; survey_next_worker(drawing->world.instance, &cursor, &worker);) {
        if (!amb_map_put(&drawing->worker_places, (uintptr_t)worker.mark, cursor))
            drawing->out->failed = true;
        response_append(drawing->out, "{\"name\":\"%s\",\"entities\":%zu},", worker.name, worker.entities);
    }
    end_list(drawing->out);
}

static void write_kinds(drawing_t *drawing) {
    response_append(drawing->out, "\"kinds\":[");
    const char *name;
    for (size_t listed = 0, count;
         listed < MAX_KINDS && (name = amb_tally_take_most(&drawing->kinds, &count)); listed++)
        response_append(drawing->out, "{\"name\":\"%s\",\"entities\":%zu},", name, count);
    end_list(drawing->out);
}

static void write_regions(const drawing_t *drawing) {
    const rectangle_t *window = &drawing->window;
    response_append(drawing->out, "\"regions\":[");
    surveyed_region_t region;
    for (size_t cursor = 0; survey_next_region(drawing->world.instance, &cursor, &region);) {
        rectangle_t sides = project_box(drawing->plane, region.bounds);
        if (rectangles_meet(*window, sides) && is_sampled(cursor, drawing->regions, MAX_REGIONS))
            response_append(drawing->out, "[%d,%d,%d,%d,%u,%u],", steps_across(window, sides.left),
                            steps_down(window, sides.top), steps_across(window, sides.right),
                            steps_down(window, sides.bottom), region.entities, region.foci);
    }
    end_list(drawing->out);
}

static void write_entity(const drawing_t *drawing, const surveyed_entity_t *entity) {
    rectangle_t place = place_of(drawing, entity);
    response_append(drawing->out, "[\"%" PRIu64 "\",%d,%d,%d],", entity->id,
                    steps_across(&drawing->window, place.left), steps_down(&drawing->window, place.top),
                    (int)amb_map_get(&drawing->worker_places, (uintptr_t)entity->worker_mark) - 1);
}

static void write_entities(const drawing_t *drawing) {
    response_append(drawing->out, "\"entities\":[");
    surveyed_entity_t entity;
    for (size_t cursor = 0; survey_next_entity(drawing->world.instance, &cursor, &entity);)
        if (rectangles_meet(drawing->window, place_of(drawing, &entity)) &&
            is_sampled(entity.id, drawing->entities, MAX_ENTITIES))
            write_entity(drawing, &entity);
    end_list(drawing->out);
}

// A disc has three numbers, a box four, and a cone six: a disc's, its axis in the plane, and its half-angle.
static void write_focus(const drawing_t *drawing, const surveyed_focus_t *focus) {
    rectangle_t core = project_box(drawing->plane, focus->shape.core),
                axis = project_box(drawing->plane, (ambit_box_t){focus->axis, focus->axis});
    if (focus->half_angle_rad > 0)
        response_append(drawing->out, "[%.15g,%.15g,%.9g,%.6g,%.6g,%.6g],", core.left, core.top,
                        focus->shape.radius_m, axis.left, axis.top, focus->half_angle_rad);
    else if (shape_is_disc(&focus->shape))
        response_append(drawing->out, "[%.15g,%.15g,%.9g],", core.left, core.top, focus->shape.radius_m);
    else
        response_append(drawing->out, "[%.15g,%.15g,%.15g,%.15g],", core.left, core.top, core.right,
                        core.bottom);
}

// Leaves the object open.
static void write_client(const drawing_t *drawing, const surveyed_client_t *client) {
    response_append(drawing->out, "{\"player\":\"%" PRIu64 "\",\"foci\":[", client->player);
    for (uint32_t at = 0; at < client->focus_count; at++)
        write_focus(drawing, &client->foci[at]);
    end_list(drawing->out);
    response_append(drawing->out, "\"visible\":%u", client->visible);
}

static void write_clients(const drawing_t *drawing) {
    response_append(drawing->out, "\"clients\":[");
    surveyed_client_t client;
    for (size_t cursor = 0; survey_next_client(drawing->world.instance, &cursor, &client);)
        if (rectangles_meet(drawing->window, reach_of(drawing, &client)) &&
            is_sampled(client.player, drawing->clients, MAX_CLIENTS)) {
            write_client(drawing, &client);
            response_append(drawing->out, "},");
        }
    end_list(drawing->out);
}

static void write_counts(const drawing_t *drawing, const surveyed_client_t *client) {
    const rectangle_t *window = &drawing->window;
    response_append(drawing->out, "\"counts\":[");
    surveyed_count_t count;
    uint64_t total = 0;
    for (size_t cursor = 0, written = 0; survey_next_count(client->client, &cursor, &count);
         total += count.count) {
        rectangle_t sides = project_box(drawing->plane, count.cell);
        if (rectangles_meet(*window, sides) && written++ < MAX_VIEW)
            response_append(drawing->out, "[%d,%d,%d,%d,%" PRIu64 "],", steps_across(window, sides.left),
                            steps_down(window, sides.top), steps_across(window, sides.right),
                            steps_down(window, sides.bottom), count.count);
    }
    end_list(drawing->out);
    response_append(drawing->out, "\"counted\":%" PRIu64 ",", total);
}

static void write_picked(const drawing_t *drawing, const surveyed_client_t *client) {
    response_append(drawing->out, "\"picked\":");
    write_client(drawing, client);
    response_append(drawing->out, ",\"ranges\":[");
    surveyed_focus_t range;
    for (size_t cursor = 0; survey_next_range(client->client, &cursor, &range);)
        write_focus(drawing, &range);
    end_list(drawing->out);
    if (client->gets_counts)
        write_counts(drawing, client);
    response_append(drawing->out, "\"view\":[");
    surveyed_entity_t entity;
    for (size_t cursor = 0, count = 0;
         count < MAX_VIEW && survey_next_in_view(client->client, &cursor, &entity);)
        if (rectangles_meet(drawing->window, place_of(drawing, &entity))) {
            write_entity(drawing, &entity);
            count++;
        }
    end_list(drawing->out);
    response_append(drawing->out, "\"avatar\":\"%" PRIu64 "\",\"transport\":\"%s\",\"round_trip\":%.6f},",
                    client->avatar, client->transport, client->round_trip_s);
}

static void write_world(drawing_t *drawing, uint64_t player, const surveyed_client_t *picked) {
    char grid[AMBIT_GRID_TEXT_BYTES];
    measure(drawing);
    response_append(drawing->out, "\"world\":\"%s\",\"grid\":\"%s\",", drawing->world.name,
                    ambit_grid_format(&drawing->world.settings->grid, grid, sizeof grid));
    response_append(drawing->out,
                    "\"in_window\":{\"entities\":%zu,\"regions\":%zu,\"clients\":%zu,\"occluders\":%zu},",
                    drawing->entities, drawing->regions, drawing->clients,
                    map_count_occluders(drawing->world.instance, drawing->plane, drawing->window));
    response_append(drawing->out, "\"in_world\":{\"entities\":%zu,\"regions\":%zu,\"clients\":%zu},",
                    drawing->world.entities, drawing->all_regions, drawing->world.clients);
    surveyed_neighbours_t players = survey_neighbours(drawing->world.instance, player);
    if (players.next)
        response_append(drawing->out, "\"previous_player\":\"%" PRIu64 "\",\"next_player\":\"%" PRIu64 "\",",
                        players.previous, players.next);
    write_rectangle(drawing->out, "bounds", drawing->bounds);
    write_workers(drawing);
    write_kinds(drawing);
    write_regions(drawing);
    map_write_occluders(drawing->out, drawing->world.instance, drawing->plane, drawing->window);
    write_entities(drawing);
    write_clients(drawing);
    if (picked)
        write_picked(drawing, picked);
    amb_map_free(&drawing->worker_places);
    amb_map_free(&drawing->kinds);
}

// Also chooses the one to draw: that of this name, if it is there. Without a name, the one with the most
// clients.
static void write_worlds(const gateway_t *gateway, const char *name, drawing_t *drawing) {
    response_append(drawing->out, "\"worlds\":[");
    surveyed_world_t world, named = {0};
    for (size_t cursor = 0; survey_next_world(gateway, &cursor, &world);) {
        if (name && strcmp(name, world.name) == 0)
            named = world;
        if (!drawing->world.instance || world.clients > drawing->world.clients)
            drawing->world = world;
        if (cursor <= MAX_WORLDS)
            response_append(drawing->out, "\"%s\",", world.name);
    }
    end_list(drawing->out);
    if (name)
        drawing->world = named;
}

void map_answer(const gateway_t *gateway, const request_t *request, response_t *response) {
    drawing_t drawing = {.out = response, .plane = plane_named(request_parameter(request, "plane"))};
    const char *window = request_parameter(request, "window"),
               *player_text = request_parameter(request, "player");
    uint64_t player = 0;
    if (drawing.plane == PLANES || !window || !rectangle_parse(window, &drawing.window) ||
        (player_text && !parse_digits(player_text, &player))) {
        respond_error(
            response, 400,
            "ask like /v1/map?window=LEFT,TOP,RIGHT,BOTTOM, and optionally with plane=top, front or side, "
            "world=NAME, player=ID and follow=1");
        return;
    }
    surveyed_client_t picked;
    bool has_picked = player && survey_client(survey_find_player(gateway, player), &picked);
    if (has_picked && picked.focus_count && request_parameter(request, "follow"))
        drawing.window =
            rectangle_centered_on(drawing.window, project_box(drawing.plane, picked.foci[0].shape.core));

    respond_bytes(response, 200, "application/json", "{", 1);
    write_worlds(gateway, has_picked ? picked.world : request_parameter(request, "world"), &drawing);
    write_rectangle(response, "window", drawing.window);
    if (drawing.world.instance)
        write_world(&drawing, player, has_picked ? &picked : NULL);
    response_append(response, "\"steps\":%d}\n", WINDOW_STEPS);
}

#include "tools/watch/scene.h"

#include "tools/cli/numbers.h"
#include "tools/watch/names.h"

#include <inttypes.h>
#include <math.h>

ambit_vec3_t focus_center(const ambit_focus_t *focus) {
    ambit_vec3_t min = focus->box.min, max = focus->box.max;
    if (focus->kind != AMBIT_FOCUS_BOX)
        return focus->center;
    return (ambit_vec3_t){(min.x + max.x) / 2, (min.y + max.y) / 2, (min.z + max.z) / 2};
}

double focus_radius_m(const ambit_focus_t *focus) {
    ambit_vec3_t min = focus->box.min, max = focus->box.max;
    if (focus->kind != AMBIT_FOCUS_BOX)
        return focus->radius_m;
    return hypot(hypot(max.x - min.x, max.y - min.y), max.z - min.z) / 2;
}

static int by_id(const void *left, const void *right) {
    uint64_t a = ((const scene_entity_t *)left)->id, b = ((const scene_entity_t *)right)->id;
    return (a > b) - (a < b);
}

static void finish(scene_t *scene, const ambit_client_t *client, size_t count) {
    scene->entities.count = count;
    scene->complete = ambit_client_view_is_complete(client);
    if (count)
        qsort(scene->entities.items, count, sizeof(scene_entity_t), by_id);
}

int scene_take_latest(scene_t *scene, const ambit_client_t *client, const ambit_focus_t *focus) {
    size_t count = ambit_client_entity_count(client);
    if (!amb_array_reserve(&scene->entities, count) || !amb_array_reserve(&scene->ids, count))
        return AMBIT_ENOMEM;
    int error = ambit_client_poses(client, scene->ids.items, NULL, count);
    if (error < 0)
        return error;
    scene->is_frame = false;
    if (focus->kind != AMBIT_FOCUS_FOLLOW)
        scene->center = focus_center(focus);
    for (size_t i = 0; i < count; i++) {
        ambit_client_entity_t entity = {.size = sizeof entity};
        ambit_client_get_entity(client, scene->ids.items[i], &entity);
        scene->entities.items[i] = (scene_entity_t){
            .id = entity.id, .pose = entity.absolute, .kind = entity.wide_kind, .resting = entity.resting};
        if (entity.time_ns > scene->time_ns)
            scene->time_ns = entity.time_ns;
        if (entity.id == focus->entity)
            scene->center = entity.absolute.position;
    }
    finish(scene, client, count);
    return 0;
}

int scene_take_frame(scene_t *scene, ambit_client_t *client, const ambit_focus_t *focus) {
    ambit_camera_t camera = {.size = sizeof camera,
                             .want_absolute = true,
                             .entity = focus->entity,
                             .position = focus_center(focus)};
    ambit_client_frame_t frame = {.size = sizeof frame};
    int error = ambit_client_draw(client, &camera, &frame);
    if (error < 0)
        return error;
    if (!amb_array_reserve(&scene->entities, frame.count))
        return AMBIT_ENOMEM;
    scene->is_frame = true;
    scene->has_early = false;
    scene->time_ns = frame.time_ns;
    scene->center = frame.camera;
    scene->origin = frame.origin;
    for (size_t i = 0; i < frame.count; i++) {
        ambit_client_entity_t entity = {.size = sizeof entity};
        ambit_client_get_entity(client, frame.ids[i], &entity);
        scene->entities.items[i] = (scene_entity_t){.id = frame.ids[i],
                                                    .pose = frame.absolute[i],
                                                    .render = frame.render[i].position,
                                                    .kind = frame.wide_kinds[i],
                                                    .resting = entity.resting};
        scene->has_early |= !entity.resting && frame.times_ns[i] > frame.time_ns;
    }
    finish(scene, client, frame.count);
    return 0;
}

// Not with Jansson, whose integers stop at 2^63 and whose doubles are not the shortest.
static void print_point(FILE *out, const char *key, double x, double y, double z) {
    fprintf(out, ", \"%s\": [%s, %s, %s]", key, exact_text(x).text, exact_text(y).text, exact_text(z).text);
}

static void print_names(const ambit_client_t *client, const scene_entity_t *entity, FILE *out) {
    const char *name = name_of_kind(client, entity->kind), *separator = "";
    if (!name)
        return;
    fprintf(out, ", \"kind_name\": \"%s\", \"fields\": {", name);
    amb_buffer_t json = {0};
    for (uint32_t index = 0; index < FIELD_INDICES; index++)
        if ((name = name_of_field(client, entity->id, entity->kind, index, &json))) {
            fprintf(out, "%s\"%s\": %s", separator, name, (const char *)json.items);
            separator = ", ";
        }
    amb_array_free(&json);
    fputc('}', out);
}

void scene_print_json(const scene_t *scene, const ambit_client_t *client, bool details, FILE *out) {
    fputs("{\"entities\": [", out);
    for (size_t i = 0; i < scene->entities.count; i++) {
        const scene_entity_t *entity = &scene->entities.items[i];
        const float *turn = entity->pose.rotation;
        fprintf(out, "%s{\"id\": %" PRIu64, i ? ", " : "", entity->id);
        print_point(out, "position", entity->pose.position.x, entity->pose.position.y,
                    entity->pose.position.z);
        if (scene->is_frame)
            print_point(out, "render", entity->render.x, entity->render.y, entity->render.z);
        if (details)
            fprintf(out, ", \"kind\": %u, \"rotation\": [%.9g, %.9g, %.9g, %.9g]", entity->kind, turn[0],
                    turn[1], turn[2], turn[3]);
        if (details)
            print_names(client, entity, out);
        fputc('}', out);
    }
    fputc(']', out);
    if (scene->is_frame)
        print_point(out, "origin", scene->origin.x, scene->origin.y, scene->origin.z);
    fprintf(out, ", \"time_ns\": %" PRId64 ", \"complete\": %s}\n", scene->time_ns,
            scene->complete ? "true" : "false");
}

void scene_free(scene_t *scene) {
    amb_array_free(&scene->entities);
    amb_array_free(&scene->ids);
}

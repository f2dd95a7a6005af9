// What the game says about a world, from its options to the Declare message.
#include "worker_api/worlds/worlds.h"

#include "grid/vec3.h"
#include "proto/kind_table_message.h"

#include <float.h>
#include <stdio.h>

static int check(amb_report_t *report, const ambit_worker_world_t *options) {
    const char *name = options->name ? options->name : "";
    char text[AMBIT_GRID_TEXT_BYTES];
    if (!amb_is_name(name) && !amb_is_name_pattern(name))
        return amb_report_error(
            report, AMBIT_EINVAL,
            "world \"%.80s\": a name is 1 to 63 letters, digits and _-./, or NAME/* for every instance",
            name);
    if (options->grid && !ambit_grid_is_valid(options->grid))
        return amb_report_error(report, AMBIT_EINVAL,
                                "world %s: the grid (%s) must be finite, with edges above 0", name,
                                ambit_grid_format(options->grid, text, sizeof text));
    if ((unsigned)options->profile > AMBIT_PROFILE_COMPACT ||
        (unsigned)options->rotation > AMBIT_ROTATION_QUATERNION)
        return amb_report_error(report, AMBIT_EINVAL, "world %s: profile %d or rotation %d does not exist",
                                name, (int)options->profile, (int)options->rotation);
    if (options->area && !amb_box_is_ordered(options->area))
        return amb_report_error(report, AMBIT_EINVAL, "world %s: the area holds NaN, or a min above its max",
                                name);
    return 0;
}

amb_declaration_t *amb_worlds_declaration(const amb_worlds_t *worlds, const char *name) {
    amb_declaration_t *pattern = NULL;
    for (size_t i = 0; i < worlds->declarations.count; i++) {
        amb_declaration_t *declaration = worlds->declarations.items[i];
        if (strcmp(declaration->name, name) == 0)
            return declaration;
        if (amb_name_covers(declaration->name, name))
            pattern = declaration;
    }
    return pattern;
}

static amb_declaration_t make_declaration(const ambit_worker_world_t *options) {
    // Until a gateway sends its grid, use one that holds every position.
    ambit_grid_t grid = options->grid ? *options->grid : ambit_grid_uniform(DBL_MAX, true);
    amb_declaration_t declaration = {.grid = grid,
                                     .has_grid = options->grid != NULL,
                                     .profile = options->profile,
                                     .rotation = options->rotation,
                                     .terms = {grid, options->profile, options->rotation, DBL_MAX}};
    snprintf(declaration.name, sizeof declaration.name, "%s", options->name);
    return declaration;
}

static int add_declaration(amb_worlds_t *worlds, const ambit_worker_world_t *options) {
    if (worlds->declarations.count == AMB_MAX_DECLARATIONS)
        return amb_report_error(worlds->report, AMBIT_ELIMIT,
                                "world %s is past the limit of %d declarations; declare instances as NAME/*",
                                options->name, AMB_MAX_DECLARATIONS);
    amb_declared_schema_t schema = {0};
    int error =
        options->schema ? amb_schemas_add(&worlds->schemas, options->schema, worlds->report, &schema) : 0;
    if (error)
        return error;
    amb_declaration_t *declaration = malloc(sizeof *declaration);
    if (!declaration || !amb_array_push(&worlds->declarations, declaration)) {
        free(declaration);
        return amb_report_no_memory(worlds->report);
    }
    *declaration = make_declaration(options);
    declaration->schema = schema;
    if (amb_is_name_pattern(options->name))
        return 0;
    amb_world_t *world;
    error = amb_worlds_open(worlds, options->name, &world);
    if (error) {
        free(worlds->declarations.items[--worlds->declarations.count]);
        return error;
    }
    world->declaration = declaration; // the world may have been opened under a NAME/* declaration
    world->router.schema = schema.tables;
    return 0;
}

int amb_worlds_declare(amb_worlds_t *worlds, const ambit_worker_world_t *options) {
    int error = check(worlds->report, options);
    if (error)
        return error;
    amb_declaration_t *declaration = amb_worlds_declaration(worlds, options->name);
    if (!declaration || strcmp(declaration->name, options->name) != 0) {
        error = add_declaration(worlds, options);
        if (error)
            return error;
        declaration = worlds->declarations.items[worlds->declarations.count - 1];
    }
    declaration->has_area = options->area != NULL;
    if (options->area)
        declaration->area = *options->area;
    return 0;
}

typedef struct declaration_message {
    Amb__Link__Declaration message;
    amb_grid_message_t grid;
    amb_box_message_t area;
    amb_kind_messages_t *kinds;
} declaration_message_t;

// False without memory.
static bool to_message(amb_declaration_t *declaration, declaration_message_t *out) {
    out->message = (Amb__Link__Declaration)AMB__LINK__DECLARATION__INIT;
    out->message.world = declaration->name;
    out->message.schema = declaration->schema.number;
    out->message.profile = (Amb__Link__Profile)declaration->profile;
    out->message.rotation = (Amb__Link__Rotation)declaration->rotation;
    if (declaration->has_grid) {
        amb_grid_to_message(&declaration->grid, &out->grid);
        out->grid.message.n_exact_edge = out->grid.message.n_exact_offset = out->grid.message.fingerprint = 0;
        out->message.grid = &out->grid.message;
    }
    if (declaration->has_area) {
        amb_box_to_message(&declaration->area, &out->area);
        out->message.area = &out->area.message;
    }
    if (!declaration->kinds.sets.count)
        return true;
    out->kinds =
        amb_kind_table_to_messages(&declaration->kinds, &out->message.n_kind_rules, &out->message.kind_rules);
    return out->kinds != NULL;
}

void amb_worlds_send_declarations(const amb_worlds_t *worlds, amb_link_t *link) {
    Amb__Link__Declare declare = AMB__LINK__DECLARE__INIT;
    ProtobufCBinaryData descriptors[AMB_MAX_WORKER_SCHEMAS];
    for (declare.schemas = descriptors; declare.n_schemas < worlds->schemas.count; declare.n_schemas++) {
        const amb_buffer_t *descriptor = &worlds->schemas.items[declare.n_schemas].tables->descriptor;
        descriptors[declare.n_schemas] = (ProtobufCBinaryData){descriptor->count, descriptor->items};
    }
    declare.stage = worlds->stage;
    declare.n_worlds = worlds->declarations.count;
    declare.worlds = calloc(declare.n_worlds, sizeof *declare.worlds);
    declaration_message_t *messages = calloc(declare.n_worlds, sizeof *messages);
    size_t made = 0;
    for (; declare.worlds && messages && made < declare.n_worlds &&
           to_message(worlds->declarations.items[made], &messages[made]);
         made++)
        declare.worlds[made] = &messages[made].message;
    if (made == declare.n_worlds)
        amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_DECLARE, &declare);
    else
        amb_link_fail_no_memory(link);
    while (made)
        free(messages[--made].kinds);
    free(declare.worlds);
    free(messages);
}

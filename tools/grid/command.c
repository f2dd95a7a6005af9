// `ambit grid`: makes a grid from the options and asks it one question, or hands over to the batch mode.
#include "tools/cli/arguments.h"
#include "tools/cli/messages.h"
#include "tools/cli/numbers.h"
#include "tools/commands.h"
#include "tools/grid/batch.h"
#include "tools/grid/describe.h"

#include <math.h>

typedef struct call {
    const char *edge, *offset, *snap, *grid;
    bool volumetric, centered;
    double at[3], radius_m, box[6];
    const char *key, *compare;
    bool batch;
} call_t;

static bool parse_call(call_t *call, int argc, char **argv, int *status) {
    const option_spec_t options[] = {
        {"edge", "M|X,Y,Z", "a region's edge in metres (64)", .text = &call->edge},
        {"offset", "M|X,Y,Z", "where region 0 begins (0)", .text = &call->offset},
        {"volumetric", NULL, "regions are boxes, not columns", .flag = &call->volumetric},
        {"snap-cell", "M|X,Y,Z", "fit the edge evenly into the game's own cell of this size",
         .text = &call->snap},
        {"snap-centered", NULL, "with --snap-cell: the game's cell 0 is centred on the origin",
         .flag = &call->centered},
        {"grid", "TEXT", "instead of those five, a grid as logs print it", .text = &call->grid},
        {"at", "X,Y,Z", "show the region that holds this position", .number = call->at, .count = 3},
        {"radius", "M", "with --at: list the regions within this distance", .number = &call->radius_m},
        {"box", "X0,Y0,Z0,X1,Y1,Z1", "list the regions that this box touches", .number = call->box,
         .count = 6},
        {"key", "HEX", "show the region with this key", .text = &call->key},
        {"compare", "TEXT", "say whether another grid matches; status 1 if not", .text = &call->compare},
        {"batch", NULL, "answer the queries below, one a line, from standard input", .flag = &call->batch},
        {0},
    };
    const command_spec_t command = {
        .usage = "ambit grid [OPTION]...",
        .description = "Works out region keys and bounds. Asked nothing, it shows the grid, its fingerprint "
                       "and its reach.",
        .examples = "  ambit grid --at 100,0,-30\n"
                    "  ambit grid --edge 32 --volumetric --at 6378137,0,0 --radius 50\n"
                    "  ambit grid --compare 'planar edge=64.0004'\n"
                    "  echo 'region 64 64 64 0 0 0 1 100 0 -30' | ambit grid --batch",
        .options = options,
    };
    bool proceed = arguments_parse(&command, argc, argv, status);
    if (!proceed && !*status)
        grid_batch_print_help();
    return proceed;
}

// Leaves *axes alone if the option was not given.
static int read_axes(const char *option, const char *text, ambit_vec3_t *axes) {
    double values[3];
    if (!text)
        return 0;
    if (parse_numbers(text, values, 1))
        *axes = (ambit_vec3_t){values[0], values[0], values[0]};
    else if (parse_numbers(text, values, 3))
        *axes = (ambit_vec3_t){values[0], values[1], values[2]};
    else
        return wrong_call("--%s takes one finite number, or three as X,Y,Z, not '%s'", option, text);
    return 0;
}

static int read_grid_text(const char *option, const char *text, ambit_grid_t *grid) {
    if (!ambit_grid_parse(text, grid))
        return 0;
    return wrong_call(
        "--%s is '%s' but must be like 'planar edge=64' or 'volumetric edge=8,4,8 offset=0,2,0', "
        "with finite numbers and edges above zero",
        option, text);
}

static int snap_grid(const call_t *call, ambit_grid_t *grid) {
    ambit_vec3_t game_cell = {0, 0, 0};
    if (read_axes("snap-cell", call->snap, &game_cell))
        return EXIT_WRONG_CALL;
    if (call->offset || grid->edge.x != grid->edge.y || grid->edge.x != grid->edge.z)
        return wrong_call(
            "--snap-cell works out the offset and each axis's edge; give one --edge and no --offset");
    if (game_cell.x < 0 || game_cell.y < 0 || game_cell.z < 0)
        return wrong_call("--snap-cell is %s but must not be negative; 0 leaves an axis alone", call->snap);
    *grid = ambit_grid_resolve(grid->edge.x, grid->planar, game_cell, call->centered);
    return ambit_grid_is_valid(grid)
               ? 0
               : wrong_call("--snap-cell %s with this --edge gives no usable grid", call->snap);
}

static bool has_grid_options(const call_t *call) {
    return call->edge || call->offset || call->snap || call->volumetric || call->centered;
}

static int make_grid(const call_t *call, ambit_grid_t *grid) {
    *grid = ambit_grid_uniform(64, !call->volumetric);
    if (call->grid && has_grid_options(call))
        return wrong_call("--grid gives the whole grid; leave out the other options that describe one");
    if (call->grid)
        return read_grid_text("grid", call->grid, grid);
    if (call->centered && !call->snap)
        return wrong_call("--snap-centered needs --snap-cell");
    if (read_axes("edge", call->edge, &grid->edge) || read_axes("offset", call->offset, &grid->offset))
        return EXIT_WRONG_CALL;
    if (!ambit_grid_is_valid(grid))
        return wrong_call("--edge is %s but must be above zero", call->edge);
    return call->snap ? snap_grid(call, grid) : 0;
}

static int check_question(const call_t *call) {
    int questions = !isnan(call->at[0]) + !isnan(call->box[0]) + !!call->key + !!call->compare + call->batch;
    if (questions > 1)
        return wrong_call("give only one of --at, --box, --key, --compare and --batch");
    if (!isnan(call->radius_m) && isnan(call->at[0]))
        return wrong_call("--radius needs --at");
    if (call->radius_m < 0)
        return wrong_call("--radius is %.15g but must not be negative", call->radius_m);
    if (call->batch && (call->grid || has_grid_options(call)))
        return wrong_call("with --batch each query names its own grid; leave out the other options");
    return 0;
}

static ambit_vec3_t vec3_of(const double *values) {
    return (ambit_vec3_t){values[0], values[1], values[2]};
}

static int ask(const call_t *call, const ambit_grid_t *grid) {
    if (call->key) {
        uint64_t key;
        if (!grid_read_key(call->key, &key))
            return wrong_call("--key takes up to 16 hex digits, not '%s'", call->key);
        return describe_key(grid, key);
    }
    if (call->compare) {
        ambit_grid_t other;
        int status = read_grid_text("compare", call->compare, &other);
        return status ? status : describe_match(grid, &other);
    }
    if (!isnan(call->box[0]))
        return describe_shape(grid, &(grid_shape_t){.box = {vec3_of(call->box), vec3_of(call->box + 3)}});
    if (!isnan(call->radius_m))
        return describe_shape(
            grid, &(grid_shape_t){.is_disc = true, .center = vec3_of(call->at), .radius_m = call->radius_m});
    return isnan(call->at[0]) ? describe_grid(grid) : describe_position(grid, vec3_of(call->at));
}

int grid_command(int argc, char **argv) {
    call_t call = {.at = {NAN}, .radius_m = NAN, .box = {NAN}};
    int status;
    if (!parse_call(&call, argc, argv, &status))
        return status;
    ambit_grid_t grid;
    if (check_question(&call) || make_grid(&call, &grid))
        return EXIT_WRONG_CALL;
    return call.batch ? grid_batch() : ask(&call, &grid);
}

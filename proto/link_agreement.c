// What the two ends of a worker link check when it opens: that their grids match.
#include "proto/worker_link.h"

#include <float.h>
#include <math.h>

static float narrow(double value) {
    return fabs(value) <= FLT_MAX ? (float)value : NAN;
}

void amb_grid_to_message(const ambit_grid_t *grid, amb_grid_message_t *out) {
    *out = (amb_grid_message_t){.message = AMB__LINK__GRID__INIT,
                                .exact_edge = {grid->edge.x, grid->edge.y, grid->edge.z},
                                .exact_offset = {grid->offset.x, grid->offset.y, grid->offset.z}};
    for (int axis = 0; axis < 3; axis++) {
        out->edge[axis] = narrow(out->exact_edge[axis]);
        out->offset[axis] = narrow(out->exact_offset[axis]);
    }
    Amb__Link__Grid *message = &out->message;
    message->n_edge = message->n_offset = message->n_exact_edge = message->n_exact_offset = 3;
    message->edge = out->edge;
    message->offset = out->offset;
    message->exact_edge = out->exact_edge;
    message->exact_offset = out->exact_offset;
    message->planar = grid->planar;
    message->fingerprint = ambit_grid_hash(grid);
}

ambit_grid_t amb_grid_from_message(const Amb__Link__Grid *message, bool exact) {
    ambit_grid_t grid = {.planar = message && message->planar};
    if (message && exact && message->n_exact_edge == 3 && message->n_exact_offset == 3) {
        grid.edge = (ambit_vec3_t){message->exact_edge[0], message->exact_edge[1], message->exact_edge[2]};
        grid.offset =
            (ambit_vec3_t){message->exact_offset[0], message->exact_offset[1], message->exact_offset[2]};
    } else if (message && !exact && message->n_edge == 3 && message->n_offset == 3) {
        grid.edge = (ambit_vec3_t){message->edge[0], message->edge[1], message->edge[2]};
        grid.offset = (ambit_vec3_t){message->offset[0], message->offset[1], message->offset[2]};
    }
    return grid;
}

static ambit_grid_t rounded(const ambit_grid_t *grid) {
    amb_grid_message_t out;
    amb_grid_to_message(grid, &out);
    return amb_grid_from_message(&out.message, false);
}

bool amb_grids_agree(const ambit_grid_t *a, const ambit_grid_t *b) {
    ambit_grid_t first = rounded(a), second = rounded(b);
    return ambit_grid_is_valid(&first) && ambit_grid_is_valid(&second) && ambit_grid_matches(&first, &second);
}

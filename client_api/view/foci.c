#include "client_api/view/foci.h"

#include "grid/vec3.h"

#include <assert.h>

// Moving a box rounds its corners, which changes its size by up to about this fraction of their coordinates.
static const double CORNER_ROUNDING = 1e-15;

static bool same_size(const ambit_box_t *a, const ambit_box_t *b) {
    ambit_vec3_t growth =
        amb_vec3_subtract(amb_vec3_subtract(a->max, a->min), amb_vec3_subtract(b->max, b->min));
    return amb_vec3_largest(growth) <=
           CORNER_ROUNDING * (amb_vec3_largest(a->min) + amb_vec3_largest(a->max));
}

// Whether `b` has the same foci as `a`, each moved by at most `distance_m`.
static bool is_near(const amb_foci_message_t *a, const amb_foci_message_t *b, double distance_m) {
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        const amb_focus_t *from = &a->items[i], *to = &b->items[i];
        if (from->kind != to->kind || from->entity != to->entity || from->radius_m != to->radius_m ||
            !amb_narrowings_match(&from->narrowing, &to->narrowing) || !same_size(&from->box, &to->box) ||
            amb_vec3_distance(from->center, to->center) > distance_m ||
            amb_vec3_distance(from->box.min, to->box.min) > distance_m)
            return false;
    }
    return true;
}

static bool point_alike(const amb_foci_message_t *a, const amb_foci_message_t *b) {
    for (size_t i = 0; i < a->count; i++)
        if (!amb_vec3_equals(a->items[i].narrowing.direction, b->items[i].narrowing.direction))
            return false;
    return true;
}

bool amb_foci_set(amb_foci_t *foci, const amb_foci_message_t *wanted, double jump_distance_m) {
    uint64_t jump_number = foci->wanted.jump_number;
    if (jump_number && is_near(&foci->wanted, wanted, 0) && point_alike(&foci->wanted, wanted))
        return false;
    bool jumped = !jump_number || !is_near(&foci->wanted, wanted, jump_distance_m) ||
                  !is_near(&foci->sent, wanted, jump_distance_m);
    foci->wanted = *wanted;
    foci->wanted.jump_number = jump_number + jumped;
    foci->version++;
    return jumped;
}

void amb_foci_validate(const amb_foci_t *foci) {
    const amb_foci_message_t *wanted = &foci->wanted;
    assert(foci->sent.jump_number <= wanted->jump_number && wanted->jump_number <= foci->version);
    assert((wanted->jump_number > 0) == (foci->version > 0) && wanted->count <= AMB_MAX_FOCI);
    for (uint32_t i = 0; i < wanted->count; i++)
        assert(amb_focus_check(&wanted->items[i]) == 0);
}

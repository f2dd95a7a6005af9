#include "client_api/foci.h"

#include "grid/vec3.h"
#include "proto/payload.h"

// Corners that move together are rounded apart, by up to about this share of their distance from zero.
static const double CORNER_ROUNDING = 1e-15;

static bool same_size(const ambit_box_t *a, const ambit_box_t *b) {
    ambit_vec3_t growth =
        amb_vec3_subtract(amb_vec3_subtract(a->max, a->min), amb_vec3_subtract(b->max, b->min));
    return amb_vec3_largest(growth) <=
           CORNER_ROUNDING * (amb_vec3_largest(a->min) + amb_vec3_largest(a->max));
}

// Whether `b` is no more than `a` moved by up to a distance.
static bool is_near(const amb_focus_set_t *a, const amb_focus_set_t *b, double distance_m) {
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        const ambit_focus_t *from = &a->items[i], *to = &b->items[i];
        if (from->kind != to->kind || from->entity != to->entity || from->radius_m != to->radius_m ||
            !same_size(&from->box, &to->box) || amb_vec3_distance(from->center, to->center) > distance_m ||
            amb_vec3_distance(from->box.min, to->box.min) > distance_m)
            return false;
    }
    return true;
}

bool amb_foci_set(amb_foci_t *foci, const amb_focus_set_t *wanted, double jump_distance_m) {
    if (foci->jump && is_near(&foci->wanted, wanted, 0))
        return false;
    bool jumped = !foci->jump || !is_near(&foci->wanted, wanted, jump_distance_m) ||
                  !is_near(&foci->sent, wanted, jump_distance_m);
    foci->wanted = *wanted;
    foci->jump += jumped;
    foci->version++;
    return jumped;
}

bool amb_foci_write(amb_foci_t *foci, amb_stream_sender_t *stream) {
    uint8_t bytes[AMB_MAX_VARINT_BYTES + 1 + AMB_MAX_FOCI * AMB_MAX_FOCUS_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_varint(&body, foci->jump);
    amb_write_u8(&body, (uint8_t)foci->wanted.count);
    for (size_t i = 0; i < foci->wanted.count; i++)
        amb_write_focus(&body, &foci->wanted.items[i]);
    foci->sent = foci->wanted;
    return amb_stream_write(stream, AMB_MESSAGE_FOCI, bytes, amb_writer_size(&body), NULL, 0);
}

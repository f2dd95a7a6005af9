// A sampled field's value between two samples.
#include "proto/schema/codec.h"

#include "base/compiler.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

// Goes the shorter way round a circle that starts at `start`.
static double mix_around(double from, double to, double fraction, double start, double period) {
    double turns = (to - from) / period;
    double mixed = from + (turns - floor(turns + 0.5)) * period * fraction;
    return mixed < start ? mixed + period : mixed >= start + period ? mixed - period : mixed;
}

static double mix_number(const amb_type_t *type, double from, double to, double fraction) {
    if (type->draw == AMBIT_DRAW_LINEAR)
        return from + (to - from) * fraction;
    if (type->form == AMBIT_FORM_ANGLE)
        return mix_around(from, to, fraction, -M_PI, 2 * M_PI);
    if (type->form == AMBIT_FORM_INT) // starting half a step early keeps the rounded number in range
        return mix_around(from, to, fraction, (double)type->least - 0.5,
                          (double)(type->most - type->least + 1));
    return mix_around(from, to, fraction, type->min, type->max - type->min);
}

static void mix_quaternion(double *q, const double *to, double fraction) {
    double dot = q[0] * to[0] + q[1] * to[1] + q[2] * to[2] + q[3] * to[3], angle = acos(fmin(fabs(dot), 1));
    double own = 1 - fraction, other = fraction;
    if (angle > 1e-6) {
        own = sin(own * angle) / sin(angle);
        other = sin(other * angle) / sin(angle);
    }
    for (unsigned i = 0; i < 4; i++)
        q[i] = own * q[i] + (dot < 0 ? -other : other) * to[i];
}

// `value` starts as the earlier sample, which is also what a part that is drawn in steps stays.
static void mix(const amb_type_t *type, uint8_t *value, const uint8_t *to, double fraction) {
    if (type->form == AMBIT_FORM_STRUCT) {
        for (const amb_member_t *member = type->members; member < type->members + type->count; member++)
            mix(member->type, value + member->value_offset, to + member->value_offset, fraction);
    } else if (type->form == AMBIT_FORM_ARRAY) {
        for (size_t at = 0; at < type->value_bytes; at += type->element->value_bytes)
            mix(type->element, value + at, to + at, fraction);
    } else if (type->draw == AMBIT_DRAW_STEP) {
        return;
    } else if (type->form == AMBIT_FORM_INT) {
        double mixed =
            mix_number(type, (double)amb_load_int(type, value), (double)amb_load_int(type, to), fraction);
        amb_store_int(type, value,
                      (int64_t)fmin(fmax(floor(mixed + 0.5), (double)type->least), (double)type->most));
    } else if (type->form == AMBIT_FORM_QUATERNION) {
        mix_quaternion((double *)value, (const double *)to, fraction);
    } else if (type->form >= AMBIT_FORM_FLOAT && type->form <= AMBIT_FORM_ANGLE) {
        for (unsigned i = 0; i < amb_type_components(type); i++)
            ((double *)value)[i] = mix_number(type, ((double *)value)[i], ((const double *)to)[i], fraction);
    }
}

int ambit_schema_mix(const ambit_schema_t *schema, ambit_schema_key_t key, const ambit_blend_t *blend,
                     void *value, size_t value_size) {
    const amb_item_t *item = amb_schema_sized_item(schema, key, value_size, NULL);
    if (!item || !item->sampled)
        return AMBIT_ESCHEMA;
    bool has_arrived = blend->fraction >= 1;
    int error =
        amb_item_decode(schema, item, has_arrived ? blend->to : blend->from, blend->size, value, NULL, NULL);
    if (error || has_arrived || !(blend->fraction > 0))
        return error;
    alignas(AMB_MAX_ALIGNMENT) uint8_t to[AMB_MAX_SAMPLED_VALUE_BYTES];
    error = amb_item_decode(schema, item, blend->to, blend->size, to, NULL, NULL);
    if (!error)
        mix(item->type, value, to, blend->fraction);
    return error;
}

#include "proto/focus.h"

#include "grid/vec3.h"

#include <ambit/error.h>

#include <math.h>
#include <string.h>

// In a FOCI message, the bits above a focus's kind say which parts of a narrowing follow it.
enum { KIND_BITS = 15, HAS_CONE = 16, HAS_KINDS = 32, HAS_INTERVAL = 64 };

static const double HALF_TURN_RAD = 3.14159265358979323846;

static void write_vec3(amb_writer_t *writer, ambit_vec3_t value) {
    amb_write_f64(writer, value.x);
    amb_write_f64(writer, value.y);
    amb_write_f64(writer, value.z);
}

static ambit_vec3_t read_vec3(amb_reader_t *reader) {
    ambit_vec3_t value;
    value.x = amb_read_f64(reader);
    value.y = amb_read_f64(reader);
    value.z = amb_read_f64(reader);
    return value;
}

static int check_radius(double radius_m) {
    return !isfinite(radius_m) ? AMBIT_ENOTFINITE : radius_m < 0 ? AMBIT_EINVAL : 0;
}

static int check_box(const ambit_box_t *box) {
    if (!amb_vec3_is_finite(box->min) || !amb_vec3_is_finite(box->max))
        return AMBIT_ENOTFINITE;
    return amb_box_is_ordered(box) ? 0 : AMBIT_EINVAL;
}

static int check_extent(const amb_focus_t *focus) {
    switch (focus->kind) {
    case AMBIT_FOCUS_DISC:
        return amb_vec3_is_finite(focus->center) ? check_radius(focus->radius_m) : AMBIT_ENOTFINITE;
    case AMBIT_FOCUS_FOLLOW:
        return check_radius(focus->radius_m);
    case AMBIT_FOCUS_BOX:
        return check_box(&focus->box);
    default:
        return AMBIT_EINVAL;
    }
}

static int check_cone(const amb_focus_t *focus) {
    const amb_narrowing_t *narrowing = &focus->narrowing;
    if (narrowing->half_angle_rad == 0)
        return 0;
    if (!isfinite(narrowing->half_angle_rad) || !amb_vec3_is_finite(narrowing->direction))
        return AMBIT_ENOTFINITE;
    bool points = focus->kind == AMBIT_FOCUS_FOLLOW ||
                  (focus->kind == AMBIT_FOCUS_DISC && amb_vec3_largest(narrowing->direction) > 0);
    // A float's pi is a little larger.
    return points && narrowing->half_angle_rad > 0 && narrowing->half_angle_rad <= HALF_TURN_RAD + 1e-6
               ? 0
               : AMBIT_EINVAL;
}

int amb_focus_check(const amb_focus_t *focus) {
    const amb_narrowing_t *narrowing = &focus->narrowing;
    if (narrowing->interval > AMBIT_MAX_TIER_INTERVAL || narrowing->run_count > AMBIT_MAX_KIND_RUNS)
        return AMBIT_EINVAL;
    for (uint32_t i = 0; i < narrowing->run_count; i++)
        if (narrowing->runs[i].first > narrowing->runs[i].last ||
            (i && narrowing->runs[i].first <= narrowing->runs[i - 1].last))
            return AMBIT_EINVAL;
    int error = check_extent(focus);
    return error ? error : check_cone(focus);
}

bool amb_cone_limit_is_valid(amb_cone_limit_t limit) {
    return !check_radius(limit.length_m) && !check_radius(limit.half_angle_rad) &&
           limit.half_angle_rad <= HALF_TURN_RAD + 1e-6;
}

// False if they make too many runs.
static bool list_runs(const uint16_t *kinds, uint32_t count, amb_narrowing_t *narrowing) {
    uint8_t is_listed[(AMBIT_MAX_KIND + 1) / 8];
    uint32_t lowest = AMBIT_MAX_KIND, highest = 0;
    for (uint32_t i = 0; i < count; i++) {
        lowest = kinds[i] < lowest ? kinds[i] : lowest;
        highest = kinds[i] > highest ? kinds[i] : highest;
    }
    memset(is_listed, 0, highest / 8 + 1);
    for (uint32_t i = 0; i < count; i++)
        is_listed[kinds[i] / 8] |= (uint8_t)(1u << kinds[i] % 8);
    for (uint32_t kind = lowest; kind <= highest; kind++) {
        if (!(is_listed[kind / 8] >> kind % 8 & 1))
            continue;
        if (!narrowing->run_count || narrowing->runs[narrowing->run_count - 1].last + 1u != kind) {
            if (narrowing->run_count == AMBIT_MAX_KIND_RUNS)
                return false;
            narrowing->runs[narrowing->run_count++].first = (uint16_t)kind;
        }
        narrowing->runs[narrowing->run_count - 1].last = (uint16_t)kind;
    }
    return true;
}

int amb_focus_make(const ambit_narrow_focus_t *given, amb_focus_t *focus) {
    const ambit_focus_t *extent = &given->focus;
    *focus = (amb_focus_t){.kind = extent->kind, .narrowing.interval = given->interval};
    if (extent->kind == AMBIT_FOCUS_BOX)
        focus->box = extent->box;
    else
        focus->radius_m = extent->radius_m;
    if (extent->kind == AMBIT_FOCUS_DISC)
        focus->center = extent->center;
    if (extent->kind == AMBIT_FOCUS_FOLLOW)
        focus->entity = extent->entity;
    if (given->half_angle_rad != 0) {
        focus->narrowing.half_angle_rad = given->half_angle_rad;
        focus->narrowing.direction = given->direction;
    }
    if (given->kind_count && !given->kinds)
        return AMBIT_EINVAL;
    return list_runs(given->kinds, given->kind_count, &focus->narrowing) ? amb_focus_check(focus)
                                                                         : AMBIT_ELIMIT;
}

bool amb_narrowings_match(const amb_narrowing_t *a, const amb_narrowing_t *b) {
    return a->half_angle_rad == b->half_angle_rad && a->interval == b->interval &&
           a->run_count == b->run_count && memcmp(a->runs, b->runs, a->run_count * sizeof *a->runs) == 0;
}

static void write_extent(amb_writer_t *writer, const amb_focus_t *focus) {
    if (focus->kind == AMBIT_FOCUS_BOX) {
        write_vec3(writer, focus->box.min);
        write_vec3(writer, focus->box.max);
        return;
    }
    if (focus->kind == AMBIT_FOCUS_DISC)
        write_vec3(writer, focus->center);
    else
        amb_write_varint(writer, focus->entity);
    amb_write_f64(writer, focus->radius_m);
}

void amb_write_focus(amb_writer_t *writer, const amb_focus_t *focus) {
    const amb_narrowing_t *narrowing = &focus->narrowing;
    unsigned parts = (narrowing->half_angle_rad != 0 ? HAS_CONE : 0) |
                     (narrowing->run_count ? HAS_KINDS : 0) | (narrowing->interval ? HAS_INTERVAL : 0);
    amb_write_u8(writer, (uint8_t)((unsigned)focus->kind | parts));
    write_extent(writer, focus);
    if (parts & HAS_CONE) {
        amb_write_f64(writer, narrowing->half_angle_rad);
        write_vec3(writer, narrowing->direction);
    }
    if (parts & HAS_KINDS)
        amb_write_u8(writer, (uint8_t)narrowing->run_count);
    for (uint32_t i = 0; i < narrowing->run_count; i++) {
        amb_write_u16(writer, narrowing->runs[i].first);
        amb_write_u16(writer, narrowing->runs[i].last);
    }
    if (parts & HAS_INTERVAL)
        amb_write_u8(writer, (uint8_t)narrowing->interval);
}

static amb_narrowing_t read_narrowing(amb_reader_t *reader, unsigned parts) {
    amb_narrowing_t narrowing = {0};
    if (parts & HAS_CONE) {
        narrowing.half_angle_rad = amb_read_f64(reader);
        narrowing.direction = read_vec3(reader);
    }
    uint32_t runs = parts & HAS_KINDS ? amb_read_u8(reader) : 0;
    reader->failed |= runs > AMBIT_MAX_KIND_RUNS || parts > (HAS_CONE | HAS_KINDS | HAS_INTERVAL);
    for (; narrowing.run_count < runs && !reader->failed; narrowing.run_count++) {
        narrowing.runs[narrowing.run_count].first = amb_read_u16(reader);
        narrowing.runs[narrowing.run_count].last = amb_read_u16(reader);
    }
    narrowing.interval = parts & HAS_INTERVAL ? amb_read_u8(reader) : 0;
    return narrowing;
}

amb_focus_t amb_read_focus(amb_reader_t *reader) {
    unsigned head = amb_read_u8(reader);
    amb_focus_t focus = {.kind = (ambit_focus_kind_t)(head & KIND_BITS)};
    switch (focus.kind) {
    case AMBIT_FOCUS_DISC:
        focus.center = read_vec3(reader);
        focus.radius_m = amb_read_f64(reader);
        break;
    case AMBIT_FOCUS_FOLLOW:
        focus.entity = amb_read_varint(reader);
        focus.radius_m = amb_read_f64(reader);
        break;
    case AMBIT_FOCUS_BOX:
        focus.box.min = read_vec3(reader);
        focus.box.max = read_vec3(reader);
        break;
    default:
        reader->failed = true;
    }
    focus.narrowing = read_narrowing(reader, head & ~(unsigned)KIND_BITS);
    return focus;
}

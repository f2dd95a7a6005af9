// The calls about one player's seat.
#include "base/struct_size.h"
#include "worker_api/calls/worker.h"
#include "worker_api/players/seat_policy.h"

#include "grid/vec3.h"
#include "proto/focus_fault.h"
#include "proto/messages.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct seated {
    amb_world_t *world;
    amb_seats_t *seats;
    amb_seat_t *seat; // NULL if the worker does not hold it
} seated_t;

static seated_t find(const ambit_worker_t *worker, const char *name, uint64_t player) {
    amb_world_t *world = amb_worlds_find(&worker->worlds, name);
    return world ? (seated_t){world, &world->seats, amb_seat_find(&world->seats, player)} : (seated_t){0};
}

static int refuse(ambit_worker_t *worker, uint64_t player, int error, const char *rule) {
    return amb_report_error(&worker->report, error, "player %" PRIu64 ": %s", player, rule);
}

static int not_seated(ambit_worker_t *worker, uint64_t player) {
    return refuse(worker, player, AMBIT_ENOTFOUND, "this worker does not hold its seat in that world");
}

static int refuse_count(ambit_worker_t *worker, uint64_t player, const char *what, size_t count, int limit) {
    return amb_report_error(&worker->report, AMBIT_ELIMIT,
                            "player %" PRIu64 ": %zu %s were given, and the limit is %d", player, count, what,
                            limit);
}

int ambit_worker_accept(ambit_worker_t *worker, const char *world, uint64_t player) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    amb_seat_accept(seated.seats, seated.seat);
    return 0;
}

static int end_seat(ambit_worker_t *worker, const char *world, uint64_t player, int error,
                    const char *reason) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    // A long reason is cut rather than refused, since the player must go anyway. The cut splits no UTF-8
    // character.
    char text[AMB_TEXT_BYTES];
    reason = reason ? reason : ambit_strerror(error);
    size_t length = strnlen(reason, sizeof text - 1);
    while (length && ((uint8_t)reason[length] & 0xc0) == 0x80)
        length--;
    snprintf(text, sizeof text, "%.*s", (int)length, reason);
    if (error == AMBIT_EKICKED)
        amb_seat_kick(seated.seats, &worker->sessions, seated.seat, text, worker->now_ns);
    else
        amb_seat_end(seated.seats, seated.seat, error, text);
    return 0;
}

int ambit_worker_refuse(ambit_worker_t *worker, const char *world, uint64_t player, const char *reason) {
    return end_seat(worker, world, player, AMBIT_EREFUSED, reason);
}

int ambit_worker_kick(ambit_worker_t *worker, const char *world, uint64_t player, const char *reason) {
    return end_seat(worker, world, player, AMBIT_EKICKED, reason);
}

int ambit_worker_set_avatar(ambit_worker_t *worker, const char *world, uint64_t player, uint64_t id) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    if (id && amb_worlds_of_entity(&worker->worlds, id) != seated.world)
        return refuse(worker, player, AMBIT_ENOTFOUND,
                      "an avatar must be an entity of this worker in the seat's world");
    int error = id ? ambit_worker_set_owner(worker, id, player) : 0;
    if (!error)
        amb_seat_set_avatar(seated.seats, seated.seat, id);
    return error;
}

int ambit_worker_set_groups(ambit_worker_t *worker, const char *world, uint64_t player,
                            const uint64_t *groups, size_t count) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    if (count > AMB_MAX_GROUPS)
        return refuse_count(worker, player, "groups", count, AMB_MAX_GROUPS);
    for (size_t i = 0; i < count; i++)
        if (!groups || !groups[i] || groups[i] > INT64_MAX)
            return refuse(worker, player, AMBIT_EINVAL, "a group is from 1 to 2^63 - 1");
    amb_seat_set_groups(seated.seats, seated.seat, groups, count);
    return 0;
}

int ambit_worker_set_pins(ambit_worker_t *worker, const char *world, uint64_t player, const uint64_t *ids,
                          size_t count) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    if (count > AMB_MAX_PINS)
        return refuse_count(worker, player, "pins", count, AMB_MAX_PINS);
    for (size_t i = 0; i < count; i++)
        if (!ids || !ids[i])
            return refuse(worker, player, AMBIT_EINVAL, "a pin is an entity's id, which is never 0");
    amb_seat_set_pins(seated.seats, seated.seat, ids, count);
    return 0;
}

int ambit_worker_set_free_focus(ambit_worker_t *worker, const char *world, uint64_t player, bool free_focus) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    amb_seat_set_free_focus(seated.seats, seated.seat, free_focus);
    return 0;
}

int ambit_worker_set_counts(ambit_worker_t *worker, const char *world, uint64_t player, bool counts) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    amb_seat_set_counts(seated.seats, seated.seat, counts);
    return 0;
}

int ambit_worker_set_max_radius(ambit_worker_t *worker, const char *world, uint64_t player, float radius_m) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    if (!isfinite(radius_m) || radius_m < 0)
        return refuse(worker, player, isfinite(radius_m) ? AMBIT_EINVAL : AMBIT_ENOTFINITE,
                      "a radius is finite, and 0 or more");
    amb_seat_set_max_radius(seated.seats, seated.seat, radius_m);
    return 0;
}

int ambit_worker_set_max_cone(ambit_worker_t *worker, const char *world, uint64_t player, double length_m,
                              double half_angle_rad) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    amb_cone_limit_t limit = {length_m, half_angle_rad};
    if (!amb_cone_limit_is_valid(limit))
        return refuse(
            worker, player, isfinite(length_m) && isfinite(half_angle_rad) ? AMBIT_EINVAL : AMBIT_ENOTFINITE,
            "a cone's length is finite and 0 or more, and its half-angle is in radians, from 0 to pi");
    amb_seat_set_max_cone(seated.seats, seated.seat, limit);
    return 0;
}

int ambit_worker_set_foci(ambit_worker_t *worker, const char *world, uint64_t player,
                          const ambit_focus_t *foci, size_t count) {
    ambit_narrow_focus_t whole[AMB_MAX_FOCI];
    for (size_t i = 0; foci && i < count && i < AMB_MAX_FOCI; i++)
        whole[i] = (ambit_narrow_focus_t){.focus = foci[i]};
    return ambit_worker_set_narrow_foci(worker, world, player, foci && count ? whole : NULL, count);
}

int ambit_worker_set_narrow_foci(ambit_worker_t *worker, const char *world, uint64_t player,
                                 const ambit_narrow_focus_t *given, size_t count) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    if (count > AMB_MAX_FOCI)
        return refuse_count(worker, player, "foci", count, AMB_MAX_FOCI);
    amb_focus_t foci[AMB_MAX_FOCI] = {0};
    for (size_t i = 0; i < count; i++) {
        int error = given ? amb_focus_make(&given[i], &foci[i]) : AMBIT_EINVAL;
        if (error)
            return refuse(worker, player, error,
                          given ? amb_focus_fault(&given[i], error) : "the foci are NULL");
    }
    amb_seat_set_foci(seated.seats, seated.seat, foci, count);
    return 0;
}

static int check_move(ambit_worker_t *worker, const amb_seat_t *seat, const char *to_world,
                      ambit_vec3_t start, const void *data, size_t size) {
    if (!to_world || !amb_is_name(to_world) || (size && !data))
        return refuse(worker, seat->player, AMBIT_EINVAL, "a move needs a world's name, and its data");
    if (!amb_vec3_is_finite(start))
        return refuse(worker, seat->player, AMBIT_ENOTFINITE, "the move's start holds NaN or infinity");
    if (size > AMB_MAX_MESSAGE_BYTES)
        return refuse_count(worker, seat->player, "bytes for a move", size, AMB_MAX_MESSAGE_BYTES);
    if (seat->moving || !seat->accepted)
        return refuse(worker, seat->player, AMBIT_EBUSY, "it is moving already, or has not been accepted");
    return 0;
}

int ambit_worker_move_player(ambit_worker_t *worker, const char *world, uint64_t player, const char *to_world,
                             ambit_vec3_t start, const void *data, size_t size) {
    seated_t seated = find(worker, world, player);
    if (!seated.seat)
        return not_seated(worker, player);
    int error = check_move(worker, seated.seat, to_world, start, data, size);
    if (error)
        return error;
    error = amb_seat_start_move(seated.seats, seated.seat, to_world, start,
                                (ProtobufCBinaryData){size, (uint8_t *)data});
    if (error == AMBIT_ENOTCONNECTED)
        return refuse(worker, player, error, "it is lost, and cannot move until it resumes");
    return error ? amb_report_no_memory(&worker->report) : 0;
}

int ambit_worker_get_player(const ambit_worker_t *worker, const char *world, uint64_t player,
                            ambit_worker_player_t *info) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_worker_player_t, info), &worker->report.log);
    if (error)
        return error;
    const amb_seat_t *seat = find(worker, world, player).seat;
    if (!seat)
        return AMBIT_ENOTFOUND;
    ambit_worker_player_t found = {
        .size = sizeof found, .connected = seat->connected, .avatar = seat->avatar, .claims = &seat->claims};
    *info = found;
    return 0;
}

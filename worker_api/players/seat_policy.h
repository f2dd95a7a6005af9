// What the game sets on a seat. The caller has checked the values against their limits.
// A change marks the seat dirty.
#pragma once

#include "worker_api/players/seats.h"

void amb_seat_accept(amb_seats_t *seats, amb_seat_t *seat);
// Accepts the seat that a PLAYER_JOINED event is about, if that seat still exists.
void amb_seats_accept_joined(amb_seats_t *seats, const ambit_worker_event_t *joined);

void amb_seat_set_avatar(amb_seats_t *seats, amb_seat_t *seat, uint64_t id);
void amb_seat_set_groups(amb_seats_t *seats, amb_seat_t *seat, const uint64_t *groups, size_t count);
void amb_seat_set_pins(amb_seats_t *seats, amb_seat_t *seat, const uint64_t *ids, size_t count);
void amb_seat_set_free_focus(amb_seats_t *seats, amb_seat_t *seat, bool free_focus);
void amb_seat_set_counts(amb_seats_t *seats, amb_seat_t *seat, bool counts);
void amb_seat_set_max_radius(amb_seats_t *seats, amb_seat_t *seat, float radius_m);
void amb_seat_set_max_cone(amb_seats_t *seats, amb_seat_t *seat, amb_cone_limit_t limit);
void amb_seat_set_foci(amb_seats_t *seats, amb_seat_t *seat, const amb_focus_t *foci, size_t count);

// What happens to a seat when it changes workers.
#pragma once

#include "worker_api/players/seats.h"

// Gateways believe the worker that sent a seat's highest version. So a change of holder raises the version by
// more than the old holder can have sent meanwhile. Taking back outranks two handovers in a row, and winning
// a race outranks taking back.
typedef enum amb_seat_step {
    AMB_SEAT_STEP_TAKEN = 2 << 20,
    AMB_SEAT_STEP_TAKEN_BACK = 5 << 20,
    AMB_SEAT_STEP_WON = 16 << 20,
} amb_seat_step_t;

// Tells the game that the seat has gone to `peer`. The caller then removes the seat.
void amb_seat_report_departure(amb_seats_t *seats, const amb_seat_t *seat, const char *peer);
// A partition can leave a lost seat here while its player plays on in another. This closes such a seat when
// the newer one arrives.
void amb_seats_close_superseded(amb_seats_t *seats, const amb_seat_t *arriving);
// Takes charge of a seat that has come from `peer` and has been added, and tells the game and the gateway.
// `link` leads to the seat's gateway, or is NULL.
void amb_seat_adopt(amb_seats_t *seats, amb_seat_t *seat, amb_seat_step_t step, const char *peer,
                    amb_link_t *link, int64_t now_ns);
// Sends the seat again, with a version above that of another worker's copy.
void amb_seat_reassert(amb_seats_t *seats, amb_seat_t *seat);

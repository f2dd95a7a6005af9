// A seat to and from its messages: a Seat for gateways, and a Passenger for the worker that takes it over.
#pragma once

#include "proto/handover.pb-c.h"
#include "worker_api/players/seats.h"

// These two point into themselves and into the seat, so they must not be copied.
typedef struct amb_seat_message {
    Amb__Link__Seat message;
    Amb__Link__Claims claims;
    Amb__Link__Vec3 start;
    amb_focus_message_t foci[AMB_MAX_FOCI];
    Amb__Link__Focus *focus_list[AMB_MAX_FOCI];
    amb_past_message_t past;
} amb_seat_message_t;

typedef struct amb_passenger_message {
    Amb__Handover__Passenger message;
    amb_seat_message_t seat;
} amb_passenger_message_t;

void amb_seat_to_message(amb_seat_t *seat, bool with_trail, int64_t now_ns, amb_seat_message_t *out);
void amb_seat_to_passenger(amb_seat_t *seat, int64_t now_ns, amb_passenger_message_t *out);
// These two return false if the message is over a limit, or holds a value that is not valid.
bool amb_seat_from_passenger(amb_seat_t *seat, const char *world, const Amb__Handover__Passenger *passenger,
                             int64_t now_ns);
bool amb_seat_set_claims(amb_seat_t *seat, const char *world, const Amb__Link__Claims *message);

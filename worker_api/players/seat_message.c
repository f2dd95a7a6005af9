#include "worker_api/players/seat_message.h"

#include "grid/vec3.h"
#include "proto/messages.h"

#include <stdio.h>

static void claims_to_message(ambit_claims_t *claims, amb_seat_message_t *out) {
    out->start = amb_vec3_to_message(claims->start);
    out->claims = (Amb__Link__Claims)AMB__LINK__CLAIMS__INIT;
    out->claims.groups = claims->groups;
    out->claims.n_groups = claims->group_count;
    out->claims.max_radius_m = claims->max_radius_m;
    out->claims.free_focus = claims->free_focus;
    out->claims.counts = claims->counts;
    out->claims.start = &out->start;
    out->claims.data = (ProtobufCBinaryData){claims->data_size, claims->data};
}

void amb_seat_to_message(amb_seat_t *seat, bool with_trail, int64_t now_ns, amb_seat_message_t *out) {
    amb_seat_past_to_message(&seat->past, with_trail, now_ns, &out->past);
    claims_to_message(&seat->claims, out);
    for (size_t i = 0; i < seat->focus_count; i++) {
        amb_focus_to_message(&seat->foci[i], &out->foci[i]);
        out->focus_list[i] = &out->foci[i].message;
    }
    Amb__Link__Seat *message = &out->message;
    *message = (Amb__Link__Seat)AMB__LINK__SEAT__INIT;
    message->player = seat->player;
    message->session = seat->session;
    message->number = seat->number;
    message->version = seat->version;
    message->avatar = seat->avatar;
    message->claims = &out->claims;
    message->pins = seat->pins;
    message->n_pins = seat->pin_count;
    message->foci = out->focus_list;
    message->n_foci = seat->focus_count;
    message->max_cone_m = seat->max_cone.length_m;
    message->max_cone_half_angle_rad = seat->max_cone.half_angle_rad;
    message->rank = seat->rank;
    message->events_after = seat->events_after;
    message->past = &out->past.message;
}

bool amb_seat_set_claims(amb_seat_t *seat, const char *world, const Amb__Link__Claims *message) {
    ambit_claims_t *claims = &seat->claims;
    *claims = (ambit_claims_t){.size = sizeof *claims, .player = seat->player};
    snprintf(claims->world, sizeof claims->world, "%s", world);
    if (!message)
        return true;
    if (message->n_groups > AMBIT_CLAIMS_MAX_GROUPS || message->data.len > AMBIT_CLAIMS_MAX_DATA_BYTES)
        return false;
    for (; claims->group_count < message->n_groups; claims->group_count++)
        claims->groups[claims->group_count] = message->groups[claims->group_count];
    for (; claims->data_size < message->data.len; claims->data_size++)
        claims->data[claims->data_size] = message->data.data[claims->data_size];
    claims->max_radius_m = message->max_radius_m;
    claims->free_focus = message->free_focus;
    claims->counts = message->counts;
    claims->start = amb_vec3_from_message(message->start);
    return amb_vec3_is_finite(claims->start) && isfinite(claims->max_radius_m) && claims->max_radius_m >= 0;
}

// A gateway would end this worker's link over a seat that is not valid.
static bool read_seat(amb_seat_t *seat, const char *world, const Amb__Link__Seat *message) {
    if (!message || !message->number || message->n_pins > AMB_MAX_PINS || message->n_foci > AMB_MAX_FOCI)
        return false;
    *seat = (amb_seat_t){.player = message->player,
                         .session = message->session,
                         .number = message->number,
                         .version = message->version,
                         .rank = message->rank,
                         .avatar = message->avatar,
                         .max_cone = {message->max_cone_m, message->max_cone_half_angle_rad}};
    for (; seat->pin_count < message->n_pins; seat->pin_count++)
        seat->pins[seat->pin_count] = message->pins[seat->pin_count];
    for (; seat->focus_count < message->n_foci; seat->focus_count++) {
        seat->foci[seat->focus_count] = amb_focus_from_message(message->foci[seat->focus_count]);
        if (amb_focus_check(&seat->foci[seat->focus_count]))
            return false;
    }
    return amb_cone_limit_is_valid(seat->max_cone) && amb_seat_set_claims(seat, world, message->claims);
}

void amb_seat_to_passenger(amb_seat_t *seat, int64_t now_ns, amb_passenger_message_t *out) {
    amb_seat_to_message(seat, true, now_ns, &out->seat);
    Amb__Handover__Passenger *passenger = &out->message;
    *passenger = (Amb__Handover__Passenger)AMB__HANDOVER__PASSENGER__INIT;
    passenger->seat = &out->seat.message;
    passenger->gateway = seat->gateway;
    passenger->sender = seat->sender;
    passenger->attempt = seat->attempt;
    passenger->connected = seat->connected || seat->awaits_link;
    passenger->lost_for_ns = seat->connected ? 0 : now_ns - seat->lost_at_ns;
    passenger->ended = seat->ended;
    passenger->n_ended = AMB_ENDED_SESSIONS;
}

bool amb_seat_from_passenger(amb_seat_t *seat, const char *world, const Amb__Handover__Passenger *passenger,
                             int64_t now_ns) {
    if (!read_seat(seat, world, passenger->seat) || (uint64_t)passenger->lost_for_ns > INT64_MAX / 2 ||
        !amb_seat_past_from_message(&seat->past, passenger->seat->past, now_ns))
        return false;
    seat->gateway = passenger->gateway;
    seat->sender = passenger->sender;
    seat->attempt = passenger->attempt;
    seat->connected = passenger->connected;
    seat->lost_at_ns = now_ns - passenger->lost_for_ns;
    seat->accepted = seat->handed_over = true;
    for (size_t i = 0; i < passenger->n_ended && i < AMB_ENDED_SESSIONS; i++)
        seat->ended[i] = passenger->ended[i];
    return true;
}

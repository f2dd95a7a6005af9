#include "worker_api/handover/offer.h"

#include "base/bytes.h"
#include "proto/schema/schema.h"
#include "worker_api/entities/entity_message.h"
#include "worker_api/handover/relay.h"
#include "worker_api/players/seat_message.h"
#include "worker_api/rewind/messages.h"

enum { MAX_MOMENTS = 4096 }; // in an offer. The giver still answers for the members whose moments stay behind

// The letter is packed one member at a time, each as an Offer that holds only that member, so the family is
// never built as messages.
static bool append(amb_buffer_t *offer, const Amb__Handover__Offer *part) {
    return amb_append_packed(offer, &part->base);
}

static bool append_watermarks(amb_buffer_t *offer, const amb_watermarks_t *all, amb_target_t target) {
    Amb__Handover__Watermark mark;
    Amb__Handover__Offer part = AMB__HANDOVER__OFFER__INIT;
    part.watermarks = &(Amb__Handover__Watermark *){&mark};
    part.n_watermarks = 1;
    for (size_t cursor = 0; amb_watermarks_next(all, target, &cursor, &mark);)
        if (!append(offer, &part))
            return false;
    return true;
}

static bool append_doubt(amb_buffer_t *offer, const amb_watermarks_t *all, amb_target_t target) {
    if (!amb_watermarks_doubt(all, target))
        return true;
    Amb__Handover__Offer part = AMB__HANDOVER__OFFER__INIT;
    Amb__Handover__Targets doubtful = AMB__HANDOVER__TARGETS__INIT;
    doubtful.entities = &target.entity;
    doubtful.n_entities = target.entity != 0;
    doubtful.seats = &target.player;
    doubtful.n_seats = !target.entity;

    part.doubtful = &doubtful;
    part.doubt_age_s = amb_watermarks_doubt_age_s(all, target);
    return append(offer, &part);
}

static bool append_passenger(amb_buffer_t *offer, amb_seat_t *seat, int64_t now_ns) {
    amb_passenger_message_t passenger;
    amb_seat_to_passenger(seat, now_ns, &passenger);
    Amb__Handover__Passenger *list = &passenger.message;
    Amb__Handover__Offer part = AMB__HANDOVER__OFFER__INIT;
    part.passengers = &list;
    part.n_passengers = 1;
    return append(offer, &part);
}

// A taker with an older schema cannot tell that these fields must not outlast a change of kind.
static bool append_kind_bound(amb_buffer_t *offer, const ambit_schema_t *schema,
                              const amb_stored_entity_t *entity) {
    Amb__Handover__KindBound bound = AMB__HANDOVER__KIND_BOUND__INIT;
    bound.id = entity->id;
    bound.fields = entity->foreign_fields |
                   (schema ? amb_schema_fields_of(schema, entity->kind) & schema->shared_indices : 0);
    Amb__Handover__Offer part = AMB__HANDOVER__OFFER__INIT;
    part.kind_bound = &(Amb__Handover__KindBound *){&bound};
    part.n_kind_bound = 1;
    return !bound.fields || append(offer, &part);
}

static bool append_member(amb_buffer_t *offer, const amb_world_t *world, amb_slot_t slot, int64_t now_ns) {
    const amb_stored_entity_t *entity = amb_store_entity(&world->store, slot);
    amb_entity_message_t state;
    amb_entity_to_message(&world->store, slot, 0, &state);
    Amb__Link__Applied applied = AMB__LINK__APPLIED__INIT;
    applied.id = entity->id;
    applied.input = entity->applied;

    Amb__Handover__Offer part = AMB__HANDOVER__OFFER__INIT;
    part.entities = &(Amb__Link__Entity *){&state.message};
    part.n_entities = 1;
    part.applied = &(Amb__Link__Applied *){&applied};
    part.n_applied = entity->applied != 0;

    amb_seat_t *seat = amb_seat_of_avatar(&world->seats, entity);
    return append(offer, &part) && append_kind_bound(offer, world->declaration->schema.tables, entity) &&
           append_watermarks(offer, &world->watermarks, (amb_target_t){.entity = entity->id}) &&
           append_doubt(offer, &world->watermarks, (amb_target_t){.entity = entity->id}) &&
           (!entity->owner ||
            append_watermarks(offer, &world->watermarks, (amb_target_t){.player = entity->owner})) &&
           (!seat || (append_passenger(offer, seat, now_ns) &&
                      append_doubt(offer, &world->watermarks, (amb_target_t){.player = seat->player})));
}

static bool append_moments(amb_buffer_t *offer, const amb_world_t *world, amb_slot_t root) {
    const amb_pose_history_t *history = &world->pose_history;
    amb_moment_message_t moment;
    Amb__Handover__Offer part = AMB__HANDOVER__OFFER__INIT;
    part.moments = &(Amb__Handover__Moment *){&moment.message};
    part.n_moments = 1;
    part.moments_ns = history->game_ns;
    size_t count = 0;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(&world->store, root, slot)) {
        const amb_trace_t *trace = amb_trace_find(history, amb_store_entity(&world->store, slot)->id);
        if (!trace || (count += trace->count) > MAX_MOMENTS)
            break;
        for (uint32_t i = 0; i < trace->count; i++) {
            amb_moment_to_message(history, trace, i, &moment);
            if (!append(offer, &part))
                return false;
            part.moments_ns = 0;
        }
    }
    return true;
}

// The offer goes into the letter as a field that is packed already.
static bool wrap(amb_buffer_t *letter, const char *world, const amb_buffer_t *offer) {
    uint8_t header[2 * AMB_MAX_VARINT_BYTES];
    amb_writer_t out = amb_writer(header, sizeof header);
    amb_write_varint(&out, AMB__HANDOVER__LETTER__BODY_OFFER << 3 | AMB_WIRE_DELIMITED);
    amb_write_varint(&out, offer->count);
    Amb__Handover__Letter envelope = amb_letter(world, AMB__HANDOVER__LETTER__BODY__NOT_SET, NULL);
    return amb_letter_pack(letter, &envelope) && amb_buffer_append(letter, header, amb_writer_size(&out)) &&
           amb_buffer_append(letter, offer->items, offer->count);
}

bool amb_pack_offer(amb_buffer_t *letter, const amb_world_t *world, amb_slot_t root,
                    Amb__Handover__Offer offer, int64_t now_ns) {
    amb_buffer_t packed = {0};
    bool whole = append(&packed, &offer);
    for (amb_slot_t slot = root; slot && whole; slot = amb_store_walk(&world->store, root, slot))
        whole = append_member(&packed, world, slot, now_ns);
    whole = whole && append_moments(&packed, world, root) && wrap(letter, world->name, &packed);
    amb_array_free(&packed);
    return whole;
}

bool amb_pack_seat_offer(amb_buffer_t *letter, const amb_world_t *world, amb_seat_t *seat,
                         Amb__Handover__Offer offer, int64_t now_ns) {
    amb_buffer_t packed = {0};
    amb_target_t target = {.player = seat->player};
    bool whole = append(&packed, &offer) && append_passenger(&packed, seat, now_ns) &&
                 append_watermarks(&packed, &world->watermarks, target) &&
                 append_doubt(&packed, &world->watermarks, target) && wrap(letter, world->name, &packed);
    amb_array_free(&packed);
    return whole;
}

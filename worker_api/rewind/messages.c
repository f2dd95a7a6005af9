#include "worker_api/rewind/messages.h"

#include "base/durations.h"
#include "grid/vec3.h"
#include "proto/worker_link.h"

static const int64_t MAX_AGE_NS = INT64_C(1) << 58;
static const int64_t MAX_LEAD_NS = AMB_SECOND; // a history that is further ahead dates from before a step

static void look_to_message(uint64_t id, uint32_t kind, uint64_t owner, const ambit_pose_t *pose,
                            const amb_sampled_t *sampled, amb_look_message_t *out) {
    amb_writer_t list = amb_writer(out->sampled, sizeof out->sampled);
    amb_write_sampled(&list, sampled);
    out->position = amb_vec3_to_message(pose->position);
    memcpy(out->rotation, pose->rotation, sizeof out->rotation);
    out->message = (Amb__Handover__Look)AMB__HANDOVER__LOOK__INIT;
    out->message.id = id;
    out->message.kind = kind;
    out->message.owner = owner;
    out->message.position = &out->position;
    out->message.rotation = out->rotation;
    out->message.n_rotation = 4;
    out->message.sampled = (ProtobufCBinaryData){sampled->present ? amb_writer_size(&list) : 0, out->sampled};
}

static bool look_from_message(const Amb__Handover__Look *look, ambit_pose_t *pose, amb_sampled_t *sampled) {
    if (!look || !look->id || look->kind > AMBIT_MAX_KIND || look->n_rotation > 4)
        return false;
    *pose = (ambit_pose_t){.position = amb_vec3_from_message(look->position)};
    bool is_finite = amb_vec3_is_finite(pose->position);
    for (size_t i = 0; i < look->n_rotation; i++) {
        pose->rotation[i] = look->rotation[i];
        is_finite &= isfinite(look->rotation[i]) != 0;
    }
    *sampled = (amb_sampled_t){0};
    amb_reader_t list = amb_reader(look->sampled.data, look->sampled.len);
    if (look->sampled.len)
        amb_read_sampled(&list, sampled);
    return is_finite && !list.failed;
}

void amb_moment_to_message(const amb_pose_history_t *history, const amb_trace_t *trace, uint32_t index,
                           amb_moment_message_t *out) {
    const amb_moment_t *moment = amb_trace_at(trace, index);
    look_to_message(trace->id, moment->kind, moment->owner, &moment->pose, &moment->sampled, &out->look);
    out->message = (Amb__Handover__Moment)AMB__HANDOVER__MOMENT__INIT;
    out->message.look = &out->look.message;
    out->message.parent = moment->parent;
    out->message.age_ns = history->newest_ns - moment->time_ns;
    out->message.travel_ns = moment->time_ns - moment->departed_ns;
    out->message.rounding_ns = moment->time_ns - moment->named_ns;
    out->message.ended = moment->ended_ns != AMB_NEVER;
    out->message.ended_age_ns = out->message.ended ? history->newest_ns - moment->ended_ns : 0;
    out->message.jumps = moment->jumps;
}

static int64_t before(int64_t time_ns, int64_t age_ns) {
    return time_ns - amb_clamp_ns(age_ns, -MAX_LEAD_NS, MAX_AGE_NS);
}

void amb_moments_from_offer(amb_pose_history_t *history, const amb_store_t *store, amb_slot_t root,
                            const Amb__Handover__Offer *offer) {
    int64_t base_ns = amb_pose_history_time_ns(history, offer->moments_ns);
    for (size_t i = 0; base_ns <= history->newest_ns + MAX_LEAD_NS && i < offer->n_moments; i++) {
        const Amb__Handover__Moment *message = offer->moments[i];
        amb_moment_t moment = {.time_ns = before(base_ns, message->age_ns),
                               .ended_ns =
                                   message->ended ? before(base_ns, message->ended_age_ns) : AMB_NEVER,
                               .parent = message->parent,
                               .jumps = message->jumps};
        if (!look_from_message(message->look, &moment.pose, &moment.sampled))
            continue;
        moment.departed_ns = before(moment.time_ns, message->travel_ns);
        moment.named_ns = before(moment.time_ns, message->rounding_ns);
        moment.owner = message->look->owner;
        moment.kind = (uint16_t)message->look->kind;
        amb_slot_t slot = amb_store_find(store, message->look->id);
        if (slot && amb_store_root(store, slot) == root)
            amb_pose_history_adopt(history, amb_store_entity(store, slot), &moment);
    }
}

void amb_rewound_to_message(const ambit_rewound_t *rewound, amb_rewound_message_t *out) {
    amb_sampled_t from = {0};
    for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++)
        amb_sampled_put(&from, index, rewound->sampled.from + from.size, rewound->sampled.sizes[index]);
    look_to_message(rewound->id, rewound->kind, rewound->owner, &rewound->pose, &from, &out->look);
    out->message = (Amb__Handover__Rewound)AMB__HANDOVER__REWOUND__INIT;
    out->message.look = &out->look.message;
    out->message.later = (ProtobufCBinaryData){from.size, (uint8_t *)rewound->sampled.to};
    out->message.fraction = rewound->sampled.fraction;
    out->message.after_ns = rewound->time_ns;
    out->message.named = rewound->named;
    out->message.clamped = rewound->clamped;
    out->message.destroyed = rewound->destroyed;
    out->message.held = rewound->held;
}

bool amb_rewound_from_message(const Amb__Handover__Rewound *message, ambit_rewound_t *rewound) {
    ambit_pose_t pose;
    amb_sampled_t from;
    if (!look_from_message(message->look, &pose, &from) || message->later.len != from.size ||
        !(message->fraction >= 0 && message->fraction <= 1))
        return false;
    *rewound = (ambit_rewound_t){.id = message->look->id,
                                 .owner = message->look->owner,
                                 .time_ns = message->after_ns,
                                 .pose = pose,
                                 .kind = message->look->kind,
                                 .named = message->named,
                                 .clamped = message->clamped,
                                 .destroyed = message->destroyed,
                                 .held = message->held,
                                 .sampled.fraction = message->fraction};
    memcpy(rewound->sampled.sizes, from.sizes, sizeof from.sizes);
    memcpy(rewound->sampled.from, from.bytes, from.size);
    if (from.size)
        memcpy(rewound->sampled.to, message->later.data, from.size);
    return true;
}

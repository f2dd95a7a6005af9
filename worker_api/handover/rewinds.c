#include "worker_api/handover/rewinds.h"

#include "base/durations.h"
#include "grid/vec3.h"
#include "worker_api/handover/relay.h"
#include "worker_api/rewind/messages.h"

static const int64_t PATIENCE_NS = 250 * AMB_MS;
static const double STRAY_M = 32; // how far past the hysteresis an entity may get before it is handed over

typedef struct peer_name {
    char text[AMB_NAME_BYTES];
} peer_name_t;

struct amb_waiting_rewind {
    uint64_t serial;
    int64_t deadline_ns;
    char world[AMB_NAME_BYTES];
    ambit_worker_event_t reply;
    amb_buffer_t data;
    ambit_vec3_t center;
    double radius_m;
    amb_u64s_t ids, open; // all that were asked for, and those that their last worker has not answered for
    AMB_ARRAY(peer_name_t) silent; // the workers that have yet to answer
    amb_rewind_answer_t answer;
};

static void free_rewind(amb_waiting_rewind_t *rewind) {
    amb_array_free(&rewind->data);
    amb_array_free(&rewind->ids);
    amb_array_free(&rewind->open);
    amb_array_free(&rewind->silent);
    amb_array_free(&rewind->answer.entities);
    free(rewind);
}

void amb_rewinds_free(amb_rewinds_t *rewinds) {
    for (size_t i = 0; i < rewinds->waiting.count; i++)
        free_rewind(rewinds->waiting.items[i]);
    amb_array_free(&rewinds->waiting);
}

// Frees the rewind. False without memory for the event.
static bool finish(amb_rewinds_t *rewinds, amb_waiting_rewind_t *rewind) {
    amb_rewind_answer_t *answer = &rewind->answer;
    amb_rewind_sort(answer, &(amb_rewind_question_t){.ids = rewind->ids.items,
                                                     .id_count = rewind->ids.count,
                                                     .center = rewind->center,
                                                     .radius_m = rewind->radius_m});
    ambit_worker_event_t event = rewind->reply;
    for (size_t i = 0; i < answer->entities.count; i++) {
        ambit_rewound_t *rewound = &answer->entities.items[i];
        rewound->time_ns = (int64_t)((uint64_t)rewound->time_ns + (uint64_t)amb_tame_time(event.time_ns));
    }
    event.world = rewind->world;
    event.data = rewind->data.items;
    event.rewound = answer->entities.items;
    event.rewound_count = (uint32_t)answer->entities.count;
    event.error = answer->error;
    event.text = answer->error ? ambit_strerror(answer->error) : NULL;
    bool is_queued = amb_report_event(rewinds->report, event);
    free_rewind(rewind);
    return is_queued;
}

static size_t find_silent(const amb_waiting_rewind_t *rewind, const char *name) {
    size_t at = 0;
    while (at < rewind->silent.count && strcmp(rewind->silent.items[at].text, name) != 0)
        at++;
    return at;
}

static bool may_know(const amb_rewinds_t *rewinds, const amb_waiting_rewind_t *rewind,
                     const amb_peer_t *peer) {
    if (!amb_name_covers(peer->world, rewind->world))
        return false;
    if (!peer->has_area || !(rewind->radius_m > 0))
        return true;
    ambit_vec3_t center = rewind->center, min = peer->area.min, max = peer->area.max;
    ambit_vec3_t nearest = {fmin(fmax(center.x, min.x), max.x), fmin(fmax(center.y, min.y), max.y),
                            fmin(fmax(center.z, min.z), max.z)};
    return amb_vec3_distance(nearest, center) <= rewind->radius_m + rewinds->hysteresis_m + STRAY_M;
}

static void ask_through(const amb_rewinds_t *rewinds, amb_waiting_rewind_t *rewind, amb_link_t *link,
                        const Amb__Handover__Letter *letter) {
    for (size_t i = 0; link && amb_link_is_open(link) && i < link->peers.list.count; i++) {
        const amb_peer_t *peer = &link->peers.list.items[i];
        if (!may_know(rewinds, rewind, peer) || find_silent(rewind, peer->name) < rewind->silent.count)
            continue;
        peer_name_t name;
        memcpy(name.text, peer->name, sizeof name.text);
        if (amb_array_push(&rewind->silent, name))
            amb_relay_letter(link, peer->name, letter);
        else
            rewind->answer.error = AMBIT_ENOMEM;
    }
}

// The player's gateway comes first, since the input has just shown that it is alive.
static void ask(const amb_rewinds_t *rewinds, amb_waiting_rewind_t *rewind, const amb_world_t *world,
                const amb_rewind_question_t *question) {
    Amb__Link__Vec3 center = amb_vec3_to_message(question->center);
    Amb__Handover__Question message = AMB__HANDOVER__QUESTION__INIT;
    message.serial = rewind->serial;
    message.time_ns = question->shown_ns;
    message.targets = (ProtobufCBinaryData){question->targets_size, (uint8_t *)question->targets};
    message.ids = rewind->open.items;
    message.n_ids = rewind->open.count;
    message.center = &center;
    message.radius_m = question->radius_m;
    message.kinds = (uint32_t *)question->kinds;
    message.n_kinds = question->kind_count;
    Amb__Handover__Letter letter = amb_letter(world->name, AMB__HANDOVER__LETTER__BODY_QUESTION, &message);
    const amb_seat_t *seat = amb_seat_find(&world->seats, rewind->reply.player);
    if (seat)
        ask_through(rewinds, rewind, amb_gateways_link_to(rewinds->gateways, seat->gateway), &letter);
    for (size_t i = 0; i < rewinds->gateways->links.count; i++)
        ask_through(rewinds, rewind, rewinds->gateways->links.items[i], &letter);
}

static amb_waiting_rewind_t *new_rewind(const amb_rewind_question_t *question,
                                        const ambit_worker_event_t *reply) {
    amb_waiting_rewind_t *rewind = calloc(1, sizeof *rewind);
    if (!rewind)
        return NULL;
    if (!amb_buffer_append(&rewind->data, reply->data, reply->data_size) ||
        !amb_array_reserve(&rewind->ids, question->id_count) ||
        !amb_array_reserve(&rewind->open, question->id_count)) {
        free_rewind(rewind);
        return NULL;
    }
    for (size_t i = 0; i < question->id_count; i++)
        amb_array_append(&rewind->ids, question->ids[i]);
    rewind->reply = *reply;
    rewind->center = question->center;
    rewind->radius_m = question->radius_m;
    return rewind;
}

int amb_rewinds_start(amb_rewinds_t *rewinds, amb_world_t *world, const amb_rewind_question_t *question,
                      const ambit_worker_event_t *reply, int64_t now_ns) {
    if (rewinds->waiting.count >= AMB_MAX_WAITING_REWINDS)
        return amb_report_error(rewinds->report, AMBIT_ELIMIT,
                                "%d rewinds are waiting for other workers already", AMB_MAX_WAITING_REWINDS);
    amb_waiting_rewind_t *rewind =
        amb_array_reserve(&rewinds->waiting, rewinds->waiting.count + 1) ? new_rewind(question, reply) : NULL;
    if (!rewind)
        return amb_report_no_memory(rewinds->report);
    rewind->serial = ++rewinds->serial;
    rewind->deadline_ns = now_ns + PATIENCE_NS;
    memcpy(rewind->world, world->name, sizeof rewind->world);
    amb_rewind_search(&world->pose_history, &world->store, question, &rewind->answer, &rewind->open);
    if (rewind->open.count || question->radius_m > 0)
        ask(rewinds, rewind, world, question);
    if (!rewind->silent.count)
        return finish(rewinds, rewind) ? 0 : amb_report_no_memory(rewinds->report);
    amb_array_append(&rewinds->waiting, rewind);
    return 0;
}

static void send_findings(amb_link_t *link, const char *to, const Amb__Handover__Letter *asked,
                          const amb_rewind_answer_t *answer) {
    amb_rewound_message_t *messages = malloc((answer->entities.count + 1) * sizeof *messages);
    Amb__Handover__Rewound *list[AMBIT_MAX_REWOUND];
    Amb__Handover__Findings findings = AMB__HANDOVER__FINDINGS__INIT;
    findings.serial = asked->question->serial;
    findings.error = messages ? answer->error : AMBIT_ENOMEM;
    findings.entities = list;
    for (size_t i = 0; messages && i < answer->entities.count; i++) {
        amb_rewound_to_message(&answer->entities.items[i], &messages[i]);
        list[findings.n_entities++] = &messages[i].message;
    }
    Amb__Handover__Letter letter = amb_letter(asked->world, AMB__HANDOVER__LETTER__BODY_FINDINGS, &findings);
    amb_relay_letter(link, to, &letter);
    free(messages);
}

void amb_rewinds_on_question(amb_world_t *world, amb_link_t *link, const char *from,
                             const Amb__Handover__Letter *letter) {
    const Amb__Handover__Question *message = letter->question;
    amb_rewind_question_t question = {
        message->time_ns,  message->targets.data, message->targets.len,
        message->ids,      message->n_ids,        amb_vec3_from_message(message->center),
        message->radius_m, message->kinds,        message->n_kinds};
    amb_rewind_answer_t answer = {0};
    if (message->n_ids > AMBIT_MAX_REWOUND || message->n_kinds > AMBIT_MAX_REWOUND)
        answer.error = AMBIT_ELIMIT;
    else if (world)
        amb_rewind_search(&world->pose_history, &world->store, &question, &answer, NULL);
    send_findings(link, from, letter, &answer);
    amb_array_free(&answer.entities);
}

static void take_finding(amb_waiting_rewind_t *rewind, const ambit_rewound_t *rewound) {
    bool was_asked = rewind->radius_m > 0;
    for (size_t i = rewind->open.count; i--;) {
        if (rewind->open.items[i] != rewound->id)
            continue;
        was_asked = true;
        if (rewound->held)
            amb_array_swap_remove(&rewind->open, i);
    }
    if (was_asked)
        amb_rewind_merge(&rewind->answer, rewound);
}

void amb_rewinds_on_findings(amb_rewinds_t *rewinds, const char *from,
                             const Amb__Handover__Findings *findings) {
    size_t at = 0;
    while (at < rewinds->waiting.count && rewinds->waiting.items[at]->serial != findings->serial)
        at++;
    amb_waiting_rewind_t *rewind = at < rewinds->waiting.count ? rewinds->waiting.items[at] : NULL;
    size_t peer = rewind ? find_silent(rewind, from) : 0;
    if (!rewind || peer == rewind->silent.count)
        return;
    amb_array_swap_remove(&rewind->silent, peer);
    if (findings->error)
        rewind->answer.error = findings->error == AMBIT_ENOMEM ? AMBIT_ENOMEM : AMBIT_ELIMIT;
    ambit_rewound_t rewound;
    for (size_t i = 0; i < findings->n_entities && i < AMBIT_MAX_REWOUND; i++)
        if (amb_rewound_from_message(findings->entities[i], &rewound))
            take_finding(rewind, &rewound);
    if (rewind->silent.count && (rewind->open.count || rewind->radius_m > 0))
        return;
    amb_array_erase(&rewinds->waiting, at, 1);
    finish(rewinds, rewind);
}

void amb_rewinds_expire(amb_rewinds_t *rewinds, int64_t now_ns) {
    size_t count = 0;
    for (; count < rewinds->waiting.count && now_ns >= rewinds->waiting.items[count]->deadline_ns; count++) {
        rewinds->waiting.items[count]->answer.error = AMBIT_ETIMEOUT;
        finish(rewinds, rewinds->waiting.items[count]);
    }
    if (count)
        amb_array_erase(&rewinds->waiting, 0, count);
}

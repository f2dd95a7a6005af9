// The public interface: what the player sends, which is foci, input and messages.
#include "client_api/client.h"

#include "base/durations.h"
#include "client_api/drawing/targets.h"
#include "client_api/session/session.h"
#include "grid/vec3.h"
#include "proto/focus_fault.h"

#include <stdio.h>

// While it resumes, the client keeps what the game sends for the next gateway.
static bool accepts_more(const amb_session_t *session) {
    return session->current || session->state == AMBIT_CLIENT_STATE_RESUMING;
}

static int refuse_foci(ambit_client_t *client, int error, const char *text) {
    snprintf(client->fault.text, sizeof client->fault.text, "%s", text);
    if (amb_is_due(&client->next_fault_log_ns, AMB_SECOND, amb_client_now_ns(client)))
        amb_log(&client->session.log, AMBIT_LOG_WARNING, "the foci were not set: %s", text);
    return error;
}

int ambit_client_set_narrow_foci(ambit_client_t *client, const ambit_narrow_focus_t *foci, size_t count) {
    if (count > AMB_MAX_FOCI)
        return refuse_foci(client, AMBIT_ELIMIT, "a client has at most 8 foci");
    if (count && !foci)
        return refuse_foci(client, AMBIT_EINVAL, "the foci are NULL");
    amb_foci_message_t wanted = {.count = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        int error = amb_focus_make(&foci[i], &wanted.items[i]);
        if (error)
            return refuse_foci(client, error, amb_focus_fault(&foci[i], error));
    }
    client->float_foci_unchecked = false;
    if (client->session.state != AMBIT_CLIENT_STATE_CLOSED)
        amb_replica_set_foci(&client->replica, &wanted);
    return 0;
}

int ambit_client_set_foci(ambit_client_t *client, const ambit_focus_t *foci, size_t count) {
    ambit_narrow_focus_t whole[AMB_MAX_FOCI];
    for (size_t i = 0; foci && i < count && i < AMB_MAX_FOCI; i++)
        whole[i] = (ambit_narrow_focus_t){.focus = foci[i]};
    return ambit_client_set_narrow_foci(client, foci && count ? whole : NULL, count);
}

int ambit_client_set_focif(ambit_client_t *client, const ambit_focusf_t *foci, size_t count) {
    if (count > AMB_MAX_FOCI)
        return AMBIT_ELIMIT;
    if (count && !foci)
        return AMBIT_EINVAL;
    ambit_focus_t wide[AMB_MAX_FOCI];
    bool has_position = false;
    for (size_t i = 0; i < count; i++) {
        wide[i] = (ambit_focus_t){.kind = foci[i].kind,
                                  .entity = foci[i].entity,
                                  .center = amb_vec3_widen(foci[i].center),
                                  .radius_m = foci[i].radius_m,
                                  .box = {amb_vec3_widen(foci[i].box.min), amb_vec3_widen(foci[i].box.max)}};
        has_position |= foci[i].kind != AMBIT_FOCUS_FOLLOW;
    }
    int error = has_position ? amb_client_check_float_policy(client, __func__) : 0;
    if (!error)
        error = ambit_client_set_foci(client, count ? wide : NULL, count);
    if (!error)
        client->float_foci_unchecked = has_position && !client->replica.has_world;
    return error;
}

static int64_t shown_ns(ambit_client_t *client, int64_t now_ns) {
    amb_replica_t *replica = &client->replica;
    return replica->view.scene ? amb_scene_shown_ns(&replica->scene, now_ns) : replica->newest_time_ns;
}

static int64_t send_input(ambit_client_t *client, amb_input_t input, int64_t now_ns) {
    amb_session_t *session = &client->session;
    if (input.size > AMB_MAX_INPUT_BYTES)
        return AMBIT_ELIMIT;
    if (input.size && !input.data)
        return AMBIT_EINVAL;
    if (!accepts_more(session))
        return AMBIT_ENOTCONNECTED;
    input.number = amb_next_input_number(client->input_number);
    client->stats.inputs_expired_total += amb_inputs_expire(&session->inputs, now_ns);
    int lost = amb_inputs_add(&session->inputs, &input, client->replica.seat.avatar, now_ns);
    if (lost < 0)
        return lost;
    client->stats.inputs_expired_total += (uint64_t)lost;
    if (session->current)
        amb_connection_flush(session->current, now_ns);
    return client->input_number = input.number;
}

int64_t ambit_client_send_input(ambit_client_t *client, uint64_t entity, const void *data, size_t size) {
    int64_t now_ns = amb_client_now_ns(client);
    amb_input_t input = {.entity = entity, .shown_ns = shown_ns(client, now_ns), .data = data, .size = size};
    return send_input(client, input, now_ns);
}

int64_t ambit_client_send_shot(ambit_client_t *client, uint64_t entity, const void *data, size_t size,
                               const uint64_t *targets, size_t count) {
    if (count > AMBIT_MAX_TARGETS)
        return AMBIT_ELIMIT;
    int64_t now_ns = amb_client_now_ns(client);
    const amb_scene_t *scene = client->replica.view.scene;
    uint8_t bytes[AMB_MAX_TARGET_BYTES];
    amb_writer_t list = amb_writer(bytes, sizeof bytes);
    if (scene && amb_scene_has_frame(scene, now_ns)) {
        if (!targets)
            amb_scene_pick_targets(scene, count, &list);
        else if (!amb_scene_name_targets(scene, targets, count, &list))
            return AMBIT_ELIMIT;
    }
    amb_input_t input = {0, entity, shown_ns(client, now_ns), data, size, bytes, amb_writer_size(&list)};
    return send_input(client, input, now_ns);
}

int ambit_client_unapplied(ambit_client_t *client, uint64_t entity, const ambit_client_input_t **inputs) {
    amb_inputs_t *kept = &client->session.inputs;
    uint64_t avatar = client->replica.seat.avatar;
    client->stats.inputs_expired_total += amb_inputs_expire(kept, amb_client_now_ns(client));
    if (!amb_inputs_list_unapplied(kept, entity ? entity : avatar, avatar))
        return AMBIT_ENOMEM;
    *inputs = kept->unapplied.items;
    return (int)kept->unapplied.count;
}

int ambit_client_send_message(ambit_client_t *client, uint64_t entity, const void *data, size_t size) {
    if (size > AMB_MAX_MESSAGE_BYTES)
        return AMBIT_ELIMIT;
    if (size && !data)
        return AMBIT_EINVAL;
    if (!accepts_more(&client->session))
        return AMBIT_ENOTCONNECTED;
    int error = amb_outbox_add(&client->session.outbox, &client->replica, entity, data, size);
    client->stats.messages_sent_total += !error;
    return error;
}

size_t ambit_client_unconfirmed(const ambit_client_t *client, uint64_t *numbers, size_t capacity) {
    const amb_outbox_t *outbox = &client->session.outbox;
    for (size_t i = 0, count = 0; numbers && count < capacity && i < outbox->messages.count; i++)
        if (!outbox->messages.items[i].is_settled)
            numbers[count++] = outbox->messages.items[i].number;
    return outbox->unconfirmed;
}

int ambit_client_flush(ambit_client_t *client, uint32_t timeout_ms) {
    amb_session_t *session = &client->session;
    int64_t deadline_ns = amb_client_now_ns(client) + timeout_ms * AMB_MS;
    session->outbox.last_error = 0;
    while (session->outbox.unconfirmed && !ambit_client_poll(client) && session->outbox.unconfirmed) {
        int error = amb_session_check_receipts_can_come(session);
        if (error)
            return error;
        int64_t left_ns = deadline_ns - amb_client_now_ns(client);
        if (left_ns <= 0 || !session->io.wait)
            return AMBIT_ETIMEOUT;
        ambit_client_wait(client, (uint32_t)((left_ns + AMB_MS - 1) / AMB_MS));
    }
    return session->outbox.last_error;
}

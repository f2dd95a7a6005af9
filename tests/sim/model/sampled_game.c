#include "tests/sim/model/sampled_game.h"

#include "tests/sim/model/rules.h"

static void publish(sim_worker_t *worker, uint64_t id, uint32_t slot) {
    const sampled_state_t *sampled = &truth.entities[id].now.sampled[slot];
    MUST(sampled->size ? ambit_worker_set_sampled(worker->api, &id, 1, FIELDS + slot, sampled->field.audience,
                                                  sampled->field.group, sampled->bytes, sampled->size)
                       : ambit_worker_remove_field(worker->api, id, FIELDS + slot));
}

void define_sampled(sim_worker_t *worker, uint64_t id) {
    uint32_t slot = (uint32_t)random_below(SAMPLED_FIELDS);
    sampled_state_t *sampled = &truth.entities[id].now.sampled[slot];
    if (!sampled->size || chance(0.5))
        sampled->size = (uint8_t)random_below(MAX_SAMPLED_SIZE + 1);
    sampled->field.audience = chance(0.5) ? AMBIT_AUDIENCE_EVERYONE : (ambit_audience_t)random_below(3);
    sampled->field.group =
        sampled->field.audience == AMBIT_AUDIENCE_GROUP ? 1 + (unsigned)random_below(GAME_GROUPS) : 0;
    for (size_t i = 0; i < sampled->size; i++)
        sampled->bytes[i] = (uint8_t)random_u64();
    publish(worker, id, slot);
}

// Few values, so that a byte often goes back to what a client's baseline has.
void change_sampled(sim_worker_t *worker) {
    for (uint64_t id = 1; id <= IDS; id++) {
        true_entity_t *entity = &truth.entities[id];
        for (uint32_t slot = 0; slot < SAMPLED_FIELDS && entity->holder == worker && !entity->frozen;
             slot++) {
            sampled_state_t *sampled = &entity->now.sampled[slot];
            if (!sampled->size || !chance((double)((id + slot) % 3) * 0.49 + 0.02))
                continue;
            do
                sampled->bytes[random_below(sampled->size)] ^= (uint8_t)(1 + random_below(3));
            while (chance(0.5));
            publish(worker, id, slot);
        }
    }
}

bool holds_sampled(uint64_t player, uint64_t id, uint32_t slot, const entity_state_t *state,
                   groups_t groups) {
    const sampled_state_t *sampled = &state->sampled[slot];
    const uint8_t *held;
    int size = ambit_client_get_field(truth.players[player].client->api, id, FIELDS + slot, &held);
    if (!sampled->size || !may_read(state, &sampled->field, player, groups))
        return size < 0;
    return size == sampled->size && !memcmp(held, sampled->bytes, sampled->size);
}

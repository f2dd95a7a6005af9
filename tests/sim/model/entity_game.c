#include "tests/sim/model/entity_game.h"

#include "grid/vec3.h"
#include "tests/sim/model/field_values.h"
#include "tests/sim/model/kind_game.h"
#include "tests/sim/model/sampled_game.h"
#include "tests/sim/model/sight_game.h"

#include <ambit/pose.h>

static const double ARENA_REACH_M = 220, CHILD_REACH_M = 10;

// Of any width, so that each length of varint occurs.
static uint16_t random_kind(void) {
    uint64_t bits = random_u64();
    return playable_kind((uint16_t)((uint16_t)bits >> (bits >> 16) % 12));
}

ambit_vec3_t random_point(ambit_vec3_t center, double reach_m) {
    center.x += random_between(-reach_m, reach_m);
    center.y += random_between(-reach_m, reach_m) / 5;
    center.z += random_between(-reach_m, reach_m);
    return center;
}

ambit_vec3_t random_place(void) {
    return random_point(truth.origin, chance(0.1) ? 5000 : ARENA_REACH_M);
}

groups_t random_groups(unsigned last, double probability) {
    groups_t groups = 0;
    for (unsigned bit = 1; bit <= last; bit++)
        groups |= (groups_t)chance(probability) << bit;
    return groups;
}

static ambit_pose_t random_pose(ambit_vec3_t position) {
    const world_settings_t *world = &fleet.worlds[0];
    ambit_pose_t pose = {.position = position};
    if (world->profile == AMBIT_PROFILE_COMPACT)
        pose.position = amb_vec3_widen(amb_vec3_narrow(position));
    uint32_t floats = ambit_rotation_floats(world->rotation);
    double turn[4] = {0};
    for (uint32_t i = 0; i < floats; i++)
        turn[i] = i ? random_between(0, 1.5) : random_between(-2.9, 2.9);
    double norm = floats == 4 ? hypot(hypot(turn[0], turn[1]), hypot(turn[2], turn[3])) : 1;
    for (uint32_t i = 0; i < floats; i++)
        pose.rotation[i] = (float)(turn[i] / norm);
    return pose;
}

static ambit_vec3_t random_position_under(uint64_t parent) {
    return parent ? random_point((ambit_vec3_t){0}, CHILD_REACH_M) : random_place();
}

uint64_t random_entity_of(const sim_worker_t *worker) {
    for (int attempt = 0; attempt < 10; attempt++) {
        uint64_t id = 1 + random_below(IDS);
        if (truth.entities[id].holder == worker && !truth.entities[id].frozen)
            return id;
    }
    return 0;
}

bool is_avatar(uint64_t id) {
    const true_entity_t *entity = &truth.entities[id];
    return truth.players[entity->now.owner].seats[index_of(entity->holder)][entity->now.world].avatar == id;
}

static void set_pace(sim_worker_t *worker, uint64_t id) {
    (void)worker;
    static const double STEPS_M[] = {0, 0, 0.01, 0.3, 3, 12};
    truth.entities[id].step = random_point((ambit_vec3_t){0}, STEPS_M[random_below(6)]);
    truth.entities[id].stride = chance(0.7) ? 1 : 2 + (unsigned)random_below(5);
}

// Returns its id, or 0.
static uint64_t spawn_one(sim_worker_t *worker) {
    uint64_t id = 1 + random_below(IDS);
    true_entity_t *entity = &truth.entities[id];
    if (entity->now.alive)
        return 0;
    entity->holder = worker;
    entity->now = (entity_state_t){
        .alive = true, .kind = random_kind(), .world = chance(0.2), .pose = random_pose(random_place())};
    trace("%s spawns %" PRIu64 " in %s", worker->name, id, WORLD_NAMES[entity->now.world]);
    MUST(ambit_worker_spawn_wide(worker->api, WORLD_NAMES[entity->now.world], &id, &entity->now.kind,
                                 &entity->now.pose, 1));
    set_pace(worker, id);
    if (chance(0.3))
        define_sampled(worker, id);
    return id;
}

void spawn_at_random(sim_worker_t *worker) {
    spawn_one(worker);
}

static void destroy(sim_worker_t *worker, uint64_t id) {
    MUST(ambit_worker_destroy(worker->api, &id, 1));
    // Commits that reach a gateway together make one tick, so its last state may meet a slightly later seat.
    record_death(id, 0.2);
    if (chance(0.5))
        spawn_at_random(worker);
}

static void jump(sim_worker_t *worker, uint64_t id) {
    entity_state_t *state = &truth.entities[id].now;
    state->pose = random_pose(random_position_under(state->parent));
    MUST((chance(0.5) ? ambit_worker_teleport : ambit_worker_move)(worker->api, &id, &state->pose, 1));
}

static void restyle(sim_worker_t *worker, uint64_t id) {
    entity_state_t *state = &truth.entities[id].now;
    if (chance(0.3))
        MUST(ambit_worker_set_kind(worker->api, id, state->kind = random_kind()));
    else if (chance(0.3))
        MUST(ambit_worker_set_priority(worker->api, id, (float)random_between(0.1, 10)));
    else
        MUST(ambit_worker_set_flags(worker->api, id, state->flags = (uint8_t)random_u64()));
}

static void set_owner(sim_worker_t *worker, uint64_t id) {
    if (!is_avatar(id))
        MUST(ambit_worker_set_owner(worker->api, id,
                                    truth.entities[id].now.owner = random_below(PLAYERS + 1)));
}

static void set_reach(sim_worker_t *worker, uint64_t id) {
    entity_state_t *state = &truth.entities[id].now;
    state->global = chance(0.2);
    state->range_m = chance(0.4) ? (float)random_between(20, 600) : 0;
    MUST(ambit_worker_set_global(worker->api, id, state->global));
    MUST(ambit_worker_set_range(worker->api, id, state->range_m));
}

static void set_gate(sim_worker_t *worker, uint64_t id) {
    gate_t *gate = &truth.entities[id].now.gates[0];
    gate->only = chance(0.3) ? random_groups(GAME_GROUPS + PLAYERS, 0.3) : 0;
    gate->hidden = chance(0.3) ? random_groups(GAME_GROUPS + PLAYERS, 0.2) : 0;
    uint64_t list[AMBIT_CLAIMS_MAX_GROUPS];
    MUST(ambit_worker_set_only_groups(worker->api, id, list, list_groups(gate->only, list)));
    MUST(ambit_worker_set_hidden_groups(worker->api, id, list, list_groups(gate->hidden, list)));
    change_sight(worker, id);
}

static void give_field(sim_worker_t *worker, uint64_t id, uint32_t index) {
    const field_t *field = &truth.entities[id].now.fields[index];
    const amb_buffer_t *value = value_of(field->stamp);
    MUST(ambit_worker_set_field(worker->api, id, index, field->audience, field->group, value->items,
                                value->count));
}

static size_t size_of(const field_t *field) {
    return field->stamp ? value_of(field->stamp)->count : 0;
}

// Changes parts of a large field, or gives the entity one.
static void edit_field(sim_worker_t *worker, uint64_t id) {
    enum { LARGE_BYTES = 32 };
    field_t *fields = truth.entities[id].now.fields;
    uint32_t index = (uint32_t)random_below(FIELDS);
    for (uint32_t other = 0; other < FIELDS; other++)
        index =
            size_of(&fields[index]) < LARGE_BYTES && size_of(&fields[other]) >= LARGE_BYTES ? other : index;
    fields[index].stamp =
        size_of(&fields[index]) < LARGE_BYTES ? make_large_value() : make_edited_value(fields[index].stamp);
    give_field(worker, id, index);
}

static void start_editing(sim_worker_t *worker, uint64_t id) {
    edit_field(worker, id);
    truth.entities[id].edits_left = (uint32_t)random_below(30);
}

static void set_field(sim_worker_t *worker, uint64_t id) {
    uint32_t index = (uint32_t)random_below(FIELDS);
    field_t *field = &truth.entities[id].now.fields[index];
    if (field->stamp && chance(0.2)) {
        *field = (field_t){0};
        MUST(ambit_worker_remove_field(worker->api, id, index));
        return;
    }
    // Sometimes only the audience changes.
    field->stamp = field->stamp && chance(0.2) ? field->stamp : make_small_or_large_value();
    field->audience = (ambit_audience_t)random_below(3);
    field->group = field->audience == AMBIT_AUDIENCE_GROUP ? 1 + (unsigned)random_below(GAME_GROUPS) : 0;
    give_field(worker, id, index);
}

static size_t depth_of(uint64_t id) {
    return id ? 1 + depth_of(truth.entities[id].now.parent) : 0;
}

static size_t generations_below(uint64_t id) {
    size_t most = 0;
    for (uint64_t other = 1; other <= IDS; other++)
        if (descends_from(other, id) && depth_of(other) - depth_of(id) > most)
            most = depth_of(other) - depth_of(id);
    return most;
}

static void set_parent(sim_worker_t *worker, uint64_t id) {
    entity_state_t *state = &truth.entities[id].now;
    uint64_t parent = chance(0.35) ? 0 : random_entity_of(worker);
    if (parent && truth.entities[parent].now.world != state->world)
        return;
    ambit_pose_t pose = random_pose(random_position_under(parent));
    if (descends_from(parent, id)) {
        REQUIRE(ambit_worker_set_parent(worker->api, id, parent, &pose) == AMBIT_ECYCLE,
                "a cycle was accepted");
    } else if (depth_of(parent) + generations_below(id) <= DEPTH) {
        MUST(ambit_worker_set_parent(worker->api, id, parent, &pose));
        state->parent = parent;
        state->pose = pose;
    }
}

void change_an_entity(sim_worker_t *worker) {
#define CHANGE(function)                                                                                     \
    { #function, function }
    static const struct {
        const char *name;
        void (*apply)(sim_worker_t *worker, uint64_t id);
    } CHANGES[] = {CHANGE(destroy),    CHANGE(jump),          CHANGE(set_pace),       CHANGE(restyle),
                   CHANGE(set_owner),  CHANGE(set_reach),     CHANGE(set_gate),       CHANGE(set_gate),
                   CHANGE(set_field),  CHANGE(set_field),     CHANGE(set_field),      CHANGE(set_parent),
                   CHANGE(edit_field), CHANGE(start_editing), CHANGE(define_sampled), CHANGE(define_sampled)};
    uint64_t id = random_entity_of(worker);
    // Several changes to one entity in one tick are where the faults hide.
    while (id && truth.entities[id].now.alive) {
        size_t change = random_below(sizeof CHANGES / sizeof *CHANGES);
        CHANGES[change].apply(worker, id);
        const entity_state_t *now = &truth.entities[id].now;
        trace("%s: %s %" PRIu64 ": parent %" PRIu64 " owner %" PRIu64 " global %d range %g only %x hidden %x",
              worker->name, CHANGES[change].name, id, now->parent, now->owner, now->global, now->range_m,
              now->gates[0].only, now->gates[0].hidden);
        id = chance(0.4) ? id : 0;
    }
}

void move_entities(sim_worker_t *worker) {
    uint64_t ids[IDS];
    ambit_pose_t poses[IDS];
    size_t count = 0;
    for (uint64_t id = 1; id <= IDS; id++) {
        true_entity_t *entity = &truth.entities[id];
        if (entity->holder == worker && !entity->frozen && entity->edits_left) {
            entity->edits_left--;
            edit_field(worker, id);
        }
        if (entity->holder != worker || entity->frozen || amb_vec3_largest(entity->step) == 0 ||
            ++entity->waited < entity->stride)
            continue;
        entity->waited = 0;
        ambit_vec3_t next = amb_vec3_add(entity->now.pose.position, entity->step);
        if (entity->now.parent ? amb_vec3_largest(next) > CHILD_REACH_M
                               : amb_vec3_largest(amb_vec3_subtract(next, truth.origin)) > ARENA_REACH_M)
            entity->step = amb_vec3_scale(entity->step, -1);
        ids[count] = id;
        poses[count++] = entity->now.pose = random_pose(next);
    }
    MUST(ambit_worker_move(worker->api, ids, poses, count));
    change_sampled(worker);
}

static void emit_one(sim_worker_t *worker, ambit_target_t target, uint64_t id) {
    true_event_t event = {ambit_emission_defaults(),         index_of(worker), chance(0.2), fleet_unix_ns(),
                          truth.processes[index_of(worker)], .is_open = true};
    ambit_emission_t *emission = &event.emission;
    emission->target = target;
    emission->id = id;
    if (emission->target == AMBIT_TO_VIEWERS)
        event.world = truth.entities[emission->id].now.world;
    emission->world = WORLD_NAMES[event.world];
    emission->center = random_place();
    emission->radius_m = random_between(0, 300);
    emission->group = chance(0.2) ? 1 + random_below(GAME_GROUPS) : 0;
    emission->reliable = chance(0.7);
    emission->kind = (uint32_t)truth.events.count;
    if (emission->reliable)
        emission->data = field_bytes(emission->kind, &emission->data_size);
    trace("%s emits %u to target %d, %" PRIu64, worker->name, emission->kind, emission->target, emission->id);
    MUST(ambit_worker_emit(worker->api, emission));
    APPEND(&truth.events, event);
}

void emit_at_random(sim_worker_t *worker) {
    ambit_target_t target = (ambit_target_t)random_below(4);
    uint64_t id = target == AMBIT_TO_VIEWERS ? random_entity_of(worker) : 1 + random_below(PLAYERS);
    if (id)
        emit_one(worker, target, id);
}

void fire_at_random(sim_worker_t *worker) {
    uint64_t id = spawn_one(worker);
    if (!id)
        return;
    set_field(worker, id);
    emit_one(worker, AMBIT_TO_VIEWERS, id);
    destroy(worker, id);
}

void hand_over_at_random(sim_worker_t *worker) {
    uint64_t root = root_of(random_entity_of(worker));
    const sim_worker_t *taker = fleet.workers.items[random_below(fleet.workers.count)];
    if (!root || taker == worker || ambit_worker_hand_over(worker->api, root, taker->name, NULL, 0))
        return;
    trace("%s hands %" PRIu64 " to %s", worker->name, root, taker->name);
    for (uint64_t id = 1; id <= IDS; id++)
        truth.entities[id].frozen |= descends_from(id, root);
}

static bool holds(const sim_worker_t *worker, uint64_t id) {
    return worker && worker->api && ambit_worker_holds(worker->api, id);
}

sim_worker_t *find_holder(uint64_t id, size_t *holders) {
    sim_worker_t *holder = NULL;
    *holders = 0;
    for (size_t i = 0; i < fleet.workers.count; i++)
        if (holds(fleet.workers.items[i], id)) {
            holder = fleet.workers.items[i];
            ++*holders;
        }
    return *holders == 1 ? holder : NULL;
}

void finish_handovers(void) {
    for (size_t i = 0; i < fleet.workers.count; i++)
        if (worker_status(fleet.workers.items[i]).handovers_pending)
            return;
    for (uint64_t id = 1; id <= IDS; id++) {
        true_entity_t *entity = &truth.entities[id];
        size_t holders;
        sim_worker_t *holder = entity->frozen ? find_holder(id, &holders) : NULL;
        if (holder) {
            entity->holder = holder;
            entity->frozen = false;
        } else if (entity->frozen && !holders && truth.crashed) {
            record_death(id, 0);
        }
    }
}

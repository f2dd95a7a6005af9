#include "tests/sim/model/truth.h"

#include "grid/vec3.h"
#include "tests/sim/model/heard.h"
#include "tests/sim/model/kind_game.h"

#include <ambit/pose.h>

enum { LARGE_FIELD_BYTES = 5000 };

truth_t truth;
const char *const WORLD_NAMES[WORLDS] = {"default", "default/2"};

void truth_free(void) {
    for (uint64_t id = 1; id <= IDS; id++)
        amb_array_free(&truth.entities[id].versions);
    for (uint64_t player = 1; player <= PLAYERS; player++)
        amb_array_free(&truth.players[player].memberships);
    amb_array_free(&truth.events);
    for (size_t i = 0; i < truth.values.count; i++)
        amb_array_free(&truth.values.items[i]);
    amb_array_free(&truth.values);
    truth = (truth_t){0};
}

static bool ends_before(span_t a, span_t b, int64_t skew_ns) {
    return b.from_ns - skew_ns >= a.until_ns + (a.from_ns == a.until_ns);
}

bool spans_overlap(span_t a, span_t b, int64_t skew_ns) {
    return !ends_before(a, b, skew_ns) && !ends_before(b, a, skew_ns);
}

void declare_instances(sim_worker_t *worker) {
    ambit_worker_world_t world = ambit_worker_world_defaults();
    world.name = "default/*";
    MUST(ambit_worker_declare(worker->api, &world));
    state_kind_rules(worker);
}

size_t world_named(const char *name) {
    return strcmp(name, WORLD_NAMES[0]) != 0;
}

size_t index_of(const sim_worker_t *worker) {
    size_t index = 0;
    while (fleet.workers.items[index] != worker)
        index++;
    return index;
}

groups_t own_group(uint64_t player) {
    return 1u << (GAME_GROUPS + player);
}

size_t list_groups(groups_t groups, uint64_t list[AMBIT_CLAIMS_MAX_GROUPS]) {
    size_t count = 0;
    for (uint64_t bit = 1; bit <= GAME_GROUPS + PLAYERS; bit++)
        if (groups >> bit & 1)
            list[count++] = bit <= GAME_GROUPS ? bit : ambit_worker_own_group(bit - GAME_GROUPS);
    return count;
}

const uint8_t *field_bytes(uint32_t stamp, size_t *size) {
    static uint8_t bytes[sizeof stamp + LARGE_FIELD_BYTES];
    *size = sizeof stamp + amb_mix64(stamp) % (stamp % 8 ? 20 : LARGE_FIELD_BYTES);
    for (size_t i = 0; i < *size; i++)
        bytes[i] = (uint8_t)(i * 7 + i / 251 + stamp);
    return memcpy(bytes, &stamp, sizeof stamp);
}

uint64_t root_of(uint64_t id) {
    while (truth.entities[id].now.parent)
        id = truth.entities[id].now.parent;
    return id;
}

bool descends_from(uint64_t id, uint64_t ancestor) {
    while (id && id != ancestor)
        id = truth.entities[id].now.parent;
    return id != 0;
}

ambit_pose_t absolute_pose(uint64_t id) {
    const entity_state_t *state = &truth.entities[id].now;
    if (!state->parent)
        return state->pose;
    ambit_pose_t parent = absolute_pose(state->parent);
    return ambit_pose_compose(fleet.worlds[0].rotation, &parent, &state->pose);
}

policy_t *seat_at(const sim_worker_t *worker, size_t world, uint64_t player) {
    ambit_worker_player_t info = {.size = sizeof info};
    if (!worker->api || ambit_worker_get_player(worker->api, WORLD_NAMES[world], player, &info) ||
        !info.connected)
        return NULL;
    return &truth.players[player].seats[index_of(worker)][world];
}

static version_t *open_version(true_entity_t *entity) {
    version_t *last = entity->versions.count ? &entity->versions.items[entity->versions.count - 1] : NULL;
    return last && last->span.until_ns == INT64_MAX ? last : NULL;
}

// All but its style and its fields.
static bool is_seen_alike(const entity_state_t *a, const entity_state_t *b) {
    return a->global == b->global && a->range_m == b->range_m && a->parent == b->parent &&
           a->owner == b->owner && a->team == b->team && a->is_lookout == b->is_lookout &&
           (a->kind == b->kind || !plays_with_kinds()) &&
           amb_vec3_equals(a->pose.position, b->pose.position) &&
           !memcmp(a->gates, b->gates, sizeof a->gates);
}

void record_entity(uint64_t id) {
    true_entity_t *entity = &truth.entities[id];
    uint64_t ancestor = entity->now.parent;
    for (size_t level = 1; level <= DEPTH; level++, ancestor = truth.entities[ancestor].now.parent)
        entity->now.gates[level] = truth.entities[ancestor].now.gates[0];
    version_t *open = open_version(entity);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only repeats a version.
    if (open && !memcmp(&open->state, &entity->now, sizeof entity->now))
        return;
    // A family is in range as one, and a member that is always relevant brings its ancestors.
    for (uint64_t other = 1; other <= IDS && !(open && is_seen_alike(&open->state, &entity->now)); other++)
        if (root_of(other) == root_of(id) || (open && descends_from(open->state.parent, other)))
            truth.entities[other].unsettled_ns = fleet.now_ns;
    if (open)
        open->span.until_ns = fleet_unix_ns();
    APPEND(&entity->versions, (version_t){entity->now, {fleet_unix_ns(), INT64_MAX}, 0});
}

void record_groups(uint64_t player, size_t world, policy_t *policy) {
    true_player_t *record = &truth.players[player];
    membership_t *open = policy->membership ? &record->memberships.items[policy->membership - 1] : NULL;
    if (open && open->span.until_ns != INT64_MAX) // it was ended with a copy of the seat, at another worker
        open = NULL;
    if (open && open->groups == policy->groups)
        return;
    if (open)
        open->span.until_ns = fleet_unix_ns();
    APPEND(&record->memberships, (membership_t){world, policy->groups, {fleet_unix_ns(), INT64_MAX}});
    policy->membership = record->memberships.count;
}

void end_membership(uint64_t player, const policy_t *policy) {
    if (policy->membership)
        truth.players[player].memberships.items[policy->membership - 1].span.until_ns =
            fleet_unix_ns() + seconds(1);
}

static void forget_avatar(const sim_worker_t *holder, size_t world, uint64_t id) {
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        policy_t *policy = &truth.players[player].seats[index_of(holder)][world];
        if (policy->avatar == id) {
            if (holder->api)
                ambit_worker_set_avatar(holder->api, WORLD_NAMES[world], player, 0);
            policy->avatar = 0;
            policy->lost_avatar = true;
        }
    }
}

void record_death(uint64_t id, double afterlife_s) {
    true_entity_t *entity = &truth.entities[id];
    for (uint64_t child = 1; child <= IDS; child++)
        if (truth.entities[child].now.parent == id)
            record_death(child, afterlife_s);
    // A gateway that does not get its last state ends it, in this same instant, with the state before.
    version_t *before = open_version(entity);
    size_t before_index = entity->versions.count - 1;
    record_entity(id);
    if (entity->now.parent && before && entity->versions.count - 1 == before_index) {
        entity->versions.items[before_index].span.until_ns = fleet_unix_ns();
        APPEND(&entity->versions, (version_t){entity->now, {fleet_unix_ns(), INT64_MAX}, 0});
    }
    heard_note_death(id);
    for (uint64_t ancestor = id; ancestor; ancestor = truth.entities[ancestor].now.parent)
        truth.entities[ancestor].unsettled_ns = fleet.now_ns;
    version_t *last = open_version(entity);
    last->died_ns = fleet_unix_ns();
    last->span.until_ns = fleet_unix_ns() + seconds(afterlife_s) + 1;
    // Its ancestors may change again in this tick. Unless it has new ones, they are audited by themselves.
    if (before && last != &entity->versions.items[before_index] &&
        entity->versions.items[before_index].state.parent == entity->now.parent)
        memset(last->state.gates + 1, 0, DEPTH * sizeof(gate_t));
    if (before && entity->versions.items[before_index].span.until_ns == fleet_unix_ns())
        entity->versions.items[before_index].span.until_ns++;
    forget_avatar(entity->holder, entity->now.world, id);
    *entity = (true_entity_t){.died_ns = fleet_unix_ns(),
                              .arrived_ns = entity->arrived_ns,
                              .unsettled_ns = fleet.now_ns,
                              .versions = entity->versions};
}

// A commit is all that a gateway sees, so a gate that an ancestor had only in the middle of it hides nothing.
void revise_deaths(void) {
    for (true_entity_t *entity = &truth.entities[1]; entity <= &truth.entities[IDS]; entity++)
        for (size_t i = entity->versions.count; entity->died_ns == fleet_unix_ns() && i-- > 0;) {
            entity_state_t *state = &entity->versions.items[i].state;
            if (entity->versions.items[i].died_ns != fleet_unix_ns())
                continue;
            const true_entity_t *ancestor = &truth.entities[state->parent];
            for (size_t level = 1; level <= DEPTH && ancestor->holder && ancestor->died_ns != fleet_unix_ns();
                 level++, ancestor = &truth.entities[ancestor->now.parent])
                if (memcmp(&state->gates[level], &ancestor->now.gates[0], sizeof(gate_t)) != 0)
                    state->gates[level] = (gate_t){0};
        }
}

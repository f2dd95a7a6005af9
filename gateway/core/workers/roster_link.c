#include "gateway/core/workers/roster_link.h"

#include "gateway/core/workers/hosting.h"
#include "gateway/core/workers/member_message.h"
#include "gateway/core/workers/send.h"

#define CHOICE_INTERVAL_NS (100 * AMB_MS)

enum { MAX_REACHES = 16, INFORMANTS_PER_REACH = 2 };

// The best workers among those that reach the same gateways, best first.
typedef struct reach_group {
    worker_t *best[INFORMANTS_PER_REACH];
} reach_group_t;

typedef struct choice {
    reach_group_t groups[MAX_REACHES];
    size_t count;
} choice_t;

static bool takes_part(const worker_t *worker) {
    return worker->informant.is_able && worker_is_linked(worker);
}

static void send_standing(worker_t *worker, bool with_entry) {
    workers_t *workers = worker->workers;
    Amb__Link__Standing standing = AMB__LINK__STANDING__INIT;
    if (with_entry)
        standing.member = (ProtobufCBinaryData){workers->announcement.count, workers->announcement.items};
    standing.wants_roster = worker->informant.is_asked;
    if (WORKER_SEND(worker, STANDING, standing, &standing))
        workers->counters->roster_bytes_sent += amb__link__standing__get_packed_size(&standing);
}

bool roster_link_announce(workers_t *workers) {
    member_t *self = &workers->roster.self;
    self->version++;
    self->heard_ns = workers->now_ns;
    if (!member_pack(self, &workers->announcement))
        return false;
    for (size_t i = 0; i < workers->links.count; i++)
        if (takes_part(workers->links.items[i]))
            send_standing(workers->links.items[i], true);
    return true;
}

void roster_link_greet(worker_t *worker) {
    if (takes_part(worker) && worker->workers->announcement.count)
        send_standing(worker, true);
}

// False without memory.
static bool take_list(informant_t *informant, const Amb__Link__Roster *message) {
    amb_map_clear(&informant->listed);
    for (size_t i = 0; i < message->n_gateways; i++)
        if (!amb_map_put(&informant->listed, message->gateways[i], 1))
            return false;
    return true;
}

// False without memory.
static bool take_entries(workers_t *workers, const Amb__Link__Roster *message) {
    member_t entry;
    for (size_t i = 0; i < message->n_members; i++) {
        if (!member_unpack(workers->entry_arena, message->members[i], &entry))
            workers->counters->refusals[REFUSED_roster_entry]++; // the worker has only passed it on
        else if (!roster_take(&workers->roster, &entry, workers->now_ns))
            return false;
    }
    return true;
}

void roster_link_take(worker_t *worker, const Amb__Link__Roster *message) {
    workers_t *workers = worker->workers;
    informant_t *informant = &worker->informant;
    workers->counters->roster_bytes_received += amb__link__roster__get_packed_size(message);
    if (message->n_gateways > AMB_MAX_GATEWAYS || message->n_members > AMB_MAX_GATEWAYS) {
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_ELIMIT, "its roster has more than %d gateways",
                      AMB_MAX_GATEWAYS);
        return;
    }
    uint64_t version = workers->roster.version;
    workers->informants_are_stale |= informant->reach != message->reach || message->n_gateways;
    informant->reach = message->reach;
    if (informant->is_asked &&
        !((!message->n_gateways || take_list(informant, message)) && take_entries(workers, message)))
        worker_refuse_for_memory(worker);
    workers->lists_have_changed |= message->n_gateways || workers->roster.version != version;
}

// Each gateway ranks the workers differently, which spreads the work over them.
static uint64_t rank_of(const worker_t *worker) {
    return amb_mix64(worker->incarnation ^ worker->workers->gateway_id);
}

static void consider(choice_t *choice, worker_t *worker) {
    reach_group_t *group = choice->groups, *end = choice->groups + choice->count;
    while (group < end && group->best[0]->informant.reach != worker->informant.reach)
        group++;
    if (group == choice->groups + MAX_REACHES)
        return;
    choice->count += group == end;
    for (size_t place = 0; place < INFORMANTS_PER_REACH && worker; place++)
        if (!group->best[place] || rank_of(worker) > rank_of(group->best[place])) {
            worker_t *displaced = group->best[place];
            group->best[place] = worker;
            worker = displaced;
        }
}

static bool is_chosen(const choice_t *choice, const worker_t *worker) {
    for (size_t group = 0; group < choice->count; group++)
        for (size_t place = 0; place < INFORMANTS_PER_REACH; place++)
            if (choice->groups[group].best[place] == worker)
                return true;
    return false;
}

static void set_asked(worker_t *worker, bool is_asked) {
    if (worker->informant.is_asked == is_asked)
        return;
    worker->informant.is_asked = is_asked;
    amb_map_free(&worker->informant.listed);
    worker->workers->lists_have_changed = true;
    send_standing(worker, false);
}

// An informant is let go only when those who replace it have answered, so that no member seems lost
// meanwhile.
static void choose_informants(const workers_t *workers) {
    choice_t choice = {0};
    for (size_t i = 0; i < workers->links.count; i++)
        if (takes_part(workers->links.items[i]) && workers->links.items[i]->informant.reach)
            consider(&choice, workers->links.items[i]);
    bool have_all_answered = true;
    for (size_t i = 0; i < workers->links.count; i++) {
        worker_t *worker = workers->links.items[i];
        if (!is_chosen(&choice, worker))
            continue;
        set_asked(worker, true);
        have_all_answered &= worker->informant.listed.count > 0;
    }
    for (size_t i = 0; have_all_answered && i < workers->links.count; i++)
        if (!is_chosen(&choice, workers->links.items[i]))
            set_asked(workers->links.items[i], false);
}

static bool is_listed(const void *context, uint64_t gateway) {
    const workers_t *workers = context;
    for (size_t i = 0; i < workers->informants.count; i++)
        if (amb_map_get(&workers->informants.items[i]->informant.listed, gateway))
            return true;
    return false;
}

// Workers with the same `reach` have the same gateways, and the informants among them have listed those.
static bool reaches(const workers_t *workers, const worker_t *worker, uint64_t gateway) {
    for (size_t i = 0; i < workers->links.count; i++) {
        const informant_t *informant = &workers->links.items[i]->informant;
        if (informant->listed.count && informant->reach == worker->informant.reach)
            return amb_map_get(&informant->listed, gateway);
    }
    return !worker->informant.is_able;
}

bool roster_link_hosts_reach(const workers_t *workers, const instance_t *instance, uint64_t gateway) {
    uint64_t checked = 0;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const worker_t *worker = hosting_of(instance->hosts.items[i])->worker;
        if ((!checked || worker->informant.reach != checked) && !reaches(workers, worker, gateway))
            return false;
        checked = worker->informant.reach;
    }
    return true;
}

static void mark_lost(workers_t *workers) {
    workers->informants.count = 0;
    for (size_t i = 0; i < workers->links.count; i++) {
        worker_t *worker = workers->links.items[i];
        if (takes_part(worker) && worker->informant.listed.count &&
            !amb_array_push(&workers->informants, worker))
            return;
    }
    workers->lists_have_changed = false;
    workers->roster.is_informed = workers->informants.count > 0;
    roster_mark_lost(&workers->roster, is_listed, workers, workers->now_ns);
}

void roster_link_tend(workers_t *workers) {
    if (workers->informants_are_stale &&
        amb_is_due(&workers->next_choice_ns, CHOICE_INTERVAL_NS, workers->now_ns)) {
        workers->informants_are_stale = false;
        choose_informants(workers);
    }
    if (workers->lists_have_changed)
        mark_lost(workers);
}

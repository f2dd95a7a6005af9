#include "gateway/core/world/kinds.h"

#include "gateway/core/world/instance.h"

#include <string.h>

static const amb_kind_table_t *table_of(const shared_kinds_t *kinds) {
    static const amb_kind_table_t none = {0};
    return kinds ? &kinds->table : &none;
}

void shared_kinds_replace(shared_kinds_t **held, shared_kinds_t *kinds) {
    shared_kinds_t *old = *held;
    if (kinds)
        kinds->references++;
    *held = kinds;
    if (!old || --old->references)
        return;
    amb_kind_table_free(&old->table);
    free(old);
}

bool shared_kinds_differ(const shared_kinds_t *a, const shared_kinds_t *b, char *text, size_t capacity) {
    return a != b && amb_kind_tables_differ(table_of(a), table_of(b), text, capacity);
}

// A host that states the rules in force, or else the first by name, so that all gateways choose alike.
static const host_t *choose_host(const instance_t *instance) {
    const host_t *first = NULL;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const host_t *host = instance->hosts.items[i];
        if (host->kinds && !shared_kinds_differ(host->kinds, instance->kinds, NULL, 0))
            return host;
        if (host->kinds && (!first || strcmp(host->name, first->name) < 0))
            first = host;
    }
    return first;
}

void instance_settle_kinds(instance_t *instance, int64_t now_ns) {
    if (!instance->kinds_are_unsettled)
        return;
    const host_t *host = choose_host(instance);
    if (!host && instance->kinds && now_ns < instance->kinds_until_ns)
        return;
    instance->kinds_are_unsettled = false;
    shared_kinds_t *chosen = host ? host->kinds : NULL;
    if (!shared_kinds_differ(chosen, instance->kinds, NULL, 0))
        return;
    shared_kinds_replace(&instance->kinds, chosen);
}

bool instance_reserve_kinds(instance_t *instance) {
    return amb_array_reserve(&instance->entities.regions.layers, amb_layer_count(table_of(instance->kinds)));
}

void instance_apply_kinds(instance_t *instance) {
    entities_set_kinds(&instance->entities, table_of(instance->kinds));
    shared_kinds_replace(&instance->applied_kinds, instance->kinds);
    instance->has_new_layers = true;
}

#include "gateway/core/world/schemas.h"

#include <assert.h>

void shared_schema_release(shared_schema_t *schema) {
    if (!schema || --schema->references)
        return;
    ambit_schema_close(schema->tables);
    free(schema);
}

static instance_schema_t *find(instance_schemas_t *schemas, uint64_t hash) {
    for (size_t i = 0; i < schemas->count; i++)
        if (schemas->items[i].schema->tables->hash == hash)
            return &schemas->items[i];
    return NULL;
}

static void remove_at(instance_schemas_t *schemas, size_t at) {
    shared_schema_release(schemas->items[at].schema);
    amb_array_close_gap(schemas->items, &schemas->count, at, 1, sizeof *schemas->items);
}

// A lost host's schema stays until another comes, however long that takes, since clients may be waiting.
schema_news_t instance_schemas_join(instance_schemas_t *schemas, shared_schema_t *schema, int64_t now_ns,
                                    ambit_schema_fault_t *conflict) {
    instance_schema_t *known = find(schemas, schema->tables->hash);
    if (known) {
        // Clients that came after its time was up have not been sent it.
        schema_news_t news = instance_schema_is_in_use(known, now_ns) ? SCHEMA_KNOWN : SCHEMA_ADDED;
        known->hosts++;
        return news;
    }
    schema_news_t news = SCHEMA_ADDED;
    for (size_t i = schemas->count; i-- > 0;) {
        const instance_schema_t *entry = &schemas->items[i];
        bool conflicts =
            !entry->hosts && ambit_schema_compare(entry->schema->tables, "the world's last schema",
                                                  schema->tables, "its new one", conflict);
        news = conflicts ? SCHEMA_REPLACES : news;
        if (conflicts || !instance_schema_is_in_use(entry, now_ns))
            remove_at(schemas, i);
    }
    for (size_t i = 0; schemas->count == AMB_MAX_INSTANCE_SCHEMAS; i++) {
        assert(i < schemas->count);
        if (!schemas->items[i].hosts)
            remove_at(schemas, i);
    }
    schema->references++;
    schemas->items[schemas->count++] = (instance_schema_t){schema, .hosts = 1};
    return news;
}

void instance_schemas_leave(instance_schemas_t *schemas, uint64_t hash, int64_t until_ns) {
    instance_schema_t *entry = find(schemas, hash);
    entry->hosts--;
    entry->until_ns = until_ns;
}

void instance_schemas_free(instance_schemas_t *schemas) {
    while (schemas->count)
        remove_at(schemas, schemas->count - 1);
}

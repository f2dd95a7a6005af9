#include "gateway/core/sessions/schema_check.h"

static bool has_schema_of_instance(const client_t *client) {
    const instance_schemas_t *schemas = &client->instance->schemas;
    for (size_t i = 0; i < schemas->count; i++)
        if (schemas->items[i].schema->tables->hash == client->hello.schema_hash)
            return true;
    return false;
}

static void offer(client_t *client, const ambit_schema_t *schema) {
    const amb_hello_t *hello = &client->hello;
    bool needs_check =
        hello->schema_hash && schema->hash != hello->checked_hash && !has_schema_of_instance(client);
    if (needs_check || hello->wants_schemas)
        channel_write(&client->channel, AMB_MESSAGE_SCHEMA, &(amb_writer_t){0}, schema->descriptor.items,
                      schema->descriptor.count);
    if (needs_check)
        client->schema_end = client->channel.failure ? UINT64_MAX : client->channel.out.written;
}

void schema_check_begin(client_t *client, int64_t now_ns) {
    const instance_schemas_t *schemas = &client->instance->schemas;
    if (client->hello.wants_schemas) // an empty one: forget those from before
        channel_write(&client->channel, AMB_MESSAGE_SCHEMA, &(amb_writer_t){0}, NULL, 0);
    for (size_t i = 0; i < schemas->count; i++)
        if (instance_schema_is_in_use(&schemas->items[i], now_ns))
            offer(client, schemas->items[i].schema->tables);
}

// After a conflict the new worker's bytes could overtake its schema, so the clients are not asked.
void schema_check_take_new(void *context, instance_t *instance, const ambit_schema_t *schema,
                           const char *conflict) {
    population_t *population = population_of(instance);
    for (size_t i = population->clients.count; i-- > 0;) {
        client_t *client = population->clients.items[i];
        if (conflict && client->hello.schema_hash && !has_schema_of_instance(client))
            client_close(context, client, REFUSED_client_schema, AMBIT_ESCHEMA, "%s", conflict);
        else
            offer(client, schema);
    }
}

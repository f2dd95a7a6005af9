#include "tools/watch/names.h"

const char *name_of_kind(const ambit_client_t *client, uint32_t kind) {
    const char *name = NULL;
    for (size_t place = 0; !name && ambit_client_world_schema(client, place); place++)
        name = ambit_schema_kind_name(ambit_client_world_schema(client, place), kind, NULL);
    return name;
}

// Returns the number of quotation marks in the text, or -1 on failure.
static int format_field(const ambit_schema_t *schema, ambit_schema_key_t key, const uint8_t *bytes,
                        size_t size, amb_buffer_t *json) {
    int length = key ? ambit_schema_format(schema, key, bytes, size, NULL, 0) : -1, quotes = 0;
    if (length < 0 || !amb_array_reserve(json, (size_t)length + 1) ||
        ambit_schema_format(schema, key, bytes, size, (char *)json->items, json->capacity) < 0)
        return -1;
    for (int i = 0; i < length; i++)
        quotes += json->items[i] == '"';
    return quotes;
}

// An older schema gives a newer value of an enum as a bare number, so the text with the most quotes is the
// best.
const char *name_of_field(const ambit_client_t *client, uint64_t id, uint32_t kind, uint32_t index,
                          amb_buffer_t *json) {
    const uint8_t *bytes;
    int size = ambit_client_get_field(client, id, index, &bytes), most_quotes = -1;
    const ambit_schema_t *best = NULL, *schema;
    for (size_t place = 0; size >= 0 && (schema = ambit_client_world_schema(client, place)); place++) {
        int quotes = format_field(schema, ambit_schema_field(schema, kind, index), bytes, (size_t)size, json);
        if (quotes > most_quotes) {
            best = schema;
            most_quotes = quotes;
        }
    }
    ambit_schema_key_t key = ambit_schema_field(best, kind, index);
    ambit_schema_item_t item = {.size = sizeof item};
    if (!key || ambit_schema_get_item(best, key, &item) ||
        format_field(best, key, bytes, (size_t)size, json) < 0)
        return NULL;
    return item.name;
}

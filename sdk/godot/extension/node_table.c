#include "sdk/godot/extension/node_table.h"

node_row_t *node_table_find(const node_table_t *table, uint64_t entity) {
    uint64_t place = amb_map_get(&table->places, entity);
    return place ? &table->rows.items[place - 1] : NULL;
}

node_row_t *node_table_add(node_table_t *table, uint64_t entity) {
    node_row_t *row = node_table_find(table, entity);
    if (row)
        return row;
    size_t count = table->rows.count + 1;
    if (!amb_array_reserve(&table->rows, count) || !amb_map_put(&table->places, entity, count))
        return NULL;
    amb_array_append(&table->rows, (node_row_t){.entity = entity});
    return &table->rows.items[count - 1];
}

void node_table_remove(node_table_t *table, node_row_t *row) {
    uint64_t entity = row->entity;
    *row = table->rows.items[--table->rows.count];
    amb_map_put(&table->places, row->entity, (uint64_t)(row - table->rows.items) + 1);
    amb_map_remove(&table->places, entity);
}

void node_table_free(node_table_t *table) {
    amb_array_free(&table->rows);
    amb_map_free(&table->places);
}

// Descriptors and values. A record of action 0 is a descriptor that takes the place of the last one, which is
// sample.yaml's at first. Any other is a value of the item at that place. A value that decodes must encode,
// be JSON, and mix with the default.
#include "tests/fuzz/support/fuzz.h"

#include "proto/schema/codec.h"
#include "sample_schema.h"

#include <jansson.h>

// In blocks of exactly their size, so that ASan sees a write past the end.
static uint8_t *allocate(size_t size) {
    uint8_t *block = malloc(size + !size);
    EXPECT(block);
    return block;
}

static void take_descriptor(ambit_schema_t **schema, const fuzz_record_t *record) {
    ambit_schema_t *opened;
    ambit_schema_fault_t fault;
    if (ambit_schema_open(&(ambit_descriptor_t){record->bytes, record->size}, &opened, &fault)) {
        EXPECT(*fault.text && fault.offset <= record->size);
        return;
    }
    EXPECT(!ambit_schema_compare(opened, "a", opened, "b", NULL));
    EXPECT(ambit_schema_compare(opened, "a", *schema, "b", &fault) ==
           ambit_schema_compare(*schema, "b", opened, "a", &fault));
    ambit_schema_close(*schema);
    *schema = opened;
}

static void expect_json(const ambit_schema_t *schema, ambit_schema_key_t key, const fuzz_record_t *record) {
    int length = ambit_schema_format(schema, key, record->bytes, record->size, NULL, 0);
    char *text = (char *)allocate((size_t)length + 1);
    EXPECT(ambit_schema_format(schema, key, record->bytes, record->size, text, (size_t)length + 1) == length);
    json_t *json = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    EXPECT(json);
    json_decref(json);
    free(text);
}

static void try_valid(const ambit_schema_t *schema, ambit_schema_key_t key, uint8_t *value,
                      const uint16_t *newest) {
    const amb_item_t *item = amb_schema_item(schema, key);
    uint8_t *bytes = allocate(item->max_bytes);
    int size = amb_item_encode(schema, item, value, bytes, newest, NULL);
    EXPECT(size >= 0 && !amb_item_decode(schema, item, bytes, (size_t)size, value, NULL, NULL));
    if (item->sampled) {
        ambit_blend_t blend = {(uint8_t[AMBIT_MAX_SAMPLED_BYTES]){0}, bytes, (uint32_t)size, 0.4F};
        EXPECT(!ambit_schema_mix(schema, key, &blend, value, item->type->value_bytes));
        EXPECT(amb_item_encode(schema, item, value, bytes, newest, NULL) == size);
    }
    free(bytes);
}

static void take_value(const ambit_schema_t *schema, const fuzz_record_t *record) {
    ambit_schema_key_t key = (schema->hash & ~AMBIT_SCHEMA_PLACE_BITS) | record->action;
    const amb_item_t *item = amb_schema_item(schema, key);
    if (!item)
        return;
    uint8_t *value = allocate(item->type->value_bytes);
    uint16_t *newest = calloc(schema->types.count, sizeof *newest);
    ambit_schema_fault_t fault;
    int error = amb_item_decode(schema, item, record->bytes, record->size, value, newest, &fault);
    EXPECT(error == amb_item_decode(schema, item, record->bytes, record->size, NULL, NULL, NULL));
    if (error) {
        EXPECT(strstr(fault.text, item->name));
    } else {
        expect_json(schema, key, record);
        try_valid(schema, key, value, newest);
    }
    free(newest);
    free(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ambit_schema_t *schema;
    EXPECT(!ambit_schema_open(sample_descriptor(), &schema, NULL));
    amb_reader_t input = amb_reader(data, size);
    for (fuzz_record_t record; next_record(&input, &record);)
        if (record.action)
            take_value(schema, &record);
        else
            take_descriptor(&schema, &record);
    ambit_schema_close(schema);
    return 0;
}

// For each item, its default value: alone, and after the descriptor.
bool make_seed(unsigned number, amb_buffer_t *seed) {
    ambit_schema_t *schema;
    EXPECT(!ambit_schema_open(sample_descriptor(), &schema, NULL));
    const amb_item_t *item = amb_schema_item(schema, SAMPLE_KEY(number / 2 + 1));
    if (item) {
        uint8_t zeros[SAMPLE_FIELD_ALL_MAX_BYTES] = {amb_item_starts_with_id(item) ? (uint8_t)item->id : 0};
        size_t size = item->max_bytes < sizeof zeros ? item->max_bytes : sizeof zeros;
        while (amb_item_decode(schema, item, zeros, size, NULL, NULL, NULL))
            size--;
        if (number % 2)
            append_record(seed, 0, schema->descriptor.items, schema->descriptor.count);
        append_record(seed, (uint8_t)(number / 2 + 1), zeros, size);
    }
    ambit_schema_close(schema);
    return item != NULL;
}

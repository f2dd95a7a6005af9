// Also the methods that need neither a client nor a worker.
#include "sdk/godot/extension/values.h"

#include "sdk/godot/extension/records.h"

static int find_item(call_t *call, ambit_schema_key_t key, ambit_schema_item_t *item) {
    *item = (ambit_schema_item_t){.size = sizeof *item};
    int error = ambit_schema_get_item(call->self->schema, key, item);
    return error ? call_fail(call, error, "the schema has no such item") : 0;
}

int value_allocate(call_t *call, ambit_schema_key_t key, value_t *value) {
    ambit_schema_item_t item;
    int error = find_item(call, key, &item);
    *value = (value_t){call_allocate(call, item.value_size, 1), item.value_size};
    return error ? error : value->bytes ? 0 : AMBIT_ENOMEM;
}

int value_return(call_t *call, int error, value_t value) {
    return error ? call_not_found(call, error) : call_return(call, variant_of_bytes(value.bytes, value.size));
}

void value_write(call_t *call, variant_t *event, ambit_schema_key_t key, const uint8_t *data, size_t size) {
    value_t value;
    variant_put(event, "item", variant_of_int((int64_t)(key & AMBIT_SCHEMA_PLACE_BITS)));
    if (key && data && !value_allocate(call, key, &value) &&
        !ambit_schema_decode(call->self->schema, key, data, size, value.bytes, value.size, NULL))
        variant_put(event, "value", variant_of_bytes(value.bytes, value.size));
}

variant_t blend_write(const native_t *self, const ambit_blend_t *blend) {
#define RECORD ambit_blend_t
    static const member_t BLEND[] = {LIST(from, size), LIST(to, size), MEMBER(fraction), {0}};
#undef RECORD
    return record_write(self, BLEND, blend);
}

static int64_t set_schema(call_t *call, const argument_t *a) {
    native_t *self = call->self;
    if (self->schema || self->client || self->worker)
        return call_fail(call, AMBIT_EEXISTS, "the node is open already; close it first");
    ambit_schema_fault_t fault = {0};
    int error = ambit_schema_open(&(ambit_descriptor_t){a[0].bytes, a[0].count}, &self->schema, &fault);
    if (error)
        return call_fail(call, error, "%s", fault.text);
    return amb_buffer_append(&self->descriptor, a[0].bytes, a[0].count) ? 0 : AMBIT_ENOMEM;
}

// A sampled field's value between two samples.
static int64_t mix(call_t *call, const argument_t *a) {
    value_t value;
    int error = value_allocate(call, a[0].id, &value);
    if (error || a[1].count != a[2].count)
        return error ? error : AMBIT_EINVAL;
    ambit_blend_t blend = {a[1].bytes, a[2].bytes, (uint32_t)a[1].count, (float)a[3].number};
    return value_return(call, ambit_schema_mix(call->self->schema, a[0].id, &blend, value.bytes, value.size),
                        value);
}

static int64_t make_token(call_t *call, const argument_t *a) {
    ambit_claims_t claims = ambit_claims_defaults();
    ambit_token_options_t options = ambit_token_defaults();
    options.key = a[0].text;
    options.gateways = a[1].text;
    options.claims = &claims;
    options.lifetime_s = a[3].u32;
    options.timeout_s = a[4].u32;
    uint8_t token[AMBIT_TOKEN_BYTES];
    char text[AMBIT_TOKEN_TEXT_BYTES];
    int error = record_read(call, CLAIMS, a[2].variant, &claims);
    if (!error)
        error = ambit_token_make(&options, token, call->cause, sizeof call->cause);
    return error ? error : call_return(call, variant_of_text(ambit_token_format(token, text)));
}

static int64_t dev_key(call_t *call, const argument_t *a) {
    (void)a;
    return call_return(call, variant_of_text(ambit_dev_key()));
}

static int64_t dev_secret(call_t *call, const argument_t *a) {
    (void)a;
    return call_return(call, variant_of_text(ambit_dev_secret()));
}

static int64_t own_group(call_t *call, const argument_t *a) {
    return call_return(call, variant_of_int((int64_t)ambit_worker_own_group(a[0].id)));
}

static int64_t describe_error(call_t *call, const argument_t *a) {
    return call_return(call, variant_of_text(ambit_strerror((int)a[0].id)));
}

const method_t VALUE_METHODS[] = {
    {"set_schema", "y", set_schema},         {"mix", "kyyf", mix},
    {"make_token", "ssvuu", make_token},     {"dev_key", "", dev_key},
    {"dev_secret", "", dev_secret},          {"own_group", "i", own_group},
    {"describe_error", "i", describe_error}, {0},
};

#include "gateway/http/inspection.h"

#include "gateway/core/inspect/contents.h"
#include "gateway/core/inspect/explain.h"
#include "gateway/core/inspect/survey.h"
#include "gateway/core/inspect/whereabouts.h"
#include "gateway/http/json_text.h"

#include <inttypes.h>

// Ids are strings, because JavaScript's numbers lose digits beyond 2^53.
static json_t *json_id(uint64_t id) {
    return id ? json_sprintf("%" PRIu64, id) : NULL;
}

static json_t *json_metres(bool known, double metres) {
    return known ? json_real(metres) : NULL;
}

// NULL for bytes that are no value.
static json_t *json_field(const named_field_t *field) {
    int length = ambit_schema_format(field->schema, field->key, field->bytes, field->size, NULL, 0);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    bool is_written = text && ambit_schema_format(field->schema, field->key, field->bytes, field->size, text,
                                                  (size_t)length + 1) >= 0;
    json_t *value = is_written ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    free(text);
    return value;
}

static json_t *with_contents(json_t *answer, const gateway_t *gateway, const char *world, uint64_t entity) {
    contents_t contents;
    if (!contents_of_entity(gateway, world, entity, &contents))
        return answer;
    json_object_set_new(answer, "kind", json_integer(contents.kind));
    if (!contents.kind_name)
        return answer;
    json_t *fields = json_object();
    for (size_t i = 0; i < contents.count; i++)
        json_object_set_new(fields, contents.fields[i].name, json_field(&contents.fields[i]));
    json_object_set_new(answer, "kind_name", json_string(contents.kind_name));
    json_object_set_new(answer, "fields", fields);
    return answer;
}

static json_t *with_other_gateway(json_t *answer, const member_t *member) {
    if (!member)
        return answer;
    char address[AMB_ADDRESS_TEXT_BYTES];
    amb_address_list_t addresses = amb_address_list_for_others(&member->addresses);
    amb_address_format(&addresses.items[0], address);
    json_object_set_new(
        answer, "text",
        json_sprintf("The player is on the gateway at %s. Ask its HTTP port, %s.", address, member->http));
    json_object_set_new(answer, "gateway", json_string(address));
    json_object_set_new(answer, "gateway_http", json_string(member->http));
    return answer;
}

void explain_answer(gateway_t *gateway, const request_t *request, response_t *response) {
    uint64_t player, entity;
    if (!parse_digits(request_parameter(request, "player"), &player) || !player ||
        !parse_digits(request_parameter(request, "entity"), &entity) || !entity) {
        respond_error(response, 400, "ask like /v1/explain?player=7&entity=42, with ids from 1 up");
        return;
    }
    whereabouts_t elsewhere =
        survey_find_player(gateway, player) ? (whereabouts_t){0} : gateway_locate(gateway, player);
    response->is_pending = elsewhere.is_pending;
    if (response->is_pending)
        return;
    explanation_t why = gateway_explain(gateway, player, entity);
    json_t *position = why.root ? json_pack("[fff]", why.absolute.x, why.absolute.y, why.absolute.z) : NULL;
    json_t *answer =
        json_pack("{so so sb ss so ss* ss* so* so* so* so* so*}", "player", json_id(player), "entity",
                  json_id(entity), "visible", why.visible, "rule", why.rule, "text", json_text(why.text),
                  "world", why.world, "worker", why.worker, "root", json_id(why.root), "position", position,
                  "distance_m", json_metres(why.has_distance, why.distance_m), "radius_m",
                  json_metres(why.has_distance, why.radius_m), "exit_margin_m",
                  json_metres(why.has_distance, why.exit_margin_m));
    if (why.has_angle) {
        json_object_set_new(answer, "angle_rad", json_real(why.angle_rad));
        json_object_set_new(answer, "max_angle_rad", json_real(why.max_angle_rad));
    }
    if (why.occluder)
        json_object_set_new(answer, "occluder", json_id(why.occluder));
    if (why.interval)
        json_object_set_new(answer, "interval", json_integer(why.interval));
    answer = with_other_gateway(answer, elsewhere.member);
    respond_json(response, 200, with_contents(answer, gateway, why.world, entity));
}

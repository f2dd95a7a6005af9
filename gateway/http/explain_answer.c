#include "gateway/http/inspection.h"

#include "gateway/core/inspect/explain.h"
#include "gateway/http/json_text.h"

#include <inttypes.h>

// Ids are strings, because JavaScript's numbers lose digits beyond 2^53.
static json_t *json_id(uint64_t id) {
    return id ? json_sprintf("%" PRIu64, id) : NULL;
}

static json_t *json_metres(bool known, double metres) {
    return known ? json_real(metres) : NULL;
}

void explain_answer(const gateway_t *gateway, const request_t *request, response_t *response) {
    uint64_t player, entity;
    if (!parse_digits(request_parameter(request, "player"), &player) || !player ||
        !parse_digits(request_parameter(request, "entity"), &entity) || !entity) {
        respond_error(response, 400, "ask like /v1/explain?player=7&entity=42, with ids from 1 up");
        return;
    }
    explanation_t why = gateway_explain(gateway, player, entity);
    json_t *position = why.root ? json_pack("[fff]", why.absolute.x, why.absolute.y, why.absolute.z) : NULL;
    respond_json(response, 200,
                 json_pack("{so so sb ss so ss* ss* so* so* so* so* so*}", "player", json_id(player),
                           "entity", json_id(entity), "visible", why.visible, "rule", why.rule, "text",
                           json_text(why.text), "world", why.world, "worker", why.worker, "root",
                           json_id(why.root), "position", position, "distance_m",
                           json_metres(why.has_distance, why.distance_m), "radius_m",
                           json_metres(why.has_distance, why.radius_m), "exit_margin_m",
                           json_metres(why.has_distance, why.exit_margin_m)));
}

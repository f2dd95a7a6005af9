#include "gateway/core/workers/handshake.h"

#include "gateway/core/workers/declared_kinds.h"
#include "gateway/core/workers/declared_schemas.h"
#include "gateway/core/workers/hosting.h"
#include "gateway/core/workers/roster_link.h"
#include "proto/name.h"

#include <sodium.h>
#include <stdio.h>

void handshake_challenge(worker_t *worker) {
    uint8_t seed[AMB_LINK_SEED_BYTES];
    randombytes_buf(seed, sizeof seed);
    amb_opening_begin(&worker->opening, AMB_SIDE_GATEWAY, seed);
    Amb__Link__Challenge challenge = AMB__LINK__CHALLENGE__INIT;
    challenge.version = AMB_LINK_VERSION;
    challenge.public_key = amb_opening_public_key(&worker->opening);
    WORKER_SEND(worker, CHALLENGE, challenge, &challenge);
}

static void accept_secret(worker_t *worker, const uint8_t *secret) {
    uint8_t proof[AMB_LINK_PROOF_BYTES];
    amb_opening_prove(&worker->opening, secret, proof);
    Amb__Link__Acceptance acceptance = AMB__LINK__ACCEPTANCE__INIT;
    acceptance.proof = (ProtobufCBinaryData){sizeof proof, proof};
    if (!WORKER_SEND(worker, ACCEPTANCE, acceptance, &acceptance))
        return;
    Amb__Link__Welcome welcome = AMB__LINK__WELCOME__INIT;
    welcome.gateway = worker->workers->gateway_id;
    if (amb_opening_finish(&worker->opening, secret, &worker->input.key, &worker->output.key))
        WORKER_SEND(worker, WELCOME, welcome, &welcome);
    else
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL, "its public key is a weak one");
}

void handshake_take_response(worker_t *worker, const Amb__Link__Response *response) {
    char text[AMB_TEXT_BYTES];
    if (response->version != AMB_LINK_VERSION)
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EVERSION, "%s",
                      amb_describe_versions(text, "worker", response->version, AMB_LINK_VERSION));
    else if (!amb_opening_hear(&worker->opening, response->version, response->public_key))
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "its public key has %zu bytes, not %d", response->public_key.len, AMB_LINK_KEY_BYTES);
    if (worker->finished)
        return;
    const uint8_t *secret = amb_opening_proven_secret(&worker->opening, &worker->workers->options.secrets,
                                                      response->proofs, response->n_proofs);
    if (secret)
        accept_secret(worker, secret);
    else
        worker_refuse(worker, REFUSED_worker_secret, AMBIT_EAUTH,
                      "the worker's secret is not the gateway's auth.worker_secret");
}

static size_t count_proven(const workers_t *workers) {
    size_t count = 0;
    for (size_t i = 0; i < workers->links.count; i++)
        count += workers->links.items[i]->proven && !workers->links.items[i]->finished;
    return count;
}

static bool has_schema(const worker_t *worker) {
    for (size_t i = 0; i < worker->declarations.count; i++)
        if (worker->declarations.items[i].schema)
            return true;
    return false;
}

// Another worker that has a schema keeps the name until this one's declarations have been checked against it.
static void replace_namesakes(const worker_t *worker, bool is_checked) {
    for (size_t i = 0; i < worker->workers->links.count; i++) {
        worker_t *old = worker->workers->links.items[i];
        if (old == worker || !old->proven || old->finished || strcmp(old->name, worker->name) != 0)
            continue;
        if (old->incarnation == worker->incarnation)
            worker_finish(old);
        else if (is_checked || !has_schema(old))
            worker_refuse(old, REFUSED_worker_replaced, AMBIT_EREPLACED,
                          "another worker, at %s, has taken its name", worker->peer);
        if (old->finished)
            hosting_release_worker(old);
    }
}

void handshake_take_hello(worker_t *worker, const Amb__Link__Hello *hello) {
    uint32_t limit = worker->workers->options.max_workers;
    if (!amb_is_name(hello->name))
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EINVAL,
                      "a worker's name is 1 to 63 letters, digits and _-./");
    else if (!workers_find(worker->workers, hello->name) && count_proven(worker->workers) >= limit)
        worker_refuse(worker, REFUSED_worker_limit, AMBIT_ELIMIT,
                      "the gateway has limits.workers (%u) already", limit);
    if (worker->finished)
        return;
    snprintf(worker->name, sizeof worker->name, "%s", hello->name);
    worker->incarnation = hello->incarnation;
    worker->informant.is_able = hello->passes_roster;
    worker->proven = true;
    replace_namesakes(worker, false);
}

static void check_agreement(worker_t *worker, const Amb__Link__Declaration *declared,
                            const world_settings_t *world) {
    ambit_grid_t grid = amb_grid_from_message(declared->grid, false);
    char theirs[AMBIT_GRID_TEXT_BYTES], ours[AMBIT_GRID_TEXT_BYTES];
    if (declared->grid && !amb_grids_agree(&grid, &world->grid)) {
        worker->workers->counters->grid_mismatches++;
        worker_refuse(worker, REFUSED_worker_grid, AMBIT_EGRID,
                      "grid mismatch in the world \"%s\": the worker has [%s] but the gateway has [%s]",
                      declared->world, ambit_grid_format(&grid, theirs, sizeof theirs),
                      ambit_grid_format(&world->grid, ours, sizeof ours));
    } else if (declared->profile && (unsigned)declared->profile != world->profile) {
        worker_refuse(worker, REFUSED_worker_profile, AMBIT_EPROFILE,
                      "profile mismatch in the world \"%s\": the worker has %s but the gateway has %s",
                      declared->world, amb_profile_name((ambit_profile_t)declared->profile),
                      amb_profile_name(world->profile));
    } else if (declared->rotation && (unsigned)declared->rotation != world->rotation) {
        worker_refuse(worker, REFUSED_worker_profile, AMBIT_EPROFILE,
                      "rotation mismatch in the world \"%s\": the worker has %s but the gateway has %s",
                      declared->world, amb_rotation_name((ambit_rotation_t)declared->rotation),
                      amb_rotation_name(world->rotation));
    }
}

static declaration_t read_declaration(worker_t *worker, const Amb__Link__Declaration *declared) {
    declaration_t declaration = {.hash = directory_hash(declared->world),
                                 .has_area = declared->area != NULL,
                                 .area = amb_box_from_message(declared->area)};
    snprintf(declaration.world, sizeof declaration.world, "%s", declared->world);
    const world_t *world = directory_world(worker->workers->directory, declared->world);
    if (!amb_is_name(declared->world) && !amb_is_name_pattern(declared->world))
        worker_refuse(worker, REFUSED_worker_world, AMBIT_EINVAL,
                      "a world's name is 1 to 63 letters, digits and _-./");
    else if (!world)
        worker_refuse(worker, REFUSED_worker_world, AMBIT_ENOTFOUND,
                      "the gateway has no world \"%s\"; add a section [world.%.*s] to its settings",
                      declared->world, (int)strcspn(declared->world, "/"), declared->world);
    else if (!amb_box_is_ordered(&declaration.area))
        worker_refuse(worker, REFUSED_worker_world, AMBIT_EINVAL, "its area in \"%s\" is not a box",
                      declared->world);
    else
        check_agreement(worker, declared, &world->settings);
    return declaration;
}

void handshake_take_declare(worker_t *worker, const Amb__Link__Declare *declare) {
    declarations_t fresh = {0};
    if (declare->n_worlds > AMB_MAX_DECLARATIONS)
        worker_refuse(worker, REFUSED_worker_world, AMBIT_ELIMIT, "it declares more than %d worlds",
                      AMB_MAX_DECLARATIONS);
    for (size_t i = 0; i < declare->n_worlds && !worker->finished; i++)
        if (!amb_array_push(&fresh, read_declaration(worker, declare->worlds[i])))
            worker_refuse_for_memory(worker);
    if (!worker->finished)
        declared_schemas_take(worker, declare, &fresh);
    declared_kinds_take(worker, declare, &fresh);
    if (worker->finished) {
        declarations_free(&fresh);
        return;
    }
    if (!worker->declared)
        replace_namesakes(worker, true);
    // A running instance sends its terms when the worker becomes its host.
    for (size_t i = 0; i < fresh.count; i++) {
        const char *name = fresh.items[i].world;
        bool known;
        declarations_find(&worker->declarations, name, &known);
        if (!known && !directory_instance(worker->workers->directory, name))
            subscription_send_closed(worker, name,
                                     &directory_world(worker->workers->directory, name)->settings);
    }
    declarations_free(&worker->declarations);
    worker->declarations = fresh;
    worker->is_retiring = declare->stage != AMB__LINK__STAGE__STAGE_SERVING;
    worker->has_retired = declare->stage == AMB__LINK__STAGE__STAGE_RETIRED;
    if (!worker->declared)
        amb_log(&worker->workers->options.log, AMBIT_LOG_INFO, "worker %s linked from %s", worker->name,
                worker->peer);
    bool is_first = !worker->declared;
    worker->declared = true;
    if (is_first)
        roster_link_greet(worker);
    hosting_match_worker(worker);
}

void handshake_take_refusal(worker_t *worker, const Amb__Link__Refusal *refusal) {
    counters_t *counters = worker->workers->counters;
    if (worker->proven && refusal->error == AMBIT_EGRID) {
        counters->grid_mismatches++;
        counters->refusals[REFUSED_worker_grid]++;
    }
    counters->refusals[REFUSED_worker_profile] += worker->proven && refusal->error == AMBIT_EPROFILE;
    if (worker_may_log(worker))
        amb_log(&worker->workers->options.log,
                refusal->error == AMBIT_ESHUTDOWN ? AMBIT_LOG_INFO : AMBIT_LOG_ERROR,
                "worker %s at %s ended the link: %s", worker->name, worker->peer, refusal->text);
    worker_finish(worker);
}

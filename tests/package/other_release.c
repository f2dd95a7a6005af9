// Gives each public struct that has a size to its call, once too short and once too long, and prints the
// errors.
#include <ambit/client.h>
#include <ambit/frames.h>
#include <ambit/token.h>
#include <ambit/worker.h>

#include <stdio.h>
#include <stdlib.h>

#define TRY(type, call)                                                                                      \
    do {                                                                                                     \
        printf(#type);                                                                                       \
        for (int change = -4; change <= 4; change += 8) {                                                    \
            type *given = &(type){.size = (uint32_t)((int)sizeof(type) + change)};                           \
            printf(" %s", ambit_error_name(call));                                                           \
        }                                                                                                    \
        printf("\n");                                                                                        \
    } while (0)

static const char *address; // where nothing needs to answer

static int make_token(const ambit_claims_t *claims, uint8_t token[AMBIT_TOKEN_BYTES]) {
    ambit_token_options_t options = ambit_token_defaults();
    options.key = ambit_dev_key();
    options.gateways = address;
    options.claims = claims;
    return ambit_token_make(&options, token, NULL, 0);
}

static void try_client(void) {
    uint8_t token[AMBIT_TOKEN_BYTES];
    TRY(ambit_token_options_t, ambit_token_make(given, token, NULL, 0));
    TRY(ambit_claims_t, make_token(given, token));
    TRY(ambit_schema_item_t, ambit_schema_get_item(NULL, 0, given));

    ambit_client_t *client;
    TRY(ambit_client_options_t, ambit_client_open(given, &client));
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 1;
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    if (make_token(&claims, token) || ambit_client_open(&options, &client))
        exit(EXIT_FAILURE);
    ambit_camera_t camera = {.size = sizeof camera};
    ambit_client_frame_t frame = {.size = sizeof frame};
    TRY(ambit_camera_t, ambit_client_draw(client, given, &frame));
    TRY(ambit_client_frame_t, ambit_client_draw(client, &camera, given));
    TRY(ambit_client_world_t, ambit_client_get_world(client, given));
    TRY(ambit_client_entity_t, ambit_client_get_entity(client, 1, given));
    TRY(ambit_client_stats_t, ambit_client_get_stats(client, given));
    ambit_client_close(client);
}

static void try_worker(void) {
    ambit_worker_t *worker;
    TRY(ambit_worker_options_t, ambit_worker_open(given, &worker));
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = address;
    options.secret = ambit_dev_secret();
    options.max_rewind_s = 1;
    if (ambit_worker_open(&options, &worker))
        exit(EXIT_FAILURE);
    TRY(ambit_worker_world_t, ambit_worker_declare(worker, given));
    TRY(ambit_kind_rules_t, ambit_worker_set_kind_rules(worker, NULL, NULL, 0, given));
    TRY(ambit_occluder_t, ambit_worker_set_occluder(worker, NULL, 1, given));
    TRY(ambit_emission_t, ambit_worker_emit(worker, given));
    TRY(ambit_rewind_t,
        ambit_worker_rewind(worker, &(ambit_worker_event_t){.type = AMBIT_WORKER_INPUT}, given));
    TRY(ambit_worker_entity_t, ambit_worker_get_entity(worker, 1, given));
    TRY(ambit_worker_player_t, ambit_worker_get_player(worker, "default", 1, given));
    TRY(ambit_worker_status_t, ambit_worker_get_status(worker, given));
    TRY(ambit_worker_terms_t, ambit_worker_get_terms(worker, "default", given));
    ambit_worker_close(worker);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    address = argv[1];
    ambit_frames_t *frames;
    TRY(ambit_frames_options_t, ambit_frames_open(given, &frames));
    try_client();
    try_worker();
    return EXIT_SUCCESS;
}

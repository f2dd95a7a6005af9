// Both ends of a tiny game in one program: game WORKER_ADDRESS CLIENT_ADDRESS, against a --dev gateway.
#include <ambit/client.h>
#include <ambit/grid.h>
#include <ambit/token.h>
#include <ambit/worker.h>

#include <stdio.h>
#include <stdlib.h>

static const uint64_t ID = 7;

static void require(int error, const char *step) {
    if (error >= 0)
        return;
    fprintf(stderr, "cannot %s: %s\n", step, ambit_strerror(error));
    exit(EXIT_FAILURE);
}

static ambit_worker_t *open_worker(const char *gateway) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = gateway;
    options.secret = ambit_dev_secret();
    ambit_worker_t *worker;
    require(ambit_worker_open(&options, &worker), "open the worker");

    const uint8_t kind = 0;
    const ambit_pose_t pose = {.position = {70.25, 0, 0}};
    require(ambit_worker_spawn(worker, "default", &ID, &kind, &pose, 1), "spawn");
    return worker;
}

static ambit_client_t *open_client(const char *gateway) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 1;
    ambit_token_options_t terms = ambit_token_defaults();
    terms.key = ambit_dev_key();
    terms.gateways = gateway;
    terms.claims = &claims;
    uint8_t token[AMBIT_TOKEN_BYTES];
    require(ambit_token_make(&terms, token, NULL, 0), "make a token");

    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    ambit_client_t *client;
    require(ambit_client_open(&options, &client), "open the client");
    return client;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    ambit_worker_t *worker = open_worker(argv[1]);
    ambit_client_t *client = open_client(argv[2]);

    ambit_client_entity_t entity = {.size = sizeof entity};
    while (ambit_client_get_entity(client, ID, &entity) != 0) {
        ambit_worker_wait(worker, 10);
        for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);)
            continue;
        require(ambit_worker_commit(worker, 0), "commit");
        require(ambit_client_poll(client), "poll");
    }

    ambit_grid_t grid = ambit_grid_uniform(64, true);
    ambit_cell_t cell;
    require(ambit_grid_cell(&grid, entity.absolute.position, &cell), "find the cell");
    printf("entity %d is at %.2f in cell %d\n", (int)entity.id, entity.absolute.position.x, (int)cell.x);
    ambit_client_close(client);
    ambit_worker_close(worker);
    return EXIT_SUCCESS;
}

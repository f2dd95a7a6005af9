// The tutorial's player: walks to the coin until it has three. docs/tutorial.md explains it.
#include "coins_client.h"

#include <stdio.h>

static uint64_t me, coin;
static int32_t purse;

static void step_towards_coin(ambit_client_t *client) {
    ambit_client_entity_t from = {.size = sizeof from}, to = {.size = sizeof to};
    if (ambit_client_get_entity(client, me, &from) || ambit_client_get_entity(client, coin, &to))
        return;
    coins_walk_input_t input = {.east = to.absolute.position.x > from.absolute.position.x};
    coins_client_send_walk(client, me, &input);
}

static void handle(ambit_client_t *client, const ambit_client_event_t *event) {
    if (event->type == AMBIT_CLIENT_SEAT) {
        me = event->entity;
    } else if (event->type == AMBIT_CLIENT_ENTER && event->wide_kind == COINS_KIND_COIN) {
        coin = event->entity;
        printf("a coin at x = %.0f\n", event->pose.position.x);
    } else if (coins_client_read_new_purse(client, event, &purse)) {
        printf("my purse holds %d\n", purse);
    } else if (event->type == AMBIT_CLIENT_VIEW_COMPLETE || event->type == AMBIT_CLIENT_CONTROL) {
        step_towards_coin(client); // one step, and another whenever the worker has applied one
    }
}

int main(void) {
    char text[AMBIT_TOKEN_TEXT_BYTES];
    uint8_t token[AMBIT_TOKEN_BYTES];
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.schema = coins_descriptor();
    options.ask_for_tokens = false;
    ambit_client_t *client;
    int error = fgets(text, sizeof text, stdin) ? ambit_token_parse(text, token) : AMBIT_ETOKEN;
    if (error || (error = ambit_client_open(&options, &client))) {
        fprintf(stderr, "cannot start: %s\n", ambit_strerror(error));
        return 1;
    }

    while (purse < 3 && !(error = ambit_client_poll(client))) {
        for (ambit_client_event_t event; ambit_client_next_event(client, &event);)
            handle(client, &event);
        ambit_client_wait(client, 50);
    }
    if (error)
        fprintf(stderr, "%s\n", ambit_client_reason(client));
    ambit_client_close(client);
    return error != 0;
}

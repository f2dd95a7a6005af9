// Generated code must link with the client library alone.
#include "chat_client.h"

int main(void) {
    ambit_client_options_t options = ambit_client_defaults();
    options.schema = chat_descriptor();
    ambit_client_t *client;
    chat_say_message_t say = {"hello"};
    uint8_t bytes[CHAT_MESSAGE_SAY_MAX_BYTES];
    return ambit_client_open(&options, &client) || chat_client_send_say(client, 0, &say) ||
           chat_encode_say_message(ambit_client_schema(client), &say, bytes, sizeof bytes) < 0;
}

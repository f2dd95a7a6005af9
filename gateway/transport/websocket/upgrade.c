// The HTTP request that opens a WebSocket connection, and its answer: section 4.2 of RFC 6455.
#include "gateway/transport/tcp/origin.h"
#include "gateway/transport/websocket/connection.h"

#include <openssl/sha.h>
#include <sodium.h>
#include <stdio.h>

#define SUBPROTOCOL "ambit.1"
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define UPGRADE_HEADERS "Upgrade: websocket\r\nConnection: Upgrade\r\n"

enum { MAX_HEADER_VALUE_BYTES = 256, KEY_BYTES = 16, BASE64 = sodium_base64_VARIANT_ORIGINAL };

static bool refuse(connection_t *connection, int status, const char *text) {
    const char *headers = status == 426 ? UPGRADE_HEADERS "Sec-WebSocket-Version: 13\r\n" : "";
    web_connection_refuse(&connection->web, status, headers, text);
    return false;
}

static bool refuse_protocol(connection_t *connection, int status, const char *text) {
    connection->websocket->options.drops[AMB_DROP_PROTOCOL]++;
    return refuse(connection, status, text);
}

static bool asks_for_websocket(const request_reader_t *request) {
    return request->parser.method == HTTP_GET && request_reader_is_http_1_1(request) &&
           request_reader_header_lists(request, "Upgrade", "websocket") &&
           request_reader_header_lists(request, "Connection", "Upgrade");
}

// A request without an Origin does not come from a web page.
static bool check_origin(connection_t *connection, const request_reader_t *request) {
    const websocket_options_t *options = &connection->websocket->options;
    char origin[MAX_HEADER_VALUE_BYTES];
    request_reader_header(request, "Origin", origin, sizeof origin);
    if (!*origin || origin_is_allowed(origin, options->origins, options->allows_loopback_origins))
        return true;
    connection->websocket->counters->refusals[REFUSED_client_origin]++;
    connection_log_refusal(connection, "websocket.origins does not list ", origin);
    return refuse(connection, 403, "websocket.origins does not list this page's origin");
}

static bool is_key(const char *key) {
    uint8_t bytes[KEY_BYTES];
    size_t size;
    return sodium_base642bin(bytes, sizeof bytes, key, strlen(key), NULL, &size, NULL, BASE64) == 0 &&
           size == KEY_BYTES;
}

static bool check_request(connection_t *connection, const request_reader_t *request, const char *key) {
    if (!asks_for_websocket(request))
        return refuse(connection, 426, "this is an Ambit gateway's WebSocket port");
    if (!check_origin(connection, request))
        return false;
    char version[8];
    request_reader_header(request, "Sec-WebSocket-Version", version, sizeof version);
    if (strcmp(version, "13") != 0)
        return refuse_protocol(connection, 426, "ask for WebSocket version 13");
    if (!is_key(key))
        return refuse_protocol(connection, 400, "Sec-WebSocket-Key must be 16 bytes, as base64");
    if (!request_reader_header_lists(request, "Sec-WebSocket-Protocol", SUBPROTOCOL))
        return refuse_protocol(connection, 400, "ask for the WebSocket subprotocol " SUBPROTOCOL);
    return true;
}

static void write_acceptance(connection_t *connection, const char *key) {
    char text[MAX_HEADER_VALUE_BYTES + sizeof KEY_SUFFIX];
    char proof[sodium_base64_ENCODED_LEN(SHA_DIGEST_LENGTH, BASE64)];
    uint8_t digest[SHA_DIGEST_LENGTH];
    (void)snprintf(text, sizeof text, "%s" KEY_SUFFIX, key);
    SHA1((const uint8_t *)text, strlen(text), digest);
    (void)snprintf(text, sizeof text,
                   "HTTP/1.1 101 Switching Protocols\r\n" UPGRADE_HEADERS
                   "Sec-WebSocket-Protocol: " SUBPROTOCOL "\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                   sodium_bin2base64(proof, sizeof proof, digest, sizeof digest, BASE64));
    connection_write_bytes(connection, (const uint8_t *)text, strlen(text));
}

void connection_on_request(web_connection_t *web, const request_reader_t *request) {
    connection_t *connection = (connection_t *)web;
    if (request->problem) {
        refuse(connection, request->problem_status, request->problem);
        return;
    }
    char key[MAX_HEADER_VALUE_BYTES];
    request_reader_header(request, "Sec-WebSocket-Key", key, sizeof key);
    if (!check_request(connection, request, key))
        return;
    if (!frames_open(&connection->frames, connection_write_bytes, connection)) {
        connection->websocket->counters->refusals[REFUSED_memory]++;
        refuse(connection, 500, "out of memory");
        return;
    }
    write_acceptance(connection, key);
    web_connection_set_deadline(web);
    randombytes_buf(connection->nonce, sizeof connection->nonce);
    connection_send(connection, WSLAY_BINARY_FRAME, connection->nonce, sizeof connection->nonce);
}

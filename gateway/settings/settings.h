// Every setting of the gateway, read from a file, the environment and the command line, in rising precedence.
// What settings_load returns has been checked as a whole, so nothing else validates it.
#pragma once

#include "base/array.h"
#include "gateway/core/gateway.h"
#include "proto/keys.h"

enum {
    SETTING_TEXT_BYTES = 4096, // of a value, and of a line of the file
    SETTINGS_ERROR_BYTES = 1024,
    SETTINGS_MAX_WORLDS = 4096,
    SETTINGS_MAX_WARNINGS = 16,
    MAX_HTTP_TOKEN_LENGTH = 256,
};

#define DEV_HTTP_TOKEN "dev"

typedef enum listen_host { HOST_UNSET, HOST_DEFAULT, HOST_ANY, HOST_GIVEN } listen_host_t;

// Once loaded, the address is whole. [::] stands for every interface of both families.
typedef struct listen_setting {
    amb_address_t address;
    listen_host_t host; // how it was written: not at all, as PORT, as :PORT or as HOST:PORT
} listen_setting_t;

typedef enum log_format { LOG_TEXT, LOG_JSON } log_format_t;

typedef struct listen_settings {
    listen_setting_t clients, websocket, workers, http;
    amb_address_list_t public_addresses;
} listen_settings_t;

typedef struct auth_settings {
    amb_key_ring_t keys, worker_secrets;
    char http_token[SETTING_TEXT_BYTES]; // empty if there is none
} auth_settings_t;

typedef struct websocket_settings {
    char cert_file[SETTING_TEXT_BYTES], key_file[SETTING_TEXT_BYTES];
    bool behind_proxy;
    char origins[SETTING_TEXT_BYTES], urls[SETTING_TEXT_BYTES]; // lists for amb_list_next
} websocket_settings_t;

typedef struct settings {
    bool dev;
    listen_settings_t listen;
    auth_settings_t auth;
    websocket_settings_t websocket;
    char pool[AMB_NAME_BYTES];
    double ready_timeout_s;
    uint32_t threads;
    bool portable_kernel;
    double drain_rate, drain_timeout_s, overload_after_s;
    gateway_limits_t limits;
    ambit_log_level_t log_level;
    log_format_t log_format;
    AMB_ARRAY(world_settings_t) worlds; // "default" comes first

    // Kept for the caller, because how to log is itself a setting.
    char warnings[SETTINGS_MAX_WARNINGS][SETTINGS_ERROR_BYTES];
    size_t warning_count;
} settings_t;

typedef struct settings_sources {
    bool dev;
    const char *file;               // or NULL
    const char *const *environment; // NAME=VALUE, up to a NULL; or NULL
    const char *const *overrides;   // SECTION.KEY=VALUE, likewise
} settings_sources_t;

// NULL, with a message that says where and why.
settings_t *settings_load(const settings_sources_t *sources, char error[SETTINGS_ERROR_BYTES]);
// Wipes the secrets. Takes NULL.
void settings_free(settings_t *settings);

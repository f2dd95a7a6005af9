#include "gateway/http/access.h"

#include "gateway/transport/tcp/origin.h"

#include <sodium.h>
#include <string.h>
#include <strings.h>

// Following a link is let through: the page that holds the link cannot read what it leads to.
static bool comes_from_another_origin(const request_t *request) {
    if (*request->origin && strcasecmp(origin_authority(request->origin), request->host) != 0)
        return true;
    const char *site = request->fetch_site;
    bool follows_link = request->method == METHOD_GET && strcmp(request->fetch_mode, "navigate") == 0;
    return *site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0 && !follows_link;
}

// Hashing first hides the token's length too.
static bool is_token(const char *given, const char *token) {
    uint8_t hashes[2][crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hashes[0], (const uint8_t *)given, strlen(given));
    crypto_hash_sha256(hashes[1], (const uint8_t *)token, strlen(token));
    return *token && sodium_memcmp(hashes[0], hashes[1], sizeof hashes[0]) == 0;
}

static const char *after_scheme(const char *authorization, const char *scheme) {
    size_t length = strlen(scheme);
    if (strncasecmp(authorization, scheme, length) != 0 || authorization[length] != ' ')
        return NULL;
    return authorization + length + strspn(authorization + length, " ");
}

// A browser cannot put a bearer token on a page's own request, but it can ask for a password.
static bool is_password(const char *credentials, const char *token) {
    char decoded[2 * HTTP_TEXT_BYTES] = {0};
    if (sodium_base642bin((uint8_t *)decoded, sizeof decoded - 1, credentials, strlen(credentials), NULL,
                          NULL, NULL, sodium_base64_VARIANT_ORIGINAL) != 0)
        return false;
    const char *colon = strchr(decoded, ':');
    return colon && is_token(colon + 1, token);
}

static bool presents_token(access_t access, const request_t *request, const char *token) {
    const char *bearer = after_scheme(request->authorization, "Bearer");
    const char *basic = after_scheme(request->authorization, "Basic");
    return (bearer && is_token(bearer, token)) ||
           (basic && access != ACCESS_BEARER && is_password(basic, token));
}

static bool demand_token(access_t access, const request_t *request, const char *token, response_t *refusal) {
    if (!*token)
        respond_error(refusal, 401,
                      "this needs a bearer token, but the gateway has none; set auth.http_token");
    else if (*request->authorization)
        respond_error(refusal, 401,
                      "the Authorization header does not hold the bearer token auth.http_token");
    else
        respond_error(refusal, 401, "this needs the header `Authorization: Bearer` with auth.http_token");
    refusal->headers = access == ACCESS_BEARER || !*token
                           ? "WWW-Authenticate: Bearer\r\n"
                           : "WWW-Authenticate: Bearer\r\nWWW-Authenticate: Basic realm=\"Ambit\"\r\n";
    return false;
}

bool access_is_granted(access_t access, const request_t *request, const char *token, bool listens_on_loopback,
                       response_t *refusal) {
    if (comes_from_another_origin(request)) {
        respond_error(refusal, 403, "a web page of another origin may not use this port");
        return false;
    }
    if (presents_token(access, request, token))
        return true;
    bool seems_local = listens_on_loopback && !request->forwarded;
    if (access != ACCESS_OPEN && !(access == ACCESS_LOCAL && seems_local))
        return demand_token(access, request, token, refusal);
    // A page can point its own DNS name at 127.0.0.1, and is then of the same origin.
    if (listens_on_loopback && *request->host && host_kind(request->host) == HOST_NAMED) {
        respond_error(refusal, 403, "ask for localhost or a numeric address, or present the bearer token");
        return false;
    }
    return true;
}

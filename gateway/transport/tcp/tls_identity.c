#include "gateway/transport/tcp/tls_identity.h"

#include "base/reason.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <string.h>

static const char *first_cause(void) {
    unsigned long error = ERR_get_error();
    ERR_clear_error();
    if (ERR_GET_LIB(error) == ERR_LIB_SYS)
        return strerror(ERR_GET_REASON(error));
    const char *reason = ERR_reason_error_string(error);
    return reason ? reason : "unknown cause";
}

// OpenSSL would otherwise ask on the terminal, and the loop would wait for the answer.
static int no_passphrase(char *passphrase, int capacity, int writing, void *context) {
    (void)passphrase, (void)capacity, (void)writing, (void)context;
    return -1;
}

static bool read_pair(SSL_CTX *holder, const char *cert_file, const char *key_file, char *error,
                      size_t capacity) {
    SSL_CTX_set_default_passwd_cb(holder, no_passphrase);
    if (SSL_CTX_use_certificate_chain_file(holder, cert_file) != 1)
        return amb_explain(0, error, capacity,
                           "websocket.cert_file names %s, which gives no PEM certificate: %s", cert_file,
                           first_cause());
    if (SSL_CTX_use_PrivateKey_file(holder, key_file, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(holder) != 1)
        return amb_explain(0, error, capacity,
                           "websocket.key_file names %s, which does not give the certificate's key as PEM "
                           "without a passphrase: %s",
                           key_file, first_cause());
    return true;
}

bool tls_identity_load(tls_identity_t *identity, const char *cert_file, const char *key_file, char *error,
                       size_t error_capacity) {
    ERR_clear_error();
    SSL_CTX *holder = SSL_CTX_new(TLS_server_method());
    if (!holder)
        return amb_explain(0, error, error_capacity, "cannot start TLS: %s", first_cause());
    if (!read_pair(holder, cert_file, key_file, error, error_capacity)) {
        SSL_CTX_free(holder);
        return false;
    }
    SSL_CTX_free(identity->holder);
    identity->holder = holder;
    return true;
}

static int present(SSL *connection, void *context) {
    SSL_CTX *holder = ((const tls_identity_t *)context)->holder;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(holder, &chain);
    return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(holder), SSL_CTX_get0_privatekey(holder),
                                chain, 1);
}

void tls_identity_serve(const tls_identity_t *identity, SSL_CTX *server) {
    SSL_CTX_set_min_proto_version(server, TLS1_2_VERSION);
    SSL_CTX_set_options(server, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
    // The default list lets a stranger choose a group that costs a hundred times as much.
    SSL_CTX_set1_groups_list(server, "X25519:P-256");
    SSL_CTX_set_session_cache_mode(server, SSL_SESS_CACHE_OFF); // tickets resume sessions, and cost no memory
    SSL_CTX_set_cert_cb(server, present, (void *)identity);
}

void tls_identity_free(tls_identity_t *identity) {
    SSL_CTX_free(identity->holder);
    identity->holder = NULL;
}

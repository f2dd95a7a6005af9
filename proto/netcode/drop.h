// Why a datagram was dropped. netcode answers bad input with silence, so these counts are the only trace.
#pragma once

#define AMB_DROPS(X)                                                                                         \
    X(MALFORMED, "malformed", "not a netcode packet for this end")                                           \
    X(PROTOCOL, "protocol", "the token is for another protocol or version")                                  \
    X(EXPIRED, "token_expired", "the token has expired; check the clocks of the backend and the gateway")    \
    X(KEY, "token_key", "the token was not made with a key of this gateway")                                 \
    X(ADDRESS, "token_address", "the token does not name this gateway; check listen.public")                 \
    X(TERMS, "token_terms", "the token's timeout, lifetime or claims are not valid")                         \
    X(SPENT, "token_spent", "the token has been used")                                                       \
    X(ELSEWHERE, "token_elsewhere", "another address presented the token first")                             \
    X(PROOF, "token_proof", "the client did not prove that it holds the token's key")                        \
    X(DUPLICATE, "duplicate_client", "a client with this id is connected")                                   \
    X(BUSY, "handshakes_full", "too many handshakes or unexpired tokens")                                    \
    X(DENIED, "denied", "the gateway is full or draining")                                                   \
    X(STRANGER, "unknown_sender", "no connection has this address; normal after a goodbye")                  \
    X(REPLAYED, "replayed", "a duplicate, or too old to tell")                                               \
    X(FORGED, "bad_tag", "the packet does not decrypt")                                                      \
    X(CHALLENGE, "bad_challenge", "the response does not answer this handshake's challenge")                 \
    X(UNEXPECTED, "unexpected", "a packet that the connection's state has no use for")

typedef enum amb_drop {
    AMB_DROP_NONE = 0,
#define AMB_DROP_CODE(code, name, meaning) AMB_DROP_##code,
    AMB_DROPS(AMB_DROP_CODE)
#undef AMB_DROP_CODE
        AMB_DROP_COUNT
} amb_drop_t;

// A label for metrics, and a phrase for people.
const char *amb_drop_name(amb_drop_t drop);
const char *amb_drop_meaning(amb_drop_t drop);

// Every Ambit function that can fail returns 0 or a count on success, and one of these on failure.
#ifndef AMBIT_ERROR_H
#define AMBIT_ERROR_H

#include <ambit/types.h>

AMBIT_BEGIN

// Codes never change their value; new ones go at the end.
#define AMBIT_ERRORS(X)                                                                                      \
    X(ENOMEM, -1, "out of memory")                                                                           \
    X(EINVAL, -2, "invalid argument")                                                                        \
    X(ENOTFINITE, -3, "a value is NaN or infinite")                                                          \
    X(ERANGE, -4, "a position lies beyond the far band")                                                     \
    X(ELIMIT, -5, "a size or count is over its limit")                                                       \
    X(ECAPACITY, -6, "the result does not fit in the given capacity")                                        \
    X(ENOTFOUND, -7, "no such entity, player, world or worker")                                              \
    X(EEXISTS, -8, "it exists already")                                                                      \
    X(ECYCLE, -9, "an entity cannot be its own ancestor")                                                    \
    X(EGRID, -10, "the grids do not match")                                                                  \
    X(EPROFILE, -11, "the coordinate profiles or rotations do not match")                                    \
    X(EFLOAT, -12, "an absolute position was passed as floats in a large world")                             \
    X(EADDRESS, -13, "not a usable address; write HOST:PORT or [IPV6]:PORT")                                 \
    X(EKEY, -14, "the key or secret is missing or malformed; make one with `ambit keygen`")                  \
    X(EAUTH, -15, "the other end does not hold the same secret")                                             \
    X(ETOKEN, -16, "the connect token is malformed")                                                         \
    X(EEXPIRED, -17, "the connect token has expired")                                                        \
    X(EPROTOCOL, -18, "the other end broke the protocol")                                                    \
    X(EVERSION, -19, "the other end speaks a protocol version or codec that this one does not")              \
    X(ETIMEOUT, -20, "no answer in time")                                                                    \
    X(ENOTCONNECTED, -21, "not connected")                                                                   \
    X(EFULL, -22, "the gateway is full or draining")                                                         \
    X(EREFUSED, -23, "refused by the game")                                                                  \
    X(EKICKED, -24, "kicked by the game")                                                                    \
    X(EREPLACED, -25, "replaced by a newer login or worker of the same name")                                \
    X(ESEAT, -26, "the player's seat is gone; a new token is needed")                                        \
    X(ESLOW, -27, "the receiver fell too far behind")                                                        \
    X(EDENIED, -28, "not permitted")                                                                         \
    X(EBUSY, -29, "a handover or move is in progress")                                                       \
    X(ESYSTEM, -30, "a system call failed")                                                                  \
    X(ESHUTDOWN, -31, "the other end is shutting down")                                                      \
    X(ESIZE, -32, "a struct's size is not the library's; rebuild against this release's headers")            \
    X(ESCHEMA, -33, "the schemas do not match, or one is malformed")                                         \
    X(EVALUE, -34, "a value is not one that the schema allows")                                              \
    X(ERULES, -35, "the workers' rules by kind do not match")

typedef enum ambit_error {
    AMBIT_OK = 0,
#define AMBIT_ERROR_CODE(name, code, message) AMBIT_##name = (code),
    AMBIT_ERRORS(AMBIT_ERROR_CODE)
#undef AMBIT_ERROR_CODE
} ambit_error_t;

// Both return static text, also for a code that they do not know.
AMBIT_API const char *ambit_strerror(int error);
AMBIT_API const char *ambit_error_name(int error);

AMBIT_END

#endif

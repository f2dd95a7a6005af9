// The claims of a connect token, to and from netcode's 256 bytes of user data. docs/tokens.md has the layout.
// The seat has a fixed width, so claims that fit a login also fit its resume tokens.
#pragma once

#include <ambit/token.h>

#include "proto/netcode/tokens.h"

// `seat` is 0 for a login, else the seat number of a resume token.
// AMBIT_EINVAL, AMBIT_ENOTFINITE or AMBIT_ELIMIT, with a reason. `reason` may be NULL.
int amb_claims_encode(const ambit_claims_t *claims, uint64_t seat, uint8_t user_data[AMB_USER_DATA_BYTES],
                      char *reason, size_t reason_capacity);
// Accepts only what amb_claims_encode would. AMBIT_EVERSION or AMBIT_ETOKEN.
int amb_claims_decode(const uint8_t user_data[AMB_USER_DATA_BYTES], ambit_claims_t *claims, uint64_t *seat);

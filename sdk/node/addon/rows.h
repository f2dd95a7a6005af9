// The calls on entities take one id or many.
#pragma once

#include "sdk/node/addon/types.h"

// A typed array is borrowed.
array_t ids_argument(call_t *call, size_t place);

// What browsers send in place of datagrams.
#pragma once

#include "tests/fuzz/support/fuzz.h"

// Each record is a piece of a message, and an odd action ends the message.
void feed_websocket_pieces(amb_reader_t *input);

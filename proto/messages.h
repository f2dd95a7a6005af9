// The writer and the reader of every message and section of the client protocol, except ACK (payload.h),
// SEGMENT and STREAM_ACK (stream.h) and POSES (pose_section.h). docs/client-protocol.md is the specification.
//
// amb_write_X writes a message's body, which takes at most AMB_MAX_X_BYTES. Where a body ends in the game's
// bytes, amb_write_X_head writes what comes before them, and the caller gives amb_stream_write both.
// amb_write_X_section writes a whole section, or nothing and returns false if the payload has no room.
// amb_read_X fails the reader on a value that the protocol forbids; pointers lead into the reader's bytes.
#pragma once

#include "proto/messages/client.h"
#include "proto/messages/counts.h"
#include "proto/messages/event.h"
#include "proto/messages/input.h"
#include "proto/messages/session.h"
#include "proto/messages/targets.h"
#include "proto/messages/view.h"

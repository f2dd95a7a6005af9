// The writer and the reader of a gateway's entry, which workers pass on unread.
#pragma once

#include "gateway/core/workers/member.h"
#include "proto/worker_link.h"

// Replaces the bytes. False without memory.
bool member_pack(const member_t *member, amb_buffer_t *bytes);
// False if the entry is malformed, or memory has run out.
bool member_unpack(amb_arena_t *arena, ProtobufCBinaryData bytes, member_t *member);

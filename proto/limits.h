// The limits that both ends of a link or a connection enforce. docs/limits.md lists them for users.
#pragma once

#include <ambit/token.h>

#define AMB_DEFAULT_WORKER_PORT 7401 // a macro, so that it can also be made into text

enum {
    AMB_NAME_BYTES = AMBIT_CLAIMS_WORLD_BYTES, // of a world or a worker, with the terminator
    AMB_TEXT_BYTES = 512,                      // of a reason or a notice, with the terminator
    AMB_MAX_FIELDS = 32,
    AMB_MAX_FIELD_BYTES = 64 * 1024,                 // all of an entity's fields together
    AMB_MAX_MESSAGE_BYTES = AMBIT_MAX_MESSAGE_BYTES, // a message, an event, or the bytes of a move
    AMB_MAX_FAMILY = 1024,
    AMB_MAX_DEPTH = 16,                       // ancestors of one entity
    AMB_MAX_FAR_SEEN = 4096,                  // global and long-range entities of one world
    AMB_MAX_GROUPS = AMBIT_CLAIMS_MAX_GROUPS, // of a player, and in each of an entity's two lists
    AMB_MAX_PINS = 64,
    AMB_MAX_GROUP_CHANGES = 64, // these two are of a seat's recent past
    AMB_MAX_WAYPOINTS = 64,
    AMB_WAYPOINT_SPACING_M = 2,
    AMB_MAX_LAST_VIEW = 256, // entities that an ended seat keeps, not counting their ancestors
    AMB_MAX_LAST_VIEW_BYTES = 256 * 1024,
    AMB_MAX_CURSORS = 1024,                  // workers whose events a client keeps its place in
    AMB_MAX_UNCONFIRMED_BYTES = 1024 * 1024, // of one client's messages
    AMB_MESSAGE_OVERHEAD_BYTES = 32,         // that each counts for, beside its data
    AMB_MAX_FOCI = AMBIT_MAX_FOCI,
    AMB_MAX_INPUT_BYTES = AMBIT_MAX_INPUT_BYTES,
    AMB_PAYLOAD_BYTES = 1200,  // the most that netcode carries in a packet
    AMB_MAX_HANDLES = 1 << 22, // of one client
    AMB_MAX_CLIENT_REGIONS = 65536,
    AMB_MAX_DECLARATIONS = 4096,
    AMB_MAX_GATEWAYS = 1024,          // that one worker links to
    AMB_MAX_MEMBER_BYTES = 15 * 1024, // of a gateway's entry in the roster, so that all fit one frame
    AMB_MAX_WORKER_SCHEMAS = 32,      // that one worker declares
    AMB_MAX_WORLD_SCHEMAS = 8,        // different ones, among the linked workers of a world and its instances
    AMB_MAX_INSTANCE_SCHEMAS = 16,    // those, and the ones of workers that were lost lately
    AMB_MAX_STREAM_MESSAGE_BYTES = 72 * 1024 * 1024, // the largest family, with the largest fields
    AMB_SPARE_LINKS =
        256, // that a gateway keeps beyond limits.workers, while they have yet to prove the secret
    AMB_FRAME_HEADER_BYTES = 4, // the length that starts a frame or a record of a link
    AMB_LINK_TIMEOUT_MS = 5000,
};

// The group whose only member is this player. The groups that a game names stay below it.
static inline uint64_t amb_own_group(uint64_t player) {
    return player | UINT64_C(1) << 63;
}

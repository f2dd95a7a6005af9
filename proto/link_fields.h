// The field numbers and wire types of the messages that are written without protobuf-c. Its headers do not
// name field numbers, so tests/worker/link_fields_test.c compares these with its descriptors.
#pragma once

enum { AMB_WIRE_VARINT = 0, AMB_WIRE_FIXED64 = 1, AMB_WIRE_DELIMITED = 2 };

enum { AMB_COMMIT_TIME = 1, AMB_COMMIT_CHANGES = 2, AMB_COMMIT_MORE = 3, AMB_COMMIT_STAMP = 30 };

enum { AMB_CHANGES_WORLD = 1, AMB_CHANGES_ANSWERS = 2 };

// The other fields of Changes, in the order in which a gateway applies them.
typedef enum amb_commit_section {
    AMB_CHANGES_ENTITIES = 3,
    AMB_CHANGES_POSES = 4,
    AMB_CHANGES_APPLIED = 5,
    AMB_CHANGES_SEATS = 6,
    AMB_CHANGES_UNSEATS = 7,
    AMB_CHANGES_EVENTS = 8,
    AMB_CHANGES_REMOVALS = 9,
    AMB_CHANGES_PROGRESS = 10,
    AMB_CHANGES_PATCHES = 11, // out of order: it goes with the entities
    AMB_CHANGES_OCCLUDERS = 50,
    AMB_CHANGES_COUNTS = 60,
} amb_commit_section_t;

enum {
    AMB_POSES_IDS = 1,
    AMB_POSES_LARGE = 2,
    AMB_POSES_COMPACT = 3,
    AMB_POSES_ROTATIONS = 4,
    AMB_POSES_SAMPLED = 5
};

enum { AMB_OCCLUDER_GEOMETRY = 4 };

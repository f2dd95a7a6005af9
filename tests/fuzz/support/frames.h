// What the two fuzzers of the worker link share. An input is a run of records, each a frame for one end of
// W's link, whose other end is cut off. The frames are sealed with the link's keys once it has them.
#pragma once

#include "tests/fuzz/support/bystanders.h"

// A record's action. Each takes all of its bits, so that the slow and the fatal are rare.
enum {
    FRAME_TICKS = 0x07,         // a long wait follows; otherwise the lowest bit says if a tick does
    FRAME_UNFRAMED = 0x18,      // the bytes go as they are, without a length
    FRAME_UNSEALED = 0x58,      // and not even in a record
    FRAME_LINK_STAGE = 0xe0,    // of the first record: which of the next two, if any
    FRAME_AFTER_PROOFS = 0xc0,  // the frames go to a link that has keys, and has yet to carry a record
    FRAME_FROM_STRANGER = 0xe0, // the frames go to a link that has only just opened
    FRAME_IN_COMPANY = 0x02,    // of the first record: W gets a colleague, and another player joins
};

typedef enum link_end { AT_GATEWAY, AT_WORKER } link_end_t;

// A new session cannot be guessed, so in an input this stands for that of G's latest Join to W.
#define LATEST_SESSION UINT64_C(0x4e4f49535345532a)

void add_company(void);

// C sends input, and messages to its seat and its avatar. A gateway is fed with these unanswered.
void speak(void);

uint64_t latest_session(void);
void replace_number(uint8_t *bytes, size_t size, uint64_t old, uint64_t fresh);

// Runs a whole scene.
void feed_frames(const uint8_t *data, size_t size, link_end_t end);
// What really arrives there while W and C do some of what they can.
bool record_frames(unsigned number, amb_buffer_t *seed, link_end_t end);
// For LLVMFuzzerCustomMutator.
size_t mutate_frames(uint8_t *data, size_t size, size_t capacity, unsigned seed,
                     const ProtobufCMessageDescriptor *type);

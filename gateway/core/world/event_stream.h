// What a gateway knows of one host's numbered events. It has had every one from `first_after` up to `through`
// that concerns it, and can ask the host to replay earlier ones.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A host's answer to a request for a replay.
typedef struct replay_answer {
    uint64_t serial;
    uint64_t through;     // the replay reaches up to this number
    uint64_t forgotten;   // the newest event that the host could not replay
    int64_t forgotten_ns; // when that was emitted
} replay_answer_t;

typedef struct event_stream {
    uint64_t source;      // the same for as long as the worker's process lives, on every gateway
    bool has_begun;       // the host has answered the subscription
    bool is_new;          // it has begun since the last tick
    bool is_broken;       // an event did not fit, so no later one may be taken
    uint32_t first_index; // of its first event among those of the tick in which it began, or 0
    uint64_t first_after, through;
    bool is_interrupted; // since the last tick, by an event that only a replay can bring
    uint64_t interrupted_after;
    uint64_t ticked_through;  // as of the last tick
    uint64_t changed_version; // events_t.version when `through` last rose

    uint64_t asked_serial, asked_after; // of the latest request
    replay_answer_t answer;
    size_t replayed_bytes; // since that request
    int64_t busy_until_ns; // until then, the host is not asked again for the events before `exempt_after`
    uint64_t exempt_after;
} event_stream_t;

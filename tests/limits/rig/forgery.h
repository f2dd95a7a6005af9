// Sends the gateway what the worker library would refuse to, over the link between W and G, and keeps what
// the gateway answers.
#pragma once

#include "tests/sim/story.h"

typedef struct answers {
    uint64_t subscription, session; // the latest of each
    size_t rejections;
    int error; // of the latest rejection, failed move or refusal
    char text[1024];
    bool refused;
} answers_t;

extern answers_t answers;

// Like `stage`, and starts to keep answers.
void stage_for_forgery(void);
// These take effect at once.
void forge_bytes(const void *bytes, size_t size);
void forge(Amb__Link__ToGateway__BodyCase field, void *body);
// Fills in the world and the subscription. With `more`, the commit goes on in the next.
void forge_changes(Amb__Link__Changes changes, bool more);
void forge_entities(Amb__Link__Entity *entities, size_t count);
// A message and then a field that no version has, `size` bytes together.
void forge_padded(const Amb__Link__ToGateway *message, size_t size);

// A valid one at the origin.
Amb__Link__Entity plain_entity(uint64_t id);

uint64_t refusals(refusal_t reason);
// Nothing has been counted or told, and W has not lost its link.
void assert_taken(void);
// The sender is told once, in words that hold `limit`, and the counter has risen.
void assert_refused(refusal_t reason, const char *limit);

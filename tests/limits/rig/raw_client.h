// A client of G that sends whatever payloads a test makes, over a transport that loses nothing.
// There is one at a time.
#pragma once

#include "proto/messages.h"
#include "proto/payload.h"
#include "tests/sim/story.h"

// With free focus, and before its HELLO.
void raw_connect(uint64_t player);
void raw_send(const uint8_t *payload, size_t size);
// A message of the stream, in as many payloads as it takes.
void raw_say(uint8_t type, const void *body, size_t size);
void raw_say_hello(bool is_returning);
// Whether the gateway has acknowledged the whole stream. If not, the stream goes on from where it stopped.
bool raw_was_read(void);
// How often the text was in the gateway's latest 64 KiB of payloads.
size_t raw_count_told(const char *text);
// For fleet.after_step.
void raw_acknowledge(void);

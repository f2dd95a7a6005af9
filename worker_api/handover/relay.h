// Letters between workers. A gateway that is linked to both passes each on as the body of a Relay.
#pragma once

#include "proto/handover.pb-c.h"
#include "worker_api/links/link.h"

enum { AMB_MAX_HOPS = 16 }; // workers that a Forward or a Claim passes through

// A Letter whose `field` is `body`. It points to `world` and `body`.
Amb__Handover__Letter amb_letter(const char *world, Amb__Handover__Letter__BodyCase field, void *body);
// False when out of memory.
bool amb_letter_pack(amb_buffer_t *packed, const Amb__Handover__Letter *letter);
void amb_relay_send(amb_link_t *link, const char *to, const uint8_t *letter, size_t size);
// Out of memory it sends nothing.
void amb_relay_letter(amb_link_t *link, const char *to, const Amb__Handover__Letter *letter);
Amb__Handover__Answer amb_answer(uint64_t id, uint64_t epoch, int error);
// Out of memory it sends nothing. The other worker then repeats its offer or claim.
void amb_relay_answer(amb_link_t *link, const char *to, const char *world, Amb__Handover__Answer *answer);

// Which of a tick's events are for one client.
#pragma once

#include "gateway/core/interest/decision.h"

// For an entity that the client sees in this tick, if only to see it leave. It uses decision->ranking.
void events_gather(decision_t *decision, uint32_t entity);
// Once the view is decided, and before the slots of what has left are freed: fills delta.events.
void events_select(decision_t *decision);

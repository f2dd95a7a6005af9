// Keeps a worker's entities where its nodes are.
#pragma once

#include "sdk/godot/extension/native.h"

// (entity, node, eye height): publishes the node's global transform from now on, until the node is freed,
// which destroys the entity.
int64_t scene_track(call_t *call, const argument_t *a);
// (entity): leaves the entity where it is, whatever becomes of its node.
int64_t scene_untrack(call_t *call, const argument_t *a);
// (entity): its node's next pose is a teleport.
int64_t scene_mark_teleport(call_t *call, const argument_t *a);
// Moves every entity to its node. Returns the entities that have no node any more, or 0 if there are none.
int64_t scene_publish(call_t *call, const argument_t *a);

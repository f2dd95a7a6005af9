// Keeps a client's nodes where its frames have their entities.
#pragma once

#include "sdk/godot/extension/native.h"

// (entity, position) of the camera. Draws a frame and moves the nodes. Returns 0 if that was all, or else
// {origin, shift, gone: [entity], new: [[entity, kind, transform]]}. A change of kind is in both lists.
int64_t scene_draw(call_t *call, const argument_t *a);
// (entity, node, scale): moves the node from now on.
int64_t scene_attach(call_t *call, const argument_t *a);
// (entity): leaves its node to the game.
int64_t scene_detach(call_t *call, const argument_t *a);

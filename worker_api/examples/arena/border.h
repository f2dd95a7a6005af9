// All that two workers need beyond one. Each declares its half of the arena, and the library hands over what
// crosses x = 0. A trusted client shows each worker the other's fighters, and carries its hits to them.
#pragma once

#include "scene.h"

#include <ambit/client.h>
#include <ambit/worker.h>

typedef enum { SIDE_WHOLE, SIDE_WEST, SIDE_EAST } side_t;

typedef struct {
    side_t side;
    ambit_worker_t *worker;
    ambit_client_t *lookout; // NULL until the first token comes, and always for SIDE_WHOLE
    bool awaits_token;
} border_t;

// For the worker's options: static, or NULL for SIDE_WHOLE.
const ambit_box_t *border_area(side_t side);

void border_handle(border_t *border, const ambit_worker_event_t *event);
// Adds the other worker's entities. Call it every tick.
void border_look(border_t *border, scene_t *scene);
void border_send_hit(border_t *border, uint64_t victim, uint64_t shooter);
void border_close(border_t *border);

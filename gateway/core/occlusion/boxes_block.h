// Whether a box blocks a whole shaft, alone or together with other boxes.
#pragma once

#include "gateway/core/occlusion/level.h"

// Whether the line between the shaft's origins meets the box.
bool box_is_in_the_way(const turned_box_t *box, const shaft_t *shaft);
// For a box that is in the way. True only if every sight line meets a closed box of the level. A gap of under
// a millimetre counts as closed. Without `may_join`, only this box counts. It gives up when `*effort` is
// spent.
bool boxes_block(const level_t *level, uint32_t slot, const shaft_t *shaft, bool may_join, int32_t *effort);
// As with `may_join`, for walls, doors and shutters that meet but differ in thickness or are set back.
bool boxes_block_when_flush(const level_t *level, uint32_t slot, const shaft_t *shaft, int32_t *effort);

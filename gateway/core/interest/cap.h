// The caps on a view: world.max_visible, and those of the rules by kind. Families are taken nearest first,
// each whole if it fits, and what is always relevant takes places but is never dropped.
//
// A tick ranks only the families whose checks are due. The others keep their places or stay out, because the
// recheck schedule vouches that their ranks are still outside each cap's band (cap_state.h). When the due
// ones cannot settle the cap among themselves, all are ranked and the bands are chosen anew. Views are the
// same as if all were ranked on every tick.
#pragma once

#include "gateway/core/interest/decision.h"

// Before recheck_advance. Has the tick search if the caps, or the sizes of families, may have changed.
void cap_begin(viewer_t *viewer, const instance_t *instance);
// Takes MARK_IN_RANGE from the roots that do not fit, and sets viewer.is_capped. False, with no mark's
// verdict changed, if it needs a search first. After a search it is always true.
bool cap_apply(decision_t *decision);

// Lower ranks come first. An incumbent is a root that the client holds for being in range.
float cap_rank(const viewer_t *viewer, const entities_t *entities, uint32_t root, bool is_incumbent);
// How many places a cap has for this client, or 0 for no cap. Cap 0 is the world's, and counts entities. Any
// other is that of a rule set, and counts roots.
uint32_t cap_size(const viewer_t *viewer, const instance_t *instance, uint8_t cap);

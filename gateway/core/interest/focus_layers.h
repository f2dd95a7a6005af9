// The regions of one focus in all its layers (proto/layers.h). It holds those of every layer, or none.
#pragma once

#include "gateway/core/interest/focus.h"

size_t focus_layers_count_regions(const focus_t *focus);
// Whether what it holds suits its shape.
bool focus_layers_fit(const focus_t *focus, const entities_t *entities);
// Whether its shape needs more than `max_regions`.
bool focus_layers_exceed(focus_t *focus, const instance_t *instance, size_t max_regions);
// A radius that its shape can be cut down to so as to need at most `max_regions`, wherever it is. For a box
// it is half of the diagonal. 0 if there is none.
double focus_layers_widest_m(const focus_t *focus, const instance_t *instance, size_t max_regions);
// Collects the regions of the layers that do not fit. Errors and `payer` are as in focus_regions_make.
int focus_layers_make(focus_t *focus, instance_t *instance, size_t max_regions, account_t *payer);
// Has the next focus_layers_make collect them all.
void focus_layers_outdate(focus_t *focus);
void focus_layers_release(focus_t *focus, instance_t *instance, account_t *payer);

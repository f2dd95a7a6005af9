// A bounding volume hierarchy over numbered items, built once. A zeroed tree is empty.
#pragma once

#include "base/array.h"
#include "gateway/core/occlusion/bounds.h"

typedef struct bounds_node {
    bounds_t bounds;
    uint32_t item;  // of a leaf
    uint8_t axis;   // that a branch is split on. Its lower child follows it
    uint32_t upper; // the place of a branch's other child; 0 in a leaf
} bounds_node_t;

typedef AMB_ARRAY(bounds_node_t) bounds_tree_t;

// Item i has bounds[i]. False without memory, which leaves the tree as it was.
bool bounds_tree_build(bounds_tree_t *tree, const bounds_t *bounds, uint32_t count);

// Lists the items whose bounds meet a segment, roughly from its start, or else those that meet a box.
typedef struct tree_walk {
    const bounds_tree_t *tree;
    bounds_t box;
    bool is_segment;
    point_t start, inverse;
    uint32_t depth, stack[34]; // a tree is split at medians, so it has at most 33 levels
} tree_walk_t;

void tree_walk_segment(tree_walk_t *walk, const bounds_tree_t *tree, point_t start, point_t end);
void tree_walk_box(tree_walk_t *walk, const bounds_tree_t *tree, bounds_t box);
// The same segment or box, in another tree.
void tree_walk_restart(tree_walk_t *walk, const bounds_tree_t *tree);
// Each node that it looks at takes 1 from `*effort`. False at the end, and when that is below 0.
bool tree_walk_next(tree_walk_t *walk, int32_t *effort, uint32_t *item);

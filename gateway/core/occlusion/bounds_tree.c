#include "gateway/core/occlusion/bounds_tree.h"

#include "base/ranking.h"

static point_t center_of(const bounds_t *bounds) {
    return (point_t){{(bounds->min[0] + bounds->max[0]) / 2, (bounds->min[1] + bounds->max[1]) / 2,
                      (bounds->min[2] + bounds->max[2]) / 2}};
}

static void add_node(bounds_tree_t *tree, const bounds_t *bounds, amb_ranked_t *items, size_t count) {
    bounds_node_t *node = &tree->items[tree->count++];
    *node = (bounds_node_t){.bounds = bounds[items->index], .item = items->index};
    if (count == 1)
        return;
    bounds_t centers = NO_BOUNDS;
    for (size_t i = 0; i < count; i++)
        centers = bounds_join(centers, bounds_around(center_of(&bounds[items[i].index]), 0));
    for (uint8_t axis = 1; axis < 3; axis++)
        if (centers.max[axis] - centers.min[axis] > centers.max[node->axis] - centers.min[node->axis])
            node->axis = axis;
    for (size_t i = 0; i < count; i++)
        items[i].rank = (float)(center_of(&bounds[items[i].index]).at[node->axis] - centers.min[node->axis]);
    amb_ranking_select(items, count, count / 2);
    add_node(tree, bounds, items, count / 2);
    node->upper = (uint32_t)tree->count;
    add_node(tree, bounds, items + count / 2, count - count / 2);
    node->bounds = bounds_join(node[1].bounds, tree->items[node->upper].bounds);
}

bool bounds_tree_build(bounds_tree_t *tree, const bounds_t *bounds, uint32_t count) {
    amb_ranking_t items = {0};
    bool has_room = amb_array_reserve(&items, count) && amb_array_reserve(tree, 2 * (size_t)count);
    for (uint32_t i = 0; has_room && i < count; i++)
        amb_array_append(&items, (amb_ranked_t){.index = i});
    if (has_room)
        tree->count = 0;
    if (has_room && count)
        add_node(tree, bounds, items.items, count);
    amb_array_free(&items);
    return has_room;
}

void tree_walk_restart(tree_walk_t *walk, const bounds_tree_t *tree) {
    walk->tree = tree;
    walk->depth = tree->count > 0;
    walk->stack[0] = 0;
}

void tree_walk_box(tree_walk_t *walk, const bounds_tree_t *tree, bounds_t box) {
    tree_walk_restart(walk, tree);
    walk->box = box;
    walk->is_segment = false;
}

void tree_walk_segment(tree_walk_t *walk, const bounds_tree_t *tree, point_t start, point_t end) {
    tree_walk_restart(walk, tree);
    walk->is_segment = true;
    walk->start = start;
    for (int axis = 0; axis < 3; axis++) {
        double way = end.at[axis] - start.at[axis];
        walk->inverse.at[axis] = fabs(way) > 1e-30 ? 1 / way : 1e30; // an infinity would make NaNs
    }
}

static bool meets_segment(const tree_walk_t *walk, const bounds_t *bounds) {
    double first = 0, last = 1;
    for (int axis = 0; axis < 3; axis++) {
        double a = (bounds->min[axis] - walk->start.at[axis]) * walk->inverse.at[axis],
               b = (bounds->max[axis] - walk->start.at[axis]) * walk->inverse.at[axis];
        first = greater(first, lesser(a, b));
        last = lesser(last, greater(a, b));
    }
    return first <= last;
}

bool tree_walk_next(tree_walk_t *walk, int32_t *effort, uint32_t *item) {
    while (walk->depth && --*effort >= 0) {
        uint32_t place = walk->stack[--walk->depth];
        const bounds_node_t *node = &walk->tree->items[place];
        if (!(walk->is_segment ? meets_segment(walk, &node->bounds) : bounds_meet(&walk->box, &node->bounds)))
            continue;
        if (!node->upper) {
            *item = node->item;
            return true;
        }
        bool falls = walk->is_segment && walk->inverse.at[node->axis] < 0;
        walk->stack[walk->depth++] = falls ? place + 1 : node->upper;
        walk->stack[walk->depth++] = falls ? node->upper : place + 1;
    }
    return false;
}

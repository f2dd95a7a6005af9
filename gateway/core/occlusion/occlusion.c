#include "gateway/core/occlusion/occlusion.h"

#include "gateway/core/occlusion/boxes_block.h"

// A unit of effort is about the test of one node of a tree.
enum { MAX_EFFORT = 16384, MAX_JOINING_EFFORT = 2048, MAX_CANDIDATES = 8 };

typedef struct search {
    const level_t *level;
    shaft_t shaft;
    int32_t effort;
    uint32_t candidate_count, candidates[MAX_CANDIDATES]; // boxes that are in the way, and too small alone
} search_t;

static bool blocks_alone(search_t *search, uint32_t slot) {
    const geometry_t *geometry = search->level->slots.items[slot].geometry;
    if (geometry->shape == AMBIT_OCCLUDER_MESH)
        return mesh_blocks(&geometry->mesh, geometry->is_passable, &search->shaft, &search->effort);
    if (geometry->shape == AMBIT_OCCLUDER_HEIGHTS)
        return height_field_blocks(&geometry->field, &search->shaft, &search->effort);
    if (!box_is_in_the_way(&geometry->box, &search->shaft))
        return false;
    if (search->candidate_count < MAX_CANDIDATES)
        search->candidates[search->candidate_count++] = slot;
    return boxes_block(search->level, slot, &search->shaft, false, &search->effort);
}

// Levels are drawn on round numbers, where the line between the origins would pass exactly through vertices.
// The origin also rises, so that one which lies on the floor is above it.
static place_t nudged(const place_t *place, point_t by) {
    place_t moved = {point_along(place->origin, by, 1), place->reach};
    moved.reach = bounds_join(moved.reach, bounds_around(moved.origin, 1e-5));
    return moved;
}

uint32_t occlusion_find(const level_t *level, const place_t *eye, const place_t *body, uint32_t hint) {
    search_t search = {.level = level, .effort = MAX_EFFORT};
    place_t from = nudged(eye, (point_t){{1.37e-5, 4.21e-4, 2.93e-5}}),
            to = nudged(body, (point_t){{-2.11e-5, 5.77e-4, 1.73e-5}});
    shaft_init(&search.shaft, &from, &to);
    if (hint < level->slots.count && level->slots.items[hint].geometry && !level->slots.items[hint].is_open &&
        blocks_alone(&search, hint))
        return hint;
    level_walk_t walk;
    level_walk_segment(&walk, level, from.origin, to.origin);
    for (uint32_t slot; (slot = level_walk_next(&walk, &search.effort)) != NO_OCCLUDER;)
        if (slot != hint && blocks_alone(&search, slot))
            return slot;
    int32_t effort = MAX_JOINING_EFFORT;
    for (uint32_t i = 0; i < search.candidate_count; i++)
        if (boxes_block(level, search.candidates[i], &search.shaft, true, &effort))
            return search.candidates[i];
    effort = MAX_JOINING_EFFORT;
    for (uint32_t i = 0; i < search.candidate_count; i++)
        if (boxes_block_when_flush(level, search.candidates[i], &search.shaft, &effort))
            return search.candidates[i];
    return NO_OCCLUDER;
}

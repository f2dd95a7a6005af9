#include "gateway/core/replication/refinement.h"

#include "grid/vec3.h"

bool refinement_update(pose_cache_t *cache, const entities_t *entities, uint32_t index) {
    pose_record_t *record = &cache->records.items[index];
    pose_extras_t *extras = &cache->extras.items[index];
    if (!(entity_traits(entities, index) & TRAIT_PARENT))
        extras->reach_m = 0;
    uint64_t old = record->is_refined ? extras->refinement : 0;
    extras->refinement = extras->reach_m > cache->refined_reach_m
                             ? amb_rotation_refine(&cache->format, body_at(entities, index)->pose.rotation)
                             : 0;
    record->is_refined = extras->refinement != 0;
    return extras->refinement != old;
}

size_t refinement_raise_reach(pose_cache_t *cache, const entities_t *entities, uint32_t child,
                              uint32_t ancestors[AMB_MAX_DEPTH]) {
    size_t count = 0;
    float reach_m = entity_traits(entities, child) & TRAIT_PARENT ? cache->extras.items[child].reach_m : 0;
    for (uint32_t index = child; entity_traits(entities, index) & TRAIT_CHILD && count < AMB_MAX_DEPTH;) {
        reach_m += (float)amb_vec3_distance(entity_position(entities, index), (ambit_vec3_t){0});
        index = entity_at(entities, index)->parent;
        float *known_m = &cache->extras.items[index].reach_m;
        if (reach_m <= *known_m)
            break;
        if (*known_m <= cache->refined_reach_m && reach_m > cache->refined_reach_m)
            ancestors[count++] = index;
        *known_m = reach_m;
    }
    return count;
}

#include "gateway/core/placement/figures.h"

static int compare_ids(const void *id, const void *member) {
    uint64_t a = *(const uint64_t *)id, b = ((const placement_member_t *)member)->id;
    return (a > b) - (a < b);
}

const placement_member_t *members_find(const placement_members_t *members, uint64_t id) {
    return members->count ? bsearch(&id, members->items, members->count, sizeof *members->items, compare_ids)
                          : NULL;
}

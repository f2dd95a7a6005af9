#include "proto/netcode/drop.h"

static const struct {
    const char *name, *meaning;
} DROPS[AMB_DROP_COUNT] = {{"none", "not dropped"},
#define DROP_ROW(code, name, meaning) {(name), (meaning)},
                           AMB_DROPS(DROP_ROW)
#undef DROP_ROW
};

const char *amb_drop_name(amb_drop_t drop) {
    return DROPS[drop].name;
}

const char *amb_drop_meaning(amb_drop_t drop) {
    return DROPS[drop].meaning;
}

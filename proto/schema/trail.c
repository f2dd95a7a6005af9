#include "proto/schema/trail.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool amb_trail_fail(const amb_trail_t *trail, const char *format, ...) {
    if (!trail->fault)
        return false;
    char path[sizeof trail->fault->text / 2] = "", cause[sizeof trail->fault->text];
    for (unsigned i = 0; i < trail->depth; i++) {
        size_t used = strlen(path);
        if (trail->steps[i].member)
            snprintf(path + used, sizeof path - used, ".%s", trail->steps[i].member);
        else if (trail->steps[i].index == UINT32_MAX)
            snprintf(path + used, sizeof path - used, "[]");
        else
            snprintf(path + used, sizeof path - used, "[%u]", trail->steps[i].index);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    amb_schema_fail(trail->fault, 0, "the %s %s%s %s", AMB_SECTION_NAMES[trail->item->section],
                    trail->item->name, path, cause);
    return false;
}

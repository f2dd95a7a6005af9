// The files of gateway/map, which the build compiles in.
#pragma once

#include <stddef.h>

typedef struct asset {
    const char *path, *content_type;
    const unsigned char *bytes;
    size_t size;
} asset_t;

extern const asset_t MAP_ASSETS[]; // up to one without a path

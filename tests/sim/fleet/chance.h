// The fleet's one seeded source of randomness, which also feeds libsodium.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void seed_chance(uint64_t seed);
uint64_t random_u64(void);
void random_bytes(void *bytes, size_t size);
// 0 for a bound of 0.
size_t random_below(size_t bound);
double random_between(double low, double high);
bool chance(double probability);

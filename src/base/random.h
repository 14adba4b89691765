/*
 * Random streams, on the SplitMix64 generator. Each use of chance has a stream of its own, named by
 * the seed, a purpose and a number, so no draw depends on which thread drew first.
 */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

typedef enum {
    RANDOM_WORK,
    RANDOM_RETRY,
    RANDOM_ARRIVAL,
    RANDOM_FAULT,
    RANDOM_TIES,
    RANDOM_SEARCH,
    RANDOM_LINKS,
    RANDOM_CART,
    RANDOM_UNPAID,
} RandomPurpose;

#define RANDOM_STEP UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t random_next(Random *random)
{
    uint64_t bits = random->state += RANDOM_STEP;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline void random_skip(Random *random, uint64_t draws)
{
    random->state += draws * RANDOM_STEP;
}

static inline Random random_stream(uint64_t seed, RandomPurpose purpose, uint64_t number)
{
    Random family = {seed * 16 + purpose};
    Random member = {random_next(&family) + number};
    return (Random){random_next(&member)};
}

/* At least 0, and below 1. */
static inline double random_fraction(Random *random)
{
    return (double)(int64_t)(random_next(random) >> 11) * 0x1p-53;
}

/* At least 0, and below `bound`. */
static inline int64_t random_below(Random *random, int64_t bound)
{
    return (int64_t)(random_fraction(random) * (double)bound);
}

/* With mean 1. */
double random_exponential(Random *random);

/* With mean 0 and standard deviation 1. */
double random_normal(Random *random);

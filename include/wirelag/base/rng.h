/* Seeded random numbers (SplitMix64): the same seed gives the same run on any machine. */
#pragma once

#include <stdint.h>

struct wl_rng {
    uint64_t state; /* start it at the seed */
};

uint64_t wl_rng_next(struct wl_rng *rng);
uint64_t wl_rng_below(struct wl_rng *rng, uint64_t bound); /* [0, bound), and 0 for a bound of 0 */
double wl_rng_unit(struct wl_rng *rng);                    /* [0, 1) */

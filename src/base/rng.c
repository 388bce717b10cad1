#include "wirelag/base/rng.h"

uint64_t wl_rng_next(struct wl_rng *rng)
{
    rng->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = rng->state;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

uint64_t wl_rng_below(struct wl_rng *rng, uint64_t bound)
{
    return bound == 0 ? 0 : wl_rng_next(rng) % bound;
}

double wl_rng_unit(struct wl_rng *rng)
{
    return (double)(wl_rng_next(rng) >> 11) * 0x1p-53;
}

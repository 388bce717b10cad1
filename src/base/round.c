#include "wirelag/base/round.h"

#include <math.h>
#include <stddef.h>

#include "wirelag/base/error.h"

static double next_of(const double *steps, size_t count, double value)
{
    const double decade = pow(10, floor(log10(value)));
    for (size_t i = 0; i < count; i++)
        if (steps[i] * decade >= value * (1 - 1e-12))
            return steps[i] * decade;
    return 10 * decade;
}

double wl_round_up(double value)
{
    static const double steps[] = {1, 1.5, 2, 3, 4, 5, 6, 8};
    return value > 0 ? next_of(steps, WL_COUNT(steps), value) : 1;
}

double wl_round_step(double value)
{
    static const double steps[] = {1, 2, 5};
    return value > 0 ? next_of(steps, WL_COUNT(steps), value) : 1;
}

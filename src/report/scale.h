/* Round numbers for the axes of histograms. */
#ifndef WIRELAG_REPORT_SCALE_H
#define WIRELAG_REPORT_SCALE_H

#include <math.h>

/* The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
static inline double wl_round_step(double least)
{
    const double decade = pow(10, floor(log10(fmax(least, 1))));
    const double leading = least / decade;
    return decade * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

#endif

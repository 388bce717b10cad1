/* Times as people read them. */
#include <math.h>
#include <stdio.h>

#include "wirelag/summary.h"

const char *wl_time_text(double ns, char out[WL_TIME_TEXT_SIZE])
{
    static const char *const units[] = {"us", "ms", "s"};
    double value = ns / (double)WL_US;
    size_t unit = 0;
    for (; unit + 1 < WL_COUNT(units) && fabs(value) >= 999.5; unit++)
        value /= 1000;
    const int decimals = ns == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    snprintf(out, WL_TIME_TEXT_SIZE, "%.*f %s", decimals, value, units[unit]);
    return out;
}

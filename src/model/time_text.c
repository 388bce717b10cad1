/* Times as people read them. */
#include <math.h>
#include <stdio.h>

#include "wirelag/summary.h"

struct wl_unit wl_unit_for(double ns)
{
    if (fabs(ns) < 999.5 * WL_US)
        return (struct wl_unit){"us", WL_US};
    return fabs(ns) < 999.5 * WL_MS ? (struct wl_unit){"ms", WL_MS} : (struct wl_unit){"s", WL_S};
}

const char *wl_time_text(double ns, char out[WL_TIME_TEXT_SIZE])
{
    const struct wl_unit unit = wl_unit_for(ns);
    const double value = ns / unit.ns;
    const int decimals = ns == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    snprintf(out, WL_TIME_TEXT_SIZE, "%.*f %s", decimals, value, unit.name);
    return out;
}

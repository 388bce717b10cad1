#include "wirelag/stats/format.h"

#include <math.h>

#include "wirelag/base/clock.h"

struct wl_unit wl_unit_for(double ns)
{
    if (fabs(ns) < 999.5 * WL_US)
        return (struct wl_unit){"us", WL_US};
    return fabs(ns) < 999.5 * WL_MS ? (struct wl_unit){"ms", WL_MS} : (struct wl_unit){"s", WL_S};
}

struct wl_phrase wl_time_phrase(double ns)
{
    const struct wl_unit unit = wl_unit_for(ns);
    const double value = ns / unit.ns;
    const int decimals = ns == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return wl_phrase("%.*f %s", decimals, value, unit.name);
}

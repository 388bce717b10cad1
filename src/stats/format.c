#include "wirelag/stats/format.h"

#include <math.h>

#include "wirelag/base/clock.h"

struct wl_unit wl_unit_for(double ns)
{
    if (fabs(ns) < 999.5 * WL_US)
        return (struct wl_unit){"us", WL_US};
    return fabs(ns) < 999.5 * WL_MS ? (struct wl_unit){"ms", WL_MS} : (struct wl_unit){"s", WL_S};
}

struct wl_phrase wl_number(double ns, struct wl_unit unit)
{
    const double value = ns / unit.ns;
    if (fabs(value) >= 99.95)
        return wl_phrase("%.0f", value);
    return wl_phrase("%.*f", fabs(value) >= 9.995 ? 1 : 2, value);
}

struct wl_phrase wl_time_phrase(double ns)
{
    const struct wl_unit unit = wl_unit_for(ns);
    return wl_phrase("%s %s", ns == 0 ? "0" : wl_number(ns, unit).text, unit.name);
}

struct wl_phrase wl_percent_phrase(double percent)
{
    if (percent == 0)
        return wl_phrase("0%%");
    const int decimals = fabs(percent) >= 0.1 ? 1 : (int)fmin(9, ceil(-log10(fabs(percent))));
    return wl_phrase("%.*f%%", decimals, percent);
}

struct wl_phrase wl_bound_phrase(double value, int digits)
{
    if (value == 0)
        return wl_phrase("0");
    const double magnitude = floor(log10(fabs(value)));
    const double usual_decimals = fmax(digits - 1 - fmax(magnitude, 0), 0);
    return wl_phrase("%+.*f", (int)fmax(usual_decimals, -magnitude), value);
}

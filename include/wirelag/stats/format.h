/* Figures as text, the same in the console and in every report. */
#pragma once

#include "wirelag/base/phrase.h"

struct wl_unit {
    const char *name; /* "us", "ms" or "s" */
    double ns;
};

struct wl_unit wl_unit_for(double ns);

/* Three significant digits and a unit, in ASCII: "412 us", "17.4 ms", "2.00 s". */
struct wl_phrase wl_time_phrase(double ns);

/* The same digits, but no more than two decimals, in a given unit and without its name. */
struct wl_phrase wl_number(double ns, struct wl_unit unit);

struct wl_phrase wl_percent_phrase(double percent); /* never "0%" unless it is 0 */

/* An end of a difference's interval, with its sign and so many significant digits. Which side of
 * zero it is on decides a verdict, so it is never rounded to zero. */
struct wl_phrase wl_bound_phrase(double value, int digits);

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

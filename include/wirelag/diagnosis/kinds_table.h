/* The table of the kinds of key, as the console and the reports show it. */
#pragma once

#include "wirelag/stats/kinds.h"

enum wl_kind_column {
    WL_KIND_NAME,
    WL_KIND_KEYS,
    WL_KIND_RTT,
    WL_KIND_VISIBLE,
    WL_KIND_SETTLE,
    WL_KIND_BYTES,
    WL_KIND_SLOW,
    WL_KIND_NOT_OK,
    WL_KIND_COLUMNS,
};

struct wl_kind_heading {
    const char *text;
    int width; /* of a column of numbers; 0 for one of words, which is as wide as they are */
    enum wl_figure figure; /* whose median it holds, or WL_FIGURE_COUNT */
};

extern const struct wl_kind_heading wl_kind_headings[WL_KIND_COLUMNS];

/* Empty where there is no data. */
struct wl_phrase wl_kind_cell(const struct wl_group *group, enum wl_kind_column column,
                              struct wl_phrase (*time_phrase)(double ns));

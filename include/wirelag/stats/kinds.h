/* The kinds of key that `edit` visits or a profile names, set side by side. */
#pragma once

#include "wirelag/stats/summary.h"

struct wl_kinds {
    size_t count; /* 0 unless the segment has keys of several kinds */
    const struct wl_group *groups[WL_WORKLOAD_COUNT]; /* worst first */
    int name_columns;                                 /* of the longest name */
};

bool wl_workload_is_kind(enum wl_workload workload);

/* Ranks by median settle time, or by the last figure that a kind has. A kind with lost or wrong
 * keys and no time at all comes first. */
struct wl_kinds wl_model_kinds(const struct wl_model *model, size_t segment);

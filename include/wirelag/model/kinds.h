/* The kinds of key that `edit` visits or a profile names, set side by side. */
#pragma once

#include "wirelag/base/phrase.h"
#include "wirelag/model/model.h"

struct wl_kinds {
    size_t count; /* 0 unless the segment has keys of several kinds */
    const struct wl_group *groups[WL_WORKLOAD_COUNT]; /* worst first */
    int name_columns;                                 /* of the longest name */
};

bool wl_workload_is_kind(enum wl_workload workload);

/* Ranks by median settle time, or by the last figure that a kind has. A kind with lost or wrong
 * keys and no time at all comes first. */
struct wl_kinds wl_model_kinds(const struct wl_model *model, size_t segment);

/* "The worst kind is page: a median settle of 148 ms, with 1747 bytes a key." */
struct wl_phrase wl_worst_kind_phrase(const struct wl_kinds *kinds);

/* "2 lost, 1 wrong", or "0". */
struct wl_phrase wl_not_ok_phrase(const struct wl_counts *counts);

/* The figures of keys that are typed in phrases, as under `mixed`. */
#pragma once

#include "wirelag/stats/summary.h"

static inline bool wl_workload_has_phrases(enum wl_workload workload)
{
    return workload == WL_WORKLOAD_MIXED || workload == WL_WORKLOAD_REPEAT_SCROLL;
}

struct wl_key_kind_stats {
    uint64_t sent;
    struct wl_stats visible;
};

struct wl_phrase_stats {
    struct wl_stats catch_up;        /* the visible times of the phrases' last keys */
    struct wl_record slowest_ending; /* the key that has the longest of those, if there are any */
    struct wl_key_kind_stats kinds[WL_KEY_KIND_COUNT];
};

/* Goes over the samples. All is zero for another workload, or when out of memory. */
struct wl_phrase_stats wl_group_phrases(const struct wl_group *group);

/* If so, their keys of one number are the same key of the same phrase. */
bool wl_groups_share_a_seed(const struct wl_group *a, const struct wl_group *b);

/* Frames a second, while keys were typed or the screen caught up. False without spans. */
bool wl_counts_frames_hz(const struct wl_counts *counts, double *hz);

/* Labels, numbered in order of first appearance, and the groups under each. */
#pragma once

#include "group.h"

struct wl_segment {
    char *label;
    struct wl_group **groups; /* one for each workload; it and they are NULL until needed */
};

/* Start it at zero. */
struct wl_segments {
    size_t count;
    struct wl_group *groups; /* all of them, as a list */
    struct wl_segment items[WL_SEGMENTS_MAX];
    uint16_t slots[2 * WL_SEGMENTS_MAX]; /* a hash table of numbers plus one */
};

size_t wl_segments_find(const struct wl_segments *segments, const char *label);

/* Adds the label if it is new. WL_NO_SEGMENT at the limit or when out of memory. */
size_t wl_segments_enter(struct wl_segments *segments, const char *label);

/* Makes the group if it is new. NULL when out of memory. */
struct wl_group *wl_segments_group(struct wl_segments *segments, size_t index,
                                   enum wl_workload workload, struct wl_shared *shared);

/* Frees all but one segment, which becomes the first; or all, for WL_NO_SEGMENT. */
void wl_segments_keep_only(struct wl_segments *segments, size_t kept);

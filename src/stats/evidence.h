/* The keys and the times from which a group's frame pacing is judged. */
#pragma once

#include "wirelag/stats/summary.h"
#include "wirelag/stats/times.h"

#define WL_HELD_NS 750e3 /* a wait this much longer than others is no jitter */

#define WL_FTDI_TIMER_NS 16e6
#define WL_UNO_TIMER_NS 4.096e6
#define WL_ON_LATTICE_SHARE                                              \
    (1.0 / 16) /* of a period; one time in eight is that close by chance \
                */

/* Keys that have an RTT, from across a group, in order. There is room for no more than would narrow
 * any estimate usefully. A time that is unknown is WL_NO_TIME. */
struct wl_picks {
    size_t count;
    int64_t figures_ns[WL_FIGURE_COUNT][WL_LATTICE_MAX];
    size_t indexes[WL_LATTICE_MAX]; /* among the model's samples */
};

/* There are none unless the keys went one at a time, each when the last was answered. */
void wl_pick_keys(const struct wl_group *group, size_t start, const struct wl_summary *summary,
                  struct wl_picks *picks);

/* Of keys typed in phrases, the latest letters. They come at uneven
 * times, and so show a clock; but they are no fair sample of all keys. */
void wl_pick_letters(const struct wl_group *group, size_t start, struct wl_picks *picks);

/* The latest keys of the kind that is picked, with none passed over, in order. */
struct wl_recent_keys {
    size_t count;
    int64_t firsts_ns[WL_SEARCHED_MAX]; /* when each response began, from the earliest */
    int64_t rtts_ns[WL_SEARCHED_MAX];
    bool is_next[WL_SEARCHED_MAX]; /* no other key was drawn between the one before and it */
};

/* The first five have an entry for each key that follows one with a known first byte. */
struct wl_evidence {
    struct wl_times rtts;
    struct wl_times intervals; /* to the key's first byte, from that of the key before */
    struct wl_times pauses;    /* from that earlier byte to the key */
    struct wl_times settles;
    struct wl_times boards;  /* settle, less the time on the wire */
    struct wl_times redraws; /* from frame to frame in erasing */
    double batch_ns; /* how long the adapter may hold a byte, where that is known or shows */
    struct wl_times held_redraws; /* those whose later frame was held back */
    struct wl_recent_keys recent;
};

void wl_gather_evidence(const struct wl_group *group, size_t start, const struct wl_picks *picks,
                        struct wl_evidence *seen);

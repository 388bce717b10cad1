/* Notices that a board's frame period has changed while it was being measured, and finds the key at
 * which it did. It can only see what the pacing of a summary can: keys typed one at a time. */
#pragma once

#include "wirelag/stats/summary.h"

/* How a stretch of keys was answered. */
struct wl_regime {
    struct wl_pacing pacing; /* not known while there is none */
    double shift_ns;         /* of the intervals between responses, from whole periods */
    double least_rtt_ns;
    double most_rtt_ns;
    size_t from; /* its keys, by their index in the group */
    size_t to;
};

/* Start it at zero. */
struct wl_period_watch {
    struct wl_regime settled;
    bool confirmed;             /* by a second window, with no key in common */
    struct wl_regime suspected; /* another period, seen once */
    size_t first;               /* the group's first key to look at */
    size_t looked_at;           /* these two are counts of its keys */
    size_t agreed_at;           /* when a window last showed the settled period */
};

struct wl_period_change {
    struct wl_pacing before;
    struct wl_pacing after;
    size_t key; /* the first under the new period, by its index in the group */
};

/* Goes on with the keys of another group, from its key `first`. The settled period stays. */
void wl_period_watch_follow(struct wl_period_watch *watch, size_t first);

/* Call it as keys come in. After a change, the new period is the settled one. */
bool wl_period_watch_look(struct wl_period_watch *watch, const struct wl_group *group,
                          struct wl_period_change *change);

/* Whether both are known, and are shown not to be the same. */
bool wl_periods_differ(const struct wl_pacing *one, const struct wl_pacing *other);

/* "60 fps" or "no cap", for a pacing that is known. */
struct wl_phrase wl_period_name(const struct wl_pacing *pacing);

/* The same for the group, once it is sure; until then, empty. */
struct wl_phrase wl_period_watch_name(const struct wl_period_watch *watch,
                                      const struct wl_group *group);

/* Follows the board's frame clock from the latest responses, and aims each key at the part of the
 * frame that has had the fewest so far. Send times depend only on the phases of earlier keys, and
 * the first of those were random. So even under a wrong period, a key is as likely at any phase. */
#pragma once

#include "wirelag/base/rng.h"
#include "wirelag/model/event.h"
#include "wirelag/stats/lattice.h"

enum { WL_LOCK_KEYS = 32, WL_LOCK_HARMONICS = 64 };

/* Starts zeroed. */
struct wl_frame_lock {
    struct wl_lattice lattice;
    int64_t first_ns; /* of the latest response, or 0 */
    bool interrupted; /* by erasing since then, whose frames shift a sleep */
    bool joining;     /* the next key is a `join` */
    int64_t intervals_ns[WL_LOCK_KEYS];
    int64_t rtts_ns[WL_LOCK_KEYS];
    bool is_sample[WL_LOCK_KEYS];
    bool is_join[WL_LOCK_KEYS];
    size_t count;

    /* The Fourier series of the samples' phases: those of the first `summed`, at this period.
     * Joins take turns with line breaks, and have the second series to themselves. */
    double _Complex sums[2][WL_LOCK_HARMONICS];
    size_t summed;
    double summed_period_ns;
    double _Complex misses[2][WL_LOCK_HARMONICS]; /* the same, of the latest keys' errors of aim */
};

/* The frame that showed a key, which was sent by itself, began at `first_ns`. */
void wl_frame_lock_add(struct wl_frame_lock *lock, enum wl_key_role role, bool is_join,
                       int64_t sent_ns, int64_t first_ns);

/* A time within a period from `earliest_ns`; that time itself while no period is known. */
int64_t wl_frame_lock_aim_ns(const struct wl_frame_lock *lock, struct wl_rng *rng,
                             int64_t earliest_ns);

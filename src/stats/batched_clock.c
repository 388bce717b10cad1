#include "batched_clock.h"

#include <math.h>

#include "order.h"

#define TAIL 0.1 /* of the RTTs, left out at either end */
#define LONGEST_PER_SPREAD                                                \
    1.5 /* the RTTs spread over a period at least; few keys may show less \
         */
#define IQR_PER_DEVIATION 1.35

/* The adapter's own timer fits better than any clock. Times over a whole run tell the two apart if
 * they differ by a fortieth, as with 60 fps and 16 ms, and intervals if they do by a quarter. */
#define RUN_SHORTEST_PER_BATCH 1.025
#define INTERVAL_SHORTEST_PER_BATCH 1.25

/* The part of an RTT's variance that is the adapter's is best taken off it (Wiener's filter). That
 * also rules out the alias which a clock has among the adapter's ticks. */
static void estimate_frames(const struct wl_recent_keys *keys, double adapter_share,
                            int64_t *frames_ns)
{
    for (size_t i = 0; i < keys->count; i++)
        frames_ns[i] = keys->firsts_ns[i] - llround(adapter_share * (double)keys->rtts_ns[i]);
}

/* A very quick key has just caught both its frame and its batch, and a very slow one has just
 * missed both. The third of the keys in between may have split their wait in any way. */
static size_t keep_telling_frames(const struct wl_recent_keys *keys, int64_t *frames_ns)
{
    const double quick_ns = wl_quantile_of(keys->rtts_ns, keys->count, 1.0 / 3);
    const double slow_ns = wl_quantile_of(keys->rtts_ns, keys->count, 2.0 / 3);
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++)
        if ((double)keys->rtts_ns[i] <= quick_ns || (double)keys->rtts_ns[i] >= slow_ns)
            frames_ns[kept++] = frames_ns[i];
    return kept;
}

/* A timer keeps its phase over the whole run, and a sleep only from one key to the next. */
struct wl_lattice wl_find_batched_clock(const struct wl_evidence *seen, double batch_ns,
                                        double chance)
{
    const struct wl_recent_keys *keys = &seen->recent;
    const struct wl_lattice none = {0};
    if (keys->count == 0)
        return none;
    const double spread_ns = wl_spread_of(keys->rtts_ns, keys->count, TAIL) / (1 - 2 * TAIL);
    if (spread_ns <= batch_ns)
        return none;
    int64_t frames_ns[WL_SEARCHED_MAX];
    estimate_frames(keys, pow(batch_ns / spread_ns, 2), frames_ns);
    int64_t intervals_ns[WL_SEARCHED_MAX];
    size_t intervals = 0;
    const double pause_ns = WL_PAUSE_RATIO * wl_times_median(&seen->intervals);
    for (size_t i = 1; i < keys->count; i++)
        if ((double)(frames_ns[i] - frames_ns[i - 1]) <= pause_ns)
            intervals_ns[intervals++] = frames_ns[i] - frames_ns[i - 1];

    const double longest_ns = LONGEST_PER_SPREAD * sqrt(pow(spread_ns, 2) - pow(batch_ns, 2));
    const size_t frames = keep_telling_frames(keys, frames_ns);
    const struct wl_peak timer = wl_lattice_search(
        frames_ns, frames, (struct wl_period_range){RUN_SHORTEST_PER_BATCH * batch_ns, longest_ns},
        chance / 2);
    const struct wl_peak sleep = wl_lattice_search(
        intervals_ns, intervals,
        (struct wl_period_range){INTERVAL_SHORTEST_PER_BATCH * batch_ns, longest_ns}, chance / 2);
    const struct wl_peak best = timer.power > sleep.power ? timer : sleep;
    if (best.period_ns == 0 || intervals == 0 ||
        !wl_phases_are_uniform(keys->rtts_ns, keys->count, best.period_ns))
        return none;

    /* A sleep with short frames passes for a slower timer, so only the differences between
     * intervals vouch for the period. This is Cramér and Rao's bound for them. */
    const double deviation_ns = wl_spread_of(intervals_ns, intervals, 0.25) / IQR_PER_DEVIATION;
    if (deviation_ns < best.period_ns / 4)
        return none;
    return (struct wl_lattice){best.period_ns,
                               .period_error_ns = pow(best.period_ns, 2) /
                                                  (2 * M_PI * deviation_ns * sqrt(2 * best.power))};
}

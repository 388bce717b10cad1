/* An exceedance test. If two builds are alike, every way of dealing the slowest keys out between
 * them is as likely as any other, whatever their distribution. */
#include <math.h>

#include "wirelag/stats/times.h"
#include "wirelag/stats/verdict.h"

/* A stray key or two in the baseline must not hide the candidate's tail. */
enum { SLOWEST_KEPT = 3 };

/* That at most `allowed` of the slowest `top` keys are the baseline's. */
static double chance_of(uint64_t baseline, uint64_t candidate, uint64_t top, uint64_t allowed)
{
    double chance = 0;
    for (uint64_t ours = 0; ours <= allowed; ours++)
        if (top - ours <= candidate)
            chance += exp(wl_log_choices((double)baseline, (double)ours) +
                          wl_log_choices((double)candidate, (double)(top - ours)) -
                          wl_log_choices((double)(baseline + candidate), (double)top));
    return chance;
}

static void find_slowest(const struct wl_group *group, enum wl_figure figure,
                         int64_t slowest_ns[SLOWEST_KEPT])
{
    for (size_t i = 0; i < wl_group_sample_count(group); i++) {
        int64_t ns = wl_group_value(group, i, (enum wl_series)figure);
        for (size_t rank = 0; rank < SLOWEST_KEPT; rank++) {
            const int64_t lesser_ns = wl_min_ns(ns, slowest_ns[rank]);
            slowest_ns[rank] = wl_max_ns(ns, slowest_ns[rank]);
            ns = lesser_ns;
        }
    }
}

bool wl_tail_is_heavier(const struct wl_group *baseline, const struct wl_group *candidate,
                        enum wl_figure figure, double percent, int64_t slack_ns, double chance)
{
    const uint64_t before = wl_group_summary(baseline, WL_WHOLE)->figures[figure].independent;
    const struct wl_stats *after = &wl_group_summary(candidate, WL_WHOLE)->figures[figure];
    int64_t slowest_ns[SLOWEST_KEPT] = {0};
    find_slowest(baseline, figure, slowest_ns);
    for (uint64_t rank = 0; rank < SLOWEST_KEPT && rank < before && after->count > 0; rank++) {
        const double limit_ns = (double)slowest_ns[rank] * (1 + percent / 100) + (double)slack_ns;
        uint64_t slower = 0;
        for (size_t i = 0; i < wl_group_sample_count(candidate); i++)
            slower += (double)wl_group_value(candidate, i, (enum wl_series)figure) > limit_ns;
        /* Keys that were written or drawn together count as one. */
        slower = slower * after->independent / after->count;
        if (chance_of(before, after->independent, slower + rank, rank) < chance)
            return true;
    }
    return false;
}

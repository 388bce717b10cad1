#include "period_watch.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Far above a crystal's drift and a window's error, and below the step between any usual caps. */
#define CHANGED_PERIOD_RATIO 1.05

#define ON_LATTICE_NS 1e6 /* how far jitter may move a response from its frame */
#define STRAY_SHARE 0.05  /* of keys, which a stall or the host moves further */
#define STRAY_RANGE_NS 1e9
#define DECISIVE_LOG_LIKELIHOOD 20 /* more than three stray keys can give */

enum {
    WINDOW_KEYS = 32,       /* enough to show most periods, in about four seconds */
    LONG_WINDOW_KEYS = 128, /* a throttle or the lack of a cap shows only in the erasing */
    LOOK_EVERY_KEYS = 4,
};

bool wl_periods_differ(const struct wl_pacing *one, const struct wl_pacing *other)
{
    if (!wl_pacing_is_known(one) || !wl_pacing_is_known(other))
        return false;
    /* With no cap, `high_ns` is the longest period that could still hide, and `low_ns` is 0. */
    return one->low_ns > CHANGED_PERIOD_RATIO * other->high_ns ||
           other->low_ns > CHANGED_PERIOD_RATIO * one->high_ns;
}

static struct wl_phrase fps_of(double period_ns)
{
    const double fps = (double)WL_S / period_ns;
    return fps < 10 ? wl_phrase("%.2g fps", fps) : wl_phrase("%.0f fps", fps);
}

struct wl_phrase wl_period_name(const struct wl_pacing *pacing)
{
    assert(wl_pacing_is_known(pacing));
    return pacing->period_ns > 0 ? fps_of(pacing->period_ns) : wl_phrase("no cap");
}

struct wl_phrase wl_period_watch_name(const struct wl_period_watch *watch,
                                      const struct wl_group *group)
{
    if (!watch->confirmed)
        return (struct wl_phrase){""};
    const struct wl_pacing *all = &wl_group_summary(group, WL_WHOLE)->pacing;
    if (!wl_pacing_is_known(all) || wl_periods_differ(all, &watch->settled.pacing))
        return (struct wl_phrase){""};
    const bool every_digit_holds =
        all->period_ns == 0 || strcmp(fps_of(all->low_ns).text, fps_of(all->high_ns).text) == 0;
    return every_digit_holds ? wl_period_name(all) : (struct wl_phrase){""};
}

/* From the response to the key before, or NAN. */
static double interval_ns(const struct wl_group *group, size_t key)
{
    if (key == 0 || wl_group_value(group, key - 1, WL_SERIES_RTT) == WL_NO_TIME ||
        wl_group_value(group, key, WL_SERIES_RTT) == WL_NO_TIME)
        return NAN;
    const struct wl_record before = wl_group_sample(group, key - 1);
    const struct wl_record record = wl_group_sample(group, key);
    return (double)(record.time_ns + record.sample.rtt_ns - before.time_ns - before.sample.rtt_ns);
}

/* The circular mean of the intervals' remainders. */
static double mean_shift_ns(const struct wl_group *group, const struct wl_regime *regime)
{
    const double radians_per_ns = 2 * M_PI / regime->pacing.period_ns;
    double x = 0;
    double y = 0;
    for (size_t key = regime->from; key < regime->to; key++) {
        const double angle = interval_ns(group, key) * radians_per_ns;
        if (isnan(angle))
            continue;
        x += cos(angle);
        y += sin(angle);
    }
    return atan2(y, x) / radians_per_ns;
}

static struct wl_regime latest_regime(const struct wl_group *group, size_t keys)
{
    const struct wl_summary *summary = wl_group_summary(group, keys);
    const struct wl_stats *rtt = &summary->figures[WL_FIGURE_RTT];
    const size_t count = wl_group_sample_count(group);
    struct wl_regime regime = {.pacing = summary->pacing, .from = count - keys, .to = count};
    double range_ns = rtt->p95.ns - (double)rtt->min_ns;
    if (wl_pacing_has_phase(&regime.pacing)) {
        regime.shift_ns = mean_shift_ns(group, &regime);
        range_ns = regime.pacing.period_ns;
    }
    regime.least_rtt_ns = (double)rtt->min_ns - ON_LATTICE_NS;
    regime.most_rtt_ns = (double)rtt->min_ns + range_ns + ON_LATTICE_NS;
    return regime;
}

/* Of the key's RTT, taken as even over the regime's range, and of its response's phase. */
static double log_likelihood(const struct wl_regime *regime, const struct wl_group *group,
                             size_t key)
{
    const int64_t rtt_ns = wl_group_value(group, key, WL_SERIES_RTT);
    if (rtt_ns == WL_NO_TIME)
        return 0;
    const bool in_range =
        (double)rtt_ns >= regime->least_rtt_ns && (double)rtt_ns <= regime->most_rtt_ns;
    double likelihood =
        in_range ? 1 / (regime->most_rtt_ns - regime->least_rtt_ns) : STRAY_SHARE / STRAY_RANGE_NS;
    const double period_ns = regime->pacing.period_ns;
    const double interval = interval_ns(group, key);
    if (wl_pacing_has_phase(&regime->pacing) && !isnan(interval)) {
        const bool on_lattice =
            fabs(remainder(interval - regime->shift_ns, period_ns)) <= ON_LATTICE_NS;
        likelihood *= on_lattice ? period_ns / (2 * ON_LATTICE_NS) : STRAY_SHARE;
    }
    return log(likelihood);
}

/* The gains are in log likelihood, over giving those keys to the other period. */
struct change_point {
    size_t key;
    double gain_before;
    double gain_after;
};

/* By maximum likelihood. A window can show the old period though most of its keys are of the new,
 * so the search starts a window before the last that did. */
static struct change_point find_change_point(const struct wl_period_watch *watch,
                                             const struct wl_regime *after,
                                             const struct wl_group *group)
{
    const size_t reach = 2 * (size_t)WINDOW_KEYS;
    const size_t from =
        watch->agreed_at > watch->first + reach ? watch->agreed_at - reach : watch->first;
    struct change_point best = {.key = from};
    double gain = 0;
    for (size_t key = from; key < after->to; key++) {
        gain += log_likelihood(&watch->settled, group, key) - log_likelihood(after, group, key);
        if (gain > best.gain_before)
            best = (struct change_point){key + 1, .gain_before = gain};
    }
    best.gain_after = best.gain_before - gain;
    return best;
}

static bool is_more_precise(const struct wl_pacing *one, const struct wl_pacing *other)
{
    return !wl_pacing_is_known(other) ||
           one->high_ns - one->low_ns < other->high_ns - other->low_ns;
}

void wl_period_watch_follow(struct wl_period_watch *watch, size_t first)
{
    watch->suspected = (struct wl_regime){0};
    watch->first = watch->looked_at = watch->agreed_at = first;
}

bool wl_period_watch_look(struct wl_period_watch *watch, const struct wl_group *group,
                          struct wl_period_change *change)
{
    const size_t count = wl_group_sample_count(group);
    assert(watch->first <= count);
    if (count < watch->looked_at + LOOK_EVERY_KEYS)
        return false;
    watch->looked_at = count;
    const size_t unexplained = count - MAX(watch->agreed_at, watch->suspected.to);
    if (wl_pacing_is_known(&watch->suspected.pacing) && unexplained < WINDOW_KEYS)
        return false;
    /* A period that one window has shown is confirmed only by other keys. */
    const bool is_known = wl_pacing_is_known(&watch->settled.pacing);
    const size_t keys = is_known && !watch->confirmed ? unexplained : count - watch->first;
    struct wl_regime now = latest_regime(group, MIN(keys, WINDOW_KEYS));
    if (!wl_pacing_is_known(&now.pacing) && unexplained > WINDOW_KEYS)
        now = latest_regime(group, MIN(unexplained, LONG_WINDOW_KEYS));
    if (!wl_pacing_is_known(&now.pacing))
        return false;
    if (!wl_periods_differ(&watch->settled.pacing, &now.pacing)) {
        if (is_more_precise(&now.pacing, &watch->settled.pacing))
            watch->settled = now;
        watch->confirmed = is_known;
        watch->agreed_at = count;
        watch->suspected = (struct wl_regime){0};
        return false;
    }
    /* An hour has thousands of windows, so some are wrong. It takes two with no key in common. */
    if (!wl_pacing_is_known(&watch->suspected.pacing) ||
        wl_periods_differ(&watch->suspected.pacing, &now.pacing)) {
        watch->suspected = now;
        return false;
    }
    watch->suspected = (struct wl_regime){0};
    /* Where stalls are many, either period may be a false one. Then the other explains its keys as
     * well. So it does where no key feels the change, and there is then nothing to keep apart. */
    const struct change_point point = find_change_point(watch, &now, group);
    if (point.gain_after < DECISIVE_LOG_LIKELIHOOD)
        return false;
    const bool old_is_of_other_keys = watch->agreed_at == watch->first;
    *change = (struct wl_period_change){watch->settled.pacing, now.pacing, point.key};
    watch->settled = now;
    watch->confirmed = true;
    watch->agreed_at = count;
    return old_is_of_other_keys || point.gain_before >= DECISIVE_LOG_LIKELIHOOD;
}

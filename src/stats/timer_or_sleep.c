#include "timer_or_sleep.h"

#include <math.h>

#define UNEVEN_WORK_NS 100e3   /* from one key to the next, as along a line */
#define CERTAIN_SHIFT_ERRORS 5 /* standard errors; uneven work makes them understate chance */
#define STRAY_DEVIATIONS 3
#define TIMER_REACH_ERRORS                                                                      \
    6                       /* how far a timer's period may be from the one that intervals give \
                             */
#define TIMER_DRIFT_MAX 1.2 /* a timer's is 1, apart from the error in two estimates of noise */
#define TIMER_SHIFT_EVIDENCE_MAX 0.5
#define JITTER_PER_FRAME_MAX 0.75
#define PERIOD_PER_LOST_MISS 6 /* at least, if no timer fits at all */
#define SLEEP_DRIFT_MIN 2      /* with no sign of a shift */
#define SLEEP_DRIFT_WAIVED 0.8 /* of that, with one that is nearly certain */

enum {
    /* Over so many keys a sleep's shifts add up to more than jitter. Erasing shifts it most, so the
     * number varies, and some spans have an erasing in them and some have none. */
    DRIFT_KEYS_MIN = 3,
    DRIFT_KEYS_MAX = 16,
    KEYS_TO_SHOW_DRIFT = 35,
};

/* What the regression of the shift goes by, each counted from the start of a run of keys. */
enum term { PERIODS, KEYS, LATENESS, TERM_COUNT };

struct runs {
    double products[TERM_COUNT][TERM_COUNT]; /* about each run's own means */
    double intervals;
};

static double interval_ns(const struct wl_recent_keys *keys, size_t key, size_t back)
{
    return (double)(keys->firsts_ns[key] - keys->firsts_ns[key - back]);
}

/* A run ends at erasing, a key that was not timed or a stray interval. Welford's method keeps its
 * means. */
static struct runs sum_runs(const struct wl_recent_keys *keys, struct wl_lattice lattice)
{
    const double stray_ns =
        fmax(STRAY_DEVIATIONS * lattice.noise_ns, WL_BATCH_MARGIN * lattice.batch_ns);
    struct runs runs = {0};
    double above_mean[TERM_COUNT] = {0};
    double length = 1;
    for (size_t i = 1; i < keys->count; i++) {
        const double unshifted_ns = interval_ns(keys, i, 1) - lattice.shift_ns;
        const double steps[TERM_COUNT] = {[PERIODS] = round(unshifted_ns / lattice.period_ns),
                                          [KEYS] = 1,
                                          [LATENESS] = remainder(unshifted_ns, lattice.period_ns)};
        const bool goes_on = keys->is_next[i] && fabs(steps[LATENESS]) <= stray_ns;
        length = goes_on ? length + 1 : 1;
        runs.intervals += goes_on;
        const double weight = 1 - 1 / length;
        for (enum term a = 0; a < TERM_COUNT; a++)
            for (enum term b = 0; b < TERM_COUNT; b++)
                runs.products[a][b] +=
                    weight * (above_mean[a] + steps[a]) * (above_mean[b] + steps[b]);
        for (enum term a = 0; a < TERM_COUNT; a++)
            above_mean[a] = weight * (above_mean[a] + steps[a]);
    }
    return runs;
}

/* The same product, of what the number of periods leaves unexplained. */
static double beyond_periods(const struct runs *runs, enum term a, enum term b)
{
    return runs->products[a][b] - runs->products[a][PERIODS] * runs->products[b][PERIODS] /
                                      runs->products[PERIODS][PERIODS];
}

/* From 0, for none beyond what uneven work explains, to 1 for a certain one. Shifts add up along a
 * run and an adapter's batches do not, so runs show a smaller one than single intervals can. */
static double evidence_of_shift(const struct wl_recent_keys *keys, struct wl_lattice lattice)
{
    const struct runs runs = sum_runs(keys, lattice);
    const double freedom = runs.intervals - 2;
    double shift_ns = remainder(lattice.shift_ns, lattice.period_ns);
    double error_ns = lattice.shift_error_ns;
    if (freedom >= DRIFT_KEYS_MAX && beyond_periods(&runs, KEYS, KEYS) > 0) {
        const double leverage = beyond_periods(&runs, KEYS, KEYS);
        const double more_ns = beyond_periods(&runs, KEYS, LATENESS) / leverage;
        const double squares =
            beyond_periods(&runs, LATENESS, LATENESS) - more_ns * more_ns * leverage;
        shift_ns += more_ns;
        error_ns = sqrt(fmax(squares, 0) / freedom / leverage);
    }
    const double certain_ns = CERTAIN_SHIFT_ERRORS * error_ns + 1; /* never 0 */
    return fmin(fmax(fabs(shift_ns) - UNEVEN_WORK_NS, 0) / certain_ns, 1);
}

/* The timer that the recent responses fit best; its period is 0 if none does. */
static struct wl_lattice best_timer(const struct wl_evidence *seen, struct wl_lattice lattice)
{
    const struct wl_recent_keys *keys = &seen->recent;
    const struct wl_lattice rough =
        wl_lattice_fit(lattice, seen->intervals.ns, seen->intervals.count, false);
    const double reach_ns = TIMER_REACH_ERRORS * rough.period_error_ns + 1;
    if (rough.period_ns <= reach_ns)
        return (struct wl_lattice){0};
    const struct wl_period_range range = {rough.period_ns - reach_ns, rough.period_ns + reach_ns};
    const struct wl_peak peak = wl_lattice_search(keys->firsts_ns, keys->count, range, INFINITY);
    const struct wl_lattice near = {peak.period_ns, peak.shift_ns, .batch_ns = lattice.batch_ns};
    return wl_lattice_fit(near, keys->firsts_ns, keys->count, true);
}

static double counted_miss_ns(double time_ns, double period_ns)
{
    return fmin(fabs(remainder(time_ns, period_ns)), WL_COUNTED_MISS_MAX_NS);
}

static double miss_over_one_ns(const struct wl_recent_keys *keys, struct wl_lattice lattice)
{
    double sum_ns = lattice.mean_miss_ns;
    double count = 1;
    for (size_t i = 1; i < keys->count; i++) {
        if (!keys->is_next[i])
            continue;
        sum_ns += counted_miss_ns(interval_ns(keys, i, 1) - lattice.shift_ns, lattice.period_ns);
        count++;
    }
    return sum_ns / count;
}

static double miss_over_many_ns(const struct wl_recent_keys *keys, double period_ns)
{
    double sum_ns = 0;
    double count = 0;
    for (size_t back = DRIFT_KEYS_MIN; back <= DRIFT_KEYS_MAX; back++) {
        for (size_t i = back; i < keys->count; i++) {
            sum_ns += counted_miss_ns(interval_ns(keys, i, back), period_ns);
            count++;
        }
    }
    return sum_ns / count;
}

/* The mean miss that batches cause, though a period of nearly whole ones hides it for a while. */
static double rounding_ns(struct wl_lattice lattice)
{
    return lattice.batch_ns / 3;
}

/* How many times further the responses stray from a timer over many keys than from one to the next.
 * Under a timer both are differences of the same keys' jitter, whatever a busy host makes of that.
 */
static double drift_ratio(const struct wl_recent_keys *keys, struct wl_lattice timer,
                          struct wl_lattice lattice)
{
    const double over_many_ns = timer.period_ns > 0 ? miss_over_many_ns(keys, timer.period_ns)
                                                    : fmin(lattice.period_ns / PERIOD_PER_LOST_MISS,
                                                           WL_COUNTED_MISS_MAX_NS);
    return over_many_ns /
           (fmax(miss_over_one_ns(keys, lattice), rounding_ns(lattice)) + UNEVEN_WORK_NS);
}

static double usual_miss_ns(struct wl_lattice lattice)
{
    return lattice.mean_miss_ns - lattice.strays * WL_COUNTED_MISS_MAX_NS;
}

/* A sleep is shifted by the length of a frame, which is no more than the quickest key took, less
 * what that one may have waited for the frame and the adapter. Jitter of that size hides it. */
static bool would_show_a_shift(const struct wl_evidence *seen, struct wl_lattice lattice)
{
    const double step_ns = lattice.period_ns / (double)seen->settles.count;
    const double wait_ns = step_ns + 2 * sqrt(2 * step_ns * seen->batch_ns);
    const double frame_ns = wl_times_quantile(&seen->settles, 0) - wait_ns;
    return fmax(usual_miss_ns(lattice), rounding_ns(lattice)) <
           fmax(JITTER_PER_FRAME_MAX * frame_ns, WL_HELD_NS);
}

enum wl_pacing_kind wl_timer_or_sleep(const struct wl_evidence *seen, struct wl_lattice *lattice)
{
    if (usual_miss_ns(*lattice) > WL_COUNTED_MISS_MAX_NS / 2)
        return WL_PACING_UNKNOWN;
    const double shift_evidence = evidence_of_shift(&seen->recent, *lattice);
    if (shift_evidence == 1)
        return WL_PACING_SLEEP;
    if (seen->recent.count < KEYS_TO_SHOW_DRIFT)
        return WL_PACING_UNKNOWN;
    const struct wl_lattice timer = best_timer(seen, *lattice);
    const double drift = drift_ratio(&seen->recent, timer, *lattice);
    /* The better a shift is shown, the less drift has to confirm it. */
    if (drift > SLEEP_DRIFT_MIN - SLEEP_DRIFT_WAIVED * shift_evidence)
        return WL_PACING_SLEEP;
    const bool keeps_its_phase =
        timer.period_ns > 0 && drift < TIMER_DRIFT_MAX && shift_evidence < TIMER_SHIFT_EVIDENCE_MAX;
    if (!keeps_its_phase || !would_show_a_shift(seen, *lattice))
        return WL_PACING_UNKNOWN;
    lattice->period_ns = timer.period_ns;
    lattice->period_error_ns = timer.period_error_ns;
    return WL_PACING_TICK;
}

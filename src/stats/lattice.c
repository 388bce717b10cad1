/* Searches for a period with Rayleigh's test of the intervals' phases, then refines it by a trimmed
 * least-squares fit of each interval against its whole number of frames. */
#include "wirelag/stats/lattice.h"

#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "order.h"
#include "wirelag/base/error.h"
#include "wirelag/stats/times.h"

#define LONGEST_PERIOD_NS 550e6 /* 2 fps, with room for a frame's work */

/* A key waits for up to a period, so the RTTs' interquartile range is about half of one. The search
 * reaches well to either side of twice that range, since few keys give it only roughly. */
#define SHORTEST_PERIOD_PER_IQR 0.8
#define LONGEST_PERIOD_PER_IQR 5

/* The RTTs of n keys span (n - 1) / (n + 1) of a period on average. A period is at most the factor
 * RANGE_MARGIN + RANGE_SHORTFALL_KEYS / n longer than their range, three times the mean shortfall.
 */
#define RANGE_MARGIN 1.05
#define RANGE_SHORTFALL_KEYS 6

#define STEPS_A_PEAK 12 /* of the search, across the width of a peak in frequency */
#define STEPS_A_TRIAL 4 /* neighbouring steps are correlated, so this many count as one test */

/* For normal noise, its deviation over the median absolute residual. */
#define DEVIATION_PER_MEDIAN 1.48

#define OUTLIER_DEVIATIONS 3
#define PERIOD_PER_STRAY_RESIDUAL 10 /* within a tenth of a period, an interval is no stray */
#define PERIOD_PER_CLOSE_RESIDUAL 50 /* and within a fiftieth it is close, however little noise */
#define PERIOD_PER_NOISE_MIN \
    7 /* with more noise than a seventh, neighbouring frames run together */

/* Below this variance in the number of frames, nearly all intervals are equally long, which any
 * period explains. */
#define FRAMES_VARIANCE_MIN (1.0 / 16)

/* The resultant of n uniform phases is over 2.2 * sqrt(n) in under 1% of runs. The share allows for
 * a slight bias, which many keys would otherwise show. */
#define UNIFORM_RESULTANT_BOUND 2.2
#define PHASE_BIAS_ALLOWED 0.03

enum {
    INTERVALS_MIN = 6,             /* fewer cannot pass Rayleigh's test */
    FITTED_MIN = 3,                /* two for the line, and one for the noise */
    INTERVALS_FIRST_SEARCHED = 32, /* the latest, which show all but a faint clock */
    STEPS_MAX = 8192,              /* which bounds the time that a search takes */
};

static double complex phasor(double cycles)
{
    return cexp(2 * M_PI * I * cycles);
}

static double squared_length(double complex vector)
{
    return creal(vector * conj(vector));
}

/* The chance that uniform phases give so long a resultant, in Zar's approximation. */
static double rayleigh_p_value(double complex resultant, size_t count)
{
    const double n = (double)count;
    return exp(sqrt(1 + 4 * n + 4 * (n * n - squared_length(resultant))) - 1 - 2 * n);
}

/* The multiples of a frequency do nearly as well as itself, so lower ones are preferred. */
struct wl_peak wl_lattice_search(const int64_t *times_ns, size_t count,
                                 struct wl_period_range range, double chance)
{
    assert(count <= WL_SEARCHED_MAX && range.shortest_ns > 0);
    const struct wl_peak none = {0};
    if (count == 0 || range.longest_ns <= range.shortest_ns)
        return none;
    const double width_ns = wl_spread_of(times_ns, count, 0);
    const double bandwidth = 1 / range.shortest_ns - 1 / range.longest_ns;
    const double steps = fmin(ceil(STEPS_A_PEAK * bandwidth * width_ns) + 1, STEPS_MAX);
    double complex phases[WL_SEARCHED_MAX];
    double complex strides[WL_SEARCHED_MAX];
    for (size_t i = 0; i < count; i++) {
        phases[i] = phasor((double)times_ns[i] / range.longest_ns);
        strides[i] = phasor((double)times_ns[i] * bandwidth / steps);
    }
    double complex best = 0;
    double best_score = 0;
    double period_ns = 0;
    for (int step = 0; step <= (int)steps; step++) {
        const double frequency = 1 / range.longest_ns + bandwidth * step / steps;
        double complex resultant = 0;
        for (size_t i = 0; i < count; i++) {
            resultant += phases[i];
            phases[i] *= strides[i];
        }
        const double score = squared_length(resultant) / sqrt(frequency);
        if (score > best_score) {
            best_score = score;
            best = resultant;
            period_ns = 1 / frequency;
        }
    }
    /* Bonferroni's correction, for all the frequencies that were tried. */
    if (rayleigh_p_value(best, count) * steps / STEPS_A_TRIAL > chance)
        return none;
    return (struct wl_peak){period_ns, carg(best) / (2 * M_PI) * period_ns,
                            squared_length(best) / (double)count};
}

/* The sums for a regression of residuals (y) on numbers of frames (x). */
struct regression {
    double n;
    double x;
    double xx;
    double y;
    double xy;
    double yy;
};

static void add_point(struct regression *sums, double frames, double residual_ns)
{
    sums->n++;
    sums->x += frames;
    sums->xx += frames * frames;
    sums->y += residual_ns;
    sums->xy += frames * residual_ns;
    sums->yy += residual_ns * residual_ns;
}

/* Corrects `near` by the fitted line, which goes through the origin unless `shifts`. */
static struct wl_lattice solve(struct wl_lattice near, const struct regression *sums, bool shifts,
                               double least_noise_ns)
{
    if (sums->n < FITTED_MIN)
        return (struct wl_lattice){0};
    const double mean_frames = shifts ? sums->x / sums->n : 0;
    const double leverage = sums->xx - mean_frames * sums->x;
    if (leverage < sums->n * FRAMES_VARIANCE_MIN)
        return (struct wl_lattice){0};
    const double slope_ns = (sums->xy - mean_frames * sums->y) / leverage;
    struct wl_lattice fit = {
        .period_ns = near.period_ns + slope_ns,
        .batch_ns = near.batch_ns,
        .noise_ns = fmax(least_noise_ns, sqrt(sums->yy / (sums->n - 2))),
    };
    if (shifts)
        fit.shift_ns = near.shift_ns + sums->y / sums->n - slope_ns * mean_frames;
    fit.period_error_ns = fit.noise_ns / sqrt(leverage);
    fit.shift_error_ns = fit.period_error_ns * sqrt(sums->xx / sums->n);
    return fit;
}

/* Leaves out the intervals that miss by more than the noise and a `slack` of the period. */
static struct wl_lattice fit_once(struct wl_lattice near, const int64_t *intervals_ns, size_t count,
                                  bool shifts, double slack)
{
    assert(near.period_ns > 0);
    int64_t misses_ns[WL_LATTICE_MAX] = {0};
    for (size_t i = 0; i < count; i++)
        misses_ns[i] =
            llabs(llround(remainder((double)intervals_ns[i] - near.shift_ns, near.period_ns)));
    const double noise_ns = DEVIATION_PER_MEDIAN * wl_quantile_of(misses_ns, count, 0.5);
    const double outlier_ns = fmax(OUTLIER_DEVIATIONS * noise_ns, WL_BATCH_MARGIN * near.batch_ns);
    const double stray_ns = fmax(outlier_ns, near.period_ns / PERIOD_PER_STRAY_RESIDUAL);
    const double close_ns = fmax(outlier_ns, near.period_ns / PERIOD_PER_CLOSE_RESIDUAL);
    const double median_ns = wl_quantile_of(intervals_ns, count, 0.5);
    const double pause_ns = WL_PAUSE_RATIO * median_ns;
    struct regression sums = {0};
    size_t tried = 0;
    size_t strays = 0;
    size_t others = 0;
    size_t others_fitted = 0;
    for (size_t i = 0; i < count; i++) {
        if ((double)intervals_ns[i] > pause_ns)
            continue;
        const double unshifted_ns = (double)intervals_ns[i] - near.shift_ns;
        const double frames = round(unshifted_ns / near.period_ns);
        const double residual_ns = unshifted_ns - frames * near.period_ns;
        const bool is_stray = fabs(residual_ns) > stray_ns;
        const bool is_other = fabs((double)intervals_ns[i] - median_ns) > stray_ns;
        tried++;
        strays += is_stray;
        others += is_other;
        others_fitted += is_other && fabs(residual_ns) <= close_ns;
        if (fabs(residual_ns) <= outlier_ns + slack * near.period_ns)
            add_point(&sums, frames, residual_ns);
    }
    struct wl_lattice fit = solve(near, &sums, shifts, noise_ns);
    if (fit.period_ns == 0)
        return fit;
    for (size_t i = 0; i < count; i++)
        fit.mean_miss_ns += fmin((double)misses_ns[i], WL_COUNTED_MISS_MAX_NS) / (double)count;
    fit.strays = (double)strays / (double)tried;
    /* The shift is free, so one of them always fits. */
    fit.chance_of_others = others_fitted > 0 ? wl_binomial_tail(others_fitted - 1, others - 1,
                                                                2 * close_ns / near.period_ns)
                                             : 1;
    return fit;
}

struct wl_lattice wl_lattice_fit(struct wl_lattice near, const int64_t *intervals_ns, size_t count,
                                 bool shifts)
{
    assert(count > 0 && count <= WL_LATTICE_MAX);
    if (!shifts)
        near.shift_ns = 0;
    /* Where most intervals are equally long, a rough period misses only the others, which alone
     * can put it right. So the slack starts wide. */
    static const double slacks[] = {0.2, 0.06, 0.02, 0.005};
    for (size_t i = 0; i < WL_COUNT(slacks) && near.period_ns > 0; i++)
        near = fit_once(near, intervals_ns, count, shifts, slacks[i]);
    /* An adapter's batches give misses of a few lengths, whose median says little. */
    const bool frames_stand_apart =
        near.noise_ns < near.period_ns / PERIOD_PER_NOISE_MIN ||
        near.mean_miss_ns < fmin(near.period_ns / PERIOD_PER_NOISE_MIN, WL_COUNTED_MISS_MAX_NS / 2);
    return frames_stand_apart ? near : (struct wl_lattice){0};
}

bool wl_phases_are_uniform(const int64_t *rtts_ns, size_t count, double period_ns)
{
    double complex resultant = 0;
    for (size_t i = 0; i < count; i++)
        resultant += phasor((double)rtts_ns[i] / period_ns);
    const double n = (double)count;
    return cabs(resultant) < UNIFORM_RESULTANT_BOUND * sqrt(n) + PHASE_BIAS_ALLOWED * n;
}

static struct wl_period_range plausible_periods(const int64_t *rtts_ns, size_t count)
{
    const double iqr_ns = wl_spread_of(rtts_ns, count, 0.25);
    const double by_range_ns =
        wl_spread_of(rtts_ns, count, 0) * (RANGE_MARGIN + RANGE_SHORTFALL_KEYS / (double)count);
    return (struct wl_period_range){
        .shortest_ns = fmax(SHORTEST_PERIOD_PER_IQR * iqr_ns, WL_SHORTEST_PERIOD_NS),
        .longest_ns = fmin(fmin(LONGEST_PERIOD_PER_IQR * iqr_ns, by_range_ns), LONGEST_PERIOD_NS),
    };
}

static size_t latest_without_pauses(const int64_t *intervals_ns, size_t count,
                                    int64_t latest_ns[WL_SEARCHED_MAX])
{
    const double pause_ns = WL_PAUSE_RATIO * wl_quantile_of(intervals_ns, count, 0.5);
    size_t latest = 0;
    for (size_t i = count; i-- > 0 && latest < WL_SEARCHED_MAX;)
        if ((double)intervals_ns[i] <= pause_ns)
            latest_ns[latest++] = intervals_ns[i];
    return latest;
}

struct wl_lattice wl_lattice_find(struct wl_clock_times times, double batch_ns, double chance)
{
    assert(times.interval_count <= times.rtt_count && times.rtt_count <= WL_LATTICE_MAX);
    const struct wl_lattice none = {0};
    if (times.interval_count < INTERVALS_MIN)
        return none;
    int64_t latest_ns[WL_SEARCHED_MAX] = {0};
    const size_t latest =
        latest_without_pauses(times.intervals_ns, times.interval_count, latest_ns);
    const struct wl_period_range range = plausible_periods(times.rtts_ns, times.rtt_count);
    struct wl_peak peak = wl_lattice_search(
        latest_ns, latest < INTERVALS_FIRST_SEARCHED ? latest : INTERVALS_FIRST_SEARCHED, range,
        chance);
    if (peak.period_ns == 0 && latest > INTERVALS_FIRST_SEARCHED)
        peak = wl_lattice_search(latest_ns, latest, range, chance);
    const struct wl_lattice rough = {peak.period_ns, peak.shift_ns, .batch_ns = batch_ns};
    const struct wl_lattice lattice =
        wl_lattice_fit(rough, times.intervals_ns, times.interval_count, true);
    if (lattice.period_ns == 0 ||
        !wl_phases_are_uniform(times.rtts_ns, times.rtt_count, lattice.period_ns))
        return none;
    return lattice;
}

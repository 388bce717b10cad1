#include "wirelag/stats/lattice.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "order.h"
#include "wirelag/base/error.h"

#define LONGEST_PERIOD_NS 550e6
#define STEPS_A_PEAK 12
#define PAUSE_RATIO 3 /* an interval so many times the median has a pause in it */

enum { FEWEST = 6, SEARCHED = 32, STEPS_MAX = 8192 };

static double complex turn(double cycles)
{
    return cexp(2 * M_PI * I * cycles);
}

/* The frequency at which the intervals' phases agree best. Its multiples do nearly as well, so
 * lower ones are preferred. */
static struct wl_lattice search(const int64_t *intervals_ns, size_t count, double shortest_ns,
                                double longest_ns, double chance)
{
    const double width_ns =
        wl_quantile_of(intervals_ns, count, 1) - wl_quantile_of(intervals_ns, count, 0);
    const double range = 1 / shortest_ns - 1 / longest_ns;
    const double steps = fmin(ceil(STEPS_A_PEAK * range * width_ns) + 1, STEPS_MAX);
    double complex phases[SEARCHED], strides[SEARCHED], best = 0;
    for (size_t i = 0; i < count; i++) {
        phases[i] = turn((double)intervals_ns[i] / longest_ns);
        strides[i] = turn((double)intervals_ns[i] * range / steps);
    }
    double best_score = 0, period_ns = 0;
    for (int step = 0; step <= (int)steps; step++) {
        const double frequency = 1 / longest_ns + range * step / steps;
        double complex sum = 0;
        for (size_t i = 0; i < count; i++) {
            sum += phases[i];
            phases[i] *= strides[i];
        }
        const double score = creal(sum * conj(sum)) / sqrt(frequency);
        if (score > best_score) {
            best_score = score;
            best = sum;
            period_ns = 1 / frequency;
        }
    }
    /* Rayleigh's test, in Zar's approximation, for each of the peaks that were tried. */
    const double n = (double)count;
    const double by_chance =
        exp(sqrt(1 + 4 * n + 4 * (n * n - creal(best * conj(best)))) - 1 - 2 * n);
    if (by_chance * steps / 4 > chance)
        return (struct wl_lattice){0};
    return (struct wl_lattice){period_ns, .shift_ns = carg(best) / (2 * M_PI) * period_ns};
}

/* Leaves out the intervals that miss by more than the noise and a `slack` of the period. */
static struct wl_lattice fit_once(struct wl_lattice near, const int64_t *intervals_ns, size_t count,
                                  bool shifts, double slack)
{
    int64_t misses_ns[WL_LATTICE_MAX] = {0};
    for (size_t i = 0; i < count; i++)
        misses_ns[i] =
            llabs(llround(remainder((double)intervals_ns[i] - near.shift_ns, near.period_ns)));
    const double noise_ns = 1.48 * wl_quantile_of(misses_ns, count, 0.5);
    const double pause_ns = PAUSE_RATIO * wl_quantile_of(intervals_ns, count, 0.5);
    double tried = 0, strays = 0, n = 0, x = 0, xx = 0, y = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        const double frames = round(((double)intervals_ns[i] - near.shift_ns) / near.period_ns);
        const double miss_ns = (double)intervals_ns[i] - near.shift_ns - frames * near.period_ns;
        if ((double)intervals_ns[i] > pause_ns)
            continue;
        tried++;
        strays += fabs(miss_ns) > fmax(3 * noise_ns, near.period_ns / 10);
        if (fabs(miss_ns) > 3 * noise_ns + slack * near.period_ns)
            continue;
        n++;
        x += frames;
        xx += frames * frames;
        y += miss_ns;
        xy += frames * miss_ns;
        yy += miss_ns * miss_ns;
    }
    const double mean = shifts && n > 0 ? x / n : 0;
    const double leverage = xx - mean * x;
    if (n < 3 || leverage < n / 16) /* nearly all are equally long, which any period explains */
        return (struct wl_lattice){0};
    const double slope_ns = (xy - mean * y) / leverage;
    struct wl_lattice fit = {
        .period_ns = near.period_ns + slope_ns,
        .shift_ns = shifts ? near.shift_ns + y / n - slope_ns * mean : 0,
        .noise_ns = fmax(noise_ns, sqrt(yy / (n - 2))),
        .core_ns = 2.32 * wl_quantile_of(misses_ns, count, 1.0 / 3),
        .strays = strays / tried,
    };
    fit.period_error_ns = fit.noise_ns / sqrt(leverage);
    fit.shift_error_ns = fit.period_error_ns * sqrt(xx / n);
    return fit;
}

struct wl_lattice wl_lattice_fit(struct wl_lattice near, const int64_t *intervals_ns, size_t count,
                                 bool shifts)
{
    near.shift_ns = shifts ? near.shift_ns : 0;
    /* Where most intervals are equally long, a rough period misses only the others, which alone
     * can put it right. So the slack starts wide. */
    static const double slacks[] = {0.2, 0.06, 0.02, 0.005};
    for (size_t i = 0; i < WL_COUNT(slacks) && near.period_ns > 0; i++)
        near = fit_once(near, intervals_ns, count, shifts, slacks[i]);
    return near.noise_ns < near.period_ns / 7 ? near : (struct wl_lattice){0};
}

/* Keys that are in step with the board, or that never wait, all have one RTT. */
static bool spread_over(const int64_t *rtts_ns, size_t count, double period_ns)
{
    double complex sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += turn((double)rtts_ns[i] / period_ns);
    return cabs(sum) < 2.2 * sqrt((double)count) + 0.03 * (double)count;
}

struct wl_lattice wl_lattice_find(const int64_t *intervals_ns, const int64_t *rtts_ns, size_t count,
                                  double chance)
{
    const struct wl_lattice none = {0};
    if (count < FEWEST)
        return none;
    /* A key waits for up to a period, so the middle half of the RTTs is about half of one wide. */
    const double half_ns = wl_spread_of(rtts_ns, count, 0.25);
    const double shortest_ns = fmax(0.8 * half_ns, WL_SHORTEST_PERIOD_NS);
    const double longest_ns =
        fmin(fmin(5 * half_ns, wl_spread_of(rtts_ns, count, 0) * (1.05 + 6 / (double)count)),
             LONGEST_PERIOD_NS);
    if (longest_ns <= shortest_ns)
        return none;
    const double pause_ns = PAUSE_RATIO * wl_quantile_of(intervals_ns, count, 0.5);
    int64_t latest_ns[SEARCHED] = {0};
    size_t latest = 0;
    for (size_t i = count; i-- > 0 && latest < SEARCHED;) {
        latest_ns[latest] = intervals_ns[i];
        latest += (double)intervals_ns[i] <= pause_ns;
    }
    const struct wl_lattice lattice = wl_lattice_fit(
        search(latest_ns, latest, shortest_ns, longest_ns, chance), intervals_ns, count, true);
    return lattice.period_ns > 0 && spread_over(rtts_ns, count, lattice.period_ns) ? lattice : none;
}

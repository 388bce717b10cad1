/* The frame-rate cap. A loop whose frames are too uneven to show a clock still makes each key wait
 * an even share of one, so its RTTs fill a band one frame wide, flat and with sharp edges. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "order.h"
#include "pacing.h"

#define FEWEST_SAMPLES 50
#define SLOWEST_FPS 2.0
#define FASTEST_FPS 500.0 /* a narrower band is as likely USB polling or the host's scheduler */
#define BLUR 0.015        /* allowed on top of chance, for noise that softens the edges */

struct band {
    const int64_t *rtts_ns;
    size_t count;
    size_t trimmed; /* samples at each end that do not set the edges */
    double start_ns;
    double width_ns;
};

/* Between order statistics of an even spread, each gap averages 1 / (count + 1) of the width. */
static struct band fit_band(const int64_t *rtts_ns, size_t count, size_t trimmed)
{
    const double low_ns = (double)rtts_ns[trimmed];
    const double gap_ns =
        ((double)rtts_ns[count - 1 - trimmed] - low_ns) / (double)(count - 1 - 2 * trimmed);
    return (struct band){rtts_ns, count, trimmed, low_ns - gap_ns * (double)(trimmed + 1),
                         gap_ns * (double)(count + 1)};
}

/* The fence is far enough out to keep the tails of a bell curve, which give it away. Inside it, a
 * few slow keys are set aside only if a clear gap parts them from the rest. */
static struct band fit_without_outliers(const int64_t *rtts_ns, size_t count)
{
    const struct band rough = fit_band(rtts_ns, count, count / 8);
    size_t from = 0;
    size_t to = count;
    while ((double)rtts_ns[from] < rough.start_ns - 0.6 * rough.width_ns)
        from++;
    while ((double)rtts_ns[to - 1] > rough.start_ns + 1.45 * rough.width_ns)
        to--;
    for (size_t i = to - 1, nearest = to - count / 25; i >= nearest; i--) {
        if ((double)rtts_ns[i] - (double)rtts_ns[i - 1] > 0.22 * rough.width_ns)
            to = i;
    }
    return fit_band(rtts_ns + from, to - from, (to - from) / 20);
}

static double position_of(const struct band *band, size_t index)
{
    return ((double)band->rtts_ns[index] - band->start_ns) / band->width_ns;
}

/* No stretch of the band is fuller or emptier than chance allows (Kuiper's test), nor has a hole.
 */
static bool is_even(const struct band *band)
{
    const double count = (double)band->count;
    double ahead = 0;
    double behind = 0;
    double hole = 0;
    for (size_t i = band->trimmed + 1; i < band->count - band->trimmed; i++) {
        const double excess = position_of(band, i) - (double)(i + 1) / (count + 1);
        ahead = fmax(ahead, excess);
        behind = fmax(behind, -excess);
        hole = fmax(hole, position_of(band, i) - position_of(band, i - 1));
    }
    return ahead + behind <= 1.7 / sqrt(count) && hole <= (log(count) + 4) / count + BLUR;
}

/* Kurtosis is 1.8 for an even spread, 3 for a bell curve and towards 1 for two peaks. The fewer the
 * samples, the further from a bell curve they have to be. */
static bool is_flat(const struct band *band)
{
    const double count = (double)band->count;
    double mean = 0;
    for (size_t i = 0; i < band->count; i++)
        mean += position_of(band, i) / count;
    double second = 0;
    double fourth = 0;
    for (size_t i = 0; i < band->count; i++) {
        const double distance = position_of(band, i) - mean;
        second += distance * distance / count;
        fourth += distance * distance * distance * distance / count;
    }
    const double kurtosis = fourth / (second * second);
    return kurtosis >= 1.55 && kurtosis <= fmin(2.15, 2.7 - 5.8 / sqrt(count));
}

static double usual_cap(double low_fps, double high_fps)
{
    static const double caps[] = {2,  4,  5,  8,  10, 12,  15,  20,  24,  25, 30,
                                  40, 50, 60, 75, 90, 100, 120, 144, 200, 240};
    double found = 0;
    for (size_t i = 0; i < WL_COUNT(caps); i++) {
        if (caps[i] < low_fps || caps[i] > high_fps)
            continue;
        if (found != 0)
            return 0;
        found = caps[i];
    }
    return found;
}

struct wl_frame_rate wl_frame_rate_of(const struct wl_pacing *pacing, const struct wl_group *group,
                                      const struct wl_picks *picks)
{
    const struct wl_frame_rate none = {0};
    if (pacing->period_ns > 0) {
        const double fps = WL_S / pacing->period_ns;
        return (struct wl_frame_rate){true, fps, WL_S / pacing->high_ns, WL_S / pacing->low_ns,
                                      usual_cap(fps * (1 - BLUR), fps * (1 + BLUR))};
    }
    const size_t count = picks->count;
    if (count < FEWEST_SAMPLES || pacing->by_adapter ||
        (group->workload != WL_WORKLOAD_TYPING && group->workload != WL_WORKLOAD_ERASE))
        return none;
    int64_t rtts_ns[WL_LATTICE_MAX];
    wl_sort(memcpy(rtts_ns, picks->figures_ns[WL_FIGURE_RTT], count * sizeof *rtts_ns), count);
    const struct band band = fit_without_outliers(rtts_ns, count);
    if (band.count < count - count / 10 || band.width_ns < (double)WL_S / FASTEST_FPS ||
        band.width_ns > (double)WL_S / SLOWEST_FPS ||
        group->shared->latency_timer_ns > 0.3 * band.width_ns || !is_even(&band) || !is_flat(&band))
        return none;

    /* The share of the band that lies between the two order statistics has a beta distribution. */
    const double outside = (double)(2 * band.trimmed + 2) / (double)(band.count + 1);
    const double error = 1.96 * sqrt(outside / (1 - outside) / (double)(band.count + 2)) + BLUR;
    const double fps = (double)WL_S / band.width_ns;
    struct wl_frame_rate rate = {
        .found = true, .fps = fps, .low_fps = fps * (1 - error), .high_fps = fps * (1 + error)};
    rate.round_fps = usual_cap(rate.low_fps, rate.high_fps);
    return rate;
}

const char *wl_frame_rate_text(const struct wl_frame_rate *rate, char out[WL_SENTENCE_SIZE])
{
    const int decimals = rate->high_fps - rate->low_fps < 0.2                   ? 2
                         : rate->high_fps - rate->low_fps < 2 || rate->fps < 95 ? 1
                                                                                : 0;
    if (!rate->found)
        out[0] = '\0';
    else if (rate->round_fps != 0)
        snprintf(out, WL_SENTENCE_SIZE, "looks like a %.0f fps cap (%.*f to %.*f)", rate->round_fps,
                 decimals, rate->low_fps, decimals, rate->high_fps);
    else
        snprintf(out, WL_SENTENCE_SIZE, "looks like a cap near %.0f fps (%.*f to %.*f)", rate->fps,
                 decimals, rate->low_fps, decimals, rate->high_fps);
    return out;
}

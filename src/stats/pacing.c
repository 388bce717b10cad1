/* Tells a timer from a sleep from a throttle from none. Each needs evidence of its own, and without
 * it the pacing is unknown. The frames benchmark measures how often these tests go wrong. */
#include "pacing.h"

#include <assert.h>
#include <math.h>

#include "batched_clock.h"
#include "order.h"
#include "timer_or_sleep.h"
#include "wirelag/stats/phrases.h"

#define CHANCE_OF_A_FALSE_CLOCK 1e-4 /* the console looks again after every key */
#define STANDARD_ERRORS 2.3          /* for 95%, with the noise itself only estimated */
#define HOST_CLOCK_ERROR 20e-6       /* a usual crystal's tolerance */

enum { KEYS_MIN = 12 }; /* three to a quartile */

static const struct wl_pacing unknown = {.kind = WL_PACING_UNKNOWN};

static double interquartile_range(const struct wl_times *times)
{
    return wl_spread_of(times->ns, times->count, 0.25);
}

static struct wl_pacing paced(enum wl_pacing_kind kind, double period_ns, double standard_error_ns)
{
    assert(period_ns > 0);
    const double half_width_ns = STANDARD_ERRORS * standard_error_ns + HOST_CLOCK_ERROR * period_ns;
    return (struct wl_pacing){.kind = kind,
                              .period_ns = period_ns,
                              .low_ns = period_ns - half_width_ns,
                              .high_ns = period_ns + half_width_ns};
}

/* A USB adapter's timer also puts first bytes on a lattice. */

#define FTDI_TOLERANCE 0.02     /* which leaves out 60 fps, 4% away */
#define CRYSTAL_TOLERANCE 0.008 /* which leaves out 240 fps, 1.7% from an Uno's */
#define BATCH_SHARE_MAX \
    0.3 /* of a period; with longer batches, intervals do not show their frames */

enum { DEBUG_PROBE_BYTES = 16 }; /* Raspberry Pi's polls once in the time of so many */

static bool is_near(double period_ns, double timer_ns, double tolerance)
{
    return fabs(period_ns - timer_ns) < tolerance * timer_ns;
}

static bool is_a_bridges_period(const struct wl_group *group, double period_ns)
{
    const struct wl_recorded_settings *settings = wl_model_settings(wl_group_model(group));
    if (settings->baud_is_emulated || settings->latency_timer_ns > 0)
        return false;
    const struct wl_sample key = wl_group_sample(group, wl_group_sample_count(group) - 1).sample;
    return is_near(period_ns, WL_FTDI_TIMER_NS, FTDI_TOLERANCE) ||
           is_near(period_ns, WL_UNO_TIMER_NS, CRYSTAL_TOLERANCE) ||
           is_near(period_ns, wl_sample_wire_ns(&key, DEBUG_PROBE_BYTES), CRYSTAL_TOLERANCE);
}

/* The timer releases the last byte of a response as well as the first, so a response arrives whole
 * or in parts a period apart. Whole ones alone may be native USB instead. */
static bool may_be_an_adapter(const struct wl_group *group, const struct wl_picks *picks,
                              double period_ns)
{
    size_t whole = 0;
    size_t parted = 0;
    for (size_t i = 0; i < picks->count; i++) {
        const double length_ns = (double)picks->figures_ns[WL_FIGURE_SETTLE][i] -
                                 (double)picks->figures_ns[WL_FIGURE_RTT][i];
        if (fabs(remainder(length_ns, period_ns)) >= WL_ON_LATTICE_SHARE * period_ns)
            continue;
        if (length_ns < period_ns / 2)
            whole++;
        else
            parted++;
    }
    const size_t on_lattice = whole + parted;
    if (is_a_bridges_period(group, period_ns))
        return on_lattice > picks->count / 3;
    /* There a response may take in the next key's frame, which is a period later too. */
    if (wl_workload_has_phrases(wl_group_workload(group)))
        return false;
    const bool more_than_strays_are_parted = parted > picks->count / 50;
    return on_lattice > picks->count * 4 / 5 && whole > 0 && more_than_strays_are_parted;
}

/* A clock of a whole number of batches puts first bytes on the adapter's ticks as well. */
static bool only_seems_batched(const struct wl_group *group, struct wl_lattice lattice)
{
    return wl_model_settings(wl_group_model(group))->latency_timer_ns == 0 &&
           lattice.period_ns > 0 && lattice.batch_ns >= BATCH_SHARE_MAX * lattice.period_ns &&
           lattice.mean_miss_ns < WL_ON_LATTICE_SHARE * lattice.batch_ns;
}

#define STRAYS_MAX 0.33

/* In phrases, a long throttle or long work makes most intervals equal, and those fit any period.
 * The others have to show it. */
#define CHANCE_OF_OTHERS_MAX 1e-3

/* Half the true period fits as well. But the middle 80% of the RTTs, which should span 0.8 of a
 * period, then span 1.6. */
#define RTT_SPREAD_PERIODS_MAX 1.3

static bool may_be_a_harmonic(const struct wl_evidence *seen, double period_ns)
{
    return wl_spread_of(seen->rtts.ns, seen->rtts.count, 0.1) > RTT_SPREAD_PERIODS_MAX * period_ns;
}

/* No clock lets frames come closer than its period. A sleep that grows while the board is idle
 * does, and seems to have a period only because wirelag's pauses are much alike. */
static bool follows_the_pauses(const struct wl_evidence *seen, double period_ns)
{
    return seen->redraws.count > 0 && wl_times_median(&seen->redraws) < 0.75 * period_ns;
}

/* Under a throttle, frames that were held back come at one interval, and other keys do not wait. */

#define CLEARLY_HELD_NS (2 * WL_HELD_NS)
#define FIRST_BYTE_JITTER_NS (WL_HELD_NS / 5) /* which few erasings do not show */
#define PERIOD_PER_NOISE_MIN 10 /* held frames are timed by the board, so they agree closely */
#define INTERVAL_SHARE_MIN 0.95 /* of the period: no frame comes sooner, but for jitter */
#define PERIOD_PER_RTT_SPREAD_MIN                                                       \
    6                      /* keys that wait for a clock have a spread of half a period \
                            */
#define WORK_SHARE_MAX 0.8 /* of the period; an erase may be a little dearer than any letter */
#define PERIOD_PER_PAUSE_SPREAD_MAX 4
#define INTERVALS_A_REDRAW 8 /* it is the mean of about so many */
#define SOONER_SHARE_MAX \
    0.15 /* a throttle such as Ink's lets the frame after a held one go at once */
#define TIMER_SLACK_SHARE 0.03 /* an event loop's timers run late by a few milliseconds */
#define HARMLESS_SHARE \
    0.97 /* of the shortest intervals, which leaves room for the period's error */

enum {
    SPARED_KEYS_MIN = 6,  /* a long throttle spares few */
    REDRAWS_MIN = 2,      /* to show that they agree */
    HELD_SAMPLES_MIN = 6, /* more, since a sample may be late for other reasons */
};

/* Samples show a throttle where there is no record of erasing, or where it held the first erase too
 * and so left none to compare with. A key that only waited for the last response does not count. */
static void find_held_samples(const struct wl_evidence *seen, double batch_ns,
                              struct wl_times *intervals)
{
    const double late_ns = wl_times_quantile(&seen->rtts, 0.1) + CLEARLY_HELD_NS + batch_ns;
    const double response_ns = wl_times_quantile(&seen->settles, 0.1) + CLEARLY_HELD_NS + batch_ns;
    for (size_t i = 0; i < seen->rtts.count; i++)
        if ((double)seen->rtts.ns[i] > late_ns && (double)seen->intervals.ns[i] > response_ns)
            wl_times_add(intervals, seen->intervals.ns[i]);
}

/* Batches round each interval up or down, so that only their mean is the period. */
static double held_period_ns(const struct wl_times *held, double batch_ns)
{
    const double median_ns = wl_times_median(held);
    double sum_ns = median_ns;
    double count = 1;
    for (size_t i = 0; i < held->count; i++) {
        if (fabs((double)held->ns[i] - median_ns) < WL_BATCH_MARGIN * batch_ns) {
            sum_ns += (double)held->ns[i];
            count++;
        }
    }
    return sum_ns / count;
}

static bool erases_were_held(const struct wl_evidence *seen)
{
    const size_t held = seen->held_redraws.count;
    return held >= REDRAWS_MIN && held >= seen->redraws.count * 2 / 3;
}

static bool is_a_steady_period(double period_ns, double noise_ns)
{
    const double jitter_ns = WL_HELD_NS + TIMER_SLACK_SHARE * period_ns;
    return period_ns >= WL_SHORTEST_PERIOD_NS &&
           noise_ns <= fmin(period_ns / PERIOD_PER_NOISE_MIN, jitter_ns);
}

static bool few_frames_came_sooner(const struct wl_evidence *seen, double period_ns,
                                   double batch_ns)
{
    return wl_times_quantile(&seen->intervals, SOONER_SHARE_MAX) >=
           INTERVAL_SHARE_MIN * period_ns - batch_ns;
}

static bool were_answered_alike(const struct wl_times *rtts, double period_ns)
{
    return rtts->count >= SPARED_KEYS_MIN &&
           interquartile_range(rtts) <= period_ns / PERIOD_PER_RTT_SPREAD_MIN;
}

/* Keys in step with a clock are answered alike too, so the pauses must have varied. */
static bool pauses_varied(const struct wl_evidence *seen, double period_ns)
{
    return interquartile_range(&seen->pauses) >=
           fmin(period_ns / PERIOD_PER_PAUSE_SPREAD_MAX, CLEARLY_HELD_NS);
}

/* `batch_ns` is how long an adapter may hold a byte. */
static struct wl_pacing throttle_of(const struct wl_evidence *seen, double batch_ns)
{
    struct wl_times held = {0};
    const bool by_erases = erases_were_held(seen);
    if (by_erases)
        held = seen->held_redraws;
    else
        find_held_samples(seen, batch_ns, &held);
    if (!by_erases &&
        (held.count < HELD_SAMPLES_MIN || follows_the_pauses(seen, wl_times_median(&held))))
        return unknown;
    const double rounding_ns = by_erases ? batch_ns / INTERVALS_A_REDRAW : batch_ns;
    const double period_ns = held_period_ns(&held, rounding_ns);
    const double noise_ns = interquartile_range(&held);
    if (!is_a_steady_period(period_ns, noise_ns - rounding_ns) ||
        !few_frames_came_sooner(seen, period_ns, batch_ns))
        return unknown;

    /* The throttle spares a key that comes over a period after the last frame. */
    struct wl_times spared_rtts = {0};
    struct wl_times spared_settles = {0};
    struct wl_times work = {0};
    for (size_t i = 0; i < seen->rtts.count; i++) {
        if ((double)seen->pauses.ns[i] > period_ns) {
            wl_times_add(&spared_rtts, seen->rtts.ns[i]);
            wl_times_add(&spared_settles, seen->settles.ns[i]);
            wl_times_add(&work, seen->boards.ns[i]);
        }
    }
    const bool may_be_slow_work =
        wl_times_quantile(&spared_settles, 0.9) > WORK_SHARE_MAX * period_ns;
    if (may_be_slow_work || !were_answered_alike(&spared_rtts, period_ns) ||
        !pauses_varied(seen, period_ns))
        return unknown;

    const double error_ns = fmax(noise_ns, FIRST_BYTE_JITTER_NS) / sqrt((double)held.count) +
                            batch_ns / INTERVALS_A_REDRAW / STANDARD_ERRORS;
    struct wl_pacing pacing = paced(WL_PACING_THROTTLE, period_ns, error_ns);
    pacing.harmless_ns = HARMLESS_SHARE * wl_times_quantile(&seen->intervals, 0.02);
    pacing.work_ns = wl_times_quantile(&work, 0.5);
    /* A median's 95% interval reaches 1 / sqrt(n) to either side of it, in rank. */
    pacing.margin_ns = wl_spread_of(work.ns, work.count, 0.5 - 1 / sqrt((double)work.count)) / 2;
    return pacing;
}

/* Keys at any phase were answered more alike than the shortest clock would allow, which is within
 * half its period; and erases were not held back either. */
static bool is_uncapped(const struct wl_evidence *seen)
{
    const bool no_key_waited = interquartile_range(&seen->rtts) < WL_SHORTEST_PERIOD_NS / 3;
    const bool phases_varied = interquartile_range(&seen->pauses) > WL_SHORTEST_PERIOD_NS;
    const bool erases_were_prompt =
        seen->redraws.count >= REDRAWS_MIN && seen->held_redraws.count <= seen->redraws.count / 3;
    return no_key_waited && phases_varied && erases_were_prompt;
}

/* Most answers then follow the end of that output, which has a period of its own. */
static bool unasked_output_fills_the_line(const struct wl_counts *counts)
{
    double percent = 0;
    return wl_counts_background_percent(counts, &percent) && percent > 50;
}

static bool fits_the_keys(const struct wl_group *group, const struct wl_evidence *seen,
                          struct wl_lattice lattice)
{
    const bool may_be_queueing = wl_workload_has_phrases(wl_group_workload(group)) &&
                                 lattice.chance_of_others >= CHANCE_OF_OTHERS_MAX;
    return lattice.strays <= STRAYS_MAX && !may_be_queueing &&
           !may_be_a_harmonic(seen, lattice.period_ns);
}

static struct wl_pacing batched_clock_of(const struct wl_evidence *seen, double batch_ns)
{
    if (batch_ns < WL_SHORTEST_PERIOD_NS)
        return unknown;
    const struct wl_lattice clock = wl_find_batched_clock(seen, batch_ns, CHANCE_OF_A_FALSE_CLOCK);
    if (clock.period_ns == 0 || follows_the_pauses(seen, clock.period_ns))
        return unknown;
    struct wl_pacing pacing = paced(WL_PACING_UNKNOWN, clock.period_ns, clock.period_error_ns);
    pacing.unevenness = batch_ns / clock.period_ns;
    return pacing;
}

/* `batch_ns` starts as the evidence has it, and is corrected by what the lattice shows. */
static struct wl_pacing judge(const struct wl_group *group, const struct wl_picks *picks,
                              const struct wl_evidence *seen, double *batch_ns)
{
    const struct wl_clock_times times = {seen->intervals.ns, seen->intervals.count,
                                         picks->figures_ns[WL_FIGURE_RTT], picks->count};
    struct wl_lattice lattice = wl_lattice_find(times, *batch_ns, CHANCE_OF_A_FALSE_CLOCK);
    if (lattice.period_ns == 0 && is_uncapped(seen))
        return (struct wl_pacing){WL_PACING_NONE, .high_ns = wl_times_median(&seen->redraws)};
    if (lattice.period_ns > 0 && may_be_an_adapter(group, picks, lattice.period_ns)) {
        *batch_ns = fmax(*batch_ns, lattice.period_ns);
    } else if (only_seems_batched(group, lattice)) {
        *batch_ns = 0;
        lattice = wl_lattice_find(times, 0, CHANCE_OF_A_FALSE_CLOCK);
    }
    if (*batch_ns >= BATCH_SHARE_MAX * lattice.period_ns || !fits_the_keys(group, seen, lattice)) {
        const struct wl_pacing throttle = throttle_of(seen, *batch_ns);
        return throttle.period_ns > 0 ? throttle : batched_clock_of(seen, *batch_ns);
    }
    if (follows_the_pauses(seen, lattice.period_ns))
        return unknown;
    const enum wl_pacing_kind kind = wl_timer_or_sleep(seen, &lattice);
    struct wl_pacing pacing = paced(kind, lattice.period_ns, lattice.period_error_ns);
    pacing.unevenness = lattice.strays + lattice.noise_ns / lattice.period_ns;
    return pacing;
}

struct wl_pacing wl_pacing_of(const struct wl_group *group, size_t start,
                              const struct wl_counts *counts, const struct wl_picks *picks)
{
    if (picks->count < KEYS_MIN || unasked_output_fills_the_line(counts))
        return unknown;
    struct wl_evidence seen;
    wl_gather_evidence(group, start, picks, &seen);
    assert(seen.intervals.count == seen.rtts.count && seen.pauses.count == seen.rtts.count);
    assert(seen.held_redraws.count <= seen.redraws.count);
    if (seen.rtts.count < KEYS_MIN)
        return unknown;
    double batch_ns = seen.batch_ns;
    struct wl_pacing pacing = judge(group, picks, &seen, &batch_ns);
    pacing.batch_ns = batch_ns;
    return pacing;
}

const char *wl_pacing_name(enum wl_pacing_kind kind)
{
    static const char *const names[] = {
        [WL_PACING_UNKNOWN] = "unknown",   [WL_PACING_NONE] = "none",
        [WL_PACING_TICK] = "tick",         [WL_PACING_SLEEP] = "sleep",
        [WL_PACING_THROTTLE] = "throttle",
    };
    return names[kind];
}

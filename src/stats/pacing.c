/* Tells a timer from a sleep from a throttle from none. Each needs evidence of its own, and without
 * it the pacing is unknown. The frames benchmark measures how often these tests go wrong. */
#include "pacing.h"

#include <assert.h>
#include <math.h>

#include "order.h"

#define CHANCE_OF_A_FALSE_CLOCK 1e-4 /* the console looks again after every key */
#define STANDARD_ERRORS 2.3          /* for 95%, with the noise itself only estimated */
#define HOST_CLOCK_ERROR 20e-6       /* a usual crystal's tolerance */
#define UNEVEN_WORK_NS 100e3         /* from one key to the next, as along a line */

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

#define FTDI_TOLERANCE 0.02         /* which leaves out 60 fps, 4% away */
#define CRYSTAL_TOLERANCE 0.008     /* which leaves out 240 fps, 1.7% from an Uno's */
#define LATENCY_TIMER_SHARE_MAX 0.3 /* of a period; a longer timer makes a lattice of its own */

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
    const struct wl_recorded_settings *settings = wl_model_settings(wl_group_model(group));
    if (settings->latency_timer_ns > LATENCY_TIMER_SHARE_MAX * period_ns)
        return true;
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
    const bool more_than_strays_are_parted = parted > picks->count / 50;
    return on_lattice > picks->count * 4 / 5 && whole > 0 && more_than_strays_are_parted;
}

/* A timer keeps its phase over many keys. Under a sleep each frame shifts it, which shows twice: as
 * a shift in the intervals, and as drift, where the phase makes a random walk. */

#define CERTAIN_SHIFT_ERRORS 5 /* standard errors; uneven work makes them understate chance */
#define TIMER_DRIFT_MAX 1.2    /* a timer's is 1, apart from the error in two estimates of noise */
#define TIMER_SHIFT_EVIDENCE_MAX 0.5
#define PERIOD_PER_LOST_MISS 6 /* at least, if no timer fits at all */
#define SLEEP_DRIFT_MIN 2      /* with no sign of a shift */
#define SLEEP_DRIFT_WAIVED 0.8 /* of that, with a certain one */

enum { LONG_INTERVALS_MIN = 30 }; /* they overlap, so fewer give too rough a noise */

/* From 0, for none beyond what uneven work explains, to 1 for a certain one. */
static double evidence_of_shift(struct wl_lattice lattice)
{
    const double shift_ns = fabs(remainder(lattice.shift_ns, lattice.period_ns)) - UNEVEN_WORK_NS;
    const double certain_ns = CERTAIN_SHIFT_ERRORS * lattice.shift_error_ns + 1; /* never 0 */
    return fmin(fmax(shift_ns, 0) / certain_ns, 1);
}

/* How many times further the responses stray from a timer over many keys than from one to the next.
 * Under a timer both are the difference of two keys' jitter, whatever a busy host or an adapter's
 * batches make of that. */
static double drift_ratio(struct wl_lattice over_many, struct wl_lattice over_one)
{
    const double lost_miss_ns = over_one.period_ns / PERIOD_PER_LOST_MISS;
    const double miss_ns = over_many.period_ns > 0 ? over_many.mean_miss_ns : lost_miss_ns;
    return miss_ns / (over_one.mean_miss_ns + UNEVEN_WORK_NS / 2);
}

static bool keeps_its_phase(double drift, double shift_evidence)
{
    return drift < TIMER_DRIFT_MAX && shift_evidence < TIMER_SHIFT_EVIDENCE_MAX;
}

/* The better a shift is shown, the less drift has to confirm it. */
static bool loses_its_phase(double drift, double shift_evidence)
{
    return drift > SLEEP_DRIFT_MIN - SLEEP_DRIFT_WAIVED * shift_evidence;
}

static double usual_miss_ns(struct wl_lattice lattice)
{
    return lattice.mean_miss_ns - lattice.strays * WL_COUNTED_MISS_MAX_NS;
}

/* A sleep is shifted by the length of a frame, which is no more than the quickest key took, less
 * the least wait for the frame and the adapter among so many. Jitter of that size hides it. */
static bool would_show_a_shift(const struct wl_evidence *seen, struct wl_lattice lattice)
{
    const double step_ns = lattice.period_ns / (double)seen->settles.count;
    const double least_wait_ns = step_ns + sqrt(2 * step_ns * seen->batch_ns);
    const double frame_ns = wl_times_quantile(&seen->settles, 0) - least_wait_ns;
    return usual_miss_ns(lattice) < fmax(frame_ns / 2, WL_HELD_NS);
}

static struct wl_pacing timer_or_sleep(const struct wl_evidence *seen, struct wl_lattice lattice)
{
    const struct wl_times *long_intervals = &seen->long_intervals;
    const double shift_evidence = evidence_of_shift(lattice);
    if (usual_miss_ns(lattice) > WL_COUNTED_MISS_MAX_NS / 2)
        return paced(WL_PACING_UNKNOWN, lattice.period_ns, lattice.period_error_ns);
    bool sleeps = shift_evidence == 1;
    if (long_intervals->count >= LONG_INTERVALS_MIN) {
        const struct wl_lattice unshifted =
            wl_lattice_fit(lattice, seen->intervals.ns, seen->intervals.count, false);
        const struct wl_lattice timer =
            wl_lattice_fit(unshifted, long_intervals->ns, long_intervals->count, false);
        const double drift = drift_ratio(timer, lattice);
        if (keeps_its_phase(drift, shift_evidence) && would_show_a_shift(seen, lattice))
            return paced(WL_PACING_TICK, timer.period_ns, timer.period_error_ns);
        sleeps = loses_its_phase(drift, shift_evidence);
    }
    return paced(sleeps ? WL_PACING_SLEEP : WL_PACING_UNKNOWN, lattice.period_ns,
                 lattice.period_error_ns);
}

#define STRAYS_MAX 0.33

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
#define PERIOD_PER_RTT_SPREAD_MIN                                  \
    6 /* keys that wait for a clock have a spread of half a period \
       */
#define PERIOD_PER_PAUSE_SPREAD_MAX 4
#define BATCH_PER_REDRAW_NOISE 8 /* a redraw is the mean of about so many intervals */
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

/* A session with no record of erasing can still show a throttle that held samples back. */
static void find_held_samples(const struct wl_evidence *seen, struct wl_times *intervals)
{
    const double prompt_ns = wl_times_quantile(&seen->rtts, 0.1);
    for (size_t i = 0; i < seen->rtts.count; i++)
        if ((double)seen->rtts.ns[i] > prompt_ns + CLEARLY_HELD_NS)
            wl_times_add(intervals, seen->intervals.ns[i]);
}

static bool enough_were_held(const struct wl_evidence *seen, size_t held)
{
    if (seen->redraws.count < REDRAWS_MIN)
        return held >= HELD_SAMPLES_MIN;
    return held >= REDRAWS_MIN && held >= seen->redraws.count * 2 / 3;
}

static bool is_a_steady_period(double period_ns, double noise_ns, double batch_ns)
{
    const double jitter_ns =
        WL_HELD_NS + batch_ns / BATCH_PER_REDRAW_NOISE + TIMER_SLACK_SHARE * period_ns;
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
    if (seen->redraws.count < REDRAWS_MIN)
        find_held_samples(seen, &held);
    else
        held = seen->held_redraws;
    if (!enough_were_held(seen, held.count))
        return unknown;
    const double period_ns = wl_times_quantile(&held, 0.5);
    const double noise_ns = interquartile_range(&held);
    if (!is_a_steady_period(period_ns, noise_ns, batch_ns) ||
        !few_frames_came_sooner(seen, period_ns, batch_ns))
        return unknown;

    /* The throttle spares a key that comes over a period after the last frame. */
    struct wl_times spared_rtts = {0};
    struct wl_times work = {0};
    for (size_t i = 0; i < seen->rtts.count; i++) {
        if ((double)seen->pauses.ns[i] > period_ns) {
            wl_times_add(&spared_rtts, seen->rtts.ns[i]);
            wl_times_add(&work, seen->boards.ns[i]);
        }
    }
    if (!were_answered_alike(&spared_rtts, period_ns) || !pauses_varied(seen, period_ns))
        return unknown;

    const double error_ns = fmax(noise_ns, FIRST_BYTE_JITTER_NS) / sqrt((double)held.count) +
                            batch_ns / BATCH_PER_REDRAW_NOISE / STANDARD_ERRORS;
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

    struct wl_lattice lattice =
        wl_lattice_find(seen.intervals.ns, seen.rtts.ns, seen.rtts.count, CHANCE_OF_A_FALSE_CLOCK);
    const double batch_ns = seen.batch_ns;
    if (lattice.period_ns == 0 && is_uncapped(&seen))
        return (struct wl_pacing){WL_PACING_NONE, .high_ns = wl_times_quantile(&seen.redraws, 0.5)};
    if (lattice.period_ns == 0)
        return throttle_of(&seen, batch_ns);
    if (may_be_an_adapter(group, picks, lattice.period_ns))
        return throttle_of(&seen, fmax(batch_ns, lattice.period_ns));
    if (batch_ns > 0 && batch_ns < LATENCY_TIMER_SHARE_MAX * lattice.period_ns) {
        lattice.batch_ns = batch_ns;
        lattice = wl_lattice_fit(lattice, seen.intervals.ns, seen.intervals.count, true);
    }

    if (lattice.period_ns == 0 || lattice.strays > STRAYS_MAX ||
        may_be_a_harmonic(&seen, lattice.period_ns))
        return throttle_of(&seen, batch_ns);
    if (follows_the_pauses(&seen, lattice.period_ns))
        return unknown;
    struct wl_pacing pacing = timer_or_sleep(&seen, lattice);
    pacing.unevenness = lattice.strays + lattice.noise_ns / lattice.period_ns;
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

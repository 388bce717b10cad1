/* Tells a timer from a sleep from a throttle from none. Each needs evidence of its own. */
#include "pacing.h"

#include <math.h>

#include "order.h"

#define CHANCE_OF_A_FALSE_CLOCK 1e-4
#define STANDARD_ERRORS 2.3 /* for 95%, with the noise itself only estimated */
#define HOST_CLOCK_ERROR 20e-6
#define USUAL_LATENCY_TIMER_NS 16e6
#define HELD_NS 750e3        /* a wait this much longer than others is no jitter */
#define UNEVEN_WORK_NS 100e3 /* from one key to the next, as along a line */
#define INTERRUPTION_NS (20 * WL_MS)
#define STRAYS_MAX 0.33

enum { FEWEST_KEYS = 12, FAR_KEYS = 12, FEWEST_FAR = 30, KEYS_SEARCHED = 1024 };

struct series {
    size_t count;
    int64_t ns[WL_LATTICE_MAX];
};

struct evidence {
    struct series rtts;
    struct series intervals; /* to each of those keys' first byte, from that of the key before */
    struct series pauses;    /* from that byte to the key */
    struct series boards;    /* their settle times, less the wire's */
    struct series far;       /* like `intervals`, but from FAR_KEYS before */
    struct series redraws;   /* from frame to frame in erasing; and where the later was held back */
    struct series held;
};

static void add(struct series *series, int64_t ns)
{
    series->ns[series->count++] = ns;
}

static double quantile(const struct series *series, double fraction)
{
    return wl_quantile_of(series->ns, series->count, fraction);
}

static double spread(const struct series *series, double fraction)
{
    return wl_spread_of(series->ns, series->count, fraction);
}

void wl_pick_keys(const struct wl_group *group, size_t start, const struct wl_summary *summary,
                  struct wl_picks *picks)
{
    const struct wl_stats *rtt = &summary->figures[WL_FIGURE_RTT];
    picks->count = 0;
    /* A stride that only doubles keeps the same keys from one look to the next. The offset within
     * it keeps them out of step with anything that recurs. */
    size_t stride = 1;
    while (wl_group_sample_count(group) - start > stride * WL_LATTICE_MAX)
        stride *= 2;
    for (size_t i = start; i < wl_group_sample_count(group) && rtt->independent == rtt->count;
         i += stride) {
        const size_t member = i + (size_t)(i * UINT64_C(0x9e3779b97f4a7c15) >> 32) % stride;
        if (member >= wl_group_sample_count(group))
            break;
        const struct wl_sample key = wl_group_sample(group, member).sample;
        if (key.from_due) {
            picks->count = 0;
            return;
        }
        for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
            picks->figures_ns[figure][picks->count] = wl_series_value(&key, (enum wl_series)figure);
        picks->indexes[picks->count] = wl_group_model_index(group, member);
        picks->count += picks->figures_ns[WL_FIGURE_RTT][picks->count] != WL_NO_TIME;
    }
}

/* When the response to key `index - back` began, if known and in this segment; or WL_NO_TIME. */
static int64_t began_ns(const struct wl_group *group, size_t index, size_t back)
{
    if (index < back)
        return WL_NO_TIME;
    const struct wl_record key = wl_model_sample(wl_group_model(group), index - back);
    const bool known = key.segment == wl_group_segment(group) && key.sample.rtt_ns >= 0 &&
                       !key.sample.from_due && key.sample.rtt_ns < INT64_MAX / 4 &&
                       key.time_ns >= 0 && key.time_ns < INT64_MAX / 4;
    return known ? key.time_ns + key.sample.rtt_ns : WL_NO_TIME;
}

static void gather_keys(const struct wl_group *group, const struct wl_picks *picks,
                        bool interrupted_too, struct evidence *seen)
{
    *seen = (struct evidence){0};
    for (size_t i = 0; i < picks->count; i++) {
        const int64_t rtt_ns = picks->figures_ns[WL_FIGURE_RTT][i];
        const int64_t first_ns = began_ns(group, picks->indexes[i], 0);
        const int64_t before_ns = began_ns(group, picks->indexes[i], 1);
        const int64_t far_ns = began_ns(group, picks->indexes[i], FAR_KEYS);
        if (before_ns == WL_NO_TIME || first_ns <= before_ns)
            continue;
        /* Erasing, which a key's span leaves out, has frames of its own that shift a sleep. */
        const struct wl_sample key =
            wl_model_sample(wl_group_model(group), picks->indexes[i]).sample;
        if (!interrupted_too && key.span_ns != WL_NO_TIME &&
            first_ns - before_ns - INTERRUPTION_NS > key.span_ns)
            continue;
        add(&seen->rtts, rtt_ns);
        add(&seen->intervals, first_ns - before_ns);
        add(&seen->pauses, first_ns - rtt_ns - before_ns);
        const double wire_ns = wl_sample_wire_ns(&key, key.bytes + fmax(key.sent_bytes, 1));
        add(&seen->boards, llround(fmax((double)key.settle_ns - wire_ns, 0)));
        if (far_ns != WL_NO_TIME)
            add(&seen->far, first_ns - far_ns);
    }
}

static void gather_erasings(const struct wl_group *group, size_t start, struct evidence *seen)
{
    for (size_t i = wl_group_sample_count(group);
         i-- > start && i + KEYS_SEARCHED >= wl_group_sample_count(group);) {
        const struct wl_sample key = wl_group_sample(group, i).sample;
        if (key.redraw_us > 0)
            add(&seen->redraws, key.redraw_us * WL_US);
        if (key.redraw_us > 0 &&
            (double)(key.held_us * WL_US) > fmax(HELD_NS, 100.0 * key.redraw_us))
            add(&seen->held, key.redraw_us * WL_US);
    }
}

static struct wl_pacing paced(enum wl_pacing_kind kind, double period_ns, double error_ns)
{
    const double arm_ns = STANDARD_ERRORS * error_ns + HOST_CLOCK_ERROR * period_ns;
    return (struct wl_pacing){kind, period_ns, period_ns - arm_ns, period_ns + arm_ns,
                              .unevenness = 0};
}

/* An adapter's timer releases the last byte of a response as well as the first, so a response
 * arrives whole or in parts a period apart. Whole ones alone may be native USB instead. */
static bool is_an_adapter(const struct wl_recorded_settings *settings, const struct wl_picks *picks,
                          double period_ns)
{
    size_t whole = 0, parted = 0;
    for (size_t i = 0; i < picks->count; i++) {
        const double length_ns = (double)picks->figures_ns[WL_FIGURE_SETTLE][i] -
                                 (double)picks->figures_ns[WL_FIGURE_RTT][i];
        if (fabs(remainder(length_ns, period_ns)) < period_ns / 16)
            ++*(length_ns < period_ns / 2 ? &whole : &parted);
    }
    const bool suspect = !settings->baud_is_emulated && settings->latency_timer_ns == 0 &&
                         fabs(period_ns / USUAL_LATENCY_TIMER_NS - 1) < 0.02;
    return settings->latency_timer_ns > 0.3 * period_ns ||
           (whole + parted > picks->count * 4 / 5 &&
            (suspect || (whole > 0 && parted > picks->count / 50)));
}

/* How many times further the responses stray from a timer over many keys than from one to the next.
 * On a busy host so many are late that only their core is a steady measure. */
static double wander_of(struct wl_lattice far, struct wl_lattice next)
{
    return far.period_ns == 0 ? INFINITY
                              : fmin(far.noise_ns / (next.noise_ns + UNEVEN_WORK_NS / 2),
                                     far.core_ns / (next.core_ns + UNEVEN_WORK_NS / 2));
}

/* A timer keeps its phase over many keys. Under a sleep, each frame shifts it. The better a
 * shift is shown (from 0 to 1), the less wandering has to confirm it. */
static struct wl_pacing clock_of(const struct evidence *seen, struct wl_lattice lattice)
{
    const double shift_ns = fabs(remainder(lattice.shift_ns, lattice.period_ns)) - UNEVEN_WORK_NS;
    const double shown = fmin(fmax(shift_ns, 0) / (5 * lattice.shift_error_ns + 1), 1);
    bool sleeps = shown == 1;
    if (seen->far.count >= FEWEST_FAR) {
        const struct wl_lattice near =
            wl_lattice_fit(lattice, seen->intervals.ns, seen->intervals.count, false);
        const struct wl_lattice far = wl_lattice_fit(near, seen->far.ns, seen->far.count, false);
        const double wander = wander_of(far, lattice);
        if (wander < 1.5 && shown < 0.7)
            return paced(WL_PACING_TICK, far.period_ns, far.period_error_ns);
        sleeps = wander > 2 - 0.8 * shown;
    }
    return paced(sleeps ? WL_PACING_SLEEP : WL_PACING_UNKNOWN, lattice.period_ns,
                 lattice.period_error_ns);
}

/* Frames that were held back come at one interval, and other keys do not wait. A session with no
 * record of erasing can still show a throttle, if it is slow enough to have held samples back. */
static struct wl_pacing throttle_of(struct evidence *seen)
{
    const struct wl_pacing unknown = {0};
    if (seen->redraws.count == 0) {
        const double prompt_ns = quantile(&seen->rtts, 0.1);
        for (size_t i = 0; i < seen->rtts.count; i++)
            if ((double)seen->rtts.ns[i] > prompt_ns + 2 * HELD_NS)
                add(&seen->held, seen->intervals.ns[i]);
    }
    const size_t count = seen->held.count;
    if (count < (seen->redraws.count > 0 ? 2 : 6) || count < seen->redraws.count * 2 / 3)
        return unknown;
    const double period_ns = quantile(&seen->held, 0.5);
    const double noise_ns = spread(&seen->held, 0.25);
    struct series prompt = {0}, work = {0};
    for (size_t i = 0; i < seen->rtts.count; i++)
        if ((double)seen->pauses.ns[i] > period_ns) {
            add(&prompt, seen->rtts.ns[i]);
            add(&work, seen->boards.ns[i]);
        }
    if (period_ns < WL_SHORTEST_PERIOD_NS || noise_ns > fmin(period_ns / 10, HELD_NS) ||
        prompt.count < FEWEST_KEYS || quantile(&seen->intervals, 0.05) < 0.95 * period_ns ||
        spread(&prompt, 0.25) > period_ns / 6 ||
        spread(&seen->pauses, 0.25) < fmin(period_ns / 4, 2 * HELD_NS))
        return unknown;
    /* A frame's first byte is late by some jitter, which few erasings do not show. */
    struct wl_pacing pacing =
        paced(WL_PACING_THROTTLE, period_ns, fmax(noise_ns, HELD_NS / 5) / sqrt((double)count));
    pacing.harmless_ns = 0.97 * quantile(&seen->intervals, 0.02); /* less the period's error */
    pacing.work_ns = quantile(&work, 0.5);
    pacing.doubt_ns = spread(&work, 0.5 - 1 / sqrt((double)work.count)) / 2;
    return pacing;
}

struct wl_pacing wl_pacing_of(const struct wl_group *group, size_t start,
                              const struct wl_picks *picks)
{
    const struct wl_pacing unknown = {0};
    if (picks->count < FEWEST_KEYS)
        return unknown;
    struct evidence seen;
    gather_keys(group, picks, false, &seen);
    if (seen.rtts.count < picks->count / 2)
        gather_keys(group, picks, true, &seen);
    gather_erasings(group, start, &seen);
    if (seen.rtts.count < FEWEST_KEYS)
        return unknown;
    const struct wl_lattice lattice =
        wl_lattice_find(seen.intervals.ns, seen.rtts.ns, seen.rtts.count, CHANCE_OF_A_FALSE_CLOCK);
    if (lattice.period_ns > 0) {
        /* Half the true period fits as well, but leaves the RTTs far wider than itself. */
        if (spread(&seen.rtts, 0.1) > 1.3 * lattice.period_ns || lattice.strays > STRAYS_MAX ||
            is_an_adapter(wl_model_settings(wl_group_model(group)), picks, lattice.period_ns))
            return unknown;
        struct wl_pacing pacing = clock_of(&seen, lattice);
        pacing.unevenness = lattice.strays + lattice.noise_ns / lattice.period_ns;
        return pacing;
    }
    /* Keys at any phase were answered alike, and erases were not held back either. */
    if (spread(&seen.rtts, 0.25) < WL_SHORTEST_PERIOD_NS / 3 &&
        spread(&seen.pauses, 0.25) > WL_SHORTEST_PERIOD_NS && seen.redraws.count >= 2 &&
        seen.held.count <= seen.redraws.count / 3)
        return (struct wl_pacing){WL_PACING_NONE, .high_ns = quantile(&seen.redraws, 0.5)};
    return throttle_of(&seen);
}

const char *wl_pacing_name(enum wl_pacing_kind kind)
{
    static const char *const names[] = {"unknown", "none", "tick", "sleep", "throttle"};
    return names[kind];
}

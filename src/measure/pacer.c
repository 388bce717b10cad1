#include "pacer.h"

#define LONGEST_FRAME_NS (105 * WL_MS) /* 10 fps, with some room */
#define FAST_GAP_NS (4 * WL_MS)
#define SCHEDULE_JITTER 0.2

enum {
    FAST_LEARNING_KEYS = 5,
    FAST_CHECK_EVERY = 24, /* keys; that one gets the whole quiet window */
    FAST_SLOW_STREAK = 4,
};

void wl_pacer_init(struct wl_pacer *pacer, const struct wl_measure_config *config)
{
    *pacer = (struct wl_pacer){.config = config, .rng = {config->seed}};
    wl_pacer_forget(pacer);
}

void wl_pacer_forget(struct wl_pacer *pacer)
{
    pacer->count = 0;
    pacer->longest_pause_ns = 0;
    pacer->unhurried_ns = 0;
    pacer->fast_gap_ns = FAST_GAP_NS;
    pacer->slow_streak = 0;
}

static bool hurrying(const struct wl_pacer *pacer)
{
    return pacer->config->fast && pacer->count >= FAST_LEARNING_KEYS;
}

static int64_t gap_ns(const struct wl_pacer *pacer)
{
    return hurrying(pacer) ? wl_min_ns(pacer->fast_gap_ns, pacer->config->gap_ns)
                           : pacer->config->gap_ns;
}

bool wl_pacer_saw_response(struct wl_pacer *pacer, int64_t settle_ns, int64_t longest_pause_ns)
{
    const bool hurried = gap_ns(pacer) < pacer->config->gap_ns;
    pacer->settles_ns[pacer->count++ % WL_PACER_HISTORY] = settle_ns;
    pacer->longest_pause_ns = wl_max_ns(pacer->longest_pause_ns, longest_pause_ns);
    if (!hurried) {
        pacer->unhurried_ns = wl_max_ns(pacer->unhurried_ns, settle_ns);
        return false;
    }
    /* A board that keeps a least time between frames is only slow for keys that come too soon. */
    const bool slow = settle_ns > 2 * pacer->unhurried_ns + WL_MS;
    pacer->slow_streak = slow ? pacer->slow_streak + 1 : 0;
    if (pacer->slow_streak < FAST_SLOW_STREAK)
        return false;
    pacer->slow_streak = 0;
    pacer->fast_gap_ns = pacer->config->gap_ns;
    return true;
}

int64_t wl_pacer_quiet_ns(const struct wl_pacer *pacer, int64_t floor_ns)
{
    const bool learnt = gap_ns(pacer) < pacer->config->gap_ns;
    if (!learnt || pacer->count % FAST_CHECK_EVERY == 0)
        return pacer->config->quiet_ns;
    return wl_min_ns(pacer->config->quiet_ns, wl_max_ns(floor_ns, 2 * pacer->longest_pause_ns));
}

struct spread {
    int64_t mean_ns;
    int64_t bound_ns; /* what responses seldom outlast, leaving out what no frame cap explains */
};

static struct spread spread_of(const struct wl_pacer *pacer)
{
    const size_t count = pacer->count < WL_PACER_HISTORY ? pacer->count : WL_PACER_HISTORY;
    if (count == 0)
        return (struct spread){0};
    int64_t least_ns = WL_NEVER;
    int64_t most_ns[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        const int64_t settle_ns = pacer->settles_ns[i];
        least_ns = wl_min_ns(least_ns, settle_ns);
        most_ns[1] = wl_max_ns(most_ns[1], wl_min_ns(most_ns[0], settle_ns));
        most_ns[0] = wl_max_ns(most_ns[0], settle_ns);
    }
    const int64_t bound_ns = wl_min_ns(most_ns[count < 16 ? 0 : 1], least_ns + LONGEST_FRAME_NS);
    int64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        sum_ns += wl_min_ns(pacer->settles_ns[i], bound_ns);
    return (struct spread){sum_ns / (int64_t)count, bound_ns};
}

int64_t wl_pacer_typical_ns(const struct wl_pacer *pacer)
{
    return spread_of(pacer).mean_ns;
}

static int64_t draw_ns(struct wl_pacer *pacer, int64_t width_ns)
{
    return (int64_t)(wl_rng_unit(&pacer->rng) * (double)width_ns);
}

int64_t wl_pacer_afresh_ns(struct wl_pacer *pacer, int64_t now_ns)
{
    if (!pacer->config->jitter)
        return now_ns + gap_ns(pacer);
    /* Over three frames or more, a uniform draw is close to uniform within a frame. */
    const int64_t frame_ns = wl_min_ns(spread_of(pacer).bound_ns, LONGEST_FRAME_NS);
    return now_ns + draw_ns(pacer, wl_max_ns(2 * gap_ns(pacer), 3 * frame_ns));
}

int64_t wl_pacer_after_key_ns(struct wl_pacer *pacer, int64_t sent_ns, int64_t quiet_ns,
                              int64_t now_ns)
{
    if (!pacer->config->jitter)
        return now_ns + gap_ns(pacer);
    const struct spread spread = spread_of(pacer);
    const int64_t slack_ns = spread.bound_ns - spread.mean_ns;
    const int64_t width_ns =
        wl_max_ns(2 * (gap_ns(pacer) - slack_ns), wl_min_ns(spread.bound_ns, LONGEST_FRAME_NS));
    const int64_t due_ns = sent_ns + spread.bound_ns + quiet_ns + draw_ns(pacer, width_ns);
    return due_ns >= now_ns ? due_ns : wl_pacer_afresh_ns(pacer, now_ns);
}

int64_t wl_pacer_interval_ns(struct wl_pacer *pacer, double rate_hz)
{
    const double jitter = pacer->config->jitter ? SCHEDULE_JITTER : 0;
    return (int64_t)((double)WL_S / rate_hz * (1 + jitter * (2 * wl_rng_unit(&pacer->rng) - 1)));
}

int64_t wl_pacer_offset_ns(struct wl_pacer *pacer, double rate_hz)
{
    const int64_t width_ns = wl_max_ns((int64_t)((double)WL_S / rate_hz), LONGEST_FRAME_NS);
    return pacer->config->jitter ? draw_ns(pacer, width_ns) : 0;
}

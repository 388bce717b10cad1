#include "tempo.h"

#define LONGEST_FRAME_NS (105 * WL_MS) /* 10 fps, with some room */
#define FAST_GAP_NS (4 * WL_MS)
#define SCHEDULE_JITTER 0.2

enum {
    FAST_LEARNING_KEYS = 5,
    FAST_CHECK_EVERY = 24, /* keys; that one gets the whole quiet window */
    FAST_SLOW_STREAK = 4,
};

void wl_tempo_init(struct wl_tempo *tempo, const struct wl_measure_config *config)
{
    *tempo = (struct wl_tempo){.config = config, .rng = {config->seed}};
    wl_tempo_forget(tempo);
}

void wl_tempo_forget(struct wl_tempo *tempo)
{
    tempo->count = 0;
    tempo->longest_pause_ns = 0;
    tempo->unhurried_ns = 0;
    tempo->fast_gap_ns = FAST_GAP_NS;
    tempo->slow_streak = 0;
}

static bool hurrying(const struct wl_tempo *tempo)
{
    return tempo->config->fast && tempo->count >= FAST_LEARNING_KEYS;
}

static int64_t gap_ns(const struct wl_tempo *tempo)
{
    return hurrying(tempo) ? wl_min_ns(tempo->fast_gap_ns, tempo->config->gap_ns)
                           : tempo->config->gap_ns;
}

bool wl_tempo_saw_response(struct wl_tempo *tempo, int64_t settle_ns, int64_t longest_pause_ns)
{
    const bool hurried = gap_ns(tempo) < tempo->config->gap_ns;
    tempo->settles_ns[tempo->count++ % WL_TEMPO_HISTORY] = settle_ns;
    tempo->longest_pause_ns = wl_max_ns(tempo->longest_pause_ns, longest_pause_ns);
    if (!hurried) {
        tempo->unhurried_ns = wl_max_ns(tempo->unhurried_ns, settle_ns);
        return false;
    }
    /* A board that keeps a least time between frames is only slow for keys that come too soon. */
    const bool slow = settle_ns > 2 * tempo->unhurried_ns + WL_MS;
    tempo->slow_streak = slow ? tempo->slow_streak + 1 : 0;
    if (tempo->slow_streak < FAST_SLOW_STREAK)
        return false;
    tempo->slow_streak = 0;
    tempo->fast_gap_ns = tempo->config->gap_ns;
    return true;
}

int64_t wl_tempo_quiet_ns(const struct wl_tempo *tempo, int64_t floor_ns)
{
    const bool learnt = gap_ns(tempo) < tempo->config->gap_ns;
    if (!learnt || tempo->count % FAST_CHECK_EVERY == 0)
        return tempo->config->quiet_ns;
    return wl_min_ns(tempo->config->quiet_ns, wl_max_ns(floor_ns, 2 * tempo->longest_pause_ns));
}

struct spread {
    int64_t mean_ns;
    int64_t bound_ns; /* what responses seldom outlast, leaving out what no frame cap explains */
};

static struct spread spread_of(const struct wl_tempo *tempo)
{
    const size_t count = tempo->count < WL_TEMPO_HISTORY ? tempo->count : WL_TEMPO_HISTORY;
    if (count == 0)
        return (struct spread){0};
    int64_t least_ns = WL_NEVER;
    int64_t most_ns[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        const int64_t settle_ns = tempo->settles_ns[i];
        least_ns = wl_min_ns(least_ns, settle_ns);
        most_ns[1] = wl_max_ns(most_ns[1], wl_min_ns(most_ns[0], settle_ns));
        most_ns[0] = wl_max_ns(most_ns[0], settle_ns);
    }
    const int64_t bound_ns = wl_min_ns(most_ns[count < 16 ? 0 : 1], least_ns + LONGEST_FRAME_NS);
    int64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        sum_ns += wl_min_ns(tempo->settles_ns[i], bound_ns);
    return (struct spread){sum_ns / (int64_t)count, bound_ns};
}

int64_t wl_tempo_typical_ns(const struct wl_tempo *tempo)
{
    return spread_of(tempo).mean_ns;
}

int64_t wl_tempo_slowest_ns(const struct wl_tempo *tempo)
{
    if (tempo->count == 0)
        return LONGEST_FRAME_NS;
    /* The slowest of a few keys falls short of a whole frame, by more the fewer they are. */
    const struct spread spread = spread_of(tempo);
    return spread.bound_ns + 2 * (spread.bound_ns - spread.mean_ns) + spread.bound_ns / 4;
}

static int64_t draw_ns(struct wl_tempo *tempo, int64_t width_ns)
{
    return (int64_t)(wl_rng_unit(&tempo->rng) * (double)width_ns);
}

int64_t wl_tempo_afresh_ns(struct wl_tempo *tempo, int64_t now_ns)
{
    if (!tempo->config->jitter)
        return now_ns + gap_ns(tempo);
    /* Over three frames or more, a uniform draw is close to uniform within a frame. */
    const int64_t frame_ns = wl_min_ns(spread_of(tempo).bound_ns, LONGEST_FRAME_NS);
    return now_ns + draw_ns(tempo, wl_max_ns(2 * gap_ns(tempo), 3 * frame_ns));
}

int64_t wl_tempo_after_key_ns(struct wl_tempo *tempo, int64_t sent_ns, int64_t quiet_ns,
                              int64_t now_ns)
{
    if (!tempo->config->jitter)
        return now_ns + gap_ns(tempo);
    const struct spread spread = spread_of(tempo);
    const int64_t slack_ns = spread.bound_ns - spread.mean_ns;
    const int64_t width_ns =
        wl_max_ns(2 * (gap_ns(tempo) - slack_ns), wl_min_ns(spread.bound_ns, LONGEST_FRAME_NS));
    const int64_t due_ns = sent_ns + spread.bound_ns + quiet_ns + draw_ns(tempo, width_ns);
    return due_ns >= now_ns ? due_ns : wl_tempo_afresh_ns(tempo, now_ns);
}

int64_t wl_tempo_interval_ns(struct wl_tempo *tempo, double rate_hz)
{
    const double jitter = tempo->config->jitter ? SCHEDULE_JITTER : 0;
    return (int64_t)((double)WL_S / rate_hz * (1 + jitter * (2 * wl_rng_unit(&tempo->rng) - 1)));
}

int64_t wl_tempo_offset_ns(struct wl_tempo *tempo, double rate_hz)
{
    const int64_t width_ns = wl_max_ns((int64_t)((double)WL_S / rate_hz), LONGEST_FRAME_NS);
    return tempo->config->jitter ? draw_ns(tempo, width_ns) : 0;
}

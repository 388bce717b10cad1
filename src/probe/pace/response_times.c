#include "pace/response_times.h"

#define FAST_GAP_NS (4 * WL_MS)
#define ERASING_MAX_NS (60 * WL_S) /* longer, and the microseconds might not fit their column */
#define SLOW_FRAME_NS (70 * WL_MS) /* the usual pauses vary by less than this */
#define SCHEDULE_JITTER 0.2        /* of the interval, so that a rate cannot lock onto a frame */

enum {
    FAST_LEARNING_KEYS = 5, /* at the ordinary pace, to learn what responses are like */
    FAST_CHECK_EVERY = 24,  /* keys; that one gets the whole quiet window */
    FAST_SLOW_STREAK = 4,   /* slow keys in a row, which a lone stall does not explain */
    KEYS_TO_SPARE_ONE = 16, /* from so many on, the very slowest is taken for an outlier */
    SKIP_ONE_IN = 8,
    SKIPPED_FRAMES = 2,
};

struct spread {
    int64_t mean_ns;
    int64_t bound_ns; /* what responses seldom outlast, leaving out what no frame cap explains */
    int64_t frame_ns; /* the longest period that a frame cap may have */
};

void wl_response_times_forget(struct wl_response_times *times)
{
    *times = (struct wl_response_times){times->config, .rng = times->rng};
}

/* The mean pause before the next key. */
static int64_t gap_ns(const struct wl_response_times *times)
{
    const bool hurries =
        times->config->fast && times->count >= FAST_LEARNING_KEYS && !times->slowed_down;
    return hurries ? wl_min_ns(FAST_GAP_NS, times->config->gap_ns) : times->config->gap_ns;
}

bool wl_response_times_add(struct wl_response_times *times, int64_t settle_ns,
                           int64_t longest_pause_ns)
{
    const bool hurried = gap_ns(times) < times->config->gap_ns;
    times->settles_ns[times->count++ % WL_RESPONSES_KEPT] = settle_ns;
    wl_response_times_add_pause(times, longest_pause_ns);
    if (!hurried) {
        times->unhurried_ns = wl_max_ns(times->unhurried_ns, settle_ns);
        return false;
    }
    /* A board that keeps a least time between frames is only slow for keys that come too soon. */
    const bool slow = settle_ns > 2 * times->unhurried_ns + WL_MS;
    times->slow_streak = slow ? times->slow_streak + 1 : 0;
    times->slowed_down = times->slow_streak >= FAST_SLOW_STREAK;
    return times->slowed_down;
}

bool wl_response_times_add_pause(struct wl_response_times *times, int64_t pause_ns)
{
    const bool longest = pause_ns > times->longest_pause_ns;
    times->longest_pause_ns = wl_max_ns(times->longest_pause_ns, pause_ns);
    return longest;
}

void wl_response_times_add_erase(struct wl_response_times *times, int64_t sent_ns, int64_t began_ns)
{
    struct wl_erase_frames *frames = &times->erasing;
    times->frames.interrupted = true;
    if (frames->count == WL_ERASE_FRAMES_MAX)
        return;
    frames->began_ns[frames->count] = began_ns;
    frames->waits_ns[frames->count++] = wl_max_ns(began_ns - sent_ns, 0);
}

/* A throttle may hold every erase or, as Ink's does, every other one. So where a third of them wait
 * far longer than the quickest, only those count. */
void wl_response_times_take_erases(struct wl_response_times *times, uint32_t *redraw_us,
                                   uint32_t *held_us)
{
    const struct wl_erase_frames *frames = &times->erasing;
    const unsigned count = frames->count;
    times->erasing.count = 0;
    if (count < 2 || frames->began_ns[count - 1] - frames->began_ns[0] >= ERASING_MAX_NS)
        return;
    int64_t least_ns = WL_NEVER;
    int64_t most_ns = 0;
    for (unsigned i = 0; i < count; i++) {
        least_ns = wl_min_ns(least_ns, frames->waits_ns[i]);
        most_ns = wl_max_ns(most_ns, frames->waits_ns[i]);
    }
    unsigned held = 0;
    int64_t held_intervals_ns = 0;
    int64_t least_held_ns = WL_NEVER;
    for (unsigned i = 1; i < count; i++) {
        if (frames->waits_ns[i] <= (least_ns + most_ns) / 2)
            continue;
        held++;
        held_intervals_ns += frames->began_ns[i] - frames->began_ns[i - 1];
        least_held_ns = wl_min_ns(least_held_ns, frames->waits_ns[i] - least_ns);
    }
    const bool were_held = 3 * held >= count - 1;
    const int64_t redraw_ns =
        were_held ? held_intervals_ns / held
                  : (frames->began_ns[count - 1] - frames->began_ns[0]) / (count - 1);
    *redraw_us = (uint32_t)(redraw_ns / WL_US);
    *held_us = were_held ? (uint32_t)(least_held_ns / WL_US) : 0;
}

int64_t wl_quiet_window_ns(const struct wl_response_times *times, int64_t floor_ns)
{
    if (gap_ns(times) == times->config->gap_ns || times->count % FAST_CHECK_EVERY == 0)
        return times->config->quiet_ns;
    return wl_min_ns(times->config->quiet_ns, wl_max_ns(floor_ns, 2 * times->longest_pause_ns));
}

static int64_t ranked_ns(const int64_t *times_ns, size_t count, size_t rank)
{
    for (size_t i = 0; i < count; i++) {
        size_t below = 0;
        for (size_t k = 0; k < count; k++)
            below += times_ns[k] < times_ns[i] || (times_ns[k] == times_ns[i] && k < i);
        if (below == rank)
            return times_ns[i];
    }
    return 0;
}

/* Waits for a frame lie evenly over its period, so their middle half spans half of that, whatever
 * stalls there are. Keys that have been bunched in one part of it show less, hence three and not
 * two. */
static int64_t longest_frame_ns(const int64_t *settles_ns, size_t count)
{
    const int64_t middle_half_ns = ranked_ns(settles_ns, count, count - 1 - count / 4) -
                                   ranked_ns(settles_ns, count, count / 4);
    return wl_max_ns(WL_LONGEST_FRAME_NS, count >= FAST_LEARNING_KEYS ? 3 * middle_half_ns : 0);
}

static struct spread settle_spread(const struct wl_response_times *times)
{
    const size_t count = times->count < WL_RESPONSES_KEPT ? times->count : WL_RESPONSES_KEPT;
    if (count == 0)
        return (struct spread){0};
    int64_t least_ns = WL_NEVER;
    int64_t most_ns[2] = {0, 0}; /* the slowest, and the next */
    for (size_t i = 0; i < count; i++) {
        const int64_t settle_ns = times->settles_ns[i];
        least_ns = wl_min_ns(least_ns, settle_ns);
        most_ns[1] = wl_max_ns(most_ns[1], wl_min_ns(most_ns[0], settle_ns));
        most_ns[0] = wl_max_ns(most_ns[0], settle_ns);
    }
    const int64_t slowest_ns = count < KEYS_TO_SPARE_ONE ? most_ns[0] : most_ns[1];
    const int64_t frame_ns = longest_frame_ns(times->settles_ns, count);
    const int64_t bound_ns = wl_min_ns(slowest_ns, least_ns + frame_ns);
    int64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        sum_ns += wl_min_ns(times->settles_ns[i], bound_ns);
    return (struct spread){sum_ns / (int64_t)count, bound_ns, wl_min_ns(bound_ns, frame_ns)};
}

int64_t wl_typical_settle_ns(const struct wl_response_times *times)
{
    return settle_spread(times).mean_ns;
}

int64_t wl_slowest_settle_ns(const struct wl_response_times *times)
{
    if (times->count == 0)
        return WL_LONGEST_FRAME_NS;
    /* The slowest of a few keys falls short of a whole frame, by more the fewer they are. */
    const struct spread spread = settle_spread(times);
    return spread.bound_ns + 2 * (spread.bound_ns - spread.mean_ns) + spread.bound_ns / 4;
}

static int64_t draw_ns(struct wl_response_times *times, int64_t width_ns)
{
    return (int64_t)(wl_rng_unit(&times->rng) * (double)width_ns);
}

/* Under a slow clock nearly every key would come the same number of frames after the last, and a
 * sleep could then not be told from a slightly slower timer. */
static int64_t skipped_frames_ns(struct wl_response_times *times)
{
    const int64_t period_ns = (int64_t)times->frames.lattice.period_ns;
    const bool skips = period_ns > SLOW_FRAME_NS && wl_rng_below(&times->rng, SKIP_ONE_IN) == 0;
    return skips ? SKIPPED_FRAMES * period_ns : 0;
}

/* Under a known frame clock, the last period of the width is aimed and not drawn. */
static int64_t pick_ns(struct wl_response_times *times, int64_t from_ns, int64_t width_ns)
{
    const struct wl_frame_lock *lock = &times->frames;
    from_ns += draw_ns(times, wl_max_ns(width_ns - (int64_t)lock->lattice.period_ns, 0));
    from_ns += skipped_frames_ns(times);
    return wl_frame_lock_aim_ns(lock, &times->rng, from_ns);
}

int64_t wl_send_time_ns(struct wl_response_times *times, int64_t sent_ns, int64_t quiet_ns,
                        int64_t now_ns)
{
    if (!times->config->jitter)
        return now_ns + gap_ns(times);
    const struct spread spread = settle_spread(times);
    const int64_t frame_ns = spread.frame_ns;
    if (sent_ns != WL_NO_TIME) {
        const int64_t slack_ns = spread.bound_ns - spread.mean_ns;
        const int64_t width_ns = wl_max_ns(2 * (gap_ns(times) - slack_ns), frame_ns);
        const int64_t due_ns = pick_ns(times, sent_ns + spread.bound_ns + quiet_ns, width_ns);
        if (due_ns >= now_ns)
            return due_ns;
    }
    /* Over three frames or more, a uniform draw is close to uniform within a frame. */
    return pick_ns(times, now_ns, wl_max_ns(2 * gap_ns(times), 3 * frame_ns));
}

int64_t wl_send_interval_ns(struct wl_response_times *times, double rate_hz)
{
    const double jitter = times->config->jitter ? SCHEDULE_JITTER : 0;
    return (int64_t)((double)WL_S / rate_hz * (1 + jitter * (2 * wl_rng_unit(&times->rng) - 1)));
}

int64_t wl_send_offset_ns(struct wl_response_times *times, double rate_hz)
{
    const int64_t width_ns = wl_max_ns((int64_t)((double)WL_S / rate_hz), WL_LONGEST_FRAME_NS);
    return times->config->jitter ? draw_ns(times, width_ns) : 0;
}

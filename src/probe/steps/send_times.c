#include "steps/send_times.h"

#define SCHEDULE_JITTER 0.2

static int64_t draw_ns(struct wl_send_times *times, int64_t width_ns)
{
    return (int64_t)(wl_rng_unit(&times->rng) * (double)width_ns);
}

/* Under a known frame clock, the last period of the width is aimed and not drawn. */
static int64_t pick_ns(struct wl_send_times *times, int64_t from_ns, int64_t width_ns)
{
    const struct wl_frame_lock *lock = &times->responses->frames;
    from_ns += draw_ns(times, wl_max_ns(width_ns - (int64_t)lock->lattice.period_ns, 0));
    return wl_frame_lock_aim_ns(lock, &times->rng, from_ns);
}

int64_t wl_send_time_afresh_ns(struct wl_send_times *times, int64_t now_ns)
{
    if (!times->responses->config->jitter)
        return now_ns + wl_gap_ns(times->responses);
    /* Over three frames or more, a uniform draw is close to uniform within a frame. */
    const int64_t frame_ns =
        wl_min_ns(wl_settle_spread(times->responses).bound_ns, WL_LONGEST_FRAME_NS);
    return pick_ns(times, now_ns, wl_max_ns(2 * wl_gap_ns(times->responses), 3 * frame_ns));
}

int64_t wl_send_time_after_key_ns(struct wl_send_times *times, int64_t sent_ns, int64_t quiet_ns,
                                  int64_t now_ns)
{
    if (!times->responses->config->jitter)
        return now_ns + wl_gap_ns(times->responses);
    const struct wl_spread spread = wl_settle_spread(times->responses);
    const int64_t slack_ns = spread.bound_ns - spread.mean_ns;
    const int64_t width_ns = wl_max_ns(2 * (wl_gap_ns(times->responses) - slack_ns),
                                       wl_min_ns(spread.bound_ns, WL_LONGEST_FRAME_NS));
    const int64_t due_ns = pick_ns(times, sent_ns + spread.bound_ns + quiet_ns, width_ns);
    return due_ns >= now_ns ? due_ns : wl_send_time_afresh_ns(times, now_ns);
}

int64_t wl_send_interval_ns(struct wl_send_times *times, double rate_hz)
{
    const double jitter = times->responses->config->jitter ? SCHEDULE_JITTER : 0;
    return (int64_t)((double)WL_S / rate_hz * (1 + jitter * (2 * wl_rng_unit(&times->rng) - 1)));
}

int64_t wl_send_offset_ns(struct wl_send_times *times, double rate_hz)
{
    const int64_t width_ns = wl_max_ns((int64_t)((double)WL_S / rate_hz), WL_LONGEST_FRAME_NS);
    return times->responses->config->jitter ? draw_ns(times, width_ns) : 0;
}

/* How frames are paced, and how the board's time divides. */
#include <math.h>

#include "wirelag/diagnosis/sentences.h"

static int decimals_for(double half_width_ms)
{
    return (int)fmin(3, fmax(1, ceil(-log10(half_width_ms))));
}

struct wl_phrase wl_work_text(const struct wl_split *split)
{
    if (split->frame_wait_ns == 0)
        return (struct wl_phrase){""};
    const double half_width_ms = fmax(split->doubt_ns / WL_MS, 0.01);
    const int decimals = decimals_for(half_width_ms);
    return wl_phrase(
        "On the board: about %.*f ms waiting for a frame, and %.*f to %.*f ms of work.",
        decimals - (half_width_ms > 0.5), split->frame_wait_ns / WL_MS, decimals,
        fmax(split->work_ns / WL_MS - half_width_ms, 0), decimals,
        split->work_ns / WL_MS + half_width_ms);
}

struct wl_phrase wl_pacing_text(const struct wl_pacing *pacing)
{
    static const char *const ways[] = {[WL_PACING_TICK] = "Frames are on a timer, every",
                                       [WL_PACING_SLEEP] = "The firmware's loop sleeps for",
                                       [WL_PACING_UNKNOWN] = "Keys wait for a timer or a sleep of",
                                       [WL_PACING_THROTTLE] = "Frames are throttled to one in"};
    if (!wl_pacing_is_known(pacing))
        return (struct wl_phrase){""};
    if (pacing->kind == WL_PACING_NONE)
        return wl_phrase("No frame cap shows: frames come at once, and as little as %s apart.",
                         wl_time_phrase(pacing->high_ns).text);
    const double half_width_ms = (pacing->high_ns - pacing->period_ns) / WL_MS;
    const int decimals = decimals_for(half_width_ms);
    const double step_ms = pow(10, -decimals);
    return wl_phrase("%s %.*f ms (+/-%.*f): %.*f fps.", ways[pacing->kind], decimals,
                     pacing->period_ns / WL_MS, decimals, ceil(half_width_ms / step_ms) * step_ms,
                     decimals > 2 ? 2 : 1, WL_S / pacing->period_ns);
}

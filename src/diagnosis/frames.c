/* Whether the link, waiting for a frame or work is the limit, and how frames are paced. */
#include <math.h>
#include <stdio.h>

#include "wirelag/diagnosis/sentences.h"

#define HELD_KEY_HZ 30

const char *wl_split_text(const struct wl_split *split, char out[WL_SENTENCE_SIZE])
{
    out[0] = '\0';
    if (!split->found)
        return out;
    const double wire_ns = split->wire_out_ns + split->wire_back_ns;
    const double percent_ns = (wire_ns + split->board_ns) / 100;
    const double wire_percent = wire_ns / percent_ns;
    if (split->link_is_limit)
        snprintf(out, WL_SENTENCE_SIZE, "The link is the limit (%.0f%% of the time)%s.",
                 wire_percent, split->slow ? ": try fewer bytes or a faster line" : "");
    else if (wl_split_waits_for_frame(split))
        snprintf(out, WL_SENTENCE_SIZE,
                 "Waiting for a frame is the limit (%.0f%% of the time): raise the cap.",
                 split->frame_wait_ns / percent_ns);
    else if (split->frame_wait_ns > percent_ns)
        snprintf(out, WL_SENTENCE_SIZE,
                 "The firmware's work is the limit (%.0f%% of the time), more than its cap.",
                 split->work_ns / percent_ns);
    else
        snprintf(
            out, WL_SENTENCE_SIZE,
            split->knows_wait
                ? "The firmware is the limit (%.0f%% of the time), not the link."
                : "The board takes %.0f%% of the time; it may be waiting for a frame, or working.",
            100 - wire_percent);
    return out;
}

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

struct wl_phrase wl_throttle_text(const struct wl_pacing *pacing)
{
    if (pacing->kind != WL_PACING_THROTTLE)
        return (struct wl_phrase){""};
    const double hz = WL_S / pacing->period_ns;
    return wl_phrase("Over %.0f keys a second, %s, a key waits up to %s.", hz,
                     hz < 1.1 * HELD_KEY_HZ ? "as when one is held down"
                                            : "as in a burst or a paste",
                     wl_time_phrase(pacing->period_ns).text);
}

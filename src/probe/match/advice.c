#include "match/advice.h"

enum { FOLLOWER_EVIDENCE = 6, LONG_PAUSE_PERCENT = 70 };

static long long better_quiet_ms(int64_t pause_ns)
{
    return (2 * pause_ns / (10 * WL_MS) + 1) * 10;
}

void wl_advise_on_response(struct wl_advice *advice, int64_t end_ns, int64_t longest_pause_ns)
{
    advice->response_end_ns = end_ns;
    advice->followed = false;
    advice->responses++;
    if (longest_pause_ns * 100 < advice->channel->config->quiet_ns * LONG_PAUSE_PERCENT)
        return;
    const bool longer =
        better_quiet_ms(longest_pause_ns) > better_quiet_ms(advice->longest_pause_ns);
    advice->longest_pause_ns = wl_max_ns(advice->longest_pause_ns, longest_pause_ns);
    /* Once may be the host's doing. */
    if (++advice->long_pauses == 2 || (advice->long_pauses > 2 && longer))
        wl_emit_warning(
            advice->channel, "quiet",
            "responses pause for up to %.0f ms, and %g ms of silence ends one, so settle times "
            "may be cut short; use --quiet %lldms",
            (double)advice->longest_pause_ns / (double)WL_MS,
            (double)advice->channel->config->quiet_ns / (double)WL_MS,
            better_quiet_ms(advice->longest_pause_ns));
}

void wl_advise_on_follower(struct wl_advice *advice, int64_t delay_ns)
{
    advice->followers += advice->followed ? 0 : 1;
    advice->followed = true;
    if (advice->told_follower || advice->followers < FOLLOWER_EVIDENCE ||
        advice->followers * 4 < advice->responses)
        return;
    advice->told_follower = true;
    wl_emit_warning(
        advice->channel, "follower",
        "more output comes about %.0f ms after responses, too late to count in settle; if it is "
        "part of them and no pop-up, use --quiet %lldms",
        (double)delay_ns / (double)WL_MS, better_quiet_ms(delay_ns));
}

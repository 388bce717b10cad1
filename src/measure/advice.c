/* Learns from output between keys, and warns of what would distort the figures. */
#include "state.h"

enum { FOLLOWER_QUIETS = 4, FOLLOWER_EVIDENCE = 6, LONG_PAUSE_PERCENT = 70 };

static long long better_quiet_ms(int64_t pause_ns)
{
    return (2 * pause_ns / (10 * WL_MS) + 1) * 10;
}

void wl_advise_on_response(struct wl_probe *probe, int64_t end_ns, int64_t longest_pause_ns)
{
    struct wl_advice *advice = &probe->advice;
    advice->response_end_ns = end_ns;
    advice->followed = false;
    advice->responses++;
    if (longest_pause_ns * 100 < probe->config->quiet_ns * LONG_PAUSE_PERCENT)
        return;
    const bool longer =
        better_quiet_ms(longest_pause_ns) > better_quiet_ms(advice->longest_pause_ns);
    advice->longest_pause_ns = wl_max_ns(advice->longest_pause_ns, longest_pause_ns);
    /* Once may be the host's doing. */
    if (++advice->long_pauses == 2 || (advice->long_pauses > 2 && longer))
        wl_say(probe, WL_EVENT_WARNING, "quiet",
               "responses pause for up to %.0f ms, and %g ms of silence ends one, so settle times "
               "may be cut short; use --quiet %lldms",
               (double)advice->longest_pause_ns / (double)WL_MS,
               (double)probe->config->quiet_ns / (double)WL_MS,
               better_quiet_ms(advice->longest_pause_ns));
}

static void count_follower(struct wl_probe *probe, int64_t delay_ns)
{
    struct wl_advice *advice = &probe->advice;
    if (delay_ns < probe->config->quiet_ns && delay_ns > probe->tempo.longest_pause_ns) {
        probe->tempo.longest_pause_ns = delay_ns;
        wl_say(probe, WL_EVENT_WARNING, "fast",
               "--fast ended a response that went on after %.1f ms, so a settle time was cut "
               "short; it now waits longer",
               (double)delay_ns / (double)WL_MS);
    }
    advice->followers += advice->followed ? 0 : 1;
    advice->followed = true;
    if (advice->told_follower || advice->followers < FOLLOWER_EVIDENCE ||
        advice->followers * 4 < advice->responses)
        return;
    advice->told_follower = true;
    wl_say(probe, WL_EVENT_WARNING, "follower",
           "more output comes about %.0f ms after responses, too late to count in settle; if it is "
           "part of them and no pop-up, use --quiet %lldms",
           (double)delay_ns / (double)WL_MS, better_quiet_ms(delay_ns));
}

void wl_advise_on_stray(struct wl_probe *probe, const struct wl_piece *piece)
{
    struct wl_advice *advice = &probe->advice;
    const int64_t delay_ns = piece->first_ns - advice->response_end_ns;
    const bool follows = delay_ns < FOLLOWER_QUIETS * probe->config->quiet_ns;
    const bool unprompted =
        !follows && piece->first_ns > probe->written_ns + wl_tempo_typical_ns(&probe->tempo) +
                                          FOLLOWER_QUIETS * probe->config->quiet_ns;
    const struct wl_pattern *pattern = wl_habits_saw_outside(&probe->habits, piece, unprompted);
    if (piece->source != WL_FROM_EDITOR)
        return;
    /* Responses may have held it all along, which only counting afresh can show. */
    if (pattern->unprompted && pattern->outside >= 2 && wl_strip_add_motif(&probe->strip, piece))
        wl_habits_forget_responses(&probe->habits);
    if (follows && !pattern->unprompted)
        count_follower(probe, delay_ns);
    if (!advice->told_chatty && pattern->outside > 2 &&
        wl_habits_chatty(&probe->habits, piece->last_ns)) {
        advice->told_chatty = true;
        wl_say(probe, WL_EVENT_WARNING, "unprompted",
               "the board also draws when no key asks it to; that output is kept out of the "
               "figures, and keys that collide with it count as overlapped");
    }
}

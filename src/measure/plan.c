/* Decides what the probe does next, from what it has been asked for and how the editor stands. */
#include <stdio.h>

#include "state.h"

enum { SILENT_WINDOWS_MAX = 3, BOOT_NOISE_BYTES = 3 };

void wl_finish_order(struct wl_probe *probe, uint32_t id, bool badly)
{
    probe->gauges.done_id = id;
    probe->gauges.done_badly = badly;
}

int64_t wl_give_up(struct wl_probe *probe, const char *why, int64_t now_ns)
{
    wl_judge_all(probe, WL_OUTCOME_UNKNOWN);
    wl_say(probe, WL_EVENT_LINK, "failed", "%s", why);
    probe->no_editor = true;
    if (!probe->config->outlives_failure && probe->goal != WL_GOAL_STOP) {
        probe->gauges.gave_up = true;
        probe->goal = WL_GOAL_STOP;
        probe->stop_ns = now_ns;
    }
    return wl_go(probe, wl_plan, now_ns);
}

int64_t wl_lose_editor(struct wl_probe *probe, const char *why, int64_t now_ns)
{
    probe->inserted = false;
    if (probe->goal == WL_GOAL_MEASURE)
        wl_say(probe, WL_EVENT_LINK, "reset", "%s; shaking hands again", why);
    else if (probe->row.len > 0 && wl_row_find(&probe->row))
        wl_say(probe, WL_EVENT_WARNING, "leftover",
               "%s, so typed letters may remain in the editor's buffer", why);
    return wl_go(probe, wl_plan, now_ns);
}

int64_t wl_lose_row(struct wl_probe *probe, int64_t now_ns)
{
    return wl_lose_editor(probe, "what was typed has left the screen, as after a reset", now_ns);
}

/* Planning again after every read and order is all that resting takes. */
static int64_t rest(struct wl_probe *probe, enum wl_phase phase)
{
    probe->gauges.phase = phase;
    probe->listening = probe->inserted && !probe->needs_calm;
    probe->typist.in_step = false;
    probe->typist.on_schedule = false;
    probe->typist.suspended_ns = 0;
    return WL_NEVER;
}

static int64_t stopped(struct wl_probe *probe, int64_t now_ns)
{
    (void)now_ns;
    return rest(probe, WL_PHASE_STOPPED);
}

static int64_t without_link(struct wl_probe *probe, int64_t now_ns)
{
    if (probe->goal == WL_GOAL_STOP)
        return wl_go(probe, stopped, now_ns);
    if (probe->goal != WL_GOAL_RELEASE)
        return rest(probe, WL_PHASE_LINK_DOWN);
    wl_finish_order(probe, probe->release_id, false);
    return rest(probe, WL_PHASE_RELEASED);
}

static int64_t silence(struct wl_probe *probe, int64_t now_ns)
{
    char why[96];
    snprintf(why, sizeof why, "%zu keys in a row did not appear", probe->window.count);
    if (probe->window.fresh_len >= SILENT_WINDOWS_MAX && wl_row_find(&probe->row)) {
        /* Something did appear for each. It goes onto the row, to be erased. */
        const size_t len = probe->window.fresh_len;
        wl_judge_all(probe, WL_OUTCOME_WRONG);
        for (size_t i = 0; i < len; i++)
            probe->row.text[probe->row.len++] = probe->window.fresh[i];
        probe->row.has_strangers = true;
        return WL_AGAIN;
    }
    return wl_lose_editor(probe, why, now_ns);
}

/* Leaves the buffer as it was found, then does what that was for. */
static int64_t tidy(struct wl_probe *probe, int64_t now_ns)
{
    if (probe->goal == WL_GOAL_KNOB && probe->knob.sent) {
        if (!probe->inserted)
            return wl_handshake_start(probe, now_ns);
        if (probe->knob.refused)
            return wl_knob_fail(probe, "the board refused the value", now_ns);
        wl_finish_order(probe, probe->knob.order.id, false);
        probe->goal = WL_GOAL_REST;
        return WL_AGAIN;
    }
    wl_judge_all(probe, WL_OUTCOME_UNKNOWN);
    if (probe->inserted && probe->row.len > 0)
        return wl_erase_start(probe, 0, wl_plan, now_ns);
    probe->inserted = false;
    if (probe->goal == WL_GOAL_PASSTHROUGH) {
        probe->entered = false;
        return rest(probe, WL_PHASE_PASSTHROUGH);
    }
    if (probe->entered) {
        probe->entered = false;
        return wl_play(probe, &probe->profile->leave, wl_plan, now_ns);
    }
    if (probe->goal == WL_GOAL_KNOB)
        return wl_knob_start(probe, now_ns);
    probe->link_up = false;
    return WL_AGAIN;
}

int64_t wl_plan(struct wl_probe *probe, int64_t now_ns)
{
    const struct wl_window *window = &probe->window;
    const enum wl_goal goal = probe->goal;
    if (!probe->link_up)
        return without_link(probe, now_ns);
    if (goal == WL_GOAL_KNOB || goal == WL_GOAL_STOP)
        probe->gauges.phase = goal == WL_GOAL_KNOB ? WL_PHASE_KNOB : WL_PHASE_STOPPING;

    const bool carrying_on = goal == WL_GOAL_MEASURE && !probe->has_next_block;
    if (probe->inserted && window->count > 0) {
        if (window->noise_bytes >= BOOT_NOISE_BYTES && !window->noise_is_usual)
            return wl_lose_editor(probe, "a key went unanswered amid noise, as in a reset", now_ns);
        if (window->silent_streak >= SILENT_WINDOWS_MAX - (goal == WL_GOAL_STOP ? 1 : 0))
            return silence(probe, now_ns);
        if (!carrying_on)
            return wl_typist_chore(probe, now_ns);
    }
    if (goal != WL_GOAL_MEASURE && goal != WL_GOAL_REST && goal != WL_GOAL_PAUSE)
        return tidy(probe, now_ns);

    if (probe->has_next_block) {
        wl_judge_all(probe, WL_OUTCOME_UNKNOWN);
        wl_typist_begin(probe, &probe->next_block);
        probe->has_next_block = false;
        probe->has_block = true;
    }
    if (probe->no_editor)
        return rest(probe, WL_PHASE_NO_EDITOR);
    if (goal != WL_GOAL_MEASURE || !probe->has_block) {
        if (probe->needs_calm)
            return wl_calm(probe, wl_plan, now_ns);
        return rest(probe, goal == WL_GOAL_PAUSE ? WL_PHASE_PAUSED : WL_PHASE_READY);
    }
    probe->gauges.phase = probe->inserted ? WL_PHASE_MEASURING : WL_PHASE_HANDSHAKE;
    return probe->inserted ? wl_typist_plan(probe, now_ns) : wl_handshake_start(probe, now_ns);
}

/* Sets a knob on an editor that has been tidied: its keys, then the host's baud rate. The handshake
 * that follows is what shows that it went well. */
#include <stdio.h>
#include <string.h>

#include "state.h"
#include "wirelag/text.h"

#define FRAME_PAUSE_NS (130 * WL_MS)
#define ANSWER_MAX_NS (15 * WL_S)

/* Returns its length if the knob's refusal is on the screen, and 0 if not. */
static size_t find_refusal(struct wl_probe *probe, struct wl_position *at)
{
    const char *refusal = probe->knob.order.refusal;
    uint32_t text[sizeof probe->profile->knobs[0].refusal];
    size_t len = 0;
    for (size_t left = refusal != NULL ? strlen(refusal) : 0, step = 0;
         left > 0 && len < WL_COUNT(text); left -= step) {
        step = wl_utf8_decode(refusal, left, &text[len++]);
        if (step == 0)
            return 0;
        refusal += step;
    }
    for (at->row = 0; len > 0 && at->row < probe->config->rows; at->row++)
        for (at->column = 0; at->column < probe->config->columns; at->column++)
            if (wl_screen_shows(probe->screen, *at, text, len))
                return len;
    return 0;
}

/* An earlier refusal may still be standing. It comes off the model, so that only a new one counts.
 */
static void wipe_refusals(struct wl_probe *probe)
{
    const struct wl_position cursor = wl_screen_cursor(probe->screen);
    struct wl_position at;
    size_t len = 0;
    for (uint16_t left = probe->config->rows; left > 0 && (len = find_refusal(probe, &at)) > 0;
         left--) {
        char text[64];
        snprintf(text, sizeof text, "\033[%d;%dH\033[%zuX\033[%d;%dH", at.row + 1, at.column + 1,
                 len, cursor.row + 1, cursor.column + 1);
        wl_screen_feed(probe->screen, (const uint8_t *)text, strlen(text));
    }
}

static enum wl_status set_baud(struct wl_probe *probe, uint32_t baud, struct wl_error *err)
{
    const enum wl_status status = probe->io.set_baud(probe->io.context, baud, err);
    if (status == WL_OK) {
        probe->line.baud = baud;
        wl_intake_set_line(&probe->intake, &probe->line, probe->latency_timer_ms);
    }
    return status;
}

int64_t wl_knob_fail(struct wl_probe *probe, const char *why, int64_t now_ns)
{
    struct wl_error err;
    if (probe->knob.old_baud != 0 && probe->link_up)
        set_baud(probe, probe->knob.old_baud, &err);
    wl_say(probe, WL_EVENT_LINK, "knob", "%s", why);
    wl_finish_order(probe, probe->knob.order.id, true);
    if (probe->goal == WL_GOAL_KNOB)
        probe->goal = WL_GOAL_REST;
    return wl_go(probe, wl_plan, now_ns);
}

static int64_t keys_sent(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_knob_turn *knob = &probe->knob;
    struct wl_error err;
    struct wl_position at;
    knob->refused = knob->order.keys.len > 0 && find_refusal(probe, &at) > 0;
    if (knob->order.baud != 0 && !knob->refused) {
        knob->old_baud = probe->line.baud;
        if (set_baud(probe, knob->order.baud, &err) != WL_OK)
            return wl_knob_fail(probe, err.text, now_ns);
        /* What the board sent at its new rate arrived as noise. */
        wl_screen_clear(probe->screen);
    }
    return wl_go(probe, wl_plan, now_ns);
}

/* A board that draws a frame for each key of a command pauses for longer than a response does. */
static int64_t answer_stage(struct wl_probe *probe, int64_t now_ns)
{
    const struct wl_order *order = &probe->knob.order;
    const bool matters = order->baud != 0 || (order->refusal != NULL && order->refusal[0] != '\0');
    const int64_t end_ns = wl_min_ns(wl_quiet_at_ns(probe, probe->written_ns, FRAME_PAUSE_NS),
                                     probe->stage_ns + (probe->never_quiet ? WL_S : ANSWER_MAX_NS));
    if (matters && order->keys.len > 0 && now_ns < end_ns && probe->goal == WL_GOAL_KNOB)
        return end_ns;
    return keys_sent(probe, now_ns);
}

int64_t wl_knob_start(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_knob_turn *knob = &probe->knob;
    struct wl_error err;
    knob->sent = true;
    wipe_refusals(probe);

    /* Once the board has moved, it is too late to find that the host cannot follow. */
    const uint32_t baud = probe->line.baud;
    if (knob->order.baud != 0 && knob->order.keys.len > 0 && baud != 0 &&
        (set_baud(probe, knob->order.baud, &err) != WL_OK || set_baud(probe, baud, &err) != WL_OK))
        return wl_knob_fail(probe, err.text, now_ns);
    return wl_play(probe, &knob->order.keys, answer_stage, now_ns);
}

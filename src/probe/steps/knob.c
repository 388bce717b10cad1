#include "steps/knob.h"

#include <stdio.h>
#include <string.h>

#include "wirelag/base/text.h"

#define FRAME_PAUSE_NS (130 * WL_MS)
#define ANSWER_MAX_NS (15 * WL_S)

/* Returns its length if the knob's refusal is on the screen, and 0 if not. */
static size_t find_refusal(const char *refusal, struct wl_screen *screen, struct wl_position *at)
{
    uint32_t text[sizeof((struct wl_knob){0}.refusal)];
    size_t len = 0;
    for (size_t left = refusal != NULL ? strlen(refusal) : 0, step = 0;
         left > 0 && len < WL_COUNT(text); left -= step) {
        step = wl_utf8_decode(refusal, left, &text[len++]);
        if (step == 0)
            return 0;
        refusal += step;
    }
    for (at->row = 0; len > 0 && at->row < wl_screen_rows(screen); at->row++)
        for (at->column = 0; at->column < wl_screen_columns(screen); at->column++)
            if (wl_screen_shows(screen, *at, text, len))
                return len;
    return 0;
}

/* An earlier refusal may still stand. It comes off the model, so that only a new one counts. */
static void wipe_refusals(const char *refusal, const struct wl_context *cx)
{
    struct wl_screen *screen = cx->screen;
    const struct wl_position cursor = wl_screen_cursor(screen);
    struct wl_position at;
    size_t len = 0;
    for (uint16_t left = wl_screen_rows(screen);
         left > 0 && (len = find_refusal(refusal, screen, &at)) > 0; left--) {
        char text[64];
        snprintf(text, sizeof text, "\033[%d;%dH\033[%zuX\033[%d;%dH", at.row + 1, at.column + 1,
                 len, cursor.row + 1, cursor.column + 1);
        wl_receiver_amend(cx->receiver, text);
    }
}

static bool set_baud(const struct wl_context *cx, uint32_t baud, struct wl_error *err)
{
    if (cx->channel->io.set_baud(cx->channel->io.context, baud, err) != WL_OK)
        return false;
    cx->channel->link.line.baud = baud;
    wl_receiver_follow_line(cx->receiver);
    return true;
}

void wl_knob_turn_back(const struct wl_knob_turn *turn, const struct wl_context *cx)
{
    struct wl_error err;
    if (turn->old_baud != 0 && cx->channel->up)
        set_baud(cx, turn->old_baud, &err);
}

/* A board that draws a frame for each key of a command pauses for longer than a response does. */
static struct wl_step await_answer(struct wl_knob_turn *turn, const struct wl_context *cx)
{
    const struct wl_probe_command *command = &turn->command;
    const bool matters = command->baud != 0 || (command->refusal != NULL && *command->refusal != 0);
    const int64_t limit_ns = cx->activity->is_restless ? WL_S : ANSWER_MAX_NS;
    if (matters && command->keys.len > 0 && cx->goal == WL_COMMAND_KNOB)
        WL_AWAIT(wl_until_silent(cx, cx->channel->queued_ns, FRAME_PAUSE_NS,
                                 wl_started_ns(cx->channel, turn->sent) + limit_ns));

    struct wl_position at;
    turn->refused = command->keys.len > 0 && find_refusal(command->refusal, cx->screen, &at) > 0;
    if (command->baud == 0 || turn->refused)
        return WL_DONE;
    turn->old_baud = cx->channel->link.line.baud;
    if (!set_baud(cx, command->baud, &turn->err))
        return WL_FAILED(turn->err.text);
    /* What the board sent at its new rate arrived as noise. */
    wl_receiver_mend(cx->receiver, WL_DRAWN_CLEAR);
    return WL_DONE;
}

struct wl_step wl_turn_knob(struct wl_knob_turn *turn, const struct wl_context *cx)
{
    const struct wl_probe_command *command = &turn->command;
    const uint32_t baud = cx->channel->link.line.baud;
    if (turn->state == WL_TURN_START) {
        turn->state = WL_TURN_SENDING;
        turn->script = (struct wl_script){command->keys, .author = WL_BY_USER};
        wipe_refusals(command->refusal, cx);
        /* Once the board has moved, it is too late to find that the host cannot follow. */
        if (command->baud != 0 && command->keys.len > 0 && baud != 0 &&
            !(set_baud(cx, command->baud, &turn->err) && set_baud(cx, baud, &turn->err)))
            return WL_FAILED(turn->err.text);
    }
    if (turn->state == WL_TURN_SENDING) {
        WL_AWAIT(wl_run_script(&turn->script, cx));
        turn->sent = wl_timer_start(cx->channel);
        turn->state = WL_TURN_ANSWER;
    }
    return await_answer(turn, cx);
}

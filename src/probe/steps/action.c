/* The workloads that a profile defines with [action.NAME]. */
#include <stdio.h>

#include "steps/press.h"

struct action {
    enum { START, SETUP, LEAD_IN, PRESS, UNDO, TEARDOWN } state;
    const struct wl_action *own;
    struct wl_send_keys sender;
    struct wl_press press;
    struct wl_keys timed;
    struct wl_picture before;
    char why[300]; /* empty unless it has failed */
};

static struct wl_step send(struct action *action, unsigned state, const struct wl_keys *keys)
{
    action->state = state;
    action->sender = (struct wl_send_keys){.keys = *keys};
    action->press.in_step = false;
    return WL_AGAIN;
}

static struct wl_step next_key(struct action *action, const struct wl_context *cx)
{
    const bool over = wl_interrupted(cx) || wl_samples_left(cx->progress) == 0;
    if (action->why[0] != '\0' || (over && action->press.misses == 0))
        return send(action, TEARDOWN, &action->own->teardown);
    action->before = wl_picture_now(cx->changes);
    cx->progress->owes_undo = action->own->undo.len > 0;
    struct wl_keys lead_in = action->own->keys;
    action->timed = wl_keys_cut_last_step(&lead_in);
    return send(action, LEAD_IN, &lead_in);
}

static struct wl_step time_key(struct action *action, const struct wl_context *cx)
{
    WL_AWAIT(wl_press(&action->press, cx));
    wl_press_judge(&action->press, cx, cx->progress->block.workload);
    if (action->press.misses >= 2)
        snprintf(action->why, sizeof action->why,
                 "the keys of [action.%s] change nothing on the screen", action->own->name);
    if (action->press.took_effect && action->own->undo.len > 0)
        return send(action, UNDO, &action->own->undo);
    return next_key(action, cx);
}

/* Going on after an undo that does not work would pile up changes. But it may only be slow. */
static struct wl_step check_undo(struct action *action, const struct wl_context *cx)
{
    const struct wl_picture now = wl_picture_now(cx->changes);
    const int shift = now.caret.row - action->before.caret.row;
    char text[WL_ROW_TEXT_SIZE];
    uint16_t row = 0;
    if (wl_picture_differences(&action->before, &now, shift, &row) > 0) {
        WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, action->sender.sent)));
        snprintf(action->why, sizeof action->why,
                 "the undo of [action.%s] does not put the text back: row %d now reads \"%s\"",
                 action->own->name, row + 1, wl_row_text(cx->screen, row, text));
    }
    return next_key(action, cx);
}

/* An untimed key has no expectation, so its answer is waited for: it may be a frame away. */
static struct wl_step send_untimed(struct wl_send_keys *sender, const struct wl_context *cx)
{
    if (sender->keys.len == 0)
        return WL_DONE;
    WL_AWAIT(wl_send_keys(sender, cx));
    const int64_t sent_ns = wl_started_ns(cx->channel, sender->sent);
    const int64_t answer_ns = wl_max_ns(cx->progress->unmark_ns, wl_slowest_settle_ns(cx->times));
    const int64_t frame_ns = sent_ns + WL_LONGEST_FRAME_NS + answer_ns;
    WL_AWAIT(wl_until(cx, frame_ns));
    WL_AWAIT(wl_until_silent(cx, sent_ns, cx->config->quiet_ns, frame_ns + cx->config->timeout_ns));
    wl_judge_went_quiet(cx->judge);
    return WL_DONE;
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct action *action = state;
    if (action->state == START) {
        action->own =
            wl_profile_action(cx->profile, wl_workload_name(cx->progress->block.workload));
        return send(action, SETUP, &action->own->setup);
    }
    if (action->state == PRESS)
        return time_key(action, cx);
    WL_AWAIT(send_untimed(&action->sender, cx));
    switch (action->state) {
    case LEAD_IN:
        action->state = PRESS;
        return wl_press_start(&action->press, cx, &action->timed, &wl_expect_change, true);
    case UNDO:
        return check_undo(action, cx);
    case TEARDOWN:
        return action->why[0] != '\0' ? WL_FAILED(action->why) : WL_DONE;
    default:
        return next_key(action, cx);
    }
}

const struct wl_workload_ops wl_action_workload = {run, sizeof(struct action), .unmarked = true};

/* The workloads that a profile defines with [action.NAME]. */
#include <stdio.h>

#include "steps/erase.h"
#include "steps/press.h"
#include "steps/send_keys.h"
#include "steps/wait.h"

struct action {
    enum { ERASE, SETUP, LEAD_IN, PRESS, UNDO, TEARDOWN } state;
    struct wl_eraser eraser;
    struct wl_timer began;
    struct wl_send_keys sender;
    struct wl_press press;
    struct wl_keys timed;
    struct wl_picture before;
    int64_t answer_ns; /* how long the board took to erase the marker */
    char why[300];     /* empty unless it has failed */
};

static struct wl_step send(struct action *action, unsigned state, const struct wl_keys *keys)
{
    action->state = state;
    action->sender = (struct wl_send_keys){.keys = *keys};
    action->press.in_step = false;
    return WL_AGAIN;
}

static struct wl_step next_key(struct action *action, const struct wl_action *own,
                               const struct wl_context *cx)
{
    const bool over = wl_interrupted(cx) || wl_samples_left(action->press.progress) == 0;
    if (action->why[0] != '\0' || (over && action->press.misses == 0))
        return send(action, TEARDOWN, &own->teardown);
    action->before = wl_picture_now(&cx->pending->changes);
    action->press.progress->owes_undo = own->undo.len > 0;
    send(action, LEAD_IN, &own->keys);
    const uint8_t *last = NULL;
    const size_t len = wl_keys_cut_last_step(&action->sender.keys, &last);
    struct wl_error err;
    action->timed = (struct wl_keys){0};
    wl_keys_add(&action->timed, last, len, &err);
    return WL_AGAIN;
}

static struct wl_step after_key(struct action *action, const struct wl_action *own,
                                const struct wl_context *cx)
{
    wl_press_judge(&action->press, cx, action->press.progress->block.workload);
    if (action->press.misses >= 2)
        snprintf(action->why, sizeof action->why,
                 "the keys of [action.%s] change nothing on the screen", own->name);
    return action->press.took_effect && own->undo.len > 0 ? send(action, UNDO, &own->undo)
                                                          : next_key(action, own, cx);
}

/* Going on after an undo that does not work would pile up changes. But it may only be slow. */
static struct wl_step check_undo(struct action *action, const struct wl_action *own,
                                 const struct wl_context *cx)
{
    const struct wl_picture now = wl_picture_now(&cx->pending->changes);
    char text[WL_ROW_TEXT_SIZE];
    uint16_t row = 0;
    const int64_t end_ns = wl_started_ns(cx->channel, action->sender.sent) + wl_patience_ns(cx);
    const bool differs = wl_picture_differences(&action->before, &now,
                                                now.caret.row - action->before.caret.row, &row) > 0;
    if (differs && wl_now(cx) < end_ns)
        return WL_WAIT(end_ns);
    if (differs)
        snprintf(action->why, sizeof action->why,
                 "the undo of [action.%s] does not put the text back: row %d now reads \"%s\"",
                 own->name, row + 1, wl_row_text(cx->receiver->screen, row, text));
    return next_key(action, own, cx);
}

/* An untimed key has no expectation, so its answer is waited for: it may be a frame away. */
static struct wl_step send_untimed(struct action *action, const struct wl_context *cx)
{
    const struct wl_step step =
        action->sender.keys.len > 0 ? wl_send_keys(&action->sender, cx) : WL_DONE;
    if (step.kind != WL_STEP_DONE || action->sender.keys.len == 0)
        return step;
    const int64_t end_ns = wl_quiet_at_ns(
        cx->receiver, wl_started_ns(cx->channel, action->sender.sent), cx->config->quiet_ns);
    const int64_t frame_ns = wl_started_ns(cx->channel, action->sender.sent) + WL_LONGEST_FRAME_NS +
                             wl_max_ns(action->answer_ns, wl_slowest_settle_ns(&cx->judge->times));
    if (wl_now(cx) < frame_ns ||
        (wl_now(cx) < end_ns && wl_now(cx) < frame_ns + cx->config->timeout_ns))
        return WL_WAIT(wl_max_ns(frame_ns, end_ns));
    wl_judge_went_quiet(cx->judge);
    return WL_DONE;
}

static struct wl_step run(void *state, struct wl_progress *progress, const struct wl_context *cx)
{
    struct action *action = state;
    const struct wl_action *own =
        wl_profile_action(cx->profile, wl_workload_name(progress->block.workload));
    if (action->press.progress == NULL)
        action->began = wl_timer_start(cx->channel);
    action->press.progress = progress;
    const struct wl_step step = action->state == ERASE   ? wl_erase(&action->eraser, cx)
                                : action->state == PRESS ? wl_press(&action->press, cx)
                                                         : send_untimed(action, cx);
    if (step.kind != WL_STEP_DONE)
        return step;
    switch (action->state) {
    case ERASE:
        action->answer_ns = wl_now(cx) - wl_started_ns(cx->channel, action->began);
        return send(action, SETUP, &own->setup);
    case LEAD_IN:
        action->state = PRESS;
        wl_press_start(&action->press, cx, &action->timed, &wl_expect_change, true);
        return WL_AGAIN;
    case PRESS:
        return after_key(action, own, cx);
    case TEARDOWN:
        return action->why[0] != '\0' ? WL_FAILED(action->why) : WL_DONE;
    case UNDO:
        return check_undo(action, own, cx);
    default:
        return next_key(action, own, cx);
    }
}

const struct wl_workload_ops wl_action_workload = {.run = run, .state_size = sizeof(struct action)};

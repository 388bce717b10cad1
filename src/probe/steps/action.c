/* The workloads that a profile defines with [action.NAME]. */
#include <stdio.h>

#include "steps/press.h"
#include "steps/text_check.h"

struct action {
    enum { START, SETUP, LEAD_IN, PRESS, UNDO, TEARDOWN } state;
    const struct wl_action *own;
    struct wl_script script;
    struct wl_press press;
    struct wl_keys timed;
    char why[500]; /* empty unless it has failed */
};

static struct wl_step send(struct action *action, unsigned state, const struct wl_keys *keys)
{
    action->state = state;
    action->script = (struct wl_script){*keys, .author = WL_BY_USER};
    action->press.pause.follows_sample = false;
    return WL_AGAIN;
}

static struct wl_step next_key(struct action *action, const struct wl_context *cx)
{
    const bool over = wl_interrupted(cx) || wl_samples_left(cx) == 0;
    if (action->why[0] != '\0' || (over && action->press.misses == 0))
        return send(action, TEARDOWN, &action->own->teardown);
    wl_take_page(cx);
    struct wl_keys lead_in = action->own->keys;
    action->timed = wl_keys_cut_last_step(&lead_in);
    return send(action, LEAD_IN, &lead_in);
}

static struct wl_step time_key(struct action *action, const struct wl_context *cx)
{
    WL_AWAIT(wl_press(&action->press, cx));
    wl_press_judge(&action->press, cx, true);
    if (action->press.misses >= 2) {
        wl_press_excuse(&action->press, cx);
        snprintf(action->why, sizeof action->why,
                 "the keys of [action.%s] change nothing on the screen", action->own->name);
    }
    if (action->press.took_effect && action->own->undo.len > 0)
        return send(action, UNDO, &action->own->undo);
    return next_key(action, cx);
}

/* Going on after an undo that does not work would pile up changes. But it may only be slow. */
static struct wl_step check_undo(struct action *action, const struct wl_context *cx)
{
    const struct wl_page_difference difference = wl_page_compare(cx->page, WL_PAGE_SAME_LINE);
    char was[WL_ROW_TEXT_SIZE];
    char now[WL_ROW_TEXT_SIZE];
    if (difference.rows > 0) {
        WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, action->script.sent)));
        snprintf(action->why, sizeof action->why,
                 "the undo of [action.%s] does not put the text back: row %d read \"%s\" and now "
                 "reads \"%s\"",
                 action->own->name, difference.was + 1,
                 wl_page_quote(cx->page, difference.was, was),
                 wl_quote_row(cx->screen, difference.row, now));
        wl_note_text(cx, WL_TEXT_CHANGED);
    }
    return next_key(action, cx);
}

/* Nobody follows an untimed key, so its answer is waited for: it may be a frame away. */
static struct wl_step send_untimed(struct wl_script *script, const struct wl_context *cx)
{
    if (script->keys.len == 0)
        return WL_DONE;
    wl_key_log_count_span(cx->log, false, 0);
    WL_AWAIT(wl_run_script(script, cx));
    const int64_t sent_ns = wl_started_ns(cx->channel, script->sent);
    const int64_t answer_ns = wl_max_ns(cx->flight->wait_ns, wl_slowest_settle_ns(cx->times));
    const int64_t frame_ns = sent_ns + WL_LONGEST_FRAME_NS + answer_ns;
    WL_AWAIT(wl_until(cx, frame_ns));
    WL_AWAIT(wl_until_silent(cx, sent_ns, cx->config->quiet_ns, frame_ns + cx->config->timeout_ns));
    wl_key_log_listen(cx->log);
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
    WL_AWAIT(send_untimed(&action->script, cx));
    switch (action->state) {
    case LEAD_IN:
        action->state = PRESS;
        wl_press_start_users(&action->press, cx, &action->timed, cx->progress->block.workload);
        return WL_AGAIN;
    case UNDO:
        return check_undo(action, cx);
    case TEARDOWN:
        return action->why[0] != '\0' ? WL_FAILED(action->why) : WL_DONE;
    default:
        return next_key(action, cx);
    }
}

const struct wl_workload_ops wl_action_workload = {run, sizeof(struct action),
                                                   .changes_text = true};

#include "steps/redraw.h"

bool wl_can_redraw(const struct wl_context *cx)
{
    return cx->profile->redraw.len > 0 && (!cx->editor->is_modeless || cx->editor->knows_redraw);
}

bool wl_has_modes(const struct wl_context *cx)
{
    return cx->profile->resume.len > 0 && !cx->editor->is_modeless;
}

static void start(struct wl_redraw *redraw, const struct wl_context *cx)
{
    const struct wl_keys none = {0};
    struct wl_keys *keys = &redraw->script.keys;
    redraw->script = (struct wl_script){.author = WL_BY_USER};
    if (wl_has_modes(cx) && cx->editor->is_entered)
        *keys = cx->profile->leave;
    wl_keys_add_after_pause(keys, wl_can_redraw(cx) ? &cx->profile->redraw : &none);
    cx->editor->is_entered &= !wl_has_modes(cx);
    wl_receiver_mend(cx->receiver, WL_DRAWN_RECOVER);
    redraw->asked_ns = wl_now(cx);
    redraw->text_was_awaited = cx->receiver->demux.text_awaited;
    cx->receiver->demux.text_awaited = true;
    redraw->state = WL_REDRAW_ASKING;
}

struct wl_step wl_redraw_and_stay_out(struct wl_redraw *redraw, const struct wl_context *cx)
{
    if (redraw->state == WL_REDRAW_START)
        start(redraw, cx);
    if (redraw->state != WL_REDRAW_ASKING)
        return WL_DONE;
    WL_AWAIT(wl_run_script(&redraw->script, cx));
    /* On a slow line a whole screen outlasts --timeout, and half a screen misplaces the caret. */
    WL_AWAIT(wl_until_silent(cx, redraw->asked_ns, cx->config->quiet_ns,
                             wl_deadline_ns(cx, redraw->script.sent) + wl_paint_ns(cx)));
    redraw->is_fresh = wl_can_redraw(cx) && wl_repainted_since(cx->activity, redraw->asked_ns);
    if (redraw->is_fresh && cx->activity->noise_ns >= cx->activity->wiped_ns)
        cx->editor->redraw_ns = wl_now(cx);
    if (wl_can_redraw(cx) && !redraw->is_fresh)
        WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, redraw->script.sent)));
    cx->receiver->demux.text_awaited = redraw->text_was_awaited;
    redraw->state = WL_REDRAW_DRAWN;
    return WL_DONE;
}

/* In some editors Escape moves the caret left, onto the last letter. A profile says so with its
 * `resume`; without one it has to be seen. */
static bool escape_has_moved_caret(const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const size_t typed = scratch->len + cx->flight->count;
    if (!cx->profile->detect || typed == 0)
        return false;
    wl_scratch_follow(scratch, scratch->len < WL_MARKER_LEN ? scratch->len : WL_MARKER_LEN);
    const int caret = wl_scratch_caret(scratch);
    if (caret >= 0)
        return !wl_scratch_tail_at(scratch, (size_t)caret) &&
               wl_scratch_tail_at(scratch, (size_t)caret + 1);
    const struct wl_position at = wl_caret(cx->view);
    return scratch->sprawls && wl_row_cells(cx->screen, at.row)[at.column].code != ' ';
}

struct wl_step wl_redraw_and_resume(struct wl_redraw *redraw, const struct wl_context *cx)
{
    struct wl_error err;
    WL_AWAIT(wl_redraw_and_stay_out(redraw, cx));
    if (!wl_has_modes(cx))
        return WL_DONE;
    if (redraw->state == WL_REDRAW_DRAWN) {
        redraw->script = (struct wl_script){cx->profile->resume, .author = WL_BY_USER};
        if (escape_has_moved_caret(cx))
            wl_keys_parse("a", &redraw->script.keys, &err);
        cx->editor->is_entered = true;
        redraw->state = WL_REDRAW_RESUMING;
    }
    WL_AWAIT(wl_run_script(&redraw->script, cx));
    return wl_wait_drawn(cx, redraw->script.sent);
}

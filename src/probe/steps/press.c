#include "steps/press.h"

#include <string.h>

void wl_keep_screen(const struct wl_context *cx)
{
    memcpy(cx->spare_cells, wl_screen_cells(cx->screen),
           sizeof cx->spare_cells[0] * cx->config->columns * cx->config->rows);
}

bool wl_screen_has_changed(const struct wl_context *cx, struct wl_position caret_before)
{
    const struct wl_cell *cells = wl_screen_cells(cx->screen);
    const size_t columns = cx->config->columns;
    for (size_t i = 0; i < columns * cx->config->rows; i++) {
        const bool differs =
            cells[i].code != cx->spare_cells[i].code || cells[i].style != cx->spare_cells[i].style;
        if (differs && (i / columns == caret_before.row ||
                        !wl_row_is_background(cx->activity, (int)(i / columns))))
            return true;
    }
    return !wl_same_place(wl_caret(cx->view), caret_before);
}

void wl_press_start(struct wl_press *press, const struct wl_context *cx, enum wl_edit_key which,
                    enum wl_workload workload)
{
    press->which = which;
    press->users_keys = NULL;
    press->workload = workload;
    press->is_timed = workload != WL_WORKLOAD_COUNT && press->misses == 0;
    press->state = WL_PRESS_PAUSE;
    cx->times->frames.joining = false;
    if (press->is_timed)
        wl_pause_start(&press->pause, cx);
    else
        wl_key_log_count_span(cx->log, false, 0);
}

void wl_press_start_users(struct wl_press *press, const struct wl_context *cx,
                          const struct wl_keys *keys, enum wl_workload workload)
{
    wl_press_start(press, cx, WL_EDIT_KEY_COUNT, workload);
    press->users_keys = keys;
}

static struct wl_step send(struct wl_press *press, const struct wl_context *cx)
{
    if (press->is_timed)
        WL_AWAIT(wl_pause(&press->pause, cx));
    struct wl_key key =
        press->is_timed ? wl_timed_key(cx, press->workload, press->pause.due_ns) : wl_setup_key(cx);
    key.effect.kind = WL_EFFECT_CHANGE;
    key.tag = press->tag;
    press->sample_sent_ns = cx->log->sample_sent_ns;
    wl_receive(cx->receiver);
    press->before = press->after = wl_picture_take(cx->view);
    if (press->users_keys != NULL) {
        wl_keep_screen(cx);
        press->key = wl_press_users_key(cx->keyboard, &key, press->users_keys->bytes,
                                        press->users_keys->len);
    } else {
        press->key = wl_press_edit_key(cx->keyboard, &key, press->which);
    }
    press->sent = wl_timer_start(cx->channel);
    press->took_effect = false;
    press->state = press->key != NULL ? WL_PRESS_AWAIT : WL_PRESS_IDLE;
    cx->receiver->demux.text_awaited = press->key != NULL;
    return press->key != NULL ? WL_AGAIN : WL_DONE;
}

static bool has_effect(const struct wl_press *press, const struct wl_context *cx)
{
    return press->users_keys != NULL ? wl_screen_has_changed(cx, press->before.caret)
                                     : wl_picture_is_outdated(cx->view, &press->before);
}

static struct wl_step await(struct wl_press *press, const struct wl_context *cx)
{
    /* The next key depends on the whole screen, so even a late response is waited for. */
    const int64_t end_ns = wl_deadline_ns(cx, press->sent);
    if (!press->took_effect && wl_receiver_just_looked(cx->receiver) && has_effect(press, cx)) {
        press->took_effect = true;
        press->shown_ns = cx->receiver->intake.last_ns;
        press->frame_ns = cx->receiver->intake.burst_ns;
    }
    /* An editor that has answered and left the text alone has nothing to do for this key. */
    const bool has_declined = !press->is_timed && cx->activity->foreground_ns > press->key->sent_ns;
    if (press->took_effect)
        WL_AWAIT(wl_wait_over(cx, press->shown_ns, end_ns + wl_patience_ns(cx)));
    else
        WL_AWAIT(has_declined ? wl_wait_drawn(cx, press->sent) : wl_until(cx, end_ns));
    wl_receive(cx->receiver);
    /* A cursor that was only on its way to a clock has come back by now. */
    const bool had_effect = press->took_effect;
    press->took_effect = has_effect(press, cx);
    if (press->took_effect != had_effect && wl_now(cx) < end_ns) {
        press->shown_ns = cx->receiver->intake.last_ns;
        return WL_AGAIN;
    }
    press->after = wl_picture_take(cx->view);
    press->misses = press->took_effect ? 0 : press->misses + 1;
    press->state = WL_PRESS_IDLE;
    cx->receiver->demux.text_awaited = false;
    return WL_DONE;
}

struct wl_step wl_press(struct wl_press *press, const struct wl_context *cx)
{
    if (press->state == WL_PRESS_IDLE)
        return WL_DONE;
    return press->state == WL_PRESS_AWAIT ? await(press, cx) : send(press, cx);
}

void wl_press_blame(struct wl_press *press, const struct wl_context *cx)
{
    if (press->held != NULL && press->held->is_open)
        wl_count_key(cx, press->held);
    wl_key_resolve(cx->log, press->held, WL_OUTCOME_LOST, WL_REASON_NONE);
    press->held = NULL;
    press->misses = 0;
}

void wl_press_excuse(struct wl_press *press, const struct wl_context *cx)
{
    if (press->held != NULL)
        press->held->role = WL_KEY_SETUP;
    wl_key_resolve(cx->log, press->held, WL_OUTCOME_UNKNOWN, WL_REASON_NO_EFFECT);
    press->held = NULL;
    press->misses = 0;
    wl_key_log_listen(cx->log);
}

void wl_press_judge(struct wl_press *press, const struct wl_context *cx, bool was_as_meant)
{
    struct wl_key *key = press->key;
    press->pause.follows_sample = false;
    if (key == NULL)
        return;
    if (!press->took_effect && press->held == NULL)
        press->held = key;
    else if (!press->took_effect)
        wl_key_resolve(cx->log, key, WL_OUTCOME_UNKNOWN, WL_REASON_NO_EFFECT);
    if (!press->took_effect)
        return;

    wl_press_blame(press, cx);
    if (!was_as_meant) {
        key->role = WL_KEY_SETUP;
        cx->log->sample_sent_ns = press->sample_sent_ns;
    }
    const bool is_late =
        press->frame_ns > wl_started_ns(cx->channel, press->sent) + cx->config->timeout_ns;
    if (key->role != WL_KEY_SETUP) {
        wl_count_key(cx, key);
        wl_learn_response(cx, key, press->frame_ns, press->shown_ns);
        press->pause.follows_sample = true;
    }
    wl_key_resolve(cx->log, key, is_late ? WL_OUTCOME_LOST : WL_OUTCOME_OK,
                   is_late ? WL_REASON_LATE : WL_REASON_NONE);
    wl_key_log_listen(cx->log);
}

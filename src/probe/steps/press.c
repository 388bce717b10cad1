#include "steps/press.h"

struct wl_step wl_press_start(struct wl_press *press, const struct wl_context *cx,
                              const struct wl_keys *keys, const struct wl_expectation *expects,
                              bool timed)
{
    int64_t due_ns = wl_now(cx);
    press->timed = timed && press->misses == 0;
    cx->times->frames.joining = keys == &cx->profile->erase;
    if (press->timed)
        due_ns = wl_send_time_ns(cx->times, press->in_step ? cx->pending->last_sent_ns : WL_NO_TIME,
                                 cx->judge->quiet_ns, due_ns);
    if (!press->in_step)
        wl_judge_start_span(cx->judge, 0);
    press->keys = *keys;
    press->key =
        (struct wl_key){expects, &press->keys, .sent_bytes = (uint32_t)keys->len, .due_ns = due_ns};
    press->state = WL_PRESS_PAUSE;
    return WL_AGAIN;
}

static struct wl_step await(struct wl_press *press, const struct wl_context *cx)
{
    const struct wl_key *key = wl_last_key(cx->pending);
    const bool was_seen = key->seen;
    /* The next key depends on the whole screen, so even a late response is waited for. */
    const int64_t end_ns = wl_deadline_ns(cx, cx->pending->opened);
    WL_AWAIT(was_seen ? wl_until_silent(cx, 0, cx->judge->quiet_ns, end_ns + wl_patience_ns(cx))
                      : wl_until(cx, end_ns));
    wl_judge_receive(cx->judge, false, true);
    if (key->seen && !was_seen)
        return WL_AGAIN;
    press->before = cx->changes->before;
    press->after = wl_picture_now(cx->changes);
    press->took_effect = key->seen;
    press->misses = key->seen ? 0 : press->misses + 1;
    press->state = WL_PRESS_IDLE;
    return WL_DONE;
}

struct wl_step wl_press(struct wl_press *press, const struct wl_context *cx)
{
    if (press->state == WL_PRESS_AWAIT)
        return await(press, cx);
    if (wl_now(cx) < press->key.due_ns)
        return WL_LISTEN(press->key.due_ns);
    wl_judge_receive_before_key(cx->judge, press->timed);
    wl_judge_expect(cx->judge, press->key);
    wl_send(cx->channel, press->keys.bytes, press->keys.len);
    press->state = WL_PRESS_AWAIT;
    return WL_AGAIN;
}

static void count(const struct wl_context *cx, struct wl_key *key)
{
    struct wl_progress *progress = cx->progress;
    if (progress->warmed < cx->config->warmup) {
        key->role = WL_KEY_WARMUP;
        progress->warmed++;
    } else {
        progress->sent++;
        progress->taken[key->workload]++;
    }
}

static void release_held(struct wl_press *press, const struct wl_context *cx,
                         enum wl_outcome outcome)
{
    if (press->holds_key) {
        count(cx, &press->held);
        wl_judge_untimed(cx->judge, &press->held, outcome);
    }
    press->holds_key = false;
}

void wl_press_judge(struct wl_press *press, const struct wl_context *cx, enum wl_workload workload)
{
    struct wl_key *key = wl_last_key(cx->pending);
    const int64_t timeout_ns = key->sent_ns + cx->config->timeout_ns;
    const bool sample = press->timed && workload != WL_WORKLOAD_COUNT;
    if (sample)
        key->workload = workload;
    if (key->seen)
        release_held(press, cx, press->held_outcome);
    if (sample && !key->seen) {
        const bool other_text = press->after.left_hash != press->before.left_hash;
        press->held_outcome = other_text ? WL_OUTCOME_WRONG : WL_OUTCOME_LOST;
        press->holds_key = true;
        press->held_keys = press->keys;
        press->held = *key;
        press->held.keys = &press->held_keys;
    }
    press->in_step = sample && key->seen;
    if (press->in_step) {
        /* Compared with the responses to another kind of key, this one's would look suspect. */
        const enum wl_workload family = workload == WL_WORKLOAD_JOIN ? WL_WORKLOAD_ENTER : workload;
        if (family != press->family)
            wl_judge_forget_responses(cx->judge);
        press->family = family;
        key->overdue = key->visible_ns > timeout_ns && !cx->pending->spoiled;
        count(cx, key);
    } else {
        key->role = WL_KEY_SETUP;
    }
    wl_judge_close(cx->judge, cx->intake->last_ns <= timeout_ns);
    wl_judge_went_quiet(cx->judge);
}

void wl_press_excuse(struct wl_press *press)
{
    press->holds_key = false;
    press->misses = 0;
}

struct wl_step wl_press_give_up(struct wl_press *press, const struct wl_context *cx)
{
    release_held(press, cx, WL_OUTCOME_UNKNOWN);
    return WL_EDITOR_LOST("several keys in a row had no effect");
}

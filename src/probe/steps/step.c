/* The basic steps, which the others embed: waiting, and sending keys that are not timed. */
#include "steps/step.h"

#include <string.h>

#define PATIENCE_MIN_NS (500 * WL_MS)
#define LONE_ESCAPE "<Wait 150ms>"
#define FIRST_WORD_NS WL_S
#define START_QUIET_NS (120 * WL_MS) /* editors go on starting for 100 ms after they paint */

int64_t wl_patience_ns(const struct wl_context *cx)
{
    if (cx->goal == WL_COMMAND_STOP)
        return PATIENCE_MIN_NS + 2 * wl_typical_settle_ns(cx->times);
    return wl_max_ns(cx->config->timeout_ns, PATIENCE_MIN_NS);
}

int64_t wl_deadline_ns(const struct wl_context *cx, struct wl_timer start)
{
    return wl_started_ns(cx->channel, start) + wl_patience_ns(cx);
}

struct wl_step wl_until(const struct wl_context *cx, int64_t end_ns)
{
    return wl_now(cx) < end_ns ? WL_WAIT(end_ns) : WL_DONE;
}

struct wl_step wl_until_silent(const struct wl_context *cx, int64_t since_ns, int64_t quiet_ns,
                               int64_t limit_ns)
{
    return wl_until(cx, wl_min_ns(wl_quiet_at_ns(cx->receiver, since_ns, quiet_ns), limit_ns));
}

struct wl_step wl_wait_quiet(const struct wl_context *cx, struct wl_timer start)
{
    const bool measuring = cx->inserted && cx->goal == WL_COMMAND_MEASURE;
    const int64_t quiet_ns = measuring ? wl_judge_quiet_window_ns(cx->judge) : cx->config->quiet_ns;
    WL_AWAIT(wl_until_silent(cx, wl_started_ns(cx->channel, start), quiet_ns,
                             wl_deadline_ns(cx, start)));
    wl_judge_went_quiet(cx->judge);
    return WL_DONE;
}

struct wl_step wl_wait_first_paint(const struct wl_context *cx, int64_t start_ns)
{
    const bool starting =
        cx->config->speaks_first && cx->profile->screen && cx->intake->total_bytes == 0;
    return wl_until_silent(cx, start_ns, starting ? FIRST_WORD_NS : START_QUIET_NS,
                           start_ns + FIRST_WORD_NS + START_QUIET_NS);
}

static int64_t timeout_ns(const struct wl_context *cx)
{
    struct wl_pending *pending = cx->pending;
    const struct wl_key *last = wl_last_key(pending);
    int64_t since_ns = last->sent_ns;
    if (pending->spoiled)
        since_ns = wl_max_ns(since_ns, wl_started_ns(cx->channel, pending->opened));
    /* Among several keys, one that is waiting its turn behind the others is not late. */
    for (size_t i = pending->overdue_count; i + 1 < pending->count; i++)
        if (pending->keys[i].seen)
            since_ns = wl_max_ns(since_ns, pending->keys[i].visible_ns);
    const int64_t end_ns =
        since_ns + (last->role == WL_KEY_SETUP ? wl_patience_ns(cx) : cx->config->timeout_ns);
    return cx->goal == WL_COMMAND_STOP ? wl_min_ns(end_ns, cx->stop_ns + wl_patience_ns(cx))
                                       : end_ns;
}

struct wl_step wl_wait_keys(const struct wl_context *cx, struct wl_key *last)
{
    if (cx->pending->count == 0)
        return WL_DONE;
    const struct wl_key *key = wl_last_key(cx->pending);
    const bool was_seen = key->seen;
    bool settled = true;
    if (!key->seen || key->role != WL_KEY_SETUP) {
        int64_t end_ns = timeout_ns(cx);
        settled = cx->intake->last_ns <= end_ns;
        if (settled && key->seen)
            end_ns = wl_quiet_at_ns(cx->receiver, 0, cx->judge->quiet_ns);
        WL_AWAIT(wl_until(cx, end_ns));
    }
    wl_judge_receive(cx->judge, false, true);
    if (key->seen && !was_seen)
        return WL_AGAIN;
    *last = *key;
    wl_judge_close(cx->judge, settled);
    return WL_DONE;
}

static size_t step_start(const struct wl_keys *keys, size_t step)
{
    return step > 0 ? keys->steps[step - 1].end : 0;
}

struct wl_step wl_send_keys(struct wl_send_keys *sender, const struct wl_context *cx)
{
    const struct wl_keys *keys = &sender->keys;
    WL_AWAIT(wl_until(cx, sender->resume_ns));
    if (sender->step > keys->step_count)
        return wl_wait_quiet(cx, sender->sent);
    if (sender->step < keys->step_count) {
        const size_t start = step_start(keys, sender->step);
        const struct wl_keys_step step = keys->steps[sender->step];
        if (step.end > start)
            wl_send(cx->channel, keys->bytes + start, step.end - start);
        sender->resume_ns =
            wl_now(cx) + wl_line_time_ns(&cx->channel->link.line, step.end - start) + step.wait_ns;
    }
    sender->step++;
    sender->sent = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

bool wl_enter_is_next(const struct wl_send_keys *sender)
{
    const struct wl_keys *keys = &sender->keys;
    if (sender->step >= keys->step_count)
        return false;
    const size_t start = step_start(keys, sender->step);
    return memchr(keys->bytes + start, '\r', keys->steps[sender->step].end - start) != NULL;
}

struct wl_keys wl_keys_cut_last_step(struct wl_keys *keys)
{
    const size_t start = keys->step_count > 0 ? step_start(keys, --keys->step_count) : 0;
    struct wl_keys last = {.len = keys->len - start};
    memcpy(last.bytes, keys->bytes + start, last.len);
    keys->len = start;
    return last;
}

static void add_after_pause(struct wl_keys *keys, const struct wl_keys *more)
{
    struct wl_error err;
    if (keys->step_count > 0 && keys->steps[keys->step_count - 1].wait_ns == 0)
        wl_keys_add_text(keys, LONE_ESCAPE, &err);
    for (size_t i = 0; i < more->step_count; i++) {
        const size_t start = step_start(more, i);
        if (wl_keys_add(keys, more->bytes + start, more->steps[i].end - start, &err) == WL_OK &&
            keys->step_count > 0)
            keys->steps[keys->step_count - 1].wait_ns += more->steps[i].wait_ns;
    }
}

void wl_keys_out_and_in(const struct wl_profile *profile, struct wl_keys *keys)
{
    *keys = profile->leave;
    add_after_pause(keys, &profile->resume);
}

void wl_keys_redraw(const struct wl_profile *profile, struct wl_keys *keys)
{
    *keys = profile->leave;
    add_after_pause(keys, &profile->redraw);
    add_after_pause(keys, &profile->resume);
}

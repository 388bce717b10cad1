#include "steps/send_keys.h"

#include <string.h>

#define LONE_ESCAPE "<Wait 150ms>"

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

void wl_keys_out_and_in(const struct wl_profile *profile, struct wl_keys *keys)
{
    struct wl_error err;
    *keys = profile->leave;
    if (keys->step_count > 0 && keys->steps[keys->step_count - 1].wait_ns == 0)
        wl_keys_add_text(keys, LONE_ESCAPE, &err);
    for (size_t i = 0; i < profile->resume.step_count; i++) {
        const size_t start = step_start(&profile->resume, i);
        const struct wl_keys_step step = profile->resume.steps[i];
        if (wl_keys_add(keys, profile->resume.bytes + start, step.end - start, &err) == WL_OK &&
            keys->step_count > 0)
            keys->steps[keys->step_count - 1].wait_ns += step.wait_ns;
    }
}

#include "steps/send_keys.h"

#include <string.h>

#include "steps/wait.h"

#define LONE_ESCAPE "<Wait 150ms>"

struct wl_step wl_send_keys(struct wl_send_keys *sender, const struct wl_context *cx)
{
    const struct wl_keys *keys = &sender->keys;
    if (wl_now(cx) < sender->resume_ns)
        return WL_WAIT(sender->resume_ns);
    if (sender->step > keys->step_count)
        return wl_wait_quiet(cx, sender->sent);
    if (sender->step < keys->step_count) {
        const size_t start = sender->step > 0 ? keys->steps[sender->step - 1].end : 0;
        const struct wl_keys_step step = keys->steps[sender->step];
        if (step.end > start)
            wl_send(cx->channel, keys->bytes + start, step.end - start);
        sender->resume_ns =
            wl_now(cx) + wl_line_time_ns(&cx->channel->line, step.end - start) + step.wait_ns;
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
    const size_t start = sender->step > 0 ? keys->steps[sender->step - 1].end : 0;
    return memchr(keys->bytes + start, '\r', keys->steps[sender->step].end - start) != NULL;
}

size_t wl_keys_cut_last_step(struct wl_keys *keys, const uint8_t **last)
{
    *last = keys->bytes;
    if (keys->step_count == 0)
        return 0;
    keys->step_count--;
    const size_t start = keys->step_count > 0 ? keys->steps[keys->step_count - 1].end : 0;
    const size_t len = keys->len - start;
    keys->len = start;
    *last += start;
    return len;
}

void wl_keys_out_and_in(const struct wl_profile *profile, struct wl_keys *keys)
{
    struct wl_error err;
    *keys = profile->leave;
    if (keys->step_count > 0 && keys->steps[keys->step_count - 1].wait_ns == 0)
        wl_keys_add_text(keys, LONE_ESCAPE, &err);
    size_t start = 0;
    for (size_t i = 0; i < profile->resume.step_count; i++) {
        const struct wl_keys_step step = profile->resume.steps[i];
        if (wl_keys_add(keys, profile->resume.bytes + start, step.end - start, &err) == WL_OK &&
            keys->step_count > 0)
            keys->steps[keys->step_count - 1].wait_ns += step.wait_ns;
        start = step.end;
    }
}

#include "steps/script.h"

#include <string.h>

#define LONE_ESCAPE "<Wait 150ms>"

static size_t step_start(const struct wl_keys *keys, size_t step)
{
    return step > 0 ? keys->steps[step - 1].end : 0;
}

/* The offset of the next carriage return before `end`, or `end`. */
static size_t next_enter(const struct wl_keys *keys, size_t from, size_t end)
{
    const uint8_t *enter = memchr(keys->bytes + from, '\r', end - from);
    return enter != NULL ? (size_t)(enter - keys->bytes) : end;
}

/* A command line goes out in three parts, of which each has to show before the next: its first
 * character, the rest, and Enter. Any letter of it might otherwise answer a question. */
static size_t part_end(const struct wl_script *script, size_t step_end)
{
    const struct wl_keys *keys = &script->keys;
    const size_t enter = next_enter(keys, script->sent_len, step_end);
    if (script->author == WL_BY_USER || enter == step_end)
        return step_end;
    size_t line = enter;
    while (line > step_start(keys, script->step) && keys->bytes[line - 1] >= ' ')
        line--;
    if (script->sent_len == enter)
        return enter + 1;
    return script->sent_len <= line ? line + 1 : enter;
}

static struct wl_step leave_out_command(struct wl_script *script)
{
    const struct wl_keys *keys = &script->keys;
    script->sent_len = next_enter(keys, script->sent_len, keys->len) + 1;
    script->awaits_command_line = false;
    if (next_enter(keys, script->sent_len, keys->len) < keys->len)
        return WL_AGAIN;
    return WL_FAILED(
        "this profile presses Enter, but its command line does not appear, so the board "
        "may be at a prompt or in a dialog; leave --profile out");
}

static struct wl_step await_command_line(struct wl_script *script, const struct wl_context *cx)
{
    const struct wl_keys *keys = &script->keys;
    if (wl_keyboard_sees_command_line(cx->keyboard)) {
        script->awaits_command_line = false;
        return WL_AGAIN;
    }
    const size_t enter = next_enter(keys, script->sent_len, keys->len);
    const bool is_last = next_enter(keys, enter + 1, keys->len) == keys->len;
    WL_AWAIT(is_last ? wl_until(cx, wl_deadline_ns(cx, script->sent))
                     : wl_wait_drawn(cx, script->sent));
    return wl_keyboard_sees_command_line(cx->keyboard) ? WL_AGAIN : leave_out_command(script);
}

struct wl_step wl_run_script(struct wl_script *script, const struct wl_context *cx)
{
    const struct wl_keys *keys = &script->keys;
    if (script->awaits_command_line)
        return await_command_line(script, cx);
    WL_AWAIT(wl_until(cx, script->resume_ns));
    if (script->step == keys->step_count)
        return keys->step_count == 0 ? WL_DONE : wl_wait_quiet(cx, script->sent);

    const struct wl_keys_step step = keys->steps[script->step];
    const size_t end = part_end(script, step.end);
    const size_t len = end - script->sent_len;
    if (len > 0 &&
        !wl_press_script(cx->keyboard, script->author, keys->bytes + script->sent_len, len))
        return leave_out_command(script);
    script->sent_len = end;
    script->resume_ns = wl_now(cx) + wl_line_time_ns(&cx->channel->link.line, len);
    script->awaits_command_line = end < step.end && keys->bytes[end - 1] != '\r';
    script->sent = wl_timer_start(cx->channel);
    if (end == step.end) {
        script->resume_ns += step.wait_ns;
        script->sent.running_ns += script->resume_ns - wl_now(cx);
        script->step++;
    }
    return WL_AGAIN;
}

struct wl_keys wl_keys_cut_last_step(struct wl_keys *keys)
{
    const size_t start = keys->step_count > 0 ? step_start(keys, --keys->step_count) : 0;
    struct wl_keys last = {.len = keys->len - start};
    memcpy(last.bytes, keys->bytes + start, last.len);
    keys->len = start;
    return last;
}

void wl_keys_add_after_pause(struct wl_keys *keys, const struct wl_keys *more)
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

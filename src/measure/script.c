/* Stages that send a key sequence with its waits, and that wait for the line to go quiet. */
#include <string.h>

#include "state.h"

#define LONE_ESCAPE "<Wait 150ms>"

static int64_t calm_stage(struct wl_probe *probe, int64_t now_ns)
{
    const int64_t floor_ns = 2 * probe->intake.burst_gap_ns;
    const int64_t quiet_ns = probe->inserted && probe->goal == WL_GOAL_MEASURE
                                 ? wl_tempo_quiet_ns(&probe->tempo, floor_ns)
                                 : probe->config->quiet_ns;
    const int64_t end_ns = wl_min_ns(wl_quiet_at_ns(probe, probe->stage_ns, quiet_ns),
                                     probe->stage_ns + wl_patience_ns(probe));
    if (now_ns < end_ns)
        return end_ns;
    wl_hear(probe, now_ns, true);
    probe->needs_calm = false;
    return wl_go(probe, probe->after, now_ns);
}

int64_t wl_calm(struct wl_probe *probe, wl_stage_fn *after, int64_t now_ns)
{
    probe->after = after;
    return wl_go(probe, calm_stage, now_ns);
}

static int64_t script_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_script *script = &probe->script;
    if (now_ns < script->resume_ns)
        return script->resume_ns;
    if (script->step == script->keys.step_count)
        return wl_calm(probe, probe->after, now_ns);
    const size_t start = script->step > 0 ? script->keys.steps[script->step - 1].end : 0;
    const struct wl_keys_step step = script->keys.steps[script->step++];
    if (step.end > start)
        wl_send(probe, script->keys.bytes + start, step.end - start);
    script->resume_ns = now_ns + wl_line_time_ns(&probe->line, step.end - start) + step.wait_ns;
    return WL_AGAIN;
}

int64_t wl_play(struct wl_probe *probe, const struct wl_keys *keys, wl_stage_fn *after,
                int64_t now_ns)
{
    probe->script = (struct wl_script){.keys = *keys};
    probe->after = after;
    return wl_go(probe, script_stage, now_ns);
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

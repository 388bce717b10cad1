/* The idle workload: a sample is a stretch of listening. */
#include "steps/sampling.h"

#define SPAN_NS (100 * WL_MS)

struct idle {
    bool started;
    struct wl_timer since;
    uint64_t start_bytes;
};

static void emit_stretch(const struct wl_context *cx, int64_t start_ns, uint32_t bytes)
{
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, start_ns, "", "");
    event.segment = cx->log->label;
    event.sample = wl_blank_sample(cx->channel, WL_WORKLOAD_IDLE);
    event.sample.bytes = event.sample.background_bytes = bytes;
    event.sample.span_ns = wl_now(cx) - start_ns;
    wl_emit(cx->channel, event);
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct idle *idle = state;
    const uint64_t total_bytes = cx->receiver->intake.total_bytes;
    if (wl_interrupted(cx) || wl_samples_left(cx) == 0)
        return WL_DONE;
    if (!idle->started)
        *idle = (struct idle){true, wl_timer_start(cx->channel), total_bytes};
    const int64_t start_ns = wl_started_ns(cx->channel, idle->since);
    wl_key_log_listen(cx->log);
    WL_AWAIT(wl_until(cx, start_ns + SPAN_NS));
    emit_stretch(cx, start_ns, (uint32_t)(total_bytes - idle->start_bytes));
    cx->progress->sent++;
    idle->started = false;
    return WL_AGAIN;
}

const struct wl_workload_ops wl_idle_workload = {run, sizeof(struct idle),
                                                 .works_without_screen = true};

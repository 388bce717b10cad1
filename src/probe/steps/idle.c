/* The idle workload: a sample is a stretch of listening. */
#include "steps/step.h"

#define SPAN_NS (100 * WL_MS)

struct idle {
    bool started;
    struct wl_timer since;
    uint64_t start_bytes;
};

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct idle *idle = state;
    const uint64_t total_bytes = cx->intake->total_bytes;
    if (wl_interrupted(cx) || wl_samples_left(cx->progress) == 0)
        return WL_DONE;
    if (!idle->started)
        *idle = (struct idle){true, wl_timer_start(cx->channel), total_bytes};
    const int64_t start_ns = wl_started_ns(cx->channel, idle->since);
    if (cx->judge->needs_quiet) {
        WL_AWAIT(wl_wait_quiet(cx, idle->since));
    } else if (wl_now(cx) < start_ns + SPAN_NS) {
        return WL_LISTEN(start_ns + SPAN_NS);
    } else {
        wl_judge_idle(cx->judge, start_ns, (uint32_t)(total_bytes - idle->start_bytes));
        cx->progress->sent++;
    }
    idle->started = false;
    return WL_AGAIN;
}

const struct wl_workload_ops wl_idle_workload = {run, sizeof(struct idle),
                                                 .works_without_screen = true};

#include "steps/schedule.h"

#define OVERDUE_NS (500 * WL_US)

void wl_schedule_suspend(struct wl_schedule *schedule, int64_t now_ns)
{
    if (schedule->running && schedule->suspended_ns == 0)
        schedule->suspended_ns = now_ns;
}

void wl_schedule_charge(struct wl_schedule *schedule, int64_t stall_ns)
{
    if (schedule->suspended_ns != 0)
        schedule->charged_ns += wl_max_ns(stall_ns, 0);
}

void wl_schedule_check_backlog(struct wl_schedule *schedule, const struct wl_context *cx)
{
    const struct wl_pending *pending = cx->pending;
    const size_t quarter = pending->count / 4;
    if (schedule->suspended_ns == 0 || schedule->checked || quarter < 2 || pending->spoiled ||
        !wl_last_key(cx->pending)->seen)
        return;
    schedule->checked = true;
    /* Waiting for a frame can rise for a while too, but not beyond what single keys take. */
    int64_t early_ns = wl_slowest_settle_ns(cx->times);
    int64_t late_ns = WL_NEVER;
    for (size_t i = 0; i < quarter; i++) {
        const struct wl_key *first = &pending->keys[i];
        const struct wl_key *last = &pending->keys[pending->count - 1 - i];
        early_ns = wl_max_ns(early_ns, first->seen ? first->visible_ns - first->sent_ns : 0);
        late_ns = wl_min_ns(late_ns, last->seen ? last->visible_ns - last->sent_ns : WL_NEVER);
    }
    if (late_ns > early_ns + OVERDUE_NS)
        wl_emit_warning(cx->channel, "rate",
                        "the board falls behind at this rate, and catches up while the row is "
                        "erased, so these times are a lower bound");
}

void wl_schedule_caught_up(struct wl_schedule *schedule, const struct wl_context *cx,
                           const struct wl_key *last)
{
    const struct wl_stamps stamps = {last->sent_ns, last->sent_ns, .last_ns = last->visible_ns};
    if (wl_stalls_touch(&cx->channel->stalls, &stamps))
        return;
    const int64_t wait_ns = last->visible_ns - wl_max_ns(schedule->suspended_ns, last->sent_ns);
    wl_schedule_charge(schedule, wait_ns - wl_slowest_settle_ns(cx->times));
}

int64_t wl_schedule_resume(struct wl_schedule *schedule, const struct wl_context *cx,
                           int64_t due_ns, double rate_hz)
{
    const int64_t now_ns = wl_now(cx);
    if (!schedule->running)
        due_ns = now_ns;
    else if (schedule->suspended_ns != 0)
        due_ns += wl_max_ns(now_ns - schedule->suspended_ns - schedule->charged_ns, 0);
    /* Erasing ends in step with the board, so start anywhere in a frame, unless keys are late. */
    if ((!schedule->running || schedule->suspended_ns != 0) && due_ns > now_ns - OVERDUE_NS)
        due_ns = wl_max_ns(due_ns, now_ns) + wl_send_offset_ns(cx->times, rate_hz);
    *schedule = (struct wl_schedule){.running = true};
    return due_ns;
}

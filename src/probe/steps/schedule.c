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

void wl_schedule_note_waits(struct wl_schedule *schedule, const struct wl_flight *flight)
{
    if (flight->shown_count != schedule->shown_count && schedule->wait_count < WL_FLIGHT_MAX)
        schedule->waits_ns[schedule->wait_count++] = flight->wait_ns;
    schedule->shown_count = flight->shown_count;
}

/* Whether the row's last keys have all waited longer than its first ones. Waiting for a frame can
 * rise for a while too, but not beyond what single keys take. */
static bool was_falling_behind(const struct wl_schedule *schedule, const struct wl_context *cx)
{
    const size_t quarter = schedule->wait_count / 4;
    int64_t early_ns = wl_slowest_settle_ns(cx->times);
    int64_t late_ns = WL_NEVER;
    for (size_t i = 0; i < quarter; i++) {
        early_ns = wl_max_ns(early_ns, schedule->waits_ns[i]);
        late_ns = wl_min_ns(late_ns, schedule->waits_ns[schedule->wait_count - 1 - i]);
    }
    return quarter >= 2 && late_ns > early_ns + OVERDUE_NS;
}

bool wl_schedule_caught_up(struct wl_schedule *schedule, const struct wl_context *cx)
{
    const struct wl_flight *flight = cx->flight;
    if (schedule->suspended_ns == 0 || cx->channel->stall_end_ns > flight->sent_ns)
        return false;
    const int64_t wait_ns = flight->shown_ns - wl_max_ns(schedule->suspended_ns, flight->sent_ns);
    wl_schedule_charge(schedule, wait_ns - wl_slowest_settle_ns(cx->times));
    return was_falling_behind(schedule, cx);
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
    *schedule = (struct wl_schedule){.running = true, .shown_count = cx->flight->shown_count};
    return due_ns;
}

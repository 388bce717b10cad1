/* Typing at a rate. The row has to be erased now and then, which is not the board's fault, so the
 * schedule stands still meanwhile. Time that the board itself costs is charged all the same. */
#include "state.h"

#define STALL_NS (100 * WL_MS) /* beyond twice the usual, a chore's wait is the board's stall */
#define OVERDUE_NS (500 * WL_US)

void wl_schedule_suspend(struct wl_typist *typist, int64_t now_ns)
{
    if (typist->on_schedule && typist->suspended_ns == 0)
        typist->suspended_ns = now_ns;
}

void wl_schedule_waited(struct wl_probe *probe, int64_t duration_ns)
{
    const int64_t typical_ns = wl_tempo_typical_ns(&probe->tempo);
    if (probe->typist.suspended_ns != 0 && duration_ns > 2 * typical_ns + STALL_NS)
        probe->typist.stall_ns += duration_ns - typical_ns;
}

void wl_schedule_caught_up(struct wl_probe *probe, const struct wl_key *last)
{
    struct wl_typist *typist = &probe->typist;
    const int64_t wait_ns = last->visible_ns - wl_max_ns(typist->suspended_ns, last->sent_ns);
    if (typist->suspended_ns != 0)
        typist->stall_ns += wl_max_ns(wait_ns - wl_tempo_slowest_ns(&probe->tempo), 0);
}

void wl_schedule_resume(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    if (!typist->on_schedule)
        typist->due_ns = now_ns;
    else if (typist->suspended_ns != 0)
        typist->due_ns += wl_max_ns(now_ns - typist->suspended_ns - typist->stall_ns, 0);
    /* A chore ends in step with the board, so start anywhere in a frame, unless keys are overdue.
     */
    if ((!typist->on_schedule || typist->suspended_ns != 0) && typist->due_ns > now_ns - OVERDUE_NS)
        typist->due_ns = wl_max_ns(typist->due_ns, now_ns) +
                         wl_tempo_offset_ns(&probe->tempo, typist->block.rate_hz);
    if (!typist->in_step)
        typist->span_start_ns = wl_max_ns(now_ns, typist->due_ns);
    typist->on_schedule = true;
    typist->suspended_ns = 0;
    typist->stall_ns = 0;
}

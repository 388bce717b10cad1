/* The basic steps, which the others embed: the ways to wait. */
#include "steps/step.h"

#define PATIENCE_MIN_NS (500 * WL_MS)
#define FIRST_WORD_NS WL_S
#define START_QUIET_NS (120 * WL_MS) /* editors go on starting for 100 ms after they paint */

/* A prompt has no screen to paint, so its banner has to do. */
bool wl_board_restarted(const struct wl_context *cx)
{
    const int64_t since_ns = cx->keyboard->trusted_ns;
    const bool has_booted = cx->receiver->text_ns > since_ns || cx->activity->noise_ns > since_ns;
    if (!cx->activity->is_full_screen)
        return has_booted;
    const int64_t booted_ns = wl_max_ns(cx->receiver->text_ns, cx->activity->noise_ns);
    const bool has_wiped = cx->activity->wiped_ns > since_ns;
    return has_booted && wl_repainted_since(cx->activity, has_wiped ? since_ns : booted_ns - 1);
}

struct wl_step wl_expect_no_restart(const struct wl_context *cx)
{
    const bool has_restarted = cx->activity->is_full_screen && wl_board_restarted(cx);
    return has_restarted ? WL_EDITOR_LOST("the board has restarted") : WL_DONE;
}

int64_t wl_patience_ns(const struct wl_context *cx)
{
    if (cx->goal == WL_COMMAND_STOP)
        return PATIENCE_MIN_NS + 2 * wl_slowest_settle_ns(cx->times);
    return wl_max_ns(cx->config->timeout_ns, PATIENCE_MIN_NS);
}

int64_t wl_deadline_ns(const struct wl_context *cx, struct wl_timer start)
{
    return wl_started_ns(cx->channel, start) + wl_patience_ns(cx);
}

int64_t wl_overdue_ns(const struct wl_context *cx, struct wl_timer sent, enum wl_key_role role)
{
    const int64_t timeout_ns = wl_started_ns(cx->channel, sent) + cx->config->timeout_ns;
    if (role == WL_KEY_SETUP)
        return wl_deadline_ns(cx, sent);
    return cx->goal == WL_COMMAND_STOP ? wl_min_ns(timeout_ns, wl_deadline_ns(cx, sent))
                                       : timeout_ns;
}

struct wl_step wl_until(const struct wl_context *cx, int64_t end_ns)
{
    return wl_now(cx) < end_ns ? WL_WAIT(end_ns) : WL_DONE;
}

struct wl_step wl_until_silent(const struct wl_context *cx, int64_t since_ns, int64_t quiet_ns,
                               int64_t limit_ns)
{
    WL_AWAIT(wl_until(cx, wl_min_ns(wl_quiet_at_ns(cx->receiver, since_ns, quiet_ns), limit_ns)));
    wl_receive(cx->receiver);
    return WL_DONE;
}

struct wl_step wl_wait_quiet(const struct wl_context *cx, struct wl_timer start)
{
    return wl_until_silent(cx, wl_started_ns(cx->channel, start), cx->config->quiet_ns,
                           wl_deadline_ns(cx, start));
}

struct wl_step wl_wait_drawn(const struct wl_context *cx, struct wl_timer start)
{
    const int64_t start_ns = wl_started_ns(cx->channel, start);
    const int64_t quiet_ns = wl_max_ns(cx->config->quiet_ns, WL_REPAINT_PAUSE_NS);
    /* A clock may tick more often than that, so only what is drawn elsewhere counts. */
    const int64_t drawn_ns = wl_max_ns(start_ns, cx->activity->foreground_ns) + quiet_ns;
    WL_AWAIT(wl_until(cx, wl_min_ns(drawn_ns, wl_deadline_ns(cx, start))));
    return wl_wait_quiet(cx, start);
}

struct wl_step wl_wait_over(const struct wl_context *cx, int64_t shown_ns, int64_t limit_ns)
{
    return wl_until_silent(cx, shown_ns, cx->log->quiet_ns, limit_ns);
}

struct wl_step wl_wait_first_paint(const struct wl_context *cx, int64_t start_ns)
{
    const bool is_starting =
        cx->config->speaks_first && cx->profile->screen && cx->receiver->intake.total_bytes == 0;
    return wl_until_silent(cx, start_ns, is_starting ? FIRST_WORD_NS : START_QUIET_NS,
                           start_ns + FIRST_WORD_NS + START_QUIET_NS);
}

struct wl_key wl_setup_key(const struct wl_context *cx)
{
    return (struct wl_key){WL_KEY_SETUP, cx->progress->block.workload, .due_ns = wl_now(cx)};
}

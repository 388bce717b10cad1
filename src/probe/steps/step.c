/* The basic steps, which the others embed: the ways to wait. */
#include "steps/step.h"

#define PATIENCE_MIN_NS (500 * WL_MS)
#define FIRST_WORD_NS WL_S
#define START_QUIET_NS (120 * WL_MS) /* editors go on starting for 100 ms after they paint */

enum { BYTES_A_CELL = 3 }; /* a screen full of colours needs about so many */

/* A prompt has no screen to paint, so its banner has to do. */
bool wl_board_restarted(const struct wl_context *cx)
{
    const int64_t since_ns = cx->keyboard->trusted_ns;
    /* Some editors draw broken characters, and a screen that was asked for proves no reset. */
    const bool has_noise = cx->activity->noise_ns > since_ns && cx->editor->redraw_ns < since_ns;
    const bool has_booted = cx->receiver->text_ns > since_ns || has_noise;
    if (wl_is_at_start_prompt(cx))
        return true;
    if (!cx->activity->is_full_screen)
        return has_booted;
    const int64_t booted_ns = wl_max_ns(cx->receiver->text_ns, cx->activity->noise_ns);
    const bool has_wiped = cx->activity->wiped_ns > since_ns;
    return has_booted && wl_repainted_since(cx->activity, has_wiped ? since_ns : booted_ns - 1);
}

bool wl_is_at_start_prompt(const struct wl_context *cx)
{
    const struct wl_receiver *receiver = cx->receiver;
    const struct wl_activity *activity = cx->activity;
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    /* A prompt that follows a banner closely is taken for a part of that, and is on no screen. */
    if (receiver->prompt_ns > wl_max_ns(activity->drawn_ns, cx->keyboard->typed_ns))
        return true;
    const bool has_printed =
        wl_max_ns(receiver->text_ns, activity->noise_ns) > activity->addressed_ns;
    if (cx->profile->start.len == 0 || (activity->is_full_screen && !has_printed))
        return false;
    char row[4 * WL_SCREEN_MAX_COLUMNS];
    size_t len = 0;
    for (uint16_t x = 0; x < cursor.column; x++)
        len += wl_cell_utf8(wl_row_cells(cx->screen, cursor.row)[x].code, row + len);
    return wl_ends_in_prompt(receiver, row, len);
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

int64_t wl_keys_overdue_ns(const struct wl_context *cx, int64_t sent_ns, size_t count)
{
    /* A board that never stops drawing has as long for each key as for one alone. */
    const int64_t latest_ns = sent_ns + (int64_t)count * wl_patience_ns(cx);
    return wl_min_ns(wl_max_ns(sent_ns, cx->activity->foreground_ns) + wl_patience_ns(cx),
                     latest_ns);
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

int64_t wl_paint_ns(const struct wl_context *cx)
{
    return wl_line_time_ns(&cx->channel->link.line,
                           (size_t)BYTES_A_CELL * cx->config->columns * cx->config->rows);
}

struct wl_step wl_wait_first_paint(const struct wl_context *cx, int64_t start_ns)
{
    const bool is_starting =
        cx->config->speaks_first && cx->profile->screen && cx->receiver->intake.total_bytes == 0;
    const int64_t quiet_ns = is_starting ? FIRST_WORD_NS : START_QUIET_NS;
    const int64_t limit_ns = start_ns + FIRST_WORD_NS + START_QUIET_NS + wl_paint_ns(cx);
    /* On a slow line a first screen takes so long that the board passes for one that never rests.
     */
    const int64_t silent_ns = wl_max_ns(start_ns, cx->receiver->intake.last_ns) + quiet_ns;
    WL_AWAIT(wl_until(cx, wl_min_ns(silent_ns, limit_ns)));
    cx->activity->is_restless &= wl_now(cx) < silent_ns;
    return wl_until_silent(cx, start_ns, quiet_ns, limit_ns);
}

struct wl_key wl_setup_key(const struct wl_context *cx)
{
    return (struct wl_key){WL_KEY_SETUP, cx->progress->block.workload, .due_ns = wl_now(cx)};
}

#include "steps/recovery.h"

#include "steps/letters.h"

#define SILENCE "silence: the board has stopped answering keys"
#define TEXT_GONE "what was typed has left the screen, as after a reset"

enum {
    REDRAWS_MAX = 3,      /* a redraw can be damaged too */
    HURRIED_ATTEMPTS = 2, /* while the user waits for something else */
};

static struct wl_step go(struct wl_recovery *recovery, const struct wl_context *cx, unsigned state)
{
    recovery->state = state;
    recovery->since = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

static struct wl_step start_redraw(struct wl_recovery *recovery, const struct wl_context *cx)
{
    if (recovery->redraws++ > 0)
        wl_receiver_mend(cx->receiver, WL_DRAWN_RECOVER_ALL);
    recovery->redraw = (struct wl_redraw){0};
    return go(recovery, cx, WL_RECOVERY_REDRAWING);
}

/* Later attempts send two, as a board that dozes loses the byte that wakes it. */
static struct wl_step send_fence(struct wl_recovery *recovery, const struct wl_context *cx)
{
    wl_flight_mark_overdue(cx->flight);
    for (unsigned count = recovery->attempts++ == 0 ? 1 : 2; count > 0; count--) {
        const uint8_t letter = wl_letters_spare(cx);
        const bool fits = cx->scratch->sprawls ||
                          wl_scratch_room(cx->scratch) + WL_EDGE_COLUMNS > cx->flight->count + 1;
        if (letter == 0 || !fits || !wl_flight_send(cx->flight, wl_setup_key(cx), NULL, letter))
            return WL_EDITOR_LOST(SILENCE);
    }
    return go(recovery, cx, WL_RECOVERY_FENCING);
}

/* A board may also print and repaint all the time, but then the marker stays. */
static bool is_gone_with_restart(const struct wl_context *cx, struct wl_reading reading)
{
    const bool has_marker =
        cx->scratch->len >= WL_MARKER_LEN && wl_scratch_follow(cx->scratch, WL_MARKER_LEN);
    return wl_board_restarted(cx) &&
           !(reading.is_expected && (has_marker || !cx->activity->is_full_screen));
}

/* Decides from a screen that has come to rest. */
static struct wl_step choose(struct wl_recovery *recovery, const struct wl_context *cx)
{
    const struct wl_reading reading = wl_flight_read(cx->flight, recovery->is_fresh);
    if (is_gone_with_restart(cx, reading))
        return WL_EDITOR_LOST(TEXT_GONE);
    if (reading.is_expected)
        return send_fence(recovery, cx);
    if (wl_board_has_spoken(cx))
        return WL_EDITOR_LOST("the board printed a message in place of an answer");
    const bool may_help =
        reading.is_legible ? recovery->redraws == 0 : recovery->redraws < REDRAWS_MAX;
    if (wl_can_redraw(cx) && may_help)
        return start_redraw(recovery, cx);
    return reading.is_legible ? send_fence(recovery, cx)
                              : WL_EDITOR_LOST("the screen does not show what was typed");
}

static struct wl_step settle(struct wl_recovery *recovery, const struct wl_context *cx)
{
    const struct wl_key *erase = cx->flight->erase;
    WL_AWAIT(wl_wait_drawn(cx, recovery->since));
    /* The old screen still shows while a board boots, and a fence would land in the new one. */
    const bool may_be_booting =
        wl_board_has_spoken(cx) && cx->activity->is_full_screen && !wl_board_restarted(cx);
    if (may_be_booting && cx->goal == WL_COMMAND_MEASURE)
        WL_AWAIT(wl_until(cx, wl_min_ns(wl_started_ns(cx->channel, recovery->since) + WL_BOOT_NS,
                                        recovery->give_up_ns)));
    const int64_t written_ns = cx->scratch->sprawls
                                   ? cx->activity->foreground_ns
                                   : cx->activity->rows[cx->scratch->at.row].written_ns;
    recovery->erase_was_unanswered = erase != NULL && written_ns <= erase->sent_ns;
    return choose(recovery, cx);
}

static enum wl_erase_evidence erase_evidence(const struct wl_recovery *recovery,
                                             const struct wl_context *cx)
{
    const struct wl_key *erase = cx->flight->erase;
    if (erase == NULL || recovery->is_fresh)
        return WL_ERASE_DISPROVED;
    const struct wl_activity *activity = cx->activity;
    const int64_t fence_ns = wl_started_ns(cx->channel, recovery->since);
    const bool is_in_row = erase->effect.kind == WL_EFFECT_ERASE;
    const int64_t placed_ns = is_in_row ? activity->placed_ns : activity->addressed_ns;
    if (placed_ns > fence_ns ||
        (is_in_row && activity->glyph_ns[erase->effect.column] > erase->sent_ns))
        return WL_ERASE_DISPROVED;
    return recovery->erase_was_unanswered ? WL_ERASE_UNANSWERED : WL_ERASE_IN_DOUBT;
}

static struct wl_step try_again(struct wl_recovery *recovery, const struct wl_context *cx)
{
    const bool is_hurried =
        cx->goal != WL_COMMAND_MEASURE && recovery->attempts >= HURRIED_ATTEMPTS;
    if (!wl_flight_read(cx->flight, recovery->is_fresh).is_expected) {
        recovery->is_fresh = false;
        return recovery->attempts > REDRAWS_MAX
                   ? WL_EDITOR_LOST("the screen does not show what was typed")
                   : choose(recovery, cx);
    }
    if (is_hurried || wl_now(cx) >= recovery->give_up_ns)
        return WL_EDITOR_LOST(SILENCE);
    /* The editor may have left insert mode without a sign. */
    return wl_has_modes(cx) && cx->goal != WL_COMMAND_STOP ? start_redraw(recovery, cx)
                                                           : send_fence(recovery, cx);
}

static struct wl_step await_fence(struct wl_recovery *recovery, const struct wl_context *cx)
{
    const int64_t sent_ns = wl_started_ns(cx->channel, recovery->since);
    struct wl_reading reading = wl_flight_read(cx->flight, recovery->is_fresh);
    if (is_gone_with_restart(cx, reading)) {
        WL_AWAIT(wl_wait_drawn(cx, recovery->since));
        return WL_EDITOR_LOST(TEXT_GONE);
    }
    if (!reading.has_last_letter) {
        /* Each wait is twice the last, so that a long freeze does not fill the row. */
        const int64_t wait_ns = wl_patience_ns(cx)
                                << (cx->goal == WL_COMMAND_MEASURE ? recovery->attempts - 1 : 0);
        const int64_t limit_ns = wl_max_ns(recovery->give_up_ns, sent_ns + wl_patience_ns(cx));
        WL_AWAIT(wl_until(cx, wl_min_ns(sent_ns + wait_ns, limit_ns)));
        return try_again(recovery, cx);
    }
    WL_AWAIT(wl_until_silent(cx, sent_ns, cx->config->quiet_ns,
                             wl_deadline_ns(cx, recovery->since) + wl_patience_ns(cx)));
    reading = wl_flight_read(cx->flight, recovery->is_fresh);
    if (!reading.has_last_letter)
        return WL_AGAIN;
    const enum wl_erase_evidence evidence = erase_evidence(recovery, cx);
    const bool is_in_doubt =
        !reading.is_expected || (reading.erase_is_undone && evidence != WL_ERASE_DISPROVED);
    if (is_in_doubt && wl_can_redraw(cx) && recovery->redraws == 0)
        return start_redraw(recovery, cx);
    wl_flight_settle(cx->flight, recovery->is_fresh, evidence);
    wl_key_log_listen(cx->log);
    return WL_DONE;
}

struct wl_step wl_recover(struct wl_recovery *recovery, const struct wl_context *cx)
{
    const int64_t patience_ns = cx->config->reconnect_ns;
    switch (recovery->state) {
    case WL_RECOVERY_START:
        recovery->give_up_ns = patience_ns == WL_NEVER ? WL_NEVER : wl_now(cx) + patience_ns;
        wl_key_log_count_span(cx->log, false, 0);
        cx->times->frames.interrupted = true;
        return go(recovery, cx, WL_RECOVERY_SETTLING);
    case WL_RECOVERY_SETTLING:
        return settle(recovery, cx);
    case WL_RECOVERY_REDRAWING:
        WL_AWAIT(wl_redraw_and_resume(&recovery->redraw, cx));
        recovery->is_fresh = recovery->redraw.is_fresh;
        return choose(recovery, cx);
    default:
        return await_fence(recovery, cx);
    }
}

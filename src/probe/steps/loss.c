#include "steps/loss.h"

#include "wirelag/base/text.h"

static bool is_unanswered(const struct wl_context *cx)
{
    const struct wl_flight *flight = cx->flight;
    int64_t sent_ns = cx->channel->queued_ns;
    if (flight->erase != NULL)
        sent_ns = flight->erase->sent_ns;
    else if (flight->count > 0)
        sent_ns = flight->letters[0].key->sent_ns;
    return cx->activity->foreground_ns <= sent_ns && !wl_board_has_spoken(cx) &&
           cx->activity->noise_ns <= cx->keyboard->trusted_ns && cx->log->open_count > 0;
}

void wl_loss_start(struct wl_loss *loss, const struct wl_context *cx, const char *why)
{
    *loss = (struct wl_loss){.since = wl_timer_start(cx->channel), .is_silent = is_unanswered(cx)};
    wl_text_copy(loss->why, sizeof loss->why, why);
    if (loss->is_silent)
        wl_key_log_abandon(cx->log, WL_OUTCOME_LOST, WL_REASON_NONE);
    wl_key_log_abandon(cx->log, WL_OUTCOME_UNKNOWN, WL_REASON_EDITOR);
    wl_key_log_count_span(cx->log, false, 0);
    wl_flight_clear(cx->flight);
    wl_keyboard_lose_track(cx->keyboard);
    cx->editor->is_inserting = false;
}

void wl_abandon_scratch(const struct wl_context *cx, enum wl_text_state state, const char *why)
{
    if (cx->scratch->len > 0)
        wl_tell_of_leftovers(cx, state, why);
    wl_scratch_clear(cx->scratch);
    cx->page->is_taken = false;
}

static struct wl_step go_on_after_restart(const struct wl_loss *loss, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const bool still_shows = !wl_is_at_start_prompt(cx) && scratch->len >= WL_MARKER_LEN &&
                             wl_scratch_shows_only(scratch, scratch->len);
    /* A board that boots in no time may have got letters that were meant for the old text. */
    const bool has_late_letters =
        cx->activity->is_full_screen && cx->keyboard->typed_ns > cx->activity->wiped_ns &&
        cx->keyboard->typed_ns > cx->receiver->text_ns && wl_caret(cx->view).column > 0;
    if (still_shows || has_late_letters)
        wl_tell_of_leftovers(cx, WL_TEXT_LETTERS_LEFT, loss->why);
    wl_scratch_clear(scratch);
    cx->page->is_taken = false;
    cx->editor->is_entered = false;
    if (cx->goal != WL_COMMAND_STOP)
        wl_emit_link(cx->channel, WL_LINK_EVENT_RESET, "%s; shaking hands again", loss->why);
    return WL_DONE;
}

/* A board that has printed something new may be booting, or may have crashed to a shell. Only time
 * tells, and meanwhile it gets no key. */
static struct wl_step await_restart(struct wl_loss *loss, const struct wl_context *cx)
{
    const int64_t patience_ns = cx->config->reconnect_ns;
    const int64_t start_ns = wl_started_ns(cx->channel, loss->since);
    if (cx->goal == WL_COMMAND_MEASURE)
        WL_AWAIT(wl_until(cx, patience_ns == WL_NEVER ? WL_NEVER : start_ns + patience_ns));
    wl_scratch_clear(cx->scratch);
    wl_note_text(cx, WL_TEXT_NOT_SEEN);
    cx->page->is_taken = cx->editor->is_entered = false;
    loss->editor_is_gone = true;
    return WL_FAILED(
        "the editor is gone: the board printed a message and has not drawn the editor's "
        "screen since, so wirelag has stopped typing");
}

static struct wl_step check_text(struct wl_loss *loss, const struct wl_context *cx)
{
    const enum wl_text_state before = cx->editor->text;
    const struct wl_step step = wl_check_text(&loss->check, cx);
    if (step.kind != WL_STEP_DONE)
        return step;
    const bool has_left_letters =
        loss->had_letters && (cx->editor->text != before || before == WL_TEXT_LETTERS_LEFT);
    if (has_left_letters || (loss->is_silent && cx->goal != WL_COMMAND_MEASURE))
        return WL_FAILED(loss->why);
    cx->page->is_taken = false;
    /* A damaged screen may hide letters, unless the editor has drawn it again. */
    if (loss->had_letters && cx->activity->is_full_screen && !loss->check.redraw.is_fresh) {
        wl_tell_of_leftovers(cx, WL_TEXT_NOT_SEEN, loss->why);
        return WL_FAILED(loss->why);
    }
    wl_note_text(cx, cx->page->has_every_row ? WL_TEXT_UNCHANGED : WL_TEXT_NOT_SEEN);
    if (cx->goal != WL_COMMAND_STOP)
        wl_emit_link(cx->channel, WL_LINK_EVENT_RESET, "%s; shaking hands again", loss->why);
    return WL_DONE;
}

struct wl_step wl_bear_loss(struct wl_loss *loss, const struct wl_context *cx)
{
    if (loss->is_checking)
        return check_text(loss, cx);
    if (!loss->is_silent)
        WL_AWAIT(wl_wait_drawn(cx, loss->since));
    if (wl_board_restarted(cx))
        return go_on_after_restart(loss, cx);
    const bool may_come_to_prompt =
        cx->profile->start.len > 0 && cx->activity->noise_ns > cx->keyboard->trusted_ns;
    if (wl_board_has_spoken(cx) || may_come_to_prompt)
        return await_restart(loss, cx);
    if (!cx->page->is_taken || (loss->is_silent && cx->scratch->len > 0)) {
        wl_abandon_scratch(cx, WL_TEXT_LETTERS_LEFT, "the editor was lost");
        return WL_FAILED(loss->why);
    }
    loss->had_letters = cx->scratch->len > 0;
    loss->check =
        (struct wl_text_check){true, .wants_redraw = loss->had_letters && wl_can_redraw(cx)};
    loss->is_checking = true;
    return WL_AGAIN;
}

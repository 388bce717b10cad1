#include "steps/text_check.h"

/* An editor may take a second to act on a lone Escape, and a clock as long to show that it is one.
 */
#define LAST_LOOK_NS (1100 * WL_MS)

enum {
    ATTEMPTS_MAX = 3,
    DAMAGED_ROWS_MAX = 3, /* by one lost byte, if it was part of a move */
};

static unsigned gravity(enum wl_text_state state)
{
    static const unsigned ranks[WL_TEXT_STATE_COUNT] = {[WL_TEXT_UNCHANGED] = 0,
                                                        [WL_TEXT_NOT_SEEN] = 1,
                                                        [WL_TEXT_LETTERS_LEFT] = 2,
                                                        [WL_TEXT_CHANGED] = 3};
    return ranks[state];
}

void wl_note_text(const struct wl_context *cx, enum wl_text_state state)
{
    if (gravity(state) > gravity(cx->editor->text))
        cx->editor->text = state;
    wl_emit_message(cx->channel, WL_EVENT_META, WL_META_TEXT, "%s",
                    wl_text_state_name(cx->editor->text));
}

void wl_tell_of_leftovers(const struct wl_context *cx, enum wl_text_state state, const char *why)
{
    wl_note_text(cx, state);
    wl_emit_warning(cx->channel, "leftover",
                    "%s, so typed letters may remain in the editor's buffer", why);
}

void wl_take_page(const struct wl_context *cx)
{
    wl_page_take(cx->page, cx->activity->is_full_screen && !wl_screen_unseen(cx) &&
                               !wl_draws_outside(cx->activity));
    cx->page->has_new_rows = false;
}

static struct wl_step go(struct wl_text_check *check, const struct wl_context *cx, unsigned state)
{
    check->state = state;
    check->since = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

static struct wl_page_difference compare(const struct wl_text_check *check,
                                         const struct wl_context *cx)
{
    /* A redraw may put the caret's line in the middle of the screen. */
    const enum wl_page_leeway leeway =
        check->leeway == WL_PAGE_IN_PLACE ? WL_PAGE_SAME_LINE : check->leeway;
    struct wl_page *page = cx->page;
    /* Printed text can spill onto the screen, and only a redraw takes it off again. */
    const bool may_be_scribbled = cx->receiver->text_ns > cx->editor->page_ns && !wl_can_redraw(cx);
    const struct wl_page_difference difference = wl_page_compare(page, leeway);
    /* A line of wirelag's own above the caret's looks as if the text had only scrolled. */
    struct wl_scratch *scratch = cx->scratch;
    if (difference.rows == 0 && page->has_every_row && scratch->len >= WL_MARKER_LEN &&
        wl_scratch_follow(scratch, WL_MARKER_LEN) && !wl_page_has_row(page, scratch->at.row))
        return (struct wl_page_difference){1, scratch->at.row, .was = page->caret.row};
    /* So does a line break in the top row. Ctrl-L is one bit away from Enter, and no redraw moves
     * that row down by just one. */
    const bool has_sunk = leeway == WL_PAGE_SAME_LINE && page->has_every_row &&
                          !wl_row_in_body(cx->view, page->caret.row - 1) &&
                          wl_caret(cx->view).row == page->caret.row + 1;
    if (difference.rows == 0 && has_sunk)
        return wl_page_compare(page, WL_PAGE_IN_PLACE);
    if (difference.rows == 0 || !(may_be_scribbled || wl_draws_outside(cx->activity)))
        return difference;
    struct wl_page one_row = *page;
    one_row.has_every_row = false;
    return wl_page_compare(&one_row, leeway);
}

static struct wl_step accept(struct wl_text_check *check, const struct wl_context *cx)
{
    const bool has_new_rows = cx->page->has_new_rows && !check->redraw.is_fresh;
    wl_take_page(cx);
    cx->page->has_new_rows = has_new_rows;
    wl_scratch_clear(cx->scratch);
    wl_keyboard_limit_shown(cx->keyboard, 0);
    if (check->stays_out || check->attempts == 0)
        return WL_DONE;
    return go(check, cx, WL_CHECK_RESUMING);
}

static bool has_only_letters_left(const struct wl_context *cx, struct wl_page_difference difference)
{
    return cx->scratch->len > 0 && difference.rows == 1 &&
           wl_page_only_gained(cx->page, difference, cx->scratch->at.column);
}

/* Rows that came into view with a damaged answer differ from a fresh screen too. That is the
 * likelier story if no key has been sent since, or the last one did move the caret as it should, or
 * the rows are few and away from the caret, where keys act. */
static bool page_was_damaged(const struct wl_text_check *check, const struct wl_context *cx,
                             struct wl_page_difference difference)
{
    const enum wl_page_leeway way =
        difference.lines_down > 0 ? WL_PAGE_GOING_DOWN : WL_PAGE_GOING_UP;
    const bool has_moved = difference.lines_down != 0 && way == check->leeway &&
                           difference.rows < difference.same_rows;
    const bool is_elsewhere = difference.rows <= DAMAGED_ROWS_MAX &&
                              difference.was != cx->page->caret.row &&
                              difference.row != wl_caret(cx->view).row;
    /* Letters, a garbled move or a garbled request to redraw may have changed the caret's row. */
    const bool may_have_typed =
        (check->attempts > 1 || !check->wants_redraw || cx->scratch->len > 0) &&
        difference.row == wl_caret(cx->view).row;
    return cx->page->has_new_rows && check->redraw.is_fresh && !may_have_typed &&
           (check->wants_redraw || has_moved || is_elsewhere);
}

static struct wl_step report(struct wl_text_check *check, const struct wl_context *cx,
                             struct wl_page_difference difference)
{
    char was[WL_ROW_TEXT_SIZE];
    char now[WL_ROW_TEXT_SIZE];
    wl_page_quote(cx->page, difference.was, was);
    wl_quote_row(cx->screen, difference.row, now);
    /* What no longer draws its screen when asked may be a shell, whose prompt has joined the row.
     */
    const bool is_editor = check->redraw.is_fresh || !wl_can_redraw(cx);
    if (is_editor && has_only_letters_left(cx, difference)) {
        wl_note_text(cx, WL_TEXT_LETTERS_LEFT);
        wl_emit_warning(cx->channel, "leftover",
                        "some typed letters could not be erased safely, and remain in the editor's "
                        "buffer: row %d now reads \"%s\"",
                        difference.row + 1, now);
        return accept(check, cx);
    }
    const bool is_sure = check->redraw.is_fresh;
    wl_emit_warning(cx->channel, "changed", "%s: row %d read \"%s\" and now reads \"%s\"",
                    is_sure ? "the text has changed; the editor's undo may bring it back"
                            : "the screen is not as it was, and the editor has not drawn it again, "
                              "so look at the text",
                    difference.was + 1, was, now);
    wl_note_text(cx, is_sure ? WL_TEXT_CHANGED : WL_TEXT_NOT_SEEN);
    wl_scratch_clear(cx->scratch);
    cx->page->is_taken = false;
    return WL_FAILED(is_sure ? "stopped, because the text has changed"
                             : "stopped, because the text may have changed");
}

static struct wl_step start_redraw(struct wl_text_check *check, const struct wl_context *cx)
{
    if (check->attempts++ > 0)
        wl_receiver_mend(cx->receiver, WL_DRAWN_RECOVER_ALL);
    check->redraw = (struct wl_redraw){0};
    return go(check, cx, WL_CHECK_REDRAWING);
}

static struct wl_step send_home(struct wl_text_check *check, const struct wl_context *cx)
{
    const struct wl_key key = wl_setup_key(cx);
    check->home = wl_press_edit_key(cx->keyboard, &key, WL_EDIT_KEY_HOME);
    return go(check, cx, WL_CHECK_HOMING);
}

static struct wl_step judge(struct wl_text_check *check, const struct wl_context *cx)
{
    const struct wl_page_difference difference = compare(check, cx);
    if (difference.rows == 0 || page_was_damaged(check, cx, difference))
        return accept(check, cx);
    const bool is_plain =
        has_only_letters_left(cx, difference) && (check->redraw.is_fresh || !wl_can_redraw(cx));
    if (is_plain || check->attempts == ATTEMPTS_MAX)
        return report(check, cx, difference);
    if (check->state == WL_CHECK_REDRAWING && check->attempts == 1 && cx->keyboard->has_walked)
        return send_home(check, cx);
    wl_key_log_listen(cx->log);
    return go(check, cx, WL_CHECK_SETTLING);
}

static struct wl_step settle(struct wl_text_check *check, const struct wl_context *cx)
{
    WL_AWAIT(wl_wait_drawn(cx, check->since));
    if (compare(check, cx).rows == 0)
        return accept(check, cx);
    if (check->attempts + 1 == ATTEMPTS_MAX)
        WL_AWAIT(wl_until(cx, wl_started_ns(cx->channel, check->since) + LAST_LOOK_NS));
    /* Noise is how a reset looks on the line, and the editor then paints again by itself. */
    if (check->attempts == 0 && cx->goal == WL_COMMAND_MEASURE &&
        cx->activity->noise_ns > cx->keyboard->trusted_ns && !wl_board_restarted(cx))
        WL_AWAIT(wl_until(cx, wl_started_ns(cx->channel, check->since) + WL_BOOT_NS));
    if (check->attempts == 0 && cx->keyboard->has_track &&
        (wl_board_has_spoken(cx) || wl_board_restarted(cx)))
        return WL_EDITOR_LOST("the board printed a message in place of an answer");
    return start_redraw(check, cx);
}

struct wl_step wl_check_text(struct wl_text_check *check, const struct wl_context *cx)
{
    switch (check->state) {
    case WL_CHECK_START:
        wl_key_log_count_span(cx->log, false, 0);
        if (check->wants_redraw)
            return start_redraw(check, cx);
        return compare(check, cx).rows == 0 ? accept(check, cx) : go(check, cx, WL_CHECK_SETTLING);
    case WL_CHECK_SETTLING:
        return settle(check, cx);
    case WL_CHECK_REDRAWING:
        WL_AWAIT(wl_redraw_and_stay_out(&check->redraw, cx));
        return judge(check, cx);
    case WL_CHECK_HOMING:
        WL_AWAIT(wl_wait_drawn(cx, check->since));
        wl_key_resolve(cx->log, check->home, WL_OUTCOME_UNKNOWN, WL_REASON_NO_EFFECT);
        return judge(check, cx);
    default:
        WL_AWAIT(wl_redraw_and_resume(&check->redraw, cx));
        cx->page->caret = wl_caret(cx->view);
        wl_keyboard_trust(cx->keyboard);
        wl_key_log_listen(cx->log);
        return WL_DONE;
    }
}

struct wl_step wl_refresh_page(struct wl_text_check *check, const struct wl_context *cx)
{
    if (check->state == WL_CHECK_START)
        check->wants_redraw = cx->page->has_new_rows && wl_can_redraw(cx);
    return wl_check_text(check, cx);
}

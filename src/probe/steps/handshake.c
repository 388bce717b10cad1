#include "steps/handshake.h"

/* A tail that follows each key late shows only in pauses as long as this. */
#define SEQUEL_PAUSE_NS (250 * WL_MS)
#define PROMPT_PATIENCE_NS (30 * WL_S) /* for somebody to press the reset button */

enum {
    ATTEMPTS_MIN = 3,
    STARTS_MAX = 2, /* a board that has just booted may lose the first keys */
    PLAIN_ATTEMPTS_MAX = 2,
    PAINT_BYTES = 200, /* more than an answer to one letter in the wrong mode */
    ROOM_MIN = 9,      /* letters behind the marker */
};

static struct wl_step go(struct wl_handshake *shake, const struct wl_context *cx, unsigned state)
{
    shake->state = state;
    shake->since = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

static bool is_wanted(const struct wl_context *cx)
{
    return cx->goal == WL_COMMAND_MEASURE || cx->goal == WL_COMMAND_KNOB;
}

static struct wl_step run_script(struct wl_handshake *shake, const struct wl_context *cx,
                                 const struct wl_keys *keys)
{
    shake->enter =
        (struct wl_script){*keys, .author = cx->profile->own_enter ? WL_BY_USER : WL_BY_WIRELAG};
    return go(shake, cx, WL_SHAKE_ENTER);
}

/* Whether to leave `enter` out, which could do harm in an editor without modes. A board that
 * printed or painted during the last attempt may have been starting, and gets a second try. */
static bool goes_plain(const struct wl_handshake *shake, const struct wl_context *cx)
{
    if (!cx->profile->detect || cx->editor->ever_proved)
        return cx->editor->is_modeless;
    const bool was_starting = cx->receiver->text_ns > shake->attempt_ns ||
                              cx->receiver->intake.total_bytes > shake->attempt_bytes + PAINT_BYTES;
    return shake->attempts == 0 || (was_starting && shake->plain_attempts < PLAIN_ATTEMPTS_MAX);
}

static bool is_booting(const struct wl_handshake *shake, const struct wl_context *cx)
{
    return cx->receiver->unfamiliar_ns > shake->attempt_ns;
}

static void take_page_as_found(const struct wl_context *cx)
{
    wl_take_page(cx);
    cx->editor->page_ns = wl_now(cx);
}

/* An editor that has started since is no longer the one that was found. Until one has painted its
 * screen the old page holds, as the message may have been a crash to a shell. */
static void follow_restart(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_page *page = cx->page;
    shake->may_have_restarted |= is_booting(shake, cx) || !page->is_taken;
    if (!shake->may_have_restarted)
        return;
    page->is_taken &= page->has_every_row;
    if (wl_repainted_since(cx->activity, wl_max_ns(shake->attempt_ns, cx->receiver->text_ns - 1))) {
        take_page_as_found(cx);
        shake->may_have_restarted = false;
    }
}

static struct wl_step start_editor(struct wl_handshake *shake, const struct wl_context *cx)
{
    if (shake->starts++ == STARTS_MAX)
        return WL_FAILED(
            "the profile's `start` keys lead back to the prompt, and not to an editor");
    shake->enter = (struct wl_script){cx->profile->start, .author = WL_BY_USER};
    shake->attempt_ns = wl_now(cx);
    cx->editor->is_entered = false;
    wl_emit_link(cx->channel, WL_LINK_EVENT_HANDSHAKE, "at the prompt, so starting the editor");
    return go(shake, cx, WL_SHAKE_START);
}

/* Enter would bring the prompt back, but it would also run whatever stands on its line. */
static struct wl_step await_prompt(struct wl_handshake *shake, const struct wl_context *cx)
{
    if (!is_wanted(cx))
        return WL_DONE;
    if (wl_is_at_start_prompt(cx)) {
        WL_AWAIT(wl_wait_drawn(cx, shake->since));
        return start_editor(shake, cx);
    }
    if (!shake->has_asked_for_reset)
        wl_emit_warning(
            cx->channel, "start",
            "the board is at a prompt, but has not shown the profile's `start-at`; reset it now");
    shake->has_asked_for_reset = true;
    WL_AWAIT(wl_until(cx, wl_started_ns(cx->channel, shake->since) + PROMPT_PATIENCE_NS));
    return WL_FAILED(
        "the prompt of the profile's `start-at` has not appeared, so the editor was not started");
}

/* An editor may take long to load, and a letter that was sent meanwhile would reach it blindly. */
static struct wl_step await_editor(struct wl_handshake *shake, const struct wl_context *cx)
{
    WL_AWAIT(wl_run_script(&shake->enter, cx));
    const bool has_painted = wl_repainted_since(cx->activity, shake->attempt_ns);
    if (!has_painted && !wl_is_at_start_prompt(cx) && is_wanted(cx))
        WL_AWAIT(wl_until(cx, wl_started_ns(cx->channel, shake->enter.sent) + WL_BOOT_NS));
    WL_AWAIT(wl_wait_drawn(cx, shake->enter.sent));
    shake->attempts = 0;
    return go(shake, cx, WL_SHAKE_SETTLE);
}

static struct wl_step start_attempt(struct wl_handshake *shake, const struct wl_context *cx)
{
    if (wl_is_at_start_prompt(cx))
        return start_editor(shake, cx);
    const struct wl_keys none = {0};
    shake->is_plain = goes_plain(shake, cx);
    shake->plain_attempts = shake->is_plain ? shake->plain_attempts + 1 : 0;
    cx->editor->is_entered |= !shake->is_plain;
    if (shake->attempts > 0) {
        /* What a board has not taken by now is not worth its taking later. */
        cx->channel->outbox_len = 0;
        wl_receiver_mend(cx->receiver, WL_DRAWN_RECOVER_ALL);
    }
    if (shake->attempts > 0)
        follow_restart(shake, cx);
    shake->attempt_ns = wl_now(cx);
    shake->attempt_bytes = cx->receiver->intake.total_bytes;
    shake->attempts++;
    return run_script(shake, cx, shake->is_plain ? &none : &cx->profile->enter);
}

static struct wl_step attempt_failed(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    /* Letters that are in the text cannot be erased now, and another attempt would add to them. */
    const bool has_letters = scratch->len > 0 && shake->marker.has_drawn &&
                             !is_booting(shake, cx) && wl_scratch_follow(scratch, scratch->len);
    const bool is_mid_run = cx->editor->ever_proved && cx->goal != WL_COMMAND_KNOB;
    const bool may_go_on =
        wl_now(cx) < shake->give_up_ns || (shake->attempts < ATTEMPTS_MIN && !is_mid_run);
    shake->evidence.letters_have_shown |= scratch->len > 0;
    if (!has_letters)
        wl_scratch_clear(scratch);
    if (!has_letters && !is_wanted(cx))
        return WL_DONE;
    if (!has_letters && may_go_on)
        return start_attempt(shake, cx);
    return WL_FAILED(wl_line_fault(&shake->evidence, cx, shake->why, sizeof shake->why));
}

static struct wl_step succeed(struct wl_handshake *shake, const struct wl_context *cx)
{
    const bool is_at_other_prompt =
        cx->profile->start.len > 0 && !cx->activity->is_full_screen && shake->starts == 0;
    if (is_at_other_prompt && !cx->editor->ever_proved)
        return go(shake, cx, WL_SHAKE_AWAIT_PROMPT);
    cx->editor->is_inserting = cx->editor->ever_proved = true;
    if (!cx->profile->screen)
        return WL_DONE;
    const bool is_as_found = cx->page->is_taken && cx->page->has_every_row &&
                             wl_page_compare(cx->page, WL_PAGE_IN_PLACE).rows == 0;
    take_page_as_found(cx);
    cx->page->has_new_rows = !is_as_found;
    wl_keyboard_trust(cx->keyboard);
    wl_emit_link(cx->channel, WL_LINK_EVENT_HANDSHAKE, "%s, typing at row %d, column %d",
                 cx->editor->is_modeless ? "letters show as they are" : "in insert mode",
                 shake->at.row + 1, shake->at.column + 1);
    return WL_DONE;
}

static struct wl_step start_marker(struct wl_handshake *shake, const struct wl_context *cx)
{
    const struct wl_position caret = wl_caret(cx->view);
    const struct wl_keys *home = &cx->profile->keys[WL_EDIT_KEY_HOME];
    /* A cursor in the last row may only be parked there, and unasked drawing takes it anywhere. */
    shake->is_crowded |=
        !cx->activity->is_restless &&
        wl_now(cx) >= cx->receiver->intake.last_ns + cx->config->quiet_ns &&
        caret.row + 1 < cx->config->rows &&
        caret.column + WL_MARKER_LEN + ROOM_MIN + WL_EDGE_COLUMNS > cx->config->columns;
    /* Until it has erased, nothing says that an unknown vi has cursor keys in insert mode. */
    const bool may_home = wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_HOME) &&
                          (shake->is_plain || !cx->profile->detect || cx->editor->has_erased);
    if (shake->is_crowded && !shake->has_homed && may_home && is_wanted(cx)) {
        shake->has_homed = true;
        return run_script(shake, cx, home);
    }
    /* The keys of `enter` may have been taken for text, and only a marker finds them. */
    if (!is_wanted(cx) && (shake->is_plain || !cx->profile->detect))
        return WL_DONE;
    const bool listens = !cx->editor->ever_proved && cx->config->watch_ns > 0;
    shake->marker = (struct wl_marker){
        shake->origin, .is_trial = true,
        .pause_ns = listens ? wl_min_ns(SEQUEL_PAUSE_NS, cx->config->watch_ns) : 0};
    return go(shake, cx, WL_SHAKE_MARK);
}

/* The origin follows the cursor, unless that has only moved on by keys that were taken for text. */
static void follow_origin(struct wl_handshake *shake, const struct wl_context *cx)
{
    const struct wl_position caret = wl_caret(cx->view);
    const int moved = caret.column - shake->origin.at.column;
    size_t sent = 0;
    while (shake->origin.sent[sent] != '\0')
        sent++;
    const bool ends_in_key = moved > 0 && sent > 0 &&
                             wl_row_cells(cx->screen, caret.row)[caret.column - 1].code ==
                                 (uint8_t)shake->origin.sent[sent - 1];
    if (!ends_in_key &&
        (caret.row != shake->origin.at.row || moved != 0 || sent > WL_STRAYS_MAX / 2))
        wl_origin_note(&shake->origin, cx);
}

static struct wl_step send_enter(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_script *script = &shake->enter;
    const size_t sent_len = script->sent_len;
    const struct wl_origin origin = shake->origin;
    follow_origin(shake, cx);
    const struct wl_step step = wl_run_script(script, cx);
    if (script->sent_len == sent_len)
        shake->origin = origin;
    wl_origin_add_sent(&shake->origin, script->keys.bytes + sent_len, script->sent_len - sent_len);
    const bool is_silent = cx->receiver->intake.total_bytes == shake->attempt_bytes;
    if (step.kind == WL_STEP_FAILED && is_silent)
        return attempt_failed(shake, cx);
    return step.kind == WL_STEP_DONE ? start_marker(shake, cx) : step;
}

static struct wl_step type_marker(struct wl_handshake *shake, const struct wl_context *cx)
{
    WL_AWAIT(wl_type_marker(&shake->marker, cx));
    shake->origin = shake->marker.origin;
    if (!shake->marker.is_in)
        return attempt_failed(shake, cx);
    const struct wl_scratch *scratch = cx->scratch;
    /* The `i` of `enter` was taken for text, so there are no modes after all. */
    const bool took_enter =
        scratch->len > WL_MARKER_LEN && scratch->text[scratch->len - WL_MARKER_LEN - 1] == 'i';
    cx->editor->is_modeless = cx->profile->detect && (shake->is_plain || took_enter);
    cx->editor->is_entered &= !cx->editor->is_modeless;
    shake->at = scratch->at;
    shake->is_crowded = wl_scratch_room(scratch) + scratch->len < ROOM_MIN + WL_MARKER_LEN;
    shake->eraser = (struct wl_eraser){0};
    return go(shake, cx, WL_SHAKE_ERASE);
}

/* If an editor pauses in the middle of a screen, the rows around the pause look like log lines. */
static bool may_lack_rows(const struct wl_context *cx)
{
    const int64_t wiped_ns = cx->activity->wiped_ns;
    const int64_t text_ns = cx->receiver->unfamiliar_ns;
    return cx->activity->is_full_screen && text_ns > wiped_ns &&
           text_ns < wiped_ns + wl_paint_ns(cx) + WL_REPAINT_PAUSE_NS;
}

static struct wl_step after_check(struct wl_handshake *shake, const struct wl_context *cx)
{
    wl_origin_note(&shake->origin, cx);
    if (shake->is_crowded && !shake->has_homed &&
        wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_HOME))
        return start_marker(shake, cx);
    if (shake->is_crowded)
        return WL_FAILED("the cursor is too near the right edge to type there, and Home does not "
                         "move it; go to a shorter line, or give the board's real --size");
    const bool needs_screen = wl_workload_ops(cx->progress->block.workload)->needs_whole_screen;
    cx->editor->knows_redraw |= needs_screen && wl_screen_unseen(cx) && !shake->has_redrawn;
    shake->at = cx->editor->knows_redraw ? wl_caret(cx->view) : shake->at;
    const bool wants_screen = wl_screen_unseen(cx) || may_lack_rows(cx);
    if (!wants_screen || !wl_can_redraw(cx) || !is_wanted(cx) || shake->has_redrawn)
        return succeed(shake, cx);
    shake->redraw = (struct wl_redraw){0};
    return go(shake, cx, WL_SHAKE_REDRAW);
}

/* Only the marker's row is held against the screen as it was found: a welcome text may have gone
 * from the others, and the first keys may have moved the view. */
static struct wl_step check_row(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_page *page = cx->page;
    const uint16_t row = cx->scratch->at.row;
    if (shake->may_have_restarted && wl_repainted_since(cx->activity, cx->receiver->text_ns - 1))
        page->is_taken = false;
    if (cx->scratch->len > 0 && !page->is_taken) {
        wl_note_text(cx, WL_TEXT_LETTERS_LEFT);
        wl_emit_warning(
            cx->channel, "leftover",
            "some typed letters could not be erased safely, and remain in the editor's buffer");
        wl_scratch_clear(cx->scratch);
    }
    if (!page->is_taken ||
        (cx->scratch->len == 0 && (wl_page_has_row(page, row) || shake->has_homed)))
        return after_check(shake, cx);
    page->has_every_row = false;
    if (cx->activity->is_full_screen)
        page->caret.row = row;
    shake->check = (struct wl_text_check){0};
    return go(shake, cx, WL_SHAKE_CHECK);
}

/* Where the erase key leaves letters on the screen, new ones could not be seen to arrive. They go
 * with Escape, and in the vi family a command erases instead. */
static struct wl_step erase_by_command(struct wl_handshake *shake, const struct wl_context *cx)
{
    WL_AWAIT(wl_redraw_and_resume(&shake->redraw, cx));
    cx->editor->erase_only_moves = false;
    if (!cx->profile->detect || cx->editor->is_modeless || !shake->redraw.is_fresh)
        return WL_FAILED(
            "erased letters stay on this editor's screen, so new ones cannot be seen to "
            "arrive; use --profile nvi, or vim for Vim");
    wl_keyboard_erase_by_command(cx->keyboard);
    /* A vi as old as that takes a cursor key that it does not know for Escape, and the O behind it
     * opens a line. */
    wl_keyboard_forget_edit_keys(cx->keyboard);
    return check_row(shake, cx);
}

/* Later on the screen may be out of date, unless the editor has just painted it. */
static bool is_screen_current(const struct wl_context *cx)
{
    if (may_lack_rows(cx))
        return false;
    if (cx->editor->ever_proved)
        return wl_repainted_since(cx->activity, cx->keyboard->trusted_ns);
    return cx->activity->is_full_screen ? wl_screen_painted(cx->screen)
                                        : wl_screen_cursor(cx->screen).column > 0;
}

/* The first bytes were the middle of a row, and nothing says where that stands. */
static bool has_joined_mid_screen(const struct wl_context *cx)
{
    const struct wl_activity *activity = cx->activity;
    return !cx->editor->ever_proved && !cx->config->speaks_first && activity->is_full_screen &&
           activity->wiped_ns == 0 && activity->first_byte >= ' ';
}

static struct wl_step settle(struct wl_handshake *shake, const struct wl_context *cx)
{
    if (!is_wanted(cx))
        return WL_DONE;
    const int64_t start_ns = wl_started_ns(cx->channel, shake->since);
    wl_receiver_listen(cx->receiver, true);
    WL_AWAIT(cx->editor->ever_proved ? wl_until_silent(cx, start_ns, 0, start_ns + WL_S)
                                     : wl_wait_first_paint(cx, start_ns));
    wl_keyboard_start(cx->keyboard);
    if (!cx->profile->screen)
        return succeed(shake, cx);
    wl_activity_forget_first_paint(cx->activity);
    wl_receiver_mend(cx->receiver, has_joined_mid_screen(cx) ? WL_DRAWN_CLEAR : WL_DRAWN_RECOVER);
    shake->evidence.bytes_before_keys = cx->receiver->intake.total_bytes;
    wl_origin_note(&shake->origin, cx);
    cx->page->is_taken = false;
    if (is_screen_current(cx))
        take_page_as_found(cx);
    wl_keyboard_trust(cx->keyboard);
    if (wl_shows_typed_command(cx))
        return WL_FAILED("a command stands on the editor's : line, and Escape might run it; finish "
                         "it or erase it first");
    if (!wl_needs_opening(cx) || wl_is_at_start_prompt(cx))
        return start_attempt(shake, cx);
    shake->opening = (struct wl_opening){0};
    return go(shake, cx, WL_SHAKE_OPEN);
}

/* It may have been typed, or have opened a prompt or begun a selection. */
static struct wl_step give_up_on_redraw(struct wl_handshake *shake, const struct wl_context *cx)
{
    const struct wl_position caret = wl_caret(cx->view);
    const bool was_typed = caret.row == shake->at.row && caret.column > shake->at.column;
    cx->editor->knows_redraw = false;
    shake->has_redrawn = true;
    if (cx->activity->foreground_ns < shake->redraw.asked_ns)
        return succeed(shake, cx);
    if (was_typed) {
        wl_keyboard_count_marker(cx->keyboard, 1);
        wl_press_erase(cx->keyboard, NULL);
    }
    wl_note_text(cx, WL_TEXT_NOT_SEEN);
    return WL_FAILED(
        "Ctrl-L has not made the editor draw its screen, but has done something else, so look at "
        "it; then restart the editor while wirelag listens, or set `redraw` in a profile");
}

/* The page is taken before `resume`, which would be text to an editor that has no modes after all.
 */
static struct wl_step see_screen(struct wl_handshake *shake, const struct wl_context *cx)
{
    WL_AWAIT(wl_redraw_and_stay_out(&shake->redraw, cx));
    if (cx->editor->is_modeless && !shake->redraw.is_fresh)
        return give_up_on_redraw(shake, cx);
    if (shake->redraw.state == WL_REDRAW_DRAWN)
        wl_take_page(cx);
    WL_AWAIT(wl_redraw_and_resume(&shake->redraw, cx));
    shake->has_redrawn = true;
    shake->check = (struct wl_text_check){0};
    return go(shake, cx, WL_SHAKE_CHECK);
}

void wl_handshake_start(struct wl_handshake *shake, const struct wl_context *cx,
                        int64_t patience_ns)
{
    *shake = (struct wl_handshake){.since = wl_timer_start(cx->channel)};
    shake->give_up_ns = patience_ns == WL_NEVER ? WL_NEVER : wl_now(cx) + patience_ns;
    if (cx->editor->ever_proved)
        shake->evidence.before = cx->receiver->counts;
}

struct wl_step wl_handshake(struct wl_handshake *shake, const struct wl_context *cx)
{
    switch (shake->state) {
    case WL_SHAKE_SETTLE:
        return settle(shake, cx);
    case WL_SHAKE_AWAIT_PROMPT:
        return await_prompt(shake, cx);
    case WL_SHAKE_START:
        return await_editor(shake, cx);
    case WL_SHAKE_OPEN:
        WL_AWAIT(wl_open(&shake->opening, cx));
        /* An editor that has just been started may have drawn its file only now. */
        if (cx->config->speaks_first && cx->keyboard->shown_count == 0 && is_screen_current(cx))
            take_page_as_found(cx);
        wl_origin_note(&shake->origin, cx);
        /* On a slow board, the rest of that key may show only now, in front of the marker. */
        if (cx->profile->detect)
            wl_origin_add_sent(&shake->origin, (const uint8_t *)"[H", 2);
        return start_attempt(shake, cx);
    case WL_SHAKE_ENTER:
        return send_enter(shake, cx);
    case WL_SHAKE_MARK:
        return type_marker(shake, cx);
    case WL_SHAKE_ERASE:
        WL_AWAIT(wl_erase(&shake->eraser, cx));
        if (!cx->editor->erase_only_moves)
            return check_row(shake, cx);
        shake->redraw = (struct wl_redraw){0};
        return go(shake, cx, WL_SHAKE_WIPE);
    case WL_SHAKE_WIPE:
        return erase_by_command(shake, cx);
    case WL_SHAKE_CHECK:
        WL_AWAIT(wl_check_text(&shake->check, cx));
        return after_check(shake, cx);
    default:
        return see_screen(shake, cx);
    }
}

#include "steps/line_edits.h"

#include "steps/letters.h"

enum {
    RUN_KEYS = 10,     /* of one kind, before the text is taken back and checked */
    LONG_KEYS = 20,    /* past the right edge */
    TRIAL_LETTERS = 2, /* past it, which show what the editor does there */
};

static struct wl_step go(struct wl_line_edit *edit, unsigned state)
{
    edit->state = state;
    return WL_AGAIN;
}

static struct wl_step start_timed_key(struct wl_line_edit *edit, const struct wl_context *cx)
{
    edit->keys++;
    wl_pause_start(&edit->pause, cx);
    return go(edit, WL_LINE_PAUSE);
}

static struct wl_step send_letter(struct wl_line_edit *edit, const struct wl_context *cx,
                                  struct wl_key key, uint8_t letter)
{
    edit->before = wl_picture_take(cx->view);
    cx->receiver->demux.text_awaited = cx->scratch->sprawls;
    if (letter == 0 || !wl_flight_send(cx->flight, key, NULL, letter))
        return WL_EDITOR_LOST("several keys in a row did not appear");
    wl_count_key(cx, &key);
    edit->timed =
        key.role != WL_KEY_SETUP && cx->flight->count == 1 ? cx->flight->letters[0].key : NULL;
    edit->pause.follows_sample = key.role != WL_KEY_SETUP;
    return go(edit, WL_LINE_LETTER);
}

static struct wl_step pause_and_type(struct wl_line_edit *edit, const struct wl_context *cx,
                                     enum wl_workload kind)
{
    WL_AWAIT(wl_pause(&edit->pause, cx));
    struct wl_key key = wl_timed_key(cx, kind, edit->pause.due_ns);
    key.effect.kind = WL_EFFECT_CHANGE;
    return send_letter(edit, cx, key, wl_letters_spare(cx));
}

static struct wl_step await_letter(struct wl_line_edit *edit, const struct wl_context *cx)
{
    WL_AWAIT(wl_await_letters(&edit->typing, cx));
    if (edit->timed != NULL && edit->typing.went_well)
        wl_learn_response(cx, edit->timed, cx->flight->frame_ns, cx->flight->shown_ns);
    /* The next letter would be timed by its whole response, which could be this one's late answer.
     */
    return go(edit, cx->flight->count > 0 ? WL_LINE_CLEAR_UP : WL_LINE_PLAN);
}

static struct wl_step follow_letter(struct wl_line_edit *edit, const struct wl_context *cx,
                                    enum wl_workload kind)
{
    if (edit->state == WL_LINE_PAUSE)
        return pause_and_type(edit, cx, kind);
    if (edit->state == WL_LINE_LETTER)
        return await_letter(edit, cx);
    edit->pause.follows_sample = false;
    WL_AWAIT(wl_clear_up(&edit->typing, cx));
    return go(edit, WL_LINE_PLAN);
}

struct wl_step wl_time_letters(struct wl_line_edit *edit, const struct wl_context *cx,
                               enum wl_workload kind, uint64_t wanted)
{
    if (edit->state != WL_LINE_PLAN)
        return follow_letter(edit, cx, kind);
    const struct wl_picture now = wl_picture_take(cx->view);
    const size_t pushed_len = now.lens[cx->scratch->at.row] + 1U;
    const bool has_room =
        wl_scratch_room(cx->scratch) > 0 &&
        (!cx->activity->is_full_screen || pushed_len + WL_EDGE_COLUMNS <= cx->config->columns);
    return wanted == 0 || edit->keys == RUN_KEYS || !has_room ? WL_DONE : start_timed_key(edit, cx);
}

/* How many characters of the text lie at or past the last column. */
static int len_past_edge(const struct wl_context *cx)
{
    return cx->scratch->at.column + (int)cx->scratch->len + 1 - cx->config->columns;
}

/* An editor that wraps by itself has moved the last word down, and left the row shorter. */
static bool has_wrapped_word(const struct wl_line_edit *edit, const struct wl_context *cx)
{
    const struct wl_picture now = wl_picture_take(cx->view);
    const uint16_t row = cx->scratch->at.row;
    return now.caret.row > row && edit->before.caret.row == row &&
           now.lens[row] + 1 < edit->before.lens[row];
}

static bool row_is_ascii(const struct wl_context *cx)
{
    const struct wl_cell *cells = wl_row_cells(cx->screen, cx->scratch->at.row);
    for (uint16_t x = 0; x < cx->scratch->at.column; x++)
        if (wl_text_code(cells[x].code) > 0x7f)
            return false;
    return true;
}

static bool has_stuck_at_edge(const struct wl_line_edit *edit, const struct wl_context *cx)
{
    const struct wl_position caret = wl_caret(cx->view);
    const bool row_has_stood =
        wl_screen_shows(cx->screen, cx->scratch->at, cx->scratch->text, WL_MARKER_LEN);
    return wl_same_place(caret, edit->before.caret) && row_has_stood && len_past_edge(cx) > 0;
}

/* There a letter may not show at all, so it counts as typed once the editor has had time to answer.
 */
static struct wl_step await_trial_letter(struct wl_line_edit *edit, const struct wl_context *cx)
{
    struct wl_flight *flight = cx->flight;
    if (wl_receiver_just_looked(cx->receiver))
        wl_flight_look(flight);
    if (flight->count > 0) {
        const bool is_answered = cx->activity->foreground_ns > flight->letters[0].key->sent_ns;
        WL_AWAIT(is_answered ? wl_wait_drawn(cx, flight->progress)
                             : wl_until(cx, wl_deadline_ns(cx, flight->progress)));
        wl_flight_look(flight);
    }
    if (flight->count > 0) {
        const bool is_at_edge = wl_caret(cx->view).column + WL_EDGE_COLUMNS >= cx->config->columns;
        if (!is_at_edge)
            return go(edit, WL_LINE_CLEAR_UP);
        wl_flight_take_unseen(flight);
        edit->stuck_letters = TRIAL_LETTERS;
        return go(edit, WL_LINE_PLAN);
    }
    WL_AWAIT(wl_wait_over(cx, flight->shown_ns, wl_deadline_ns(cx, flight->progress)));
    edit->stuck_letters = has_stuck_at_edge(edit, cx) ? edit->stuck_letters + 1 : 0;
    wl_key_log_listen(cx->log);
    return go(edit, WL_LINE_PLAN);
}

/* The filling begins with a space. An editor that wraps by itself then breaks the line there, and
 * not within the user's words. */
struct wl_step wl_time_long_line(struct wl_line_edit *edit, const struct wl_context *cx,
                                 uint64_t wanted)
{
    struct wl_scratch *scratch = cx->scratch;
    const bool is_trial = len_past_edge(cx) >= -1 && len_past_edge(cx) <= TRIAL_LETTERS;
    if (edit->state == WL_LINE_LETTER && is_trial && edit->timed == NULL &&
        !edit->typing.is_recovering)
        return await_trial_letter(edit, cx);
    if (edit->state != WL_LINE_PLAN)
        return follow_letter(edit, cx, WL_WORKLOAD_LONG_LINE);
    /* The editor might break the line by itself. */
    if (cx->keyboard->erases_by_command)
        edit->obstacle = wl_why_no_enter(cx->keyboard);
    else if (!scratch->sprawls && !row_is_ascii(cx))
        edit->obstacle = "editors disagree on where a line with characters beyond ASCII reaches "
                         "the edge; put the cursor on a line without any";
    else if (scratch->sprawls && has_wrapped_word(edit, cx))
        edit->obstacle = "the editor breaks long lines by itself";
    else if (edit->stuck_letters >= TRIAL_LETTERS || wl_draws_outside(cx->activity))
        edit->obstacle =
            "the editor does not show what is typed past the right edge; if its screen "
            "is wider, give its --size";
    if (edit->obstacle != NULL || wanted == 0 || edit->keys == LONG_KEYS)
        return WL_DONE;
    if (len_past_edge(cx) >= TRIAL_LETTERS)
        return start_timed_key(edit, cx);
    const bool is_first = scratch->len == scratch->marker_len;
    scratch->sprawls |= !is_first;
    wl_key_log_count_span(cx->log, false, 0);
    return send_letter(edit, cx, wl_setup_key(cx), is_first ? ' ' : wl_letters_spare(cx));
}

struct wl_step wl_fill_past_edge(struct wl_line_edit *edit, const struct wl_context *cx)
{
    return wl_time_long_line(edit, cx,
                             len_past_edge(cx) < TRIAL_LETTERS && !wl_interrupted(cx) ? 1 : 0);
}

static struct wl_step await_enter(struct wl_line_edit *edit, const struct wl_context *cx)
{
    struct wl_press *press = &edit->press;
    WL_AWAIT(wl_press(press, cx));
    if (press->key == NULL) {
        edit->obstacle = wl_why_no_enter(cx->keyboard);
        return WL_DONE;
    }
    const bool has_broken = press->took_effect &&
                            wl_scratch_follow(cx->scratch, cx->scratch->len) &&
                            wl_caret(cx->view).row == cx->scratch->at.row + 1;
    wl_press_judge(press, cx, has_broken);
    edit->pause.follows_sample = press->pause.follows_sample;
    if (has_broken) {
        wl_keyboard_trust(cx->keyboard);
        return go(edit, WL_LINE_PLAN);
    }
    wl_press_blame(press, cx);
    edit->recovery = (struct wl_recovery){0};
    return go(edit, WL_LINE_CLEAR_UP);
}

static struct wl_step await_join(struct wl_line_edit *edit, const struct wl_context *cx)
{
    const struct wl_erase *erase = &edit->erase;
    WL_AWAIT(wl_erase_one(&edit->erase, cx));
    const bool is_sample = erase->was_sent && erase->key.role != WL_KEY_SETUP;
    if (is_sample)
        wl_count_key(cx, &erase->key);
    if (is_sample && erase->went_well)
        wl_learn_response(cx, &erase->key, cx->flight->frame_ns, cx->flight->shown_ns);
    edit->pause.follows_sample = is_sample && erase->went_well;
    wl_key_log_listen(cx->log);
    return erase->went_well ? go(edit, WL_LINE_PLAN) : WL_DONE;
}

struct wl_step wl_time_line_breaks(struct wl_line_edit *edit, const struct wl_context *cx,
                                   uint64_t enters_wanted, uint64_t joins_wanted)
{
    switch (edit->state) {
    case WL_LINE_PLAN:
        break;
    case WL_LINE_ENTER:
        return await_enter(edit, cx);
    case WL_LINE_PAUSE:
        WL_AWAIT(wl_pause(&edit->pause, cx));
        edit->erase =
            (struct wl_erase){.key = wl_timed_key(cx, WL_WORKLOAD_JOIN, edit->pause.due_ns)};
        return go(edit, WL_LINE_JOIN);
    case WL_LINE_JOIN:
        return await_join(edit, cx);
    default:
        return wl_recover(&edit->recovery, cx);
    }
    if (wl_scratch_is_broken(cx->scratch) && joins_wanted > 0) {
        cx->times->frames.joining = true;
        wl_pause_start(&edit->pause, cx);
        return go(edit, WL_LINE_PAUSE);
    }
    if (wl_scratch_is_broken(cx->scratch)) {
        edit->erase = (struct wl_erase){.key = wl_setup_key(cx)};
        return go(edit, WL_LINE_JOIN);
    }
    if ((enters_wanted == 0 && joins_wanted == 0) || edit->keys++ == 2 * RUN_KEYS)
        return WL_DONE;
    edit->press.pause.follows_sample = edit->pause.follows_sample;
    wl_press_start(&edit->press, cx, WL_EDIT_KEY_NEWLINE,
                   enters_wanted > 0 ? WL_WORKLOAD_ENTER : WL_WORKLOAD_COUNT);
    return go(edit, WL_LINE_ENTER);
}

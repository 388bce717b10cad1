#include "steps/opening.h"

#include <string.h>

#include "steps/press.h"
#include "steps/text_check.h"

/* Vim waits a second for the rest, and would take Home for the end of a pending command. */
#define LONE_ESCAPE_NS (1300 * WL_MS)

/* An Escape that draws more rows may have opened a menu, which another closes. */
enum { MENU_ROWS = 4 };

/* Only in the vi family does Escape move the cursor, so that `a` leads back. */
static bool enters_vi_by_escape(const struct wl_context *cx)
{
    const struct wl_keys *resume = &cx->profile->resume;
    return cx->profile->enter.bytes[0] == '\033' && resume->len == 1 && resume->bytes[0] == 'a';
}

bool wl_shows_typed_command(const struct wl_context *cx)
{
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const bool may_be_vi = cx->profile->detect ? !cx->editor->is_modeless : enters_vi_by_escape(cx);
    return may_be_vi && cx->activity->is_full_screen && cursor.row + 1 == cx->config->rows &&
           cursor.column > 1 && wl_row_cells(cx->screen, cursor.row)[0].code == ':';
}

bool wl_needs_opening(const struct wl_context *cx)
{
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const bool shows_prompt = !cx->activity->is_full_screen && cursor.column > 0;
    const bool is_unseen_vi =
        enters_vi_by_escape(cx) && !cx->page->is_taken && !cx->config->speaks_first;
    return (cx->profile->detect || is_unseen_vi) && !cx->editor->ever_proved && !shows_prompt;
}

static struct wl_step send(struct wl_opening *opening, const struct wl_context *cx,
                           const char *keys, unsigned state)
{
    wl_keep_screen(cx);
    opening->editor_bytes = cx->receiver->counts.editor;
    cx->activity->first_byte = 0;
    opening->sent = wl_timer_start(cx->channel);
    opening->state = state;
    wl_press_script(cx->keyboard, WL_BY_WIRELAG, (const uint8_t *)keys, strlen(keys));
    return WL_AGAIN;
}

/* Whether the keys have been put into a row, and have pushed on what stood there. On a screen that
 * was never seen, they have to stand before the cursor. */
static bool has_typed_at(const struct wl_context *cx, struct wl_position at, const char *keys)
{
    const size_t len = strlen(keys);
    const struct wl_cell *was = cx->spare_cells + (size_t)at.row * cx->config->columns + at.column;
    const struct wl_cell *now = wl_row_cells(cx->screen, at.row) + at.column;
    const struct wl_position end = {(uint16_t)(at.column + len), at.row};
    bool is_new = false;
    for (size_t i = 0; i < len; i++) {
        if (now[i].code != (uint8_t)keys[i])
            return false;
        is_new |= now[i].code != was[i].code;
    }
    if (wl_same_place(wl_screen_cursor(cx->screen), end))
        return is_new || (now[len].code == was[0].code && was[len].code != was[0].code);
    const bool stands_alone = at.column == 0 || now[-1].code == was[-1].code;
    /* Unasked drawing takes the cursor away. On a screen that was never seen, one letter may as
     * well be the user's own, drawn for the first time. */
    const bool is_telling =
        len > 1 ? at.row + 1 < cx->config->rows
                : cx->page->is_taken && (at.row == 0 || wl_row_in_body(cx->view, at.row));
    return is_telling && is_new && stands_alone && now[len].code == was[0].code;
}

static bool has_typed(const struct wl_context *cx, const char *keys)
{
    for (uint16_t y = 0; y < cx->config->rows; y++)
        for (uint16_t x = 0; x + strlen(keys) < cx->config->columns; x++)
            if (has_typed_at(cx, (struct wl_position){x, y}, keys))
                return true;
    return false;
}

static struct wl_step erase(struct wl_opening *opening, const struct wl_context *cx, size_t count)
{
    wl_keyboard_count_marker(cx->keyboard, count);
    opening->state = WL_OPENING_ERASING;
    return WL_AGAIN;
}

/* The screen from before that key was never seen, so there is nothing to compare. */
static struct wl_step own_up(const struct wl_context *cx)
{
    wl_note_text(cx, WL_TEXT_NOT_SEEN);
    return WL_FAILED("the first key, Escape, made this vi draw text, so it may have run what stood "
                     "on its : line. Nothing was typed, so if the text has changed, u undoes that. "
                     "Then start wirelag again");
}

/* Escape has changed some text, or ended a selection. Only Vim has those. It draws with the cursor
 * hidden, and echoes a carriage return first if it has taken Escape for Enter. */
static bool may_have_run_command(const struct wl_context *cx, int64_t sent_ns)
{
    const struct wl_activity *activity = cx->activity;
    const bool is_unlike_selection =
        activity->first_byte == '\r' || (activity->is_full_screen && activity->drew_under_cursor);
    return activity->text_glyph_ns >= sent_ns && is_unlike_selection && !cx->page->is_taken &&
           !cx->config->speaks_first;
}

/* A simple line editor stores Escape as it does any byte, and echoes it as it is or as ^[. */
static struct wl_step await_escape(struct wl_opening *opening, const struct wl_context *cx)
{
    WL_AWAIT(wl_until(cx, wl_started_ns(cx->channel, opening->sent) + LONE_ESCAPE_NS));
    /* On a slow line, the editor may still be painting its first screen. */
    WL_AWAIT(wl_wait_first_paint(cx, wl_started_ns(cx->channel, opening->sent)));
    const uint64_t bytes = cx->receiver->counts.editor - opening->editor_bytes;
    const bool is_echoed =
        (bytes == 1 && wl_screen_mid_sequence(cx->screen)) || (bytes == 2 && has_typed(cx, "^["));
    const int64_t sent_ns = wl_started_ns(cx->channel, opening->sent);
    const bool is_editors = cx->receiver->unfamiliar_ns < sent_ns;
    const bool may_be_menu = wl_rows_written_since(cx->activity, sent_ns) > MENU_ROWS;
    /* Only the vi family rings for an Escape that has nothing to do. */
    if (opening->is_suspect && !may_be_menu && cx->activity->bell_ns >= sent_ns)
        return own_up(cx);
    if (!opening->is_second_escape && is_editors) {
        opening->is_suspect = may_have_run_command(cx, sent_ns);
        opening->is_second_escape = opening->is_suspect || may_be_menu;
        if (opening->is_second_escape)
            return send(opening, cx, "\033", WL_OPENING_ESCAPE);
    }
    if (!cx->profile->detect)
        return WL_DONE;
    if (!is_echoed)
        return send(opening, cx, "[H", WL_OPENING_REST);
    wl_receiver_mend(cx->receiver, WL_DRAWN_RECOVER);
    return erase(opening, cx, 1);
}

struct wl_step wl_open(struct wl_opening *opening, const struct wl_context *cx)
{
    switch (opening->state) {
    case WL_OPENING_START:
        return send(opening, cx, "\033", WL_OPENING_ESCAPE);
    case WL_OPENING_ESCAPE:
        return await_escape(opening, cx);
    case WL_OPENING_REST:
        WL_AWAIT(wl_wait_drawn(cx, opening->sent));
        if (has_typed(cx, "[H"))
            return erase(opening, cx, 2);
        /* nano waits for ever, and takes the Escape and the bracket for one key. */
        return has_typed(cx, "H") ? erase(opening, cx, 1) : WL_DONE;
    default:
        WL_AWAIT(wl_wait_drawn(cx, opening->sent));
        if (!wl_keyboard_may_erase(cx->keyboard))
            return WL_DONE;
        wl_press_erase(cx->keyboard, NULL);
        opening->sent = wl_timer_start(cx->channel);
        return WL_AGAIN;
    }
}

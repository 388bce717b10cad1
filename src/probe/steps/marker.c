#include "steps/marker.h"

#include <stdio.h>
#include <string.h>

#include "steps/text_check.h"
#include "wirelag/base/phrase.h"

enum { MISSES_MAX = 3 };

/* In the vi family these only move the cursor. */
static const char letters[] = "whlbe";

static struct wl_step go(struct wl_marker *marker, const struct wl_context *cx, unsigned state)
{
    marker->state = state;
    marker->since = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

static const struct wl_cell *cell_before(const struct wl_context *cx, int x, int y)
{
    return &cx->spare_cells[y * cx->config->columns + x];
}

void wl_origin_note(struct wl_origin *origin, const struct wl_context *cx)
{
    const struct wl_scratch here = {cx->view, .at = wl_caret(cx->view)};
    *origin = (struct wl_origin){.at = here.at};
    for (size_t i = 0; i < WL_TAIL_CELLS; i++)
        origin->cells[i] = wl_scratch_cell(&here, i);
}

void wl_origin_add_sent(struct wl_origin *origin, const uint8_t *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (bytes[i] > ' ' && bytes[i] < 0x7f)
            wl_text_append(origin->sent, sizeof origin->sent, "%c", bytes[i]);
}

/* A letter that is there already could not be seen to arrive. */
static uint8_t next_letter(struct wl_marker *marker, const struct wl_context *cx)
{
    const struct wl_scratch *scratch = cx->scratch;
    uint8_t letter = 0;
    do
        letter = (uint8_t)letters[marker->sent_count++ % (sizeof letters - 1)];
    while (scratch->len > 0 && wl_scratch_cell(scratch, scratch->len) == letter);
    return letter;
}

static struct wl_step send_letter(struct wl_marker *marker, const struct wl_context *cx)
{
    struct wl_demux *demux = &cx->receiver->demux;
    const size_t count = strlen(marker->awaited);
    const uint8_t letter = next_letter(marker, cx);
    struct wl_key key = wl_setup_key(cx);
    wl_receive(cx->receiver);
    if (count == 0)
        memcpy(cx->spare_cells, wl_screen_cells(cx->screen),
               sizeof cx->spare_cells[0] * cx->config->columns * cx->config->rows);
    key.effect = (struct wl_effect){WL_EFFECT_LETTER, .letter = letter};
    marker->keys[count] = wl_press_letter(cx->keyboard, &key, NULL, letter);
    marker->awaited[count] = (char)letter;
    marker->cursor = wl_screen_cursor(cx->screen);

    demux->awaited[letter] = true;
    demux->marker[0] = '\0';
    for (size_t i = 0; cx->scratch->len > 0 && i <= cx->scratch->len; i++)
        wl_text_append(demux->marker, sizeof demux->marker, "%c",
                       i < cx->scratch->len ? (char)cx->scratch->text[i] : (char)letter);
    return go(marker, cx, WL_MARKER_AWAIT);
}

/* Whether the marker so far stands there, then perhaps some letters that were late or garbled, and
 * then the latest in a cell that has changed or that the cursor has stepped over. Returns the
 * length of all that, or 0. */
static size_t len_shown_at(const struct wl_marker *marker, const struct wl_context *cx, int x,
                           int y)
{
    const struct wl_scratch *scratch = cx->scratch;
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    if (x < 0 || !wl_screen_shows(cx->screen, (struct wl_position){(uint16_t)x, (uint16_t)y},
                                  scratch->text, scratch->len))
        return 0;
    const struct wl_cell *row = wl_row_cells(cx->screen, (uint16_t)y);
    const size_t count = strlen(marker->awaited);
    const uint32_t letter = (uint8_t)marker->awaited[count - 1];
    int end = x + (int)scratch->len;
    const int last_end = scratch->len > 0 ? end + (int)count - 1 : end;
    while (end < last_end && end < cx->config->columns && row[end].code != letter)
        end++;
    if (end >= cx->config->columns || row[end].code != letter)
        return 0;
    const bool stepped_over = y == marker->cursor.row && end == marker->cursor.column &&
                              y == cursor.row && end + 1 == cursor.column;
    return cell_before(cx, end, y)->code != row[end].code || stepped_over ? (size_t)(end + 1 - x)
                                                                          : 0;
}

static bool take_if_shown(struct wl_marker *marker, const struct wl_context *cx, int x, int y)
{
    struct wl_scratch *scratch = cx->scratch;
    const size_t len = len_shown_at(marker, cx, x, y);
    if (len == 0)
        return false;
    scratch->at = (struct wl_position){(uint16_t)x, (uint16_t)y};
    /* On a screen that was never seen, any row that is drawn may have the first letter in it. */
    const bool is_telling = len > 1 || cx->page->is_taken;
    const bool is_in_text = y == 0 || wl_row_in_body(cx->view, y) || !cx->activity->is_full_screen;
    marker->has_drawn |=
        is_telling && is_in_text &&
        cell_before(cx, x + (int)len - 1, y)->code != wl_scratch_cell(scratch, len - 1);
    for (; scratch->len < len; scratch->len++)
        scratch->text[scratch->len] = wl_scratch_cell(scratch, scratch->len);
    return true;
}

/* Looks where the marker already was, then in front of the cursor, then everywhere. */
static bool find_marker(struct wl_marker *marker, const struct wl_context *cx)
{
    const struct wl_scratch *scratch = cx->scratch;
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const int columns = cx->config->columns;
    bool found =
        (scratch->len > 0 && take_if_shown(marker, cx, scratch->at.column, scratch->at.row)) ||
        take_if_shown(marker, cx, cursor.column - 1 - (int)scratch->len, cursor.row);
    /* A board that has restarted has drawn all its text anew, and some of that reads like a marker.
     */
    const bool has_spoken = cx->receiver->unfamiliar_ns > wl_started_ns(cx->channel, marker->since);
    for (int i = 0; !found && !has_spoken && i < columns * cx->config->rows; i++)
        found = take_if_shown(marker, cx, i % columns, i / columns);
    return found;
}

/* An editor that was open already may draw the first letter before it has ever said where its
 * cursor is. If the second has appeared somewhere else, the first is drawn in front of it. */
static bool move_first_letter(struct wl_marker *marker, const struct wl_context *cx)
{
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const uint32_t second = (uint8_t)marker->awaited[0];
    if (cx->scratch->len != 1 || marker->awaited[1] != '\0' || cursor.column < 2 ||
        wl_row_cells(cx->screen, cursor.row)[cursor.column - 1].code != second ||
        cell_before(cx, cursor.column - 1, cursor.row)->code == second)
        return false;
    const struct wl_position first = cx->scratch->at;
    wl_receiver_amend(cx->receiver, wl_phrase("\033[%d;%dH \033[%d;%dH%c%c", first.row + 1,
                                              first.column + 1, cursor.row + 1, cursor.column - 1,
                                              (char)cx->scratch->text[0], (char)second)
                                        .text);
    return find_marker(marker, cx);
}

/* Gives the awaited letters their fates. Those that never showed may still be strays. */
static void resolve_letters(struct wl_marker *marker, const struct wl_context *cx,
                            bool last_has_shown)
{
    const struct wl_scratch *scratch = cx->scratch;
    const size_t count = strlen(marker->awaited);
    for (size_t i = 0; i < count; i++) {
        struct wl_key *key = marker->keys[i];
        const bool has_shown = last_has_shown && i + 1 == count;
        if (has_shown && key != NULL) {
            key->effect.column = (uint16_t)(scratch->at.column + scratch->len - 1);
            key->effect.row = key->effect.last_row = (uint8_t)scratch->at.row;
        } else if (scratch->len <= 1) {
            wl_origin_add_sent(&marker->origin, (const uint8_t *)&marker->awaited[i], 1);
        }
        wl_key_resolve(cx->log, key, has_shown ? WL_OUTCOME_OK : WL_OUTCOME_LOST, WL_REASON_NONE);
    }
    memset(marker->awaited, 0, sizeof marker->awaited);
    memset(cx->receiver->demux.awaited, 0, sizeof cx->receiver->demux.awaited);
}

static struct wl_step time_out(struct wl_marker *marker, const struct wl_context *cx)
{
    const int64_t sent_ns = wl_started_ns(cx->channel, marker->since);
    const bool is_garbled = cx->activity->noise_ns > sent_ns || wl_screen_mid_sequence(cx->screen);
    const bool is_booting =
        cx->receiver->unfamiliar_ns > cx->keyboard->trusted_ns && !marker->is_trial;
    const bool is_worth_it = marker->is_trial ? cx->scratch->len > 0 && !is_garbled : !is_booting;
    const bool may_retry =
        is_worth_it && cx->goal != WL_COMMAND_STOP && cx->receiver->unfamiliar_ns <= sent_ns;
    /* A key that drew something else has been acted on, and perhaps not as a letter. */
    const bool was_silent = cx->activity->foreground_ns <= sent_ns;
    if (!may_retry || (!was_silent && marker->misses > 0) || marker->misses++ == MISSES_MAX) {
        resolve_letters(marker, cx, false);
        return WL_DONE;
    }
    /* The editor may have left insert mode without a sign. */
    if (marker->misses == MISSES_MAX - 1 && !marker->is_trial && wl_has_modes(cx))
        return go(marker, cx, WL_MARKER_REENTER);
    /* A board that dozes loses the byte that wakes it. */
    if (marker->misses > 1)
        send_letter(marker, cx);
    return send_letter(marker, cx);
}

static struct wl_step await_letter(struct wl_marker *marker, const struct wl_context *cx)
{
    const int64_t sent_ns = wl_started_ns(cx->channel, marker->since);
    const bool has_news = wl_receiver_just_looked(cx->receiver) &&
                          cx->activity->drawn_ns >= sent_ns && wl_now(cx) > sent_ns;
    if (!(has_news && find_marker(marker, cx))) {
        WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, marker->since)));
        if (!move_first_letter(marker, cx))
            return time_out(marker, cx);
    }
    resolve_letters(marker, cx, true);
    marker->shown_ns = cx->activity->drawn_ns;
    marker->misses = 0;
    if (!marker->is_trial)
        wl_keyboard_trust(cx->keyboard);
    marker->state = WL_MARKER_QUIET;
    return WL_AGAIN;
}

/* Typing pushes the character at the caret to the right. Only a hint in a colour of its own, such
 * as a suggestion, may give way. */
static bool has_replaced_text(const struct wl_context *cx)
{
    const struct wl_scratch *scratch = cx->scratch;
    const struct wl_cell *was = cell_before(cx, scratch->at.column, scratch->at.row);
    const struct wl_cell *letter = wl_row_cells(cx->screen, scratch->at.row) + scratch->at.column;
    const bool was_text = was->code > ' ' && was->code < 0x7f && was->code != letter->code;
    const bool was_hint = was->style != letter->style &&
                          (was->style & WL_STYLE_PAPER) == (letter->style & WL_STYLE_PAPER);
    const bool is_in_text = scratch->at.row == 0 || wl_row_in_body(cx->view, scratch->at.row);
    const bool is_at_edge = scratch->at.column + WL_TAIL_CELLS >= cx->config->columns;
    for (uint16_t x = 0; x < scratch->at.column; x++)
        if (cell_before(cx, x, scratch->at.row)->code !=
            wl_row_cells(cx->screen, scratch->at.row)[x].code)
            return false;
    return cx->page->is_taken && cx->page->has_every_row && was_text && !was_hint && is_in_text &&
           !is_at_edge && wl_scratch_cell(scratch, 1) != was->code &&
           wl_scratch_cell(scratch, 2) != was->code;
}

static bool has_wiped_screen(const struct wl_marker *marker, const struct wl_context *cx)
{
    const struct wl_picture now = wl_picture_take(cx->view);
    for (int y = 0; y < now.rows; y++)
        if (y != cx->scratch->at.row && wl_row_in_body(cx->view, y) && now.lens[y] > 1)
            return false;
    return wl_rows_written_since(cx->activity, wl_started_ns(cx->channel, marker->since)) >
           now.rows / 2U;
}

/* On a screen that was never seen, all there is to go by is that the first letter blanked most rows
 * and the second did not. */
static bool has_replaced_unseen_text(struct wl_marker *marker, const struct wl_context *cx)
{
    if (cx->page->is_taken || !marker->is_trial || cx->config->speaks_first)
        return false;
    if (cx->scratch->len == 1)
        marker->first_wiped_screen = has_wiped_screen(marker, cx);
    return cx->scratch->len == 2 && marker->first_wiped_screen && !has_wiped_screen(marker, cx);
}

static struct wl_step own_up(struct wl_marker *marker, const struct wl_context *cx)
{
    char sent[WL_ROW_TEXT_SIZE];
    char was[WL_ROW_TEXT_SIZE];
    char now[WL_ROW_TEXT_SIZE];
    const uint16_t row = cx->scratch->at.row;
    snprintf(
        marker->why, sizeof marker->why,
        "typing %s replaced text, as happens to a selection or in overwrite mode; nothing else "
        "was sent, so the editor's undo (u, Ctrl-Z or Alt-U) brings it back",
        wl_quote_codes(cx->scratch->text, cx->scratch->len, sent));
    if (cx->page->is_taken)
        wl_text_append(marker->why, sizeof marker->why, ": row %d read \"%s\" and now reads \"%s\"",
                       row + 1, wl_page_quote(cx->page, row, was),
                       wl_quote_row(cx->screen, row, now));
    wl_note_text(cx, WL_TEXT_CHANGED);
    wl_scratch_clear(cx->scratch);
    return WL_FAILED(marker->why);
}

/* Takes in a second copy of the latest letter, if the cursor stands behind one. */
static void take_double(struct wl_marker *marker, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const uint32_t letter = scratch->text[scratch->len - 1];
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const bool is_behind =
        cursor.row == scratch->at.row && cursor.column == scratch->at.column + scratch->len + 1;
    const bool is_before =
        scratch->len == 1 && scratch->at.column > 0 &&
        wl_scratch_cell(scratch, (size_t)-1) == letter &&
        cell_before(cx, scratch->at.column - 1, scratch->at.row)->code != letter &&
        wl_same_place(marker->cursor,
                      (struct wl_position){(uint16_t)(scratch->at.column - 1), scratch->at.row});
    if (!is_before && !(is_behind && wl_scratch_cell(scratch, scratch->len) == letter))
        return;
    scratch->at.column = (uint16_t)(scratch->at.column - (is_before ? 1 : 0));
    scratch->text[scratch->len++] = letter;
    marker->doubles++;
}

/* How many cells before the marker hold keys from before it, which were taken for text. */
static size_t count_strays(const struct wl_origin *origin, const struct wl_scratch *scratch)
{
    const int len = scratch->at.column - origin->at.column;
    if (scratch->at.row != origin->at.row || len < 1 || origin->cells[0] != scratch->tail[0] ||
        origin->cells[1] != scratch->tail[1])
        return 0;
    const char *sent = origin->sent;
    for (int i = -len; i < 0; i++) {
        const uint32_t code = wl_scratch_cell(scratch, (size_t)i);
        sent = code > ' ' && code < 0x7f ? strchr(sent, (int)code) : NULL;
        if (sent++ == NULL)
            return 0;
    }
    return wl_scratch_cell(scratch, (size_t)-len) != origin->cells[0] ? (size_t)len : 0;
}

/* A letter whose glyph the line has lost leaves a gap, which looks like the user's own blank. */
static bool stands_behind_gap(const struct wl_marker *marker, const struct wl_scratch *scratch)
{
    const struct wl_origin *origin = &marker->origin;
    return !marker->is_trial && !marker->has_redrawn && origin->sent[0] != '\0' &&
           scratch->at.row == origin->at.row && scratch->at.column > origin->at.column;
}

static struct wl_step finish(struct wl_marker *marker, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    wl_view_learn_caret(
        cx->view,
        (struct wl_position){(uint16_t)(scratch->at.column + scratch->len), scratch->at.row});
    wl_scratch_settle_in(scratch);
    const size_t strays = count_strays(&marker->origin, scratch);
    scratch->at.column = (uint16_t)(scratch->at.column - strays);
    scratch->marker_len = scratch->len += strays;
    for (size_t i = 0; i < scratch->len; i++)
        scratch->text[i] = wl_scratch_cell(scratch, i);
    scratch->has_unexpected = strays > 0;
    if (stands_behind_gap(marker, scratch))
        wl_tell_of_leftovers(cx, WL_TEXT_LETTERS_LEFT, "a letter moved the cursor without showing");
    wl_scratch_settle_in(scratch);
    wl_keyboard_count_marker(cx->keyboard, scratch->len - marker->doubles);
    wl_keyboard_trust(cx->keyboard);
    marker->is_in = true;
    return WL_DONE;
}

/* The editor holds each letter once, though the screen cannot confirm it. */
static struct wl_step undo_echo(struct wl_marker *marker, const struct wl_context *cx)
{
    wl_keyboard_count_marker(cx->keyboard, cx->scratch->len - marker->doubles);
    while (wl_keyboard_may_erase(cx->keyboard))
        wl_press_erase(cx->keyboard, NULL);
    wl_scratch_clear(cx->scratch);
    return WL_FAILED("double echo: every key shows twice, so both the editor and a driver or "
                     "terminal server echo it; turn one of them off");
}

static struct wl_step look_at_letter(struct wl_marker *marker, const struct wl_context *cx)
{
    WL_AWAIT(wl_until_silent(cx, marker->shown_ns, cx->config->quiet_ns,
                             wl_deadline_ns(cx, marker->since) + WL_REPAINT_PAUSE_NS));
    if (cx->scratch->len >= WL_MARKER_LEN)
        wl_scratch_follow(cx->scratch, cx->scratch->len);
    if ((cx->scratch->len == 1 && marker->is_trial && has_replaced_text(cx)) ||
        has_replaced_unseen_text(marker, cx))
        return own_up(marker, cx);
    take_double(marker, cx);
    if (marker->doubles > 1)
        return undo_echo(marker, cx);
    wl_key_log_listen(cx->log);
    return go(marker, cx, WL_MARKER_LISTEN);
}

struct wl_step wl_type_marker(struct wl_marker *marker, const struct wl_context *cx)
{
    switch (marker->state) {
    case WL_MARKER_SEND:
        wl_scratch_clear(cx->scratch);
        wl_key_log_count_span(cx->log, false, 0);
        return send_letter(marker, cx);
    case WL_MARKER_AWAIT:
        return await_letter(marker, cx);
    case WL_MARKER_REENTER:
        WL_AWAIT(wl_redraw_and_resume(&marker->redraw, cx));
        marker->has_redrawn |= marker->redraw.is_fresh;
        marker->redraw = (struct wl_redraw){0};
        return send_letter(marker, cx);
    case WL_MARKER_QUIET:
        return look_at_letter(marker, cx);
    default:
        if (cx->goal != WL_COMMAND_STOP)
            WL_AWAIT(wl_until(cx, wl_started_ns(cx->channel, marker->since) + marker->pause_ns));
        if (cx->scratch->len - marker->doubles < WL_MARKER_LEN)
            return send_letter(marker, cx);
        WL_AWAIT(wl_until_silent(cx, 0, cx->config->quiet_ns, wl_deadline_ns(cx, marker->since)));
        wl_scratch_follow(cx->scratch, cx->scratch->len);
        return finish(marker, cx);
    }
}

struct wl_step wl_plant_marker(struct wl_marker *marker, const struct wl_context *cx)
{
    if (marker->state == WL_MARKER_SEND)
        wl_origin_note(&marker->origin, cx);
    if (marker->state != WL_MARKER_REENTER && cx->scratch->len == 0)
        WL_AWAIT(wl_expect_no_restart(cx));
    WL_AWAIT(wl_type_marker(marker, cx));
    return marker->is_in ? WL_DONE : WL_EDITOR_LOST("typed letters do not show");
}

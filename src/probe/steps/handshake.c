#include "steps/handshake.h"

#include <stdio.h>
#include <string.h>

#include "wirelag/base/phrase.h"

enum { ATTEMPTS_MIN = 3, RESENDS_MAX = 2, PAINT_BYTES = 200, ROOM_MIN = 9 };
enum { NOISE_PERCENT = 15, PARITY_MIN_BYTES = 3 };

static struct wl_step go(struct wl_handshake *shake, const struct wl_context *cx, unsigned state)
{
    shake->state = state;
    shake->since = wl_timer_start(cx->channel);
    shake->eraser = (struct wl_eraser){0};
    return WL_AGAIN;
}

static bool wanted(const struct wl_context *cx)
{
    return cx->goal == WL_COMMAND_MEASURE || cx->goal == WL_COMMAND_KNOB;
}

/* Whether to leave `enter` out, which could do harm in an editor without modes. A board that
 * printed or painted during the last attempt may have been starting, and gets a second try. */
static bool goes_plain(const struct wl_handshake *shake, const struct wl_context *cx)
{
    if (!cx->profile->detect || shake->ever_proved)
        return shake->modeless;
    const bool starting = cx->receiver->text_ns > shake->attempt_ns ||
                          cx->intake->total_bytes > shake->attempt_bytes + PAINT_BYTES;
    return shake->attempts == 0 || (starting && shake->plain_attempts < 2);
}

static void note_origin(struct wl_handshake *shake, const struct wl_context *cx)
{
    shake->origin = (struct wl_typed_text){cx->screen, .at = wl_screen_cursor(cx->screen)};
    wl_typed_note_tail(&shake->origin);
}

static struct wl_step enter_insert_mode(struct wl_handshake *shake, const struct wl_context *cx)
{
    const uint64_t total_bytes = cx->intake->total_bytes;
    shake->plain = goes_plain(shake, cx);
    shake->plain_attempts = shake->plain ? shake->plain_attempts + 1 : 0;
    shake->entered |= !shake->plain;
    shake->enter = (struct wl_send_keys){0};
    if (!shake->plain)
        shake->enter.keys = cx->profile->enter;
    else if (shake->ever_proved && shake->attempts > 0)
        shake->enter.keys = cx->profile->ignored; /* a board that dozes loses what wakes it */
    cx->channel->outbox_len = 0;
    wl_receiver_mend(cx->receiver, shake->attempts > 0 ? WL_DRAWN_RECOVER_ALL : WL_DRAWN_RECOVER);
    wl_found_before_keys(&shake->found, cx, shake->enter.keys.len > 0);
    /* What is on the screen may no longer be the editor's: boot noise, or an old marker that an
     * editor which was reset draws over unseen. */
    const bool drew = total_bytes != shake->settled_bytes;
    if (shake->old.len > 0 && (!shake->old_shown || (shake->attempts >= 2 && drew)))
        wl_screen_feed(cx->screen, (const uint8_t *)"\033[2J", 4);
    /* Going back in at the same place lets the letters from before be erased. */
    if (shake->attempts == 0 && shake->old_shown && cx->profile->leave.len > 0 && !shake->plain)
        wl_keys_out_and_in(cx->profile, &shake->enter.keys);
    note_origin(shake, cx);
    shake->attempt_ns = wl_now(cx);
    shake->attempt_bytes = total_bytes;
    shake->attempts++;
    return go(shake, cx, WL_SHAKE_ENTER);
}

/* Whether this attempt's letters stand before the cursor twice over. */
static bool echoed_twice(const struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text from = {cx->screen, .at = wl_screen_cursor(cx->screen)};
    const size_t len = 2 * strlen(shake->sent);
    if (len < 2 * WL_MARKER_LEN || from.at.column < len || shake->old.len > 0 ||
        from.at.row != shake->origin.at.row || from.at.column < shake->origin.at.column + len)
        return false;
    from.at.column = (uint16_t)(from.at.column - len);
    for (const char *letter = shake->sent; *letter != '\0'; letter++) {
        int surplus = 0; /* on the screen, over twice those sent */
        for (size_t i = 0; i < len; i++)
            surplus +=
                (wl_typed_cell(&from, i) == (uint8_t)*letter) - (shake->sent[i / 2] == *letter);
        if (surplus != 0)
            return false;
    }
    return true;
}

/* The editor holds each letter once, though the screen cannot confirm it. */
static struct wl_step undo_echo(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_error err;
    shake->enter = (struct wl_send_keys){0};
    for (size_t i = strlen(shake->sent); i > 0; i--)
        wl_keys_add(&shake->enter.keys, cx->profile->erase.bytes, cx->profile->erase.len, &err);
    cx->typed->len = 0;
    return go(shake, cx, WL_SHAKE_UNDO_ECHO);
}

/* Text whose top bit evens out every byte, or is always set, has seven data bits. */
static const char *seven_bit_framing(struct wl_byte_counts from, struct wl_byte_counts to)
{
    const uint64_t total = to.total - from.total;
    const uint64_t high = to.high - from.high;
    const uint64_t odd = to.odd - from.odd;
    if (high < PARITY_MIN_BYTES || (to.text - from.text) * 10 < total * 9)
        return NULL;
    return odd == 0 ? "7E1" : odd == total ? "7O1" : high == total ? "7N2" : NULL;
}

/* Says why it has failed, from what came back meanwhile. */
static const char *diagnose(struct wl_handshake *shake, const struct wl_context *cx)
{
    const struct wl_byte_counts *counts = &cx->receiver->counts;
    const uint64_t editor_bytes = counts->editor - shake->counts.editor;
    const char *framing = seven_bit_framing(shake->counts, *counts);
    if (framing != NULL)
        snprintf(shake->why, sizeof shake->why,
                 "parity: the board sends text with a parity or stop bit in the top bit; try "
                 "--framing %s",
                 framing);
    else if ((counts->noise - shake->counts.noise) * 100 > editor_bytes * NOISE_PERCENT)
        return "noise: what the board sends is not text, so the baud rate is probably wrong; try "
               "another --baud";
    else if (cx->intake->total_bytes == shake->settled_bytes)
        snprintf(shake->why, sizeof shake->why,
                 "silence: %s; check that it is running its editor%s",
                 shake->settled_bytes == 0 ? "the board sent nothing"
                                           : "the board has sent output, but answers no key",
                 cx->channel->link.has_wire ? ", the wiring and the flow control" : "");
    else if (shake->letters_shown)
        return "typed keys show too late or out of place, and some may remain in the buffer; try a "
               "longer --timeout, or another --profile";
    else if (editor_bytes == 0)
        return "the board prints text but no editor answers, and keys never show; for a profiler "
               "use 'wirelag spark --port', else try another --profile";
    else
        snprintf(shake->why, sizeof shake->why,
                 "the board answers, but typed keys never show on its screen; try another "
                 "--profile than '%.60s' (--help lists them; raw is for no editor)",
                 cx->profile->name);
    return shake->why;
}

static struct wl_step attempt_failed(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text *typed = cx->typed;
    if (echoed_twice(shake, cx))
        return undo_echo(shake, cx);
    /* One letter may have been found by chance. More are for the next attempt to erase. */
    shake->letters_shown |= typed->len > 0;
    if (typed->len > 1 && !shake->old_shown) {
        shake->old = *typed;
        shake->old_shown = true;
    }
    *typed = shake->old;
    if (!wanted(cx))
        return WL_DONE;
    const bool mid_run = shake->ever_proved && cx->goal != WL_COMMAND_KNOB;
    if (wl_now(cx) < shake->give_up_ns || (shake->attempts < ATTEMPTS_MIN && !mid_run))
        return enter_insert_mode(shake, cx);
    /* The board has sent nothing since the pending keys, so they were never answered. */
    if (cx->goal != WL_COMMAND_KNOB && cx->intake->total_bytes == shake->settled_bytes)
        wl_judge_all(cx->judge, WL_OUTCOME_LOST);
    return WL_FAILED(diagnose(shake, cx));
}

static struct wl_step succeed(struct wl_handshake *shake, const struct wl_context *cx)
{
    shake->proved = shake->ever_proved = true;
    shake->modeless = shake->plain;
    shake->entered &= !shake->modeless;
    cx->judge->noise_bytes = cx->receiver->counts.noise;
    return WL_DONE;
}

/* How much of the text from before the trouble stands right in front of the new marker. */
static size_t leftover_len(const struct wl_typed_text *old, struct wl_position at)
{
    if (old->len == 0 || at.row != old->at.row || at.column <= old->at.column)
        return 0;
    const size_t len = (size_t)(at.column - old->at.column);
    return len <= old->len && wl_screen_shows(old->screen, old->at, old->text, len) ? len : 0;
}

/* A first letter that came late, or the `i` of `enter` where there are no modes, stands between
 * where the cursor was and the marker. It is erased as text from before is. */
static void find_strays(struct wl_handshake *shake, struct wl_position at)
{
    struct wl_typed_text *origin = &shake->origin;
    const int len = at.column - origin->at.column;
    if (shake->attempts < 2 || shake->old.len > 0 || at.row != origin->at.row || len < 1 || len > 2)
        return;
    const uint32_t strays[2] = {wl_typed_cell(origin, 0), wl_typed_cell(origin, (size_t)len - 1)};
    const bool has_i = !shake->plain && strays[1] == 'i';
    if (strays[0] == origin->tail[0] ||
        (len == 1 ? strays[0] != 'w' && !has_i : strays[0] != 'w' || !has_i))
        return;
    shake->old = *origin;
    memcpy(shake->old.text, strays, sizeof strays);
    shake->old.len = (size_t)len;
    shake->old_shown = true;
    shake->plain |= has_i;
}

static struct wl_step check_room(struct wl_handshake *shake, const struct wl_context *cx)
{
    shake->crowded = wl_typed_room(cx->typed) < ROOM_MIN;
    if (shake->crowded && !shake->homed && cx->profile->keys[WL_EDIT_KEY_HOME].len > 0)
        return go(shake, cx, WL_SHAKE_ERASE);
    wl_found_marker_typed(&shake->found, cx);
    succeed(shake, cx);
    return !shake->crowded
               ? WL_DONE
               : WL_FAILED("the cursor is too near the right edge to type there, and Home does "
                           "not move it; go to a shorter line, or give the board's real --size");
}

static struct wl_step marker_typed(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text *typed = cx->typed;
    if (echoed_twice(shake, cx))
        return undo_echo(shake, cx);
    wl_typed_find(typed);
    if (cx->profile->detect)
        find_strays(shake, typed->at);
    wl_typed_note_tail(typed);
    wl_changes_learn_caret(
        cx->changes,
        (struct wl_position){(uint16_t)(typed->at.column + typed->len), typed->at.row});
    typed->marker_len = typed->len;

    const size_t leftover = leftover_len(&shake->old, typed->at);
    shake->resumed |= shake->silent && shake->old_shown && leftover == shake->old.len;
    wl_judge_all(cx->judge, shake->resumed ? WL_OUTCOME_LOST : WL_OUTCOME_UNKNOWN);
    /* An earlier attempt's `w` may have arrived after all, or the `i` with a new prompt. */
    const uint32_t left = typed->at.column > 0 ? wl_typed_cell(typed, (size_t)-1) : 0;
    const bool typed_i = cx->profile->detect && !shake->plain && left == 'i' &&
                         typed->at.column > shake->origin.at.column + 1;
    const bool late =
        shake->attempts > 1 && leftover == 0 &&
        (left == typed->text[0] || typed_i || wl_typed_cell(typed, typed->len) == typed->text[0]);
    if (late || (shake->old_shown && leftover < shake->old.len))
        wl_emit_warning(
            cx->channel, "leftover",
            "some typed letters could not be erased and may remain in the editor's buffer");
    shake->old.len = 0;
    shake->old_shown = false;
    if (leftover == 0)
        return check_room(shake, cx);
    memmove(typed->text + leftover, typed->text, typed->len * sizeof typed->text[0]);
    memcpy(typed->text, shake->old.text, leftover * sizeof typed->text[0]);
    typed->at = shake->old.at;
    typed->len += leftover;
    return go(shake, cx, WL_SHAKE_ERASE);
}

static struct wl_step send_letter(struct wl_handshake *shake, const struct wl_context *cx)
{
    static const char letters[WL_MARKER_LEN][2] = {{'w', 'w'}, {'h', 'l'}, {'l', 'h'}};
    const struct wl_typed_text *typed = cx->typed;
    wl_judge_receive(cx->judge, false, true);
    wl_changes_start(cx->changes);
    /* A letter that is there already could not be seen to arrive. */
    const bool taken = wl_typed_cell(typed, typed->len) == (uint8_t)letters[typed->len][0];
    char *letter = &shake->marker[typed->len];
    *letter = shake->sent[strlen(shake->sent)] = letters[typed->len][taken ? 1 : 0];
    letter[1] = '\0';
    struct wl_demux *demux = &cx->receiver->demux;
    memset(demux->awaited, 0, sizeof demux->awaited);
    demux->awaited[(uint8_t)*letter] = true;
    wl_text_copy(demux->marker, sizeof demux->marker, typed->len > 0 ? shake->marker : "");
    wl_send(cx->channel, (const uint8_t *)letter, 1);
    shake->cursor = wl_screen_cursor(typed->screen);
    return go(shake, cx, WL_SHAKE_LETTER);
}

/* Whether the marker so far stands there, and ends in a cell that has changed or that the cursor
 * has stepped over. If so, that is its place. */
static bool marker_at(const struct wl_handshake *shake, const struct wl_context *cx, int x, int y)
{
    struct wl_typed_text *typed = cx->typed;
    const struct wl_position at = {(uint16_t)x, (uint16_t)y};
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const int end = x + (int)typed->len;
    if (x < 0 || !wl_screen_shows(cx->screen, at, typed->text, typed->len + 1))
        return false;
    const bool stepped_over = y == shake->cursor.row && end == shake->cursor.column &&
                              y == cursor.row && end + 1 == cursor.column;
    const uint32_t before = (uint32_t)cx->changes->cells[y * cx->config->columns + end].before;
    if (before == typed->text[typed->len] && !stepped_over)
        return false;
    typed->at = at;
    return true;
}

/* Looks where the marker already was, then in front of the cursor, then everywhere. */
static bool find_marker(const struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text *typed = cx->typed;
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const int columns = cx->config->columns;
    typed->text[typed->len] = (uint8_t)shake->marker[typed->len];
    bool found = (typed->len > 0 && marker_at(shake, cx, typed->at.column, typed->at.row)) ||
                 marker_at(shake, cx, cursor.column - 1 - (int)typed->len, cursor.row);
    for (int i = 0; !found && i < columns * cx->config->rows; i++)
        found = marker_at(shake, cx, i % columns, i / columns);
    return found;
}

/* An editor that was open already may draw the first letter before it has ever said where its
 * cursor is. If the second has appeared somewhere else, the first is drawn in front of it. */
static bool move_first_letter(const struct wl_handshake *shake, const struct wl_context *cx)
{
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    if (cursor.column < 2 ||
        wl_row_cells(cx->screen, cursor.row)[cursor.column - 1].code != cx->typed->text[1] ||
        (uint32_t)cx->changes->cells[cursor.row * cx->config->columns + cursor.column - 1].before ==
            cx->typed->text[1])
        return false;
    wl_screen_feed(cx->screen, (const uint8_t *)wl_phrase("\b\b%.2s", shake->marker).text, 4);
    return find_marker(shake, cx);
}

static struct wl_step await_letter(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text *typed = cx->typed;
    const int64_t sent_ns = wl_started_ns(cx->channel, shake->since);
    if (wl_receiver_just_looked(cx->receiver) && wl_now(cx) > sent_ns && find_marker(shake, cx)) {
        shake->resends = 0;
        return ++typed->len < WL_MARKER_LEN ? send_letter(shake, cx)
                                            : go(shake, cx, WL_SHAKE_QUIET);
    }
    WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, shake->since)));
    if (typed->len == 1 && move_first_letter(shake, cx)) {
        typed->len++;
        return send_letter(shake, cx);
    }
    if (typed->len > 0 && shake->resends++ < RESENDS_MAX && cx->goal != WL_COMMAND_STOP)
        return send_letter(shake, cx);
    return attempt_failed(shake, cx);
}

static struct wl_step first_letter(struct wl_handshake *shake, const struct wl_context *cx)
{
    const struct wl_position cursor = wl_caret(cx->changes);
    /* A cursor in the last row may only be parked there. */
    shake->crowded |=
        cursor.row + 1 < cx->config->rows &&
        cursor.column + WL_MARKER_LEN + ROOM_MIN + WL_EDGE_COLUMNS > cx->config->columns;
    if (shake->crowded && !shake->homed) {
        shake->homed = true;
        shake->enter = (struct wl_send_keys){.keys = cx->profile->keys[WL_EDIT_KEY_HOME]};
        return go(shake, cx, WL_SHAKE_ENTER);
    }
    cx->typed->len = 0;
    cx->typed->has_unexpected = false;
    shake->resends = 0;
    memset(shake->sent, 0, sizeof shake->sent);
    return cx->goal == WL_COMMAND_STOP ? attempt_failed(shake, cx) : send_letter(shake, cx);
}

static struct wl_step send_enter(struct wl_handshake *shake, const struct wl_context *cx)
{
    /* A prompt may come up between Escape and `i`. */
    if (shake->enter.step < shake->enter.keys.step_count &&
        wl_screen_cursor(cx->screen).column != shake->origin.at.column + 1)
        note_origin(shake, cx);
    if (cx->profile->own_enter || cx->receiver->full_screen || !wl_enter_is_next(&shake->enter))
        return wl_send_keys(&shake->enter, cx);
    WL_AWAIT(wl_until(cx, shake->enter.resume_ns + wl_patience_ns(cx)));
    return cx->intake->total_bytes == shake->attempt_bytes
               ? attempt_failed(shake, cx)
               : WL_FAILED("this profile presses Enter, but the board draws no full screen and may "
                           "be at a prompt; leave --profile out");
}

static struct wl_step settle(struct wl_handshake *shake, const struct wl_context *cx)
{
    if (!wanted(cx))
        return WL_DONE;
    const int64_t start_ns = wl_started_ns(cx->channel, shake->since);
    WL_AWAIT(shake->ever_proved ? wl_until_silent(cx, start_ns, 0, start_ns + WL_S)
                                : wl_wait_first_paint(cx, start_ns));
    if (!cx->profile->screen)
        return succeed(shake, cx);
    shake->settled_bytes = cx->intake->total_bytes;
    shake->old = *cx->typed;
    if (!wl_typed_find(&shake->old) && wl_typed_shown_len(&shake->old) > 0)
        shake->old.len = wl_typed_shown_len(&shake->old);
    shake->old_shown = cx->typed->len > 0 && wl_typed_find(&shake->old);
    return enter_insert_mode(shake, cx);
}

bool wl_handshake_may_resume(const struct wl_handshake *shake, const struct wl_context *cx)
{
    const bool has_modes = cx->profile->leave.len > 0 && !shake->modeless;
    return cx->judge->silent_streak > 0 && !wl_judge_heard_boot_noise(cx->judge) &&
           !(has_modes && cx->judge->silence_answered) && wl_typed_find(cx->typed);
}

void wl_handshake_start(struct wl_handshake *shake, const struct wl_context *cx,
                        int64_t patience_ns)
{
    *shake = (struct wl_handshake){shake->ever_proved, shake->modeless, shake->entered,
                                   shake->found, .since = wl_timer_start(cx->channel)};
    shake->silent = wl_handshake_may_resume(shake, cx);
    shake->give_up_ns = patience_ns == WL_NEVER ? WL_NEVER : wl_now(cx) + patience_ns;
    if (shake->ever_proved)
        shake->counts = cx->receiver->counts;
}

struct wl_step wl_handshake(struct wl_handshake *shake, const struct wl_context *cx)
{
    switch (shake->state) {
    case WL_SHAKE_SETTLE:
        return settle(shake, cx);
    case WL_SHAKE_LETTER:
        return await_letter(shake, cx);
    case WL_SHAKE_QUIET:
        WL_AWAIT(wl_wait_quiet(cx, shake->since));
        return marker_typed(shake, cx);
    case WL_SHAKE_UNDO_ECHO:
        WL_AWAIT(wl_send_keys(&shake->enter, cx));
        return WL_FAILED("double echo: every key shows twice, so both the editor and a driver "
                         "or terminal server echo it; turn one of them off");
    default:
        WL_AWAIT(shake->state == WL_SHAKE_ENTER ? send_enter(shake, cx)
                                                : wl_erase(&shake->eraser, cx));
        return first_letter(shake, cx);
    }
}

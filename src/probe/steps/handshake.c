#include "steps/handshake.h"

#include <stdio.h>
#include <string.h>

#include "steps/wait.h"

/* Editors go on starting up for 100 ms after they first paint. */
#define START_QUIET_NS (120 * WL_MS)
#define FIRST_WORD_NS WL_S

enum { ATTEMPTS_MIN = 3, RESENDS_MAX = 2, NOISE_PERCENT = 15 };

static bool wanted(const struct wl_context *cx)
{
    return cx->goal == WL_GOAL_MEASURE || cx->goal == WL_GOAL_KNOB;
}

static const char *explain_failure(struct wl_handshake *shake, const struct wl_context *cx)
{
    const struct wl_receiver *receiver = cx->receiver;
    const uint64_t editor_bytes = receiver->editor_bytes - shake->editor_bytes;
    if ((receiver->noise_bytes - shake->noise_bytes) * 100 > editor_bytes * NOISE_PERCENT)
        return "noise: what the board sends is not text, so the baud rate is probably wrong; try "
               "another --baud";
    if (receiver->intake.total_bytes == shake->total_bytes)
        return "silence: the board sent nothing back; check that it is running its editor, the "
               "wiring and the flow control";
    if (shake->letters_shown)
        return "typed keys show too late or out of place, and some may remain in the buffer; try a "
               "longer --timeout, or another --profile";
    if (editor_bytes == 0)
        return "the board prints text but no editor answers, and keys never show; for a profiler "
               "use 'wirelag spark --port', else try another --profile";
    snprintf(shake->why, sizeof shake->why,
             "the board answers, but typed keys never show on its screen; try another --profile "
             "than '%.60s' (modal, vi, vim, kak, vis, nano, or raw for no editor)",
             cx->profile->name);
    return shake->why;
}

static struct wl_step enter_insert_mode(struct wl_handshake *shake, const struct wl_context *cx)
{
    shake->enter = (struct wl_send_keys){.keys = cx->profile->enter};
    wl_channel_discard(cx->channel);
    wl_receiver_mend(cx->receiver, shake->attempts > 0 ? WL_DRAWN_RECOVER_ALL : WL_DRAWN_RECOVER);
    /* What is on the screen may no longer be the editor's: boot noise, or an old marker that an
     * editor which was reset draws over unseen. */
    if (shake->old.len > 0 && (!shake->old_shown || shake->attempts >= 2))
        wl_screen_feed(cx->receiver->screen, (const uint8_t *)"\033[2J", 4);
    /* Going back in at the same place lets the letters from before be erased. */
    if (shake->attempts == 0 && shake->old_shown && cx->profile->leave.len > 0)
        wl_keys_out_and_in(cx->profile, &shake->enter.keys);
    shake->attempts++;
    shake->state = WL_SHAKE_ENTER;
    return WL_AGAIN;
}

static struct wl_step attempt_failed(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text *typed = &cx->pending->typed;
    /* One letter may have been found by chance. More are for the next attempt to erase. */
    shake->letters_shown |= typed->len > 0;
    if (typed->len > 1 && !shake->old_shown) {
        shake->old = *typed;
        shake->old_shown = true;
    }
    *typed = shake->old;
    if (!wanted(cx))
        return WL_DONE;
    const bool mid_run = shake->ever_proved && cx->goal != WL_GOAL_KNOB;
    if (wl_now(cx) < shake->give_up_ns || (shake->attempts < ATTEMPTS_MIN && !mid_run))
        return enter_insert_mode(shake, cx);
    /* The board has sent nothing since the pending keys, so they were never answered. */
    if (cx->goal != WL_GOAL_KNOB && cx->receiver->intake.total_bytes == shake->total_bytes)
        wl_judge_all(cx->judge, WL_OUTCOME_LOST);
    return WL_FAILED(explain_failure(shake, cx));
}

static struct wl_step succeed(struct wl_handshake *shake, const struct wl_context *cx)
{
    shake->proved = shake->ever_proved = true;
    wl_judge_forget_noise(cx->judge);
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

static struct wl_step marker_typed(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text *typed = &cx->pending->typed;
    wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    wl_typed_find(typed);
    wl_typed_note_tail(typed);
    wl_changes_learn_caret(
        &cx->pending->changes,
        (struct wl_position){(uint16_t)(typed->at.column + typed->len), typed->at.row});
    typed->marker_len = typed->len;

    const size_t leftover = leftover_len(&shake->old, typed->at);
    /* An earlier attempt's first letter may have arrived after all. */
    const struct wl_position left = {(uint16_t)(typed->at.column - 1), typed->at.row};
    const bool late =
        shake->attempts > 1 && leftover == 0 &&
        ((typed->at.column > 0 && wl_screen_shows(typed->screen, left, typed->text, 1)) ||
         wl_typed_cell(typed, typed->len) == typed->text[0]);
    if (late || (shake->old_shown && leftover < shake->old.len))
        wl_emit_warning(
            cx->channel, "leftover",
            "some typed letters could not be erased and may remain in the editor's buffer");
    shake->old.len = 0;
    shake->old_shown = false;
    if (leftover == 0)
        return succeed(shake, cx);
    memmove(typed->text + leftover, typed->text, typed->len * sizeof typed->text[0]);
    memcpy(typed->text, shake->old.text, leftover * sizeof typed->text[0]);
    typed->at = shake->old.at;
    typed->len += leftover;
    shake->eraser = (struct wl_eraser){0};
    shake->state = WL_SHAKE_ERASE;
    return WL_AGAIN;
}

static struct wl_step send_letter(struct wl_handshake *shake, const struct wl_context *cx)
{
    static const char letters[WL_MARKER_LEN][2] = {{'w', 'w'}, {'h', 'l'}, {'l', 'h'}};
    const struct wl_typed_text *typed = &cx->pending->typed;
    wl_judge_receive(cx->judge, false, true);
    const struct wl_cell *cells = wl_screen_cells(typed->screen);
    for (size_t i = 0; i < (size_t)cx->config->columns * cx->config->rows; i++)
        shake->before[i] = cells[i].code;
    /* A letter that is there already could not be seen to arrive. */
    const bool taken = wl_typed_cell(typed, typed->len) == (uint8_t)letters[typed->len][0];
    shake->letter = (uint8_t)letters[typed->len][taken ? 1 : 0];
    char marker[WL_MARKER_LEN + 1] = "";
    for (size_t i = 0; i <= typed->len; i++)
        marker[i] = (char)(i < typed->len ? typed->text[i] : shake->letter);
    wl_demux_await(&cx->receiver->demux, marker + typed->len, typed->len > 0 ? marker : "");
    wl_send(cx->channel, &shake->letter, 1);
    shake->since = wl_timer_start(cx->channel);
    shake->state = WL_SHAKE_LETTER;
    return WL_AGAIN;
}

/* Looks for the marker so far, ending in a cell that has changed. Of several, it takes the one
 * where the marker already was, or else the one at the cursor. */
static bool find_marker(const struct wl_handshake *shake, struct wl_typed_text *typed)
{
    const uint16_t columns = wl_screen_columns(typed->screen);
    const struct wl_position cursor = wl_screen_cursor(typed->screen);
    const struct wl_position was = typed->at;
    int best = 0;
    typed->text[typed->len] = shake->letter;
    for (uint16_t y = 0; y < wl_screen_rows(typed->screen); y++) {
        for (uint16_t x = 0; x + typed->len < columns; x++) {
            const struct wl_position at = {x, y};
            if (shake->before[(size_t)y * columns + x + typed->len] == shake->letter ||
                !wl_screen_shows(typed->screen, at, typed->text, typed->len + 1))
                continue;
            const int score = 1 + (typed->len > 0 && x == was.column && y == was.row ? 2 : 0) +
                              (y == cursor.row && x + typed->len + 1 == cursor.column ? 1 : 0);
            if (score > best)
                typed->at = at;
            best = score > best ? score : best;
        }
    }
    return best > 0;
}

static struct wl_step await_letter(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_typed_text *typed = &cx->pending->typed;
    const int64_t sent_ns = wl_started_ns(cx->channel, shake->since);
    if (wl_receiver_just_looked(cx->receiver) && wl_now(cx) > sent_ns &&
        find_marker(shake, typed)) {
        shake->resends = 0;
        if (++typed->len < WL_MARKER_LEN)
            return send_letter(shake, cx);
        shake->since = wl_timer_start(cx->channel);
        shake->state = WL_SHAKE_QUIET;
        return WL_AGAIN;
    }
    if (wl_now(cx) < sent_ns + wl_patience_ns(cx))
        return WL_WAIT(sent_ns + wl_patience_ns(cx));
    if (typed->len > 0 && shake->resends++ < RESENDS_MAX && cx->goal != WL_GOAL_STOP)
        return send_letter(shake, cx);
    return attempt_failed(shake, cx);
}

static struct wl_step first_letter(struct wl_handshake *shake, const struct wl_context *cx)
{
    cx->pending->typed.len = 0;
    cx->pending->typed.has_unexpected = false;
    shake->resends = 0;
    return cx->goal == WL_GOAL_STOP ? attempt_failed(shake, cx) : send_letter(shake, cx);
}

/* Lets an editor that is starting finish its first paint. */
static struct wl_step settle(struct wl_handshake *shake, const struct wl_context *cx)
{
    if (!wanted(cx))
        return WL_DONE;
    const uint64_t total_bytes = cx->receiver->intake.total_bytes;
    const bool starting = cx->config->speaks_first && cx->profile->screen && total_bytes == 0;
    const int64_t quiet_ns = starting ? FIRST_WORD_NS : shake->ever_proved ? 0 : START_QUIET_NS;
    const int64_t start_ns = wl_started_ns(cx->channel, shake->since);
    const int64_t end_ns = wl_min_ns(wl_quiet_at_ns(cx->receiver, start_ns, quiet_ns),
                                     start_ns + FIRST_WORD_NS + START_QUIET_NS);
    if (wl_now(cx) < end_ns)
        return WL_WAIT(end_ns);
    if (!cx->profile->screen)
        return succeed(shake, cx);
    shake->total_bytes = total_bytes;
    shake->old = cx->pending->typed;
    if (!wl_typed_find(&shake->old) && wl_typed_shown_len(&shake->old) > 0)
        shake->old.len = wl_typed_shown_len(&shake->old);
    shake->old_shown = cx->pending->typed.len > 0 && wl_typed_find(&shake->old);
    return enter_insert_mode(shake, cx);
}

void wl_handshake_start(struct wl_handshake *shake, const struct wl_context *cx,
                        int64_t patience_ns)
{
    shake->state = WL_SHAKE_SETTLE;
    shake->since = wl_timer_start(cx->channel);
    shake->proved = false;
    shake->attempts = 0;
    shake->letters_shown = false;
    shake->editor_bytes = shake->ever_proved ? cx->receiver->editor_bytes : 0;
    shake->noise_bytes = shake->ever_proved ? cx->receiver->noise_bytes : 0;
    shake->give_up_ns = patience_ns == WL_NEVER ? WL_NEVER : wl_now(cx) + patience_ns;
}

struct wl_step wl_handshake(struct wl_handshake *shake, const struct wl_context *cx)
{
    struct wl_step step;
    switch (shake->state) {
    case WL_SHAKE_SETTLE:
        return settle(shake, cx);
    case WL_SHAKE_LETTER:
        return await_letter(shake, cx);
    case WL_SHAKE_QUIET:
        step = wl_wait_quiet(cx, shake->since);
        return step.kind == WL_STEP_DONE ? marker_typed(shake, cx) : step;
    default:
        step = shake->state == WL_SHAKE_ENTER ? wl_send_keys(&shake->enter, cx)
                                              : wl_erase(&shake->eraser, cx);
        return step.kind == WL_STEP_DONE ? first_letter(shake, cx) : step;
    }
}

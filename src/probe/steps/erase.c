#include "steps/erase.h"

#define STALL_NS (100 * WL_MS) /* a wait this far beyond twice the usual is the board's stall */

enum { MISSES_MAX = 6 }; /* each adds a fence, so on a very lossy line the text only grows */

static bool is_letter(uint32_t code)
{
    return code >= 'a' && code <= 'z';
}

/* Or 0 if there is none from that row on. */
static uint32_t letter_before_caret(const struct wl_context *cx, uint16_t top_row)
{
    uint32_t letter = 0;
    wl_letters_before_caret(cx->view, top_row, &letter, 1);
    return letter;
}

/* There an editor may clip the line, or believe in a wider screen, so erases can only be counted.
 * The row's own letters stand between them and the user's text. */
static bool is_past_edge(const struct wl_context *cx)
{
    const struct wl_scratch *scratch = cx->scratch;
    return scratch->at.column + scratch->len + 1 >= wl_screen_columns(cx->screen) &&
           scratch->len > WL_MARKER_LEN;
}

static bool caret_is_behind_text(const struct wl_erase *erase, const struct wl_context *cx)
{
    const uint32_t last = cx->scratch->text[cx->scratch->len - 1];
    return is_past_edge(cx) || !is_letter(last) || erase->letter_before == last ||
           erase->letter_before == 0;
}

static struct wl_step start_recovery(struct wl_erase *erase)
{
    erase->state = WL_ERASE_RECOVERING;
    return WL_AGAIN;
}

static struct wl_step start(struct wl_erase *erase, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    wl_receive(cx->receiver);
    if (!wl_keyboard_may_erase(cx->keyboard))
        return WL_DONE;
    if (cx->flight->count > 0)
        return start_recovery(erase);
    erase->state = WL_ERASE_IN_ROW;
    const bool is_legible = cx->editor->erase_only_moves
                                ? wl_scratch_caret(scratch) == (int)scratch->len
                                : wl_scratch_shows_only(scratch, scratch->len);
    if (!is_legible || (scratch->sprawls && is_past_edge(cx))) {
        erase->letter_before = letter_before_caret(cx, scratch->at.row);
        if (!scratch->sprawls || !caret_is_behind_text(erase, cx))
            return start_recovery(erase);
        erase->before = wl_picture_take(cx->view);
        erase->starts_row =
            wl_scratch_is_broken(scratch) && letter_before_caret(cx, UINT16_MAX) == 0;
        erase->key.effect.kind = WL_EFFECT_CHANGE;
        erase->state = WL_ERASE_BY_CARET;
    }
    cx->receiver->demux.text_awaited = erase->state == WL_ERASE_BY_CARET;
    erase->was_sent = wl_flight_send_erase(cx->flight, erase->key);
    erase->sent = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

static struct wl_step succeed(struct wl_erase *erase, const struct wl_context *cx, size_t len)
{
    erase->key = *cx->flight->erase;
    erase->answered_ns = cx->receiver->intake.last_ns;
    wl_flight_erased(cx->flight, len);
    cx->editor->has_erased = erase->went_well = true;
    return WL_DONE;
}

static bool shows_erased(struct wl_scratch *scratch, size_t len)
{
    /* The user's text may begin with the letter that was erased in front of it. */
    const bool letter_stays = scratch->text[len] != scratch->tail[0] &&
                              wl_scratch_has_typed(scratch, len, scratch->text[len]);
    return wl_scratch_shows_only(scratch, len) && !letter_stays;
}

static struct wl_step await_in_row(struct wl_erase *erase, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const int64_t overdue_ns = wl_overdue_ns(cx, erase->sent, erase->key.role);
    if (wl_now(cx) >= overdue_ns)
        wl_receive(cx->receiver);
    if (cx->activity->drawn_ns >= cx->flight->erase->sent_ns &&
        wl_receiver_just_looked(cx->receiver)) {
        /* An unexpected character may take several cells and one erase. */
        const size_t least_len = scratch->has_unexpected ? 0 : scratch->len - 1;
        for (size_t len = scratch->len; len-- > least_len;)
            if (shows_erased(scratch, len))
                return succeed(erase, cx, len);
    }
    const bool has_only_moved = wl_scratch_caret(scratch) == (int)scratch->len - 1 &&
                                wl_scratch_follow(scratch, scratch->len);
    if (has_only_moved && (cx->editor->erase_only_moves || !cx->editor->has_erased)) {
        WL_AWAIT(wl_wait_drawn(cx, erase->sent));
        cx->editor->erase_only_moves = true;
        return succeed(erase, cx, scratch->len - 1);
    }
    erase->is_refused = cx->activity->bell_ns >= cx->flight->erase->sent_ns &&
                        wl_scratch_shows_only(scratch, scratch->len);
    WL_AWAIT(erase->is_refused ? wl_wait_drawn(cx, erase->sent) : wl_until(cx, overdue_ns));
    return start_recovery(erase);
}

/* An editor that breaks or indents a line adds blanks of its own, which cost erases too. */
static size_t len_after_erase_by_caret(const struct wl_erase *erase, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const bool has_moved = !wl_same_place(wl_caret(cx->view), erase->before.caret);
    const bool took_blank = erase->starts_row && has_moved &&
                            letter_before_caret(cx, scratch->at.row) == erase->letter_before;
    if (took_blank)
        wl_keyboard_refund_erase(cx->keyboard);
    const size_t len = took_blank ? scratch->len : scratch->len - 1;
    const int extent = wl_scratch_extent(scratch, false);
    const bool shows_less = extent >= WL_MARKER_LEN && (size_t)extent < len && !is_past_edge(cx) &&
                            wl_scratch_shows_only(scratch, (size_t)extent);
    return shows_less ? (size_t)extent : len;
}

static struct wl_step await_by_caret(struct wl_erase *erase, const struct wl_context *cx)
{
    struct wl_key *key = cx->flight->erase;
    const int64_t overdue_ns = wl_overdue_ns(cx, erase->sent, erase->key.role);
    const bool is_answered = cx->activity->foreground_ns > key->sent_ns;
    const bool has_effect = wl_picture_is_outdated(cx->view, &erase->before);
    if (!has_effect && !(is_answered && is_past_edge(cx))) {
        WL_AWAIT(wl_until(cx, overdue_ns));
        if (!is_past_edge(cx))
            return start_recovery(erase);
    }
    if (wl_board_has_spoken(cx) || wl_board_restarted(cx) || cx->activity->noise_ns > key->sent_ns)
        return start_recovery(erase);
    WL_AWAIT(wl_wait_over(cx, cx->activity->drawn_ns, overdue_ns + wl_patience_ns(cx)));
    const bool has_joined = wl_caret(cx->view).row < erase->before.caret.row;
    if (key->workload == WL_WORKLOAD_JOIN && !has_joined)
        key->role = WL_KEY_SETUP;
    return succeed(erase, cx, len_after_erase_by_caret(erase, cx));
}

struct wl_step wl_erase_one(struct wl_erase *erase, const struct wl_context *cx)
{
    if (erase->was_sent && erase->answered_ns == 0 &&
        cx->activity->foreground_ns >= wl_started_ns(cx->channel, erase->sent))
        erase->answered_ns = cx->activity->foreground_ns;
    switch (erase->state) {
    case WL_ERASE_START:
        return start(erase, cx);
    case WL_ERASE_IN_ROW:
        return await_in_row(erase, cx);
    case WL_ERASE_BY_CARET:
        return await_by_caret(erase, cx);
    default:
        return wl_recover(&erase->recovery, cx);
    }
}

static struct wl_step give_up(const struct wl_context *cx)
{
    if (cx->editor->has_erased)
        return WL_EDITOR_LOST("erasing has no effect");
    return WL_EDITOR_LOST("the editor shows letters but does not erase them; set `erase` in a "
                          "profile, or use --profile raw for a device that only echoes");
}

static void learn_from_erase(struct wl_eraser *eraser, const struct wl_context *cx)
{
    const struct wl_erase *erase = &eraser->erase;
    const int64_t wait_ns = erase->answered_ns - wl_started_ns(cx->channel, erase->sent);
    const int64_t typical_ns = wl_typical_settle_ns(cx->times);
    if (erase->went_well)
        wl_response_times_add_erase(cx->times, erase->key.sent_ns, cx->flight->frame_ns);
    if (erase->was_sent && wait_ns > 2 * typical_ns + STALL_NS)
        eraser->stall_ns += wait_ns - typical_ns;
    eraser->misses += erase->went_well ? 0 : 1;
    /* Unless its `backspace` says otherwise, Vim erases only what was typed since insert mode
     * began. */
    if (erase->is_refused && !erase->went_well && cx->profile->detect && wl_has_modes(cx) &&
        cx->keyboard->erase.len == cx->profile->erase.len) {
        eraser->uses_command = true;
        wl_keyboard_erase_by_command(cx->keyboard);
        eraser->misses = 0;
    }
    if (cx->scratch->len < eraser->least_len) {
        eraser->least_len = cx->scratch->len;
        eraser->misses = 0;
    }
}

struct wl_step wl_erase(struct wl_eraser *eraser, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    if (eraser->is_erasing) {
        WL_AWAIT(wl_erase_one(&eraser->erase, cx));
        eraser->is_erasing = false;
        learn_from_erase(eraser, cx);
    }
    if (eraser->misses >= (cx->editor->has_erased ? MISSES_MAX : MISSES_MAX / 2))
        return give_up(cx);
    if (scratch->has_own_line && scratch->len == 0 && cx->flight->count == 0) {
        WL_AWAIT(wl_wait_over(cx, cx->flight->shown_ns, wl_deadline_ns(cx, cx->flight->progress)));
        wl_scratch_ascend(scratch);
        wl_keyboard_count_shown(cx->keyboard, scratch->len);
        eraser->least_len = 0;
    }
    const bool has_more = scratch->len > eraser->target_len || scratch->has_own_line ||
                          cx->flight->count > 0 || wl_scratch_is_broken(scratch);
    const bool goes_on = has_more && wl_keyboard_may_erase(cx->keyboard);
    /* Next to the user's text, each answer is heard out: the line may have doubled an erase. */
    if (!goes_on || scratch->len <= WL_MARKER_LEN)
        WL_AWAIT(wl_wait_over(cx, cx->flight->shown_ns, wl_deadline_ns(cx, cx->flight->progress)));
    if (!goes_on) {
        if (eraser->uses_command)
            cx->keyboard->erase = cx->profile->erase;
        scratch->has_unexpected = false;
        cx->receiver->demux.text_awaited = false;
        wl_key_log_listen(cx->log);
        return WL_DONE;
    }
    wl_key_log_count_span(cx->log, false, 0);
    eraser->least_len = eraser->least_len == 0 ? scratch->len : eraser->least_len;
    eraser->erase = (struct wl_erase){.key = wl_setup_key(cx)};
    eraser->is_erasing = true;
    return WL_AGAIN;
}

#include "steps/phrase.h"

#include "steps/letters.h"
#include "steps/sampling.h"

enum { WORD_LETTERS_MAX = 8 }; /* behind Enter; the two after those are lower-case too */

/* The deciles of the gaps between keys in prose, with the median of 150 ms and the p10 of 60 ms
 * that the traces in josephg/editing-traces have. */
static const int64_t gap_deciles_ms[] = {35, 60, 82, 103, 125, 150, 180, 218, 274, 375, 500};

static int64_t typists_gap_ns(struct wl_rng *rng)
{
    const int64_t *decile = gap_deciles_ms + wl_rng_below(rng, WL_COUNT(gap_deciles_ms) - 1);
    return decile[0] * WL_MS +
           (int64_t)wl_rng_below(rng, (uint64_t)((decile[1] - decile[0]) * WL_MS));
}

struct wl_key wl_phrase_key(struct wl_key_phrase *phrase, const struct wl_context *cx,
                            enum wl_key_kind kind)
{
    const enum wl_workload workload = cx->progress->block.workload;
    if (phrase->sent == 0) {
        wl_receive(cx->receiver);
        wl_key_log_listen(cx->log);
        wl_key_log_count_span(cx->log, phrase->first_number > 0, 0);
        phrase->len_before = cx->scratch->len;
    }
    if (phrase->first_number == 0)
        return wl_setup_key(cx);
    struct wl_key key = wl_timed_key(cx, workload, phrase->due_ns);
    key.tag = (struct wl_key_tag){phrase->first_number + (uint32_t)phrase->sent, workload, kind,
                                  phrase->sent + 1 == phrase->len};
    return key;
}

void wl_phrase_note_sent(struct wl_key_phrase *phrase, const struct wl_context *cx,
                         struct wl_key *key)
{
    if (key != NULL) {
        phrase->keys[phrase->sent++] = key;
        phrase->last_sent = wl_timer_start(cx->channel);
        wl_count_key(cx, key);
    }
    if (key == NULL || phrase->sent == phrase->len)
        phrase->state = WL_PHRASE_AWAITED;
    else if (phrase->first_number > 0)
        phrase->due_ns +=
            phrase->interval_ns > 0 ? phrase->interval_ns : typists_gap_ns(&phrase->gaps);
}

void wl_phrase_resolve(struct wl_key_phrase *phrase, const struct wl_context *cx, size_t lost_count)
{
    for (size_t i = 0; i < phrase->sent; i++) {
        if (i + lost_count >= phrase->sent)
            wl_key_resolve(cx->log, phrase->keys[i], WL_OUTCOME_LOST, WL_REASON_NONE);
        else if (phrase->went_well)
            wl_key_resolve(cx->log, phrase->keys[i], WL_OUTCOME_OK, WL_REASON_NONE);
        else
            wl_key_resolve(cx->log, phrase->keys[i], WL_OUTCOME_UNKNOWN,
                           lost_count > 0 ? WL_REASON_OVERLAP : WL_REASON_GARBLED);
    }
    wl_key_log_count_span(cx->log, false, 0);
    wl_key_log_listen(cx->log);
}

int64_t wl_phrase_overdue_ns(const struct wl_key_phrase *phrase, const struct wl_context *cx)
{
    return wl_keys_overdue_ns(cx, wl_started_ns(cx->channel, phrase->last_sent), phrase->sent);
}

static struct wl_key *press_enter(struct wl_key_phrase *phrase, const struct wl_context *cx,
                                  const struct wl_screen_state *enter)
{
    struct wl_key key = wl_phrase_key(phrase, cx, WL_KEY_KIND_ENTER);
    key.effect =
        (struct wl_effect){WL_EFFECT_STATE, .row = (uint8_t)cx->scratch->at.row, .state = *enter};
    struct wl_key *sent = wl_press_edit_key(cx->keyboard, &key, WL_EDIT_KEY_NEWLINE);
    cx->scratch->break_offset = sent != NULL ? cx->scratch->len : 0;
    cx->receiver->demux.text_awaited = sent != NULL;
    return sent;
}

/* An editor need not draw a letter where the user's text had the same one before Enter moved it
 * down. */
static bool was_there(const struct wl_context *cx, size_t offset, uint8_t letter)
{
    const struct wl_scratch *scratch = cx->scratch;
    const size_t column = scratch->break_column + offset;
    const size_t row = scratch->at.row + 1U;
    return scratch->break_offset > 0 && column < cx->config->columns && row < cx->config->rows &&
           cx->page->codes[row * cx->config->columns + column] == letter;
}

static struct wl_key *press_letter(struct wl_key_phrase *phrase, const struct wl_context *cx)
{
    struct wl_flight *flight = cx->flight;
    const struct wl_scratch *scratch = cx->scratch;
    const struct wl_key key = wl_phrase_key(phrase, cx, WL_KEY_KIND_LETTER);
    const size_t offset = scratch->len + flight->count - scratch->break_offset;
    uint8_t letter = wl_letter_at(offset);
    for (size_t next = offset + 1;
         letter == scratch->tail[0] || wl_flight_has_letter(flight, letter); next++)
        letter = wl_letter_at(next);
    if (was_there(cx, offset, letter))
        letter = wl_letter_at(WORD_LETTERS_MAX + offset % 2);
    if (wl_board_has_spoken(cx) || !wl_flight_send(flight, key, NULL, letter))
        return NULL;
    return flight->letters[flight->count - 1].key;
}

/* Enter has shown if the word stands by itself at the start of the next row. */
static void finish_enter(struct wl_key_phrase *phrase, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const struct wl_position caret = wl_caret(cx->view);
    const size_t len = scratch->len > phrase->len_before ? scratch->len - phrase->len_before : 0;
    const bool has_broken = wl_scratch_is_broken(scratch);
    wl_key_resolve(cx->log, phrase->keys[0], has_broken ? WL_OUTCOME_OK : WL_OUTCOME_LOST,
                   WL_REASON_NONE);
    scratch->break_offset = 0;
    cx->receiver->demux.text_awaited = false;
    phrase->went_well =
        has_broken && len >= WL_MARKER_LEN && caret.column >= len &&
        wl_screen_shows(cx->screen, (struct wl_position){(uint16_t)(caret.column - len), caret.row},
                        scratch->text + phrase->len_before, len);
    if (phrase->went_well)
        wl_scratch_descend(scratch, phrase->len_before, len);
}

struct wl_step wl_type_phrase(struct wl_key_phrase *phrase, const struct wl_context *cx,
                              const struct wl_screen_state *enter)
{
    if (phrase->state == WL_PHRASE_SENDING) {
        if (wl_receiver_just_looked(cx->receiver))
            wl_flight_look(cx->flight);
        if (wl_interrupted(cx)) {
            wl_phrase_note_sent(phrase, cx, NULL);
            return WL_AGAIN;
        }
        WL_AWAIT(wl_until(cx, phrase->due_ns));
        wl_phrase_note_sent(phrase, cx,
                            enter != NULL && phrase->sent == 0 ? press_enter(phrase, cx, enter)
                                                               : press_letter(phrase, cx));
        return WL_AGAIN;
    }
    if (phrase->sent == 0)
        return WL_DONE;
    if (phrase->state == WL_PHRASE_AWAITED) {
        /* A board that is still drawing has not lost the letters that it has yet to come to. */
        if (wl_receiver_just_looked(cx->receiver))
            wl_flight_look(cx->flight);
        if (cx->flight->count > 0 && !phrase->typing.is_recovering &&
            !wl_flight_read(cx->flight, false).has_last_letter)
            WL_AWAIT(wl_until(cx, wl_phrase_overdue_ns(phrase, cx)));
        if (phrase->sent == 1 && enter != NULL && !phrase->typing.is_recovering)
            WL_AWAIT(wl_wait_drawn(cx, phrase->last_sent));
        WL_AWAIT(wl_await_letters(&phrase->typing, cx));
        phrase->state = WL_PHRASE_IN_DOUBT;
    }
    if (cx->flight->count > 0 || phrase->typing.is_recovering)
        WL_AWAIT(wl_clear_up(&phrase->typing, cx));
    phrase->went_well = !cx->scratch->has_unexpected;
    if (enter != NULL)
        finish_enter(phrase, cx);
    wl_key_log_count_span(cx->log, false, 0);
    wl_key_log_listen(cx->log);
    return WL_DONE;
}

static struct wl_key *press_erase(struct wl_key_phrase *phrase, const struct wl_context *cx)
{
    struct wl_key key = wl_phrase_key(phrase, cx, WL_KEY_KIND_ERASE);
    if (phrase->sent == 0 && !wl_scratch_shows_only(cx->scratch, cx->scratch->len))
        return NULL;
    key.effect = wl_erase_effect(cx->scratch, phrase->len_before - 1 - phrase->sent);
    cx->receiver->demux.text_awaited = true;
    return wl_board_has_spoken(cx) ? NULL : wl_press_erase(cx->keyboard, &key);
}

/* In doubt an erase counts as done: that may leave a letter, but takes none of the user's. */
static struct wl_step give_up_on_erases(struct wl_key_phrase *phrase, const struct wl_context *cx,
                                        size_t len)
{
    const int extent = wl_scratch_extent(cx->scratch, false);
    const bool has_more = extent > (int)len && (size_t)extent <= phrase->len_before &&
                          wl_scratch_shows_only(cx->scratch, (size_t)extent);
    const size_t lost_count = has_more ? (size_t)extent - len : 0;
    wl_phrase_resolve(phrase, cx, lost_count);
    wl_keyboard_refund_on_own_line(cx->keyboard, lost_count);
    wl_flight_shorten(cx->flight, len + lost_count);
    phrase->state = WL_PHRASE_IN_DOUBT;
    return WL_AGAIN;
}

struct wl_step wl_erase_phrase(struct wl_key_phrase *phrase, const struct wl_context *cx)
{
    if (phrase->state == WL_PHRASE_SENDING) {
        WL_AWAIT(wl_until(cx, phrase->due_ns));
        wl_phrase_note_sent(phrase, cx, press_erase(phrase, cx));
        return WL_AGAIN;
    }
    if (phrase->state == WL_PHRASE_IN_DOUBT)
        return wl_recover(&phrase->recovery, cx);
    cx->receiver->demux.text_awaited = phrase->sent > 0;
    if (phrase->sent == 0)
        return WL_DONE;
    const size_t len = phrase->len_before - phrase->sent;
    const int64_t overdue_ns = wl_phrase_overdue_ns(phrase, cx);
    if (!wl_scratch_shows_only(cx->scratch, len)) {
        WL_AWAIT(wl_until(cx, overdue_ns));
        return give_up_on_erases(phrase, cx, len);
    }
    WL_AWAIT(wl_wait_over(cx, wl_started_ns(cx->channel, phrase->last_sent), overdue_ns));
    if (!wl_scratch_shows_only(cx->scratch, len))
        return WL_AGAIN;
    cx->receiver->demux.text_awaited = false;
    wl_flight_shorten(cx->flight, len);
    wl_keyboard_trust(cx->keyboard);
    phrase->went_well = true;
    wl_phrase_resolve(phrase, cx, 0);
    return WL_DONE;
}

#include "steps/hold.h"

#include "wirelag/timing/state.h"

#define REPEAT_NS (WL_S / 30)

enum {
    HOLD_KEYS_MIN = 10,
    SPARE_KEYS = 2, /* the one that is being read, and the one that is arriving */
};

static enum wl_edit_key key_of(bool up)
{
    return up ? WL_EDIT_KEY_UP : WL_EDIT_KEY_DOWN;
}

/* Two lines that occur twice do not tell how far the caret has come. The last ones have to. */
static void forget_repeated_lines(struct wl_screen_state *states, size_t len)
{
    for (size_t i = 0; i + 1 < len; i++)
        for (size_t k = 0; k < len; k++)
            if (k != i && states[k].lines_hash == states[i].lines_hash)
                states[i].beside = 0;
}

static void note_move(struct wl_rehearser *rehearser, const struct wl_move *move,
                      const struct wl_context *cx)
{
    struct wl_rehearsal *rehearsal = cx->rehearsal;
    const bool up = rehearser->has_turned;
    const int64_t end_ns = wl_max_ns(wl_last_output_ns(cx->receiver), move->press.shown_ns);
    rehearsal->states[up][rehearser->counts[up]++] = wl_view_state(cx->view, up ? 1 : -1, -1);
    rehearsal->slowest_ns =
        wl_max_ns(rehearsal->slowest_ns, end_ns - wl_started_ns(cx->channel, move->press.sent));
}

static struct wl_step finish_rehearsal(const struct wl_rehearser *rehearser,
                                       const struct wl_context *cx)
{
    struct wl_rehearsal *rehearsal = cx->rehearsal;
    const size_t len = rehearser->counts[0];
    if (len < HOLD_KEYS_MIN || rehearser->counts[1] < len || rehearser->has_slipped)
        return WL_DONE;
    forget_repeated_lines(rehearsal->states[0], len);
    forget_repeated_lines(rehearsal->states[1], len);
    rehearsal->origin = wl_view_state(cx->view, 0, -1);
    rehearsal->len = len;
    return WL_DONE;
}

struct wl_step wl_rehearse(struct wl_rehearser *rehearser, struct wl_move *move,
                           const struct wl_context *cx)
{
    struct wl_rehearsal *rehearsal = cx->rehearsal;
    if (!rehearser->has_begun) {
        if (rehearsal->len > 0 && wl_state_shows(&rehearsal->origin, cx->screen))
            return WL_DONE;
        rehearsal->len = 0;
        rehearsal->slowest_ns = 0;
        rehearser->has_begun = true;
    }
    if (rehearser->is_moving) {
        const bool follows_miss = move->state == WL_MOVE_PRESSING && move->press.misses > 0;
        WL_AWAIT(wl_move(move, cx));
        rehearser->is_moving = false;
        rehearser->has_slipped |= follows_miss && move->has_moved;
        if (move->has_moved)
            note_move(rehearser, move, cx);
    }
    const bool is_at_end = wl_move_is_at_end(move, cx);
    if (rehearser->has_turned && is_at_end)
        return WL_DONE;
    rehearser->has_slipped |= wl_interrupted(cx) && !rehearser->has_turned;
    rehearser->has_turned |=
        is_at_end || wl_interrupted(cx) || rehearser->counts[0] == WL_HOLD_KEYS;
    if (cx->goal == WL_COMMAND_STOP ||
        (rehearser->has_turned && rehearser->counts[1] == rehearser->counts[0]))
        return finish_rehearsal(rehearser, cx);
    rehearser->is_moving = true;
    return wl_move_start(move, cx, key_of(rehearser->has_turned), WL_WORKLOAD_COUNT);
}

/* At worst the board reads one key for each frame. */
size_t wl_hold_unread_bytes(const struct wl_context *cx, int64_t frame_ns)
{
    const int64_t len = (int64_t)cx->rehearsal->len;
    const int64_t slowest_ns = wl_max_ns(wl_max_ns(frame_ns, cx->rehearsal->slowest_ns), REPEAT_NS);
    const int64_t unread = wl_min_ns(len - len * REPEAT_NS / slowest_ns + SPARE_KEYS, len);
    return (size_t)unread * cx->profile->keys[WL_EDIT_KEY_DOWN].len;
}

static struct wl_step press(struct wl_key_phrase *phrase, const struct wl_context *cx, bool up,
                            size_t unread_bytes)
{
    const struct wl_rehearsal *rehearsal = cx->rehearsal;
    phrase->len = rehearsal->len;
    phrase->interval_ns = REPEAT_NS;
    WL_AWAIT(wl_until(cx, phrase->due_ns));
    struct wl_key key = wl_phrase_key(phrase, cx, WL_KEY_KIND_SCROLL);
    key.effect = (struct wl_effect){WL_EFFECT_STATE, .state = rehearsal->states[up][phrase->sent]};
    key.effect.row = key.effect.state.cursor_row;
    const struct wl_screen_state *start =
        up ? &rehearsal->states[0][rehearsal->len - 1] : &rehearsal->origin;
    const bool may_go =
        phrase->sent > 0 || (wl_state_shows(start, cx->screen) &&
                             wl_keyboard_start_hold(cx->keyboard, key_of(up), unread_bytes));
    cx->receiver->demux.text_awaited = may_go;
    wl_phrase_note_sent(phrase, cx,
                        may_go ? wl_press_held_key(cx->keyboard, &key, key_of(up)) : NULL);
    return WL_AGAIN;
}

static struct wl_step arrive(struct wl_key_phrase *phrase, const struct wl_context *cx)
{
    wl_phrase_resolve(phrase, cx, 0);
    wl_take_page(cx);
    cx->page->has_new_rows = true;
    cx->receiver->demux.text_awaited = false;
    wl_keyboard_trust(cx->keyboard);
    return WL_DONE;
}

/* What is left of a key that has lost a byte is typed, perhaps on a row that is out of sight. */
static struct wl_step own_up(struct wl_key_phrase *phrase, const struct wl_context *cx, bool up)
{
    size_t arrived = phrase->sent;
    while (arrived > 0 && !wl_state_shows(&cx->rehearsal->states[up][arrived - 1], cx->screen))
        arrived--;
    wl_phrase_resolve(phrase, cx, arrived > 0 ? phrase->sent - arrived : 0);
    cx->receiver->demux.text_awaited = false;
    cx->page->is_taken = false;
    wl_keyboard_lose_track(cx->keyboard);
    wl_note_text(cx, WL_TEXT_NOT_SEEN);
    wl_emit_warning(
        cx->channel, "changed",
        "%zu presses of %s did not end where they did one at a time; if the board lost a "
        "part of one, the rest was typed, so look at those lines",
        phrase->sent, up ? "Up" : "Down");
    return WL_FAILED("stopped, because the text may have changed");
}

struct wl_step wl_hold(struct wl_key_phrase *phrase, const struct wl_context *cx, bool up,
                       size_t unread_bytes)
{
    if (phrase->state == WL_PHRASE_SENDING)
        return press(phrase, cx, up, unread_bytes);
    if (phrase->sent == 0)
        return WL_DONE;
    const struct wl_screen_state *last = &cx->rehearsal->states[up][phrase->sent - 1];
    if (phrase->state == WL_PHRASE_IN_DOUBT) {
        WL_AWAIT(wl_redraw_and_resume(&phrase->redraw, cx));
        return wl_state_shows(last, cx->screen) ? arrive(phrase, cx) : own_up(phrase, cx, up);
    }
    const int64_t overdue_ns = wl_phrase_overdue_ns(phrase, cx);
    WL_AWAIT(wl_wait_over(cx, wl_started_ns(cx->channel, phrase->last_sent), overdue_ns));
    phrase->went_well = wl_state_shows(last, cx->screen);
    if (phrase->went_well)
        return arrive(phrase, cx);
    WL_AWAIT(wl_until(cx, overdue_ns));
    if (wl_board_has_spoken(cx) || wl_board_restarted(cx))
        return WL_EDITOR_LOST("the board printed a message in place of an answer");
    phrase->state = WL_PHRASE_IN_DOUBT;
    return WL_AGAIN;
}

#include "steps/flood.h"

#include "steps/letters.h"
#include "steps/sampling.h"

enum { ROW_LETTERS_MAX = 60 };

static size_t row_letters(const struct wl_flood *flood, const struct wl_context *cx)
{
    const int room = cx->config->columns - WL_EDGE_COLUMNS - flood->column;
    return room > ROW_LETTERS_MAX ? ROW_LETTERS_MAX : (size_t)(room > 1 ? room : 1);
}

static void send_keys(struct wl_flood *flood, const struct wl_context *cx)
{
    const size_t row_len = row_letters(flood, cx);
    const size_t longest = (cx->keyboard->safe_bytes / row_len + 1) * row_len;
    const struct wl_key key = wl_setup_key(cx);
    flood->len = flood->wanted_bytes < longest ? flood->wanted_bytes : longest;
    flood->first_key = cx->log->count + 1;
    for (size_t i = 0; i < flood->len; i++) {
        if (i / row_len % 2 == 0) {
            wl_press_letter(cx->keyboard, &key, NULL, wl_letter_at(flood->letter_count++));
        } else {
            wl_keyboard_count_shown(cx->keyboard, 1);
            wl_press_erase(cx->keyboard, &key);
            flood->letter_count--;
        }
    }
}

static bool has_arrived(const struct wl_flood *flood, const struct wl_context *cx)
{
    const struct wl_position caret = wl_caret(cx->view);
    const struct wl_cell *cells = wl_row_cells(cx->screen, caret.row) + flood->column;
    if (caret.row != cx->scratch->at.row + 1 || caret.column != flood->column + flood->letter_count)
        return false;
    for (size_t i = 0; i < flood->letter_count; i++)
        if (cells[i].code != wl_letter_at(i))
            return false;
    return true;
}

/* Which of the keys were lost is unknown; a full buffer drops the last. */
static void resolve_keys(const struct wl_flood *flood, const struct wl_context *cx)
{
    wl_key_resolve(cx->log, flood->enter, WL_OUTCOME_UNKNOWN, WL_REASON_OVERLAP);
    for (size_t i = 0; i < flood->len; i++) {
        struct wl_key *key = &cx->log->keys[(flood->first_key + i) % WL_OPEN_KEYS_MAX];
        const bool is_lost = i + flood->lost_count >= flood->len;
        key->role = is_lost ? WL_KEY_SAMPLE : WL_KEY_SETUP;
        wl_key_resolve(cx->log, key, is_lost ? WL_OUTCOME_LOST : WL_OUTCOME_UNKNOWN,
                       is_lost ? WL_REASON_NONE : WL_REASON_OVERLAP);
    }
    cx->receiver->demux.text_awaited = false;
    wl_key_log_listen(cx->log);
}

static struct wl_step finish(struct wl_flood *flood, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const struct wl_position caret = wl_caret(cx->view);
    const bool is_legible = wl_scratch_follow(scratch, scratch->len) &&
                            caret.row == scratch->at.row + 1 && caret.column >= flood->column &&
                            caret.column <= flood->column + row_letters(flood, cx);
    if (!is_legible)
        return WL_EDITOR_LOST("letters that followed Enter at once do not show on the new line");
    const size_t len = (size_t)(caret.column - flood->column);
    const size_t surplus = len > flood->letter_count ? len - flood->letter_count : 0;
    flood->lost_count = surplus > 0 ? surplus : flood->letter_count - len;
    if (has_arrived(flood, cx))
        cx->keyboard->safe_bytes = flood->len;
    resolve_keys(flood, cx);
    wl_scratch_descend(scratch, scratch->len, len);
    wl_keyboard_count_shown(cx->keyboard, len);
    wl_keyboard_refund_on_own_line(cx->keyboard, surplus);
    wl_keyboard_trust(cx->keyboard);
    return WL_DONE;
}

static struct wl_step await_keys(struct wl_flood *flood, const struct wl_context *cx)
{
    const int64_t sent_ns = wl_started_ns(cx->channel, flood->since);
    const int64_t overdue_ns =
        wl_min_ns(wl_max_ns(sent_ns, cx->activity->foreground_ns) + wl_patience_ns(cx),
                  sent_ns + (int64_t)flood->len * wl_patience_ns(cx));
    /* The line may pass through the same state on its way, so a silence has to follow. */
    const bool comes_twice = flood->len > flood->letter_count;
    const int64_t quiet_ns =
        comes_twice ? wl_max_ns(WL_REPAINT_PAUSE_NS, 2 * (sent_ns - flood->enter->sent_ns)) : 0;
    WL_AWAIT(wl_until(
        cx, wl_min_ns(wl_max_ns(sent_ns, cx->activity->foreground_ns) + quiet_ns, overdue_ns)));
    WL_AWAIT(wl_wait_over(cx, sent_ns, overdue_ns));
    if (!has_arrived(flood, cx))
        WL_AWAIT(wl_until(cx, overdue_ns));
    return finish(flood, cx);
}

struct wl_step wl_flood(struct wl_flood *flood, const struct wl_context *cx)
{
    if (flood->state == WL_FLOOD_SENT)
        return await_keys(flood, cx);
    if (flood->state == WL_FLOOD_START) {
        const struct wl_key key = wl_setup_key(cx);
        flood->enter = wl_press_edit_key(cx->keyboard, &key, WL_EDIT_KEY_NEWLINE);
        flood->since = wl_timer_start(cx->channel);
        flood->state = WL_FLOOD_PAINTING;
        cx->receiver->demux.text_awaited = flood->enter != NULL;
        return flood->enter != NULL ? WL_AGAIN : WL_DONE;
    }
    if (cx->receiver->intake.last_ns <= wl_started_ns(cx->channel, flood->since)) {
        WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, flood->since)));
        return WL_EDITOR_LOST("Enter has no effect");
    }
    send_keys(flood, cx);
    flood->since = wl_timer_start(cx->channel);
    flood->state = WL_FLOOD_SENT;
    return WL_AGAIN;
}

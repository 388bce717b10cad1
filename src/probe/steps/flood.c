#include "steps/flood.h"

#include "steps/letters.h"

#define RETRY_NS (5 * WL_MS)

enum {
    ROW_LETTERS_MAX = 60,
    FENCE = 'w',         /* which is not among the flood's letters */
    FENCE_PATIENCES = 5, /* a board may freeze several times over so many keys */
};

static struct wl_step go(struct wl_flood *flood, const struct wl_context *cx, unsigned state)
{
    flood->state = state;
    flood->since = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static struct wl_step start(struct wl_flood *flood, const struct wl_context *cx)
{
    const struct wl_key key = wl_setup_key(cx);
    if (!flood->follows_enter)
        flood->column = (uint16_t)(cx->scratch->at.column + cx->scratch->len);
    else if (wl_press_edit_key(cx->keyboard, &key, WL_EDIT_KEY_NEWLINE) == NULL)
        return WL_DONE;
    const int room = cx->config->columns - WL_EDGE_COLUMNS - flood->column;
    const size_t row_len = smaller(room > 2 ? (size_t)room : 2, ROW_LETTERS_MAX);
    const size_t beyond_row = flood->wanted_bytes - smaller(flood->wanted_bytes, row_len);
    flood->lead_count = smaller(row_len / 4, flood->safe_bytes);
    const size_t paired_len =
        smaller(beyond_row + 1, flood->safe_bytes - flood->lead_count) / 2 * 2;
    flood->letter_count = smaller(flood->wanted_bytes - paired_len, row_len);
    flood->len = paired_len + flood->letter_count;
    cx->receiver->demux.text_awaited = true;
    return go(flood, cx, WL_FLOOD_PAINTING);
}

/* Nobody follows these keys, as there are too many. */
static struct wl_step send_keys(struct wl_flood *flood, const struct wl_context *cx)
{
    const size_t paired_len = flood->len - flood->letter_count;
    if (flood->sent == 0 && !wl_channel_has_room(cx->channel, flood->len))
        return WL_WAIT(wl_now(cx) + RETRY_NS);
    for (; flood->sent < flood->len; flood->sent++) {
        WL_AWAIT(wl_until(cx, flood->start_ns + (int64_t)flood->sent * flood->gap_ns));
        if (flood->sent < flood->lead_count) {
            wl_press_letter(cx->keyboard, NULL, NULL, wl_letter_at(flood->sent));
        } else if (flood->sent >= flood->lead_count + paired_len) {
            wl_press_letter(cx->keyboard, NULL, NULL, wl_letter_at(flood->sent - paired_len));
        } else if ((flood->sent - flood->lead_count) % 2 == 0) {
            wl_press_letter(cx->keyboard, NULL, NULL, wl_letter_at(1));
            wl_keyboard_count_shown(cx->keyboard, 1);
        } else {
            wl_press_erase(cx->keyboard, NULL);
        }
    }
    return go(flood, cx, WL_FLOOD_SENT);
}

/* How many cells stand between the flood's start and the caret; -1 if that is somewhere else. */
static int shown_len(const struct wl_flood *flood, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const struct wl_position caret = wl_caret(cx->view);
    const bool is_on_row = wl_scratch_follow(scratch, scratch->len) &&
                           caret.row == scratch->at.row + (flood->follows_enter ? 1 : 0);
    const int len = caret.column - flood->column;
    return is_on_row && len >= 0 && len <= (int)flood->letter_count + 2 ? len : -1;
}

static size_t letters_in_order(const struct wl_flood *flood, const struct wl_context *cx)
{
    const struct wl_cell *cells = wl_row_cells(cx->screen, wl_caret(cx->view).row) + flood->column;
    const int len = shown_len(flood, cx);
    int count = 0;
    while (count < len && cells[count].code == wl_letter_at((size_t)count))
        count++;
    return (size_t)count;
}

static bool shows_fence(const struct wl_flood *flood, const struct wl_context *cx)
{
    const struct wl_position caret = wl_caret(cx->view);
    return shown_len(flood, cx) > 0 &&
           wl_row_cells(cx->screen, caret.row)[caret.column - 1].code == FENCE;
}

static struct wl_step finish(struct wl_flood *flood, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    const int len = shown_len(flood, cx);
    cx->receiver->demux.text_awaited = false;
    if (len < 0)
        return WL_EDITOR_LOST("letters that were sent at once do not show where they should");
    const size_t whole_count = smaller(letters_in_order(flood, cx), flood->letter_count);
    const size_t arrived_count = (size_t)len - (shows_fence(flood, cx) ? 1 : 0);
    const size_t paired_len = flood->len - flood->letter_count;
    flood->whole_len = whole_count + (whole_count > flood->lead_count ? paired_len : 0);
    flood->lost_count = flood->letter_count - smaller(arrived_count, flood->letter_count);
    wl_key_log_abandon(cx->log, WL_OUTCOME_UNKNOWN, WL_REASON_OVERLAP);
    /* Which were lost is unknown, but a full buffer drops the last. */
    for (size_t i = arrived_count; flood->follows_enter && i < flood->letter_count; i++)
        wl_key_log_add_lost(cx->log, cx->progress->block.workload, wl_letter_at(i), flood->start_ns,
                            paired_len + i + 1);
    wl_key_log_listen(cx->log);
    if (flood->follows_enter)
        wl_scratch_descend(scratch, scratch->len, (size_t)len);
    for (int i = 0; !flood->follows_enter && i < len; i++, scratch->len++)
        scratch->text[scratch->len] = wl_scratch_cell(scratch, scratch->len);
    wl_keyboard_count_shown(cx->keyboard, (size_t)len);
    wl_keyboard_trust(cx->keyboard);
    return WL_DONE;
}

static struct wl_step await_keys(struct wl_flood *flood, const struct wl_context *cx)
{
    const int64_t sent_ns = wl_started_ns(cx->channel, flood->since) +
                            wl_line_time_ns(&cx->channel->link.line, flood->len);
    const int64_t overdue_ns = wl_keys_overdue_ns(cx, sent_ns, flood->len);
    WL_AWAIT(wl_wait_over(cx, sent_ns, overdue_ns));
    flood->took_ns = cx->activity->foreground_ns - flood->start_ns;
    if (letters_in_order(flood, cx) >= flood->letter_count)
        return finish(flood, cx);
    WL_AWAIT(wl_until(cx, overdue_ns));
    if (wl_board_has_spoken(cx) || wl_board_restarted(cx))
        return finish(flood, cx);
    wl_press_letter(cx->keyboard, NULL, NULL, FENCE);
    return go(flood, cx, WL_FLOOD_FENCED);
}

/* The missing letters may only be late. Once a later one shows, they are lost. */
static struct wl_step await_fence(struct wl_flood *flood, const struct wl_context *cx)
{
    const int64_t sent_ns = wl_started_ns(cx->channel, flood->since);
    const int64_t limit_ns = sent_ns + FENCE_PATIENCES * wl_patience_ns(cx);
    WL_AWAIT(wl_wait_over(cx, sent_ns, limit_ns));
    if (!shows_fence(flood, cx))
        WL_AWAIT(wl_until(cx, limit_ns));
    return finish(flood, cx);
}

struct wl_step wl_flood(struct wl_flood *flood, const struct wl_context *cx)
{
    switch (flood->state) {
    case WL_FLOOD_START:
        return start(flood, cx);
    case WL_FLOOD_PAINTING:
        if (flood->follows_enter &&
            cx->receiver->intake.last_ns <= wl_started_ns(cx->channel, flood->since)) {
            WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, flood->since)));
            return WL_EDITOR_LOST("Enter has no effect");
        }
        flood->start_ns = wl_now(cx);
        return go(flood, cx, WL_FLOOD_SENDING);
    case WL_FLOOD_SENDING:
        return send_keys(flood, cx);
    case WL_FLOOD_SENT:
        return await_keys(flood, cx);
    default:
        return await_fence(flood, cx);
    }
}

#include "steps/erase.h"

#include "steps/letters.h"
#define STALL_NS (100 * WL_MS) /* a wait this far beyond twice the usual is the board's stall */

enum { BATCH_MAX = 4, MISSES_MAX = 4 };

/* Text shorter than the marker is not followed: it could match anywhere on the screen. */
static void follow_text(const struct wl_eraser *eraser, struct wl_typed_text *typed)
{
    if (eraser->expected_len >= WL_MARKER_LEN)
        wl_typed_follow(typed, eraser->expected_len);
}

static struct wl_step send_batch(struct wl_eraser *eraser, const struct wl_context *cx)
{
    struct wl_typed_text *typed = cx->typed;
    const struct wl_keys *erase = &cx->profile->erase;
    const size_t left = typed->len - eraser->target_len;
    eraser->sent = eraser->progress = wl_timer_start(cx->channel);
    eraser->state = left > 0 ? WL_ERASER_ERASING : WL_ERASER_QUIET;
    if (left == 0) {
        typed->has_unexpected = false;
        return WL_AGAIN;
    }
    /* An unexpected character may take several cells and one erase. */
    const size_t most =
        typed->has_unexpected || erase->len > 1 || cx->erasing->drops_batches ? 1 : BATCH_MAX;
    /* The marker goes last and by itself, so that the text can be followed until then. */
    const size_t letters = typed->len > WL_MARKER_LEN ? typed->len - WL_MARKER_LEN : left;
    const size_t wanted = letters < left ? letters : left;
    const size_t count = wanted < most ? wanted : most;
    for (size_t i = 0; i < count; i++)
        wl_send(cx->channel, erase->bytes, erase->len);
    eraser->expected_len = typed->len - count;
    return WL_AGAIN;
}

/* Each miss adds a fence to the text, so only a new shortest length counts as progress. */
static void note_length(struct wl_eraser *eraser, size_t len)
{
    if (len >= eraser->least_len)
        return;
    eraser->least_len = len;
    eraser->misses = 0;
}

static void note_wait(struct wl_eraser *eraser, const struct wl_context *cx)
{
    const int64_t wait_ns = wl_now(cx) - wl_started_ns(cx->channel, eraser->progress);
    const int64_t typical_ns = wl_typical_settle_ns(cx->times);
    if (wait_ns > 2 * typical_ns + STALL_NS)
        eraser->stall_ns += wait_ns - typical_ns;
}

static struct wl_step send_fence(struct wl_eraser *eraser, const struct wl_context *cx)
{
    const uint8_t letter = wl_letters_spare(cx, eraser->fence_count);
    const size_t most = cx->goal == WL_COMMAND_STOP ? 2 : WL_COUNT(eraser->fences);
    if (eraser->fence_count >= most || letter == 0 ||
        eraser->fence_count >= wl_typed_room(cx->typed))
        return WL_EDITOR_LOST("neither erases nor letters had any effect");
    eraser->fences[eraser->fence_count++] = letter;
    wl_send(cx->channel, &letter, 1);
    eraser->sent = wl_timer_start(cx->channel);
    eraser->state = WL_ERASER_FENCING;
    return WL_AGAIN;
}

/* Whether the screen shows `len` of the text and then the last fence, perhaps after earlier ones.
 * If so, they are the typed text now. */
static bool take_fences_at(const struct wl_eraser *eraser, struct wl_typed_text *typed, size_t len)
{
    struct wl_typed_text fenced = *typed;
    fenced.len = len;
    for (size_t i = 0; i < eraser->fence_count; i++)
        if (wl_typed_cell(&fenced, fenced.len) == eraser->fences[i])
            fenced.text[fenced.len++] = eraser->fences[i];
    const bool shown = fenced.len > len &&
                       fenced.text[fenced.len - 1] == eraser->fences[eraser->fence_count - 1] &&
                       wl_screen_shows(fenced.screen, fenced.at, fenced.text, fenced.len);
    if (shown)
        *typed = fenced;
    return shown;
}

static struct wl_step await_fence(struct wl_eraser *eraser, const struct wl_context *cx)
{
    struct wl_typed_text *typed = cx->typed;
    const bool looked = wl_receiver_just_looked(cx->receiver);
    if (looked)
        follow_text(eraser, typed);
    for (size_t len = eraser->expected_len; looked && len <= typed->len; len++) {
        if (!take_fences_at(eraser, typed, len))
            continue;
        if (len == eraser->expected_len)
            note_wait(eraser, cx);
        else
            cx->erasing->drops_batches = true;
        note_length(eraser, typed->len);
        if (++eraser->misses < MISSES_MAX)
            return send_batch(eraser, cx);
        if (cx->erasing->ever_worked || cx->goal != WL_COMMAND_MEASURE)
            return WL_EDITOR_LOST("erasing had no effect");
        return WL_FAILED("the editor shows letters but does not erase them; set `erase` in a "
                         "profile, or use --profile raw for a device that only echoes");
    }
    WL_AWAIT(wl_until(cx, wl_deadline_ns(cx, eraser->sent)));
    return send_fence(eraser, cx);
}

static struct wl_step await_erases(struct wl_eraser *eraser, const struct wl_context *cx)
{
    struct wl_typed_text *typed = cx->typed;
    const int64_t timeout_ns = wl_deadline_ns(cx, eraser->progress);
    if (wl_now(cx) < timeout_ns && !wl_receiver_just_looked(cx->receiver) &&
        wl_intake_due_ns(cx->intake) != WL_NEVER)
        return WL_WAIT(timeout_ns);

    follow_text(eraser, typed);
    const size_t shown_len = wl_typed_shown_len(typed);
    /* Less than expected may be a repaint in progress, so it only counts once the line is quiet. */
    const bool overshot = shown_len < eraser->expected_len;
    if (overshot)
        WL_AWAIT(wl_until_silent(cx, wl_started_ns(cx->channel, eraser->sent), cx->config->quiet_ns,
                                 timeout_ns));
    const bool plausible = !overshot || (typed->has_unexpected && shown_len >= typed->marker_len);
    if (shown_len < typed->len && plausible) {
        note_wait(eraser, cx);
        wl_response_times_add_erases(cx->times, wl_started_ns(cx->channel, eraser->progress),
                                     cx->intake->burst_ns, typed->len - shown_len);
        typed->len = shown_len;
        eraser->progress = wl_timer_start(cx->channel);
        note_length(eraser, shown_len);
        cx->erasing->ever_worked = true;
        return shown_len <= eraser->expected_len ? send_batch(eraser, cx) : WL_AGAIN;
    }
    const struct wl_position cursor = wl_screen_cursor(typed->screen);
    if (!cx->erasing->ever_worked && cursor.row == typed->at.row &&
        cursor.column == typed->at.column + eraser->expected_len &&
        (cx->erasing->only_moves_cursor || wl_now(cx) >= timeout_ns)) {
        cx->erasing->only_moves_cursor = true;
        typed->len = eraser->expected_len;
        eraser->target_len = 0;
        return send_batch(eraser, cx);
    }
    WL_AWAIT(wl_until(cx, timeout_ns));
    eraser->fence_count = 0;
    return overshot ? WL_TEXT_LOST : send_fence(eraser, cx);
}

static struct wl_step start(struct wl_eraser *eraser, const struct wl_context *cx)
{
    wl_judge_receive(cx->judge, false, true);
    eraser->least_len = cx->typed->len;
    if (wl_typed_find(cx->typed))
        return send_batch(eraser, cx);
    if (eraser->sent.running_ns == 0)
        eraser->sent = wl_timer_start(cx->channel);
    WL_AWAIT(wl_until_silent(cx, 0, WL_REPAINT_PAUSE_NS, wl_deadline_ns(cx, eraser->sent)));
    return WL_TEXT_LOST;
}

struct wl_step wl_erase(struct wl_eraser *eraser, const struct wl_context *cx)
{
    switch (eraser->state) {
    case WL_ERASER_START:
        return start(eraser, cx);
    case WL_ERASER_ERASING:
        return await_erases(eraser, cx);
    case WL_ERASER_FENCING:
        return await_fence(eraser, cx);
    default:
        if (cx->erasing->only_moves_cursor && cx->goal == WL_COMMAND_MEASURE)
            return WL_FAILED("erased letters stay on this editor's screen, so new ones cannot be "
                             "seen to arrive; use --profile nvi, or vim for Vim");
        return wl_wait_quiet(cx, eraser->sent);
    }
}

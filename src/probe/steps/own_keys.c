#include "steps/own_keys.h"

#include "steps/press.h"

#define RETRY_NS (5 * WL_MS)
#define BACKLOG_MAX_NS (60 * WL_S)

static bool has_answered(const struct wl_own_keys *own, const struct wl_context *cx)
{
    if (!cx->profile->screen)
        return cx->receiver->asked_words_ns > wl_started_ns(cx->channel, own->sent);
    return wl_screen_has_changed(cx, own->caret);
}

/* A board that is a key behind answers each key with the response to the one before, and looks
 * quick. Only a silence well beyond its longest wait shows that it has caught up. */
static int64_t catching_up_ns(const struct wl_own_keys *own, const struct wl_context *cx)
{
    return own->slowest_ns > 0 ? WL_LONGEST_FRAME_NS + own->slowest_ns : cx->config->timeout_ns / 2;
}

/* People type sooner than --quiet after a response, so a pause well beyond any within it has to do.
 */
static int64_t short_quiet_ns(const struct wl_context *cx)
{
    return 2 * wl_max_ns(cx->receiver->intake.burst_gap_ns, cx->times->longest_pause_ns);
}

static void end_response(struct wl_own_keys *own, const struct wl_context *cx)
{
    if (own->is_awaiting && !own->is_behind && has_answered(own, cx)) {
        const int64_t wait_ns =
            cx->receiver->intake.burst_ns - wl_started_ns(cx->channel, own->sent);
        own->slowest_ns = wl_max_ns(own->slowest_ns, wl_max_ns(wait_ns, 1));
        wl_response_times_add_pause(
            cx->times, wl_min_ns(cx->receiver->longest_pause_ns, cx->config->quiet_ns / 2));
    }
    own->is_awaiting = own->is_behind = false;
    wl_key_log_listen(cx->log);
}

/* A key is handed on once its write has a time. Whether it drew is for the timing to find. */
static void hand_on(struct wl_own_keys *own, const struct wl_context *cx)
{
    for (uint64_t i = 1; i <= WL_OPEN_KEYS_MAX && own->key != NULL && cx->log->open_count > 0;
         i++) {
        struct wl_key *key = &cx->log->keys[(cx->log->count + i) % WL_OPEN_KEYS_MAX];
        if (key->is_stamped)
            wl_key_resolve(cx->log, key, WL_OUTCOME_OK, WL_REASON_NONE);
    }
    own->key = cx->log->open_count > 0 ? own->key : NULL;
}

struct wl_step wl_own_keys_await(struct wl_own_keys *own, const struct wl_context *cx)
{
    if (!own->is_awaiting)
        return WL_DONE;
    hand_on(own, cx);
    const int64_t sent_ns = wl_started_ns(cx->channel, own->sent);
    const int64_t overdue_ns = wl_overdue_ns(cx, own->sent, WL_KEY_SAMPLE);
    if (own->key != NULL && wl_now(cx) < overdue_ns)
        return WL_WAIT(wl_now(cx) + RETRY_NS);
    /* Keys that are piled up may keep the line busy for longer than one key's timeout. */
    const int64_t limit_ns =
        own->is_behind && !wl_interrupted(cx) ? overdue_ns + BACKLOG_MAX_NS : overdue_ns;
    const bool is_plain = !own->is_behind && has_answered(own, cx);
    WL_AWAIT(wl_until_silent(cx, is_plain ? 0 : sent_ns,
                             is_plain ? cx->config->quiet_ns : catching_up_ns(own, cx), limit_ns));
    wl_key_log_abandon(cx->log, WL_OUTCOME_UNKNOWN, WL_REASON_LINK);
    end_response(own, cx);
    wl_key_log_flush(cx->log);
    return WL_DONE;
}

static struct wl_effect guess_effect(struct wl_own_keys *own, const struct wl_context *cx,
                                     const uint8_t *bytes, size_t len)
{
    const bool is_letter = len == 1 && bytes[0] >= ' ' && bytes[0] < 0x7f;
    if (!own->is_behind) {
        own->place = own->caret;
        own->knows_place = true;
    }
    own->knows_place &= is_letter && own->place.column + WL_EDGE_COLUMNS < cx->config->columns;
    if (!cx->profile->screen)
        return (struct wl_effect){.kind = WL_EFFECT_ANSWER};
    if (!own->knows_place)
        return (struct wl_effect){.kind = WL_EFFECT_CHANGE};
    const uint8_t row = (uint8_t)own->place.row;
    return (struct wl_effect){WL_EFFECT_LETTER, own->place.column++, row, row, .letter = bytes[0]};
}

bool wl_own_keys_send(struct wl_own_keys *own, const struct wl_context *cx, const uint8_t *bytes,
                      size_t len, int64_t due_ns)
{
    if (!wl_channel_has_room(cx->channel, len))
        return false;
    wl_receive(cx->receiver);
    hand_on(own, cx);
    const bool is_over = !own->is_behind && own->key == NULL && has_answered(own, cx) &&
                         wl_now(cx) >= wl_last_output_ns(cx->receiver) + short_quiet_ns(cx);
    if (!own->is_awaiting || is_over)
        end_response(own, cx);
    own->is_behind = own->is_awaiting;
    own->caret = wl_caret(cx->view);
    wl_keep_screen(cx);
    cx->log->quiet_ns = short_quiet_ns(cx);
    cx->receiver->demux.text_awaited = true;
    const struct wl_key key = {WL_KEY_SAMPLE, WL_WORKLOAD_KEYS, guess_effect(own, cx, bytes, len),
                               .due_ns = due_ns};
    own->key = wl_press_users_key(cx->keyboard, &key, bytes, len);
    own->sent = wl_timer_start(cx->channel);
    own->is_awaiting = true;
    return true;
}

struct player {
    struct wl_own_keys own;
    int64_t last_ns; /* when the key before was due; 0 at the start */
    bool has_begun;
};

/* The `keys` workload plays the block's cues. */
static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct player *player = state;
    struct wl_block_progress *progress = cx->progress;
    player->last_ns = player->last_ns != 0 ? player->last_ns : wl_now(cx);
    if (!player->has_begun) {
        /* Taken for background, the first paint would be cut out of every repaint. */
        if (progress->block.as_found)
            WL_AWAIT(wl_wait_first_paint(cx, player->last_ns));
        wl_key_log_listen(cx->log);
        wl_key_log_count_span(cx->log, true, 0);
        player->has_begun = true;
    }
    const struct wl_step step = wl_own_keys_await(&player->own, cx);
    if (wl_interrupted(cx) || progress->sent >= progress->block.cue_count ||
        wl_samples_left(cx) == 0)
        return step;
    const struct wl_cue *cue = &progress->block.cues[progress->sent];
    const int64_t due_ns =
        player->last_ns + (cue->interval_ns != WL_NO_TIME ? cue->interval_ns : cx->config->gap_ns);
    if (wl_now(cx) < due_ns)
        return WL_WAIT(step.kind == WL_STEP_DONE ? due_ns : wl_min_ns(step.until_ns, due_ns));
    if (!wl_own_keys_send(&player->own, cx, cue->keys, cue->keys_len, due_ns)) {
        const bool is_stuck =
            wl_now(cx) - wl_max_ns(cx->channel->queued_ns, due_ns) > cx->config->reconnect_ns;
        return is_stuck ? WL_FAILED("the board has stopped taking keys")
                        : WL_WAIT(wl_now(cx) + RETRY_NS);
    }
    progress->sent++;
    /* Keys that fell due while this process could not run must not go in a rush. */
    player->last_ns = wl_now(cx) - due_ns > WL_LONGEST_FRAME_NS ? wl_now(cx) : due_ns;
    return WL_AGAIN;
}

const struct wl_workload_ops wl_keys_workload = {run, sizeof(struct player), .changes_text = true,
                                                 .works_without_screen = true};

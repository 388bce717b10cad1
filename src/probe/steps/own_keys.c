#include "steps/own_keys.h"

#include <string.h>

/* Closes the key before, if it is pending. Returns whether its response is over. */
static bool close_early(const struct wl_context *cx)
{
    if (cx->pending->count == 0)
        return true;
    const int64_t silence_ns = 2 * wl_max_ns(cx->intake->burst_gap_ns, cx->times->longest_pause_ns);
    const bool over =
        wl_last_key(cx->pending)->seen && wl_now(cx) >= cx->intake->last_ns + silence_ns;
    if (over)
        wl_judge_close(cx->judge, true);
    else
        wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    return over;
}

/* A board that is a key behind answers each key with the response to the one before, and looks
 * quick. Only a silence as long as its slowest response shows that it has caught up. */
static bool caught_up(const struct wl_context *cx)
{
    const struct wl_response_times *times = cx->times;
    const int64_t sent_ns = cx->pending->last_sent_ns;
    const int64_t silence_ns = times->count > 0 ? WL_LONGEST_FRAME_NS + wl_slowest_settle_ns(times)
                                                : cx->config->timeout_ns / 2;
    return wl_now(cx) >= wl_max_ns(sent_ns, cx->intake->last_ns) + silence_ns ||
           wl_now(cx) >= sent_ns + cx->config->timeout_ns;
}

void wl_own_keys_send(struct wl_own_keys *own, const struct wl_context *cx, const uint8_t *bytes,
                      size_t len, int64_t due_ns)
{
    wl_judge_receive_before_key(cx->judge, cx->pending->count == 0);
    own->behind = !close_early(cx) || (own->behind && !caught_up(cx));
    if (own->behind && !own->warned)
        wl_emit_warning(cx->channel, "overlap",
                        "keys that came while an earlier one's response may still have been due "
                        "count as unknown; slow keys are the likeliest to be left out that way");
    own->warned |= own->behind;
    own->keys.len = len;
    memcpy(own->keys.bytes, bytes, len);
    wl_judge_expect(cx->judge,
                    (struct wl_key){cx->profile->screen ? &wl_expect_change : &wl_expect_answer,
                                    &own->keys, .sent_bytes = (uint32_t)len, .due_ns = due_ns,
                                    .may_do_nothing = true, .untold = own->behind});
    wl_send(cx->channel, bytes, len);
}

struct player {
    struct wl_own_keys own;
    int64_t last_ns; /* when the key before was due; 0 at the start */
    bool listens;
};

/* The `keys` workload plays the block's cues. */
static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct player *player = state;
    struct wl_progress *progress = cx->progress;
    player->last_ns = player->last_ns != 0 ? player->last_ns : wl_now(cx);
    if (!player->listens) {
        /* Taken for background, the first paint would make every repaint look like a collision. */
        if (progress->block.as_found)
            WL_AWAIT(wl_wait_first_paint(cx, player->last_ns));
        wl_judge_went_quiet(cx->judge);
        wl_judge_start_span(cx->judge, 0);
        player->listens = true;
    }
    const struct wl_step step = wl_wait_keys(cx, &(struct wl_key){0});
    if (wl_interrupted(cx) || progress->sent >= progress->block.cue_count ||
        wl_samples_left(progress) == 0)
        return step;
    const struct wl_cue *cue = &progress->block.cues[progress->sent];
    const int64_t due_ns =
        player->last_ns + (cue->interval_ns != WL_NO_TIME ? cue->interval_ns : cx->config->gap_ns);
    if (wl_now(cx) < due_ns)
        return step.kind == WL_STEP_DONE ? WL_LISTEN(due_ns)
                                         : WL_WAIT(wl_min_ns(step.until_ns, due_ns));
    wl_own_keys_send(&player->own, cx, cue->keys, cue->keys_len, due_ns);
    progress->sent++;
    /* Keys that fell due while this process could not run must not go in a rush. */
    player->last_ns = wl_now(cx) - due_ns > WL_LONGEST_FRAME_NS ? wl_now(cx) : due_ns;
    return WL_AGAIN;
}

const struct wl_workload_ops wl_keys_workload = {run, sizeof(struct player), .unmarked = true,
                                                 .works_without_screen = true};

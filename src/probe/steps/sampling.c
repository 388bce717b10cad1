#include "steps/sampling.h"

bool wl_warming_up(const struct wl_context *cx)
{
    return cx->progress->warmed < cx->config->warmup;
}

uint64_t wl_samples_left(const struct wl_context *cx)
{
    const struct wl_block_progress *progress = cx->progress;
    if (progress->block.samples == 0)
        return UINT64_MAX;
    return progress->block.samples > progress->sent ? progress->block.samples - progress->sent : 0;
}

struct wl_cue wl_next_cue(const struct wl_context *cx)
{
    const struct wl_block_progress *progress = cx->progress;
    const uint64_t index = progress->warmed + progress->sent;
    return index < progress->block.cue_count ? progress->block.cues[index]
                                             : (struct wl_cue){.interval_ns = WL_NO_TIME};
}

void wl_pause_start(struct wl_pause *pause, const struct wl_context *cx)
{
    const bool has_sent = cx->progress->warmed + cx->progress->sent > 0;
    const int64_t sent_ns = cx->log->sample_sent_ns;
    const int64_t cued_ns = wl_next_cue(cx).interval_ns;
    pause->start_ns = wl_now(cx);
    if (has_sent && cued_ns != WL_NO_TIME && sent_ns + cued_ns >= wl_now(cx))
        pause->due_ns = sent_ns + cued_ns;
    else
        pause->due_ns = wl_send_time_ns(cx->times, pause->follows_sample ? sent_ns : WL_NO_TIME,
                                        cx->log->quiet_ns, wl_now(cx));
    wl_key_log_count_span(cx->log, true, 0);
}

/* Output so soon after a response is the rest of it, which --fast did not wait for. */
static void notice_response_cut_short(const struct wl_pause *pause, const struct wl_context *cx)
{
    const int64_t burst_ns = cx->receiver->intake.burst_ns;
    const int64_t pause_ns = burst_ns - pause->start_ns + cx->log->quiet_ns;
    if (pause->follows_sample && burst_ns > pause->start_ns && pause_ns < cx->config->quiet_ns)
        wl_response_times_add_pause(cx->times, pause_ns);
}

struct wl_step wl_pause(struct wl_pause *pause, const struct wl_context *cx)
{
    notice_response_cut_short(pause, cx);
    WL_AWAIT(wl_until(cx, pause->due_ns));
    wl_receive(cx->receiver);
    wl_key_log_listen(cx->log);
    return WL_DONE;
}

struct wl_key wl_timed_key(const struct wl_context *cx, enum wl_workload workload, int64_t due_ns)
{
    struct wl_key_log *log = cx->log;
    wl_response_times_take_erases(cx->times, &log->redraw_us, &log->held_us);
    if (log->open_count == 0)
        log->quiet_ns = wl_quiet_window_ns(cx->times, 2 * cx->receiver->intake.burst_gap_ns);
    return (struct wl_key){wl_warming_up(cx) ? WL_KEY_WARMUP : WL_KEY_SAMPLE, workload,
                           .due_ns = due_ns};
}

void wl_count_key(const struct wl_context *cx, const struct wl_key *key)
{
    struct wl_block_progress *progress = cx->progress;
    progress->warmed += key->role == WL_KEY_WARMUP ? 1 : 0;
    progress->sent += key->role == WL_KEY_SAMPLE ? 1 : 0;
    progress->taken[key->workload] += key->role == WL_KEY_SAMPLE ? 1 : 0;
}

void wl_learn_response(const struct wl_context *cx, const struct wl_key *key, int64_t frame_ns,
                       int64_t shown_ns)
{
    const bool is_restless = cx->activity->is_restless;
    const int64_t settle_ns = wl_max_ns(wl_last_output_ns(cx->receiver), shown_ns) - key->sent_ns;
    /* A busy host makes a slow response, which says nothing about the board. */
    if (cx->channel->stall_end_ns > key->sent_ns) {
        cx->times->frames.interrupted = true;
        return;
    }
    wl_frame_lock_add(&cx->times->frames, key->role, key->workload == WL_WORKLOAD_JOIN,
                      key->sent_ns, frame_ns);
    if (wl_response_times_add(cx->times, settle_ns,
                              is_restless ? cx->config->quiet_ns : cx->receiver->longest_pause_ns))
        wl_emit_warning(cx->channel, "fast",
                        "the board answers later when keys come quickly, so --fast has gone back "
                        "to the ordinary pace; a few samples before that are too slow");
}

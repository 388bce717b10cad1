/* The workloads: which keys make up a block, and the stages that wait to send them and for their
 * answers. */
#include <string.h>

#include "state.h"

#define IDLE_SPAN_NS (100 * WL_MS)
#define LATE_ANSWER_NS WL_S

enum { BURST_KEYS = 6, PASTE_KEYS = 60, REPEAT_HZ = 30 };

static wl_stage_fn start_pause;

void wl_typist_begin(struct wl_probe *probe, const struct wl_order *order)
{
    struct wl_typist *typist = &probe->typist;
    *typist = (struct wl_typist){
        .block = order->block,
        .order_id = order->id,
        .warmup_left = order->block.workload == WL_WORKLOAD_IDLE ? 0 : probe->config->warmup,
    };
    if (typist->block.workload == WL_WORKLOAD_REPEAT && typist->block.rate_hz <= 0)
        typist->block.rate_hz = REPEAT_HZ;
    probe->advice = (struct wl_advice){.told_chatty = probe->advice.told_chatty};
    wl_habits_forget_responses(&probe->habits);
    wl_tempo_forget(&probe->tempo);

    struct wl_event mark = wl_event_text(WL_EVENT_MARK, probe->tick_ns, "", "");
    mark.segment = typist->block.label;
    wl_emit(probe, mark);
}

static bool interrupted(const struct wl_probe *probe)
{
    return probe->goal != WL_GOAL_MEASURE || probe->has_next_block;
}

static uint64_t samples_left(const struct wl_typist *typist)
{
    return typist->block.samples == 0 ? UINT64_MAX : typist->block.samples - typist->sent;
}

/* Warm-up keys always go one at a time, which is also how a response's shape is learnt. */
static bool scheduled(const struct wl_typist *typist)
{
    return typist->block.rate_hz > 0 && typist->warmup_left == 0;
}

static size_t keys_at_once(const struct wl_typist *typist)
{
    const enum wl_workload workload = typist->block.workload;
    const uint64_t count = typist->warmup_left > 0         ? 1
                           : workload == WL_WORKLOAD_BURST ? BURST_KEYS
                           : workload == WL_WORKLOAD_PASTE ? PASTE_KEYS
                                                           : 1;
    return (size_t)(count < samples_left(typist) ? count : samples_left(typist));
}

static struct wl_cue next_cue(const struct wl_typist *typist)
{
    return typist->cue < typist->block.cue_count ? typist->block.cues[typist->cue]
                                                 : (struct wl_cue){.interval_ns = WL_NO_TIME};
}

/* What is written in front of the letter, and what has to be played before that. */
static size_t lead_in(const struct wl_probe *probe, struct wl_keys *preamble, const uint8_t **bytes)
{
    *preamble = (struct wl_keys){0};
    if (!probe->profile->screen)
        *preamble = probe->config->stimulus;
    else if (probe->typist.block.workload == WL_WORKLOAD_MODES)
        wl_keys_out_and_in(probe->profile, preamble);
    else if (probe->typist.block.workload == WL_WORKLOAD_IGNORED)
        *preamble = probe->profile->ignored;
    else if (probe->typist.block.workload == WL_WORKLOAD_ERASE)
        *preamble = probe->profile->erase;
    return wl_keys_cut_last_step(preamble, bytes);
}

static void send_keys(struct wl_probe *probe)
{
    struct wl_typist *typist = &probe->typist;
    struct wl_window *window = &probe->window;
    struct wl_keys preamble;
    const uint8_t *lead = NULL;
    uint8_t bytes[WL_KEYS_MAX_BYTES + PASTE_KEYS];
    size_t len = lead_in(probe, &preamble, &lead);
    memcpy(bytes, lead, len);

    const bool lettered = probe->profile->screen && typist->block.workload != WL_WORKLOAD_ERASE;

    for (size_t count = keys_at_once(typist); count > 0; count--) {
        const uint8_t letter = lettered ? wl_letters_next(probe, next_cue(typist).letter) : 0;
        if (lettered && letter == 0)
            break;
        if (lettered)
            bytes[len++] = letter;
        wl_window_admit(probe, (struct wl_key){
                                   .role = typist->warmup_left > 0 ? WL_KEY_WARMUP : WL_KEY_SAMPLE,
                                   .letter = letter,
                                   .scheduled = scheduled(typist),
                                   .sent_bytes = (uint32_t)len,
                                   .due_ns = typist->due_ns,
                               });
        typist->cue++;
        if (typist->warmup_left > 0)
            typist->warmup_left--;
        else
            typist->sent++;
    }
    if (window->keys[window->count - 1].scheduled)
        typist->due_ns += wl_tempo_interval_ns(&probe->tempo, typist->block.rate_hz);
    wl_send(probe, bytes, len);
}

static size_t letters_on_row(const struct wl_probe *probe)
{
    return probe->row.len - probe->row.marker_len + probe->window.count;
}

/* Keeps typing into an open window. Returns when the next key is due, or WL_NEVER. */
static int64_t keep_schedule(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    const struct wl_window *window = &probe->window;
    while (typist->on_schedule && typist->suspended_ns == 0 && !interrupted(probe) &&
           samples_left(typist) > 0) {
        if (now_ns < typist->due_ns)
            return typist->due_ns;
        const bool caught_up = window->keys[window->count - 1].seen;
        if (wl_letters_left(probe) <= 2 ||
            (caught_up && letters_on_row(probe) >= wl_letters_run_len(probe)))
            wl_schedule_suspend(typist, now_ns);
        else
            send_keys(probe);
    }
    return WL_NEVER;
}

/* With no screen to tell whose answer it is, a late one has to be waited out. */
static int64_t late_answer_stage(struct wl_probe *probe, int64_t now_ns)
{
    int64_t end_ns = probe->stage_ns + wl_max_ns(probe->config->timeout_ns, LATE_ANSWER_NS);
    if (probe->intake.last_ns > probe->stage_ns && !wl_habits_disturbed(&probe->habits, now_ns))
        end_ns = wl_min_ns(end_ns, wl_quiet_at_ns(probe, 0, probe->config->quiet_ns));
    if (now_ns < end_ns && probe->goal != WL_GOAL_STOP)
        return end_ns;
    return wl_go(probe, wl_plan, now_ns);
}

static int64_t window_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    const struct wl_window *window = &probe->window;
    const int64_t due_ns = keep_schedule(probe, now_ns);
    bool settled = true;
    const int64_t end_ns = wl_window_end_ns(probe, &settled);
    if (now_ns < end_ns)
        return wl_min_ns(end_ns, due_ns);

    const bool was_seen = window->keys[window->count - 1].seen;
    wl_hear(probe, now_ns, true);
    const struct wl_key last = window->keys[window->count - 1];
    if (last.seen && !was_seen)
        return WL_AGAIN;
    if (last.seen && last.letter != 0)
        wl_schedule_caught_up(probe, &last);
    wl_judge_close(probe, settled, now_ns);
    probe->needs_calm = last.role == WL_KEY_CHORE;
    if (last.role != WL_KEY_CHORE)
        probe->never_quiet = !settled;
    typist->in_step = last.role != WL_KEY_CHORE;
    const bool unanswered = !probe->profile->screen && !last.seen;
    return wl_go(probe, unanswered ? late_answer_stage : wl_plan, now_ns);
}

int64_t wl_typist_chore(struct wl_probe *probe, int64_t now_ns)
{
    wl_hear(probe, now_ns, true);
    const uint8_t letter = wl_letters_next(probe, 0);
    if (letter == 0)
        return wl_lose_editor(probe, "a whole row of keys did not appear", now_ns);
    wl_schedule_suspend(&probe->typist, now_ns);
    wl_send(probe, &letter, 1);
    wl_window_admit(probe, (struct wl_key){.role = WL_KEY_CHORE, .letter = letter});
    return wl_go(probe, window_stage, now_ns);
}

/* A row that is off the screen may be in the middle of a repaint. Returns WL_NEVER if it is there.
 */
static int64_t await_row(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    if (!probe->profile->screen || wl_row_find(&probe->row)) {
        typist->missing_since_ns = 0;
        return WL_NEVER;
    }
    if (typist->missing_since_ns == 0)
        typist->missing_since_ns = now_ns;
    const int64_t end_ns =
        wl_min_ns(wl_quiet_at_ns(probe, 0, wl_max_ns(probe->config->quiet_ns, 250 * WL_MS)),
                  typist->missing_since_ns + wl_patience_ns(probe));
    if (now_ns < end_ns)
        return end_ns;
    typist->missing_since_ns = 0;
    return wl_lose_row(probe, now_ns);
}

static int64_t pause_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    const struct wl_window *window = &probe->window;
    const bool between_modes = typist->block.workload == WL_WORKLOAD_MODES;
    probe->listening = !between_modes;
    if (interrupted(probe) && !between_modes)
        return wl_go(probe, wl_plan, now_ns);
    if (now_ns < typist->due_ns)
        return typist->due_ns;

    /* The key goes even into other output. That keeps step with the board's frame clock, and so
     * would keys that made way for it. */
    wl_hear_before_key(probe, now_ns);
    if (window->count > 0 && window->keys[window->count - 1].seen) {
        /* A late answer has begun, and the rest of it must not fall to the next key. */
        wl_judge_close(probe, true, now_ns);
        typist->in_step = false;
        return wl_calm(probe, start_pause, now_ns);
    }
    const int64_t row_ns = await_row(probe, now_ns);
    if (row_ns != WL_NEVER)
        return row_ns;
    if (probe->profile->screen && wl_letters_left(probe) == 0)
        return wl_go(probe, wl_plan, now_ns);

    probe->window.quiet_ns = wl_tempo_quiet_ns(&probe->tempo, 2 * probe->intake.burst_gap_ns);
    send_keys(probe);
    return wl_go(probe, window_stage, now_ns);
}

static int64_t start_pause(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    const int64_t cued_ns = next_cue(typist).interval_ns;

    if (!typist->in_step)
        typist->span_start_ns = now_ns;
    if (scheduled(typist))
        wl_schedule_resume(probe, now_ns);
    else if (cued_ns != WL_NO_TIME && typist->last_sent_ns + cued_ns >= now_ns)
        typist->due_ns = typist->last_sent_ns + cued_ns;
    else if (typist->in_step)
        typist->due_ns = wl_tempo_after_key_ns(&probe->tempo, typist->last_sent_ns,
                                               probe->window.quiet_ns, now_ns);
    else
        typist->due_ns = wl_tempo_afresh_ns(&probe->tempo, now_ns);
    return wl_go(probe, pause_stage, now_ns);
}

static int64_t idle_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    probe->listening = true;
    if (interrupted(probe))
        return wl_go(probe, wl_plan, now_ns);
    if (now_ns < probe->stage_ns + IDLE_SPAN_NS)
        return probe->stage_ns + IDLE_SPAN_NS;
    struct wl_sample sample = wl_judge_blank(probe);
    sample.bytes = (uint32_t)(probe->intake.total_bytes - typist->span_start_bytes);
    sample.span_ns = now_ns - probe->stage_ns;
    wl_judge_emit(probe, &sample, probe->stage_ns, "", "");
    typist->sent++;
    return wl_go(probe, wl_plan, now_ns);
}

static bool needs_erasing(const struct wl_probe *probe)
{
    const struct wl_typist *typist = &probe->typist;
    const size_t letters = probe->row.len - probe->row.marker_len;
    if (probe->window.count > 0)
        return false;
    if (typist->block.workload == WL_WORKLOAD_ERASE)
        return probe->row.has_strangers;
    return letters > 0 && (letters + keys_at_once(typist) > wl_letters_run_len(probe) ||
                           wl_letters_left(probe) < keys_at_once(typist) + 2 ||
                           typist->suspended_ns != 0 || probe->row.has_strangers);
}

/* The erase workload types a run of letters, then takes them back one by one. */
static bool needs_letter(struct wl_probe *probe)
{
    struct wl_typist *typist = &probe->typist;
    const size_t letters = probe->row.len - probe->row.marker_len;
    if (typist->block.workload != WL_WORKLOAD_ERASE)
        return probe->window.count > 0 && wl_letters_left(probe) == 0;
    typist->filling = letters == 0 || (typist->filling && letters < wl_letters_run_len(probe) &&
                                       wl_letters_left(probe) > 2);
    return typist->filling || probe->window.count > 0;
}

int64_t wl_typist_plan(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_typist *typist = &probe->typist;
    if (typist->warmup_left == 0 && samples_left(typist) == 0) {
        if (probe->window.count > 0)
            return wl_typist_chore(probe, now_ns);
        probe->has_block = false;
        wl_finish_order(probe, typist->order_id, false);
        return WL_AGAIN;
    }
    if (probe->window.count == 0 &&
        (probe->row.len == probe->row.marker_len || typist->block.workload == WL_WORKLOAD_ERASE))
        typist->next_letter = 0;
    if (probe->profile->screen && needs_erasing(probe)) {
        wl_schedule_suspend(typist, now_ns);
        return wl_erase_start(probe, probe->row.marker_len, wl_plan, now_ns);
    }
    if (probe->profile->screen && needs_letter(probe))
        return wl_typist_chore(probe, now_ns);
    if (probe->needs_calm)
        return wl_calm(probe, wl_plan, now_ns);
    if (typist->block.workload == WL_WORKLOAD_IDLE) {
        typist->span_start_bytes = probe->intake.total_bytes;
        return wl_go(probe, idle_stage, now_ns);
    }

    struct wl_keys preamble;
    const uint8_t *lead = NULL;
    lead_in(probe, &preamble, &lead);
    if (preamble.step_count == 0)
        return start_pause(probe, now_ns);
    typist->in_step = false;
    return wl_play(probe, &preamble, start_pause, now_ns);
}

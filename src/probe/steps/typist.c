/* The workloads that type letters behind the marker. They differ in the styles at the end. */
#include <string.h>

#include "steps/erase.h"
#include "steps/letters.h"
#include "steps/schedule.h"

#define LATE_ANSWER_NS WL_S
#define NO_ANSWER_NS (5 * WL_S)

enum { TYPING_RUN = 10, SCHEDULE_RUN = 16, PASTE_KEYS = 60, SILENT_STREAK_MAX = 3 };

struct style {
    size_t keys_at_once;
    bool erases;    /* it times erases instead of letters */
    size_t run_len; /* letters on the row before it is erased, if not the usual */
    double rate_hz; /* unless the block has its own */
    /* Its last step is written in front of each letter, and the rest is sent before the pause. */
    void (*lead_in)(const struct wl_profile *profile, struct wl_keys *keys);
    bool leaves_insert_mode; /* during the pause, which therefore is not cut short */
};

struct typist {
    enum { PLAN, ERASE, QUIET, LEAD_IN, LATE_QUIET, PAUSE, AWAIT, LATE_ANSWER } state;
    const struct style *style;
    double rate_hz;
    struct wl_timer since;
    struct wl_letters letters;
    struct wl_schedule schedule;
    struct wl_eraser eraser;
    struct wl_keys before_pause; /* the lead-in without its last step */
    struct wl_keys prefix;       /* that step, or the keys that are sent instead of a letter */
    struct wl_send_keys sender;
    bool filling; /* the erase workload is typing its letters */
    bool in_step; /* the last thing sent was a timed key, so the next is drawn from its time */
    int64_t due_ns;
    int64_t stalled_ns;       /* the channel's, when the schedule last ran */
    int64_t missing_since_ns; /* when the typed text was found to be off the screen, or 0 */
    int64_t began_ns;
};

static bool warming_up(const struct wl_context *cx)
{
    return cx->progress->warmed < cx->config->warmup;
}

/* Warm-up keys always go one at a time, which is also how a response's signature is learnt. */
static bool scheduled(const struct typist *typist, const struct wl_context *cx)
{
    return typist->rate_hz > 0 && !warming_up(cx);
}

static size_t keys_at_once(const struct typist *typist, const struct wl_context *cx)
{
    const uint64_t count = warming_up(cx) ? 1 : typist->style->keys_at_once;
    const uint64_t left = wl_samples_left(cx->progress);
    return (size_t)(count < left ? count : left);
}

static size_t run_len(const struct typist *typist, const struct wl_context *cx)
{
    if (typist->rate_hz > 0)
        return SCHEDULE_RUN;
    if (typist->style->run_len > 0)
        return typist->style->run_len;
    return cx->config->stimulus.len > 0 ? cx->config->stimulus.len : TYPING_RUN;
}

static size_t letters_typed(const struct wl_context *cx)
{
    return cx->typed->len - cx->typed->marker_len;
}

static struct wl_cue next_cue(const struct wl_progress *progress)
{
    const uint64_t index = progress->warmed + progress->sent;
    return index < progress->block.cue_count ? progress->block.cues[index]
                                             : (struct wl_cue){.interval_ns = WL_NO_TIME};
}

/* What is sent when it is no letter. */
static const struct wl_keys *other_keys(const struct typist *typist, const struct wl_context *cx)
{
    return !cx->profile->screen    ? &cx->config->stimulus
           : typist->style->erases ? &cx->profile->erase
                                   : NULL;
}

static void send_keys(struct typist *typist, const struct wl_context *cx)
{
    struct wl_progress *progress = cx->progress;
    const struct wl_expectation *effect =
        typist->style->erases ? &wl_expect_erase : &wl_expect_letter;
    uint8_t bytes[WL_KEYS_MAX_BYTES + PASTE_KEYS];
    size_t len = typist->prefix.len;
    memcpy(bytes, typist->prefix.bytes, len);
    for (size_t count = keys_at_once(typist, cx); count > 0; count--) {
        struct wl_key key = {
            .expects = cx->profile->screen ? effect : &wl_expect_answer,
            .keys = other_keys(typist, cx),
            .role = warming_up(cx) ? WL_KEY_WARMUP : WL_KEY_SAMPLE,
            .scheduled = scheduled(typist, cx),
            .due_ns = typist->due_ns,
        };
        if (key.keys == NULL) {
            key.letter = wl_letters_next(&typist->letters, cx, next_cue(progress).letter);
            if (key.letter == 0)
                break;
            bytes[len++] = key.letter;
        }
        key.sent_bytes = (uint32_t)len;
        wl_judge_expect(cx->judge, key);
        ++*(key.role == WL_KEY_WARMUP ? &progress->warmed : &progress->sent);
    }
    if (wl_last_key(cx->pending)->scheduled)
        typist->due_ns += wl_send_interval_ns(cx->times, typist->rate_hz);
    wl_send(cx->channel, bytes, len);
}

/* Keeps typing while keys are pending. Returns when the next key is due, or WL_NEVER. */
static int64_t keep_schedule(struct typist *typist, const struct wl_context *cx)
{
    while (typist->schedule.running && typist->schedule.suspended_ns == 0 && !wl_interrupted(cx) &&
           wl_samples_left(cx->progress) > 0) {
        if (wl_now(cx) < typist->due_ns)
            return typist->due_ns;
        const bool run_over = wl_last_key(cx->pending)->seen &&
                              letters_typed(cx) + cx->pending->count >= run_len(typist, cx);
        if (run_over || wl_letters_left(&typist->letters, cx) <= 2)
            wl_schedule_suspend(&typist->schedule, wl_now(cx));
        else
            send_keys(typist, cx);
    }
    return WL_NEVER;
}

static struct wl_step go(struct typist *typist, const struct wl_context *cx, unsigned state)
{
    typist->state = state;
    typist->since = wl_timer_start(cx->channel);
    return WL_AGAIN;
}

/* With no screen to tell whose answer it is, a late one has to be waited out. */
static struct wl_step await_late_answer(const struct typist *typist, const struct wl_context *cx)
{
    const int64_t start_ns = wl_started_ns(cx->channel, typist->since);
    const int64_t end_ns = start_ns + wl_max_ns(cx->config->timeout_ns, LATE_ANSWER_NS);
    if (cx->goal == WL_COMMAND_STOP)
        return WL_DONE;
    if (cx->intake->last_ns > start_ns &&
        !wl_background_disturbed(&cx->receiver->background, wl_now(cx)))
        return wl_until_silent(cx, 0, cx->config->quiet_ns, end_ns);
    return wl_until(cx, end_ns);
}

static struct wl_step await_keys(struct typist *typist, const struct wl_context *cx)
{
    const int64_t due_ns = keep_schedule(typist, cx);
    wl_schedule_check_backlog(&typist->schedule, cx);
    struct wl_key last;
    const struct wl_step step = wl_wait_keys(cx, &last);
    if (step.kind != WL_STEP_DONE)
        return WL_WAIT(wl_min_ns(step.until_ns, due_ns));
    if (last.seen && last.letter != 0)
        wl_schedule_caught_up(&typist->schedule, cx, &last);
    if (!cx->profile->screen && !cx->judge->ever_seen && cx->judge->seq > 1 &&
        wl_now(cx) > typist->began_ns + NO_ANSWER_NS)
        return WL_FAILED("silence: no key has been answered; check that the board answers this "
                         "--stimulus, and within --timeout");
    typist->in_step = last.role != WL_KEY_SETUP;
    return go(typist, cx, !cx->profile->screen && !last.seen ? LATE_ANSWER : PLAN);
}

static struct wl_step send_setup_letter(struct typist *typist, const struct wl_context *cx)
{
    wl_judge_receive(cx->judge, false, true);
    const uint8_t letter = wl_letters_next(&typist->letters, cx, 0);
    if (letter == 0)
        return WL_EDITOR_LOST("a whole row of keys did not appear");
    wl_schedule_suspend(&typist->schedule, wl_now(cx));
    wl_send(cx->channel, &letter, 1);
    wl_judge_expect(cx->judge,
                    (struct wl_key){&wl_expect_letter, .role = WL_KEY_SETUP, .letter = letter});
    return go(typist, cx, AWAIT);
}

/* Typed text that is off the screen may be in the middle of a repaint. */
static struct wl_step await_text(struct typist *typist, const struct wl_context *cx)
{
    if (!cx->profile->screen || wl_typed_find(cx->typed)) {
        typist->missing_since_ns = 0;
        return WL_DONE;
    }
    if (typist->missing_since_ns == 0)
        typist->missing_since_ns = wl_now(cx);
    WL_AWAIT(wl_until_silent(cx, 0, wl_max_ns(cx->config->quiet_ns, WL_REPAINT_PAUSE_NS),
                             typist->missing_since_ns + wl_patience_ns(cx)));
    return WL_TEXT_LOST;
}

static struct wl_step pause_and_send(struct typist *typist, const struct wl_context *cx)
{
    const bool listening = !typist->style->leaves_insert_mode;
    if (wl_interrupted(cx) && listening)
        return go(typist, cx, PLAN);
    if (wl_now(cx) < typist->due_ns)
        return (struct wl_step){.until_ns = typist->due_ns, .listening = listening};

    /* The key is sent even while other output arrives. That output is in step with the board's
     * frame clock, so keys that waited for its end would be too. */
    wl_judge_receive_before_key(cx->judge, listening);
    if (cx->pending->count > 0 && wl_last_key(cx->pending)->seen) {
        /* A late answer has begun, and the rest of it must not fall to the next key. */
        wl_judge_close(cx->judge, true);
        typist->in_step = false;
        return go(typist, cx, LATE_QUIET);
    }
    struct wl_step step = await_text(typist, cx);
    step.listening = listening;
    if (step.kind != WL_STEP_DONE)
        return step;
    if (cx->profile->screen && wl_letters_left(&typist->letters, cx) == 0)
        return letters_typed(cx) > 0 || cx->pending->count > 0
                   ? go(typist, cx, PLAN)
                   : WL_EDITOR_LOST("the typed text has moved to the right edge");
    send_keys(typist, cx);
    return go(typist, cx, AWAIT);
}

static struct wl_step start_pause(struct typist *typist, const struct wl_context *cx)
{
    const struct wl_progress *progress = cx->progress;
    const int64_t cued_ns = next_cue(progress).interval_ns;
    const int64_t sent_ns = progress->warmed + progress->sent > 0 ? cx->pending->last_sent_ns : 0;
    const int64_t now_ns = wl_now(cx);
    if (scheduled(typist, cx))
        typist->due_ns = wl_schedule_resume(&typist->schedule, cx, typist->due_ns, typist->rate_hz);
    else if (cued_ns != WL_NO_TIME && sent_ns + cued_ns >= now_ns)
        typist->due_ns = sent_ns + cued_ns;
    else
        typist->due_ns = wl_send_time_ns(cx->times, typist->in_step ? sent_ns : WL_NO_TIME,
                                         cx->judge->quiet_ns, now_ns);
    if (!typist->in_step)
        wl_judge_start_span(cx->judge,
                            scheduled(typist, cx) ? wl_max_ns(typist->due_ns - now_ns, 0) : 0);
    return go(typist, cx, PAUSE);
}

static bool needs_erasing(const struct typist *typist, const struct wl_context *cx)
{
    const size_t count = keys_at_once(typist, cx);
    const bool unexpected = cx->typed->has_unexpected;
    if (cx->pending->count > 0)
        return false;
    if (typist->style->erases)
        return unexpected;
    return letters_typed(cx) > 0 && (letters_typed(cx) + count > run_len(typist, cx) ||
                                     wl_letters_left(&typist->letters, cx) < count + 2 ||
                                     typist->schedule.suspended_ns != 0 || unexpected);
}

/* The erase workload types a run of letters, then takes them back one by one. */
static bool needs_letter(struct typist *typist, const struct wl_context *cx)
{
    const size_t left = wl_letters_left(&typist->letters, cx);
    if (!typist->style->erases)
        return cx->pending->count > 0 && left == 0;
    typist->filling = letters_typed(cx) == 0 ||
                      (typist->filling && letters_typed(cx) < run_len(typist, cx) && left > 2);
    return typist->filling || cx->pending->count > 0;
}

/* Several keys in a row did not appear. If something else appeared for each, they are wrong. */
static struct wl_step explain_silence(const struct wl_context *cx)
{
    struct wl_pending *pending = cx->pending;
    if (pending->fresh_len < SILENT_STREAK_MAX || !wl_typed_find(&pending->typed))
        return WL_EDITOR_LOST("several keys in a row did not appear");
    wl_pending_accept_fresh(pending, pending->fresh_len);
    pending->typed.has_unexpected = true;
    wl_judge_all(cx->judge, WL_OUTCOME_WRONG);
    return WL_AGAIN;
}

static struct wl_step plan(struct typist *typist, const struct wl_context *cx)
{
    const bool overdue = cx->pending->count > 0;
    if (overdue && wl_judge_heard_boot_noise(cx->judge))
        return WL_EDITOR_LOST("a key went unanswered amid noise, as in a reset");
    if (cx->judge->silent_streak >= SILENT_STREAK_MAX - (cx->goal == WL_COMMAND_STOP ? 1 : 0))
        return explain_silence(cx);
    if (wl_interrupted(cx) || (!warming_up(cx) && wl_samples_left(cx->progress) == 0))
        return overdue ? send_setup_letter(typist, cx) : WL_DONE;

    if (!overdue && (letters_typed(cx) == 0 || typist->style->erases))
        typist->letters.next = 0;
    if (cx->profile->screen && needs_erasing(typist, cx)) {
        wl_schedule_suspend(&typist->schedule, wl_now(cx));
        typist->eraser = (struct wl_eraser){.target_len = cx->typed->marker_len};
        typist->in_step = false;
        return go(typist, cx, ERASE);
    }
    if (cx->profile->screen && needs_letter(typist, cx))
        return send_setup_letter(typist, cx);
    if (cx->judge->needs_quiet)
        return go(typist, cx, QUIET);
    if (typist->before_pause.step_count == 0)
        return start_pause(typist, cx);
    typist->sender = (struct wl_send_keys){.keys = typist->before_pause};
    typist->in_step = false;
    return go(typist, cx, LEAD_IN);
}

static void start(struct typist *typist, const struct wl_context *cx)
{
    const struct wl_block *block = &cx->progress->block;
    const struct style *style = typist->style = wl_workload_ops(block->workload)->settings;
    typist->began_ns = wl_now(cx);
    typist->rate_hz = block->rate_hz > 0 ? block->rate_hz : style->rate_hz;
    typist->letters.beyond_safe = style->keys_at_once == PASTE_KEYS;
    if (style->lead_in != NULL)
        style->lead_in(cx->profile, &typist->before_pause);
    else if (other_keys(typist, cx) != NULL)
        typist->before_pause = *other_keys(typist, cx);
    typist->prefix = wl_keys_cut_last_step(&typist->before_pause);
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct typist *typist = state;
    if (typist->style == NULL)
        start(typist, cx);
    /* Keys that fell due while this process could not run are not the board's fault. */
    typist->schedule.running &= typist->stalled_ns == cx->channel->stalled_ns;
    typist->stalled_ns = cx->channel->stalled_ns;
    switch (typist->state) {
    case PLAN:
        return plan(typist, cx);
    case PAUSE:
        return pause_and_send(typist, cx);
    case AWAIT:
        return await_keys(typist, cx);
    case ERASE:
        WL_AWAIT(wl_erase(&typist->eraser, cx));
        wl_schedule_charge(&typist->schedule, typist->eraser.stall_ns);
        return go(typist, cx, PLAN);
    case LATE_ANSWER:
        WL_AWAIT(await_late_answer(typist, cx));
        return go(typist, cx, PLAN);
    case LEAD_IN:
        WL_AWAIT(wl_send_keys(&typist->sender, cx));
        return start_pause(typist, cx);
    default:
        WL_AWAIT(wl_wait_quiet(cx, typist->since));
        return typist->state == LATE_QUIET ? start_pause(typist, cx) : go(typist, cx, PLAN);
    }
}

static void ignored_keys(const struct wl_profile *profile, struct wl_keys *keys)
{
    *keys = profile->ignored;
}

static const char *lacks_ignored(const struct wl_profile *profile)
{
    return profile->ignored.len == 0 ? "`ignored`" : NULL;
}

static const char *lacks_modes(const struct wl_profile *profile)
{
    return profile->leave.len == 0 || profile->resume.len == 0 ? "`leave` and `resume`" : NULL;
}

/* The arguments are a style's. */
#define TYPIST(...) run, sizeof(struct typist), .settings = (&(const struct style){__VA_ARGS__})

const struct wl_workload_ops wl_typing_workload = {TYPIST(.keys_at_once = 1), .takes_rate = true,
                                                   .works_without_screen = true};
const struct wl_workload_ops wl_erase_workload = {TYPIST(1, .erases = true)};
const struct wl_workload_ops wl_repeat_workload = {TYPIST(1, .rate_hz = 30), .takes_rate = true};
const struct wl_workload_ops wl_burst_workload = {TYPIST(.keys_at_once = 6, .run_len = 18)};
const struct wl_workload_ops wl_paste_workload = {TYPIST(.keys_at_once = PASTE_KEYS)};
const struct wl_workload_ops wl_ignored_workload = {TYPIST(1, .lead_in = ignored_keys),
                                                    .lacks = lacks_ignored};
const struct wl_workload_ops wl_modes_workload = {
    TYPIST(1, .lead_in = wl_keys_out_and_in, .leaves_insert_mode = true), .lacks = lacks_modes};
const struct wl_workload_ops wl_mixed_workload = {TYPIST(1, .rate_hz = 6)};
const struct wl_workload_ops wl_repeat_scroll_workload = {TYPIST(1, .rate_hz = 30)};

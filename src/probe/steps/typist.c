/* The workloads that type letters behind the marker. They differ in the styles at the end. */
#include "steps/answers.h"
#include "steps/erase_trial.h"
#include "steps/letters.h"
#include "steps/line_edits.h"
#include "steps/marker.h"
#include "steps/schedule.h"
#include "steps/typing.h"

enum {
    TYPING_RUN = 10, /* letters on the row before it is erased */
    SCHEDULE_RUN = 16,
    PASTE_KEYS = 60,
    FIRST_PAST_EDGE = 4, /* the first letter of that series which filling the line does not use */
    SPARE_LETTERS = 2,   /* kept back, to find out what became of one that does not show */
};

struct style {
    size_t keys_at_once;
    bool erases;    /* it times erases instead of letters */
    size_t run_len; /* if not the usual */
    double rate_hz; /* unless the block has its own */
    /* Its last step is written in front of each letter, and the rest is sent before the pause. */
    void (*lead_in)(const struct wl_profile *profile, struct wl_keys *keys);
    bool leaves_insert_mode; /* during the pause, which therefore is not cut short */
};

struct typist {
    enum { MARK, PLAN, CLEAR_UP, ERASE_RUN, FILL, LEAD_IN, PAUSE, AWAIT, TIMED_ERASE } state;
    const struct style *style;
    double rate_hz;
    struct wl_letters letters;
    struct wl_schedule schedule;
    struct wl_pause pause;
    struct wl_typing typing;
    union {
        struct wl_marker marker;
        struct wl_eraser eraser;
        struct wl_erase erase;
        struct wl_script script;
        struct wl_answers answers;
        struct wl_line_edit filler;
    };
    struct wl_keys before_pause; /* the lead-in without its last step */
    struct wl_keys lead;         /* that step */
    /* A board that falls behind would catch up while each row is erased, so it gets a long line. */
    enum { ROWS, LONG_LINE, NO_LONG_LINE } line;
    bool is_filling;               /* the erase workload is typing its letters */
    const struct wl_key *solitary; /* the timed key, if it has the line to itself */
    int64_t stalled_ns;            /* the channel's, when the schedule last ran */
};

static struct wl_step go(struct typist *typist, unsigned state)
{
    typist->state = state;
    return WL_AGAIN;
}

/* Warm-up keys always go one at a time, which is also how the timing learns what a frame is like.
 */
static bool is_scheduled(const struct typist *typist, const struct wl_context *cx)
{
    return typist->rate_hz > 0 && !wl_warming_up(cx);
}

static size_t keys_at_once(const struct typist *typist, const struct wl_context *cx)
{
    if (wl_warming_up(cx))
        return 1;
    const uint64_t left = wl_samples_left(cx);
    return typist->style->keys_at_once < left ? typist->style->keys_at_once : (size_t)left;
}

static size_t run_len(const struct typist *typist, const struct wl_context *cx)
{
    if (typist->rate_hz > 0)
        return typist->letters.are_past_edge ? WL_SCRATCH_MAX : SCHEDULE_RUN;
    if (typist->style->run_len > 0)
        return typist->style->run_len;
    return cx->config->stimulus.len > 0 ? cx->config->stimulus.len : TYPING_RUN;
}

static size_t letters_typed(const struct wl_context *cx)
{
    return cx->scratch->len - cx->scratch->marker_len;
}

static void send_letters(struct typist *typist, const struct wl_context *cx)
{
    const size_t count = keys_at_once(typist, cx);
    const bool scheduled = is_scheduled(typist, cx);
    for (size_t i = 0; i < count; i++) {
        const uint8_t letter = wl_letters_next(&typist->letters, cx, wl_next_cue(cx).letter);
        struct wl_key key = wl_timed_key(cx, cx->progress->block.workload, typist->pause.due_ns);
        key.scheduled = scheduled;
        key.effect.kind = typist->letters.are_past_edge ? WL_EFFECT_APPEND : WL_EFFECT_LETTER;
        if (letter == 0 || !wl_flight_send(cx->flight, key, i == 0 ? &typist->lead : NULL, letter))
            break;
        wl_count_key(cx, &key);
    }
    typist->solitary = !scheduled && cx->flight->count == 1 ? cx->flight->letters[0].key : NULL;
    if (scheduled)
        typist->pause.due_ns += wl_send_interval_ns(cx->times, typist->rate_hz);
}

/* Keeps typing while keys are awaited. Returns when the next key is due, or WL_NEVER. */
static int64_t keep_schedule(struct typist *typist, const struct wl_context *cx)
{
    struct wl_schedule *schedule = &typist->schedule;
    while (schedule->running && schedule->suspended_ns == 0 && !typist->typing.is_recovering &&
           !wl_interrupted(cx) && wl_samples_left(cx) > 0) {
        if (wl_now(cx) < typist->pause.due_ns)
            return typist->pause.due_ns;
        const bool run_is_over = cx->flight->count == 0 && letters_typed(cx) >= run_len(typist, cx);
        if (run_is_over || wl_typing_went_wrong(cx) ||
            wl_letters_left(&typist->letters, cx) <= SPARE_LETTERS)
            wl_schedule_suspend(schedule, wl_now(cx));
        else
            send_letters(typist, cx);
    }
    return WL_NEVER;
}

/* Letters past the edge would push the user's own words before them, where an editor may wrap
 * those. */
static bool may_try_long_line(const struct typist *typist, const struct wl_context *cx)
{
    const struct wl_picture now = wl_picture_take(cx->view);
    const bool is_at_line_end =
        now.lens[now.caret.row] <= now.caret.column && !cx->scratch->has_suggestions;
    return typist->line == ROWS && is_at_line_end && !wl_needs_erase_trial(cx) &&
           cx->config->stimulus.len == 0 && cx->keyboard->erase.len == 1;
}

static void call_it_a_lower_bound(const struct wl_context *cx, const char *why)
{
    wl_emit_warning(
        cx->channel, "rate",
        "the board falls behind at this rate, and catches up while the line is erased, so "
        "these times are a lower bound; %s",
        why);
}

static void give_up_long_line(struct typist *typist, const struct wl_context *cx, const char *why)
{
    call_it_a_lower_bound(cx, why);
    typist->line = NO_LONG_LINE;
}

static void note_falling_behind(struct typist *typist, const struct wl_context *cx)
{
    if (may_try_long_line(typist, cx))
        typist->line = LONG_LINE;
    else if (typist->line == ROWS)
        call_it_a_lower_bound(cx, "with the cursor at the end of a line, and a --profile for an "
                                  "editor with modes, wirelag types on past the edge");
    else if (typist->line == LONG_LINE && wl_samples_left(cx) > 0)
        give_up_long_line(typist, cx,
                          "even a long line holds only 500 letters, 70 of them unanswered");
}

static struct wl_step await_letters(struct typist *typist, const struct wl_context *cx)
{
    const int64_t due_ns = keep_schedule(typist, cx);
    struct wl_step step = wl_await_letters(&typist->typing, cx);
    wl_schedule_note_waits(&typist->schedule, cx->flight);
    if (step.kind == WL_STEP_WAIT)
        step.until_ns = wl_min_ns(step.until_ns, due_ns);
    if (step.kind != WL_STEP_DONE)
        return step;
    if (cx->flight->count == 0 && wl_schedule_caught_up(&typist->schedule, cx))
        note_falling_behind(typist, cx);
    if (typist->solitary != NULL && typist->typing.went_well)
        wl_learn_response(cx, typist->solitary, cx->flight->frame_ns, cx->flight->shown_ns);
    return go(typist, PLAN);
}

static struct wl_step send_setup_letter(struct typist *typist, const struct wl_context *cx)
{
    const uint8_t letter = wl_letters_next(&typist->letters, cx, 0);
    wl_key_log_count_span(cx->log, false, 0);
    if (letter == 0 || !wl_flight_send(cx->flight, wl_setup_key(cx), NULL, letter))
        return WL_FAILED("there is no room left to type on this row");
    typist->solitary = NULL;
    typist->pause.follows_sample = false;
    return go(typist, AWAIT);
}

static struct wl_step time_erase(struct typist *typist, const struct wl_context *cx)
{
    const struct wl_erase *erase = &typist->erase;
    if (!erase->went_well)
        WL_AWAIT(wl_erase_one(&typist->erase, cx));
    if (erase->was_sent)
        WL_AWAIT(
            wl_wait_over(cx, cx->flight->shown_ns, wl_overdue_ns(cx, erase->sent, WL_KEY_SAMPLE)));
    if (erase->was_sent)
        wl_count_key(cx, &erase->key);
    if (erase->went_well)
        wl_learn_response(cx, &erase->key, cx->flight->frame_ns, cx->flight->shown_ns);
    typist->pause.follows_sample = erase->went_well;
    wl_key_log_listen(cx->log);
    return go(typist, PLAN);
}

static struct wl_step pause_and_send(struct typist *typist, const struct wl_context *cx)
{
    const bool is_inserting = !typist->style->leaves_insert_mode;
    if (wl_interrupted(cx) && is_inserting)
        return go(typist, PLAN);
    /* A late answer has begun, and the rest of it must not fall to the next key. */
    if (cx->flight->count > 0 && is_inserting &&
        wl_flight_read(cx->flight, false).has_last_letter) {
        typist->solitary = NULL;
        typist->pause.follows_sample = false;
        return go(typist, AWAIT);
    }
    WL_AWAIT(wl_pause(&typist->pause, cx));
    /* Only the marker is looked for: unasked drawing may have taken the cursor away just now. */
    if (!typist->letters.are_past_edge && !wl_scratch_follow(cx->scratch, cx->scratch->len))
        return go(typist, CLEAR_UP);
    typist->pause.follows_sample = true;
    if (typist->style->erases) {
        typist->erase =
            (struct wl_erase){.key = wl_timed_key(cx, WL_WORKLOAD_ERASE, typist->pause.due_ns)};
        return go(typist, TIMED_ERASE);
    }
    if (wl_letters_left(&typist->letters, cx) == 0)
        return letters_typed(cx) + cx->flight->count > 0
                   ? go(typist, PLAN)
                   : WL_FAILED("there is no room left to type on this row");
    send_letters(typist, cx);
    return go(typist, AWAIT);
}

static struct wl_step start_pause(struct typist *typist, const struct wl_context *cx)
{
    struct wl_pause *pause = &typist->pause;
    if (!is_scheduled(typist, cx)) {
        wl_pause_start(pause, cx);
        return go(typist, PAUSE);
    }
    const bool resumes = !typist->schedule.running || typist->schedule.suspended_ns != 0;
    if (resumes) {
        pause->due_ns = wl_schedule_resume(&typist->schedule, cx, pause->due_ns, typist->rate_hz);
        wl_key_log_count_span(cx->log, true, wl_max_ns(pause->due_ns - wl_now(cx), 0));
    }
    pause->follows_sample = false;
    return go(typist, PAUSE);
}

/* The schedule stands still for this too. */
static struct wl_step fill_line(struct typist *typist, const struct wl_context *cx)
{
    WL_AWAIT(wl_fill_past_edge(&typist->filler, cx));
    /* Such letters would be another workload, which `long-line` measures. */
    const int64_t settle_ns = wl_last_output_ns(cx->receiver) - cx->flight->sent_ns;
    if (typist->filler.obstacle == NULL &&
        settle_ns > 2 * wl_slowest_settle_ns(cx->times) + cx->config->quiet_ns)
        typist->filler.obstacle = "past the edge, this editor draws much more for each letter";
    typist->letters =
        (struct wl_letters){FIRST_PAST_EDGE, .are_past_edge = typist->filler.obstacle == NULL};
    if (typist->filler.obstacle == NULL)
        return wl_interrupted(cx) ? WL_DONE : start_pause(typist, cx);
    give_up_long_line(typist, cx, typist->filler.obstacle);
    typist->eraser = (struct wl_eraser){.target_len = cx->scratch->marker_len};
    return go(typist, ERASE_RUN);
}

static bool needs_erasing(const struct typist *typist, const struct wl_context *cx)
{
    const size_t count = keys_at_once(typist, cx);
    if (cx->flight->count > 0 || letters_typed(cx) == 0)
        return false;
    if (typist->style->erases || cx->scratch->has_unexpected)
        return cx->scratch->has_unexpected;
    return letters_typed(cx) + count > run_len(typist, cx) || typist->schedule.suspended_ns != 0 ||
           wl_letters_left(&typist->letters, cx) < count + SPARE_LETTERS;
}

/* The erase workload types a run of letters, then takes them back one by one. */
static bool needs_letter(struct typist *typist, const struct wl_context *cx)
{
    const bool has_room = letters_typed(cx) < run_len(typist, cx) &&
                          wl_letters_left(&typist->letters, cx) > SPARE_LETTERS;
    typist->is_filling = letters_typed(cx) == 0 || !wl_keyboard_may_erase(cx->keyboard) ||
                         (typist->is_filling && has_room);
    return typist->is_filling || cx->flight->count > 0;
}

static struct wl_step plan(struct typist *typist, const struct wl_context *cx)
{
    const bool is_over = wl_interrupted(cx) || (!wl_warming_up(cx) && wl_samples_left(cx) == 0);
    const bool is_stuck =
        wl_letters_left(&typist->letters, cx) == 0 || typist->schedule.suspended_ns != 0;
    if (cx->flight->count > 0 && (is_over || is_stuck))
        return go(typist, CLEAR_UP);
    if (is_over)
        return WL_DONE;
    if (cx->flight->count == 0 && (letters_typed(cx) == 0 || typist->style->erases))
        typist->letters.next = 0;
    if (typist->line == LONG_LINE && cx->flight->count == 0 && letters_typed(cx) == 0) {
        typist->filler = (struct wl_line_edit){0};
        return go(typist, FILL);
    }
    if (needs_erasing(typist, cx)) {
        if (typist->letters.are_past_edge && typist->letters.next < SCHEDULE_RUN)
            give_up_long_line(typist, cx, "letters past the edge could not be followed");
        wl_schedule_suspend(&typist->schedule, wl_now(cx));
        typist->eraser = (struct wl_eraser){.target_len = cx->scratch->marker_len};
        typist->pause.follows_sample = false;
        return go(typist, ERASE_RUN);
    }
    if (typist->style->erases && needs_letter(typist, cx))
        return send_setup_letter(typist, cx);
    if (typist->before_pause.step_count == 0)
        return start_pause(typist, cx);
    typist->script = (struct wl_script){typist->before_pause, .author = WL_BY_USER};
    typist->pause.follows_sample = false;
    wl_key_log_count_span(cx->log, false, 0);
    return go(typist, LEAD_IN);
}

static void start(struct typist *typist, const struct wl_context *cx)
{
    const struct wl_block *block = &cx->progress->block;
    const struct style *style = typist->style = wl_workload_ops(block->workload)->settings;
    typist->rate_hz = block->rate_hz > 0 ? block->rate_hz : style->rate_hz;
    typist->letters.beyond_safe = style->keys_at_once == PASTE_KEYS;
    if (style->lead_in != NULL)
        style->lead_in(cx->profile, &typist->before_pause);
    typist->lead = wl_keys_cut_last_step(&typist->before_pause);
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct typist *typist = state;
    if (!cx->profile->screen)
        return wl_time_answers(&typist->answers, cx);
    if (typist->style == NULL)
        start(typist, cx);
    /* Keys that fell due while this process could not run are not the board's fault. */
    typist->schedule.running &= typist->stalled_ns == cx->channel->stalled_ns;
    typist->stalled_ns = cx->channel->stalled_ns;
    switch (typist->state) {
    case MARK:
        WL_AWAIT(wl_plant_marker(&typist->marker, cx));
        return go(typist, PLAN);
    case PLAN:
        return plan(typist, cx);
    case CLEAR_UP:
        typist->pause.follows_sample = false;
        WL_AWAIT(wl_clear_up(&typist->typing, cx));
        return go(typist, PLAN);
    case ERASE_RUN:
        WL_AWAIT(wl_erase(&typist->eraser, cx));
        /* What could not be erased stays until the end, as the marker does. */
        cx->scratch->marker_len = cx->scratch->len;
        cx->scratch->sprawls &= wl_scratch_is_broken(cx->scratch);
        typist->letters.are_past_edge = false;
        wl_schedule_charge(&typist->schedule, typist->eraser.stall_ns);
        return go(typist, PLAN);
    case FILL:
        return fill_line(typist, cx);
    case LEAD_IN:
        WL_AWAIT(wl_run_script(&typist->script, cx));
        return start_pause(typist, cx);
    case PAUSE:
        return pause_and_send(typist, cx);
    case AWAIT:
        return await_letters(typist, cx);
    default:
        return time_erase(typist, cx);
    }
}

static void ignored_keys(const struct wl_profile *profile, struct wl_keys *keys)
{
    *keys = profile->ignored;
}

static void out_and_in(const struct wl_profile *profile, struct wl_keys *keys)
{
    *keys = profile->leave;
    wl_keys_add_after_pause(keys, &profile->resume);
}

static const char *lacks_ignored(const struct wl_profile *profile)
{
    return profile->ignored.len == 0 ? "`ignored`" : NULL;
}

/* A profile that detects only guesses them, and a wrong guess types or moves the cursor. */
static const char *lacks_modes(const struct wl_profile *profile)
{
    const bool knows_them = !profile->detect && profile->leave.len > 0 && profile->resume.len > 0;
    return knows_them ? NULL : "`leave` and `resume`";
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
    TYPIST(1, .lead_in = out_and_in, .leaves_insert_mode = true), .lacks = lacks_modes};

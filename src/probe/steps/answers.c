#include "steps/answers.h"

#define LATE_ANSWER_NS WL_S
#define NO_ANSWER_NS (5 * WL_S)

static struct wl_step go(struct wl_answers *answers, unsigned state)
{
    answers->state = state;
    return WL_AGAIN;
}

static struct wl_step plan(struct wl_answers *answers, const struct wl_context *cx)
{
    if (wl_interrupted(cx) || (!wl_warming_up(cx) && wl_samples_left(cx) == 0))
        return WL_DONE;
    answers->began_ns = answers->began_ns != 0 ? answers->began_ns : wl_now(cx);
    answers->lead_in = (struct wl_script){cx->config->stimulus, .author = WL_BY_USER};
    answers->last_step = wl_keys_cut_last_step(&answers->lead_in.keys);
    answers->pause.follows_sample &= answers->lead_in.keys.step_count == 0;
    return go(answers, WL_ANSWERS_LEAD_IN);
}

static struct wl_step send(struct wl_answers *answers, const struct wl_context *cx)
{
    if (wl_interrupted(cx))
        return WL_DONE;
    WL_AWAIT(wl_pause(&answers->pause, cx));
    struct wl_key key = wl_timed_key(cx, cx->progress->block.workload, answers->pause.due_ns);
    key.effect.kind = WL_EFFECT_ANSWER;
    wl_count_key(cx, &key);
    answers->key =
        wl_press_users_key(cx->keyboard, &key, answers->last_step.bytes, answers->last_step.len);
    answers->sent = wl_timer_start(cx->channel);
    answers->answered_ns = 0;
    return go(answers, WL_ANSWERS_AWAIT);
}

static void listen_for_answer(struct wl_answers *answers, const struct wl_context *cx)
{
    if (answers->answered_ns == 0 && cx->receiver->asked_words_ns > answers->key->sent_ns)
        answers->answered_ns = cx->receiver->intake.burst_ns;
}

static struct wl_step await_answer(struct wl_answers *answers, const struct wl_context *cx)
{
    const int64_t overdue_ns = wl_overdue_ns(cx, answers->sent, WL_KEY_SAMPLE);
    listen_for_answer(answers, cx);
    if (answers->answered_ns == 0) {
        WL_AWAIT(wl_until(cx, overdue_ns));
        const bool is_cut_short = wl_now(cx) < answers->key->sent_ns + cx->config->timeout_ns;
        wl_key_resolve(cx->log, answers->key, is_cut_short ? WL_OUTCOME_UNKNOWN : WL_OUTCOME_LOST,
                       is_cut_short ? WL_REASON_INTERRUPTED : WL_REASON_NONE);
        answers->pause.follows_sample = false;
        return go(answers, WL_ANSWERS_LATE);
    }
    WL_AWAIT(wl_wait_over(cx, cx->receiver->asked_words_ns, overdue_ns));
    wl_learn_response(cx, answers->key, answers->answered_ns, cx->receiver->asked_words_ns);
    wl_key_resolve(cx->log, answers->key, WL_OUTCOME_OK, WL_REASON_NONE);
    wl_key_log_listen(cx->log);
    answers->ever_answered = answers->pause.follows_sample = true;
    return go(answers, WL_ANSWERS_PLAN);
}

/* With no screen to tell whose answer it is, a late one has to be waited out. */
static struct wl_step await_late_answer(struct wl_answers *answers, const struct wl_context *cx)
{
    const int64_t end_ns = wl_overdue_ns(cx, answers->sent, WL_KEY_SAMPLE) +
                           wl_max_ns(cx->config->timeout_ns, LATE_ANSWER_NS);
    if (cx->goal == WL_COMMAND_STOP)
        return WL_DONE;
    if (!answers->ever_answered && wl_now(cx) > answers->began_ns + NO_ANSWER_NS)
        return WL_FAILED("silence: no key has been answered; check that the board answers this "
                         "--stimulus, and within --timeout");
    listen_for_answer(answers, cx);
    WL_AWAIT(answers->answered_ns != 0 ? wl_until_silent(cx, 0, cx->config->quiet_ns, end_ns)
                                       : wl_until(cx, end_ns));
    return go(answers, WL_ANSWERS_PLAN);
}

struct wl_step wl_time_answers(struct wl_answers *answers, const struct wl_context *cx)
{
    switch (answers->state) {
    case WL_ANSWERS_PLAN:
        return plan(answers, cx);
    case WL_ANSWERS_LEAD_IN:
        WL_AWAIT(wl_run_script(&answers->lead_in, cx));
        wl_key_log_listen(cx->log);
        wl_pause_start(&answers->pause, cx);
        return go(answers, WL_ANSWERS_PAUSE);
    case WL_ANSWERS_PAUSE:
        return send(answers, cx);
    case WL_ANSWERS_AWAIT:
        return await_answer(answers, cx);
    default:
        return await_late_answer(answers, cx);
    }
}

#include "plan.h"

#include <string.h>

#define FIRST_PATIENCE_NS (3 * WL_S)
#define KNOB_PATIENCE_NS (10 * WL_S)

enum { FRUITLESS_MAX = 5 };

static struct wl_step go(struct wl_plan *plan, enum wl_plan_state state)
{
    plan->state = state;
    plan->since = wl_timer_start(plan->cx.channel);
    plan->eraser = (struct wl_eraser){0};
    return WL_AGAIN;
}

static void finish_command(struct wl_plan *plan, uint32_t id, bool badly)
{
    plan->status.done_id = id;
    plan->status.done_badly = badly;
}

static void stop(struct wl_plan *plan)
{
    plan->cx.goal = WL_COMMAND_STOP;
    plan->cx.stop_ns = wl_now(&plan->cx);
}

static void give_up(struct wl_plan *plan, const char *why)
{
    const struct wl_context *cx = &plan->cx;
    wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    wl_emit_link(cx->channel, WL_LINK_EVENT_FAILED, "%s", why);
    plan->no_editor = true;
    if (!cx->config->outlives_failure && cx->goal != WL_COMMAND_STOP) {
        plan->status.gave_up = true;
        stop(plan);
    }
}

static void tell_reset(struct wl_plan *plan, const char *why)
{
    wl_emit_link(plan->cx.channel, WL_LINK_EVENT_RESET, "%s; shaking hands again", why);
    plan->doubted = NULL;
}

static void lose_editor(struct wl_plan *plan, const char *why)
{
    struct wl_context *cx = &plan->cx;
    cx->inserted = false;
    wl_pending_abandon(cx->pending);
    if (cx->goal == WL_COMMAND_MEASURE && wl_handshake_may_resume(&plan->handshake, cx))
        plan->doubted = why;
    else if (cx->goal == WL_COMMAND_MEASURE)
        tell_reset(plan, why);
    else if (cx->typed->len > 0 && wl_typed_find(cx->typed))
        wl_emit_warning(cx->channel, "leftover",
                        "%s, so typed letters may remain in the editor's buffer", why);
}

/* `failure` is NULL if it went well. */
static void finish_knob(struct wl_plan *plan, const char *failure)
{
    if (failure != NULL) {
        wl_knob_turn_back(&plan->knob, &plan->cx);
        wl_emit_link(plan->cx.channel, WL_LINK_EVENT_KNOB, "%s", failure);
    }
    finish_command(plan, plan->knob.command.id, failure != NULL);
    if (plan->cx.goal == WL_COMMAND_KNOB)
        plan->cx.goal = WL_COMMAND_NONE;
}

static struct wl_step rest(struct wl_plan *plan, enum wl_phase phase)
{
    plan->status.phase = phase;
    return plan->cx.inserted && !plan->cx.judge->needs_quiet ? WL_LISTEN(WL_NEVER)
                                                             : WL_WAIT(WL_NEVER);
}

static int64_t handshake_patience_ns(const struct wl_plan *plan)
{
    const int64_t reconnect_ns = plan->cx.config->reconnect_ns;
    const bool for_knob = plan->cx.goal == WL_COMMAND_KNOB;
    if (for_knob && plan->knob.command.keys.len == 0)
        return reconnect_ns == WL_NEVER ? KNOB_PATIENCE_NS : reconnect_ns;
    return for_knob || !plan->handshake.ever_proved ? FIRST_PATIENCE_NS : reconnect_ns;
}

static struct wl_step start_handshake(struct wl_plan *plan)
{
    const struct wl_context *cx = &plan->cx;
    if (plan->seen_count != cx->judge->seen_count)
        plan->fruitless = 0;
    plan->seen_count = cx->judge->seen_count;
    if (cx->goal == WL_COMMAND_MEASURE && plan->fruitless++ >= FRUITLESS_MAX)
        return WL_FAILED("the editor keeps leaving insert mode before a key can be measured; try "
                         "another --profile or --workload");
    wl_handshake_start(&plan->handshake, cx, handshake_patience_ns(plan));
    return go(plan, WL_PLAN_HANDSHAKE);
}

static struct wl_step shake_hands(struct wl_plan *plan)
{
    struct wl_context *cx = &plan->cx;
    const struct wl_step step = wl_handshake(&plan->handshake, cx);
    const struct wl_handshake *shake = &plan->handshake;
    cx->inserted = shake->proved;
    if (shake->resumed)
        plan->doubted = NULL;
    if (plan->doubted != NULL && (step.kind != WL_STEP_WAIT || shake->attempts > 2))
        tell_reset(plan, plan->doubted);
    if (step.kind != WL_STEP_DONE || !shake->proved)
        return step;
    const bool watched = plan->watched;
    plan->watched = true;
    if (cx->profile->screen)
        wl_emit_link(cx->channel, WL_LINK_EVENT_HANDSHAKE, "%s, typing at row %d, column %d",
                     shake->modeless ? "letters show as they are" : "in insert mode",
                     cx->typed->at.row + 1, cx->typed->at.column + 1);
    return watched ? WL_DONE : go(plan, WL_PLAN_WATCH);
}

static struct wl_step watch(const struct wl_plan *plan)
{
    const struct wl_context *cx = &plan->cx;
    const int64_t end_ns = wl_started_ns(cx->channel, plan->since) + cx->config->watch_ns;
    return wl_now(cx) < end_ns && cx->goal != WL_COMMAND_STOP ? WL_LISTEN(end_ns) : WL_DONE;
}

static void begin_block(struct wl_plan *plan)
{
    struct wl_context *cx = &plan->cx;
    const struct wl_block *block = &plan->next_block.block;
    wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    wl_judge_begin(cx->judge, block->label, block->workload);
    plan->progress = (struct wl_progress){.block = *block};
    plan->block_id = plan->next_block.id;
    plan->has_block = true;
    cx->has_next_block = false;

    struct wl_event mark = wl_event_text(WL_EVENT_MARK, wl_now(cx), "", "");
    mark.segment = block->label;
    wl_emit(cx->channel, mark);
}

static struct wl_step start_workload(struct wl_plan *plan)
{
    const struct wl_block *block = &plan->progress.block;
    const struct wl_workload_ops *ops = wl_workload_ops(block->workload);
    if (plan->cx.judge->workload != block->workload)
        wl_judge_begin(plan->cx.judge, block->label, block->workload);
    /* Recorded keys may leave the editor in any mode, and they and actions may change the text. */
    plan->handshake.entered &= block->workload != WL_WORKLOAD_KEYS;
    if (block->workload >= WL_WORKLOAD_KEYS)
        plan->handshake.found = (struct wl_found){0};
    memset(plan->workload_state, 0, ops->state_size);
    return go(plan, ops->unmarked && plan->cx.typed->len > 0 ? WL_PLAN_UNMARK : WL_PLAN_WORKLOAD);
}

static struct wl_step run_workload(struct wl_plan *plan)
{
    const struct wl_workload_ops *ops = wl_workload_ops(plan->progress.block.workload);
    const struct wl_step step = ops->run(plan->workload_state, &plan->cx);
    if (step.kind == WL_STEP_DONE && !wl_interrupted(&plan->cx)) {
        plan->has_block = false;
        finish_command(plan, plan->block_id, false);
    }
    return step;
}

/* Leaves the buffer as it was found, then does what that was for. */
static struct wl_step tidy(struct wl_plan *plan)
{
    struct wl_context *cx = &plan->cx;
    if (cx->goal == WL_COMMAND_KNOB && plan->knob.state != WL_TURN_START) {
        if (!cx->inserted)
            return start_handshake(plan);
        finish_knob(plan, plan->knob.refused ? "the board refused the value" : NULL);
        return WL_AGAIN;
    }
    wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    if (cx->inserted && cx->typed->len > 0)
        return go(plan, WL_PLAN_ERASE);
    const bool entered = plan->handshake.entered;
    plan->handshake.entered = cx->inserted = false;
    if (cx->goal == WL_COMMAND_PASSTHROUGH) {
        plan->handshake.found = (struct wl_found){0};
        plan->status.phase = WL_PHASE_PASSTHROUGH;
        return WL_LISTEN(WL_NEVER);
    }
    if (entered) {
        plan->leave = (struct wl_send_keys){.keys = cx->profile->leave};
        return go(plan, WL_PLAN_LEAVE);
    }
    WL_AWAIT(wl_found_compare(&plan->handshake.found, cx));
    if (cx->goal == WL_COMMAND_KNOB)
        return go(plan, WL_PLAN_KNOB);
    wl_channel_let_go(cx->channel);
    return WL_AGAIN;
}

static struct wl_step without_link(struct wl_plan *plan)
{
    if (plan->cx.goal == WL_COMMAND_STOP)
        return go(plan, WL_PLAN_STOPPED);
    if (plan->cx.goal != WL_COMMAND_RELEASE)
        return rest(plan, WL_PHASE_LINK_DOWN);
    finish_command(plan, plan->release_id, false);
    return rest(plan, WL_PHASE_RELEASED);
}

static struct wl_step choose(struct wl_plan *plan)
{
    const struct wl_context *cx = &plan->cx;
    const enum wl_probe_command_kind goal = cx->goal;
    if (!cx->channel->up)
        return without_link(plan);
    if (goal == WL_COMMAND_KNOB || goal == WL_COMMAND_STOP)
        plan->status.phase = goal == WL_COMMAND_KNOB ? WL_PHASE_KNOB : WL_PHASE_STOPPING;
    if (goal != WL_COMMAND_MEASURE && goal != WL_COMMAND_NONE && goal != WL_COMMAND_PAUSE)
        return tidy(plan);

    if (cx->has_next_block)
        begin_block(plan);
    if (plan->no_editor)
        return rest(plan, WL_PHASE_NO_EDITOR);
    if (goal != WL_COMMAND_MEASURE || !plan->has_block) {
        if (cx->judge->needs_quiet)
            return go(plan, WL_PLAN_QUIET);
        return rest(plan, goal == WL_COMMAND_PAUSE ? WL_PHASE_PAUSED : WL_PHASE_READY);
    }
    const bool has_marker = cx->inserted && (cx->typed->len > 0 || !cx->profile->screen);
    const bool as_found = plan->progress.block.as_found;
    plan->status.phase = has_marker || as_found ? WL_PHASE_MEASURING : WL_PHASE_HANDSHAKE;
    if (!has_marker && !as_found)
        return start_handshake(plan);
    return start_workload(plan);
}

static struct wl_step run_state(struct wl_plan *plan)
{
    switch (plan->state) {
    case WL_PLAN_CHOOSE:
        return choose(plan);
    case WL_PLAN_HANDSHAKE:
        return shake_hands(plan);
    case WL_PLAN_WATCH:
        return watch(plan);
    case WL_PLAN_UNMARK:
        WL_AWAIT(wl_erase(&plan->eraser, &plan->cx));
        plan->progress.unmark_ns = wl_now(&plan->cx) - wl_started_ns(plan->cx.channel, plan->since);
        return go(plan, WL_PLAN_WORKLOAD);
    case WL_PLAN_WORKLOAD:
        return run_workload(plan);
    case WL_PLAN_QUIET:
        return wl_wait_quiet(&plan->cx, plan->since);
    case WL_PLAN_ERASE:
        return wl_erase(&plan->eraser, &plan->cx);
    case WL_PLAN_LEAVE:
        return wl_send_keys(&plan->leave, &plan->cx);
    case WL_PLAN_KNOB:
        return wl_turn_knob(&plan->knob, &plan->cx);
    case WL_PLAN_OWN_KEY:
        return plan->cx.goal == WL_COMMAND_PASSTHROUGH ? wl_own_keys_await(&plan->cx) : WL_DONE;
    default:
        return rest(plan, WL_PHASE_STOPPED);
    }
}

struct wl_step wl_plan_run(struct wl_plan *plan)
{
    for (;;) {
        const struct wl_step step = run_state(plan);
        if (step.kind == WL_STEP_WAIT && step.until_ns != 0)
            return step;
        if (step.kind == WL_STEP_EDITOR_LOST)
            lose_editor(plan, step.why);
        else if (step.kind == WL_STEP_FAILED &&
                 (plan->state == WL_PLAN_KNOB || plan->cx.goal == WL_COMMAND_KNOB))
            finish_knob(plan, step.why);
        else if (step.kind == WL_STEP_FAILED)
            give_up(plan, step.why);
        if (step.kind != WL_STEP_WAIT)
            go(plan, WL_PLAN_CHOOSE);
    }
}

void wl_plan_start_over(struct wl_plan *plan)
{
    wl_judge_all(plan->cx.judge, WL_OUTCOME_UNKNOWN);
    if (plan->state == WL_PLAN_WORKLOAD && plan->progress.owes_undo)
        wl_emit_warning(plan->cx.channel, "leftover",
                        "the link broke in the middle of an edit, so typed text may remain");
    plan->cx.inserted = plan->handshake.entered = plan->no_editor = false;
    plan->handshake.found = (struct wl_found){0};
    if (plan->state != WL_PLAN_STOPPED)
        go(plan, WL_PLAN_CHOOSE);
}

static void set_goal(struct wl_plan *plan, const struct wl_probe_command *command)
{
    plan->cx.goal = command->kind == WL_COMMAND_RESUME ? WL_COMMAND_MEASURE : command->kind;
    if (command->kind == WL_COMMAND_MEASURE) {
        plan->next_block = *command;
        plan->cx.has_next_block = true;
    }
    if (command->kind == WL_COMMAND_KNOB)
        plan->knob = (struct wl_knob_turn){.command = *command};
    if (command->kind == WL_COMMAND_RELEASE)
        plan->release_id = command->id;
    plan->no_editor = false;
    plan->fruitless = 0;
}

static void pass_key(struct wl_plan *plan, const struct wl_keys *keys)
{
    const struct wl_context *cx = &plan->cx;
    if (cx->judge->workload != WL_WORKLOAD_KEYS) {
        wl_judge_begin(cx->judge, plan->progress.block.label, WL_WORKLOAD_KEYS);
        wl_judge_start_span(cx->judge, 0);
    }
    wl_own_keys_send(&plan->own_keys, cx, keys->bytes, keys->len, wl_now(cx));
    go(plan, WL_PLAN_OWN_KEY);
}

bool wl_plan_take(struct wl_plan *plan, const struct wl_probe_command *command)
{
    const struct wl_context *cx = &plan->cx;
    if (cx->goal == WL_COMMAND_STOP)
        return true;
    if (command->kind == WL_COMMAND_STOP) {
        plan->status.phase = WL_PHASE_STOPPING;
        stop(plan);
        return true;
    }
    if (command->kind == WL_COMMAND_TYPE) {
        const bool passing = plan->status.phase == WL_PHASE_PASSTHROUGH;
        if (passing)
            pass_key(plan, &command->keys);
        return passing || cx->goal != WL_COMMAND_PASSTHROUGH || !cx->channel->up;
    }
    if (cx->goal == WL_COMMAND_KNOB && cx->channel->up)
        return false;
    if (cx->goal == WL_COMMAND_KNOB)
        finish_knob(plan, "the board did not come back");
    if (command->kind != WL_COMMAND_RESET)
        set_goal(plan, command);
    return true;
}

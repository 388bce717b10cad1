#include "planner.h"

#include <string.h>

#include "wirelag/base/phrase.h"

#define FIRST_PATIENCE_NS (3 * WL_S)
#define KNOB_PATIENCE_NS (10 * WL_S)

enum { FRUITLESS_MAX = 5 };

static struct wl_step go(struct wl_planner *planner, enum wl_plan plan)
{
    planner->plan = plan;
    planner->since = wl_timer_start(planner->cx.channel);
    return WL_AGAIN;
}

static bool has_scratch(const struct wl_context *cx)
{
    return cx->scratch->len > 0 || cx->scratch->has_own_line || cx->flight->count > 0;
}

static void finish_command(struct wl_planner *planner, uint32_t id, bool badly)
{
    wl_key_log_flush(planner->cx.log);
    planner->status.done_id = id;
    planner->status.done_badly = badly;
}

/* `failure` is NULL if it went well. */
static void finish_knob(struct wl_planner *planner, const char *failure)
{
    if (failure != NULL) {
        wl_knob_turn_back(&planner->knob, &planner->cx);
        wl_emit_link(planner->cx.channel, WL_LINK_EVENT_KNOB, "%s", failure);
    }
    finish_command(planner, planner->knob.command.id, failure != NULL);
    if (planner->cx.goal == WL_COMMAND_KNOB)
        planner->cx.goal = WL_COMMAND_NONE;
}

static void give_up(struct wl_planner *planner, const char *why)
{
    struct wl_context *cx = &planner->cx;
    wl_key_log_abandon(cx->log, WL_OUTCOME_UNKNOWN, WL_REASON_EDITOR);
    wl_key_log_flush(cx->log);
    wl_emit_link(cx->channel, WL_LINK_EVENT_FAILED, "%s", why);
    planner->has_no_editor = true;
    if (cx->goal == WL_COMMAND_KNOB)
        finish_knob(planner, why);
    if (!cx->config->outlives_failure || cx->goal == WL_COMMAND_STOP) {
        planner->status.gave_up = true;
        cx->goal = WL_COMMAND_STOP;
    }
}

static void fail(struct wl_planner *planner, const char *why)
{
    const struct wl_context *cx = &planner->cx;
    const bool is_shaking = planner->plan == WL_PLAN_HANDSHAKE;
    /* A handshake that has failed has nothing to go by. */
    if (is_shaking) {
        wl_flight_clear(cx->flight);
        wl_abandon_scratch(cx, WL_TEXT_LETTERS_LEFT, "the handshake failed");
        wl_keyboard_lose_track(cx->keyboard);
    }
    if (planner->plan == WL_PLAN_LOSS)
        planner->editor_is_gone = planner->step.loss.editor_is_gone;
    const bool is_knobs =
        planner->plan == WL_PLAN_KNOB || (is_shaking && cx->goal == WL_COMMAND_KNOB);
    if (is_knobs && cx->editor->text != WL_TEXT_CHANGED)
        finish_knob(planner, why);
    else
        give_up(planner, why);
    /* Without a page, nothing more can be typed safely. */
    cx->editor->is_inserting &= cx->page->is_taken || !cx->profile->screen;
}

static struct wl_step rest(struct wl_planner *planner, enum wl_phase phase)
{
    planner->status.phase = phase;
    wl_key_log_count_span(planner->cx.log, false, 0);
    wl_key_log_flush(planner->cx.log);
    return WL_WAIT(WL_NEVER);
}

static int64_t handshake_patience_ns(const struct wl_planner *planner)
{
    const int64_t reconnect_ns = planner->cx.config->reconnect_ns;
    const bool is_for_knob = planner->cx.goal == WL_COMMAND_KNOB;
    /* A knob without keys has had the board flashed. */
    if (is_for_knob && planner->knob.command.keys.len == 0)
        return reconnect_ns == WL_NEVER ? KNOB_PATIENCE_NS : reconnect_ns;
    return is_for_knob || !planner->cx.editor->ever_proved ? FIRST_PATIENCE_NS : reconnect_ns;
}

/* Until the text has been compared again, a session that is cut off must not call it unchanged. */
static void put_text_in_doubt(const struct wl_context *cx)
{
    if (cx->editor->text == WL_TEXT_UNCHANGED)
        wl_emit_message(cx->channel, WL_EVENT_META, WL_META_TEXT, "%s",
                        wl_text_state_name(WL_TEXT_NOT_SEEN));
}

static struct wl_step start_handshake(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    planner->fruitless = cx->log->shown_samples > planner->shown_samples ? 0 : planner->fruitless;
    planner->shown_samples = cx->log->shown_samples;
    if (cx->goal == WL_COMMAND_MEASURE && planner->fruitless++ >= FRUITLESS_MAX)
        return WL_FAILED("the editor keeps leaving insert mode before a key can be measured; try "
                         "another --profile or --workload");
    put_text_in_doubt(cx);
    wl_handshake_start(&planner->step.handshake, cx, handshake_patience_ns(planner));
    return go(planner, WL_PLAN_HANDSHAKE);
}

static struct wl_step shake_hands(struct wl_planner *planner)
{
    WL_AWAIT(wl_handshake(&planner->step.handshake, &planner->cx));
    if (!planner->cx.editor->is_inserting) {
        planner->cx.page->is_taken = false;
        return WL_DONE;
    }
    planner->editor_is_gone = false;
    wl_key_log_listen(planner->cx.log);
    return planner->has_watched ? WL_DONE : go(planner, WL_PLAN_WATCH);
}

static struct wl_step watch(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    planner->has_watched = true;
    if (cx->goal == WL_COMMAND_STOP)
        return WL_DONE;
    return wl_until(cx, wl_started_ns(cx->channel, planner->since) + cx->config->watch_ns);
}

static void begin_block(struct wl_planner *planner)
{
    struct wl_context *cx = &planner->cx;
    const struct wl_block *block = &planner->next_block.block;
    wl_key_log_flush(cx->log);
    wl_text_copy(cx->log->label, sizeof cx->log->label, block->label);
    wl_response_times_forget(cx->times);
    cx->log->quiet_ns = cx->config->quiet_ns;
    cx->log->span_ns = 0;
    *cx->progress = (struct wl_block_progress){.block = *block};
    planner->block_id = planner->next_block.id;
    planner->has_block = true;
    cx->has_next_block = false;
    wl_emit(cx->channel,
            (struct wl_event){WL_EVENT_MARK, wl_now(cx), block->label, "", .value = ""});
}

static const struct wl_workload_ops *block_ops(const struct wl_planner *planner)
{
    const struct wl_block *block = &planner->cx.progress->block;
    return block->finds_paste_limit ? &wl_paste_limit_search : wl_workload_ops(block->workload);
}

static struct wl_step start_workload(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    if (block_ops(planner)->changes_text || !cx->profile->screen)
        wl_note_text(cx, WL_TEXT_NOT_SEEN);
    /* Recorded keys may leave the editor in any mode. */
    cx->editor->is_entered &= cx->progress->block.workload != WL_WORKLOAD_KEYS;
    memset(planner->workload_state, 0, block_ops(planner)->state_size);
    return go(planner, WL_PLAN_WORKLOAD);
}

/* The user's keys have done what they like to the text. */
static void forget_page(const struct wl_context *cx)
{
    cx->page->is_taken = cx->editor->is_inserting = false;
    cx->receiver->demux.text_awaited = false;
    wl_keyboard_lose_track(cx->keyboard);
}

static struct wl_step run_workload(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    const struct wl_step step = block_ops(planner)->run(planner->workload_state, cx);
    if (step.kind != WL_STEP_WAIT && block_ops(planner)->changes_text)
        forget_page(cx);
    if (step.kind != WL_STEP_DONE)
        return step;
    wl_key_log_count_span(cx->log, false, 0);
    if (!wl_interrupted(cx)) {
        planner->has_block = false;
        finish_command(planner, planner->block_id, false);
    }
    return WL_DONE;
}

static struct wl_step start_check(struct wl_planner *planner, bool stays_out)
{
    /* A key that seemed lost may be in the text after all, if its answer was what got lost. */
    const bool is_in_doubt =
        stays_out && planner->cx.flight->lost_count > 0 && wl_can_redraw(&planner->cx);
    planner->step.check = (struct wl_text_check){stays_out, .wants_redraw = is_in_doubt};
    return go(planner, WL_PLAN_CHECK);
}

static struct wl_step check_text(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    WL_AWAIT(wl_check_text(&planner->step.check, cx));
    if (planner->step.check.stays_out) {
        const bool is_seen = cx->page->has_every_row || !cx->activity->is_full_screen;
        wl_note_text(cx, is_seen ? WL_TEXT_UNCHANGED : WL_TEXT_NOT_SEEN);
        cx->page->is_taken = false;
    }
    return WL_DONE;
}

static struct wl_step pass_keys_through(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    if (cx->page->is_taken)
        wl_note_text(cx, WL_TEXT_UNCHANGED);
    forget_page(cx);
    cx->editor->is_entered = planner->editor_is_gone = false;
    wl_key_log_listen(cx->log);
    wl_key_log_flush(cx->log);
    planner->status.phase = WL_PHASE_PASSTHROUGH;
    return WL_WAIT(WL_NEVER);
}

static struct wl_step go_on_with_knob(struct wl_planner *planner)
{
    if (!planner->cx.editor->is_inserting)
        return start_handshake(planner);
    finish_knob(planner, planner->knob.refused ? "the board refused the value" : NULL);
    return WL_AGAIN;
}

/* Leaves the editor as it was found, then sets the knob or lets go. */
static struct wl_step tidy(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    if (cx->goal == WL_COMMAND_KNOB && planner->knob.state != WL_TURN_START)
        return go_on_with_knob(planner);
    if (cx->goal == WL_COMMAND_PASSTHROUGH)
        return pass_keys_through(planner);
    cx->editor->is_inserting = false;
    if (cx->editor->is_entered) {
        cx->editor->is_entered = false;
        planner->step.leave = (struct wl_script){cx->profile->leave, .author = WL_BY_USER};
        return go(planner, WL_PLAN_LEAVE);
    }
    if (cx->page->is_taken)
        return start_check(planner, true);
    if (cx->goal != WL_COMMAND_KNOB) {
        cx->channel->up = false;
        return WL_AGAIN;
    }
    if (planner->editor_is_gone && planner->knob.command.keys.len > 0) {
        finish_knob(planner, "the editor is gone, and its keys might go to a shell");
        return WL_AGAIN;
    }
    return go(planner, WL_PLAN_KNOB);
}

static struct wl_step stop(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    wl_abandon_scratch(cx, WL_TEXT_NOT_SEEN, "the link went down");
    if (cx->editor->text == WL_TEXT_CHANGED && !planner->status.gave_up)
        give_up(planner, "the text was changed earlier in this session; see its warnings");
    return go(planner, WL_PLAN_STOPPED);
}

static struct wl_step without_link(struct wl_planner *planner)
{
    if (planner->cx.goal == WL_COMMAND_STOP)
        return stop(planner);
    if (planner->cx.goal != WL_COMMAND_RELEASE)
        return rest(planner, WL_PHASE_LINK_DOWN);
    finish_command(planner, planner->release_id, false);
    return rest(planner, WL_PHASE_RELEASED);
}

static struct wl_step choose(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    const enum wl_probe_command_kind goal = cx->goal;
    if (!cx->channel->up)
        return without_link(planner);
    if (goal == WL_COMMAND_KNOB || goal == WL_COMMAND_STOP)
        planner->status.phase = goal == WL_COMMAND_KNOB ? WL_PHASE_KNOB : WL_PHASE_STOPPING;
    if (has_scratch(cx)) {
        planner->step.eraser = (struct wl_eraser){0};
        return go(planner, WL_PLAN_ERASE);
    }
    if (goal != WL_COMMAND_MEASURE && goal != WL_COMMAND_NONE && goal != WL_COMMAND_PAUSE)
        return tidy(planner);

    if (cx->has_next_block)
        begin_block(planner);
    if (planner->has_no_editor)
        return rest(planner, WL_PHASE_NO_EDITOR);
    if (goal != WL_COMMAND_MEASURE || !planner->has_block)
        return rest(planner, goal == WL_COMMAND_PAUSE ? WL_PHASE_PAUSED : WL_PHASE_READY);
    const bool is_ready = cx->editor->is_inserting || cx->progress->block.as_found;
    planner->status.phase = is_ready ? WL_PHASE_MEASURING : WL_PHASE_HANDSHAKE;
    return is_ready ? start_workload(planner) : start_handshake(planner);
}

static struct wl_step erase(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    WL_AWAIT(wl_erase(&planner->step.eraser, cx));
    if (cx->page->is_taken)
        return start_check(planner, false);
    wl_flight_clear(cx->flight);
    wl_abandon_scratch(cx, WL_TEXT_LETTERS_LEFT, "the editor was lost");
    return WL_DONE;
}

/* If the board has run on meanwhile, a fence lands behind the letters, and they can be erased. */
static struct wl_step rejoin(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    struct wl_recovery *recovery = &planner->step.recovery;
    if (recovery->state == WL_RECOVERY_START)
        WL_AWAIT(wl_wait_drawn(cx, planner->since));
    const bool has_restarted =
        cx->receiver->unfamiliar_ns > planner->down_ns ||
        (recovery->redraws == 0 && wl_repainted_since(cx->activity, planner->down_ns));
    struct wl_step step = WL_EDITOR_LOST("");
    if (!has_restarted)
        step = wl_recover(recovery, cx);
    recovery->give_up_ns = 0;
    if (step.kind == WL_STEP_WAIT || step.kind == WL_STEP_DONE)
        return step;
    wl_key_log_abandon(cx->log, WL_OUTCOME_UNKNOWN, WL_REASON_LINK);
    wl_flight_clear(cx->flight);
    if (has_restarted || wl_board_restarted(cx))
        wl_scratch_clear(cx->scratch);
    wl_abandon_scratch(cx, WL_TEXT_NOT_SEEN, "the link broke");
    forget_page(cx);
    return WL_DONE;
}

static struct wl_step run_plan(struct wl_planner *planner)
{
    const struct wl_context *cx = &planner->cx;
    const bool is_typing = planner->plan == WL_PLAN_WORKLOAD || planner->plan == WL_PLAN_ERASE;
    if (is_typing && cx->keyboard->has_track && wl_is_at_start_prompt(cx))
        return WL_EDITOR_LOST("the board is back at its prompt");
    switch (planner->plan) {
    case WL_PLAN_CHOOSE:
        return choose(planner);
    case WL_PLAN_HANDSHAKE:
        return shake_hands(planner);
    case WL_PLAN_WATCH:
        return watch(planner);
    case WL_PLAN_WORKLOAD:
        return run_workload(planner);
    case WL_PLAN_ERASE:
        return erase(planner);
    case WL_PLAN_LEAVE:
        return wl_run_script(&planner->step.leave, cx);
    case WL_PLAN_CHECK:
        return check_text(planner);
    case WL_PLAN_LOSS:
        return wl_bear_loss(&planner->step.loss, cx);
    case WL_PLAN_REJOIN:
        return rejoin(planner);
    case WL_PLAN_KNOB:
        return wl_turn_knob(&planner->knob, cx);
    case WL_PLAN_OWN_KEYS:
        return wl_own_keys_await(&planner->own_keys, cx);
    default:
        return rest(planner, WL_PHASE_STOPPED);
    }
}

int64_t wl_planner_run(struct wl_planner *planner)
{
    for (;;) {
        const struct wl_step step = run_plan(planner);
        if (step.kind == WL_STEP_WAIT && step.until_ns != 0)
            return step.until_ns;
        if (step.kind == WL_STEP_EDITOR_LOST) {
            /* The reason may lie in the state that the loss takes the place of. */
            const struct wl_phrase why = wl_phrase("%s", step.why);
            wl_loss_start(&planner->step.loss, &planner->cx, why.text);
            go(planner, WL_PLAN_LOSS);
        } else if (step.kind != WL_STEP_WAIT) {
            if (step.kind == WL_STEP_FAILED)
                fail(planner, step.why);
            go(planner, WL_PLAN_CHOOSE);
        }
    }
}

static bool pass_key(struct wl_planner *planner, const struct wl_keys *keys)
{
    const struct wl_context *cx = &planner->cx;
    if (planner->status.phase != WL_PHASE_PASSTHROUGH)
        return cx->goal != WL_COMMAND_PASSTHROUGH || !cx->channel->up;
    wl_key_log_count_span(cx->log, true, 0);
    go(planner, WL_PLAN_OWN_KEYS);
    return wl_own_keys_send(&planner->own_keys, cx, keys->bytes, keys->len, wl_now(cx));
}

bool wl_planner_take(struct wl_planner *planner, const struct wl_probe_command *command)
{
    struct wl_context *cx = &planner->cx;
    if (cx->goal == WL_COMMAND_STOP)
        return true;
    if (command->kind == WL_COMMAND_STOP) {
        planner->status.phase = WL_PHASE_STOPPING;
        cx->goal = WL_COMMAND_STOP;
        return true;
    }
    if (command->kind == WL_COMMAND_TYPE)
        return pass_key(planner, &command->keys);
    if (cx->goal == WL_COMMAND_KNOB && cx->channel->up)
        return false;
    if (cx->goal == WL_COMMAND_KNOB)
        finish_knob(planner, "the board did not come back");
    if (command->kind == WL_COMMAND_RESET)
        return true;

    cx->goal = command->kind == WL_COMMAND_RESUME ? WL_COMMAND_MEASURE : command->kind;
    if (command->kind == WL_COMMAND_MEASURE) {
        planner->next_block = *command;
        cx->has_next_block = true;
    }
    if (command->kind == WL_COMMAND_KNOB)
        planner->knob = (struct wl_knob_turn){.command = *command};
    if (command->kind == WL_COMMAND_RELEASE)
        planner->release_id = command->id;
    planner->has_no_editor = false;
    planner->fruitless = 0;
    return true;
}

void wl_planner_link_changed(struct wl_planner *planner, bool was_up, bool is_up)
{
    const struct wl_context *cx = &planner->cx;
    const bool has_track = cx->keyboard->has_track && planner->plan != WL_PLAN_HANDSHAKE;
    wl_key_log_abandon(cx->log, WL_OUTCOME_UNKNOWN,
                       was_up && is_up ? WL_REASON_EDITOR : WL_REASON_LINK);
    wl_key_log_count_span(cx->log, false, 0);
    wl_key_log_flush(cx->log);
    planner->own_keys = (struct wl_own_keys){0};
    planner->has_no_editor = planner->editor_is_gone = false;
    if (planner->plan == WL_PLAN_STOPPED)
        return;
    if (was_up)
        planner->down_ns = wl_now(cx);
    /* An editor that dies while it is being tidied has died all the same. */
    if (was_up && !is_up && cx->goal == WL_COMMAND_STOP && has_scratch(cx) && cx->page->is_taken)
        planner->status.gave_up = true;

    const bool was_reset = was_up && is_up;
    if (was_up && !is_up && cx->scratch->sprawls)
        wl_abandon_scratch(cx, WL_TEXT_LETTERS_LEFT, "the link broke in the middle of an edit");
    if (was_reset)
        wl_scratch_clear(cx->scratch);
    if (was_reset || !has_track || cx->scratch->len == 0) {
        wl_flight_clear(cx->flight);
        wl_abandon_scratch(cx, WL_TEXT_NOT_SEEN, "the link broke");
        forget_page(cx);
        cx->editor->is_entered = false;
    }
    planner->step.recovery = (struct wl_recovery){0};
    go(planner, is_up && has_scratch(cx) ? WL_PLAN_REJOIN : WL_PLAN_CHOOSE);
}

/* The top of the probe. It joins the parts and gives them the bytes and the time; it takes
 * commands, picks the step to run, and acts on its result. */
#include <stdlib.h>
#include <string.h>

#include "steps/handshake.h"
#include "steps/knob.h"
#include "steps/own_keys.h"

#define OUTBOX_RETRY_NS (5 * WL_MS)
#define FIRST_PATIENCE_NS (3 * WL_S)
#define KNOB_PATIENCE_NS (10 * WL_S)

enum { FRUITLESS_MAX = 5 };

enum state {
    CHOOSE,
    HANDSHAKE,
    WATCH,  /* listens to the idle board before the first key */
    UNMARK, /* erases the marker for a workload that wants the text as it was */
    REDRAW,
    WORKLOAD,
    QUIET,
    ERASE,
    LEAVE,
    KNOB,
    OWN_KEY, /* one that was passed through */
    STOPPED,
};

struct wl_probe {
    struct wl_channel channel;
    struct wl_receiver receiver;
    struct wl_pending pending;
    struct wl_judge judge;
    struct wl_erase_record erasing;

    struct wl_context cx;
    enum state state;
    struct wl_timer since;
    struct wl_probe_status status;
    bool listening;      /* as the waiting step said */
    const char *doubted; /* why the editor may be lost, until a handshake has told */
    bool no_editor;
    bool watched;

    bool has_block;
    uint32_t block_id;
    uint32_t release_id;
    struct wl_probe_command next_block;
    struct wl_progress progress;

    void *workload_state;
    struct wl_handshake handshake;
    struct wl_eraser eraser;
    struct wl_send_keys sender;
    struct wl_knob_turn knob;
    struct wl_own_keys own_keys;
    struct wl_cell_history cells[]; /* one for each of the screen's */
};

static struct wl_step go(struct wl_probe *probe, enum state state)
{
    probe->state = state;
    probe->since = wl_timer_start(&probe->channel);
    probe->eraser = (struct wl_eraser){0};
    return WL_AGAIN;
}

static void finish_command(struct wl_probe *probe, uint32_t id, bool badly)
{
    probe->status.done_id = id;
    probe->status.done_badly = badly;
}

static void stop(struct wl_probe *probe)
{
    probe->cx.goal = WL_COMMAND_STOP;
    probe->cx.stop_ns = wl_now(&probe->cx);
}

static void give_up(struct wl_probe *probe, const char *why)
{
    const struct wl_context *cx = &probe->cx;
    wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    wl_emit_link(cx->channel, WL_LINK_EVENT_FAILED, "%s", why);
    probe->no_editor = true;
    if (!cx->config->outlives_failure && cx->goal != WL_COMMAND_STOP) {
        probe->status.gave_up = true;
        stop(probe);
    }
}

static void tell_reset(struct wl_probe *probe, const char *why)
{
    wl_emit_link(&probe->channel, WL_LINK_EVENT_RESET, "%s; shaking hands again", why);
    probe->doubted = NULL;
}

static void lose_editor(struct wl_probe *probe, const char *why)
{
    struct wl_context *cx = &probe->cx;
    cx->inserted = false;
    cx->pending->abandoned = cx->pending->count > 0;
    if (cx->goal == WL_COMMAND_MEASURE && wl_handshake_may_resume(&probe->handshake, cx))
        probe->doubted = why;
    else if (cx->goal == WL_COMMAND_MEASURE)
        tell_reset(probe, why);
    else if (cx->typed->len > 0 && wl_typed_find(cx->typed))
        wl_emit_warning(cx->channel, "leftover",
                        "%s, so typed letters may remain in the editor's buffer", why);
}

/* `failure` is NULL if it went well. */
static void finish_knob(struct wl_probe *probe, const char *failure)
{
    if (failure != NULL) {
        wl_knob_turn_back(&probe->knob, &probe->cx);
        wl_emit_link(&probe->channel, WL_LINK_EVENT_KNOB, "%s", failure);
    }
    finish_command(probe, probe->knob.command.id, failure != NULL);
    if (probe->cx.goal == WL_COMMAND_KNOB)
        probe->cx.goal = WL_COMMAND_NONE;
}

static struct wl_step rest(struct wl_probe *probe, enum wl_phase phase)
{
    probe->status.phase = phase;
    return probe->cx.inserted && !probe->judge.needs_quiet ? WL_LISTEN(WL_NEVER)
                                                           : WL_WAIT(WL_NEVER);
}

static int64_t handshake_patience_ns(const struct wl_probe *probe)
{
    const int64_t reconnect_ns = probe->cx.config->reconnect_ns;
    const bool for_knob = probe->cx.goal == WL_COMMAND_KNOB;
    if (for_knob && probe->knob.command.keys.len == 0)
        return reconnect_ns == WL_NEVER ? KNOB_PATIENCE_NS : reconnect_ns;
    return for_knob || !probe->handshake.ever_proved ? FIRST_PATIENCE_NS : reconnect_ns;
}

static struct wl_step start_handshake(struct wl_probe *probe)
{
    const struct wl_context *cx = &probe->cx;
    if (cx->goal == WL_COMMAND_MEASURE && probe->judge.fruitless++ >= FRUITLESS_MAX)
        return WL_FAILED("the editor keeps leaving insert mode before a key can be measured; try "
                         "another --profile or --workload");
    wl_handshake_start(&probe->handshake, cx, handshake_patience_ns(probe));
    return go(probe, HANDSHAKE);
}

static struct wl_step shake_hands(struct wl_probe *probe)
{
    struct wl_context *cx = &probe->cx;
    const struct wl_step step = wl_handshake(&probe->handshake, cx);
    const struct wl_handshake *shake = &probe->handshake;
    cx->inserted = shake->proved;
    if (shake->resumed)
        probe->doubted = NULL;
    if (probe->doubted != NULL && (step.kind != WL_STEP_WAIT || shake->attempts > 2))
        tell_reset(probe, probe->doubted);
    if (step.kind != WL_STEP_DONE || !shake->proved)
        return step;
    if (cx->profile->screen)
        wl_emit_link(cx->channel, WL_LINK_EVENT_HANDSHAKE, "%s, typing at row %d, column %d",
                     shake->modeless ? "letters show as they are" : "in insert mode",
                     cx->typed->at.row + 1, cx->typed->at.column + 1);
    return probe->watched ? WL_DONE : go(probe, WATCH);
}

static struct wl_step watch(struct wl_probe *probe)
{
    const struct wl_context *cx = &probe->cx;
    probe->watched = true;
    const int64_t end_ns = wl_started_ns(cx->channel, probe->since) + cx->config->watch_ns;
    return wl_now(cx) < end_ns && cx->goal != WL_COMMAND_STOP ? WL_LISTEN(end_ns) : WL_DONE;
}

static void begin_block(struct wl_probe *probe)
{
    struct wl_context *cx = &probe->cx;
    const struct wl_block *block = &probe->next_block.block;
    wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    wl_judge_begin(cx->judge, block->label, block->workload);
    probe->progress = (struct wl_progress){.block = *block};
    probe->block_id = probe->next_block.id;
    probe->has_block = true;
    cx->has_next_block = false;

    wl_emit(cx->channel,
            (struct wl_event){WL_EVENT_MARK, wl_now(cx), block->label, "", .value = ""});
}

static struct wl_step start_workload(struct wl_probe *probe)
{
    const struct wl_block *block = &probe->progress.block;
    const struct wl_workload_ops *ops = wl_workload_ops(block->workload);
    if (probe->judge.workload != block->workload)
        wl_judge_begin(&probe->judge, block->label, block->workload);
    /* Recorded keys may leave the editor in any mode, and they and actions may change the text. */
    probe->handshake.entered &= block->workload != WL_WORKLOAD_KEYS;
    if (block->workload >= WL_WORKLOAD_KEYS)
        probe->handshake.found = (struct wl_found){0};
    memset(probe->workload_state, 0, ops->state_size);
    return go(probe, ops->unmarked && probe->cx.typed->len > 0 ? UNMARK : WORKLOAD);
}

static struct wl_step unmark(struct wl_probe *probe)
{
    const struct wl_context *cx = &probe->cx;
    WL_AWAIT(wl_erase(&probe->eraser, cx));
    probe->progress.unmark_ns = wl_now(cx) - wl_started_ns(cx->channel, probe->since);
    /* Where letters showed at once, the editor is unknown, and may take `redraw` for text. */
    if (wl_screen_painted(cx->screen) || probe->handshake.modeless ||
        cx->profile->redraw.len == 0 || probe->progress.block.workload == WL_WORKLOAD_KEYS)
        return go(probe, WORKLOAD);
    probe->sender = (struct wl_send_keys){0};
    wl_keys_redraw(cx->profile, &probe->sender.keys);
    return go(probe, REDRAW);
}

static struct wl_step run_workload(struct wl_probe *probe)
{
    const struct wl_workload_ops *ops = wl_workload_ops(probe->progress.block.workload);
    const struct wl_step step = ops->run(probe->workload_state, &probe->cx);
    if (step.kind == WL_STEP_DONE && !wl_interrupted(&probe->cx)) {
        probe->has_block = false;
        finish_command(probe, probe->block_id, false);
    }
    return step;
}

/* Leaves the buffer as it was found, then sets the knob, passes keys through or lets go. */
static struct wl_step tidy(struct wl_probe *probe)
{
    struct wl_context *cx = &probe->cx;
    if (cx->goal == WL_COMMAND_KNOB && probe->knob.state != WL_TURN_START) {
        if (!cx->inserted)
            return start_handshake(probe);
        finish_knob(probe, probe->knob.refused ? "the board refused the value" : NULL);
        return WL_AGAIN;
    }
    wl_judge_all(cx->judge, WL_OUTCOME_UNKNOWN);
    if (cx->inserted && cx->typed->len > 0)
        return go(probe, ERASE);
    const bool entered = probe->handshake.entered;
    probe->handshake.entered = cx->inserted = false;
    if (cx->goal == WL_COMMAND_PASSTHROUGH) {
        probe->handshake.found = (struct wl_found){0};
        probe->status.phase = WL_PHASE_PASSTHROUGH;
        return WL_LISTEN(WL_NEVER);
    }
    if (entered) {
        probe->sender = (struct wl_send_keys){.keys = cx->profile->leave};
        return go(probe, LEAVE);
    }
    WL_AWAIT(
        wl_found_compare(&probe->handshake.found, cx, wl_started_ns(cx->channel, probe->since)));
    if (cx->goal == WL_COMMAND_KNOB)
        return go(probe, KNOB);
    cx->channel->up = false;
    return WL_AGAIN;
}

static struct wl_step without_link(struct wl_probe *probe)
{
    if (probe->cx.goal == WL_COMMAND_STOP)
        return go(probe, STOPPED);
    if (probe->cx.goal != WL_COMMAND_RELEASE)
        return rest(probe, WL_PHASE_LINK_DOWN);
    finish_command(probe, probe->release_id, false);
    return rest(probe, WL_PHASE_RELEASED);
}

static struct wl_step choose(struct wl_probe *probe)
{
    const struct wl_context *cx = &probe->cx;
    const enum wl_probe_command_kind goal = cx->goal;
    if (!cx->channel->up)
        return without_link(probe);
    if (goal == WL_COMMAND_KNOB || goal == WL_COMMAND_STOP)
        probe->status.phase = goal == WL_COMMAND_KNOB ? WL_PHASE_KNOB : WL_PHASE_STOPPING;
    if (goal != WL_COMMAND_MEASURE && goal != WL_COMMAND_NONE && goal != WL_COMMAND_PAUSE)
        return tidy(probe);

    if (cx->has_next_block)
        begin_block(probe);
    if (probe->no_editor)
        return rest(probe, WL_PHASE_NO_EDITOR);
    if (goal != WL_COMMAND_MEASURE || !probe->has_block) {
        if (cx->judge->needs_quiet)
            return go(probe, QUIET);
        return rest(probe, goal == WL_COMMAND_PAUSE ? WL_PHASE_PAUSED : WL_PHASE_READY);
    }
    const bool has_marker = cx->inserted && (cx->typed->len > 0 || !cx->profile->screen);
    const bool as_found = probe->progress.block.as_found;
    probe->status.phase = has_marker || as_found ? WL_PHASE_MEASURING : WL_PHASE_HANDSHAKE;
    return has_marker || as_found ? start_workload(probe) : start_handshake(probe);
}

static struct wl_step run_state(struct wl_probe *probe)
{
    switch (probe->state) {
    case CHOOSE:
        return choose(probe);
    case HANDSHAKE:
        return shake_hands(probe);
    case WATCH:
        return watch(probe);
    case UNMARK:
        return unmark(probe);
    case REDRAW:
        WL_AWAIT(wl_send_keys(&probe->sender, &probe->cx));
        if (!wl_screen_painted(probe->cx.screen))
            WL_AWAIT(wl_until(&probe->cx, wl_deadline_ns(&probe->cx, probe->sender.sent)));
        return go(probe, WORKLOAD);
    case WORKLOAD:
        return run_workload(probe);
    case QUIET:
        return wl_wait_quiet(&probe->cx, probe->since);
    case ERASE:
        return wl_erase(&probe->eraser, &probe->cx);
    case LEAVE:
        return wl_send_keys(&probe->sender, &probe->cx);
    case KNOB:
        return wl_turn_knob(&probe->knob, &probe->cx);
    case OWN_KEY:
        return probe->cx.goal == WL_COMMAND_PASSTHROUGH
                   ? wl_wait_keys(&probe->cx, &(struct wl_key){0})
                   : WL_DONE;
    default:
        return rest(probe, WL_PHASE_STOPPED);
    }
}

/* Runs steps until one has to wait, and returns that wait. */
static struct wl_step run_steps(struct wl_probe *probe)
{
    for (;;) {
        const struct wl_step step = run_state(probe);
        if (step.kind == WL_STEP_WAIT && step.until_ns != 0)
            return step;
        if (step.kind == WL_STEP_EDITOR_LOST)
            lose_editor(probe, step.why);
        else if (step.kind == WL_STEP_FAILED &&
                 (probe->state == KNOB || probe->cx.goal == WL_COMMAND_KNOB))
            finish_knob(probe, step.why);
        else if (step.kind == WL_STEP_FAILED)
            give_up(probe, step.why);
        if (step.kind != WL_STEP_WAIT)
            go(probe, CHOOSE);
    }
}

static void pass_key(struct wl_probe *probe, const struct wl_keys *keys)
{
    const struct wl_context *cx = &probe->cx;
    if (cx->judge->workload != WL_WORKLOAD_KEYS) {
        wl_judge_begin(cx->judge, probe->progress.block.label, WL_WORKLOAD_KEYS);
        wl_judge_start_span(cx->judge, 0);
    }
    wl_own_keys_send(&probe->own_keys, cx, keys->bytes, keys->len, wl_now(cx));
    go(probe, OWN_KEY);
}

bool wl_probe_take(struct wl_probe *probe, const struct wl_probe_command *command, int64_t now_ns)
{
    const struct wl_context *cx = &probe->cx;
    probe->channel.now_ns = now_ns;
    if (cx->goal == WL_COMMAND_STOP)
        return true;
    if (command->kind == WL_COMMAND_STOP) {
        probe->status.phase = WL_PHASE_STOPPING;
        stop(probe);
        return true;
    }
    if (command->kind == WL_COMMAND_TYPE) {
        const bool passing = probe->status.phase == WL_PHASE_PASSTHROUGH;
        if (passing)
            pass_key(probe, &command->keys);
        return passing || cx->goal != WL_COMMAND_PASSTHROUGH || !cx->channel->up;
    }
    if (cx->goal == WL_COMMAND_KNOB && cx->channel->up)
        return false;
    if (cx->goal == WL_COMMAND_KNOB)
        finish_knob(probe, "the board did not come back");
    if (command->kind == WL_COMMAND_RESET)
        return true;

    probe->cx.goal = command->kind == WL_COMMAND_RESUME ? WL_COMMAND_MEASURE : command->kind;
    if (command->kind == WL_COMMAND_MEASURE) {
        probe->next_block = *command;
        probe->cx.has_next_block = true;
    }
    if (command->kind == WL_COMMAND_KNOB)
        probe->knob = (struct wl_knob_turn){.command = *command};
    if (command->kind == WL_COMMAND_RELEASE)
        probe->release_id = command->id;
    probe->no_editor = false;
    probe->judge.fruitless = 0;
    return true;
}

struct wl_probe *wl_probe_new(const struct wl_probe_config *config, struct wl_probe_io io)
{
    const size_t cells = (size_t)config->columns * config->rows;
    struct wl_probe *probe = calloc(1, sizeof *probe + cells * sizeof probe->cells[0]);
    if (probe == NULL)
        return NULL;
    struct wl_channel *channel = &probe->channel;
    struct wl_screen *screen = wl_screen_new(config->columns, config->rows);
    *channel = (struct wl_channel){.config = config, .io = io};
    probe->receiver =
        (struct wl_receiver){channel, screen, wl_pending_saw, .watcher = &probe->pending};
    probe->pending = (struct wl_pending){.receiver = &probe->receiver, .typed.screen = screen};
    probe->judge = (struct wl_judge){channel, &probe->receiver, &probe->pending,
                                     .times = {config, .rng = {config->seed}}};
    probe->cx =
        (struct wl_context){config,           config->profile,         channel,
                            &probe->receiver, &probe->receiver.intake, screen,
                            &probe->pending,  &probe->pending.typed,   &probe->pending.changes,
                            &probe->judge,    &probe->judge.times,     &probe->erasing,
                            &probe->progress, .goal = WL_COMMAND_NONE};
    probe->workload_state = calloc(1, wl_workload_state_size_max());
    probe->pending.changes = (struct wl_changes){screen, probe->cells, .cell_count = cells};
    if (screen != NULL && probe->workload_state != NULL)
        return probe;
    wl_probe_free(probe);
    return NULL;
}

void wl_probe_free(struct wl_probe *probe)
{
    if (probe == NULL)
        return;
    wl_screen_free(probe->receiver.screen);
    free(probe->workload_state);
    free(probe);
}

size_t wl_probe_size_bytes(void)
{
    return sizeof(struct wl_probe) + wl_workload_state_size_max();
}

void wl_probe_flush(struct wl_probe *probe)
{
    wl_channel_flush(&probe->channel);
}

static void finish_flush(struct wl_probe *probe)
{
    wl_pending_stamp(&probe->pending);
    wl_channel_finish_flush(&probe->channel);
}

/* Drops the running step: the link has come or gone, or the board has been reset. */
static void start_over(struct wl_probe *probe, int64_t now_ns)
{
    finish_flush(probe);
    probe->channel.now_ns = now_ns;
    wl_judge_receive(&probe->judge, probe->listening, true);
    probe->listening = false;
    wl_judge_all(&probe->judge, WL_OUTCOME_UNKNOWN);
    if (probe->state == WORKLOAD && probe->progress.owes_undo)
        wl_emit_warning(&probe->channel, "leftover",
                        "the link broke in the middle of an edit, so typed text may remain");
    probe->cx.inserted = probe->handshake.entered = probe->no_editor = false;
    probe->handshake.found = (struct wl_found){0};
    if (probe->state != STOPPED)
        go(probe, CHOOSE);
    probe->channel.outbox_len = 0;
}

void wl_probe_link_up(struct wl_probe *probe, const struct wl_link_info *info, int64_t now_ns)
{
    start_over(probe, now_ns);
    probe->channel.up = true;
    probe->channel.link = *info;
    wl_receiver_follow_line(&probe->receiver);
}

void wl_probe_link_down(struct wl_probe *probe, int64_t now_ns)
{
    start_over(probe, now_ns);
    probe->channel.up = false;
}

void wl_probe_stalled(struct wl_probe *probe, struct wl_stall stall)
{
    wl_channel_stalled(&probe->channel, stall);
    probe->pending.spoiled |= probe->pending.open;
}

void wl_probe_input(struct wl_probe *probe, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    finish_flush(probe);
    wl_intake_add(&probe->receiver.intake, bytes, len, now_ns);
    wl_emit_bytes(&probe->channel, WL_EVENT_RX, bytes, len, now_ns);
}

int64_t wl_probe_tick(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_channel *channel = &probe->channel;
    if (probe->listening)
        wl_background_listened(&probe->receiver.background, now_ns - channel->now_ns);
    channel->now_ns = now_ns;
    finish_flush(probe);
    const bool backed_up = channel->outbox_len > 0;
    if (now_ns >= wl_intake_due_ns(&probe->receiver.intake))
        wl_judge_receive(&probe->judge, probe->listening, false);

    struct wl_step wait = run_steps(probe);
    probe->listening = wait.listening;
    /* Unwritten bytes are retried soon. A pending key needs no such timer, as it has its own. */
    if (backed_up || (channel->outbox_len > 0 && !probe->pending.open))
        wait.until_ns = wl_min_ns(wait.until_ns, now_ns + OUTBOX_RETRY_NS);
    return wl_min_ns(wait.until_ns, wl_intake_due_ns(&probe->receiver.intake));
}

struct wl_probe_status wl_probe_status(const struct wl_probe *probe)
{
    return probe->status;
}

struct wl_screen *wl_probe_screen(struct wl_probe *probe)
{
    return probe->receiver.screen;
}

bool wl_probe_timing(const struct wl_probe *probe)
{
    const struct wl_pending *pending = &probe->pending;
    return pending->open && pending->keys[pending->count - 1].role != WL_KEY_SETUP;
}

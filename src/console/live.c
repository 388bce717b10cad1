/* A run behind the console: carries out its actions, describes the run to it, and keeps the run
 * moving from opening to the summary. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "baseline.h"
#include "tuning.h"
#include "wirelag/base/ini.h"
#include "wirelag/console/console.h"
#include "wirelag/run/run.h"
#include "wirelag/stats/summary.h"
#include "wirelag/telemetry/telemetry.h"

#define PUMP_NS (20 * WL_MS)
#define HOLD_WAIT_NS (3 * WL_S)

struct live {
    struct wl_run *run;
    const struct wl_run_status *status; /* these two are the run's */
    const struct wl_profile *profile;
    struct wl_ui *ui;
    struct wl_screen *screen;
    /* The run's model stays whole, for the summary. This one gets the samples only from the first
     * clear on, and is on show from then on. */
    struct wl_model *since_clear;
    bool cleared;
    int64_t cleared_ns;

    struct wl_tuning tuning;
    struct wl_baseline baseline;
    uint8_t typed[256]; /* what the terminal sent at once: a keystroke, or a paste */
    size_t typed_len;

    bool on_port;
    bool changed;
    bool paused_before_typing;
    bool has_typed;
    bool saves_keys; /* the next save is to reveal them */
    bool answered;   /* an editor did, at some time */
    enum wl_phase phase;
    uint32_t notice_count;
    int64_t clock_ns; /* stands still while nothing is going on, so that the screen does too */
    char suggested_file[64];
    const char *log_path;    /* or NULL */
    struct wl_error failure; /* the last one of a handshake */
};

static void send_typed(struct live *live)
{
    if (live->typed_len == 0)
        return;
    wl_run_type(live->run, live->typed, live->typed_len);
    live->has_typed = true;
    live->typed_len = 0;
}

static void measure(struct live *live, const struct wl_block *block)
{
    struct wl_error err;
    if (wl_run_measure(live->run, block, &err) != WL_OK)
        wl_ui_say(live->ui, WL_ROLE_BAD, "%s", err.text);
}

static const char *words_on_keys(const struct live *live)
{
    if (live->saves_keys || (live->has_typed && live->status->keeps_keys))
        return "it holds " WL_TYPED_KEYS;
    return live->has_typed ? "what you typed is left out" : "recording goes on there";
}

static void save(struct live *live, const struct wl_ui_action *action)
{
    char path[WL_PATH_SIZE + WL_UI_TEXT_SIZE];
    wl_path_expand(action->text, path, sizeof path);
    struct wl_error err = {"That is the file of --log-file; choose another name."};
    struct wl_recorder *recorder = wl_run_recorder(live->run);
    const struct wl_save_request request = {path, action->overwrite, live->saves_keys};
    const enum wl_save_result result = wl_same_file(path, live->log_path)
                                           ? WL_SAVE_FAILED
                                           : wl_recorder_save_as(recorder, request, &err);
    if (result == WL_SAVE_FAILED)
        wl_ui_refuse(live->ui, err.text);
    else if (result == WL_SAVE_EXISTS)
        wl_ui_ask_to_overwrite(live->ui);
    else
        wl_ui_say(live->ui, WL_ROLE_GOOD, "%s to %s; %s.",
                  wl_recorder_status(recorder)->saving ? "Saving" : "Saved", path,
                  words_on_keys(live));
}

/* NULL drops it. */
static void rename_segment(struct live *live, const char *label, const char *new_label)
{
    struct wl_error err;
    if (new_label != NULL && strcmp(label, new_label) == 0)
        return;
    if (wl_run_rename(live->run, label, new_label, &err) != WL_OK)
        wl_ui_say(live->ui, WL_ROLE_BAD, "The segment stays as it was: %s", err.text);
}

/* False if the action is not one of those that leave the board alone. */
static bool act_on_session(struct live *live, const struct wl_ui_action *action)
{
    switch (action->verb) {
    case WL_DO_SAVE:
        save(live, action);
        return true;
    case WL_DO_SAVE_KEYS:
        live->saves_keys = !live->saves_keys;
        return true;
    case WL_DO_CLEAR:
        wl_model_clear(live->since_clear);
        live->cleared = true;
        live->cleared_ns = live->status->elapsed_ns;
        wl_ui_say(live->ui, WL_ROLE_TEXT, "Cleared. The file and the summary keep every sample.");
        return true;
    case WL_DO_RENAME:
        rename_segment(live, action->label, action->text);
        return true;
    case WL_DO_DROP:
        rename_segment(live, action->label, NULL);
        return true;
    case WL_DO_LIST_SESSIONS:
        wl_baseline_offer(&live->baseline, wl_recorder_status(wl_run_recorder(live->run))->stored,
                          live->ui);
        return true;
    case WL_DO_OPEN_BASELINE:
        wl_baseline_open(&live->baseline, action->index, live->ui);
        return true;
    default:
        return false;
    }
}

static bool needs_the_port(enum wl_ui_verb verb)
{
    return verb == WL_DO_PAUSE || verb == WL_DO_RELEASE || verb == WL_DO_RESET ||
           verb == WL_DO_FLASH;
}

static void act(void *context, const struct wl_ui_action *action)
{
    struct live *live = context;
    struct wl_block block = live->status->block;
    const enum wl_phase phase = live->status->phase;
    if (act_on_session(live, action) || phase == WL_PHASE_STOPPED)
        return;
    if (needs_the_port(action->verb) && wl_tuning_is_busy(&live->tuning)) {
        wl_ui_say(live->ui, WL_ROLE_TEXT, "The board is being changed; try again when it is done.");
        return;
    }
    switch (action->verb) {
    case WL_DO_PAUSE:
        if (phase == WL_PHASE_READY && !live->status->busy)
            measure(live, &block);
        else if (phase != WL_PHASE_RELEASED && phase != WL_PHASE_LINK_DOWN)
            wl_run_request(live->run, phase == WL_PHASE_PAUSED || phase == WL_PHASE_NO_EDITOR
                                          ? WL_COMMAND_RESUME
                                          : WL_COMMAND_PAUSE);
        break;
    case WL_DO_MARK:
        wl_text_copy(block.label, sizeof block.label, action->text);
        measure(live, &block);
        break;
    case WL_DO_WORKLOAD:
        block.workload = (enum wl_workload)action->index;
        measure(live, &block);
        break;
    case WL_DO_PASS_THROUGH:
        send_typed(live);
        if (action->amount != 0)
            live->paused_before_typing = phase == WL_PHASE_PAUSED;
        wl_run_request(live->run, action->amount != 0          ? WL_COMMAND_PASSTHROUGH
                                  : live->paused_before_typing ? WL_COMMAND_PAUSE
                                                               : WL_COMMAND_RESUME);
        break;
    case WL_DO_TYPE:
        if (live->typed_len == sizeof live->typed)
            send_typed(live);
        live->typed[live->typed_len++] = (uint8_t)action->amount;
        break;
    case WL_DO_RELEASE:
        wl_run_request(live->run,
                       phase == WL_PHASE_RELEASED ? WL_COMMAND_RESUME : WL_COMMAND_RELEASE);
        break;
    case WL_DO_RESET:
        wl_run_request(live->run, WL_COMMAND_RESET);
        break;
    default:
        wl_tuning_act(&live->tuning, action);
        break;
    }
}

_Static_assert(WL_UI_SINKS >= WL_TELEMETRY_SINK_COUNT, "the console shows every telemetry sink");

static const char *unless_empty(const char *text)
{
    return *text != '\0' ? text : NULL;
}

static void describe_actions(const struct wl_profile *profile, struct wl_ui_state *state)
{
    for (; state->action_count < profile->action_count; state->action_count++)
        wl_workload_parse(profile->actions[state->action_count].name,
                          &state->actions[state->action_count]);
}

static void describe_outputs(struct live *live, struct wl_ui_state *state)
{
    const struct wl_recorder_status *file = wl_recorder_status(wl_run_recorder(live->run));
    state->file = unless_empty(file->path[0] != '\0' ? file->path : file->stored);
    state->keeps_keys = live->status->keeps_keys || live->saves_keys;
    state->can_save_keys = live->has_typed && !live->status->keeps_keys;
    state->file_problem = unless_empty(file->problem);
    state->unsaved_samples = file->unsaved_samples;
    state->suggested_file = live->suggested_file;
    const struct wl_telemetry *telemetry = wl_run_telemetry(live->run);
    for (enum wl_telemetry_sink i = 0; telemetry != NULL && i < WL_TELEMETRY_SINK_COUNT; i++) {
        const struct wl_telemetry_status sink = wl_telemetry_status(telemetry, i);
        if (sink.enabled)
            wl_text_copy(state->sinks[i].text, sizeof state->sinks[i].text,
                         wl_telemetry_describe(&sink).text);
        state->sinks[i].trouble = sink.dropped > 0 || (!sink.connected && sink.error[0] != '\0');
    }
}

static void describe(void *context, struct wl_ui_state *state)
{
    static const enum wl_ui_phase phases[] = {
        [WL_PHASE_HANDSHAKE] = WL_UI_HANDSHAKE, [WL_PHASE_MEASURING] = WL_UI_MEASURING,
        [WL_PHASE_READY] = WL_UI_DONE,          [WL_PHASE_PAUSED] = WL_UI_PAUSED,
        [WL_PHASE_KNOB] = WL_UI_TURNING,        [WL_PHASE_PASSTHROUGH] = WL_UI_PASSING_THROUGH,
        [WL_PHASE_NO_EDITOR] = WL_UI_NO_EDITOR, [WL_PHASE_LINK_DOWN] = WL_UI_LINK_DOWN,
        [WL_PHASE_RELEASED] = WL_UI_RELEASED,   [WL_PHASE_STOPPING] = WL_UI_STOPPED,
        [WL_PHASE_STOPPED] = WL_UI_STOPPED,
    };
    struct live *live = context;
    const struct wl_run_status *status = live->status;
    state->model = live->cleared ? live->since_clear : wl_run_model(live->run);
    state->phase = phases[status->phase];
    state->workload = status->block.workload;
    state->baseline = live->baseline.model;
    state->baseline_name = live->baseline.name.text;
    if (state->phase == WL_UI_DONE && status->busy)
        state->phase = WL_UI_MEASURING;
    /* The header has a badge for that. */
    const size_t said =
        strncmp(status->target, "simulated ", 10) == 0 && status->simulated ? 10 : 0;
    state->target = status->target + said;
    state->simulated = status->simulated;
    state->resettable = status->simulated || live->on_port;
    state->no_insert_mode = !live->profile->screen;
    state->clock_ns = live->clock_ns;
    state->problem = unless_empty(status->problem);
    state->dropped_events = status->dropped_events;
    state->screen = live->screen;
    describe_actions(live->profile, state);
    wl_tuning_describe(&live->tuning, state);
    describe_outputs(live, state);
}

static void tap(void *context, const struct wl_event *event)
{
    struct live *live = context;
    const bool bytes = event->kind == WL_EVENT_RX || event->kind == WL_EVENT_TX;
    wl_board_screen_add(live->screen, event);
    if (!bytes && (live->cleared || event->kind != WL_EVENT_SAMPLE))
        wl_model_add(live->since_clear, event);
    if (event->kind == WL_EVENT_LOG && strcmp(event->name, WL_LOG_SEGMENT) == 0)
        wl_ui_remark(live->ui, event->value);
    live->answered |= wl_link_event_of(event) == WL_LINK_EVENT_HANDSHAKE;
    live->changed |= !bytes || (live->ui != NULL && wl_ui_shows_board(live->ui));
}

static void add_unless_cleared(void *context, const struct wl_event *event)
{
    struct live *live = context;
    const bool is_of_a_key = event->kind == WL_EVENT_SAMPLE || event->kind == WL_EVENT_STALL;
    if (!is_of_a_key || (live->cleared && event->time_ns >= live->cleared_ns))
        wl_model_add(live->since_clear, event);
}

static void follow_relabelling(void *context, const struct wl_relabel *edit)
{
    struct live *live = context;
    wl_model_reset(live->since_clear);
    struct wl_error err;
    if (wl_recorder_play(wl_run_recorder(live->run), (struct wl_sink){add_unless_cleared, live},
                         &err) != WL_OK)
        wl_ui_say(live->ui, WL_ROLE_BAD, "%s", err.text);
    if (edit->to != NULL && edit->since_ns == 0)
        wl_ui_follow_label(live->ui, edit->from, edit->to);
    live->changed = true;
}

static void follow_status(struct live *live)
{
    const struct wl_run_status *status = live->status;
    const enum wl_phase phase = status->phase;
    const bool active = phase == WL_PHASE_MEASURING || phase == WL_PHASE_HANDSHAKE ||
                        phase == WL_PHASE_KNOB || phase == WL_PHASE_PASSTHROUGH;
    struct wl_error unused; /* without the memory for it, percentiles stay within 0.1% */
    if (phase == WL_PHASE_READY && live->phase != phase)
        wl_model_refine(wl_run_model(live->run), &unused);
    live->changed |= phase != live->phase;
    live->phase = phase;
    if (active && status->elapsed_ns / WL_S != live->clock_ns / WL_S) {
        live->clock_ns = status->elapsed_ns;
        live->changed = true;
    }
    if (phase == WL_PHASE_NO_EDITOR || phase == WL_PHASE_LINK_DOWN)
        wl_text_copy(live->failure.text, sizeof live->failure.text, status->problem);
    if (status->notice_count != live->notice_count && live->ui != NULL) {
        live->notice_count = status->notice_count;
        if (status->command_failed)
            wl_ui_show_failed_command(live->ui, status->notice);
        else
            wl_ui_say(live->ui, WL_ROLE_BAD, "%s", status->notice);
        live->changed = true;
    }
}

static enum wl_advance advance(void *context, int64_t elapsed_ns)
{
    (void)elapsed_ns;
    struct live *live = context;
    send_typed(live);
    wl_run_pump(live->run);
    wl_tuning_advance(&live->tuning);
    follow_status(live);
    const bool changed = live->changed;
    live->changed = false;
    return changed ? WL_CHANGED : WL_STILL;
}

static void pump_once(struct live *live)
{
    wl_poll_until(NULL, 0, wl_now_ns() + PUMP_NS);
    wl_run_pump(live->run);
    follow_status(live);
}

/* A key that was in flight when the program stopped would be charged with the whole stop. */
static bool hold(void *context, bool held)
{
    struct live *live = context;
    const int64_t deadline_ns = wl_now_ns() + HOLD_WAIT_NS;
    if (held && live->status->phase != WL_PHASE_MEASURING &&
        live->status->phase != WL_PHASE_HANDSHAKE)
        return false;
    wl_run_request(live->run, held ? WL_COMMAND_PAUSE : WL_COMMAND_RESUME);
    while (held && live->status->phase != WL_PHASE_PAUSED && wl_now_ns() < deadline_ns &&
           wl_signals_count() == 0)
        pump_once(live);
    return true;
}

static enum wl_status watch(struct live *live, struct wl_console *console, struct wl_error *err)
{
    const struct wl_block block = wl_run_first_block(live->run);
    const enum wl_status status = wl_run_measure(live->run, &block, err);
    if (status != WL_OK)
        return status;
    if (console != NULL) {
        const struct wl_console_source source = {live, advance, describe, act, hold};
        return wl_console_run(console, &source, err);
    }
    do
        pump_once(live);
    while (live->status->busy && live->status->phase != WL_PHASE_STOPPED &&
           wl_signals_count() == 0);
    return WL_OK;
}

static enum wl_status finish(struct live *live, const struct wl_args *args, struct wl_error *err)
{
    const bool cut_short = wl_signals_count() > 0 && live->status->busy;
    const enum wl_status stopped = wl_run_stop(live->run, !cut_short, err);
    const struct wl_model *model = wl_run_model(live->run);
    const bool has_results =
        wl_model_sample_count(model) > 0 || wl_spark_run_count(wl_model_spark(model)) > 0;
    const bool unanswered = !has_results && !live->answered && stopped == WL_OK;
    if (unanswered && live->failure.text[0] != '\0')
        return wl_fail(err, WL_ERR_LINK, "%s", live->failure.text);
    if (unanswered && !live->status->simulated && live->profile->screen)
        return wl_fail(err, WL_ERR_LINK, "no editor had answered on %s yet", live->status->target);
    if (!has_results && stopped != WL_OK)
        return stopped;
    struct wl_error second;
    const enum wl_status printed =
        wl_console_print_summary(args, model, stopped == WL_OK ? err : &second);
    return stopped != WL_OK ? stopped : printed;
}

static enum wl_status open_and_watch(struct live *live, struct wl_console *console,
                                     const struct wl_args *args, struct wl_error *err)
{
    const char *baseline = wl_arg_text(args, "baseline");
    if (baseline != NULL && wl_baseline_load(&live->baseline, baseline, err) != WL_OK)
        return WL_ERR_FILE;
    const struct wl_run_setup setup = {args, console != NULL, {tap, live}, follow_relabelling};
    wl_signals_catch();
    enum wl_status status = wl_run_open(&setup, &live->run, err);
    if (status != WL_OK)
        return status;
    live->status = wl_run_status(live->run);
    live->profile = wl_run_profile(live->run);
    wl_tuning_start(&live->tuning, live->run, live->ui, args);
    status = watch(live, console, err);
    if (status == WL_OK) {
        status = finish(live, args, err);
        wl_run_tell_where_saved(live->run);
    }
    wl_run_free(live->run);
    return status;
}

enum wl_status wl_live_run(struct wl_console *console, struct wl_args *args, struct wl_error *err)
{
    struct live *live = calloc(1, sizeof *live);
    if (live == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    live->ui = console != NULL ? wl_console_ui(console) : NULL;
    live->screen = wl_board_screen_new(wl_arg_text(args, "size"));
    live->since_clear = wl_model_new();
    live->on_port = wl_arg_given(args, "port");
    live->log_path = wl_arg_text(args, "log-file");
    const time_t now = time(NULL);
    struct tm local;
    strftime(live->suggested_file, sizeof live->suggested_file, "wirelag-%Y%m%d-%H%M%S.csv",
             localtime_r(&now, &local));
    enum wl_status status = WL_ERR_FILE;
    if (live->screen != NULL && live->since_clear != NULL)
        status = open_and_watch(live, console, args, err);
    else
        wl_error_set(err, "out of memory");
    wl_model_free(live->baseline.model);
    wl_model_free(live->since_clear);
    wl_screen_free(live->screen);
    free(live);
    return status;
}

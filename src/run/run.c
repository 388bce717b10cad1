/* A run: joins the link and the measuring thread to all that events flow into, and passes commands
 * the other way. */
#include "wirelag/run.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "knob_command.h"
#include "knob_values.h"
#include "spark_port.h"
#include "wirelag/explain.h"
#include "wirelag/file.h"
#include "wirelag/model.h"
#include "wirelag/report.h"
#include "wirelag/text.h"

enum turn_step { TURN_NONE, TURN_RELEASING, TURN_RUNNING, TURN_SETTING };

struct turn {
    enum turn_step step;
    const struct wl_knob *knob;
    char value[WL_KNOB_VALUE_SIZE];
    struct wl_probe_command command;
    bool go_on;
    bool failed;
    char why[400]; /* from the measuring thread */
    struct wl_knob_command script;
};

struct wl_run {
    struct wl_run_setup setup;
    struct wl_settings settings;
    struct wl_run_status status;
    struct wl_link *link;
    struct wl_line line; /* as it is now; the link's own belongs to the measuring thread */
    struct wl_measure *measure;
    struct wl_explainer *explainer;
    struct wl_model *model;
    struct wl_recorder *recorder;
    struct wl_telemetry *telemetry;
    bool has_samples;
    bool stopped;
    struct wl_spark_port spark_port;

    struct wl_probe_status probe;
    uint32_t last_id;
    uint32_t block_id; /* of a block with a number of samples, until it is done */
    uint64_t reported_drops;

    struct turn turn;
    struct wl_knob_values knobs;
};

static int64_t elapsed_ns(const struct wl_run *run)
{
    return wl_now_ns() - run->settings.measure.start_ns;
}

static void deliver(void *context, const struct wl_event *event)
{
    struct wl_run *run = context;
    run->has_samples |= event->kind == WL_EVENT_SAMPLE || event->kind == WL_EVENT_PROFILER;
    run->status.holds_typed_keys |=
        event->kind == WL_EVENT_SAMPLE && event->sample.workload == WL_WORKLOAD_KEYS;
    wl_model_add(run->model, event);
    if (run->recorder != NULL)
        wl_recorder_event(run->recorder, event);
    if (run->telemetry != NULL)
        wl_telemetry_add(run->telemetry, event);
    if (run->setup.tap.emit != NULL)
        run->setup.tap.emit(run->setup.tap.context, event);
}

void wl_run_say(struct wl_run *run, enum wl_event_kind kind, const char *name, const char *format,
                ...)
{
    char text[600];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    const struct wl_event event = wl_event_text(kind, elapsed_ns(run), name, text);
    deliver(run, &event);
}

static void notice(struct wl_run *run, const char *text)
{
    wl_text_printable(run->status.notice, sizeof run->status.notice, text, strlen(text));
    run->status.notice_count++;
}

static uint32_t send_command(struct wl_run *run, struct wl_probe_command command)
{
    command.id = ++run->last_id;
    if (!run->stopped && !wl_measure_command(run->measure, &command))
        notice(run, "too many requests are waiting for the board; one was dropped");
    return command.id;
}

static void describe_target(struct wl_run *run)
{
    const struct wl_settings *settings = &run->settings;
    const struct wl_line *line = &run->line;
    const char *name = settings->simulated ? "simulated board" : settings->link.address;
    char *target = run->status.target;
    wl_text_printable(target, sizeof run->status.target - 32, name, strlen(name));
    if (line->baud != 0)
        wl_text_append(target, sizeof run->status.target, " %u %u%c%u", line->baud, line->data_bits,
                       line->parity, line->stop_bits);
}

static size_t index_of(const struct wl_run *run, const struct wl_knob *knob)
{
    return (size_t)(knob - run->settings.profile.knobs);
}

static void show_line(void *context, const char *line, size_t len)
{
    wl_run_say(context, WL_EVENT_LOG, "knob", "%.*s", (int)len, line);
}

const char *wl_run_knob_value(const struct wl_run *run, const struct wl_knob *knob)
{
    const char *value = run->knobs.of[index_of(run, knob)].now;
    return value[0] != '\0' ? value : NULL;
}

static void warn_of_lost_knobs(struct wl_run *run)
{
    if (run->turn.step == TURN_NONE && wl_knob_values_restart(&run->knobs))
        wl_run_say(run, WL_EVENT_WARNING, "knob",
                   "the board may have restarted during '%s' and lost what its knobs were set to; "
                   "that label may not hold for the keys after it",
                   run->status.block.label);
}

enum wl_status wl_run_turn(struct wl_run *run, const struct wl_knob *knob, const char *value,
                           bool go_on, struct wl_error *err)
{
    struct turn *turn = &run->turn;
    if (turn->step != TURN_NONE)
        return wl_fail(err, WL_ERR_USAGE, "%s is still being set", turn->knob->name);
    struct wl_probe_command command = {.kind = WL_COMMAND_KNOB, .refusal = knob->refusal};
    const enum wl_status status = wl_knob_keys(knob, value, &command.keys, err);
    if (status != WL_OK)
        return status;
    uint64_t baud = 0;
    if (knob->baud && wl_parse_u64(value, &baud))
        command.baud = (uint32_t)baud;

    turn->knob = knob;
    turn->command = command;
    turn->go_on = go_on;
    turn->failed = false;
    wl_text_copy(turn->value, sizeof turn->value, value);
    const bool runs = knob->run[0] != '\0';
    turn->step = runs ? TURN_RELEASING : TURN_SETTING;
    turn->command.id =
        send_command(run, runs ? (struct wl_probe_command){.kind = WL_COMMAND_RELEASE} : command);
    run->block_id = 0;
    run->status.busy = true;
    return WL_OK;
}

static void fail_turn(struct wl_run *run, const char *why)
{
    struct turn *turn = &run->turn;
    char text[sizeof run->status.notice];
    snprintf(text, sizeof text, "%s=%s failed: %.400s", turn->knob->name, turn->value, why);
    if (!turn->failed) {
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_KNOB), "%s", text);
        notice(run, text);
    }
    turn->failed = true;
}

/* Also after a failure: the port has to be taken back, and the editor found again. */
static void command_ended(struct wl_run *run, enum wl_status status, const struct wl_error *err)
{
    struct turn *turn = &run->turn;
    if (status != WL_OK) {
        fail_turn(run, err->text);
        turn->command = (struct wl_probe_command){.kind = WL_COMMAND_KNOB};
    } else {
        const uint32_t first_baud = wl_knob_values_reflash(&run->knobs);
        turn->command.baud = turn->command.baud != 0 ? turn->command.baud : first_baud;
    }
    turn->step = TURN_SETTING;
    turn->command.id = send_command(run, turn->command);
}

/* Starts on the next typed knob that new firmware forgot, so that one thing changes at a time. */
static bool retype_next(struct wl_run *run)
{
    const struct wl_profile *profile = &run->settings.profile;
    for (size_t i = 0; i < profile->knob_count; i++) {
        char value[WL_KNOB_VALUE_SIZE];
        struct wl_error err;
        memcpy(value, run->knobs.of[i].to_retype, sizeof value);
        run->knobs.of[i].to_retype[0] = '\0';
        if (value[0] != '\0' && run->knobs.of[i].now[0] == '\0' &&
            profile->knobs[i].run[0] == '\0' &&
            wl_run_turn(run, &profile->knobs[i], value, true, &err) == WL_OK)
            return true;
    }
    return false;
}

static void finish_turn(struct wl_run *run)
{
    struct turn *turn = &run->turn;
    char *value = run->knobs.of[index_of(run, turn->knob)].now;
    if (run->probe.done_badly) {
        /* Its command went well, so the board has the new firmware even if it does not answer. */
        if (!turn->failed && turn->knob->run[0] != '\0')
            memcpy(value, turn->value, sizeof turn->value);
        fail_turn(run, turn->why);
    } else if (!turn->failed) {
        memcpy(value, turn->value, sizeof turn->value);
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_KNOB), "%s=%s",
                   turn->knob->name, turn->value);
        if (turn->command.baud != 0)
            run->line.baud = turn->command.baud;
        describe_target(run);
    }
    turn->step = TURN_NONE;
    for (size_t i = 0; (turn->failed || !turn->go_on) && i < WL_PROFILE_MAX_KNOBS; i++)
        run->knobs.of[i].to_retype[0] = '\0';
    if (!turn->go_on)
        return;
    if (!turn->failed || strcmp(value, turn->value) == 0)
        wl_knob_values_label(&run->knobs, run->status.block.label);
    const struct wl_block block = run->status.block;
    struct wl_error err;
    if (!retype_next(run))
        wl_run_measure(run, &block, &err);
}

static void pump_knobs(struct wl_run *run)
{
    struct turn *turn = &run->turn;
    struct wl_error err;
    enum wl_status status = WL_OK;
    const bool done = run->probe.done_id == turn->command.id;
    if (turn->step == TURN_RELEASING && done) {
        turn->step = TURN_RUNNING;
        status = wl_knob_command_start(&turn->script, turn->knob->run, turn->value, &err);
        if (status != WL_OK)
            command_ended(run, status, &err);
    } else if (turn->step == TURN_RUNNING) {
        if (wl_knob_command_poll(&turn->script, &status, &err))
            command_ended(run, status, &err);
    } else if (turn->step == TURN_SETTING && done) {
        finish_turn(run);
    }
}

static void take_profiler_line(void *context, const char *line, size_t len)
{
    struct wl_run *run = context;
    struct wl_event event = wl_event_text(WL_EVENT_PROFILER, elapsed_ns(run), "", line);
    event.value_len = len;
    deliver(run, &event);
}

static void take_measured(void *context, const struct wl_event *event)
{
    struct wl_run *run = context;
    const enum wl_link_event what = wl_link_event_of(event);
    if (what == WL_LINK_EVENT_KNOB) {
        wl_text_copy(run->turn.why, sizeof run->turn.why, event->value);
        return;
    }
    if (what == WL_LINK_EVENT_REFUSED) {
        notice(run, event->value);
        return;
    }
    wl_explainer_add(run->explainer, event);
    if (what == WL_LINK_EVENT_DOWN || what == WL_LINK_EVENT_FAILED || what == WL_LINK_EVENT_GONE)
        wl_text_printable(run->status.problem, sizeof run->status.problem, event->value,
                          event->value_len);
    if (what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_HANDSHAKE)
        run->status.problem[0] = '\0';
    if (what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_RESET)
        warn_of_lost_knobs(run);
}

static enum wl_status open_recorder(struct wl_run *run, struct wl_error *err)
{
    const struct wl_args *args = run->setup.args;
    const struct wl_recorder_setup setup = {
        .path = wl_arg_text(args, "output"),
        .force = wl_arg_flag(args, "force"),
        .trace = wl_arg_flag(args, "trace"),
        .keep = run->setup.console,
    };
    return setup.path == NULL && !setup.keep ? WL_OK
                                             : wl_recorder_open(&setup, &run->recorder, err);
}

/* After the recorder has made its file, since only a file that exists shows its other names. */
static enum wl_status refuse_shared_log(const struct wl_args *args, struct wl_error *err)
{
    static const char *const others[] = {"output", "like", "keys"};
    const char *log = wl_arg_text(args, "log-file");
    for (size_t i = 0; i < WL_COUNT(others); i++)
        if (wl_same_file(log, wl_arg_text(args, others[i])))
            return wl_fail(err, WL_ERR_USAGE, "--%s and --log-file name the same file, %s",
                           others[i], log);
    return WL_OK;
}

static enum wl_status open_parts(struct wl_run *run, struct wl_error *err)
{
    const struct wl_args *args = run->setup.args;
    struct wl_probe_config *config = &run->settings.measure;
    enum wl_status status = wl_settings_read(args, &run->settings, err);
    /* Before the link is open, so that nothing from the board waits meanwhile. */
    const struct wl_phrase commit =
        status == WL_OK && !run->settings.simulated ? wl_checkout_commit() : (struct wl_phrase){""};
    /* The file first: opening a port can reset a board, and opening a command runs it. */
    if (status == WL_OK)
        status = open_recorder(run, err);
    if (status == WL_OK)
        status = refuse_shared_log(args, err);
    if (status == WL_OK)
        status = wl_spark_port_open(&run->spark_port, args, err);
    if (status == WL_OK)
        status = wl_settings_open_link(args, &run->settings, &run->link, err);
    if (status == WL_OK)
        status = wl_telemetry_from_args(args, &run->telemetry, err);
    if (status != WL_OK)
        return status;

    run->explainer =
        wl_explainer_new(config->columns, config->rows, run->model, (struct wl_sink){deliver, run});
    if (run->explainer == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    config->report_drawn = true;
    config->start_ns = wl_now_ns();
    config->outlives_failure = run->setup.console;
    config->report_bytes |= run->setup.console;
    if (run->setup.console && !wl_arg_typed(args, "reconnect"))
        config->reconnect_ns = WL_NEVER;
    run->line = run->link->info.line;
    run->status.simulated = run->settings.simulated;
    describe_target(run);
    wl_knob_values_init(&run->knobs, &run->settings, run->link);
    run->turn.script = (struct wl_knob_command){.show_line = show_line, .context = run};
    run->status.block = wl_run_first_block(run);
    wl_settings_emit(args, &run->settings, &run->link->info, (struct wl_sink){deliver, run});
    if (commit.text[0] != '\0')
        wl_run_say(run, WL_EVENT_META, WL_META_COMMIT, "%s", commit.text);
    wl_run_say(run, WL_EVENT_META, WL_META_COMPLETE, "no");
    return wl_measure_start(config, run->link, &run->measure, err);
}

enum wl_status wl_run_open(const struct wl_run_setup *setup, struct wl_run **opened,
                           struct wl_error *err)
{
    struct wl_run *run = calloc(1, sizeof *run);
    if (run == NULL || (run->model = wl_model_new()) == NULL) {
        free(run);
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    }
    run->setup = *setup;
    const enum wl_status status = open_parts(run, err);
    if (status != WL_OK) {
        wl_run_free(run);
        return status;
    }
    *opened = run;
    return WL_OK;
}

struct wl_block wl_run_first_block(const struct wl_run *run)
{
    struct wl_block block = run->settings.block;
    if (block.label[0] == '\0')
        wl_knob_values_label(&run->knobs, block.label);
    return block;
}

enum wl_status wl_run_measure(struct wl_run *run, const struct wl_block *block,
                              struct wl_error *err)
{
    const enum wl_status status = wl_probe_check(&run->settings.measure, block, err);
    if (status != WL_OK)
        return status;
    char label[WL_LABEL_SIZE];
    wl_knob_values_label(&run->knobs, label);
    if (strcmp(block->label, label) != 0 && strcmp(block->label, run->status.block.label) != 0) {
        /* A label of the user's stands for the board as it is now, knobs and all. */
        memcpy(run->knobs.own_label, block->label, sizeof run->knobs.own_label);
        for (size_t i = 0; run->setup.console && i < WL_PROFILE_MAX_KNOBS; i++)
            memcpy(run->knobs.of[i].first, run->knobs.of[i].now, WL_KNOB_VALUE_SIZE);
    }
    run->status.block = *block;
    if (run->turn.step != TURN_NONE) {
        run->turn.go_on = true;
        return WL_OK;
    }
    const uint32_t id =
        send_command(run, (struct wl_probe_command){.kind = WL_COMMAND_MEASURE, .block = *block});
    run->block_id = block->samples > 0 ? id : 0;
    run->status.busy = block->samples > 0;
    return WL_OK;
}

/* While a knob's command runs, the port is that command's. */
static void send_unless_turning(struct wl_run *run, enum wl_probe_command_kind kind)
{
    if (run->turn.step == TURN_NONE)
        send_command(run, (struct wl_probe_command){.kind = kind});
    else
        notice(run, "a knob is being set; try again when it is done");
}

void wl_run_pause(struct wl_run *run, bool paused)
{
    send_unless_turning(run, paused ? WL_COMMAND_PAUSE : WL_COMMAND_RESUME);
}

void wl_run_passthrough(struct wl_run *run, bool on)
{
    send_unless_turning(run, on ? WL_COMMAND_PASSTHROUGH : WL_COMMAND_RESUME);
}

void wl_run_release(struct wl_run *run, bool released)
{
    send_unless_turning(run, released ? WL_COMMAND_RELEASE : WL_COMMAND_RESUME);
}

void wl_run_reset_board(struct wl_run *run)
{
    send_unless_turning(run, WL_COMMAND_RESET);
}

void wl_run_type(struct wl_run *run, const uint8_t *bytes, size_t len)
{
    for (size_t at = 0; at < len; at += WL_KEYS_MAX_BYTES) {
        struct wl_probe_command command = {.kind = WL_COMMAND_TYPE};
        command.keys.len = len - at < WL_KEYS_MAX_BYTES ? len - at : WL_KEYS_MAX_BYTES;
        memcpy(command.keys.bytes, bytes + at, command.keys.len);
        wl_keys_follow_cursor_mode(command.keys.bytes, command.keys.len);
        send_command(run, command);
    }
}

void wl_run_pump(struct wl_run *run)
{
    struct wl_run_status *status = &run->status;
    if (!run->stopped) {
        run->probe = wl_measure_drain(run->measure, (struct wl_sink){take_measured, run});
        status->dropped_events = wl_measure_dropped(run->measure);
        status->elapsed_ns = elapsed_ns(run);
        const char *gone = wl_spark_port_pump(&run->spark_port, take_profiler_line, run);
        if (gone != NULL)
            wl_run_say(run, WL_EVENT_WARNING, "spark-port", "--spark-port went away: %s", gone);
        if (run->telemetry != NULL)
            wl_telemetry_tick(run->telemetry, status->elapsed_ns, wl_unix_ns());
        pump_knobs(run);
    }
    if (status->dropped_events > run->reported_drops)
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_OVERFLOW),
                   "%" PRIu64 " events were dropped because the host could not keep up",
                   status->dropped_events);
    run->reported_drops = status->dropped_events;
    if (run->recorder != NULL)
        wl_recorder_tick(run->recorder);

    if (run->probe.done_id == run->block_id)
        run->block_id = 0;
    const bool turning = run->turn.step != TURN_NONE;
    const bool over = run->probe.phase == WL_PHASE_STOPPED;
    status->phase = turning && !over ? WL_PHASE_KNOB : run->probe.phase;
    status->busy = !over && (turning || run->block_id != 0);
}

const struct wl_run_status *wl_run_status(const struct wl_run *run)
{
    return &run->status;
}

const struct wl_profile *wl_run_profile(const struct wl_run *run)
{
    return &run->settings.profile;
}

struct wl_model *wl_run_model(struct wl_run *run)
{
    return run->model;
}

struct wl_recorder *wl_run_recorder(struct wl_run *run)
{
    return run->recorder;
}

struct wl_telemetry *wl_run_telemetry(struct wl_run *run)
{
    return run->telemetry;
}

static void stop_measuring(struct wl_run *run)
{
    wl_knob_command_end(&run->turn.script);
    run->turn.step = TURN_NONE;
    /* One more signal means that the user will not wait for the editor to be tidied. */
    const int signals = wl_signals_count();
    for (wl_run_pump(run); run->probe.phase != WL_PHASE_STOPPED; wl_run_pump(run)) {
        wl_measure_stop(run->measure, wl_signals_count() > signals);
        wl_poll_until(NULL, 0, wl_now_ns() + 10 * WL_MS);
    }
    run->stopped = true;
    wl_explainer_tell_of_damage(run->explainer);
    wl_measure_free(run->measure);
    wl_link_close(run->link);
    run->measure = NULL;
    run->link = NULL;
    if (run->telemetry != NULL)
        wl_telemetry_finish(run->telemetry, elapsed_ns(run), wl_unix_ns());
}

enum wl_status wl_run_stop(struct wl_run *run, bool finished, struct wl_error *err)
{
    stop_measuring(run);
    if (finished && !run->probe.gave_up)
        wl_run_say(run, WL_EVENT_META, WL_META_COMPLETE, "yes");
    enum wl_status status = WL_OK;
    if (run->recorder != NULL && run->has_samples)
        status = wl_recorder_close(run->recorder, err);
    const char *path = run->recorder != NULL ? wl_recorder_status(run->recorder)->path : "";
    if (run->status.holds_typed_keys && path[0] != '\0')
        wl_say("%s holds " WL_TYPED_KEYS, path);
    if (status == WL_OK && run->probe.gave_up)
        status = wl_fail(err, WL_ERR_LINK, "%s", run->status.problem);
    return status;
}

void wl_run_free(struct wl_run *run)
{
    if (run == NULL)
        return;
    wl_knob_command_end(&run->turn.script);
    wl_measure_free(run->measure);
    wl_link_close(run->link);
    wl_link_close(run->spark_port.link);
    wl_telemetry_free(run->telemetry);
    if (run->recorder != NULL)
        wl_recorder_abandon(run->recorder);
    wl_explainer_free(run->explainer);
    wl_model_free(run->model);
    free(run);
}

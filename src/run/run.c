/* A run: joins the link and the measuring thread to all that events flow into, and passes commands
 * the other way. */
#include "wirelag/run/run.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "knobs.h"
#include "privacy.h"
#include "segmenter.h"
#include "spark_port.h"
#include "wirelag/base/file.h"
#include "wirelag/base/text.h"
#include "wirelag/explain/explain.h"
#include "wirelag/model/model.h"
#include "wirelag/report/report.h"

#define CLEAN_EXIT "the command exited with status 0" /* as the link says it */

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
    struct wl_privacy privacy;
    uint64_t own_keys;        /* samples of the `keys` workload */
    uint64_t keys_until_exit; /* see wl_run_allow_exit_after; 0 if no exit is allowed */
    bool exited_as_asked;
    struct wl_spark_port spark_port;

    struct wl_probe_status probe;
    uint32_t last_id;
    uint32_t block_id; /* of a block with a number of samples, until it is done */
    uint64_t reported_drops;
    struct wl_knobs knobs;
    struct wl_segmenter segmenter;
    bool reset_asked;
};

static int64_t elapsed_ns(const struct wl_run *run)
{
    return wl_now_ns() - run->settings.measure.start_ns;
}

static void deliver(void *context, const struct wl_event *event)
{
    struct wl_run *run = context;
    run->has_samples |= event->kind == WL_EVENT_SAMPLE || event->kind == WL_EVENT_PROFILER;
    run->own_keys += event->kind == WL_EVENT_SAMPLE && event->sample.workload == WL_WORKLOAD_KEYS;
    if (event->kind == WL_EVENT_MARK && run->setup.console)
        wl_text_copy(run->status.block.label, WL_LABEL_SIZE, event->segment);
    wl_model_add(run->model, event);
    if (run->recorder != NULL)
        wl_privacy_record(&run->privacy, run->recorder, event);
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

static void take_explained(void *context, const struct wl_event *event)
{
    wl_segmenter_add(&((struct wl_run *)context)->segmenter, event);
}

struct refill {
    struct wl_model *model;
    bool emptied;
};

static void refill_model(void *context, const struct wl_event *event)
{
    struct refill *refill = context;
    if (!refill->emptied)
        wl_model_reset(refill->model);
    refill->emptied = true;
    wl_model_add(refill->model, event);
}

/* The model is read back from the edited session, so that the two cannot disagree. */
static enum wl_status relabel(void *context, const struct wl_relabel *edit, struct wl_error *err)
{
    struct wl_run *run = context;
    struct refill refill = {.model = run->model};
    if (wl_recorder_relabel(run->recorder, edit, err) != WL_OK ||
        wl_recorder_play(run->recorder, (struct wl_sink){refill_model, &refill}, err) != WL_OK)
        return WL_ERR_FILE;
    char *const labels[] = {run->status.block.label, run->knobs.plain_label};
    for (size_t i = 0; i < WL_COUNT(labels) && edit->to != NULL && edit->since_ns == 0; i++)
        if (strcmp(labels[i], edit->from) == 0)
            wl_text_copy(labels[i], WL_LABEL_SIZE, edit->to);
    if (run->setup.relabelled != NULL)
        run->setup.relabelled(run->setup.tap.context, edit);
    return WL_OK;
}

enum wl_status wl_run_rename(struct wl_run *run, const char *from, const char *to,
                             struct wl_error *err)
{
    return wl_segmenter_rename(&run->segmenter, from, to, err);
}

static struct wl_phrase commit_now(void *context)
{
    const struct wl_run *run = context;
    return run->settings.simulated ? (struct wl_phrase){""} : wl_checkout_commit();
}

static void notice(struct wl_run *run, const char *text)
{
    wl_text_printable(run->status.notice, sizeof run->status.notice, text, strlen(text));
    run->status.command_failed = false;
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

static bool is_turning(const struct wl_run *run)
{
    return run->knobs.turn.step != WL_TURN_NONE;
}

static void show_line(void *context, const char *line, size_t len)
{
    wl_run_say(context, WL_EVENT_LOG, "knob", "%.*s", (int)len, line);
}

const char *wl_run_knob_value(const struct wl_run *run, const struct wl_knob *knob)
{
    const char *value = run->knobs.of[knob - run->settings.profile.knobs].now;
    return value[0] != '\0' ? value : NULL;
}

static void warn_of_lost_knobs(struct wl_run *run)
{
    /* The console starts a segment instead. */
    if (!is_turning(run) && wl_knobs_restart(&run->knobs) && !run->setup.console)
        wl_run_say(run, WL_EVENT_WARNING, "knob",
                   "the board may have restarted during '%s' and lost what its knobs were set to; "
                   "that label may not hold for the keys after it",
                   run->status.block.label);
}

static void send_for_turn(struct wl_run *run)
{
    struct wl_turn *turn = &run->knobs.turn;
    const struct wl_probe_command release = {.kind = WL_COMMAND_RELEASE};
    turn->sent_id = send_command(run, turn->step == WL_TURN_RELEASING ? release : turn->command);
    run->block_id = 0;
    run->status.busy = true;
}

enum wl_status wl_run_turn(struct wl_run *run, const struct wl_knob *knob, const char *value,
                           bool go_on, struct wl_error *err)
{
    const enum wl_status status = wl_knobs_turn(&run->knobs, knob, value, go_on, err);
    if (status != WL_OK)
        return status;
    /* The same value on another build must not get the same label. */
    const struct wl_phrase build = wl_segmenter_build_name(&run->segmenter);
    const bool has_segment = run->segmenter.upset != WL_UPSET_FIRMWARE;
    if (run->setup.console && build.text[0] != '\0')
        wl_knobs_start_from(&run->knobs, build.text,
                            has_segment ? run->status.block.label : build.text);
    send_for_turn(run);
    return WL_OK;
}

const char *wl_run_flash_command(const struct wl_run *run)
{
    return run->settings.flash.run[0] != '\0' ? run->settings.flash.run : NULL;
}

enum wl_status wl_run_set_flash_command(struct wl_run *run, const char *command,
                                        struct wl_error *err)
{
    return wl_knob_set_run(&run->settings.flash, command, err);
}

const struct wl_knob *wl_run_flash_knob(const struct wl_run *run)
{
    return wl_knobs_flashed_one(&run->knobs);
}

enum wl_status wl_run_flash(struct wl_run *run, struct wl_error *err)
{
    const enum wl_status status = wl_knobs_flash(&run->knobs, err);
    if (status == WL_OK)
        send_for_turn(run);
    return status;
}

enum wl_status wl_run_add_knob(struct wl_run *run, const struct wl_knob *knob, struct wl_error *err)
{
    return wl_profile_put_knob(&run->settings.profile, knob, err);
}

static void end_turn(struct wl_run *run)
{
    const struct wl_turn *turn = &run->knobs.turn;
    if (turn->failure[0] == '\0') {
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_KNOB), "%s%s%s",
                   turn->knob->name, turn->value[0] != '\0' ? "=" : "", turn->value);
        if (turn->command.baud != 0)
            run->line.baud = turn->command.baud;
        describe_target(run);
    }
    if (!turn->go_on)
        return;
    const char *value = turn->keeps_label ? NULL : wl_run_knob_value(run, turn->knob);
    if (value != NULL && strcmp(value, turn->value) == 0)
        wl_knobs_label(&run->knobs, run->status.block.label);
    const struct wl_block block = run->status.block;
    struct wl_error err;
    /* Forgotten knobs come first, so that one thing changes at a time. */
    if (wl_knobs_retype(&run->knobs))
        send_for_turn(run);
    else
        wl_run_measure(run, &block, &err);
}

static void pump_knobs(struct wl_run *run)
{
    const char *failure = run->knobs.turn.failure;
    const bool had_failed = failure[0] != '\0';
    const bool was_running = run->knobs.turn.step == WL_TURN_RUNNING;
    if (!wl_knobs_advance(&run->knobs, &run->probe))
        return;
    if (!had_failed && failure[0] != '\0') {
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_KNOB), "%s", failure);
        notice(run, failure);
        run->status.command_failed = was_running;
    } else if (was_running) {
        wl_segmenter_upset(&run->segmenter, WL_UPSET_FIRMWARE, elapsed_ns(run));
    }
    if (is_turning(run))
        send_for_turn(run);
    else
        end_turn(run);
}

static void take_profiler_line(void *context, const char *line, size_t len)
{
    struct wl_run *run = context;
    struct wl_event event = wl_event_text(WL_EVENT_PROFILER, elapsed_ns(run), "", line);
    event.value_len = len;
    deliver(run, &event);
}

void wl_run_allow_exit_after(struct wl_run *run, uint64_t keys)
{
    run->keys_until_exit = keys;
}

static bool is_exit_as_asked(const struct wl_run *run, const struct wl_event *event)
{
    const bool all_sent = run->keys_until_exit > 0 && run->own_keys >= run->keys_until_exit;
    return all_sent && wl_link_event_of(event) == WL_LINK_EVENT_DOWN &&
           strcmp(event->value, CLEAN_EXIT) == 0;
}

static bool is_evidence_of_failure(const struct wl_event *event)
{
    return event->kind == WL_EVENT_LOG && (strcmp(event->name, WL_LOG_LAST_SCREEN) == 0 ||
                                           strcmp(event->name, WL_LOG_LAST_OUTPUT) == 0);
}

static void take_measured(void *context, const struct wl_event *event)
{
    struct wl_run *run = context;
    const enum wl_link_event what = wl_link_event_of(event);
    if (what == WL_LINK_EVENT_KNOB) {
        wl_text_copy(run->knobs.turn.why, sizeof run->knobs.turn.why, event->value);
        return;
    }
    if (what == WL_LINK_EVENT_REFUSED) {
        run->reset_asked = false;
        notice(run, event->value);
        return;
    }
    if (is_exit_as_asked(run, event)) {
        run->exited_as_asked = true;
        wl_run_say(run, WL_EVENT_LOG, "keys", "after the last key, %s", event->value);
        return;
    }
    if (run->exited_as_asked && (what == WL_LINK_EVENT_GONE || is_evidence_of_failure(event)))
        return;
    if (what == WL_LINK_EVENT_RELEASED && !is_turning(run))
        wl_segmenter_upset(&run->segmenter, WL_UPSET_FIRMWARE, event->time_ns);
    if (what == WL_LINK_EVENT_RESET && run->reset_asked)
        wl_segmenter_upset(&run->segmenter, WL_UPSET_HARMLESS, event->time_ns);
    run->reset_asked &= what != WL_LINK_EVENT_RESET;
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
        .store = run->setup.console && !run->settings.simulated,
    };
    /* Without the console, keys come only from a file that has them already. */
    run->status.keeps_keys = !run->setup.console || setup.trace || wl_arg_flag(args, "keep-keys");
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
    const struct wl_phrase commit = status == WL_OK ? commit_now(run) : (struct wl_phrase){""};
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

    run->explainer = wl_explainer_new(config->columns, config->rows, run->model,
                                      (struct wl_sink){take_explained, run});
    if (run->explainer == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    config->start_ns = wl_now_ns();
    config->outlives_failure = run->setup.console;
    config->report_bytes |= run->setup.console;
    if (run->setup.console && !wl_arg_typed(args, "reconnect"))
        config->reconnect_ns = WL_NEVER;
    run->line = run->link->info.line;
    run->status.simulated = run->settings.simulated;
    describe_target(run);
    wl_knobs_init(&run->knobs, &run->settings, run->link);
    run->knobs.script = (struct wl_knob_command){.show_line = show_line, .context = run};
    run->status.block = wl_run_first_block(run);
    if (run->setup.console && !run->settings.simulated)
        memcpy(run->knobs.plain_label, run->status.block.label, WL_LABEL_SIZE);
    wl_settings_emit(args, &run->settings, &run->link->info, (struct wl_sink){deliver, run});
    if (commit.text[0] != '\0')
        wl_run_say(run, WL_EVENT_META, WL_META_COMMIT, "%s", commit.text);
    if (!config->jitter)
        wl_run_say(run, WL_EVENT_WARNING, "no-jitter",
                   "under --no-jitter, keys can lock onto one phase of a frame cap; times and "
                   "verdicts then hold for that phase alone");
    wl_run_say(run, WL_EVENT_META, WL_META_COMPLETE, "no");
    const struct wl_segmenter_io io = {run, deliver, run->setup.console ? relabel : NULL,
                                       commit_now};
    wl_segmenter_init(&run->segmenter, io, run->model, wl_unix_ns() - elapsed_ns(run));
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
        wl_knobs_label(&run->knobs, block.label);
    return block;
}

enum wl_status wl_run_measure(struct wl_run *run, const struct wl_block *block,
                              struct wl_error *err)
{
    const enum wl_status status = wl_probe_check(&run->settings.measure, block, err);
    if (status != WL_OK)
        return status;
    char label[WL_LABEL_SIZE];
    wl_knobs_label(&run->knobs, label);
    const bool is_users =
        strcmp(block->label, label) != 0 && strcmp(block->label, run->status.block.label) != 0;
    if (is_users && run->setup.console)
        wl_knobs_start_from(&run->knobs, block->label, block->label);
    else if (is_users)
        memcpy(run->knobs.own_label, block->label, sizeof run->knobs.own_label);
    run->status.block = *block;
    if (is_turning(run)) {
        run->knobs.turn.go_on = true;
        return WL_OK;
    }
    const bool unnamed = !is_users && run->settings.block.label[0] == '\0' &&
                         strcmp(block->label, WL_DEFAULT_LABEL) == 0;
    wl_segmenter_begin(&run->segmenter, block->label, unnamed, elapsed_ns(run));
    const uint32_t id =
        send_command(run, (struct wl_probe_command){.kind = WL_COMMAND_MEASURE, .block = *block});
    run->block_id = block->samples > 0 ? id : 0;
    run->status.busy = block->samples > 0;
    return WL_OK;
}

void wl_run_request(struct wl_run *run, enum wl_probe_command_kind kind)
{
    if (is_turning(run)) { /* its command may have the port */
        notice(run, "a knob is being set; try again when it is done");
        return;
    }
    run->reset_asked |= kind == WL_COMMAND_RESET;
    send_command(run, (struct wl_probe_command){.kind = kind});
}

void wl_run_type(struct wl_run *run, const uint8_t *bytes, size_t len)
{
    if (!run->status.keeps_keys)
        wl_privacy_note_keys(&run->privacy);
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
        wl_segmenter_review(&run->segmenter);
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
    const bool over = run->probe.phase == WL_PHASE_STOPPED;
    status->phase = is_turning(run) && !over ? WL_PHASE_KNOB : run->probe.phase;
    status->flashing = is_turning(run) && run->knobs.turn.knob->run[0] != '\0';
    status->busy = !over && (is_turning(run) || run->block_id != 0);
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
    wl_knob_command_end(&run->knobs.script);
    run->knobs.turn.step = WL_TURN_NONE;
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

void wl_run_tell_where_saved(const struct wl_run *run)
{
    if (run->recorder == NULL || !run->has_samples)
        return;
    const struct wl_recorder_status *files = wl_recorder_status(run->recorder);
    const char *path = files->path[0] != '\0' ? files->path : files->stored;
    if (path[0] == '\0' && files->problem[0] != '\0')
        wl_say("warning: %s; %" PRIu64 " of %" PRIu64 " samples are not saved", files->problem,
               files->unsaved_samples, files->samples);
    else if (path[0] != '\0' && run->own_keys > 0 && run->status.keeps_keys)
        wl_say("%s holds " WL_TYPED_KEYS, path);
    else if (path[0] != '\0' && path == files->stored)
        wl_say("saved as %s", path);
}

enum wl_status wl_run_stop(struct wl_run *run, bool finished, struct wl_error *err)
{
    stop_measuring(run);
    const bool gave_up = run->probe.gave_up && !run->exited_as_asked;
    if (finished && !gave_up)
        wl_run_say(run, WL_EVENT_META, WL_META_COMPLETE, "yes");
    enum wl_status status = WL_OK;
    if (run->recorder != NULL && run->has_samples)
        status = wl_recorder_close(run->recorder, err);
    if (status == WL_OK && gave_up)
        status = wl_fail(err, WL_ERR_LINK, "%s", run->status.problem);
    return status;
}

void wl_run_free(struct wl_run *run)
{
    if (run == NULL)
        return;
    wl_knob_command_end(&run->knobs.script);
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

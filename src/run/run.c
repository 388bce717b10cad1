#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"
#include "wirelag/model.h"
#include "wirelag/options.h"
#include "wirelag/session.h"
#include "wirelag/signals.h"
#include "wirelag/text.h"

int64_t wl_run_elapsed_ns(const struct wl_run *run)
{
    return wl_now_ns() - run->settings.measure.start_ns;
}

void wl_run_deliver(void *context, const struct wl_event *event)
{
    struct wl_run *run = context;
    run->has_samples |= event->kind == WL_EVENT_SAMPLE || event->kind == WL_EVENT_PROFILER;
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
    const struct wl_event event = wl_event_text(kind, wl_run_elapsed_ns(run), name, text);
    wl_run_deliver(run, &event);
}

void wl_run_notice(struct wl_run *run, const char *text)
{
    wl_text_printable(run->status.notice, sizeof run->status.notice, text, strlen(text));
    run->status.notice_count++;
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
        wl_run_notice(run, event->value);
        return;
    }
    wl_run_deliver(run, event);
    if (what == WL_LINK_EVENT_DOWN || what == WL_LINK_EVENT_FAILED || what == WL_LINK_EVENT_GONE)
        wl_text_printable(run->status.problem, sizeof run->status.problem, event->value,
                          event->value_len);
    if (what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_HANDSHAKE)
        run->status.problem[0] = '\0';
    if (what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_RESET)
        wl_run_knobs_after_reset(run);
}

void wl_run_describe_target(struct wl_run *run)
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

static enum wl_status open_parts(struct wl_run *run, struct wl_error *err)
{
    const struct wl_args *args = run->setup.args;
    struct wl_probe_config *config = &run->settings.measure;
    enum wl_status status = wl_settings_read(args, &run->settings, err);
    /* The file first: opening a port can reset a board, and opening a command runs it. */
    if (status == WL_OK)
        status = open_recorder(run, err);
    if (status == WL_OK)
        status = wl_run_spark_open(run, err);
    if (status == WL_OK)
        status = wl_settings_open_link(args, &run->settings, &run->link, err);
    if (status == WL_OK)
        status = wl_telemetry_from_args(args, &run->telemetry, err);
    if (status != WL_OK)
        return status;

    config->start_ns = wl_now_ns();
    config->outlives_failure = run->setup.console;
    config->report_bytes |= run->setup.console;
    if (run->setup.console && !wl_arg_typed(args, "reconnect"))
        config->reconnect_ns = WL_NEVER;
    run->line = run->link->info.line;
    run->status.simulated = run->settings.simulated;
    wl_run_describe_target(run);
    wl_run_knobs_init(run);
    run->status.block = wl_run_first_block(run);
    wl_settings_emit(args, &run->settings, &run->link->info, (struct wl_sink){wl_run_deliver, run});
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
        wl_run_label(run, block.label);
    return block;
}

uint32_t wl_run_order(struct wl_run *run, struct wl_probe_command order)
{
    order.id = ++run->last_id;
    if (!run->stopped && !wl_measure_command(run->measure, &order))
        wl_run_notice(run, "too many requests are waiting for the board; one was dropped");
    return order.id;
}

enum wl_status wl_run_measure(struct wl_run *run, const struct wl_block *block,
                              struct wl_error *err)
{
    const enum wl_status status = wl_probe_check(&run->settings.measure, block, err);
    if (status != WL_OK)
        return status;
    char label[WL_LABEL_SIZE];
    wl_run_label(run, label);
    if (strcmp(block->label, label) != 0 && strcmp(block->label, run->status.block.label) != 0) {
        /* A label of the user's stands for the board as it is now, knobs and all. */
        memcpy(run->own_label, block->label, sizeof run->own_label);
        if (run->setup.console)
            memcpy(run->first_values, run->values, sizeof run->values);
    }
    run->status.block = *block;
    if (run->turn.step != WL_TURN_NONE) {
        run->turn.go_on = true;
        return WL_OK;
    }
    const uint32_t id =
        wl_run_order(run, (struct wl_probe_command){.kind = WL_COMMAND_MEASURE, .block = *block});
    run->block_id = block->samples > 0 ? id : 0;
    run->status.busy = block->samples > 0;
    return WL_OK;
}

/* While a knob's command runs, the port is that command's. */
static void order_simply(struct wl_run *run, enum wl_probe_command_kind kind)
{
    if (run->turn.step == WL_TURN_NONE)
        wl_run_order(run, (struct wl_probe_command){.kind = kind});
    else
        wl_run_notice(run, "a knob is being set; try again when it is done");
}

void wl_run_pause(struct wl_run *run, bool paused)
{
    order_simply(run, paused ? WL_COMMAND_PAUSE : WL_COMMAND_RESUME);
}

void wl_run_passthrough(struct wl_run *run, bool on)
{
    order_simply(run, on ? WL_COMMAND_PASSTHROUGH : WL_COMMAND_RESUME);
}

void wl_run_release(struct wl_run *run, bool released)
{
    order_simply(run, released ? WL_COMMAND_RELEASE : WL_COMMAND_RESUME);
}

void wl_run_reset_board(struct wl_run *run)
{
    order_simply(run, WL_COMMAND_RESET);
}

void wl_run_type(struct wl_run *run, const uint8_t *bytes, size_t len)
{
    for (size_t at = 0; at < len; at += WL_KEYS_MAX_BYTES) {
        struct wl_probe_command order = {.kind = WL_COMMAND_TYPE};
        order.keys.len = len - at < WL_KEYS_MAX_BYTES ? len - at : WL_KEYS_MAX_BYTES;
        memcpy(order.keys.bytes, bytes + at, order.keys.len);
        wl_run_order(run, order);
    }
}

void wl_run_pump(struct wl_run *run)
{
    struct wl_run_status *status = &run->status;
    if (!run->stopped) {
        run->gauges = wl_measure_drain(run->measure, (struct wl_sink){take_measured, run});
        status->dropped_events = wl_measure_dropped(run->measure);
        status->elapsed_ns = wl_run_elapsed_ns(run);
        if (run->spark_link != NULL)
            wl_run_spark_pump(run);
        if (run->telemetry != NULL)
            wl_telemetry_tick(run->telemetry, status->elapsed_ns, wl_unix_ns());
        wl_run_knobs_pump(run);
    }
    if (status->dropped_events > run->reported_drops)
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_OVERFLOW),
                   "%" PRIu64 " events were dropped because the host could not keep up",
                   status->dropped_events);
    run->reported_drops = status->dropped_events;
    if (run->recorder != NULL)
        wl_recorder_tick(run->recorder);

    if (run->gauges.done_id == run->block_id)
        run->block_id = 0;
    const bool turning = run->turn.step != WL_TURN_NONE;
    const bool over = run->gauges.phase == WL_PHASE_STOPPED;
    status->phase = turning && !over ? WL_PHASE_KNOB : run->gauges.phase;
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
    wl_knob_command_end(&run->turn.command);
    run->turn.step = WL_TURN_NONE;
    /* One more signal means that the user will not wait for the editor to be tidied. */
    const int signals = wl_signals_count();
    for (wl_run_pump(run); run->gauges.phase != WL_PHASE_STOPPED; wl_run_pump(run)) {
        wl_measure_stop(run->measure, wl_signals_count() > signals);
        wl_poll_until(NULL, 0, wl_now_ns() + 10 * WL_MS);
    }
    run->stopped = true;
    wl_measure_free(run->measure);
    wl_link_close(run->link);
    run->measure = NULL;
    run->link = NULL;
    if (run->telemetry != NULL)
        wl_telemetry_finish(run->telemetry, wl_run_elapsed_ns(run), wl_unix_ns());
}

enum wl_status wl_run_stop(struct wl_run *run, struct wl_error *err)
{
    if (!run->stopped)
        stop_measuring(run);
    enum wl_status status = WL_OK;
    if (run->recorder != NULL && run->has_samples)
        status = wl_recorder_close(run->recorder, err);
    if (status == WL_OK && run->gauges.gave_up)
        status = wl_fail(err, WL_ERR_LINK, "%s", run->status.problem);
    return status;
}

void wl_run_free(struct wl_run *run)
{
    if (run == NULL)
        return;
    wl_knob_command_end(&run->turn.command);
    wl_measure_free(run->measure);
    wl_link_close(run->link);
    wl_link_close(run->spark_link);
    wl_telemetry_free(run->telemetry);
    if (run->recorder != NULL)
        wl_recorder_abandon(run->recorder);
    wl_model_free(run->model);
    free(run);
}

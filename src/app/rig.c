#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rig_state.h"
#include "signals.h"
#include "telemetry_options.h"
#include "wirelag/model.h"
#include "wirelag/session.h"
#include "wirelag/text.h"

int64_t wl_rig_elapsed_ns(const struct wl_rig *rig)
{
    return wl_now_ns() - rig->settings.measure.start_ns;
}

void wl_rig_deliver(void *context, const struct wl_event *event)
{
    struct wl_rig *rig = context;
    rig->has_samples |= event->kind == WL_EVENT_SAMPLE || event->kind == WL_EVENT_PROFILER;
    wl_model_add(rig->model, event);
    if (rig->recorder != NULL)
        wl_recorder_event(rig->recorder, event);
    if (rig->telemetry != NULL)
        wl_telemetry_add(rig->telemetry, event);
    if (rig->setup.tap.emit != NULL)
        rig->setup.tap.emit(rig->setup.tap.context, event);
}

void wl_rig_say(struct wl_rig *rig, enum wl_event_kind kind, const char *name, const char *format,
                ...)
{
    char text[600];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    const struct wl_event event = wl_event_text(kind, wl_rig_elapsed_ns(rig), name, text);
    wl_rig_deliver(rig, &event);
}

void wl_rig_notice(struct wl_rig *rig, const char *text)
{
    wl_text_printable(rig->status.notice, sizeof rig->status.notice, text, strlen(text));
    rig->status.notice_count++;
}

static void take_measured(void *context, const struct wl_event *event)
{
    struct wl_rig *rig = context;
    const enum wl_link_event what = wl_link_event_of(event);
    if (what == WL_LINK_EVENT_KNOB) {
        wl_text_copy(rig->turn.why, sizeof rig->turn.why, event->value);
        return;
    }
    if (what == WL_LINK_EVENT_REFUSED) {
        wl_rig_notice(rig, event->value);
        return;
    }
    wl_rig_deliver(rig, event);
    if (what == WL_LINK_EVENT_DOWN || what == WL_LINK_EVENT_FAILED || what == WL_LINK_EVENT_GONE)
        wl_text_printable(rig->status.problem, sizeof rig->status.problem, event->value,
                          event->value_len);
    if (what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_HANDSHAKE)
        rig->status.problem[0] = '\0';
    if (what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_RESET)
        wl_rig_knobs_after_reset(rig);
}

void wl_rig_describe_target(struct wl_rig *rig)
{
    const struct wl_settings *settings = &rig->settings;
    const struct wl_line *line = &rig->line;
    const char *name = settings->simulated ? "simulated board" : settings->link.address;
    char *target = rig->status.target;
    wl_text_printable(target, sizeof rig->status.target - 32, name, strlen(name));
    if (line->baud != 0)
        wl_text_append(target, sizeof rig->status.target, " %u %u%c%u", line->baud, line->data_bits,
                       line->parity, line->stop_bits);
}

static enum wl_status open_recorder(struct wl_rig *rig, struct wl_error *err)
{
    const struct wl_args *args = rig->setup.args;
    const struct wl_recorder_setup setup = {
        .path = wl_arg_text(args, "output"),
        .force = wl_arg_flag(args, "force"),
        .trace = wl_arg_flag(args, "trace"),
        .keep = rig->setup.console,
    };
    return setup.path == NULL && !setup.keep ? WL_OK
                                             : wl_recorder_open(&setup, &rig->recorder, err);
}

static enum wl_status open_parts(struct wl_rig *rig, struct wl_error *err)
{
    const struct wl_args *args = rig->setup.args;
    struct wl_probe_config *config = &rig->settings.measure;
    enum wl_status status = wl_settings_read(args, &rig->settings, err);
    /* The file first: opening a port can reset a board, and opening a command runs it. */
    if (status == WL_OK)
        status = open_recorder(rig, err);
    if (status == WL_OK)
        status = wl_rig_spark_open(rig, err);
    if (status == WL_OK)
        status = wl_settings_open_link(args, &rig->settings, &rig->link, err);
    if (status == WL_OK)
        status = wl_telemetry_from_args(args, &rig->telemetry, err);
    if (status != WL_OK)
        return status;

    config->start_ns = wl_now_ns();
    config->outlives_failure = rig->setup.console;
    config->report_bytes |= rig->setup.console;
    if (rig->setup.console && !wl_arg_typed(args, "reconnect"))
        config->reconnect_ns = WL_NEVER;
    rig->line = rig->link->info.line;
    rig->status.simulated = rig->settings.simulated;
    wl_rig_describe_target(rig);
    wl_rig_knobs_init(rig);
    rig->status.block = wl_rig_first_block(rig);
    wl_settings_emit(args, &rig->settings, &rig->link->info, (struct wl_sink){wl_rig_deliver, rig});
    return wl_measure_start(config, rig->link, &rig->measure, err);
}

enum wl_status wl_rig_open(const struct wl_rig_setup *setup, struct wl_rig **opened,
                           struct wl_error *err)
{
    struct wl_rig *rig = calloc(1, sizeof *rig);
    if (rig == NULL || (rig->model = wl_model_new()) == NULL) {
        free(rig);
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    }
    rig->setup = *setup;
    const enum wl_status status = open_parts(rig, err);
    if (status != WL_OK) {
        wl_rig_free(rig);
        return status;
    }
    *opened = rig;
    return WL_OK;
}

struct wl_block wl_rig_first_block(const struct wl_rig *rig)
{
    struct wl_block block = rig->settings.block;
    if (block.label[0] == '\0')
        wl_rig_label(rig, block.label);
    return block;
}

uint32_t wl_rig_order(struct wl_rig *rig, struct wl_probe_command order)
{
    order.id = ++rig->last_id;
    if (!rig->stopped && !wl_measure_command(rig->measure, &order))
        wl_rig_notice(rig, "too many requests are waiting for the board; one was dropped");
    return order.id;
}

enum wl_status wl_rig_measure(struct wl_rig *rig, const struct wl_block *block,
                              struct wl_error *err)
{
    const enum wl_status status = wl_probe_check(&rig->settings.measure, block, err);
    if (status != WL_OK)
        return status;
    char label[WL_LABEL_SIZE];
    wl_rig_label(rig, label);
    if (strcmp(block->label, label) != 0 && strcmp(block->label, rig->status.block.label) != 0) {
        /* A label of the user's stands for the board as it is now, knobs and all. */
        memcpy(rig->own_label, block->label, sizeof rig->own_label);
        if (rig->setup.console)
            memcpy(rig->first_values, rig->values, sizeof rig->values);
    }
    rig->status.block = *block;
    if (rig->turn.step != WL_TURN_NONE) {
        rig->turn.go_on = true;
        return WL_OK;
    }
    const uint32_t id =
        wl_rig_order(rig, (struct wl_probe_command){.kind = WL_COMMAND_MEASURE, .block = *block});
    rig->block_id = block->samples > 0 ? id : 0;
    rig->status.busy = block->samples > 0;
    return WL_OK;
}

/* While a knob's command runs, the port is that command's. */
static void order_simply(struct wl_rig *rig, enum wl_probe_command_kind kind)
{
    if (rig->turn.step == WL_TURN_NONE)
        wl_rig_order(rig, (struct wl_probe_command){.kind = kind});
    else
        wl_rig_notice(rig, "a knob is being set; try again when it is done");
}

void wl_rig_pause(struct wl_rig *rig, bool paused)
{
    order_simply(rig, paused ? WL_COMMAND_PAUSE : WL_COMMAND_RESUME);
}

void wl_rig_passthrough(struct wl_rig *rig, bool on)
{
    order_simply(rig, on ? WL_COMMAND_PASSTHROUGH : WL_COMMAND_RESUME);
}

void wl_rig_release(struct wl_rig *rig, bool released)
{
    order_simply(rig, released ? WL_COMMAND_RELEASE : WL_COMMAND_RESUME);
}

void wl_rig_reset_board(struct wl_rig *rig)
{
    order_simply(rig, WL_COMMAND_RESET);
}

void wl_rig_type(struct wl_rig *rig, const uint8_t *bytes, size_t len)
{
    for (size_t at = 0; at < len; at += WL_KEYS_MAX_BYTES) {
        struct wl_probe_command order = {.kind = WL_COMMAND_TYPE};
        order.keys.len = len - at < WL_KEYS_MAX_BYTES ? len - at : WL_KEYS_MAX_BYTES;
        memcpy(order.keys.bytes, bytes + at, order.keys.len);
        wl_rig_order(rig, order);
    }
}

void wl_rig_pump(struct wl_rig *rig)
{
    struct wl_rig_status *status = &rig->status;
    if (!rig->stopped) {
        rig->gauges = wl_measure_drain(rig->measure, (struct wl_sink){take_measured, rig});
        status->dropped_events = wl_measure_dropped(rig->measure);
        status->elapsed_ns = wl_rig_elapsed_ns(rig);
        if (rig->spark_link != NULL)
            wl_rig_spark_pump(rig);
        if (rig->telemetry != NULL)
            wl_telemetry_tick(rig->telemetry, status->elapsed_ns, wl_unix_ns());
        wl_rig_knobs_pump(rig);
    }
    if (status->dropped_events > rig->reported_drops)
        wl_rig_say(rig, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_OVERFLOW),
                   "%" PRIu64 " events were dropped because the host could not keep up",
                   status->dropped_events);
    rig->reported_drops = status->dropped_events;
    if (rig->recorder != NULL)
        wl_recorder_tick(rig->recorder);

    if (rig->gauges.done_id == rig->block_id)
        rig->block_id = 0;
    const bool turning = rig->turn.step != WL_TURN_NONE;
    const bool over = rig->gauges.phase == WL_PHASE_STOPPED;
    status->phase = turning && !over ? WL_PHASE_KNOB : rig->gauges.phase;
    status->busy = !over && (turning || rig->block_id != 0);
}

const struct wl_rig_status *wl_rig_status(const struct wl_rig *rig)
{
    return &rig->status;
}

const struct wl_profile *wl_rig_profile(const struct wl_rig *rig)
{
    return &rig->settings.profile;
}

struct wl_model *wl_rig_model(struct wl_rig *rig)
{
    return rig->model;
}

struct wl_recorder *wl_rig_recorder(struct wl_rig *rig)
{
    return rig->recorder;
}

struct wl_telemetry *wl_rig_telemetry(struct wl_rig *rig)
{
    return rig->telemetry;
}

static void stop_measuring(struct wl_rig *rig)
{
    wl_knob_command_end(&rig->turn.command);
    rig->turn.step = WL_TURN_NONE;
    /* One more signal means that the user will not wait for the editor to be tidied. */
    const int signals = wl_signals_count();
    for (wl_rig_pump(rig); rig->gauges.phase != WL_PHASE_STOPPED; wl_rig_pump(rig)) {
        wl_measure_stop(rig->measure, wl_signals_count() > signals);
        wl_poll_until(NULL, 0, wl_now_ns() + 10 * WL_MS);
    }
    rig->stopped = true;
    wl_measure_free(rig->measure);
    wl_link_close(rig->link);
    rig->measure = NULL;
    rig->link = NULL;
    if (rig->telemetry != NULL)
        wl_telemetry_finish(rig->telemetry, wl_rig_elapsed_ns(rig), wl_unix_ns());
}

enum wl_status wl_rig_stop(struct wl_rig *rig, struct wl_error *err)
{
    if (!rig->stopped)
        stop_measuring(rig);
    enum wl_status status = WL_OK;
    if (rig->recorder != NULL && rig->has_samples)
        status = wl_recorder_close(rig->recorder, err);
    if (status == WL_OK && rig->gauges.gave_up)
        status = wl_fail(err, WL_ERR_LINK, "%s", rig->status.problem);
    return status;
}

void wl_rig_free(struct wl_rig *rig)
{
    if (rig == NULL)
        return;
    wl_knob_command_end(&rig->turn.command);
    wl_measure_free(rig->measure);
    wl_link_close(rig->link);
    wl_link_close(rig->spark_link);
    wl_telemetry_free(rig->telemetry);
    if (rig->recorder != NULL)
        wl_recorder_abandon(rig->recorder);
    wl_model_free(rig->model);
    free(rig);
}

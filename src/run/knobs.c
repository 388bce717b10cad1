/* Turning a knob, step by step, and the labels that say how the knobs stand. */
#include <stdio.h>
#include <string.h>

#include "sim_link.h"
#include "state.h"
#include "wirelag/text.h"

static size_t index_of(const struct wl_run *run, const struct wl_knob *knob)
{
    return (size_t)(knob - run->settings.profile.knobs);
}

static void show_line(void *context, const char *line, size_t len)
{
    wl_run_say(context, WL_EVENT_LOG, "knob", "%.*s", (int)len, line);
}

void wl_run_knobs_init(struct wl_run *run)
{
    const struct wl_profile *profile = &run->settings.profile;
    for (size_t i = 0; i < profile->knob_count; i++) {
        if (run->settings.simulated)
            wl_sim_link_setting(run->link, profile->knobs[i].name, run->values[i]);
        if (profile->knobs[i].baud && run->line.baud != 0)
            snprintf(run->values[i], sizeof run->values[i], "%u", run->line.baud);
    }
    memcpy(run->first_values, run->values, sizeof run->values);
    wl_text_copy(run->own_label, sizeof run->own_label, run->settings.block.label);
    run->turn.command.show_line = show_line;
    run->turn.command.context = run;
}

/* Knobs that stand as they did at first are left out, so that going back gives the same label. */
void wl_run_label(const struct wl_run *run, char label[WL_LABEL_SIZE])
{
    const struct wl_profile *profile = &run->settings.profile;
    char knobs[WL_LABEL_SIZE] = "";
    for (size_t i = 0; i < profile->knob_count; i++) {
        const bool always = run->settings.simulated && i == 0 && run->own_label[0] == '\0';
        if (run->values[i][0] != '\0' &&
            (always || strcmp(run->values[i], run->first_values[i]) != 0))
            wl_text_append(knobs, sizeof knobs, "%s%s=%s", knobs[0] != '\0' ? " " : "",
                           profile->knobs[i].name, run->values[i]);
    }
    const size_t knobs_len = strlen(knobs);
    wl_text_copy(label, knobs_len == 0 ? WL_LABEL_SIZE : WL_LABEL_SIZE - knobs_len, run->own_label);
    wl_text_append(label, WL_LABEL_SIZE, "%s%s", label[0] != '\0' && knobs_len > 0 ? " " : "",
                   knobs);
    if (label[0] == '\0')
        wl_text_copy(label, WL_LABEL_SIZE, WL_DEFAULT_LABEL);
}

const char *wl_run_knob_value(const struct wl_run *run, const struct wl_knob *knob)
{
    const char *value = run->values[index_of(run, knob)];
    return value[0] != '\0' ? value : NULL;
}

/* What was typed into a board does not outlive its restart. Returns whether that undid any. */
static bool forget_typed_values(struct wl_run *run)
{
    const struct wl_profile *profile = &run->settings.profile;
    bool undone = false;
    for (size_t i = 0; i < profile->knob_count && !run->settings.simulated; i++) {
        if (profile->knobs[i].send[0] == '\0' || profile->knobs[i].baud)
            continue;
        undone |= run->values[i][0] != '\0';
        run->values[i][0] = '\0';
    }
    return undone;
}

void wl_run_knobs_after_reset(struct wl_run *run)
{
    if (run->turn.step == WL_TURN_NONE && forget_typed_values(run))
        wl_run_say(run, WL_EVENT_WARNING, "knob",
                   "the board may have restarted during '%s' and lost what its knobs were set to; "
                   "that label may not hold for the keys after it",
                   run->status.block.label);
}

/* New firmware starts at the first baud rate again, whatever was typed into the old. */
static uint32_t baud_after_command(struct wl_run *run)
{
    const struct wl_profile *profile = &run->settings.profile;
    uint64_t baud = 0;
    for (size_t i = 0; i < profile->knob_count && !run->settings.simulated; i++) {
        if (!profile->knobs[i].baud || profile->knobs[i].send[0] == '\0' ||
            strcmp(run->values[i], run->first_values[i]) == 0)
            continue;
        memcpy(run->values[i], run->first_values[i], sizeof run->values[i]);
        wl_parse_u64(run->values[i], &baud);
    }
    return (uint32_t)baud;
}

enum wl_status wl_run_turn(struct wl_run *run, const struct wl_knob *knob, const char *value,
                           bool go_on, struct wl_error *err)
{
    struct wl_turn *turn = &run->turn;
    if (turn->step != WL_TURN_NONE)
        return wl_fail(err, WL_ERR_USAGE, "%s is still being set", turn->knob->name);
    struct wl_probe_command order = {.kind = WL_COMMAND_KNOB, .refusal = knob->refusal};
    const enum wl_status status = wl_knob_keys(knob, value, &order.keys, err);
    if (status != WL_OK)
        return status;
    uint64_t baud = 0;
    if (knob->baud && wl_parse_u64(value, &baud))
        order.baud = (uint32_t)baud;

    turn->knob = knob;
    turn->order = order;
    turn->go_on = go_on;
    turn->failed = false;
    wl_text_copy(turn->value, sizeof turn->value, value);
    const bool runs = knob->run[0] != '\0';
    turn->step = runs ? WL_TURN_RELEASING : WL_TURN_SETTING;
    turn->order.id =
        wl_run_order(run, runs ? (struct wl_probe_command){.kind = WL_COMMAND_RELEASE} : order);
    run->block_id = 0;
    run->status.busy = true;
    return WL_OK;
}

static void fail_turn(struct wl_run *run, const char *why)
{
    struct wl_turn *turn = &run->turn;
    char text[sizeof run->status.notice];
    snprintf(text, sizeof text, "%s=%s failed: %.400s", turn->knob->name, turn->value, why);
    if (!turn->failed) {
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_KNOB), "%s", text);
        wl_run_notice(run, text);
    }
    turn->failed = true;
}

/* Also after a failure: the port has to be taken back, and the editor found again. */
static void command_ended(struct wl_run *run, enum wl_status status, const struct wl_error *err)
{
    struct wl_turn *turn = &run->turn;
    if (status != WL_OK) {
        fail_turn(run, err->text);
        turn->order = (struct wl_probe_command){.kind = WL_COMMAND_KNOB};
    } else {
        memcpy(run->to_retype, run->values, sizeof run->values);
        forget_typed_values(run);
        const uint32_t first_baud = baud_after_command(run);
        turn->order.baud = turn->order.baud != 0 ? turn->order.baud : first_baud;
    }
    turn->step = WL_TURN_SETTING;
    turn->order.id = wl_run_order(run, turn->order);
}

/* Starts on the next typed knob that new firmware forgot, so that one thing changes at a time. */
static bool retype_next(struct wl_run *run)
{
    const struct wl_profile *profile = &run->settings.profile;
    for (size_t i = 0; i < profile->knob_count; i++) {
        char value[WL_KNOB_VALUE_SIZE];
        struct wl_error err;
        memcpy(value, run->to_retype[i], sizeof value);
        run->to_retype[i][0] = '\0';
        if (value[0] != '\0' && run->values[i][0] == '\0' && profile->knobs[i].run[0] == '\0' &&
            wl_run_turn(run, &profile->knobs[i], value, true, &err) == WL_OK)
            return true;
    }
    return false;
}

static void finish_turn(struct wl_run *run)
{
    struct wl_turn *turn = &run->turn;
    char *value = run->values[index_of(run, turn->knob)];
    if (run->gauges.done_badly) {
        /* Its command went well, so the board has the new firmware even if it does not answer. */
        if (!turn->failed && turn->knob->run[0] != '\0')
            memcpy(value, turn->value, sizeof turn->value);
        fail_turn(run, turn->why);
    } else if (!turn->failed) {
        memcpy(value, turn->value, sizeof turn->value);
        wl_run_say(run, WL_EVENT_LINK, wl_link_event_name(WL_LINK_EVENT_KNOB), "%s=%s",
                   turn->knob->name, turn->value);
        if (turn->order.baud != 0)
            run->line.baud = turn->order.baud;
        wl_run_describe_target(run);
    }
    turn->step = WL_TURN_NONE;
    if (turn->failed || !turn->go_on)
        memset(run->to_retype, 0, sizeof run->to_retype);
    if (!turn->go_on)
        return;
    if (!turn->failed || strcmp(value, turn->value) == 0)
        wl_run_label(run, run->status.block.label);
    const struct wl_block block = run->status.block;
    struct wl_error err;
    if (!retype_next(run))
        wl_run_measure(run, &block, &err);
}

void wl_run_knobs_pump(struct wl_run *run)
{
    struct wl_turn *turn = &run->turn;
    struct wl_error err;
    enum wl_status status = WL_OK;
    const bool done = run->gauges.done_id == turn->order.id;
    if (turn->step == WL_TURN_RELEASING && done) {
        turn->step = WL_TURN_RUNNING;
        status = wl_knob_command_start(&turn->command, turn->knob->run, turn->value, &err);
        if (status != WL_OK)
            command_ended(run, status, &err);
    } else if (turn->step == WL_TURN_RUNNING) {
        if (wl_knob_command_poll(&turn->command, &status, &err))
            command_ended(run, status, &err);
    } else if (turn->step == WL_TURN_SETTING && done) {
        finish_turn(run);
    }
}

#include "knobs.h"

#include <stdio.h>
#include <string.h>

#include "sim_link.h"
#include "wirelag/base/text.h"

void wl_knobs_init(struct wl_knobs *knobs, const struct wl_settings *settings, struct wl_link *link)
{
    knobs->settings = settings;
    wl_text_copy(knobs->own_label, sizeof knobs->own_label, settings->block.label);
    for (size_t i = 0; i < settings->profile.knob_count; i++) {
        struct wl_knob_value *value = &knobs->of[i];
        if (settings->simulated)
            wl_sim_link_setting(link, settings->profile.knobs[i].name, value->now);
        if (settings->profile.knobs[i].baud && link->info.line.baud != 0)
            snprintf(value->now, sizeof value->now, "%u", link->info.line.baud);
        memcpy(value->first, value->now, sizeof value->first);
    }
}

void wl_knobs_label(const struct wl_knobs *knobs, char label[WL_LABEL_SIZE])
{
    const struct wl_profile *profile = &knobs->settings->profile;
    char turned[WL_LABEL_SIZE] = "";
    for (size_t i = 0; i < profile->knob_count; i++) {
        const struct wl_knob_value *value = &knobs->of[i];
        const bool always = knobs->settings->simulated && i == 0 && knobs->own_label[0] == '\0';
        if (value->now[0] != '\0' && (always || strcmp(value->now, value->first) != 0))
            wl_text_append(turned, sizeof turned, "%s%s=%s", turned[0] != '\0' ? " " : "",
                           profile->knobs[i].name, value->now);
    }
    const size_t turned_len = strlen(turned);
    wl_text_copy(label, WL_LABEL_SIZE - turned_len, knobs->own_label);
    wl_text_append(label, WL_LABEL_SIZE, "%s%s", label[0] != '\0' && turned_len > 0 ? " " : "",
                   turned);
    if (turned_len == 0 && knobs->plain_label[0] != '\0')
        wl_text_copy(label, WL_LABEL_SIZE, knobs->plain_label);
    if (label[0] == '\0')
        wl_text_copy(label, WL_LABEL_SIZE, WL_DEFAULT_LABEL);
}

void wl_knobs_start_from(struct wl_knobs *knobs, const char *own_label, const char *plain_label)
{
    wl_text_copy(knobs->own_label, sizeof knobs->own_label, own_label);
    wl_text_copy(knobs->plain_label, sizeof knobs->plain_label, plain_label);
    for (size_t i = 0; i < WL_PROFILE_MAX_KNOBS; i++)
        memcpy(knobs->of[i].first, knobs->of[i].now, WL_KNOB_VALUE_SIZE);
}

bool wl_knobs_restart(struct wl_knobs *knobs)
{
    const struct wl_profile *profile = &knobs->settings->profile;
    bool undone = false;
    for (size_t i = 0; i < profile->knob_count && !knobs->settings->simulated; i++) {
        if (profile->knobs[i].send[0] == '\0' || profile->knobs[i].baud)
            continue;
        undone |= knobs->of[i].now[0] != '\0';
        knobs->of[i].now[0] = '\0';
    }
    return undone;
}

/* New firmware forgets as a restart does, and starts at the first baud rate again. Returns that
 * rate if another had been typed, or 0. */
static uint32_t reflash(struct wl_knobs *knobs)
{
    const struct wl_profile *profile = &knobs->settings->profile;
    uint64_t baud = 0;
    for (size_t i = 0; i < profile->knob_count && !knobs->settings->simulated; i++) {
        struct wl_knob_value *value = &knobs->of[i];
        memcpy(value->to_retype, value->now, sizeof value->now);
        if (!profile->knobs[i].baud || profile->knobs[i].send[0] == '\0' ||
            strcmp(value->now, value->first) == 0)
            continue;
        memcpy(value->now, value->first, sizeof value->now);
        wl_parse_u64(value->now, &baud);
    }
    wl_knobs_restart(knobs);
    return (uint32_t)baud;
}

static bool is_plain_flash(const struct wl_knobs *knobs, const struct wl_knob *knob)
{
    return knob == &knobs->settings->flash;
}

enum wl_status wl_knobs_turn(struct wl_knobs *knobs, const struct wl_knob *knob, const char *value,
                             bool go_on, struct wl_error *err)
{
    if (knobs->turn.step != WL_TURN_NONE)
        return wl_fail(err, WL_ERR_USAGE, "%s is still being set", knobs->turn.knob->name);
    struct wl_turn turn = {knob->run[0] != '\0' ? WL_TURN_RELEASING : WL_TURN_SETTING, knob,
                           .command = {WL_COMMAND_KNOB, .refusal = knob->refusal}, .go_on = go_on};
    wl_text_copy(turn.value, sizeof turn.value, value);
    uint64_t baud = 0;
    if (knob->baud && wl_parse_u64(value, &baud))
        turn.command.baud = (uint32_t)baud;
    const enum wl_status status =
        is_plain_flash(knobs, knob) ? WL_OK : wl_knob_keys(knob, value, &turn.command.keys, err);
    if (status == WL_OK)
        knobs->turn = turn;
    return status;
}

const struct wl_knob *wl_knobs_flashed_one(const struct wl_knobs *knobs)
{
    const struct wl_profile *profile = &knobs->settings->profile;
    const char *command = knobs->settings->flash.run;
    for (size_t i = 0; i < profile->knob_count; i++) {
        const struct wl_knob *knob = &profile->knobs[i];
        if (knob->run[0] != '\0' && (*command == '\0' || strcmp(knob->run, command) == 0))
            return knob;
    }
    return NULL;
}

enum wl_status wl_knobs_flash(struct wl_knobs *knobs, struct wl_error *err)
{
    const struct wl_settings *settings = knobs->settings;
    const struct wl_knob *knob = wl_knobs_flashed_one(knobs);
    const char *value = knob != NULL ? knobs->of[knob - settings->profile.knobs].now : "";
    const enum wl_status status =
        wl_knobs_turn(knobs, knob != NULL ? knob : &settings->flash, value, true, err);
    knobs->turn.keeps_label |= status == WL_OK;
    return status;
}

bool wl_knobs_retype(struct wl_knobs *knobs)
{
    const struct wl_profile *profile = &knobs->settings->profile;
    const bool keeps_label = knobs->turn.keeps_label;
    for (size_t i = 0; i < profile->knob_count; i++) {
        struct wl_knob_value *value = &knobs->of[i];
        struct wl_error err;
        const bool started =
            value->to_retype[0] != '\0' && value->now[0] == '\0' &&
            profile->knobs[i].run[0] == '\0' &&
            wl_knobs_turn(knobs, &profile->knobs[i], value->to_retype, true, &err) == WL_OK;
        value->to_retype[0] = '\0';
        knobs->turn.keeps_label = keeps_label;
        if (started)
            return true;
    }
    return false;
}

static void fail(struct wl_turn *turn, const char *why)
{
    if (turn->failure[0] == '\0')
        wl_text_append(turn->failure, sizeof turn->failure, "%s%s%s failed: %.400s",
                       turn->knob->name, turn->value[0] != '\0' ? "=" : "", turn->value, why);
}

static void finish(struct wl_knobs *knobs, bool done_badly)
{
    struct wl_turn *turn = &knobs->turn;
    /* If its command went well, the board has the new firmware even if it does not answer. */
    const bool is_set = turn->failure[0] == '\0' && (!done_badly || turn->knob->run[0] != '\0');
    if (is_set && !is_plain_flash(knobs, turn->knob))
        memcpy(knobs->of[turn->knob - knobs->settings->profile.knobs].now, turn->value,
               sizeof turn->value);
    if (done_badly)
        fail(turn, turn->why);
    for (size_t i = 0; (turn->failure[0] != '\0' || !turn->go_on) && i < WL_PROFILE_MAX_KNOBS; i++)
        knobs->of[i].to_retype[0] = '\0';
    turn->step = WL_TURN_NONE;
}

bool wl_knobs_advance(struct wl_knobs *knobs, const struct wl_probe_status *probe)
{
    struct wl_turn *turn = &knobs->turn;
    struct wl_error err;
    enum wl_status status = WL_OK;
    const bool done = probe->done_id == turn->sent_id;
    if (turn->step == WL_TURN_SETTING && done) {
        finish(knobs, probe->done_badly);
        return true;
    }
    if (turn->step == WL_TURN_RELEASING && done) {
        turn->step = WL_TURN_RUNNING;
        status = wl_knob_command_start(&knobs->script, turn->knob->run, turn->value, &err);
    }
    if (turn->step != WL_TURN_RUNNING ||
        (status == WL_OK && !wl_knob_command_poll(&knobs->script, &status, &err)))
        return false;
    if (status == WL_OK) {
        const uint32_t first_baud = reflash(knobs);
        turn->command.baud = turn->command.baud != 0 ? turn->command.baud : first_baud;
    } else {
        /* The port still has to be taken back, and the editor found again. */
        fail(turn, err.text);
        turn->command = (struct wl_probe_command){.kind = WL_COMMAND_KNOB};
    }
    turn->step = WL_TURN_SETTING;
    return true;
}

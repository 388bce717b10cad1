/* The console's actions, carried out on the run. */
#include <string.h>

#include "live_state.h"
#include "wirelag/ini.h"
#include "wirelag/session.h"
#include "wirelag/text.h"

void wl_live_send_typed(struct live *live)
{
    if (live->typed_len > 0)
        wl_run_type(live->run, live->typed, live->typed_len);
    live->typed_len = 0;
}

bool wl_live_knob_is_moving(const struct live *live)
{
    bool moving = false;
    for (size_t i = 0; i < WL_PROFILE_MAX_KNOBS; i++)
        moving |= live->wanted[i] != NULL || live->turning[i] != NULL;
    return moving && wl_run_status(live->run)->phase != WL_PHASE_STOPPED;
}

void wl_live_turn_wanted_knob(struct live *live)
{
    const struct wl_profile *profile = wl_run_profile(live->run);
    if (wl_run_status(live->run)->phase == WL_PHASE_KNOB)
        return;
    for (size_t i = 0; i < profile->knob_count; i++)
        live->turning[i] = NULL;
    for (size_t i = 0; i < profile->knob_count; i++) {
        struct wl_error err;
        if (live->wanted[i] == NULL)
            continue;
        if (wl_run_turn(live->run, &profile->knobs[i], live->wanted[i], true, &err) == WL_OK)
            live->turning[i] = live->wanted[i];
        else
            wl_ui_say(live->ui, WL_ROLE_BAD, "%s", err.text);
        live->wanted[i] = NULL;
        return;
    }
}

static void measure(struct live *live, const struct wl_block *block)
{
    struct wl_error err;
    if (wl_run_measure(live->run, block, &err) != WL_OK)
        wl_ui_say(live->ui, WL_ROLE_BAD, "%s", err.text);
}

static void toggle_pause(struct live *live)
{
    const struct wl_run_status *status = wl_run_status(live->run);
    const struct wl_block block = status->block;
    if (status->phase == WL_PHASE_READY && !status->busy)
        measure(live, &block);
    else if (status->phase != WL_PHASE_RELEASED && status->phase != WL_PHASE_LINK_DOWN)
        wl_run_pause(live->run,
                     status->phase != WL_PHASE_PAUSED && status->phase != WL_PHASE_NO_EDITOR);
}

static void pass_through(struct live *live, bool on)
{
    wl_live_send_typed(live);
    if (on)
        live->paused_before_typing = wl_run_status(live->run)->phase == WL_PHASE_PAUSED;
    if (!on && live->paused_before_typing)
        wl_run_pause(live->run, true);
    else
        wl_run_passthrough(live->run, on);
}

static void save(struct live *live, const struct wl_ui_action *action)
{
    char path[WL_PATH_SIZE + WL_UI_TEXT_SIZE];
    wl_path_expand(action->text, path, sizeof path);
    struct wl_error err;
    switch (wl_recorder_save_as(wl_run_recorder(live->run), path, action->overwrite, &err)) {
    case WL_SAVE_DONE:
        wl_ui_say(live->ui, WL_ROLE_GOOD, "%s to %s; recording goes on there.",
                  wl_recorder_status(wl_run_recorder(live->run))->saving ? "Saving" : "Saved",
                  path);
        live->quit_when_saved = action->then_quit;
        break;
    case WL_SAVE_EXISTS:
        wl_ui_ask_overwrite(live->ui);
        break;
    case WL_SAVE_FAILED:
        wl_ui_ask_file_again(live->ui, err.text);
        break;
    }
}

/* The action's text lasts only until the next key, but the profile's copy of it stays. */
static void want_knob_value(struct live *live, const struct wl_ui_action *action)
{
    const struct wl_knob *knob = &wl_run_profile(live->run)->knobs[action->index];
    for (size_t i = 0; i < knob->value_count; i++) {
        if (strcmp(knob->values[i], action->text) == 0)
            live->wanted[action->index] = knob->values[i];
    }
    /* A step away and back during a long flash must not flash the same again. */
    if (live->wanted[action->index] == live->turning[action->index])
        live->wanted[action->index] = NULL;
}

void wl_live_act(void *context, const struct wl_ui_action *action)
{
    struct live *live = context;
    struct wl_block block = wl_run_status(live->run)->block;
    const bool needs_board = action->verb != WL_DO_SAVE && action->verb != WL_DO_CLEAR;
    if (needs_board && wl_run_status(live->run)->phase == WL_PHASE_STOPPED)
        return;
    const bool needs_port =
        action->verb == WL_DO_PAUSE || action->verb == WL_DO_RELEASE || action->verb == WL_DO_RESET;
    if (needs_port && wl_live_knob_is_moving(live)) {
        wl_ui_say(live->ui, WL_ROLE_TEXT, "A knob is being set; try again when it is done.");
        return;
    }
    switch (action->verb) {
    case WL_DO_PAUSE:
        toggle_pause(live);
        break;
    case WL_DO_TURN:
        want_knob_value(live, action);
        break;
    case WL_DO_MARK:
        wl_text_copy(block.label, sizeof block.label, action->text);
        measure(live, &block);
        break;
    case WL_DO_WORKLOAD:
        block.workload = (enum wl_workload)action->index;
        measure(live, &block);
        break;
    case WL_DO_SAVE:
        save(live, action);
        break;
    case WL_DO_CLEAR:
        wl_model_clear(live->since_clear);
        live->cleared = true;
        wl_ui_say(live->ui, WL_ROLE_TEXT, "Cleared. The file and the summary keep every sample.");
        break;
    case WL_DO_PASS_THROUGH:
        pass_through(live, action->amount != 0);
        break;
    case WL_DO_TYPE:
        if (live->typed_len == sizeof live->typed)
            wl_live_send_typed(live);
        live->typed[live->typed_len++] = (uint8_t)action->amount;
        break;
    case WL_DO_RELEASE:
        wl_run_release(live->run, wl_run_status(live->run)->phase != WL_PHASE_RELEASED);
        break;
    case WL_DO_RESET:
        wl_run_reset_board(live->run);
        break;
    default:
        break;
    }
}

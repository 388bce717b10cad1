#include "tuning.h"

#include <string.h>

#include "wirelag/base/ini.h"

_Static_assert(WL_UI_KNOB_VALUES >= WL_KNOB_MAX_VALUES, "the console lists all of a knob's values");

static size_t index_of(const struct wl_tuning *tuning, const struct wl_knob *knob)
{
    return (size_t)(knob - wl_run_profile(tuning->run)->knobs);
}

static void use_knob(const struct wl_tuning *tuning, const char *name)
{
    const struct wl_knob *knob = wl_profile_knob(wl_run_profile(tuning->run), name);
    if (knob != NULL)
        wl_ui_use_knob(tuning->ui, index_of(tuning, knob));
}

void wl_tuning_start(struct wl_tuning *tuning, struct wl_run *run, struct wl_ui *ui,
                     const struct wl_args *args)
{
    tuning->run = run;
    tuning->ui = ui;
    const char *first = wl_arg_nth(args, "knob", 0);
    if (first != NULL && ui != NULL)
        use_knob(tuning, wl_phrase("%.*s", (int)strcspn(first, "="), first).text);
}

bool wl_tuning_is_busy(const struct wl_tuning *tuning)
{
    bool busy = tuning->turning != NULL || tuning->flashing;
    for (size_t i = 0; i < WL_PROFILE_MAX_KNOBS; i++)
        busy |= tuning->wanted[i] != NULL;
    return busy && wl_run_status(tuning->run)->phase != WL_PHASE_STOPPED;
}

void wl_tuning_advance(struct wl_tuning *tuning)
{
    const struct wl_profile *profile = wl_run_profile(tuning->run);
    if (wl_run_status(tuning->run)->phase == WL_PHASE_KNOB)
        return;
    tuning->turning = NULL;
    tuning->flashing = false;
    for (size_t i = 0; i < profile->knob_count; i++) {
        struct wl_error err;
        if (tuning->wanted[i] == NULL)
            continue;
        if (wl_run_turn(tuning->run, &profile->knobs[i], tuning->wanted[i], true, &err) == WL_OK)
            tuning->turning = tuning->wanted[i];
        else
            wl_ui_say(tuning->ui, WL_ROLE_BAD, "%s", err.text);
        tuning->wanted[i] = NULL;
        return;
    }
}

static void want(struct wl_tuning *tuning, size_t knob, size_t value)
{
    tuning->wanted[knob] = wl_run_profile(tuning->run)->knobs[knob].values[value];
    /* A step away and back during a long flash must not flash the same again. */
    if (tuning->wanted[knob] == tuning->turning)
        tuning->wanted[knob] = NULL;
}

static void flash(struct wl_tuning *tuning, const char *new_command)
{
    struct wl_error err;
    if (new_command != NULL && wl_run_set_flash_command(tuning->run, new_command, &err) != WL_OK) {
        wl_ui_refuse(tuning->ui, err.text);
        return;
    }
    const struct wl_knob *knob = wl_run_flash_knob(tuning->run);
    if (knob != NULL && wl_run_knob_value(tuning->run, knob) == NULL)
        wl_ui_choose_value(tuning->ui, index_of(tuning, knob));
    else if (wl_run_flash(tuning->run, &err) == WL_OK)
        tuning->flashing = true;
    else
        wl_ui_say(tuning->ui, WL_ROLE_BAD, "%s", err.text);
}

static enum wl_status add_draft(struct wl_tuning *tuning, const char *setter, struct wl_error *err)
{
    struct wl_knob *knob = &tuning->draft;
    const bool is_command = strstr(setter, "WIRELAG_VALUE") != NULL;
    enum wl_status status = (is_command ? wl_knob_set_run : wl_knob_set_send)(knob, setter, err);
    if (status == WL_OK)
        status = wl_run_add_knob(tuning->run, knob, err);
    if (status == WL_OK)
        use_knob(tuning, knob->name);
    return status;
}

static enum wl_status save_draft(struct wl_tuning *tuning, const char *name, struct wl_error *err)
{
    char path[WL_PATH_SIZE + WL_UI_TEXT_SIZE];
    wl_path_expand(name, path, sizeof path);
    const enum wl_status status =
        wl_profile_save_knob(wl_run_profile(tuning->run), &tuning->draft, path, err);
    if (status == WL_OK)
        wl_ui_say(tuning->ui, WL_ROLE_GOOD, "Saved. Next time, give --profile %s", path);
    return status;
}

void wl_tuning_act(struct wl_tuning *tuning, const struct wl_ui_action *action)
{
    struct wl_error err;
    enum wl_status status = WL_OK;
    if (action->verb == WL_DO_TURN)
        want(tuning, action->index, (size_t)action->amount);
    else if (action->verb == WL_DO_FLASH)
        flash(tuning, action->text);
    else if (action->verb == WL_DO_NAME_KNOB)
        status = wl_knob_parse(wl_run_profile(tuning->run), action->text, &tuning->draft, &err);
    else if (action->verb == WL_DO_ADD_KNOB)
        status = add_draft(tuning, action->text, &err);
    else if (action->verb == WL_DO_SAVE_KNOB)
        status = save_draft(tuning, action->text, &err);
    if (status != WL_OK)
        wl_ui_refuse(tuning->ui, err.text);
}

void wl_tuning_describe(struct wl_tuning *tuning, struct wl_ui_state *state)
{
    const struct wl_profile *profile = wl_run_profile(tuning->run);
    for (size_t i = 0; i < profile->knob_count; i++) {
        const struct wl_knob *knob = &profile->knobs[i];
        struct wl_ui_knob *shown = &tuning->shown[i];
        *shown =
            (struct wl_ui_knob){knob->name, tuning->wanted[i], .value_count = knob->value_count};
        /* Quick presses step on from where the knob is going, not from where it is. */
        for (size_t at = 0; at < knob->value_count; at++) {
            shown->values[at] = knob->values[at];
            if (shown->value == NULL && tuning->turning == knob->values[at])
                shown->value = tuning->turning;
        }
        shown->moving = shown->value != NULL;
        shown->value = shown->moving ? shown->value : wl_run_knob_value(tuning->run, knob);
    }
    state->knobs = tuning->shown;
    state->knob_count = profile->knob_count;
    state->can_flash =
        wl_run_flash_command(tuning->run) != NULL || wl_run_flash_knob(tuning->run) != NULL;
    if (wl_tuning_is_busy(tuning)) {
        const bool flashing = tuning->flashing || wl_run_status(tuning->run)->flashing;
        state->phase = flashing ? WL_UI_FLASHING : WL_UI_TURNING;
    }
}

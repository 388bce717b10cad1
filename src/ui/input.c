/* What each key does. */
#include "dialog.h"
#include "format.h"
#include "keymap.h"

#define PAYLOAD_STEP 10
#define NOTHING ((struct wl_ui_action){.verb = WL_DO_NOTHING})

/* All handlers share one signature, and few need all of it. */
#define HANDLER(name)                                                                       \
    struct wl_ui_action name(const struct wl_scene *scene, int key __attribute__((unused)), \
                             int step __attribute__((unused)))

HANDLER(wl_on_quit)
{
    const bool turning = scene->state->phase == WL_UI_TURNING;
    if ((scene->state->unsaved_samples == 0 && !turning) || scene->ui->setup.quit_unasked)
        return (struct wl_ui_action){.verb = WL_DO_QUIT};
    if (turning)
        wl_ui_say(scene->ui, WL_ROLE_WARNING,
                  "A knob is being set. Quitting cuts that short, even in mid-flash.");
    return wl_dialog_open(scene, WL_DIALOG_QUIT);
}

HANDLER(wl_on_help)
{
    return wl_dialog_open(scene, WL_DIALOG_HELP);
}

HANDLER(wl_on_next_view)
{
    scene->ui->view = (enum wl_view)(((int)scene->ui->view + WL_VIEW_COUNT + step) % WL_VIEW_COUNT);
    return NOTHING;
}

HANDLER(wl_on_view_number)
{
    scene->ui->view = (enum wl_view)(key - '1');
    return NOTHING;
}

HANDLER(wl_on_scroll)
{
    struct wl_scroll *scroll = &scene->ui->scrolls[scene->ui->view];
    /* The log's offset counts back from its end, so that it follows new entries. */
    scroll->offset += scene->ui->view == WL_VIEW_LOG ? -step : step;
    scroll->offset = wl_clamp(scroll->offset, 0, scroll->limit);
    return NOTHING;
}

HANDLER(wl_on_page)
{
    const int rows = step * scene->ui->scrolls[scene->ui->view].page;
    return (scene->ui->view == WL_VIEW_SEGMENTS ? wl_on_cursor : wl_on_scroll)(scene, key, rows);
}

HANDLER(wl_on_scale)
{
    static const char *const names[WL_SCALE_COUNT] = {
        "automatic: logarithmic only where the data needs it", "linear", "logarithmic"};
    const enum wl_scale scale = (scene->ui->framing.scale + 1) % WL_SCALE_COUNT;
    scene->ui->framing = (struct wl_framing){.scale = scale};
    wl_ui_say(scene->ui, WL_ROLE_TEXT, "The axis is %s.", names[scale]);
    return NOTHING;
}

HANDLER(wl_on_zoom)
{
    struct wl_axis axis;
    const struct wl_stats *rtt = &scene->summary.figures[WL_FIGURE_RTT];
    if (wl_scene_axis(scene, &axis))
        wl_framing_zoom(&scene->ui->framing, step, axis, rtt->count > 0 ? rtt->median.ns : 0);
    return NOTHING;
}

HANDLER(wl_on_pan)
{
    wl_framing_pan(&scene->ui->framing, step);
    return NOTHING;
}

HANDLER(wl_on_window)
{
    struct wl_ui *ui = scene->ui;
    ui->last_only = !ui->last_only;
    if (ui->last_only)
        wl_ui_say(ui, WL_ROLE_TEXT, "Showing the last %s. Verdicts still use whole segments.",
                  wl_count_words(ui->setup.last, "key").text);
    else
        wl_ui_say(ui, WL_ROLE_TEXT, "Showing the whole segment.");
    return NOTHING;
}

static struct wl_ui_action set_baseline(struct wl_ui *ui, const struct wl_group *group)
{
    wl_pick_group(&ui->baseline, group);
    if (group != NULL)
        wl_ui_say(ui, WL_ROLE_TEXT, "The baseline is %s.", wl_label_or_none(wl_group_label(group)));
    return NOTHING;
}

HANDLER(wl_on_next_baseline)
{
    const size_t count = wl_model_segment_count(scene->model);
    const struct wl_group *group = NULL;
    for (size_t i = 1; i <= count && group == NULL; i++)
        group =
            wl_model_group(scene->model, (scene->baseline_segment + i) % count, scene->workload);
    return set_baseline(scene->ui, group);
}

HANDLER(wl_on_cursor)
{
    const struct wl_group *from = wl_cursor_group(scene);
    int at = 0;
    const struct wl_group *group = wl_model_next_group(scene->model, NULL);
    for (; group != NULL && group != from; group = wl_model_next_group(scene->model, group))
        at++;
    group = wl_model_next_group(scene->model, NULL);
    for (int i = 0; group != NULL && i < at + step; i++) {
        const struct wl_group *next = wl_model_next_group(scene->model, group);
        group = next != NULL ? next : group;
    }
    wl_pick_group(&scene->ui->cursor, group);
    return NOTHING;
}

HANDLER(wl_on_cursor_baseline)
{
    return set_baseline(scene->ui, wl_cursor_group(scene));
}

HANDLER(wl_on_pin)
{
    const struct wl_model *model = scene->model;
    const struct wl_group *group = wl_cursor_group(scene);
    const struct wl_group *current =
        wl_model_group(model, wl_model_current_segment(model), wl_model_current_workload(model));
    wl_pick_group(&scene->ui->pinned, group != current ? group : NULL);
    scene->ui->view = WL_VIEW_OVERVIEW;
    return NOTHING;
}

HANDLER(wl_on_escape)
{
    struct wl_ui *ui = scene->ui;
    if (ui->view != WL_VIEW_DENSITY || (ui->framing.zoom == 0 && !ui->pinned.set))
        ui->view = WL_VIEW_OVERVIEW;
    ui->framing.zoom = 0;
    ui->pinned.set = false;
    ui->cursor.set = false;
    return NOTHING;
}

static unsigned stepped_payload(unsigned bytes, int step)
{
    const int nudged = (int)bytes + (step > 0 ? PAYLOAD_STEP : -1);
    return (unsigned)wl_clamp(nudged / PAYLOAD_STEP * PAYLOAD_STEP, 0, WL_SPARK_PAYLOAD_MAX);
}

HANDLER(wl_on_payload_step)
{
    struct wl_spark_budget *budget = &scene->ui->setup.budget;
    budget->tx_bytes = stepped_payload(budget->tx_bytes, step);
    budget->rx_bytes = stepped_payload(budget->rx_bytes, step);
    return NOTHING;
}

HANDLER(wl_on_payload)
{
    return wl_dialog_open(scene, WL_DIALOG_PAYLOAD);
}

HANDLER(wl_on_run)
{
    const int count = (int)wl_spark_run_count(wl_model_spark(scene->model));
    scene->ui->runs_back = (size_t)wl_clamp((int)scene->ui->runs_back - step, 0, count - 1);
    scene->ui->compared_back = 0;
    return NOTHING;
}

HANDLER(wl_on_compare)
{
    struct wl_ui *ui = scene->ui;
    const size_t count = wl_spark_run_count(wl_model_spark(scene->model));
    if (ui->runs_back + ui->compared_back + 1 < count)
        ui->compared_back++;
    else if (ui->compared_back > 0)
        ui->compared_back = 0;
    else
        wl_ui_say(ui, WL_ROLE_TEXT, "There is no earlier profiler run to compare this one with.");
    ui->scrolls[WL_VIEW_PROFILER].offset = ui->compared_back > 0 ? 1 : 0; /* to the table */
    return NOTHING;
}

static bool has_knobs(const struct wl_scene *scene)
{
    if (scene->ui->knob < scene->state->knob_count)
        return true;
    wl_ui_say(scene->ui, WL_ROLE_TEXT,
              "This profile has no knobs. Change the board by hand, then press m.");
    return false;
}

HANDLER(wl_on_knob_step)
{
    if (!has_knobs(scene))
        return NOTHING;
    const struct wl_ui_knob *knob = &scene->state->knobs[scene->ui->knob];
    const size_t at = wl_knob_value_index(knob);
    /* With no known place to step from, the user has to say. */
    if (at == knob->value_count)
        return wl_dialog_open(scene, WL_DIALOG_VALUE);
    const int to = (int)at + step;
    if (to >= 0 && (size_t)to < knob->value_count)
        return (struct wl_ui_action){WL_DO_TURN, .index = scene->ui->knob,
                                     .text = knob->values[to]};
    wl_ui_say(scene->ui, WL_ROLE_TEXT, "%s=%s is the knob's %s value; %c goes the other way.",
              knob->name, knob->value, step > 0 ? "last" : "first", step > 0 ? '-' : '+');
    return NOTHING;
}

HANDLER(wl_on_knob)
{
    return has_knobs(scene) ? wl_dialog_open(scene, WL_DIALOG_KNOB) : NOTHING;
}

HANDLER(wl_on_knob_value)
{
    return has_knobs(scene) ? wl_dialog_open(scene, WL_DIALOG_VALUE) : NOTHING;
}

HANDLER(wl_on_mark)
{
    return wl_dialog_open(scene, WL_DIALOG_LABEL);
}

HANDLER(wl_on_workload)
{
    return wl_dialog_open(scene, WL_DIALOG_WORKLOAD);
}

HANDLER(wl_on_save)
{
    scene->ui->quit_after_save = false;
    return wl_dialog_open(scene, WL_DIALOG_FILE);
}

HANDLER(wl_on_pass_through)
{
    const enum wl_ui_phase phase = scene->state->phase;
    if (phase == WL_UI_RELEASED || phase == WL_UI_LINK_DOWN || phase == WL_UI_STOPPED ||
        phase == WL_UI_TURNING) {
        wl_ui_say(scene->ui, WL_ROLE_TEXT, "The board cannot be typed on just now.");
        return NOTHING;
    }
    scene->ui->passing_through = true;
    scene->ui->view = WL_VIEW_BOARD;
    return (struct wl_ui_action){WL_DO_PASS_THROUGH, .amount = 1};
}

static bool listed(const int *keys, int key)
{
    while (*keys != 0 && *keys != key)
        keys++;
    return *keys != 0;
}

static struct wl_ui_action dispatch(const struct wl_scene *scene, int key)
{
    const struct wl_binding *binding = NULL;
    for (size_t i = 0; (binding = wl_binding_at(i)) != NULL; i++) {
        const int step = listed(binding->keys, key) ? 1 : listed(binding->back, key) ? -1 : 0;
        if (step == 0 || !wl_binding_applies(binding, scene))
            continue;
        if (binding->handler != NULL)
            return binding->handler(scene, key, step);
        return (struct wl_ui_action){binding->verb, .amount = step};
    }
    return NOTHING;
}

struct wl_ui_action wl_ui_key(struct wl_ui *ui, const struct wl_ui_state *state, int key)
{
    ui->message[0] = '\0';
    if (ui->passing_through) {
        if (key != WL_KEY_LEAVE_BOARD)
            return (struct wl_ui_action){WL_DO_TYPE, .amount = key};
        ui->passing_through = false;
        return (struct wl_ui_action){WL_DO_PASS_THROUGH, .amount = 0};
    }
    const struct wl_scene scene = wl_scene_of(ui, state);
    const bool for_terminal = key == WL_CONTROL('z') || key == WL_CONTROL('l');
    const struct wl_ui_action action = ui->dialog != WL_DIALOG_NONE && !for_terminal
                                           ? wl_dialog_key(&scene, key)
                                           : dispatch(&scene, key);
    /* Whoever changes something wants to see its effect. */
    if (action.verb == WL_DO_TURN || action.verb == WL_DO_MARK || action.verb == WL_DO_WORKLOAD ||
        action.verb == WL_DO_CLEAR) {
        ui->pinned.set = false;
        ui->cursor.set = false;
    }
    return action;
}

/* The key table, and what each key does. */
#include "keymap.h"

#include "dialog.h"
#include "format.h"

#define PAYLOAD_STEP 10

/* All handlers share one signature, and few need all of it. */
#define HANDLER(name)                                                                              \
    static struct wl_ui_action name(const struct wl_scene *scene, int key __attribute__((unused)), \
                                    int step __attribute__((unused)))

HANDLER(on_quit)
{
    const bool turning = scene->state->phase == WL_UI_TURNING;
    if ((scene->state->unsaved_samples == 0 && !turning) || scene->ui->setup.quit_unasked)
        return (struct wl_ui_action){.verb = WL_DO_QUIT};
    if (turning)
        wl_ui_say(scene->ui, WL_ROLE_WARNING,
                  "A knob is being set. Quitting cuts that short, even in mid-flash.");
    return wl_dialog_open(scene, WL_DIALOG_QUIT);
}

HANDLER(on_help)
{
    return wl_dialog_open(scene, WL_DIALOG_HELP);
}

HANDLER(on_next_view)
{
    scene->ui->view = (enum wl_view)(((int)scene->ui->view + WL_VIEW_COUNT + step) % WL_VIEW_COUNT);
    return NOTHING;
}

HANDLER(on_view_number)
{
    scene->ui->view = (enum wl_view)(key - '1');
    return NOTHING;
}

HANDLER(on_scroll)
{
    struct wl_scroll *scroll = &scene->ui->scrolls[scene->ui->view];
    /* The log's offset counts back from its end, so that it follows new entries. */
    scroll->offset += scene->ui->view == WL_VIEW_LOG ? -step : step;
    scroll->offset = wl_clamp(scroll->offset, 0, scroll->limit);
    return NOTHING;
}

HANDLER(on_scale)
{
    static const char *const names[WL_SCALE_COUNT] = {
        "automatic: logarithmic only where the data needs it", "linear", "logarithmic"};
    const enum wl_scale scale = (scene->ui->framing.scale + 1) % WL_SCALE_COUNT;
    scene->ui->framing = (struct wl_framing){.scale = scale};
    wl_ui_say(scene->ui, WL_ROLE_TEXT, "The axis is %s.", names[scale]);
    return NOTHING;
}

HANDLER(on_zoom)
{
    struct wl_axis axis;
    const struct wl_stats *rtt = &scene->summary.figures[WL_FIGURE_RTT];
    if (wl_scene_axis(scene, &axis))
        wl_framing_zoom(&scene->ui->framing, step, axis, rtt->count > 0 ? rtt->median.ns : 0);
    return NOTHING;
}

HANDLER(on_pan)
{
    wl_framing_pan(&scene->ui->framing, step);
    return NOTHING;
}

HANDLER(on_window)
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

HANDLER(on_next_baseline)
{
    const size_t count = wl_model_segment_count(scene->model);
    const struct wl_group *group = NULL;
    for (size_t i = 1; i <= count && group == NULL; i++)
        group =
            wl_model_group(scene->model, (scene->baseline_segment + i) % count, scene->workload);
    return set_baseline(scene->ui, group);
}

HANDLER(on_cursor)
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

HANDLER(on_page)
{
    const int rows = step * scene->ui->scrolls[scene->ui->view].page;
    return (scene->ui->view == WL_VIEW_SEGMENTS ? on_cursor : on_scroll)(scene, key, rows);
}

HANDLER(on_cursor_baseline)
{
    return set_baseline(scene->ui, wl_cursor_group(scene));
}

HANDLER(on_pin)
{
    const struct wl_model *model = scene->model;
    const struct wl_group *group = wl_cursor_group(scene);
    const struct wl_group *current =
        wl_model_group(model, wl_model_current_segment(model), wl_model_current_workload(model));
    wl_pick_group(&scene->ui->pinned, group != current ? group : NULL);
    scene->ui->view = WL_VIEW_OVERVIEW;
    return NOTHING;
}

HANDLER(on_escape)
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

HANDLER(on_payload_step)
{
    struct wl_spark_budget *budget = &scene->ui->setup.budget;
    budget->tx_bytes = stepped_payload(budget->tx_bytes, step);
    budget->rx_bytes = stepped_payload(budget->rx_bytes, step);
    return NOTHING;
}

HANDLER(on_payload)
{
    return wl_dialog_open(scene, WL_DIALOG_PAYLOAD);
}

HANDLER(on_run)
{
    const int count = (int)wl_spark_run_count(wl_model_spark(scene->model));
    scene->ui->runs_back = (size_t)wl_clamp((int)scene->ui->runs_back - step, 0, count - 1);
    scene->ui->compared_back = 0;
    return NOTHING;
}

HANDLER(on_compare)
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

HANDLER(on_knob_step)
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

HANDLER(on_knob)
{
    return has_knobs(scene) ? wl_dialog_open(scene, WL_DIALOG_KNOB) : NOTHING;
}

HANDLER(on_knob_value)
{
    return has_knobs(scene) ? wl_dialog_open(scene, WL_DIALOG_VALUE) : NOTHING;
}

HANDLER(on_mark)
{
    return wl_dialog_open(scene, WL_DIALOG_LABEL);
}

HANDLER(on_workload)
{
    return wl_dialog_open(scene, WL_DIALOG_WORKLOAD);
}

HANDLER(on_save)
{
    scene->ui->quit_after_save = false;
    return wl_dialog_open(scene, WL_DIALOG_FILE);
}

HANDLER(on_pass_through)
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

#define IN(view) (1U << WL_VIEW_##view)
#define CHARTS (IN(OVERVIEW) | IN(DENSITY))
#define SPARK (IN(OVERVIEW) | IN(PROFILER))

static const char *hint_pause(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = 1;
    switch (scene->state->phase) {
    case WL_UI_PAUSED:
        return "go on";
    case WL_UI_DONE:
        return "measure more";
    case WL_UI_NO_EDITOR:
        return "try again";
    case WL_UI_HELD:
        return "play";
    case WL_UI_ENDED:
        return "play again";
    case WL_UI_TURNING:
    case WL_UI_RELEASED:
    case WL_UI_LINK_DOWN:
    case WL_UI_STOPPED:
        return NULL;
    default:
        return hint;
    }
}

static const char *hint_knob_step(const struct wl_scene *scene, const char *hint, int *rank)
{
    (void)hint;
    *rank = scene->ui->view == WL_VIEW_OVERVIEW ? 2 : 5;
    const struct wl_ui_state *state = scene->state;
    return scene->ui->knob < state->knob_count ? state->knobs[scene->ui->knob].name : NULL;
}

static const char *hint_knob(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = 7;
    return scene->state->knob_count > 1 ? hint : NULL;
}

static const char *hint_release(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = 1;
    return scene->state->phase == WL_UI_RELEASED ? hint : NULL;
}

static const char *hint_pass_through(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = scene->ui->view == WL_VIEW_BOARD || scene->state->phase == WL_UI_NO_EDITOR ? 1 : 12;
    return hint;
}

static const char *hint_scroll(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = scene->ui->view == WL_VIEW_OVERVIEW ? 8 : 3;
    return scene->ui->scrolls[scene->ui->view].limit > 0 ? hint : NULL;
}

static const char *hint_pan(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = 2;
    return scene->ui->framing.zoom > 0 ? hint : NULL;
}

static const char *hint_escape(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = 1;
    const bool held = scene->ui->pinned.set || scene->ui->framing.zoom > 0;
    return held && (CHARTS >> scene->ui->view & 1) ? hint : NULL;
}

static const char *hint_runs(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = 2;
    return wl_spark_run_count(wl_model_spark(scene->model)) > 1 ? hint : NULL;
}

static const char *hint_payload(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = scene->ui->view == WL_VIEW_PROFILER ? 2 : 11;
    return wl_spark_run_count(wl_model_spark(scene->model)) > 0 ? hint : NULL;
}

static const char *hint_slow(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = wl_model_counts(scene->model)->slow > 0 ? 3 : 9;
    return hint;
}

static const char *hint_chart(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = scene->ui->view == WL_VIEW_DENSITY ? 4 : 10;
    return hint;
}

/* clang-format off */
static const struct wl_binding bindings[] = {
    {"Measuring", "Space", {' '}, {0}, WL_LIVE, 0, WL_DO_PAUSE, NULL,
     "pause, go on, or try again", "pause", 0, hint_pause},
    {NULL, "+/-", {'+', '='}, {'-', '_'}, WL_LIVE, 0, WL_DO_NOTHING, on_knob_step,
     "step the knob: a new segment", NULL, 0, hint_knob_step},
    {NULL, "k", {'k'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, on_knob,
     "choose the knob", "knob", 0, hint_knob},
    {NULL, "v", {'v'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, on_knob_value,
     "choose the knob's value", NULL, 0, NULL},
    {NULL, "m", {'m'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, on_mark,
     "start a segment with a label", "mark", 6, NULL},
    {NULL, "w", {'w'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, on_workload,
     "choose the workload", "workload", 9, NULL},
    {NULL, "s", {'s'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, on_save,
     "save, and go on recording", "save", 5, NULL},
    {NULL, "c", {'c'}, {0}, WL_LIVE, 0, WL_DO_CLEAR, NULL,
     "clear the display only", NULL, 0, NULL},

    {"The board", "i", {'i'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, on_pass_through,
     "type on it, until Ctrl-]", "type on the board", 0, hint_pass_through},
    {NULL, "r", {'r'}, {0}, WL_LIVE, 0, WL_DO_RELEASE, NULL,
     "release the port; take it back", "take the port back", 0, hint_release},
    {NULL, "R", {'R'}, {0}, WL_LIVE, 0, WL_DO_RESET, NULL,
     "reset it", NULL, 0, NULL},

    {"Replay", "Space", {' '}, {0}, WL_REPLAY, 0, WL_DO_PAUSE, NULL,
     "play or pause", "pause", 0, hint_pause},
    {NULL, "+/-", {'+', '='}, {'-', '_'}, WL_REPLAY, 0, WL_DO_SPEED, NULL,
     "faster or slower", "speed", 5, NULL},
    {NULL, "←/→", {WL_KEY_RIGHT}, {WL_KEY_LEFT}, WL_REPLAY, 0, WL_DO_SEEK, NULL,
     "seek by a twentieth", "seek", 4, NULL},
    {NULL, ",/.", {'.'}, {','}, WL_REPLAY, 0, WL_DO_STEP, NULL,
     "step by one sample", "step", 6, NULL},
    {NULL, "Home/End", {WL_KEY_END}, {WL_KEY_HOME}, WL_REPLAY, 0, WL_DO_EDGE, NULL,
     "to the start or the end", NULL, 0, NULL},
    {NULL, "g/G", {'g'}, {'G'}, WL_REPLAY, 0, WL_DO_SEGMENT, NULL,
     "next or previous segment", "segment", 7, NULL},
    {NULL, "l/L", {'l'}, {'L'}, WL_REPLAY, 0, WL_DO_LOSS, NULL,
     "next or previous loss", "loss", 8, NULL},
    {NULL, "s/S", {'s'}, {'S'}, WL_REPLAY, 0, WL_DO_SLOW, NULL,
     "next or previous slow key", "slow key", 0, hint_slow},
    {NULL, "x", {'x'}, {0}, WL_REPLAY, 0, WL_DO_SLOWEST, NULL,
     "to the slowest key", "slowest", 8, NULL},

    {"Histograms and density", "a", {'a'}, {0}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, on_scale,
     "automatic, linear or log axis", "axis", 0, hint_chart},
    {NULL, "z/Z", {'z'}, {'Z'}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, on_zoom,
     "zoom in or out", "zoom", 0, hint_chart},
    {NULL, "</>", {'>'}, {'<'}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, on_pan,
     "pan while zoomed", "pan", 0, hint_pan},
    {NULL, "n", {'n'}, {0}, WL_ALWAYS, CHARTS | IN(DETAILS), WL_DO_NOTHING, on_window,
     "whole segment or its last keys", "last/all", 0, hint_chart},
    {NULL, "b", {'b'}, {0}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, on_next_baseline,
     "next segment as the baseline", "baseline", 10, NULL},
    {NULL, "Esc", {WL_KEY_ESCAPE}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING, on_escape,
     "back to the usual picture", "back", 0, hint_escape},

    {"Segments view", "↑/↓", {WL_KEY_DOWN}, {WL_KEY_UP}, WL_ALWAYS, IN(SEGMENTS), WL_DO_NOTHING,
     on_cursor, "select a segment", "select", 2, NULL},
    {NULL, "b", {'b'}, {0}, WL_ALWAYS, IN(SEGMENTS), WL_DO_NOTHING, on_cursor_baseline,
     "make it the baseline", "baseline", 2, NULL},
    {NULL, "Enter", {WL_KEY_ENTER}, {0}, WL_ALWAYS, IN(SEGMENTS), WL_DO_NOTHING, on_pin,
     "show its histograms", "show", 4, NULL},

    {"SPARK profiler", "[/]", {']'}, {'['}, WL_ALWAYS, SPARK, WL_DO_NOTHING, on_payload_step,
     "step the budget's payload", "payload", 0, hint_payload},
    {NULL, "p", {'p'}, {0}, WL_ALWAYS, SPARK, WL_DO_NOTHING, on_payload,
     "type the payload", NULL, 0, NULL},
    {NULL, "</>", {'>'}, {'<'}, WL_ALWAYS, IN(PROFILER), WL_DO_NOTHING, on_run,
     "earlier or later run (view 5)", "run", 0, hint_runs},
    {NULL, "b", {'b'}, {0}, WL_ALWAYS, IN(PROFILER), WL_DO_NOTHING, on_compare,
     "compare two runs (view 5)", "compare", 0, hint_runs},

    {"Everywhere", "↑/↓", {WL_KEY_DOWN}, {WL_KEY_UP}, WL_ALWAYS, ~IN(SEGMENTS), WL_DO_NOTHING,
     on_scroll, "scroll", "scroll", 0, hint_scroll},
    {NULL, "PgUp/PgDn", {WL_KEY_PAGE_DOWN}, {WL_KEY_PAGE_UP}, WL_ALWAYS, 0, WL_DO_NOTHING,
     on_page, "scroll by a page", NULL, 0, NULL},
    {NULL, "Tab", {'\t'}, {WL_KEY_BACK_TAB}, WL_ALWAYS, 0, WL_DO_NOTHING, on_next_view,
     "next view; Shift-Tab goes back", "view", 3, NULL},
    {NULL, "1-7", {'1', '2', '3', '4', '5', '6', '7'}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING,
     on_view_number, "straight to a view", NULL, 0, NULL},
    {NULL, "t", {'t'}, {0}, WL_ALWAYS, 0, WL_DO_THEME, NULL,
     "next theme", "theme", 8, NULL},
    {NULL, "Ctrl-L", {WL_CONTROL('l')}, {0}, WL_ALWAYS, 0, WL_DO_REDRAW, NULL,
     "draw the screen afresh", NULL, 0, NULL},
    {NULL, "Ctrl-Z", {WL_CONTROL('z')}, {0}, WL_ALWAYS, 0, WL_DO_SUSPEND, NULL,
     "suspend", NULL, 0, NULL},
    {NULL, "?", {'?', WL_KEY_F1}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING, on_help,
     "this help", "help", 0, NULL},
    {NULL, "q", {'q', WL_CONTROL('c'), WL_CONTROL('\\')}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING,
     on_quit, "quit and print the summary", "quit", 0, NULL},
};
/* clang-format on */

const struct wl_binding *wl_binding_at(size_t index)
{
    return index < WL_COUNT(bindings) ? &bindings[index] : NULL;
}

bool wl_binding_in_mode(const struct wl_binding *binding, const struct wl_scene *scene)
{
    return (binding->modes & (scene->state->replay != NULL ? WL_REPLAY : WL_LIVE)) != 0;
}

bool wl_binding_applies(const struct wl_binding *binding, const struct wl_scene *scene)
{
    return wl_binding_in_mode(binding, scene) &&
           (binding->views == 0 || (binding->views >> scene->ui->view & 1));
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

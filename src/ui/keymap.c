/* The key table, and what each key does. */
#include "view.h"

#define PAYLOAD_STEP 10

/* All handlers share one signature, and few need all of it. */
#define UNUSED __attribute__((unused))
#define HANDLER(name) \
    static void name(const struct wl_scene *scene UNUSED, struct wl_ui *ui, int step UNUSED)

HANDLER(on_next_view)
{
    ui->view = (enum wl_view)(((int)ui->view + WL_VIEW_COUNT + step) % WL_VIEW_COUNT);
}

HANDLER(on_view_number)
{
    ui->view = (enum wl_view)ui->action.index;
}

static void move_cursor(const struct wl_scene *scene, int rows)
{
    const struct wl_group *from = wl_cursor_group(scene);
    const struct wl_group *to = wl_model_next_group(scene->model, NULL);
    for (const struct wl_group *group = to; group != from; rows++)
        group = wl_model_next_group(scene->model, group);
    for (; rows > 0 && wl_model_next_group(scene->model, to) != NULL; rows--)
        to = wl_model_next_group(scene->model, to);
    wl_pick_group(&scene->ui->cursor, to);
}

/* The log's offset counts back from its end, so that it follows new entries. */
HANDLER(on_scroll)
{
    struct wl_scroll *scroll = &ui->scrolls[ui->view];
    if (ui->view == WL_VIEW_SEGMENTS)
        move_cursor(scene, step);
    scroll->offset =
        wl_clamp(scroll->offset + (ui->view == WL_VIEW_LOG ? -step : step), 0, scroll->limit);
}

HANDLER(on_page)
{
    on_scroll(scene, ui, step * ui->scrolls[ui->view].page);
}

HANDLER(on_scale)
{
    static const char *const names[WL_SCALE_COUNT] = {
        "automatic: logarithmic only where the data needs it", "linear", "logarithmic"};
    ui->framing = (struct wl_framing){.scale = (ui->framing.scale + 1) % WL_SCALE_COUNT};
    wl_ui_say(ui, WL_ROLE_TEXT, "The axis is %s.", names[ui->framing.scale]);
}

/* The first step is about the median RTT. */
HANDLER(on_zoom)
{
    const struct wl_stats *rtt = &scene->summary.figures[WL_FIGURE_RTT];
    if (ui->framing.zoom == 0 && !wl_scene_axis(scene, &ui->framing.whole))
        return;
    if (ui->framing.zoom == 0)
        ui->framing.centre = wl_axis_place(ui->framing.whole, rtt->count > 0 ? rtt->median.ns : 0);
    wl_framing_move(&ui->framing, step, 0);
}

HANDLER(on_pan)
{
    wl_framing_move(&ui->framing, 0, step);
}

HANDLER(on_window)
{
    ui->last_only = !ui->last_only;
    if (ui->last_only)
        wl_ui_say(ui, WL_ROLE_TEXT, "Showing the last %s. Verdicts still use whole segments.",
                  wl_count_words(ui->setup.last, "key").text);
    else
        wl_ui_say(ui, WL_ROLE_TEXT, "Showing the whole segment.");
}

HANDLER(on_baseline)
{
    const size_t count = wl_model_segment_count(scene->model);
    const struct wl_group *group = ui->view == WL_VIEW_SEGMENTS ? wl_cursor_group(scene) : NULL;
    for (size_t i = 1; i <= count && group == NULL; i++)
        group =
            wl_model_group(scene->model, (scene->baseline_segment + i) % count, scene->workload);
    wl_pick_group(&ui->baseline, group);
    if (group != NULL)
        wl_ui_say(ui, WL_ROLE_TEXT, "The baseline is %s.", wl_label_or_none(wl_group_label(group)));
}

HANDLER(on_pin)
{
    const struct wl_model *model = scene->model;
    const struct wl_group *group = wl_cursor_group(scene);
    const struct wl_group *current =
        wl_model_group(model, wl_model_current_segment(model), wl_model_current_workload(model));
    wl_pick_group(&ui->pinned, group != current ? group : NULL);
    ui->view = WL_VIEW_OVERVIEW;
}

HANDLER(on_escape)
{
    if (ui->view != WL_VIEW_DENSITY || (ui->framing.zoom == 0 && !ui->pinned.set))
        ui->view = WL_VIEW_OVERVIEW;
    ui->framing.zoom = 0;
    ui->pinned.set = ui->cursor.set = false;
    ui->inspected_at = WL_INSPECT_LATEST;
}

/* A paused replay has a chosen key already. */
HANDLER(on_inspect)
{
    const int first = scene->state->phase == WL_UI_HELD ? WL_INSPECT_LATEST : WL_INSPECT_SLOWEST;
    wl_inspect(scene, ui->view == WL_VIEW_INSPECTOR ? (int)ui->inspected_at + step : first);
    ui->view = WL_VIEW_INSPECTOR;
}

HANDLER(on_hide_spark)
{
    ui->spark_hidden = !ui->spark_hidden;
    wl_ui_say(ui, WL_ROLE_TEXT, "The SPARK panel %s.",
              ui->spark_hidden ? "is hidden; view 5 has its figures"
                               : "shows once a profiler has spoken");
}

HANDLER(on_payload_step)
{
    unsigned *const sizes[] = {&ui->setup.budget.tx_bytes, &ui->setup.budget.rx_bytes};
    for (size_t i = 0; i < WL_COUNT(sizes); i++) {
        const int nudged = (int)*sizes[i] + (step > 0 ? PAYLOAD_STEP : -1);
        *sizes[i] =
            (unsigned)wl_clamp(nudged / PAYLOAD_STEP * PAYLOAD_STEP, 0, WL_SPARK_PAYLOAD_MAX);
    }
}

HANDLER(on_run)
{
    const int count = (int)wl_spark_run_count(wl_model_spark(scene->model));
    ui->runs_back = (size_t)wl_clamp((int)ui->runs_back - step, 0, count - 1);
    ui->compared_back = 0;
}

HANDLER(on_compare)
{
    if (ui->runs_back + ui->compared_back + 1 < wl_spark_run_count(wl_model_spark(scene->model)))
        ui->compared_back++;
    else if (ui->compared_back > 0)
        ui->compared_back = 0;
    else
        wl_ui_say(ui, WL_ROLE_TEXT, "There is no earlier profiler run to compare this one with.");
    ui->scrolls[WL_VIEW_PROFILER].offset = ui->compared_back > 0 ? 1 : 0; /* to the table */
}

/* With no known place to step from, the user has to say. */
HANDLER(on_knob_step)
{
    const struct wl_ui_knob *knob = wl_chosen_knob(scene);
    const size_t to = wl_knob_value_index(knob) + (size_t)step;
    if (wl_knob_value_index(knob) == knob->value_count)
        wl_dialog_open(scene, WL_DIALOG_VALUE);
    else if (to < knob->value_count)
        ui->action = (struct wl_ui_action){WL_DO_TURN, (int)to, .index = ui->knob};
    else
        wl_ui_say(ui, WL_ROLE_TEXT, "%s=%s is the knob's %s value; %c goes the other way.",
                  knob->name, knob->value, step > 0 ? "last" : "first", step > 0 ? '-' : '+');
}

HANDLER(on_flash)
{
    if (scene->state->can_flash)
        ui->action.verb = WL_DO_FLASH;
    else
        wl_dialog_open(scene, WL_DIALOG_FLASH);
}

HANDLER(on_real_use)
{
    const bool stops = scene->state->workload == WL_WORKLOAD_MIXED;
    ui->action = (struct wl_ui_action){WL_DO_WORKLOAD,
                                       .index = stops ? WL_WORKLOAD_TYPING : WL_WORKLOAD_MIXED};
    wl_ui_say(ui, WL_ROLE_ACCENT, "%s",
              stops ? "Back to letters."
                    : "Real use: wirelag will press Enter and scroll in this text, then undo it.");
}

HANDLER(on_pass_through)
{
    ui->passing_through = wl_phases[scene->state->phase].space != NULL;
    if (!ui->passing_through) {
        wl_ui_say(ui, WL_ROLE_TEXT, "The board cannot be typed on just now.");
        return;
    }
    ui->view = WL_VIEW_BOARD;
    ui->action.verb = WL_DO_PASS_THROUGH;
}

/* A moment has the bit of its view, and those of these that hold. */
#define IN(view) (1U << WL_VIEW_##view)
enum {
    CHARTS = IN(OVERVIEW) | IN(DENSITY),
    SPARK = IN(OVERVIEW) | IN(PROFILER),
    KNOBS = IN(COUNT),
    RELEASED = KNOBS << 1,
    NO_EDITOR = KNOBS << 2,
    SCROLLS = KNOBS << 3,
    ZOOMED = KNOBS << 4,
    HELD = KNOBS << 5, /* a chart, by a zoom or on another segment */
    RUN = KNOBS << 6,  /* of the profiler; then, several */
    RUNS = KNOBS << 7,
    SLOW = KNOBS << 8,
    FLASHES = KNOBS << 9,
};

static unsigned moment_of(const struct wl_scene *scene)
{
    const struct wl_ui *ui = scene->ui;
    const struct wl_ui_state *state = scene->state;
    const size_t runs = wl_spark_run_count(wl_model_spark(scene->model));
    const bool held = (ui->pinned.set || ui->framing.zoom > 0) && (CHARTS >> ui->view & 1);
    return 1U << ui->view | (state->knob_count > 1 ? KNOBS : 0) |
           (state->phase == WL_UI_RELEASED ? RELEASED : 0) |
           (state->phase == WL_UI_NO_EDITOR ? NO_EDITOR : 0) |
           (ui->scrolls[ui->view].limit > 0 ? SCROLLS : 0) | (ui->framing.zoom > 0 ? ZOOMED : 0) |
           (held ? HELD : 0) | (runs > 0 ? RUN : 0) | (runs > 1 ? RUNS : 0) |
           (wl_model_counts(scene->model)->slow > 0 ? SLOW : 0) | (state->can_flash ? FLASHES : 0);
}

/* clang-format off */
const struct wl_binding wl_bindings[] = {
    {"Measuring", .modes = WL_LIVE},
    {"Space", WL_LIVE, 0, {' '}, {0}, "pause, go on, or try again", WL_DO_PAUSE, .rank = 1},
    {"u", WL_LIVE, 0, {'u'}, {0}, "real use, or back to letters", .handler = on_real_use,
     .rank = 1},
    {"f", WL_LIVE, 0, {'f'}, {0}, "flash, and measure again", .handler = on_flash,
     "flash", 6, .urgent = FLASHES},
    {"+/-", WL_LIVE, 0, {'+', '='}, {'-', '_'}, "step the knob: a new segment",
     .handler = on_knob_step, .rank = 5, .urgent = IN(OVERVIEW)},
    {"k", WL_LIVE, 0, {'k'}, {0}, "choose the knob", .dialog = WL_DIALOG_KNOB,
     .hint = "knob", 7, KNOBS},
    {"v", WL_LIVE, 0, {'v'}, {0}, "choose the knob's value", .dialog = WL_DIALOG_VALUE},
    {"m", WL_LIVE, 0, {'m'}, {0}, "start a segment with a label", .dialog = WL_DIALOG_LABEL,
     .hint = "mark", 9},
    {"o", WL_LIVE, 0, {'o'}, {0}, "compare with a saved session", WL_DO_LIST_SESSIONS,
     .hint = "open a baseline", 8},
    {"w", WL_LIVE, 0, {'w'}, {0}, "choose the workload", .dialog = WL_DIALOG_WORKLOAD,
     .hint = "workload", 6},
    {"s", WL_LIVE, 0, {'s'}, {0}, "save under a name of your own", .dialog = WL_DIALOG_FILE,
     .hint = "save", 7},
    {"c", WL_LIVE, 0, {'c'}, {0}, "clear the display only", .verb = WL_DO_CLEAR},
    {"i", WL_LIVE, 0, {'i'}, {0}, "type on the board until Ctrl-]", .handler = on_pass_through,
     "type on the board", 12, .urgent = IN(BOARD) | NO_EDITOR},
    {"r", WL_LIVE, 0, {'r'}, {0}, "release the port; take it back", WL_DO_RELEASE,
     .hint = "take the port back", 1, RELEASED},
    {"R", WL_LIVE, 0, {'R'}, {0}, "reset a board on a serial port", .verb = WL_DO_RESET},

    {"Replay", .modes = WL_REPLAY},
    {"Space", WL_REPLAY, 0, {' '}, {0}, "play or pause", WL_DO_PAUSE, .rank = 1},
    {"+/-", WL_REPLAY, 0, {'+', '='}, {'-', '_'}, "faster or slower", WL_DO_SPEED,
     .hint = "speed", 5},
    {"←/→", WL_REPLAY, 0, {WL_KEY_RIGHT}, {WL_KEY_LEFT}, "seek by a twentieth", WL_DO_SEEK,
     .hint = "seek", 4},
    {",/.", WL_REPLAY, 0, {'.'}, {','}, "step by one sample", WL_DO_STEP, .hint = "step", 6},
    {"Home/End", WL_REPLAY, 0, {WL_KEY_END}, {WL_KEY_HOME}, "to the start or the end",
     .verb = WL_DO_EDGE},
    {"g/G", WL_REPLAY, 0, {'g'}, {'G'}, "next or previous segment", WL_DO_SEGMENT,
     .hint = "segment", 7},
    {"l/L", WL_REPLAY, 0, {'l'}, {'L'}, "next or previous loss", WL_DO_LOSS, .hint = "loss", 8},
    {"s/S", WL_REPLAY, 0, {'s'}, {'S'}, "next or previous slow key", WL_DO_SLOW,
     .hint = "slow key", 9, .urgent = SLOW},
    {"x", WL_REPLAY, 0, {'x'}, {0}, "to the slowest key", WL_DO_SLOWEST, .hint = "slowest", 8},

    {"Histograms and density", .modes = WL_ALWAYS},
    {"Enter", WL_ALWAYS, CHARTS | IN(DETAILS), {WL_KEY_ENTER}, {0}, "why the slowest key was slow",
     .handler = on_inspect, "why", 5, .urgent = SLOW},
    {"a", WL_ALWAYS, CHARTS, {'a'}, {0}, "automatic, linear or log axis", .handler = on_scale,
     "axis", 10, .urgent = IN(DENSITY)},
    {"z/Z", WL_ALWAYS, CHARTS, {'z'}, {'Z'}, "zoom in or out", .handler = on_zoom,
     "zoom", 10, .urgent = IN(DENSITY)},
    {"</>", WL_ALWAYS, CHARTS, {'>'}, {'<'}, "pan while zoomed", .handler = on_pan,
     "pan", 2, ZOOMED},
    {"n", WL_ALWAYS, CHARTS | IN(DETAILS), {'n'}, {0}, "whole segment or its last keys",
     .handler = on_window, "last/all", 10},
    {"b", WL_ALWAYS, CHARTS, {'b'}, {0}, "next segment as the baseline", .handler = on_baseline,
     "baseline", 10},
    {"Esc", WL_ALWAYS, 0, {WL_KEY_ESCAPE}, {0}, "back to the usual picture", .handler = on_escape,
     "back", 1, HELD | IN(INSPECTOR)},

    {"Segments (2) and why (8)", .modes = WL_ALWAYS},
    {"↑/↓", WL_ALWAYS, IN(SEGMENTS), {WL_KEY_DOWN}, {WL_KEY_UP}, "",
     .handler = on_scroll, "select", 3},
    {"b", WL_ALWAYS, IN(SEGMENTS), {'b'}, {0}, "make the selection the baseline",
     .handler = on_baseline, "baseline", 1},
    {"Enter", WL_ALWAYS, IN(SEGMENTS), {WL_KEY_ENTER}, {0}, "show its histograms",
     .handler = on_pin, "show", 4},
    {"n", WL_LIVE, IN(SEGMENTS), {'n'}, {0}, "rename the selection", .dialog = WL_DIALOG_RENAME,
     .hint = "name", 1},
    {"d", WL_LIVE, IN(SEGMENTS), {'d'}, {0}, "drop the selection", .dialog = WL_DIALOG_DROP,
     .hint = "drop", 1},
    {"</>", WL_ALWAYS, IN(INSPECTOR), {'>'}, {'<'}, "latest, typical or a slow key",
     .handler = on_inspect, "other keys", 1},

    {"SPARK profiler", .modes = WL_ALWAYS},
    {"h", WL_ALWAYS, IN(OVERVIEW), {'h'}, {0}, "hide or show its panel", .handler = on_hide_spark,
     "SPARK", 7, RUN},
    {"[/]", WL_ALWAYS, SPARK, {']'}, {'['}, "step the budget's payload", .handler = on_payload_step,
     "payload", 11, RUN, IN(PROFILER)},
    {"p", WL_ALWAYS, SPARK, {'p'}, {0}, "type the payload", .dialog = WL_DIALOG_PAYLOAD},
    {"</>", WL_ALWAYS, IN(PROFILER), {'>'}, {'<'}, "earlier or later run (view 5)",
     .handler = on_run, "run", 2, RUNS},
    {"b", WL_ALWAYS, IN(PROFILER), {'b'}, {0}, "compare two runs (view 5)", .handler = on_compare,
     "compare", 2, RUNS},

    {"Everywhere", .modes = WL_ALWAYS},
    {"↑/↓", WL_ALWAYS, ~IN(SEGMENTS), {WL_KEY_DOWN}, {WL_KEY_UP}, "scroll or select",
     .handler = on_scroll, "scroll", 8, SCROLLS, IN(COUNT) - 1 - IN(OVERVIEW)},
    {"PgUp/PgDn", WL_ALWAYS, 0, {WL_KEY_PAGE_DOWN}, {WL_KEY_PAGE_UP}, "scroll by a page",
     .handler = on_page},
    {"Tab", WL_ALWAYS, 0, {'\t'}, {WL_KEY_BACK_TAB}, "next view; Shift-Tab goes back",
     .handler = on_next_view, "view", 7},
    {"1-8", WL_ALWAYS, 0, {'1', '2', '3', '4', '5', '6', '7', '8'}, {0}, "straight to a view",
     .handler = on_view_number},
    {"t", WL_ALWAYS, 0, {'t'}, {0}, "next theme", WL_DO_THEME, .hint = "theme", 8},
    {"Ctrl-L", WL_ALWAYS, 0, {WL_CONTROL('l')}, {0}, "draw the screen afresh",
     .verb = WL_DO_REDRAW},
    {"Ctrl-Z", WL_ALWAYS, 0, {WL_CONTROL('z')}, {0}, "suspend", .verb = WL_DO_SUSPEND},
    {"?", WL_ALWAYS, 0, {'?', WL_KEY_F1}, {0}, "", .dialog = WL_DIALOG_HELP,
     .hint = "help"},
    {"q", WL_ALWAYS, 0, {'q', WL_CONTROL('c'), WL_CONTROL('\\')}, {0}, "quit and print the summary",
     WL_DO_QUIT, .hint = "quit"},
    {0},
};
/* clang-format on */

static bool applies(const struct wl_binding *binding, const struct wl_scene *scene)
{
    return wl_binding_in_mode(binding, scene) &&
           (binding->views == 0 || (binding->views >> scene->ui->view & 1));
}

const char *wl_binding_hint(const struct wl_binding *binding, const struct wl_scene *scene,
                            int *rank)
{
    const unsigned moment = moment_of(scene);
    *rank = binding->urgent & moment ? 2 : binding->rank;
    if (!applies(binding, scene) || (binding->only != 0 && (binding->only & moment) == 0))
        return NULL;
    if (binding->verb == WL_DO_PAUSE)
        return wl_phases[scene->state->phase].space;
    if (binding->handler == on_flash && scene->state->simulated && !scene->state->can_flash)
        return NULL;
    if (binding->handler == on_real_use)
        return scene->state->workload == WL_WORKLOAD_MIXED ? "letters" : "real use";
    if (binding->handler == on_knob_step)
        return scene->state->knob_count > 0 ? wl_chosen_knob(scene)->name : "add a knob";
    return binding->hint;
}

/* The key's place in a list, or -1. */
static int place_of(const int *keys, int key)
{
    int at = 0;
    while (keys[at] != 0 && keys[at] != key)
        at++;
    return keys[at] != 0 ? at : -1;
}

static void dispatch(const struct wl_scene *scene, int key)
{
    for (const struct wl_binding *binding = wl_bindings; binding->name != NULL; binding++) {
        const int place = place_of(binding->keys, key);
        if ((place < 0 && place_of(binding->back, key) < 0) || !applies(binding, scene))
            continue;
        scene->ui->action =
            (struct wl_ui_action){binding->verb, place >= 0 ? 1 : -1, .index = (size_t)place};
        if (binding->handler != NULL)
            binding->handler(scene, scene->ui, scene->ui->action.amount);
        else if (binding->dialog != WL_DIALOG_NONE)
            wl_dialog_open(scene, binding->dialog);
        return;
    }
}

struct wl_ui_action wl_ui_key(struct wl_ui *ui, const struct wl_ui_state *state, int key)
{
    if (key != WL_CONTROL('l')) {
        ui->message[0] = '\0';
        ui->shows_output = false;
    }
    if (ui->passing_through) {
        ui->passing_through = key != WL_KEY_LEAVE_BOARD;
        return ui->passing_through ? (struct wl_ui_action){WL_DO_TYPE, .amount = key}
                                   : (struct wl_ui_action){WL_DO_PASS_THROUGH, .amount = 0};
    }
    const struct wl_scene scene = wl_scene_of(ui, state);
    ui->action = (struct wl_ui_action){.verb = WL_DO_NOTHING};
    if (ui->dialog != WL_DIALOG_NONE && key != WL_CONTROL('z') && key != WL_CONTROL('l'))
        wl_dialog_key(&scene, key);
    else
        dispatch(&scene, key);
    /* Whoever changes something wants to see its effect. */
    const enum wl_ui_verb verb = ui->action.verb;
    const bool changes = verb == WL_DO_TURN || verb == WL_DO_FLASH || verb == WL_DO_MARK ||
                         verb == WL_DO_WORKLOAD || verb == WL_DO_CLEAR;
    if (verb == WL_DO_OPEN_BASELINE)
        ui->baseline.set = false;
    if (changes)
        ui->pinned.set = ui->cursor.set = false;
    if (changes || verb >= WL_DO_STEP)
        ui->inspected_at = WL_INSPECT_LATEST;
    return ui->action;
}

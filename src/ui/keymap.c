/* The key table. */
#include "keymap.h"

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

static const char *hint_chart(const struct wl_scene *scene, const char *hint, int *rank)
{
    *rank = scene->ui->view == WL_VIEW_DENSITY ? 4 : 10;
    return hint;
}

/* clang-format off */
static const struct wl_binding bindings[] = {
    {"Measuring", "Space", {' '}, {0}, WL_LIVE, 0, WL_DO_PAUSE, NULL,
     "pause, go on, or try again", "pause", 0, hint_pause},
    {NULL, "+/-", {'+', '='}, {'-', '_'}, WL_LIVE, 0, WL_DO_NOTHING, wl_on_knob_step,
     "step the knob: a new segment", NULL, 0, hint_knob_step},
    {NULL, "k", {'k'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, wl_on_knob,
     "choose the knob", "knob", 0, hint_knob},
    {NULL, "v", {'v'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, wl_on_knob_value,
     "choose the knob's value", NULL, 0, NULL},
    {NULL, "m", {'m'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, wl_on_mark,
     "start a segment with a label", "mark", 6, NULL},
    {NULL, "w", {'w'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, wl_on_workload,
     "choose the workload", "workload", 9, NULL},
    {NULL, "s", {'s'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, wl_on_save,
     "save, and go on recording", "save", 5, NULL},
    {NULL, "c", {'c'}, {0}, WL_LIVE, 0, WL_DO_CLEAR, NULL,
     "clear the display only", NULL, 0, NULL},

    {"The board", "i", {'i'}, {0}, WL_LIVE, 0, WL_DO_NOTHING, wl_on_pass_through,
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
    {NULL, "x", {'x'}, {0}, WL_REPLAY, 0, WL_DO_SLOWEST, NULL,
     "to the slowest key", "slowest", 8, NULL},

    {"Histograms and density", "a", {'a'}, {0}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, wl_on_scale,
     "automatic, linear or log axis", "axis", 0, hint_chart},
    {NULL, "z/Z", {'z'}, {'Z'}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, wl_on_zoom,
     "zoom in or out", "zoom", 0, hint_chart},
    {NULL, "</>", {'>'}, {'<'}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, wl_on_pan,
     "pan while zoomed", "pan", 0, hint_pan},
    {NULL, "n", {'n'}, {0}, WL_ALWAYS, CHARTS | IN(DETAILS), WL_DO_NOTHING, wl_on_window,
     "whole segment or its last keys", "last/all", 0, hint_chart},
    {NULL, "b", {'b'}, {0}, WL_ALWAYS, CHARTS, WL_DO_NOTHING, wl_on_next_baseline,
     "next segment as the baseline", "baseline", 10, NULL},
    {NULL, "Esc", {WL_KEY_ESCAPE}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING, wl_on_escape,
     "back to the usual picture", "back", 0, hint_escape},

    {"Segments view", "↑/↓", {WL_KEY_DOWN}, {WL_KEY_UP}, WL_ALWAYS, IN(SEGMENTS), WL_DO_NOTHING,
     wl_on_cursor, "select a segment", "select", 2, NULL},
    {NULL, "b", {'b'}, {0}, WL_ALWAYS, IN(SEGMENTS), WL_DO_NOTHING, wl_on_cursor_baseline,
     "make it the baseline", "baseline", 2, NULL},
    {NULL, "Enter", {WL_KEY_ENTER}, {0}, WL_ALWAYS, IN(SEGMENTS), WL_DO_NOTHING, wl_on_pin,
     "show its histograms", "show", 4, NULL},

    {"SPARK profiler", "[/]", {']'}, {'['}, WL_ALWAYS, SPARK, WL_DO_NOTHING, wl_on_payload_step,
     "step the budget's payload", "payload", 0, hint_payload},
    {NULL, "p", {'p'}, {0}, WL_ALWAYS, SPARK, WL_DO_NOTHING, wl_on_payload,
     "type the payload", NULL, 0, NULL},
    {NULL, "</>", {'>'}, {'<'}, WL_ALWAYS, IN(PROFILER), WL_DO_NOTHING, wl_on_run,
     "earlier or later run (view 5)", "run", 0, hint_runs},
    {NULL, "b", {'b'}, {0}, WL_ALWAYS, IN(PROFILER), WL_DO_NOTHING, wl_on_compare,
     "compare two runs (view 5)", "compare", 0, hint_runs},

    {"Everywhere", "↑/↓", {WL_KEY_DOWN}, {WL_KEY_UP}, WL_ALWAYS, ~IN(SEGMENTS), WL_DO_NOTHING,
     wl_on_scroll, "scroll", "scroll", 0, hint_scroll},
    {NULL, "PgUp/PgDn", {WL_KEY_PAGE_DOWN}, {WL_KEY_PAGE_UP}, WL_ALWAYS, 0, WL_DO_NOTHING,
     wl_on_page, "scroll by a page", NULL, 0, NULL},
    {NULL, "Tab", {'\t'}, {WL_KEY_BACK_TAB}, WL_ALWAYS, 0, WL_DO_NOTHING, wl_on_next_view,
     "next view; Shift-Tab goes back", "view", 3, NULL},
    {NULL, "1-7", {'1', '2', '3', '4', '5', '6', '7'}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING,
     wl_on_view_number, "straight to a view", NULL, 0, NULL},
    {NULL, "t", {'t'}, {0}, WL_ALWAYS, 0, WL_DO_THEME, NULL,
     "next theme", "theme", 8, NULL},
    {NULL, "Ctrl-L", {WL_CONTROL('l')}, {0}, WL_ALWAYS, 0, WL_DO_REDRAW, NULL,
     "draw the screen afresh", NULL, 0, NULL},
    {NULL, "Ctrl-Z", {WL_CONTROL('z')}, {0}, WL_ALWAYS, 0, WL_DO_SUSPEND, NULL,
     "suspend", NULL, 0, NULL},
    {NULL, "?", {'?', WL_KEY_F1}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING, wl_on_help,
     "this help", "help", 0, NULL},
    {NULL, "q", {'q', WL_CONTROL('c'), WL_CONTROL('\\')}, {0}, WL_ALWAYS, 0, WL_DO_NOTHING,
     wl_on_quit, "quit and print the summary", "quit", 0, NULL},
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

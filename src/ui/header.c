/* The top line, the row of views, and a replay's position bar. */
#include <string.h>

#include "format.h"
#include "view.h"

#define TARGET_MIN_WIDTH 14
#define LABEL_MIN_WIDTH 12

static const struct {
    const char *name;
    enum wl_role role;
} phases[] = {
    [WL_UI_HANDSHAKE] = {"HANDSHAKE", WL_ROLE_ACCENT},
    [WL_UI_MEASURING] = {"INSERT", WL_ROLE_GOOD},
    [WL_UI_DONE] = {"DONE", WL_ROLE_ACCENT},
    [WL_UI_PAUSED] = {"PAUSED", WL_ROLE_WARNING},
    [WL_UI_TURNING] = {"KNOB", WL_ROLE_ACCENT},
    [WL_UI_PASSING_THROUGH] = {"PASSTHROUGH", WL_ROLE_WARNING},
    [WL_UI_NO_EDITOR] = {"NO EDITOR", WL_ROLE_BAD},
    [WL_UI_LINK_DOWN] = {"LINK DOWN", WL_ROLE_BAD},
    [WL_UI_RELEASED] = {"RELEASED", WL_ROLE_WARNING},
    [WL_UI_STOPPED] = {"STOPPED", WL_ROLE_BAD},
    [WL_UI_PLAYING] = {"REPLAY", WL_ROLE_ACCENT},
    [WL_UI_HELD] = {"REPLAY PAUSED", WL_ROLE_WARNING},
    [WL_UI_ENDED] = {"REPLAY ENDED", WL_ROLE_ACCENT},
};

/* What the line holds, as it is cut down to fit. */
struct heading {
    bool name;
    int target_width;
    bool workload;
    int label_width;
    const char *file; /* empty to show only that there is one */
    bool clock;
};

static const char *current_label(const struct wl_model *model)
{
    const size_t segment = wl_model_current_segment(model);
    return segment != WL_NO_SEGMENT ? wl_model_segment_label(model, segment) : "";
}

static void write_left_side(const struct wl_scene *scene, const struct heading *heading,
                            struct wl_pen *pen)
{
    const struct wl_ui_state *state = scene->state;
    if (heading->name)
        wl_write(pen, WL_ROLE_TITLE, " wirelag ");
    if (state->simulated) {
        wl_write_badge(pen, WL_ROLE_WARNING, "SIMULATED");
        pen->x++;
    }
    if (heading->target_width > 0) {
        wl_write_left(pen, heading->target_width, WL_ROLE_TEXT, state->target);
        pen->x++;
    }
    const bool raw = state->phase == WL_UI_MEASURING && state->no_insert_mode;
    wl_write_badge(pen, phases[state->phase].role, raw ? "MEASURING" : phases[state->phase].name);
    if (heading->workload)
        wl_write(pen, WL_ROLE_TEXT, " %s",
                 wl_workload_name(wl_model_current_workload(scene->model)));
    if (heading->label_width > 0) {
        pen->x += 2;
        wl_write_left(pen, heading->label_width, WL_ROLE_TITLE, current_label(scene->model));
    }
}

static void write_right_side(const struct wl_ui_state *state, const struct heading *heading,
                             struct wl_pen *pen)
{
    if (state->file != NULL) {
        wl_write(pen, WL_ROLE_BAD, state->file_problem != NULL ? "  × NOT SAVING" : "  ● REC");
        if (*heading->file != '\0')
            wl_write(pen, WL_ROLE_TEXT, " %s", heading->file);
    }
    if (heading->clock)
        wl_write(pen, WL_ROLE_FAINT, "  %s ", wl_clock_words(state->clock_ns).text);
}

static int excess(const struct wl_scene *scene, const struct heading *heading, struct wl_area line)
{
    struct wl_pen dry = {wl_area_part(line, 0, 0, 0, 0), 0, 0};
    write_left_side(scene, heading, &dry);
    write_right_side(scene->state, heading, &dry);
    return wl_max(0, dry.x - line.width);
}

static void shrink(int *width, int by, int least)
{
    *width = wl_max(*width - by, wl_min(*width, least));
}

void wl_draw_header(const struct wl_scene *scene, struct wl_area line)
{
    const struct wl_ui_state *state = scene->state;
    const char *file = state->file != NULL ? state->file : "";
    const char *slash = strrchr(file, '/');
    struct heading heading = {
        .name = true,
        .target_width = state->target != NULL ? wl_text_width(line, state->target) : 0,
        .workload = true,
        .label_width = wl_text_width(line, current_label(scene->model)),
        .file = slash != NULL ? slash + 1 : file,
        .clock = state->replay == NULL,
    };
    shrink(&heading.target_width, excess(scene, &heading, line), 2 * TARGET_MIN_WIDTH);
    if (excess(scene, &heading, line) > 0)
        heading.file = "";
    shrink(&heading.label_width, excess(scene, &heading, line), 2 * LABEL_MIN_WIDTH);
    shrink(&heading.target_width, excess(scene, &heading, line), TARGET_MIN_WIDTH);
    heading.name = excess(scene, &heading, line) == 0;
    shrink(&heading.label_width, excess(scene, &heading, line), LABEL_MIN_WIDTH);
    if (excess(scene, &heading, line) > 0)
        heading.target_width = 0;
    heading.clock &= excess(scene, &heading, line) == 0;
    heading.workload = excess(scene, &heading, line) == 0;

    struct wl_pen right = {wl_area_part(line, 0, 0, 0, 0), 0, 0};
    write_right_side(state, &heading, &right);
    struct wl_pen pen = {line, 0, 0};
    write_left_side(scene, &heading, &pen);
    pen.x = wl_max(pen.x, line.width - right.x);
    write_right_side(state, &heading, &pen);
}

void wl_draw_tabs(const struct wl_scene *scene, struct wl_area line)
{
    struct wl_pen pen = {line, 0, 0};
    for (int view = 0; view < WL_VIEW_COUNT; view++) {
        const bool shown = view == (int)scene->ui->view;
        wl_write(&pen, shown ? WL_ROLE_SELECTED : WL_ROLE_ACCENT, " %d ", view + 1);
        if (shown || line.width >= 76)
            wl_write(&pen, shown ? WL_ROLE_SELECTED : WL_ROLE_FAINT, "%s ", wl_views[view].name);
    }
}

void wl_draw_position(const struct wl_scene *scene, struct wl_area *area)
{
    const struct wl_ui_replay *replay = scene->state->replay;
    struct wl_area bar = wl_area_take_bottom(area, 1);
    const struct wl_phrase time =
        wl_phrase(" %s / %s  %g× ", wl_clock_words(scene->state->clock_ns).text,
                  wl_clock_words(replay->duration_ns).text, replay->speed);
    struct wl_pen pen = {wl_area_take_right(&bar, wl_text_width(bar, time.text)), 0, 0};
    wl_write(&pen, WL_ROLE_TEXT, "%s", time.text);

    bar = wl_area_part(bar, 1, 0, bar.width - 1, 1);
    const double played =
        replay->duration_ns > 0 ? (double)scene->state->clock_ns / (double)replay->duration_ns : 1;
    const int head = wl_clamp((int)(played * (bar.width - 1)), 0, bar.width - 1);
    wl_fill(bar, WL_ROLE_BORDER, U'─');
    wl_fill(wl_area_part(bar, 0, 0, head, 1), WL_ROLE_ACCENT, U'━');
    /* Where several share a cell, the later of these shows. */
    static const struct {
        enum wl_ui_landmark landmark;
        enum wl_role role;
        uint32_t glyph;
    } marks[] = {{WL_UI_KEY_SLOW, WL_ROLE_WARNING, '!'},
                 {WL_UI_SEGMENT_STARTS, WL_ROLE_TEXT, U'│'},
                 {WL_UI_KEY_LOST, WL_ROLE_BAD, U'×'}};
    for (size_t i = 0; i < WL_COUNT(marks); i++)
        for (int slice = 0; slice < WL_UI_SLICES; slice++)
            if (replay->landmarks[slice] & marks[i].landmark)
                wl_put(bar, slice * (bar.width - 1) / (WL_UI_SLICES - 1), 0, marks[i].role,
                       marks[i].glyph);
    wl_put(bar, head, 0, WL_ROLE_ACCENT, U'●');
}

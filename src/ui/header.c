/* The top line, and a replay's position bar. */
#include <string.h>

#include "view.h"

#define TARGET_MIN_WIDTH 14
#define LABEL_MIN_WIDTH 12

/* What the line holds, as it is cut down to fit. */
struct heading {
    bool name;
    int target_width;
    bool workload;
    const char *label;
    int label_width;
    const char *file; /* empty to show only that there is one */
    bool clock;
};

static void write_badge(struct wl_pen *pen, enum wl_role role, const char *text)
{
    wl_write_as(pen, role, WL_BOLD | WL_REVERSE, wl_phrase(" %s ", text).text);
}

/* Leaves `gap` cells between its two sides, and returns the cells that it takes. */
static int write_heading(const struct wl_scene *scene, const struct heading *heading,
                         struct wl_area line, int gap)
{
    const struct wl_ui_state *state = scene->state;
    const struct wl_phase_words *phase = &wl_phases[state->phase];
    struct wl_pen pen = {line, 0, 0};
    wl_write(&pen, WL_ROLE_TITLE, "%s", heading->name ? " wirelag " : "");
    if (state->simulated)
        write_badge(&pen, WL_ROLE_WARNING, "SIMULATED");
    pen.x += state->simulated;
    if (heading->target_width > 0)
        wl_write_left(&pen, heading->target_width, WL_ROLE_TEXT, state->target);
    pen.x += heading->target_width > 0;
    const bool raw = state->phase == WL_UI_MEASURING && state->no_insert_mode;
    write_badge(&pen, phase->role, raw ? "MEASURING" : phase->badge);
    if (heading->workload)
        wl_write(&pen, WL_ROLE_TEXT, " %s",
                 wl_workload_name(wl_model_current_workload(scene->model)));
    pen.x += heading->label_width > 0 ? 2 : 0;
    wl_write_left(&pen, heading->label_width, WL_ROLE_TITLE, heading->label);
    pen.x += gap;
    if (state->file != NULL || state->file_problem != NULL)
        wl_write(&pen, WL_ROLE_BAD, state->file_problem != NULL ? "  × NOT SAVING" : "  ● REC");
    if (*heading->file != '\0')
        wl_write(&pen, WL_ROLE_TEXT, " %s", heading->file);
    if (heading->clock)
        wl_write(&pen, WL_ROLE_FAINT, "  %s ", wl_clock_words(state->clock_ns).text);
    return pen.x;
}

static int excess(const struct wl_scene *scene, const struct heading *heading, struct wl_area line)
{
    return write_heading(scene, heading, wl_area_part(line, 0, 0, 0, 0), 0) - line.width;
}

static void shrink(int *width, int by, int least)
{
    *width = wl_max(*width - wl_max(by, 0), wl_min(*width, least));
}

void wl_draw_header(const struct wl_scene *scene, struct wl_area line)
{
    const struct wl_ui_state *state = scene->state;
    const char *file = state->file != NULL ? state->file : "";
    const char *slash = strrchr(file, '/');
    const size_t segment = wl_model_current_segment(scene->model);
    const char *label =
        segment != WL_NO_SEGMENT ? wl_model_segment_label(scene->model, segment) : "";
    struct heading heading = {
        .name = true,
        .target_width = state->target != NULL ? wl_text_width(line, state->target) : 0,
        .workload = true,
        .label = label,
        .label_width = wl_text_width(line, label),
        .file = slash != NULL ? slash + 1 : file,
        .clock = state->replay == NULL,
    };
    shrink(&heading.target_width, excess(scene, &heading, line), 2 * TARGET_MIN_WIDTH);
    if (excess(scene, &heading, line) > 0)
        heading.file = "";
    shrink(&heading.label_width, excess(scene, &heading, line), 2 * LABEL_MIN_WIDTH);
    shrink(&heading.target_width, excess(scene, &heading, line), TARGET_MIN_WIDTH);
    heading.name = excess(scene, &heading, line) <= 0;
    shrink(&heading.label_width, excess(scene, &heading, line), LABEL_MIN_WIDTH);
    if (excess(scene, &heading, line) > 0)
        heading.target_width = 0;
    heading.clock &= excess(scene, &heading, line) <= 0;
    heading.workload = excess(scene, &heading, line) <= 0;
    write_heading(scene, &heading, line, wl_max(0, -excess(scene, &heading, line)));
}

void wl_draw_position(const struct wl_scene *scene, struct wl_area bar)
{
    const struct wl_ui_replay *replay = scene->state->replay;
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

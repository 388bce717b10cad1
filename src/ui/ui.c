/* The console's lifetime, and the layout of a frame. */
#include <stdlib.h>
#include <string.h>

#include "view.h"

static const struct {
    const char *name;
    wl_draw_fn *draw;
} views[WL_VIEW_COUNT] = {
    {"overview", wl_draw_overview}, {"segments", wl_draw_segments}, {"density", wl_draw_density},
    {"board", wl_draw_board},       {"profiler", wl_draw_profiler}, {"details", wl_draw_details},
    {"log", wl_draw_log},           {"why", wl_draw_inspector},
};

struct wl_ui *wl_ui_new(const struct wl_ui_setup *setup)
{
    struct wl_ui *ui = calloc(1, sizeof *ui);
    if (ui != NULL)
        ui->setup = *setup;
    return ui;
}

void wl_ui_free(struct wl_ui *ui)
{
    free(ui);
}

bool wl_ui_passing_through(const struct wl_ui *ui)
{
    return ui->passing_through;
}

bool wl_ui_shows_board(const struct wl_ui *ui)
{
    return ui->view == WL_VIEW_BOARD;
}

void wl_ui_follow_label(struct wl_ui *ui, const char *from, const char *to)
{
    char *const labels[] = {ui->baseline.label, ui->pinned.label, ui->cursor.label, ui->subject};
    for (size_t i = 0; i < WL_COUNT(labels); i++)
        if (strcmp(labels[i], from) == 0)
            wl_text_copy(labels[i], WL_LABEL_SIZE, to);
}

static void draw_tabs(const struct wl_scene *scene, struct wl_area line)
{
    struct wl_pen pen = {line, 0, 0};
    for (int view = 0; view < WL_VIEW_COUNT; view++) {
        const bool shown = view == (int)scene->ui->view;
        wl_write(&pen, shown ? WL_ROLE_SELECTED : WL_ROLE_ACCENT, " %d ", view + 1);
        if (shown || line.width >= 80)
            wl_write(&pen, shown ? WL_ROLE_SELECTED : WL_ROLE_FAINT, "%s ", views[view].name);
    }
}

void wl_ui_draw(struct wl_ui *ui, const struct wl_ui_state *state, struct wl_canvas *canvas)
{
    const struct wl_scene scene = wl_scene_of(ui, state);
    struct wl_area body = {canvas, 0, 0, canvas->width, canvas->height};
    const bool choosing = ui->dialog == WL_DIALOG_TARGET;
    const bool has_bottom_line = canvas->height >= 3 || ui->dialog != WL_DIALOG_NONE;
    const struct wl_area bottom_line = wl_area_take_bottom(&body, has_bottom_line ? 1 : 0);
    if (canvas->height >= 2 && !choosing)
        wl_draw_header(&scene, wl_area_take_top(&body, 1));
    if (canvas->height >= 8 && state->replay != NULL)
        wl_draw_position(&scene, wl_area_take_bottom(&body, 1));
    if (canvas->height >= 5)
        wl_draw_messages(&scene, &body);

    if (ui->dialog == WL_DIALOG_HELP) {
        wl_draw_help(&scene, body);
    } else if (!choosing) {
        if (canvas->height >= 12 && !ui->passing_through)
            draw_tabs(&scene, wl_area_take_top(&body, 1));
        views[ui->view].draw(&scene, body);
    }
    if (wl_menu_title(ui->dialog) != NULL)
        wl_draw_menu(&scene, wl_menu_title(ui->dialog), body);
    /* Last, since only drawing tells whether there is anything to scroll. */
    if (ui->dialog != WL_DIALOG_NONE)
        wl_draw_dialog_line(&scene, bottom_line);
    else
        wl_draw_key_hints(&scene, bottom_line);
}

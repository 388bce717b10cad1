/* The board's screen and, in a replay, the bytes of the chosen response. */
#include "view.h"
#include "wirelag/base/keys.h"

#define RESPONSE_ROWS 7
#define RESPONSE_COLUMNS_MIN 40
#define STATUS_ROWS 2
#define CHUNK_TEXT_SIZE 8192 /* more than a panel holds */

static struct wl_style cell_style(struct wl_area area, const struct wl_cell *cell)
{
    struct wl_style style = wl_style_of(area, WL_ROLE_TEXT);
    if (area.canvas->theme.coloured && cell->colour >= 0)
        style.ink = (uint8_t)cell->colour;
    if (area.canvas->theme.coloured && cell->background >= 0)
        style.paper = (uint8_t)cell->background;
    style.attributes =
        (uint16_t)((cell->bold ? WL_BOLD : 0) | (cell->underline ? WL_UNDERLINE : 0) |
                   (cell->inverse ? WL_REVERSE : 0));
    return style;
}

/* Where the screen does not fit, its last rows stay, since an editor's status line is there. The
 * rest scrolls with the arrow keys, or with the cursor while the user types on it. */
static void draw_cells(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_screen *screen = scene->state->screen;
    struct wl_scroll *scroll = &scene->ui->scrolls[WL_VIEW_BOARD];
    const int columns = wl_screen_columns(screen);
    const int rows = wl_screen_rows(screen);
    const struct wl_position cursor = wl_screen_cursor(screen);
    scroll->limit = wl_max(0, rows - area.height);
    scroll->page = area.height;
    if (scene->ui->passing_through && cursor.row < rows - STATUS_ROWS)
        scroll->offset = cursor.row - area.height + 1 + STATUS_ROWS;
    scroll->offset = wl_clamp(scroll->offset, 0, scroll->limit);
    const int left = wl_clamp(cursor.column - area.width + 8, 0, columns - area.width);
    const struct wl_cell *cells = wl_screen_cells(screen);
    for (int y = 0; y < area.height && y < rows; y++) {
        const int row = y + (y >= area.height - STATUS_ROWS ? scroll->limit : scroll->offset);
        for (int x = 0; x < area.width && left + x < columns; x++) {
            const struct wl_cell *cell = &cells[row * columns + left + x];
            if (cell->code != 0)
                wl_put_styled(area, x, y, cell_style(area, cell), cell->code);
        }
    }
}

static void draw_screen(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_ui_state *state = scene->state;
    if (state->screen == NULL) {
        wl_write_notice(wl_panel(area, "the board's screen").inside, WL_ROLE_TITLE,
                        "No screen to show", state->screen_note != NULL ? state->screen_note : "");
        return;
    }
    const int columns = wl_screen_columns(state->screen);
    const int rows = wl_screen_rows(state->screen);
    struct wl_panel panel =
        wl_panel(wl_area_part(area, 0, 0, columns + 2, rows + 2), "the board's screen");
    wl_panel_widen(&panel, columns);
    draw_cells(scene, panel.inside);
    const int top = scene->ui->scrolls[WL_VIEW_BOARD].offset;
    struct wl_phrase note = wl_phrase("%d×%d", columns, rows);
    if (panel.inside.height < rows && panel.inside.height > STATUS_ROWS)
        note = wl_phrase("%s: rows %d–%d and the last two", note.text, top + 1,
                         top + panel.inside.height - STATUS_ROWS);
    wl_edge_note(&panel.bottom, WL_ROLE_FAINT, note.text);
    /* The top edge has room for a timeline of one row. */
    const struct wl_area plot =
        wl_area_part(panel.top.area, panel.top.x, 0, panel.top.area.width - panel.top.x - 26, 1);
    if (scene->ui->passing_through)
        wl_edge_note(&panel.top, WL_ROLE_FAINT,
                     wl_draw_latest_keys(scene, plot, wl_area_part(plot, 0, 0, 0, 0)).text);
}

static void draw_response(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_ui_replay *replay = scene->state->replay;
    const struct wl_panel panel = wl_panel(area, "the chosen response");
    struct wl_pen pen = {panel.inside, 0, 0};
    wl_write_sample(scene, &pen, wl_model_sample_count(scene->model) - 1);
    wl_new_line(&pen);
    size_t shown = 0;
    for (; shown < replay->chunk_count && pen.y < pen.area.height; shown++) {
        const struct wl_ui_chunk *chunk = &replay->chunks[shown];
        char text[CHUNK_TEXT_SIZE];
        wl_keys_format(chunk->bytes, chunk->len, text, sizeof text);
        wl_write_right(&pen, 10, WL_ROLE_FAINT, "+%s", wl_time_words((double)chunk->after_ns).text);
        pen.x += 2;
        wl_write_wrapped(&pen, WL_ROLE_TEXT, text);
    }
    if (shown < replay->chunk_count || pen.y > pen.area.height)
        wl_edge_note(&panel.bottom, WL_ROLE_FAINT, "more than fits");
}

void wl_draw_board(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_ui_state *state = scene->state;
    if ((state->replay != NULL || scene->ui->passing_through) && state->screen != NULL) {
        const int beside = area.width - wl_screen_columns(state->screen) - 2;
        const int below = area.height - wl_screen_rows(state->screen) - 2;
        wl_draw_fn *draw = state->replay != NULL ? draw_response : wl_draw_timeline;
        if (beside >= RESPONSE_COLUMNS_MIN)
            draw(scene, wl_area_take_right(&area, beside));
        else if (state->replay != NULL ? area.height >= 2 * RESPONSE_ROWS : below >= RESPONSE_ROWS)
            draw(scene, wl_area_take_bottom(&area, wl_max(below, RESPONSE_ROWS)));
    }
    draw_screen(scene, area);
}

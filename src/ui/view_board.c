/* The board's screen and, in a replay, the bytes of the chosen response. */
#include <stdio.h>

#include "format.h"
#include "view.h"
#include "wirelag/keys.h"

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
    scroll->offset = wl_min(scroll->offset, scroll->limit);
    if (scene->ui->passing_through && cursor.row < rows - STATUS_ROWS)
        scroll->offset =
            wl_clamp(scroll->offset, cursor.row - area.height + 1 + STATUS_ROWS, cursor.row);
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
        wl_write_notice(wl_panel(area, "the board's screen"), WL_ROLE_TITLE, "No screen to show",
                        state->screen_note != NULL ? state->screen_note : "");
        return;
    }
    const int columns = wl_screen_columns(state->screen);
    const int rows = wl_screen_rows(state->screen);
    const struct wl_area frame = wl_area_part(area, 0, 0, columns + 2, rows + 2);
    struct wl_area inside = wl_panel(frame, "the board's screen");
    /* The sides of the frame give way to the board's own columns. */
    if (inside.width < columns) {
        inside = wl_area_part(frame, 0, 1, frame.width, inside.height);
        wl_fill(inside, WL_ROLE_TEXT, ' ');
    }
    draw_cells(scene, inside);
    char text[64];
    const int top = scene->ui->scrolls[WL_VIEW_BOARD].offset;
    if (inside.height < rows && inside.height > STATUS_ROWS)
        snprintf(text, sizeof text, "%d×%d: rows %d–%d and the last two", columns, rows, top + 1,
                 top + inside.height - STATUS_ROWS);
    else
        snprintf(text, sizeof text, "%d×%d", columns, rows);
    struct wl_pen edge = wl_panel_edge(frame, true);
    wl_edge_note(&edge, WL_ROLE_FAINT, text);
}

static void draw_response(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_ui_replay *replay = scene->state->replay;
    struct wl_pen pen = {wl_panel(area, "the chosen response"), 0, 0};
    wl_write_chosen_sample(scene, &pen);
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
    struct wl_pen edge = wl_panel_edge(area, true);
    if (shown < replay->chunk_count || pen.y > pen.area.height)
        wl_edge_note(&edge, WL_ROLE_FAINT, "more than fits");
}

void wl_draw_board(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_ui_state *state = scene->state;
    if ((state->replay != NULL || scene->ui->passing_through) && state->screen != NULL) {
        const int beside = area.width - wl_screen_columns(state->screen) - 2;
        const int below = area.height - wl_screen_rows(state->screen) - 2;
        void (*draw)(const struct wl_scene *, struct wl_area) =
            state->replay != NULL ? draw_response : wl_draw_timeline;
        if (beside >= RESPONSE_COLUMNS_MIN)
            draw(scene, wl_area_take_right(&area, beside));
        else if (state->replay != NULL ? area.height >= 2 * RESPONSE_ROWS : below >= RESPONSE_ROWS)
            draw(scene, wl_area_take_bottom(&area, wl_max(below, RESPONSE_ROWS)));
    }
    draw_screen(scene, area);
}

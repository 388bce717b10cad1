/* Lays out the editor's screen, and writes the cells in which it differs from the last one. */
#include "board.h"

#include <stdio.h>
#include <string.h>

#define STATUS_ROW (WL_SIM_ROWS - 2)
#define BOTTOM_ROW (WL_SIM_ROWS - 1)
#define RULER_COLUMN 74
#define CLOCK_COLUMN 71
#define JUMP_BYTES 6 /* rewriting this many unchanged cells is no dearer than jumping over them */
#define UNKNOWN_CELL 0

static void place(struct wl_picture *picture, size_t row, size_t column, const char *text)
{
    for (; *text != '\0' && column < WL_SIM_COLUMNS; text++)
        picture->cells[row][column++] = *text;
}

static void lay_out_status(struct wl_picture *picture, const struct wl_editor *editor,
                           const struct wl_sim_config *config)
{
    static const char *const modes[] = {"NORMAL", "INSERT", "NORMAL"};
    char fps[WL_SIM_VALUE_SIZE], text[2 * WL_SIM_COLUMNS];
    wl_sim_get(config, "fps", fps);
    snprintf(text, sizeof text, " %s  simulated board  fps=%s %u baud%s%s%s%s", modes[editor->mode],
             fps, config->line.baud, config->drain ? " drain" : "",
             config->coalesce ? " coalesce" : "", config->full_repaint ? " full" : "",
             config->scroll_region ? " region" : "");
    place(picture, STATUS_ROW, 0, text);
    snprintf(text, sizeof text, "%2zu,%zu", editor->line + 1, editor->column + 1);
    const size_t fitting = WL_SIM_COLUMNS - strlen(text);
    place(picture, STATUS_ROW, fitting < RULER_COLUMN ? fitting : RULER_COLUMN, text);
}

static void lay_out(struct wl_picture *picture, const struct wl_editor *editor,
                    const struct wl_sim_config *config, int64_t uptime_ns)
{
    memset(picture->cells, ' ', sizeof picture->cells);
    picture->valid = true;
    picture->cursor_row = editor->line - editor->top_line;
    picture->top_line = editor->top_line;
    picture->line = editor->line;
    picture->last_line = editor->last_line;
    /* Past the right edge, the cursor's line alone moves left, by half a screen at a time. */
    const size_t half = WL_SIM_COLUMNS / 2;
    const size_t hidden = editor->column < WL_SIM_COLUMNS ? 0 : (editor->column / half - 1) * half;
    picture->cursor_column = editor->column - hidden;
    for (size_t row = 0, line = editor->top_line; row < WL_EDITOR_TEXT_ROWS; row++, line++)
        place(picture, row, 0,
              line <= editor->last_line ? editor->lines[line] + (line == editor->line ? hidden : 0)
                                        : "~");
    lay_out_status(picture, editor, config);

    if (editor->mode == WL_EDITOR_COMMAND) {
        place(picture, BOTTOM_ROW, 0, ":");
        place(picture, BOTTOM_ROW, 1, editor->command);
        picture->cursor_row = BOTTOM_ROW;
        picture->cursor_column = 1 + strlen(editor->command);
    } else {
        place(picture, BOTTOM_ROW, 0, editor->message);
    }
    if (config->clock_ns > 0) {
        char text[32];
        int hundredths = (int)(uptime_ns / (10 * WL_MS) % 360000);
        snprintf(text, sizeof text, "%02d:%02d.%02d", hundredths / 6000, hundredths / 100 % 60,
                 hundredths % 100);
        place(picture, BOTTOM_ROW, CLOCK_COLUMN, text);
    }
}

/* No frame can fill WL_UART_TX_BYTES: a row is at most 80 cells and 10 jumps of 15 bytes. */
static char *jump(char *at, size_t row, size_t column)
{
    return at + sprintf(at, "\x1b[%zu;%zuH", row + 1, column + 1);
}

static char *paint_row(char *at, size_t row, const char *old, const char *new)
{
    /* Some terminals scroll when their last cell is written. */
    size_t width = row == BOTTOM_ROW ? WL_SIM_COLUMNS - 1 : WL_SIM_COLUMNS;
    if (memcmp(old, new, width) == 0)
        return at;
    for (size_t start = 0; start < width; start++) {
        if (old[start] == new[start])
            continue;
        size_t last = start;
        for (size_t column = start; column < width && column <= last + JUMP_BYTES + 1; column++)
            if (old[column] != new[column])
                last = column;
        at = jump(at, row, start);
        at = stpcpy(at, row == STATUS_ROW ? "\x1b[7m" : "");
        memcpy(at, new + start, last - start + 1);
        at = stpcpy(at + (last - start + 1), row == STATUS_ROW ? "\x1b[m" : "");
        start = last;
    }
    return at;
}

/* Has the terminal move the rows that have only moved: all of them after a scroll, or those below
 * a line that was broken or joined. */
static char *shift_rows(char *at, struct wl_picture *shown, const struct wl_picture *next)
{
    const bool scrolled = next->top_line != shown->top_line;
    const ptrdiff_t up = scrolled ? (ptrdiff_t)(next->top_line - shown->top_line)
                                  : (ptrdiff_t)(shown->last_line - next->last_line);
    const size_t upper_line = next->line < shown->line ? next->line : shown->line;
    const size_t first = scrolled ? 0 : upper_line + 1 - next->top_line;
    const size_t count = (size_t)(up < 0 ? -up : up);
    if (count == 0 || first + count >= WL_EDITOR_TEXT_ROWS)
        return at;
    const size_t kept = WL_EDITOR_TEXT_ROWS - first - count;
    char *rows = (char *)shown->cells + first * WL_SIM_COLUMNS;
    char *lower = rows + count * WL_SIM_COLUMNS;
    memmove(up > 0 ? rows : lower, up > 0 ? lower : rows, kept * WL_SIM_COLUMNS);
    memset(up > 0 ? rows + kept * WL_SIM_COLUMNS : rows, ' ', count * WL_SIM_COLUMNS);
    at = jump(at + sprintf(at, "\x1b[%zu;%dr", first + 1, WL_EDITOR_TEXT_ROWS), first, 0);
    return at + sprintf(at, "\x1b[%zu%c\x1b[r", count, up > 0 ? 'M' : 'L');
}

size_t wl_paint_frame(struct wl_picture *shown, const struct wl_editor *editor,
                      const struct wl_sim_config *config, int64_t uptime_ns,
                      char out[WL_UART_TX_BYTES])
{
    struct wl_picture next;
    lay_out(&next, editor, config, uptime_ns);

    char *const start = stpcpy(out, "\x1b[?25l");
    char *at = start;
    if (!shown->valid) {
        at = stpcpy(at, "\x1b[m\x1b[2J");
        memset(shown->cells, ' ', sizeof shown->cells);
        memset(shown->cells[STATUS_ROW], UNKNOWN_CELL, WL_SIM_COLUMNS);
    }
    if (config->full_repaint)
        memset(shown->cells, UNKNOWN_CELL, sizeof shown->cells);
    else if (config->scroll_region && shown->valid)
        at = shift_rows(at, shown, &next);
    for (size_t row = 0; row < WL_SIM_ROWS; row++)
        at = paint_row(at, row, shown->cells[row], next.cells[row]);
    if (at == start && next.cursor_row == shown->cursor_row &&
        next.cursor_column == shown->cursor_column)
        return 0;
    at = stpcpy(jump(at, next.cursor_row, next.cursor_column), "\x1b[?25h");
    *shown = next;
    return (size_t)(at - out);
}

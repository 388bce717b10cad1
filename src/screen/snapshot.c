#include "snapshot.h"

static void put_style(FILE *out, struct wl_cell cell)
{
    fprintf(out, "\033[0%s%s%sm", cell.bold ? ";1" : "", cell.underline ? ";4" : "",
            cell.inverse ? ";7" : "");
    if (cell.colour >= 0)
        fprintf(out, "\033[38;5;%dm", cell.colour);
    if (cell.background >= 0)
        fprintf(out, "\033[48;5;%dm", cell.background);
}

static bool is_untouched(struct wl_cell cell)
{
    const bool coloured = cell.colour >= 0 || cell.background >= 0;
    const bool marked = cell.bold || cell.underline || cell.inverse;
    return cell.code == ' ' && !coloured && !marked;
}

static void put_cells(FILE *out, struct wl_vt *vt)
{
    const struct wl_cell *cells = wl_cells_read(vt->cells);
    for (size_t i = 0; i < (size_t)vt->columns * vt->rows; i++) {
        if (cells[i].code == 0 || is_untouched(cells[i]))
            continue;
        char text[4];
        fprintf(out, "\033[%zu;%zuH", i / vt->columns + 1, i % vt->columns + 1);
        put_style(out, cells[i]);
        fwrite(text, 1, wl_cell_utf8(cells[i].code, text), out);
    }
}

static void put_tab_stops(FILE *out, struct wl_vt *vt)
{
    fputs("\033[3g", out);
    wl_vt_control(vt, '\r');
    wl_vt_control(vt, '\t');
    while (vt->layout.cursor.at.column + 1 < vt->columns) {
        fprintf(out, "\033[%dG\033H", vt->layout.cursor.at.column + 1);
        wl_vt_control(vt, '\t');
    }
}

/* Sends `shift`, and gives what a q then looks like. A line-drawing set shows it as a dash. */
static struct wl_cell try_letter(struct wl_vt *vt, const char *shift)
{
    wl_vt_set_pen(vt, shift);
    wl_vt_control(vt, '\r');
    const struct wl_position at = wl_vt_draw(vt, 'q', 1);
    return wl_cells_read(vt->cells)[at.row * vt->columns];
}

static char character_set(struct wl_cell letter)
{
    return letter.code == U'─' ? '0' : 'B';
}

void wl_snapshot_write(FILE *out, struct wl_vt *vt)
{
    const bool shows_cursor = !wl_vt_has(vt, TSM_SCREEN_HIDE_CURSOR);
    const bool inverse = wl_vt_has(vt, TSM_SCREEN_INVERSE);
    wl_vt_set_private_mode(vt, WL_MODE_CURSOR_SHOWN, false);
    wl_vt_set_private_mode(vt, WL_MODE_INVERSE, false);
    put_cells(out, vt);
    put_tab_stops(out, vt);

    const struct wl_cell pen = try_letter(vt, "");
    const struct wl_cell g0 = try_letter(vt, "\017");
    const struct wl_cell g1 = try_letter(vt, "\016");
    wl_vt_escape(vt, "\0338");
    put_style(out, try_letter(vt, ""));
    fputs("\0337", out);
    put_style(out, pen);
    fprintf(out, "\033(%c\033)%c%s", character_set(g0), character_set(g1),
            pen.code != g0.code ? "\016" : "");
    fprintf(out, "\033[?25%c\033[?5%c\033[?7%c\033[4%c", shows_cursor ? 'h' : 'l',
            inverse ? 'h' : 'l', wl_vt_has(vt, TSM_SCREEN_AUTO_WRAP) ? 'h' : 'l',
            wl_vt_has(vt, TSM_SCREEN_INSERT_MODE) ? 'h' : 'l');
}

#include "vt.h"

#include <assert.h>
#include <string.h>

#include "wirelag/base/phrase.h"

static int clamp(int value, int low, int high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

bool wl_vt_has(const struct wl_vt *vt, unsigned flag)
{
    return (tsm_screen_get_flags(vt->tsm) & flag) != 0;
}

static void set_flag(struct wl_vt *vt, unsigned flag, bool on)
{
    if (on)
        tsm_screen_set_flags(vt->tsm, flag);
    else
        tsm_screen_reset_flags(vt->tsm, flag);
}

static void send_text(struct wl_vt *vt, const char *text)
{
    tsm_vte_input(vt->vte, text, strlen(text));
}

void wl_vt_set_pen(struct wl_vt *vt, const char *text)
{
    send_text(vt, text);
    wl_cells_set_pen(vt->cells, text, strlen(text));
}

/* Any move cancels a pending wrap, even one to where the cursor already is. */
static void move_to(struct wl_vt *vt, int column, int row)
{
    struct wl_vt_layout *layout = &vt->layout;
    const int last_row = layout->cursor.origin_mode ? layout->bottom_row : vt->rows - 1;
    layout->cursor.at.column = (uint16_t)clamp(column, 0, vt->columns - 1);
    layout->cursor.at.row = (uint16_t)clamp(row, 0, last_row);
    layout->cursor.wrap_pending = false;
    tsm_screen_move_to(vt->tsm, layout->cursor.at.column, layout->cursor.at.row);
}

static int origin_row(const struct wl_vt *vt)
{
    return vt->layout.cursor.origin_mode ? vt->layout.top_row : 0;
}

/* A margin stops the cursor, unless the cursor is already past it. */
static void move_by_rows(struct wl_vt *vt, int column, int rows)
{
    const struct wl_vt_layout *layout = &vt->layout;
    const int row = layout->cursor.at.row;
    const int highest = row >= layout->top_row ? layout->top_row : 0;
    const int lowest = row <= layout->bottom_row ? layout->bottom_row : vt->rows - 1;
    move_to(vt, column, clamp(row + rows, highest, lowest));
}

void wl_vt_set_layout(struct wl_vt *vt, struct wl_vt_layout layout)
{
    assert(layout.top_row <= layout.bottom_row && layout.bottom_row < vt->rows);
    vt->layout = layout;
    tsm_screen_set_margins(vt->tsm, layout.top_row + 1U, layout.bottom_row + 1U);
    tsm_screen_move_to(vt->tsm, layout.cursor.at.column, layout.cursor.at.row);
}

static void set_margins(struct wl_vt *vt, unsigned top, unsigned bottom)
{
    top = top == 0 ? 1 : top;
    bottom = bottom == 0 || bottom > vt->rows ? vt->rows : bottom;
    if (top >= bottom)
        return;
    vt->layout.top_row = (uint16_t)(top - 1);
    vt->layout.bottom_row = (uint16_t)(bottom - 1);
    tsm_screen_set_margins(vt->tsm, top, bottom);
    move_to(vt, 0, origin_row(vt));
}

static void save_cursor(struct wl_vt *vt)
{
    wl_vt_set_pen(vt, "\0337");
    vt->layout.saved = vt->layout.cursor;
}

static void restore_cursor(struct wl_vt *vt)
{
    const struct wl_vt_cursor saved = vt->layout.saved;
    const bool wraps = wl_vt_has(vt, TSM_SCREEN_AUTO_WRAP); /* which only libtsm restores */
    wl_vt_set_pen(vt, "\0338");
    set_flag(vt, TSM_SCREEN_AUTO_WRAP, wraps);
    vt->layout.cursor.origin_mode = saved.origin_mode;
    move_to(vt, saved.at.column, saved.at.row);
    vt->layout.cursor.wrap_pending = saved.wrap_pending;
}

/* xterm starts with ASCII in G1, so that a stray shift-out changes nothing. libtsm keeps Latin-1
 * there, for the codes from 0xa0; those are sent through G3 instead. */
void wl_vt_reset_character_sets(struct wl_vt *vt)
{
    wl_vt_set_pen(vt, "\033(B\033)B\033*B\033+A\033|\017");
}

/* libtsm would give erased cells every attribute of the pen. */
static void prepare_to_erase(struct wl_vt *vt)
{
    const struct tsm_screen_attr eraser = wl_cells_eraser(vt->cells);
    tsm_screen_set_def_attr(vt->tsm, &eraser);
}

static void erase_screen(struct wl_vt *vt)
{
    prepare_to_erase(vt);
    tsm_screen_erase_screen(vt->tsm, false);
    wl_cells_mark_stale(vt->cells);
    vt->layout.cursor.wrap_pending = false;
}

void wl_vt_soft_reset(struct wl_vt *vt)
{
    wl_vt_set_pen(vt, "\033[!p");
    /* libtsm allocates a line whenever its main screen scrolls, so only its alternate is used. */
    tsm_screen_set_flags(vt->tsm, TSM_SCREEN_ALTERNATE);
    wl_cells_mark_stale(vt->cells);
    wl_vt_reset_character_sets(vt);
    wl_vt_set_pen(vt, "\0337"); /* or restoring the cursor would bring libtsm's sets back */
    struct wl_vt_layout layout = vt->layout;
    layout.cursor.origin_mode = false;
    layout.saved = (struct wl_vt_cursor){.wrap_pending = layout.cursor.wrap_pending};
    layout.top_row = 0;
    layout.bottom_row = (uint16_t)(vt->rows - 1);
    wl_vt_set_layout(vt, layout);
}

static void hard_reset(struct wl_vt *vt)
{
    vt->layout = (struct wl_vt_layout){0};
    wl_vt_soft_reset(vt);
    erase_screen(vt);
}

bool wl_vt_open(struct wl_vt *vt, uint16_t columns, uint16_t rows, tsm_vte_write_cb answer,
                void *context)
{
    vt->columns = columns;
    vt->rows = rows;
    if (tsm_screen_new(&vt->tsm, NULL, NULL) != 0 ||
        tsm_screen_resize(vt->tsm, columns, rows) != 0 ||
        tsm_vte_new(&vt->vte, vt->tsm, answer, context, NULL, NULL) != 0)
        return false;
    vt->cells = wl_cells_new(vt->tsm);
    if (vt->cells == NULL)
        return false;
    hard_reset(vt);
    return true;
}

void wl_vt_close(struct wl_vt *vt)
{
    wl_cells_free(vt->cells);
    tsm_vte_unref(vt->vte);
    tsm_screen_unref(vt->tsm);
}

static void line_feed(struct wl_vt *vt, int column)
{
    const struct wl_vt_layout *layout = &vt->layout;
    if (layout->cursor.at.row == layout->bottom_row) {
        prepare_to_erase(vt);
        tsm_screen_scroll_up(vt->tsm, 1);
        wl_cells_scroll_up(vt->cells, layout->top_row, layout->bottom_row);
    }
    move_by_rows(vt, column, 1);
}

static void reverse_line_feed(struct wl_vt *vt)
{
    if (vt->layout.cursor.at.row == vt->layout.top_row) {
        prepare_to_erase(vt);
        tsm_screen_scroll_down(vt->tsm, 1);
        wl_cells_mark_stale(vt->cells);
    }
    move_by_rows(vt, vt->layout.cursor.at.column, -1);
}

/* libtsm leaves the old attributes in a wide character's second half. */
static void paint_both_halves(struct wl_vt *vt, struct wl_position at)
{
    if (wl_vt_has(vt, TSM_SCREEN_INSERT_MODE))
        return;
    send_text(vt, "  ");
    move_to(vt, at.column, at.row);
}

bool wl_vt_make_room(struct wl_vt *vt, unsigned width)
{
    struct wl_vt_cursor *cursor = &vt->layout.cursor;
    const bool row_is_full = cursor->wrap_pending || cursor->at.column + width > vt->columns;
    if (row_is_full && wl_vt_has(vt, TSM_SCREEN_AUTO_WRAP))
        line_feed(vt, 0);
    cursor->wrap_pending = false;
    return cursor->at.column + width <= vt->columns;
}

struct wl_position wl_vt_draw(struct wl_vt *vt, uint32_t code, unsigned width)
{
    assert(width == 1 || width == 2);
    struct wl_vt_cursor *cursor = &vt->layout.cursor;
    if (!wl_vt_make_room(vt, width))
        return cursor->at;
    const struct wl_position at = cursor->at;
    if (width == 2)
        paint_both_halves(vt, at);
    char text[4];
    tsm_vte_input(vt->vte, text, tsm_ucs4_to_utf8(code, text));
    if (vt->single_shift || wl_vt_has(vt, TSM_SCREEN_INSERT_MODE))
        wl_cells_mark_stale(vt->cells);
    if (code > ' ' && code <= '~')
        vt->single_shift = false;
    wl_cells_draw(vt->cells, at, code, width);
    move_to(vt, at.column + (int)width, at.row);
    cursor->wrap_pending = at.column + width == vt->columns;
    return at;
}

/* Unlike other moves, a tab leaves a wrap pending. */
static void tab(struct wl_vt *vt, const char *text)
{
    send_text(vt, text);
    const bool wrap_pending = vt->layout.cursor.wrap_pending;
    move_to(vt, (int)tsm_screen_get_cursor_x(vt->tsm), vt->layout.cursor.at.row);
    vt->layout.cursor.wrap_pending = wrap_pending;
}

void wl_vt_control(struct wl_vt *vt, char control)
{
    const struct wl_position at = vt->layout.cursor.at;
    switch (control) {
    case '\b':
        move_to(vt, at.column - 1, at.row);
        break;
    case '\t':
        tab(vt, "\t");
        break;
    case '\n':
    case '\v':
    case '\f':
        line_feed(vt, vt->layout.newline_mode ? 0 : at.column);
        break;
    case '\r':
        move_to(vt, 0, at.row);
        break;
    case '\016':
    case '\017':
        wl_vt_set_pen(vt, (char[]){control, '\0'});
        break;
    default:
        break;
    }
}

/* Only the sets that libtsm has. It may take any other sequence for the one that its last byte
 * would make alone. */
static bool selects_character_set(const char *text)
{
    const bool designates = strchr("()*+", text[1]) != NULL;
    return designates ? strchr("AB0<", text[2]) != NULL : strchr("no|}~", text[1]) != NULL;
}

/* The VT52's way to ask who the terminal is, with Z, gets no answer. It is one bit away from the
 * start of every other sequence, and an editor that has not asked takes the answer for text. */
void wl_vt_escape(struct wl_vt *vt, const char *text)
{
    switch (text[1]) {
    case '7':
        save_cursor(vt);
        break;
    case '8':
        restore_cursor(vt);
        break;
    case 'D':
        line_feed(vt, vt->layout.cursor.at.column);
        break;
    case 'E':
        line_feed(vt, 0);
        break;
    case 'M':
        reverse_line_feed(vt);
        break;
    case 'N':
    case 'O':
        send_text(vt, text);
        vt->single_shift = true;
        break;
    case 'c':
        hard_reset(vt);
        break;
    case 'H': /* set a tab stop */
        send_text(vt, text);
        break;
    default:
        if (selects_character_set(text))
            wl_vt_set_pen(vt, text);
    }
}

static void erase_in_row(struct wl_vt *vt, unsigned column, unsigned count)
{
    const struct wl_position at = vt->layout.cursor.at;
    count = count < vt->columns - column ? count : vt->columns - column;
    prepare_to_erase(vt);
    tsm_screen_move_to(vt->tsm, column, at.row);
    tsm_screen_erase_chars(vt->tsm, count);
    wl_cells_erase(vt->cells, (struct wl_position){(uint16_t)column, at.row}, count);
    move_to(vt, at.column, at.row);
}

static void erase_line(struct wl_vt *vt, unsigned part)
{
    enum { TO_END, TO_CURSOR, WHOLE };
    const unsigned column = vt->layout.cursor.at.column;
    if (part == TO_END)
        erase_in_row(vt, column, vt->columns);
    else if (part == TO_CURSOR)
        erase_in_row(vt, 0, column + 1);
    else if (part == WHOLE)
        erase_in_row(vt, 0, vt->columns);
}

/* Has libtsm erase or shift cells. */
static void edit(struct wl_vt *vt, const char *text)
{
    prepare_to_erase(vt);
    send_text(vt, text);
    wl_cells_mark_stale(vt->cells);
}

void wl_vt_csi(struct wl_vt *vt, const struct wl_lexer *csi)
{
    const struct wl_position at = vt->layout.cursor.at;
    const unsigned first = wl_lexer_parameter(csi, 0);
    const int count = first == 0 ? 1 : (int)first;
    const char final = csi->text[csi->len - 1];
    switch (final) {
    case 'A':
    case 'F':
        move_by_rows(vt, final == 'A' ? at.column : 0, -count);
        break;
    case 'B':
    case 'E':
        move_by_rows(vt, final == 'B' ? at.column : 0, count);
        break;
    case 'C':
    case 'a':
        move_to(vt, at.column + count, at.row);
        break;
    case 'D':
        move_to(vt, at.column - count, at.row);
        break;
    case 'G':
    case '`':
        move_to(vt, count - 1, at.row);
        break;
    case 'H':
    case 'f':
        move_to(vt, (int)wl_lexer_parameter(csi, 1) - 1, origin_row(vt) + count - 1);
        break;
    case 'd':
        move_to(vt, at.column, origin_row(vt) + count - 1);
        break;
    case 'e':
        move_to(vt, at.column, at.row + count);
        break;
    case 'I':
    case 'Z':
        tab(vt, csi->text);
        break;
    case 'K':
        erase_line(vt, first);
        break;
    case 'X':
        erase_in_row(vt, at.column, (unsigned)count);
        break;
    case 'J':
        if (first > 2) /* the lines that have scrolled off, which are not kept */
            break;
        edit(vt, wl_phrase("\033[%uJ", first).text);
        move_to(vt, at.column, at.row);
        break;
    case '@':
    case 'P':
        edit(vt, csi->text);
        move_to(vt, at.column, at.row);
        break;
    case 'L':
    case 'M':
        if (at.row < vt->layout.top_row || at.row > vt->layout.bottom_row)
            break;
        edit(vt, csi->text);
        move_to(vt, 0, at.row);
        break;
    case 'S':
    case 'T':
        edit(vt, csi->text);
        break;
    case 'r':
        set_margins(vt, first, wl_lexer_parameter(csi, 1));
        break;
    case 's':
        save_cursor(vt);
        break;
    case 'u':
        restore_cursor(vt);
        break;
    case 'c': /* identify */
        if (first == 0)
            send_text(vt, csi->text);
        break;
    case 'g': /* clear tab stops */
        send_text(vt, csi->text);
        break;
    default:
        break;
    }
}

void wl_vt_set_mode(struct wl_vt *vt, unsigned mode, bool on)
{
    if (mode == WL_MODE_INSERT)
        set_flag(vt, TSM_SCREEN_INSERT_MODE, on);
    if (mode == WL_MODE_NEWLINE)
        vt->layout.newline_mode = on;
}

/* Only one screen's cells are kept, so the main one comes back blank. */
static void switch_screens(struct wl_vt *vt, bool to_alternate)
{
    struct wl_vt_layout *layout = &vt->layout;
    if (layout->on_alternate != to_alternate) {
        const struct wl_vt_cursor saved = layout->saved;
        layout->saved = layout->saved_on_other_screen;
        layout->saved_on_other_screen = saved;
    }
    layout->on_alternate = to_alternate;
    erase_screen(vt);
}

void wl_vt_set_private_mode(struct wl_vt *vt, unsigned mode, bool on)
{
    switch (mode) {
    case WL_MODE_INVERSE:
        wl_vt_set_pen(vt, on ? "\033[?5h" : "\033[?5l");
        wl_cells_mark_stale(vt->cells);
        break;
    case WL_MODE_ORIGIN:
        vt->layout.cursor.origin_mode = on;
        move_to(vt, 0, origin_row(vt));
        break;
    case WL_MODE_WRAP:
        set_flag(vt, TSM_SCREEN_AUTO_WRAP, on);
        break;
    case WL_MODE_CURSOR_SHOWN:
        set_flag(vt, TSM_SCREEN_HIDE_CURSOR, !on);
        break;
    case WL_MODE_OLD_ALTERNATE:
    case WL_MODE_ALTERNATE:
        switch_screens(vt, on);
        break;
    case WL_MODE_SAVED_CURSOR:
        wl_vt_escape(vt, on ? "\0337" : "\0338");
        break;
    case WL_MODE_CLEARED_ALTERNATE:
        if (on)
            save_cursor(vt);
        switch_screens(vt, on);
        if (!on)
            restore_cursor(vt);
        break;
    default:
        break;
    }
}

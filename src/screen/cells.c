#include "cells.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define SPREAD UINT32_C(2654435761) /* makes the top bits depend on all the others */

enum { SWATCH_COLUMNS = 3 }; /* a wide character fits without wrapping */

struct wl_cells {
    struct tsm_screen *tsm;
    unsigned columns;
    unsigned rows;

    /* libtsm does not tell its pen, so a second, tiny terminal has the same one to try out. */
    struct tsm_screen *swatch;
    struct tsm_vte *swatch_vte;
    uint32_t swatch_code;
    struct tsm_screen_attr pen;
    bool pen_known;
    bool ascii_unmapped; /* no line-drawing set is in use */

    bool stale;
    bool after_first_half;  /* during a walk */
    struct wl_cell *cursor; /* the cell that is inverted to show the cursor, or NULL */
    struct wl_cell grid[];
};

static void drop_answer(struct tsm_vte *vte, const char *bytes, size_t len, void *context)
{
    (void)vte, (void)bytes, (void)len, (void)context;
}

struct wl_cells *wl_cells_new(struct tsm_screen *tsm)
{
    const unsigned columns = tsm_screen_get_width(tsm);
    const unsigned rows = tsm_screen_get_height(tsm);
    struct wl_cells *cells =
        calloc(1, sizeof *cells + (size_t)columns * rows * sizeof cells->grid[0]);
    if (cells == NULL)
        return NULL;
    cells->tsm = tsm;
    cells->columns = columns;
    cells->rows = rows;
    cells->stale = true;
    if (tsm_screen_new(&cells->swatch, NULL, NULL) != 0 ||
        tsm_screen_resize(cells->swatch, SWATCH_COLUMNS, 1) != 0 ||
        tsm_vte_new(&cells->swatch_vte, cells->swatch, drop_answer, NULL, NULL, NULL) != 0) {
        wl_cells_free(cells);
        return NULL;
    }
    return cells;
}

void wl_cells_free(struct wl_cells *cells)
{
    if (cells == NULL)
        return;
    tsm_vte_unref(cells->swatch_vte);
    tsm_screen_unref(cells->swatch);
    free(cells);
}

static uint32_t colour_key(int8_t code, uint8_t red, uint8_t green, uint8_t blue)
{
    return code >= 0 ? (uint32_t)code
                     : UINT32_C(1) << 24 | (uint32_t)red << 16 | (uint32_t)green << 8 | blue;
}

static int8_t basic_colour(int8_t code)
{
    return (int8_t)(code >= 0 && code < 16 ? code : -1);
}

static void make_blank(struct wl_cell *cell)
{
    const bool ink_shows = cell->inverse || cell->underline;
    cell->code = ' ';
    if (!ink_shows)
        cell->style &= WL_STYLE_PAPER;
}

static struct wl_cell cell_of(uint32_t code, const struct tsm_screen_attr *attr)
{
    const uint32_t ink = 16 * colour_key(attr->fccode, attr->fr, attr->fg, attr->fb) +
                         8U * attr->blink + 4U * attr->italic + 2U * attr->underline + attr->bold;
    const uint32_t paper = colour_key(attr->bccode, attr->br, attr->bg, attr->bb);
    const uint32_t paper_hash = (paper * SPREAD >> 16) + attr->inverse;
    struct wl_cell cell = {
        .code = code,
        .style = (ink * SPREAD & ~WL_STYLE_PAPER) | (paper_hash & WL_STYLE_PAPER),
        .colour = basic_colour(attr->fccode),
        .background = basic_colour(attr->bccode),
        .bold = attr->bold,
        .underline = attr->underline,
        .inverse = attr->inverse,
    };
    if (code == ' ')
        make_blank(&cell);
    return cell;
}

/* Walks a screen without the cursor, which libtsm would show by inverting its cell. */
static void walk(struct tsm_screen *tsm, tsm_screen_draw_cb visit, struct wl_cells *cells)
{
    const unsigned hidden = tsm_screen_get_flags(tsm) & TSM_SCREEN_HIDE_CURSOR;
    tsm_screen_set_flags(tsm, TSM_SCREEN_HIDE_CURSOR);
    tsm_screen_draw(tsm, visit, cells);
    tsm_screen_reset_flags(tsm, TSM_SCREEN_HIDE_CURSOR & ~hidden);
}

static int copy_swatch(struct tsm_screen *tsm, uint64_t id, const uint32_t *codes, size_t len,
                       unsigned width, unsigned column, unsigned row,
                       const struct tsm_screen_attr *attr, tsm_age_t age, void *context)
{
    (void)tsm, (void)id, (void)width, (void)row, (void)age;
    struct wl_cells *cells = context;
    if (column == 0) {
        cells->swatch_code = len > 0 ? codes[0] : ' ';
        cells->pen = *attr;
    }
    return 0;
}

/* Returns what the character sets make of `code`. */
static uint32_t try_on_swatch(struct wl_cells *cells, uint32_t code)
{
    char text[4];
    tsm_screen_move_to(cells->swatch, 0, 0);
    tsm_vte_input(cells->swatch_vte, text, tsm_ucs4_to_utf8(code, text));
    walk(cells->swatch, copy_swatch, cells);
    return cells->swatch_code;
}

static void learn_pen(struct wl_cells *cells)
{
    if (!cells->pen_known)
        cells->ascii_unmapped = try_on_swatch(cells, 'q') == 'q';
    cells->pen_known = true;
}

void wl_cells_set_pen(struct wl_cells *cells, const char *text, size_t len)
{
    tsm_vte_input(cells->swatch_vte, text, len);
    cells->pen_known = false;
}

struct tsm_screen_attr wl_cells_eraser(struct wl_cells *cells)
{
    learn_pen(cells);
    struct tsm_screen_attr attr = cells->pen;
    attr.bold = attr.italic = attr.underline = attr.inverse = attr.blink = false;
    return attr;
}

static struct wl_cell erased_cell(struct wl_cells *cells)
{
    struct tsm_screen_attr attr = wl_cells_eraser(cells);
    attr.inverse = (tsm_screen_get_flags(cells->tsm) & TSM_SCREEN_INVERSE) != 0;
    return cell_of(' ', &attr);
}

static void remove_cursor(struct wl_cells *cells)
{
    if (cells->cursor != NULL)
        cells->cursor->inverse = !cells->cursor->inverse;
    cells->cursor = NULL;
}

/* Fills part of a row and returns its first cell. A second half that is left alone goes blank. */
static struct wl_cell *fill(struct wl_cells *cells, struct wl_position at, unsigned count,
                            struct wl_cell cell)
{
    assert(count > 0 && at.column + count <= cells->columns && at.row < cells->rows);
    remove_cursor(cells);
    struct wl_cell *first = &cells->grid[at.row * cells->columns + at.column];
    if (at.column + count < cells->columns && first[count].code == 0)
        make_blank(&first[count]);
    for (unsigned i = 0; i < count; i++)
        first[i] = cell;
    return first;
}

void wl_cells_draw(struct wl_cells *cells, struct wl_position at, uint32_t code, unsigned width)
{
    if (cells->stale)
        return;
    learn_pen(cells);
    const bool unmapped = code < 0x80 ? cells->ascii_unmapped : code > 0xff;
    const uint32_t shown = unmapped ? code : try_on_swatch(cells, code);
    struct wl_cell *first = fill(cells, at, width, cell_of(shown, &cells->pen));
    if (width == 2)
        first[1].code = 0;
}

void wl_cells_erase(struct wl_cells *cells, struct wl_position at, unsigned count)
{
    if (!cells->stale)
        fill(cells, at, count, erased_cell(cells));
}

void wl_cells_scroll_up(struct wl_cells *cells, unsigned top_row, unsigned bottom_row)
{
    if (cells->stale)
        return;
    remove_cursor(cells);
    struct wl_cell *top = &cells->grid[top_row * cells->columns];
    memmove(top, top + cells->columns,
            (size_t)(bottom_row - top_row) * cells->columns * sizeof *top);
    wl_cells_erase(cells, (struct wl_position){.row = (uint16_t)bottom_row}, cells->columns);
}

void wl_cells_mark_stale(struct wl_cells *cells)
{
    cells->stale = true;
}

/* libtsm leaves a wide character's second half standing when the first is written over. */
static int copy_cell(struct tsm_screen *tsm, uint64_t id, const uint32_t *codes, size_t len,
                     unsigned width, unsigned column, unsigned row,
                     const struct tsm_screen_attr *attr, tsm_age_t age, void *context)
{
    (void)tsm, (void)id, (void)age;
    struct wl_cells *cells = context;
    struct wl_cell *cell = &cells->grid[row * cells->columns + column];
    const bool cut_by_edge = column + width > cells->columns;
    const bool has_character = len > 0 && width > 0 && !cut_by_edge;
    *cell = cell_of(has_character ? codes[0] : ' ', attr);
    if (cells->after_first_half && width == 0) {
        *cell = cell[-1];
        cell->code = 0;
    }
    cells->after_first_half = has_character && width == 2;
    return 0;
}

const struct wl_cell *wl_cells_read(struct wl_cells *cells)
{
    remove_cursor(cells);
    if (cells->stale)
        walk(cells->tsm, copy_cell, cells);
    cells->stale = false;
    if ((tsm_screen_get_flags(cells->tsm) & TSM_SCREEN_HIDE_CURSOR) == 0) {
        const unsigned column = tsm_screen_get_cursor_x(cells->tsm);
        assert(column < cells->columns);
        cells->cursor = &cells->grid[tsm_screen_get_cursor_y(cells->tsm) * cells->columns + column];
        cells->cursor->inverse = !cells->cursor->inverse;
    }
    return cells->grid;
}

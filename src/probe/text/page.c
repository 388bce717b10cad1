#include "text/page.h"

#include <stdlib.h>

enum { GUTTER_COLUMNS = 8 };

void wl_page_take(struct wl_page *page, bool has_every_row)
{
    struct wl_screen *screen = page->view->screen;
    const struct wl_cell *cells = wl_screen_cells(screen);
    const size_t count = (size_t)wl_screen_columns(screen) * wl_screen_rows(screen);
    for (size_t i = 0; i < count; i++)
        page->codes[i] = wl_text_code(cells[i].code);
    page->caret = wl_caret(page->view);
    page->is_taken = true;
    page->has_every_row = has_every_row;
}

static const uint32_t *page_row(const struct wl_page *page, int row)
{
    return page->codes + (size_t)row * wl_screen_columns(page->view->screen);
}

static bool is_digit(uint32_t code)
{
    return code >= '0' && code <= '9';
}

static bool may_be_line_number(uint32_t code)
{
    return code == ' ' || is_digit(code);
}

/* Line numbers change with a line break, and relative ones with every move of the caret. */
static size_t gutter_len(const uint32_t *was, const struct wl_cell *now)
{
    size_t len = 0;
    bool had_digit = false;
    bool has_digit = false;
    for (size_t x = 0; x < GUTTER_COLUMNS; x++) {
        const uint32_t code = wl_text_code(now[x].code);
        if (!may_be_line_number(was[x]) || !may_be_line_number(code))
            break;
        had_digit |= is_digit(was[x]);
        has_digit |= is_digit(code);
        len = had_digit && has_digit && was[x] == ' ' && code == ' ' ? x : len;
    }
    return len;
}

/* A shell suggests the rest of a command behind the cursor, in a style of its own. */
static size_t columns_of_text(const struct wl_page *page, int row)
{
    struct wl_screen *screen = page->view->screen;
    const struct wl_position cursor = wl_screen_cursor(screen);
    const struct wl_cell *cell = wl_row_cells(screen, cursor.row) + cursor.column;
    const bool is_suggestion = !page->has_every_row && row == cursor.row && cursor.column > 0 &&
                               cell->style != cell[-1].style;
    /* The last column may hold a scroll bar. */
    return is_suggestion ? cursor.column : wl_screen_columns(screen) - 1U;
}

static bool reads_the_same(const struct wl_page *page, int was_row, int row)
{
    const uint32_t *was = page_row(page, was_row);
    const struct wl_cell *now = wl_row_cells(page->view->screen, (uint16_t)row);
    /* The vi family puts @ in place of a line that does not fit below. */
    if ((was[0] == '@' && was[1] == ' ') || (now[0].code == '@' && now[1].code == ' '))
        return true;
    const size_t columns = columns_of_text(page, row);
    for (size_t x = page->has_every_row ? gutter_len(was, now) : 0; x < columns; x++)
        if (was[x] != wl_text_code(now[x].code))
            return false;
    return true;
}

/* The vi family fills the rows below the text with a tilde. */
static bool is_blank(const struct wl_page *page, int row)
{
    const uint32_t *codes = page_row(page, row);
    for (size_t x = codes[0] == '~' ? 1 : 0; x < wl_screen_columns(page->view->screen); x++)
        if (codes[x] != ' ')
            return false;
    return true;
}

static struct wl_page_difference compare_at(const struct wl_page *page, int shift,
                                            uint16_t caret_row)
{
    const struct wl_view *view = page->view;
    struct wl_page_difference difference = {.lines_down = caret_row - shift - page->caret.row};
    for (int row = 0; row < wl_screen_rows(view->screen); row++) {
        const int was = row - shift;
        const bool had_caret = was == page->caret.row;
        const bool was_text = wl_row_in_body(view, was) || (shift == 0 && row == caret_row);
        const bool is_text = wl_row_in_body(view, row) || row == caret_row;
        const bool is_compared = had_caret || (page->has_every_row && was_text && is_text);
        if (!is_compared)
            continue;
        if (reads_the_same(page, was, row)) {
            difference.same_rows += is_blank(page, was) ? 0 : 1;
            continue;
        }
        if (difference.rows++ == 0 || had_caret) {
            difference.row = (uint16_t)row;
            difference.was = (uint16_t)was;
        }
    }
    return difference;
}

/* A wrapped line takes several rows, and late keys come several at once. */
static bool allows(enum wl_page_leeway leeway, int rows_down, int rows)
{
    const bool is_that_way = leeway == (rows_down > 0 ? WL_PAGE_GOING_DOWN : WL_PAGE_GOING_UP);
    return rows_down == 0 || (is_that_way && abs(rows_down) <= rows / 2);
}

struct wl_page_difference wl_page_compare(const struct wl_page *page, enum wl_page_leeway leeway)
{
    const uint16_t caret_row = wl_caret(page->view).row;
    const int rows = wl_screen_rows(page->view->screen);
    /* A prompt's line is wherever the caret is. */
    if (!page->has_every_row && !page->view->activity->is_full_screen)
        return compare_at(page, caret_row - page->caret.row, caret_row);
    struct wl_page_difference best = compare_at(page, 0, caret_row);
    if (leeway == WL_PAGE_IN_PLACE)
        return best;
    /* The caret's line stays on the screen, and no editor jumps by much over half of that. */
    for (int distance = 1; best.rows > 0 && distance <= rows * 2 / 3; distance++) {
        for (int shift = -distance; shift <= distance; shift += 2 * distance) {
            const int row = page->caret.row + shift;
            if (row < 0 || row >= rows || !allows(leeway, caret_row - row, rows))
                continue;
            const struct wl_page_difference difference = compare_at(page, shift, caret_row);
            const bool fits_better =
                difference.rows < best.rows && difference.same_rows > best.same_rows;
            best = fits_better ? difference : best;
        }
    }
    return best;
}

bool wl_page_has_row(const struct wl_page *page, uint16_t row)
{
    for (int was = 0; was < wl_screen_rows(page->view->screen); was++)
        if (reads_the_same(page, was, row))
            return true;
    return false;
}

bool wl_page_only_gained(const struct wl_page *page, struct wl_page_difference difference,
                         uint16_t column)
{
    const size_t columns = wl_screen_columns(page->view->screen) - 1U;
    const uint32_t *was = page_row(page, difference.was);
    const struct wl_cell *now = wl_row_cells(page->view->screen, difference.row);
    size_t kept = gutter_len(was, now);
    while (kept < column && was[kept] == wl_text_code(now[kept].code))
        kept++;
    for (size_t gained = 1; kept >= column && column + gained <= columns; gained++) {
        size_t x = column + gained;
        while (x < columns && was[x - gained] == wl_text_code(now[x].code))
            x++;
        /* If none of the old text is in sight, the row has to be full of what pushed it out. */
        const bool shows_rest = column + gained + GUTTER_COLUMNS < columns || was[column] == ' ' ||
                                now[column + gained - 1].code != ' ';
        if (x == columns && shows_rest)
            return true;
    }
    return false;
}

const char *wl_page_quote(const struct wl_page *page, uint16_t row,
                          char out[static WL_ROW_TEXT_SIZE])
{
    return wl_quote_codes(page_row(page, row), wl_screen_columns(page->view->screen), out);
}

/* The user's text as wirelag last saw it, with nothing of its own typed in. It moves on only when a
 * key has done just what it should, so whatever else happens to the text shows as a difference. */
#pragma once

#include "text/view.h"

/* Starts with only the first two set. */
struct wl_page {
    const struct wl_view *view;
    uint32_t *codes; /* one for each cell of the screen */
    bool is_taken;
    bool has_every_row; /* else only the caret's row is compared */
    bool has_new_rows;  /* which have been drawn only once, and so may be damaged */
    struct wl_position caret;
};

void wl_page_take(struct wl_page *page, bool has_every_row);

/* A line that has been added at the top looks just like scrolling, so that is allowed only where
 * the caret has stayed on its line or has gone the way that it was sent. */
enum wl_page_leeway {
    WL_PAGE_IN_PLACE,
    WL_PAGE_SAME_LINE,
    WL_PAGE_GOING_UP,
    WL_PAGE_GOING_DOWN,
};

struct wl_page_difference {
    unsigned rows;      /* that differ */
    uint16_t row;       /* the first of them, or the one that had the caret; on the screen */
    uint16_t was;       /* the same, on the page */
    unsigned same_rows; /* that are not blank */
    int lines_down;     /* that the caret has moved through the text */
};

/* Under the scrolling that leaves the fewest rows different. */
struct wl_page_difference wl_page_compare(const struct wl_page *page, enum wl_page_leeway leeway);

/* Whether any row of the page reads as this one of the screen does. */
bool wl_page_has_row(const struct wl_page *page, uint16_t row);

/* Whether the row that differs has only gained some characters, which start at that column. */
bool wl_page_only_gained(const struct wl_page *page, struct wl_page_difference difference,
                         uint16_t column);

const char *wl_page_quote(const struct wl_page *page, uint16_t row,
                          char out[static WL_ROW_TEXT_SIZE]);

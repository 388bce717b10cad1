/* A screen at one moment. */
#pragma once

#include <string.h>

#include "wirelag/screen/screen.h"

enum {
    WL_CELLS_MAX = WL_SCREEN_MAX_COLUMNS * WL_SCREEN_MAX_ROWS,
    /* A cell that has not been seen drawn. It is a character, so that it goes wherever the terminal
     * moves its cell. */
    WL_UNKNOWN_CODE = 0xf8ff,
    WL_MARKED_CODE = 0x100000, /* likewise; added to a character that has a combining mark */
};

struct wl_picture {
    int columns;
    int rows;
    uint32_t plain_style;
    struct wl_position cursor;
    struct wl_cell cells[WL_CELLS_MAX];
};

static inline bool wl_cell_is_blank(const struct wl_cell *cell)
{
    return cell->code == ' ' || cell->code == WL_UNKNOWN_CODE;
}

static inline size_t wl_picture_cell_count(const struct wl_picture *picture)
{
    return (size_t)picture->columns * (size_t)picture->rows;
}

/* Copies only the cells that are in use. */
static inline void wl_picture_copy(struct wl_picture *to, const struct wl_picture *from)
{
    memcpy(to, from,
           offsetof(struct wl_picture, cells) + wl_picture_cell_count(from) * sizeof *from->cells);
}

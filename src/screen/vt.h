/* libtsm, made to move its cursor as xterm does. The two differ over margins, origin mode and the
 * last column, so that state is kept here, and libtsm's cursor is always on a cell. */
#pragma once

#include "cells.h"
#include "lexer.h"

/* The numbers in CSI h and CSI l. */
enum wl_ansi_mode { WL_MODE_INSERT = 4, WL_MODE_NEWLINE = 20 };

/* The numbers in CSI ? h and CSI ? l. */
enum wl_private_mode {
    WL_MODE_APPLICATION_KEYS = 1,
    WL_MODE_INVERSE = 5,
    WL_MODE_ORIGIN = 6,
    WL_MODE_WRAP = 7,
    WL_MODE_CURSOR_SHOWN = 25,
    WL_MODE_OLD_ALTERNATE = 47,
    WL_MODE_ALTERNATE = 1047,
    WL_MODE_SAVED_CURSOR = 1048,
    WL_MODE_CLEARED_ALTERNATE = 1049,
    WL_MODE_SYNCHRONIZED = 2026,
    WL_MODE_SIZE_REPORTS = 2048,
};

struct wl_vt_cursor {
    struct wl_position at; /* from the screen's corner, in origin mode too */
    bool origin_mode;
    bool wrap_pending;
};

struct wl_vt_layout {
    struct wl_vt_cursor cursor;
    struct wl_vt_cursor saved;
    struct wl_vt_cursor saved_on_other_screen;
    bool on_alternate;
    uint16_t top_row; /* of the scroll region, which includes both */
    uint16_t bottom_row;
    bool newline_mode;
};

struct wl_vt {
    struct tsm_screen *tsm;
    struct tsm_vte *vte;
    struct wl_cells *cells;
    uint16_t columns;
    uint16_t rows;
    struct wl_vt_layout layout;
    bool single_shift; /* the next ASCII character but a space comes from another set */
};

/* `vt` starts zeroed. False when out of memory; close it either way. */
bool wl_vt_open(struct wl_vt *vt, uint16_t columns, uint16_t rows, tsm_vte_write_cb answer,
                void *context);
void wl_vt_close(struct wl_vt *vt);

/* `flag` is one of libtsm's TSM_SCREEN flags. */
bool wl_vt_has(const struct wl_vt *vt, unsigned flag);

/* For sequences that change attributes, character sets or modes, and no cell. */
void wl_vt_set_pen(struct wl_vt *vt, const char *text);
void wl_vt_reset_character_sets(struct wl_vt *vt);
void wl_vt_set_layout(struct wl_vt *vt, struct wl_vt_layout layout);

/* Wraps if a character of this width calls for it. False if it still does not fit. */
bool wl_vt_make_room(struct wl_vt *vt, unsigned width);

/* Draws a character of one or two columns, and returns where. */
struct wl_position wl_vt_draw(struct wl_vt *vt, uint32_t code, unsigned width);
void wl_vt_control(struct wl_vt *vt, char control);
void wl_vt_escape(struct wl_vt *vt, const char *text);
void wl_vt_csi(struct wl_vt *vt, const struct wl_lexer *csi);
void wl_vt_set_mode(struct wl_vt *vt, unsigned mode, bool on);
void wl_vt_set_private_mode(struct wl_vt *vt, unsigned mode, bool on);
void wl_vt_soft_reset(struct wl_vt *vt);

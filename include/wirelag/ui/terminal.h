/* The user's terminal, through ncurses. There is one at a time, and one thread uses it. While it is
 * open, a signal that kills the program restores it first. */
#pragma once

#include "wirelag/ui/theme.h"

struct wl_canvas_cell {
    uint32_t code; /* always printable; 0 for the second half of a wide character */
    struct wl_style style;
};

/* One frame. Views draw on it, and a terminal or a test reads it. Start it at zero, but for `ascii`
 * and `theme`. */
struct wl_canvas {
    bool ascii;
    struct wl_theme theme;
    int width;
    int height;
    struct wl_canvas_cell *cells; /* row by row */
};

/* Blanks it at that size. False when out of memory, and it is then 0 by 0. */
bool wl_canvas_reset(struct wl_canvas *canvas, int width, int height);
void wl_canvas_release(struct wl_canvas *canvas);

/* A key is a byte, or one of these. */
enum wl_special_key {
    WL_KEY_NONE = -1,
    WL_KEY_ENTER = '\r',
    WL_KEY_ESCAPE = 0x1b,
    WL_KEY_BACKSPACE = 0x7f,
    WL_KEY_UP = 0x100,
    WL_KEY_DOWN,
    WL_KEY_LEFT,
    WL_KEY_RIGHT,
    WL_KEY_PAGE_UP,
    WL_KEY_PAGE_DOWN,
    WL_KEY_HOME,
    WL_KEY_END,
    WL_KEY_BACK_TAB,
    WL_KEY_F1,
    WL_KEY_RESIZE,  /* the screen needs drawing again */
    WL_KEY_STOP,    /* SIGTSTP asks for wl_terminal_suspend */
    WL_KEY_HANG_UP, /* the terminal is gone */
};

#define WL_CONTROL(letter) (0x1f & (letter))

struct wl_terminal;

/* Whether standard input and output are a terminal that can be drawn on. */
bool wl_terminal_present(void);

/* The same for standard input alone, which is drawn on if standard output is redirected. */
bool wl_terminal_at_hand(void);

/* Opens the output queue, for the caller to close. Takes an unknown TERM for a VT100. Fails with
 * WL_ERR_USAGE. */
enum wl_status wl_terminal_open(bool colour, struct wl_terminal **terminal, struct wl_error *err);

/* Puts the terminal back as it was, waiting for it half a second at most. Takes NULL. */
void wl_terminal_close(struct wl_terminal *terminal);

struct wl_terminal_traits {
    bool colour, unicode;
    int width, height;
} wl_terminal_traits(const struct wl_terminal *terminal);

/* Sends what differs from the last frame. False, with some or all unsent, if output is held. */
bool wl_terminal_show(struct wl_terminal *terminal, const struct wl_canvas *canvas);

/* Has the next frame sent whole. */
void wl_terminal_invalidate(struct wl_terminal *terminal);

/* Sleeps until there is a key, a signal, or the deadline on wl_now_ns's clock. */
int wl_terminal_key(struct wl_terminal *terminal, int64_t deadline_ns);

/* While verbatim, every key comes as the bytes that the terminal sent. */
void wl_terminal_verbatim(struct wl_terminal *terminal, bool on);

/* Hands the terminal back to the shell and stops the job; returns when it is continued. */
void wl_terminal_suspend(struct wl_terminal *terminal, bool whole_job);

/* What the board's loop calls on: its frames, its command line and its profiler. */
#pragma once

#include "editor.h"
#include "uart.h"

#define WL_SIM_PROFILER_MESSAGES 13

/* What the board believes the terminal shows. */
struct wl_picture {
    char cells[WL_SIM_ROWS][WL_SIM_COLUMNS];
    size_t cursor_row, cursor_column;
    size_t top_line, line, last_line; /* the editor's */
    bool valid;                       /* when false, the next frame clears the screen first */
};

/* Writes the frame that brings `shown` up to date and returns its length, which may be 0. The
 * status clock, if there is one, reads `uptime_ns`. */
size_t wl_paint_frame(struct wl_picture *shown, const struct wl_editor *editor,
                      const struct wl_sim_config *config, int64_t uptime_ns,
                      char out[WL_UART_TX_BYTES]);

/* Carries out a line such as "cap 60". `reply` is left empty if it worked. */
void wl_sim_command(struct wl_sim_config *config, const char *line, char *reply, size_t size);

/* Writes one message of a SPARK profiler run and returns its length. 2 KiB holds the longest. */
size_t wl_sim_profiler_message(uint32_t seed, size_t message, char *out, size_t size);

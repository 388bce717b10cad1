/* What the board's loop calls on: its editor, its line, its frames, its command line and its
 * profiler. */
#pragma once

#include "wirelag/sim/sim.h"

#define WL_EDITOR_LINES 200
#define WL_EDITOR_LINE_SIZE 256
#define WL_EDITOR_TEXT_ROWS (WL_SIM_ROWS - 2)
#define WL_EDITOR_COMMAND_SIZE 64

enum wl_editor_mode { WL_EDITOR_NORMAL, WL_EDITOR_INSERT, WL_EDITOR_COMMAND };

enum wl_editor_effect {
    WL_EDITOR_NOTHING,
    WL_EDITOR_CHANGED,
    WL_EDITOR_REDRAW, /* the user asks for the whole screen */
    WL_EDITOR_RUN,    /* `command` was entered; put the answer in `message` */
};

struct wl_editor {
    char lines[WL_EDITOR_LINES][WL_EDITOR_LINE_SIZE];
    size_t last_line;
    size_t line, column;  /* of the cursor, which may stand just past a line's end */
    size_t wanted_column; /* where moving up or down puts it, if the line is long enough */
    size_t top_line;
    enum wl_editor_mode mode;
    char command[WL_EDITOR_COMMAND_SIZE];
    char message[WL_EDITOR_COMMAND_SIZE];

    enum { WL_ESCAPE_NONE, WL_ESCAPE_SEEN, WL_ESCAPE_SEQUENCE } escape;
    enum wl_editor_mode mode_before_escape;
    int64_t escape_ns;
    uint8_t sequence_number; /* as in ESC [ 5 ~; over 9 if it is not one digit */
};

/* Five screens of text, with the cursor on an empty line above them, in normal mode. */
void wl_editor_start(struct wl_editor *editor);

enum wl_editor_effect wl_editor_key(struct wl_editor *editor, int64_t now_ns, uint8_t key);

/* Whether the key would add a character to the text. */
bool wl_editor_would_insert(const struct wl_editor *editor, uint8_t key);

#define WL_UART_TX_BYTES 8192
#define WL_UART_INPUT_BYTES 256 /* the firmware's own buffer, behind the FIFO */

struct wl_uart_flight {
    int64_t arrival_ns;
    uint32_t baud;
    uint8_t byte;
};

/* The line between host and board: pacing both ways, the RX FIFO, and a baud mismatch. Each ring is
 * an array with its oldest index and its length. Zero it, then set `line`. */
struct wl_uart {
    struct wl_line line;
    uint32_t host_baud; /* 0: the same as the board's */

    struct wl_uart_flight outbound[4096]; /* written by the host, not yet at the board */
    size_t outbound_first, outbound_len;

    /* Fetched bytes, then the FIFO's. */
    struct wl_uart_flight rx[WL_UART_INPUT_BYTES + WL_SIM_FIFO_MAX];
    size_t rx_first, rx_len, rx_fetched;

    char tx[WL_UART_TX_BYTES]; /* where the firmware puts its next write together */
    /* The send buffer, and the write that blocks on it. Both counts are from `tx_start_ns`. */
    uint8_t sending[WL_SIM_BUFFER_MAX + WL_UART_TX_BYTES];
    size_t tx_len, tx_delivered;
    int64_t tx_start_ns;

    uint8_t inbound[65536]; /* at the host, not yet read */
    size_t inbound_first, inbound_len;
};

size_t wl_uart_host_write(struct wl_uart *uart, int64_t now_ns, const uint8_t *bytes, size_t len);
size_t wl_uart_host_read(struct wl_uart *uart, uint8_t *bytes, size_t size);

/* When the next byte is complete at the board, and at the host; or WL_NEVER. */
int64_t wl_uart_next_rx_ns(const struct wl_uart *uart);
int64_t wl_uart_next_tx_ns(const struct wl_uart *uart);

/* Moves the next byte off the wire. False if a FIFO of that size had no room for it. */
bool wl_uart_receive(struct wl_uart *uart, size_t fifo_bytes);

/* The firmware empties the FIFO into its own buffer, as far as that has room. */
void wl_uart_fetch(struct wl_uart *uart);
struct wl_uart_flight wl_uart_take(struct wl_uart *uart); /* needs a fetched byte */

/* Queues the first `len` bytes of `tx`. Returns when no more than `buffer_bytes` will be left to
 * send, which is how long the firmware blocks. */
int64_t wl_uart_send(struct wl_uart *uart, int64_t now_ns, size_t len, size_t buffer_bytes);

/* What is still in the send buffer is lost. */
void wl_uart_set_line(struct wl_uart *uart, struct wl_line line);

/* Hands the host what has crossed the wire by now. */
void wl_uart_deliver(struct wl_uart *uart, int64_t now_ns);

/* Forgets what the board has received and what it has not yet sent. */
void wl_uart_reset(struct wl_uart *uart);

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

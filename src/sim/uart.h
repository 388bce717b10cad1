/* The line between host and board: pacing both ways, the board's RX FIFO, and a baud mismatch. */
#pragma once

#include "wirelag/sim.h"

#define WL_UART_TX_BYTES 8192
#define WL_UART_INPUT_BYTES 256 /* the firmware's own buffer, behind the FIFO */

struct wl_uart_flight {
    int64_t arrival_ns;
    uint32_t baud;
    uint8_t byte;
};

/* Each ring is an array with its oldest index and its length. Zero it, then set `line`. */
struct wl_uart {
    struct wl_line line;
    uint32_t host_baud; /* 0: the same as the board's */

    struct wl_uart_flight outbound[4096]; /* written by the host, not yet at the board */
    size_t outbound_first, outbound_len;

    /* Fetched bytes, then the FIFO's. */
    struct wl_uart_flight rx[WL_UART_INPUT_BYTES + WL_SIM_FIFO_MAX];
    size_t rx_first, rx_len, rx_fetched;

    char tx[WL_UART_TX_BYTES];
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

/* Starts sending the first `len` bytes of `tx`. Returns when the last will have arrived. */
int64_t wl_uart_send(struct wl_uart *uart, int64_t now_ns, size_t len);

/* Hands the host what has crossed the wire by now. */
void wl_uart_deliver(struct wl_uart *uart, int64_t now_ns);

/* Forgets what the board has received and what it has not yet sent. */
void wl_uart_reset(struct wl_uart *uart);

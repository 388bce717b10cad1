/* The line between host and board. */
#include "board.h"

#include <assert.h>

#include "wirelag/base/rng.h"

static uint32_t host_rate(const struct wl_uart *uart)
{
    return uart->host_baud != 0 ? uart->host_baud : uart->line.baud;
}

/* A UART copes with a few percent. Past that the byte becomes one that is never ASCII, so that
 * noise cannot pass for a key or an answer. */
static uint8_t as_heard(uint8_t byte, uint32_t sender_baud, uint32_t listener_baud)
{
    uint64_t apart =
        sender_baud > listener_baud ? sender_baud - listener_baud : listener_baud - sender_baud;
    if (apart * 100 <= (uint64_t)listener_baud * 3)
        return byte;
    struct wl_rng rng = {apart << 8 | byte};
    return (uint8_t)(wl_rng_next(&rng) | 0x80);
}

static struct wl_uart_flight *flight(struct wl_uart *uart, size_t index)
{
    return &uart->outbound[(uart->outbound_first + index) % WL_COUNT(uart->outbound)];
}

size_t wl_uart_host_write(struct wl_uart *uart, int64_t now_ns, const uint8_t *bytes, size_t len)
{
    struct wl_line line = uart->line;
    line.baud = host_rate(uart);
    int64_t start_ns =
        uart->outbound_len > 0 ? flight(uart, uart->outbound_len - 1)->arrival_ns : now_ns;
    size_t taken = 0;
    for (; taken < len && uart->outbound_len < WL_COUNT(uart->outbound); taken++)
        *flight(uart, uart->outbound_len++) = (struct wl_uart_flight){
            start_ns + wl_line_time_ns(&line, taken + 1), uart->host_baud, bytes[taken]};
    return taken;
}

size_t wl_uart_host_read(struct wl_uart *uart, uint8_t *bytes, size_t size)
{
    size_t len = size < uart->inbound_len ? size : uart->inbound_len;
    for (size_t i = 0; i < len; i++)
        bytes[i] = uart->inbound[(uart->inbound_first + i) % sizeof uart->inbound];
    uart->inbound_first = (uart->inbound_first + len) % sizeof uart->inbound;
    uart->inbound_len -= len;
    return len;
}

int64_t wl_uart_next_rx_ns(const struct wl_uart *uart)
{
    return uart->outbound_len > 0 ? uart->outbound[uart->outbound_first].arrival_ns : WL_NEVER;
}

int64_t wl_uart_next_tx_ns(const struct wl_uart *uart)
{
    if (uart->tx_delivered == uart->tx_len)
        return WL_NEVER;
    return uart->tx_start_ns + wl_line_time_ns(&uart->line, uart->tx_delivered + 1);
}

bool wl_uart_receive(struct wl_uart *uart, size_t fifo_bytes)
{
    struct wl_uart_flight next = *flight(uart, 0);
    uart->outbound_first = (uart->outbound_first + 1) % WL_COUNT(uart->outbound);
    uart->outbound_len--;
    if (uart->rx_len - uart->rx_fetched >= fifo_bytes || uart->rx_len == WL_COUNT(uart->rx))
        return false;
    if (next.baud != 0)
        next.byte = as_heard(next.byte, next.baud, uart->line.baud);
    uart->rx[(uart->rx_first + uart->rx_len++) % WL_COUNT(uart->rx)] = next;
    return true;
}

void wl_uart_fetch(struct wl_uart *uart)
{
    uart->rx_fetched = uart->rx_len < WL_UART_INPUT_BYTES ? uart->rx_len : WL_UART_INPUT_BYTES;
}

struct wl_uart_flight wl_uart_take(struct wl_uart *uart)
{
    const struct wl_uart_flight oldest = uart->rx[uart->rx_first];
    uart->rx_first = (uart->rx_first + 1) % WL_COUNT(uart->rx);
    uart->rx_len--;
    uart->rx_fetched--;
    return oldest;
}

int64_t wl_uart_send(struct wl_uart *uart, int64_t now_ns, size_t len, size_t buffer_bytes)
{
    if (uart->tx_delivered == uart->tx_len) {
        uart->tx_len = uart->tx_delivered = 0;
        uart->tx_start_ns = now_ns;
    }
    assert(uart->tx_len - uart->tx_delivered + len <= sizeof uart->sending);
    for (size_t i = 0; i < len; i++)
        uart->sending[uart->tx_len++ % sizeof uart->sending] = (uint8_t)uart->tx[i];
    const size_t must_leave = uart->tx_len > buffer_bytes ? uart->tx_len - buffer_bytes : 0;
    return wl_max_ns(now_ns, uart->tx_start_ns + wl_line_time_ns(&uart->line, must_leave));
}

void wl_uart_set_line(struct wl_uart *uart, struct wl_line line)
{
    uart->line = line;
    uart->tx_len = uart->tx_delivered = 0;
}

void wl_uart_deliver(struct wl_uart *uart, int64_t now_ns)
{
    while (wl_uart_next_tx_ns(uart) <= now_ns) {
        uint8_t byte = uart->sending[uart->tx_delivered++ % sizeof uart->sending];
        if (uart->inbound_len < sizeof uart->inbound)
            uart->inbound[(uart->inbound_first + uart->inbound_len++) % sizeof uart->inbound] =
                as_heard(byte, uart->line.baud, host_rate(uart));
    }
}

void wl_uart_reset(struct wl_uart *uart)
{
    uart->rx_len = uart->rx_fetched = 0;
    uart->tx_len = uart->tx_delivered = 0;
}

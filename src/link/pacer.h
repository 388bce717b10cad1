/* One direction of a UART: a byte arrives one frame after the later of being written and the
 * arrival of the byte before it. The caller supplies the time. */
#pragma once

#include <stddef.h>

#include "wirelag/base/line.h"

#define WL_PACER_SIZE 4096

/* Zeroed, it is empty, and needs only a line. */
struct wl_pacer {
    struct wl_line line;
    int64_t free_ns;    /* when the last byte written arrives */
    uint64_t remainder; /* what free_ns leaves out, in 1/baud of a nanosecond */
    size_t head;
    size_t count;
    int64_t arrival_ns[WL_PACER_SIZE];
    uint8_t bytes[WL_PACER_SIZE];
};

/* Bytes already on their way keep their times. The baud rate must not be 0. */
void wl_pacer_set_line(struct wl_pacer *pacer, const struct wl_line *line);

size_t wl_pacer_room(const struct wl_pacer *pacer);

/* Returns how many bytes there was room for. */
size_t wl_pacer_write(struct wl_pacer *pacer, const uint8_t *bytes, size_t len, int64_t now_ns);

/* The same for keys. Each control sequence arrives whole, with its last byte, as from a UART's
 * FIFO: some editors take an Escape that comes alone for the Escape key. */
size_t wl_pacer_write_keys(struct wl_pacer *pacer, const uint8_t *bytes, size_t len,
                           int64_t now_ns);

/* When the oldest byte arrives, or WL_NEVER. */
int64_t wl_pacer_next_ns(const struct wl_pacer *pacer);

/* Copies the bytes that have arrived. They stay until they are dropped. */
size_t wl_pacer_peek(const struct wl_pacer *pacer, uint8_t *bytes, size_t size, int64_t now_ns);
void wl_pacer_drop(struct wl_pacer *pacer, size_t len);

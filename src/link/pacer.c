/* One direction of a UART. */
#include "pacer.h"

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

void wl_pacer_set_line(struct wl_pacer *pacer, const struct wl_line *line)
{
    pacer->line = *line;
    pacer->remainder = 0;
}

size_t wl_pacer_room(const struct wl_pacer *pacer)
{
    return WL_PACER_SIZE - pacer->count;
}

size_t wl_pacer_write(struct wl_pacer *pacer, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    if (len > wl_pacer_room(pacer))
        len = wl_pacer_room(pacer);
    if (now_ns > pacer->free_ns) {
        pacer->free_ns = now_ns;
        pacer->remainder = 0;
    }
    const uint64_t frame = (uint64_t)WL_S * wl_line_frame_bits(&pacer->line);
    for (size_t i = 0; i < len; i++) {
        /* A frame is no whole number of nanoseconds; carrying the rest keeps long runs true. */
        pacer->remainder += frame;
        pacer->free_ns += (int64_t)(pacer->remainder / pacer->line.baud);
        pacer->remainder %= pacer->line.baud;

        const size_t at = (pacer->head + pacer->count++) % WL_PACER_SIZE;
        pacer->arrival_ns[at] = pacer->free_ns;
        pacer->bytes[at] = bytes[i];
    }
    return len;
}

size_t wl_pacer_write_keys(struct wl_pacer *pacer, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    const size_t first = pacer->head + pacer->count;
    len = wl_pacer_write(pacer, bytes, len, now_ns);
    for (size_t i = 0; i + 2 < len; i++) {
        if (bytes[i] != '\033' || (bytes[i + 1] != '[' && bytes[i + 1] != 'O'))
            continue;
        const size_t last =
            i + (bytes[i + 1] == 'O' ? 3 : wl_escape_len((const char *)bytes + i, len - i)) - 1;
        for (; i < last; i++)
            pacer->arrival_ns[(first + i) % WL_PACER_SIZE] =
                pacer->arrival_ns[(first + last) % WL_PACER_SIZE];
    }
    return len;
}

int64_t wl_pacer_next_ns(const struct wl_pacer *pacer)
{
    return pacer->count > 0 ? pacer->arrival_ns[pacer->head] : WL_NEVER;
}

size_t wl_pacer_peek(const struct wl_pacer *pacer, uint8_t *bytes, size_t size, int64_t now_ns)
{
    size_t len = 0;
    for (; len < size && len < pacer->count; len++) {
        const size_t at = (pacer->head + len) % WL_PACER_SIZE;
        if (pacer->arrival_ns[at] > now_ns)
            break;
        bytes[len] = pacer->bytes[at];
    }
    return len;
}

void wl_pacer_drop(struct wl_pacer *pacer, size_t len)
{
    pacer->head = (pacer->head + len) % WL_PACER_SIZE;
    pacer->count -= len;
}

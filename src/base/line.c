#include "wirelag/base/line.h"

#include <math.h>
#include <string.h>

#include "wirelag/base/clock.h"

enum wl_status wl_line_parse_framing(const char *text, struct wl_line *line, struct wl_error *err)
{
    if (strlen(text) != 3 || strchr("5678", text[0]) == NULL ||
        strchr("NEOMSneoms", text[1]) == NULL || strchr("12", text[2]) == NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "'%s' is not a framing; write data bits (5-8), parity (N, E, O, M or S) and "
                       "stop bits (1-2), as in 8N1",
                       text);
    line->data_bits = (uint8_t)(text[0] - '0');
    line->parity = (char)(text[1] >= 'a' ? text[1] - 'a' + 'A' : text[1]);
    line->stop_bits = (uint8_t)(text[2] - '0');
    return WL_OK;
}

uint8_t wl_line_frame_bits(const struct wl_line *line)
{
    return (uint8_t)(1 + line->data_bits + (line->parity == 'N' ? 0 : 1) + line->stop_bits);
}

int64_t wl_line_time_ns(const struct wl_line *line, uint64_t bytes)
{
    if (line->baud == 0)
        return 0;
    return llround((double)bytes * wl_line_frame_bits(line) * (double)WL_S / line->baud);
}

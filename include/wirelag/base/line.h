/* The settings of a serial line, and the time that bytes take on it. */
#pragma once

#include <stdint.h>

#include "wirelag/base/error.h"

#define WL_BAUD_MIN 50
#define WL_BAUD_MAX 100000000

enum wl_flow { WL_FLOW_NONE, WL_FLOW_RTSCTS, WL_FLOW_XONXOFF };

struct wl_line {
    uint32_t baud;     /* 0: no line to speak of, so no pacing and no wire figures */
    uint8_t data_bits; /* 5 to 8 */
    char parity;       /* N, E, O, M or S */
    uint8_t stop_bits; /* 1 or 2 */
    enum wl_flow flow;
};

#define WL_LINE_8N1(rate) ((struct wl_line){(rate), 8, 'N', 1, WL_FLOW_NONE})

/* Reads framing such as "8N1" or "7e2" into `line`. Fails with WL_ERR_USAGE. */
enum wl_status wl_line_parse_framing(const char *text, struct wl_line *line, struct wl_error *err);

uint8_t wl_line_frame_bits(const struct wl_line *line);

/* The time of `bytes` back to back; 0 when the baud rate is 0. */
int64_t wl_line_time_ns(const struct wl_line *line, uint64_t bytes);

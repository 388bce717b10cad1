/* Takes the firmware's stage strings out of the output, before anything is timed or counted. */
#pragma once

#include "receive/intake.h"

#define WL_STAGES_OPENING "\033_wirelag;"

struct wl_stage_sink {
    wl_span_fn *deliver;
    void (*found)(void *context, const char *text); /* empty if the string was cut or too long */
    void *context;
};

/* Starts with only `sink` set. */
struct wl_stage_cutter {
    struct wl_stage_sink sink;
    struct wl_span held[sizeof WL_STAGES_OPENING]; /* a byte each, of what may be an opening */
    size_t held_count;
    bool in_string;
    bool has_strings;  /* this board has sent one */
    bool starts_burst; /* a string did, so what follows it does */
    int64_t last_ns;   /* of the string's last byte */
    size_t len;        /* it may be past the room in `text` */
    char text[WL_STAGE_TEXT_MAX + 1];
};

/* Delivers the span without any stage string. What may begin one is held until that is known, and
 * keeps its times. A NULL span says that the line has paused. `context` is the cutter. */
void wl_cut_stages(void *context, const struct wl_span *span);

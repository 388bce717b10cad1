/* One key in full. The console's inspector, `report --key` and the trace all draw from here. */
#pragma once

#include "wirelag/model/responses.h"

enum wl_key_part {
    WL_KEY_FIGURES, /* its number, status, times and size */
    WL_KEY_CAUSES,
    WL_KEY_BAR,    /* from send to settle, with a legend */
    WL_KEY_STEPS,  /* the response in words; or a sentence, if it was not kept */
    WL_KEY_SCREEN, /* as the response left it; nothing, if it was not kept */
    /* A sentence and then steps: how curses draws the same change. Nothing, unless the response was
     * kept and that is shorter. */
    WL_KEY_REFERENCE,
};

/* `put` gets runs of printable UTF-8, and "\n" by itself at the end of each line. Only steps and
 * the screen's rows can be wider than `width`. */
struct wl_key_pen {
    void (*put)(void *context, enum wl_use use, const char *text);
    void *context;
    int width;
};

void wl_describe_key(const struct wl_model *model, size_t index, enum wl_key_part part,
                     struct wl_key_pen pen);

enum wl_interval_kind {
    WL_INTERVAL_KEY, /* up to settle; empty if there is no such time */
    WL_INTERVAL_STAGE,
    WL_INTERVAL_RESPONSE,
    WL_INTERVAL_STEP,
};

/* Times count from when the key was sent, so those of one that was timed from when it was due start
 * below zero. */
struct wl_interval {
    enum wl_interval_kind kind;
    double from_ns;
    double to_ns;
    const char *name; /* printable: the workload, the stage, "response", or the step in words */
    enum wl_use use;  /* of a step */
    int64_t read_ns;  /* of a step: when the host had it, which may be later than `to_ns` */
};

/* Calls back in the order of the kinds, and within one in the order of time. */
void wl_each_interval(const struct wl_model *model, size_t index,
                      void (*take)(void *context, const struct wl_interval *interval),
                      void *context);

/* A rule returns whether its cause is shown. If so it has set the finding's costs and words, and
 * has taken what the cause explains off each key's rest. */
#pragma once

#include "clues.h"
#include "wirelag/diagnosis/sentences.h"

/* A pattern is believed if chance would give it less often than this. */
#define WL_CHANCE_MAX 1e-3

typedef bool wl_rule(struct wl_clues *clues, struct wl_finding *finding);

/* input.c */
wl_rule wl_find_overflow, wl_find_loss;
/* line.c */
wl_rule wl_find_backlog, wl_find_bytes, wl_find_line_rate, wl_find_flicker, wl_find_background;
/* trends.c */
wl_rule wl_find_wake_up, wl_find_wake_up_or_stall, wl_find_backing_off, wl_find_growth,
    wl_find_line_length, wl_find_either_trend;
/* board.c */
wl_rule wl_find_throttle, wl_find_frame_clock, wl_find_delay, wl_find_stall;
/* unexplained.c */
wl_rule wl_find_unexplained;

/* The share of the line that unasked output takes; 0 if that could hold up few keys. */
double wl_heavy_background_percent(const struct wl_clues *clues);

#define WL_TIME(ns) (wl_time_phrase(ns).text)
#define WL_BYTES(bytes) (wl_bytes_phrase(bytes).text)

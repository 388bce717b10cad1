/* One workload's figures over a stretch of time, in memory that does not grow, and
 * the message that carries them: JSON for the network, or a line for the log file. */
#pragma once

#include "wirelag/causes.h"
#include "wirelag/log_histogram.h"

#define WL_PERIOD_EXACT 256 /* values; past these, percentiles are within 0.1% */

struct wl_spread {
    struct wl_moments moments;
    int64_t sorted_ns[WL_PERIOD_EXACT];
    struct wl_log_histogram histogram;
    bool incomplete; /* the histogram ran out of memory, so there are no percentiles */
};

/* Start it at zero. */
struct wl_period {
    struct wl_counts counts;
    struct wl_spread figures[WL_FIGURE_COUNT];
    struct wl_moments stages[WL_STAGE_NAMES + 1]; /* by id, and then their sum */
};

void wl_period_add(struct wl_period *period, const struct wl_event *sample, int64_t budget_ns);

/* Frees its memory and starts it again. */
void wl_period_clear(struct wl_period *period);

/* The two texts must be valid UTF-8. */
struct wl_message {
    int64_t unix_ns;
    const char *measurement;
    const char *segment;
    enum wl_workload workload;
    uint64_t sequence;
    int64_t duration_ns;
    bool link_up;
    const struct wl_period *period;
};

/* Each gives a string to free, or NULL when out of memory. Only the line ends in a newline. */
char *wl_message_json(const struct wl_message *message);
char *wl_message_line(const struct wl_message *message);
